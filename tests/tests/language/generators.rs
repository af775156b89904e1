//! What follows `in` and `when`, and `run.draw`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck::range;
use chartcheck_tests::assert_says;
use chartcheck_tests::cart::{Cart, CartEvent, Sku};

use crate::{campaign, each_step, idle};

/// Each range must give nothing outside itself, reach both of its ends, and shrink to `simplest`.
macro_rules! ranges {
    ($($name:ident: $ty:ty, [$($range:tt)*], $ends:expr, $simplest:expr;)*) => {$(
        #[test]
        fn $name() {
            statechart! { Ranged { events { Value($ty in $($range)*) } on Value(_); } }
            let mut seen = Vec::new();
            each_step::<Ranged>(|_, RangedEvent::Value(value)| seen.push(value));
            seen.sort_by(|a, b| a.partial_cmp(b).unwrap());
            assert_eq!((seen[0], seen[seen.len() - 1]), $ends);
            let failure = campaign::<Ranged>().check(|run| assert!(run.next().is_none())).unwrap_err();
            assert_eq!(failure.events(), [RangedEvent::Value($simplest)]);
        }
    )*};
}

ranges! {
    a_half_open_range: u8, [3..9], (3, 8), 3;
    a_range_with_no_end: u16, [65_000..], (65_000, u16::MAX), 65_000;
    a_range_with_no_start: i8, [..=-100], (i8::MIN, -100), -100;
    a_range_with_no_bounds: i64, [..], (i64::MIN, i64::MAX), 0;
    a_range_across_zero: i32, [-5..=5], (-5, 5), 0;
    a_range_of_one: usize, [7..=7], (7, 7), 7;
    a_range_of_isize: isize, [-9..-2], (-9, -3), -3;
    a_range_of_u32: u32, [1..=u32::MAX], (1, u32::MAX), 1;
    a_range_of_u64: u64, [u64::MAX - 3..], (u64::MAX - 3, u64::MAX), u64::MAX - 3;
    a_range_of_i128: i128, [..], (i128::MIN, i128::MAX), 0;
    a_range_of_u128: u128, [..], (0, u128::MAX), 0;
    a_range_of_u128_from_one: u128, [1..u128::MAX], (1, u128::MAX - 1), 1;
    a_range_of_high_u128: u128, [u128::MAX - 9..], (u128::MAX - 9, u128::MAX), u128::MAX - 9;
    a_range_of_chars: char, ['\u{d7fe}'..='\u{e001}'], ('\u{d7fe}', '\u{e001}'), '\u{d7fe}';
    a_range_of_f64: f64, [-1.5..=2.5], (-1.5, 2.5), 0.0;
    a_range_of_f32: f32, [0.5..=8.0], (0.5, 8.0), 0.5;
    a_range_of_times: Duration, [1s..2s], (Duration::from_secs(1), Duration::from_millis(1_999)), Duration::from_secs(1);
}

statechart! {
    Shelf {
        context { books: Vec<u8> }
        events {
            Push(u8 in 1..=200) when ctx.books.len() < 4,
            Slice { from: usize in 0..ctx.books.len(), to: usize in from + 1..=ctx.books.len() },
            Lend { book: u8 in pick(ctx.books.clone()), days: u8 in 0..9 } when days % 2 == 1,
            Tag(Vec<u8> in prop::collection::vec(1..4u8, 2..5), Option<bool>),
        }
        on Push(book) do { ctx.books.push(book); }
        on _;
    }
}

fn assert_possible(before: &Shelf, event: &ShelfEvent) {
    let books = &before.ctx.books;
    let possible = match event {
        ShelfEvent::Push(book) => books.len() < 4 && (1..=200).contains(book),
        ShelfEvent::Slice { from, to } => from < to && *to <= books.len(),
        ShelfEvent::Lend { book, days } => books.contains(book) && days % 2 == 1,
        ShelfEvent::Tag(list, _) => (2..5).contains(&list.len()) && !list.contains(&0),
    };
    assert!(possible, "{event:?} was sent to {before:?}");
}

#[test]
fn generators_read_the_context_and_earlier_fields_and_an_empty_one_withholds_its_event() {
    let mut flags = BTreeSet::new();
    each_step::<Shelf>(|run, event| {
        assert_possible(run.before(), &event);
        if let ShelfEvent::Tag(_, flag) = event {
            flags.insert(flag);
        }
    });
    assert_eq!(flags.len(), 3, "a field with no `in` takes any value");
}

#[test]
fn shrinking_never_sends_what_could_not_have_been_drawn() {
    for seed in 0..8 {
        let mut sent = Vec::new();
        let body = |run: &mut Run<Shelf>| {
            let mut lent = false;
            while let Some(event) = run.next() {
                sent.push((run.before().clone(), event.clone()));
                lent |= matches!(event, ShelfEvent::Lend { book: 50.., .. });
                assert!(!(lent && matches!(event, ShelfEvent::Slice { from: 1.., .. })));
            }
        };
        let failure = campaign().seed(seed).check(body).unwrap_err();
        assert_eq!(failure.events().len(), 4, "{failure}");
        assert_says(&failure, &["Push(50)", "Lend { book: 50,"]);
        sent.iter().for_each(|(before, event)| assert_possible(before, event));
    }
}

#[test]
fn replay_checks_when_ranges_and_picks_and_trusts_other_strategies() {
    use ShelfEvent::{Lend, Push, Tag};
    let replay = |event| campaign().replay(Shelf::new(), [Push(5), event], idle);
    assert_says(&replay(Push(0)).unwrap_err(), &["step 2", "cannot give that value"]);
    assert_says(&replay(Lend { book: 6, days: 1 }).unwrap_err(), &["step 2", "`book`"]);
    assert_says(&replay(Lend { book: 5, days: 2 }).unwrap_err(), &["step 2", "`when`"]);
    replay(Tag(Vec::new(), None)).unwrap();
}

#[test]
fn a_small_share_of_events_is_refused_some_of_them_after_the_end() {
    let (mut steps, mut refused, mut after_the_end) = (0, 0, 0);
    each_step::<Cart>(|run, event| {
        steps += 1;
        refused += u32::from(!run.accepted());
        after_the_end += u32::from(run.before().is_done() && !run.accepted());
        assert!(!(run.before().is_done() && matches!(event, CartEvent::Note(_))));
        assert!(!matches!(event, CartEvent::Add { sku: Sku::Apple, qty: 0 | 6.. }));
    });
    assert!(after_the_end > 0 && refused < steps / 3, "{after_the_end}, {refused} of {steps}");
}

statechart! {
    Dice {
        events { #[weight(9)] Often, Seldom, #[weight(0)] Never }
        on _;
    }
}

#[test]
fn weights_set_the_odds() {
    let mut counts = [0; 3];
    let body = |run: &mut Run<Dice>| {
        while let Some(event) = run.next() {
            counts[event as usize] += 1;
        }
    };
    campaign().search(chartcheck::Search::Random).check(body).unwrap();
    let [often, seldom, never] = counts;
    assert!((6..14).contains(&(often / seldom)) && never == 0, "{counts:?}");
}

statechart! {
    Files {
        context { open: BTreeMap<Handle, u8> }
        events {
            Open { id: Handle in fresh(), mode: u8 in 0..10 },
            Close { id: Handle in pick(ctx.open.keys().copied()) } -> u8,
        }
        on Open { id, mode } do { assert!(ctx.open.insert(id, mode).is_none()); }
        on Close { id } do { ctx.open.remove(&id).unwrap() }
    }
}

#[test]
fn a_handle_is_new_and_keeps_its_identity_while_other_steps_are_shrunk_away() {
    for seed in 0..8 {
        let body = |run: &mut Run<Files>| {
            let mut made = BTreeSet::new();
            while let Some(event) = run.next() {
                match event {
                    FilesEvent::Open { id, .. } => assert!(made.insert(id), "a handle came twice"),
                    FilesEvent::Close { .. } => assert_ne!(run.reply(), &FilesReply::Close(7)),
                }
            }
        };
        let failure = campaign().seed(seed).check(body).unwrap_err();
        let [FilesEvent::Open { id, mode: 7 }, FilesEvent::Close { id: closed }] = failure.events()
        else {
            panic!("{failure}")
        };
        assert_eq!(id, closed);
    }
}

#[test]
fn values_drawn_in_mid_step_are_shrunk_shown_and_replayed() {
    let body = |run: &mut Run<Dice>| {
        let capacity: u32 = run.draw(range(1..=1_000));
        while run.next().is_some() {
            let (number, loud) = (run.draw(range(0..=u8::MAX)), run.draw(pick([false, true])));
            assert!(capacity < 300 || number < 20 || !loud, "{capacity} {number}");
        }
    };
    let found = campaign().check(body).unwrap_err();
    assert_says(&found, &["after 1 step", "drew      300", "drew      20", "300 20"]);
    assert_says(&campaign().replay_json(found.to_json().unwrap(), body).unwrap_err(), &["300 20"]);
}

#[test]
fn shrinking_a_drawn_string_comes_to_an_end() {
    let body = |run: &mut Run<Dice>| {
        while run.next().is_some() {
            assert!(run.draw("[a-z]{0,6}").len() < 2);
        }
    };
    let failure = campaign().shrink_steps(5_000).check(body).unwrap_err();
    assert_says(&failure, &["drew      \"aa\""]);
    assert!(failure.shrink_steps() < 500, "{failure}");
}

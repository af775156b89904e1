//! Failures from which no step can simply be taken out, each made for one way of rewriting a script.

use std::collections::BTreeSet;

use chartcheck::prelude::*;

use crate::{assert_shrinks, campaign, until};

statechart! {
    Account {
        context { balance: u32, audited: bool }
        events {
            Deposit(u32 in 1..=1000),
            Withdraw(u32 in 1..=ctx.balance),
            Audit,
        }
        on Deposit(sum) do { ctx.balance += sum; }
        on Withdraw(sum) do { ctx.balance -= sum; }
        on Audit do { ctx.audited = true; }
    }
}

fn audit_finds(balance: u32) -> impl Fn(&mut Run<Account>) {
    until(move |account: &Account| account.ctx.audited && account.ctx.balance == balance)
}

#[test]
fn a_deposit_and_a_withdrawal_become_their_difference() {
    use AccountEvent::{Audit, Deposit, Withdraw};
    let events = [Deposit(700), Withdraw(263), Audit];
    assert_shrinks(&events, audit_finds(437), &[Deposit(437), Audit], 45);
}

#[test]
fn two_deposits_become_their_sum() {
    use AccountEvent::{Audit, Deposit};
    let events = [Deposit(300), Deposit(137), Audit];
    assert_shrinks(&events, audit_finds(437), &[Deposit(437), Audit], 50);
}

statechart! {
    /// Only the system counts these.
    Tally {
        context { sent: u32 }
        events { Left, Right, Check }
        on Left | Right | Check do { ctx.sent += 1; }
    }
}

/// Fails at a `Check`, by how many events of each other kind came before it.
fn counting(broken: fn(usize, usize) -> bool) -> impl Fn(&mut Run<Tally>) {
    move |run| {
        let (mut left, mut right) = (0, 0);
        while let Some(event) = run.next() {
            match event {
                TallyEvent::Left => left += 1,
                TallyEvent::Right => right += 1,
                TallyEvent::Check => assert!(!broken(left, right)),
            }
        }
    }
}

#[test]
fn all_the_events_of_one_kind_go_at_once() {
    use TallyEvent::{Check, Left, Right};
    let events = [[Left, Right, Right].as_slice(); 3].concat();
    let events = [&events[..], &[Left, Check]].concat();
    let body = counting(|left, right| left == 4 && right % 6 == 0);
    assert_shrinks(&events, body, &[Left, Left, Left, Left, Check], 91);
}

#[test]
fn what_happens_at_sixteen_is_tried_at_eight() {
    statechart! {
        Ring {
            context { len: usize }
            events { Push, Pop, Len -> usize }
            on Push do { ctx.len += 1; }
            on Pop if ctx.len > 0 do { ctx.len -= 1; }
            on Len do { ctx.len }
        }
    }
    use RingEvent::{Len, Push};
    let body = |run: &mut Run<Ring>| {
        while let Some(event) = run.next() {
            assert!(event != Len || ![8, 16].contains(&run.model().ctx.len));
        }
    };
    let pushes = |count| [vec![Push; count], vec![Len]].concat();
    assert_shrinks(&pushes(16), body, &pushes(8), 170);
}

#[test]
fn a_fault_is_asked_about_as_soon_as_it_is_there() {
    statechart! {
        Wizard {
            context { written: bool }
            events { Write, Next, Preview -> bool, Summary -> bool }
            state Form {
                on Write do { ctx.written = true; }
                on Preview do { ctx.written }
                on Next => Terms;
            }
            state Terms { on Next => Payment; }
            state Payment { on Next => Thanks; }
            state Thanks { on Summary do { ctx.written } }
        }
    }
    use WizardEvent::{Next, Preview, Summary, Write};
    let forgetful = |run: &mut Run<Wizard>| {
        while run.next().is_some() {
            assert!(!matches!(
                run.reply(),
                WizardReply::Preview(true) | WizardReply::Summary(true)
            ));
        }
    };
    let events = [Write, Next, Next, Next, Summary];
    assert_shrinks(&events, forgetful, &[Write, Preview], 24);
}

#[test]
fn the_failing_step_is_tried_after_a_start_that_the_run_never_made() {
    statechart! {
        Door {
            context { knocks: u32, forced: bool }
            events { Knock, Force, Enter }
            on Knock do { ctx.knocks += 1; }
            on Force do { ctx.forced = true; }
            on Enter;
        }
    }
    use DoorEvent::{Enter, Force, Knock};
    let body = |run: &mut Run<Door>| {
        while let Some(event) = run.next() {
            let door = &run.model().ctx;
            assert!(event != Enter || !door.forced && door.knocks < 4);
        }
    };
    assert_shrinks(&[Knock, Knock, Knock, Knock, Enter], body, &[Force, Enter], 24);
}

statechart! {
    Keys {
        context { held: BTreeSet<u8>, pressed: u32 }
        events { Down(u8 in 0..4), Up(u8 in 0..4), Press }
        on Down(key) do { ctx.held.insert(key); }
        on Up(key) do { ctx.held.remove(&key); }
        on Press do { ctx.pressed += 1; }
    }
}

#[test]
fn two_steps_that_undo_each_other_go_although_others_lie_between() {
    use KeysEvent::{Down, Press, Up};
    let body = |run: &mut Run<Keys>| {
        let mut depth = 0;
        while let Some(event) = run.next() {
            depth += i32::from(matches!(event, Down(_))) - i32::from(matches!(event, Up(_)));
            assert!(depth != 0 || run.model().ctx.pressed < 3);
        }
    };
    let events = [Down(0), Press, Press, Up(0), Press];
    assert_shrinks(&events, body, &[Press, Press, Press], 41);
}

#[test]
fn equal_values_that_must_stay_equal_fall_together() {
    statechart! {
        Names {
            context { last: u32, repeated: bool }
            events { Claim(u32 in 1..=1000) }
            on Claim(name) do { ctx.repeated = std::mem::replace(&mut ctx.last, name) == name; }
        }
    }
    let body = until(|names: &Names| names.ctx.repeated && names.ctx.last >= 77);
    let claims = |name| [name, name].map(NamesEvent::Claim);
    assert_shrinks(&claims(900), body, &claims(77), 53);
}

#[test]
fn equal_values_are_made_different_if_that_fails_sooner() {
    statechart! {
        Index {
            context { entries: usize, keys: BTreeSet<char> }
            events { Number(u8 in 0..9), Letter(char in pick('a'..='z')) }
            on Number(key) do { ctx.entries += 1; ctx.keys.insert(key.into()); }
            on Letter(key) do { ctx.entries += 1; ctx.keys.insert(key); }
        }
    }
    for event in [IndexEvent::Number(0), IndexEvent::Letter('a')] {
        let full = until(|index: &Index| index.ctx.entries + index.ctx.keys.len() >= 8);
        let failure = campaign(0).shrink(Index::new(), vec![event; 7], full).unwrap_err();
        assert_eq!(failure.events().len(), 4);
    }
}

#[test]
fn a_detour_becomes_the_direct_way_although_that_moves_another_region() {
    statechart! {
        Trip {
            events { Pack, Walk, Fly, Arrive }
            parallel Away {
                state Road {
                    state Bed { on Pack => Hall; }
                    state Hall { on Pack => Gate; }
                    state Gate { on Walk => Field; on Fly => Town; }
                    state Field { on Walk => Town; }
                    state Town { on Arrive => Inn; }
                    state Inn;
                }
                state Purse {
                    state Full { on Fly => Empty; }
                    state Empty;
                }
            }
        }
    }
    use TripEvent::{Arrive, Fly, Pack, Walk};
    let (events, body) = ([Pack, Pack, Walk, Walk, Arrive], |trip: &Trip| trip.is(TripState::Inn));
    assert_shrinks(&events, until(body), &[Pack, Pack, Fly, Arrive], 46);
}

#[test]
fn a_detour_becomes_a_wait_for_the_timer_that_leads_there() {
    statechart! {
        Lock {
            events { Menu, Confirm, Touch }
            state Lit { on Menu => Asking; after 30s => Locked; }
            state Asking { on Confirm => Locked; }
            state Locked { on Touch => Woken; }
            state Woken;
        }
    }
    use LockEvent::{Advance, Confirm, Menu, Touch};
    let (wait, body) =
        (std::time::Duration::from_secs(30), |lock: &Lock| lock.is(LockState::Woken));
    assert_shrinks(&[Menu, Confirm, Touch], until(body), &[Advance(wait), Touch], 24);
}

#[test]
fn a_step_is_put_off_until_the_model_comes_back_so_that_the_first_trip_goes() {
    statechart! {
        Climb {
            context { fell: bool, flagged: bool }
            events { Up, Fall, Flag, Wave }
            state Base { on Up => One; }
            state One { on Up => Two; }
            state Two { on Up => Three; }
            state Three { on Up => Four; }
            state Four { on Up => Top; }
            state Top { on Flag do { ctx.flagged = true; } on Wave; }
            on Fall => Base do { ctx.fell = true; }
        }
    }
    use ClimbEvent::{Fall, Flag, Up, Wave};
    let body = |run: &mut Run<Climb>| {
        while let Some(event) = run.next() {
            let climb = &run.model().ctx;
            assert!(!(event == Wave && run.accepted() && climb.fell && climb.flagged));
        }
    };
    let up = vec![Up; 5];
    let events = [&up[..], &[Flag, Fall], &up, &[Wave]].concat();
    assert_shrinks(&events, body, &[&[Fall], &up[..], &[Flag, Wave]].concat(), 340);
}

#[test]
fn another_event_with_the_same_effect_ends_the_run_sooner() {
    statechart! {
        Shelf {
            context { books: u32 }
            events { Put, Dust, Halve }
            effects { Dropped }
            on Put do { if ctx.books == 3 { emit!(Dropped) } else { ctx.books += 1 } }
            on Dust;
            on Halve do { if ctx.books > 1 { ctx.books /= 2; emit!(Dropped); } }
        }
    }
    use ShelfEvent::{Halve, Put};
    let body = |run: &mut Run<Shelf>| {
        while run.next().is_some() {
            assert!(run.effects().is_empty());
        }
    };
    assert_shrinks(&[Put, Put, Put, Put], body, &[Put, Put, Halve], 24);
}

#[test]
fn half_the_events_of_each_kind_go_at_once() {
    use TallyEvent::{Check, Left, Right};
    let events = |right| [vec![Left; 2 * right], vec![Right; right], vec![Check]].concat();
    let body = counting(|left, right| [(6, 3), (12, 6)].contains(&(left, right)));
    assert_shrinks(&events(6), body, &events(3), 370);
}

#[test]
fn the_failing_step_is_aimed_at_what_is_already_in_place() {
    statechart! {
        Line {
            context { keys: Vec<u8> }
            events { Join(u8 in 0..9), Promote(u8 in 0..9), Leave(u8 in 0..9) -> Option<usize> }
            on Join(key) if !ctx.keys.contains(&key) do { ctx.keys.push(key); }
            on Promote(key) do { ctx.keys.sort_by_key(|&other| other != key); }
            on Leave(key) do {
                let place = ctx.keys.iter().position(|&other| other == key);
                ctx.keys.retain(|&other| other != key);
                place
            }
        }
    }
    use LineEvent::{Join, Leave, Promote};
    let body = |run: &mut Run<Line>| {
        while run.next().is_some() {
            assert!(run.reply() != &LineReply::Leave(Some(0)) || run.model().ctx.keys.len() < 2);
        }
    };
    let events = [Join(2), Join(1), Join(0), Promote(0), Leave(0)];
    assert_shrinks(&events, body, &[Join(2), Join(1), Join(0), Leave(2)], 130);
}

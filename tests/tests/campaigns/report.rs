//! What a failure looks like.

use std::collections::BTreeMap;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;
use chartcheck_tests::cart::{Cart, CartEvent, Sku, Store};

use crate::{Counter, CounterEvent, campaign, careless, child, one_digit};

const COMPARE_LINE: u32 = line!() + 11;
chartcheck::model_test! {
    #[ignore = "other tests read its report"]
    fn store_matches_cart for Cart {
        let mut store = Store::careless(ctx.limit);
        on Add { sku, qty } => store.add(sku, qty),
        on Remove { sku } => store.remove(sku),
        on Note(text) => store.note(&text),
        on Checkout => assert_eq!(store.checkout().is_ok(), run.accepted()),
        on Pay(outcome) => store.settle(run.invocation(), outcome),
        on Advance(by) => store.tick(by),
        compare store.items() == &ctx.items;
    }
}

#[test]
fn the_carts_report_is_all_that_is_printed() {
    let printed = child::run("report::store_matches_cart", &[("CHARTCHECK_SEED", "1")]).failed();
    let (headline, rest) = printed.stderr.split_once('\n').unwrap();
    let opening = "report::store_matches_cart: the system and Cart disagree after 4 steps";
    assert!(headline.starts_with(opening), "{headline}");
    let (finding, rerun) = rest.split_once("rerun   CHARTCHECK_SEED=1 cargo test ").unwrap();
    let expected = format!(
        "
     start     limit: 1           Shopping
  1  Add {{ sku: Apple, qty: 1 }}   Shopping            items: {{Apple: 1}}
  2  Checkout                     Shopping → Paying   emits Charge {{ lines: 1 }}
  3  Advance(30s)                 Paying → Shopping
  4  Pay(Ok(1))                   refused

compare store.items() == &ctx.items, at {}:{COMPARE_LINE}
  - model   {{Apple: 1}}
  + system  {{}}

saved   chartcheck-regressions/campaigns/report.store_matches_cart/faa452c35bd6.json
",
        file!()
    );
    assert_eq!(finding, expected);
    let rust = "report::store_matches_cart -- --include-ignored

// The same steps, as a test:
#[test]
fn store_matches_cart_regression() {
    let events = [
        CartEvent::Add { sku: Sku::Apple, qty: 1 },
        CartEvent::Checkout,
        CartEvent::Advance(std::time::Duration::from_millis(30000)),
        CartEvent::Pay(Ok(1)),
    ];
    chartcheck::Campaign::new().replay(Cart::new(1), events, store_matches_cart_body).unwrap();
}
";
    assert!(rerun.ends_with(rust), "{rerun}");
}

#[test]
fn every_seed_shrinks_the_cart_to_the_same_four_steps() {
    let shortest = [
        CartEvent::Add { sku: Sku::Apple, qty: 1 },
        CartEvent::Checkout,
        CartEvent::Advance(std::time::Duration::from_secs(30)),
        CartEvent::Pay(Ok(1)),
    ];
    for seed in 0..25 {
        let failure = campaign().seed(seed).check(careless).unwrap_err();
        assert_eq!((failure.events(), failure.start().unwrap().ctx.limit), (&shortest[..], 1));
        assert_says(&failure, &["  - left    {}\n  + right   {Apple: 1}\n"]);
    }
}

#[test]
fn colour_is_for_a_terminal_and_never_in_the_text_of_a_failure() {
    let coloured = |variables: &[(&str, &str)]| {
        let printed = child::run("report::store_matches_cart", variables).stderr;
        printed.contains("\x1b[31m  - model   {Apple: 1}\x1b[0m\n\x1b[32m  + system  {}\x1b[0m")
    };
    assert!(!coloured(&[]) && coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(!campaign().check(careless).unwrap_err().to_string().contains('\x1b'));
}

statechart! {
    Table {
        context { rows: BTreeMap<u32, u32> = (0..500).map(|key| (key, 0)).collect(), idle: u8 }
        events { Touch(u32 in 250..260) }
        on Touch(key) do { ctx.rows.insert(key, 1); }
    }
}

#[test]
fn of_long_values_only_the_differences_and_their_surroundings_are_shown() {
    let body = |run: &mut Run<Table>| {
        while run.next().is_some() {
            assert_eq!(run.before().ctx.rows, run.model().ctx.rows);
        }
    };
    let failure = campaign().check(body).unwrap_err().to_string();
    let diff = "        249: 0,\n  -     250: 0,\n  +     250: 1,\n        251: 0,\n";
    assert_says(&failure, &[diff, "rows: …", "249: 0, 250: 1, 251: 0"]);
    assert!(failure.len() < 1_500 && !failure.contains("idle"), "{failure}");
}

#[test]
fn long_texts_that_differ_in_one_line_show_that_line() {
    let page =
        |changed| (0..200).map(move |n| format!("line {}\n", if n == 99 { changed } else { n }));
    let body = |_: &mut Run<Counter>| {
        assert_eq!(page(99).collect::<String>(), page(7_777).collect::<String>());
    };
    let failure = campaign().check(body).unwrap_err().to_string();
    assert_says(&failure, &["  - line 99\\n\n  + line 7777\\n\n"]);
    assert!(failure.len() < 1_000, "{failure}");
}

#[test]
fn values_that_differ_and_print_alike_get_a_hint() {
    let failure = campaign::<Counter>().check(|_| assert_eq!([f64::NAN], [f64::NAN])).unwrap_err();
    assert_says(&failure, &["They print alike"]);
}

#[test]
fn a_failure_that_does_not_come_back_is_called_flaky() {
    let mut runs = 0;
    let body = |run: &mut Run<Counter>| {
        runs += 1;
        while run.next().is_some() {
            assert_ne!(runs, 3);
        }
    };
    let failure = campaign().check(body).unwrap_err();
    assert!(failure.is_flaky());
    assert_says(&failure, &["(flaky)", "0 of 10 replays failed"]);
}

#[test]
fn a_panic_on_the_bodys_own_thread_that_it_catches_is_no_failure() {
    let body = |run: &mut Run<Counter>| {
        while run.next().is_some() {
            std::panic::catch_unwind(|| panic!("expected")).unwrap_err();
        }
    };
    campaign().runs(2).steps(2).check(body).unwrap();
}

#[test]
#[ignore = "the next test reads what it prints"]
fn noisy_neighbours() {
    let mut runs = 0;
    let body = |run: &mut Run<Counter>| {
        runs += 1;
        if runs == 2 {
            println!("a body's own output");
            std::thread::spawn(|| panic!("another thread")).join().unwrap_err();
        }
        one_digit(run);
    };
    let events = [8, 8].map(CounterEvent::Add);
    campaign().shrink(Counter::new(), events, body).unwrap_err();
    assert!(runs > 2);
    panic!("after the campaign");
}

#[test]
fn shrinking_is_silent_and_mutes_nothing_else() {
    let printed = child::run("report::noisy_neighbours", &[("RUST_BACKTRACE", "1")]).text();
    assert_says(&printed, &["a body's own output", "another thread", "after the campaign"]);
    assert!(!printed.contains("two digits"), "{printed}");
}

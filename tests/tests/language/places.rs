//! Where a chart may be written.

use chartcheck::prelude::*;

use crate::{campaign, each_step, idle};

#[test]
fn in_a_function_body_with_the_functions_own_items() {
    const STEP: u32 = 3;
    #[derive(Clone, Debug, Default)]
    struct Total(u32);
    statechart! {
        Local {
            context { total: Total }
            events { Add(u32 in 1..=STEP) }
            on Add(n) do { ctx.total.0 += n * STEP; }
        }
    }
    let mut local = Local::new();
    local.send(LocalEvent::Add(2));
    assert_eq!(local.ctx.total.0, 6);
    campaign::<Local>().check(idle).unwrap();
}

macro_rules! counter {
    ($vis:vis $name:ident, $t:ty, $start:expr, $range:expr, $p:pat, $guard:expr, $b:block, $delay:expr, $to:ident) => {
        statechart! {
            $vis $name {
                context { total: $t = $start * 2, seen: Vec<$t>, rang: bool }
                events { Add($t in $range) -> $t else 0, Reset }

                state Counting {
                    on Add(n @ $p) if !$guard do { ctx.total += n; ctx.seen.push(n); ctx.total }
                    on Reset => $to do $b
                    after ($delay) => $to;
                }
                state $to { entry $b }
            }
        }
    };
}

counter!(
    pub(crate) Counter, u64, 1 + 2, 1..=9, 1 | 2, ctx.total > 7 || ctx.rang, { ctx.rang = true; },
    std::time::Duration::from_secs(1) * 2, Stopped
);

#[test]
fn in_a_macro_with_every_kind_of_fragment() {
    let mut counter = Counter::new();
    assert_eq!(counter.ctx.total, 6, "an expression stays whole");
    assert!(!counter.can(&CounterEvent::Add(3)));
    assert_eq!(counter.send(CounterEvent::Add(2)).reply, CounterReply::Add(8));
    assert!(!counter.can(&CounterEvent::Add(1)));
    assert_eq!(counter.next_timer(), Some(std::time::Duration::from_secs(2)));
    counter.send(CounterEvent::Reset);
    assert!(counter.is(CounterState::Stopped) && counter.ctx.rang);
    each_step::<Counter>(|_, event| assert!(!matches!(event, CounterEvent::Add(0 | 10..))));
}

macro_rules! handler {
    ($event:pat, $value:expr, $pattern:literal, $($line:tt)*) => {
        statechart! {
            Handled {
                context { last: usize }
                events { Text(String in $pattern), Other }
                on $event do { ctx.last = $value; }
                $($line)*
            }
        }
    };
}

handler!(Text(text), text.len() + ctx.last, "a{2}", on Other do { ctx.last = 0; });

macro_rules! tests {
    ($block:ident, $function:ident, $chart:ty, $event:pat => $call:expr, $check:block) => {
        chartcheck::model_test! {
            #[options(runs = 5)]
            fn $block for $chart {
                on $event => $call,
                on _ => (),
                finally $check
            }
        }

        #[model_test(runs = 5)]
        fn $function(run: &mut Run<$chart>) {
            idle(run);
        }
    };
}

tests!(a_block_in_a_macro, a_function_in_a_macro, Handled, Text(text) => assert_eq!(text, "aa"), {
    assert_eq!(ctx.last % 2, 0);
});

#[test]
fn in_a_macro_that_is_given_patterns_and_whole_lines() {
    let mut handled = Handled::new();
    handled.send(HandledEvent::Text("abc".into()));
    assert_eq!(handled.ctx.last, 3);
}

#[no_implicit_prelude]
mod with_nothing_in_scope {
    ::chartcheck::statechart! {
        Bare {
            context { size: u8 in 1..3, total: u32 }
            events { Add(u8, bool) -> u32 else 0, Done }
            effects { Full }
            state Adding {
                invoke Done;
                on Add(n, true) do { ctx.total += n as u32; emit!(Full); ctx.total }
                on Done => Over;
                after 1s => Over;
            }
            final Over;
            reachable Over;
        }
    }

    ::chartcheck::model_test! {
        #[options(runs = 50)]
        fn a_chart_and_its_test_need_no_imports for Bare {
            on Add(_, _) => if run.accepted() { ctx.total } else { 0 },
            on Done | Advance(_) => (),
            compare ctx.size / 3 == 0;
        }
    }
}

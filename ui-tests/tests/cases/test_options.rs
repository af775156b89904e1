use chartcheck::prelude::*;
// trybuild builds a binary, from which a real `#[test]` would be left out unchecked.
use rustversion::stable as test;

statechart! {
    Door {
        context { opened: u32 }
        events { Open, Close, Set { level: u8 }, Count -> u32 }

        state Shut { state Locked; on Open => Ajar; }
        state Ajar { on Close => Shut; }
        on Set;
        on Count do { ctx.opened }
    }
}

#[model_test(rusn = 10)]
fn unknown_option(_run: &mut Run<Door>) {}

#[model_test(runs = "many", steps = 5, steps = 6, shards = 0)]
fn bad_values(_run: &mut Run<Door>) {}

#[model_test(coverage(stats = 1.0))]
fn unknown_inner_option(_run: &mut Run<Door>) {}

#[model_test(runs: 10)]
fn bad_syntax(_run: &mut Run<Door>) {}

#[model_test]
fn no_parameter() {}

#[model_test]
fn by_value(_run: Run<Door>) {}

#[model_test]
fn not_a_run(_door: &mut Door) {}

#[model_test]
fn bad_result(_run: &mut Run<Door>) -> u8 {
    0
}

#[model_test]
struct NotAFunction;

chartcheck::model_test! {
    #[options(sede = 7)]
    fn unknown_block_option for Door {
        on _ => (),
    }
}

fn main() {}

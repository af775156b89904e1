//! A seed means the same in every process and profile.

use std::collections::HashMap;
use std::fmt::Write;
use std::process::Command;

use chartcheck::prelude::*;
use chartcheck_tests::scratch::{Output, without_settings};

use crate::campaign;

statechart! {
    Prices {
        context { prices: HashMap<String, f64>, sold: u32 }
        events {
            List { name: String in "[a-d]{1,2}", price: f64 in 0.5..20.0 },
            Sell { name: String in pick(ctx.prices.keys().cloned()), count: u32 in 1..1_000 },
        }
        state Open {
            on List { name, price } do { ctx.prices.insert(name, price); }
            on Sell { name, count } if count < 600 do { ctx.prices.remove(&name); ctx.sold += 1; }
            after 8s => Shut;
        }
        state Shut { after 2s => Open; }
    }
}

/// Every event that the system is sent, in the search and in shrinking.
fn transcript() -> String {
    let mut text = String::new();
    let body = |run: &mut Run<Prices>| {
        while let Some(event) = run.next() {
            write!(text, "{event:?}; ").unwrap();
            assert!(run.model().ctx.sold < 6 || run.model().ctx.prices.len() < 6);
        }
    };
    campaign(11).check(body).unwrap_err();
    text
}

/// `.ci/steps/seeds.sh` compares what this prints in the dev and release profiles.
#[test]
#[ignore = "run as a child process"]
fn print_the_transcript() {
    println!("\ntranscript: {}", transcript());
}

#[test]
fn another_process_sends_the_same_events() {
    let mut child = Command::new(std::env::current_exe().unwrap());
    without_settings(&mut child).args(["print_the_transcript", "--ignored", "--nocapture"]);
    let ours = transcript();
    assert!(ours.len() > 10_000 && Output::of(&mut child).passed().stdout.contains(&ours));
}

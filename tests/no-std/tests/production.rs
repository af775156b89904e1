use std::process::Command;
use std::time::Duration;

use chartcheck_no_std::{Washer, WasherEvent::*, WasherReply};

/// In a build of the whole workspace, cargo gives this crate every feature that another asks of
/// chartcheck. Built by itself it has only its own.
#[test]
fn a_chart_builds_without_std() {
    for features in ["", "serde"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["rustc", "--locked", "--lib", "--profile=check", "-p", env!("CARGO_PKG_NAME")]);
        let output = cargo.args(["--features", features, "--", "--cfg=bare"]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn starting_and_sending_allocate_nothing() {
    let seconds = |seconds| Advance(Duration::from_secs(seconds));
    let load = [Start { delay: 2 }, seconds(5), Heated(Ok(40)), Open, Open, Close, seconds(10)];
    let mut seen = None;
    let counted = allocation_counter::measure(|| {
        let mut washer = Washer::new();
        for event in [seconds(3), Jam].iter().flat_map(|end| load.iter().chain([end])) {
            assert_eq!(washer.can(event), washer.send(event.clone()).accepted);
        }
        seen = Some((washer.send(Loads).reply, washer.ctx.beeps));
    });
    assert_eq!((seen, counted.count_total), (Some((WasherReply::Loads(2), 6)), 0));
    assert_eq!(allocation_counter::measure(|| drop(Box::new(1))).count_total, 1);
}

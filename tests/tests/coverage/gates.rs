//! The least coverage that passes.

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::charts::*;

#[model_test(runs = 50, seed = 1, coverage(transitions = 1.0, states = 1, configurations = 0.8))]
fn a_gate_that_is_met_passes(run: &mut Run<Player>) {
    idle(run);
}

#[model_test(runs = 50, record = false, coverage(transitions = 1.0))]
#[should_panic = "4 of 5 transitions were covered"]
fn a_gate_is_an_option_of_a_test(run: &mut Run<Lift>) {
    idle(run);
}

#[test]
fn a_gate_lists_what_was_missed() {
    let campaign = quiet::<Lift>().runs(50).coverage(|gate| gate.states(0.75).requirements(1.0));
    let failure = campaign.coverage(|gate| gate.transitions(0.9)).check(idle).unwrap_err();
    assert_says(
        &failure,
        &[
            "4 of 5 transitions were covered, and 90% must be:",
            "missed  Open: on Jam if ctx.load > 2 => Stuck, at tests/tests/coverage/charts.rs:",
            "missed  SAFE-2",
            "rerun   CHARTCHECK_SEED=1 cargo test",
        ],
    );
    assert!(!failure.to_string().contains("states were covered"), "{failure}");
}

#[test]
fn a_replay_is_not_gated() {
    quiet().coverage(|gate| gate.states(1.0)).replay(Lift::new(), [LiftEvent::Go], idle).unwrap();
}

#[test]
fn a_share_outside_0_to_1_is_refused() {
    for share in [90.0, -0.1, f64::NAN] {
        let failure = quiet::<Lift>().coverage(|gate| gate.guards(share)).check(idle).unwrap_err();
        assert_says(&failure, &["`guards` must be a share from 0 to 1"]);
    }
}

#[test]
fn a_gate_on_what_the_chart_lacks_is_refused_before_any_run() {
    let failure = quiet::<Player>().coverage(|gate| gate.requirements(1.0)).check(idle);
    let failure = failure.unwrap_err();
    assert_says(&failure, &["Player has no requirements, so a gate on them would check nothing"]);
    assert_eq!(failure.report().runs(), 0);
    let report = quiet::<Player>().runs(5).check(idle).unwrap();
    let judged = chartcheck::Gate::new().guards(0.5).check(report.coverage());
    assert_says(&judged.unwrap_err(), &["Player has no guards"]);
}

#[test]
fn a_chart_with_no_states_meets_a_gate_on_them() {
    statechart! { Bell { events { Ring } on Ring; } }
    quiet::<Bell>().runs(2).coverage(|gate| gate.states(1.0).transitions(1.0)).check(idle).unwrap();
}

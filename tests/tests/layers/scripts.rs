use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::scenarios::said;

statechart! {
    Shop from "../../manual/charts/checkout.json" {
        guard "fits": true;
        delay "timeout": 3s;
    }
}

#[test]
fn a_script_mixes_events_and_time() {
    Scenario::<Shop>::new().script("PAY, +2999").then_in("#till").script("1").then_in("shopping");
    Scenario::<Shop>::new()
        .script("add item , PAY,\r\n\n  +3000\r\n PAY\n xstate.done.actor.0.till\n")
        .then_done();
}

#[test]
fn stub_actions_are_recorded_in_order() {
    let mut scenario = Scenario::<Shop>::new();
    scenario.script("add item").then_actions(&["add", "beep"]).script("PAY, +3000");
    assert_eq!(scenario.actions(), ["add", "beep", "show spinner", "hide spinner"]);
    let wrong = said::<Shop>(|it| it.script("add item").then_actions(&["beep", "add"]));
    assert_says(&wrong, &["scenario failed", "1  add item", "[\"add\", \"beep\"]"]);
}

#[test]
fn stub_guards_change_between_steps() {
    Scenario::<Shop>::new()
        .given_guard("has items", false)
        .script("PAY")
        .then_blocked()
        .given_guard("has items", true)
        .script("add item")
        .then_unchanged()
        .script("PAY")
        .given_guard("may retry", false)
        .when(ShopEvent::ChargeError)
        .then_failed();
    assert_says(&said::<Shop>(|it| it.then_failed()), &["scenario failed", "not failed"]);
}

#[test]
fn a_mistake_in_a_script_is_misuse_and_no_step_is_taken() {
    let cases = [
        ("PAY, PAI", "step 2 of the script, \"PAI\": Shop has no event \"PAI\"; it has ["),
        ("PAY,, +1", "Remove the extra comma"),
        (" \n", "the script is empty"),
        ("PAY, -5", "whole milliseconds"),
        ("PAY, +1.5", "whole milliseconds"),
        ("PAY, +3s", "whole milliseconds"),
        ("PAY, +99999999999999999999999", "whole milliseconds"),
    ];
    for (script, part) in cases {
        let text = said::<Shop>(|it| it.script(script));
        assert_says(&text, &["scenario misused", part]);
        assert!(!text.contains("paying"), "{text}");
    }
    for guard in ["has item", "fits"] {
        let text = said::<Shop>(|it| it.given_guard(guard, false));
        assert_says(&text, &["scenario misused", "it has [\"has items\", \"may retry\"]"]);
    }
}

//! Shrinking brings in rules that the failing run did not have.

use crate::campaign;

chartcheck::model_test! {
    #[options(expect_failure = "after 2 steps")]
    fn two_ways_to_look {
        let (mut armed, mut stairs) = (false, 0);

        rule arm { armed = true; }
        #[weight(20)]
        rule climb when armed { stairs += 1; }
        #[weight(0.01)]
        rule leap when armed { stairs += 3; }

        always "low": stairs < 3;
    }

    #[options(expect_failure = "after 4 steps")]
    fn two_ways_to_dress {
        let mut worn = String::new();

        rule vest when worn.is_empty() { worn += "v"; }
        rule shirt when worn == "v" { worn += "s"; }
        rule trousers when worn == "vs" { worn += "t"; }
        rule overall when worn == "v" { worn += "st"; }
        rule coat when worn == "vst" { worn += "c"; }
        rule hat when worn == "vstc" { worn += "h"; }

        never "dressed": worn == "vstch";
    }

    #[options(expect_failure = "after 2 steps")]
    fn two_ways_down {
        let mut floor = 0;

        rule ascend when floor == 0 { floor = 4; }
        rule descend when floor > 1 { floor -= 1; }
        rule slide(to: u8 in 0..2) when floor == 4 { floor = to; }

        never "the first floor": floor == 1;
    }
}

#[test]
fn shrinking_tries_rules_that_the_run_did_not_have() {
    use TwoWaysToLookRulesEvent::{Arm, Climb, Leap};
    let (start, events) = (TwoWaysToLookRules::new(), [Arm, Climb, Climb, Climb]);
    let failure = campaign(0).shrink(start, events, two_ways_to_look_body).unwrap_err();
    assert_eq!(failure.events(), [Arm, Leap]);
}

#[test]
fn one_rule_takes_the_place_of_two_in_the_middle_of_a_run() {
    use TwoWaysToDressRulesEvent::{Coat, Hat, Overall, Shirt, Trousers, Vest};
    let (start, events) = (TwoWaysToDressRules::new(), [Vest, Shirt, Trousers, Coat, Hat]);
    let failure = campaign(0).shrink(start, events, two_ways_to_dress_body).unwrap_err();
    assert_eq!(failure.events(), [Vest, Overall, Coat, Hat]);
}

#[test]
fn one_rule_takes_the_place_of_the_last_few() {
    use TwoWaysDownRulesEvent::{Ascend, Descend, Slide};
    let (start, events) = (TwoWaysDownRules::new(), [Ascend, Descend, Descend, Descend]);
    let failure = campaign(0).shrink(start, events, two_ways_down_body).unwrap_err();
    assert_eq!(failure.events(), [Ascend, Slide { to: 1 }]);
}

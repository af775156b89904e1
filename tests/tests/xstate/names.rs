//! Names that are not Rust identifiers.

#![deny(warnings)]

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{active, campaign, send};

statechart! { Odd from "charts/names.json" }

#[test]
fn every_event_has_a_variant_of_its_own() {
    use OddEvent::*;
    for (event, name, target) in [
        (Valid, "valid", "self"),
        (NotValid, "!valid", "type"),
        (Valid2, "VALID", "🔔"),
        (Event2ndTry, "2nd try", "Ожидание оплаты"),
        (Advance2, "Advance", "a b"),
        (SetGuard2, "SetGuard", "a.b"),
        (Event2, "…", "v1.0"),
    ] {
        assert_eq!((Odd::event(name).as_ref(), Odd::event_name(&event)), (Ok(&event), name));
        let mut odd = Odd::new();
        odd.send(event);
        assert_eq!(active(&odd), [target]);
    }
    assert_eq!(send(&mut Odd::new(), "🙂"), ["🛡️ Audit: `done` {now}"]);
}

#[test]
fn every_state_has_a_variant_of_its_own() {
    assert_eq!(Odd::state("Ожидание оплаты"), Ok(OddState::ОжиданиеОплаты));
    assert_eq!(Odd::state("self"), Ok(OddState::StateSelf));
    assert_eq!(Odd::state("c.b"), Ok(OddState::CB));
    assert_ne!(Odd::state("a b").unwrap(), Odd::state("a.b").unwrap());
}

#[test]
fn a_report_shows_the_original_names() {
    let check = |run: &mut Run<Odd>| {
        while run.next().is_some() {
            assert_ne!(active(run.model()), ["type"]);
        }
    };
    assert_says(&campaign().check(check).unwrap_err(), &["1  !valid ", "Ожидание оплаты → type"]);
}

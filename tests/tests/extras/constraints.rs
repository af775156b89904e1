//! Constraints as a check, a guard and an oracle.

use chartcheck::constraints::Constraints;
use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::campaign;

#[derive(Debug, Clone, PartialEq)]
pub struct Account {
    pub id: u8,
    pub balance: i32,
    pub frozen: bool,
}

pub fn account(balance: i32, frozen: bool) -> Account {
    Account { id: 0, balance, frozen }
}

pub fn rules() -> Constraints<Account> {
    Constraints::new("account")
        .rule("in credit", |it: &Account| it.balance >= 0)
        .rule("frozen means empty", |it| !it.frozen || it.balance == 0)
        .change("same id", |old, new| old.id == new.id)
}

#[test]
fn every_broken_rule_is_named() {
    assert_eq!(rules().check(&account(5, false)), Ok(()));
    let broken = rules().check(&account(-1, true)).unwrap_err();
    assert_eq!(broken.to_string(), r#"account breaks "in credit" and "frozen means empty""#);

    let new = Account { id: 1, ..account(-1, false) };
    let broken = rules().check_change(&account(5, false), &new).unwrap_err();
    assert_eq!(broken.rules(), ["in credit", "same id"]);
}

#[test]
fn a_change_is_kept_only_if_it_is_lawful() {
    let (rules, mut it) = (rules(), account(5, false));
    assert_eq!(rules.apply(&mut it, |it| std::mem::replace(&mut it.balance, 2)), Ok(5));
    assert_eq!(rules.apply(&mut it, |it| it.id = 9).unwrap_err().rules(), ["same id"]);
    assert_eq!(it, account(2, false));
}

statechart! {
    Teller {
        events { Move(i32 in -9..=9) }
        on Move(_);
    }
}

#[test]
fn as_an_oracle_it_names_the_rule_and_shrinks() {
    let failure = campaign::<Teller>(1).check(|run| {
        let (rules, mut it) = (rules(), account(3, false));
        while let Some(TellerEvent::Move(amount)) = run.next() {
            it.balance += amount;
            run.obeys(&rules, &it);
        }
    });
    let failure = failure.unwrap_err();
    assert_eq!(failure.events(), [TellerEvent::Move(-4)]);
    let place = "constraint \"in credit\", at tests/tests/extras/constraints.rs:";
    assert_says(&failure, &[place, "value Account { id: 0, balance: -1, frozen: false }"]);
}

#[test]
fn a_set_that_cannot_be_an_oracle_is_misuse() {
    let sets = [
        (Constraints::new("none"), "it has no rules"),
        (rules().rule("in credit", |_| true), "several rules are named \"in credit\""),
        (Constraints::new("changes").change("any", |_, _| true), "Use `obeys_change`"),
    ];
    for (rules, remedy) in sets {
        let failure = campaign::<Teller>(1).check(|run| run.obeys(&rules, &account(0, false)));
        let failure = failure.unwrap_err();
        assert!(!failure.is_counterexample());
        assert_says(&failure, &[remedy]);
    }
}

//! Audits of constraints.

use chartcheck::constraints::{Audit, Constraints};
use chartcheck::prelude::*;
use chartcheck_tests::assert_says;
use chartcheck_tests::cart::{Cart, CartContext};

use crate::constraints::{Account, account, rules};

fn accounts() -> impl Strategy<Value = Account> {
    (0..3_u8, -20..80, any::<bool>()).prop_map(|(id, balance, frozen)| Account {
        id,
        balance,
        frozen,
    })
}

fn audit(rules: &Constraints<Account>) -> Audit<'_, Account> {
    rules.audit(accounts()).seed(1).cases(300).save_failures(false)
}

fn validate(it: &Account) -> Result<(), String> {
    match it {
        _ if it.balance < 0 => Err("it must be in credit".into()),
        _ if it.frozen && it.balance > 0 => Err("frozen means empty".into()),
        _ => Ok(()),
    }
}

fn deposit(it: &mut Account, amount: i32) {
    it.balance += if it.frozen { 0 } else { amount };
}

#[track_caller]
fn assert_one_problem(audit: Audit<'_, Account>, parts: &[&str]) {
    let findings = audit.run().unwrap_err();
    assert_eq!(findings.problems().len(), 1, "{findings}");
    assert_says(&findings.problems()[0], parts);
}

#[test]
fn sound_rules_and_code_pass_every_check() {
    let rules = rules();
    let findings = audit(&rules)
        .for_all("not negative", |it| it.balance > -1)
        .preserved_by("deposit", 0..9, deposit)
        .always_valid("open", (0..9).prop_map(|balance| account(balance, false)))
        .enforced_by("validate", validate)
        .counter_example("in credit", |it| it.balance = if it.frozen { 0 } else { -1 })
        .counter_example("same id", |it| it.id += 1)
        .mutant("frozen means empty", 1..9, |it, amount| it.balance += amount)
        .independent()
        .run()
        .unwrap();
    assert_says(&findings, &["0 problems", "ok      preserved by \"deposit\", on 300 cases"]);
    assert_eq!(findings.to_string().matches("\nok ").count(), 8, "{findings}");
}

#[test]
fn each_rule_is_counted() {
    let rules = rules().rule("has an id", |it| it.id < 9);
    let findings = rules.audit(accounts()).seed(1).run().unwrap();
    let credit = &findings.counts()[0];
    assert_eq!(credit.held + credit.failed, 1000);
    assert!((140..260).contains(&credit.failed) && credit.failed_alone < credit.failed * 2 / 3);
    assert_eq!(findings.unfalsified(), ["has an id"]);
    assert_says(&findings, &["has an id (nothing broke it)"]);
}

#[test]
fn all_problems_come_together_and_shrunk() {
    let rules = rules();
    let findings = audit(&rules)
        .for_all("small", |it| it.balance < 50)
        .preserved_by("renumber", 0..9_u8, |it, by| it.id += by)
        .always_valid("parse", (-9..9).prop_map(|balance| account(balance, false)))
        .for_all("calm", |it| it.balance < 7 || panic!("too much"))
        .run()
        .unwrap_err();
    let [small, renumber, parse, calm] = findings.problems() else { panic!("{findings}") };
    assert_says(small, &["for all \"small\": it does not hold", "id: 0, balance: 50,", "rerun"]);
    assert_says(renumber, &["it breaks \"same id\"", "given   1\n", "became  Account { id: 1,"]);
    assert_says(parse, &["always valid \"parse\": it breaks \"in credit\"", "balance: -1,"]);
    assert_says(calm, &["panicked, at tests/tests/extras/audits.rs", "balance: 7,", "too much"]);
}

#[test]
fn a_validator_must_refuse_the_right_values_under_the_right_names() {
    let rules = rules();
    let lax = |it: &Account| if it.balance == -5 { Ok(()) } else { validate(it) };
    assert_one_problem(audit(&rules).enforced_by("lax", lax), &["\"in credit\" is accepted"]);
    let strict =
        |it: &Account| if it.balance > 70 && !it.frozen { Err("no".into()) } else { validate(it) };
    assert_one_problem(audit(&rules).enforced_by("strict", strict), &["a valid value is refused"]);
    let vague = |it: &Account| validate(it).map_err(|error| error.replace("credit", "creditors"));
    assert_one_problem(audit(&rules).enforced_by("vague", vague), &["under another name"]);
}

#[test]
fn an_error_that_names_a_longer_rule_does_not_name_the_shorter() {
    let rules =
        Constraints::new("n").rule("size", |n: &u8| *n < 9).rule("size is even", |n| n % 2 == 0);
    let enforced = |too_large: &'static str| {
        let validate = move |n: &u8| match n {
            _ if n % 2 == 1 => Err("size is even"),
            9.. => Err(too_large),
            _ => Ok(()),
        };
        rules.audit(0..20_u8).seed(1).save_failures(false).enforced_by("validate", validate).run()
    };
    enforced("bad size").unwrap();
    assert_says(&enforced("size is even").unwrap_err(), &["under another name"]);
}

#[test]
fn a_refusal_that_was_never_tried_needs_a_counter_example() {
    let rules = rules().rule("has an id", |it| it.id < 9);
    let enforced = || audit(&rules).enforced_by("validate", validate);
    assert_one_problem(enforced(), &["no value broke [\"has an id\"]"]);
    let tried = enforced().counter_example("has an id", |it| it.id = 9);
    assert_one_problem(tried, &["\"has an id\" is accepted", "became  Account { id: 9,"]);
}

#[test]
fn a_counter_example_must_break_its_rule_and_no_other() {
    let rules = rules();
    let overlapping = audit(&rules).counter_example("in credit", |it| {
        (it.balance, it.frozen) = (-1, true);
    });
    assert_one_problem(overlapping, &["to \"in credit\": it breaks \"frozen means empty\""]);
    let idle = audit(&rules).counter_example("in credit", |it| it.id = 7);
    assert_one_problem(idle, &["still held for all of 300 valid values"]);
}

#[test]
fn a_mutant_must_be_caught_by_the_rule_that_is_named() {
    let rules = rules();
    let audit = audit(&rules).mutant("same id", 1..99, |it, amount| it.balance -= amount);
    assert_one_problem(audit, &["the mutant of \"same id\"", "does not catch this"]);
}

#[test]
fn a_rule_that_adds_nothing_is_found() {
    let implied = rules().rule("not deep in debt", |it| it.balance > -10);
    assert_one_problem(audit(&implied).independent(), &["\"not deep in debt\" failed only with"]);
    let empty = rules().rule("tautology", |_| true);
    assert_one_problem(audit(&empty).independent(), &["\"tautology\" never failed"]);
}

#[test]
fn checks_with_no_valid_value_do_not_pass() {
    let rules = rules().rule("rich", |it| it.balance > 1000);
    let findings = audit(&rules).cases(20).for_all("anything", |_| true).run().unwrap_err();
    assert_says(
        &findings,
        &["\"rich\" held for none of 20 values", "none of 400 values was valid"],
    );
}

#[test]
fn misuse_names_the_remedy() {
    assert_one_problem(audit(&Constraints::new("none")), &["Add one with `rule`"]);
    assert_one_problem(audit(&rules().rule("same id", |_| true)), &["Give each its own name"]);
    assert_one_problem(audit(&rules()).cases(0), &["`cases` is 0"]);
    let rules = rules();
    let misspelt = audit(&rules).counter_example("in cerdit", |_| {});
    assert_one_problem(misspelt, &["names \"in cerdit\"", "[\"in credit\", "]);
}

#[test]
fn a_problem_is_saved_and_replayed_by_its_own_check() {
    let (rules, folder) = (rules(), tempfile::tempdir().unwrap());
    let audit = |most: i32| {
        let audit = rules.audit(accounts()).seed(1).cases(200).failures_dir(folder.path());
        audit.for_all("small", |_| true).for_all("small", move |it| it.balance < most).run()
    };
    assert_says(&audit(50).unwrap_err(), &["1 problem", "saved   ", "account_for_all_small-2/"]);
    assert_says(&audit(50).unwrap_err(), &["1 problem", "from    ", "balance: 50,"]);
    audit(80).unwrap();
}

#[test]
fn a_charts_reachable_models_are_a_source_of_values() {
    let rules =
        Constraints::new("cart").rule("fits", |it: &CartContext| it.items.len() <= it.limit);
    let contexts = Campaign::<Cart>::new().steps(20).models().prop_map(|cart| cart.ctx);
    let audit = rules.audit(contexts).seed(1).cases(200).save_failures(false);
    let findings = audit.for_all("one line", |it| it.items.len() < 2).run().unwrap_err();
    assert_says(&findings, &["1 problem", "items: {Apple: 1, Pear: 1}, declined: 0, limit: 2"]);
}

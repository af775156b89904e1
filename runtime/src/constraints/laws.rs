//! The checks of the rules themselves.

use std::fmt::Debug;

use super::checks::{Action, breaks};
use super::trial::{Auditor, Case};
use crate::report::count;

impl<T: Clone + Debug + 'static> Auditor<'_, T> {
    /// Counts how each rule fares. Whether the other checks can be made.
    pub fn probe(&mut self) -> bool {
        let (constraints, values) = (self.constraints, self.values);
        if constraints.rules.is_empty() || !self.has_cases() {
            return false;
        }
        let has_changes = constraints.rules.iter().any(|rule| rule.is_over_a_change());
        let mut counts = self.findings.counts.clone();
        let tried = self.trial("the rules", &mut |run| {
            let value = run.draw(values);
            let valid = constraints.check(&value).is_ok();
            let old = has_changes.then(|| run.draw(values));
            let holds: Vec<_> =
                constraints.rules.iter().map(|it| it.holds(old.as_ref(), &value)).collect();
            let broken = |over_a_change| {
                let rules = constraints.rules.iter().zip(&holds);
                rules
                    .filter(|(it, holds)| {
                        it.is_over_a_change() == over_a_change && **holds == Some(false)
                    })
                    .count()
            };
            let fair = valid && old.as_ref().is_some_and(|old| constraints.check(old).is_ok());
            for ((count, rule), holds) in counts.iter_mut().zip(&constraints.rules).zip(&holds) {
                let (failed, over_a_change) = (*holds == Some(false), rule.is_over_a_change());
                let alone = broken(over_a_change) == 1 && (fair || !over_a_change);
                count.held += u64::from(!failed);
                count.failed += u64::from(failed);
                count.failed_alone += u64::from(failed && alone);
            }
            Ok(Case::Passed)
        });
        let Some(tried) = tried else { return true };
        // Two unrelated values are seldom a lawful change, so a rule over one need never hold here.
        for (it, rule) in counts.iter().zip(&constraints.rules) {
            if it.held == 0 && !rule.is_over_a_change() {
                self.problem(format!(
                    "{:?} held for none of {}. It contradicts itself, or the strategy never gives \
                     what it asks",
                    it.rule,
                    count(tried, "value")
                ));
            }
        }
        self.findings.counts = counts;
        true
    }

    pub fn counter_examples(&mut self) {
        let constraints = self.constraints;
        for (rule, edit) in self.edits {
            let Some(index) = self.find("counter_example", rule) else { continue };
            let (title, mut fired) = (format!("the counter-example to {rule:?}"), false);
            let over_a_change = constraints.rules[index].is_over_a_change();
            let cases = self.on_valid(&title, |_, old| {
                let mut new = old.clone();
                edit(&mut new);
                let Err(mut broken) = constraints.judge(over_a_change.then_some(&old), &new) else {
                    return Ok(Case::Passed);
                };
                fired |= broken.rules.contains(rule);
                broken.rules.retain(|other| other != rule);
                if broken.rules.is_empty() { Ok(Case::Passed) } else { breaks(&broken, Some(&new)) }
            });
            self.provoked(&title, index, cases, fired);
        }
    }

    pub fn mutant(&mut self, rule: &str, act: Action<'_, T>) {
        let Some(index) = self.find("mutant", rule) else { return };
        let (title, mut caught) = (format!("the mutant of {rule:?}"), false);
        let rule = &self.constraints.rules[index];
        let cases = self.on_valid(&title, |run, old| {
            caught |= rule.holds(Some(&old), &act(run, &old)) == Some(false);
            Ok(if caught { Case::Decided } else { Case::Passed })
        });
        self.provoked(&title, index, cases, caught);
    }

    /// Concludes a check that had to break a rule.
    fn provoked(&mut self, title: &str, rule: usize, cases: Option<u64>, broke_it: bool) {
        self.findings.counts[rule].provoked |= broke_it;
        match cases {
            Some(cases) if !broke_it => self.problem(format!(
                "{title}: the rule still held for all of {}, so it does not catch this",
                count(cases, "valid value")
            )),
            _ => self.note_passed(title, cases),
        }
    }

    pub fn independent(&mut self) {
        let counts = &self.findings.counts;
        // Without counts there is nothing to judge, and the probe has said why.
        if counts.iter().all(|it| it.held + it.failed == 0) {
            return;
        }
        let is_given = |name: &String| self.edits.iter().any(|(rule, _)| rule == name);
        let lacking = counts.iter().filter(|it| it.failed_alone == 0 && !is_given(&it.rule));
        let problems: Vec<_> = lacking
            .map(|it| {
                let how = if it.failed == 0 { "never failed" } else { "failed only with others" };
                format!(
                    "{:?} {how}. Give it a `counter_example`, or drop it if it adds nothing",
                    it.rule
                )
            })
            .collect();
        if problems.is_empty() {
            self.findings.passed.push("each rule has a counter-example".into());
        }
        self.findings.problems.extend(problems);
    }
}

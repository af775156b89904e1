//! The checks that hold code to the rules.

use std::fmt::Debug;

use proptest::strategy::BoxedStrategy;

use super::Violations;
use super::trial::{Auditor, Case, Draws, Verdict, complain};
use crate::generate::canonical;

/// Draws an argument, and gives the changed value.
pub(super) type Action<'a, T> = &'a dyn Fn(&Draws, &T) -> T;

/// Fails under the first broken rule, and shows what was made of the value.
pub(super) fn breaks(broken: &Violations, became: Option<&dyn Debug>) -> Verdict {
    let became = became.map(|new| format!("became  {}\n", canonical(new))).unwrap_or_default();
    let all =
        if broken.rules.len() > 1 { format!("breaks  {}", broken.listed()) } else { "".into() };
    complain(format!("it breaks {:?}", broken.rules[0]), became + &all)
}

/// Where an error has the rule's name as whole words.
fn mentions(error: &str, rule: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let is_edge = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric() && c != '_');
    error.match_indices(rule).map(|(at, name)| at..at + name.len()).filter(move |at| {
        is_edge(error[..at.start].chars().next_back()) && is_edge(error[at.end..].chars().next())
    })
}

/// Whether an error has the rule's name, other than as part of a longer one among `all`.
fn names(error: &str, rule: &str, all: &[&str]) -> bool {
    mentions(error, rule).any(|at| {
        let longer = all.iter().filter(|other| other.len() > rule.len());
        !longer
            .flat_map(|other| mentions(error, other))
            .any(|it| it.start <= at.start && at.end <= it.end)
    })
}

impl<T: Clone + Debug + 'static> Auditor<'_, T> {
    pub fn for_all(&mut self, name: &str, holds: &dyn Fn(&T) -> bool) {
        let title = format!("for all {name:?}");
        let cases = self.on_valid(&title, |_, value| {
            if holds(&value) { Ok(Case::Passed) } else { complain("it does not hold", "") }
        });
        self.note_passed(&title, cases);
    }

    pub fn preserved_by(&mut self, name: &str, act: Action<'_, T>) {
        let (title, constraints) = (format!("preserved by {name:?}"), self.constraints);
        let cases = self.on_valid(&title, |run, old| {
            let new = act(run, &old);
            let kept = constraints.check_change(&old, &new);
            kept.map_or_else(|broken| breaks(&broken, Some(&new)), |()| Ok(Case::Passed))
        });
        self.note_passed(&title, cases);
    }

    pub fn always_valid(&mut self, name: &str, values: &BoxedStrategy<T>) {
        let (title, constraints) = (format!("always valid {name:?}"), self.constraints);
        let cases = self.trial(&title, &mut |run| {
            let valid = constraints.check(&run.draw(values));
            valid.map_or_else(|broken| breaks(&broken, None), |()| Ok(Case::Passed))
        });
        self.note_passed(&title, cases);
    }

    pub fn enforced_by(&mut self, name: &str, refusal: &dyn Fn(&T) -> Option<String>) {
        let title = format!("enforced by {name:?}");
        let (constraints, values, edits) = (self.constraints, self.values, self.edits);
        let mut untried: Vec<_> =
            constraints.rules.iter().filter(|it| !it.is_over_a_change()).collect();
        let all: Vec<&str> = constraints.rules.iter().map(|rule| &*rule.name).collect();
        let mut judge = |value: &T, shown: &dyn Fn() -> String| {
            let broken = constraints.check(value).err();
            untried.retain(|rule| !broken.as_ref().is_some_and(|it| it.rules.contains(&rule.name)));
            match (broken, refusal(value)) {
                (None, None) => Ok(Case::Passed),
                (None, Some(error)) => {
                    complain("a valid value is refused", format!("{}error   {error}", shown()))
                }
                (Some(broken), None) => complain(
                    format!("a value that breaks {:?} is accepted", broken.rules[0]),
                    shown(),
                ),
                (Some(broken), Some(error))
                    if broken.rules.iter().any(|it| names(&error, it, &all)) =>
                {
                    Ok(Case::Passed)
                }
                (Some(broken), Some(error)) => complain(
                    format!(
                        "a value that breaks {:?} is refused under another name",
                        broken.rules[0]
                    ),
                    format!("{}error   {error}", shown()),
                ),
            }
        };
        let cases = self.trial(&title, &mut |run| {
            let value = run.draw(values);
            judge(&value, &String::new)?;
            let valid = constraints.check(&value).is_ok();
            for (_, edit) in edits.iter().filter(|_| valid) {
                let mut edited = value.clone();
                edit(&mut edited);
                judge(&edited, &|| format!("became  {}\n", canonical(&edited)))?;
            }
            Ok(Case::Passed)
        });
        if cases.is_some() && !untried.is_empty() {
            let untried: Vec<_> = untried.iter().map(|rule| &rule.name).collect();
            return self.problem(format!(
                "{title}: no value broke {untried:?}, so its refusal was never tried. Give each a \
                 `counter_example`"
            ));
        }
        self.note_passed(&title, cases);
    }
}

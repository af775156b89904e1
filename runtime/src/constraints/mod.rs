//! Named rules over a value or a change of value, and the checks that test the rules themselves.
//!
//! ```
//! use chartcheck::constraints::Constraints;
//!
//! let stock = Constraints::new("stock")
//!     .rule("never negative", |&count: &i32| count >= 0)
//!     .change("moves by at most 10", |old, new| old.abs_diff(*new) <= 10);
//!
//! let mut count = 3;
//! let refused = stock.apply(&mut count, |count| *count -= 4).unwrap_err();
//! assert_eq!((refused.rules(), count), (&["never negative".to_owned()][..], 3));
//! ```

mod audit;
mod checks;
mod findings;
mod laws;
mod trial;

use std::fmt::{self, Debug};
use std::panic::Location;

pub use audit::Audit;
pub use findings::{Findings, RuleCount};

use crate::Chart;
use crate::fault::{Blame, Fault, place};
use crate::generate::canonical;
use crate::run::Run;

type OnChange<T> = Box<dyn Fn(&T, &T) -> bool + Send + Sync>;

enum Test<T> {
    Value(Box<dyn Fn(&T) -> bool + Send + Sync>),
    Change(OnChange<T>),
}

struct Rule<T> {
    name: String,
    test: Test<T>,
}

impl<T> Rule<T> {
    /// `None` for a rule over a change, when there has been none.
    fn holds(&self, old: Option<&T>, new: &T) -> Option<bool> {
        match &self.test {
            Test::Value(holds) => Some(holds(new)),
            Test::Change(holds) => Some(holds(old?, new)),
        }
    }

    fn is_over_a_change(&self) -> bool {
        matches!(self.test, Test::Change(_))
    }
}

/// A named set of rules for values of `T`.
#[must_use = "constraints do nothing until something is checked against them"]
pub struct Constraints<T> {
    name: String,
    rules: Vec<Rule<T>>,
}

impl<T> Constraints<T> {
    /// A set with no rules yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), rules: Vec::new() }
    }

    /// Adds a rule that every value must obey.
    pub fn rule(
        mut self,
        name: impl Into<String>,
        holds: impl Fn(&T) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.push(Rule { name: name.into(), test: Test::Value(Box::new(holds)) });
        self
    }

    /// Adds a rule that every change must obey. It is given the old value, and then the new.
    pub fn change(
        mut self,
        name: impl Into<String>,
        holds: impl Fn(&T, &T) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.push(Rule { name: name.into(), test: Test::Change(Box::new(holds)) });
        self
    }

    /// Checks the rules over a value.
    ///
    /// # Errors
    ///
    /// With every rule that it breaks.
    pub fn check(&self, value: &T) -> Result<(), Violations> {
        self.judge(None, value)
    }

    /// Checks the rules over a change, and those over a value on the new one.
    ///
    /// # Errors
    ///
    /// With every rule that is broken.
    pub fn check_change(&self, old: &T, new: &T) -> Result<(), Violations> {
        self.judge(Some(old), new)
    }

    /// Makes a change on a copy, and keeps it only if it breaks no rule.
    ///
    /// # Errors
    ///
    /// With every rule that it would break. The value is then as it was.
    pub fn apply<R>(&self, value: &mut T, change: impl FnOnce(&mut T) -> R) -> Result<R, Violations>
    where
        T: Clone,
    {
        let mut new = value.clone();
        let result = change(&mut new);
        self.check_change(value, &new)?;
        *value = new;
        Ok(result)
    }

    fn judge(&self, old: Option<&T>, new: &T) -> Result<(), Violations> {
        let broken = self.rules.iter().filter(|rule| rule.holds(old, new) == Some(false));
        let rules: Vec<_> = broken.map(|rule| rule.name.clone()).collect();
        if rules.is_empty() { Ok(()) } else { Err(Violations { set: self.name.clone(), rules }) }
    }

    /// What keeps the set from serving as an oracle.
    fn mistakes(&self) -> Vec<String> {
        let mut mistakes = Vec::new();
        if self.rules.is_empty() {
            mistakes
                .push("it has no rules, so nothing would be checked. Add one with `rule`".into());
        }
        for (index, Rule { name, .. }) in self.rules.iter().enumerate() {
            if self.rules[..index].iter().filter(|earlier| earlier.name == *name).count() == 1 {
                mistakes.push(format!("several rules are named {name:?}. Give each its own name"));
            }
        }
        mistakes
    }
}

impl<T> Debug for Constraints<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules: Vec<_> = self.rules.iter().map(|rule| &rule.name).collect();
        f.debug_struct("Constraints").field("name", &self.name).field("rules", &rules).finish()
    }
}

/// The rules that a value or a change breaks. There is at least one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violations {
    set: String,
    rules: Vec<String>,
}

impl Violations {
    /// Their names, in the order of the set.
    pub fn rules(&self) -> &[String] {
        &self.rules
    }

    fn listed(&self) -> String {
        self.rules.iter().map(|rule| format!("{rule:?}")).collect::<Vec<_>>().join(" and ")
    }
}

impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} breaks {}", self.set, self.listed())
    }
}

impl std::error::Error for Violations {}

impl<C: Chart> Run<C> {
    /// Fails the run, under the name of the first rule that the value breaks.
    ///
    /// The test stops with an error if the set has no rule over a value, or two rules of one name.
    #[track_caller]
    pub fn obeys<T: Debug>(&self, constraints: &Constraints<T>, value: &T) {
        constraints.enforce(None, value);
    }

    /// The same for a change.
    #[track_caller]
    pub fn obeys_change<T: Debug>(&self, constraints: &Constraints<T>, old: &T, new: &T) {
        constraints.enforce(Some(old), new);
    }
}

impl<T: Debug> Constraints<T> {
    #[track_caller]
    fn enforce(&self, old: Option<&T>, new: &T) {
        let idle = old.is_none() && self.rules.iter().all(Rule::is_over_a_change);
        let idle = idle.then(|| "all its rules are over a change. Use `obeys_change`".to_owned());
        let at = Location::caller();
        if let Some(mistake) = self.mistakes().into_iter().chain(idle).next() {
            let what = format!("the constraints {:?}", self.name);
            Fault::misuse_at(place(at), &what, &mistake).raise();
        }
        if let Err(broken) = self.judge(old, new) {
            let oracle = format!("constraint {:?}", broken.rules[0]);
            let old = old.map(|old| format!("\nold   {}", canonical(old))).unwrap_or_default();
            Fault::new(Blame::System, oracle, Some(place(at)))
                .saying(format!("{broken}{old}\nvalue {}", canonical(new)))
                .raise();
        }
    }
}

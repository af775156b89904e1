//! What an audit is asked to check.

use std::fmt::{Debug, Display};
use std::panic::Location;
use std::path::PathBuf;
use std::rc::Rc;

use proptest::strategy::{BoxedStrategy, Strategy};

use super::trial::{Auditor, Draws, Settings};
use super::{Constraints, Findings};

/// How many values each check tries, unless the audit says.
const CASES: u64 = 1_000;

type Check<'a, T> = Box<dyn Fn(&mut Auditor<'_, T>) + 'a>;
/// A rule's name, and an edit that should break it.
pub(super) type CounterExample<'a, T> = (String, Box<dyn Fn(&mut T) + 'a>);

/// Tests a set of [`Constraints`], and code against it. It comes from [`Constraints::audit`].
///
/// Each check is a small campaign: it follows the seed, and its failure is shrunk and saved.
#[must_use = "an audit does nothing until `run` is called"]
pub struct Audit<'a, T> {
    constraints: &'a Constraints<T>,
    values: BoxedStrategy<T>,
    settings: Settings,
    counter_examples: Vec<CounterExample<'a, T>>,
    checks: Vec<Check<'a, T>>,
}

impl<T: Clone + Debug + 'static> Constraints<T> {
    /// Begins an audit over these values, such as `any::<T>()` or a chart's
    /// [`models`](crate::Campaign::models). A check that needs valid ones passes over the others.
    ///
    /// Every audit counts how often each rule held and failed. It is a problem if one never held.
    pub fn audit(&self, values: impl Strategy<Value = T> + 'static) -> Audit<'_, T> {
        Audit {
            constraints: self,
            values: values.boxed(),
            settings: Settings { cases: CASES, seed: None, save: true, folder: None },
            counter_examples: Vec::new(),
            checks: Vec::new(),
        }
    }
}

/// Draws an argument, and gives the value as the action leaves it.
fn acting<T: Clone, A: Strategy<Value: Clone + 'static>>(
    arguments: A,
    action: impl Fn(&mut T, A::Value),
) -> impl Fn(&Draws, &T) -> T {
    move |run, old| {
        let mut new = old.clone();
        action(&mut new, run.draw(&arguments));
        new
    }
}

impl<'a, T: Clone + Debug + 'static> Audit<'a, T> {
    fn with(mut self, check: impl Fn(&mut Auditor<'_, T>) + 'a) -> Self {
        self.checks.push(Box::new(check));
        self
    }

    /// The property must hold for every valid value.
    pub fn for_all(self, name: &'a str, holds: impl Fn(&T) -> bool + 'a) -> Self {
        self.with(move |auditor| auditor.for_all(name, &holds))
    }

    /// The action, with any of the arguments and on any valid value, must break no rule.
    pub fn preserved_by<A: Strategy<Value: Clone + 'static> + 'a>(
        self,
        name: &'a str,
        arguments: A,
        action: impl Fn(&mut T, A::Value) + 'a,
    ) -> Self {
        let act = acting(arguments, action);
        self.with(move |auditor| auditor.preserved_by(name, &act))
    }

    /// A deliberately wrong action, which `rule` must catch for some valid value and argument.
    pub fn mutant<A: Strategy<Value: Clone + 'static> + 'a>(
        self,
        rule: &'a str,
        arguments: A,
        action: impl Fn(&mut T, A::Value) + 'a,
    ) -> Self {
        let act = acting(arguments, action);
        self.with(move |auditor| auditor.mutant(rule, &act))
    }

    /// Everything that this strategy gives, such as a factory's or a parser's output, must be valid.
    pub fn always_valid(self, name: &'a str, values: impl Strategy<Value = T> + 'static) -> Self {
        let values = Rc::new(values).boxed();
        self.with(move |auditor| auditor.always_valid(name, &values))
    }

    /// The system's own validator must accept each valid value, and refuse each other with an error
    /// that names a rule which it breaks. It is also given the counter-examples.
    pub fn enforced_by<R, E: Display>(
        self,
        name: &'a str,
        validate: impl Fn(&T) -> Result<R, E> + 'a,
    ) -> Self {
        let refusal = move |value: &T| validate(value).err().map(|error| error.to_string());
        self.with(move |auditor| auditor.enforced_by(name, &refusal))
    }

    /// An edit that breaks this rule for some valid value, and never breaks another.
    pub fn counter_example(mut self, rule: &str, edit: impl Fn(&mut T) + 'a) -> Self {
        self.counter_examples.push((rule.to_owned(), Box::new(edit)));
        self
    }

    /// Each rule must have a counter-example that breaks only it: one that is given, or a generated
    /// value. A rule without one says nothing that the others do not.
    pub fn independent(self) -> Self {
        self.with(|auditor| auditor.independent())
    }

    /// How many values each check tries. The default is 1,000.
    pub fn cases(mut self, cases: u64) -> Self {
        self.settings.cases = cases;
        self
    }

    /// As [`Campaign::seed`](crate::Campaign::seed).
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = Some(seed);
        self
    }

    /// As [`Campaign::save_failures`](crate::Campaign::save_failures).
    pub fn save_failures(mut self, save: bool) -> Self {
        self.settings.save = save;
        self
    }

    /// As [`Campaign::failures_dir`](crate::Campaign::failures_dir).
    pub fn failures_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.folder = Some(folder.into());
        self
    }

    /// Makes every check, whether or not an earlier one has failed.
    ///
    /// # Errors
    ///
    /// With the same findings, if there is a problem among them.
    #[track_caller]
    pub fn run(&self) -> Result<Findings, Findings> {
        let mut auditor = Auditor::new(
            (self.constraints, &self.values, &self.counter_examples),
            self.settings.clone(),
            Location::caller().file(),
        );
        if auditor.probe() {
            auditor.counter_examples();
            self.checks.iter().for_each(|check| check(&mut auditor));
        }
        let findings = auditor.findings;
        if findings.problems.is_empty() { Ok(findings) } else { Err(findings) }
    }
}

impl<T> Debug for Audit<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Audit").field("constraints", self.constraints).finish_non_exhaustive()
    }
}

//! What a `model_test!` block calls, so that each of its lines is named in a report.

use std::fmt::Debug;

use super::{Blame, Fault, Run};
use crate::Chart;

/// A line of a `model_test!` block.
pub struct Oracle {
    pub text: &'static str,
    pub file: &'static str,
    pub line: u32,
}

impl Oracle {
    #[cold]
    pub fn mismatch(&self, system: &dyn Debug, model: &dyn Debug) -> ! {
        let fault =
            Fault::new(Blame::System, self.text, Some(format!("{}:{}", self.file, self.line)));
        let sides = (crate::generate::canonical(model), crate::generate::canonical(system));
        Fault { sides: Some(sides), ..fault }.raise()
    }
}

/// Names the line that a panic from now on belongs to.
pub fn checking<C: Chart>(run: &mut Run<C>, oracle: Option<&'static Oracle>) {
    run.play.get_mut().oracle = oracle;
}

/// The state at the end of a dotted path.
#[track_caller]
pub fn state<C: Chart>(path: &[(&str, Option<usize>)]) -> C::State {
    let Some(state) = C::TABLE.find(path) else {
        let at = std::panic::Location::caller().to_string();
        let message = format!("it names a region that {} does not have", C::TABLE.name);
        Fault::misuse_at(at, "the index", &message).raise()
    };
    C::STATES[state - 1]
}

/// The model's reply to an event that has one.
pub struct Expected<'a, T>(pub &'a T);

/// A reply that can be compared.
#[diagnostic::on_unimplemented(
    message = "the reply `{Self}` cannot be compared with the system's",
    note = "derive `PartialEq` for it, or use `#[model_test]` and compare `run.reply()` yourself"
)]
pub trait Comparable: Debug {
    fn equals(&self, other: &Self) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: PartialEq + Debug> Comparable for T {
    fn equals(&self, other: &Self) -> bool {
        self == other
    }
}

impl<T> Expected<'_, T> {
    pub fn check(self, system: T, oracle: &Oracle)
    where
        T: Comparable,
    {
        if !system.equals(self.0) {
            oracle.mismatch(&system, self.0);
        }
    }
}

/// Stands for the reply to an event that has none.
pub struct Unexpected;

impl Unexpected {
    /// Gives the value back, so that rustc warns of a `Result` that nothing looks at.
    pub fn check<T>(self, system: T, _: &Oracle) -> T {
        system
    }
}

//! What a `model_test!` block calls, so that each of its lines is named in a report.

use std::fmt::{self, Debug, Write};
use std::mem::discriminant;

use super::Run;
use crate::fault::{Blame, Fault};
use crate::machine::Chart;

/// A line of a `model_test!` block.
pub struct Oracle {
    pub text: &'static str,
    pub file: &'static str,
    pub line: u32,
}

impl Oracle {
    fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    fn forbid_error(&self, type_name: &str, value: &dyn Debug) {
        let mut text = ErrorText(String::new());
        if type_name.starts_with("core::result::Result<") && write!(text, "{value:?}").is_ok() {
            self.unheeded(&text.0);
        }
    }

    fn unheeded(&self, error: &str) -> ! {
        let message = format!(
            "it gave {error}, and the model accepted the step.\nIf that is no fault, discard the value with `_ = ..`"
        );
        Fault::new(Blame::System, self.text, Some(self.place())).saying(message).raise()
    }

    #[cold]
    pub fn mismatch(&self, system: &dyn Debug, model: &dyn Debug) -> ! {
        let fault = Fault::new(Blame::System, self.text, Some(self.place()));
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
    /// Gives the value back, for [`leftover`].
    pub fn check<T>(self, system: T, _: &Oracle) -> T {
        system
    }
}

/// Gives back the value of an `on _` arm, unless it may be meant as a reply. Its type is no one event's.
pub fn unnamed<C: Chart, T>(value: T, run: &Run<C>, oracle: &Oracle) -> T {
    if size_of::<T>() > 0
        && discriminant(run.reply()) != discriminant(&C::NO_REPLY)
        && let Some(event) = run.event()
    {
        let name = C::TABLE.events[C::signal(event)].name;
        let why = format!(
            "its value cannot be compared with the reply to `{name}`. Give `{name}` an arm of its own, or \
             discard the value with `_ = ..`"
        );
        Fault::misuse_at(oracle.place(), &format!("`{}`", oracle.text), &why).raise();
    }
    value
}

/// The value of an arm or a rule, which nothing compares. Method lookup follows `Deref` until it finds a `judge`
/// for the type. `Debug` comes first, since lookup takes a type that is not inferred yet to fit anything.
pub fn leftover<T>(value: T) -> Printable<T> {
    Printable(Fallible(Awaitable(Harmless(value))))
}

macro_rules! layers {
    ($($outer:ident($inner:ident)),*) => {$(
        pub struct $outer<T>($inner<T>);

        impl<T> std::ops::Deref for $outer<T> {
            type Target = $inner<T>;

            fn deref(&self) -> &$inner<T> {
                &self.0
            }
        }
    )*};
}

layers!(Printable(Fallible), Fallible(Awaitable), Awaitable(Harmless));
pub struct Harmless<T>(T);

impl<T: Debug> Printable<T> {
    pub fn judge(&self, accepted: bool, oracle: &Oracle) {
        if size_of::<T>() > 0 && accepted {
            oracle.forbid_error(std::any::type_name::<T>(), &self.0.0.0.0);
        }
    }
}

impl<T, E> Fallible<Result<T, E>> {
    pub fn judge(&self, accepted: bool, oracle: &Oracle) {
        if accepted && self.0.0.0.is_err() {
            oracle.unheeded(&format!("an `Err` of {}", std::any::type_name::<E>()));
        }
    }
}

impl<T: Future> Awaitable<T> {
    pub fn judge(&self, _: bool, oracle: &Oracle) {
        let why = "its value is a future, which does nothing without `.await`";
        Fault::misuse_at(oracle.place(), &format!("`{}`", oracle.text), why).raise();
    }
}

impl<T> Harmless<T> {
    pub fn judge(&self, _: bool, _: &Oracle) {}
}

/// Keeps a `Debug` text only if it begins with `Err`, so that an `Ok` costs next to nothing.
struct ErrorText(String);

impl Write for ErrorText {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.is_empty() && text != "Err" {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}

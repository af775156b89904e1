//! What the test macros call. An attribute cannot know what the user calls this crate, so it reaches
//! everything through the `Run` type in the test's signature.

use std::fmt::Debug;

use super::Campaign;
use crate::fault::{Fault, shout};
use crate::machine::Chart;
use crate::report::{Failure, Report, Stop};
use crate::run::Run;

/// A chart whose fields all have generators. The bounds are on this impl, so that a chart that lacks
/// one still compiles where it is not tested.
pub trait Generable {}

/// `Field` is a type named after the field, for the message.
#[diagnostic::on_unimplemented(
    message = "the field `{Field}` has no generator",
    label = "this test must generate a `{Self}`",
    note = "add `in GENERATOR` after the field's type, or implement `Arbitrary` for `{Self}`"
)]
pub trait HasGenerator<Field> {}

#[diagnostic::do_not_recommend]
impl<T: proptest::arbitrary::Arbitrary, Field> HasGenerator<Field> for T {}

/// What a test's body may return.
#[diagnostic::on_unimplemented(
    message = "a model test returns `()` or a `Result<(), E>`, not `{Self}`"
)]
pub trait Outcome {
    fn error(self) -> Option<String>;
}

impl Outcome for () {
    fn error(self) -> Option<String> {
        None
    }
}

impl<E: Debug> Outcome for Result<(), E> {
    fn error(self) -> Option<String> {
        self.err().map(|error| format!("{error:?}"))
    }
}

#[doc(hidden)]
impl<C: Chart> Run<C> {
    /// `path` starts with the crate's name, which a test's name does not.
    pub fn __campaign(path: &str, body: &'static str) -> Campaign<C> {
        let name = path.split_once("::").map_or(path, |(_, name)| name);
        Campaign::new().name(name).with(|options| options.body = Some(body))
    }

    pub fn __block_on<F: Future>(future: F) -> F::Output {
        crate::tasks::block_on(future)
    }

    pub fn __finish(outcome: impl Outcome) {
        if let Some(error) = outcome.error() {
            Fault::returned(error).raise();
        }
    }
}

#[doc(hidden)]
impl<C: Chart> Campaign<C> {
    pub fn __generable(self) -> Self
    where
        C: Generable,
    {
        self
    }

    pub fn __shaped_by(self, calls: &'static str) -> Self {
        self.with(|options| options.shaping = calls)
    }

    #[track_caller]
    pub fn __test(self, body: fn(&mut Run<C>)) {
        Self::announce(self.check(body));
    }

    pub(crate) fn announce(verdict: Result<Report, Failure<C>>) {
        let report = verdict.unwrap_or_else(|failure| failure.fail());
        print!("{report}");
        let idle = report.idle_rules();
        // The output of a test that passes is not usually shown.
        if !idle.is_empty() && !matches!(report.stop, Stop::Replayed | Stop::ExpectedFailure) {
            shout(&format!("warning: in {}, `{}` never ran", report.name, idle.join("`, `")));
        }
    }
}

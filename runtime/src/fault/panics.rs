//! Catches panics quietly, on this thread alone.

use std::backtrace::Backtrace;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::{LazyLock, Once};

use super::{Blame, Fault};

/// The panics that the standard library makes just before it aborts.
const FATAL: [&str; 2] =
    ["panic in a destructor during cleanup", "panic in a function that cannot unwind"];

struct Heard {
    message: String,
    location: Option<String>,
    backtrace: Option<Backtrace>,
}

thread_local! {
static QUIET: Cell<bool> = const { Cell::new(false) };
static HEARD: RefCell<Option<Heard>> = const { RefCell::new(None) };
/// The panic before that, which was unwinding if a destructor made the last.
static EARLIER: RefCell<Option<Heard>> = const { RefCell::new(None) };
}

/// No report will follow, so says what has been kept quiet.
fn before_abort(why: &str) {
    let panics = [EARLIER.take(), HEARD.take()].into_iter().flatten().map(|heard| {
        format!("panicked at {}:\n{}\n\n", heard.location.unwrap_or_default(), heard.message)
    });
    super::exits::aborting(format!(
        "{}{why}, which aborts the process",
        panics.collect::<String>()
    ));
}

/// Backtraces are slow to take and long to read, so the common `RUST_BACKTRACE=1` does not ask for one.
static BACKTRACES: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value == "full"));

fn text(payload: &(dyn std::any::Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("(no message)").to_owned()
}

/// False if the panic is not ours to keep quiet.
fn hear(info: &PanicHookInfo<'_>) -> bool {
    let message = text(info.payload());
    let location = info.location().map(|at| format!("{}:{}:{}", at.file(), at.line(), at.column()));
    if !QUIET.get() {
        return super::bystanders::note(location.unwrap_or_default(), message);
    }
    if FATAL.contains(&&*message) {
        before_abort(&message);
        return true;
    }
    let backtrace = BACKTRACES.then(Backtrace::force_capture);
    EARLIER.set(HEARD.replace(Some(Heard { message, location, backtrace })));
    if cfg!(panic = "abort") {
        before_abort("a panic");
    }
    true
}

/// Runs `work`, and turns a panic into a fault of the system.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    let was_quiet = begin();
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    QUIET.set(was_quiet);
    result.map_err(into_fault)
}

fn begin() -> bool {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    QUIET.replace(true)
}

/// Puts our hook before all the others.
pub(crate) fn install_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !hear(info) {
            previous(info);
        }
    }));
}

fn into_fault(payload: Box<dyn std::any::Any + Send>) -> Fault {
    let heard = HEARD.take();
    let payload = match payload.downcast::<Fault>() {
        Ok(fault) => return *fault,
        Err(payload) => payload,
    };
    let mut message = text(&*payload);
    // What was heard last may be a panic that the body caught itself.
    let Some(heard) = heard.filter(|heard| heard.message == message) else {
        return Fault::new(Blame::System, "panicked", None).saying(message);
    };
    if let Some(backtrace) = heard.backtrace {
        message = format!("{message}\n\nstack backtrace:\n{backtrace}");
    }
    Fault::new(Blame::System, "panicked", heard.location).saying(message)
}

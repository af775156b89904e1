//! Catches panics quietly, on this thread alone.

use std::backtrace::Backtrace;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::{LazyLock, Once};

use super::{Blame, Fault};

struct Heard {
    message: String,
    location: Option<String>,
    backtrace: Option<Backtrace>,
}

thread_local! {
    static QUIET: Cell<bool> = const { Cell::new(false) };
    static HEARD: RefCell<Option<Heard>> = const { RefCell::new(None) };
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
    if !QUIET.get() {
        return false;
    }
    let message = text(info.payload());
    if message.starts_with("panic in a") {
        // The process is about to abort, and no report will follow.
        if let Some(Heard { message, location, .. }) = HEARD.take() {
            eprintln!("panicked at {}:\n{message}", location.unwrap_or_default());
        }
        return false;
    }
    let location = info.location().map(|at| format!("{}:{}:{}", at.file(), at.line(), at.column()));
    HEARD.set(Some(Heard {
        message,
        location,
        backtrace: BACKTRACES.then(Backtrace::force_capture),
    }));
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
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !hear(info) {
                previous(info);
            }
        }));
    });
    QUIET.replace(true)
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

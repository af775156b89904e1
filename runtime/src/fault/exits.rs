//! Has the last word when the system is about to end the process.

use std::cell::Cell;
use std::io::Write;

thread_local! {
    static ON_ABORT: Will = const { Will(Cell::new(None)) };
}

/// Is told why the process is about to abort.
type LastWords = Box<dyn Fn(String)>;

/// `process::exit` drops the calling thread's locals, on Linux and macOS. That is the only chance to keep a
/// system that exits with 0 from passing every test in the process.
struct Will(Cell<Option<LastWords>>);

impl Drop for Will {
    fn drop(&mut self) {
        if let Some(last_words) = self.0.take() {
            last_words("it called `process::exit`".to_owned());
            std::process::abort();
        }
    }
}

pub(crate) fn on_abort(last_words: Option<LastWords>) {
    ON_ABORT.with(|will| will.0.set(last_words));
}

/// For a thread that a campaign starts to call the system. It must allow the exit again before it ends.
pub(crate) fn forbid_exit(forbid: bool) {
    let say = |how| shout(&format!("the system crashed: {how}"));
    on_abort(forbid.then(|| Box::new(say) as _));
}

pub(super) fn aborting(how: String) {
    match ON_ABORT.with(|will| will.0.take()) {
        Some(last_words) => last_words(how),
        None => eprintln!("{how}"),
    }
}

/// Writes to the real stderr, past the test harness's capture and any lock that a stuck thread holds.
pub(crate) fn shout(text: &str) {
    let text = format!("\n{text}\n");
    #[cfg(unix)]
    if let Ok(copy) = std::os::fd::AsFd::as_fd(&std::io::stderr()).try_clone_to_owned() {
        _ = std::fs::File::from(copy).write_all(text.as_bytes());
        return;
    }
    _ = std::io::stderr().write_all(text.as_bytes());
}

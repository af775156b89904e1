//! Files and the terminal, with errors that name what could not be read or written.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use chartcheck_report::printable;
use tempfile::TempDir;

use crate::Result;

fn unreadable(file: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("cannot read {}: {error}", file.display())
}

/// The text of a file, without a byte order mark.
pub(crate) fn read(file: &Path) -> Result<String> {
    let text = std::fs::read_to_string(file).map_err(unreadable(file))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub(crate) fn canonical(file: &Path) -> Result<PathBuf> {
    file.canonicalize().map_err(unreadable(file))
}

pub(crate) fn scratch() -> Result<TempDir> {
    TempDir::new().map_err(|error| format!("cannot make a temporary folder: {error}"))
}

pub(crate) fn has_colour() -> bool {
    let set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let forced =
        std::env::var_os("CLICOLOR_FORCE").is_some_and(|value| !value.is_empty() && value != "0");
    !set("NO_COLOR") && (forced || io::stdout().is_terminal())
}

pub(crate) fn complain(kind: &str, text: &str) {
    _ = writeln!(io::stderr(), "{kind}: {}", printable(text));
}

/// Prints a line that may hold the user's names.
pub(crate) fn say(text: &str) -> Result<()> {
    write(None, &(printable(text) + "\n"))
}

/// Writes to the file and makes its folder, or else to standard output.
pub(crate) fn write(file: Option<&Path>, text: &str) -> Result<()> {
    let Some(file) = file else {
        let mut out = io::stdout().lock();
        return match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            // The reader has all that it wants, as `head` does.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.map_err(|error| format!("cannot write the output: {error}")),
        };
    };
    (file.parent().map_or(Ok(()), std::fs::create_dir_all))
        .and_then(|()| std::fs::write(file, text))
        .map_err(|error| format!("cannot write {}: {error}", file.display()))
}

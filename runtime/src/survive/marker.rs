//! A file that exists while a campaign searches. One that outlives its process says where that died.
//!
//! Its first line is rewritten at each run, its second is a [`Reach`], and the rest is for people.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::Reach;
use crate::run::Moment;

/// Beside the test's program, if cargo built it.
static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let program = std::env::current_exe().ok()?;
    let beside = program.parent()?;
    let is_cargos = beside.ends_with("deps") || std::env::var_os("CARGO_MANIFEST_DIR").is_some();
    let folder = beside.join("chartcheck-running");
    (is_cargos && fs::create_dir_all(&folder).is_ok()).then_some(folder)
});

/// The markers that were there when this process first looked.
static FOUND: LazyLock<Vec<PathBuf>> = LazyLock::new(list);

/// Waits for this process to end, and then prints what its markers have to say.
static SENTINEL: LazyLock<Option<std::process::Child>> = LazyLock::new(|| {
    use std::process::{Command, Stdio};
    const SCRIPT: &str =
        r#"read -r _; for file in "$1"/*."$2"; do [ -f "$file" ] && sed 1,2d "$file"; done >&2"#;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT, "chartcheck"]).arg(FOLDER.as_ref()?).arg(own_extension());
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().ok()
});

fn own_extension() -> String {
    std::process::id().to_string()
}

fn list() -> Vec<PathBuf> {
    let entries = FOLDER.iter().flat_map(fs::read_dir).flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

/// Removes this process's markers, when it has said for itself why it is ending.
pub(super) fn forget_all() {
    let own = own_extension();
    for path in
        list().iter().filter(|path| path.extension().is_some_and(|extension| *extension == *own))
    {
        _ = fs::remove_file(path);
    }
}

fn first_line(run: Moment, dry: bool) -> String {
    format!("{run:020} {}\n", u8::from(dry))
}

fn text(run: Moment, dry: bool, reach: &Reach, note: &str) -> String {
    let reach = serde_json::to_string(reach).expect("keys are text");
    format!("{}{reach}\n{note}", first_line(run, dry))
}

/// Its file is locked for as long as its process lives.
pub(crate) struct Marker {
    file: File,
    path: PathBuf,
}

impl Marker {
    /// `None` where none can be written, which costs only the help after a crash.
    pub fn place(key: u64, reach: &Reach, note: &str) -> Option<Self> {
        LazyLock::force(&FOUND);
        LazyLock::force(&SENTINEL);
        let path = FOLDER.as_ref()?.join(format!("{key:016x}.{}", own_extension()));
        let mut marker = Self { file: File::create_new(&path).ok()?, path };
        marker.file.lock().ok()?;
        marker.file.write_all(text(0, false, reach, note).as_bytes()).ok()?;
        Some(marker)
    }

    /// `dry` if the seed alone leads to this run.
    pub fn begin_run(&mut self, run: Moment, dry: bool) {
        let line = first_line(run, dry);
        #[cfg(unix)]
        let _ = std::os::unix::fs::FileExt::write_at(&self.file, line.as_bytes(), 0);
        #[cfg(not(unix))]
        let _ = self.file.rewind().and_then(|()| self.file.write_all(line.as_bytes()));
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

/// The marker of a process that is gone.
pub(crate) struct Remains {
    file: File,
    path: PathBuf,
    /// The moment that its last run began.
    pub run: Moment,
    pub dry: bool,
    pub reach: Reach,
}

impl Remains {
    pub fn of(key: u64) -> impl Iterator<Item = Self> {
        let stem = format!("{key:016x}");
        let named =
            FOUND.iter().filter(move |path| path.file_stem().is_some_and(|it| *it == *stem));
        named.filter_map(|path| Self::read(path))
    }

    fn read(path: &Path) -> Option<Self> {
        let (mut file, mut text) =
            (File::options().read(true).write(true).open(path).ok()?, String::new());
        file.try_lock().ok()?;
        file.read_to_string(&mut text).ok()?;
        let mut lines = text.lines();
        let (run, dry) = lines.next()?.split_once(' ')?;
        let reach = serde_json::from_str(lines.next()?).ok()?;
        Some(Self { file, path: path.to_owned(), run: run.parse().ok()?, dry: dry == "1", reach })
    }

    pub fn bury(self) {
        _ = fs::remove_file(&self.path);
    }

    /// From now on it asks only that the saved failures be tried in a child process first.
    pub fn point_to_saved(mut self) {
        let text = text(Moment::MAX, false, &Reach { only_saved: true, ..self.reach }, "");
        _ = self.file.set_len(0).and(self.file.rewind()).and(self.file.write_all(text.as_bytes()));
    }
}

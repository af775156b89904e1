//! One test's saved failures on disk. Nothing here changes or deletes a file.

use std::io;
use std::path::{Path, PathBuf};

use super::Fixture;
use crate::files::{staged, visible_in};
use crate::generate::mix_text;

pub(crate) struct Folder(PathBuf);

/// File systems take 255 bytes in one component.
const LONGEST_COMPONENT: usize = 200;

/// A name as one path component that no other name gives.
fn component(name: &str) -> String {
    let escape = |c: char| match c {
        _ if c.is_alphanumeric() || c == '_' || c == '-' => c.to_string(),
        _ => c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
    };
    let parts = name
        .split("::")
        .map(|part| if part.is_empty() { "%".into() } else { part.chars().map(escape).collect() });
    let mut whole = parts.collect::<Vec<String>>().join(".");
    if whole.len() > LONGEST_COMPONENT {
        let cut = (0..=LONGEST_COMPONENT).rfind(|&at| whole.is_char_boundary(at)).unwrap_or(0);
        whole.replace_range(cut.., &format!("+{:016x}", mix_text(name)));
    }
    whole
}

/// An error says what is wrong and what to do.
pub(crate) fn read(path: &Path) -> Result<Fixture, String> {
    let text = std::fs::read_to_string(path);
    Fixture::parse(
        &text.map_err(|error| format!("{error}. It must be a readable file of UTF-8 text"))?,
    )
}

impl Folder {
    pub fn new(root: &Path, target: &str, test: &str) -> Self {
        Self(root.join(component(target)).join(component(test)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The saved failures, by name.
    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let mut files = match visible_in(&self.0) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Vec::new(),
            files => files?,
        };
        files.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")));
        Ok(files)
    }

    /// Writes the file whole or not at all, under a name that no other run has.
    pub fn save(&self, fixture: &Fixture) -> io::Result<PathBuf> {
        let mut file = staged(&self.0, &fixture.to_json())?;
        file.as_file().sync_all()?;

        let run = fixture.run_text();
        let mut hash = mix_text(&run) >> 16;
        loop {
            let path = self.0.join(format!("{hash:012x}.json"));
            match file.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(refused) if refused.error.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(refused.error);
                }
                Err(_)
                    if read(&path).is_ok_and(|there| {
                        there.chart == fixture.chart && there.run_text() == run
                    }) =>
                {
                    return Ok(path);
                }
                Err(refused) => (file, hash) = (refused.file, hash + 1),
            }
        }
    }
}

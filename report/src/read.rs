//! Finds and reads the records in folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use chartcheck::record::{FOLDER, Record};

use crate::Summary;

/// A file that is not a sound record, and so is not counted.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejected {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub why: String,
}

impl fmt::Display for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is not counted: {}", self.path.display(), self.why)
    }
}

/// `seen` keeps a folder that is named twice, or linked to, from being counted twice.
fn find(path: &Path, seen: &mut BTreeSet<PathBuf>, files: &mut Vec<PathBuf>) -> io::Result<()> {
    let named = |error: io::Error| {
        io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
    };
    if !seen.insert(path.canonicalize().map_err(named)?) {
        return Ok(());
    }
    if !path.is_dir() {
        files.push(path.to_owned());
    } else if path.join(FOLDER).is_dir() {
        find(&path.join(FOLDER), seen, files)?;
    } else if !path.join("CACHEDIR.TAG").exists() {
        for entry in fs::read_dir(path).map_err(named)? {
            let path = entry.map_err(named)?.path();
            if path.extension().is_some_and(|extension| extension == "json") || path.is_dir() {
                find(&path, seen, files)?;
            }
        }
    }
    Ok(())
}

impl Summary {
    /// Merges the `.json` files in these folders and below them. Of a Cargo target folder only the
    /// records are read. A file that is not a sound record goes to [`rejected`](Self::rejected).
    ///
    /// # Errors
    ///
    /// If a folder cannot be listed.
    pub fn read(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<Self> {
        let (mut seen, mut files) = (BTreeSet::new(), Vec::new());
        folders.into_iter().try_for_each(|folder| find(folder.as_ref(), &mut seen, &mut files))?;
        files.sort();
        let (mut records, mut rejected) = (Vec::new(), Vec::new());
        for path in files {
            let text = fs::read_to_string(&path).map_err(|error| error.to_string());
            match text.and_then(|text| Record::parse(&text)) {
                Ok(record) => records.push(record),
                Err(why) => rejected.push(Rejected { path, why }),
            }
        }
        Ok(Self { rejected, ..Self::new(records) })
    }
}

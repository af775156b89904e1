//! Where saved failures live.

use std::io;
use std::path::{Path, PathBuf};

use super::{Fixture, Folder, read};

/// Keeps failures from one test run to the next, for [`Campaign::store`](crate::Campaign::store). The
/// default is a folder.
///
/// A failure's name is what reports show, and need not be a file. Nothing asks a store to delete one.
pub trait FailureStore {
    /// The names of the failures of a test, in the order to replay them.
    ///
    /// # Errors
    ///
    /// Any error fails the test.
    fn list(&self, target: &str, test: &str) -> io::Result<Vec<PathBuf>>;

    /// The failure with this name.
    ///
    /// # Errors
    ///
    /// With what is wrong, as [`Fixture::parse`] says it. That fails the test.
    fn load(&self, name: &Path) -> Result<Fixture, String>;

    /// Keeps a failure under its `target` and `test`, and names it.
    ///
    /// # Errors
    ///
    /// An error is shown in the failure's report.
    fn save(&self, failure: &Fixture) -> io::Result<PathBuf>;

    /// What an error calls the place that holds a test's failures.
    fn place(&self, _target: &str, _test: &str) -> PathBuf {
        "the failure store".into()
    }
}

/// The default store: a folder for each test, below this one.
pub(crate) struct Folders(pub PathBuf);

impl Folders {
    pub fn of_package(root: &Path) -> Self {
        Self(root.join("chartcheck-regressions"))
    }
}

impl FailureStore for Folders {
    fn list(&self, target: &str, test: &str) -> io::Result<Vec<PathBuf>> {
        Folder::new(&self.0, target, test).files()
    }

    fn load(&self, name: &Path) -> Result<Fixture, String> {
        read(name)
    }

    fn save(&self, failure: &Fixture) -> io::Result<PathBuf> {
        Folder::new(&self.0, &failure.target, &failure.test).save(failure)
    }

    fn place(&self, target: &str, test: &str) -> PathBuf {
        Folder::new(&self.0, target, test).path().to_owned()
    }
}

//! What Cargo knows of a workspace.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::Result;

#[derive(Deserialize)]
pub(crate) struct Workspace {
    pub packages: Vec<Package>,
    pub target_directory: PathBuf,
    /// Where the tests are built, if that has been set apart.
    pub build_directory: Option<PathBuf>,
}

#[derive(Deserialize)]
pub(crate) struct Package {
    pub name: String,
    pub manifest_path: PathBuf,
    pub targets: Vec<Target>,
    pub dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
pub(crate) struct Target {
    pub name: String,
    pub kind: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct Dependency {
    pub name: String,
}

/// The Cargo that started this program, if one did.
pub(crate) fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// The outcome of starting Cargo.
pub(crate) fn ran<T>(outcome: std::io::Result<T>) -> Result<T> {
    outcome.map_err(|error| format!("cannot run cargo: {error}"))
}

/// What a command printed, or else its complaint.
pub(crate) fn output_of(command: &mut Command) -> Result<String> {
    let output = ran(command.output())?;
    if !output.status.success() {
        return Err(format!(
            "cargo failed:\n{}",
            String::from_utf8_lossy(&output.stderr).trim_end()
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl Workspace {
    /// The one around the current folder.
    pub fn current() -> Result<Self> {
        Self::around(Path::new("."))
    }

    pub fn around(folder: &Path) -> Result<Self> {
        let arguments = ["metadata", "--no-deps", "--format-version", "1"];
        serde_json::from_str(&output_of(cargo().args(arguments).current_dir(folder))?)
            .map_err(|error| format!("cannot read what `cargo metadata` printed: {error}"))
    }

    /// The innermost package whose folder holds this path.
    pub fn package_of(&self, path: &Path) -> Option<&Package> {
        let path = path.canonicalize().ok()?;
        let holds = |p: &&Package| p.root().canonicalize().is_ok_and(|root| path.starts_with(root));
        self.packages.iter().filter(holds).max_by_key(|package| package.root().components().count())
    }
}

impl Package {
    pub fn root(&self) -> &Path {
        self.manifest_path.parent().expect("a manifest is in a folder")
    }

    /// Where its tests save their failures by default.
    pub fn regressions(&self) -> PathBuf {
        self.root().join("chartcheck-regressions")
    }
}

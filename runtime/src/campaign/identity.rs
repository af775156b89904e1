//! Which test is running, as `cargo` knows it.

use std::path::{Path, PathBuf};

use crate::survive::runs_ignored_tests;

/// What rustdoc calls the program of every doctest.
const DOCTEST: &str = "rust_out";

/// The folder of the package's `Cargo.toml`, where cargo also starts its tests.
pub(super) fn package_root() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default()
}

pub(super) struct Identity {
    /// Keys saved failures, with `name`.
    pub target: String,
    pub name: String,
    /// The arguments that select this program: `test --test cart`.
    command: String,
    /// The running test's path, if the program is a test harness.
    pub test: Option<String>,
}

/// One word for a shell.
pub(super) fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "_-./:".contains(c)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

impl Identity {
    /// `source` is the file that started the campaign.
    pub fn find(name: Option<&str>, source: &str) -> Self {
        let exe = std::env::current_exe().unwrap_or_default();
        let stem = exe.file_stem().unwrap_or_default().to_string_lossy();
        // Cargo ends the name of a test harness with a hash.
        let harness = stem
            .rsplit_once('-')
            .filter(|(_, hash)| hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok());
        let krate = harness.map_or(&*stem, |(krate, _)| krate);
        let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
        let root = package_root();

        let in_src = Path::new(source).components().any(|part| part.as_os_str() == "src");
        let (target, selector) = if exe.parent().is_some_and(|folder| folder.ends_with("examples"))
        {
            let name = target_named(&root.join("examples"), krate);
            (format!("example-{krate}"), format!(" --example {}", name.as_deref().unwrap_or(krate)))
        } else if stem == DOCTEST {
            (krate.to_owned(), " --doc".to_owned())
        } else if harness.is_none() {
            (format!("bin-{krate}"), format!(" --bin {krate}"))
        } else if in_src && krate == package.replace('-', "_") {
            (format!("src-{krate}"), String::new())
        } else {
            let selector =
                target_named(&root.join("tests"), krate).map(|name| format!(" --test {name}"));
            (krate.to_owned(), selector.unwrap_or_default())
        };

        let in_workspace =
            root.ancestors().skip(1).any(|folder| folder.join("Cargo.toml").is_file());
        let command = format!(
            "{}{}{}{selector}",
            if harness.is_some() || stem == DOCTEST { "test" } else { "run" },
            if cfg!(debug_assertions) { "" } else { " --release" },
            if in_workspace { format!(" -p {package}") } else { String::new() },
        );
        let thread = std::thread::current().name().map(String::from);
        let name = name.map(String::from).or(thread.clone()).unwrap_or_else(|| "main".into());
        Self {
            target,
            name,
            command,
            test: thread.filter(|name| harness.is_some() && name != "main"),
        }
    }

    /// The command that runs this test again, after the given variables.
    pub fn rerun(&self, variables: &str) -> String {
        let test =
            self.test.as_deref().map(|test| format!(" {}", quoted(test))).unwrap_or_default();
        format!(
            "{variables} cargo {}{test}{}",
            self.command,
            if runs_ignored_tests() { " -- --include-ignored" } else { "" }
        )
    }
}

/// The target in `folder` that compiles to this crate, which may have hyphens for its underscores.
fn target_named(folder: &Path, krate: &str) -> Option<String> {
    std::fs::read_dir(folder).ok()?.flatten().find_map(|entry| {
        let path = entry.path();
        let name = path.file_stem()?.to_str()?;
        let is_target = path.extension().is_some_and(|extension| extension == "rs")
            || path.join("main.rs").is_file();
        (is_target && name.replace('-', "_") == krate).then(|| name.to_owned())
    })
}

//! A crate outside the checkout that depends on chartcheck by git URL, as a user's would.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

/// The root of the workspace.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is in a workspace")
}

/// What all scratch crates share, so that their dependencies are built once.
static SHARED: LazyLock<PathBuf> = LazyLock::new(|| {
    let exe = std::env::current_exe().expect("a test knows its program");
    let shared = exe.ancestors().nth(3).expect("it is in target/PROFILE/deps").join("scratch");
    fs::create_dir_all(&shared).unwrap();
    shared
});

/// The URL of a repository that holds the working tree's crates. The same files give the same commit,
/// which cargo does not build again.
static REPOSITORY: LazyLock<String> = LazyLock::new(|| {
    let lock = File::create(SHARED.join("lock")).unwrap();
    lock.lock().unwrap();
    let folder = SHARED.join("chartcheck.git");
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(checkout()).env_remove("GIT_INDEX_FILE");
        git.env("GIT_DIR", &folder).env("GIT_WORK_TREE", checkout());
        for who in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{who}_NAME"), "test");
            git.env(format!("GIT_{who}_EMAIL"), "test@example.invalid");
            git.env(format!("GIT_{who}_DATE"), "2000-01-01T00:00:00Z");
        }
        Output::of(&mut git).passed().stdout.trim().to_owned()
    };
    git(&["init", "--quiet"]);
    git(&["add", "--all", "Cargo.toml", "macros", "runtime"]);
    let commit = git(&["commit-tree", "--no-gpg-sign", "-m", "Snapshot", &git(&["write-tree"])]);
    git(&["update-ref", "HEAD", &commit]);
    let path = folder.to_string_lossy().replace('\\', "/");
    format!("file:///{}", path.trim_start_matches('/'))
});

/// What a process did.
pub struct Output {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let success = output.status.success();
        Self { success, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Both streams.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn passed(self) -> Self {
        assert!(self.success, "it should have passed:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn failed(self) -> Self {
        assert!(!self.success, "it should have failed:\n{}", self.text());
        self
    }
}

/// A package in a temporary folder, with chartcheck and serde as its dependencies.
pub struct Scratch(TempDir);

impl Scratch {
    /// No two tests may use one `name`, since they share a target folder.
    pub fn new(name: &str) -> Self {
        Self::with_options(name, "")
    }

    /// `options` go into the dependency on chartcheck, as `default-features = false` might.
    pub fn with_options(name: &str, options: &str) -> Self {
        let scratch = Self(TempDir::new().unwrap());
        let (url, comma) = (&*REPOSITORY, if options.is_empty() { "" } else { ", " });
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n\n[workspace]\n\n[dependencies]\n\
             chartcheck = {{ git = {url:?}{comma}{options} }}\n\
             serde = {{ version = \"1\", features = [\"derive\"] }}\n"
        );
        scratch.write("Cargo.toml", &manifest).write("src/lib.rs", "");
        fs::copy(checkout().join("Cargo.lock"), scratch.path().join("Cargo.lock")).unwrap();
        // Offline, cargo will not clone even a local repository. The lock file settles all else.
        let mut update = scratch.command("cargo");
        Output::of(update.args(["update", "--workspace"]).env_remove("CARGO_NET_OFFLINE")).passed();
        scratch
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes a file of the package, and its folders.
    pub fn write(&self, file: &str, text: &str) -> &Self {
        let path = self.path().join(file);
        fs::create_dir_all(path.parent().expect("it is in the package")).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    /// Replaces a piece of the manifest.
    #[track_caller]
    pub fn amend(&self, old: &str, new: &str) -> &Self {
        let manifest = fs::read_to_string(self.path().join("Cargo.toml")).unwrap();
        assert!(manifest.contains(old), "{manifest}");
        self.write("Cargo.toml", &manifest.replace(old, new))
    }

    /// A program to run in the package's folder, with none of this process's test settings.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        without_settings(&mut command).current_dir(self.path()).envs([
            ("CARGO_NET_OFFLINE", "true"),
            ("CARGO_INCREMENTAL", "0"),
            ("CARGO_PROFILE_DEV_DEBUG", "0"),
            ("CARGO_PROFILE_TEST_DEBUG", "0"),
            ("CARGO_TERM_COLOR", "never"),
        ]);
        command.env("CARGO_TARGET_DIR", SHARED.join("target"));
        command
    }

    /// Runs a line as a user would type it, such as `CHARTCHECK_SEED=7 cargo test`.
    pub fn run(&self, line: &str) -> Output {
        Output::of(self.command("sh").args(["-c", line]))
    }
}

/// Keeps the variables that change a test's behaviour or output from reaching a child process.
pub fn without_settings(command: &mut Command) -> &mut Command {
    const SETTINGS: [&str; 6] =
        ["CHARTCHECK_", "NEXTEST", "RUST_BACKTRACE", "RUST_TEST_", "NO_COLOR", "CLICOLOR"];
    for (name, _) in std::env::vars_os() {
        if SETTINGS.iter().any(|setting| name.to_string_lossy().starts_with(setting)) {
            command.env_remove(name);
        }
    }
    command
}

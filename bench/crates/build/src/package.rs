//! A user's package with one test file, under the benchmarks' target folder.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Result;

/// Cargo compiles a dependency incrementally only if it has a path. The override builds chartcheck as
/// the peers are built, and as it is from a registry.
const MANIFEST: &str = r#"[package]
name = "subject"
edition = "2024"

[workspace]

[profile.dev.package."*"]
incremental = false

[dev-dependencies]
"#;

#[derive(Clone, Copy)]
pub struct Tool {
    pub name: &'static str,
    /// `RUNTIME` stands for the path of the `chartcheck` crate.
    dependencies: &'static str,
    /// A test that a `VecDeque` is a stack.
    pub test: &'static str,
}

pub const CHARTCHECK: Tool = Tool {
    name: "chartcheck",
    dependencies: "chartcheck = { path = RUNTIME }",
    test: include_str!("../subjects/chartcheck.rs"),
};

pub const TOOLS: [Tool; 3] = [
    CHARTCHECK,
    Tool {
        name: "psm",
        dependencies: "proptest = \"1.12\"\nproptest-state-machine = \"0.9\"",
        test: include_str!("../subjects/psm.rs"),
    },
    Tool {
        name: "hegel",
        dependencies: "hegeltest = \"0.51\"",
        test: include_str!("../subjects/hegel.rs"),
    },
];

pub struct Package(PathBuf);

impl Package {
    /// Writes the package, with the versions in the benchmarks' lock file, and downloads them.
    pub fn new(tool: Tool) -> Result<Self> {
        let bench = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
        let package = Self(env::current_exe()?.with_file_name("subjects").join(tool.name));
        let runtime = format!("{:?}", bench.with_file_name("runtime"));
        let manifest = format!("{MANIFEST}{}\n", tool.dependencies.replace("RUNTIME", &runtime));
        fs::create_dir_all(package.0.join("tests"))?;
        fs::write(package.0.join("Cargo.toml"), manifest)?;
        fs::copy(bench.join("Cargo.lock"), package.0.join("Cargo.lock"))?;
        package.write(tool.test)?;
        package.cargo(&["fetch"])?;
        Ok(package)
    }

    pub fn write(&self, test: &str) -> Result<()> {
        Ok(fs::write(self.0.join("tests/subject.rs"), test)?)
    }

    /// Runs cargo with none of the caller's profile settings, flags or compiler cache.
    pub fn cargo(&self, arguments: &[&str]) -> Result<String> {
        const SETTINGS: [&str; 5] =
            ["CARGO_PROFILE_", "CARGO_INCREMENTAL", "CARGO_BUILD_", "RUSTFLAGS", "RUSTC_WRAPPER"];
        let mut cargo = Command::new("cargo");
        for (name, _) in env::vars_os() {
            if SETTINGS.iter().any(|setting| name.to_string_lossy().starts_with(setting)) {
                cargo.env_remove(name);
            }
        }
        cargo.env("CARGO_TARGET_DIR", self.0.join("target"));
        let output = cargo.args(arguments).current_dir(&self.0).output()?;
        if !output.status.success() {
            let log = [output.stdout, output.stderr].concat();
            let (command, log) = (arguments.join(" "), String::from_utf8_lossy(&log));
            return Err(format!("`cargo {command}` failed in {}:\n{log}", self.0.display()).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }

    /// The CPU seconds of `cargo test --no-run`.
    pub fn build(&self) -> Result<f64> {
        let before = measure::children_cpu_time();
        self.cargo(&["test", "--no-run", "--offline"])?;
        Ok((measure::children_cpu_time() - before).as_secs_f64())
    }
}

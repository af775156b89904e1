//! Finds and starts Chromium, and sees that nothing of it outlasts the test.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

const VARIABLE: &str = "CHARTCHECK_CHROMIUM";
const NAMES: [&str; 6] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const TIME_TO_START: Duration = Duration::from_secs(45);
const FLAGS: [&str; 19] = [
    "--headless",
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--disable-quic",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // Those of the third line start renderers or frames that no run uses, and double its cost. The last
    // would make each step wait for a frame.
    "--disable-features=BackForwardCache,Translate,MediaRouter,OptimizationHints,\
     AutofillServerCommunication,NetworkTimeServiceQuerying,PaintHolding,\
     SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,RenderDocument,\
     DeferRendererTasksAfterInput",
    "--password-store=basic",
    "--use-mock-keychain",
];
const LOOPBACK_ONLY: [&str; 2] = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1",
];

/// How to start the browser.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Launch {
    pub program: Option<PathBuf>,
    pub flags: Vec<String>,
    pub loopback_only: bool,
}

impl Launch {
    fn find(&self) -> Result<PathBuf, String> {
        let from_variable = std::env::var_os(VARIABLE).filter(|value| !value.is_empty());
        let named = from_variable.map(|path| (VARIABLE, PathBuf::from(path)));
        let problem = match named.or(self.program.clone().map(|path| ("`Setup::chromium`", path))) {
            Some((setting, path)) => match which::which(&path) {
                Ok(found) => return Ok(found),
                Err(_) => format!("{setting} is {path:?}, which is not a program"),
            },
            None => match NAMES.iter().find_map(|name| which::which(name).ok()) {
                Some(found) => return Ok(found),
                None => "there is no Chromium or Chrome on PATH".to_owned(),
            },
        };
        Err(format!(
            "{problem}. Install Chromium (on Debian, `apt-get install chromium`), \
             or set {VARIABLE} to its path"
        ))
    }

    fn command(&self, program: &Path, folder: &Path) -> Command {
        let mut profile = OsString::from("--user-data-dir=");
        profile.push(folder.join("profile"));
        let mut command = Command::new(program);
        command.args(FLAGS).arg(profile).stdin(Stdio::null()).stdout(Stdio::null());
        if self.loopback_only {
            command.args(LOOPBACK_ONLY);
        }
        // Chromium keeps its sockets and crash reports outside the profile.
        command.env("TMPDIR", folder).env("CHROME_CONFIG_HOME", folder).args(&self.flags);
        #[cfg(unix)]
        {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            // As root it will not start with its sandbox.
            command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        }
        command
    }
}

/// A running Chromium and its temporary folder.
pub(crate) struct Process {
    chromium: Child,
    sweeper: Option<Child>,
    folder: TempDir,
}

/// Starts a shell that ends Chromium's processes and removes its folder once its own input closes. That
/// happens however the test ends, even by a signal or an abort, which run no `Drop`.
#[cfg(unix)]
fn sweeper(chromium: &Child, folder: &Path) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    const SCRIPT: &str = r#"read -r _; kill -s KILL -- "-$1"
        for _ in 1 2 3 4 5; do command -p rm -rf -- "$2" && break; command -p sleep 1; done"#;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT, "sh", &chromium.id().to_string()]).arg(folder).process_group(0);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Some)
}

#[cfg(not(unix))]
fn sweeper(_: &Child, _: &Path) -> io::Result<Option<Child>> {
    Ok(None)
}

impl Process {
    /// Also returns the address of its DevTools socket.
    pub fn start(launch: &Launch) -> Result<(Self, String), String> {
        let program = launch.find()?;
        let started = Self::spawn(launch, &program).and_then(|mut process| {
            let address = process.address()?;
            Ok((process, address))
        });
        started.map_err(|error| format!("cannot start {}: {error}", program.display()))
    }

    fn spawn(launch: &Launch, program: &Path) -> io::Result<Self> {
        let folder = TempDir::with_prefix("chartcheck-")?;
        let errors = File::create(folder.path().join("stderr"))?;
        let chromium = launch.command(program, folder.path()).stderr(errors).spawn()?;
        let mut process = Self { chromium, sweeper: None, folder };
        process.sweeper = sweeper(&process.chromium, process.folder.path())?;
        Ok(process)
    }

    fn address(&mut self) -> io::Result<String> {
        let start = Instant::now();
        loop {
            let ended = self.chromium.try_wait()?;
            let said = fs::read(self.folder.path().join("stderr"))?;
            let said = String::from_utf8_lossy(&said);
            let announced = said.split_once("DevTools listening on ");
            if let Some((address, _)) = announced.and_then(|(_, rest)| rest.split_once('\n')) {
                return Ok(address.trim().to_owned());
            }
            let problem = match ended {
                Some(status) => format!("it ended with {status}"),
                None if start.elapsed() > TIME_TO_START => {
                    format!("it was not ready after {TIME_TO_START:?}")
                }
                None => {
                    std::thread::sleep(Duration::from_millis(10));
                    continue;
                }
            };
            return Err(io::Error::other(format!("{problem}\n{said}").trim_end()));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // `wait` closes the sweeper's input.
        _ = self.sweeper.as_mut().map(Child::wait);
        _ = self.chromium.kill();
        _ = self.chromium.wait();
    }
}

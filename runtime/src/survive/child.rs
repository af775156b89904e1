//! Runs the current test again in a child process, with an order for one of its campaigns.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::DEFAULT_TIMEOUT;
use super::wire::{FromChild, Loss, ToChild};
use crate::run::Moment;

const VARIABLE: &str = "CHARTCHECK_CHILD";
/// Sets a message apart from whatever else the child prints.
const PREFIX: &str = "\u{1e}chartcheck ";
/// How much of the end of a dead child's stderr is shown.
const LAST_WORDS: u64 = 2_000;
/// How often to see whether a child that says nothing has died. Its own children may hold its stdout open.
const GLANCE: Duration = Duration::from_millis(100);

/// What fixes the runs of a campaign, besides its code.
#[derive(Serialize, Deserialize, Clone, PartialEq)]
pub(crate) struct Reach {
    pub seed: u64,
    pub runs: Option<u64>,
    pub steps: Option<u64>,
    pub timed: bool,
    /// Whether only the saved failures are played.
    pub only_saved: bool,
}

#[derive(Serialize, Deserialize, Clone)]
pub(crate) enum Errand {
    /// Plays the one run that the parent dictates.
    Serve,
    /// Tells of every beat, up to the end of the run that begins at this moment.
    Trace { run: Moment },
    /// Reports the run as it stands at this moment.
    Stop { at: Moment, loss: Loss },
}

#[derive(Serialize, Deserialize, Clone)]
pub(crate) struct Order {
    /// The program and the thread that it is for. The test's own child processes inherit it too.
    program: OsString,
    thread: String,
    /// For each earlier campaign of the test: whether it passed, if it is to be skipped.
    pub earlier: Vec<Option<bool>>,
    pub reach: Reach,
    pub errand: Errand,
    /// Runs that begin before this moment need no system.
    pub dry_until: Moment,
}

impl Order {
    /// The order for this thread, if this process is a child.
    pub fn received() -> Option<&'static Self> {
        static ORDER: LazyLock<Option<Order>> = LazyLock::new(|| {
            let order: Order = serde_json::from_str(&std::env::var(VARIABLE).ok()?).ok()?;
            (order.program == std::env::current_exe().ok()?).then_some(order)
        });
        ORDER.as_ref().filter(|order| std::thread::current().name() == Some(&order.thread))
    }
}

/// Tells the parent something. A child with no parent left has nothing to do.
pub(crate) fn say(message: &FromChild) {
    let line = format!("{PREFIX}{}\n", serde_json::to_string(message).expect("keys are text"));
    let mut stdout = io::stdout().lock();
    if stdout.write_all(line.as_bytes()).and_then(|()| stdout.flush()).is_err() {
        std::process::exit(1);
    }
}

/// Reads lines on a thread of their own, which then calls `at_end`.
fn lines_of(input: Box<dyn Read + Send>, at_end: fn()) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, lines) = sync_channel(64);
    std::thread::Builder::new().spawn(move || {
        let mut lines = BufReader::new(input).split(b'\n').map_while(Result::ok);
        _ = lines.try_for_each(|line| sender.send(line));
        at_end();
    })?;
    Ok(lines)
}

/// A child's line to its parent.
pub(super) struct Parent(Receiver<Vec<u8>>);

impl Parent {
    /// The process then ends with the parent, even if its test is stuck.
    pub fn listen() -> Self {
        let lines = lines_of(Box::new(io::stdin()), || std::process::exit(1));
        Self(lines.expect("a child can start a thread"))
    }

    pub fn hear(&self) -> Option<ToChild> {
        let line = self.0.recv().ok()?;
        Some(
            serde_json::from_str(&String::from_utf8_lossy(&line))
                .expect("the parent is this program"),
        )
    }
}

/// How to come to one campaign again.
#[derive(Clone)]
pub(crate) struct Launch {
    /// The thread's name, and whether it is a test that the harness can be asked for.
    pub thread: Option<(String, bool)>,
    /// For each earlier campaign on the thread: whether it was isolated, and whether it passed.
    pub earlier: Vec<(bool, bool)>,
    pub reach: Reach,
    pub timeout: Duration,
}

pub(super) struct Child {
    process: std::process::Child,
    lines: Receiver<Vec<u8>>,
    stderr: File,
    timeout: Duration,
    /// Whether what it prints is passed on.
    pub echo: bool,
}

/// Whether the test harness was asked for its ignored tests.
pub(crate) fn runs_ignored_tests() -> bool {
    std::env::args_os().any(|arg| arg == "--ignored" || arg == "--include-ignored")
}

impl Launch {
    /// Starts a child, and waits until it has come to the campaign.
    pub(super) fn start(&self, errand: Errand, dry_until: Moment) -> Result<Child, String> {
        let (thread, is_test) = self.thread.clone().ok_or(
            "the campaign is on neither a test's own thread nor the main one, so a child process cannot \
             find it",
        )?;
        let failed = |error: io::Error| format!("cannot start a child process: {error}");
        let program = std::env::current_exe().map_err(failed)?;
        let mut command = Command::new(&program);
        if is_test {
            command.args(["--exact", "--nocapture", "--quiet", &thread]);
            command.args(runs_ignored_tests().then_some("--include-ignored"));
        } else {
            command.args(std::env::args_os().skip(1));
        }
        let serving = matches!(errand, Errand::Serve);
        let earlier =
            self.earlier.iter().map(|&(isolated, passed)| (isolated || serving).then_some(passed));
        let (program, earlier, reach) = (program.into(), earlier.collect(), self.reach.clone());
        let order = Order { program, thread, earlier, reach, errand, dry_until };
        command.env(VARIABLE, serde_json::to_string(&order).expect("keys are text"));

        let mut child = Child::spawn(&mut command).map_err(failed)?;
        match child.hear() {
            Ok(FromChild::Ready) => {
                child.timeout = self.timeout;
                Ok(child)
            }
            Ok(_) => Err("a child process spoke out of turn".into()),
            Err(loss) => Err(format!(
                "a child process that ran this test again did not come to this campaign: {}",
                loss.fault().message
            )),
        }
    }

    /// Has a child go to a moment and report the run there. Also says whether the run was saved.
    pub fn report(
        &self,
        at: Moment,
        loss: &Loss,
        dry_until: Moment,
    ) -> Result<(String, bool), String> {
        let mut child = self.start(Errand::Stop { at, loss: loss.clone() }, dry_until)?;
        loop {
            match child.hear() {
                Ok(FromChild::Report { text, saved }) => return Ok((text, saved)),
                Ok(FromChild::Beat(_)) => {}
                // The body may have had a say after all.
                _ if dry_until > 0 => return self.report(at, loss, 0),
                _ => return Err("the same seed did not lead to the same place again".into()),
            }
        }
    }

    /// Has a child play up to the end of a run. If it is lost on the way, says how and when.
    pub fn trace(&self, run: Moment, dry_until: Moment) -> Result<Option<(Moment, Loss)>, String> {
        let (mut child, mut last) = (self.start(Errand::Trace { run }, dry_until)?, 0);
        loop {
            match child.hear() {
                Ok(FromChild::Beat(moment)) => last = moment,
                Ok(_) => return Ok(None),
                Err(loss) => return Ok(Some((last, loss))),
            }
        }
    }
}

impl Child {
    fn spawn(command: &mut Command) -> io::Result<Self> {
        let stderr = tempfile::tempfile()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let mut process = command.spawn()?;
        let stdout = Box::new(process.stdout.take().expect("it is piped"));
        let lines =
            lines_of(stdout, || {}).inspect_err(|_| _ = process.kill().and(process.wait()))?;
        Ok(Self { process, lines, stderr, timeout: DEFAULT_TIMEOUT, echo: false })
    }

    /// A child that has died is found out by the next [`hear`](Self::hear).
    pub fn tell(&mut self, message: &ToChild) {
        let line = serde_json::to_string(message).expect("keys are text") + "\n";
        _ = self.process.stdin.as_mut().map(|stdin| stdin.write_all(line.as_bytes()));
    }

    pub fn hear(&mut self) -> Result<FromChild, Loss> {
        let (started, mut ended) = (Instant::now(), None::<ExitStatus>);
        loop {
            match self.lines.recv_timeout(GLANCE.min(self.timeout)) {
                Ok(line) => {
                    let line = String::from_utf8_lossy(&line);
                    let (printed, message) = line.split_once(PREFIX).unwrap_or((&line, ""));
                    if self.echo && !printed.is_empty() {
                        println!("{printed}");
                    }
                    if let Ok(message) = serde_json::from_str(message) {
                        return Ok(message);
                    }
                }
                // All that it wrote has now been read.
                Err(_) if ended.is_some() => {
                    let status = ended.map(|status| format!("{status}")).unwrap_or_default();
                    let words = self.last_words().unwrap_or_default();
                    let how = format!("the process ended with {status}\n{}", words.trim());
                    return Err(Loss::Crashed(how.trim_end().to_owned()));
                }
                Err(silence) => {
                    ended = self.process.try_wait().ok().flatten();
                    if silence == RecvTimeoutError::Disconnected {
                        std::thread::sleep(Duration::from_millis(1));
                    }
                }
            }
            if ended.is_none() && started.elapsed() >= self.timeout {
                return Err(Loss::Hung(self.timeout));
            }
        }
    }

    fn last_words(&mut self) -> io::Result<String> {
        let (length, mut bytes) = (self.stderr.metadata()?.len(), Vec::new());
        self.stderr.seek(SeekFrom::Start(length.saturating_sub(LAST_WORDS)))?;
        (&self.stderr).take(LAST_WORDS).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

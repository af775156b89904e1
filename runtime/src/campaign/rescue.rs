//! What a campaign does in a child process, and after a process has died in it.

use std::time::Duration;

use super::conclude::{Failed, Origin};
use super::conduct::{Conductor, Job, conduct};
use super::identity::Identity;
use super::options::{Limits, Options};
use crate::fault::{Fault, shout};
use crate::generate::Schema;
use crate::machine::Table;
use crate::report::{Kept, Stop};
use crate::run::{Beat, Play, Tap, beats};
use crate::shrink::Shrunk;
use crate::store::Saved;
use crate::survive::{Errand, FromChild, Launch, Loss, Order, Reach, Remains, say, serve};

/// The timeout to suggest for shrinking a hang, since each candidate that hangs waits it out.
const HASTE: Duration = Duration::from_secs(2);

/// What a campaign does instead of its job.
pub(super) enum Detour {
    /// A child is on its way to a later campaign, and this one is known to have passed or failed.
    Skip(bool),
    Serve,
    /// The report of a run that ends its process.
    Fatal(String),
}

/// What it takes to start a campaign again.
pub(super) struct Scene<'a> {
    pub identity: &'a Identity,
    pub tables: (&'static Table, &'static Schema),
    pub source_file: &'a str,
    pub searches: bool,
}

impl Reach {
    pub(super) fn of(options: &Options) -> Self {
        let Limits { runs, steps, time, .. } = options.limits;
        let (seed, only_saved) = (options.seed.unwrap_or_default(), options.saved == Saved::Only);
        Self { seed, runs, steps, timed: time.is_some(), only_saved }
    }
}

impl Options {
    /// Makes the campaign go the same way as another did, at whatever speed.
    pub(super) fn reach_as_far(&mut self, reach: &Reach) {
        self.seed = Some(reach.seed);
        (self.limits.runs, self.limits.steps) = (reach.runs, reach.steps);
        self.limits.time = reach.timed.then_some(Duration::MAX);
        self.shrinking.time = Duration::MAX;
        if reach.only_saved {
            self.saved = Saved::Only;
        }
    }

    /// The variables that find this campaign's hang or crash again, and shrink it.
    pub(super) fn isolating(&self) -> String {
        let seed = self.seed.unwrap_or_default();
        let runs = match self.limits_from_env {
            true => format!(" CHARTCHECK_RUNS={}", self.limits.runs.unwrap_or(u32::MAX.into())),
            false => String::new(),
        };
        format!("CHARTCHECK_ISOLATE=1 CHARTCHECK_REPLAY=off CHARTCHECK_SEED={seed}{runs}")
    }
}

impl Detour {
    pub fn skip(options: &mut Options, passed: bool) -> Self {
        options.expectation = false.into();
        Self::Skip(passed)
    }

    /// Plays again, in child processes, whatever run an earlier process died in.
    pub fn after_a_crash(key: u64, launch: &Launch, options: &Options) -> Option<Self> {
        for remains in Remains::of(key) {
            let seed = remains.reach.seed;
            // This campaign is about to meet the same run, and can do more with it.
            if options.care.isolate && (options.seed == Some(seed) || remains.reach.only_saved) {
                remains.bury();
                continue;
            }
            let launch = Launch { reach: remains.reach.clone(), ..launch.clone() };
            let dry_until = if remains.dry { remains.run } else { 0 };
            let why = match launch.trace(remains.run, dry_until) {
                Ok(Some((at, loss))) => {
                    let (report, saved) =
                        launch.report(at, &loss, dry_until).unwrap_or_else(|why| {
                            let (fault, how) = (loss.fault(), "Its steps cannot be shown, because");
                            let what = format!("the system {} with seed {seed}", fault.oracle);
                            (format!("{what}: {}\n{how} {why}.", fault.message), false)
                        });
                    if saved {
                        remains.point_to_saved();
                    }
                    return Some(Self::Fatal(report));
                }
                Ok(None) if remains.reach.only_saved => None,
                Ok(None) => Some("does not hang or crash now".to_owned()),
                Err(why) => Some(format!("cannot be played again, because {why}")),
            };
            if let Some(why) = why {
                let test = launch.thread.as_ref().map_or("a test", |(name, _)| name);
                shout(&format!(
                    "note: {test} was cut off last time, with seed {seed}. Its last run {why}."
                ));
            }
            remains.bury();
        }
        None
    }
}

impl Scene<'_> {
    /// Keeps the parent told of a child's progress, and reports the run if the order says where.
    pub fn tap(&self, order: &'static Order, options: &Options) -> Tap {
        let (tables, file, searches) = (self.tables, self.source_file.to_owned(), self.searches);
        let (mut options, shrink) = (options.clone(), self.identity.rerun(&options.isolating()));
        options.save &= std::mem::take(&mut options.expectation).0.is_none();
        Box::new(move |play: &Play, beat| {
            let now = play.pulse.moment;
            if !play.pulse.dry || beat == Beat::Begin {
                say(&FromChild::Beat(now));
            }
            let Errand::Stop { at, loss } = &order.errand else { return };
            if beats(now) < beats(*at) {
                return;
            }
            if now == *at {
                let job = Job::Report(Box::new(lost(play, loss, searches)));
                let reported =
                    conduct(options.clone(), tables, &file, job, &mut |play, _| (play, None));
                let (account, _) = *reported.expect_err("a lost run is a failure");
                let saved =
                    account.found.as_ref().is_some_and(|it| matches!(it.kept, Kept::Saved(_)));
                let text = account.to_string();
                let text =
                    text.strip_prefix(&format!("{}: ", account.report.name)).unwrap_or(&text);
                let haste = match loss {
                    Loss::Hung(timeout) if *timeout > HASTE => {
                        format!("CHARTCHECK_STEP_TIMEOUT={HASTE:?} ")
                    }
                    _ => String::new(),
                };
                let shrink = format!("\nshrink  {haste}{shrink}\nrerun   ");
                say(&FromChild::Report { text: text.replacen("\nrerun   ", &shrink, 1), saved });
            }
            std::process::exit(0);
        })
    }
}

fn lost(play: &Play, loss: &Loss, searches: bool) -> (Shrunk, Origin) {
    // A concurrent body takes all its steps before it makes a call.
    let fault = Fault { at_end: play.over && !play.pulse.planned, ..loss.fault() };
    let origin = if searches { Origin::Search { runs: play.ledger.runs } } else { Origin::Written };
    (Shrunk::untouched(play.script.clone(), fault), origin)
}

impl Conductor<'_> {
    /// `leave` lets go of what the campaign holds.
    pub fn take(&mut self, detour: Option<Detour>, leave: impl FnOnce()) -> Result<Stop, Failed> {
        match detour {
            None | Some(Detour::Skip(true)) => Ok(Stop::Replayed),
            Some(Detour::Skip(false)) => {
                Err(self.problem("it failed in the parent process".into()))
            }
            Some(Detour::Serve) => serve(&mut self.runner, leave),
            Some(Detour::Fatal(report)) => Err(self.problem(report)),
        }
    }
}

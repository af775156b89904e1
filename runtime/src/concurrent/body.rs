//! The body of every concurrent test.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::attempt::{Attempt, Record};
use super::{Shape, judge, obligations, too_many_orders};
use crate::fault::{Fault, Lane, attach, catch};
use crate::generate::{Live, canonical, mix, mix_text};
use crate::machine::Chart;
use crate::pick;
use crate::run::Run;

/// On threads, only an attempt whose calls overlap counts, but at most this many are made for each that should.
const SLACK: u64 = 4;
/// On threads, the longest that one run is retried.
const RETRY_TIME: Duration = Duration::from_secs(1);
/// On threads, how long a campaign tries for its first overlap.
const FIRST_OVERLAP_TIME: Duration = Duration::from_secs(30);

/// Makes a system, and all the calls of an attempt on it.
pub(crate) trait Driver<C: Chart> {
    /// Whether an attempt's seed fixes its interleaving.
    fn controls_order(&self) -> bool;

    fn drive(&mut self, start: &C, attempt: &Arc<Attempt<C::Event, C::Reply>>);

    /// Fails unless the calls of an attempt could have had their replies one at a time.
    fn judge(
        &mut self,
        start: &C,
        calls: &[(Lane, C::Event)],
        records: &[Record<C::Reply>],
    ) -> Result<(), Fault>
    where
        C::Reply: PartialEq,
    {
        judge::judge(start, calls, records)
    }
}

pub(crate) struct Concurrent<'a, C: Chart> {
    driver: &'a mut dyn Driver<C>,
    shape: Shape,
    refusals: bool,
    /// Set by the search for a run that it has made.
    pub fresh: Rc<Cell<bool>>,
    /// What has been seen of each run. A history that no order explains is proof enough, and is
    /// not asked to happen again.
    known: HashMap<u64, Result<(), Fault>>,
    /// How many attempts in a row have had no calls overlap.
    apart: u64,
    /// Whether any has had.
    has_met: bool,
}

impl<'a, C: Chart<Reply: PartialEq>> Concurrent<'a, C> {
    pub fn new(driver: &'a mut dyn Driver<C>, shape: Shape, refusals: bool) -> Self {
        Self {
            driver,
            shape,
            refusals,
            fresh: Rc::default(),
            known: HashMap::new(),
            apart: 0,
            has_met: false,
        }
    }

    pub fn play(&mut self, run: &mut Run<C>) {
        let (start, fresh, mut calls) = (run.model().clone(), self.fresh.take(), Vec::new());
        while let Some(event) = run.next() {
            let lanes = match &self.shape.by_hand {
                Some((_, lanes)) => vec![lanes[calls.len()]],
                None => Lane::all(self.shape.branches).collect(),
            };
            // A `Vec` given whole would be sorted.
            calls.push((run.draw(pick(lanes.iter().copied())), event));
        }
        let play = run.play.get_mut();
        if play.fault.is_some() || play.pulse.dry {
            return;
        }
        if !fresh {
            self.check_obligations(run, &start, &calls);
        }
        calls.sort_by_key(|(lane, _)| *lane);
        let branches = branch_lengths(&calls).len();
        run.sometimes("two branches have calls that can be made in any order", branches > 1);

        let key = mix(mix_text(&canonical(start.context())), mix_text(&canonical(&calls)));
        let outcome = self.known.get(&key).cloned().unwrap_or_else(|| {
            let wanted = match branches {
                0 | 1 => 1,
                _ if fresh => self.shape.attempts,
                _ => self.shape.retries.max(self.shape.attempts),
            };
            self.attempts(run, &start, &calls, key, wanted)
        });
        if !fresh || outcome.is_err() {
            self.known.insert(key, outcome.clone());
        }
        if let Err(fault) = outcome {
            fault.timeline.iter().for_each(|timeline| attach(timeline.attachment()));
            fault.raise();
        }
    }

    /// Shrinking, a saved failure and the user may each ask for lanes that the chart does not allow.
    fn check_obligations(&self, run: &mut Run<C>, start: &C, calls: &[(Lane, C::Event)]) {
        let play = run.play.get_mut();
        let turns = calls.iter().zip(&play.script.turns);
        let mut steps: Vec<_> =
            turns.map(|((lane, _), turn)| (*lane, Rc::clone(&turn.sent))).collect();
        steps.sort_by_key(|(lane, _)| *lane);
        play.in_chart = true;
        let checked = too_many_orders(&branch_lengths(&steps)).map_or_else(
            || obligations::check(&mut play.kit, &Live::new(start.clone()), &steps, self.refusals),
            Err,
        );
        play.in_chart = false;
        checked.unwrap_or_else(|why| Fault::misuse(why).raise());
    }

    fn attempts(
        &mut self,
        run: &Run<C>,
        start: &C,
        calls: &[(Lane, C::Event)],
        key: u64,
        wanted: u64,
    ) -> Result<(), Fault> {
        let (controlled, started, mut counted) = (self.driver.controls_order(), Instant::now(), 0);
        let mut met = false;
        let can_meet = !controlled && branch_lengths(calls).len() > 1;
        for made in 0.. {
            run.play.borrow_mut().stir();
            let attempt = Arc::new(Attempt::new(calls, mix(key, made), self.apart >= SLACK));
            let driven = catch(|| self.driver.drive(start, &attempt));
            let records = attempt.records();
            if let Err(fault) = driven {
                let timeline = Some(Box::new(judge::timeline::<C>(calls, &records)));
                return Err(Fault { timeline, ..fault });
            }
            self.driver.judge(start, calls, &records)?;
            let overlapped = judge::overlaps(&records);
            met |= overlapped;
            self.apart = if overlapped { 0 } else { self.apart + 1 };
            counted += u64::from(overlapped || controlled || wanted == 1);
            let late =
                !controlled && made >= self.shape.attempts && started.elapsed() >= RETRY_TIME;
            self.has_met |= overlapped;
            if can_meet && !self.has_met {
                if started.elapsed() >= FIRST_OVERLAP_TIME {
                    return Err(never_overlapped(made + 1));
                }
            } else if counted >= wanted || late || made + 1 >= wanted.saturating_mul(SLACK) {
                break;
            }
        }
        run.label(if met { "calls overlapped" } else { "no calls overlapped" });
        Ok(())
    }
}

fn never_overlapped(attempts: u64) -> Fault {
    let why = format!(
        "no two calls overlapped in {attempts} attempts, so nothing concurrent was checked. Run the test \
         with a core to spare, or use `check_shuttle`"
    );
    // With a place, it is not taken for the fault of a saved failure.
    Fault { location: Some(String::new()), ..Fault::misuse(why) }
}

/// `calls` are sorted by lane.
fn branch_lengths<T>(calls: &[(Lane, T)]) -> Vec<usize> {
    let lanes = calls.chunk_by(|a, b| a.0 == b.0);
    lanes.filter(|lane| matches!(lane[0].0, Lane::Branch(_))).map(<[_]>::len).collect()
}

//! The lengths of `Advance` that are tried.

use std::collections::HashSet;
use std::hash::Hash;
use std::time::Duration;

use super::position::Position;
use super::stepper::Stepper;
use crate::fault::catch;
use crate::generate::{Choice, Move, Property, cast};
use crate::machine::{self, Chart, Storage};
use crate::temporal::{Monitor, PropertyKind, Within};
use crate::traverse::timing::{Epoch, duration, hidden_state};

const MILLISECOND: Duration = Duration::from_millis(1);
/// A `clock` with no more values than this is listed whole.
const FEW_TIMES: i128 = 16;

/// How time passes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// From one deadline to the next, which loses nothing until timers overlap.
    Deadlines,
    Ticks(Duration),
}

impl Pace {
    /// Half of what divides every delay and bound, so that a step can also fall between two deadlines.
    pub fn default_ticks<C: Chart>() -> Self {
        let delays = C::TABLE.timers.iter().map(|timer| match timer.delay {
            machine::Delay::Fixed(nanos) => duration(nanos),
            _ => Duration::from_secs(1),
        });
        fn gcd(a: u128, b: u128) -> u128 {
            if b == 0 { a } else { gcd(b, a % b) }
        }
        let millis = delays.chain(time_bounds::<C>()).map(|time| time.as_millis()).fold(0, gcd);
        let millis = if millis == 0 { 1_000 } else { millis.div_ceil(2) };
        Self::Ticks(duration(millis * MILLISECOND.as_nanos()))
    }

    pub fn first<C: Chart>(tick: Option<Duration>) -> Self {
        let timed =
            Epoch::of(C::TABLE, C::SCHEMA) == Epoch::Start || time_bounds::<C>().next().is_some();
        tick.map_or(if timed { Self::default_ticks::<C>() } else { Self::Deadlines }, Self::Ticks)
    }
}

fn time_bounds<C: Chart>() -> impl Iterator<Item = Duration> {
    C::SCHEMA.properties.iter().filter_map(|property| match property.within {
        Some(Within::Time(time)) => Some(time),
        _ => None,
    })
}

fn elapsed<C: Chart>(sent: &Move) -> Duration {
    C::elapsed(cast(sent.event()))
}

/// Whether the model, as it stands, meets an obligation.
fn meets<C: Chart>(model: &C, property: usize) -> bool {
    let seen =
        C::conditions(property, model.context(), model.machine().scope(), (model, None, &[]));
    if C::SCHEMA.properties[property].kind == PropertyKind::Eventually { seen.0 } else { seen.1 }
}

impl<C: Chart<Context: Eq + Hash>> Stepper<C> {
    /// Whether the passing of time can change anything here.
    pub fn awaits_time(&self, here: &Position<C>) -> bool {
        self.reads_clock || here.live.model.next_timer().is_some()
    }

    /// The steps of time that go no further than the next deadline, or the next tick.
    pub fn advances(&mut self, here: &Position<C>, case: usize) -> Vec<Move> {
        let (model, elapsed) = (&here.live, elapsed::<C>);
        if !self.stepwise && !self.awaits_time(here) {
            return Vec::new();
        }
        let Some(least) = self.kit.advance(model, case, MILLISECOND) else { return Vec::new() };
        let due = model.model.next_timer().map(|due| due.max(MILLISECOND));
        let to_deadline = due.and_then(|due| self.kit.advance(model, case, due));
        let shortest = elapsed(&least);
        let others = match (self.pace, &least.choices[..]) {
            (Pace::Deadlines, _) => {
                self.seen.needs_ticks |= to_deadline.as_ref().map(elapsed) != due;
                // A step that fires nothing still counts for a property.
                let idle = self.stepwise && due.is_none_or(|due| shortest < due);
                // The same state may also come with more time left, and so with room for one.
                self.seen.needs_ticks |= self.counts_steps && !idle;
                Vec::from_iter(idle.then_some(least))
            }
            (_, &[Choice::Int { lo, hi, .. }]) if hi - lo < FEW_TIMES => {
                return self.domain.moves(&mut self.kit, model, case, 0).to_vec();
            }
            (Pace::Ticks(tick), _) => {
                self.seen.ticked = true;
                // Any longer time is a sum of these.
                let first = u32::try_from(shortest.as_nanos().div_ceil(tick.as_nanos()))
                    .unwrap_or(u32::MAX)
                    .max(1);
                let times =
                    (first..first.saturating_mul(2)).map(|ticks| tick.saturating_mul(ticks));
                let mut moves: Vec<_> =
                    times.filter_map(|by| self.kit.advance(model, case, by)).collect();
                // A tick may span both a bound and the deadline that meets it too late.
                let late = Self::until_late(here).filter(|&late| due.is_some_and(|due| late < due));
                if let Some(late) = late {
                    moves.extend(
                        self.kit.advance(model, case, late).filter(|it| elapsed(it) == late),
                    );
                }
                moves
            }
        };
        let mut moves: Vec<_> = to_deadline.into_iter().chain(others).collect();
        moves.dedup_by_key(|sent| elapsed(sent));
        moves
    }

    /// The shortest time that takes an open obligation past its bound.
    fn until_late(here: &Position<C>) -> Option<Duration> {
        let left = |(monitor, property): (&Monitor, &Property)| match (*monitor, property.within) {
            (Monitor::Open(age), Some(Within::Time(bound))) => bound.checked_sub(duration(age)),
            _ => None,
        };
        let left = here.monitors.iter().zip(C::SCHEMA.properties).filter_map(left).min()?;
        Some(duration((left.as_millis() + 1) * MILLISECOND.as_nanos()))
    }

    /// Adds each `Advance` that crosses several deadlines, if a property can tell it from as many steps.
    pub fn leaps(&mut self, here: &Position<C>, case: usize, moves: &mut Vec<Move>) {
        let Some(first) = here.live.model.next_timer() else { return };
        let is_owed = |&nth: &usize| here.monitors[nth].is_open();
        let owed: Vec<_> = (0..here.monitors.len()).filter(is_owed).collect();
        // The ordinary steps come to the same panic, and by a way that can be retraced.
        if (self.reads_step || !owed.is_empty())
            && catch(|| self.look_ahead(here, (case, first), owed, moves)).is_err()
        {
            self.kit.interrupted();
        }
    }

    /// Follows the timers until they end or repeat. A property that reads the step can tell any leap.
    /// Another can tell only one that passes over what it is `owed`, and ends where that is gone.
    fn look_ahead(
        &mut self,
        here: &Position<C>,
        (case, first): (usize, Duration),
        mut owed: Vec<usize>,
        moves: &mut Vec<Move>,
    ) {
        // A leap costs as much as its deadlines, so taking every one costs their square.
        let most = if self.reads_step { 2 * self.max_values.isqrt() } else { self.max_values };
        let (mut model, mut effects, mut met) = (here.live.model.clone(), 0, HashSet::new());
        for crossed in 0..=most {
            let due = model.next_timer().filter(|_| self.reads_step || !owed.is_empty());
            let Some(lapse) = due.and_then(|due| C::lapse(due.max(MILLISECOND))) else { return };
            let mut key = vec![if self.reads_step { effects as u64 } else { 0 }];
            key.extend_from_slice(model.machine().view().active);
            hidden_state(model.machine().view(), Epoch::of(C::TABLE, C::SCHEMA), &mut key);
            if !met.insert((key, model.context().clone())) {
                return;
            } else if crossed == most {
                break;
            }
            effects += model.send(lapse).effects.len();
            let (by, before) = (model.now() - here.live.model.now(), owed.len());
            owed.retain(|&property| meets(&model, property));
            if crossed == 0 {
                continue;
            }
            let Some(leap) = self.kit.advance(&here.live, case, by) else { return };
            let allowed = elapsed::<C>(&leap);
            if allowed != by && self.pace == Pace::Deadlines {
                // What the `clock` forbids now, it may allow when the first deadline is nearer.
                self.seen.needs_ticks |= by - first < allowed;
            }
            if allowed < by {
                return;
            } else if self.reads_step || owed.len() < before {
                moves.push(leap);
            }
        }
        self.seen.crossed = Some(most);
    }
}

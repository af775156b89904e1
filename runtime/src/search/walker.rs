//! Makes one random move that the model allows.

use super::setbacks::setbacks;
use crate::generate::{Bias, How, Kit, Model, Move, Repair};
use crate::machine::{Table, View};

/// How many moves in a hundred are ones that the model refuses.
const REFUSALS: usize = 7;
/// How many draws may fail before the model is taken to have nothing to send.
const ATTEMPTS: usize = 400;

/// An event that loses this many steps of progress is rare in most styles.
const SETBACK: f64 = 3.0;

/// What is known in advance about one case.
struct Offer {
    /// The states that have a transition for its event.
    handled: Box<[u64]>,
    /// Those that take it whatever its fields.
    certain: Box<[u64]>,
    weight: Option<f64>,
    service: Option<usize>,
    advance: bool,
    refusable: bool,
    has_fields: bool,
    /// How many steps of progress it tends to lose.
    setback: f64,
    /// How often it has been played.
    played: f64,
    /// The style's multiplier.
    odds: f64,
    /// Its weight in the move being made.
    share: f64,
}

/// Sends the last few moves again and again.
#[derive(Clone, Copy, Default)]
pub(super) struct Laps {
    pub period: usize,
    pub left: usize,
    /// How many moves have been repeated so far.
    pub made: usize,
    /// Whether the fields are repeated too.
    exact: bool,
}

pub(super) struct Walker {
    offers: Box<[Offer]>,
    /// How many moves have been played.
    played: f64,
    pub refusals: bool,
    /// The moves of the run, and then those being tried.
    pub past: Vec<Move>,
    /// The active states before each of those moves, hashed.
    pub places: Vec<u64>,
    pub laps: Laps,
    /// How many moves in a hundred start laps.
    lapping: usize,
    /// How many moves in a hundred echo the values of an earlier one.
    echoing: usize,
}

fn overlap(a: &[u64], b: &[u64]) -> bool {
    let mut word = 0;
    while word < a.len() {
        if a[word] & b[word] != 0 {
            return true;
        }
        word += 1;
    }
    false
}

/// For each event, the states that handle it and those that always do.
fn handlers(table: &Table) -> Vec<[Box<[u64]>; 2]> {
    let none: Box<[u64]> = vec![0; table.states.len().div_ceil(64)].into();
    let mut masks = vec![[none.clone(), none]; table.events.len()];
    for (state, def) in table.states.iter().enumerate() {
        for handler in def.handlers {
            let conditional = table.transitions[handler.transition].conditional;
            for [handled, certain] in masks.iter_mut().take(handler.last + 1).skip(handler.first) {
                handled[state / 64] |= 1 << (state % 64);
                certain[state / 64] |= u64::from(!conditional) << (state % 64);
            }
        }
    }
    masks
}

impl Walker {
    pub fn new(kit: &Kit, refusals: bool) -> Self {
        let (masks, setbacks) = (handlers(kit.table), setbacks(kit.table));
        let offers = kit.schema.cases.iter().enumerate().map(|(index, case)| {
            let ([handled, certain], event) =
                (masks[case.event].clone(), &kit.table.events[case.event]);
            Offer {
                handled,
                certain,
                weight: kit.fixed_weight(index),
                service: event.service,
                advance: kit.table.advance == Some(case.event),
                refusable: event.refusable,
                has_fields: !case.fields.is_empty(),
                setback: setbacks[case.event],
                played: 0.0,
                odds: 1.0,
                share: 0.0,
            }
        });
        let (past, places, laps) = (Vec::new(), Vec::new(), Laps::default());
        Self {
            offers: offers.collect(),
            played: 0.0,
            refusals,
            past,
            places,
            laps,
            lapping: 0,
            echoing: 0,
        }
    }

    /// Forgets every move after the first `len`.
    pub fn rewind(&mut self, len: usize) {
        self.past.truncate(len);
        self.places.truncate(len);
    }

    pub fn record(&mut self, place: u64, sent: Move) {
        self.places.push(place);
        self.past.push(sent);
    }

    /// Counts a move that the system is given.
    pub fn count(&mut self, case: usize) {
        self.offers[case].played += 1.0;
        self.played += 1.0;
    }

    /// Takes up a new style. With `swarm`, some events become rare, though none impossible: it may
    /// be the only way to the others. One that is seldom played as it is, is seldom made rarer.
    pub fn restyle(&mut self, kit: &mut Kit, swarm: bool) {
        let rng = &mut kit.rng;
        let rare = if swarm { [0, 30, 50, 70][rng.below(4)] } else { 0 };
        let usual = 10.0 + self.played / self.offers.len() as f64;
        for offer in &mut self.offers {
            let share = ((10.0 + offer.played) / usual).min(1.2);
            offer.odds =
                if rare > 0 && rng.chance((rare as f64 * share) as usize) { 0.03 } else { 1.0 };
            if swarm && offer.setback >= SETBACK && rng.chance(95) {
                offer.odds /= offer.setback * offer.setback;
            }
        }
        if kit.bias == Bias::Pointed {
            self.lapping = if swarm { [0, 0, 5, 15][rng.below(4)] } else { 0 };
            self.echoing = [10, 40, 60, 90][rng.below(4)];
            kit.palette.percent = if rng.chance(50) { 90 } else { 0 };
            kit.palette.breadth = rng.next();
        }
    }

    /// Leaves only the weights to decide.
    pub fn drop_style(&mut self, kit: &mut Kit) {
        self.offers.iter_mut().for_each(|offer| offer.odds = 1.0);
        (self.laps, self.lapping, self.echoing, kit.palette.percent) = (Laps::default(), 0, 0, 0);
    }

    /// `None` if there is nothing to send.
    pub fn choose(&mut self, kit: &mut Kit, model: &dyn Model, place: u64) -> Option<Move> {
        let view = model.view();
        if self.laps.left == 0 && self.lapping > 0 && kit.rng.chance(self.lapping) {
            self.start_laps(kit, place);
        }
        if self.laps.left > 0
            && let Some(sent) = self.lap(kit, model)
        {
            return Some(sent);
        }
        self.laps = Laps { period: 0, left: 0, made: 0, exact: false };
        if self.refusals
            && (view.core.done || kit.rng.chance(REFUSALS))
            && let Some(sent) = self.refused(kit, model, view)
        {
            return Some(sent);
        }
        match self.accepted(kit, model, view) {
            None if self.refusals => (0..ATTEMPTS / 8).find_map(|_| self.refused(kit, model, view)),
            sent => sent,
        }
    }

    /// Repeats the moves since the model was last in these states, or since the time before.
    fn start_laps(&mut self, kit: &mut Kit, place: u64) {
        let recent = self.places.iter().rev().take(12).enumerate();
        let periods = recent.filter(|&(_, &was)| was == place).map(|(back, _)| back + 1);
        let period = periods.take(1 + kit.rng.skewed(4)).last();
        if let Some(period) = period {
            let longest = if kit.rng.chance(10) { 300 } else { 24 };
            let left = period * (1 + kit.rng.below(longest));
            self.laps = Laps { period, left, made: 0, exact: kit.rng.chance(30) };
        }
    }

    fn lap(&mut self, kit: &mut Kit, model: &dyn Model) -> Option<Move> {
        let earlier = &self.past[self.past.len().checked_sub(self.laps.period)?];
        let (offer, case) = (&self.offers[earlier.case], earlier.case);
        if offer.weight.unwrap_or_else(|| kit.weight(model, case)) == 0.0 {
            return None;
        }
        let sent = if self.laps.exact || offer.advance || !offer.has_fields {
            kit.again(model, earlier, Repair::Repeat, false).ok()?
        } else {
            let fresh = self.try_case(kit, model, case);
            fresh.or_else(|| kit.again(model, earlier, Repair::Repeat, false).ok())?
        };
        self.laps.left -= 1;
        self.laps.made += 1;
        Some(sent)
    }

    fn draw(&self, kit: &mut Kit, model: &dyn Model, case: usize, age: u32) -> Option<Move> {
        let (past, mut echo) = (self.past.as_slice(), None);
        if self.echoing > 0 && self.offers[case].has_fields && kit.rng.chance(self.echoing) {
            // Recent moves are the likeliest, and one with no fields has nothing to echo.
            let mut index = past.len().saturating_sub(kit.rng.skewed(past.len().min(16)));
            let oldest = index.saturating_sub(8);
            while index > oldest && echo.is_none() {
                index -= 1;
                if self.offers[past[index].case].has_fields {
                    echo = Some(&*past[index]);
                }
            }
        }
        match kit.draw(model, case, age, How::Fresh { echo, past }) {
            Ok(sent) => Some(sent),
            Err(_) => None,
        }
    }

    /// One draw of a case, if the model accepts it.
    pub fn try_case(&self, kit: &mut Kit, model: &dyn Model, case: usize) -> Option<Move> {
        let Some(sent) = self.draw(kit, model, case, 0) else { return None };
        if self.is_certain(model.view(), case) || kit.accepts(model, &sent) {
            Some(sent)
        } else {
            None
        }
    }

    fn is_certain(&self, view: View<'_>, case: usize) -> bool {
        let offer = &self.offers[case];
        offer.advance
            || !view.core.done
                && overlap(&offer.certain, view.active)
                && !matches!(offer.service, Some(service) if !view.services[service].awaits(0))
    }

    fn accepted(&mut self, kit: &mut Kit, model: &dyn Model, view: View<'_>) -> Option<Move> {
        let (mut total, mut case) = (0.0, 0);
        while case < self.offers.len() {
            let offer = &mut self.offers[case];
            offer.share = 0.0;
            if offer.advance || !view.core.done && overlap(&offer.handled, view.active) {
                let weight =
                    if let Some(weight) = offer.weight { weight } else { kit.weight(model, case) };
                // Time that no timer waits for seldom shows anything.
                let idle =
                    offer.advance && !kit.table.reads_clock && view.until_next_timer().is_none();
                offer.share = weight * offer.odds * if idle { 0.25 } else { 1.0 };
                total += offer.share;
            }
            case += 1;
        }
        let mut attempts = ATTEMPTS;
        while attempts > 0 && total > 0.0 {
            let case = self.spin(kit.rng.unit() * total);
            if let Some(sent) = self.try_case(kit, model, case) {
                return Some(sent);
            }
            // Other values may do where these did not.
            let offer = &mut self.offers[case];
            offer.share *= if offer.has_fields { 0.6 } else { 0.0 };
            total = 0.0;
            each!(offer in &*self.offers => { total += offer.share });
            attempts -= 1;
        }
        None
    }

    /// The case whose share holds `point`.
    fn spin(&self, mut point: f64) -> usize {
        let (mut case, mut last) = (0, 0);
        // No early exit: where it would come is random, which costs more than going on.
        while case < self.offers.len() {
            let share = self.offers[case].share;
            last = if (share > 0.0) & (point >= 0.0) { case } else { last };
            point -= share;
            case += 1;
        }
        last
    }

    /// A few tries at a move that the model refuses.
    fn refused(&mut self, kit: &mut Kit, model: &dyn Model, view: View<'_>) -> Option<Move> {
        let mut total = 0.0;
        for case in 0..self.offers.len() {
            let offer = &self.offers[case];
            let mut share = match offer.service {
                _ if !offer.refusable => 0.0,
                // A late outcome is a refusal that systems often get wrong.
                Some(service) if view.services[service].late() != 0 => 4.0,
                Some(service) if !view.services[service].awaits(0) => 0.0,
                _ if self.is_certain(view, case) => 0.0,
                _ => 1.0,
            };
            if share > 0.0 {
                share *= offer.weight.unwrap_or_else(|| kit.weight(model, case));
            }
            self.offers[case].share = share;
            total += share;
        }
        (0..if total > 0.0 { 4 } else { 0 }).find_map(|_| {
            let case = self.spin(kit.rng.unit() * total);
            let mut late =
                self.offers[case].service.map_or(0, |service| view.services[service].late());
            for _ in 0..kit.rng.skewed(late.count_ones() as usize) {
                late &= late - 1;
            }
            let sent = self.draw(kit, model, case, late.trailing_zeros() % 64)?;
            (!kit.accepts(model, &sent)).then_some(sent)
        })
    }
}

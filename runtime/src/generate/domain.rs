//! Lists what a case can be in one model: all of it where that is little, and otherwise a sample.
//!
//! A draw records the bounds of each field, so the next field's values are found by drawing with the
//! earlier fields fixed.

use std::rc::Rc;
use std::time::Duration;

use super::{Choice, Field, Grown, How, Kit, Model, Move, Reads, Rng, mix, mix_text};

/// Draws with these choices. Returns the choices that were made, even if the draw then failed.
type Attempt<'a, T> = dyn FnMut(&mut Kit, &[Choice]) -> (Option<T>, Vec<Choice>) + 'a;

/// A model that has not started, and the choices of its inputs.
pub(crate) type Opening = (Box<dyn Model>, Vec<Choice>);

/// How much of a domain to list.
#[derive(Clone, Copy)]
pub(crate) struct Breadth {
    /// A field with no more values than this is listed whole.
    pub field: usize,
    /// The most combinations of one case's fields.
    pub case: usize,
    /// How many values of a larger field are drawn at random, besides its notable ones.
    pub samples: usize,
    pub seed: u64,
}

pub(crate) struct Domain {
    breadth: Breadth,
    /// By site: the values of a strategy, which are costly to make again.
    grown: Vec<Vec<Choice>>,
    /// By case: its moves, if they are the same in every model.
    constant: Vec<Option<Rc<[Move]>>>,
    /// Takes turns among the values of a field when there is no room for them all.
    turn: usize,
    /// The fields that have been sampled, as `Event.field`.
    pub sampled: Vec<String>,
}

impl Domain {
    pub fn new(kit: &Kit, breadth: Breadth) -> Self {
        Self {
            breadth,
            grown: vec![Vec::new(); kit.schema.sites],
            constant: vec![None; kit.schema.cases.len()],
            turn: 0,
            sampled: Vec::new(),
        }
    }

    pub fn starts(&mut self, kit: &mut Kit) -> Vec<Opening> {
        let fields = kit.inputs();
        self.list(kit, "", fields, &mut |kit, choices| {
            kit.handles = 0;
            match kit.begin(How::nearest(choices)) {
                Ok((model, made)) => (Some((model, made.clone())), made),
                Err(_) => (None, kit.interrupted_inputs()),
            }
        })
    }

    /// The moves that honour `in` and `when`, after `handles` fresh handles. The model may refuse them.
    pub fn moves(
        &mut self,
        kit: &mut Kit,
        model: &dyn Model,
        case: usize,
        handles: u32,
    ) -> Rc<[Move]> {
        self.moves_aged(kit, model, (case, 0), handles)
    }

    /// The same, for an outcome that answers the start `age` before the latest.
    pub fn moves_aged(
        &mut self,
        kit: &mut Kit,
        model: &dyn Model,
        (case, age): (usize, u32),
        handles: u32,
    ) -> Rc<[Move]> {
        if let Some(moves) = &self.constant[case] {
            return Rc::clone(moves);
        }
        let (def, name) = (&kit.schema.cases[case], kit.case_name(case) + ".");
        let moves = self.list(kit, &name, def.fields, &mut |kit, choices| {
            kit.handles = handles;
            kit.rejected.clear();
            match kit.draw(model, case, age, How::nearest(choices)) {
                Ok(sent) => (Some(Rc::clone(&sent)), sent.choices.clone()),
                Err(_) => (None, std::mem::take(&mut kit.rejected)),
            }
        });
        let moves: Rc<[Move]> = moves.into();
        let constant = kit.schema.reading.cases[case] == Reads::Nothing
            && kit.table.events[def.event].service.is_none()
            && !kit.overrides.any_generator
            && kit.overrides.whens.is_empty()
            && def
                .fields
                .iter()
                .all(|field| (field.type_id)() != std::any::TypeId::of::<crate::Handle>());
        self.constant[case] = constant.then(|| Rc::clone(&moves));
        moves
    }

    fn list<T>(
        &mut self,
        kit: &mut Kit,
        owner: &str,
        fields: &[Field],
        attempt: &mut Attempt<'_, T>,
    ) -> Vec<T> {
        self.turn = 0;
        let mut found = Vec::new();
        let mut pending = vec![(Vec::new(), self.breadth.case)];
        while let Some((mut choices, room)) = pending.pop() {
            let fixed = choices.len();
            let rest = fields[fixed..].iter().map(|field| self.grown[field.site].first().cloned());
            choices.extend(rest.map(|grown| grown.unwrap_or(Choice::int(0))));
            let (drawn, made) = attempt(kit, &choices);
            self.remember(fields, &made);
            choices.truncate(fixed);
            let (Some(field), Some(probe)) = (fields.get(fixed), made.get(fixed)) else {
                found.extend(drawn);
                continue;
            };
            let values = self.values(kit, owner, field, probe, room);
            let room = (room / values.len()).max(1);
            let extended = |value| (choices.iter().cloned().chain([value]).collect(), room);
            pending.extend(values.into_iter().rev().map(extended));
        }
        found
    }

    /// Keeps the values that a strategy has given, in place of their recipes.
    fn remember(&mut self, fields: &[Field], made: &[Choice]) {
        for (field, choice) in fields.iter().zip(made) {
            let Choice::Grown(new) = choice else { continue };
            for known in &mut self.grown[field.site] {
                if matches!(known, Choice::Grown(old) if old.seed == new.seed && old.site.is_none())
                    && new.site.is_some()
                {
                    *known = choice.clone();
                }
            }
        }
    }

    /// What to try for a field, given one choice that it made. There is at least one, and at most `room`.
    fn values(
        &mut self,
        kit: &Kit,
        owner: &str,
        field: &Field,
        probe: &Choice,
        room: usize,
    ) -> Vec<Choice> {
        let (lo, hi, choose): (_, _, fn(i128) -> Choice) = match *probe {
            Choice::Int { lo, hi, .. } => (lo, hi, Choice::int),
            Choice::Pick { len, .. } => (0, len as i128 - 1, |index| Choice::nth(index as usize)),
            Choice::Grown(_) => (i128::MIN, i128::MAX, Choice::int),
            _ => return vec![probe.clone()],
        };
        if hi.abs_diff(lo) < self.breadth.field.min(room) as u128 {
            return (lo..=hi).map(choose).collect();
        }
        // A stream for each field, so that a new event leaves the others' samples as they were.
        let name = format!("{owner}{}", field.name);
        let mut rng = Rng::new(mix(self.breadth.seed, mix_text(&name)));
        if !self.sampled.contains(&name) {
            self.sampled.push(name);
        }
        let samples = 0..self.breadth.samples;
        let mut values: Vec<Choice> = if let Choice::Grown(_) = probe {
            let known = &mut self.grown[field.site];
            if known.is_empty() {
                let recipes = samples.map(|_| Grown::new(rng.next(), Vec::new()));
                let recipes = [Grown::simplest(0)].into_iter().chain(recipes);
                known.extend(recipes.map(|recipe| Choice::Grown(Rc::new(recipe))));
            }
            known.clone()
        } else {
            let beside = |&n: &i128| [n, n.saturating_sub(1), n.saturating_add(1)];
            let mut numbers = vec![Choice::origin(lo, hi), lo, hi];
            numbers.extend(kit.constants.iter().flat_map(beside));
            numbers.extend(samples.map(|_| rng.between(lo, hi)));
            let mut seen = std::collections::HashSet::new();
            numbers.retain(|n| (lo..=hi).contains(n) && seen.insert(*n));
            numbers.into_iter().map(choose).collect()
        };
        if values.len() > room {
            let by = self.turn % values.len();
            values.rotate_left(by);
            values.truncate(room);
            self.turn += room;
        }
        values
    }
}

impl Kit {
    /// Whether the case is `Advance`.
    pub fn is_advance(&self, case: usize) -> bool {
        self.table.advance == Some(self.schema.cases[case].event)
    }

    /// The `Advance` nearest to `by` that the chart's `clock` allows.
    pub fn advance(&mut self, model: &dyn Model, case: usize, by: Duration) -> Option<Move> {
        let choices = &[Choice::Given(Rc::new(by))];
        self.draw(model, case, 0, How::nearest(choices)).ok()
    }

    /// The times that the chart's code mentions.
    pub fn notable_times(&self) -> impl Iterator<Item = Duration> {
        self.delays
            .iter()
            .filter_map(|&millis| Some(Duration::from_millis(millis.try_into().ok()?)))
    }

    /// Whether the chart's code, its properties or a child's can tell the time.
    pub fn reads_clock(&self) -> bool {
        self.schema.reading.clock
            || matches!(self.schema.children, [_, ..])
                && self.schema.descendants().iter().any(|kin| kin.schema.reading.clock)
    }

    /// Whether an active state has a transition for the event, whatever its guard.
    pub fn handles_event(&self, model: &dyn Model, event: usize) -> bool {
        let scope = model.view().scope();
        let mut state = 0;
        each!(def in self.table.states => {
            each!(handler in def.handlers => {
                if handler.first <= event && event <= handler.last && scope.is(state) {
                    return true;
                }
            });
            state += 1;
        });
        self.table.is_rejection(event)
    }

    /// Whether it is certain that nothing can change the model any more.
    pub fn is_dead_end(&mut self, model: &dyn Model) -> bool {
        if model.view().until_next_timer().is_some()
            || self.reads_clock()
            || self.schema.observed.iter().any(|observed| self.handles_event(model, observed.event))
        {
            return false;
        }
        let mut domain = Domain::new(self, Breadth { field: 256, case: 256, samples: 0, seed: 0 });
        let (handles, simplest) = (self.handles, How::nearest(&[]));
        let alive = (0..self.schema.cases.len()).any(|case| {
            !self.is_advance(case) && self.handles_event(model, self.schema.cases[case].event) && {
                if self.draw(model, case, 0, simplest).is_ok_and(|sent| self.accepts(model, &sent))
                {
                    return true;
                }
                let moves = domain.moves(self, model, case, handles);
                !domain.sampled.is_empty() || moves.iter().any(|sent| self.accepts(model, sent))
            }
        });
        self.handles = handles;
        !alive
    }
}

impl Choice {
    /// How many fresh handles there are after these choices, if there were `before`.
    pub fn handles_after(choices: &[Self], mut before: u32) -> u32 {
        each!(choice in choices => {
            if let Self::Handle(number) = choice {
                before = before.max(number.saturating_add(1));
            }
        });
        before
    }
}

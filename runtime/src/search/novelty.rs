//! Scores a step by how seldom the campaign has seen anything like it.
//!
//! A step has a few features, each a hash. Their counts are kept in a table of fixed size, so a long
//! campaign takes no more memory than a short one.

use super::walker::Laps;
use crate::generate::{Choice, FieldSketch, Kit, Model, Move, Sketch, Summary, mix};
use crate::machine::Mark;

const SLOTS: usize = 1 << 16;

/// A kind of feature: a number that keeps it apart from the others, and what a new one is worth.
/// The kinds that have few features weigh more, so that they are used up first.
type Kind = (u64, f32);

const TRANSITION: Kind = (0, 3.0);
/// An *act* is an event with the transitions it took, the guards it failed and the states it entered.
const ACT: Kind = (1, 2.0);
const ACT_IN_STATES: Kind = (2, 2.0);
/// Shared out among the fields.
const ACT_WITH_FIELD: Kind = (3, 3.0);
const ACT_BETWEEN_MODELS: Kind = (4, 2.0);
const ACT_WITH_VALUES: Kind = (5, 1.0);
const FIELD_SHAPE: Kind = (6, 3.0);
const EDGE: Kind = (7, 5.0);
const CANCELLED_DEADLINE: Kind = (8, 3.0);
const SEQUENCE: Kind = (9, 1.0);
/// A sequence, and which of its values are equal.
const SEQUENCE_ALIKE: Kind = (10, 1.0);
const LAP: Kind = (11, 1.0);
/// A length or a counter, one more or less than before.
const SIZE: Kind = (12, 6.0);
/// How a field was last written, and the states that the model has since got to.
const CARRIED: Kind = (13, 3.0);

/// What the features of a step need to know of the steps before it.
#[derive(Clone, Default)]
pub(super) struct Trail {
    model: Summary,
    fields: Vec<FieldSketch>,
    /// For each field, the steps that led up to its last change.
    writers: Vec<u64>,
    /// The last steps that changed something, latest first.
    recent: [u64; 3],
    /// How the fields of those steps related to the fields before them.
    likeness: [u64; 2],
    /// When the next timer is due.
    deadline: Option<u128>,
    /// The deadline of the last timer to be cancelled, while it lies ahead, and the step that did it.
    /// The system may not have cancelled its own.
    ghost: Option<(u128, u64)>,
}

pub(super) struct Novelty {
    counts: Box<[u8]>,
    worth: Box<[f32]>,
    /// The slots counted for the segment being tried.
    pub counted: Vec<u16>,
    sketch: Sketch,
    /// The fields as they were before the step being scored.
    fields_before: Vec<FieldSketch>,
    /// Whether this run should go deep, and so values growth for its own sake.
    pub deep: bool,
}

/// One step taken on a model.
pub(super) struct Taken<'a> {
    pub model: &'a dyn Model,
    pub sent: &'a Move,
    pub marks: &'a [Mark],
    /// The moves before it.
    pub past: &'a [Move],
    pub laps: Laps,
    /// If one of its numbers is at an edge of the model's behaviour, a hash of that edge.
    pub edge: Option<u64>,
}

impl Novelty {
    pub fn new() -> Self {
        // Whole-number arithmetic, so that every platform scores alike.
        let worth =
            (1..=256_u32).map(|seen| 256.0 / (seen * (seen << 16).isqrt()) as f32).collect();
        Self {
            counts: vec![0; SLOTS].into(),
            worth,
            counted: Vec::new(),
            sketch: Sketch::default(),
            fields_before: Vec::new(),
            deep: false,
        }
    }

    /// Takes back what was counted for the segment being tried.
    pub fn forget(&mut self) {
        each!(slot in self.counted.as_slice() => { self.counts[*slot as usize] -= 1 });
    }

    /// Counts a segment that will be played.
    pub fn commit(&mut self, slots: &[u16]) {
        each!(slot in slots => {
            let count = &mut self.counts[*slot as usize];
            *count += (*count < 200) as u8;
        });
    }

    #[inline]
    fn see(&mut self, (kind, weight): Kind, feature: u64) -> f32 {
        let slot = mix(feature, kind) as usize % SLOTS;
        let count = self.counts[slot];
        if count < u8::MAX {
            self.counts[slot] = count + 1;
            self.counted.push(slot as u16);
        }
        weight * self.worth[count as usize]
    }

    /// Reads the model into the trail.
    pub fn locate(&mut self, trail: &mut Trail, model: &dyn Model) {
        std::mem::swap(&mut self.fields_before, &mut trail.fields);
        trail.model = self.sketch.read(model);
        let view = model.view();
        trail.deadline = match view.until_next_timer() {
            Some(left) => Some(view.core.now + left),
            None => None,
        };
        trail.fields.clone_from(&self.sketch.fields);
        trail.writers.resize(trail.fields.len(), 0);
    }

    pub fn score(&mut self, kit: &Kit, trail: &mut Trail, step: &Taken<'_>) -> f32 {
        let (mut score, mut act) = (0.0, mix(step.sent.case as u64, (step.sent.age > 0) as u64));
        each!(mark in step.marks => {
            match *mark {
                Mark::Took(transition) => {
                    act = mix(act, transition as u64);
                    score += self.see(TRANSITION, transition as u64);
                }
                Mark::Blocked(transition) => act = mix(act, !(transition as u64)),
                Mark::Entered(state) => act = mix(act, state as u64),
                _ => {}
            }
        });
        score += self.see(ACT, act) + self.see(ACT_IN_STATES, mix(act, trail.model.place));
        score += self.see_fields(ACT_WITH_FIELD, trail, act) / trail.fields.len().max(1) as f32;
        if let Some(edge) = step.edge {
            score += self.see(EDGE, edge);
        }

        let (before, deadline) = (trail.model, trail.deadline);
        self.locate(trail, step.model);
        let now = step.model.view().core.now;
        score +=
            self.see_fields(FIELD_SHAPE, trail, 0) + self.see_ghost(trail, (deadline, now), act);
        let changed = trail.model.exact != before.exact;
        let on_the_brink = matches!(trail.deadline, Some(due) if due - now <= 1_000_000);
        act = mix(
            act,
            changed as u64 + (trail.model.shape != before.shape) as u64 + 4 * on_the_brink as u64,
        );
        score += self.see(ACT_BETWEEN_MODELS, mix(mix(before.shape, act), trail.model.shape));

        let (class, likeness) = classify(kit, step);
        let pair = mix(trail.recent[0], act);
        let triple = mix(pair, trail.recent[1]);
        score += self.see(ACT_WITH_VALUES, mix(act, class))
            + self.see(SEQUENCE, pair)
            + self.see(SEQUENCE, triple);
        if likeness != 0 {
            let both = mix(likeness, trail.likeness[0]);
            score += self.see(SEQUENCE_ALIKE, mix(pair, likeness))
                + self.see(SEQUENCE_ALIKE, mix(triple, both)) / 2.0;
            if !changed {
                // Reading back is what shows the harm that a longer sequence has done.
                score += self.see(
                    SEQUENCE_ALIKE,
                    mix(mix(triple, trail.recent[2]), mix(both, trail.likeness[1])),
                );
            }
        }
        score += self.see_writes(trail, mix(triple, likeness));
        if changed {
            if step.laps.made > 0 {
                let lap = step.laps.made / step.laps.period;
                score += self.see(LAP, mix(mix(act, step.laps.period as u64), lap as u64));
            }
            trail.recent = [act, trail.recent[0], trail.recent[1]];
            trail.likeness = [likeness, trail.likeness[0]];
        }
        score
    }

    fn see_fields(&mut self, kind: Kind, trail: &Trail, mut with: u64) -> f32 {
        let mut score = 0.0;
        each!(field in trail.fields.as_slice() => {
            with = mix(with, 1);
            score += self.see(kind, mix(with, field.shape));
        });
        score
    }

    /// Scores growth, and carrying what was written to each field into each configuration.
    fn see_writes(&mut self, trail: &mut Trail, sequence: u64) -> f32 {
        let (mut score, mut index) = (0.0, 0);
        let (writers, fields) = (trail.writers.as_mut_slice(), trail.fields.as_slice());
        each!(field in fields => {
            let (before, name) = (self.fields_before[index], index as u64);
            if field.exact != before.exact {
                writers[index] = sequence;
                if self.deep && field.size.abs_diff(before.size) == 1 && field.size > 8 {
                    score += self.see(SIZE, mix(mix(name, field.size), (field.size > before.size) as u64));
                }
            } else {
                score += self.see(CARRIED, mix(mix(name, writers[index]), trail.model.place)) / fields.len() as f32;
            }
            index += 1;
        });
        score
    }

    /// Scores passing the deadline of a cancelled timer. `deadline` was the next before this step.
    fn see_ghost(
        &mut self,
        trail: &mut Trail,
        (deadline, now): (Option<u128>, u128),
        act: u64,
    ) -> f32 {
        let mut score = 0.0;
        if let Some((due, cause)) = trail.ghost
            && due <= now
        {
            // One of the model's own timers may hide it by firing too.
            let quiet = trail.deadline == deadline;
            score = self.see(CANCELLED_DEADLINE, mix(mix(cause, trail.model.place), quiet as u64));
            trail.ghost = None;
        }
        if let Some(due) = deadline
            && due > now
            && !matches!(trail.deadline, Some(next) if next <= due)
        {
            trail.ghost = Some((due, act));
        }
        score
    }
}

/// What kind of value each field has, and which of the last moves had the same.
fn classify(kit: &Kit, step: &Taken<'_>) -> (u64, u64) {
    let fields = kit.schema.cases[step.sent.case].fields;
    let (mut class, mut likeness, mut nth) = (0, 0, 0);
    each!(choice in step.sent.choices.as_slice() => {
        class = mix(class, match *choice {
            Choice::Int { value, lo, .. } if value == lo => 1,
            Choice::Int { value, hi, .. } if value == hi => 2,
            Choice::Int { value, lo, hi } if hi.abs_diff(lo) > 16 => kit.landmark(value),
            Choice::Pick { index, len, .. } if len <= 8 => index as u64,
            _ => 0,
        });
        let (mut back, mut same) = (0, 0);
        while back < 4 && back < step.past.len() {
            back += 1;
            let earlier = &step.past[step.past.len() - back];
            let mut at = 0;
            each!(other in kit.schema.cases[earlier.case].fields => {
                if other.kin == fields[nth].kin && same == 0 && equal(&earlier.choices[at], choice) {
                    same = 1 + (back > 1) as u64;
                }
                at += 1;
            });
        }
        likeness = likeness << 2 | same;
        nth += 1;
    });
    (class, likeness)
}

fn equal(a: &Choice, b: &Choice) -> bool {
    match (a, b) {
        (Choice::Int { value: a, .. }, Choice::Int { value: b, .. }) => *a == *b,
        (Choice::Pick { index: a, .. }, Choice::Pick { index: b, .. }) => *a == *b,
        (Choice::Grown(a), Choice::Grown(b)) => a.seed == b.seed,
        _ => false,
    }
}

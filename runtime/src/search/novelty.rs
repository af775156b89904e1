//! Scores a step by how seldom the campaign has seen anything like it.
//!
//! A step has a few features, each a hash. Their counts are kept in a table of fixed size, so a long
//! campaign takes no more memory than a short one.

use super::walker::Laps;
use crate::generate::{Choice, Kit, Model, Move, Sketch, Summary, mix};
use crate::machine::Mark;

const SLOTS: usize = 1 << 16;

/// What the features of a step need to know of the steps before it.
#[derive(Clone, Default)]
pub(super) struct Trail {
    model: Summary,
    shapes: Vec<u64>,
    /// The last steps that changed something, latest first.
    recent: [u64; 3],
    /// How the fields of those steps related to the fields before them.
    likeness: [u64; 2],
}

pub(super) struct Novelty {
    counts: Box<[u8]>,
    worth: Box<[f32]>,
    /// The slots counted for the segment being tried.
    pub counted: Vec<u16>,
    pub sketch: Sketch,
}

/// One step taken on a model.
pub(super) struct Taken<'a> {
    pub model: &'a dyn Model,
    pub sent: &'a Move,
    pub marks: &'a [Mark],
    /// The moves before it.
    pub past: &'a [Move],
    pub laps: Laps,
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
    fn see(&mut self, kind: u64, feature: u64) -> f32 {
        let slot = mix(feature, kind) as usize % SLOTS;
        let count = self.counts[slot];
        if count < u8::MAX {
            self.counts[slot] = count + 1;
            self.counted.push(slot as u16);
        }
        self.worth[count as usize]
    }

    /// Reads the model into the trail.
    pub fn locate(&mut self, trail: &mut Trail, model: &dyn Model) {
        trail.model = self.sketch.read(model);
        trail.shapes.clear();
        each!(field in self.sketch.fields.as_slice() => { trail.shapes.push(field.shape) });
    }

    pub fn score(&mut self, kit: &Kit, trail: &mut Trail, step: &Taken<'_>) -> f32 {
        let mut score = 0.0;
        let mut act = step.sent.case as u64;
        each!(mark in step.marks => {
            match *mark {
                Mark::Took(transition) => {
                    act = mix(act, transition as u64);
                    score += 3.0 * self.see(0, transition as u64);
                }
                Mark::Blocked(transition) => act = mix(act, !(transition as u64)),
                Mark::Entered(_) | Mark::Raised(_) => {}
            }
        });
        act = mix(act, (step.sent.age > 0) as u64);

        let (mut index, fields) = (0, trail.shapes.len() as f32);
        each!(shape in trail.shapes.as_slice() => {
            score += self.see(mix(index, 1), mix(*shape, act)) / fields;
            index += 1;
        });
        let (from, exact) = (trail.model.shape, trail.model.exact);
        self.locate(trail, step.model);
        let changed = trail.model.exact != exact;
        act = mix(act, changed as u64 + (trail.model.shape != from) as u64);
        score += self.see(2, mix(mix(from, act), trail.model.shape));

        let (class, likeness) = classify(kit, step);
        score += self.see(3, mix(act, class));
        let pair = mix(trail.recent[0], act);
        let triple = mix(pair, trail.recent[1]);
        score += self.see(4, pair) + self.see(5, triple);
        if likeness != 0 {
            score += self.see(6, mix(pair, likeness));
            score += 0.5 * self.see(7, mix(triple, mix(likeness, trail.likeness[0])));
        }
        if step.laps.made > 0 && changed {
            let lap = (step.laps.made / step.laps.period) as u64;
            score += self.see(8, mix(mix(act, step.laps.period as u64), lap));
        }
        if changed {
            trail.recent = [act, trail.recent[0], trail.recent[1]];
            trail.likeness = [likeness, trail.likeness[0]];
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

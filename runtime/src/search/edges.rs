//! Finds the values at which the model changes its mind, such as a withdrawal of exactly the balance
//! or a payload of exactly one segment. The chart need not mention the number: it is found by bisection.

use crate::generate::{Choice, Kit, Model, Move, MoveData, Repair, behaviour};

/// A range this narrow is covered by plain drawing.
const NARROW: u128 = 16;

pub(super) struct Edges {
    /// By site: how many searches in a row have found nothing.
    misses: Box<[usize]>,
    /// Model steps used since this was last cleared.
    pub spent: usize,
}

impl Edges {
    pub fn new(kit: &Kit) -> Self {
        Self { misses: vec![0; kit.schema.sites].into(), spent: 0 }
    }

    /// Now and then moves one number of `sent` to an edge, and then also gives a hash of that edge.
    pub fn sharpen(
        &mut self,
        kit: &mut Kit,
        model: &dyn Model,
        sent: Move,
        refusals: bool,
    ) -> (Move, Option<u64>) {
        let (case, choices) = (&kit.schema.cases[sent.case], sent.choices.as_slice());
        if choices.len() == 0 || matches!(kit.table.advance, Some(advance) if advance == case.event)
        {
            return (sent, None);
        }
        let nth = kit.rng.below(choices.len());
        let misses = self.misses[case.fields[nth].site];
        match choices[nth] {
            Choice::Int { value, lo, hi }
                if hi.abs_diff(lo) > NARROW && kit.rng.below(6 + misses * misses) == 0 =>
            {
                let edge = self.search(kit, model, (&sent, nth, refusals), value, [lo, hi]);
                self.misses[case.fields[nth].site] =
                    if edge.is_some() { 0 } else { (misses + 1).min(30) };
                edge.map_or((sent, None), |(sent, edge)| (sent, Some(edge)))
            }
            _ => (sent, None),
        }
    }

    fn search(
        &mut self,
        kit: &mut Kit,
        model: &dyn Model,
        (sent, nth, refusals): (&Move, usize, bool),
        mut near: i128,
        ends: [i128; 2],
    ) -> Option<(Move, u64)> {
        let (mut far, beyond) = (ends[kit.rng.below(2)], kit.rng.chance(50));
        let mut at = |value: i128| {
            self.spent += 1;
            let mut choices = sent.choices.clone();
            choices[nth] = Choice::int(value);
            let request = MoveData::request(sent.case, sent.age, choices);
            let sent = kit.again(model, &request, Repair::Nearest, refusals).ok()?;
            Some((kit.trying(&sent, || behaviour(model, &sent)), sent))
        };
        let kind = |tried: &Option<(u64, Move)>| tried.as_ref().map(|(kind, _)| *kind);
        let mut inside = at(near);
        let mut outside = Some(at(far)).filter(|far| kind(far) != kind(&inside))?;
        // If every value does something else, as when the reply repeats it, none is special.
        if kind(&at(near + far.cmp(&near) as i128)) != kind(&inside) {
            return None;
        }
        while near.abs_diff(far) > 1 {
            // An edge in a very wide range is likeliest among the small numbers.
            let (small, large) =
                if near.unsigned_abs() < far.unsigned_abs() { (near, far) } else { (far, near) };
            let digits = large.unsigned_abs().ilog2() - small.unsigned_abs().max(1).ilog2();
            let middle = if digits > 4 { large >> (digits / 2) } else { near.midpoint(far) };
            let tried = at(middle);
            if kind(&tried) == kind(&inside) {
                (near, inside) = (middle, tried);
            } else {
                (far, outside) = (middle, tried);
            }
        }
        let side = (near < far) as u64;
        match (inside, outside) {
            (_, Some((kind, sent))) if beyond => Some((sent, kind ^ side ^ 1)),
            (inside, _) => inside.map(|(kind, sent)| (sent, kind ^ side)),
        }
    }
}

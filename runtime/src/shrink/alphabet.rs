//! The moves that shrinking may bring in: a few simple ones of each case.

use std::collections::HashSet;

use super::Gate;
use super::rehearsal::Trial;
use super::values::{moved, position};
use crate::generate::{Choice, Model, MoveData};

/// The most values that a field is given, besides those that the script has.
const SMALL: usize = 8;

impl Gate<'_, '_> {
    /// The simplest move of a case, if the model accepts it.
    pub fn simplest(&mut self, model: &dyn Model, case: usize) -> Option<Trial> {
        let kit = self.kit();
        let timer = model
            .view()
            .until_next_timer()
            .filter(|_| kit.table.advance == Some(kit.schema.cases[case].event));
        let choices =
            timer.map(|nanos| Choice::int(nanos.div_ceil(1_000_000) as i128)).into_iter().collect();
        Trial::new(kit, model, &MoveData::request(case, 0, choices))
    }

    /// The moves that differ from `simplest` in one field: by up to `reach`, or by having a value that
    /// the script has in a field of that kin.
    pub fn variations(&mut self, model: &dyn Model, simplest: Trial, reach: usize) -> Vec<Trial> {
        let (base, cases) = (simplest.sent.clone(), self.kit().schema.cases);
        let (mut seen, mut trials) = (HashSet::from([base.key()]), vec![simplest]);
        for (nth, field) in cases[base.case].fields.iter().enumerate() {
            let used = self
                .best
                .turns
                .iter()
                .flat_map(|turn| cases[turn.sent.case].fields.iter().zip(&turn.sent.choices));
            let mut values: Vec<Choice> = (1..=reach.min(SMALL))
                .filter_map(|by| {
                    Some(moved(&base.choices[nth], position(&base.choices[nth])?.0 + by as i128))
                })
                .chain(
                    used.filter(|(other, _)| other.kin == field.kin)
                        .map(|(_, choice)| choice.clone()),
                )
                .collect();
            let mut distinct = HashSet::from([base.choices[nth].key()]);
            values.retain(|choice| distinct.insert(choice.key()));
            for choice in values.into_iter().take(SMALL + 2) {
                let mut choices = base.choices.clone();
                choices[nth] = choice;
                let trial =
                    Trial::new(self.kit(), model, &MoveData::request(base.case, 0, choices));
                trials.extend(trial.filter(|trial| seen.insert(trial.sent.key())));
            }
        }
        trials
    }
}

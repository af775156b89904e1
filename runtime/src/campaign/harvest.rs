//! Chooses, from the runs that pass, those that a suite keeps.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use crate::coverage::{Coverage, Hits};
use crate::generate::{How, Kit};
use crate::machine::Mark;
use crate::report::Trace;
use crate::run::{Extra, Script, Tally};
use crate::sort::sort_by_key;
use crate::store::Fixture;

/// Something that a suite must still do.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    /// A place in one of the lists of counts, of the chart or of one of its children.
    Count {
        chart: usize,
        list: usize,
        index: usize,
    },
    Pair(usize),
    Configuration(Vec<u64>),
}

/// A run, and after how many steps it first met each goal.
struct Candidate {
    fixture: Fixture,
    met: BTreeMap<Goal, usize>,
}

#[derive(Default)]
pub(super) struct Harvest {
    /// Whether pairs and configurations are goals too.
    pub combinations: bool,
    /// For each goal, the run that met it soonest. Only these are held, however long the campaign.
    soonest: BTreeMap<Goal, Rc<Candidate>>,
    /// If every distinct run is kept instead: how many at most, and those so far.
    every: Option<(usize, Vec<Fixture>, HashSet<String>)>,
}

/// Notes the goals that are newly counted in `coverage`.
fn note(met: &mut BTreeMap<Goal, usize>, coverage: &Coverage, steps: usize, combinations: bool) {
    let mut meet = |goal| _ = met.entry(goal).or_insert(steps);
    for (chart, each) in [coverage].into_iter().chain(coverage.children()).enumerate() {
        let Hits { states, transitions, blocked, events, cases, .. } = &each.hits;
        let lists = [&states[..], transitions, blocked, events, cases.as_flattened()];
        for (list, counts) in lists.into_iter().enumerate() {
            let reached = (0..counts.len()).filter(|&index| counts[index] > 0);
            reached.for_each(|index| meet(Goal::Count { chart, list, index }));
        }
    }
    if combinations {
        coverage.hits.pairs.iter().for_each(|&(pair, _)| meet(Goal::Pair(pair)));
        coverage.hits.configurations().for_each(|(bits, _)| meet(Goal::Configuration(bits.into())));
    }
}

/// Plays the script on a model alone, and counts it as a campaign would.
fn goals(kit: &mut Kit, script: &Script, combinations: bool) -> BTreeMap<Goal, usize> {
    let (mut met, mut marks, mut tally) = (BTreeMap::new(), Vec::new(), Tally::new(kit));
    let Ok((mut model, _)) = kit.begin(How::nearest(&script.inputs)) else {
        return met;
    };
    model.start(&mut marks);
    Extra::feed(&script.opening, &mut *model, &mut marks);
    for steps in 0..=script.turns.len() {
        if let Some(turn) = steps.checked_sub(1).map(|turn| &script.turns[turn]) {
            tally.cases[turn.sent.case][usize::from(turn.apply(&mut *model, &mut marks))] += 1;
        }
        let fed = script.extra(steps).into_iter().flat_map(|extra| &extra.fed);
        marks.extend(fed.map(|event| Mark::Raised(model.open(&**event).0)));
        tally.count(&std::mem::take(&mut marks));
        note(&mut met, &tally.coverage(), steps, combinations);
    }
    met
}

fn saved(kit: &mut Kit, script: &Script) -> Result<Fixture, String> {
    let fixture = Trace::new(kit, script).fixture(kit, script);
    fixture.map_err(|why| format!("a run cannot be kept in a suite: {why}"))
}

impl Harvest {
    pub fn every_run(most: usize) -> Self {
        Self { every: Some((most, Vec::new(), HashSet::new())), ..Self::default() }
    }

    /// Every step of the script must have been checked.
    pub fn add(&mut self, kit: &mut Kit, script: &Script) -> Result<(), String> {
        if let Some((most, runs, seen)) = &mut self.every {
            if runs.len() < *most {
                runs.extend(Some(saved(kit, script)?).filter(|run| seen.insert(run.run_text())));
            }
            return Ok(());
        }
        let met = goals(kit, script, self.combinations);
        let sooner: Vec<(Goal, usize)> = (met.iter().map(|(goal, &steps)| (goal.clone(), steps)))
            .filter(|(goal, steps)| self.soonest.get(goal).is_none_or(|run| *steps < run.met[goal]))
            .collect();
        if let Some(needed) = sooner.iter().map(|(_, steps)| *steps).max() {
            let fixture = saved(kit, &script.with_turns(script.turns[..needed].to_vec()))?;
            let run = Rc::new(Candidate { fixture, met });
            self.soonest.extend(sooner.into_iter().map(|(goal, _)| (goal, Rc::clone(&run))));
        }
        Ok(())
    }

    /// The shortest way to each goal is a candidate. Takes the one that meets the most open goals,
    /// until none is open.
    pub fn runs(&self) -> Vec<Fixture> {
        if let Some((_, runs, _)) = &self.every {
            return runs.clone();
        }
        let (mut open, mut runs) = (self.soonest.clone(), Vec::new());
        loop {
            let ways = open.iter().map(|(goal, run)| (run, run.met[goal]));
            let best = ways.max_by_key(|&(run, steps)| {
                let gain =
                    run.met.iter().filter(|&(goal, &at)| at <= steps && open.contains_key(goal));
                (gain.count(), std::cmp::Reverse(steps))
            });
            let Some((run, steps)) = best.map(|(run, steps)| (Rc::clone(run), steps)) else {
                break;
            };
            open.retain(|goal, _| run.met.get(goal).is_none_or(|&at| at > steps));
            let mut fixture = run.fixture.clone();
            fixture.steps.truncate(steps);
            runs.push(fixture);
        }
        sort_by_key(&mut runs, |run| run.steps.len());
        runs
    }
}

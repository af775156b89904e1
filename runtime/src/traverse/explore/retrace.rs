//! Turns a finding, or a cycle, into steps that can be played.

use std::hash::Hash;

use super::Fairness;
use super::batch::Finding;
use super::cycles::Cycles;
use super::expand::{Expander, is_endless};
use super::outcome::Counterexample;
use super::position::Position;
use super::stepper::broken;
use super::store::Store;
use crate::fault::{Fault, catch};
use crate::generate::{Move, cast};
use crate::machine::Chart;
use crate::report::{Trace, steps_and_cause};
use crate::run::{Script, Turn};

/// States to go through from a start, each with the label of the step to it if that matters.
type Way = Vec<(u32, Option<u32>)>;

fn way_to<C: Chart>(store: &Store<C>, state: u32) -> Way {
    store.lineage.trail(state).into_iter().map(|state| (state, None)).collect()
}

/// A shortest run to what the search found.
pub(super) fn shortest<C: Chart<Context: Eq + Hash>>(
    expander: &mut Expander<C>,
    store: &Store<C>,
    Finding { state, in_step, fault }: Finding,
) -> Counterexample<C> {
    retrace(expander, store, (way_to(store, state), None), in_step, *fault)
}

/// A way into the nearest fair cycle that leaves an obligation open, and the cycle.
pub(super) fn lasso<C: Chart<Context: Eq + Hash>>(
    expander: &mut Expander<C>,
    store: &Store<C>,
    fairness: Fairness,
) -> Option<Counterexample<C>> {
    let cycles = Cycles { edges: &store.edges, labels: &store.labels.items, fairness };
    let endless =
        (0..C::SCHEMA.properties.len()).filter(|&nth| is_endless(&C::SCHEMA.properties[nth]));
    let found = endless.filter_map(|property| {
        let open =
            (0..store.len() as u32).filter(|&state| store.rest(state).monitors[property].is_open());
        Some((cycles.find(open.collect())?, property))
    });
    let ((entry, cycle), property) = found.min_by_key(|((entry, _), _)| *entry)?;
    let mut way = way_to(store, entry);
    let stem = way.len() - 1;
    way.extend(
        cycle.iter().map(|&edge| (store.edges.ends[edge].0, Some(store.edges.ends[edge].1))),
    );
    let why = match cycle.len() {
        1 => format!("step {} can repeat for ever, and it is never met", stem + 1),
        more => format!(
            "steps {} to {} can repeat for ever, and it is never met",
            stem + 1,
            stem + more
        ),
    };
    Some(retrace(expander, store, (way, Some(stem)), false, *broken::<C>(property, why)))
}

/// Finds the moves of a way by playing it. With `in_step`, one more step from its end is at fault.
fn retrace<C: Chart<Context: Eq + Hash>>(
    expander: &mut Expander<C>,
    store: &Store<C>,
    (way, cycle): (Way, Option<usize>),
    in_step: bool,
    mut fault: Fault,
) -> Counterexample<C> {
    let mut script = Script::default();
    let goals = way.into_iter().map(Some).chain(in_step.then_some(None));
    // The move being tried is always the script's last, so a panic leaves the right script behind.
    let followed = catch(|| {
        let mut here = None;
        for goal in goals {
            match follow(expander, store, here.as_ref(), goal, &mut script)? {
                Ok(there) => here = Some(there),
                Err(broken) => return Some(Some(broken)),
            }
        }
        Some(None)
    });
    match followed {
        Ok(Some(broken)) => fault = broken.map_or(fault, |broken| *broken),
        Ok(None) => {
            fault.message +=
                "\nthe steps stop short: the chart's code must depend on the model alone"
        }
        Err(panic) => {
            fault = panic;
            match expander.stepper.kit.interrupted() {
                Some(sent) => script.turns.push(Turn::new(sent)),
                None if script.inputs.is_empty() => {
                    script.inputs = expander.stepper.kit.interrupted_inputs()
                }
                None => {}
            }
        }
    }
    let trace = Trace::new(&mut expander.stepper.kit, &script);
    Counterexample {
        start: trace.start.as_ref().and_then(|model| model.chart().downcast_ref().cloned()),
        events: trace
            .moves
            .iter()
            .map(|(sent, ..)| cast::<C::Event>(sent.event()).clone())
            .collect(),
        cycle,
        text: steps_and_cause(&trace.rows, &fault),
        cause: fault.oracle,
    }
}

/// Adds to the script the start or the move that reaches `goal`, or with no goal one that is at fault.
fn follow<C: Chart<Context: Eq + Hash>>(
    expander: &mut Expander<C>,
    store: &Store<C>,
    here: Option<&Position<C>>,
    goal: Option<(u32, Option<u32>)>,
    script: &mut Script,
) -> Option<Result<Position<C>, Box<Fault>>> {
    type Outcome<C> = Result<Position<C>, Box<Fault>>;
    let arrives = |expander: &mut Expander<C>, sent: Option<&Move>, outcome: &Outcome<C>| {
        let (Ok(there), Some((state, label))) = (outcome, goal) else {
            return outcome.is_err() && goal.is_none();
        };
        let data = expander.data(store, None, there);
        store.state(state) == [there.view().active, &[data]].concat()
            && label.zip(here.zip(sent)).is_none_or(|(label, (here, sent))| {
                store.labels.items[label as usize] == expander.label(here, sent, there)
            })
    };
    let Some(here) = here else {
        let starts = expander.stepper.domain.starts(&mut expander.stepper.kit);
        return starts.into_iter().find_map(|(model, inputs)| {
            script.inputs = inputs;
            Some(expander.stepper.begin(model, &script.inputs))
                .filter(|start| arrives(expander, None, start))
        });
    };
    // The asides come after the last case, as they did in the search.
    for case in 0..=C::SCHEMA.cases.len() {
        let aside = case == C::SCHEMA.cases.len();
        let stepper = &mut expander.stepper;
        let moves = if aside { stepper.asides(here).into() } else { stepper.moves(here, case) };
        for sent in moves.iter() {
            script.turns.push(Turn::new(sent.clone()));
            match expander.stepper.take(here, sent, aside).transpose() {
                Some(outcome) if arrives(expander, Some(sent), &outcome) => return Some(outcome),
                _ => script.turns.pop(),
            };
        }
    }
    None
}

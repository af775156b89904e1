//! Turns a search into a verdict, and a finding into steps that can be played.

use std::collections::HashSet;
use std::hash::Hash;

use super::super::timing::Epoch;
use super::cycles::Cycles;
use super::expand::{Expander, Finding, is_endless};
use super::outcome::{Counterexample, Exploration};
use super::search::search;
use super::stepper::{Pace, Position, Seen, broken};
use super::store::Store;
use super::{Explorer, Fairness};
use crate::generate::{Property, canonical, cast, mix_text};
use crate::machine::{Chart, Storage};
use crate::report::{Trace, steps_and_cause};
use crate::run::{Fault, Script, Turn, catch};
use crate::temporal::{PropertyKind, Within};

/// How many contexts are compared to find the field that grew.
const COMPARED: usize = 200;

/// States to go through from a start, each with the label of the step to it if that matters.
type Way = Vec<(u32, Option<u32>)>;

pub(super) fn explore<C: Chart<Context: Eq + Hash>>(explorer: &Explorer<C>) -> Exploration<C> {
    let mut pace = Pace::first::<C>(explorer.tick);
    let mut searched = search(explorer, pace);
    if searched.0.expander.stepper.seen.needs_ticks {
        drop(searched);
        pace = Pace::default_ticks::<C>();
        searched = search(explorer, pace);
    }
    let (mut search, store) = searched;
    let mut seen = search.expander.stepper.seen.clone();
    seen.add(&search.expander.seen());

    let mut gaps = blind_spots::<C>(&seen);
    let mut counterexample = search.finding.take().map(|Finding { state, in_step, fault }| {
        let way = store.lineage.trail(state).into_iter().map(|state| (state, None)).collect();
        retrace(&mut search.expander, &store, (way, None), in_step, *fault)
    });
    // A way out of a cycle may be among what was not generated.
    if counterexample.is_none() && gaps.is_empty() {
        counterexample = lasso(&mut search.expander, &store, explorer.fairness);
    }
    gaps.splice(..0, search.limit.map(|limit| limit + &growth(&store)));
    let mut assumptions = vec!["only events that the model accepts are sent".to_owned()];
    if C::TABLE.events.iter().any(|event| event.service.is_some()) {
        assumptions[0] += ", and the outcomes of running services";
    }
    match pace {
        Pace::Ticks(tick) if seen.ticked && explorer.tick.is_none() => gaps.push(format!(
            "`Advance` was only sampled, every {tick:?}; `tick` makes such a step an assumption"
        )),
        Pace::Ticks(tick) if seen.ticked => {
            assumptions.push(format!("time passes in multiples of {tick:?}, or up to a deadline"));
        }
        Pace::Deadlines if C::TABLE.advance.is_some() && search.expander.stepper.stepwise => {
            assumptions.push("properties are checked at each deadline".into());
        }
        _ => {}
    }
    if C::SCHEMA.properties.iter().any(is_endless) {
        assumptions.push(match explorer.fairness {
            Fairness::None => "no fairness: any cycle may go on for ever",
            Fairness::Weak => "weak fairness: a transition that stays enabled is taken in the end",
            Fairness::Strong => "strong fairness: a transition that is enabled again and again is taken in the end",
        }.into());
    }
    let complete = gaps.is_empty() && counterexample.is_none();
    let never = |seen: &[bool]| (0..seen.len()).filter(|&nth| !seen[nth]).collect();
    Exploration {
        states: store.len(),
        steps: search.steps,
        depth: search.depth,
        unmet: if complete { unmet::<C>(&seen, store.len()) } else { Vec::new() },
        unreachable: complete.then(|| (never(&seen.states), never(&seen.transitions))),
        whole: explorer.start.is_none(),
        counterexample,
        gaps,
        assumptions,
    }
}

fn blind_spots<C: Chart>(seen: &Seen) -> Vec<String> {
    let sampled =
        seen.sampled.iter().map(|field| format!("the generator of `{field}` was only sampled"));
    let observed = C::TABLE.events.iter().zip(&seen.observed).filter(|(_, handled)| **handled);
    let observed =
        observed.map(|(def, _)| format!("`{}` is `#[observed]`, so it was never sent", def.name));
    // Such a bound never passes, and leaves no cycle to be looked for either.
    let timeless = C::SCHEMA.properties.iter().filter(|property| {
        C::TABLE.advance.is_none() && matches!(property.within, Some(Within::Time(_)))
    });
    let timeless = timeless.map(|property| {
        format!("{} has a bound in time, and the chart has no clock", property.title())
    });
    sampled.chain(observed).chain(timeless).collect()
}

/// What a complete search shows that no run can meet.
fn unmet<C: Chart>(seen: &Seen, states: usize) -> Vec<String> {
    if states == 0 {
        return vec![
            "the chart cannot start: the generator of an input has nothing to offer".into(),
        ];
    }
    let unmet = |(property, &held): (&Property, &bool)| {
        let why = match property.kind {
            PropertyKind::Sometimes if !held => "it holds in no state",
            PropertyKind::Respond if !held => "its trigger holds in no state",
            PropertyKind::Reachable if !property.states.iter().any(|&s| seen.states[s]) => {
                "no run enters it"
            }
            _ => return None,
        };
        Some(format!(
            "{}, at {}:{}: {why}",
            property.kind.title(property.name),
            C::TABLE.file,
            property.line
        ))
    };
    C::SCHEMA.properties.iter().zip(&seen.properties).filter_map(unmet).collect()
}

/// Names what has the most values among the states.
fn growth<C: Chart<Context: Eq + Hash>>(store: &Store<C>) -> String {
    let (contexts, rests) = (&store.contexts.items, &store.rests.items);
    if rests.len() > contexts.len() && rests.len() > COMPARED {
        return match rests[rests.len() - 1].handles {
            _ if Epoch::of(C::TABLE, C::SCHEMA) == Epoch::Start => {
                "; the chart reads the clock, which grows"
            }
            0 => "; the timers, history and open obligations grew most",
            _ => "; the number of fresh handles grew",
        }
        .into();
    }
    let mut values = vec![HashSet::new(); C::SCHEMA.context.len()];
    for context in contexts.iter().step_by(contexts.len().div_ceil(COMPARED).max(1)) {
        let mut fields = values.iter_mut();
        C::context_fields(context, &mut |field| {
            fields.next().map(|values| values.insert(mix_text(&canonical(field))));
        });
    }
    match values.iter().map(HashSet::len).zip(C::SCHEMA.context).max() {
        Some((count, name)) if count > 2 => format!("; the field `{name}` grew most"),
        _ => String::new(),
    }
}

fn lasso<C: Chart<Context: Eq + Hash>>(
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
    let mut way: Way = store.lineage.trail(entry).into_iter().map(|state| (state, None)).collect();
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
    let arrives = |expander: &mut Expander<C>, outcome: &Result<Position<C>, Box<Fault>>| {
        let (Ok(there), Some((state, label))) = (outcome, goal) else {
            return outcome.is_err() && goal.is_none();
        };
        let (active, data) =
            (there.live.model.machine().view().active, expander.data(store, None, there));
        store.state(state) == [active, &[data]].concat()
            && label.zip(here).is_none_or(|(label, here)| {
                store.labels.items[label as usize] == expander.stepper.label(here, there)
            })
    };
    let Some(here) = here else {
        let starts = expander.stepper.domain.starts(&mut expander.stepper.kit);
        return starts.into_iter().find_map(|(model, inputs)| {
            script.inputs = inputs;
            Some(expander.stepper.begin(model, &script.inputs))
                .filter(|start| arrives(expander, start))
        });
    };
    for case in 0..C::SCHEMA.cases.len() {
        for sent in expander.stepper.moves(here, case).iter() {
            script.turns.push(Turn::new(sent.clone()));
            match expander.stepper.take(here, sent).transpose() {
                Some(outcome) if arrives(expander, &outcome) => return Some(outcome),
                _ => script.turns.pop(),
            };
        }
    }
    None
}

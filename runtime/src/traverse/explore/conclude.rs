//! Turns a search into a verdict.

use std::collections::HashSet;
use std::hash::Hash;

use super::Explorer;
use super::expand::is_endless;
use super::outcome::Exploration;
use super::pace::Pace;
use super::retrace::{lasso, shortest};
use super::search::search;
use super::stepper::{Seen, Stepper};
use super::store::Store;
use crate::generate::{Property, canonical, mix_text};
use crate::machine::Chart;
use crate::temporal::{PropertyKind, Within};
use crate::traverse::NO_START;
use crate::traverse::timing::Epoch;

/// How many contexts are compared to find the field that grew.
const COMPARED: usize = 200;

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
    let mut counterexample =
        search.finding.take().map(|found| shortest(&mut search.expander, &store, found));
    // A way out of a cycle may be among what was not generated.
    if counterexample.is_none() && gaps.is_empty() {
        counterexample = lasso(&mut search.expander, &store, explorer.fairness);
    }
    gaps.splice(..0, search.limit.map(|limit| limit + &growth(&store)));
    let mut assumptions = assumptions(explorer, &search.expander.stepper);
    match pace {
        Pace::Ticks(tick) if seen.ticked && explorer.tick.is_none() => gaps.push(format!(
            "`Advance` was only sampled, every {tick:?}; `tick` makes such a step an assumption"
        )),
        Pace::Ticks(tick) if seen.ticked => {
            assumptions.push(format!("time passes in multiples of {tick:?}, or up to a deadline"));
        }
        _ => {}
    }
    gaps.extend(seen.crossed.map(|most| {
        format!("no `Advance` was tried across more than {most} deadlines; `max_values` raises that, and `clock` bounds it")
    }));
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

fn assumptions<C: Chart>(explorer: &Explorer<C>, stepper: &Stepper<C>) -> Vec<String> {
    let refusals = match explorer.refusals {
        true => "refused events, which no property can notice, need not be sent",
        false => {
            "no event is sent that the model refuses, but for the outcome of a running service"
        }
    };
    let lines = [
        (!stepper.refusals.matter(), refusals),
        (
            stepper.reads_step && stepper.advance.is_some(),
            "no property reads the length of an `Advance`",
        ),
        (C::SCHEMA.properties.iter().any(is_endless), explorer.fairness.assumption()),
    ];
    lines.into_iter().filter(|(applies, _)| *applies).map(|(_, line)| line.into()).collect()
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
        return vec![NO_START.into()];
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
        Some(format!("{}, at {}: {why}", property.title(), property.location(C::TABLE)))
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

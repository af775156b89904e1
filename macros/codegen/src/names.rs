//! Finds the state that a path means, and gives each state a name that no other has.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use syn::ext::IdentExt;

use crate::chart::{Chart, Path, Segment};
use crate::errors::{Parsed, error, unknown};

/// For each state, the last states of its path that are enough to tell it from every other.
pub(crate) fn shortest_paths(chart: &Chart) -> Vec<Vec<usize>> {
    let full: Vec<String> = chart.states.iter().map(|state| state.full_name()).collect();
    let mut paths = vec![vec![0]; chart.states.len()];
    let mut open: Vec<usize> = (1..chart.states.len()).collect();
    for length in 1.. {
        let tail = |state| chart.lineage(state).take_while(|&state| state != 0).take(length);
        let key = |state| tail(state).map(|state| &*full[state]).collect::<Vec<_>>();
        let mut counts = HashMap::<_, usize>::new();
        open.iter().for_each(|&state| *counts.entry(key(state)).or_default() += 1);
        open.retain(|&state| {
            paths[state] = tail(state).collect();
            paths[state].reverse();
            counts[&key(state)] > 1 && paths[state].len() == length
        });
        if open.is_empty() {
            break;
        }
    }
    paths
}

/// A state, or with computed indices the first copy of it.
pub(crate) struct Found {
    pub state: usize,
    /// Each index that is known only at run time, with the first copy of its region.
    pub computed: Vec<(TokenStream, usize)>,
}

pub(crate) struct Names(HashMap<String, Vec<usize>>);

/// A number, or the index of a repeated region around `scope`.
fn constant(chart: &Chart, scope: usize, index: &TokenStream) -> Option<usize> {
    let text = index.to_string();
    let mut repeats = chart.lineage(scope).filter_map(|state| chart.states[state].repeat.as_ref());
    repeats
        .find(|repeat| repeat.constant == text)
        .map(|repeat| repeat.index)
        .or_else(|| text.parse().ok())
}

impl Names {
    pub fn new(chart: &Chart) -> Self {
        let mut names = HashMap::<_, Vec<_>>::new();
        for (index, state) in chart.states.iter().enumerate() {
            names.entry(state.name.clone()).or_default().push(index);
            if chart.import.is_some() && state.word != state.name {
                names.entry(state.word.clone()).or_default().push(index);
            }
        }
        Self(names)
    }

    /// The state where the path begins, if it ends at `state`.
    fn head(chart: &Chart, scope: usize, state: usize, path: &[Segment]) -> Option<usize> {
        let (mut lineage, mut head) = (chart.lineage(state), None);
        for segment in path.iter().rev() {
            let state = &chart.states[*head.insert(lineage.next()?)];
            let copy_fits = match (&segment.index, &state.repeat) {
                (None, _) => true,
                (Some(_), None) => false,
                (Some(index), Some(repeat)) => {
                    repeat.index == constant(chart, scope, index).unwrap_or(repeat.indices.start)
                }
            };
            let name = segment.name.unraw();
            let name_fits = name == state.name || chart.import.is_some() && name == state.word;
            if !name_fits || !copy_fits {
                return None;
            }
        }
        head
    }

    /// Looks among the children of `scope` and then of each ancestor. Failing that it looks deeper,
    /// again from the nearest scope outwards.
    pub fn find(&self, chart: &Chart, scope: usize, Path(path): &Path) -> Parsed<Found> {
        let last = &path[path.len() - 1].name;
        let named = self.0.get(&last.unraw().to_string()).map_or(&[][..], Vec::as_slice);
        let among = |fits: &dyn Fn(usize, usize) -> bool| {
            let within = |outer: usize| {
                let [from, to] = [outer, chart.states[outer].end]
                    .map(|bound| named.partition_point(|&state| state < bound));
                let fits = |&state: &usize| {
                    Self::head(chart, scope, state, path).is_some_and(|head| fits(outer, head))
                };
                named[from..to].iter().copied().filter(fits).collect()
            };
            chart.lineage(scope).map(within).find(|found: &Vec<usize>| !found.is_empty())
        };
        let mut found = among(&|scope, head| head != 0 && chart.states[head].parent == scope)
            .or_else(|| among(&|scope, head| chart.contains(scope, head)))
            .unwrap_or_default();
        if found.len() > 1 {
            // A region's own name means the copy that the reader is in, and the chart's name gives way.
            let own = found.iter().find(|&&state| {
                chart.states[state].repeat.is_some() && chart.contains(state, scope)
            });
            found = own.map_or_else(
                || found.iter().copied().filter(|&state| state != 0).collect(),
                |&own| vec![own],
            );
        }
        match found[..] {
            [state] => {
                let indices =
                    path.iter().rev().zip(chart.lineage(state)).filter_map(|(segment, region)| {
                        Some((
                            segment
                                .index
                                .clone()
                                .filter(|index| constant(chart, scope, index).is_none())?,
                            region,
                        ))
                    });
                Ok(Found { state, computed: indices.collect() })
            }
            [] => Err(self.not_found(chart, scope, path)),
            _ => {
                let paths = shortest_paths(chart);
                let spelt = |&state: &usize| label(chart, &paths[state]);
                let choices: Vec<_> = found.iter().take(4).map(spelt).collect();
                if choices[0] == choices[1] {
                    // A duplicate, which is reported where it is declared.
                    return Ok(Found { state: found[0], computed: Vec::new() });
                }
                let choices = choices.join("` or `");
                error(last.span(), format!("`{last}` is ambiguous here; write `{choices}`"))
            }
        }
    }

    /// Blames the first segment that leads nowhere.
    fn not_found(&self, chart: &Chart, scope: usize, path: &[Segment]) -> syn::Error {
        let ends = |path| {
            (0..chart.states.len())
                .filter(move |&state| Self::head(chart, scope, state, path).is_some())
        };
        let bad =
            (1..path.len()).find(|&len| ends(&path[..len]).next().is_none()).unwrap_or(path.len())
                - 1;
        let Segment { name, index } = &path[bad];
        let choices: Vec<_> = match bad {
            0 => chart.states[1..].iter().collect(),
            _ => ends(&path[..bad])
                .flat_map(|state| chart.children(state))
                .map(|child| &chart.states[child])
                .collect(),
        };
        let message = match choices
            .iter()
            .find(|state| name.unraw() == state.name)
            .filter(|_| index.is_some())
        {
            Some(state) => match &state.repeat {
                Some(repeat) => {
                    format!("`{name}` has no such copy; its indices are {:?}", repeat.indices)
                }
                None => format!("`{name}` is not a repeated region; remove the index"),
            },
            None => unknown("state", &name.to_string(), choices.iter().map(|state| &state.name)),
        };
        syn::Error::new(name.span(), message)
    }
}

pub(crate) fn label(chart: &Chart, path: &[usize]) -> String {
    path.iter().map(|&state| chart.states[state].full_name()).collect::<Vec<_>>().join(".")
}

//! Finds the state that a path means, and gives each state a name that no other has.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use syn::ext::IdentExt;

use super::{Chart, Path, Segment, State};
use crate::errors::{Parsed, error, unknown};

/// For each state, the last states of its path that are enough to tell it from every other.
pub(crate) fn shortest_paths(chart: &Chart) -> Vec<Vec<usize>> {
    // Quoted, since the name of an imported state may hold any mark.
    let full: Vec<_> =
        chart.states.iter().map(|state| format!("{:?}", state.full_name())).collect();
    let mut paths = vec![Vec::new(); chart.states.len()];
    paths[0].push(0);
    let mut open: Vec<usize> = (1..chart.states.len()).collect();
    for length in 1.. {
        let (mut keys, mut counts) = (Vec::new(), HashMap::<String, usize>::new());
        for &state in &open {
            let next = if length == 1 { state } else { chart.states[paths[state][0]].parent };
            if next != 0 {
                paths[state].insert(0, next);
            }
            let key: String = paths[state].iter().map(|&state| &*full[state]).collect();
            *counts.entry(key.clone()).or_default() += 1;
            keys.push(key);
        }
        let mut keys = keys.iter();
        open.retain(|&state| {
            keys.next().is_some_and(|key| counts[key] > 1) && paths[state].len() == length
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
    let own = chart.repeats(scope).into_iter().find(|repeat| repeat.constant == text);
    own.map(|repeat| repeat.index).or_else(|| text.parse().ok())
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

    /// The states that a path may mean. It looks among the children of `scope` and then of each ancestor.
    /// Failing that it looks deeper, again from the nearest scope outwards.
    fn candidates(&self, chart: &Chart, scope: usize, path: &[Segment]) -> Vec<usize> {
        let (last, mut found) = (path[path.len() - 1].name.unraw().to_string(), Vec::new());
        let Some(named) = self.0.get(&last) else { return found };
        for deeper in [false, true] {
            for outer in chart.lineage(scope) {
                let before = |bound: usize| named.partition_point(|&state| state < bound);
                for &state in &named[before(outer)..before(chart.states[outer].end)] {
                    let Some(head) = Self::head(chart, scope, state, path) else { continue };
                    let is_child = head != 0 && chart.states[head].parent == outer;
                    if is_child || deeper && chart.contains(outer, head) {
                        found.push(state);
                    }
                }
                if !found.is_empty() {
                    return found;
                }
            }
        }
        found
    }

    pub fn find(&self, chart: &Chart, scope: usize, Path(path): &Path) -> Parsed<Found> {
        let mut found = self.candidates(chart, scope, path);
        if found.len() > 1 {
            // A region's own name means the copy that the reader is in, and the chart's name gives way.
            let is_own = |&&state: &&usize| {
                chart.states[state].repeat.is_some() && chart.contains(state, scope)
            };
            match found.iter().find(is_own) {
                Some(&own) => found = vec![own],
                None if found[0] == 0 => _ = found.remove(0),
                None => {}
            }
        }
        match found[..] {
            [state] => {
                let (mut computed, mut region) = (Vec::new(), state);
                for segment in path.iter().rev() {
                    if let Some(index) = &segment.index
                        && constant(chart, scope, index).is_none()
                    {
                        computed.push((index.clone(), region));
                    }
                    region = chart.states[region].parent;
                }
                Ok(Found { state, computed })
            }
            [] => Err(Self::not_found(chart, scope, path)),
            _ => {
                let (paths, last) = (shortest_paths(chart), &path[path.len() - 1].name);
                found.truncate(4);
                let choices: Vec<_> =
                    found.iter().map(|&state| label(chart, &paths[state])).collect();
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
    fn not_found(chart: &Chart, scope: usize, path: &[Segment]) -> syn::Error {
        let ends_at = |state, len: usize| Self::head(chart, scope, state, &path[..len]).is_some();
        let mut good = 0;
        while good + 1 < path.len() && (0..chart.states.len()).any(|state| ends_at(state, good + 1))
        {
            good += 1;
        }
        let Segment { name, index } = &path[good];
        let follows = |state: &&State| good == 0 || ends_at(state.parent, good);
        let choices: Vec<_> = chart.states[1..].iter().filter(follows).collect();
        let message = match choices
            .iter()
            .find(|state| index.is_some() && name.unraw() == state.name)
        {
            Some(State { repeat: Some(repeat), .. }) => {
                format!("`{name}` has no such copy; its indices are {:?}", repeat.indices)
            }
            Some(_) => format!("`{name}` is not a repeated region; remove the index"),
            None => unknown("state", &name.to_string(), choices.iter().map(|state| &state.name)),
        };
        syn::Error::new(name.span(), message)
    }
}

pub(crate) fn label(chart: &Chart, path: &[usize]) -> String {
    path.iter().map(|&state| chart.states[state].full_name()).collect::<Vec<_>>().join(".")
}

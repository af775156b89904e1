//! The states that transitions, history states and `reachable` name.

use crate::chart::{Chart, Claim, Names, Path, Property};
use crate::errors::{Errors, unknown};

pub(super) fn resolve(chart: &mut Chart, errors: &mut Errors) {
    let names = Names::new(chart);
    for index in 0..chart.transitions.len() {
        let transition = &chart.transitions[index];
        let found = find(chart, &names, transition.source, &transition.targets.paths, errors);
        chart.transitions[index].targets.states.extend(found);
    }
    for index in 0..chart.states.len() {
        let state = &chart.states[index];
        let found = find(chart, &names, state.parent, &state.default.paths, errors);
        chart.states[index].default.states.extend(found);
    }
    let mut properties = std::mem::take(&mut chart.properties);
    for Property { name, span, claim } in &mut properties {
        let Claim::Reachable(targets) = claim else { continue };
        if !targets.states.is_empty() {
            continue;
        }
        let tagged: Vec<_> =
            (0..chart.states.len()).filter(|&s| chart.states[s].tags.contains(name)).collect();
        let is_state = |path| tagged.is_empty() || names.find(chart, 0, path).is_ok();
        if targets.paths.first().is_some_and(is_state) {
            targets.states = find(chart, &names, 0, &targets.paths, errors);
        } else if tagged.is_empty() {
            let tags = chart.states.iter().flat_map(|state| &state.tags);
            errors.missing(syn::Error::new(*span, unknown("tag", name, tags)));
        } else {
            targets.states = tagged;
        }
    }
    chart.properties = properties;
}

/// The states at those of the paths that lead to one.
fn find(
    chart: &Chart,
    names: &Names,
    scope: usize,
    paths: &[Path],
    errors: &mut Errors,
) -> Vec<usize> {
    const COMPUTED: &str = "this index must be a number or a region's own index";
    let mut states = Vec::new();
    for path @ Path(segments) in paths {
        let error = match names.find(chart, scope, path) {
            Ok(found) if found.computed.is_empty() => {
                states.push(found.state);
                continue;
            }
            Ok(found) => syn::Error::new_spanned(&found.computed[0].0, COMPUTED),
            Err(error) => error,
        };
        let last = &segments[segments.len() - 1].name;
        errors.lost_target |= !errors.guess(last, chart.states.iter().map(|state| &state.name));
        errors.missing(error);
    }
    states
}

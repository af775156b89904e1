//! Replaces the names in a chart with numbers. What cannot be resolved is reported and left out.

use proc_macro2::{Delimiter, Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::Pat;
use syn::parse::Parser;

use crate::chart::{
    Alternative, Chart, Claim, Event, Field, Origin, Path, Shape, Trigger, Variant,
};
use crate::errors::{Errors, Parsed, error, unknown};
use crate::family::{self, together};
use crate::names::Names;

pub(crate) fn resolve(chart: &mut Chart, errors: &mut Errors) {
    services(chart, errors);
    patterns(chart, errors);
    targets(chart, errors);
    add_advance(chart, errors);
    family::resolve(chart, errors);
}

pub(crate) fn find_event(chart: &Chart, name: &Ident) -> Parsed<usize> {
    match chart.event(name).filter(|&event| chart.events.items[event].origin != Origin::Clock) {
        Some(event) => Ok(event),
        None if name == "Advance" => {
            error(name.span(), "time is not handled as an event; use `after` or `at`")
        }
        None => {
            let declared = chart.events.items.iter().filter(|event| event.origin != Origin::Clock);
            error(
                name.span(),
                unknown(
                    "event",
                    &name.to_string(),
                    declared.map(|event| event.variant.ident.to_string()),
                ),
            )
        }
    }
}

fn add_advance(chart: &mut Chart, errors: &mut Errors) {
    if chart.timers.is_empty() && chart.clock.is_none() && !chart.family.needs_clock() {
        return;
    }
    let (krate, ident) = (&chart.krate, Ident::new("Advance", chart.name.span()));
    if let Some(own) = chart.event(&ident) {
        let span = chart.events.items[own].variant.ident.span();
        return errors.add(span, "a chart with timers has its own `Advance` event, which moves the clock; rename this one");
    }
    let by = Field {
        docs: TokenStream::new(),
        name: Ident::new("by", proc_macro2::Span::call_site()),
        ty: quote!(#krate::__private::Duration),
        generator: Some(chart.clock.clone().unwrap_or_else(|| quote!(..))),
        initial: None,
    };
    let docs = quote!(#[doc = " Time passes, and the timers that fall due fire in order."]);
    let variant = Variant {
        docs,
        ident,
        name: chart.free_event_name("Advance"),
        shape: Shape::Tuple,
        fields: vec![by],
    };
    chart.events.items.push(Event::new(variant, Origin::Clock));
}

fn services(chart: &mut Chart, errors: &mut Errors) {
    let mut count =
        chart.states.iter().flat_map(|state| &state.services).max().map_or(0, |last| last + 1);
    let mut invokers: Vec<(usize, usize)> = Vec::new();
    for state in 0..chart.states.len() {
        for name in chart.states[state].invokes.clone() {
            let Some(event) = find_event(chart, &name).map_err(|error| errors.missing(error)).ok()
            else {
                continue;
            };
            if invokers
                .iter()
                .any(|&(other, invoked)| invoked == event && together(chart, state, other))
            {
                let problem = format!("`{name}` is invoked by states that can be active together");
                errors.add(name.span(), format!("{problem}, so an outcome would not say which it answers; give each its own event"));
                continue;
            }
            invokers.push((state, event));
            let service = *chart.events.items[event].service.get_or_insert(count);
            count = count.max(service + 1);
            chart.states[state].services.push(service);
        }
    }
}

fn patterns(chart: &mut Chart, errors: &mut Errors) {
    let mut transitions = std::mem::take(&mut chart.transitions);
    for transition in &mut transitions {
        let Trigger::Events(alternatives) = &mut transition.trigger else { continue };
        let constants: Vec<_> = chart
            .lineage(transition.source)
            .filter_map(|s| chart.states[s].repeat.as_ref())
            .map(|r| &r.constant)
            .collect();
        let mut sound = true;
        for alternative in alternatives.iter_mut() {
            sound &= pattern(chart, alternative, &constants).map_err(|e| errors.missing(e)).is_ok();
        }
        if !sound {
            // It still leads to its targets. Its code is dropped, since it may use the pattern's names.
            for Alternative { name, .. } in alternatives.drain(..) {
                let events = chart.events.items.iter().map(|event| &event.variant.name);
                errors.lost_handler |= !errors.guess(&name, events) && name != "Advance";
            }
            (transition.guard, transition.action) = (None, None);
        }
    }
    chart.transitions = transitions;
}

fn pattern(chart: &Chart, alternative: &mut Alternative, constants: &[&Ident]) -> Parsed<()> {
    alternative.event = find_event(chart, &alternative.name)?;
    alternative.binds = alternative.binding.is_some();
    let (name, variant) = (&alternative.name, &chart.events.items[alternative.event].variant);
    let Some(group) = &alternative.fields else { return Ok(()) };
    let parts: Vec<Pat> = match (Pat::parse_single.parse2(quote!(#name #group))?, variant.shape) {
        (Pat::Struct(pattern), shape) if shape == Shape::Named || pattern.fields.is_empty() => {
            for field in &pattern.fields {
                let member = field.member.to_token_stream().to_string();
                if variant.fields.iter().all(|known| known.name != member) {
                    let known = variant.fields.iter().map(|field| field.name.to_string());
                    return Err(syn::Error::new_spanned(
                        &field.member,
                        unknown("field", &member, known),
                    ));
                }
            }
            pattern.fields.into_iter().map(|field| *field.pat).collect()
        }
        (Pat::TupleStruct(pattern), Shape::Tuple) => pattern.elems.into_iter().collect(),
        (_, Shape::Unit) => {
            return error(group.span(), format!("`{name}` has no fields; remove these brackets"));
        }
        _ => {
            let fix = if group.delimiter() == Delimiter::Brace { "(..)" } else { " { .. }" };
            return error(
                group.span(),
                format!("these are not the brackets of `{name}`; write `{name}{fix}`"),
            );
        }
    };
    alternative.refutable = !parts.iter().all(|part| always_matches(part, constants));
    alternative.binds |= !parts.iter().all(|part| matches!(part, Pat::Wild(_) | Pat::Rest(_)));
    Ok(())
}

/// Whether a pattern surely matches. A capital letter may be a constant or a variant.
fn always_matches(pattern: &Pat, constants: &[&Ident]) -> bool {
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(binding) => {
            binding.subpat.is_none()
                && !constants.contains(&&binding.ident)
                && binding.ident.to_string().starts_with(|c: char| c.is_lowercase() || c == '_')
        }
        Pat::Tuple(tuple) => tuple.elems.iter().all(|part| always_matches(part, constants)),
        _ => false,
    }
}

fn targets(chart: &mut Chart, errors: &mut Errors) {
    let names = Names::new(chart);
    let mut find = |chart: &Chart, scope: usize, paths: &[Path]| -> Vec<usize> {
        let found = paths.iter().map(|path| {
            let found = names.find(chart, scope, path)?;
            match found.computed.first() {
                Some((index, _)) => Err(syn::Error::new_spanned(
                    index,
                    "this index must be a number or a region's own index",
                )),
                None => Ok(found.state),
            }
        });
        let found = found.zip(paths).filter_map(|(found, Path(segments))| {
            let lose = |error| {
                let last = &segments[segments.len() - 1].name;
                errors.lost_target |= !errors.guess(last, chart.states.iter().map(|s| &s.name));
                errors.missing(error);
            };
            found.map_err(lose).ok()
        });
        found.collect()
    };
    for index in 0..chart.transitions.len() {
        let found =
            find(chart, chart.transitions[index].source, &chart.transitions[index].targets.paths);
        chart.transitions[index].targets.states.extend(found);
    }
    for index in 0..chart.states.len() {
        let found = find(chart, chart.states[index].parent, &chart.states[index].default.paths);
        chart.states[index].default.states.extend(found);
    }
    let mut untagged = Vec::new();
    for index in 0..chart.properties.len() {
        let property = &chart.properties[index];
        let Claim::Reachable(targets) = &property.claim else { continue };
        if !targets.states.is_empty() {
            continue;
        }
        let tagged: Vec<_> = (0..chart.states.len())
            .filter(|&s| chart.states[s].tags.contains(&property.name))
            .collect();
        let is_tag = targets
            .paths
            .first()
            .is_none_or(|path| !tagged.is_empty() && names.find(chart, 0, path).is_err());
        if is_tag && tagged.is_empty() {
            untagged.push((
                property.span,
                unknown("tag", &property.name, chart.states.iter().flat_map(|state| &state.tags)),
            ));
        }
        let found = if is_tag { tagged } else { find(chart, 0, &targets.paths) };
        if let Claim::Reachable(targets) = &mut chart.properties[index].claim {
            targets.states = found;
        }
    }
    untagged.into_iter().for_each(|(span, message)| errors.missing(syn::Error::new(span, message)));
}

//! The events that each `on` names.

use proc_macro2::Delimiter;
use quote::{ToTokens, quote};
use syn::Pat;
use syn::parse::Parser;

use crate::chart::{Alternative, Chart, Repeat, Shape, Trigger};
use crate::errors::{Errors, Parsed, error, unknown};

pub(super) fn resolve(chart: &mut Chart, errors: &mut Errors) {
    let mut transitions = std::mem::take(&mut chart.transitions);
    for transition in &mut transitions {
        let Trigger::Events(alternatives) = &mut transition.trigger else { continue };
        let (repeats, mut sound) = (chart.repeats(transition.source), true);
        for alternative in alternatives.iter_mut() {
            sound &= pattern(chart, alternative, &repeats).map_err(|e| errors.missing(e)).is_ok();
        }
        if !sound {
            // It still leads to its targets. Its code is dropped, since it may use the pattern's names.
            for Alternative { name, .. } in std::mem::take(alternatives) {
                let events = chart.events.items.iter().map(|event| &event.variant.name);
                errors.lost_handler |= !errors.guess(&name, events) && name != "Advance";
            }
            (transition.guard, transition.action) = (None, None);
        }
    }
    chart.transitions = transitions;
}

fn pattern(chart: &Chart, alternative: &mut Alternative, repeats: &[&Repeat]) -> Parsed<()> {
    alternative.event = chart.find_event(&alternative.name)?;
    alternative.binds = alternative.binding.is_some();
    let (name, variant) = (&alternative.name, &chart.events.items[alternative.event].variant);
    let Some(group) = &alternative.fields else { return Ok(()) };
    let (whole, mut parts) = (Pat::parse_single.parse2(quote!(#name #group))?, Vec::new());
    match (&whole, variant.shape) {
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
                parts.push(&*field.pat);
            }
        }
        (Pat::TupleStruct(pattern), Shape::Tuple) => parts.extend(&pattern.elems),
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
    }
    alternative.refutable = !parts.iter().all(|part| always_matches(part, repeats));
    alternative.binds |= !parts.iter().all(|part| matches!(part, Pat::Wild(_) | Pat::Rest(_)));
    Ok(())
}

/// Whether a pattern surely matches. A capital letter may be a constant or a variant.
fn always_matches(pattern: &Pat, repeats: &[&Repeat]) -> bool {
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(binding) => {
            binding.subpat.is_none()
                && repeats.iter().all(|repeat| repeat.constant != binding.ident)
                && binding.ident.to_string().starts_with(|c: char| c.is_lowercase() || c == '_')
        }
        Pat::Tuple(tuple) => tuple.elems.iter().all(|part| always_matches(part, repeats)),
        _ => false,
    }
}

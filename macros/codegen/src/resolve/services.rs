//! What each form of `invoke` names.

use proc_macro2::Ident;
use quote::{quote, quote_spanned};

use crate::chart::{Chart, Delay, Family, Fixed, Invoked, Origin, Timer, Transition, Trigger};
use crate::errors::{Errors, unknown};

/// `invoke Event;`
pub(super) fn outcomes(chart: &mut Chart, errors: &mut Errors) {
    let mut invokers: Vec<(usize, usize)> = Vec::new();
    for state in 0..chart.states.len() {
        for name in std::mem::take(&mut chart.states[state].invokes) {
            let Ok(event) = chart.find_event(&name).map_err(|error| errors.missing(error)) else {
                continue;
            };
            if invokers
                .iter()
                .any(|&(other, invoked)| invoked == event && chart.together(state, other))
            {
                let problem = format!("`{name}` is invoked by states that can be active together");
                let why = "so an outcome would not say which it answers";
                errors.add(name.span(), format!("{problem}, {why}; give each its own event"));
                continue;
            }
            invokers.push((state, event));
            let service = chart.service_of(event, chart.services);
            chart.states[state].services.push(service);
        }
    }
}

/// `invoke field = Chart;` and `on done field`
pub(super) fn children(chart: &mut Chart, errors: &mut Errors) {
    chart.transitions.retain(|transition| match &transition.trigger {
        Trigger::Child { field, .. } => is_child(&chart.family, field, errors),
        _ => true,
    });
    for invoked in std::mem::take(&mut chart.family.invoked) {
        let (field, state) = (&invoked.field, invoked.state);
        let clashes = |other: &Invoked| other.field == *field && chart.together(state, other.state);
        if chart.family.invoked.iter().any(clashes) {
            let problem = format!("`{field}` is invoked by states that can be active together");
            errors.add(field.span(), format!("{problem}; give each a field of its own"));
        } else if is_child(&chart.family, field, errors) {
            chart.family.invoked.push(invoked);
        }
    }
}

fn is_child(family: &Family, field: &Ident, errors: &mut Errors) -> bool {
    let known = family.position(field).is_some();
    if !known {
        let message = match family.fields.is_empty() {
            true => format!("`{field}` is no child; declare it in a `children` block"),
            false => {
                unknown("child", &field.to_string(), family.fields.iter().map(Ident::to_string))
            }
        };
        errors.missing(syn::Error::new(field.span(), message));
        errors.lost_target = true;
    }
    known
}

/// `invoke Event(outcome) after TIME;`
pub(super) fn fixed(chart: &mut Chart, errors: &mut Errors) {
    for fixed in std::mem::take(&mut chart.family.fixed) {
        match chart.find_event(&fixed.event) {
            Ok(event) => lower(chart, fixed, event),
            Err(error) => errors.missing(error),
        }
    }
}

/// A service with fixed logic is a timer that raises the outcome, so leaving the state cancels it.
/// One that answers at once has a deadline that is already past.
fn lower(chart: &mut Chart, Fixed { state, event: name, outcome, delay }: Fixed, event: usize) {
    let (span, krate, event) = (name.span(), &chart.krate, &mut chart.events.items[event]);
    if event.service.is_none() {
        event.origin = Origin::Internal;
    }
    let at_once = || Delay::Deadline(quote!(#krate::__private::Duration::ZERO));
    chart.timers.push(Timer { state, delay: delay.unwrap_or_else(at_once) });
    let trigger = Trigger::Timer(chart.timers.len() - 1);
    chart.transitions.push(Transition {
        action: Some(quote_spanned!(span=> { raise!(#name #outcome); })),
        ..Transition::new(state, span, trigger, format!("invoke {name}"))
    });
}

//! Replaces the names in a chart with numbers. What cannot be resolved is reported and left out.

mod patterns;
mod services;
mod targets;

use proc_macro2::{Ident, Span};
use quote::quote;

use crate::chart::{Chart, Event, Field, Origin, Shape, Variant};
use crate::errors::Errors;

pub(crate) fn resolve(chart: &mut Chart, errors: &mut Errors) {
    services::outcomes(chart, errors);
    patterns::resolve(chart, errors);
    targets::resolve(chart, errors);
    if chart.has_clock() {
        add_advance(chart, errors);
    }
    services::children(chart, errors);
    // After `Advance` is added, since an outcome that comes at once needs no clock.
    services::fixed(chart, errors);
}

fn add_advance(chart: &mut Chart, errors: &mut Errors) {
    let (krate, ident) = (&chart.krate, Ident::new("Advance", chart.name.span()));
    if let Some(own) = chart.event(&ident) {
        let span = chart.events.items[own].variant.ident.span();
        return errors.add(span, "a chart with timers has its own `Advance` event, which moves the clock; rename this one");
    }
    let mut by =
        Field::new(Ident::new("by", Span::call_site()), quote!(#krate::__private::Duration));
    by.generator = Some(chart.clock.clone().unwrap_or_else(|| quote!(..)));
    let docs = quote!(#[doc = " Time passes, and the timers that fall due fire in order."]);
    let name = chart.free_event_name("Advance");
    let variant = Variant { docs, name, ..Variant::new(ident, Shape::Tuple, vec![by]) };
    chart
        .events
        .items
        .push(Event { line: chart.states[0].line, ..Event::new(variant, Origin::Clock) });
}

//! What a chart runs besides itself: child charts, and services with fixed logic.

use proc_macro2::{Group, Ident, TokenStream};
use quote::quote_spanned;

use crate::chart::{Chart, Delay, Kind, Origin, Targets, Timer, Transition, Trigger};
use crate::errors::{Errors, unknown};
use crate::resolve::find_event;

#[derive(Default)]
pub(crate) struct Family {
    /// The fields of the context that were declared under `children`.
    pub fields: Vec<Ident>,
    pub invoked: Vec<Invoked>,
    /// `resolve` turns these into timers.
    pub fixed: Vec<Fixed>,
}

/// `invoke field = Chart(inputs);`
pub(crate) struct Invoked {
    pub state: usize,
    pub field: Ident,
    /// What `spawn!` would be given.
    pub child: TokenStream,
}

/// `invoke Event(outcome) after TIME;`
pub(crate) struct Fixed {
    pub state: usize,
    pub event: Ident,
    pub outcome: Option<Group>,
    pub delay: Option<Delay>,
}

impl Family {
    pub fn position(&self, field: &Ident) -> Option<usize> {
        self.fields.iter().position(|known| known == field)
    }

    /// One chart cannot see whether another has timers, so every parent has a clock.
    pub fn needs_clock(&self) -> bool {
        !self.fields.is_empty() || self.fixed.iter().any(|fixed| fixed.delay.is_some())
    }

    fn knows(&self, field: &Ident, errors: &mut Errors) -> bool {
        let known = self.position(field).is_some();
        if !known {
            let message = match self.fields.is_empty() {
                true => format!("`{field}` is no child; declare it in a `children` block"),
                false => {
                    unknown("child", &field.to_string(), self.fields.iter().map(Ident::to_string))
                }
            };
            errors.missing(syn::Error::new(field.span(), message));
            errors.lost_target = true;
        }
        known
    }
}

/// Comes after `Advance` is added, since an outcome that comes at once needs no clock.
pub(crate) fn resolve(chart: &mut Chart, errors: &mut Errors) {
    chart.transitions.retain(|transition| match &transition.trigger {
        Trigger::Child { field, .. } => chart.family.knows(field, errors),
        _ => true,
    });
    for invoked in std::mem::take(&mut chart.family.invoked) {
        let (field, state) = (&invoked.field, invoked.state);
        let clashes =
            |other: &Invoked| other.field == *field && together(chart, state, other.state);
        if chart.family.invoked.iter().any(clashes) {
            let problem = format!("`{field}` is invoked by states that can be active together");
            errors.add(field.span(), format!("{problem}; give each a field of its own"));
        } else if chart.family.knows(field, errors) {
            chart.family.invoked.push(invoked);
        }
    }
    for fixed in std::mem::take(&mut chart.family.fixed) {
        match find_event(chart, &fixed.event) {
            Ok(event) => lower(chart, fixed, event),
            Err(error) => errors.missing(error),
        }
    }
}

/// Whether two states can be active at once.
pub(crate) fn together(chart: &Chart, a: usize, b: usize) -> bool {
    let common = chart.common_ancestor(a, b);
    common == a || common == b || chart.states[common].kind == Kind::Parallel
}

/// A service with fixed logic is a timer that raises the outcome, so leaving the state cancels it.
/// One that answers at once has a deadline that is already past.
fn lower(chart: &mut Chart, Fixed { state, event: name, outcome, delay }: Fixed, event: usize) {
    let (span, krate, event) = (name.span(), &chart.krate, &mut chart.events.items[event]);
    if event.service.is_none() {
        event.origin = Origin::Internal;
    }
    let at_once = || Delay::Deadline(quote::quote!(#krate::__private::Duration::ZERO));
    chart.timers.push(Timer { state, delay: delay.unwrap_or_else(at_once) });
    chart.transitions.push(Transition {
        source: state,
        span,
        trigger: Trigger::Timer(chart.timers.len() - 1),
        text: format!("invoke {name}"),
        guard: None,
        targets: Targets::default(),
        reenter: false,
        action: Some(quote_spanned!(span=> { raise!(#name #outcome); })),
        requirements: Vec::new(),
        allowed: Vec::new(),
    });
}

//! What a chart needs for the guards and actions that no Rust is bound to.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::Importer;
use crate::chart::{Event, Field, Origin, Shape, Signal, Transition, Trigger, Variant};

pub(super) const SET_GUARD: &str = "SetGuard";

fn field(name: &str, ty: TokenStream) -> Field {
    Field::new(Ident::new(name, Span::call_site()), ty)
}

impl Importer<'_> {
    pub(super) fn stub_actions(&mut self) {
        let effects = &mut self.chart.effects.items;
        if let Some(own) = effects.iter().position(|effect| effect.ident == "Action") {
            self.errors.add(
                effects.remove(own).ident.span(),
                "`Action` records the stub actions; rename this effect",
            );
        }
        let fields = vec![field("_0", quote!(&'static str))];
        let docs = quote!(#[doc = " An action that no Rust is bound to has run."]);
        effects.push(Variant {
            docs,
            ..Variant::new(Ident::new("Action", self.span), Shape::Tuple, fields)
        });
    }

    /// The context keeps the stub guards, and an event on the root sets them.
    pub(super) fn stub_guards(&mut self, steering: Option<Event>) {
        let (krate, guards) = (self.chart.krate.clone(), self.import().guards.clone());
        let context = &mut self.chart.context.items;
        if let Some(own) = context.iter().position(|field| field.name == "guards") {
            self.errors.add(
                context.remove(own).name.span(),
                "`guards` holds the stub guards; rename this field",
            );
        }
        let docs = quote!(#[doc = " The guards that no Rust is bound to."]);
        context.push(Field { docs, ..field("guards", quote!(#krate::xstate::StubGuards)) });

        let string = quote!(#krate::__private::String);
        let names = quote!(#krate::pick([#(#guards),*].map(#string::from)));
        let fields = vec![
            Field { generator: Some(names), ..field("guard", string) },
            field("value", quote!(bool)),
        ];
        let docs =
            quote!(#[doc = " From now on a stub guard has this value. That takes no transition."]);
        let (ident, name) =
            (Ident::new(SET_GUARD, self.span), self.chart.free_event_name(SET_GUARD));
        let mut event = Event::new(
            Variant { docs, name, ..Variant::new(ident.clone(), Shape::Named, fields) },
            Origin::Generated,
        );
        if let Some(own) = steering {
            if !own.variant.fields.is_empty() || !own.cases.is_empty() {
                self.errors.add(
                    own.variant.ident.span(),
                    "`SetGuard` has its own fields; give it only a weight or a `when`",
                );
            }
            (event.weight, event.when, event.origin) = (own.weight, own.when, own.origin);
        }
        let (index, ty) = (self.chart.events.items.len(), self.chart.type_name("Event"));
        self.chart.events.items.push(event);
        self.import().set_guard = Some(index);
        let trigger = Trigger::Signals { signals: vec![Signal::Event(index)], binds: true };
        let action = quote!({ if let __cc::Some(#ty::#ident { guard, value }) = event { ctx.guards.set(&guard, value) } });
        let transition = Transition::new(0, self.span, trigger, format!("on {SET_GUARD}"));
        self.chart.transitions.push(Transition { action: Some(action), ..transition });
    }
}

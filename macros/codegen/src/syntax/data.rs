//! The `context`, `events` and `effects` blocks.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;

use super::attributes::Attributes;
use crate::chart::{Case, Event, Field, Origin, Shape, Variant};
use crate::cursor::Cursor;
use crate::errors::{Errors, Parsed, error, unknown};
use crate::tokens::starts_with;

/// What may follow each part of an event.
const CLAUSES: [&str; 5] = [",", "when", "->", "else", "cases"];

/// Keeps the first of each name.
pub(super) fn distinct<T>(
    items: &mut Vec<T>,
    what: &str,
    errors: &mut Errors,
    name: fn(&T) -> &Ident,
) {
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| {
        let new = seen.insert(name(item).unraw().to_string());
        if !new {
            errors.add(
                name(item).span(),
                format!("duplicate {what} `{}`; rename or remove one", name(item)),
            );
        }
        new
    });
}

/// `position` is that of a tuple's field, whose name is optional.
fn field(cursor: &mut Cursor, position: Option<usize>, errors: &mut Errors) -> Parsed<Field> {
    let docs = Attributes::read(cursor, errors)?.only(&[], "a field", errors).verbatim(&["doc"]);
    cursor.visibility();
    let after = cursor.rest().get(1..).unwrap_or_default();
    let name = match position.filter(|_| !starts_with(after, ":") || starts_with(after, "::")) {
        Some(position) => Ident::new(&format!("_{position}"), cursor.span()),
        None => {
            let name = cursor.name("the name of a field")?;
            if !cursor.eat(":") {
                let missing = cursor.expected::<()>(&format!("`:` and the type of `{name}`"));
                if cursor.is_empty() || cursor.sees(",") {
                    missing?;
                } else {
                    errors.keep(missing);
                }
            }
            name
        }
    };
    let ty = cursor.ty("a type", &[",", "in", "="], errors);
    let mut field = Field { docs, ..Field::new(name, ty) };
    if cursor.eat("in") {
        field.generator = errors.keep(cursor.expression("a generator", &[","]));
    } else if cursor.eat("=") {
        let initial = errors.keep(cursor.expression("an initial value", &[","]));
        field.initial = initial.or_else(|| Some(quote::quote!(::core::unreachable!())));
    }
    Ok(field)
}

pub(super) fn fields(group: &Group, errors: &mut Errors) -> Vec<Field> {
    let mut positions = (group.delimiter() == Delimiter::Parenthesis).then_some(0..);
    let mut fields = Cursor::inside(group).list(errors, |cursor, errors| {
        field(cursor, positions.as_mut().and_then(Iterator::next), errors)
    });
    distinct(&mut fields, "field", errors, |field| &field.name);
    fields
}

fn variant(
    cursor: &mut Cursor,
    what: &str,
    docs: TokenStream,
    errors: &mut Errors,
) -> Parsed<Variant> {
    let ident = cursor.name(&format!("the name of an {what}"))?;
    let (shape, fields) = match (cursor.group(Delimiter::Parenthesis), cursor.rest().first()) {
        (Some(group), _) => (Shape::Tuple, fields(&group, errors)),
        (None, Some(TokenTree::Group(_))) => (Shape::Named, fields(&cursor.block()?, errors)),
        (None, _) => (Shape::Unit, Vec::new()),
    };
    for field in fields.iter().filter(|field| field.initial.is_some()) {
        errors.add(
            field.name.span(),
            format!("a field of an {what} has no initial value; remove the `=`"),
        );
    }
    Ok(Variant { docs, ..Variant::new(ident, shape, fields) })
}

pub(super) fn effect(cursor: &mut Cursor, errors: &mut Errors) -> Parsed<Variant> {
    let docs = Attributes::read(cursor, errors)?.only(&[], "an effect", errors).verbatim(&["doc"]);
    let effect = variant(cursor, "effect", docs, errors)?;
    for field in effect.fields.iter().filter(|field| field.generator.is_some()) {
        errors.add(field.name.span(), "an effect is emitted and never generated; remove the `in`");
    }
    Ok(effect)
}

pub(crate) fn event(cursor: &mut Cursor, errors: &mut Errors) -> Parsed<Event> {
    let attributes = Attributes::read(cursor, errors)?.only(
        &["weight", "internal", "observed", "allow"],
        "an event",
        errors,
    );
    let variant = variant(cursor, "event", attributes.verbatim(&["doc"]), errors)?;
    let origin = match (attributes.flag("internal", errors), attributes.flag("observed", errors)) {
        (true, true) => {
            let message = "an event is `#[internal]` or `#[observed]`, not both; remove one";
            errors.add(variant.ident.span(), message);
            Origin::Internal
        }
        (true, false) => Origin::Internal,
        (false, true) => Origin::Observed,
        (false, false) => Origin::Generated,
    };
    let mut event = Event {
        weight: attributes.weight(errors),
        allowed: attributes.allowed(errors),
        ..Event::new(variant, origin)
    };
    loop {
        let span = cursor.span();
        let (slot, clause) = if cursor.eat("->") {
            (&mut event.reply, cursor.ty("the type of the reply", &CLAUSES, errors))
        } else if cursor.eat("when") {
            (&mut event.when, cursor.expression("a condition", &CLAUSES)?)
        } else if cursor.eat("else") {
            (
                &mut event.refusal,
                cursor.expression("the reply to give when it is refused", &CLAUSES)?,
            )
        } else if cursor.eat("cases") {
            let cases = Cursor::inside(&cursor.block()?)
                .list(errors, |cursor, errors| case(cursor, &event.variant, errors));
            event.cases.extend(cases);
            continue;
        } else {
            break;
        };
        if slot.replace(clause).is_some() {
            errors.add(span, format!("duplicate clause on `{}`; remove one", event.variant.ident));
        }
    }
    distinct(&mut event.cases, "case", errors, |case| &case.name);
    let (name, fields) = (&event.variant.ident, &event.variant.fields);
    if event.reply.is_none() && event.refusal.take().is_some() {
        errors.add(
            name.span(),
            format!("`else` gives a reply, and `{name}` has none; add `-> TYPE` before it"),
        );
    }
    let steered = event.weight.is_some() || event.when.is_some() || !event.cases.is_empty();
    if origin != Origin::Generated
        && (steered || fields.iter().any(|field| field.generator.is_some()))
    {
        errors.add(
            name.span(),
            format!("`{name}` is never generated; remove its `in`, `when`, cases and weight"),
        );
    }
    Ok(event)
}

/// `name { field in GENERATOR, .. } when CONDITION`
fn case(cursor: &mut Cursor, event: &Variant, errors: &mut Errors) -> Parsed<Case> {
    let weight =
        Attributes::read(cursor, errors)?.only(&["weight"], "a case", errors).weight(errors);
    let (name, mut fields) = (cursor.ident("the name of a case")?, event.fields.clone());
    if let Some(group) = cursor.group(Delimiter::Brace) {
        Cursor::inside(&group).each(errors, &mut |cursor, _| {
            let (span, named) = (cursor.span(), cursor.rest()[0].to_string());
            let is_named = |&at: &usize| fields[at].name == named || at.to_string() == named;
            let Some(at) = (0..fields.len()).find(is_named) else {
                let known = fields.iter().map(|field| field.name.to_string());
                return error(span, unknown("field", &named, known));
            };
            cursor.at += 1;
            cursor.expect("in")?;
            fields[at].generator = Some(cursor.expression("a generator", &[","])?);
            Ok(())
        });
    }
    let when = cursor.eat("when").then(|| cursor.expression("a condition", &[","])).transpose()?;
    Ok(Case { name, weight, when, fields })
}

//! A failure as the source of a test.

use std::any::Any;
use std::time::Duration;

use super::Trace;
use crate::Handle;
use crate::generate::{Choice, Datum, Field, Kit, Value};
use crate::run::Script;
use crate::store::{Fixture, to_json};

/// A raw string literal that holds `text`, whatever is in it.
fn raw(text: &str) -> String {
    let fence = (1..).map(|n| "#".repeat(n)).find(|fence| !text.contains(&format!("\"{fence}")));
    let fence = fence.expect("some fence is longer than the text");
    // rustc refuses a literal that holds a change of text direction, unless it is escaped.
    let plain = !text.contains(|c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'));
    if plain && fence.len() < 256 {
        format!("r{fence}\"{text}\"{fence}")
    } else {
        format!("{text:?}")
    }
}

/// The types whose `Debug` text is, or is nearly, their source.
fn literal(value: &dyn Datum) -> Option<String> {
    let any = value as &dyn Any;
    macro_rules! is_one_of {
        ($($ty:ty),*) => { $(any.is::<$ty>())||* };
    }
    let finite = any.downcast_ref::<f64>().is_some_and(|x| x.is_finite())
        || any.downcast_ref::<f32>().is_some_and(|x| x.is_finite());
    if finite
        || is_one_of!(
            u8,
            u16,
            u32,
            u64,
            u128,
            usize,
            i8,
            i16,
            i32,
            i64,
            i128,
            isize,
            bool,
            char,
            &str,
            ()
        )
    {
        Some(format!("{value:?}"))
    } else if any.is::<String>() {
        Some(format!("{value:?}.to_owned()"))
    } else if let Some(handle) = any.downcast_ref::<Handle>() {
        Some(format!("chartcheck::Handle::new({})", handle.number()))
    } else {
        any.downcast_ref::<Duration>().map(|time| match u64::try_from(time.as_millis()) {
            Ok(millis) if Duration::from_millis(millis) == *time => {
                format!("std::time::Duration::from_millis({millis})")
            }
            _ => format!("std::time::Duration::new({}, {})", time.as_secs(), time.subsec_nanos()),
        })
    }
}

fn expressions(
    kit: &Kit,
    fields: &[Field],
    choices: &[Choice],
    values: &[Value],
) -> Option<Vec<String>> {
    let expression = |((field, choice), value): ((&Field, &Choice), &Value)| {
        let listed = match choice {
            Choice::Pick { index, .. } if kit.overrides.generators[field.site].is_none() => {
                field.listed.get(*index)
            }
            _ => None,
        };
        let json = || {
            Some(format!(
                "chartcheck::from_json({})",
                raw(&to_json((field.codec)(), &**value)?.to_string())
            ))
        };
        literal(&**value).or(listed.map(|text| (*text).to_owned())).or_else(json)
    };
    (values.len() == fields.len())
        .then(|| fields.iter().zip(choices).zip(values).map(expression).collect())?
}

/// A call of `replay`, if every part of the run can be written by hand.
fn written(
    kit: &Kit,
    script: &Script,
    trace: &Trace,
    (options, body): (&str, &str),
) -> Option<String> {
    let draws = (0..=script.turns.len())
        .filter_map(|step| script.extra(step))
        .any(|extra| !extra.drawn.is_empty());
    if draws
        || !trace.is_whole(script)
        || trace
            .moves
            .iter()
            .any(|(sent, ..)| sent.age > 0 || kit.schema.cases[sent.case].name.is_some())
    {
        return None;
    }
    let inputs = expressions(kit, kit.schema.inputs.fields, &script.inputs, &trace.inputs)?;
    let mut events = String::new();
    for (sent, values, _) in &trace.moves {
        let case = &kit.schema.cases[sent.case];
        let values = expressions(kit, case.fields, &sent.choices, values)?;
        let named = case
            .fields
            .iter()
            .zip(&values)
            .map(|(field, value)| format!("{}: {value}", field.name));
        let fields = match case.fields.first() {
            None => String::new(),
            Some(first) if first.name == "0" => format!("({})", values.join(", ")),
            Some(_) => format!(" {{ {} }}", named.collect::<Vec<_>>().join(", ")),
        };
        events += &format!("        {}::{}{fields},\n", kit.schema.event_type, case.variant);
    }
    let (chart, inputs) = (kit.table.name, inputs.join(", "));
    // A closure among the options needs the chart's type before `replay` gives it.
    let campaign = if options.is_empty() { String::new() } else { format!("<{chart}>::") };
    let events = if events.is_empty() { events } else { format!("\n{events}    ") };
    Some(format!(
        "let events = [{events}];\n    \
         chartcheck::Campaign::{campaign}new(){options}.replay({chart}::new({inputs}), events, {body}).unwrap();"
    ))
}

/// A `#[test]` that plays the run through `body`. `options` are calls on its campaign.
pub(crate) fn as_rust(
    kit: &Kit,
    (script, trace, fixture): (&Script, &Trace, Option<&Fixture>),
    (options, body): (&str, &str),
) -> Option<String> {
    let call = written(kit, script, trace, (options, body)).filter(|_| kit.draws_its_start()).or_else(|| {
        let (chart, json) = (kit.table.name, raw(&serde_json::to_string(fixture?).ok()?));
        Some(format!(
            "let run = {json};\n    chartcheck::Campaign::<{chart}>::new(){options}.replay_json(run, {body}).unwrap();"
        ))
    })?;
    let name = body.strip_suffix("body").unwrap_or_default();
    Some(format!("#[test]\nfn {name}regression() {{\n    {call}\n}}\n"))
}

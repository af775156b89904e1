//! Reads steps that are typed as a report prints them, into the JSON of a saved run.

use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::Result;

/// Cuts at each separator that is outside all brackets and quotes, and leaves out what is blank.
fn split<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    let parts = text.split(|c| {
        match c {
            _ if quoted => (quoted, escaped) = (escaped || c != '"', !escaped && c == '\\'),
            '"' => quoted = true,
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => return depth == 0 && separators.contains(&c),
        }
        false
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// `1.5s`, in any unit from `ns` to `h`.
fn duration(text: &str) -> Option<Value> {
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let nanos = match unit {
        "ns" => 1.0,
        "us" | "µs" => 1e3,
        "ms" => 1e6,
        "s" => 1e9,
        "m" | "min" => 60e9,
        "h" => 3_600e9,
        _ => return None,
    };
    let nanos = (amount.parse::<f64>().ok()? * nanos).round();
    (0.0..u64::MAX as f64).contains(&nanos).then(|| json!(Duration::from_nanos(nanos as u64)))
}

type Fields<'a> = Vec<(String, &'a str)>;

fn named(text: &str) -> Result<Fields<'_>> {
    let field = |part| {
        let (name, value) = str::split_once(part, ':').ok_or("a field is written `name: value`")?;
        Ok((name.trim().to_owned(), value.trim()))
    };
    split(text, &[',']).into_iter().map(field).collect()
}

/// `Name`, `Name(a, b)` or `Name { x: a }`. The fields of a tuple are named by their places.
fn variant(text: &str) -> Result<(String, Fields<'_>)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let (name, rest) = match strings.next() {
        Some(Ok(name)) => (name, text[strings.byte_offset()..].trim()),
        _ => {
            let (name, rest) = text.split_at(text.find(['(', '{']).unwrap_or(text.len()));
            (name.trim().to_owned(), rest)
        }
    };
    let inside = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
    let fields = match (inside('(', ')'), inside('{', '}')) {
        (Some(inside), _) => (0..).map(|n: u32| n.to_string()).zip(split(inside, &[','])).collect(),
        (_, Some(inside)) => named(inside)?,
        _ if rest.is_empty() => Vec::new(),
        _ => return Err("a bracket is not closed, or a comma is missing after it".into()),
    };
    Ok((name, fields))
}

/// JSON, or the `Debug` text of a value as serde's derive would most likely write it.
fn value(text: &str) -> Value {
    if let Some(plain) = serde_json::from_str(text).ok().or_else(|| duration(text)) {
        return plain;
    }
    if let Some(items) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return split(items, &[',']).into_iter().map(value).collect();
    }
    let Ok((name, fields)) = variant(text) else { return text.into() };
    let all = || fields.iter().map(|(_, text)| value(text)).collect::<Value>();
    match (&*name, &fields[..]) {
        ("None" | "", []) => Value::Null,
        (_, []) => name.trim_matches('\'').into(),
        (_, [(first, _), ..]) if first != "0" => {
            fields.iter().map(|(name, text)| (name.trim_matches('"'), value(text))).collect()
        }
        ("", _) => all(),
        ("Some" | "Handle", [(_, only)]) => value(only),
        (_, [(_, only)]) => json!({ name: value(only) }),
        _ => json!({ name: all() }),
    }
}

/// A value that serde cannot read is looked for, by its text, among those of a `pick`.
fn saved(fields: &Fields) -> Value {
    let each = |write: fn(&str) -> Value| -> Map<_, _> {
        fields.iter().map(|(name, text)| (name.clone(), write(text))).collect()
    };
    json!({ "values": each(value), "recipes": each(|text| json!({ "from": "pick", "debug": text })) })
}

fn step(text: &str, advance: &str) -> Result<Value> {
    if text.starts_with('+') || text.chars().all(|c| c.is_ascii_digit()) {
        let time = duration(text).or_else(|| duration(&format!("{text}ms")));
        let time = time.ok_or("a time is written `+500`, `+500ms` or `+30s`")?;
        return Ok(json!({ "event": advance, "values": { "0": time } }));
    }
    let answered = text.rsplit_once(" for start ");
    let answered = answered.and_then(|(event, start)| Some((event, start.parse::<usize>().ok()?)));
    let (event, fields) = variant(answered.map_or(text, |(event, _)| event))?;
    let mut step = saved(&fields);
    (step["event"], step["invocation"]) = (event.into(), answered.map(|(_, start)| start).into());
    Ok(step)
}

/// A run of the chart with this id. `start` has its inputs, and `advance` names the event that moves its clock.
pub(crate) fn fixture(chart: &str, start: &str, steps: &str, advance: &str) -> Result<String> {
    let start = saved(&named(start).map_err(|why| format!("--start cannot be read: {why}"))?);
    let steps = split(steps, &[',', '\n']).into_iter().zip(1..).map(|(text, number)| {
        step(text, advance).map_err(|why| format!("step {number} ({text}) cannot be read: {why}"))
    });
    match steps.collect::<Result<Vec<_>>>()? {
        steps if steps.is_empty() => {
            Err("there are no steps. Write some, such as `Pay, +30s`".into())
        }
        steps => {
            Ok(json!({ "format": 1, "chart": chart, "start": start, "steps": steps }).to_string())
        }
    }
}

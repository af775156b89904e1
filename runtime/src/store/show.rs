//! A saved run, for people to read without its chart.

use std::fmt;

use super::format::Recipe;
use super::{Fixture, SavedStep};
use crate::sort::sort_by_key;

fn shown(recipe: &Recipe) -> String {
    match recipe {
        Recipe::Range { debug, .. }
        | Recipe::Pick { debug, .. }
        | Recipe::Strategy { debug, .. } => debug.clone(),
        Recipe::Fresh { number } => format!("{:?}", crate::Handle(*number)),
    }
}

fn fields(step: &SavedStep) -> Vec<(&String, String)> {
    let values = step.values.iter().map(|(name, json)| (name, json.to_string()));
    let recipes = step.recipes.iter().map(|(name, recipe)| (name, shown(recipe)));
    let mut fields: Vec<_> = values.chain(recipes).collect();
    sort_by_key(&mut fields, |(name, _)| (name.parse::<usize>().ok(), *name));
    fields
}

fn named(step: &SavedStep) -> String {
    let fields = fields(step).into_iter().map(|(name, value)| format!("{name}: {value}"));
    fields.collect::<Vec<_>>().join(", ")
}

fn event(step: &SavedStep) -> String {
    let (name, (names, values)): (_, (Vec<_>, Vec<_>)) =
        (&step.event, fields(step).into_iter().unzip());
    let mut text = match names.first() {
        None => name.clone(),
        Some(first) if *first == "0" => format!("{name}({})", values.join(", ")),
        Some(_) => format!("{name} {{ {} }}", named(step)),
    };
    text.extend(step.case.iter().map(|case| format!(", as the case {case}")));
    text.extend(step.invocation.map(|start| format!(", for start {start}")));
    text
}

/// Its owner, its steps with their values as JSON, and how it failed.
impl fmt::Display for Fixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = self.version.as_ref().map(|version| format!(", version {version}"));
        writeln!(f, "chart   {}{}", self.chart, version.unwrap_or_default())?;
        if !self.test.is_empty() {
            writeln!(f, "test    {}, in the target {}", self.test, self.target)?;
        }
        self.seed.iter().try_for_each(|seed| writeln!(f, "seed    {seed}"))?;
        writeln!(f)?;
        for (number, step) in [&self.start].into_iter().chain(&self.steps).enumerate() {
            match number {
                0 => writeln!(f, "{}", format!("start  {}", named(step)).trim_end())?,
                _ => writeln!(f, "{number:>5}  {}", event(step))?,
            }
            step.draws.iter().try_for_each(|drawn| writeln!(f, " drew  {}", shown(drawn)))?;
            step.fed.iter().try_for_each(|fed| writeln!(f, "  fed  {fed}"))?;
        }
        if !self.history.is_empty() {
            writeln!(f, "\n{}", self.history.join("\n"))?;
        }
        if self.failure.is_empty() { Ok(()) } else { writeln!(f, "\nfailed  {}", self.failure) }
    }
}

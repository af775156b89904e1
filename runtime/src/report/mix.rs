//! How a campaign's steps were shared among the events.

use std::fmt;

/// What the checked steps sent of one event, or of one case of it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct EventStats {
    /// `Event`, or `Event/case`.
    pub name: String,
    /// Its weight, unless that depends on the model.
    pub weight: Option<f64>,
    /// How often it was sent. Only what may be sent is drawn, so none was thrown away.
    pub sent: u64,
    /// How many of those the model refused.
    pub refused: u64,
}

/// The table of those that were sent, with their weights unless all have the default.
pub(super) fn write_mix(f: &mut fmt::Formatter<'_>, mut mix: Vec<EventStats>) -> fmt::Result {
    mix.retain(|event| event.sent > 0);
    let (mut width, mut all, mut weighted) = (8, 0, false);
    for event in &mix {
        width = event.name.chars().count().clamp(width, 60);
        all += event.sent;
        weighted |= event.weight != Some(1.0);
    }
    let last = |cell: &str| if weighted { format!("  {cell:>8}") } else { String::new() };
    if all > 0 {
        writeln!(f, "  {:<width$}       sent   share       refused{}", "event", last("weight"))?;
    }
    for EventStats { name, weight, sent, refused } in mix {
        let share = 100.0 * sent as f64 / all as f64;
        let weight = last(&weight.map_or("varies".into(), |weight| weight.to_string()));
        writeln!(f, "  {name:<width$}  {sent:>9}  {share:>5.1}%  {refused:>12}{weight}")?;
    }
    Ok(())
}

//! Judges what a campaign demands of all its shards together.

use super::{Demand, Record};
use crate::sort::sort;

/// Judges the demands and the coverage gate of one campaign on the records of its shards.
///
/// # Errors
///
/// With what no shard met. If shards are missing, or did not finish their search, the error says that
/// instead, unless those that are there have already met everything.
pub fn judge_shards(shards: &[&Record]) -> Result<(), String> {
    let [first, others @ ..] = shards else { return Ok(()) };
    let unmet = Demand::merged(shards.iter().copied()).into_iter().filter(|demand| !demand.met);
    let mut lines: Vec<_> = unmet.map(|demand| format!("never met: {}", demand.text)).collect();
    lines.extend(first.gate.check(&first.coverage_with(others.iter().copied())).err());
    if lines.is_empty() {
        return Ok(());
    }
    let of = first.shard.map_or(1, |shard| shard.of);
    let mut done: Vec<_> =
        shards.iter().filter(|record| record.searched).filter_map(|record| record.shard).collect();
    sort(&mut done);
    done.dedup();
    Err(match done.len() {
        done if done < of as usize => format!(
            "its demands cannot be judged, because only {done} of its {of} shards finished a search"
        ),
        _ => format!("over all its {of} shards:\n{}", lines.join("\n")),
    })
}

//! Gives up on a kind of long cut that the system keeps getting through.
//!
//! A long script has about as many long cuts as steps, and each costs a long run. They mostly save time
//! over short cuts, which are always tried, and near the minimum none of them works.

use std::collections::{BTreeMap, HashSet};

use super::rehearsal::Survey;
use crate::generate::mix;
use crate::run::Script;

/// Up to this many steps, a script is cheap enough to try everything on.
pub(super) const SHORT: usize = 32;
/// A cut of fewer steps is always tried.
const LONG_CUT: usize = 4;
/// How many long cuts are tried in vain before any is given up.
const GRACE: usize = 32;
/// How many of one kind may then be tried in vain, in a row.
const TRIES: usize = 4;

/// How many cuts of each kind have been proposed since one of that kind worked.
#[derive(Default)]
pub(super) struct Patience(BTreeMap<u64, usize>);

/// Hashes which different turns a long cut takes out or puts in, and roughly how long it is.
pub(super) fn kind_of_cut(survey: &Survey, candidate: &Script) -> Option<u64> {
    let best = &survey.script;
    let cut = best.turns.len().saturating_sub(candidate.turns.len());
    if best.turns.len() <= SHORT || cut < LONG_CUT {
        return None;
    }
    // A stretch with no loop inside may not come out piece by piece.
    let pairs = best.turns.iter().zip(&candidate.turns);
    let start = pairs.take_while(|(a, b)| a.sent.key() == b.sent.key()).count();
    let mut shapes = HashSet::new();
    if survey.summaries[start..start + cut].iter().all(|model| shapes.insert(model.shape)) {
        return None;
    }
    let mut lost = BTreeMap::new();
    for (script, sign) in [(best, 1), (candidate, -1)] {
        script.turns.iter().for_each(|turn| *lost.entry(turn.key_after(0)).or_insert(0) += sign);
    }
    lost.retain(|_, count| *count != 0);
    Some(lost.into_keys().fold(cut.ilog2().into(), mix))
}

impl Patience {
    /// Counts a cut, and says whether it is worth a run.
    pub fn allows(&mut self, kind: u64) -> bool {
        let tries = self.0.entry(kind).or_default();
        *tries += 1;
        *tries <= TRIES || self.0.values().sum::<usize>() <= GRACE
    }

    pub fn worked(&mut self, kind: u64) {
        self.0.remove(&kind);
    }
}

//! XState's ways to name a state.

use super::Chart;
use crate::errors::unknown;

/// Splits at each dot that no backslash escapes.
fn segments(path: &str) -> Vec<String> {
    let (mut segments, mut segment, mut chars) = (Vec::new(), String::new(), path.chars());
    while let Some(next) = chars.next() {
        match next {
            '.' => segments.push(std::mem::take(&mut segment)),
            '\\' => segment.extend(chars.next()),
            _ => segment.push(next),
        }
    }
    segments.push(segment);
    segments
}

impl Chart {
    pub fn child_by_key(&self, state: usize, key: &str) -> Result<usize, String> {
        let keys = self.children(state).map(|child| &self.states[child].name);
        let found = self.children(state).find(|&child| self.states[child].name == key);
        found.ok_or_else(|| unknown("state", key, keys))
    }

    /// The state at `#id`, `#id.path`, or a path of keys below `from`.
    pub fn state_by_keys(&self, from: usize, path: &str) -> Result<usize, String> {
        let descend = |from, keys: &[String]| {
            keys.iter().try_fold(from, |at, key| self.child_by_key(at, key))
        };
        let Some(path) = path.strip_prefix('#') else {
            return descend(from, &segments(path))
                .or_else(|why| self.child_by_key(from, path).or(Err(why)));
        };
        let (ids, keys) =
            (self.import.as_ref().map_or(&[][..], |import| &import.ids), segments(path));
        // An id may hold dots of its own.
        for length in (1..=keys.len()).rev() {
            let id = keys[..length].join(".");
            if let Some((state, _)) = ids.iter().find(|(_, known)| *known == id) {
                return descend(*state, &keys[length..]);
            }
        }
        Err(unknown("id", &keys[0], ids.iter().map(|(_, id)| id)))
    }
}

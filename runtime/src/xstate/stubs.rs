//! The values of the guards that no Rust is bound to.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// The stub guards of an imported chart, kept in its context as `guards`. Each starts true.
///
/// [`Imported::set_guard`](super::Imported::set_guard) and the event `SetGuard` change them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "testing", derive(serde::Serialize, serde::Deserialize))]
pub struct StubGuards {
    /// Sorted, so that equal settings compare equal.
    off: Vec<String>,
}

impl StubGuards {
    #[doc(hidden)]
    pub fn holds(&self, guard: &str) -> bool {
        each!(off in self.off.as_slice() => {
            if off == guard {
                return false;
            }
        });
        true
    }

    #[doc(hidden)]
    pub fn set(&mut self, guard: &str, value: bool) {
        match (self.off.binary_search_by(|off| off.as_str().cmp(guard)), value) {
            (Ok(at), true) => drop(self.off.remove(at)),
            (Err(at), false) => self.off.insert(at, guard.into()),
            _ => {}
        }
    }
}

impl fmt::Debug for StubGuards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.off.iter().map(|guard| (guard, false))).finish()
    }
}

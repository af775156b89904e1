//! Makes Rust names of any text.

use std::collections::HashSet;

/// `emergency stop` and `EMERGENCY_STOP` are `EmergencyStop`, `!valid` is `NotValid`, and `a.*` is
/// `AAny`. `fallback` goes before a name that does not start with a letter.
pub(crate) fn pascal(text: &str, fallback: &str) -> String {
    let text = text.strip_prefix('!').map_or_else(|| text.to_owned(), |rest| format!("not {rest}"));
    let text = text.replace('*', " any ");
    let fits = |c: &char| c.is_alphanumeric() && unicode_ident::is_xid_continue(*c);
    let mut word = String::new();
    for part in text.split(|c| !fits(&c)) {
        let (shouted, mut letters) = (!part.contains(char::is_lowercase), part.chars());
        word.extend(letters.next().into_iter().flat_map(char::to_uppercase).filter(fits));
        match shouted {
            true => word.extend(letters.flat_map(char::to_lowercase).filter(fits)),
            false => word.extend(letters),
        }
    }
    if word == "Self" || !word.starts_with(unicode_ident::is_xid_start) {
        word.insert_str(0, fallback);
    }
    word
}

/// Names that must differ. The second `Go` is `Go2`.
#[derive(Default)]
pub(super) struct Words(HashSet<String>);

impl Words {
    pub fn claim(&mut self, word: String) -> String {
        let numbered = (2..).map(|number| format!("{word}{number}"));
        let mut choices = std::iter::once(word.clone()).chain(numbered);
        choices.find(|choice| self.0.insert(choice.clone())).expect("the numbers do not run out")
    }
}

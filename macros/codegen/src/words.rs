//! Makes Rust names of any text.

use std::collections::HashSet;

/// `emergency stop` and `EMERGENCY_STOP` are `EmergencyStop`, `!valid` is `NotValid`, and `a.*` is
/// `AAny`. `fallback` goes before a name that does not start with a letter.
pub(crate) fn pascal(text: &str, fallback: &str) -> String {
    let text = text.strip_prefix('!').map_or_else(|| text.to_owned(), |rest| format!("not {rest}"));
    let text = text.replace('*', " any ");
    let fits = |c: char| c.is_alphanumeric() && unicode_ident::is_xid_continue(c);
    let mut word = String::new();
    for part in text.split(|c| !fits(c)) {
        let shouted = !part.contains(char::is_lowercase);
        for (at, letter) in part.char_indices() {
            match at {
                0 => word.extend(letter.to_uppercase()),
                _ if shouted => word.extend(letter.to_lowercase()),
                _ => word.push(letter),
            }
        }
    }
    // A letter of the other case may come with a mark.
    word.retain(fits);

    if word == "Self" || !word.starts_with(unicode_ident::is_xid_start) {
        word.insert_str(0, fallback);
    }
    word
}

/// Names that must differ. The second `Go` is `Go2`.
#[derive(Default)]
pub(crate) struct Words(HashSet<String>);

impl Words {
    pub fn claim(&mut self, word: String) -> String {
        let (mut choice, mut number) = (word.clone(), 1);
        while !self.0.insert(choice.clone()) {
            number += 1;
            choice = format!("{word}{number}");
        }
        choice
    }
}

//! A link that counts the words it carries, with a fault behind a value that its chart does not know.

const RESET: u32 = 0x0DDB_A115;

#[derive(Default)]
pub struct Link {
    carried: usize,
}

impl Link {
    pub fn send(&mut self, word: u32) {
        // The fault: after the first word, payload is taken for a command.
        self.carried = if self.carried > 0 && word == RESET { 0 } else { self.carried + 1 };
    }

    pub fn flush(&mut self) -> usize {
        std::mem::take(&mut self.carried)
    }
}

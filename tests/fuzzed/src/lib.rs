//! A link that counts the words it carries, with a fault behind two values that its chart does not know.

const ESCAPE: u32 = 0x7E57_AB1E;
const RESET: u32 = 0x0DDB_A115;

#[derive(Default)]
pub struct Link {
    carried: usize,
    escaped: bool,
}

impl Link {
    pub fn send(&mut self, word: u32) {
        self.carried += 1;
        if !std::mem::replace(&mut self.escaped, word == ESCAPE) {
            return;
        }
        // The fault: payload is taken for a command.
        if std::hint::black_box(word) == RESET {
            self.carried = 0;
        }
    }

    pub fn flush(&mut self) -> usize {
        std::mem::take(self).carried
    }
}

use std::collections::VecDeque;

use hegel::{TestCase, generators};

#[derive(Default)]
struct Both {
    model: Vec<u8>,
    deque: VecDeque<u8>,
}

#[hegel::state_machine]
impl Both {
    #[rule]
    fn push(&mut self, case: TestCase) {
        let item = case.draw(generators::integers::<u8>());
        self.model.push(item);
        self.deque.push_back(item);
    }

    #[rule]
    fn pop(&mut self, _: TestCase) {
        assert_eq!(self.deque.pop_back(), self.model.pop());
    }

    #[invariant]
    fn lengths_agree(&self, _: TestCase) {
        assert_eq!(self.deque.len(), self.model.len());
    }
}

#[hegel::test]
fn deque_is_a_stack(case: TestCase) {
    hegel::stateful::machine(Both::default()).run(case);
}

use std::collections::VecDeque;

use chartcheck::prelude::*;

statechart! {
    Stack {
        context { items: Vec<u8> }
        events { Push(u8), Pop -> Option<u8> }
        on Push(item) do { ctx.items.push(item); }
        on Pop do { ctx.items.pop() }
    }
}

chartcheck::model_test! {
    fn deque_is_a_stack for Stack {
        let mut deque = VecDeque::new();

        on Push(item) => deque.push_back(item),
        on Pop => deque.pop_back(),

        compare deque.len() == ctx.items.len();
    }
}

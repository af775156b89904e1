use std::collections::VecDeque;

use proptest::prelude::*;
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest, prop_state_machine};

#[derive(Clone, Debug)]
enum Op {
    Push(u8),
    Pop,
}

struct Stack;

impl ReferenceStateMachine for Stack {
    type State = Vec<u8>;
    type Transition = Op;

    fn init_state() -> BoxedStrategy<Vec<u8>> {
        Just(Vec::new()).boxed()
    }

    fn transitions(_: &Vec<u8>) -> BoxedStrategy<Op> {
        prop_oneof![any::<u8>().prop_map(Op::Push), Just(Op::Pop)].boxed()
    }

    fn apply(mut items: Vec<u8>, op: &Op) -> Vec<u8> {
        match op {
            Op::Push(item) => items.push(*item),
            Op::Pop => drop(items.pop()),
        }
        items
    }
}

struct Deque;

impl StateMachineTest for Deque {
    type SystemUnderTest = VecDeque<u8>;
    type Reference = Stack;

    fn init_test(_: &Vec<u8>) -> VecDeque<u8> {
        VecDeque::new()
    }

    fn apply(mut deque: VecDeque<u8>, items: &Vec<u8>, op: Op) -> VecDeque<u8> {
        match op {
            Op::Push(item) => deque.push_back(item),
            Op::Pop => drop(deque.pop_back()),
        }
        assert_eq!(deque.len(), items.len());
        deque
    }
}

prop_state_machine! {
    #[test]
    fn deque_is_a_stack(sequential 1..100 => Deque);
}

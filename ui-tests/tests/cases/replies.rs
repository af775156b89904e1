use chartcheck::prelude::*;

statechart! {
    Stack {
        context { items: Vec<u8> }
        events { Pop -> Option<u8>, Peek -> Option<u8>, Len -> usize, Top -> u8 else "none", Clear else 0 }

        on Pop;
        on Len do { ctx.items.len(); }
        on Top do { ctx.items.len() }
        on Clear do { ctx.items.pop() }
        on _;
    }
}

fn main() {}

//! The sequential specification, and adapters from plain functions.

use std::marker::PhantomData;

/// What a system must do when it is given one operation at a time.
///
/// [`step_fn`] and [`branching_fn`] make one from a closure. Implement it by hand to reject a reply
/// without cloning the state, or to compare replies by something other than `==`.
pub trait Model {
    /// Everything that the model remembers between operations.
    type State;
    /// A request, with its arguments.
    type Op;
    /// What a request returns.
    type Reply;

    /// The state before any operation. Every partition starts from it.
    fn initial(&self) -> Self::State;

    /// Pushes onto `next` every state that `op` can lead to from `state` while replying `reply`.
    ///
    /// Pushing nothing means that this cannot happen in `state`. `reply` is `None` for an operation that
    /// timed out, which may have replied anything; the checker itself considers that it never took effect.
    /// The same arguments must always give the same states.
    fn step(
        &self,
        state: &Self::State,
        op: &Self::Op,
        reply: Option<&Self::Reply>,
        next: &mut Vec<Self::State>,
    );

    /// The heap bytes that `state` owns, for [`Checker::max_memory`](super::Checker::max_memory).
    ///
    /// The checker counts the larger of this and the number of bytes that the state, or its key, hashes.
    fn heap_bytes(&self, _state: &Self::State) -> usize {
        0
    }
}

/// A deterministic model: `step` updates the state and returns the reply.
pub fn step_fn<S: Clone, O, R: PartialEq>(
    initial: S,
    step: impl Fn(&mut S, &O) -> R,
) -> impl Model<State = S, Op = O, Reply = R> {
    branching_fn(initial, move |state: &S, op: &O| {
        let mut state = state.clone();
        let reply = step(&mut state, op);
        Some((state, reply))
    })
}

/// A model with a choice: `outcomes` lists every next state that is allowed, each with its reply.
///
/// An empty list means that the operation cannot take effect in that state.
pub fn branching_fn<S: Clone, O, R: PartialEq, I: IntoIterator<Item = (S, R)>>(
    initial: S,
    outcomes: impl Fn(&S, &O) -> I,
) -> impl Model<State = S, Op = O, Reply = R> {
    Branching { initial, outcomes, op: PhantomData }
}

struct Branching<S, O, F> {
    initial: S,
    outcomes: F,
    op: PhantomData<fn(&O)>,
}

impl<S: Clone, O, R: PartialEq, I: IntoIterator<Item = (S, R)>, F: Fn(&S, &O) -> I> Model
    for Branching<S, O, F>
{
    type State = S;
    type Op = O;
    type Reply = R;

    fn initial(&self) -> S {
        self.initial.clone()
    }

    fn step(&self, state: &S, op: &O, reply: Option<&R>, next: &mut Vec<S>) {
        for (state, expected) in (self.outcomes)(state, op) {
            if reply.is_none_or(|reply| *reply == expected) {
                next.push(state);
            }
        }
    }
}

//! The depth-first search of one partition. Its stack is a vector, so it can pause, and go to any depth.

use super::memo::Memo;
use super::position::{OpId, Position};
use super::states::{Identity, StateId, States};
use super::{Model, Operation, Violation};

pub(super) enum Progress {
    Explained(Vec<usize>),
    Stuck(Violation),
    Paused,
}

/// A point on the current path, with what is left to try from it.
struct Frame {
    state: StateId,
    /// States from this one on were made by this frame or by deeper ones.
    first_state: StateId,
    /// Moves from this one on were found by this frame or by deeper ones.
    first_move: usize,
    settled: usize,
    candidate: Option<OpId>,
}

/// The best order so far: the one that settles the most returns, and then takes the most completed operations.
#[derive(Default)]
struct Furthest {
    score: (usize, usize),
    path: Vec<OpId>,
    /// How much of `path` the current path still starts with. Only the rest is copied when it improves.
    shared: usize,
}

pub(super) struct Search<'a, M: Model> {
    model: &'a M,
    history: &'a [Operation<M::Op, M::Reply>],
    position: Position,
    states: States<'a, M::State>,
    memo: Option<Memo>,
    frame: Frame,
    /// The frames above `frame`, each with the operation that was taken from it.
    path: Vec<(Frame, OpId)>,
    /// Steps that the model allows and that are not explored yet.
    moves: Vec<(OpId, StateId)>,
    successors: Vec<M::State>,
    furthest: Furthest,
    /// The steps spent in this turn.
    work: u64,
}

impl<'a, M: Model> Search<'a, M> {
    pub fn new(
        model: &'a M,
        identity: Option<&'a Identity<'a, M::State>>,
        history: &'a [Operation<M::Op, M::Reply>],
        members: &[usize],
    ) -> Self {
        let position = Position::new(history, members);
        let mut states = States::new(identity);
        let state = states.add(model.initial(), |state| model.heap_bytes(state));
        Self {
            model,
            history,
            memo: identity.map(|_| Memo::new(&position)),
            frame: Frame::new(&position, state, states.next_id(), 0),
            path: Vec::with_capacity(position.completed()),
            position,
            states,
            moves: Vec::new(),
            successors: Vec::new(),
            furthest: Furthest::default(),
            work: 0,
        }
    }

    /// Searches for about `steps` steps, or until its states alone own more than `room` bytes.
    /// Also returns the steps that it spent.
    pub fn run(&mut self, steps: u64, room: usize) -> (Progress, u64) {
        self.work = 0;
        while !self.position.is_finished() {
            if self.moves.len() > self.frame.first_move && !self.is_listing_timed_out() {
                self.descend();
            } else if let Some(op) = self.frame.candidate {
                if self.work >= steps || self.states.heap() > room {
                    return (Progress::Paused, self.work);
                }
                self.attempt(op);
            } else if !self.backtrack() {
                return (Progress::Stuck(self.violation()), self.work);
            }
        }
        (
            Progress::Explained(self.path.iter().map(|&(_, op)| self.position.index(op)).collect()),
            self.work,
        )
    }

    pub fn bytes(&self) -> usize {
        let stacks = self.path.capacity() * size_of::<(Frame, OpId)>()
            + self.moves.capacity() * size_of::<(OpId, StateId)>()
            + self.furthest.path.capacity() * size_of::<OpId>();
        let tables = self.position.bytes() + self.memo.as_ref().map_or(0, Memo::bytes);
        self.states.bytes().saturating_add(size_of::<Self>() + stacks + tables)
    }

    /// All timed-out moves of a frame enter the memo before any is explored. Then the memo cuts off
    /// every chain of them that does no more than one of them does alone.
    fn is_listing_timed_out(&self) -> bool {
        self.frame.candidate.is_some()
            && self.moves.last().is_some_and(|&(latest, _)| self.position.is_timed_out(latest))
    }

    /// Asks the model where `op` leads, and adds each answer to `moves`.
    fn attempt(&mut self, op: OpId) {
        let Self { model, position, states, frame, moves, successors, work, .. } = self;
        *work += 1;
        frame.candidate = position.candidate(Some(op));
        if moves.len() == frame.first_move {
            states.release(frame.first_state);
        }
        let operation = &self.history[position.index(op)];
        model.step(states.get(frame.state), &operation.op, operation.reply(), successors);
        *work += successors.len().saturating_sub(1) as u64;
        while let Some(successor) = successors.pop() {
            let unchanged = states.is(frame.state, &successor);
            let state = if unchanged {
                frame.state
            } else {
                states.add(successor, |state| model.heap_bytes(state))
            };
            if let Some(memo) = &mut self.memo
                && position.is_timed_out(op)
            {
                position.take(op);
                let is_new = !unchanged && memo.visit(position, state, work);
                position.put_back(op, frame.settled);
                if !is_new {
                    continue;
                }
            }
            moves.push((op, state));
        }
    }

    /// Makes the latest move, unless the memo has seen where it leads.
    fn descend(&mut self) {
        let Some((op, state)) = self.moves.pop() else { return };
        self.position.take(op);
        if let Some(memo) = &mut self.memo
            && !self.position.is_timed_out(op)
            && !memo.visit(&self.position, state, &mut self.work)
        {
            return self.position.put_back(op, self.frame.settled);
        }
        let child = Frame::new(&self.position, state, self.states.next_id(), self.moves.len());
        self.path.push((std::mem::replace(&mut self.frame, child), op));
    }

    /// Leaves a frame that has nothing more to try. Returns false at the root.
    fn backtrack(&mut self) -> bool {
        let furthest = &mut self.furthest;
        let score = (self.position.settled, self.position.taken);
        if score > furthest.score {
            furthest.path.truncate(furthest.shared);
            furthest.path.extend(self.path[furthest.shared..].iter().map(|&(_, op)| op));
            (furthest.score, furthest.shared) = (score, self.path.len());
        }
        let Some((parent, op)) = self.path.pop() else { return false };
        furthest.shared = furthest.shared.min(self.path.len());
        self.position.put_back(op, parent.settled);
        self.frame = parent;
        true
    }

    fn violation(&self) -> Violation {
        let Furthest { score: (settled, _), path, .. } = &self.furthest;
        // Timed-out operations at the end explain nothing.
        let length =
            path.iter().rposition(|&op| !self.position.is_timed_out(op)).map_or(0, |last| last + 1);
        Violation {
            operation: self.position.index(self.position.due_at(*settled)),
            prefix: path[..length].iter().map(|&op| self.position.index(op)).collect(),
        }
    }
}

impl Frame {
    #[inline]
    fn new(position: &Position, state: StateId, first_state: StateId, first_move: usize) -> Self {
        let candidate = if position.is_finished() { None } else { position.candidate(None) };
        Self { state, first_state, first_move, settled: position.settled, candidate }
    }
}

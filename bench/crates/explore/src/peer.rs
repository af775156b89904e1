//! Two-phase commit for stateright, with the whole state in eight bytes.

use stateright::{Checker, Model, Property};

pub struct TwoPhase {
    managers: u8,
}

/// Each `u8` is a set of managers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct State {
    working: u8,
    prepared: u8,
    committed: u8,
    aborted: u8,
    voted: u8,
    counted: u8,
    commit: bool,
    abort: bool,
}

impl std::hash::Hash for State {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        let Self { working, prepared, committed, aborted, voted, counted, commit, abort } = *self;
        let bytes =
            [working, prepared, committed, aborted, voted, counted, commit.into(), abort.into()];
        hasher.write_u64(u64::from_le_bytes(bytes));
    }
}

/// Those with a value have a manager's bit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Commit,
    Abort,
    CountVote(u8),
    Prepare(u8),
    GiveUp(u8),
    HearCommit(u8),
    HearAbort(u8),
}

impl TwoPhase {
    fn all(&self) -> u8 {
        u8::MAX >> (8 - self.managers)
    }
}

impl State {
    /// With a manager in no state.
    fn without(self, bit: u8) -> Self {
        let [working, prepared, committed, aborted] =
            [self.working, self.prepared, self.committed, self.aborted].map(|set| set & !bit);
        Self { working, prepared, committed, aborted, ..self }
    }
}

impl Model for TwoPhase {
    type State = State;
    type Action = Action;

    fn init_states(&self) -> Vec<State> {
        vec![State { working: self.all(), ..State::default() }]
    }

    fn actions(&self, state: &State, actions: &mut Vec<Action>) {
        let mut offer = |enabled: bool, action| {
            if enabled {
                actions.push(action);
            }
        };
        let deciding = !state.commit && !state.abort;
        offer(deciding && state.counted == self.all(), Action::Commit);
        offer(deciding, Action::Abort);
        for bit in (0..self.managers).map(|manager| 1 << manager) {
            offer(deciding && state.voted & bit != 0, Action::CountVote(bit));
            offer(state.working & bit != 0, Action::Prepare(bit));
            offer(state.working & bit != 0, Action::GiveUp(bit));
            offer(state.commit, Action::HearCommit(bit));
            offer(state.abort, Action::HearAbort(bit));
        }
    }

    fn next_state(&self, &state: &State, action: Action) -> Option<State> {
        Some(match action {
            Action::Commit => State { commit: true, ..state },
            Action::Abort => State { abort: true, ..state },
            Action::CountVote(bit) => State { counted: state.counted | bit, ..state },
            Action::Prepare(bit) => State {
                prepared: state.prepared | bit,
                voted: state.voted | bit,
                ..state.without(bit)
            },
            Action::GiveUp(bit) | Action::HearAbort(bit) => {
                State { aborted: state.aborted | bit, ..state.without(bit) }
            }
            Action::HearCommit(bit) => {
                State { committed: state.committed | bit, ..state.without(bit) }
            }
        })
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::always("no split decision", |_, s| {
                s.committed == 0 || s.aborted == 0
            }),
            Property::<Self>::sometimes("all commit", |model, s| s.committed == model.all()),
            Property::<Self>::sometimes("all abort", |model, s| s.aborted == model.all()),
        ]
    }
}

/// The states, and the steps between them.
pub fn check(managers: u8, threads: usize) -> (usize, u64) {
    let checker = TwoPhase { managers }.checker().threads(threads).spawn_bfs().join();
    checker.assert_properties();
    // It counts the start among the states that it has generated.
    (checker.unique_state_count(), checker.state_count() as u64 - 1)
}

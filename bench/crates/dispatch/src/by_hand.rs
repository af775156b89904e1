//! The oven as one flat `match`.

use crate::chart::OvenEvent as Event;
use crate::{Log, Subject};

#[derive(Clone, Copy)]
enum State {
    Off,
    Idle,
    Heating,
    Resting,
}

pub struct Oven {
    state: State,
    log: Log,
}

impl Oven {
    fn go<const N: usize>(&mut self, actions: [u64; N], state: State) {
        actions.into_iter().for_each(|action| self.log.note(action));
        self.state = state;
    }
}

impl Subject for Oven {
    fn start() -> Self {
        let mut oven = Self { state: State::Off, log: Log::default() };
        oven.log.note(1);
        oven
    }

    #[inline(never)]
    fn take(&mut self, event: &Event) {
        match (self.state, event) {
            (State::Off, Event::Power) => self.go([2, 3, 5], State::Idle),
            (State::Idle, Event::Power) => self.go([6, 4, 1], State::Off),
            (State::Idle, Event::Start) => self.go([6, 7, 9], State::Heating),
            (State::Heating, Event::Power) => self.go([10, 8, 4, 1], State::Off),
            (State::Heating, Event::Pause) => self.go([10, 8, 5], State::Idle),
            (State::Heating, Event::Tick) => self.go([10, 11], State::Resting),
            (State::Resting, Event::Power) => self.go([12, 8, 4, 1], State::Off),
            (State::Resting, Event::Pause) => self.go([12, 8, 5], State::Idle),
            (State::Resting, Event::Tick) => self.go([12, 9], State::Heating),
            _ => {}
        }
    }

    fn log(&self) -> Log {
        self.log
    }
}

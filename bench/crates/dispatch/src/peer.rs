//! The oven in statig.

use statig::prelude::*;

use crate::chart::OvenEvent as Event;
use crate::{Log, Subject};

pub struct Oven(Log);

#[state_machine(initial = "State::off()")]
impl Oven {
    #[state(entry_action = "enter_off", exit_action = "exit_off")]
    fn off(event: &Event) -> Outcome<State> {
        match event {
            Event::Power => Transition(State::idle()),
            _ => Super,
        }
    }

    #[superstate(entry_action = "enter_on", exit_action = "exit_on")]
    fn on(event: &Event) -> Outcome<State> {
        match event {
            Event::Power => Transition(State::off()),
            _ => Super,
        }
    }

    #[state(superstate = "on", entry_action = "enter_idle", exit_action = "exit_idle")]
    fn idle(event: &Event) -> Outcome<State> {
        match event {
            Event::Start => Transition(State::heating()),
            _ => Super,
        }
    }

    #[superstate(superstate = "on", entry_action = "enter_baking", exit_action = "exit_baking")]
    fn baking(event: &Event) -> Outcome<State> {
        match event {
            Event::Pause => Transition(State::idle()),
            _ => Super,
        }
    }

    #[state(superstate = "baking", entry_action = "enter_heating", exit_action = "exit_heating")]
    fn heating(event: &Event) -> Outcome<State> {
        match event {
            Event::Tick => Transition(State::resting()),
            _ => Super,
        }
    }

    #[state(superstate = "baking", entry_action = "enter_resting", exit_action = "exit_resting")]
    fn resting(event: &Event) -> Outcome<State> {
        match event {
            Event::Tick => Transition(State::heating()),
            _ => Super,
        }
    }

    #[action]
    fn enter_off(&mut self) {
        self.0.note(1);
    }

    #[action]
    fn exit_off(&mut self) {
        self.0.note(2);
    }

    #[action]
    fn enter_on(&mut self) {
        self.0.note(3);
    }

    #[action]
    fn exit_on(&mut self) {
        self.0.note(4);
    }

    #[action]
    fn enter_idle(&mut self) {
        self.0.note(5);
    }

    #[action]
    fn exit_idle(&mut self) {
        self.0.note(6);
    }

    #[action]
    fn enter_baking(&mut self) {
        self.0.note(7);
    }

    #[action]
    fn exit_baking(&mut self) {
        self.0.note(8);
    }

    #[action]
    fn enter_heating(&mut self) {
        self.0.note(9);
    }

    #[action]
    fn exit_heating(&mut self) {
        self.0.note(10);
    }

    #[action]
    fn enter_resting(&mut self) {
        self.0.note(11);
    }

    #[action]
    fn exit_resting(&mut self) {
        self.0.note(12);
    }
}

/// statig's quicker form, which does not ask at each event whether it has started.
pub type Started = statig::blocking::InitializedStateMachine<Oven>;

impl Subject for Started {
    fn start() -> Self {
        Oven(Log::default()).uninitialized_state_machine().init()
    }

    #[inline(never)]
    fn take(&mut self, event: &Event) {
        self.handle(event);
    }

    fn log(&self) -> Log {
        self.0
    }
}

use std::collections::VecDeque;

use chartcheck::prelude::*;
use zoo::unseen::journal::{Journal, Obs, Op};

use super::Charted;

statechart! {
    /// A message queue that survives a restart.
    pub Queue {
        context { messages: VecDeque<u8> }
        events { Append(u8), Take -> Option<u8>, Stop, Start }

        state Running {
            on Append(message) do { ctx.messages.push_back(message); }
            on Take do { ctx.messages.pop_front() }
            on Stop => Stopped;
        }
        state Stopped {
            on Start => Running;
        }
    }
}

impl Charted for Journal {
    type Chart = Queue;

    fn op(event: QueueEvent) -> Op {
        match event {
            QueueEvent::Append(message) => Op::Append(message),
            QueueEvent::Take => Op::Take,
            QueueEvent::Stop => Op::Stop,
            QueueEvent::Start => Op::Start,
        }
    }

    fn agrees(run: &Run<Queue>, actual: &Obs) -> bool {
        let message = match *run.reply() {
            QueueReply::Take(message) => message,
            QueueReply::None => None,
        };
        *actual == Obs { message, backlog: run.model().ctx.messages.len() }
    }
}

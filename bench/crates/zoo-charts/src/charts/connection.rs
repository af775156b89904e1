use chartcheck::prelude::*;
use zoo::connection::{Connection, Obs, Op, Phase};

use super::{Charted, millis};

const SEGMENT: u32 = 1_460;

statechart! {
    /// The client end of a stop-and-wait connection. A state that awaits an `Ack` resends after
    /// 1 s and again 2 s later, and gives up 4 s after that.
    pub Client {
        events { Connect, Send(u32 in 1..=4000), Close, Ack, Fin, Reset }
        effects { Transmit { segments: u32 } }
        clock 1ms..=5s;

        state Closed {
            on Connect => SynSent do { emit!(Transmit { segments: 1 }); }
        }
        state Live {
            on Reset => Closed;

            state SynSent {
                on Ack => Idle do { emit!(Transmit { segments: 1 }); }
                after 1s do { emit!(Transmit { segments: 1 }); }
                after 3s do { emit!(Transmit { segments: 1 }); }
                after 7s => Closed;
            }
            state Idle {
                on Send(bytes) => Sending do {
                    emit!(Transmit { segments: bytes.div_ceil(SEGMENT) });
                }
                on Close => FinWait;
                on Fin => CloseWait do { emit!(Transmit { segments: 1 }); }
            }
            state InFlight {
                after 1s do { emit!(Transmit { segments: 1 }); }
                after 3s do { emit!(Transmit { segments: 1 }); }
                after 7s => Closed;

                state Sending {
                    on Ack => Idle;
                    on Close => Draining;
                }
                state Draining {
                    on Ack => FinWait;
                }
            }
            state FinWait {
                entry { emit!(Transmit { segments: 1 }); }
                on Ack => TimeWait;
                after 1s do { emit!(Transmit { segments: 1 }); }
                after 3s do { emit!(Transmit { segments: 1 }); }
                after 7s => Closed;
            }
            state TimeWait {
                after 4s => Closed;
            }
            state CloseWait {
                on Close => LastAck do { emit!(Transmit { segments: 1 }); }
            }
            state LastAck {
                on Ack => Closed;
                after 1s do { emit!(Transmit { segments: 1 }); }
                after 3s do { emit!(Transmit { segments: 1 }); }
                after 7s => Closed;
            }
        }
    }
}

impl Charted for Connection {
    type Chart = Client;

    fn op(event: ClientEvent) -> Op {
        match event {
            ClientEvent::Connect => Op::Connect,
            ClientEvent::Send(bytes) => Op::Send(bytes),
            ClientEvent::Close => Op::Close,
            ClientEvent::Ack => Op::Ack,
            ClientEvent::Fin => Op::Fin,
            ClientEvent::Reset => Op::Reset,
            ClientEvent::Advance(by) => Op::Advance(millis(by)),
        }
    }

    fn agrees(run: &Run<Client>, actual: &Obs) -> bool {
        let state = match actual.phase {
            Phase::Closed => ClientState::Closed,
            Phase::SynSent => ClientState::SynSent,
            Phase::Idle => ClientState::Idle,
            Phase::Sending => ClientState::Sending,
            Phase::Draining => ClientState::Draining,
            Phase::FinWait => ClientState::FinWait,
            Phase::TimeWait => ClientState::TimeWait,
            Phase::CloseWait => ClientState::CloseWait,
            Phase::LastAck => ClientState::LastAck,
        };
        let sent = run.effects().iter().map(|ClientEffect::Transmit { segments }| segments);
        run.model().is(state) && actual.sent == sent.sum::<u32>()
    }
}

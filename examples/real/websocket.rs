//! Tests `tungstenite` against the closing handshake of RFC 6455, over a stream in memory. Release 0.9.1
//! fails, 0.9.2 passes, and 0.30.0 fails in another way.
//!
//! `examples/real/run reported --test websocket -- --nocapture`

// The newest release has renamed the methods that all three have.
#![allow(deprecated)]

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};

use chartcheck::prelude::*;
use tungstenite::protocol::Role;
use tungstenite::{Error, Message, WebSocket};

/// A frame whose payload, if it has one, is one byte.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Frame {
    Data(u8),
    Close,
    Ping(u8),
    Pong(u8),
}

statechart! {
    /// One end of a connection. The test plays the other end, and the network.
    Endpoint {
        context {
            is_server: bool in any::<bool>(),
            // What the peer must have been sent and the application given, in order.
            sent: Vec<Frame>,
            received: Vec<u8>,
            pinged: Option<u8>,
        }
        events {
            Send(u8 in 0..4) -> bool else false,
            Close,
            PeerSends(u8 in 0..4) when is!(Open | AwaitingClose),
            PeerPings(u8 in 0..4) when is!(Open | AwaitingClose),
            PeerCloses when is!(Open | AwaitingClose),
            #[weight(0.3)]
            PeerHangsUp when is!(Flowing),
            Congest when is!(Flowing),
            Drain when is!(Congested),
        }

        parallel Connection {
            state Protocol {
                state Open {
                    on Send(byte) do { ctx.sent.push(Frame::Data(byte)); true }
                    on PeerPings(byte) do { ctx.pinged = Some(byte); }
                    on Close => AwaitingClose;
                    on PeerCloses => Agreed;
                    on PeerHangsUp => Closed;
                }
                // 5.5.1: each end sends one Close, and no data after it.
                state Closing {
                    entry { ctx.sent.push(Frame::Close); }
                    state AwaitingClose { on PeerCloses => Agreed; }
                    // 7.1.1: the server ends the TCP connection, and a client waits for that.
                    state Agreed { auto if ctx.is_server && is!(Flowing) => Closed; }
                    on PeerHangsUp => Closed;
                }
                state Closed;
                // The peer may have sent this before it saw our Close.
                on PeerSends(byte) do { ctx.received.push(byte); }
            }
            state Network {
                state Flowing { on Congest => Congested; }
                state Congested { on Drain => Flowing; }
            }
        }
    }
}

/// A socket that never blocks.
#[derive(Debug, Default)]
struct Stream {
    incoming: VecDeque<u8>,
    outgoing: Vec<u8>,
    congested: bool,
    hung_up: bool,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.incoming.is_empty() && !self.hung_up {
            true => Err(ErrorKind::WouldBlock.into()),
            false => self.incoming.read(buffer),
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.congested { Err(ErrorKind::WouldBlock.into()) } else { self.outgoing.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An application's use of a socket.
struct Application {
    socket: WebSocket<Stream>,
    is_server: bool,
    received: Vec<u8>,
    closed: bool,
}

impl Application {
    fn new(is_server: bool) -> Self {
        let role = if is_server { Role::Server } else { Role::Client };
        let socket = WebSocket::from_raw_socket(Stream::default(), role, None);
        Self { socket, is_server, received: Vec::new(), closed: false }
    }

    /// Whether a call was taken. One that would block has queued its frame.
    fn taken(&mut self, result: Result<(), Error>) -> bool {
        self.closed |= matches!(result, Err(Error::ConnectionClosed));
        match result {
            Err(Error::Io(error)) => error.kind() == ErrorKind::WouldBlock,
            result => result.is_ok(),
        }
    }

    fn send(&mut self, byte: u8) -> bool {
        let result = self.socket.write_message(Message::binary(vec![byte]));
        self.taken(result)
    }

    fn close(&mut self) {
        let result = self.socket.close(None);
        self.taken(result);
    }

    /// Reads until there is nothing more, and then writes what is queued.
    fn drive(&mut self) {
        while !self.closed {
            match self.socket.read_message() {
                Ok(Message::Binary(data)) => self.received.extend(data),
                Ok(_) => {}
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {
                    let result = self.socket.write_pending();
                    self.taken(result);
                    return;
                }
                Err(_) => self.closed = true,
            }
        }
    }

    /// 5.2. A client masks its frames, and the peer's mask is all zeros.
    fn arrives(&mut self, frame: Frame) {
        let (opcode, payload) = match frame {
            Frame::Data(byte) => (2, Some(byte)),
            Frame::Close => (8, None),
            Frame::Ping(byte) => (9, Some(byte)),
            Frame::Pong(byte) => (10, Some(byte)),
        };
        let incoming = &mut self.socket.get_mut().incoming;
        incoming
            .extend([0x80 | opcode, u8::from(self.is_server) << 7 | u8::from(payload.is_some())]);
        incoming.extend(vec![0; 4 * usize::from(self.is_server)]);
        incoming.extend(payload);
    }

    /// All that the peer has been sent.
    fn wire(&self) -> Vec<Frame> {
        let (mut frames, mut bytes) = (Vec::new(), &self.socket.get_ref().outgoing[..]);
        while let [first, second, rest @ ..] = bytes {
            assert_eq!(second & 0x80 == 0, self.is_server, "5.1: clients mask, and servers do not");
            let (mask, rest) = rest.split_at(if self.is_server { 0 } else { 4 });
            let byte = || rest[0] ^ mask.first().unwrap_or(&0);
            frames.push(match first & 0x0f {
                2 => Frame::Data(byte()),
                8 => Frame::Close,
                9 => Frame::Ping(byte()),
                10 => Frame::Pong(byte()),
                opcode => panic!("nothing called for the opcode {opcode}"),
            });
            bytes = &rest[usize::from(second & 0x7f)..];
        }
        frames
    }

    /// Pongs may overtake other frames, and only the last Ping needs one.
    fn sent_and_last_pong(&self) -> (Vec<Frame>, Option<Frame>) {
        let (mut pongs, sent): (Vec<_>, _) =
            self.wire().into_iter().partition(|frame| matches!(frame, Frame::Pong(_)));
        (sent, pongs.pop())
    }
}

#[cfg_attr(feature = "reported", model_test(expect_failure = "after 2 steps"))]
#[cfg_attr(feature = "fixed", model_test)]
#[cfg_attr(feature = "newest", model_test(expect_failure = "was all of it sent?"))]
fn tungstenite_closes_as_the_rfc_says(run: &mut Run<Endpoint>) {
    let mut app = Application::new(run.model().ctx.is_server);
    while let Some(event) = run.next() {
        match event {
            EndpointEvent::Send(byte) => assert_eq!(app.send(byte), run.accepted(), "was it sent?"),
            EndpointEvent::Close => app.close(),
            EndpointEvent::PeerSends(byte) => app.arrives(Frame::Data(byte)),
            EndpointEvent::PeerPings(byte) => app.arrives(Frame::Ping(byte)),
            EndpointEvent::PeerCloses => app.arrives(Frame::Close),
            EndpointEvent::PeerHangsUp => app.socket.get_mut().hung_up = true,
            EndpointEvent::Congest => app.socket.get_mut().congested = true,
            EndpointEvent::Drain => app.socket.get_mut().congested = false,
        }
        app.drive();

        let (model, (sent, last_pong)) = (run.model(), app.sent_and_last_pong());
        assert_eq!(app.received, model.ctx.received);
        if model.is(EndpointState::Flowing) {
            assert_eq!(sent, model.ctx.sent, "was all of it sent?");
            assert_eq!(app.closed, model.is(EndpointState::Closed), "is it closed?");
            if model.is(EndpointState::Open) {
                assert_eq!(last_pong, model.ctx.pinged.map(Frame::Pong));
            }
        }
    }
}

/// In 0.30.0 a server that has begun to close drops what it has yet to write, if the peer's Close comes
/// while the socket would block. This leaves that case out, to show that there is no other.
#[cfg(feature = "newest")]
#[model_test(when("PeerCloses", |model, _| {
    !(model.ctx.is_server && model.is(EndpointState::AwaitingClose) && model.is(EndpointState::Congested))
}))]
fn but_for_its_lost_frames_the_newest_release_passes(run: &mut Run<Endpoint>) {
    tungstenite_closes_as_the_rfc_says_body(run);
}

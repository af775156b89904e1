//! The DevTools connection, on a thread of its own so that a test may use any executor.
//!
//! It reads chromiumoxide's `Connection` and not its `Handler`, whose streams keep no order between
//! kinds of event. Here every event that came before an answer has been heard when the answer is given.

use std::collections::HashMap;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use chromiumoxide::Connection;
use chromiumoxide::error::CdpError;
use chromiumoxide::types::{EventMessage, Message, Method, MethodId};
use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use futures::future::{Either, select};
use futures_timer::Delay;
use serde::Deserialize;
use serde_json::Value;

/// A method and its parameters.
pub(crate) type Command = (&'static str, Value);
/// Hears the events of one page, and may answer each with a command.
pub(crate) type Listener = Box<dyn FnMut(&str, &Value) -> Option<Command> + Send>;
type Answer = oneshot::Sender<Result<Value, Trouble>>;

/// A string in a message, or nothing if it is absent.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Why a command has no result.
#[derive(Debug)]
pub(crate) enum Trouble {
    Refused(String),
    Silent(Duration),
    Gone,
}

impl std::fmt::Display for Trouble {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused(why) => write!(f, "the browser said: {why}"),
            Self::Silent(time) => write!(f, "the page did not respond for {time:?}"),
            Self::Gone => f.write_str("the browser has exited"),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    method: MethodId,
    session_id: Option<String>,
    #[serde(default)]
    params: Value,
}

impl Method for Event {
    fn identifier(&self) -> MethodId {
        self.method.clone()
    }
}

impl EventMessage for Event {
    fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }
}

enum Order {
    Send(Option<String>, Command, Answer),
    Listen(String, Option<Listener>),
}

pub(crate) struct Wire {
    orders: mpsc::UnboundedSender<Order>,
    thread: Option<JoinHandle<()>>,
}

impl Wire {
    pub fn connect(address: String) -> Result<Self, String> {
        let (orders, inbox) = mpsc::unbounded();
        let (report, connected) = std::sync::mpsc::channel();
        let thread = thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build();
            let served = runtime.map_err(CdpError::from).and_then(|runtime| {
                let connection = runtime.block_on(Connection::connect(address))?;
                _ = report.send(None);
                runtime.block_on(serve(connection, inbox));
                Ok(())
            });
            _ = report.send(served.err().map(|error| error.to_string()));
        });
        match connected.recv().unwrap_or_else(|error| Some(error.to_string())) {
            Some(why) => Err(format!("cannot connect to the browser: {why}")),
            None => Ok(Self { orders, thread: Some(thread) }),
        }
    }

    /// Sends a command at once, to a page's session or else to the browser.
    pub fn send(
        &self,
        session: Option<&str>,
        command: Command,
        timeout: Duration,
    ) -> impl Future<Output = Result<Value, Trouble>> + use<> {
        let (answer, answered) = oneshot::channel();
        _ = self.orders.unbounded_send(Order::Send(session.map(String::from), command, answer));
        async move {
            match select(answered, Delay::new(timeout)).await {
                Either::Left((answer, _)) => answer.unwrap_or(Err(Trouble::Gone)),
                Either::Right(_) => Err(Trouble::Silent(timeout)),
            }
        }
    }

    pub fn listen(&self, session: &str, listener: Option<Listener>) {
        _ = self.orders.unbounded_send(Order::Listen(session.to_owned(), listener));
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        self.orders.close_channel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

async fn serve(mut connection: Connection<Event>, mut inbox: mpsc::UnboundedReceiver<Order>) {
    let (mut waiting, mut listeners) = (HashMap::new(), HashMap::<String, Listener>::new());
    loop {
        let (session, (method, params), answer) = tokio::select! {
            order = inbox.next() => match order {
                Some(Order::Send(session, command, answer)) => (session, command, Some(answer)),
                Some(Order::Listen(session, listener)) => {
                    listeners.remove(&session);
                    listeners.extend(listener.map(|listener| (session, listener)));
                    continue;
                }
                None => return,
            },
            message = connection.next() => match message.and_then(mended) {
                Some(Message::Response(response)) => {
                    let result = match response.error {
                        Some(error) => Err(Trouble::Refused(error.message)),
                        None => Ok(response.result.unwrap_or_default()),
                    };
                    _ = waiting.remove(&response.id).map(|answer: Answer| answer.send(result));
                    continue;
                }
                Some(Message::Event(Event { method, session_id, params })) => {
                    let listener = session_id.as_ref().and_then(|id| listeners.get_mut(id));
                    let Some(command) = listener.and_then(|hear| hear(&method, &params)) else {
                        continue;
                    };
                    (session_id, command, None)
                }
                None => return,
            },
        };
        let params = if params.is_null() { Value::Object(Default::default()) } else { params };
        if let Ok(id) = connection.submit_command(method.into(), session.map(Into::into), params) {
            waiting.extend(answer.map(|answer| (id, answer)));
        }
    }
}

/// A page's strings may hold half of a surrogate pair, which no Rust string can. Each half becomes U+FFFD.
fn mended(message: Result<Message<Event>, CdpError>) -> Option<Message<Event>> {
    let Err(CdpError::InvalidMessage(text, _)) = message else { return message.ok() };
    let (mut whole, mut rest) = (String::new(), &*text);
    while let Some(at) = rest.find('\\') {
        whole += &rest[..at];
        rest = &rest[at..];
        let mut units = Vec::new();
        while let Some(digits) = rest.strip_prefix("\\u") {
            units.push(u16::from_str_radix(digits.get(..4)?, 16).ok()?);
            rest = &digits[4..];
        }
        if units.is_empty() {
            whole += rest.get(..2)?;
            rest = &rest[2..];
        }
        let quoted = Value::from(String::from_utf16_lossy(&units)).to_string();
        whole += &quoted[1..quoted.len() - 1];
    }
    // One message that is beyond mending, such as one nested too deeply, must not end the connection.
    let nothing = Event { method: "".into(), session_id: None, params: Value::Null };
    Some(serde_json::from_str(&(whole + rest)).unwrap_or(Message::Event(nothing)))
}

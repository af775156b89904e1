//! One page in a context of its own, and the ways to talk to it.

use std::fmt::Display;
use std::panic::Location;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use chartcheck::{abandon, fail};
use futures_timer::Delay;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::journal::{Journal, thrown};
use crate::network::Network;
use crate::wire::{Command, Trouble, text};

/// How long the browser may take over work of its own, whatever the test allows its page.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);
/// The one script that every call runs. What varies is in its arguments.
const DISPATCH: &str = "(name, ...rest) => globalThis[Symbol.for('chartcheck')]?.[name](...rest)";

/// A call that the test made, by which its failures are named.
#[derive(Clone)]
pub(crate) struct Task {
    pub what: &'static str,
    /// Its selector, or whatever else it is about.
    pub subject: String,
    pub at: &'static Location<'static>,
}

impl Task {
    #[track_caller]
    pub fn new(what: &'static str, subject: &str) -> Self {
        Self { what, subject: subject.to_owned(), at: Location::caller() }
    }

    fn about(&self, why: impl Display) -> String {
        if self.subject.is_empty() { why.to_string() } else { format!("`{}`: {why}", self.subject) }
    }

    /// The page is at fault.
    pub fn fail(&self, why: impl Display) -> ! {
        fail(self.what, format!("{}:{}", self.at.file(), self.at.line()), self.about(why))
    }

    /// The test or the browser is at fault.
    pub fn abandon(&self, why: impl Display) -> ! {
        abandon(self.what, self.at, self.about(why))
    }
}

/// What was found, or why it is worth another look.
pub(crate) type Look<T> = Result<T, String>;

pub(crate) struct Tab {
    pub browser: Rc<Browser>,
    context: Value,
    session: String,
    journal: Arc<Mutex<Journal>>,
    pub timeout: Duration,
}

fn lock(journal: &Mutex<Journal>) -> MutexGuard<'_, Journal> {
    journal.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tab {
    /// A blank page.
    pub async fn new(
        browser: Rc<Browser>,
        network: Network,
        timeout: Duration,
    ) -> Result<Self, Trouble> {
        let send = |method, params| browser.wire.send(None, (method, params), PATIENCE);
        let context = send("Target.createBrowserContext", Value::Null).await?;
        let id = &context["browserContextId"];
        send("Browser.setDownloadBehavior", json!({ "behavior": "deny", "browserContextId": id }))
            .await?;
        let blank = json!({ "url": "about:blank", "browserContextId": id });
        let target = send("Target.createTarget", blank).await?["targetId"].take();
        let attach = json!({ "targetId": target, "flatten": true });
        let session = text(&send("Target.attachToTarget", attach).await?["sessionId"]).to_owned();
        let journal = Arc::new(Mutex::new(Journal::new(text(&target).to_owned(), network)));
        let heard = Arc::clone(&journal);
        let listener = move |method: &str, params: &Value| lock(&heard).hear(method, params);
        browser.wire.listen(&session, Some(Box::new(listener)));
        Ok(Self { browser, context, session, journal, timeout })
    }

    pub fn journal(&self) -> MutexGuard<'_, Journal> {
        lock(&self.journal)
    }

    pub fn send_within(
        &self,
        timeout: Duration,
        command: Command,
    ) -> impl Future<Output = Result<Value, Trouble>> + use<> {
        self.browser.wire.send(Some(&self.session), command, timeout)
    }

    /// Ends the run unless the browser answers, if only with a refusal.
    pub async fn try_send(&self, task: &Task, command: Command) -> Look<Value> {
        match self.send_within(self.timeout, command).await {
            Ok(result) => Ok(result),
            Err(_) if self.journal().crashed => task.fail("the page crashed"),
            Err(Trouble::Refused(why)) => Err(why),
            Err(silent @ Trouble::Silent(_)) => task.fail(silent),
            Err(gone @ Trouble::Gone) => task.abandon(gone),
        }
    }

    pub async fn send(&self, task: &Task, method: &'static str, params: Value) -> Value {
        let answer = self.try_send(task, (method, params)).await;
        answer.unwrap_or_else(|why| task.abandon(Trouble::Refused(why)))
    }

    /// Calls a function in the main frame. There is no answer from a document that is being replaced.
    pub async fn call(&self, task: &Task, function: &str, arguments: &[Value]) -> Look<Value> {
        let context = self.journal().context.clone().ok_or("the page is still loading")?;
        let arguments: Vec<_> = arguments.iter().map(|value| json!({ "value": value })).collect();
        let call = json!({
            "functionDeclaration": function,
            "arguments": arguments,
            "uniqueContextId": context,
            "returnByValue": true,
            "awaitPromise": true,
        });
        let mut answer = self.try_send(task, ("Runtime.callFunctionOn", call)).await?;
        match answer.get("exceptionDetails") {
            Some(details) => task.fail(thrown(details)),
            None => Ok(answer["result"]["value"].take()),
        }
    }

    /// Calls the function of our own scripts that the first argument names.
    pub async fn ask(&self, task: &Task, arguments: &[Value]) -> Look<Value> {
        let mut answer = self.call(task, DISPATCH, arguments).await?;
        if let Some(mistake) = answer["mistake"].as_str() {
            task.abandon(mistake);
        }
        match answer.get_mut("found") {
            Some(found) => Ok(found.take()),
            None => Err(answer["wait"].as_str().unwrap_or("the page is still loading").to_owned()),
        }
    }

    /// Looks until something is found, or else says why not once the time is up.
    pub async fn retry<T>(&self, mut look: impl AsyncFnMut() -> Look<T>) -> Look<T> {
        let start = Instant::now();
        loop {
            match look().await {
                Err(why) if start.elapsed() >= self.timeout => {
                    return Err(format!("after {:?}, {why}", self.timeout));
                }
                Err(_) => {
                    let pause = start.elapsed() / 8;
                    Delay::new(pause.clamp(Duration::from_millis(1), Duration::from_millis(50)))
                        .await;
                }
                found => return found,
            }
        }
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        let wire = &self.browser.wire;
        wire.listen(&self.session, None);
        // Waiting keeps this run's last requests from reaching the server in the next run.
        let dispose = ("Target.disposeBrowserContext", self.context.take());
        _ = pollster::block_on(wire.send(None, dispose, PATIENCE));
    }
}

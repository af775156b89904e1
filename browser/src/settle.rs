//! Waiting for a page, moving its clock, and judging what it said meanwhile.

use std::time::Duration;

use chartcheck::fail;
use serde_json::{Value, json};

use crate::page::Page;
use crate::tab::{Look, Task};

/// The most of the page's complaints that a failure lists.
const LISTED: usize = 20;

fn milliseconds(time: Duration) -> Value {
    json!(time.as_nanos() as f64 / 1e6)
}

impl Page {
    /// Waits until the page has loaded, its requests that are not held have their answers, and the
    /// promises, due timers and frames that follow from them have run. This is how a page settles by
    /// default.
    #[track_caller]
    pub fn idle(&self) -> impl Future<Output = ()> {
        let task = Task::new("page.idle", "");
        async move { self.become_idle(&task).await }
    }

    /// Moves the virtual clock, and fires each timer on the way at its own deadline. By default every
    /// `Advance` does this.
    #[track_caller]
    pub fn advance(&self, by: Duration) -> impl Future<Output = ()> {
        let task = Task::new("page.advance", "");
        async move { self.run_timers(&task, by).await }
    }

    /// Looks until something is found. If nothing is, what the page has said goes before the timeout,
    /// since it is likely the cause.
    pub(crate) async fn wait<T>(&self, task: &Task, look: impl AsyncFnMut() -> Look<T>) -> T {
        self.0.tab.retry(look).await.unwrap_or_else(|why| {
            self.judge();
            task.fail(why)
        })
    }

    async fn become_idle(&self, task: &Task) {
        let tab = &self.0.tab;
        let changes = || {
            let journal = tab.journal();
            journal.busy().map_or(Ok(journal.changes), Err)
        };
        let look = async || {
            let before = changes()?;
            tab.ask(task, &["settle".into()]).await?;
            (changes()? == before).then_some(()).ok_or("the page keeps making requests".into())
        };
        self.wait(task, look).await;
    }

    pub(crate) async fn settle(&self, task: &Task) {
        let state = &self.0;
        match &state.setup.settle {
            None => self.become_idle(task).await,
            // The test's own way of settling has called the page.
            Some(_) if state.settling.replace(true) => return,
            Some(settle) => {
                settle(Self(state.clone()), ()).await;
                state.settling.set(false);
            }
        }
        state.settled.set(true);
        self.judge();
    }

    /// Settles unless the page has in this step.
    pub(crate) async fn settle_once(&self, task: &Task) {
        if self.0.settled.get() { self.judge() } else { self.settle(task).await }
    }

    fn judge(&self) {
        let remarks = std::mem::take(&mut self.0.tab.journal().remarks);
        let oracles = &self.0.setup.oracles;
        let complaints: Vec<_> =
            remarks.iter().filter_map(|remark| Some((oracles.judge(remark)?, remark))).collect();
        let Some((heading, first)) = complaints.first() else { return };
        let mut lines: Vec<_> =
            complaints.iter().take(LISTED).map(|(_, remark)| remark.text.clone()).collect();
        if complaints.len() > LISTED {
            lines.push(format!("and {} more", complaints.len() - LISTED));
        }
        fail(heading, &first.place, lines.join("\n"));
    }

    /// Has documents that load from now on start at the virtual time.
    pub(crate) async fn set_clock(&self, task: &Task) {
        let (tab, Some(now)) = (&self.0.tab, self.0.now.get()) else { return };
        let source = format!("globalThis[Symbol.for('chartcheck')].stop?.({})", milliseconds(now));
        if let Some(old) = self.0.clock_script.take() {
            tab.send(task, "Page.removeScriptToEvaluateOnNewDocument", old).await;
        }
        let new =
            tab.send(task, "Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
        let new = new.await;
        self.0.clock_script.replace(Some(new));
    }

    pub(crate) async fn run_timers(&self, task: &Task, by: Duration) {
        let Some(start) = self.0.now.get() else {
            task.abandon("the page has no virtual clock. Open it with `virtual_clock(true)`");
        };
        let (tab, goal) = (&self.0.tab, start.saturating_add(by));
        loop {
            // The page stops after a timer that makes a request, so that the answer comes at that time.
            let arguments = ["advance".into(), milliseconds(goal)];
            let reached = self.wait(task, async || tab.ask(task, &arguments).await).await;
            let now = reached.as_f64().map_or(goal, |now| Duration::from_secs_f64(now / 1e3));
            self.0.now.set(Some(now));
            self.set_clock(task).await;
            self.settle(task).await;
            if reached.is_null() {
                return;
            }
        }
    }
}

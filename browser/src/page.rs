//! A page's life: how it opens, and what happens around each step.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use chartcheck::{Chart, Cue, Run, Witness};
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::browser::Browsers;
use crate::evidence::Evidence;
use crate::network::{Held, Network};
use crate::routes::{Request, Response};
use crate::setup::{Setup, parsed};
use crate::tab::{PATIENCE, Tab, Task};

/// A web page in a fresh browser context, which is closed when the page is dropped.
///
/// A method that cannot do its work fails the run. Selectors are CSS, and name their first visible match.
pub struct Page(pub(crate) Rc<State>);

pub(crate) struct State {
    pub tab: Tab,
    pub setup: Setup,
    pub evidence: Evidence,
    /// The call that opened the page, which answers for what happens between the test's calls.
    opening: Task,
    /// The virtual clock, if there is one.
    pub now: Cell<Option<Duration>>,
    /// The script that tells each new document the time.
    pub clock_script: RefCell<Option<Value>>,
    /// Whether the page has settled since this step began.
    pub settled: Cell<bool>,
    pub settling: Cell<bool>,
    intercepting: Cell<bool>,
}

/// The keys of the mocks for a step, from the least specific.
fn keys(event: &str, case: Option<&str>) -> Vec<String> {
    let of_case = case.into_iter().flat_map(|case| [case.to_owned(), format!("{event}/{case}")]);
    [event.to_owned()].into_iter().chain(of_case).collect()
}

fn check_keys<C: Chart>(setup: &Setup) -> Result<(), String> {
    let mut known: Vec<_> =
        C::SCHEMA.cases.iter().flat_map(|case| keys(case.variant, case.name)).collect();
    known.sort();
    known.dedup();
    match setup.keyed_mocks.iter().find(|(key, _)| !known.contains(key)) {
        Some((key, _)) => Err(format!("`mock_on` has {key:?}, which is none of {known:?}")),
        None => Ok(()),
    }
}

impl Page {
    /// Opens `url` with the default [`Setup`].
    #[track_caller]
    pub fn open<C: Chart>(run: &Run<C>, url: &str) -> impl Future<Output = Self> {
        Setup::new().open(run, url)
    }

    pub(crate) async fn start<C: Chart>(setup: Setup, run: &Run<C>, url: &str, task: Task) -> Self {
        let browser = check_keys::<C>(&setup)
            .and_then(|()| run.shared(Browsers::default).get(&setup.launch))
            .unwrap_or_else(|why| task.abandon(why));
        let network = Network::new(setup.mocks.clone(), setup.holds.clone());
        let tab = Tab::new(browser, network, setup.timeout).await;
        let has_time = C::TABLE.advance.is_some();
        let page = Self(Rc::new(State {
            tab: tab.unwrap_or_else(|trouble| task.abandon(trouble)),
            evidence: Evidence::new(&setup, run.is_final()),
            opening: task.clone(),
            now: Cell::new(setup.virtual_clock.unwrap_or(has_time).then(|| run.model().now())),
            clock_script: RefCell::default(),
            settled: Cell::new(false),
            settling: Cell::new(false),
            intercepting: Cell::new(false),
            setup,
        }));
        run.witness(Rc::downgrade(&page.0) as Weak<dyn Witness>);
        page.prepare(&task).await;
        page.navigate(&task, url).await;
        page
    }

    async fn prepare(&self, task: &Task) {
        let State { tab, setup, .. } = &*self.0;
        let (width, height) = setup.viewport;
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        let script = concat!(include_str!("elements.js"), include_str!("time.js"));
        let commands = [
            ("Page.enable", Value::Null),
            ("Runtime.enable", Value::Null),
            ("Network.enable", Value::Null),
            ("Emulation.setDeviceMetricsOverride", size),
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script })),
        ];
        if let Err(trouble) = try_join_all(commands.map(|one| tab.send_within(PATIENCE, one))).await
        {
            task.abandon(trouble);
        }
        self.set_clock(task).await;
        if setup.mocks.len() + setup.keyed_mocks.len() + setup.holds.len() > 0 {
            self.intercept(task).await;
        }
    }

    async fn intercept(&self, task: &Task) {
        if !self.0.intercepting.replace(true) {
            self.0.tab.send(task, "Fetch.enable", Value::Null).await;
        }
    }

    pub(crate) async fn navigate(&self, task: &Task, url: &str) {
        let tab = &self.0.tab;
        let navigate = ("Page.navigate", json!({ "url": url }));
        let answer = tab.send_within(tab.timeout.max(PATIENCE), navigate).await;
        let answer = answer.unwrap_or_else(|trouble| task.abandon(trouble));
        match answer["errorText"].as_str() {
            // An error status is for the oracle to judge.
            None | Some("net::ERR_HTTP_RESPONSE_CODE_FAILURE") => self.settle(task).await,
            // A server that was never there is no counterexample.
            Some(error) if task.at == self.0.opening.at => task.abandon(error),
            Some(error) => task.fail(error),
        }
    }

    /// Answers the requests that match `pattern`, until this step ends.
    #[track_caller]
    pub fn mock(&self, pattern: &str, response: Response) -> impl Future<Output = ()> {
        let (task, mock) =
            (Task::new("page.mock", pattern), (parsed("page.mock", pattern), response));
        async move {
            self.0.tab.journal().network.step_mocks.push(mock);
            self.intercept(&task).await;
        }
    }

    /// Answers one of the requests that [`Setup::hold`] holds under `pattern`, and returns it. They count
    /// from 0, as [`Run::invocation`] does. Nothing is sent if the page has cancelled the request.
    #[track_caller]
    pub fn answer(
        &self,
        pattern: &str,
        nth: usize,
        response: Response,
    ) -> impl Future<Output = Request> {
        let (task, tab) = (Task::new("page.answer", pattern), &self.0.tab);
        async move {
            let release = async || match tab.journal().network.release(pattern, nth, &response) {
                Held::Released(request, command) => Ok((request, command)),
                Held::NotYet { made } => {
                    Err(format!("the page has made {made} such requests, and not {}", nth + 1))
                }
                Held::Mistake(mistake) => task.abandon(mistake),
            };
            let (request, command) = self.wait(&task, release).await;
            if let Some(command) = command
                && let Err(why) = tab.try_send(&task, command).await
                // The page may have cancelled it just now.
                && !why.contains("Invalid InterceptionId")
            {
                task.abandon(why);
            }
            self.settle(&task).await;
            request
        }
    }
}

impl Witness for State {
    fn begin(self: Rc<Self>, cue: &Cue) {
        let title = format!("{}  {}", cue.number, cue.text);
        let keyed = |key: String| self.setup.keyed_mocks.iter().filter(move |(of, _)| *of == key);
        let mocks = keys(cue.event, cue.case).into_iter().flat_map(keyed);
        self.tab.journal().network.step_mocks = mocks.map(|(_, mock)| mock.clone()).collect();
        self.tab.journal().heading(&title);
        self.evidence.title.replace(title);
        self.settled.set(false);
        let Some(by) = cue.advance else { return };
        match self.setup.advance.clone() {
            Some(advance) => pollster::block_on(advance(Page(self), by)),
            None if self.now.get().is_some() => {
                let task = Task { what: "advancing the clock", ..self.opening.clone() };
                pollster::block_on(Page(self).run_timers(&task, by));
            }
            None => {}
        }
    }

    fn end(self: Rc<Self>) {
        let task = Task { what: "ending the step", ..self.opening.clone() };
        let page = Page(self);
        pollster::block_on(async {
            page.settle_once(&task).await;
            page.0.evidence.end_step(&page.0.tab).await;
        });
    }
}

impl Drop for State {
    fn drop(&mut self) {
        pollster::block_on(self.evidence.end_run(&self.tab));
    }
}

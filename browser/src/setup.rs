//! The options of a page.

use std::panic::Location;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use chartcheck::{Chart, Run, abandon};
use futures::future::LocalBoxFuture;

use crate::oracles::{Console, Oracle, Oracles};
use crate::page::Page;
use crate::process::Launch;
use crate::routes::{Mock, Pattern, Response};
use crate::tab::Task;

pub(crate) type Hook<T> = Rc<dyn Fn(Page, T) -> LocalBoxFuture<'static, ()>>;

/// How to open a [`Page`]. `Setup::new().open(run, url)` is [`Page::open`].
#[derive(Clone)]
#[must_use = "a setup does nothing until `open` is called"]
pub struct Setup {
    pub(crate) launch: Launch,
    pub(crate) timeout: Duration,
    pub(crate) viewport: (u32, u32),
    pub(crate) oracles: Oracles,
    pub(crate) mocks: Vec<Mock>,
    pub(crate) keyed_mocks: Vec<(String, Mock)>,
    pub(crate) holds: Vec<Pattern>,
    pub(crate) virtual_clock: Option<bool>,
    pub(crate) settle: Option<Hook<()>>,
    pub(crate) advance: Option<Hook<Duration>>,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) keep_last_run: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self::new()
    }
}

#[track_caller]
pub(crate) fn parsed(what: &str, pattern: &str) -> Pattern {
    let at = Location::caller();
    Pattern::parse(pattern).unwrap_or_else(|why| abandon(what, at, why))
}

fn hook<T: 'static>(work: impl AsyncFn(&Page, T) + 'static) -> Option<Hook<T>> {
    let work = Rc::new(work);
    Some(Rc::new(move |page, argument| {
        let work = Rc::clone(&work);
        Box::pin(async move { work(&page, argument).await })
    }))
}

impl Setup {
    /// The default options.
    pub fn new() -> Self {
        Self {
            launch: Launch::default(),
            timeout: Duration::from_secs(10),
            viewport: (1024, 768),
            oracles: Oracles::default(),
            mocks: Vec::new(),
            keyed_mocks: Vec::new(),
            holds: Vec::new(),
            virtual_clock: None,
            settle: None,
            advance: None,
            folder: None,
            keep_last_run: false,
        }
    }

    /// Opens `url` in a fresh context of the campaign's browser, and waits for the page to settle.
    #[track_caller]
    pub fn open<C: Chart>(self, run: &Run<C>, url: &str) -> impl Future<Output = Page> {
        Page::start(self, run, url, Task::new("opening the page", url))
    }

    /// The browser's program. `CHARTCHECK_CHROMIUM` overrides it, and the default is looked for on `PATH`.
    pub fn chromium(mut self, program: impl Into<PathBuf>) -> Self {
        self.launch.program = Some(program.into());
        self
    }

    /// Adds an argument to the browser's command line, such as `--lang=de`.
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.launch.flags.push(flag.into());
        self
    }

    /// Whether the browser is kept from finding any host but `localhost`, `127.0.0.1` and `::1`.
    pub fn loopback_only(mut self, on: bool) -> Self {
        self.launch.loopback_only = on;
        self
    }

    /// How long to wait for an element, a request or a settled page. The default is 10 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        // Any longer could overflow an `Instant`.
        Self { timeout: timeout.min(Duration::from_secs(u32::MAX.into())), ..self }
    }

    /// The size of the window in CSS pixels. The default is 1024 by 768.
    pub fn viewport(self, width: u32, height: u32) -> Self {
        Self { viewport: (width, height), ..self }
    }

    /// Turns these oracles on and the others off. By default all are on.
    pub fn oracles(mut self, on: impl IntoIterator<Item = Oracle>) -> Self {
        self.oracles.on = on.into_iter().collect();
        self
    }

    /// The least grave message on the console that fails a step. The default is [`Console::Error`].
    pub fn console(mut self, level: Console) -> Self {
        self.oracles.console = level;
        self
    }

    /// The lowest status that fails a step. The default is 400.
    pub fn status(mut self, lowest: u16) -> Self {
        self.oracles.status = lowest;
        self
    }

    /// Exempts from every oracle whatever has this text in its line of the log.
    #[track_caller]
    pub fn ignore(mut self, text: impl Into<String>) -> Self {
        let text = text.into();
        if text.is_empty() {
            abandon(
                "Setup::ignore",
                Location::caller(),
                "the text is empty, so it is in everything",
            );
        }
        self.oracles.ignored.push(text);
        self
    }

    /// Answers the requests that match `pattern`, for the whole run.
    #[track_caller]
    pub fn mock(mut self, pattern: &str, response: Response) -> Self {
        self.mocks.push((parsed("Setup::mock", pattern), response));
        self
    }

    /// Answers the requests that match `pattern`, in each step that `key` names: `"Event"`,
    /// `"Event/case"`, or `"case"` for that case of any event. The most specific key goes first.
    #[track_caller]
    pub fn mock_on(mut self, key: &str, pattern: &str, response: Response) -> Self {
        self.keyed_mocks.push((key.to_owned(), (parsed("Setup::mock_on", pattern), response)));
        self
    }

    /// Holds each request that matches `pattern` until [`Page::answer`] is called for it.
    #[track_caller]
    pub fn hold(mut self, pattern: &str) -> Self {
        self.holds.push(parsed("Setup::hold", pattern));
        self
    }

    /// Whether the page's time stands still but for `Advance`. By default it does if the chart has time.
    pub fn virtual_clock(self, on: bool) -> Self {
        Self { virtual_clock: Some(on), ..self }
    }

    /// Replaces the way to let the page settle, which is [`Page::idle`].
    pub fn settle(self, settle: impl AsyncFn(&Page) + 'static) -> Self {
        Self { settle: hook(async move |page, ()| settle(page).await), ..self }
    }

    /// Replaces what `Advance` does, which is [`Page::advance`].
    pub fn advance(self, advance: impl AsyncFn(&Page, Duration) + 'static) -> Self {
        Self { advance: hook(advance), ..self }
    }

    /// Where checkpoints go. The default is `chartcheck/browser/TEST` in Cargo's target folder.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Whether the log of the last run, even one that passed, is kept in the folder as `last-run.log`.
    pub fn keep_last_run(self, keep_last_run: bool) -> Self {
        Self { keep_last_run, ..self }
    }
}

//! The charts of these tests, and short ways to play them.

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck::{Failure, Report};
use chartcheck_browser::{Page, Response, Setup, Site};
pub use chartcheck_tests::assert_says;

statechart! {
    pub Plain {
        events { Go }
        on Go;
    }
}

pub type Outcome<C = Plain> = Result<Report, Failure<C>>;

/// A campaign that leaves nothing behind.
pub fn quiet<C: Chart>() -> Campaign<C> {
    Campaign::new().seed(1).save_failures(false).record(false)
}

pub fn local() -> Setup {
    Setup::new().loopback_only(true)
}

/// For a test that waits for a timeout.
pub fn hasty() -> Setup {
    local().timeout(Duration::from_secs(2))
}

/// Serves `html`, but for `/status/N`, `/echo` and `/slow`.
pub fn serve(html: &str) -> Site {
    let html = format!("<!doctype html>{html}");
    Site::new(move |request| match &request.path().split('/').collect::<Vec<_>>()[1..] {
        ["status", status, ..] => Response::status(status.parse().unwrap()).body("from the server"),
        ["echo"] => Response::ok().body(&*request.body),
        ["slow"] => {
            std::thread::sleep(Duration::from_millis(300));
            Response::ok().body("at last")
        }
        _ => Response::ok().html(&html),
    })
}

/// Plays one run of these events, and calls `step` for each.
pub fn play<C: Chart>(
    (start, events): (C, Vec<C::Event>),
    setup: Setup,
    html: &str,
    step: impl AsyncFn(&Page, &Run<C>, C::Event),
) -> Outcome<C> {
    let site = serve(html);
    quiet().replay(start, events, |run| {
        pollster::block_on(async {
            let page = setup.clone().open(run, &site.url("/")).await;
            while let Some(event) = run.next() {
                step(&page, run, event).await;
            }
        });
    })
}

/// Plays one run of one step.
pub fn visit(setup: Setup, html: &str, step: impl AsyncFn(&Page)) -> Outcome {
    play((Plain::new(), vec![PlainEvent::Go]), setup, html, async |page, _, _| step(page).await)
}

#[track_caller]
pub fn passes<C: Chart>(outcome: Outcome<C>) {
    _ = outcome.map_err(|failure| panic!("{failure}"));
}

/// The page is blamed.
#[track_caller]
pub fn fails<C: Chart>(outcome: Outcome<C>, saying: &[&str]) {
    let failure = outcome.expect_err(saying[0]);
    assert_says(&failure, saying);
    assert!(failure.is_counterexample(), "{failure}");
}

/// The test is blamed.
#[track_caller]
pub fn is_refused<C: Chart>(outcome: Outcome<C>, saying: &[&str]) {
    let failure = outcome.expect_err(saying[0]);
    assert_says(&failure, saying);
    assert!(!failure.is_counterexample(), "{failure}");
}

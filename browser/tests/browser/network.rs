//! Mocked and held requests.

use std::collections::BTreeSet;

use chartcheck::prelude::*;
use chartcheck_browser::{Page, Response};

use crate::visit::*;

const SHOP: &str = r#"<p id=out></p><script>
      let asked = 0, last;
      const ask = (path) => fetch(path, { method: "POST", body: asked++, signal: (last = new AbortController()).signal })
        .then(async (response) => `${response.status} ${await response.text()}`, (error) => error.name);
    </script>"#;

async fn ask(page: &Page, path: &str) -> String {
    page.eval("path => ask(path)", path).await
}

async fn ask_and_go_on(page: &Page) {
    page.eval("() => void ask('/echo').then((said) => out.append(said, ';'))", ()).await
}

#[test]
#[ignore = "needs Chromium"]
fn a_mock_lasts_for_its_event_or_case() {
    statechart! {
        Till {
            events {
                Pay { sum: u8 } cases { small { sum in 0..9 }, large { sum in 200.. }, odd { sum in 51..52 } },
                Look,
            }
            on _;
        }
    }
    let setup = local()
        .mock_on("Pay/large", "POST /status/*", Response::status(402).body("too much"))
        .mock_on("odd", "/status/200", Response::network_error())
        .mock_on("Pay", "/status/*", Response::ok().json("paid"));
    let (site, mut seen) = (serve(SHOP), BTreeSet::new());
    passes(quiet::<Till>().step_budget(40).check_async(async |run| {
        let page = setup.clone().open(run, &site.url("/")).await;
        while run.next().is_some() {
            let expected = match run.case() {
                Some("large") => "402 too much",
                Some("odd") => "TypeError",
                Some(_) => "200 \"paid\"",
                None => "200 from the server",
            };
            assert_eq!(ask(&page, "/status/200?id=1").await, expected);
            seen.insert(expected);
        }
    }));
    assert_eq!(seen.len(), 4);
}

#[test]
#[ignore = "needs Chromium"]
fn a_mock_made_in_a_step_goes_before_the_runs_and_ends_with_the_step() {
    let setup = local().mock("/café", Response::status(500).body("run"));
    let steps = (Plain::new(), vec![PlainEvent::Go; 3]);
    passes(play(steps, setup, SHOP, async |page, run, _| {
        if run.steps() == 2 {
            page.mock("*/caf*", Response::status(404).body("step")).await;
        }
        let expected = if run.steps() == 2 { "404 step" } else { "500 run" };
        assert_eq!(ask(page, "/café").await, expected);
    }));
}

#[test]
#[ignore = "needs Chromium"]
fn a_request_that_is_let_through_is_judged() {
    let setup = local().mock("/status/*", Response::ok()).mock("*/503", Response::from_server());
    let outcome = visit(setup, SHOP, async |page| _ = ask(page, "/status/503").await);
    fails(outcome, &["the server answered 503"]);
}

#[test]
#[ignore = "needs Chromium"]
fn held_requests_are_answered_in_any_order_or_never() {
    passes(visit(local().hold("POST /echo"), SHOP, async |page| {
        for _ in 0..4 {
            ask_and_go_on(page).await;
        }
        assert_eq!(page.text("#out").await, "");
        let third = page.answer("POST /echo", 2, Response::status(500).body("no")).await;
        assert_eq!((&*third.method, &*third.path(), &*third.body), ("POST", "/echo", "2"));
        page.answer("POST /echo", 0, Response::from_server()).await;
        page.eval::<()>("() => last.abort()", ()).await;
        page.answer("POST /echo", 3, Response::ok()).await;
        assert_eq!(page.text("#out").await, "500 no;200 0;AbortError;");

        page.reload().await;
        page.answer("POST /echo", 1, Response::ok()).await;
        assert_eq!(page.text("#out").await, "");
    }));
}

#[test]
#[ignore = "needs Chromium"]
fn a_request_that_the_page_never_made_fails_the_step() {
    let outcome = visit(hasty().hold("/echo"), SHOP, async |page| {
        page.answer("/echo", 0, Response::ok()).await;
    });
    fails(outcome, &["the page has made 0 such requests, and not 1"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_mistake_in_a_mock_is_named() {
    let unknown = visit(local().mock_on("Og", "/a", Response::ok()), "", async |_| {});
    is_refused(unknown, &[r#"`mock_on` has "Og", which is none of ["Go"]"#]);
    let pattern = visit(local(), "", async |page| page.mock("api/a", Response::ok()).await);
    is_refused(pattern, &[r#""api/a" is not a pattern of requests"#]);
    let unheld = visit(local(), "", async |page| _ = page.answer("/a", 0, Response::ok()).await);
    is_refused(unheld, &[r#"not opened with `hold("/a")`"#]);
}

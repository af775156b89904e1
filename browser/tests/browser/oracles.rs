//! What a page may not do.

use chartcheck_browser::{Console, Oracle, Setup};

use crate::visit::*;

const THROW: &str = "throw new Error('déjà vu')";
const REJECT: &str = "Promise.reject(new Error('no stock'))";
const COMPLAIN: &str = "console.error('bad', { id: 7 })";
const FETCH: &str = "fetch('/status/404/17')";

/// The click is the last thing that the test does.
fn clicking(setup: Setup, scripts: &[&str]) -> Outcome {
    let html = format!("<button onclick=\"{}\">go</button>", scripts.join(";"));
    visit(setup, &html, async |page| page.click("button").await)
}

#[test]
#[ignore = "needs Chromium"]
fn each_oracle_is_on_by_default() {
    fails(clicking(local(), &[THROW]), &["the page threw an exception, at /:1", "Error: déjà vu"]);
    fails(clicking(local(), &[REJECT]), &["unhandled rejection: Error: no stock"]);
    fails(clicking(local(), &[COMPLAIN]), &["console.error: bad {id: 7}"]);
    fails(clicking(local(), &[FETCH]), &["the server answered 404, at GET /status/*/*"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_failure_lists_all_that_the_page_said() {
    let outcome = clicking(local(), &[COMPLAIN, REJECT, FETCH, THROW]);
    fails(outcome, &["after 1 step", "bad {id: 7}", "no stock", "← 404 GET", "déjà vu"]);
}

#[test]
#[ignore = "needs Chromium"]
fn what_is_less_grave_or_is_handled_passes() {
    let handled = "const late = Promise.reject(1); queueMicrotask(() => late.catch(() => {}))";
    passes(clicking(local(), &["console.warn('hm')", "fetch('/status/399')", handled]));
}

#[test]
#[ignore = "needs Chromium"]
fn listing_oracles_turns_the_others_off() {
    let only = || local().oracles([Oracle::Exception]);
    passes(clicking(only(), &[COMPLAIN, REJECT, FETCH]));
    fails(clicking(only(), &[COMPLAIN, THROW]), &["the page threw an exception"]);
    passes(clicking(local().oracles([]), &[COMPLAIN, REJECT, FETCH, THROW]));
}

#[test]
#[ignore = "needs Chromium"]
fn thresholds_move_and_text_can_be_ignored() {
    let strict = local().console(Console::Warning);
    fails(clicking(strict, &["console.warn('hm')"]), &["console.warn: hm"]);
    passes(clicking(local().status(500).ignore("déjà"), &[FETCH, THROW]));
    fails(clicking(local().status(500), &["fetch('/status/500')"]), &["the server answered 500"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_is_judged_as_it_loads() {
    let outcome = visit(local(), "<img src=/status/410>", async |_| {});
    fails(outcome, &["the server answered 410"]);
}

#[test]
#[ignore = "needs Chromium"]
fn an_exception_goes_before_the_timeout_that_it_causes() {
    let html = format!("<button onclick=\"setTimeout(() => {{ {THROW} }}, 300)\">go</button>");
    let outcome = visit(hasty(), &html, async |page| {
        page.click("button").await;
        page.wait_for("#result").await;
    });
    fails(outcome, &["the page threw an exception"]);
}

//! The page's virtual clock.

use std::time::Duration;

use chartcheck::prelude::*;

use crate::visit::*;

statechart! {
    Lamp {
        events { Press, Reload }
        state Dark { on Press => Lit; }
        state Lit {
            after 30s => Dark;
            on Reload => Dark;
        }
    }
}

fn advances(milliseconds: &[u64]) -> (Lamp, Vec<LampEvent>) {
    let each = milliseconds.iter().map(|&by| LampEvent::Advance(Duration::from_millis(by)));
    (Lamp::new(), each.collect())
}

fn search(glow: u32, budget: u64) -> Outcome<Lamp> {
    let site = serve(&format!(
        "<button onclick='disabled = true; setTimeout(() => disabled = false, {glow})'>on</button>"
    ));
    quiet::<Lamp>().steps(25).step_budget(budget).check_async(async |run| {
        let page = local().open(run, &site.url("/")).await;
        while let Some(event) = run.next() {
            match event {
                LampEvent::Press => assert_eq!(page.try_click("button").await, run.accepted()),
                LampEvent::Reload => page.reload().await,
                LampEvent::Advance(_) => {}
            }
            assert_eq!(page.is_enabled("button").await, run.model().is(LampState::Dark));
            let now: u128 = page.eval("() => Date.now() - Date.UTC(2030, 0)", ()).await;
            assert_eq!(now, run.model().now().as_millis());
        }
    })
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_keeps_the_models_time_to_the_millisecond() {
    passes(search(30_000, 100));
    let late = search(30_001, 1000).unwrap_err();
    assert_eq!(late.events(), [LampEvent::Press, LampEvent::Advance(Duration::from_secs(30))]);
}

#[test]
#[ignore = "needs Chromium"]
fn timers_and_their_requests_happen_in_order_at_their_own_times() {
    let html = r#"<p id=out></p><script>
          const say = (what) => out.append(`${what}@${performance.now()} `);
          const ticks = setInterval(say, 400, "tick");
          setTimeout(() => fetch("/slow").then(() => { say("answer"); setTimeout(say, 100, "then"); }), 500);
          setTimeout(() => clearInterval(ticks), 900);
          AbortSignal.timeout(1500).onabort = () => say("abort");
        </script>"#;
    passes(play(advances(&[2000]), local(), html, async |page, _, _| {
        assert_eq!(page.text("p").await, "tick@400 answer@500 then@600 tick@800 abort@1500");
    }));
}

#[test]
#[ignore = "needs Chromium"]
fn an_exception_in_a_timer_fails_the_step_that_fired_it() {
    let html = "<script>setTimeout(() => { throw new Error('too late') }, 1000)</script>";
    let outcome = play(advances(&[999, 1, 5]), local(), html, async |_, _, _| {});
    fails(outcome, &["after 2 steps", "Error: too late"]);
}

#[test]
#[ignore = "needs Chromium"]
fn what_advance_does_can_be_replaced() {
    let setup = local()
        .virtual_clock(false)
        .advance(async |page, by| page.eval("by => out.append(by)", by.as_secs()).await);
    passes(play(advances(&[7000]), setup, "<p id=out></p>", async |page, _, _| {
        assert_eq!(page.text("p").await, "7");
    }));
}

#[test]
#[ignore = "needs Chromium"]
fn a_chart_without_time_leaves_the_clock_real() {
    let outcome = visit(local(), "", async |page| page.advance(Duration::from_secs(1)).await);
    is_refused(outcome, &["the page has no virtual clock"]);
}

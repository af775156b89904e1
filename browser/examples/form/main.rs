//! Tests a form of several steps, which takes a late answer for the one that it is waiting for.
//!
//! `cargo run -p chartcheck-browser --example form`

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_browser::{Response, Setup, Site};

statechart! {
    Form {
        context { name: String, country: String, price: u32 }
        events {
            Name(String in pick(["Zoë", "<b>\"", ""].map(String::from))) when is!(Sender),
            Country(String in pick(["France", "日本"].map(String::from))) when is!(Destination),
            Next,
            Back,
            /// The carrier's price, if it has one.
            Quote(Option<u32> in pick([Some(5), Some(9), None])),
        }

        state Sender {
            on Name(name) do { ctx.name = name; }
            on Next if !ctx.name.is_empty() => Destination;
        }
        state Destination {
            on Country(country) do { ctx.country = country; }
            on Next if !ctx.country.is_empty() => Asking;
            on Back => Sender;
        }
        state Pricing {
            state Asking {
                invoke Quote;
                on Quote(Some(price)) => Review do { ctx.price = price; }
                on Quote(None) => Unavailable;
                after 10s => Unavailable;
            }
            state Unavailable;
            state Review { on Next => Sent; }
            on Back => Destination;
        }
        final Sent;
    }
}

fn serve() -> Site {
    Site::new(|request| match &*request.path() {
        "/" => Response::ok().html(include_str!("form.html")),
        "/parcels" => Response::status(201),
        _ => Response::status(404),
    })
}

async fn play(run: &mut Run<Form>, path: &str) {
    let url = run.shared(serve).url(path);
    let page = Setup::new().loopback_only(true).hold("POST /quote").open(run, &url).await;
    while let Some(event) = run.next() {
        match event {
            FormEvent::Name(name) => page.fill("#name", &name).await,
            FormEvent::Country(country) => page.select("#country", &country).await,
            FormEvent::Next => assert_eq!(page.try_click("#next").await, run.accepted()),
            FormEvent::Back => assert_eq!(page.try_click("#back").await, run.accepted()),
            FormEvent::Quote(price) => {
                let response =
                    price.map_or(Response::status(503), |price| Response::ok().json(price));
                page.answer("POST /quote", run.invocation(), response).await;
            }
            // The page's clock has moved already.
            FormEvent::Advance(_) => {}
        }

        let (model, heading) = (run.model(), page.text("h1").await);
        assert!(
            model.states().iter().any(|state| format!("{state:?}") == heading),
            "the page is at {heading}"
        );
        if model.is(FormState::Review) {
            let FormContext { name, country, price } = &model.ctx;
            assert_eq!(
                page.text("#summary").await,
                format!("{name} sends to {country} for €{price}")
            );
        }
    }
}

/// A browser takes tens of steps a second, and not millions.
fn campaign() -> Campaign<Form> {
    let campaign = Campaign::new().steps(40).step_budget(4000).save_failures(false);
    campaign.shrink_steps(1000).shrink_time(Duration::from_secs(300))
}

fn main() {
    let failure = campaign().name("form").check_async(async |run| play(run, "/").await);
    let failure = failure.expect_err("a late answer is taken");
    println!("{failure}");
    assert!(matches!(failure.events(), [_, _, _, _, _, _, FormEvent::Quote(_)]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_late_answer_is_found() {
    main();
}

#[test]
#[ignore = "needs Chromium"]
fn the_mended_form_passes() {
    let report = campaign().step_budget(400).check_async(async |run| play(run, "/?mended").await);
    println!("{}", report.unwrap_or_else(|failure| failure.fail()));
}

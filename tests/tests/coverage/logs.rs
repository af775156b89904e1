//! Logs of what a system did.

use std::io::{BufReader, Read};

use chartcheck::prelude::*;
use chartcheck::{Divergence, Tracked};
use chartcheck_tests::assert_says;

statechart! {
    Till {
        context { cents: u32 }
        events { Scan { price: u32 in 1..=9 }, Total, Paid(bool) }

        state Open {
            on Scan { price } do { ctx.cents += price; }
            on Total if ctx.cents > 0 => Paying;
        }
        state Paying {
            invoke Paid;
            on Paid(_) => Open do { ctx.cents = 0; }
            after 30s => Open;
        }
        always "under the limit": ctx.cents < 10_000;
    }
}

const LOG: &str = r#"{"event": "Total", "accepted": false}
{"event": {"Scan": {"price": 250}}, "states": ["Open"]}

{"event": "Total"}
{"event": {"Advance": {"secs": 30, "nanos": 0}}, "states": ["Open"]}
{"event": "Total", "states": ["Paying"]}
{"event": {"Paid": true}, "invocation": 0, "accepted": false}
{"event": {"Paid": true}, "invocation": 1}
"#;

fn check(log: &str) -> Result<u64, Divergence> {
    Tracked::new(Till::new()).check_log(log.as_bytes())
}

#[test]
fn a_log_that_follows_the_chart_passes_and_counts_as_coverage() {
    let mut till = Tracked::new(Till::new());
    assert_eq!(till.check_log(LOG.replace('\n', "\r\n").as_bytes()), Ok(7));
    assert_eq!((till.ctx.cents, till.coverage().transitions().ratio()), (0, 1.0));
}

#[test]
fn the_first_line_that_diverges_is_named() {
    let cases = [
        (
            ", \"accepted\": false}\n{\"event\": {\"Scan",
            "}\n{\"event\": {\"Scan",
            1,
            "the model refuses Total",
        ),
        ("\"secs\": 30", "\"secs\": 29", 5, "the system is in \"Open\", and the model in Paying"),
        ("250", "25000", 2, "breaks always \"under the limit\""),
        ("\"invocation\": 1", "\"invocation\": 2", 8, "has not made start 2"),
        ("\"invocation\": 0", "\"invocation\": 1", 7, "the model accepts Paid(true)"),
        ("\"Total\"}", "\"Totl\"}", 4, "cannot be read: unknown variant `Totl`"),
        ("\"states\"", "\"stats\"", 2, "unknown field `stats`"),
        ("1}\n", "1", 8, "cannot be read"),
    ];
    for (old, new, line, why) in cases {
        let divergence = check(&LOG.replacen(old, new, 1)).unwrap_err();
        assert_says(&divergence, &[&format!("line {line}: "), why]);
    }
}

#[test]
fn an_empty_log_and_an_endless_line_are_errors() {
    assert_says(&check("\n\n").unwrap_err(), &["nothing was checked"]);
    let endless = BufReader::new(LOG.as_bytes().chain(std::io::repeat(b'x')));
    let divergence = Tracked::new(Till::new()).check_log(endless).unwrap_err();
    assert_says(&divergence, &["line 9: it is longer than 16 MiB"]);
}

#[test]
fn lines_of_any_form_can_be_followed() {
    let log = "[3, 3]\n[4, 7]\n[1, 9]\n".as_bytes();
    let divergence =
        Tracked::new(Till::new()).check_log_with(log, |till, (price, sum): (u32, u32)| {
            till.send(TillEvent::Scan { price });
            assert_eq!(till.ctx.cents, sum);
            Ok(())
        });
    assert_says(&divergence.unwrap_err(), &["line 3: panicked", "[1, 9]"]);
}

#[test]
fn a_log_is_followed_up_to_a_point_and_on_from_a_snapshot() {
    let (early, late) = LOG.split_at(LOG.find("{\"event\": {\"Advance").unwrap());
    let mut till = Tracked::new(Till::new());
    assert_eq!(till.check_log(LOG.as_bytes().take(early.len() as u64)), Ok(3));
    assert!(till.is(TillState::Paying));

    let restored: Till = serde_json::from_str(&serde_json::to_string(&*till).unwrap()).unwrap();
    assert_eq!(Tracked::new(restored).check_log(late.as_bytes()), Ok(4));
    assert_eq!(check(late).unwrap_err().line, 2);
}

#[test]
fn one_key_of_a_shared_log_is_followed() {
    let log = r#"{"till": 1, "event": {"Scan": {"price": 5}}}
{"till": 2, "event": "Total"}
{"till": 1, "event": "Total", "states": ["Paying"]}"#;
    let of_till = |till: u8| Tracked::new(Till::new()).check_log_of("till", till, log.as_bytes());
    assert_eq!(of_till(1), Ok(2));
    assert_says(&of_till(2).unwrap_err(), &["line 2: the model refuses Total"]);
    assert_says(&of_till(3).unwrap_err(), &["no line has \"till\": 3, so nothing was checked"]);
    let misspelt = Tracked::new(Till::new()).check_log_of("til", 1, log.as_bytes());
    assert_says(&misspelt.unwrap_err(), &["line 1: it has no \"til\""]);
}

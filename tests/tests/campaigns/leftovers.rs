//! The value of an arm or a rule that nothing compares.

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::campaign;

statechart! {
    Door {
        events { Open, Close, Knock }
        state Shut { on Open => Ajar; }
        state Ajar { on Close => Shut; }
        on Knock;
    }
}

/// It cannot be printed.
struct Key;

fn turn<T>(open: &mut bool, to: bool, value: T) -> Result<T, &'static str> {
    if std::mem::replace(open, to) == to { Err("it is so already") } else { Ok(value) }
}

chartcheck::model_test! {
    #[options(runs = 20)]
    fn an_error_is_how_a_system_refuses for Door {
        let mut open = false;

        on Open => turn(&mut open, true, ()),
        on Close => turn(&mut open, false, Key),
        on Knock => _ = Err::<(), _>("nobody is in"),
    }

    #[options(expect_failure = "it gave Err(\"it is so already\"), and the model accepted")]
    fn an_error_fails_an_accepted_step for Door {
        let mut open = false;

        on Open => turn(&mut open, true, ()),
        on _ => {}
    }

    #[options(expect_failure = "it gave an `Err` of &str")]
    fn even_if_it_cannot_be_printed for Door {
        on _ => turn(&mut true, true, Key),
    }

    #[options(expect_failure = "rule open")]
    fn a_rule_has_none_to_compare_with {
        let mut open = false;

        rule open -> Result<(), &'static str> { turn(&mut open, true, ()) }
    }

    #[options(runs = 5, concurrent(runs = 1))]
    fn unless_it_is_concurrent {
        rule open -> Result<(), &'static str> { turn(&mut true, true, ()) }
    }

    #[options(runs = 20, refusals = false)]
    fn a_value_whose_type_is_inferred_later_or_never for Door {
        let mut marks = Vec::new();

        on Close => marks.remove(0),
        on Open => marks.push(1_u8),
        on Knock if marks.len() > 1 => { unreachable!("it was opened twice") }
        on Knock => Key,
    }

    #[ignore = "it fails, with no counterexample"]
    async fn unawaited for Door {
        on _ => async { panic!("the system was called") },
    }
}

#[test]
fn a_future_that_is_not_awaited_is_a_mistake() {
    let failure = campaign().check(unawaited_body).unwrap_err();
    assert_says(&failure, &["does nothing without `.await`", "leftovers.rs:"]);
}

statechart! {
    Gauge {
        events { Tap, Read -> u8 }
        on Tap;
        on Read do { 3 }
    }
}

chartcheck::model_test! {
    #[ignore = "it is misused"]
    fn reads_in_a_wildcard for Gauge {
        on _ => 99,
    }

    #[options(runs = 5)]
    fn a_wildcard_may_have_a_value_where_there_is_no_reply for Gauge {
        on Read => 3,
        on _ => 99,
    }
}

#[test]
fn a_wildcards_value_is_not_taken_for_a_checked_reply() {
    let failure = campaign().check(reads_in_a_wildcard_body).unwrap_err();
    assert_says(&failure.to_string(), &["Give `Read` an arm of its own"]);
}

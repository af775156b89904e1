//! What an adapter, such as the browser's, asks of the engine.

use std::cell::RefCell;
use std::panic::Location;
use std::rc::{Rc, Weak};

use chartcheck::{Attachment, Cue, Witness, abandon, attach, fail};
use chartcheck_tests::assert_says;
use tempfile::TempDir;

use crate::charts::*;

/// Finds fault with a `Stop`, but only once its step is over.
struct Inspector {
    is_final: bool,
    event: RefCell<&'static str>,
}

impl Witness for Inspector {
    fn begin(self: Rc<Self>, cue: &Cue) {
        self.event.replace(cue.event);
        if self.is_final {
            attach(Attachment::text(cue.number.to_string(), &cue.text));
        }
    }

    fn end(self: Rc<Self>) {
        if *self.event.borrow() == "Stop" {
            fail("the lift jammed", "floor 2", "a cable slipped");
        }
    }
}

#[test]
fn a_witness_follows_the_steps_and_only_the_last_run_is_final() {
    let (folder, mut finals) = (TempDir::new().unwrap(), Vec::new());
    let failure = quiet::<Lift>().records_dir(folder.path()).check(|run| {
        let inspector = Rc::new(Inspector { is_final: run.is_final(), event: RefCell::default() });
        run.witness(Rc::downgrade(&inspector) as Weak<dyn Witness>);
        finals.push(run.is_final());
        while run.next().is_some() {
            if !run.accepted() {
                inspector.event.take();
            }
        }
    });
    let failure = failure.unwrap_err();
    assert_says(&failure, &["the lift jammed, at floor 2", "a cable slipped"]);
    assert_eq!(finals.iter().position(|&last| last), Some(finals.len() - 1));
    let expected = [("1", "Go"), ("2", "Stop"), ("fixture", failure.to_json().unwrap())];
    assert_eq!(
        records(folder.path()).remove(0).failure.unwrap().attachments,
        expected.map(|(name, text)| Attachment::text(name, text))
    );
}

#[test]
fn an_abandoned_campaign_is_not_a_counterexample() {
    let mut runs = 0;
    let failure = quiet::<Lift>().check(|_| {
        runs += 1;
        abandon("opening the lift", Location::caller(), "there is no shaft");
    });
    let failure = failure.unwrap_err();
    assert_says(&failure, &["opening the lift", "there is no shaft"]);
    assert_eq!((failure.is_counterexample(), runs), (false, 1));
}

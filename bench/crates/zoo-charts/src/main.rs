//! The worker for chartcheck.

mod charts;
mod rules;
mod table;
#[cfg(test)]
mod tests;

use chartcheck::Search;
use chartcheck::prelude::*;
use trial::{Probe, Tool, dispatch};
use zoo::unseen::{files::Files, journal::Journal, notes::Notes, wizard::Wizard};
use zoo::{Workload, meter};
use zoo::{
    checkout::Checkout, connection::Connection, kv::Kv, lru::Lru, player::Player, ring::Ring,
};

use crate::charts::Charted;

/// A campaign with the job's options. The zoo's systems take only what their charts accept.
fn campaign<C: Chart>() -> Campaign<C> {
    let job = trial::job();
    let mut campaign = Campaign::<C>::new().seed(job.seed).refusals(false).save_failures(false);
    if let Some(steps) = job.budget {
        campaign = campaign.step_budget(steps);
    }
    if let Some(steps) = job.longest {
        campaign = campaign.steps(steps);
    }
    if job.tool == Tool::ChartcheckRandom {
        campaign = campaign.search(Search::Random);
    }
    campaign
}

fn run<W: Charted>() {
    let body = |run: &mut Run<W::Chart>| {
        let mut probe = Probe::<W>::start();
        while let Some(event) = run.next() {
            probe.check(&W::op(event), |actual| W::agrees(run, actual));
        }
    };
    check::<W, _>(body, W::op);
}

fn check<W: Workload, C: Chart>(body: impl FnMut(&mut Run<C>), op: fn(C::Event) -> W::Op) {
    if let Err(failure) = campaign().check(body) {
        assert!(meter::search().is_some(), "the campaign failed, but no step did:\n{failure}");
        trial::shrunk::<W>(&Vec::from_iter(failure.events().iter().cloned().map(op)));
    }
}

fn main() {
    trial::serve(|| match trial::job().system.as_str() {
        _ if trial::job().tool == Tool::ChartcheckRules => rules::run(),
        "table" => table::run(),
        _ => dispatch!(
            run,
            [Lru, Ring, Kv, Connection, Checkout, Player, Notes, Files, Journal, Wizard]
        ),
    })
}

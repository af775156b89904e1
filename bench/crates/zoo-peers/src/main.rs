//! The worker for proptest-state-machine and the bare loop.

mod bare;
mod psm;

use trial::{Tool, dispatch};
use zoo::unseen::{files::Files, journal::Journal, notes::Notes, wizard::Wizard};
use zoo::{
    checkout::Checkout, connection::Connection, kv::Kv, lru::Lru, player::Player, ring::Ring,
};

use crate::{bare::run as walk, psm::run as search};

fn main() {
    trial::serve(|| match trial::job().tool {
        Tool::Bare => dispatch!(walk, [Lru, Ring, Kv, Connection, Checkout, Player]),
        _ => dispatch!(
            search,
            [Lru, Ring, Kv, Connection, Checkout, Player, Notes, Files, Journal, Wizard]
        ),
    })
}

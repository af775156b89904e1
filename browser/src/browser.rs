//! The browser that serves a campaign.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::process::{Launch, Process};
use crate::wire::Wire;

pub(crate) struct Browser {
    pub wire: Wire,
    /// Whether any run has failed in it.
    pub seen_failure: Cell<bool>,
    _process: Process,
}

/// A campaign's browsers. It has more than one only if its pages ask for different launches.
#[derive(Default)]
pub(crate) struct Browsers(RefCell<Vec<(Launch, Rc<Browser>)>>);

impl Browsers {
    pub fn get(&self, launch: &Launch) -> Result<Rc<Browser>, String> {
        let mut started = self.0.borrow_mut();
        if let Some((_, browser)) = started.iter().find(|(other, _)| other == launch) {
            return Ok(Rc::clone(browser));
        }
        let (_process, address) = Process::start(launch)?;
        let wire = Wire::connect(address)?;
        let browser = Rc::new(Browser { wire, seen_failure: Cell::new(false), _process });
        started.push((launch.clone(), Rc::clone(&browser)));
        Ok(browser)
    }
}

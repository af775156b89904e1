//! The worker for `hegeltest`.
//!
//! The tuned harness has one rule for each kind of op, so that swarm testing applies, with the
//! precondition as an assumption before any draw. A failed assumption unwinds, which is slow; the
//! one-rule harness avoids that, and loses swarm testing.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use hegel::stateful::{self, Invariant, Rule, StateMachine};
use hegel::{Database, HealthCheck, Hegel, Settings, TestCase, Verbosity, generators as gs};
use trial::{Probe, Tool, dispatch};
use zoo::{
    checkout::Checkout, connection::Connection, kv::Kv, lru::Lru, player::Player, ring::Ring,
};
use zoo_peers::menu::{Kind, Menu, Source};
use zoo_peers::tuning::{MANY_CASES, USUAL};

struct Draws(TestCase);

impl Source for Draws {
    fn sized(&mut self, bytes: usize, min: u32, max: u32) -> u32 {
        macro_rules! draw {
            ($ty:ty) => {
                self.0.draw(gs::integers().min_value(min as $ty).max_value(max as $ty))
            };
        }
        match bytes {
            1 => draw!(u8).into(),
            2 => draw!(u16).into(),
            4 => draw!(u32),
            _ => draw!(usize) as u32,
        }
    }

    fn coin(&mut self) -> bool {
        self.0.draw(gs::booleans())
    }
}

struct Machine<W: Menu> {
    model: W::Model,
    probe: Probe<W>,
    ops: Vec<W::Op>,
    /// The latest failing run. hegeltest returns no sequence, but plays its smallest one last.
    failing: Rc<RefCell<Vec<W::Op>>>,
}

impl<W: Menu> Machine<W> {
    fn step(&mut self, kind: &Kind<W>, draws: &mut Draws) {
        let op = (kind.draw)(&self.model, draws);
        let expected = W::expect(&mut self.model, &op);
        self.ops.push(op.clone());
        self.probe.check(&op, |actual| {
            if *actual != expected {
                self.failing.replace(std::mem::take(&mut self.ops));
            }
            *actual == expected
        });
    }

    fn any_kind(&mut self, case: TestCase) {
        let allowed: Vec<_> = W::KINDS.iter().filter(|kind| (kind.allowed)(&self.model)).collect();
        let mut draws = Draws(case);
        self.step(allowed[draws.sized(4, 0, allowed.len() as u32 - 1) as usize], &mut draws);
    }

    fn kind<const AT: usize>(&mut self, case: TestCase) {
        let kind = &W::KINDS[AT];
        case.assume((kind.allowed)(&self.model));
        self.step(kind, &mut Draws(case));
    }
}

impl<W: Menu> StateMachine for Machine<W> {
    fn rules(&self) -> Vec<Rule<Self>> {
        if trial::job().tool == Tool::HegelOneRule {
            return vec![Rule::new("step", 1.0, Self::any_kind)];
        }
        // A rule is a plain function, so each position on the menu needs its own.
        macro_rules! by_position {
            ($($at:literal)+) => { [$(Self::kind::<$at> as fn(&mut Self, TestCase)),+] };
        }
        let bodies = by_position!(0 1 2 3 4 5 6 7 8 9 10 11);
        let rule = |(at, kind): (usize, &Kind<W>)| {
            Rule::new(kind.name, f64::from(kind.weight) / f64::from(USUAL), bodies[at])
        };
        W::KINDS.iter().enumerate().map(rule).collect()
    }

    fn invariants(&self) -> Vec<Invariant<Self>> {
        Vec::new()
    }
}

/// Runs the machine with the default 50 steps a case.
fn run<W: Menu>() {
    let job = trial::job();
    // `TooSlow` reads the wall clock, which says nothing on a busy machine.
    let mut settings = Settings::from_profile("base")
        .seed(Some(job.seed))
        .database(Database::Disabled)
        .verbosity(Verbosity::Quiet)
        .print_blob(false)
        .suppress_health_check([HealthCheck::TooSlow]);
    if job.budget.is_some() {
        settings = settings.test_cases(MANY_CASES.into());
    }
    let failing = Rc::new(RefCell::new(Vec::new()));
    let test = |case: TestCase| {
        let (model, probe, failing) = (W::model(), Probe::start(), Rc::clone(&failing));
        stateful::machine(Machine::<W> { model, probe, ops: Vec::new(), failing }).run(case);
    };
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| Hegel::new(test).settings(settings).run()))
    {
        match &failing.take()[..] {
            [] => resume_unwind(panic),
            ops => trial::shrunk::<W>(ops),
        }
    }
}

fn main() {
    trial::serve(|| dispatch!(run, [Lru, Ring, Kv, Connection, Checkout, Player]))
}

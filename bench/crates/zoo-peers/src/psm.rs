//! Harnesses for `proptest-state-machine`: each state offers only the ops that
//! it allows, and `preconditions` guards shrinking.

use std::marker::PhantomData;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::Union;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest};
use trial::Probe;
use zoo::Workload;
use zoo::unseen::notes::{BATCH, NAME, TAG};
use zoo_peers::tuning::{GROW, MANY_CASES, RARE, USUAL, length, near, weight};

pub trait Transitions: Workload {
    /// The tuned bound on a run's length, where the customary one is too short for the system.
    const LENGTH: Option<usize>;

    fn transitions(model: &Self::Model) -> BoxedStrategy<Self::Op>;
}

struct Machine<W>(PhantomData<W>);

impl<W: Transitions> ReferenceStateMachine for Machine<W> {
    type State = (W::Model, Option<W::Obs>);
    type Transition = W::Op;

    fn init_state() -> BoxedStrategy<Self::State> {
        Just((W::model(), None)).boxed()
    }
    fn transitions((model, _): &Self::State) -> BoxedStrategy<W::Op> {
        W::transitions(model)
    }
    fn preconditions((model, _): &Self::State, op: &W::Op) -> bool {
        W::allows(model, op)
    }
    fn apply((mut model, _): Self::State, op: &W::Op) -> Self::State {
        let expected = W::expect(&mut model, op);
        (model, Some(expected))
    }
}

impl<W: Transitions> StateMachineTest for Machine<W> {
    type SystemUnderTest = Probe<W>;
    type Reference = Self;

    fn init_test(_: &(W::Model, Option<W::Obs>)) -> Probe<W> {
        Probe::start()
    }
    fn apply(mut probe: Probe<W>, state: &(W::Model, Option<W::Obs>), op: W::Op) -> Probe<W> {
        probe.check(&op, |actual| Some(actual) == state.1.as_ref());
        probe
    }
}

/// Does what `prop_state_machine!` does for a `sequential` test.
pub fn run<W: Transitions>() {
    let (job, defaults) = (trial::job(), Config::default());
    let config = Config {
        cases: job.budget.map_or(defaults.cases, |_| MANY_CASES),
        rng_seed: RngSeed::Fixed(job.seed),
        failure_persistence: None,
        ..defaults
    };
    let strategy = Machine::<W>::sequential_strategy(1..length(W::LENGTH));
    let result = TestRunner::new(config.clone()).run(&strategy, |(state, ops, seen)| {
        Machine::<W>::test_sequential(config.clone(), state, ops, seen);
        Ok(())
    });
    match result {
        Ok(()) => {}
        Err(TestError::Fail(_, (_, ops, _))) => trial::shrunk::<W>(&ops),
        Err(TestError::Abort(reason)) => panic!("aborted: {reason}"),
    }
}

fn delay(timer: Option<u32>, max: u32) -> BoxedStrategy<u32> {
    match near(timer, max) {
        Some((lo, hi)) => prop_oneof![1..=max, lo..=hi].boxed(),
        None => (1..=max).boxed(),
    }
}

/// Each arm is `[weight, op]`, `[weight, any strategy]` or `[weight, if condition => strategy]`.
macro_rules! transitions {
    ($($module:ident)::+, $ty:ident, $length:expr, |$m:ident| $([$($arm:tt)+])+) => {
        impl Transitions for zoo::$($module)::+::$ty {
            const LENGTH: Option<usize> = $length;

            fn transitions($m: &Self::Model) -> BoxedStrategy<Self::Op> {
                use zoo::$($module)::+::Op::*;
                let arms = [$(transitions!(@arm $m, $($arm)+)),+];
                Union::new_weighted(arms.into_iter().flatten().collect()).boxed()
            }
        }
    };
    (@arm $m:ident, $w:ident, if $when:expr => $strategy:expr) => {
        $when.then(|| (weight($w), $strategy.boxed()))
    };
    (@arm $m:ident, $w:ident, any $strategy:expr) => { Some((weight($w), $strategy.boxed())) };
    (@arm $m:ident, $w:ident, $op:ident) => { transitions!(@arm $m, $w, if $m.allows(&$op) => Just($op)) };
}

transitions!(lru, Lru, None, |_m|
    [GROW, any (0..8u8, 0..1000u16).prop_map(|(k, v)| Put(k, v))]
    [USUAL, any (0..8u8).prop_map(Get)]
    [USUAL, any (0..8u8).prop_map(Remove)]
    [USUAL, any (1..=6usize).prop_map(Resize)]);
transitions!(ring, Ring, None, |m|
    [GROW, any any::<u8>().prop_map(PushBack)]
    [GROW, any any::<u8>().prop_map(PushFront)]
    [USUAL, PopBack] [USUAL, PopFront]
    [USUAL, any (0..=16usize).prop_map(Get)]);
transitions!(kv, Kv, None, |m|
    [GROW, any (0..4usize, 0..100u8).prop_map(|(k, v)| Set(k, v))]
    [USUAL, any (0..4usize).prop_map(Delete)]
    [USUAL, any (0..4usize).prop_map(Get)]
    [USUAL, Begin] [USUAL, Commit] [USUAL, Rollback] [USUAL, Snapshot]
    [USUAL, if m.allows(&ReadSnapshot(0)) => (0..4usize).prop_map(ReadSnapshot)]);
transitions!(connection, Connection, None, |m|
    [USUAL, Connect]
    [USUAL, if m.allows(&Send(1)) => (1..=4000u32).prop_map(Send)]
    [USUAL, Close] [USUAL, Ack] [USUAL, Fin] [RARE, Reset]
    [USUAL, any delay(m.next_timer(), 5_000).prop_map(Advance)]);
transitions!(checkout, Checkout, None, |m|
    [GROW, if m.allows(&Add(1)) => (1..=10_000u32).prop_map(Add)]
    [USUAL, RemoveLast] [USUAL, Begin] [RARE, Back] [USUAL, SetAddress] [USUAL, Pay]
    [USUAL, Approve] [USUAL, Decline] [USUAL, Confirm] [USUAL, Deliver] [USUAL, Cancel]
    [USUAL, any delay(m.next_timer(), 40_000).prop_map(Advance)]);
transitions!(player, Player, None, |m|
    [RARE, Power] [USUAL, Play] [USUAL, Pause] [USUAL, Stop] [USUAL, Stall] [USUAL, Refill]
    [USUAL, CallStart] [USUAL, CallEnd] [USUAL, Mute]
    [USUAL, if m.allows(&Volume(0)) => (0..=10u8).prop_map(Volume)]
    [USUAL, Sleep]
    [USUAL, any delay(m.next_timer(), 90_000).prop_map(Advance)]);

transitions!(unseen::notes, Notes, None, |m|
    [GROW, any (NAME, vec(TAG, 0..=BATCH)).prop_map(|(name, tags)| Put(name, tags))]
    [USUAL, any subsequence(m.names(), 0..=m.names().len().min(BATCH)).prop_map(Remove)]
    [USUAL, if !m.names().is_empty() => select(m.names()).prop_map(Read)]
    [USUAL, Tags] [RARE, Reload]);
transitions!(unseen::files, Files, None, |m|
    [GROW, if m.allows(&Open(m.unused(), 0)) =>
        (Just(m.unused()), 0..3usize).prop_map(|(new, name)| Open(new, name))]
    [USUAL, if m.allows(&Open(m.unused(), 0)) && !m.handles().is_empty() =>
        (Just(m.unused()), select(m.handles())).prop_map(|(new, old)| Dup(new, old))]
    [USUAL, if !m.handles().is_empty() => select(m.handles()).prop_map(Close)]
    [GROW, if !m.handles().is_empty() =>
        (select(m.handles()), 1..=100u32).prop_map(|(h, n)| Write(h, n))]
    [USUAL, if !m.handles().is_empty() =>
        (select(m.handles()), 1..=100u32).prop_map(|(h, n)| Read(h, n))]
    [USUAL, any (0..3usize).prop_map(Unlink)]);
transitions!(unseen::journal, Journal, Some(1_000), |m|
    [GROW, if m.allows(&Append(0)) => any::<u8>().prop_map(Append)]
    [USUAL, Take] [RARE, Stop] [USUAL, Start]);
transitions!(unseen::wizard, Wizard, Some(200), |m|
    [ONWARD, Next] [GROW, Back]
    [ONWARD, if m.allows(&Choose(0)) => (0..=3u8).prop_map(Choose)]
    [RARE, Reset]);

/// A weight that lets most walks through the wizard reach its end before a reset.
const ONWARD: u32 = 64;

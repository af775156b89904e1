use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_tests::idle;

use crate::player::ms;

statechart! {
    pub Job {
        context { work: u64 in 1..=3, started: Duration, saved: u32 }
        events { Pause, Resume, Save(u32 in 0..1000) when ctx.saved < 500 }
        effects { Ended(u64, Duration) }

        state Starting { auto => Running do { ctx.started = now!(); } }
        state Running {
            after (Duration::from_secs(ctx.work)) => Over;
            on Pause => Paused;
        }
        state Paused {
            on Resume => Running;
            on Save(n) do { ctx.saved = n; }
        }
        final Over { entry { emit!(Ended(ctx.work, now!())); } }
    }
}

statechart! {
    pub Pool {
        context { finished: Vec<u8>, first_work: u64 }
        children { warmup: Option<Job>, jobs: BTreeMap<u8, Job> }
        events {
            Start,
            Spawn { id: u8 in 0..3, work: u64 in 1..=3 },
            PauseAll,
            Tell { id: u8 in pick(ctx.jobs.keys().copied()), event: JobEvent in events_of(&ctx.jobs[&id]) },
        }
        effects { Job(JobEffect), Tick }

        state Cold { on Start => Warming; }
        state Warming {
            invoke warmup = Job(2);
            on done warmup => Open do { ctx.first_work = ctx.warmup.as_ref().unwrap().ctx.work; }
            on PauseAll => Cold;
        }
        state Open {
            after 2s do { emit!(Tick); }
            on Spawn { id, work } do { ctx.jobs.insert(id, spawn!(Job(work))); }
            on PauseAll do {
                for job in ctx.jobs.values_mut() {
                    send!(job, JobEvent::Pause);
                }
            }
            on Tell { id, event } if ctx.jobs[&id].can(&event) do {
                send!(ctx.jobs.get_mut(&id).unwrap(), event);
            }
            on done jobs[id] do { ctx.finished.push(id); }
        }
    }
}

use PoolEvent::{Advance, PauseAll, Spawn, Start, Tell};

fn open() -> Pool {
    Pool::start_in(Pool::initial_context(), [PoolState::Open]).unwrap()
}

fn ended(work: u64, at: u64) -> PoolEffect {
    PoolEffect::Job(JobEffect::Ended(work, ms(at)))
}

#[test]
fn an_invoked_child_runs_on_its_parents_clock_and_reports() {
    let mut pool = Pool::new();
    pool.send(Advance(ms(500)));
    pool.send(Start);
    assert_eq!(pool.ctx.warmup.as_ref().unwrap().ctx.started, ms(500));
    assert_eq!(pool.next_timer(), Some(ms(2000)));
    assert_eq!(pool.send(Advance(ms(3000))).effects, [ended(2, 2500)]);
    assert!(pool.is(PoolState::Open) && pool.ctx.warmup.is_none());
    assert_eq!((pool.ctx.first_work, pool.next_timer()), (2, Some(ms(1000))));
}

#[test]
fn leaving_the_state_stops_its_child() {
    let mut pool = Pool::start_in(Pool::initial_context(), [PoolState::Warming]).unwrap();
    assert!(pool.ctx.warmup.is_some());
    pool.send(PauseAll);
    assert!(pool.ctx.warmup.is_none() && pool.send(Advance(ms(9000))).effects.is_empty());
}

#[test]
fn the_timers_of_a_family_fire_in_one_order() {
    let mut pool = open();
    for (id, work) in [(3, 2), (0, 3), (1, 2), (2, 1)] {
        pool.send(Spawn { id, work });
    }
    let expected =
        [ended(1, 1000), ended(2, 2000), ended(2, 2000), PoolEffect::Tick, ended(3, 3000)];
    assert_eq!(pool.send(Advance(ms(5000))).effects, expected);
    pool.send(Advance(ms(5000)));
    assert_eq!(pool.ctx.finished, [2, 1, 3, 0], "each reports once");
}

#[test]
fn a_model_put_there_by_hand_keeps_the_time_it_has_left() {
    let mut pool = open();
    pool.send(Advance(ms(7000)));
    pool.ctx.jobs.insert(9, Job::new(1));
    assert_eq!(pool.send(Advance(ms(1000))).effects, [ended(1, 8000)]);
}

statechart! {
    Race {
        context { winner: Option<String> }
        children { pools: HashMap<String, Job>, inner: Vec<Race> }
        events { Enter(String, u64), Nest }

        state Running {
            exit { ctx.pools.clear(); }
            on Enter(name, work) do { ctx.pools.insert(name, spawn!(Job(work))); }
            on Nest do {
                let mut race = spawn!(Race);
                send!(&mut race, RaceEvent::Enter("deep".into(), 1));
                ctx.inner.push(race);
            }
            on done pools[name] if name != "pacer" => Won do { ctx.winner = Some(name); }
            on done inner[1] => Won;
        }
        final Won;
    }
}

#[test]
fn the_least_key_wins_a_tie_and_outlives_its_child() {
    let mut race = Race::new();
    for (name, work) in [("pacer", 1), ("d", 2), ("b", 2), ("c", 2), ("a", 3)] {
        race.send(RaceEvent::Enter(name.into(), work));
    }
    race.send(RaceEvent::Advance(ms(9000)));
    assert_eq!(race.ctx.winner.as_deref(), Some("b"));
}

#[test]
fn children_have_children_and_stand_still_once_their_parent_ends() {
    let mut race = Race::new();
    for _ in 0..3 {
        assert!(!race.is_done());
        race.send(RaceEvent::Nest);
        race.send(RaceEvent::Advance(ms(400)));
    }
    race.send(RaceEvent::Advance(ms(9000)));
    let done: Vec<_> = race.ctx.inner.iter().map(Race::is_done).collect();
    assert_eq!((race.is_done(), done, race.next_timer()), (true, vec![true, true, false], None));
}

statechart! {
    Spin { state Round { #[reenter] after 0s => Round; } }
}

statechart! {
    Top { children { spin: Spin } }
}

#[test]
#[should_panic(expected = "Spin never settles")]
fn a_child_that_never_settles_is_named() {
    Top::new().send(TopEvent::Advance(ms(1)));
}

fn campaign<C: Chart>(seed: u64) -> Campaign<C> {
    chartcheck_tests::campaign(seed).runs(100).steps(30)
}

#[test]
fn a_family_is_saved_and_restored_whole() {
    let result = campaign::<Pool>(1).runs(15).check(|run| {
        while let Some(event) = run.next() {
            let text = serde_json::to_string(run.before()).unwrap();
            let mut copy: Pool = serde_json::from_str(&text).unwrap();
            assert_eq!((&copy, copy.next_timer()), (run.before(), run.before().next_timer()));
            copy.send(event);
            assert_eq!(&copy, run.model());
        }
    });
    result.unwrap();
}

#[test]
fn generated_time_aims_at_the_deadlines_of_children() {
    let (mut exact, mut all) = (0, 0);
    let result = campaign::<Pool>(2).check(|run| {
        while let Some(event) = run.next() {
            if let (Advance(by), Some(job)) = (event, &run.before().ctx.warmup) {
                (exact, all) = (exact + u32::from(job.next_timer() == Some(by)), all + 1);
            }
        }
    });
    result.unwrap();
    assert!(exact * 5 > all, "{exact} of {all}");
}

#[test]
fn a_childs_events_obey_its_generators_and_shrink() {
    for seed in 0..3 {
        let result = campaign::<Pool>(seed).check(|run| {
            while let Some(event) = run.next() {
                if let Tell { id, event: JobEvent::Save(n) } = event {
                    assert!(run.before().ctx.jobs[&id].ctx.saved < 500, "`when` was broken");
                    assert!(!run.accepted() || n < 300);
                }
            }
        });
        let failure = result.unwrap_err();
        let last = Tell { id: 0, event: JobEvent::Save(300) };
        assert_eq!(
            (failure.events().len(), failure.events().last()),
            (5, Some(&last)),
            "{failure}"
        );
    }
}

statechart! {
    Meter {
        context { count: u8 }
        events { Bump }
        on Bump do { ctx.count += 1; }
        always "stays small": ctx.count < 2;
    }
}

statechart! {
    Panel {
        children { meter: Meter }
        events { Press(MeterEvent in events_of(&ctx.meter)) }
        on Press(event) do { send!(&mut ctx.meter, event); }
    }
}

statechart! {
    Stamping {
        context { at: std::time::Duration }
        children { meter: Meter }
        events { Stamp }
        on Stamp do { ctx.at = now!(); }
    }
}

#[test]
fn a_parent_reads_the_clock_that_its_children_give_it() {
    let mut model = Stamping::new();
    model.send(StampingEvent::Advance(ms(5)));
    model.send(StampingEvent::Stamp);
    assert_eq!(model.ctx.at, ms(5));
}

#[test]
fn a_childs_invariants_are_checked() {
    let failure = campaign::<Panel>(0).check(idle).unwrap_err();
    assert_eq!(failure.events().len(), 2);
    assert!(
        failure.to_string().contains(r#"always "stays small" of the child Meter"#),
        "{failure}"
    );
}

#[test]
fn children_have_their_own_coverage() {
    let report = campaign::<Pool>(3).check(idle).unwrap();
    let [job] = report.coverage().children() else { panic!("one child chart: {report}") };
    for (name, dimension) in job.dimensions() {
        assert_eq!(dimension.ratio(), 1.0, "{name}: {report}");
    }
    assert!(report.to_string().contains("  child Job\n    states       4/4\n"), "{report}");

    let mut pool = chartcheck::Tracked::new(open());
    pool.send(Spawn { id: 0, work: 1 });
    pool.send(Spawn { id: 1, work: 2 });
    pool.send(Advance(ms(1000)));
    let coverage = pool.coverage();
    let hits = ["Starting", "Paused", "Over"].map(|s| coverage.children()[0].states().hits(s));
    assert_eq!(hits, [Some(2), Some(0), Some(1)]);
}

#[test]
fn a_child_has_a_record_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let campaign = campaign::<Pool>(3).runs(5).records_dir(folder.path());
    campaign.check(idle).unwrap();
    let files = std::fs::read_dir(folder.path()).unwrap();
    let texts: Vec<_> =
        files.map(|f| std::fs::read_to_string(f.unwrap().path()).unwrap()).collect();
    let having = |text: &str| texts.iter().filter(|record| record.contains(text)).count();
    assert_eq!((texts.len(), having("(child of Pool)")), (2, 1));
    assert_eq!(having("xstate.done.actor.warmup"), 1, "the parent's export has the completion");
    let child = texts.iter().find(|text| text.contains("(child of Pool)")).unwrap();
    let child = chartcheck::record::Record::parse(child).unwrap();
    let merged = child.coverage_with([&child]);
    assert!(merged.dimensions().all(|(name, _)| name != "pairs"), "they are not counted: {merged}");
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("on done job;", "unknown child `job`"),
        ("invoke job = Job;", "unknown child `job`"),
        ("invoke jobs = Job; state A { invoke jobs = Job; }", "can be active together"),
        ("invoke jobs = Job::new(1);", "expected a chart and its inputs"),
        ("entry { send!(ctx.jobs); }", "expected a child and an event"),
        ("auto if spawn!(Job).is_done() => A; state A;", "`spawn!` belongs in an action"),
        ("on done jobs; on done jobs[0];", "this transition is never taken"),
        ("invoke Paid(1);", "unknown event `Paid`"),
    ];
    for (lines, expected) in cases {
        let chart = format!("P {{ children {{ jobs: Vec<Job> }} {lines} }}");
        let output = chartcheck_codegen::statechart(chart.parse().unwrap()).to_string();
        assert!(output.contains(expected), "{lines}: {output:.300}");
        assert_eq!(output.matches("compile_error").count(), 1, "{lines}");
    }
}

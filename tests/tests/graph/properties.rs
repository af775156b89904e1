//! Properties and labels in charts, in blocks and on `Run`.

use std::time::Duration;

use chartcheck::prelude::*;

use crate::{assert_says, idle, quick};

const PATIENCE: usize = 500;

statechart! {
    pub Order {
        context { paid: u32, timeout: u64 in pick([30]) }
        events { Place, Pay(u32 in 1..=3), Close }
        effects { Receipt(u32) }

        state Idle { on Place => Waiting; on Close => Closed; }
        #[tag("busy")]
        state Waiting {
            on Pay(sum) => Idle do { ctx.paid += sum; emit!(Receipt(sum)); }
            after (Duration::from_secs(ctx.timeout)) => Idle;
        }
        final Closed;

        always "takings never fall": ctx.paid >= before.ctx.paid;
        always "a receipt for each payment": (ctx.paid > before.ctx.paid) == (effects.len() == 1);
        never "paid by another event": ctx.paid != before.ctx.paid && !matches!(event, Some(OrderEvent::Pay(_)));
        respond "the wait ends" within 30s: is!(Waiting) => is!(Idle);
        until "open" within self::PATIENCE: !is!(Closed) => is!(Closed);
        eventually "closed": is!(Closed);
        sometimes "paid twice": ctx.paid > 3;
        reachable "busy";
    }
}

#[test]
fn all_seven_kinds_are_counted_for_each_run() {
    let report = quick::<Order>().check(idle).unwrap();
    for stats in &report.statistics().properties {
        assert!(stats.satisfied > 0 && stats.failed == 0, "{stats:?}");
        assert_eq!(stats.satisfied + stats.inconclusive + stats.untriggered, 40, "{stats:?}");
        assert_eq!(stats.bound_out_of_reach, stats.name == "open");
    }
    assert_says(&report, "unable to fail: no run outlasts 500 steps");
}

#[test]
fn a_bound_in_time_finds_a_late_timer() {
    let failure = quick::<Order>().generator("timeout", pick([31_u64])).check(idle).unwrap_err();
    assert_eq!(failure.events().len(), 2);
    assert_says(&failure, "the chart Order is at fault");
    assert_says(&failure, "the response did not hold within 30s");
    assert_eq!(failure.report().statistics().property("the wait ends").unwrap().failed, 1);
}

statechart! {
    Fuse {
        context { left: u8 = 2 }
        events { Burn }
        on Burn if ctx.left > 0 do { ctx.left -= 1; }
    }
}

statechart! { Spin { events { Turn } on Turn; } }

fn each_step<C: Chart>(check: impl Fn(&Run<C>)) -> impl FnMut(&mut Run<C>) {
    move |run| {
        while run.next().is_some() {
            check(run);
        }
    }
}

#[test]
fn an_obligation_fails_when_nothing_is_left_to_send() {
    let failure =
        quick::<Fuse>().check(each_step(|run| run.eventually("bang", false))).unwrap_err();
    assert_eq!(failure.events().len(), 2);
    assert_says(failure, "nothing left to send");
}

#[test]
fn a_property_that_no_run_decides_fails_the_campaign_and_not_a_replay() {
    let failure = quick::<Spin>().check(each_step(|run| run.eventually("e", false))).unwrap_err();
    assert!(!failure.is_counterexample());
    assert_says(failure, "no run decided it");
    let vacuous = || each_step(|run| run.respond("r", false, true));
    assert_says(quick::<Spin>().check(vacuous()).unwrap_err(), "its trigger never held");
    quick().replay(Spin::new(), [SpinEvent::Turn], vacuous()).unwrap();
}

#[test]
fn labels_have_quotas_and_shrinking_is_not_counted() {
    let labelled = || {
        each_step(|run| {
            run.classify("second", run.steps() == 2);
            run.collect("odd", run.steps() % 2 == 1);
        })
    };
    let report = quick::<Spin>().require_share("second", 1.0).check(labelled()).unwrap();
    let odd = report.statistics().label("odd: true").unwrap();
    assert!(odd.runs == 40 && odd.count > 40 && odd.share == 1.0);
    let short = quick::<Spin>().require_count("second", 41).require_share("none", 0.1);
    let failure = short.check(labelled()).unwrap_err();
    assert_says(&failure, "label \"second\" 41 times: it was given 40");
    assert_says(&failure, "label \"none\" in 10.0% of the runs");

    let failure = quick::<Spin>().check(each_step(|run| {
        run.label("step");
        run.never("third", run.steps() == 3);
    }));
    let statistics = failure.unwrap_err().report().statistics().clone();
    assert_eq!((statistics.labels[0].count, statistics.properties[0].failed), (3, 1));
}

chartcheck::model_test! {
    #[options(seed = 1, runs = 40, save_failures = false, require_count("rich", 1))]
    fn a_block_states_every_kind for Order {
        let mut till = 0;

        on Pay(sum) => if run.accepted() { till += sum },
        on _ => {},

        always "the till follows": till == ctx.paid && till >= run.before().ctx.paid;
        never "an event at the start": run.steps() == 0 && run.event().is_some();
        sometimes "some takings": till > 0;
        eventually "shut": is!(Closed);
        until "open" within 2000: true => is!(Closed);
        respond "back to idle" within 30s: is!(Waiting) => is!(Idle);
        reachable Closed;
        reachable "busy";
        classify "rich": till > 3;
    }

    #[options(seed = 1, expect_failure = "the response did not hold within 1 step")]
    fn a_block_names_a_late_response for Order {
        on _ => {},
        respond "prompt" within 1: is!(Waiting) => is!(Idle);
    }
}

statechart! {
    Meter {
        context { total: u32, drips: u32 }
        events { Pour, #[observed] Drip }
        effects { Tock }
        on Pour do { ctx.total += 1; emit!(Tock); }
        on Drip do { ctx.drips += 1; emit!(Tock); }

        always "only pouring counts": ctx.total - before.ctx.total == matches!(event, Some(MeterEvent::Pour)) as u32;
        always "one tock each": effects.len() == event.iter().count();
        respond "it drips" within 0: matches!(event, Some(MeterEvent::Pour)) => matches!(event, Some(MeterEvent::Drip));
    }
}

#[test]
fn a_rule_about_change_sees_each_fed_event_by_itself() {
    let dripping = |drips| {
        move |run: &mut Run<Meter>| {
            while run.next().is_some() {
                (0..drips).for_each(|_| drop(run.feed(MeterEvent::Drip)));
            }
        }
    };
    quick().check(dripping(2)).unwrap();
    assert_says(quick().check(dripping(0)).unwrap_err(), "did not hold within 0 steps");
}

#[test]
fn a_bound_that_runs_outlast_is_not_called_unable_to_fail() {
    let report =
        quick::<Spin>().check(each_step(|run| run.eventually_within("soon", 5, true))).unwrap();
    assert!(!report.statistics().properties[0].bound_out_of_reach, "{report}");
}

#[test]
fn a_tag_that_no_state_has_is_an_error() {
    let failure = quick::<Order>().check(each_step(|run| run.reachable_tag("buzy"))).unwrap_err();
    assert_says(failure, "no state of Order has the tag \"buzy\"");
}

#[model_test(
    isolate,
    seed = 1,
    runs = 3,
    steps = 4,
    save_failures = false,
    require_count("step", 4)
)]
fn counts_come_back_from_an_isolated_run(run: &mut Run<Spin>) {
    while run.next().is_some() {
        run.label("step");
        run.respond("decided in the child", true, true);
    }
}

#[test]
fn counts_and_labels_reach_the_record() {
    let folder = tempfile::tempdir().unwrap();
    let campaign = quick::<Order>().records_dir(folder.path());
    let report = campaign.check(each_step(|run| run.label("stepped"))).unwrap();
    let file = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let record =
        chartcheck::record::Record::parse(&std::fs::read_to_string(file).unwrap()).unwrap();
    assert_eq!(record.properties, report.statistics().properties);
    assert_eq!((record.properties.len(), record.labels["stepped"]), (8, 40));
}

#[test]
fn a_bodys_properties_are_told_apart_by_kind_and_name_in_whatever_order_they_come() {
    let report = quick::<Spin>().check(each_step(|run| {
        let mut checks: [&dyn Fn(); 4] = [
            &|| run.always("a", true),
            &|| run.never("a", false),
            &|| run.never("b", false),
            &|| run.sometimes("b", run.steps() == 1),
        ];
        checks.swap(0, (run.steps() - 1) % 4);
        checks[..(44 - run.steps()) % 4 + 1].iter().for_each(|check| check());
    }));
    let report = report.unwrap();
    let titles = report.statistics().properties.iter().map(|stats| stats.title());
    assert_eq!(
        Vec::from_iter(titles),
        ["always \"a\"", "never \"a\"", "never \"b\"", "sometimes \"b\""]
    );

    let swapping = each_step(|run: &Run<Spin>| {
        run.never("first", false);
        let (name, broken) = if run.steps() < 3 { ("second", false) } else { ("third", true) };
        run.never(name, broken);
    });
    assert_says(quick().check(swapping).unwrap_err(), "never \"third\"");
}

#[test]
fn the_counts_are_a_table_and_add_up() {
    let body = each_step(|run: &Run<Spin>| {
        run.always("sound", true);
        run.respond("idle", false, true);
        run.label("any");
        run.classify("first", run.steps() == 1);
    });
    let report = quick().replay(Spin::new(), [SpinEvent::Turn, SpinEvent::Turn], body).unwrap();
    let statistics = report.statistics();
    let table = "  \
  property        satisfied  failed  inconclusive
  always \"sound\"          1       0             0
  respond \"idle\"          0       0             0  untriggered in 1
  label                runs   share         count
  any                     1  100.0%             2
  first                   1  100.0%             1
";
    assert_eq!(statistics.to_string(), table);
    assert_eq!(statistics.label("first").unwrap().count, 1);

    let twice =
        chartcheck::PropertyStats::merged([&statistics.properties; 2].into_iter().flatten());
    let counts = twice.iter().map(|stats| (stats.satisfied, stats.untriggered, stats.is_met()));
    assert_eq!(Vec::from_iter(counts), [(2, 0, true), (0, 2, false)]);
}

#[test]
fn a_property_that_a_run_broke_is_not_met() {
    let body = each_step(|run: &Run<Spin>| run.until_within("held", 1, true, false));
    let failure = quick().check(body).unwrap_err();
    assert_says(&failure, "the goal did not hold within 1 step");
    assert!(!failure.report().statistics().properties[0].is_met());
}

#[test]
fn what_an_isolated_body_demands_is_demanded() {
    let body = each_step(|run| run.sometimes("unmet in the child", false));
    let failure = quick::<Spin>().runs(2).isolate(true).check(body).unwrap_err();
    assert_says(failure, "sometimes \"unmet in the child\"");
}

statechart! {
    Tank {
        context { level: u8 }
        events { Read, #[observed] Leak }
        on Read;
        on Leak do { ctx.level += 1; }
        always "it is dry": ctx.level == 0;
    }
}

#[test]
fn what_is_fed_after_the_last_step_is_held_to_the_charts_properties() {
    let failure = quick::<Tank>().check(|run| {
        while run.next().is_some() {}
        run.feed(TankEvent::Leak);
    });
    assert_says(failure.unwrap_err(), "always \"it is dry\"");
}

//! Path tests.

use std::collections::HashMap;

use chartcheck::graph::structural_walks;
use chartcheck::prelude::*;
use chartcheck_tests::cart::{Cart, CartEvent, CartState};

use crate::{assert_says, idle};

fn paths<C: Chart>(paths: Paths) -> Campaign<C> {
    Campaign::new().paths(paths).save_failures(false)
}

#[track_caller]
fn assert_covers<C: Chart>(campaign: Campaign<C>) {
    let report = campaign.check(idle).unwrap();
    assert_eq!(report.coverage().transitions().ratio(), 1.0, "{report}");
}

fn names<C: Chart>(campaign: Campaign<C>) -> Vec<String> {
    campaign.list_paths().unwrap().paths.into_iter().map(|path| path.name).collect()
}

#[model_test(paths = transitions, coverage(transitions = 1.0))]
fn the_attribute_tours_the_cart(run: &mut Run<Cart>) {
    while run.next().is_some() {
        assert!(run.accepted());
    }
}

chartcheck::model_test! {
    #[options(paths = pairs, ending_in = |door| door.is_done(), shards = 2)]
    fn a_block_takes_paths_too for Door {
        on _ => {},
        finally { assert!(is!(Gone)); }
    }
}

statechart! {
    pub Door {
        events { Open, Close, Slam, Knock, Lock, Scrap }
        state Shut { on Open => Ajar; on Knock; on Lock => Locked; }
        state Ajar { on Close | Slam => Shut; after 30s => Locked; }
        state Locked { on Scrap => Gone; }
        final Gone;
    }
}

#[test]
fn each_strategy_lists_its_paths() {
    assert_eq!(names(paths::<Door>(Paths::States)), ["Shut-Ajar", "Shut-Locked-Gone"]);
    assert_eq!(names(paths::<Door>(Paths::States).keep_prefixes(true)).len(), 4);
    assert_eq!(names(paths::<Door>(Paths::Simple)), ["Shut-Ajar-Locked-Gone", "Shut-Locked-Gone"]);
    assert_eq!(names(paths::<Door>(Paths::Simple).keep_prefixes(true)).len(), 6);
    let cut = paths::<Door>(Paths::Simple).max_paths(1).check(idle).unwrap();
    assert_says(cut, "cut off at 1, by `max_paths`");
}

#[test]
fn a_tour_takes_self_loops_and_each_event_of_a_transition() {
    let report = paths::<Door>(Paths::Transitions).check(idle).unwrap();
    assert_eq!(report.coverage().events().ratio(), 1.0);
    assert_eq!((report.runs(), report.steps()), (2, 9));
}

#[test]
fn pairs_find_what_single_transitions_miss() {
    let list = paths::<Door>(Paths::Pairs).list_paths().unwrap();
    let text: String = list.paths.iter().map(|path| format!("{path}\n")).collect();
    for pair in ["Knock → Knock", "Knock → Lock", "Knock → Open", "Advance(30s) → Scrap"] {
        assert_says(&text, pair);
    }
}

#[test]
fn options_bound_the_paths() {
    let stopped = paths::<Door>(Paths::States).stop_expanding(|door| door.is(DoorState::Locked));
    assert_eq!(names(stopped), ["Shut-Ajar", "Shut-Locked"]);
    let ending = paths::<Door>(Paths::Transitions).ending_in(|door| door.is(DoorState::Ajar));
    assert!(ending.list_paths().unwrap().paths.iter().all(|path| path.end.is(DoorState::Ajar)));
    let mut ajar = Door::new();
    ajar.send(DoorEvent::Open);
    assert_eq!(names(paths(Paths::States).start_from(ajar)), ["Ajar-Shut", "Ajar-Locked-Gone"]);
    assert_says(
        paths::<Door>(Paths::States).ending_in(|_| false).check(idle).unwrap_err(),
        "ending_in",
    );
    assert_says(
        paths::<Door>(Paths::Transitions).runs(1).check(idle).unwrap(),
        "of the paths' 9 steps",
    );
}

statechart! {
    Endless {
        context { count: u32, list: Vec<u8>, table: HashMap<u8, f64> }
        events { Bump, Push(u8 in 0..5), Put(u8 in 0..3, f64 in 0.0..1.0), Go, Code(u32) }
        state Low {
            on Bump do { ctx.count += 1; }
            on Push(item) do { ctx.list.push(item); }
            on Put(key, value) do { ctx.table.insert(key, value); }
            on Go if ctx.count >= 40 => High;
            on Go if ctx.list.len() == 25 => High;
            on Code(code) if code == 77_777 => High;
            on Code(code) if code == u32::MAX => High;
        }
        state High;
    }
}

#[test]
fn an_unbounded_chart_is_covered_with_only_clone_and_debug() {
    assert_covers(paths::<Endless>(Paths::Transitions));
    let cut = paths::<Endless>(Paths::Transitions).path_effort(500).check(idle).unwrap();
    assert_says(&cut, "stopped at its `path_effort` of 500");
    assert_says(&cut, "grew most");
    assert_says(&cut, "only sampled `Put.1`, `Code.0`");
}

statechart! {
    Player {
        context { count: u8 }
        events { Next, Pause, Resume, Load(bool), Bump, Peek }
        state On {
            state One { on Next => Two; }
            state Two { on Peek if ctx.count == 2 => One; }
            history Last;
            on Pause => Off;
            on Bump if ctx.count < 3 do { ctx.count += 1; }
        }
        state Off { invoke Load; on Load(true) => Last; on Load(false) => Idle; }
        state Idle { on Resume => Last; }
    }
}

#[test]
fn merged_paths_are_still_possible() {
    for kind in [Paths::Transitions, Paths::Pairs, Paths::Simple, Paths::States] {
        let merged = paths::<Player>(kind).merge_by(|player| player.ctx.count.min(2));
        merged
            .check(|run| {
                while run.next().is_some() {
                    assert!(run.accepted())
                }
            })
            .unwrap();
    }
    assert_covers(paths::<Player>(Paths::Transitions).merge_by(|player| player.ctx.count.min(2)));
    assert_covers(paths::<Player>(Paths::Transitions));
}

statechart! {
    Race {
        events { Poke, Open(Handle in fresh()) }
        state Session {
            after 10s => Expired;
            state Busy { after 3s => Lazy; #[reenter] on Poke => Busy; on Open(_); }
        }
        state Expired;
        state Lazy;
    }
}

#[test]
fn timers_can_race() {
    assert_covers(paths::<Race>(Paths::Transitions));
}

#[test]
fn a_failing_path_is_named_shrunk_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let campaign = Campaign::<Door>::new().paths(Paths::Transitions).failures_dir(folder.path());
    let body = |run: &mut Run<Door>| {
        while let Some(event) = run.next() {
            assert_ne!(event, DoorEvent::Slam)
        }
    };
    let failure = campaign.check(body).unwrap_err();
    assert_eq!(failure.events(), [DoorEvent::Open, DoorEvent::Slam]);
    assert_says(&failure, " of 2, Shut-");
    assert_says(campaign.check(body).unwrap_err(), "(a saved failure)");
}

#[test]
fn given_and_custom_paths_are_checked_before_they_are_played() {
    let given = |events: Vec<CartEvent>| Campaign::<Cart>::new().given_paths([events]);
    let list = paths::<Cart>(Paths::States).ending_in(|cart| cart.is(CartState::Done)).list_paths();
    let events = list.unwrap().paths.remove(0).events;
    assert_eq!(given(events).check(idle).unwrap().steps(), 3);
    assert_says(
        given(vec![CartEvent::Pay(Ok(1))]).check(idle).unwrap_err(),
        "given path 1: step 1",
    );

    let first_steps = Campaign::<Door>::new().custom_paths(|graph| {
        let leaving =
            (0..graph.edges.len()).filter(|&edge| graph.edges[edge].from == graph.starts[0]);
        leaving.map(|edge| vec![edge]).collect()
    });
    assert_eq!(names(first_steps), ["Shut-Ajar", "Shut-Knock", "Shut-Locked"]);
    let broken = Campaign::<Door>::new().custom_paths(|_| vec![vec![0, 0]]);
    assert_says(broken.check(idle).unwrap_err(), "custom path 1: edge 0 does not begin where");
}

#[test]
fn a_path_test_that_checks_nothing_fails() {
    assert_says(paths::<Door>(Paths::States).check(|_| {}).unwrap_err(), "must loop");
    let still = paths::<Door>(Paths::States).stop_expanding(|_| true);
    assert_says(still.check(idle).unwrap_err(), "no step was checked");
}

statechart! {
    Fragile {
        context { count: u8 }
        events { Up(u8 in 1..=2) }
        on Up(by) do { ctx.count += by; assert!(ctx.count < 5); }
    }
}

#[test]
fn a_panic_while_planning_is_the_charts_failure() {
    let failure = paths::<Fragile>(Paths::Transitions).check(idle).unwrap_err();
    assert_says(&failure, "its own code panicked after 3 steps");
    let each = paths::<Fragile>(Paths::Transitions).stop_expanding(|model| model.ctx.count > 2);
    assert_eq!(each.list_paths().unwrap().steps(), 1);
    assert_eq!(each.each_value(true).list_paths().unwrap().steps(), 2);
}

#[test]
fn structural_walks_ignore_guards() {
    let walks = structural_walks::<Player>();
    let peek = walks.iter().find(|walk| walk.last().unwrap().guard == Some("ctx.count == 2"));
    let triggers: Vec<_> = peek.unwrap().iter().map(|arrow| arrow.trigger).collect();
    assert_eq!((triggers, walks.len()), (vec!["on Next", "on Peek"], 7));
}

#[test]
fn a_tour_can_check_what_must_be_refused() {
    let lax = |run: &mut Run<Door>| {
        while let Some(event) = run.next() {
            assert!(
                run.accepted() || !(event == DoorEvent::Open && run.model().is(DoorState::Locked))
            );
        }
    };
    paths::<Door>(Paths::Transitions).check(lax).unwrap();
    let failure = paths::<Door>(Paths::Transitions).each_refusal(true).check(lax).unwrap_err();
    assert_eq!(failure.events(), [DoorEvent::Lock, DoorEvent::Open]);
}

statechart! {
    Vault {
        context { dialled: usize, tries: u32 }
        events { Dial(u8 in 0..10), Pull }
        state Shut {
            on Dial(digit) do {
                let right = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7].get(ctx.dialled) == Some(&digit);
                ctx.dialled = if right { ctx.dialled + 1 } else { 0 };
            }
            on Pull if ctx.dialled == 14 => Open;
        }
        state Open { on Pull do { ctx.tries += 1; } }
        sometimes "pulled and pulled": ctx.tries == 3;
    }
}

#[test]
fn a_default_campaign_plans_routes_to_what_its_search_left_unmet() {
    let gated = |seed| {
        let campaign = Campaign::<Vault>::new().seed(seed).steps(20).save_failures(false);
        campaign.coverage(|gate| gate.transitions(1.0).guards(1.0))
    };
    assert_says(gated(0).runs(1_000).check(idle).unwrap_err(), "never met");
    for seed in 0..3 {
        gated(seed).check(idle).unwrap();
    }
    let failure = gated(0).check(|run| {
        while run.next().is_some() {
            assert!(!run.model().is(VaultState::Open));
        }
    });
    assert_eq!(failure.unwrap_err().events().len(), 15);
}

#[test]
fn shards_split_the_paths_between_them() {
    let play = |campaign: Campaign<Door>| {
        let mut runs = Vec::new();
        campaign
            .check(|run| {
                runs.push(format!("{:?}", std::iter::from_fn(|| run.next()).collect::<Vec<_>>()))
            })
            .unwrap();
        runs
    };
    let all = || paths::<Door>(Paths::Simple).keep_prefixes(true);
    let shards = [1, 2, 3, 4].map(|number| play(all().shard(number, 4)));
    assert_eq!(shards.each_ref().map(Vec::len), [2, 2, 1, 1]);
    let (mut shared, mut whole) = (shards.concat(), play(all()));
    shared.sort();
    whole.sort();
    assert_eq!(shared, whole);
}

statechart! { Stubbed from "tests/xstate/charts/player.json" }

#[test]
fn a_tour_sets_the_stub_guards_of_an_imported_chart_both_ways() {
    let report = paths::<Stubbed>(Paths::Transitions).path_effort(5_000).check(idle).unwrap();
    // Only an outcome that comes after its `invoke` was left could take this one, and those are refused.
    let missed: Vec<_> = report.coverage().transitions().missed().map(|item| &*item.name).collect();
    assert_eq!(missed, ["Broken: on xstate.done.actor.Loaded => Off"]);
}

#[model_test(paths, coverage(transitions = 1.0))]
fn bare_paths_are_a_tour(run: &mut Run<Door>) {
    while run.next().is_some() {
        assert!(run.accepted());
    }
}

#[model_test(given_paths = [[DoorEvent::Lock, DoorEvent::Scrap]])]
fn the_attribute_takes_given_paths(run: &mut Run<Door>) {
    idle(run);
    assert!(run.model().is_done() && run.steps() == 2);
}

#[test]
fn with_a_key_the_shortest_paths_reach_each_context() {
    statechart! {
        Dial {
            context { at: u8 }
            events { Turn(u8 in 1..=2) }
            on Turn(by) if ctx.at + by <= 4 do { ctx.at += by; }
        }
    }
    let each = paths::<Dial>(Paths::States).merge_by(|model| model.ctx.clone()).keep_prefixes(true);
    let list = each.list_paths().unwrap();
    let ends: Vec<_> = list.paths.iter().map(|path| (path.end.ctx.at, path.events.len())).collect();
    assert_eq!(ends, [(0, 0), (1, 1), (2, 1), (3, 2), (4, 2)]);
}

#[test]
fn samples_follow_the_seed_and_a_new_event_leaves_them_as_they_were() {
    statechart! { Old { events { Say(String in "[a-z]{8}") } on _; } }
    statechart! { New { events { Pay(u64), Say(String in "[a-z]{8}") } on _; } }
    fn said<C: Chart>(campaign: Campaign<C>) -> std::collections::BTreeSet<String> {
        let list = campaign.each_value(true).list_paths().unwrap();
        let events = list.paths.iter().flat_map(|path| &path.events);
        events.map(|event| format!("{event:?}")).filter(|text| text.starts_with("Say")).collect()
    }
    let by_default = said(Campaign::<Old>::new());
    assert_eq!(said(Campaign::<New>::new()), by_default);
    assert_ne!(said(Campaign::<Old>::new().seed(1)), by_default);
    assert_eq!(said(Campaign::<Old>::new().samples(5)).len(), by_default.len() + 2);
}

#[test]
fn a_key_merges_events_or_tells_them_apart() {
    statechart! {
        Till {
            events { Cash(u8 in 0..10), Card(u8 in 0..10), #[allow(unhandled_event)] Wave }
            on Cash(0);
            on Cash(_) | Card(_);
        }
    }
    let sent = |campaign: Campaign<Till>| {
        let mut events = campaign.list_paths().unwrap().paths.remove(0).events;
        events.sort_by_key(|event| format!("{event:?}"));
        events
    };
    use TillEvent::{Card, Cash, Wave};
    assert_eq!(sent(Campaign::new()).len(), 3);
    // Events with one key are still both sent if they take different transitions.
    assert_eq!(sent(Campaign::new().merge_events_by(|_| ())), [Cash(0), Cash(1)]);
    let by_size = || Campaign::<Till>::new().merge_events_by(|event| matches!(event, Card(5..)));
    assert_eq!(sent(by_size()), [Card(5), Cash(0), Cash(1)]);
    assert_eq!(sent(by_size().each_refusal(true)), [Card(5), Cash(0), Cash(1), Wave]);
}

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::campaign;
use PlayerEvent::{Eject, Louder, Mute, Play, Power, Tag};
use PlayerState::{Muted, Off, On, Playing};

statechart! {
    pub Player {
        context { limit: u8 in 2..=5, volume: u8, greeted: u8, tags: HashMap<u8, HashSet<u8>> }
        events { Power, Play, Mute, Louder -> u8 else 0, Tag(u8 in 0..3, u8 in 0..9), Eject, Loaded, #[weight(0)] Glitch }
        effects { Standby(u8), Spin }

        state Off {
            entry { ctx.greeted += 1; emit!(Standby(ctx.volume)); }
            on Power => On.Where;
            on Eject => Gone;
        }
        parallel On {
            deep history Where;
            on Power => Off;
            on Louder if ctx.volume < ctx.limit do { ctx.volume += 1; ctx.volume }
            on Glitch do { ctx.volume = 0; }
            on Tag(track, tag) do { ctx.tags.entry(track).or_default().insert(tag); }
            state Track {
                state Idle { on Play => Playing; }
                state Playing { entry { emit!(Spin); } invoke Loaded; on Loaded; after 3s => Idle; }
            }
            state Sound {
                state Idle { on Mute => Muted; }
                state Muted { on Mute; }
            }
        }
        final Gone;

        always "never quieter": ctx.volume >= before.ctx.volume;
        always "bearable": 100 / (9 - ctx.volume) < 40;
    }
}

const SECOND: Duration = Duration::from_secs(1);

/// What a scenario panics with.
#[track_caller]
pub fn said<C: Chart>(steps: impl FnOnce(&mut Scenario<C>) -> &mut Scenario<C>) -> String {
    let outcome = catch_unwind(AssertUnwindSafe(|| _ = steps(&mut Scenario::new())));
    *outcome.expect_err("the scenario passed").downcast().unwrap()
}

type Steps = fn(&mut Scenario<Player>) -> &mut Scenario<Player>;

#[test]
fn a_scenario_sends_waits_and_asserts() {
    let mut scenario = Scenario::<Player>::new();
    scenario
        .when_all([Power, Play])
        .then_accepted()
        .then_changed()
        .then_effects([PlayerEffect::Spin])
        .then_in(Playing)
        .then_in(On)
        .then_in("Sound.Idle")
        .then_in("#Player")
        .then_not_in(Off)
        .after(2 * SECOND)
        .then_unchanged()
        .after(SECOND)
        .then_in(String::from("On.Track.Idle"))
        .when(Louder)
        .then_reply(PlayerReply::Louder(1))
        .then_context(|ctx| ctx.volume, 1)
        .then_field("volume", "1")
        .then(|model| assert_eq!(model.now(), 3 * SECOND))
        .then_not_done()
        .when_all([Power, Eject])
        .then_done()
        .then_refuses(Power);
    use PlayerEffect::{Spin, Standby};
    assert_eq!(scenario.effects(), [Standby(0), Spin, Standby(1)]);
}

#[test]
fn the_first_entry_actions_see_the_given_context() {
    Scenario::<Player>::new()
        .given(|ctx| ctx.volume = 2)
        .then_effects([PlayerEffect::Standby(2)])
        .then_context(|ctx| (ctx.limit, ctx.greeted), (2, 1));
    Scenario::<Player>::from_context(Player::initial_context(4)).then_context(|ctx| ctx.limit, 4);
}

#[test]
fn given_states_run_no_entry_action_and_start_their_timers() {
    Scenario::<Player>::new()
        .given_state(Playing)
        .given_state("Muted")
        .given(|ctx| ctx.volume = 1)
        .then_effects([])
        .then_in(Muted)
        .after(3 * SECOND)
        .then_not_in(Playing)
        .then_field("volume", "1");
    Scenario::<Player>::new().given_state(Off).then_field("greeted", "0");
    Scenario::<Player>::new().given_state("Gone").then_done();
}

#[test]
fn a_guard_is_told_from_an_unhandled_event() {
    let mut scenario = Scenario::<Player>::new();
    scenario.given_state(Muted).given(|ctx| ctx.volume = 2);
    scenario.when(Louder).then_refused().then_blocked().then_reply(PlayerReply::Louder(0));
    scenario.when(Eject).then_refused().then_unhandled();
    scenario.when(Mute).then_accepted().then_unchanged();
}

#[test]
fn a_failure_has_the_trail_and_both_sides() {
    let text = said::<Player>(|it| {
        it.given(|ctx| ctx.volume = 1)
            .when(Play)
            .when(Power)
            .when(Louder)
            .after(SECOND)
            .then_in(Off)
    });
    let squeezed: Vec<_> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let expected = [
        "scenario failed: Player",
        "",
        "given volume: 1",
        "start Off",
        "1 Play refused",
        "2 Power Off → Track.Idle, Sound.Idle",
        "3 Louder Track.Idle, Sound.Idle -> 2, volume: 2",
        "4 Advance(1s) Track.Idle, Sound.Idle",
        "",
        "the states",
        "- expected in Off",
        "+ actual in On.Track.Idle, On.Sound.Idle",
    ];
    assert_eq!(squeezed, expected, "{text}");
}

#[test]
fn every_assertion_can_fail() {
    let cases: [(Steps, &str); 19] = [
        (|it| it.then_not_in(Off), "not in Off"),
        (|it| it.when_all([Power, Louder, PlayerEvent::Glitch]), "breaks always \"never quieter\""),
        (|it| it.then_done(), "in Off"),
        (|it| it.when(Eject).then_not_done(), "done, in Gone"),
        (|it| it.then_context(|ctx| ctx.volume, 7), "expected 7"),
        (|it| it.then_field("volume", "7"), "the field `volume`"),
        (|it| it.then(|model| assert!(model.is_done(), "too soon")), "too soon"),
        (|it| it.then_effects([]), "[Standby(0)]"),
        (|it| it.when(Louder).then_reply(PlayerReply::Louder(1)), "Louder(0)"),
        (|it| it.when(Play).then_accepted(), "no transition"),
        (|it| it.when(Power).then_refused(), "accepted"),
        (|it| it.when(Play).then_blocked(), "no transition"),
        (|it| it.when_all([Power, Louder, Louder, Louder]).then_unhandled(), "by a guard"),
        (|it| it.then_refuses(Power), "would be accepted"),
        (|it| it.when(Play).then_changed(), "unchanged"),
        (|it| it.when_all([Power, Louder]).then_unchanged(), "changed"),
        (|it| it.given(|ctx| ctx.volume = 7).then_in(Off), "breaks always \"bearable\""),
        (|it| it.given(|ctx| (ctx.volume, ctx.limit) = (6, 9)).when_all([Power, Louder]), "breaks"),
        (|it| it.given(|ctx| ctx.greeted = 255).given_state(On).when(Power), "own code panicked"),
    ];
    for (steps, part) in cases {
        assert_says(&said(steps), &["scenario failed", part]);
    }
}

statechart! {
    Timeless {
        events { Tick }
        on Tick;
    }
}

#[test]
fn misuse_is_no_failure_and_names_the_remedy() {
    let cases: [(Steps, &str); 14] = [
        (|it| it.then_not_in("Of"), "no state is named `Of`. Use one of [\"Off\", \"On\""),
        (|it| it.given_state("Nowhere"), "no state is named `Nowhere`"),
        (|it| it.given_state("Idle"), "give more of its path"),
        (|it| it.given_state("Where"), "name a state that it restores"),
        (|it| it.then_not_in("Where"), "name a state that it restores"),
        (|it| it.given_state(Off).given_state(Muted).when(Power), "never active together"),
        (|it| it.when(Power).given(|ctx| ctx.volume = 1), "Move each `given` above"),
        (|it| it.when(Eject).when(Power), "`then_refuses(event)`"),
        (|it| it.when(Eject).after(SECOND), "is done"),
        (|it| it.then_accepted(), "straight after a `when`"),
        (|it| it.when(Power).after(SECOND).then_accepted(), "straight after a `when`"),
        (|it| it.then_unchanged(), "Put a `when` or an `after`"),
        (|it| it.then_field("volum", "0"), "Use one of [\"limit\", \"volume\""),
        (|it| it.when(Power), "it checked nothing"),
    ];
    for (steps, part) in cases {
        let text = said(steps);
        assert!(text.starts_with("scenario misused"), "{text}");
        assert_says(&text, &[part]);
    }
    assert_says(&said::<Timeless>(|it| it.after(SECOND)), &["scenario misused", "no `clock`"]);
}

#[test]
fn a_snapshot_has_history_and_timers_and_is_always_the_same() {
    let mut scenario = Scenario::<Player>::new();
    scenario.when_all([Power, Mute, Power, Power, Play]).after(SECOND / 2);
    scenario.when_all([Tag(2, 8), Tag(0, 5), Tag(2, 1), Tag(1, 0), Tag(2, 4)]);
    let expected = "\
chart    Player
status   running
state    On.Track.Playing
state    On.Sound.Muted
history  On.Where: On.Track.Idle, On.Sound.Muted
now      0.5s
timer    after 3s in On.Track.Playing: due at 3s
service  Loaded: started 1, unanswered [0]
context  limit: 2
context  volume: 0
context  greeted: 2
context  tags: {0: {5}, 1: {0}, 2: {1, 4, 8}}
";
    assert_eq!(scenario.snapshot(), expected);
    assert_eq!(scenario.reload().snapshot(), expected);
    scenario.after(5 * SECOND / 2).then_not_in(Playing);
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
struct Meter {
    #[serde(skip)]
    count: u8,
}

statechart! {
    Forgetful {
        context { meter: Meter, ratio: f64, pairs: HashMap<(u8, u8), u8> }
        events { Count, Idle }

        on Count do { ctx.meter.count += 1; }
        on Idle;
    }
}

#[test]
fn a_model_that_does_not_survive_saving_fails() {
    let lost = said::<Forgetful>(|it| it.reload().when(ForgetfulEvent::Count).reload());
    assert_says(&lost, &["scenario failed", "count: 1", "count: 0"]);
    let unreadable = said::<Forgetful>(|it| it.given(|ctx| ctx.ratio = f64::NAN).reload());
    assert_says(&unreadable, &["cannot be restored"]);
    let unsaved = said::<Forgetful>(|it| it.given(|ctx| _ = ctx.pairs.insert((0, 0), 0)).reload());
    assert_says(&unsaved, &["cannot be saved"]);

    let failure = campaign::<Forgetful>(1).check(|run| {
        while run.next().is_some() {
            run.reload();
        }
    });
    let failure = failure.unwrap_err();
    assert_eq!(failure.events(), [ForgetfulEvent::Count]);
    assert_says(&failure, &["the chart Forgetful is at fault", "run.reload()", "scenarios.rs"]);
}

#[test]
fn a_scenario_follows_any_generated_run_while_both_are_reloaded() {
    let outcome = campaign::<Player>(1).runs(30).steps(30).check(|run| {
        let mut scenario =
            Scenario::<Player>::from_context(Player::initial_context(run.model().ctx.limit));
        while let Some(event) = run.next() {
            if run.before().is_done() || matches!(event, PlayerEvent::Loaded) {
                break;
            }
            scenario.when(event).then_effects(run.effects().to_vec());
            match run.steps() % 3 {
                0 => run.reload(),
                1 => _ = scenario.reload(),
                _ => assert_eq!(scenario.snapshot(), chartcheck::snapshot(run.model())),
            }
        }
    });
    assert!(outcome.unwrap().steps() > 100);
}

#[test]
#[ignore = "the test below runs it"]
fn three_scenarios() {
    Scenario::<Player>::new().when(Eject).then_done();
    Scenario::<Player>::new().when(Power).then_in(On);
    // Its failure is caught before it is dropped, as in a Gherkin runner.
    let mut failing = Scenario::<Player>::new();
    let steps = AssertUnwindSafe(|| _ = failing.when_all([Power, Mute]).then_in(Off));
    assert!(catch_unwind(steps).is_err());
}

#[test]
fn scenarios_that_pass_count_as_coverage() {
    let folder = tempfile::tempdir().unwrap();
    let mut harness = std::process::Command::new(std::env::current_exe().unwrap());
    harness.args(["--ignored", "--exact", "scenarios::three_scenarios"]);
    assert!(harness.env("CHARTCHECK_RECORDS", folder.path()).output().unwrap().status.success());

    let files: Vec<_> = std::fs::read_dir(folder.path()).unwrap().flatten().collect();
    assert_eq!(files.len(), 1);
    let text = std::fs::read_to_string(files[0].path()).unwrap();
    let record = chartcheck::record::Record::parse(&text).unwrap();
    assert_eq!((&*record.name, record.runs, record.steps), ("scenarios::three_scenarios", 2, 2));
    assert_eq!(record.coverage().transitions().covered(), 2);
}

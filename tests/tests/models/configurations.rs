use chartcheck::StateError;
use chartcheck::prelude::*;

use crate::player::{Player, PlayerEvent as E, PlayerState as S, ms};

fn start_in<const N: usize>(states: [S; N]) -> Result<Player, StateError> {
    Player::start_in(Player::initial_context(), states)
}

#[test]
fn no_entry_action_runs_and_the_rest_takes_its_initial_states() {
    let player = start_in([S::Muted]).unwrap();
    assert_eq!(player.states(), [S::Loading, S::Muted]);
    assert_eq!(player.ctx.entries, 0);
    assert_eq!(start_in([S::Playing, S::On]).unwrap().states(), [S::Intro, S::SoundIdle]);
    assert_eq!(start_in([]).unwrap(), Player::new());
}

#[test]
fn timers_and_services_run() {
    let mut player = start_in([S::Loading, S::Muted]).unwrap();
    assert_eq!(player.next_timer(), Some(ms(2000)));
    assert!(player.send(E::Loaded(true)).accepted);
    player.send(E::Advance(ms(2000)));
    assert_eq!(player.states(), [S::PlayingIdle, S::SoundIdle]);
}

#[test]
fn a_top_level_final_state_is_done() {
    let mut player = start_in([S::Gone]).unwrap();
    assert!(player.is_done() && !player.send(E::Alarm { after: 1, loud: true }).accepted);
}

#[test]
fn impossible_configurations_are_named() {
    let conflict = start_in([S::Intro, S::Muted, S::Loading]).unwrap_err();
    let paths = ("On.Track.Playing.Intro".into(), "On.Track.Loading".into());
    assert_eq!(conflict, StateError::Conflict(paths.0, paths.1));
    assert!(
        start_in([S::Off, S::Muted]).unwrap_err().to_string().contains("never active together")
    );
    assert_eq!(start_in([S::Last]).unwrap_err(), StateError::History("On.Track.Last".into()));
}

#[test]
fn states_are_found_by_name() {
    for name in ["Sound.Idle", "On.Sound.Idle", "#player.On.Sound.Idle"] {
        assert_eq!(Player::state_named(name), Ok(S::SoundIdle));
    }
    assert_eq!(Player::state_named("uted"), Err(StateError::Unknown("uted".into())));
    assert_eq!(
        Player::state_named("Idle").unwrap_err().to_string(),
        "`Idle` could be `On.Track.Playing.Idle` or `On.Sound.Idle`; give more of its path"
    );
}

statechart! {
    Form {
        context { valid: bool in pick([false, true]) }
        events { Fill }
        state Editing {
            #[initial]
            history Before => Second;
            state First { auto if ctx.valid => Filled; }
            state Second { on Fill => First; }
            final Filled;
            on done => Sent;
        }
        state Sent;
    }
}

#[test]
fn the_start_runs_to_completion() {
    use FormState::*;
    let states = |valid, state| Form::start_in(FormContext { valid }, [state]).unwrap().states();
    assert_eq!(states(false, Editing), [Second]);
    assert_eq!(states(false, First), [First]);
    assert_eq!(states(true, First), [Sent]);
    assert_eq!(states(false, Filled), [Sent]);
}

#[test]
fn every_configuration_that_a_run_reaches_can_be_started_in() {
    crate::player::each_step(|_, _, player| {
        let started = Player::start_in(player.ctx.clone(), player.states()).unwrap();
        assert_eq!((started.states(), started.is_done()), (player.states(), player.is_done()));
    });
}

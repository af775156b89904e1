//! Paths as data.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use chartcheck::prelude::*;

use crate::idle;

statechart! {
    Desk {
        events { Light, Blow { force: u8 } cases { gently { force in 1..9 }, hard { force in 200.. } } }
        parallel All {
            state Lamp { state Dark { on Light => Lit; } state Lit; }
            state Fan { state Still { on Blow { .. } => Turning; } state Turning; }
        }
    }
}

#[test]
fn a_name_joins_parallel_states() {
    let list = Campaign::<Desk>::new().paths(Paths::States).keep_prefixes(true).list_paths();
    let names: Vec<_> = list.unwrap().paths.into_iter().map(|path| path.name).collect();
    assert!(names.contains(&"Dark+Still-Lit+Still".into()), "{names:?}");
}

#[test]
fn a_tour_takes_a_transition_by_each_case() {
    let mut cases = BTreeSet::new();
    let body = |run: &mut Run<Desk>| {
        while run.next().is_some() {
            cases.extend(run.case().filter(|_| run.accepted()));
        }
    };
    Campaign::new().paths(Paths::Transitions).check(body).unwrap();
    assert_eq!(cases, ["gently", "hard"].into());
}

#[test]
fn a_path_replays_to_its_end() {
    for path in Campaign::<Desk>::new().paths(Paths::Simple).list_paths().unwrap().paths {
        let body = |run: &mut Run<Desk>| {
            idle(run);
            assert_eq!(run.model(), &path.end);
        };
        Campaign::new().replay(path.start.clone(), path.events.clone(), body).unwrap();
    }
}

static TOUR: LazyLock<Vec<Vec<DeskEvent>>> = LazyLock::new(|| {
    let list = Campaign::<Desk>::new().paths(Paths::Transitions).list_paths().unwrap();
    list.paths.into_iter().map(|path| path.events).collect()
});

#[model_test(given_paths = TOUR.clone(), coverage(transitions = 1.0))]
fn tests_share_paths_that_were_planned_once(run: &mut Run<Desk>) {
    while run.next().is_some() {
        assert!(run.accepted());
    }
}

//! Failures that deleting one step at a time cannot make minimal, and the limits on shrinking.

use std::collections::BTreeMap;

use chartcheck::prelude::*;
use chartcheck::range;
use chartcheck_tests::assert_says;

use crate::{assert_shrinks, campaign, failures, until};

statechart! {
    Schema {
        events { Create, Drop, Insert }
        state Absent { on Create => Present; }
        state Present { on Drop => Absent; on Insert; }
    }
}

#[test]
fn steps_that_can_only_go_together_go_together() {
    use SchemaEvent::{Create, Drop, Insert};
    let body = |run: &mut Run<Schema>| {
        while let Some(event) = run.next() {
            assert!(run.accepted() && event != Insert);
        }
    };
    let events = [Create, Drop, Create, Drop, Create, Insert];
    let failure = campaign(0).refusals(false).shrink(Schema::new(), events, body).unwrap_err();
    assert_eq!(failure.events(), [Create, Insert]);
}

statechart! {
    Roads {
        events { First, Second, Direct }
        state A { on First => B; on Direct => C; }
        state B { on Second => C; }
        state C;
    }
}

#[test]
fn a_detour_becomes_the_direct_way_that_the_failure_never_took() {
    let (events, body) =
        ([RoadsEvent::First, RoadsEvent::Second], |roads: &Roads| roads.is(RoadsState::C));
    let failure = campaign(0).shrink(Roads::new(), events, until(body)).unwrap_err();
    assert_eq!(failure.events(), [RoadsEvent::Direct]);
}

statechart! {
    Objects {
        context { live: BTreeMap<Handle, u32> }
        events {
            Create { id: Handle in fresh(), payload: u32 in 0..100 },
            Use { id: Handle in pick(ctx.live.keys().copied()) } -> u32,
        }
        on Create { id, payload } do { ctx.live.insert(id, payload); }
        on Use { id } do { ctx.live[&id] }
    }
}

#[test]
fn of_twenty_objects_only_the_seventeenth_is_left() {
    struct Twenty;
    impl chartcheck::EventSource<Objects> for Twenty {
        fn next(
            &mut self,
            model: &Objects,
            new: &mut chartcheck::Choices<'_>,
        ) -> Option<ObjectsEvent> {
            Some(match model.ctx.live.len() as u32 {
                20 => ObjectsEvent::Use { id: *model.ctx.live.keys().nth(16)? },
                made => ObjectsEvent::Create { id: new.draw(fresh())?, payload: made + 1 },
            })
        }
    }
    let body = |run: &mut Run<Objects>| {
        while run.next().is_some() {
            assert_ne!(run.reply(), &ObjectsReply::Use(17));
        }
    };
    let failure = campaign(0).source(Twenty).check(body).unwrap_err();
    assert_says(&failure, &["after 2 steps (shrunk from 21)"]);
    let [ObjectsEvent::Create { id, payload: 17 }, ObjectsEvent::Use { id: used }] =
        failure.events()
    else {
        panic!("{failure}")
    };
    assert_eq!(id, used);
}

statechart! {
    Buffer {
        context { len: usize }
        events { Pad(usize in 0..=64), Append(Vec<u8> in prop::collection::vec(any::<u8>(), 0..=64)), Clear }
        on Pad(by) do { ctx.len += by; }
        on Append(bytes) do { ctx.len += bytes.len(); }
        on Clear do { ctx.len = 0; }
    }
}

fn long(buffer: &Buffer) -> bool {
    buffer.ctx.len >= 50
}

#[test]
fn many_small_numbers_become_one() {
    assert_shrinks(&vec![BufferEvent::Pad(2); 30], until(long), &[BufferEvent::Pad(50)], 11_800);
}

#[test]
fn many_small_collections_become_one() {
    for seed in 0..8 {
        let failure = campaign(seed).weight("Pad", 0).check(until(long)).unwrap_err();
        assert_eq!(failure.events(), [BufferEvent::Append(vec![0; 50])]);
    }
}

#[test]
fn no_candidate_is_longer_than_the_run_was_when_it_failed() {
    let mut longest = 0;
    let body = |run: &mut Run<Buffer>| {
        while run.next().is_some() {
            longest = longest.max(run.steps());
            assert!(run.steps() < 2);
        }
    };
    let failure =
        campaign(0).shrink(Buffer::new(), vec![BufferEvent::Pad(9); 50], body).unwrap_err();
    assert_eq!((failure.events().len(), longest), (2, 2));
}

statechart! {
    Tank {
        context { capacity: u32 in 1..=500, level: u32 }
        events { Fill(u32 in 1..=ctx.capacity), Drain }
        on Fill(by) do { ctx.level += by; }
        on Drain do { ctx.level = 0; }
    }
}

#[test]
fn inputs_payloads_and_steps_shrink_together() {
    for failure in failures(until(|tank: &Tank| tank.ctx.level > tank.ctx.capacity)) {
        assert_eq!(failure.start().unwrap().ctx.capacity, 1, "{failure}");
        assert_eq!(failure.events(), [TankEvent::Fill(1), TankEvent::Fill(1)]);
    }
}

#[test]
fn the_budget_is_checked_before_each_candidate_and_the_best_so_far_is_kept() {
    let events = || (0..40).map(|nth| BufferEvent::Pad(nth % 4));
    let shrink =
        |steps| campaign(0).shrink_steps(steps).shrink(Buffer::new(), events(), until(long));
    let mut shortest = usize::MAX;
    for budget in [0, 100, 200, 400] {
        let failure = shrink(budget).unwrap_err();
        assert!(failure.shrink_steps() < budget + 40, "{budget}: {}", failure.shrink_steps());
        assert_says(&failure, &["shrinking was cut short"]);
        assert!(failure.events().len() <= shortest);
        shortest = failure.events().len();
    }
    assert!(shortest < 30);
    assert!(!shrink(100_000).unwrap_err().to_string().contains("cut short"));
}

#[test]
fn a_rare_failure_does_not_turn_into_a_common_one_which_is_listed() {
    use BufferEvent::{Clear, Pad};
    let body = |run: &mut Run<Buffer>| {
        while let Some(event) = run.next() {
            let cleared = run.before().ctx.len;
            assert!(event != Clear || cleared > 0, "cleared while empty");
            assert!(event != Clear || cleared < 7, "cleared while long");
        }
    };
    let failure =
        campaign(0).shrink(Buffer::new(), [Pad(1), Clear, Pad(30), Clear], body).unwrap_err();
    assert_eq!(failure.events(), [Pad(7), Clear]);
    assert_says(&failure, &["cleared while long", "also", "cleared while empty"]);
}

#[test]
fn a_number_that_fits_in_no_other_step_is_shared_among_several() {
    statechart! {
        Total {
            context { sum: u32 }
            events { Add(u32 in 1..=9) }
            on Add(n) do { ctx.sum += n; }
        }
    }
    let (events, body) = ([5, 6, 6].map(TotalEvent::Add), |total: &Total| total.ctx.sum == 17);
    let failure = campaign(0).shrink(Total::new(), events, until(body)).unwrap_err();
    assert_eq!(failure.events().len(), 2, "{failure}");
}

#[test]
fn another_failure_is_listed_at_the_shortest_that_it_was_met() {
    use BufferEvent::{Clear, Pad};
    let body = |run: &mut Run<Buffer>| {
        while let Some(event) = run.next() {
            assert!(event != Clear || run.before().ctx.len != 7, "nearly full");
            assert!(event != Clear || run.before().ctx.len < 8, "full");
        }
    };
    let events = [vec![Pad(1); 8], vec![Clear]].concat();
    let failure = campaign(0).shrink(Buffer::new(), events, body).unwrap_err();
    assert_says(&failure, &["(nearly full), after [Pad(7), Clear]"]);
}

#[test]
fn a_capacity_falls_together_with_the_steps_that_fill_it() {
    statechart! {
        Stack {
            context { capacity: usize in 1..=9 }
            events { Push, Seal }
            on _;
        }
    }
    let body = |run: &mut Run<Stack>| {
        while let Some(event) = run.next() {
            assert!(event != StackEvent::Seal || run.steps() != run.model().ctx.capacity + 1);
        }
    };
    for failure in failures(body) {
        assert_eq!((failure.start().unwrap().ctx.capacity, failure.events().len()), (1, 2));
    }
}

statechart! { Beats { events { Rest, Add, Strike } on _; } }

#[test]
fn a_step_that_is_there_only_for_its_draw_leaves_that_to_the_next() {
    let body = |run: &mut Run<Beats>| {
        let mut armed = false;
        while let Some(event) = run.next() {
            armed |= run.draw(range(0..20)) == 13;
            assert!(!armed || event != BeatsEvent::Strike);
        }
    };
    for failure in failures(body) {
        assert_eq!(failure.events(), [BeatsEvent::Strike]);
    }
}

#[test]
fn a_pick_keeps_its_place_when_a_step_that_goes_renumbers_the_list() {
    use BeatsEvent::{Add, Strike};
    let body = |run: &mut Run<Beats>| {
        let mut added = Vec::new();
        while let Some(event) = run.next() {
            added.extend((event == Add).then(|| run.steps()));
            if event == Strike && added.len() == 3 {
                assert_ne!(run.draw(pick(added.clone())), added[1]);
            }
        }
    };
    for failure in failures(body) {
        assert_eq!(failure.events(), [Add, Add, Add, Strike]);
    }
}

#[test]
fn a_step_goes_together_with_the_draw_that_a_later_step_makes_for_it() {
    use BeatsEvent::{Add, Strike};
    let body = |run: &mut Run<Beats>| {
        let mut added = 0;
        while let Some(event) = run.next() {
            added += u32::from(event == Add);
            let drawn = (0..added).filter(|_| event == Strike).map(|_| run.draw(range(0..50)));
            assert_ne!(Vec::from_iter(drawn).last(), Some(&13));
        }
    };
    for failure in failures(body) {
        assert_eq!(failure.events(), [Add, Strike]);
    }
}

#[test]
fn an_input_falls_to_the_edge_of_a_guard_without_the_system_being_asked_the_way() {
    statechart! {
        Valve {
            context { pressure: u32 in 0..100_000 }
            events { Open }
            state Shut { on Open if ctx.pressure * 3 > 1_000 => Burst; on Open; }
            state Burst;
        }
    }
    for failure in failures(until(|valve: &Valve| valve.is(ValveState::Burst))) {
        assert_eq!(failure.start().unwrap().ctx.pressure, 334);
        assert!(failure.shrink_steps() <= 12, "{}", failure.shrink_steps());
    }
}

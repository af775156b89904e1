//! Patterns, priority, eventless transitions, raised events, effects and replies.

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;
use chartcheck_tests::cart::{Cart, CartEffect, CartEvent, CartReply, CartState, Sku};

use crate::{campaign, each_step, idle};

statechart! {
    Router {
        events { Number(u8), Word { text: String in "[a-c]" }, Ping, Pong }
        effects { By(&'static str) }

        state Parent {
            state Child {
                on Number(0) do { emit!(By("zero")); }
                on Number(n @ 1..=9) if n > 3 do { emit!(By("middle")); }
                on Number(n) if n < 20 do { emit!(By("small")); }
                on Word { text } if text == "a" do { drop::<String>(text); emit!(By("a")); }
            }
            on Number(_) | Ping do { emit!(By("parent")); }
        }
        on _ do { emit!(By("root")); }
        clock 1ms..=1s;
    }
}

#[test]
fn the_first_match_wins_and_a_child_goes_before_its_parent() {
    use RouterEvent::{Number, Ping, Pong, Word};
    let taken = [
        (Number(0), "zero"),
        (Number(4), "middle"),
        (Number(3), "small"),
        (Number(20), "parent"),
        (Ping, "parent"),
        (Word { text: "a".into() }, "a"),
        (Word { text: "b".into() }, "root"),
        (Pong, "root"),
    ];
    for (event, by) in taken {
        assert_eq!(Router::new().send(event).effects, [RouterEffect::By(by)]);
    }
}

#[test]
fn the_wildcard_never_takes_time() {
    let step = Router::new().send(RouterEvent::Advance(std::time::Duration::from_millis(5)));
    assert!(step.accepted && step.effects.is_empty());
}

#[test]
fn the_model_is_an_ordinary_value() {
    let mut cart = Cart::new(2);
    let step = cart.send(CartEvent::Checkout);
    assert!(!step.accepted && step.reply == CartReply::None && step.effects.is_empty());
    assert!(cart.is(CartState::Shopping) && !cart.is_done() && cart.ctx.items.is_empty());
    assert!(!cart.can(&CartEvent::Checkout));

    cart.send(CartEvent::Add { sku: Sku::Pear, qty: 2 });
    let mut copy = cart.clone();
    assert_eq!(copy.send(CartEvent::Checkout).effects, [CartEffect::Charge { lines: 1 }]);
    assert!(copy.has_tag("busy") && !cart.has_tag("busy"));
}

statechart! {
    Chain {
        context { log: Vec<&'static str> }
        events { Go -> u8, #[internal] First -> u8, #[internal] Second { n: u8 } }

        state A { on Go => B do { raise!(First); raise!(Second { n: 2 }); ctx.log.push("go"); 1 } }
        state B { entry { ctx.log.push("+B"); } auto => C do { ctx.log.push("auto"); } }
        state C { on First => D do { ctx.log.push("first"); 9 } }
        state D { on Second { n: 2 } => A do { ctx.log.push("second"); } }
    }
}

#[test]
fn an_event_runs_to_completion_with_eventless_transitions_before_raised_events() {
    let mut chain = Chain::new();
    assert_eq!(chain.send(ChainEvent::Go).reply, ChainReply::Go(1));
    assert_eq!(chain.ctx.log, ["go", "+B", "auto", "first", "second"]);
    assert!(chain.is(ChainState::A));
}

#[test]
fn an_internal_event_is_never_generated_and_cannot_be_replayed() {
    each_step::<Chain>(|_, event| assert_eq!(event, ChainEvent::Go));
    let failure = campaign().replay(Chain::new(), [ChainEvent::First], idle).unwrap_err();
    assert_says(&failure, &["internal"]);
}

statechart! {
    Spin {
        context { turns: u32, limit: u32 }
        events { Start(u32 in pick([1_000, u32::MAX])), Echo, #[internal] Again }

        state Idle {
            on Start(limit) => Tick do { (ctx.turns, ctx.limit) = (0, limit); }
            on Echo | Again do { raise!(Again); }
        }
        state Tick { auto if ctx.turns < ctx.limit => Tock do { ctx.turns += 1; } auto => Idle; }
        state Tock { auto => Tick; }
    }
}

#[test]
fn a_long_eventless_loop_that_settles_is_no_error() {
    let mut spin = Spin::new();
    spin.send(SpinEvent::Start(1_000));
    assert!(spin.is(SpinState::Idle) && spin.ctx.turns == 1_000);
}

#[test]
fn an_eventless_transition_with_no_target_repeats_while_it_changes_the_context() {
    statechart! {
        Drain {
            context { level: u32 }
            events { Fill(u32) }
            state Open {
                on Fill(by) do { ctx.level += by; }
                auto if ctx.level > 2 do { ctx.level -= 1; }
            }
        }
    }
    let mut drain = Drain::new();
    drain.send(DrainEvent::Fill(9));
    assert_eq!(drain.ctx.level, 2);
}

#[test]
fn a_loop_that_never_settles_is_the_charts_fault_and_names_its_cycle() {
    let failure = |event| campaign().replay(Spin::new(), [event], idle).unwrap_err();
    let eventless = failure(SpinEvent::Start(u32::MAX));
    assert_says(&eventless, &["the chart Spin is at fault", "never settles", "Tick", "Tock"]);
    assert_says(&failure(SpinEvent::Echo), &["never settles", "Again"]);
}

statechart! {
    Vault {
        context { coins: u32 = 2 }
        events {
            Take { n: u32 in 1..=3 } -> Result<u32, String>
                else Err(format!("{n} of {}, open: {}", ctx.coins, is!(Open))),
            Count -> u32,
            Toggle,
        }

        state Open {
            on Take { n } if n <= ctx.coins do { ctx.coins -= n; Ok(ctx.coins) }
            on Count do { if ctx.coins == 0 { return 99; } ctx.coins }
            on Toggle => Shut;
        }
        state Shut { on Toggle => Open; }
    }
}

#[test]
fn a_reply_is_the_value_of_the_action_or_of_the_else() {
    let mut vault = Vault::new();
    let refused = vault.send(VaultEvent::Take { n: 3 });
    assert!(!refused.accepted);
    assert_eq!(refused.reply, VaultReply::Take(Err("3 of 2, open: true".into())));
    assert_eq!(vault.send(VaultEvent::Take { n: 2 }).reply, VaultReply::Take(Ok(0)));
    assert_eq!(vault.send(VaultEvent::Count).reply, VaultReply::Count(99));
    assert_eq!(vault.send(VaultEvent::Toggle).reply, VaultReply::None);
}

#[test]
fn an_event_with_a_reply_and_no_else_is_sent_only_when_accepted() {
    let mut refusals = 0;
    each_step::<Vault>(|run, event| {
        refusals += u32::from(!run.accepted());
        assert!(run.accepted() || matches!(event, VaultEvent::Take { .. }));
    });
    assert!(refusals > 0);
}

#[test]
fn can_agrees_with_send_and_a_refused_event_changes_nothing() {
    each_step::<Cart>(|run, event| {
        if !matches!(event, CartEvent::Pay(_)) {
            assert_eq!(run.before().can(&event), run.accepted());
        }
        if !run.accepted() {
            assert_eq!(run.before().ctx, run.model().ctx);
            assert_eq!(run.before().states(), run.model().states());
        }
    });
}

#[test]
fn a_run_has_the_effects_of_its_start_and_then_of_each_step() {
    statechart! {
        Bell {
            events { Ring(u8), Rest }
            effects { Rang(u8) }
            entry { emit!(Rang(0)); }
            on Ring(n) do { emit!(Rang(n)); }
            on Rest;
        }
    }
    let mut heard = Vec::new();
    let body = |run: &mut Run<Bell>| {
        heard.push(run.effects().to_vec());
        while run.next().is_some() {
            heard.push(run.effects().to_vec());
        }
    };
    campaign().replay(Bell::new(), [BellEvent::Ring(7), BellEvent::Rest], body).unwrap();
    assert_eq!(heard[1..], [vec![BellEffect::Rang(7)], vec![]]);
    let starting = |run: &mut Run<Bell>| {
        assert_eq!(run.effects(), [BellEffect::Rang(0)]);
        idle(run);
    };
    campaign().check(starting).unwrap();
}

statechart! {
    Race {
        context { go: bool }
        events { Go, Both, Left, Right }
        parallel Running {
            on Go do { ctx.go = true; }
            auto if ctx.go => ByParent;
            state First {
                state Waiting { on Both => ByFirst; on Left; }
            }
            state Second {
                state Ready { on Both => BySecond; on Right; auto if ctx.go => BySecond; }
            }
        }
        state ByParent;
        state ByFirst;
        state BySecond;
    }
}

#[test]
fn of_two_transitions_that_leave_one_state_the_deeper_wins_and_else_the_earlier() {
    for (event, end) in
        [(RaceEvent::Go, RaceState::BySecond), (RaceEvent::Both, RaceState::ByFirst)]
    {
        let mut race = Race::new();
        race.send(event);
        let ends = [RaceState::ByParent, RaceState::ByFirst, RaceState::BySecond];
        assert_eq!(ends.map(|state| race.is(state)), ends.map(|state| state == end));
    }
}

#[test]
fn an_event_can_be_sent_if_any_region_takes_it() {
    assert!(Race::new().can(&RaceEvent::Left) && Race::new().can(&RaceEvent::Right));
}

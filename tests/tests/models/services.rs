use chartcheck::prelude::*;

use crate::player::ms;

statechart! {
    Quote {
        context { amount: u32, price: u32 }
        events { Ask(u32 in 0..20), Priced(Result<u32, ()> in Just(Err(()))) }

        state Idle { on Ask(amount) => Pricing do { ctx.amount = amount; } }
        state Pricing {
            invoke Priced(if ctx.amount < 10 { Ok(ctx.amount * 3) } else { Err(()) });
            auto if ctx.amount == 0 => Idle;
        }
        on Priced(outcome) => Idle do { ctx.price = outcome.unwrap_or(99); }
    }
}

#[test]
fn fixed_logic_answers_within_the_step_unless_the_state_is_left() {
    let mut quote = Quote::new();
    for (amount, price) in [(2, 6), (0, 6), (10, 99)] {
        quote.send(QuoteEvent::Ask(amount));
        assert_eq!((quote.is(QuoteState::Idle), quote.ctx.price), (true, price));
    }
}

#[test]
fn its_outcome_is_never_generated_and_needs_no_clock() {
    let result = Campaign::<Quote>::new().seed(1).runs(20).save_failures(false).check(|run| {
        while let Some(event) = run.next() {
            match event {
                QuoteEvent::Ask(_) => {}
                QuoteEvent::Priced(_) => panic!("generated"),
            }
        }
    });
    assert_eq!(result.unwrap().coverage().transitions().ratio(), 1.0);
}

statechart! {
    Slow {
        events { Cancel, Fetched }
        state Fetching {
            invoke Fetched after 200ms;
            on Fetched => Ready;
            #[reenter]
            on Cancel => Fetching;
        }
        final Ready;
    }
}

#[test]
fn a_delayed_outcome_is_cancelled_with_its_state() {
    let mut slow = Slow::new();
    for event in [SlowEvent::Advance(ms(199)), SlowEvent::Cancel, SlowEvent::Advance(ms(199))] {
        slow.send(event);
    }
    slow = serde_json::from_value(serde_json::to_value(slow).unwrap()).unwrap();
    assert!(!slow.is_done());
    slow.send(SlowEvent::Advance(ms(1)));
    assert!(slow.is_done());
}

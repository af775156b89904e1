//! The context, and charts with no states.

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{campaign, each_step};

statechart! {
    Buffer {
        on Fill do { ctx.grow(); }
        events { Fill }
        context {
            used: usize,
            size: usize in 2..=50,
            reserve: usize in 0..size,
            room: usize = size - ctx.reserve,
            name: String = "buffer".to_owned(),
        }
    }
}

impl BufferContext {
    fn grow(&mut self) {
        self.used += 1;
    }
}

#[test]
fn fields_start_as_defaults_inputs_or_expressions_over_earlier_fields() {
    let mut buffer = Buffer::new(10, 3);
    assert_eq!((buffer.ctx.used, buffer.ctx.room, &*buffer.ctx.name), (0, 7, "buffer"));
    assert!(buffer.send(BufferEvent::Fill).accepted && buffer.ctx.used == 1);
    assert!(buffer.states().is_empty() && !buffer.is_done());
}

statechart! {
    Ladder {
        context {
            step: u8 in 10..=11,
            rungs: Vec<u8> = (0..3).map(|step| step + ctx.step).collect(),
            top: u8 in pick([0, 1].map(|step| step + ctx.step)),
            spare: usize = Buffer::new(7, 2).ctx.room,
        }
        events { Climb }
        on Climb;
    }
}

#[test]
fn a_field_that_is_read_through_ctx_is_never_a_local_variable_or_another_charts() {
    let ladder = Ladder::new(10, 10).ctx;
    assert_eq!((ladder.rungs, ladder.spare), (vec![10, 11, 12], 5));
    each_step::<Ladder>(|run, _| {
        let LadderContext { step, top, .. } = run.model().ctx;
        assert!(top == step || top == step + 1);
    });
}

#[test]
fn inputs_are_drawn_for_each_run_and_shrunk() {
    let body = |run: &mut Run<Buffer>| {
        let (size, reserve) = (run.model().ctx.size, run.model().ctx.reserve);
        assert!((2..=50).contains(&size) && reserve < size);
        while run.next().is_some() {
            assert!(reserve < 11);
        }
    };
    let failure = campaign().check(body).unwrap_err();
    let start = &failure.start().unwrap().ctx;
    assert_eq!((start.size, start.reserve, failure.events().len()), (12, 11, 1));
    assert_says(&failure, &["start     size: 12, reserve: 11"]);
}

statechart! {
    /// Its names are ones that generated code might want for itself.
    Clash {
        context { draw: u8 in 0..3, scope: u8 = draw, r#type: u8, machine: u8 }
        events {
            Some { event: u8 in 0..3, out: u8 in 0..=event, scope: u8 in 0..3, draw: u8 in 0..3 } -> u8
                else event + scope,
            Ok { reply: u8 in 0..3, holds: bool, case: u8 in 0..3, run: u8 in 0..3 } when holds,
        }
        effects { Out(u8) }

        state Option {
            on Some { event, out, scope, draw } if scope > 0 && is!(Option) do {
                emit!(Out(out));
                event + draw
            }
            on Ok { reply, case, .. } do { ctx.r#type = reply + case; }
        }
    }
}

chartcheck::model_test! {
    #[options(runs = 20, save_failures = false)]
    fn a_users_names_never_clash_with_generated_ones for Clash {
        let (event, got, system, model, holds) = (1, 2, 3, 4, 5);
        on Some { event, scope: 0, .. } => event,
        on Some { event, draw, .. } => event + draw,
        on Ok { .. } => assert_eq!(event + got + system + model + holds, 15),
        compare system + 1 == model;
        always "it sees the set-up's": holds == 5;
    }
}

use chartcheck::prelude::*;

#[derive(Debug, Clone)]
pub struct Foreign(u8);

statechart! {
    pub Counter {
        context { total: u32, limit: u32 = 9 }
        events {
            Add(u32 in 1..=9),
            Text(String, Vec<u8>),
            Wrapped(Foreign in (0..9u8).prop_map(Foreign)),
        }
        on Add(n) do { ctx.total += n; }
        on Text(..) | Wrapped(_);
    }
}

pub fn fail_if(run: &mut Run<Counter>, bad: fn(&CounterContext, CounterEvent) -> bool) {
    while let Some(event) = run.next() {
        assert!(!bad(&run.model().ctx, event), "the planted bug");
    }
}

pub fn overflow(run: &mut Run<Counter>) {
    fail_if(run, |ctx, _| ctx.total > ctx.limit);
}

pub fn is_large(foreign: &Foreign) -> bool {
    foreign.0 > 5
}

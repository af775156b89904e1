use chartcheck::prelude::*;

statechart! {
    Wide {
        parallel All { state Job[j in 0..1000000000]; }
    }
}

fn uses(wide: Wide) -> WideContext {
    wide.ctx
}

fn main() {}

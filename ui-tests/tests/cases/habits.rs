use chartcheck::prelude::*;

statechart! {
    Habits {
        context { n: u32 }
        events { Open, Close, Knock, Count -> u32 }

        initial Shut;
        state Shut {
            on Open => Ajar if ctx.n > 1;
            on Knock { ctx.n += 1; }
        }
        state Counting { on Count { ctx.n } }
        state Ajar {
            on Close => Shut,
            on Open => Shut,
        }
    }
}

fn main() {}

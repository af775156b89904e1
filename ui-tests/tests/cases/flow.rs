use chartcheck::prelude::*;

statechart! {
    Door {
        context { locked: bool }
        events { Open, Close, Knock, Set(u8), Spin }

        state Shut {
            on Open => Ajar;
            on Open if ctx.locked => Shut;
            on Set(1) => Ajar;
            on Set(1) => Shut;
            on Spin => Left;
            on done => Ajar;
        }
        state Ajar {
            on Close => Shut;
            after 1s => Shut;
            after 1s => Ajar;
            on Spin => Both;
        }
        state Broken { on Close => Scrapped; state Badly; }
        state Scrapped;
        state Left { auto => Right; }
        state Right { auto => Left; }
        parallel Both {
            state Ends { final End; }
            state Endless;
            on done => Shut;
        }
        on done => Shut;
    }
}

statechart! {
    Wildcard {
        events { A, B }
        on _;
        on B;
    }
}

// One mistake does not hide another that it has no part in.
statechart! {
    Together {
        events { Open, Close, Knock }
        state Shut { on Open => Ajr; }
        state Ajar { on Clse => Shut; }
        state Broken;
    }
}

fn main() {}

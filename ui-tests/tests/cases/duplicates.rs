use chartcheck::prelude::*;

statechart! {
    Door {
        context { opened: u32, opened: u8 }
        events {
            #[weight(1)] #[weight(2)]
            Open { by: u8, by: u8 } when true when false,
            Close cases { gently, gently },
            Open,
        }
        effects { Creak, Creak }
        clock 1ms..=1s;
        clock 1ms..=2s;

        #[initial] state Shut { on Open => Ajar; }
        #[initial] state Ajar { on Close => Shut; }
        state Shut;

        always "sane": true;
        always "sane": ctx.opened < 9;
    }
}

statechart! {
    Generated {
        events { Advance, None -> u8 }
        state A { state Idle { after 1s => B.Idle; } }
        state B { state Idle { on Advance => AIdle; } }
        state AIdle { on None do { 1 } }
    }
}

fn main() {}

use chartcheck::prelude::*;

statechart! {
    Job {
        events { Go, Back }

        state Start {
            on Go => Work;
            on Back => Last;
            context { tries: u8 }
        }
        parallel Work {
            #[initial] state Left;
            final Over;
            on Go => Empty;
            on Back => Plain.Was;
        }
        parallel Empty { on Go => Copies; }
        state Plain { history Was; }
        state Copies { state Copy[n in 0..2]; on Go => Lost; on Back => End; }
        state Outer { state Inner; history Lost => Start; }
        final End { on Go => Start; }
        history Last;

        reachable Lost;
    }
}

statechart! {
    Attributes {
        events {
            #[initial] Go,
            #[internal] #[observed] Both,
            #[internal(yes)] Inner(u8 in 0..3),
            #[weight] Heavy { size: u8 = 3 },
        }
        effects { Beep(u8 in 0..3) }

        #[weight(2)]
        #[tag(busy)]
        state Only { on Go | Both | Inner | Heavy; }
    }
}

statechart! {
    Services {
        events { Loaded }
        parallel Both {
            state Left { invoke Loaded; }
            state Right { invoke Loaded; }
            on Loaded;
        }
    }
}

fn main() {}

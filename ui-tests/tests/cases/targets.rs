use chartcheck::prelude::*;

statechart! {
    Player {
        events { Play, Stop, Both, Jump, Skip }

        state Off {
            on Play => Idle;
            on Both => Audio.Idle, Audio.Loud;
            on Jump => Job[7];
            on Skip => Audio[0];
            on Stop => Job[1 + 1];
        }
        parallel On {
            state Audio { state Idle; state Loud; }
            state Video { state Idle; }
            state Job[j in 0..3] { state Queued { on Stop => Nowhere; } }
            #[reenter]
            on Stop;
        }
    }
}

statechart! {
    Conflict {
        events { Go }
        state A { on Go => Missing, B, C; }
        state B;
        state C;
    }
}

fn main() {}

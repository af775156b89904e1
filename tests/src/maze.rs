//! A chart of 30 states and 90 transitions, drawn at random.

use chartcheck::prelude::*;

statechart! {
    pub Maze {
        events { A, B, C }

        state S0 { on A => S16; on B => S10; on C => S2; }
        state S1 { on A => S0; on B => S29; on C => S20; }
        state S2 { on A => S3; on B => S15; on C => S28; }
        state S3 { on A => S15; on B => S8; on C => S29; }
        state S4 { on A => S15; on B => S8; on C => S18; }
        state S5 { on A => S8; on B => S28; on C => S22; }
        state S6 { on A => S28; on B => S21; on C => S5; }
        state S7 { on A => S21; on B => S5; on C => S26; }
        state S8 { on A => S5; on B => S16; on C => S9; }
        state S9 { on A => S13; on B => S21; on C => S7; }
        state S10 { on A => S29; on B => S6; on C => S15; }
        state S11 { on A => S11; on B => S29; on C => S13; }
        state S12 { on A => S28; on B => S23; on C => S26; }
        state S13 { on A => S19; on B => S9; on C => S16; }
        state S14 { on A => S12; on B => S21; on C => S20; }
        state S15 { on A => S29; on B => S12; on C => S9; }
        state S16 { on A => S25; on B => S25; on C => S20; }
        state S17 { on A => S26; on B => S22; on C => S15; }
        state S18 { on A => S11; on B => S9; on C => S16; }
        state S19 { on A => S4; on B => S23; on C => S5; }
        state S20 { on A => S9; on B => S16; on C => S29; }
        state S21 { on A => S10; on B => S0; on C => S22; }
        state S22 { on A => S6; on B => S3; on C => S24; }
        state S23 { on A => S10; on B => S17; on C => S1; }
        state S24 { on A => S18; on B => S17; on C => S29; }
        state S25 { on A => S8; on B => S27; on C => S12; }
        state S26 { on A => S23; on B => S25; on C => S26; }
        state S27 { on A => S20; on B => S17; on C => S1; }
        state S28 { on A => S22; on B => S14; on C => S21; }
        state S29 { on A => S0; on B => S4; on C => S26; }
    }
}

/// The fewest steps in which one run takes every transition.
pub const OPTIMUM: usize = 126;

//! The charts of these tests, and what drives them.

use std::path::Path;

use chartcheck::prelude::*;
use chartcheck::record::Record;
pub use chartcheck_tests::idle;

statechart! {
    pub Lift {
        context { load: u32 }
        events { Board, Go, Stop, Jam }

        state Open {
            on Board if ctx.load < 2 do { ctx.load += 1; }
            #[requirement("SAFE-1")]
            on Go => Closing;
            on Jam if ctx.load > 2 => Stuck;
        }
        state Closing { auto => Moving; }
        #[requirement("SAFE-1")]
        state Moving { on Stop => Open do { ctx.load = 0; } }
        #[requirement("SAFE-2")]
        state Stuck;
    }
}

statechart! {
    pub Player {
        events { Play, Mute, Eject, Load }

        parallel Loaded {
            state Motor {
                state Paused { on Play => Starting; }
                state Starting { auto => Playing; }
                state Playing { on Play => Paused; }
            }
            state Sound {
                state Loud { on Mute => Muted; }
                state Muted { on Mute => Loud; }
            }
            deep history Last;
            on Eject => Empty;
        }
        state Empty { on Load => Last; }
    }
}

/// A campaign that leaves nothing behind.
pub fn quiet<C: Chart>() -> Campaign<C> {
    chartcheck_tests::campaign(1).record(false)
}

/// The records in a folder, by file name.
pub fn records(folder: &Path) -> Vec<Record> {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let read = |file| Record::parse(&std::fs::read_to_string(file).unwrap()).unwrap();
    files.into_iter().map(read).collect()
}

//! Charts and failures that between them use all that a report can show.

use std::cell::Cell;
use std::future::poll_fn;
use std::path::Path;
use std::task::Poll;

use chartcheck::graph::{Explorer, Paths};
use chartcheck::prelude::*;
use chartcheck::{Attachment, Bar, attach};
use chartcheck_tests::cart::{Cart, Store, play};
use tempfile::TempDir;

use crate::{agree, campaign};

statechart! {
    pub Player {
        context { volume: u8 = 1 }
        events { Play, Mute, Louder, Eject, Load, Unplug, Overheat }

        parallel Loaded {
            state Motor {
                state Paused { on Play => Starting; }
                state Starting { after 200ms => Playing; }
                #[requirement("PLAY-1")]
                state Playing {
                    on Play => Paused;
                    #[requirement("SAFE-4")]
                    on Overheat if ctx.volume > 9 => Broken;
                }
            }
            state Sound {
                state Loud {
                    on Mute => Muted;
                    on Louder if ctx.volume < 3 do { ctx.volume += 1; }
                }
                state Muted { on Mute | Louder => Loud; }
            }
            deep history Last;
            on Eject => Empty;
        }
        state Empty { on Load => Last; }
        state Broken;
        final Off;
        on Unplug => Off;
    }
}

statechart! { pub Awkward from "awkward.json" }

statechart! {
    Valve {
        context { pressure: u8 }
        events { Open, Vent }

        state Shut {
            on Open => Flowing;
            on Vent if ctx.pressure > 0 => Venting;
        }
        state Flowing { on _ => Shut; }
        state Venting;

        respond "it shuts by itself" within 1: is!(Flowing) => is!(Shut);
    }
}

statechart! {
    Tally {
        context { count: u32 }
        events { Add(u32 in 1..=9), Get -> u32 }

        on Add(n) do { ctx.count += n; }
        on Get do { ctx.count }
    }
}

/// Lets another task in between its read and its write.
async fn racy(count: &Cell<u32>, event: TallyEvent) -> TallyReply {
    let (seen, mut waited) = (count.get(), false);
    let pause = poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut waited, true) { Poll::Ready(()) } else { Poll::Pending }
    });
    pause.await;
    let TallyEvent::Add(n) = event else { return TallyReply::Get(seen) };
    count.set(seen + n);
    TallyReply::None
}

pub const NASTY: &str =
    "</pre><script>alert(4)</script> ]]> a|b \"c\" ``` \u{1b}[31m \u{0} \u{ffff}";

pub fn recorded() -> TempDir {
    let folder = TempDir::new().unwrap();
    record(folder.path());
    folder
}

fn record(folder: &Path) {
    campaign::<Cart>(folder, "sound")
        .step_budget(3_000)
        .check(|run| play(run, Store::new))
        .unwrap();
    let careless = campaign::<Cart>(folder, "careless").step_budget(50_000);
    careless.check(|run| play(run, Store::careless)).unwrap_err();
    campaign::<Player>(folder, "plays").check(agree).unwrap();
    let toured = campaign::<Valve>(folder, "toured").explored(&Explorer::new().check());
    toured.paths(Paths::Transitions).check(agree).unwrap();
    let labelled = |run: &mut Run<Valve>| {
        run.label("dry");
        agree(run);
    };
    campaign(folder, "searched").runs(9).steps(20).check(labelled).unwrap();
    let racing = campaign::<Tally>(folder, "races");
    racing.check_concurrent_async(async |_| Cell::new(0), racy).unwrap_err();
    let bar = |lane: &str, label: &str, start, end| Bar {
        lane: lane.into(),
        label: label.into(),
        start,
        end,
        marked: start == 3,
    };
    let bars = [
        bar("one", "Put(1)", 0, Some(2)),
        bar("<b>", NASTY, 1, None),
        bar("one", "Get -> 0", 3, Some(4)),
    ];
    let failing = campaign::<Awkward>(folder, NASTY).check(|run| {
        run.label(NASTY);
        attach(Attachment::text(NASTY, NASTY));
        attach(Attachment::timeline(NASTY, bars.clone()));
        attach(Attachment::png(NASTY, b""));
        while run.next().is_some() {
            assert!(run.steps() < 3, "{NASTY}");
        }
    });
    failing.unwrap_err();
}

/// The checks that need a browser read these records.
#[test]
#[ignore = "writes to the folder in CHARTCHECK_RECORDS"]
fn leave_records() {
    record(Path::new(&std::env::var_os("CHARTCHECK_RECORDS").unwrap()));
}

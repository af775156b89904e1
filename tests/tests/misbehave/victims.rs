//! Tests that hang, crash or make noise. Each is ignored, and does nothing unless `crashes` starts it in a
//! process of its own.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use chartcheck::prelude::*;

use crate::charts::*;
use crate::concurrent::atomic;

pub const FOLDER: &str = "VICTIM_FOLDER";
/// Takes the bug away.
pub const MENDED: &str = "VICTIM_MENDED";
/// Makes the body draw and score, so that the seed alone does not give the events.
pub const STEERED: &str = "VICTIM_STEERED";

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some()
}

fn victim<C: Chart>(
    test: impl FnOnce(Campaign<C>) -> Result<chartcheck::Report, chartcheck::Failure<C>>,
) {
    if let Some(folder) = std::env::var_os(FOLDER) {
        let report = test(Campaign::new().seed(5).steps(12).runs(60).failures_dir(folder));
        println!("{}", report.unwrap_or_else(|failure| failure.fail()));
    }
}

/// Calls `bug` on a `Get` once the count has come to 25, after it has logged the run that it is in.
fn counter(run: &mut Run<Counter>, bug: fn()) {
    let mut log = String::new();
    while let Some(event) = run.next() {
        log += &format!("{event:?} ");
        if is_set(STEERED) {
            run.target(run.draw(0..100_u8));
        }
        run.label("stepped");
        if matches!(event, CounterEvent::Get) && run.model().ctx.count >= 25 && !is_set(MENDED) {
            let folder = std::path::PathBuf::from(std::env::var_os(FOLDER).unwrap());
            std::fs::write(folder.join("log"), log.trim()).unwrap();
            bug();
        }
    }
}

fn hang() {
    // As a thread might that deadlocks while it prints.
    let _locked = std::io::stderr().lock();
    loop {
        std::thread::park();
    }
}

#[allow(unconditional_recursion)]
fn overflow() {
    let frame = std::hint::black_box([0_u8; 1024]);
    overflow();
    std::hint::black_box(frame);
}

fn kill() {
    let pid = std::process::id().to_string();
    std::process::Command::new("sh").args(["-c", "kill -9 $0", &pid]).status().unwrap();
    hang();
}

struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("the destructor failed");
    }
}

fn panic_twice() {
    let _bomb = Bomb;
    panic!("the step failed");
}

fn join() {
    std::thread::spawn(|| panic!("the worker failed")).join().unwrap();
}

macro_rules! victims {
    ($($name:ident: $bug:expr,)*) => {$(
        #[test]
        #[ignore = "run in a child process"]
        fn $name() {
            victim(|campaign| campaign.check(|run| counter(run, $bug)));
        }
    )*};
}

victims! {
    hangs: hang,
    dawdles: || std::thread::sleep(Duration::from_millis(700)),
    aborts: || std::process::abort(),
    overflows: overflow,
    is_killed: kill,
    exits: || std::process::exit(0),
    exits_elsewhere: || std::thread::spawn(|| std::process::exit(0)).join().unwrap(),
    panics: || panic!("an ordinary failure"),
    panics_twice: panic_twice,
    joins: join,
}

#[test]
#[ignore = "run in a child process"]
fn hangs_in_teardown_of_a_second_campaign() {
    victim::<Counter>(|campaign| {
        assert_eq!(campaign.check(|run| counter(run, || {}))?.runs(), 60);
        campaign.check_async(async |run| {
            run.defer(std::future::pending());
            while run.next().is_some() {}
        })
    });
}

#[test]
#[ignore = "run in a child process"]
fn exits_in_a_branch() {
    let own = std::thread::current().id();
    victim::<Counter>(|campaign| {
        campaign.check_concurrent(
            |_| AtomicU32::new(0),
            |count, event| {
                if std::thread::current().id() != own {
                    std::process::exit(0);
                }
                atomic(count, event)
            },
        )
    });
}

#[cfg(feature = "tokio")]
#[test]
#[ignore = "run in a child process"]
fn exits_in_a_task() {
    victim::<Counter>(|campaign| {
        let exit =
            async |_: &mut Run<Counter>| _ = tokio::spawn(async { std::process::exit(0) }).await;
        campaign.tokio_real_time(true).check_async(exit)
    });
}

#[test]
#[ignore = "run in a child process"]
fn calls_briefly() {
    victim::<Counter>(|campaign| {
        campaign.runs(3).attempts(1).check_concurrent(|_| AtomicU32::new(0), atomic)
    });
}

/// No other process is fed as much, so none can come to the same place.
#[test]
#[ignore = "run in a child process"]
fn hangs_by_chance() {
    victim::<Tape>(|campaign| {
        let folder = std::path::PathBuf::from(std::env::var_os(FOLDER).unwrap());
        let is_first = std::fs::create_dir(folder.join("first")).is_ok();
        campaign.check(|run| {
            while run.next().is_some() {
                if is_first && run.steps() == 3 {
                    run.feed(TapeEvent::Echoed { times: 7 });
                    hang();
                }
            }
        })
    });
}

#[test]
#[ignore = "run in a child process"]
fn hangs_on_a_thread_of_its_own() {
    let test = || victim(|campaign| campaign.check(|run| counter(run, hang)));
    std::thread::spawn(test).join().unwrap();
}

#[test]
#[ignore = "run in a child process"]
fn loses_updates() {
    victim::<Counter>(|campaign| {
        campaign
            .retries(30)
            .check_concurrent_async(async |_| 0.into(), crate::concurrent::lossy_task)
    });
}

#[test]
#[ignore = "run in a child process"]
fn is_slow_only_in_sum() {
    victim::<Counter>(|campaign| {
        let written = campaign.by_hand([], [[CounterEvent::Get], [CounterEvent::Get]], []);
        let make = async |_: &Counter| std::thread::sleep(Duration::from_millis(20));
        written.retries(30).check_concurrent_async(make, async |(), _| CounterReply::Get(0))
    });
}

#[test]
#[ignore = "run in a child process"]
fn deadlocks() {
    victim::<Counter>(|campaign| {
        let locks = |_: &Counter| [std::sync::Mutex::new(0), std::sync::Mutex::new(0)];
        campaign.retries(10).check_concurrent(locks, |[a, b], event| {
            let (first, second) = if matches!(event, CounterEvent::Get) { (a, b) } else { (b, a) };
            let mut first = first.lock().unwrap();
            std::thread::sleep(Duration::from_micros(200));
            let second = second.lock().unwrap();
            let CounterEvent::Add(n) = event else { return CounterReply::Get(*second) };
            *first += n;
            CounterReply::None
        })
    });
}

statechart! {
    Tape {
        context { limit: u8 in 1..=9, words: Vec<String>, echoes: u8 }
        events {
            Write { word: String in "[a-z]{1,4}", id: Handle in fresh() },
            Erase(String in pick(ctx.words.clone())),
            #[observed] Echoed { times: u8 },
        }
        on Write { word, .. } do { ctx.words.push(word); }
        on Erase(word) do { ctx.words.retain(|other| *other != word); }
        on Echoed { times } do { ctx.echoes = ctx.echoes.saturating_add(times); }
    }
}

/// Uses inputs, strategies, picks, handles, draws and fed events, and a global that isolation must reset.
#[test]
#[ignore = "run in a child process"]
fn uses_everything() {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    victim::<Tape>(|campaign| {
        campaign.isolate(true).check(|run| {
            assert_eq!(RUNS.fetch_add(1, SeqCst), 0);
            while let Some(event) = run.next() {
                if let TapeEvent::Erase(_) = event {
                    let (mood, noise) = (run.draw(pick(["calm", "wild"])), run.draw(any::<u16>()));
                    run.feed(TapeEvent::Echoed { times: 2 });
                    if run.model().ctx.limit > 2 && mood == "wild" && noise > 100 {
                        std::process::abort();
                    }
                }
            }
        })
    });
}

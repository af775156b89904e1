//! Panics on other threads. `join` hands on only an opaque payload, so the hook keeps what was said.
//!
//! Nothing says which test a thread belongs to. A panic is a suspect if it happened during the run, and
//! suspects that are not there every time are cleared.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard};

use super::Fault;
use crate::lock::lock;

/// How many panics are remembered.
const KEPT: usize = 64;
/// What a body says when it finds that another thread has panicked.
const SYMPTOMS: [&str; 6] = [
    "Any { .. }",
    "a scoped thread panicked",
    "JoinError::Panic",
    "PoisonError",
    "RecvError",
    "SendError",
];

#[derive(Clone, PartialEq)]
struct Site {
    thread: Option<String>,
    location: String,
}

struct Book {
    panics: VecDeque<(u64, Site, String)>,
    /// Panics that a report will show, and that shrinking would print again and again.
    muted: Vec<Site>,
}

static BOOK: Mutex<Book> = Mutex::new(Book { panics: VecDeque::new(), muted: Vec::new() });
static COUNT: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// A thread that runs campaigns is a test, and no other test joins it.
    static IS_A_TEST: Cell<bool> = const { Cell::new(false) };
    static HAS_PANICKED: Cell<bool> = const { Cell::new(false) };
}

fn book() -> MutexGuard<'static, Book> {
    lock(&BOOK)
}

/// Notes a panic that no run on this thread will catch. Whether it should be kept quiet.
pub(super) fn note(location: String, message: String) -> bool {
    if IS_A_TEST.get() {
        HAS_PANICKED.set(true);
        return false;
    }
    let site = Site { thread: std::thread::current().name().map(String::from), location };
    let mut book = book();
    let muted = book.muted.contains(&site);
    if book.panics.len() == KEPT {
        book.panics.pop_front();
    }
    book.panics.push_back((COUNT.fetch_add(1, SeqCst), site, message));
    muted
}

/// One campaign's view of them.
pub(crate) struct Bystanders {
    since: u64,
    suspects: Vec<Site>,
    muted: Vec<Site>,
}

impl Bystanders {
    pub fn new() -> Self {
        IS_A_TEST.set(true);
        Self { since: 0, suspects: Vec::new(), muted: Vec::new() }
    }

    /// Whether the test on this thread has panicked outside a run.
    pub fn test_has_panicked() -> bool {
        HAS_PANICKED.get()
    }

    pub fn begin_run(&mut self) {
        self.since = COUNT.load(SeqCst);
    }

    /// Adds to a fault the panic behind it, if it looks as though there was one.
    pub fn explain(&mut self, fault: &mut Fault) {
        let mut book = book();
        let joined = SYMPTOMS.iter().any(|symptom| fault.message.contains(symptom));
        let resumed = |message: &str| fault.location.is_none() && fault.message == message;
        let mut found: Vec<(Site, String)> = Vec::new();
        for (number, site, message) in &book.panics {
            let is_new = found.iter().all(|(known, _)| known.location != site.location);
            if *number >= self.since && is_new && (joined || resumed(message)) {
                found.push((site.clone(), message.clone()));
            }
        }
        if found.iter().any(|(site, _)| self.suspects.contains(site)) {
            found.retain(|(site, _)| self.suspects.contains(site));
        }
        self.suspects = found.iter().map(|(site, _)| site.clone()).collect();
        if let [(site, _)] = &found[..]
            && !self.muted.contains(site)
        {
            self.muted.push(site.clone());
            book.muted.push(site.clone());
        }
        if !joined {
            fault.location = fault.location.take().or(found.pop().map(|(site, _)| site.location));
            return;
        }
        if found.len() > 1 {
            fault.message += "\n\nseveral threads panicked, and some may belong to other tests:";
        }
        for (Site { thread, location }, message) in found {
            let thread = thread.map_or("another thread".into(), |name| format!("thread '{name}'"));
            fault.message += &format!("\n\n{thread} panicked at {location}:\n{message}");
        }
    }
}

impl Drop for Bystanders {
    fn drop(&mut self) {
        for site in &self.muted {
            let muted = &mut book().muted;
            if let Some(at) = muted.iter().position(|other| other == site) {
                muted.remove(at);
            }
        }
    }
}

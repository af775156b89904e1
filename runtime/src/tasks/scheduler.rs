//! Background work that runs in a generated order.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::{self, Debug, Display};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use super::{Host, RunFuture};
use crate::lock::lock;

/// A waker that remembers that it was woken, and passes the news on.
#[derive(Default)]
pub(crate) struct Flag {
    raised: AtomicBool,
    next: Mutex<Option<Waker>>,
}

impl Flag {
    pub fn raised() -> Arc<Self> {
        Arc::new(Self { raised: AtomicBool::new(true), next: Mutex::default() })
    }

    pub fn is_raised(&self) -> bool {
        self.raised.load(SeqCst)
    }

    pub fn lower(&self) {
        self.raised.store(false, SeqCst);
    }

    pub fn forward_to(&self, waker: &Waker) {
        *lock(&self.next) = Some(waker.clone());
    }
}

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.raised.store(true, SeqCst);
        let next = lock(&self.next).take();
        next.into_iter().for_each(Waker::wake);
    }
}

/// What the scheduler may do next. Its `Debug` text names it in reports and in saved failures.
#[derive(Clone)]
pub(crate) enum Turn {
    Run {
        name: Rc<str>,
        number: usize,
    },
    Wait,
    /// After the last step: runs all that are ready.
    Finish,
}

impl Debug for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run { name, number } => write!(f, "run task {number}: {name}"),
            Self::Wait => f.write_str("let the tasks wait"),
            Self::Finish => f.write_str("let the tasks finish"),
        }
    }
}

struct Entry {
    name: Rc<str>,
    number: usize,
    future: RunFuture<'static>,
    ready: Arc<Flag>,
    /// Whether it has had a turn, or the chance of one.
    seen: bool,
}

impl Entry {
    fn turn(&self) -> Turn {
        Turn::Run { name: Rc::clone(&self.name), number: self.number }
    }
}

#[derive(Default)]
struct Queue {
    /// The task that has waited longest is first.
    entries: VecDeque<Entry>,
    spawned: usize,
    /// Whether the body has returned.
    closing: bool,
}

/// Takes a system's background work, and runs it in an order that is drawn, shrunk, saved and replayed
/// with the events. It comes from [`Run::scheduler`](crate::Run::scheduler).
///
/// Tasks run on the test's thread, one poll at a time: some before each event, the rest in
/// [`Run::wait`](crate::Run::wait) and [`Run::settle`](crate::Run::settle). One that is added after the last
/// step, and has not begun when the body returns, runs then. The others that are left are dropped.
#[derive(Clone)]
pub struct Scheduler(Rc<RefCell<Queue>>);

impl Scheduler {
    pub(crate) fn new() -> Self {
        Self(Rc::default())
    }

    /// The scheduler of the run that is under way on this thread, for code that cannot be handed it.
    pub fn current() -> Option<Self> {
        let host = Host::current();
        host.in_run.get().then(|| host.scheduler())
    }

    /// Hands over a future. It runs whether or not the [`Task`] is kept.
    pub fn spawn<T: 'static>(
        &self,
        name: impl Display,
        future: impl Future<Output = T> + 'static,
    ) -> Task<T> {
        let slot = Rc::new(RefCell::new((None, None::<Waker>)));
        let task = Task(Rc::clone(&slot));
        let future = Box::pin(async move {
            let output = future.await;
            let (_, waiter) = slot.replace((Some(output), None));
            waiter.into_iter().for_each(Waker::wake);
        });
        let name = name.to_string().into();
        let mut queue = self.0.borrow_mut();
        queue.spawned += 1;
        let number = queue.spawned;
        queue.entries.push_back(Entry { name, number, future, ready: Flag::raised(), seen: false });
        task
    }

    /// Hands over a job that is not `async`.
    pub fn job<T: 'static>(
        &self,
        name: impl Display,
        job: impl FnOnce() -> T + 'static,
    ) -> Task<T> {
        self.spawn(name, async { job() })
    }

    /// How many tasks have not finished.
    pub fn pending(&self) -> usize {
        self.0.borrow().entries.len()
    }

    /// The tasks that can make progress.
    pub(crate) fn ready(&self) -> Vec<Turn> {
        let queue = self.0.borrow();
        queue.entries.iter().filter(|entry| entry.ready.is_raised()).map(Entry::turn).collect()
    }

    /// Polls a task once. False if the turn is to wait.
    pub(crate) fn take(&self, turn: &Turn) -> bool {
        let Turn::Run { number, .. } = turn else { return false };
        let at = self.0.borrow().entries.iter().position(|entry| entry.number == *number);
        let Some(mut entry) = at.and_then(|at| self.0.borrow_mut().entries.remove(at)) else {
            return false;
        };
        entry.ready.lower();
        entry.seen |= !self.0.borrow().closing;
        let waker = Waker::from(Arc::clone(&entry.ready));
        if entry.future.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
            self.0.borrow_mut().entries.push_back(entry);
        }
        true
    }

    /// Notes that the last step is over.
    pub(crate) fn end_steps(&self) {
        self.0.borrow_mut().entries.iter_mut().for_each(|entry| entry.seen = true);
    }

    /// Once the body has returned: the oldest ready task that it gave no chance to run.
    pub(crate) fn latecomer(&self) -> Option<Turn> {
        let mut queue = self.0.borrow_mut();
        queue.closing = true;
        queue.entries.iter().find(|entry| !entry.seen && entry.ready.is_raised()).map(Entry::turn)
    }

    /// Wakes `waker` when a task becomes ready.
    pub(crate) fn notify(&self, waker: &Waker) {
        self.0.borrow().entries.iter().for_each(|entry| entry.ready.forward_to(waker));
    }

    /// Polls the task that has waited longest, and wakes `waker` when there may be more to do.
    pub(crate) fn run_oldest(&self, waker: &Waker) {
        self.notify(waker);
        if self.ready().first().is_some_and(|turn| self.take(turn)) {
            waker.wake_by_ref();
        }
    }

    /// Drops the tasks, which may hold the scheduler, and any that their destructors spawn.
    pub(crate) fn cancel(&self) {
        while let Some(entry) = { self.0.borrow_mut().entries.pop_front() } {
            drop(entry);
        }
    }
}

impl Debug for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler").field("pending", &self.pending()).finish()
    }
}

/// The result of work that was handed to a [`Scheduler`], as a future.
pub struct Task<T>(Rc<RefCell<(Option<T>, Option<Waker>)>>);

impl<T> Future for Task<T> {
    type Output = T;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        let (output, _) = self.0.replace((None, Some(context.waker().clone())));
        output.map_or(Poll::Pending, Poll::Ready)
    }
}

impl<T> Debug for Task<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").finish_non_exhaustive()
    }
}

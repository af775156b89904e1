//! What a campaign keeps for its body, from one run to the next and within each.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::{Rc, Weak};
use std::task::Poll;

use super::{Clock, Executor, Minimal, RunFuture, Scheduler, Witness};
use crate::fault::{Fault, catch};

thread_local! {
    static CURRENT: RefCell<Option<Rc<Host>>> = const { RefCell::new(None) };
}

pub(crate) struct Host {
    pub executor: Rc<dyn Executor>,
    /// Lasts for the campaign. The rest lasts for a run.
    pub shared: RefCell<Vec<Rc<dyn Any>>>,
    pub deferred: RefCell<Vec<RunFuture<'static>>>,
    pub clock: RefCell<Option<Clock>>,
    pub scheduler: RefCell<Option<Scheduler>>,
    pub witnesses: RefCell<Vec<Weak<dyn Witness>>>,
    /// Whether any run so far has had a witness.
    pub witnessed: Cell<bool>,
    /// See [`Run::is_final`](crate::Run::is_final).
    pub is_final: Cell<bool>,
    /// Whether anything here must be told of each step.
    pub attentive: Cell<bool>,
    pub in_run: Cell<bool>,
    /// Set when the body is pending in `Run::wait`, which runs the tasks itself.
    pub drawing: Cell<bool>,
    /// Whether a task ran before the current event.
    pub ran_tasks: Cell<bool>,
}

/// Ends a campaign's stay on this thread.
pub(crate) struct Stay {
    outer: Option<Rc<Host>>,
}

impl Drop for Stay {
    fn drop(&mut self) {
        let Some(host) = CURRENT.replace(self.outer.take()) else { return };
        let mut shared = host.shared.take();
        if !shared.is_empty() {
            host.executor.within(&mut || while shared.pop().is_some() {});
        }
    }
}

impl Host {
    fn new(executor: Rc<dyn Executor>) -> Rc<Self> {
        Rc::new(Self {
            executor,
            shared: RefCell::default(),
            deferred: RefCell::default(),
            clock: RefCell::default(),
            scheduler: RefCell::default(),
            witnesses: RefCell::default(),
            witnessed: Cell::new(false),
            is_final: Cell::new(false),
            attentive: Cell::new(false),
            in_run: Cell::new(false),
            drawing: Cell::new(false),
            ran_tasks: Cell::new(false),
        })
    }

    /// Makes a host for a campaign that is starting on this thread.
    pub fn install(executor: &Rc<dyn Executor>) -> Result<Stay, String> {
        let executor = executor.for_campaign()?.unwrap_or_else(|| Rc::clone(executor));
        Ok(Stay { outer: CURRENT.replace(Some(Self::new(executor))) })
    }

    pub fn current() -> Rc<Self> {
        CURRENT.with_borrow(Clone::clone).unwrap_or_else(|| Self::new(Rc::new(Minimal)))
    }

    /// Plays one run's body, and cleans up after it however it ends. The first fault is the run's.
    pub fn play(&self, body: &mut dyn FnMut()) -> Option<Fault> {
        let mut fault = None;
        self.attentive.set(self.executor.keeps_time());
        self.in_run.set(true);
        self.ran_tasks.set(false);
        let hosted = catch(|| {
            self.executor.within(&mut || {
                fault = catch(&mut *body).err();
                if let Err(late) = catch(|| self.clean_up()) {
                    fault.get_or_insert(late);
                }
            });
        });
        self.in_run.set(false);
        fault.or(hosted.err())
    }

    fn clean_up(&self) {
        // A body that is not `async` has not run its teardown.
        let deferred = !self.deferred.borrow().is_empty();
        let torn_down = if deferred { catch(|| block_on(async {})) } else { Ok(()) };
        if self.attentive.get() {
            self.clock.take();
            self.witnesses.take();
            if let Some(scheduler) = self.scheduler.take() {
                scheduler.cancel();
            }
        }
        torn_down.unwrap_or_else(|fault| fault.raise());
    }

    /// The scheduler of the run, which is made when it is first asked for.
    pub fn scheduler(&self) -> Scheduler {
        self.attentive.set(true);
        self.scheduler.borrow_mut().get_or_insert_with(Scheduler::new).clone()
    }

    /// Awaits a future and catches its panic. While it waits, the scheduler's tasks run in turn.
    async fn attend(&self, mut future: Pin<&mut dyn Future<Output = ()>>) -> Result<(), Fault> {
        poll_fn(|context| {
            let polled = catch(|| {
                let polled = future.as_mut().poll(context);
                if !self.drawing.take() && polled.is_pending() {
                    let scheduler = self.scheduler.borrow().clone();
                    scheduler.inspect(|scheduler| scheduler.run_oldest(context.waker()));
                }
                polled
            });
            match polled {
                Ok(polled) => polled.map(Ok),
                Err(fault) => Poll::Ready(Err(fault)),
            }
        })
        .await
    }

    /// One task holds the body and its teardown, so that they meet the same runtime whatever the executor.
    fn block_on(&self, body: Pin<&mut dyn Future<Output = ()>>) {
        let mut outcome = None;
        self.executor.block_on(Box::pin(async {
            let mut first = self.attend(body).await;
            while let Some(mut teardown) = { self.deferred.borrow_mut().pop() } {
                first = first.and(self.attend(teardown.as_mut()).await);
            }
            outcome = Some(first);
        }));
        let unfinished =
            || Err(Fault::misuse("the `executor` returned before the run had finished"));
        outcome.unwrap_or_else(unfinished).unwrap_or_else(|fault| fault.raise());
    }
}

/// Runs an `async` body on the campaign's executor, and then its teardown.
pub(crate) fn block_on<F: Future>(future: F) -> F::Output {
    let mut output = None;
    Host::current().block_on(pin!(async { output = Some(future.await) }));
    output.expect("the body has finished")
}

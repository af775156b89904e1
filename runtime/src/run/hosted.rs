//! The methods of [`Run`] that reach its host.

use std::any::Any;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;

use super::Run;
use crate::fault::{Blame, Fault, catch, place};
use crate::generate::{Choice, Repair, canonical};
use crate::machine::Chart;
use crate::pick;
use crate::tasks::{Clock, Scheduler, Turn};

/// The most polls before one event, since a task may be ready for ever.
const POLLS_BEFORE_A_STEP: usize = 64;
/// After this many polls, the tasks are taken never to settle.
const POLLS_TO_SETTLE: usize = 10_000;

impl<C: Chart> Run<C> {
    /// Runs `teardown` on the run's executor when the body ends, even if it panics. The last one
    /// deferred runs first. Teardown that awaits nothing needs only a `Drop`.
    pub fn defer(&self, teardown: impl Future<Output = ()> + 'static) {
        self.host.deferred.borrow_mut().push(Box::pin(teardown));
    }

    /// The campaign's one value of type `T`. The first run to ask makes it, and it is dropped when the
    /// campaign ends, before its runtime.
    pub fn shared<T: Any>(&self, make: impl FnOnce() -> T) -> Rc<T> {
        self.find_shared().unwrap_or_else(|| self.share(make()))
    }

    /// As [`shared`](Self::shared), for set-up that is `async`. Later runs do not poll `make`.
    pub async fn shared_async<T: Any>(&self, make: impl Future<Output = T>) -> Rc<T> {
        match self.find_shared() {
            Some(found) => found,
            None => self.share(make.await),
        }
    }

    fn find_shared<T: Any>(&self) -> Option<Rc<T>> {
        self.host.shared.borrow().iter().find_map(|value| Rc::clone(value).downcast().ok())
    }

    fn share<T: Any>(&self, value: T) -> Rc<T> {
        let value = Rc::new(value);
        self.host.shared.borrow_mut().push(Rc::clone(&value) as Rc<dyn Any>);
        value
    }

    /// A clock to hand to the system. It has moved by the time that `next` returns an `Advance`.
    pub fn clock(&self) -> Clock {
        self.host.attentive.set(true);
        self.host.clock.borrow_mut().get_or_insert_with(|| Clock::at(self.model().now())).clone()
    }

    /// The run's scheduler, to hand to the system for its background work.
    pub fn scheduler(&self) -> Scheduler {
        self.host.scheduler()
    }

    /// Runs the scheduler's tasks, in a generated order, until none can go on.
    ///
    /// The run fails if they are still going after 10,000 polls.
    #[track_caller]
    pub fn settle(&self) {
        let scheduler = self.scheduler();
        if (0..POLLS_TO_SETTLE).all(|_| self.run_one(&scheduler, None)) {
            let at = std::panic::Location::caller();
            Fault::new(Blame::System, "run.settle", Some(place(at)))
                .saying(format!("the tasks were still going after {POLLS_TO_SETTLE} polls"))
                .raise();
        }
    }

    /// Awaits `future`, and meanwhile runs the scheduler's tasks in a generated order. Under a plain
    /// `.await` they run in turn.
    pub async fn wait<T>(&self, future: impl Future<Output = T>) -> T {
        let (scheduler, mut future) = (self.scheduler(), pin!(future));
        poll_fn(|context| {
            let polled = future.as_mut().poll(context);
            if polled.is_pending() {
                scheduler.notify(context.waker());
                if self.run_one(&scheduler, None) {
                    context.waker().wake_by_ref();
                }
                self.host.drawing.set(true);
            }
            polled
        })
        .await
    }

    /// Draws among the ready tasks and `other`. Whether a task ran. The simplest choice is the oldest task.
    fn run_one(&self, scheduler: &Scheduler, other: Option<Turn>) -> bool {
        let mut turns = scheduler.ready();
        if turns.is_empty() {
            return false;
        }
        turns.extend(other);
        match &turns[..] {
            [only] => scheduler.take(only),
            turns => scheduler.take(&self.draw(pick(turns.iter().cloned()))),
        }
    }

    /// May let background work go by after a last step that no other can follow.
    pub(crate) fn wind_down(&self) {
        let Some(scheduler) = self.host.scheduler.borrow().clone() else { return };
        if !scheduler.ready().is_empty() && self.draws_to_finish() {
            let oldest = |_| scheduler.ready().first().is_some_and(|turn| scheduler.take(turn));
            (0..POLLS_BEFORE_A_STEP + scheduler.pending()).all(oldest);
        }
        scheduler.end_steps();
    }

    fn draws_to_finish(&self) -> bool {
        let (turns, mut play) = ([Turn::Wait, Turn::Finish], self.play.borrow_mut());
        let is_ours = |text: &str| turns.iter().any(|turn| format!("{turn:?}") == text);
        let nth = play.script.extra(play.script.turns.len()).map_or(0, |extra| extra.drawn.len());
        let recorded = play.source.borrow().recorded(nth);
        // A path or a written sequence has only this one chance.
        let must = match recorded {
            _ if play.fault.is_some() => return false,
            Some((Some(Choice::Named(named)), _)) if is_ours(&named.0) => false,
            Some((Some(Choice::Pick { value, .. }), _))
                if value.as_ref().is_none_or(|it| is_ours(&canonical(it))) =>
            {
                false
            }
            Some((None, Repair::Nearest)) if play.counted => true,
            // A saved or shrunk run that has no such choice leaves its tasks waiting.
            Some(_) => return false,
            None if play.ledger.on_paths => true,
            None if self.model().is_done() || play.kit.is_dead_end(&self.live) => false,
            // A longer run will give these tasks their turn.
            None => return false,
        };
        drop(play);
        matches!(self.draw(pick(turns[usize::from(must)..].iter().cloned())), Turn::Finish)
    }

    /// Runs the tasks that were added after the last step, now that the body has returned.
    pub(crate) fn run_latecomers(&self) {
        let Some(scheduler) = self.host.scheduler.borrow().clone() else { return };
        for _ in 0..POLLS_BEFORE_A_STEP + scheduler.pending() {
            let Some(turn) = scheduler.latecomer() else { return };
            if let Err(mut fault) = catch(|| scheduler.take(&turn)) {
                fault.message += "\n\nIts task was added after the last step, and ran when the body had \
                                  returned. `run.settle()` runs it sooner.";
                fault.raise();
            }
        }
    }

    /// Whether tasks were chosen to run before the current event, so that no replay can do without its step.
    pub(crate) fn has_run_tasks(&self) -> bool {
        let play = self.play.borrow();
        // A written sequence makes no choices.
        self.host.ran_tasks.get()
            && !(play.counted && matches!(play.source.borrow().recorded(0), Some((None, _))))
    }

    /// Lets background work and time go by, before the body is handed `event`.
    pub(crate) fn attend(&self, event: &C::Event) {
        let scheduler = self.host.scheduler.borrow().clone();
        if let Some(scheduler) = scheduler {
            let polls =
                (0..POLLS_BEFORE_A_STEP).take_while(|_| self.run_one(&scheduler, Some(Turn::Wait)));
            self.host.ran_tasks.set(polls.count() > 0);
        }
        if let Some(clock) = &*self.host.clock.borrow() {
            clock.set(self.model().now());
        }
        let advance = (C::TABLE.advance == Some(C::signal(event))).then(|| C::elapsed(event));
        if let Some(by) = advance {
            self.host.executor.advance(by);
        }
        if self.host.witnessed.get() {
            self.begin_step(event, advance);
        }
    }
}

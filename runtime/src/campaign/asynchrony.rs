//! The options that say what runs an `async` body.

use std::rc::Rc;

use super::Campaign;
use crate::machine::Chart;
use crate::tasks::{Executor, Named, RunFuture};

impl<C: Chart> Campaign<C> {
    /// Runs an `async` body on this executor: `.executor(|run| smol::block_on(run))`. It is called once
    /// for each run, on the caller's thread, with a future that holds the body and its teardown.
    pub fn executor(self, block_on: impl Fn(RunFuture<'_>) + 'static) -> Self {
        self.run_on(true, Named(block_on))
    }

    /// Gives each run a fresh single-threaded tokio runtime, whose clock is paused and follows `Advance`.
    /// When `next` returns an `Advance`, the timers that were due have fired and their tasks have run.
    #[cfg(feature = "tokio")]
    pub fn tokio_paused(self, on: bool) -> Self {
        self.run_on(on, crate::tasks::tokio::Paused::default())
    }

    /// Gives the whole campaign one multi-threaded tokio runtime, in real time. Its tasks and sockets,
    /// and whatever is [`shared`](crate::Run::shared_async), last from run to run.
    #[cfg(feature = "tokio")]
    pub fn tokio_real_time(self, on: bool) -> Self {
        self.run_on(on, crate::tasks::tokio::RealTime::default())
    }

    fn run_on(self, on: bool, executor: impl Executor + 'static) -> Self {
        let (old, new) = (self.options.executor.option(), executor.option());
        match on {
            true => self
                .require(
                    old.is_empty() || old == new,
                    "a test takes only one of `executor`, `tokio_paused` and `tokio_real_time`",
                )
                .with(|options| options.executor = Rc::new(executor)),
            false if old == new => {
                self.with(|options| options.executor = Rc::new(crate::tasks::Minimal))
            }
            false => self,
        }
    }
}

//! The two ways to run on tokio.

use std::cell::RefCell;
use std::future::poll_fn;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};

use super::{Executor, Flag, RunFuture};
use crate::fault::{Fault, forbid_exit};

/// How long a runtime that is shutting down waits for its blocking tasks.
const GRACE: Duration = Duration::from_secs(5);

fn refuse_nesting() -> Result<(), String> {
    match Handle::try_current() {
        Ok(_) => Err("this campaign makes its own tokio runtime, and was started inside another. \
                      Call it from a plain `#[test]`, not from `#[tokio::test]`"
            .into()),
        Err(_) => Ok(()),
    }
}

fn build(builder: &mut Builder) -> Result<Runtime, String> {
    builder.on_thread_start(|| forbid_exit(true)).on_thread_stop(|| forbid_exit(false));
    builder.enable_all().build().map_err(|error| format!("cannot start a tokio runtime: {error}"))
}

/// One runtime for the whole campaign. It has none until a campaign starts.
#[derive(Default)]
pub(crate) struct RealTime(Option<Runtime>);

impl RealTime {
    fn runtime(&self) -> &Runtime {
        self.0.as_ref().expect("the campaign has started its runtime")
    }
}

impl Executor for RealTime {
    fn for_campaign(&self) -> Result<Option<Rc<dyn Executor>>, String> {
        refuse_nesting()?;
        Ok(Some(Rc::new(Self(Some(build(&mut Builder::new_multi_thread())?)))))
    }

    fn block_on(&self, future: RunFuture<'_>) {
        self.runtime().block_on(future);
    }

    fn within(&self, work: &mut dyn FnMut()) {
        let _context = self.runtime().enter();
        work();
    }

    fn option(&self) -> &'static str {
        ".tokio_real_time(true)"
    }
}

impl Drop for RealTime {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_timeout(GRACE);
        }
    }
}

/// A runtime for each run, with a paused clock.
///
/// The body is polled in the runtime's context but outside its `block_on`. That leaves `run.next()`,
/// which is not `async`, free to drive the runtime through an `Advance`.
#[derive(Default)]
pub(crate) struct Paused {
    runtime: RefCell<Option<Runtime>>,
    /// Raised when the runtime has no task left to poll.
    idle: Arc<Flag>,
}

impl Paused {
    fn drive(&self, future: impl Future<Output = ()>) {
        self.runtime.borrow().as_ref().expect("a run has its runtime").block_on(future);
    }
}

/// Yields to the runtime at least once, and then until the flag is raised.
async fn raised(flag: &Flag) {
    let mut yielded = false;
    poll_fn(|context| {
        flag.forward_to(context.waker());
        match (std::mem::replace(&mut yielded, true), flag.is_raised()) {
            (true, true) => return Poll::Ready(()),
            (false, true) => context.waker().wake_by_ref(),
            (_, false) => {}
        }
        Poll::Pending
    })
    .await;
}

impl Executor for Paused {
    fn for_campaign(&self) -> Result<Option<Rc<dyn Executor>>, String> {
        refuse_nesting()?;
        Ok(Some(Rc::new(Self::default())))
    }

    fn block_on(&self, mut future: RunFuture<'_>) {
        let woken = Arc::new(Flag::default());
        let waker = Waker::from(Arc::clone(&woken));
        while future.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
            self.drive(raised(&woken));
            woken.lower();
        }
    }

    fn within(&self, work: &mut dyn FnMut()) {
        let idle = Waker::from(Arc::clone(&self.idle));
        let mut builder = Builder::new_current_thread();
        builder.start_paused(true).on_thread_park(move || idle.wake_by_ref());
        let runtime = build(&mut builder).unwrap_or_else(|why| Fault::misuse(why).raise());
        let handle = runtime.handle().clone();
        self.runtime.replace(Some(runtime));
        {
            let _context = handle.enter();
            work();
        }
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_timeout(GRACE);
        }
    }

    fn keeps_time(&self) -> bool {
        true
    }

    /// Sleeping, unlike `tokio::time::advance`, stops at each timer on the way.
    fn advance(&self, by: Duration) {
        self.drive(async {
            tokio::time::sleep(by).await;
            // The tasks that are due at this very moment have yet to run.
            self.idle.lower();
            raised(&self.idle).await;
        });
    }

    fn option(&self) -> &'static str {
        ".tokio_paused(true)"
    }
}

//! What polls an `async` body.

use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

/// One run of an `async` body, as [`Campaign::executor`](crate::Campaign::executor) is given it.
pub type RunFuture<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

pub(crate) trait Executor {
    /// One with resources of its own for a campaign, unless this one can serve them all.
    fn for_campaign(&self) -> Result<Option<Rc<dyn Executor>>, String> {
        Ok(None)
    }

    fn block_on(&self, future: RunFuture<'_>);

    /// Does one run's work, or a campaign's last, in whatever context its futures need.
    fn within(&self, work: &mut dyn FnMut()) {
        work();
    }

    /// Whether it has a clock for [`advance`](Self::advance) to move.
    fn keeps_time(&self) -> bool {
        false
    }

    fn advance(&self, _by: Duration) {}

    /// The call that selects it, for a failure's Rust.
    fn option(&self) -> &'static str;
}

/// The least that can run a future.
pub(crate) struct Minimal;

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

impl Executor for Minimal {
    fn block_on(&self, mut future: RunFuture<'_>) {
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        while future.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
            thread::park();
        }
    }

    fn option(&self) -> &'static str {
        ""
    }
}

/// The user's own `block_on`.
pub(crate) struct Named<F>(pub F);

impl<F: Fn(RunFuture<'_>)> Executor for Named<F> {
    fn block_on(&self, future: RunFuture<'_>) {
        self.0(future);
    }

    fn option(&self) -> &'static str {
        ".executor(/* as in the test */)"
    }
}

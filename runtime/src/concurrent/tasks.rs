//! Runs each branch as a future, and polls them in an order that the attempt's seed fixes.

use std::future::poll_fn;
use std::ops::Range;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use super::Driver;
use super::attempt::Attempt;
use crate::generate::Rng;
use crate::machine::Chart;
use crate::tasks::{Flag, block_on};

pub(crate) struct Tasks<M, A> {
    pub make: M,
    pub apply: A,
}

impl<C, M, A, S> Driver<C> for Tasks<M, A>
where
    C: Chart,
    M: AsyncFnMut(&C) -> S,
    A: AsyncFn(&S, C::Event) -> C::Reply,
{
    fn controls_order(&self) -> bool {
        true
    }

    fn drive(&mut self, start: &C, attempt: &Arc<Attempt<C::Event, C::Reply>>) {
        block_on(async {
            let system = (self.make)(start).await;
            let lane = async |calls: Range<usize>| {
                for call in calls {
                    give_way().await;
                    attempt.calling(call);
                    attempt.returned(call, (self.apply)(&system, attempt.event(call)).await);
                }
            };
            lane(attempt.before.clone()).await;
            interleave(attempt.branches.iter().cloned().map(&lane), Rng::new(attempt.seed)).await;
            lane(attempt.after.clone()).await;
        });
    }
}

async fn give_way() {
    let mut given = false;
    poll_fn(|context| {
        if std::mem::replace(&mut given, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// Polls one ready future at a time, and lets the executor run its own tasks in between.
async fn interleave<F: Future<Output = ()>>(futures: impl Iterator<Item = F>, mut rng: Rng) {
    let mut futures: Vec<_> = futures.map(|future| (Box::pin(future), Flag::raised())).collect();
    poll_fn(|context| {
        futures.iter().for_each(|(_, flag)| flag.forward_to(context.waker()));
        let ready: Vec<_> = (0..futures.len()).filter(|&at| futures[at].1.is_raised()).collect();
        if let Some(&at) = ready.get(rng.below(ready.len())) {
            let (future, flag) = &mut futures[at];
            flag.lower();
            let waker = Waker::from(Arc::clone(flag));
            if future.as_mut().poll(&mut Context::from_waker(&waker)).is_ready() {
                futures.remove(at);
            }
            context.waker().wake_by_ref();
        }
        if futures.is_empty() { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

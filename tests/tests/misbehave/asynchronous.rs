use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::charts::*;

thread_local! {
    static ON_MY_EXECUTOR: Cell<bool> = const { Cell::new(false) };
}

fn my_block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    ON_MY_EXECUTOR.set(true);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            ON_MY_EXECUTOR.set(false);
            return output;
        }
    }
}

pub async fn yield_now() {
    let mut yielded = false;
    poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut yielded, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

#[model_test(executor = my_block_on, runs = 5)]
async fn the_function_form_takes_an_executor(run: &mut Run<Counter>) -> Result<(), String> {
    run.defer(async { assert!(ON_MY_EXECUTOR.get()) });
    while run.next().is_some() {
        yield_now().await;
        assert!(ON_MY_EXECUTOR.get());
    }
    Ok(())
}

chartcheck::model_test! {
    #[options(executor = |run| my_block_on(run), runs = 5)]
    async fn the_block_form_takes_an_executor for Counter {
        let mut count = async { 0 }.await;
        on Add(n) => { yield_now().await; count += n },
        on Get => async { count }.await,
        always "on the executor": ON_MY_EXECUTOR.get();
    }
}

#[test]
fn the_default_executor_is_woken_from_other_threads() {
    let checked = campaign::<Counter>(1).runs(3).check_async(async |run| {
        let mut waking = None;
        poll_fn(|context| match waking.take() {
            Some(_) => Poll::Ready(()),
            None => {
                let waker = context.waker().clone();
                waking = Some(std::thread::spawn(|| waker.wake()));
                Poll::Pending
            }
        })
        .await;
        while run.next().is_some() {}
    });
    checked.unwrap();
}

#[test]
fn teardown_runs_after_a_panic_last_first() {
    let log = Rc::new(RefCell::new(String::new()));
    let failure = campaign::<Counter>(1).check_async(async |run| {
        log.borrow_mut().push('(');
        for mark in [')', '.'] {
            let log = Rc::clone(&log);
            run.defer(async move {
                yield_now().await;
                log.borrow_mut().push(mark);
            });
        }
        while run.next().is_some() {
            yield_now().await;
            assert!(run.model().ctx.count < 9, "too many");
        }
    });
    assert_says(&failure.unwrap_err(), &["too many"]);
    assert!(log.borrow().len() > 3 && log.borrow().replace("(.)", "").is_empty(), "{log:?}");
}

#[test]
fn a_panic_in_teardown_fails_the_run_and_hides_no_other() {
    let check = |limit: u32| {
        let torn_down = Rc::new(Cell::new(false));
        let failure = campaign::<Counter>(1).check(|run| {
            let torn_down = Rc::clone(&torn_down);
            run.defer(async move { torn_down.set(true) });
            run.defer(async { panic!("cannot close") });
            while run.next().is_some() {
                assert!(run.model().ctx.count < limit, "too many");
            }
        });
        assert!(torn_down.get());
        failure.unwrap_err()
    };
    assert_says(&check(u32::MAX), &["cannot close", "after the last step"]);
    assert_says(&check(5), &["too many"]);
}

#[test]
fn an_executor_that_drops_the_run_does_not_pass() {
    let failure = campaign::<Counter>(1).executor(|run| drop(run)).check_async(async |_| {});
    assert_says(&failure.unwrap_err(), &["the `executor` returned before the run had finished"]);
}

#[test]
fn shared_set_up_is_made_once_and_dropped_with_its_campaign() {
    let (made, token) = (Cell::new(0), Rc::new(()));
    for campaigns in 1..=2 {
        let checked = campaign::<Counter>(1).runs(4).check_async(async |run| {
            let first = run.shared_async(async { (made.set(made.get() + 1), Rc::clone(&token)) });
            assert!(Rc::ptr_eq(&first.await, &run.shared(|| unreachable!())));
            while run.next().is_some() {}
        });
        checked.unwrap();
        assert_eq!((made.get(), Rc::strong_count(&token)), (campaigns, 1));
    }
}

#[test]
fn a_system_with_its_own_clock_feeds_what_fired() {
    let check = |warn_after: u64| {
        campaign::<Lease>(1).check(|run| {
            let (clock, mut due) = (run.clock(), None);
            while let Some(event) = run.next() {
                assert_eq!(clock.now(), run.model().now());
                if matches!(event, LeaseEvent::Take) && run.accepted() {
                    due = Some(clock.now() + Duration::from_secs(warn_after));
                }
                let late = |due: &mut Duration| clock.now() >= *due;
                if let Some(due) = due.take_if(late)
                    && clock.now() < due + Duration::from_secs(10)
                {
                    run.feed(LeaseEvent::Warned);
                }
            }
        })
    };
    check(20).unwrap();
    assert_says(&check(25).unwrap_err(), &["the system did Warned, which the model refuses"]);
}

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, sleep};

use crate::charts::*;

/// Frees itself from a task, after two timers in a row.
#[derive(Default)]
struct Locker(Arc<AtomicBool>);

impl Locker {
    fn take(&self, millis: u64) -> bool {
        let held = Arc::clone(&self.0);
        let was_free = !held.swap(true, SeqCst);
        if was_free {
            tokio::spawn(async move {
                sleep(Duration::from_secs(10)).await;
                sleep(Duration::from_millis(millis - 10_000)).await;
                for _ in 0..200 {
                    tokio::task::yield_now().await;
                }
                held.store(false, SeqCst);
            });
        }
        was_free
    }
}

chartcheck::model_test! {
    #[options(tokio_paused, step_budget = 2_000)]
    async fn the_paused_clock_follows_advance for Lease {
        let (locker, started) = (Locker::default(), Instant::now());
        on Take => assert_eq!(locker.take(30_000), run.accepted()),
        on Advance(_) | Warned => tokio::task::yield_now().await,
        compare started.elapsed() == now!();
        compare locker.0.load(SeqCst) == is!(Held);
    }
}

#[test]
fn a_timer_that_is_off_by_a_millisecond_is_found() {
    for millis in [29_999, 30_001] {
        let failure = campaign::<Lease>(1).tokio_paused(true).check(|run| {
            let locker = Locker::default();
            while let Some(event) = run.next() {
                if let LeaseEvent::Take = event {
                    locker.take(millis);
                }
                assert_eq!(locker.0.load(SeqCst), run.model().is(LeaseState::Held));
            }
        });
        let failure = failure.unwrap_err();
        assert_eq!(failure.events().len(), 2, "{failure}");
        assert_says(&failure, &[".tokio_paused(true).replay("]);
    }
}

#[test]
fn each_paused_run_has_its_own_runtime_until_its_teardown_ends() {
    let (token, open) = (Arc::new(()), Rc::new(Cell::new(0)));
    let failure = campaign::<Counter>(1).tokio_paused(true).check_async(async |run| {
        assert_eq!(Arc::strong_count(&token), 1);
        let (held, open) = (Arc::clone(&token), Rc::clone(&open));
        tokio::spawn(async move { (std::future::pending::<()>().await, held) });
        let server = tokio::spawn(sleep(Duration::from_secs(3_600)));
        open.set(open.get() + 1);
        run.defer(async move {
            server.await.unwrap();
            open.set(open.get() - 1);
        });
        while run.next().is_some() {
            assert!(run.model().ctx.count < 9, "too many");
        }
    });
    assert_says(&failure.unwrap_err(), &["too many"]);
    assert_eq!(open.get(), 0);
}

static SERVERS: AtomicU32 = AtomicU32::new(0);

/// Keeps a count for each connection, adds each byte to it, and answers with it.
async fn serve() -> std::net::SocketAddr {
    assert_eq!(SERVERS.fetch_add(1, SeqCst), 0);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut count = 0;
            while let Ok(n) = stream.read_u8().await {
                count += u32::from(n);
                stream.write_u32(count).await.unwrap();
            }
        }
    });
    address
}

#[model_test(tokio_real_time, runs = 5, steps = 5)]
async fn one_real_time_runtime_serves_every_run(run: &mut Run<Counter>) -> std::io::Result<()> {
    let mut stream = TcpStream::connect(*run.shared_async(serve()).await).await?;
    while let Some(event) = run.next() {
        stream.write_u8(if let CounterEvent::Add(n) = event { n as u8 } else { 0 }).await?;
        assert_eq!(stream.read_u32().await?, run.model().ctx.count);
    }
    let started = std::time::Instant::now();
    sleep(Duration::from_millis(2)).await;
    assert!(started.elapsed() >= Duration::from_millis(2));
    Ok(())
}

#[test]
fn two_executors_and_a_nested_runtime_are_refused() {
    let both = campaign::<Counter>(1).tokio_paused(true).tokio_real_time(true).check(|_| {});
    assert_says(&both.unwrap_err(), &["only one of"]);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let nested =
        runtime.block_on(async { campaign::<Counter>(1).tokio_paused(true).check(|_| {}) });
    assert_says(&nested.unwrap_err(), &["plain `#[test]`"]);
}

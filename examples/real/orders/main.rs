//! Tests an HTTP service and its client together on loopback, over a network that loses messages.
//!
//! `examples/real/run newest --test orders -- --nocapture`

mod client;
mod service;

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::future::pending;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::Request;
use axum::middleware::{self, Next};
use chartcheck::prelude::*;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use client::Client;
use service::{STOCK, TIME_TO_PAY};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Message {
    Request,
    Response,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Order {
    quantity: u32,
    /// `None` once it is paid.
    pay_by: Option<Duration>,
}

statechart! {
    Shop {
        context {
            orders: BTreeMap<Handle, Order>,
            // A customer may still hold the id of an order that has gone.
            issued: Vec<Handle>,
        }
        events {
            Place { order: Handle in fresh(), quantity: u32 in 1..=3 } -> bool else false,
            Pay { order: Handle in pick(ctx.issued.clone()) } -> bool else false,
            Cancel { order: Handle in pick(ctx.issued.clone()) } -> bool else false,
            List -> Vec<(Handle, u32, bool)>,
            /// The network loses the next such message, which must change nothing.
            #[weight(0.1)]
            Lose(Message in pick([Message::Request, Message::Response])),
        }

        on Place { order, quantity } if ctx.reserved() + quantity <= STOCK do {
            ctx.orders.insert(order, Order { quantity, pay_by: Some(now!() + TIME_TO_PAY) });
            ctx.issued.push(order);
            true
        }
        on Pay { order } if ctx.is_unpaid(order) do {
            ctx.orders.entry(order).and_modify(|order| order.pay_by = None);
            true
        }
        on Cancel { order } if ctx.is_unpaid(order) do { ctx.orders.remove(&order).is_some() }
        on List do {
            ctx.orders.iter().map(|(&id, order)| (id, order.quantity, order.pay_by.is_none())).collect()
        }
        on Lose(_);
        at (ctx.orders.values().filter_map(|order| order.pay_by).min()) do {
            let now = now!();
            ctx.orders.retain(|_, order| order.pay_by.is_none_or(|deadline| deadline > now));
        }
    }
}

impl ShopContext {
    fn reserved(&self) -> u32 {
        self.orders.values().map(|order| order.quantity).sum()
    }

    fn is_unpaid(&self, order: Handle) -> bool {
        self.orders.get(&order).is_some_and(|order| order.pay_by.is_some())
    }
}

type Outcome<T> = Result<T, Box<dyn Error>>;
type ToLose = Arc<Mutex<Option<Message>>>;

/// Serves a fresh database until the tasks are dropped.
async fn serve(run: &Run<Shop>, ids: &str) -> Outcome<(Client, ToLose, JoinSet<()>)> {
    let (clock, to_lose) = (run.clock(), ToLose::default());
    let next_loss = Arc::clone(&to_lose);
    let network = middleware::from_fn(move |request: Request, next: Next| {
        let lost = next_loss.lock().unwrap().take();
        async move {
            if lost == Some(Message::Request) {
                return pending().await;
            }
            let response = next.run(request).await;
            if lost.is_some() { pending().await } else { response }
        }
    });
    let router = service::router(ids, move || clock.now())?.layer(network);
    let (listener, mut tasks) = (TcpListener::bind("127.0.0.1:0").await?, JoinSet::new());
    let client = Client::new(listener.local_addr()?)?;
    tasks.spawn(async { axum::serve(listener, router).await.expect("it serves for ever") });
    Ok((client, to_lose, tasks))
}

async fn play(run: &mut Run<Shop>, ids: &str) -> Outcome<()> {
    let (mut client, to_lose, _server) = serve(run, ids).await?;
    let (mut id_of, mut order_of) = (HashMap::new(), HashMap::new());
    while let Some(event) = run.next() {
        let reply = match event {
            ShopEvent::Place { order, quantity } => {
                let id = client.post("orders", quantity.into()).await?;
                id_of.extend(id.map(|id| (order, id)));
                order_of.extend(id.map(|id| (id, order)));
                ShopReply::Place(id.is_some())
            }
            ShopEvent::Pay { order } => {
                ShopReply::Pay(client.post("pay", id_of[&order]).await?.is_some())
            }
            ShopEvent::Cancel { order } => {
                ShopReply::Cancel(client.post("cancel", id_of[&order]).await?.is_some())
            }
            ShopEvent::List => {
                let orders = client.orders().await?.into_iter();
                ShopReply::List(
                    orders.map(|(id, count, paid)| (order_of[&id], count, paid)).collect(),
                )
            }
            ShopEvent::Lose(message) => {
                *to_lose.lock().unwrap() = Some(message);
                ShopReply::None
            }
            // The service reads the run's clock.
            ShopEvent::Advance(_) => ShopReply::None,
        };
        assert_eq!(&reply, run.reply());
    }
    Ok(())
}

#[model_test(tokio_real_time)]
async fn orders_survive_timeouts_and_retries(run: &mut Run<Shop>) -> Outcome<()> {
    play(run, "AUTOINCREMENT").await
}

/// A customer who holds the id of a deleted order can pay for, or cancel, someone else's.
#[model_test(tokio_real_time, expect_failure = "after 4 steps")]
async fn ids_that_are_used_again_are_caught(run: &mut Run<Shop>) -> Outcome<()> {
    play(run, "").await
}

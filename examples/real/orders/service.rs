//! An order service, on axum and SQLite.
//!
//! | Request | Answer |
//! | --- | --- |
//! | `POST /orders/{quantity}` | The new order's id, or 409 if there is too little stock |
//! | `POST /pay/{id}`, `POST /cancel/{id}` | 200 for an unpaid order, and otherwise 409 |
//! | `GET /orders` | Each order's id, its quantity and whether it is paid |
//!
//! An order that is cancelled, or not paid in 15 minutes, is deleted. A `POST` has an `Idempotency-Key`,
//! and one that repeats a key gets the first answer again.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use rusqlite::{Connection, OptionalExtension, Result};

pub const STOCK: u32 = 6;
pub const TIME_TO_PAY: Duration = Duration::from_secs(15 * 60);

struct Service {
    database: Mutex<Connection>,
    now: Box<dyn Fn() -> Duration + Send + Sync>,
}

type Shared = State<Arc<Service>>;
type Answer<T> = Result<Json<T>, StatusCode>;

/// Without `AUTOINCREMENT` as its `ids`, SQLite gives a deleted order's id to the next.
pub fn router(ids: &str, now: impl Fn() -> Duration + Send + Sync + 'static) -> Result<Router> {
    let database = Connection::open_in_memory()?;
    database.execute_batch(&format!(
        "CREATE TABLE orders (id INTEGER PRIMARY KEY {ids}, quantity INTEGER, pay_by INTEGER);
         CREATE TABLE answers (key TEXT PRIMARY KEY, id INTEGER);"
    ))?;
    Ok(Router::new()
        .route("/orders", get(list))
        .route("/orders/{quantity}", post(place))
        .route("/pay/{id}", post(pay))
        .route("/cancel/{id}", post(cancel))
        .with_state(Arc::new(Service { database: Mutex::new(database), now: Box::new(now) })))
}

impl Service {
    /// Does `work` in a transaction, after the overdue orders have gone. It is given the time.
    fn transact<T>(&self, work: impl FnOnce(&Connection, i64) -> Result<T>) -> Answer<T> {
        let mut database = self.database.lock().expect("no handler panics");
        let now = (self.now)().as_millis() as i64;
        let done = database.transaction().and_then(|transaction| {
            transaction.execute("DELETE FROM orders WHERE pay_by <= ?", [now])?;
            let done = work(&transaction, now)?;
            transaction.commit().map(|()| done)
        });
        done.map(Json).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
    }

    /// Runs a statement that changes at most one order, once for each key.
    fn change(
        &self,
        headers: &HeaderMap,
        sql: &str,
        values: impl Fn(i64) -> Vec<i64>,
    ) -> Answer<i64> {
        let key = headers.get("Idempotency-Key").and_then(|key| key.to_str().ok());
        let key = key.ok_or(StatusCode::BAD_REQUEST)?;
        let Json(id) = self.transact(|database, now| {
            let known = "SELECT id FROM answers WHERE key = ?";
            if let Some(id) = database.query_row(known, [key], |row| row.get(0)).optional()? {
                return Ok(id);
            }
            let values = rusqlite::params_from_iter(values(now));
            let id: Option<i64> = database.query_row(sql, values, |row| row.get(0)).optional()?;
            database.execute("INSERT INTO answers VALUES (?, ?)", (key, id))?;
            Ok(id)
        })?;
        id.map(Json).ok_or(StatusCode::CONFLICT)
    }
}

async fn list(State(service): Shared) -> Answer<Vec<(i64, u32, bool)>> {
    service.transact(|database, _| {
        let mut query = database.prepare("SELECT id, quantity, pay_by IS NULL FROM orders")?;
        query.query_map([], |row| row.try_into())?.collect()
    })
}

async fn place(
    State(service): Shared,
    Path(quantity): Path<u32>,
    headers: HeaderMap,
) -> Answer<i64> {
    let sql = "INSERT INTO orders (quantity, pay_by) SELECT ?1, ?2
               WHERE ?1 + (SELECT total(quantity) FROM orders) <= ?3 RETURNING id";
    let time = TIME_TO_PAY.as_millis() as i64;
    service.change(&headers, sql, |now| vec![quantity.into(), now + time, STOCK.into()])
}

async fn pay(State(service): Shared, Path(id): Path<i64>, headers: HeaderMap) -> Answer<i64> {
    let sql = "UPDATE orders SET pay_by = NULL WHERE id = ? AND pay_by NOT NULL RETURNING id";
    service.change(&headers, sql, |_| vec![id])
}

async fn cancel(State(service): Shared, Path(id): Path<i64>, headers: HeaderMap) -> Answer<i64> {
    let sql = "DELETE FROM orders WHERE id = ? AND pay_by NOT NULL RETURNING id";
    service.change(&headers, sql, |_| vec![id])
}

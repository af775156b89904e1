//! The system under test: a store that holds one cart and takes one payment at a time.

use std::collections::BTreeMap;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Sku {
    Apple,
    Pear,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Declined;

#[derive(Debug)]
pub struct NotNow;

#[derive(Default)]
pub struct Store {
    items: BTreeMap<Sku, u32>,
    limit: usize,
    notes: Vec<String>,
    payments_started: usize,
    /// How much longer the bank has to answer, while a payment is open.
    waiting: Option<Duration>,
    paid: bool,
    takes_late_answers: bool,
}

impl Store {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    /// A store with a bug: it takes the bank's answer to a payment that has timed out.
    pub fn careless(limit: usize) -> Self {
        Self { takes_late_answers: true, ..Self::new(limit) }
    }

    fn is_open(&self) -> bool {
        self.waiting.is_none() && !self.paid
    }

    pub fn add(&mut self, sku: Sku, qty: u32) {
        if self.is_open() && self.items.len() < self.limit {
            *self.items.entry(sku).or_default() += qty;
        }
    }

    pub fn remove(&mut self, sku: Sku) -> Option<u32> {
        if self.is_open() { self.items.remove(&sku) } else { None }
    }

    pub fn note(&mut self, text: &str) {
        self.notes.push(text.to_owned());
    }

    pub fn checkout(&mut self) -> Result<(), NotNow> {
        if !self.is_open() || self.items.is_empty() {
            return Err(NotNow);
        }
        self.payments_started += 1;
        self.waiting = Some(PATIENCE);
        Ok(())
    }

    /// The bank answers the payment with this number.
    pub fn settle(&mut self, payment: usize, outcome: Result<u64, Declined>) {
        let is_latest = payment + 1 == self.payments_started;
        if is_latest
            && (self.waiting.take().is_some() || self.takes_late_answers)
            && outcome.is_ok()
        {
            self.items.clear();
            self.paid = true;
        }
    }

    pub fn tick(&mut self, by: Duration) {
        self.waiting =
            self.waiting.and_then(|left| left.checked_sub(by)).filter(|left| !left.is_zero());
    }

    pub fn items(&self) -> &BTreeMap<Sku, u32> {
        &self.items
    }

    pub fn is_paid(&self) -> bool {
        self.paid
    }

    /// How many units the customer would be charged for.
    pub fn balance(&self) -> i64 {
        self.items.values().map(|&qty| i64::from(qty)).sum()
    }
}

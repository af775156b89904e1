//! A shop checkout with a payment timeout and a loyalty discount.
//!
//! # Statechart
//!
//! `Checkout` has two parallel regions: address (`Missing`, `Given`) and
//! payment (`Unpaid`, `Pending`, `Authorized`). Entering it resets both.
//!
//! | From | Event | Guard | To |
//! |---|---|---|---|
//! | `Cart` | `Add` | under 5 lines | `Cart` |
//! | `Cart` | `RemoveLast` | not empty | `Cart` |
//! | `Cart` | `Begin` | not empty | `Checkout` |
//! | `Checkout` | `Back` | | `Cart` |
//! | `Missing` | `SetAddress` | | `Given` |
//! | `Unpaid` | `Pay` | | `Pending` |
//! | `Pending` | `Approve` | | `Authorized` |
//! | `Pending` | `Decline`, or after 30 s | | `Unpaid` |
//! | `Checkout` | `Confirm` | `Given` and `Authorized` | `Placed` |
//! | `Placed` | `Deliver` or `Cancel` | | `Cart`, emptied |
//!
//! After two delivered orders, every later order is 100 cents off.

use crate::{meter, workload::workload};

const MAX_LINES: usize = 5;
const TIMEOUT_MS: u32 = 30_000;
const LOYAL_AFTER: u32 = 2;
const DISCOUNT: u32 = 100;

/// An input.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// Adds a line with a price in cents (`1..=10_000`).
    Add(u32),
    /// Removes the newest line.
    RemoveLast,
    /// Starts checking out.
    Begin,
    /// Returns to the cart.
    Back,
    /// Supplies the address.
    SetAddress,
    /// Asks the bank for payment.
    Pay,
    /// The bank approves.
    Approve,
    /// The bank declines.
    Decline,
    /// Places the order.
    Confirm,
    /// The order arrives.
    Deliver,
    /// The order is called off.
    Cancel,
    /// Milliseconds pass (`1..=40_000`).
    Advance(u32),
}

/// The state of the payment region.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Payment {
    Unpaid,
    Pending,
    Authorized,
}

/// What the customer is looking at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Page {
    Cart,
    Checkout { address: bool, payment: Payment },
    Placed,
}

/// An observation.
#[derive(Debug, Clone, PartialEq)]
pub struct Obs {
    /// The state after the op.
    pub page: Page,
    /// The amount due, in cents.
    pub total: u32,
}

/// A planted bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    /// Removing a line removes every line with the same price.
    RemovesEqualPrices,
    /// An authorization survives going back to the cart.
    BackKeepsAuthorization,
    /// A declined attempt's timer is left running and hits the next attempt.
    StaleTimeout,
    /// A cancelled order counts towards the discount.
    CancelCountsAsLoyal,
}

/// The reference: the chart, with a countdown.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Model {
    page: Page,
    lines: Vec<u32>,
    timer: Option<u32>,
    delivered: u32,
}

impl Model {
    /// The initial state.
    pub fn new() -> Self {
        Self { page: Page::Cart, lines: Vec::new(), timer: None, delivered: 0 }
    }

    /// Milliseconds until the next timer fires.
    pub fn next_timer(&self) -> Option<u32> {
        self.timer
    }

    /// The precondition of `op`.
    pub fn allows(&self, op: &Op) -> bool {
        match (op, self.page) {
            (Op::Add(_), Page::Cart) => self.lines.len() < MAX_LINES,
            (Op::RemoveLast | Op::Begin, Page::Cart) => !self.lines.is_empty(),
            (Op::SetAddress, Page::Checkout { address, .. }) => !address,
            (Op::Pay, Page::Checkout { payment, .. }) => payment == Payment::Unpaid,
            (Op::Approve | Op::Decline, Page::Checkout { payment, .. }) => {
                payment == Payment::Pending
            }
            (Op::Confirm, Page::Checkout { address, payment }) => {
                address && payment == Payment::Authorized
            }
            (Op::Back, Page::Checkout { .. })
            | (Op::Deliver | Op::Cancel, Page::Placed)
            | (Op::Advance(_), _) => true,
            _ => false,
        }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        match *op {
            Op::Add(price) => self.lines.push(price),
            Op::RemoveLast => _ = self.lines.pop(),
            Op::Begin => self.page = Page::Checkout { address: false, payment: Payment::Unpaid },
            Op::Back => (self.page, self.timer) = (Page::Cart, None),
            Op::SetAddress => {
                if let Page::Checkout { address, .. } = &mut self.page {
                    *address = true;
                }
            }
            Op::Pay => self.enter(Payment::Pending),
            Op::Approve => self.enter(Payment::Authorized),
            Op::Decline => self.enter(Payment::Unpaid),
            Op::Confirm => self.page = Page::Placed,
            Op::Deliver | Op::Cancel => {
                self.delivered += u32::from(*op == Op::Deliver);
                self.lines.clear();
                self.page = Page::Cart;
            }
            Op::Advance(ms) if self.timer.is_some_and(|left| left <= ms) => {
                self.enter(Payment::Unpaid)
            }
            Op::Advance(ms) => self.timer = self.timer.map(|left| left - ms),
        }
        let discount = if self.delivered >= LOYAL_AFTER { DISCOUNT } else { 0 };
        Obs { page: self.page, total: self.lines.iter().sum::<u32>().saturating_sub(discount) }
    }

    fn enter(&mut self, state: Payment) {
        if let Page::Checkout { payment, .. } = &mut self.page {
            *payment = state;
        }
        self.timer = (state == Payment::Pending).then_some(TIMEOUT_MS);
    }
}

/// The system: flags and an absolute deadline.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Sut {
    bug: Option<Bug>,
    lines: Vec<u32>,
    checking_out: bool,
    placed: bool,
    address: bool,
    waiting: bool,
    authorized: bool,
    orders: u32,
    now: u64,
    deadline: Option<u64>,
}

impl Sut {
    /// A fresh system with at most one bug switched on.
    pub fn new(bug: Option<Bug>) -> Self {
        meter::count_run();
        Self { bug, ..Self::default() }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        meter::count_step();
        match *op {
            Op::Add(price) => self.lines.push(price),
            Op::RemoveLast => {
                let removed = self.lines.pop();
                if self.bug == Some(Bug::RemovesEqualPrices) {
                    self.lines.retain(|&price| Some(price) != removed);
                }
            }
            Op::Begin => (self.checking_out, self.address) = (true, false),
            Op::Back => {
                (self.checking_out, self.waiting, self.deadline) = (false, false, None);
                self.authorized &= self.bug == Some(Bug::BackKeepsAuthorization);
            }
            Op::SetAddress => self.address = true,
            Op::Pay => {
                self.waiting = true;
                self.deadline.get_or_insert(self.now + u64::from(TIMEOUT_MS));
            }
            Op::Approve => (self.authorized, self.waiting, self.deadline) = (true, false, None),
            Op::Decline => {
                self.waiting = false;
                if self.bug != Some(Bug::StaleTimeout) {
                    self.deadline = None;
                }
            }
            Op::Confirm => (self.placed, self.checking_out, self.authorized) = (true, false, false),
            Op::Deliver | Op::Cancel => {
                if *op == Op::Deliver || self.bug == Some(Bug::CancelCountsAsLoyal) {
                    self.orders += 1;
                }
                self.lines.clear();
                self.placed = false;
            }
            Op::Advance(ms) => {
                self.now += u64::from(ms);
                if self.deadline.take_if(|due| *due <= self.now).is_some() {
                    self.waiting = false;
                }
            }
        }
        self.view()
    }

    fn view(&self) -> Obs {
        let payment = match (self.authorized, self.waiting) {
            (true, _) => Payment::Authorized,
            (_, true) => Payment::Pending,
            _ => Payment::Unpaid,
        };
        let page = match (self.placed, self.checking_out) {
            (true, _) => Page::Placed,
            (_, true) => Page::Checkout { address: self.address, payment },
            _ => Page::Cart,
        };
        let discount = DISCOUNT * u32::from(self.orders >= LOYAL_AFTER);
        Obs { page, total: self.lines.iter().sum::<u32>().saturating_sub(discount) }
    }
}

fn alphabet(_: Bug) -> Vec<Op> {
    use Op::*;
    vec![
        Add(1),
        Add(500),
        RemoveLast,
        Begin,
        Back,
        SetAddress,
        Pay,
        Approve,
        Decline,
        Confirm,
        Deliver,
        Cancel,
        Advance(15_000),
        Advance(30_000),
    ]
}

#[rustfmt::skip]
fn shortest(bug: Bug) -> Vec<Op> {
    use Op::*;
    match bug {
        Bug::RemovesEqualPrices => vec![Add(1), Add(1), RemoveLast],
        Bug::BackKeepsAuthorization => vec![Add(1), Begin, Pay, Approve, Back, Begin],
        Bug::StaleTimeout => vec![Add(1), Begin, Pay, Decline, Advance(15000), Pay, Advance(15000)],
        Bug::CancelCountsAsLoyal => vec![
            Add(1), Begin, SetAddress, Pay, Approve, Confirm, Deliver, Add(1), Begin, SetAddress,
            Pay, Approve, Confirm, Cancel, Add(1),
        ],
    }
}

workload!(Checkout, "checkout", [RemovesEqualPrices, BackKeepsAuthorization, StaleTimeout, CancelCountsAsLoyal], unproven []);

//! Each system's kinds of op, for the tools that draw values as they go.

use zoo::Workload;

use crate::tuning::{GROW, RARE, USUAL, near};

/// A source of random values.
pub trait Source {
    /// An integer in `min..=max`, for a type of `bytes` bytes.
    fn sized(&mut self, bytes: usize, min: u32, max: u32) -> u32;
    /// A fair coin.
    fn coin(&mut self) -> bool;
}

impl dyn Source + '_ {
    /// An integer in `min..=max`. Its type matters: hegeltest copies values between draws of a type.
    pub fn int<T: TryFrom<u32, Error: std::fmt::Debug>>(&mut self, min: u32, max: u32) -> T {
        self.sized(size_of::<T>(), min, max).try_into().expect("the range fits the type")
    }
}

/// One kind of op.
pub struct Kind<W: Workload> {
    /// Its name.
    pub name: &'static str,
    /// Its weight in a tuned harness.
    pub weight: u32,
    /// Whether the model allows it now.
    pub allowed: fn(&W::Model) -> bool,
    /// Draws its payload.
    pub draw: fn(&W::Model, &mut dyn Source) -> W::Op,
}

/// A system whose kinds of op are listed.
pub trait Menu: Workload + Sized {
    /// Every kind.
    const KINDS: &[Kind<Self>];
}

fn delay(source: &mut dyn Source, timer: Option<u32>, max: u32) -> u32 {
    match near(timer, max) {
        Some((lo, hi)) if source.coin() => source.int(lo, hi),
        _ => source.int(1, max),
    }
}

/// Each arm is `[weight, Op]` or `[weight, Op(payload, ..)]`. No precondition reads a payload, so
/// an op with any payload stands for its kind.
macro_rules! menu {
    ($module:ident::$ty:ident, |$m:ident, $s:ident| $([$w:ident, $op:ident $(($($arg:expr),+))?])+) => {
        #[allow(unused_variables)]
        impl Menu for zoo::$module::$ty {
            const KINDS: &[Kind<Self>] = &[$(Kind {
                name: stringify!($op),
                weight: $w,
                allowed: |model| model.allows(&zoo::$module::Op::$op $(($(menu!(@any $arg)),+))?),
                draw: |$m, $s| zoo::$module::Op::$op $(($($arg),+))?,
            }),+];
        }
    };
    (@any $arg:expr) => { 1 };
}

menu!(lru::Lru, |m, s|
    [GROW, Put(s.int(0, 7), s.int(0, 999))]
    [USUAL, Get(s.int(0, 7))]
    [USUAL, Remove(s.int(0, 7))]
    [USUAL, Resize(s.int(1, 6))]);
menu!(ring::Ring, |m, s|
    [GROW, PushBack(s.int(0, 255))]
    [GROW, PushFront(s.int(0, 255))]
    [USUAL, PopBack] [USUAL, PopFront]
    [USUAL, Get(s.int(0, 16))]);
menu!(kv::Kv, |m, s|
    [GROW, Set(s.int(0, 3), s.int(0, 99))]
    [USUAL, Delete(s.int(0, 3))]
    [USUAL, Get(s.int(0, 3))]
    [USUAL, Begin] [USUAL, Commit] [USUAL, Rollback] [USUAL, Snapshot]
    [USUAL, ReadSnapshot(s.int(0, 3))]);
menu!(connection::Connection, |m, s|
    [USUAL, Connect]
    [USUAL, Send(s.int(1, 4000))]
    [USUAL, Close] [USUAL, Ack] [USUAL, Fin] [RARE, Reset]
    [USUAL, Advance(delay(s, m.next_timer(), 5_000))]);
menu!(checkout::Checkout, |m, s|
    [GROW, Add(s.int(1, 10_000))]
    [USUAL, RemoveLast] [USUAL, Begin] [RARE, Back] [USUAL, SetAddress] [USUAL, Pay]
    [USUAL, Approve] [USUAL, Decline] [USUAL, Confirm] [USUAL, Deliver] [USUAL, Cancel]
    [USUAL, Advance(delay(s, m.next_timer(), 40_000))]);
menu!(player::Player, |m, s|
    [RARE, Power] [USUAL, Play] [USUAL, Pause] [USUAL, Stop] [USUAL, Stall] [USUAL, Refill]
    [USUAL, CallStart] [USUAL, CallEnd] [USUAL, Mute]
    [USUAL, Volume(s.int(0, 10))]
    [USUAL, Sleep]
    [USUAL, Advance(delay(s, m.next_timer(), 90_000))]);

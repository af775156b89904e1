//! What the peers' harnesses share: their tuning, and the ops of each system as a menu.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod menu;
pub mod tuning;

//! Model-based testing with statecharts.

#[cfg(feature = "testing")]
pub mod linearize;

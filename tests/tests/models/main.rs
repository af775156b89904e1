//! A model as a value: configurations, equality, snapshots, children and allocation.

mod configurations;
mod equality;
mod player;
mod snapshots;

//! A model as a value: configurations, equality, snapshots, children and allocation.

mod children;
mod configurations;
mod equality;
mod player;
mod services;
mod snapshots;

//! `chartcheck-browser` against a real Chromium. Every page is served by its test, on loopback.

mod actions;
mod clock;
mod evidence;
mod lifetime;
mod network;
mod oracles;
mod site;
mod visit;

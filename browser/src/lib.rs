//! Drives a web page in Chromium from an `async` chartcheck model test.
//!
//! A [`Page`] is a local variable of the test, and each event is a click or a keystroke. [`Setup`] opens
//! one with other than the default options.
//! The manual's page on web pages, `docs/browser.md`, has a whole test.

#![warn(missing_docs)]

mod act;
mod browser;
mod evidence;
mod journal;
mod network;
mod oracles;
mod page;
mod process;
mod read;
mod routes;
mod settle;
mod setup;
mod site;
mod tab;
mod wire;

pub use oracles::{Console, Oracle};
pub use page::Page;
pub use routes::{Request, Response};
pub use setup::Setup;
pub use site::Site;

/// Its snippet needs Chromium, so it runs only with `--include-ignored`. A merged doctest that is ignored
/// passes without running, so it is a `standalone_crate`.
#[cfg(doctest)]
#[doc = include_str!("../../docs/browser.md")]
mod manual {}

//! The procedural macros of chartcheck.

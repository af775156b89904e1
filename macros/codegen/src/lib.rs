//! Parses, checks and expands charts and tests.

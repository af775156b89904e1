//! Behaviour tests, one module a topic.

mod linearize;

//! Behaviour tests, one module a topic.

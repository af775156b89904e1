//! Model-based testing with statecharts.

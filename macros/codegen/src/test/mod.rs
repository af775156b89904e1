//! The two forms of a model test. The block form lowers to the function form, and that to a `#[test]`
//! that calls the builder.

mod block;
mod configured;
mod function;
mod options;
mod rule;
mod rules;

pub(crate) use block::blocks;
pub(crate) use function::function;

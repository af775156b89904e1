//! The generators that need no dependency, so that a chart reads the same with testing off.

/// The generator that [`pick`] returns.
#[derive(Debug, Clone)]
#[cfg_attr(not(feature = "testing"), allow(dead_code))]
pub struct Pick<I>(pub(crate) I);

/// Generates one of `items`, and shrinks towards the first. With no items the event is unavailable.
///
/// Items whose order may differ between processes, such as a `HashMap`'s keys or a `Vec` made from
/// the model, are sorted first, so that a seed still fixes the run.
pub fn pick<I: IntoIterator>(items: I) -> Pick<I> {
    Pick(items)
}

/// The generator that [`fresh`] returns.
#[derive(Debug, Clone, Copy)]
pub struct Fresh;

/// Generates a [`Handle`](crate::Handle) that the run has not used before.
pub fn fresh() -> Fresh {
    Fresh
}

//! The function-like macros. Each passes `$crate` on, so that the crate may be renamed.

/// Declares a statechart, and generates its types.
///
/// ```
/// use chartcheck::prelude::*;
///
/// statechart! {
///     pub Door {
///         context { opened: u32 }
///         events { Open, Close }
///
///         state Shut { on Open => Ajar do { ctx.opened += 1; } }
///         state Ajar { on Close => Shut; after 30s => Shut; }
///     }
/// }
///
/// let mut door = Door::new();
/// assert!(door.send(DoorEvent::Open).accepted);
/// assert!(door.is(DoorState::Ajar) && door.ctx.opened == 1);
/// ```
///
/// The manual's page on charts describes the whole language. `statechart! { Name from "path.json" }`
/// reads an XState chart instead: see [`Imported`](crate::xstate::Imported).
#[macro_export]
macro_rules! statechart {
    ($($chart:tt)*) => { $crate::__private::statechart! { [$crate] $($chart)* } };
}

/// Declares a model test line by line, so that a report can name the line that failed.
///
/// ```
/// # use chartcheck::prelude::*;
/// # statechart! { Stack {
/// #     context { items: Vec<u8> }
/// #     events { Push(u8), Pop -> Option<u8> }
/// #     on Push(item) do { ctx.items.push(item); }
/// #     on Pop do { ctx.items.pop() }
/// # } }
/// chartcheck::model_test! {
///     #[options(runs = 50)]
///     fn deque_is_a_stack for Stack {
///         let mut deque = std::collections::VecDeque::new();
///
///         on Push(item) => deque.push_back(item),
///         on Pop => deque.pop_back(),
///
///         compare deque.len() == ctx.items.len();
///     }
/// }
/// # Campaign::new().runs(5).check(deque_is_a_stack_body).unwrap();
/// ```
///
/// With no `for Chart`, the block has rules in the place of a chart's events. The manual's page on rules
/// describes them.
///
/// ```
/// chartcheck::model_test! {
///     fn set_stays_small {
///         let mut set = std::collections::BTreeSet::new();
///
///         rule insert(key: u8 in 0..4) { set.insert(key); }
///         rule pop when !set.is_empty() { assert!(set.pop_first().is_some()); }
///
///         always "at most four keys": set.len() <= 4;
///     }
/// }
/// # chartcheck::Campaign::new().runs(5).check(set_stays_small_body).unwrap();
/// ```
#[cfg(feature = "testing")]
#[macro_export]
macro_rules! model_test {
    ($($tests:tt)*) => { $crate::__private::model_test_block! { [$crate] $($tests)* } };
}

/// Keeps generated testing code only if this crate, and not the caller's, has the feature.
#[cfg(feature = "testing")]
#[doc(hidden)]
#[macro_export]
macro_rules! __testing {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(not(feature = "testing"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __testing {
    ($($items:tt)*) => {};
}

/// The same for generated serde code.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde {
    ($($items:tt)*) => {};
}

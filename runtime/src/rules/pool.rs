//! What earlier steps made, for later ones to use.

use std::cell::Cell;
use std::fmt;
use std::panic::Location;

use crate::fault::Fault;
use crate::machine::{Chart, Handle};
use crate::run::Run;
use crate::{fresh, pick};

/// Values that earlier steps made, such as open files or ids, for later steps to reuse or consume.
///
/// Each value is known by a [`Handle`], so a step keeps its value while other steps are shrunk away. The
/// values need no trait. A rule takes one as an argument, with `file in reuse(files)` or
/// `file in consume(files)`, and is unavailable while the pool is empty.
pub struct Pool<T> {
    /// Oldest first. The number is unique, which a replayed handle need not be.
    items: Vec<(usize, Handle, T)>,
    made: usize,
    /// The number of the value that was put or chosen last. Bugs tend to need several steps on one value.
    recent: Cell<usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Pool<T> {
    /// An empty pool.
    pub fn new() -> Self {
        Self { items: Vec::new(), made: 0, recent: Cell::new(0) }
    }

    /// Adds a value.
    pub fn put<C: Chart>(&mut self, run: &Run<C>, value: T) {
        self.made += 1;
        self.recent.set(self.made);
        self.items.push((self.made, run.draw(fresh()), value));
    }

    /// Draws a value, and leaves it in the pool. The test stops with an error if there is none.
    #[track_caller]
    pub fn reuse<C: Chart>(&mut self, run: &Run<C>) -> &mut T {
        let at = self.draw(run, "reuse");
        &mut self.items[at].2
    }

    /// Draws a value, and takes it out. The test stops with an error if there is none.
    #[track_caller]
    pub fn consume<C: Chart>(&mut self, run: &Run<C>) -> T {
        let at = self.draw(run, "consume");
        self.items.remove(at).2
    }

    /// How many values it holds.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Its values, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter().map(|(.., value)| value)
    }

    /// Keeps only the values for which `keep` holds, as when a step has made others invalid.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.items.retain(|(.., value)| keep(value));
    }

    #[track_caller]
    fn draw<C: Chart>(&self, run: &Run<C>, method: &str) -> usize {
        if self.is_empty() {
            let remedy = format!(
                "the pool is empty. Take the value as an argument of the rule, `x in {method}(pool)`, or \
                 guard the step with `!pool.is_empty()`"
            );
            Fault::misuse_at(Location::caller().to_string(), method, &remedy).raise();
        }
        let handle = run.draw(pick(self.items.iter().map(|(_, handle, _)| *handle)));
        self.items.iter().position(|item| item.1 == handle).expect("the handle is the pool's")
    }

    fn place(&self, number: usize) -> usize {
        self.items.partition_point(|item| item.0 < number)
    }

    /// The number of a value that is none of `taken`.
    #[doc(hidden)]
    pub fn __choose<C: Chart>(
        &self,
        run: &Run<C>,
        name: &'static str,
        taken: &[usize],
    ) -> Option<usize> {
        let all = self.items.iter().map(|&(number, handle, _)| (number, handle));
        let free: Vec<_> = all.filter(|(number, _)| !taken.contains(number)).collect();
        let favourite = free.partition_point(|&(number, _)| number < self.recent.get());
        let handles = pick(free.iter().map(|&(_, handle)| handle));
        let handle = super::glue::attempt(run, name, handles, Some(favourite))?;
        let &(number, _) = free.iter().find(|(_, known)| *known == handle)?;
        self.recent.set(number);
        Some(number)
    }

    #[doc(hidden)]
    pub fn __get(&self, number: usize) -> &T {
        &self.items[self.place(number)].2
    }

    #[doc(hidden)]
    pub fn __take(&mut self, number: usize) -> T {
        self.items.remove(self.place(number)).2
    }
}

impl<T: fmt::Debug> fmt::Debug for Pool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.items.iter().map(|(_, handle, value)| (handle, value))).finish()
    }
}

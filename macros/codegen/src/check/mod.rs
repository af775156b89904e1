//! Finds what is wrong with a chart that reads well enough: one small function for each rule.

mod flow;
mod reach;
mod structure;

use proc_macro2::Span;

use crate::chart::{Chart, Lint};
use crate::errors::Errors;
use crate::layout::Layout;

struct Checker<'a> {
    chart: &'a Chart,
    layout: &'a Layout,
    errors: &'a mut Errors,
}

pub(crate) fn check(chart: &Chart, layout: &Layout, errors: &mut Errors) {
    let mut checker = Checker { chart, layout, errors };
    checker.structure();
    if chart.import.is_none() {
        checker.flow();
    }
}

impl Checker<'_> {
    /// Reports something that may be deliberate, unless `own`, `state` or an ancestor allows it.
    fn lint(&mut self, lint: Lint, (own, state): (&[Lint], usize), span: Span, message: &str) {
        let allows = |state: usize| self.chart.states[state].allowed.contains(&lint);
        if !own.contains(&lint) && !self.chart.lineage(state).any(allows) {
            self.errors
                .add(span, format!("{message}, or allow it with `#[allow({})]`", lint.as_ref()));
        }
    }
}

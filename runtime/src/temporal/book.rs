//! The monitors of the run under way, and what became of them in earlier runs.

use std::collections::HashMap;

use super::{Breach, Demand, Gap, Monitor, PropertyKind, PropertyStats, Rule, Within};

/// A place in a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Instant {
    pub step: usize,
    pub nanos: u128,
}

#[derive(Clone)]
struct Page {
    stats: PropertyStats,
    watch: Watch,
}

/// One property in one run.
#[derive(Clone, Copy, Default)]
struct Watch {
    monitor: Monitor,
    /// When it was last observed.
    last: Option<Instant>,
    met: bool,
    broken: bool,
    triggered: bool,
}

/// Properties are numbered in the order they were declared.
#[derive(Clone, Default)]
pub(crate) struct Book {
    pages: Vec<Page>,
    numbers: HashMap<(PropertyKind, String), usize>,
    /// The property found last. A body usually asks for the next.
    cursor: usize,
    /// How many properties were declared up front.
    given: usize,
    /// Those that this run has observed.
    observed: Vec<usize>,
    /// Whether each observation is of something that happened just then, as in a log.
    pub punctual: bool,
    /// Whether the step being observed will be observed again.
    pub midway: bool,
    /// How many obligations are open.
    pub open: usize,
    /// The most steps and the most time of any run.
    reach: Instant,
}

impl Book {
    /// Adds a property that is known before any run.
    pub fn declare(&mut self, rule: Rule, name: &str, location: Option<String>) {
        self.add(rule, name, location);
        self.given += 1;
    }

    fn add(&mut self, rule: Rule, name: &str, location: Option<String>) {
        let stats = PropertyStats::new(rule, name, location);
        self.pages.push(Page { stats, watch: Watch::default() });
    }

    /// The number of a property that a body names, which is added if it is new.
    pub fn find(&mut self, rule: Rule, name: &str, location: &dyn Fn() -> String) -> usize {
        let pages = self.pages.as_slice();
        let next = self.cursor + 1;
        let next = if next < pages.len() && next > self.given { next } else { self.given };
        self.cursor = if next < pages.len()
            && pages[next].stats.kind as u8 == rule.kind as u8
            && pages[next].stats.name.as_str() == name
        {
            next
        } else {
            *self.numbers.entry((rule.kind, name.to_owned())).or_insert(pages.len())
        };
        if self.cursor == self.pages.len() {
            self.add(rule, name, Some(location()));
        }
        self.cursor
    }

    /// Makes the property that was found last one that paths must meet too.
    pub fn insist(&mut self) {
        self.pages[self.cursor].stats.essential = true;
    }

    /// Whether no observation could change what this run says of the property.
    pub fn is_closed(&self, property: usize) -> bool {
        matches!(self.pages.as_slice()[property].watch.monitor, Monitor::Closed)
    }

    /// `rule` may have another bound than the last time, if a body computes it.
    pub fn observe(
        &mut self,
        property: usize,
        rule: Rule,
        now: Instant,
        seen: (bool, bool),
    ) -> Result<(), Breach> {
        let watch = &mut self.pages.as_mut_slice()[property].watch;
        let last = match watch.last {
            Some(last) => last,
            None => {
                self.observed.push(property);
                Instant { step: 0, nanos: 0 }
            }
        };
        watch.last = Some(now);
        watch.triggered |= seen.0;
        let (steps, nanos) = (now.step - last.step, now.nanos - last.nanos);
        self.open -= matches!(watch.monitor, Monitor::Open(_)) as usize;
        let gap = Gap { steps, nanos, punctual: self.punctual, midway: self.midway };
        let outcome = watch.monitor.observe(rule, gap, seen);
        self.open += matches!(watch.monitor, Monitor::Open(_)) as usize;
        match outcome {
            Ok(met) => watch.met |= met,
            Err(breach) => {
                watch.broken = true;
                return Err(breach);
            }
        }
        Ok(())
    }

    /// Lets time pass with nothing observed. Returns a property whose bound that passes.
    pub fn wait(&mut self, nanos: u128) -> Option<(usize, Breach)> {
        (0..self.pages.len()).find_map(|property| {
            let Page { stats, watch } = &self.pages[property];
            let step = watch.last.filter(|_| watch.monitor.is_open())?.step;
            let seen = (stats.kind == PropertyKind::Until, false);
            let outcome = self.observe(property, stats.rule(), Instant { step, nanos }, seen);
            Some((property, outcome.err()?))
        })
    }

    /// Breaks the first obligation that is open, since there can be no more steps.
    pub fn expire(&mut self) -> Option<usize> {
        let property = self.pages.iter().position(|page| page.watch.monitor.is_open())?;
        self.pages[property].watch.broken = true;
        Some(property)
    }

    /// The same for one that the body has stated at this step.
    pub fn expire_stated(&mut self, step: usize) -> Option<usize> {
        let is_owed = |Page { watch, .. }: &Page| {
            watch.monitor.is_open() && watch.last.is_some_and(|last| last.step == step)
        };
        let property = self.given + self.pages[self.given..].iter().position(is_owed)?;
        self.pages[property].watch.broken = true;
        Some(property)
    }

    pub fn property(&self, property: usize) -> &PropertyStats {
        &self.pages[property].stats
    }

    /// Notes how far a run has come, so that a bound beyond every run can be named.
    pub fn reach(&mut self, now: Instant) {
        self.reach.step = self.reach.step.max(now.step);
        self.reach.nanos = self.reach.nanos.max(now.nanos);
    }

    /// Adds the counts of the body's properties, from a run that another process played.
    pub fn absorb(&mut self, mut all: Vec<PropertyStats>) {
        for theirs in all.split_off(self.given.min(all.len())) {
            let place = || theirs.location.clone().unwrap_or_default();
            let property = self.find(theirs.rule(), &theirs.name, &place);
            self.pages[property].stats.add(&theirs);
        }
    }

    /// Ends a run, and forgets it unless it is `counted`.
    pub fn close(&mut self, counted: bool) {
        (self.open, self.midway) = (0, false);
        while let Some(property) = self.observed.pop() {
            let Page { stats, watch } = &mut self.pages[property];
            let Watch { monitor, last, met, broken, triggered } = std::mem::take(watch);
            if !counted {
                continue;
            }
            stats.decided |= met || broken;
            *match stats.kind {
                _ if broken => &mut stats.failed,
                _ if met && !monitor.is_open() => &mut stats.satisfied,
                PropertyKind::Respond if !triggered => &mut stats.untriggered,
                _ => &mut stats.inconclusive,
            } += 1;
            self.reach(last.unwrap_or_default());
        }
    }

    /// A property that only shrinking runs have named is left out.
    fn counted(&self) -> impl Iterator<Item = &PropertyStats> {
        let all = self.pages.iter().map(|page| &page.stats).enumerate();
        all.filter(|(nth, stats)| *nth < self.given || stats.runs() > 0).map(|(_, stats)| stats)
    }

    pub fn statistics(&self) -> Vec<PropertyStats> {
        let with_reach = |stats: &PropertyStats| PropertyStats {
            bound_out_of_reach: match stats.within {
                Some(Within::Steps(steps)) => steps > self.reach.step,
                Some(Within::Time(time)) => time.as_nanos() >= self.reach.nanos,
                None => false,
            },
            ..stats.clone()
        };
        self.counted().map(with_reach).collect()
    }

    pub fn demands_on_paths(&self) -> impl Iterator<Item = Demand> {
        self.counted().filter(|stats| stats.essential).filter_map(PropertyStats::demand)
    }

    pub fn demands(&self) -> impl Iterator<Item = Demand> {
        self.counted().filter_map(PropertyStats::demand)
    }
}

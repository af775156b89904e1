//! Checks properties on a timestamped log that the system keeps.

use std::fmt::{self, Debug};
use std::time::Duration;

use super::{Book, Breach, Instant, PropertyKind, Rule, Statistics, Within};

type Conditions<'a, E> = Box<dyn Fn(&E) -> (bool, bool) + 'a>;

/// Named properties of a log whose entries are `E`s. Each entry is a step.
///
/// ```
/// use chartcheck::{LogEnd, LogRules};
/// use std::time::Duration;
///
/// let rules = LogRules::new()
///     .respond("answered", |line: &&str| *line == "ping", |line| *line == "pong")
///     .within(Duration::from_secs(2));
/// let log = [(Duration::from_secs(1), "ping"), (Duration::from_secs(4), "pong")];
/// assert_eq!(rules.check(log, LogEnd::Closed).unwrap_err().entry, Some(1));
/// ```
#[must_use = "rules do nothing until `check` is called"]
pub struct LogRules<'a, E>(Vec<(Rule, String, Conditions<'a, E>)>);

/// Whether a log could go on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogEnd {
    /// It was read at this time, and may grow. An obligation within its bound is inconclusive.
    OpenAt(Duration),
    /// It is whole. An open obligation fails, and so does a `sometimes` that never held.
    Closed,
}

/// A log that breaks a rule, or whose times go backwards.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogFailure {
    /// The name of the rule, if one was broken.
    pub rule: Option<String>,
    /// The entry at fault, counting from 0, unless it is the log's end.
    pub entry: Option<usize>,
    message: String,
}

impl<E> Default for LogRules<'_, E> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'a, E: Debug> LogRules<'a, E> {
    /// No rules.
    pub fn new() -> Self {
        Self::default()
    }

    fn add(
        mut self,
        kind: PropertyKind,
        name: &str,
        see: impl Fn(&E) -> (bool, bool) + 'a,
    ) -> Self {
        self.0.push((Rule { kind, within: None }, name.to_owned(), Box::new(see)));
        self
    }

    /// `holds` is true of every entry.
    pub fn always(self, name: &str, holds: impl Fn(&E) -> bool + 'a) -> Self {
        self.add(PropertyKind::Always, name, move |entry| (holds(entry), false))
    }

    /// `holds` is true of no entry.
    pub fn never(self, name: &str, holds: impl Fn(&E) -> bool + 'a) -> Self {
        self.add(PropertyKind::Never, name, move |entry| (holds(entry), false))
    }

    /// `holds` is true of some entry of a closed log.
    pub fn sometimes(self, name: &str, holds: impl Fn(&E) -> bool + 'a) -> Self {
        self.add(PropertyKind::Sometimes, name, move |entry| (holds(entry), false))
    }

    /// `holds` comes to be true. A bound counts from the first entry, or from time zero.
    pub fn eventually(self, name: &str, holds: impl Fn(&E) -> bool + 'a) -> Self {
        self.add(PropertyKind::Eventually, name, move |entry| (holds(entry), false))
    }

    /// `goal` comes to be true, and `hold` is true of every entry before that.
    pub fn until(
        self,
        name: &str,
        hold: impl Fn(&E) -> bool + 'a,
        goal: impl Fn(&E) -> bool + 'a,
    ) -> Self {
        self.add(PropertyKind::Until, name, move |entry| (hold(entry), goal(entry)))
    }

    /// Each entry that is a `trigger` is a `response` too, or is followed by one.
    pub fn respond(
        self,
        name: &str,
        trigger: impl Fn(&E) -> bool + 'a,
        response: impl Fn(&E) -> bool + 'a,
    ) -> Self {
        self.add(PropertyKind::Respond, name, move |entry| (trigger(entry), response(entry)))
    }

    /// Bounds the rule added last, by a number of entries or by a `Duration`.
    ///
    /// # Panics
    ///
    /// Unless that rule is an `eventually`, an `until` or a `respond`.
    #[track_caller]
    pub fn within(mut self, within: impl Into<Within>) -> Self {
        let last = self.0.last_mut().filter(|(rule, ..)| rule.kind.obliges());
        last.expect("`within` follows `eventually`, `until` or `respond`").0.within =
            Some(within.into());
        self
    }

    /// Judges a log, given as each entry's time since the start, and the entry.
    ///
    /// # Errors
    ///
    /// With the first rule that is broken, or the first time that is earlier than the one before.
    pub fn check(
        &self,
        log: impl IntoIterator<Item = (Duration, E)>,
        end: LogEnd,
    ) -> Result<Statistics, LogFailure> {
        let mut book = Book::default();
        book.punctual = true;
        self.0.iter().for_each(|(rule, name, _)| book.declare(*rule, name, None));
        let (mut latest, mut last) = (Duration::ZERO, None);
        for (step, (time, entry)) in log.into_iter().enumerate() {
            let place = || format!("at entry {step} ({time:?}), {entry:?}");
            in_order(latest, time, Some(step))?;
            (latest, last) = (time, Some(step));
            for (nth, (rule, _, see)) in self.0.iter().enumerate() {
                book.observe(nth, *rule, Instant { step, nanos: time.as_nanos() }, see(&entry))
                    .map_err(|breach| self.failure(nth, breach, Some(step), &place()))?;
            }
        }
        if last.is_none() {
            self.begin_empty(&mut book);
        }
        let unmet = match end {
            LogEnd::OpenAt(now) => {
                in_order(latest, now, None)?;
                book.reach(Instant { step: 0, nanos: now.as_nanos() });
                book.wait(now.as_nanos())
            }
            LogEnd::Closed => {
                let missing = |&nth: &usize| self.0[nth].0.kind.is_demand() && !book.is_closed(nth);
                let unmet = (0..self.0.len()).find(missing).or_else(|| book.expire());
                unmet.map(|nth| (nth, Breach::Unmet("the log is closed")))
            }
        };
        if let Some((nth, breach)) = unmet {
            return Err(self.failure(nth, breach, None, "at the end of the log"));
        }
        book.close(true);
        Ok(Statistics { properties: book.statistics(), labels: Vec::new() })
    }

    /// What is owed from the start is owed by a log with no entries too.
    fn begin_empty(&self, book: &mut Book) {
        for (nth, (rule, ..)) in self.0.iter().enumerate() {
            if matches!(rule.kind, PropertyKind::Eventually | PropertyKind::Until) {
                let (rule, hold) =
                    (Rule { within: None, ..*rule }, rule.kind == PropertyKind::Until);
                _ = book.observe(nth, rule, Instant::default(), (hold, false));
            }
        }
    }

    fn failure(&self, nth: usize, breach: Breach, entry: Option<usize>, place: &str) -> LogFailure {
        let (Rule { kind, .. }, name, _) = &self.0[nth];
        let message = format!("{} fails {place}\n  {}", kind.title(name), breach.explain(*kind));
        LogFailure { rule: Some(name.clone()), entry, message: message.trim_end().to_owned() }
    }
}

fn in_order(latest: Duration, time: Duration, entry: Option<usize>) -> Result<(), LogFailure> {
    if latest <= time {
        return Ok(());
    }
    let what = entry.map_or("its end".into(), |entry| format!("entry {entry}"));
    let message = format!("the log's time goes backwards: {what} is at {time:?}, after {latest:?}");
    Err(LogFailure { rule: None, entry, message })
}

impl fmt::Display for LogFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Debug for LogFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for LogFailure {}

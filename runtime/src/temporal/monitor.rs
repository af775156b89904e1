//! What each kind of property means, one observation at a time.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The seven kinds of property.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PropertyKind {
    /// The condition holds at every step.
    Always,
    /// The condition holds at no step.
    Never,
    /// The condition holds at some step of some run.
    Sometimes,
    /// Some run enters the state.
    Reachable,
    /// The condition comes to hold in every run.
    Eventually,
    /// The first condition holds at every step before the second does, and the second comes to hold.
    Until,
    /// Each step where the first condition holds has the second hold, then or later.
    Respond,
}

impl PropertyKind {
    /// Whether it can leave an obligation open from one step to the next.
    pub(crate) fn obliges(self) -> bool {
        matches!(self, Self::Eventually | Self::Until | Self::Respond)
    }

    /// Whether one witness meets it, so that no single run can break it.
    pub(crate) fn is_demand(self) -> bool {
        matches!(self, Self::Sometimes | Self::Reachable)
    }

    /// A property of this kind, as it is written.
    pub(crate) fn title(self, name: &str) -> String {
        match self {
            Self::Reachable => format!("reachable {name}"),
            _ => format!("{} {name:?}", format!("{self:?}").to_lowercase()),
        }
    }
}

/// How long an obligation may stay open. A number converts to steps, and a `Duration` to time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Within {
    /// This many further steps. With 0 it must be met at once.
    Steps(usize),
    /// This much of the model's time, or of a log's.
    Time(Duration),
}

impl From<usize> for Within {
    fn from(steps: usize) -> Self {
        Self::Steps(steps)
    }
}

impl From<Duration> for Within {
    fn from(time: Duration) -> Self {
        Self::Time(time)
    }
}

/// Does what `Within::from` does, in a constant.
pub struct Bounded<T>(pub T);

impl Bounded<usize> {
    pub const fn within(self) -> Within {
        Within::Steps(self.0)
    }
}

impl Bounded<Duration> {
    pub const fn within(self) -> Within {
        Within::Time(self.0)
    }
}

impl fmt::Display for Within {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steps(1) => f.write_str("1 step"),
            Self::Steps(steps) => write!(f, "{steps} steps"),
            Self::Time(time) => write!(f, "{time:?}"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Rule {
    pub kind: PropertyKind,
    pub within: Option<Within>,
}

/// What has passed since the last observation.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    pub steps: usize,
    pub nanos: u128,
    /// Whether what is observed came about just now, and not at some time during the gap.
    pub punctual: bool,
    /// Whether this step will be observed again.
    pub midway: bool,
}

impl Gap {
    /// One step that took this long.
    pub const fn step(nanos: u128) -> Self {
        Self { steps: 1, nanos, ..Self::NONE }
    }

    pub const NONE: Self = Self { steps: 0, nanos: 0, punctual: false, midway: false };
}

/// All that a property remembers. It holds no absolute time, so equal monitors have equal futures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) enum Monitor {
    #[default]
    Idle,
    /// The age of the oldest open obligation, in the unit of the bound, or 0 if there is none.
    Open(u128),
    /// Nothing more can change the outcome.
    Closed,
}

/// How a property was broken.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Breach {
    AtOnce,
    /// The first condition of an `until` gave way.
    Dropped,
    Late(Within),
    /// An obligation was open when there could be no more steps, for this reason.
    Unmet(&'static str),
}

impl Breach {
    pub const DONE: Self = Self::Unmet("the model is done");
    pub const STUCK: Self = Self::Unmet("the model has nothing left to send");

    pub fn explain(self, kind: PropertyKind) -> String {
        let goal = match kind {
            PropertyKind::Respond => "the response",
            PropertyKind::Until => "the goal",
            _ => "the condition",
        };
        match self {
            Self::AtOnce => String::new(),
            Self::Dropped => "what must hold gave way before the goal was reached".into(),
            Self::Late(within) => format!("{goal} did not hold within {within}"),
            Self::Unmet(why) => format!("{goal} has not held, and {why}"),
        }
    }
}

impl Monitor {
    /// Takes one observation of the property's conditions; a kind with one condition ignores the
    /// second. Returns whether the observation is evidence for the property.
    pub fn observe(&mut self, rule: Rule, gap: Gap, seen: (bool, bool)) -> Result<bool, Breach> {
        let (first, second) = seen;
        let goal = match (rule.kind, *self) {
            (_, Self::Closed) => return Ok(false),
            (PropertyKind::Always, _) => return if first { Ok(true) } else { Err(Breach::AtOnce) },
            (PropertyKind::Never, _) => return if first { Err(Breach::AtOnce) } else { Ok(true) },
            (PropertyKind::Sometimes | PropertyKind::Reachable, _) => {
                if first {
                    *self = Self::Closed;
                }
                return Ok(first);
            }
            (PropertyKind::Respond, Self::Idle) if !first => return Ok(false),
            (PropertyKind::Eventually, _) => first,
            (PropertyKind::Until | PropertyKind::Respond, _) => second,
        };
        // An `eventually` or an `until` is owed from the start, however late it is first observed.
        let age = match (*self, rule.kind) {
            (Self::Idle, PropertyKind::Respond) => 0,
            (Self::Open(age), _) => age + Self::aged(rule, gap),
            _ => Self::aged(rule, gap),
        };
        let (past, last_chance) = match rule.within {
            Some(Within::Steps(bound)) => {
                (age > bound as u128, age >= bound as u128 + gap.midway as u128)
            }
            // More can happen while the clock stands at the bound.
            Some(Within::Time(bound)) => (age > bound.as_nanos(), age > bound.as_nanos()),
            None => (false, false),
        };
        // A goal that had not come when the clock stood at the bound has come after it.
        let was_due = matches!((*self, rule.within), (Self::Open(age), Some(Within::Time(bound))) if age >= bound.as_nanos());
        match rule.within {
            Some(within) if if goal { past && (gap.punctual || was_due) } else { last_chance } => {
                Err(Breach::Late(within))
            }
            _ if goal => {
                *self =
                    if let PropertyKind::Respond = rule.kind { Self::Idle } else { Self::Closed };
                // A gap that spans the bound does not say which came first.
                Ok(!past)
            }
            _ if matches!(rule.kind, PropertyKind::Until) && !first => Err(Breach::Dropped),
            _ => {
                *self = Self::Open(age);
                Ok(false)
            }
        }
    }

    fn aged(rule: Rule, gap: Gap) -> u128 {
        match rule.within {
            Some(Within::Steps(_)) => gap.steps as u128,
            Some(Within::Time(_)) => gap.nanos,
            None => 0,
        }
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Open(_))
    }
}

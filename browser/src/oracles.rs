//! What a page may not do.

/// Something that fails a step when the page does it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Oracle {
    /// It throws an exception that nothing catches.
    Exception,
    /// It leaves a rejected promise unhandled.
    Rejection,
    /// It writes to the console at [`Setup::console`](crate::Setup::console)'s level or above.
    Console,
    /// It is sent a status of [`Setup::status`](crate::Setup::status) or more, and not by a mock.
    Status,
}

/// How grave a message on the console is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Console {
    /// `console.debug`.
    Debug,
    /// `console.log`, `console.info` and the like.
    Log,
    /// `console.warn`.
    Warning,
    /// `console.error`, and a `console.assert` that fails.
    Error,
}

#[derive(Debug, Clone)]
pub(crate) struct Oracles {
    pub on: Vec<Oracle>,
    pub console: Console,
    pub status: u16,
    pub ignored: Vec<String>,
}

impl Default for Oracles {
    fn default() -> Self {
        let on = vec![Oracle::Exception, Oracle::Rejection, Oracle::Console, Oracle::Status];
        Self { on, console: Console::Error, status: 400, ignored: Vec::new() }
    }
}

/// One thing that the page did.
#[derive(Debug)]
pub(crate) enum Deed {
    Threw,
    /// With the number by which the browser takes it back, if the promise is handled after all.
    Rejected(u64),
    Wrote(Console),
    Received(u16),
}

#[derive(Debug)]
pub(crate) struct Remark {
    pub deed: Deed,
    /// The same in every run that does the same thing, so that shrinking stays on it.
    pub place: String,
    pub text: String,
}

impl Oracles {
    /// The heading of the failure, if it is one.
    pub fn judge(&self, remark: &Remark) -> Option<String> {
        let (oracle, heading) = match remark.deed {
            Deed::Threw => (Oracle::Exception, "the page threw an exception".into()),
            Deed::Rejected(_) => (Oracle::Rejection, "the page left a rejection unhandled".into()),
            Deed::Wrote(level) if level >= self.console => {
                (Oracle::Console, "the page complained on the console".into())
            }
            Deed::Received(status) if status >= self.status => {
                (Oracle::Status, format!("the server answered {status}"))
            }
            Deed::Wrote(_) | Deed::Received(_) => return None,
        };
        let ignored = self.ignored.iter().any(|text| remark.text.contains(text));
        (self.on.contains(&oracle) && !ignored).then_some(heading)
    }
}

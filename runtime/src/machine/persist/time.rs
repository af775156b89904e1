//! A time since the start, as text such as `30.5s`: exact in every format and every language.

use alloc::format;
use alloc::string::String;

use serde::{Deserialize, Serialize};

const SECOND: u128 = 1_000_000_000;
/// Far past any `Duration`, and far short of overflowing when one is added.
const LATEST: u128 = 1 << 120;

/// Nanoseconds.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Time(pub u128);

impl From<Time> for String {
    fn from(Time(nanos): Time) -> Self {
        let text = format!("{}.{:09}", nanos / SECOND, nanos % SECOND);
        format!("{}s", text.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl TryFrom<String> for Time {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let nanos = text.strip_suffix('s').and_then(|number| {
            let (whole, part) = number.split_once('.').unwrap_or((number, ""));
            let fits = !whole.is_empty() && part.len() <= 9;
            format!("{whole}{part:0<9}").parse().ok().filter(|&nanos| fits && nanos <= LATEST)
        });
        nanos.map(Self).ok_or_else(|| format!("{text:?} is not a time such as \"30.5s\""))
    }
}

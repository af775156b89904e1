//! Evidence that a run adds to its failure.

use std::cell::RefCell;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

thread_local! {
    /// Not in the `Run`, so that a `Drop` can attach something while the body unwinds.
    static ATTACHED: RefCell<Vec<Attachment>> = const { RefCell::new(Vec::new()) };
}

/// Evidence for a failure, which the HTML report shows beside its trace. Give it to [`attach`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Attachment {
    /// A log, or any other text.
    Text {
        /// Its title.
        name: String,
        /// The text.
        text: String,
    },
    /// A screenshot, or any other picture.
    Image {
        /// Its title.
        name: String,
        /// Such as `image/png`.
        media_type: String,
        /// The picture's file, in Base64.
        base64: String,
    },
    /// Operations that overlapped in time.
    Timeline {
        /// Its title.
        name: String,
        /// The operations. Lanes are shown in the order of their first.
        bars: Vec<Bar>,
    },
}

/// One operation of an [`Attachment::Timeline`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    /// Who did it, such as a thread.
    pub lane: String,
    /// What it was.
    pub label: String,
    /// When it began. Only the order of times is shown.
    pub start: u64,
    /// When it ended, if it did.
    pub end: Option<u64>,
    /// Whether it is the one to look at.
    pub marked: bool,
}

impl Attachment {
    /// An [`Attachment::Text`].
    pub fn text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Text { name: name.into(), text: text.into() }
    }

    /// An [`Attachment::Image`], from the bytes of a PNG file.
    pub fn png(name: impl Into<String>, file: &[u8]) -> Self {
        Self::Image {
            name: name.into(),
            media_type: "image/png".into(),
            base64: BASE64_STANDARD.encode(file),
        }
    }

    /// An [`Attachment::Timeline`].
    pub fn timeline(name: impl Into<String>, bars: impl IntoIterator<Item = Bar>) -> Self {
        Self::Timeline { name: name.into(), bars: bars.into_iter().collect() }
    }

    /// What the run on this thread has attached.
    pub(crate) fn take() -> Vec<Self> {
        ATTACHED.take()
    }
}

/// Adds evidence to the run that is under way on this thread. It is kept only if this is the failing run
/// that the report shows.
///
/// Evidence that is costly to make is best attached from a `Drop`, when [`std::thread::panicking`].
pub fn attach(attachment: Attachment) {
    ATTACHED.with_borrow_mut(|attached| attached.push(attachment));
}

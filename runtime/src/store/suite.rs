//! Runs that passed, kept to be played again.

use serde::{Deserialize, Serialize};

use super::Fixture;

const FORMAT: u64 = 1;

/// Runs that passed, which [`Campaign::record_suite`](crate::Campaign::record_suite) chose and
/// [`Campaign::replay_suite`](crate::Campaign::replay_suite) plays with no generation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    #[serde(rename = "chartcheck-suite")]
    format: u64,
    /// What the campaign covered, for people to read.
    #[serde(default)]
    coverage: Vec<String>,
    runs: Vec<Fixture>,
}

impl Suite {
    pub(crate) fn new(coverage: Vec<String>, runs: Vec<Fixture>) -> Self {
        Self { format: FORMAT, coverage, runs }
    }

    /// Reads the text of a suite.
    ///
    /// # Errors
    ///
    /// If it is damaged, has no runs, or is in another version of the format.
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            #[serde(rename = "chartcheck-suite")]
            format: u64,
        }
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |error| format!("it is not a whole suite ({error})");
        let suite: Self = match serde_json::from_str::<Header>(text).map_err(damaged)?.format {
            FORMAT => serde_json::from_str(text).map_err(damaged)?,
            other => {
                return Err(format!(
                    "it is in format {other}, and this chartcheck reads format {FORMAT}"
                ));
            }
        };
        if suite.runs.is_empty() {
            Err("it has no runs, so nothing would be checked".into())
        } else {
            Ok(suite)
        }
    }

    /// The text of its file. The same campaign gives the same bytes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a suite has only text keys") + "\n"
    }

    /// Its runs. [`Campaign::replay_json`](crate::Campaign::replay_json) plays one by itself.
    pub fn runs(&self) -> &[Fixture] {
        &self.runs
    }
}

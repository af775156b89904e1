//! The JSON of a saved failure. It names events and holds values, so it outlives changes of weights,
//! of generators, and of the search itself.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::generate::{Choice, Codec, Datum, Field, Grown, Value, canonical};
use crate::run::Extra;

const FORMAT: u64 = 1;

/// One run, as a saved failure or a [`Suite`](crate::Suite) holds it. `Display` lists its steps.
#[derive(Serialize, Deserialize, PartialEq, Debug, Clone)]
#[serde(deny_unknown_fields)]
pub struct Fixture {
    format: u64,
    /// The id of its chart.
    pub chart: String,
    /// The chart's `#[version(..)]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The test target that owns it, if it is a saved failure.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub target: String,
    /// The path of the test that owns it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub test: String,
    /// How many unnamed campaigns on its chart the test had begun before the one that saved it.
    #[serde(default, skip_serializing_if = "is_first")]
    pub(crate) campaign: usize,
    /// The check that failed, and where.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub failure: String,
    /// The seed of the search that found it. A replay does not need it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// What a concurrent run was seen to do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) history: Vec<String>,
    pub(crate) start: SavedStep,
    pub(crate) steps: Vec<SavedStep>,
}

fn is_first(campaign: &usize) -> bool {
    *campaign == 0
}

/// A step, or with no event the start.
#[derive(Serialize, Deserialize, Default, PartialEq, Debug, Clone)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedStep {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub event: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invocation: Option<usize>,
    /// The fields that serde can carry.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, Json>,
    /// The other fields.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub recipes: BTreeMap<String, Recipe>,
    /// What the body got from `run.draw`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub draws: Vec<Recipe>,
    /// What the body fed, for people to read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fed: Vec<String>,
}

/// How a value was drawn, and its `Debug` text. Wide numbers are text, which no JSON tool rounds.
#[derive(Serialize, Deserialize, PartialEq, Debug, Clone)]
#[serde(tag = "from", rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Recipe {
    Range {
        debug: String,
        number: String,
    },
    /// `index` tells apart items that print alike.
    Pick {
        debug: String,
        #[serde(default)]
        index: usize,
    },
    /// In `turns`, `s` simplifies and `c` complicates.
    Strategy {
        debug: String,
        seed: String,
        turns: String,
    },
    Fresh {
        number: u32,
    },
}

impl Recipe {
    fn new(choice: &Choice, value: &dyn Datum) -> Option<Self> {
        let debug = canonical(value);
        Some(match choice {
            Choice::Int { value, .. } => Self::Range { debug, number: value.to_string() },
            Choice::Pick { index, .. } => Self::Pick { debug, index: *index },
            Choice::Named(named) => Self::Pick { debug, index: named.1 },
            Choice::Grown(grown) => {
                let turns =
                    grown.turns.iter().map(|&simplify| if simplify { 's' } else { 'c' }).collect();
                Self::Strategy { debug, seed: grown.seed.to_string(), turns }
            }
            Choice::Handle(number) => Self::Fresh { number: *number },
            Choice::Given(_) => return None,
        })
    }

    /// A place in a range means another value once the range has another unit.
    pub fn confirm(&self, value: &dyn Datum) -> Result<(), String> {
        match self {
            Self::Range { debug, .. } if *debug != canonical(value) => {
                Err(format!("the range that gave {debug} now gives {value:?}"))
            }
            _ => Ok(()),
        }
    }

    pub fn choice(&self) -> Result<Choice, String> {
        let number = |text: &str| format!("{text:?} is not a whole number");
        Ok(match self {
            Self::Range { number: text, .. } => {
                Choice::int(text.parse().map_err(|_| number(text))?)
            }
            Self::Pick { debug, index } => Choice::Named((debug.clone(), *index).into()),
            Self::Strategy { debug, seed, turns } => {
                let turns = turns.chars().map(|turn| turn == 's').collect();
                let grown = Grown::new(seed.parse().map_err(|_| number(seed))?, turns);
                Choice::Grown(Grown { expected: Some(debug.clone()), ..grown }.into())
            }
            Self::Fresh { number } => Choice::Handle(*number),
        })
    }
}

/// A value as JSON, if it comes back from the text of that JSON unchanged.
pub(crate) fn to_json(codec: Codec, value: &dyn Datum) -> Option<Json> {
    let (save, load) = codec.serde?;
    let json = save(value)?;
    let back = load(serde_json::from_str(&json.to_string()).ok()?).ok()?;
    (codec.same(value, &*back) && canonical(value) == canonical(&back)).then_some(json)
}

impl SavedStep {
    /// An error names a field that can be saved neither way.
    pub fn new(
        fields: &[Field],
        (choices, values): (&[Choice], &[Value]),
        extra: Option<&Extra>,
    ) -> Result<Self, &'static str> {
        let mut step = Self::default();
        for ((field, choice), value) in fields.iter().zip(choices).zip(values) {
            if let Some(json) = to_json((field.codec)(), &**value) {
                step.values.insert(field.name.into(), json);
            } else {
                step.recipes
                    .insert(field.name.into(), Recipe::new(choice, &**value).ok_or(field.name)?);
            }
        }
        for drawn in extra.iter().flat_map(|extra| &extra.drawn) {
            let recipe =
                drawn.value.as_ref().and_then(|value| Recipe::new(&drawn.choice, &**value));
            step.draws.push(recipe.ok_or("run.draw")?);
        }
        step.fed =
            extra.iter().flat_map(|extra| &extra.fed).map(|event| canonical(event)).collect();
        Ok(step)
    }

    /// Checks a field that was drawn again against its recipe, if it has one.
    pub fn confirm(&self, field: &str, value: &dyn Datum) -> Result<(), String> {
        self.recipes.get(field).map_or(Ok(()), |recipe| recipe.confirm(value))
    }

    /// The choices that give these fields their saved values.
    pub fn choices(&self, fields: &[Field]) -> Result<Vec<Choice>, String> {
        let mut names = self.values.keys().chain(self.recipes.keys());
        if let Some(name) = names.find(|name| fields.iter().all(|field| field.name != *name)) {
            return Err(format!("the chart has no field `{name}` there"));
        }
        let choice = |field: &Field| {
            let loaded = self.values.get(field.name).map(|json| {
                let (_, load) = (field.codec)().serde.ok_or("its type cannot be deserialized")?;
                load(json.clone()).map(Choice::Given).map_err(|error| error.to_string())
            });
            // A step that was typed by hand has both, since its author need not know which will do.
            match (loaded, self.recipes.get(field.name)) {
                (None | Some(Err(_)), Some(recipe)) => recipe.choice(),
                (Some(loaded), _) => loaded,
                (None, None) => Err("it is not in the file".into()),
            }
        };
        let named = |field| {
            choice(field).map_err(|why| format!("the field `{}` has no value: {why}", field.name))
        };
        fields.iter().map(named).collect()
    }
}

impl Fixture {
    pub(crate) fn new(start: SavedStep, steps: Vec<SavedStep>) -> Self {
        let (chart, version, target, test, campaign, failure, seed, history) = Default::default();
        Self {
            format: FORMAT,
            chart,
            version,
            target,
            test,
            campaign,
            failure,
            seed,
            history,
            start,
            steps,
        }
    }

    /// Reads the text of a saved failure.
    ///
    /// # Errors
    ///
    /// With what is wrong and what to do.
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            format: NonZeroU64,
        }
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |error: serde_json::Error| {
            let what = if error.is_eof() { "it is cut short" } else { "it is not a saved failure" };
            format!("{what} ({error}). Restore it from version control, mend it, or delete it")
        };
        match serde_json::from_str::<Header>(text).map_err(damaged)?.format.get() {
            FORMAT => serde_json::from_str(text).map_err(damaged),
            format => Err(format!(
                "it is in format {format}, and this chartcheck reads format {FORMAT}. Upgrade chartcheck"
            )),
        }
    }

    /// The text of its file, which [`Campaign::replay_json`](crate::Campaign::replay_json) plays.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a fixture has only text keys") + "\n"
    }

    /// The start and the steps: what makes two saved failures the same.
    pub(crate) fn run_text(&self) -> String {
        serde_json::to_string(&(&self.start, &self.steps)).expect("a fixture has only text keys")
    }
}

//! Draws from a proptest strategy, which does its own generating and simplifying.

use std::rc::Rc;

use proptest::strategy::{Strategy, ValueTree};
use proptest::string::{RegexGeneratorStrategy, string_regex};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::value::same_type;
use super::{Choice, Datum, Draw, Grown, How, Kit, Rejection, Repair, Rng, Value, canonical};

/// The most simplifications made in one go.
const DEEPEST: usize = 20_000;

/// How many seeds are tried to find a value again. Each failure in a row halves it, for a while.
const SEEDS: u64 = 128;

/// A string literal after `in`. As a strategy by itself it would be compiled again for each value.
pub fn regex(pattern: &str) -> RegexGeneratorStrategy<String> {
    string_regex(pattern)
        .unwrap_or_else(|error| panic!("cannot generate strings from {pattern:?}: {error}"))
}

/// A strategy without its type.
pub(super) trait Grow {
    /// `Ok(None)` if the tree ends before the turns do.
    fn follow(&self, runner: &mut TestRunner, recipe: &Grown) -> Result<Option<Grown>, String>;
}

impl<S: Strategy<Value: Datum>> Grow for S {
    fn follow(&self, runner: &mut TestRunner, recipe: &Grown) -> Result<Option<Grown>, String> {
        let mut tree = self.new_tree(runner).map_err(|reason| reason.to_string())?;
        // A tree may panic if it is complicated before it is simplified, as only a damaged file asks.
        if let [false, ..] = recipe.turns[..] {
            return Ok(None);
        }
        for &simplify in &recipe.turns {
            if !(if simplify { tree.simplify() } else { tree.complicate() }) {
                return Ok(None);
            }
        }
        let mut turns = recipe.turns.clone();
        while recipe.to_bottom && turns.len() < DEEPEST && tree.simplify() {
            turns.push(true);
        }
        Ok(Some(Grown { value: Some(Rc::new(tree.current())), ..Grown::new(recipe.seed, turns) }))
    }
}

/// A runner counts rejections and regenerations, so each value gets a new one: otherwise a recipe
/// would come to mean something else.
fn runner(config: &Config, seed: u64) -> TestRunner {
    let mut rng = Rng::new(seed);
    let bytes = ((rng.next() as u128) << 64 | rng.next() as u128).to_le_bytes();
    TestRunner::new_with_rng(config.clone(), TestRng::from_seed(RngAlgorithm::XorShift, &bytes))
}

pub(super) fn config() -> Config {
    Config {
        failure_persistence: None,
        max_local_rejects: 1_000,
        max_flat_map_regens: 100,
        ..Config::default()
    }
}

impl Kit {
    /// Names a strategy that gave up each time, although no model can have been the cause.
    pub fn barren_strategy(&self) -> Option<String> {
        let mut fields = self
            .schema
            .cases
            .iter()
            .flat_map(|case| case.fields.iter().map(move |field| (case, field)));
        fields.find_map(|(case, field)| {
            let site = &self.sites[field.site];
            let why = site.gave_up.as_ref().filter(|_| !site.fertile)?;
            let (event, field) = (case.variant, field.name);
            Some(format!(
                "{event} was never sent, because the strategy of `{event}.{field}` gave no value: {why}. \
                 Loosen its filter, or build the values that it wants"
            ))
        })
    }
}

impl Draw<'_> {
    pub(super) fn grow(&mut self, strategy: &dyn Grow) -> Option<Value> {
        let site = self.field().filter(|_| self.kept).map(|field| field.site);
        let recipe = match self.wanted() {
            None => match self.echo() {
                Some(Choice::Grown(grown)) => Rc::clone(grown),
                _ => Rc::new(Grown::new(self.fresh_seed(), Vec::new())),
            },
            Some((Some(Choice::Grown(grown)), _)) => Rc::clone(grown),
            Some((Some(given @ Choice::Given(value)), _)) => {
                self.kit.choices.push(given.clone());
                return Some(Rc::clone(value));
            }
            Some((Some(_), false)) => return self.outside(),
            Some(_) => Rc::new(Grown::simplest(0)),
        };
        // Recorded first, so that a panic in the strategy can be made to happen again.
        self.kit.choices.push(Choice::Grown(Rc::clone(&recipe)));
        if site.is_some() && recipe.site == site {
            return recipe.value.clone();
        }
        let as_expected = |grown: &Grown| {
            recipe.expected.is_none()
                || recipe.expected == grown.value.as_ref().map(|v| canonical(v))
        };
        match strategy.follow(&mut runner(&self.kit.config, recipe.seed), &recipe) {
            Ok(Some(grown)) if as_expected(&grown) => {
                let grown = self.find_again(strategy, &recipe, Some(&grown)).unwrap_or(grown);
                self.keep_grown(grown, site)
            }
            Ok(_) => match self.find_again(strategy, &recipe, None) {
                Some(grown) => self.keep_grown(grown, site),
                None => self.reject(Rejection::Exhausted),
            },
            Err(reason) => {
                if let Some(site) = site {
                    self.kit.sites[site].gave_up = Some(reason);
                }
                self.empty()
            }
        }
    }

    fn keep_grown(&mut self, grown: Grown, site: Option<usize>) -> Option<Value> {
        let value = grown.value.clone();
        if let Some(site) = site {
            self.kit.sites[site].fertile = true;
        }
        self.kit.choices.pop();
        self.kit.choices.push(Choice::Grown(Rc::new(Grown { site, ..grown })));
        value
    }

    /// A strategy that reads the model makes something else of a recipe once earlier steps have been
    /// shrunk away. This looks for another recipe for the value that the old one gave.
    fn find_again(
        &mut self,
        strategy: &dyn Grow,
        recipe: &Grown,
        now: Option<&Grown>,
    ) -> Option<Grown> {
        let How::Again { repair: Repair::Reject | Repair::Nearest, .. } = self.how else {
            return None;
        };
        let (wanted, field) = (recipe.value.as_ref().filter(|_| !self.kept)?, self.field()?);
        let codec = self.codec();
        let is_wanted = |grown: &Grown| {
            grown.value.as_ref().is_some_and(|value| {
                same_type(&**value, &**wanted) && codec.same(&**value, &**wanted)
            })
        };
        if now.is_some_and(is_wanted) {
            return None;
        }
        let seeds = 0..SEEDS >> self.kit.sites[field.site].lost;
        let found = seeds
            .filter_map(|seed| {
                strategy
                    .follow(&mut runner(&self.kit.config, seed), &Grown::new(seed, Vec::new()))
                    .ok()?
            })
            .find(is_wanted);
        let site = &mut self.kit.sites[field.site];
        (site.lost, site.vain) =
            if found.is_some() { (0, 0) } else { ((site.lost + 1).min(4), site.vain) };
        found
    }
}

//! The options of a path test.

use std::cell::RefCell;
use std::fmt::Debug;
use std::rc::Rc;

use super::Campaign;
use super::conclude::Failed;
use super::conduct::Conductor;
use super::options::Options;
use super::searching::Work;
use super::steering::erase;
use crate::generate::{Kit, canonical, cast, typed};
use crate::traverse::paths::{
    Brief, EventKey, Graph, PathList, PathOptions, Paths, Plan, Strategy, Walk,
};

use crate::machine::Chart;
use crate::report::Stop;

impl Options {
    /// How many of a run's first steps the model may refuse. Paths and prefixes send what they are told to.
    pub(super) fn refusable(&self) -> usize {
        let is_told = !matches!(self.paths.strategy, None | Some(Strategy::Built(_)));
        if self.steering.refusals || self.paths.each_refusal || is_told {
            return usize::MAX;
        }
        self.steering.prefixes.list.iter().map(|prefix| prefix.events.len()).max().unwrap_or(0)
    }

    /// Without a `seed`, the paths are the same every time.
    pub(super) fn plan(&self, kit: &mut Kit) -> Result<Plan, String> {
        if self.source.is_some() || !self.steering.prefixes.list.is_empty() {
            return Err(
                "paths cannot be combined with `source` or `prefix`; use `start_from`".into()
            );
        }
        let (longest, seed) = (self.steering.longest(), self.seed.unwrap_or(0));
        Plan::new(kit, Brief { options: self.paths.clone(), longest, seed })
    }
}

impl Conductor<'_> {
    /// Plays the paths, or this shard's share of them.
    pub(super) fn walk(&mut self, replayed: Work) -> Result<Stop, Failed> {
        let plan = self.options.plan(self.runner.kit()).map_err(|why| self.problem(why))?;
        let whole = self.options.recording.shard.is_none()
            && !matches!(self.options.paths.strategy, Some(Strategy::Planned(_)));
        // A body that is never sent a refusal need not expect one, so shrinking must not make one up.
        self.options.steering.refusals =
            self.options.paths.each_refusal || plan.paths.iter().any(|path| path.refuses);
        let plan = plan.share(&|nth| self.options.recording.owns(nth as _));
        let (paths, steps) =
            (plan.paths.len(), plan.paths.iter().map(|path| path.moves.len()).sum::<usize>());
        let ledger = &mut self.runner.play().ledger;
        ledger.notes.clone_from(&plan.notes);
        let left_early = ledger.left_early;
        let walk = Rc::new(RefCell::new(Walk::new(plan)));
        let stop =
            self.play(walk.clone(), self.options.limits, replayed).map_err(|mut failed| {
                if let Some(found) = &mut failed.0.found {
                    found.path = Some(walk.borrow().title());
                }
                failed
            })?;
        self.finished = true;
        let replanned = walk.borrow().note();
        self.runner.play().ledger.notes.extend(replanned.clone());
        let ledger = self.runner.books().1;
        let played = ledger.checked - replayed.checked;
        let problem = if self.leavings.runs > 0 || ledger.left_early > left_early && played == 0 {
            "the body returned before a path was over. It must loop on `run.next()`".into()
        } else if played == 0 && whole {
            "no step was checked, because the paths have none that can be taken. Look at the guards, the `when`s, the `assume!`s and the generators".into()
        } else if whole {
            let unmet = ledger.unmet();
            if unmet.is_empty() {
                self.shortfall().unwrap_or_default()
            } else {
                format!("never met on {paths} paths:\n  {}", unmet.join("\n  "))
            }
        } else {
            String::new()
        };
        if !problem.is_empty() {
            let notes = self.runner.books().1.notes.iter().map(|note| format!("\nnote    {note}"));
            return Err(self.problem(problem + &notes.collect::<String>()));
        } else if replanned.is_some() {
            return Ok(if stop == Stop::Exhausted { Stop::Paths } else { stop });
        } else if played < steps as u64 {
            self.runner
                .play()
                .ledger
                .notes
                .push(format!("only {played} of the paths' {steps} steps were played"));
        }
        Ok(if played == steps as u64 { Stop::Paths } else { stop })
    }
}

/// Each of these makes the campaign a path test, of [`Paths::Transitions`] unless another is chosen.
impl<C: Chart> Campaign<C> {
    pub(super) fn with_paths(self, change: impl FnOnce(&mut PathOptions)) -> Self {
        self.with(|options| {
            options.paths.strategy.get_or_insert(Strategy::Built(Paths::default()));
            change(&mut options.paths);
        })
    }

    /// Plays each of these paths once, and does not search. A failing path is named, shrunk and saved.
    pub fn paths(self, paths: Paths) -> Self {
        self.with_paths(|options| options.strategy = Some(Strategy::Built(paths)))
    }

    /// What `paths = NAME` expands to, since the attribute cannot name this crate.
    #[doc(hidden)]
    pub fn __paths(self, nth: usize) -> Self {
        self.paths([Paths::Transitions, Paths::States, Paths::Pairs, Paths::Simple][nth])
    }

    /// Plays these sequences, each from the first start that accepts all of it.
    pub fn given_paths(
        self,
        paths: impl IntoIterator<Item: IntoIterator<Item = C::Event>>,
    ) -> Self {
        let paths = paths.into_iter().map(erase).collect();
        self.with_paths(|options| options.strategy = Some(Strategy::Given(paths)))
    }

    /// Plays the paths that `choose` returns, each as the numbers of its [`Graph::edges`].
    pub fn custom_paths(self, choose: impl Fn(&Graph<C>) -> Vec<Vec<usize>> + 'static) -> Self {
        let strategy = Strategy::Custom(Rc::new(move |survey| {
            let routes = choose(&survey.graph()).into_iter().enumerate().map(|(nth, edges)| {
                survey.route(&edges).map_err(|why| format!("custom path {}: {why}", nth + 1))
            });
            routes.collect()
        }));
        self.with_paths(|options| options.strategy = Some(strategy))
    }

    /// No path goes on from a model for which `stop` holds.
    pub fn stop_expanding(self, stop: impl Fn(&C) -> bool + 'static) -> Self {
        self.with_paths(|options| options.stop = Some(Rc::new(move |model| stop(typed(model)))))
    }

    /// Every path ends in a model for which `end` holds.
    pub fn ending_in(self, end: impl Fn(&C) -> bool + 'static) -> Self {
        self.with_paths(|options| options.ending = Some(Rc::new(move |model| end(typed(model)))))
    }

    /// Tells models apart by this key and not by their contexts. [`Paths::States`] then reaches each
    /// key in each configuration.
    pub fn merge_by<K: Debug>(self, key: impl Fn(&C) -> K + 'static) -> Self {
        let key = Rc::new(move |model: &dyn std::any::Any| canonical(&key(typed(model))));
        self.with_paths(|options| options.key = Some(key))
    }

    /// Tells events apart by this key and not by their cases. From each model, planning keeps one event
    /// for each key and the transitions that it takes, and a tour takes each transition with each key.
    pub fn merge_events_by<K: Debug>(self, key: impl Fn(&C::Event) -> K + 'static) -> Self {
        let key: EventKey = Rc::new(move |event| canonical(&key(cast(event))));
        self.with_paths(|options| options.event_key = Some(key))
    }

    /// Whether a tour takes each transition with every listed or sampled payload. Off by default.
    pub fn each_value(self, each: bool) -> Self {
        self.with_paths(|options| options.each_value = each)
    }

    /// Whether a tour also sends, in each configuration, each event that the model can refuse there.
    /// Off by default.
    pub fn each_refusal(self, each: bool) -> Self {
        self.with_paths(|options| options.each_refusal = each)
    }

    /// Whether to play a path that a longer one begins with. Off by default.
    pub fn keep_prefixes(self, keep: bool) -> Self {
        self.with_paths(|options| options.keep_prefixes = keep)
    }

    /// How many random values stand for a generator that is too large to list. The default is 3.
    pub fn samples(self, samples: usize) -> Self {
        self.require(samples > 0, "`samples` must be at least 1")
            .with_paths(|options| options.samples = Some(samples))
    }

    /// How many steps of the model planning may try. The default is 50,000.
    pub fn path_effort(self, steps: u64) -> Self {
        self.require(steps > 0, "`path_effort` is 0, so nothing would be checked")
            .with_paths(|options| options.effort = Some(steps))
    }

    /// The most paths of [`Paths::Simple`]. The default is 1,000.
    pub fn max_paths(self, paths: usize) -> Self {
        self.require(paths > 0, "`max_paths` is 0, so nothing would be checked")
            .with_paths(|options| options.most = Some(paths))
    }

    /// The paths that [`check`](Self::check) would play.
    ///
    /// # Errors
    ///
    /// With the cause, if an option is wrong, there are no paths, or the chart's own code panics.
    pub fn list_paths(&self) -> Result<PathList<C>, String> {
        let (mut kit, plan) = self.plan()?;
        PathList::new(&mut kit, plan)
    }

    pub(super) fn plan(&self) -> Result<(Kit, Plan), String> {
        let mut options = self.clone().with_paths(|_| {}).options;
        options.read_environment()?;
        if !options.mistakes.is_empty() {
            return Err(options.mistakes.join("\n"));
        }
        let mut kit = options.kit(Self::TABLES, 0);
        let plan = options.plan(&mut kit)?;
        Ok((kit, plan))
    }
}

//! A fuzzer as the source of runs.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Campaign;
use super::conclude::Origin;
use super::conduct::Job;
use super::decoder::{Decoder, Inputs};
use super::identity::{package_root, quoted};
use super::options::Options;
use crate::fault::Blame;
use crate::files::visible_in;
use crate::generate::{Bias, Kept};
use crate::machine::Chart;
use crate::report::Failure;
use crate::run::{Run, Runner, harness};
use crate::shrink::{Shrunk, shrink};
use crate::store::{FailureStore, Fixture, Folders};
use crate::tasks::Host;

/// After this many inputs with no step checked, there will be none.
const BARREN_INPUTS: u64 = 20_000;

/// What lasts from one input to the next. None of it changes what an input means.
#[derive(Default)]
struct Memory {
    generators: Vec<Option<Kept>>,
    inputs: u64,
    has_checked: bool,
}

thread_local! {
    static MEMORIES: RefCell<HashMap<TypeId, Memory>> = RefCell::default();
}

/// Saves a failure for a test of another program.
struct ForTarget(String, Rc<dyn FailureStore>);

impl FailureStore for ForTarget {
    fn list(&self, _: &str, test: &str) -> io::Result<Vec<PathBuf>> {
        self.1.list(&self.0, test)
    }

    fn load(&self, name: &Path) -> Result<Fixture, String> {
        self.1.load(name)
    }

    fn save(&self, failure: &Fixture) -> io::Result<PathBuf> {
        let mut failure = failure.clone();
        (failure.target, failure.seed) = (self.0.clone(), None);
        self.1.save(&failure)
    }

    fn place(&self, _: &str, test: &str) -> PathBuf {
        self.1.place(&self.0, test)
    }
}

/// The package under test. cargo-fuzz keeps its targets in another, in the folder `fuzz`.
fn tested_package() -> PathBuf {
    let root = package_root();
    let outer =
        root.parent().filter(|it| root.ends_with("fuzz") && it.join("Cargo.toml").is_file());
    outer.map_or(root.clone(), Path::to_owned)
}

impl<C: Chart> Campaign<C> {
    /// Plays the one run that a fuzzer's input stands for. If it fails, it is shrunk, saved and
    /// printed, and then this panics.
    ///
    /// `test` is the ordinary test that will replay the failure, as `"TARGET/NAME"`: for `fn pays` in
    /// `tests/cart.rs`, `"cart/pays"`. The options that limit or steer a search do not apply.
    #[track_caller]
    pub fn fuzz(&self, test: &str, input: &[u8], body: impl FnMut(&mut Run<C>)) {
        if let Err(failure) = self.try_fuzz(test, input, body) {
            failure.fail();
        }
    }

    /// As [`fuzz`](Self::fuzz), with the failure as a value.
    ///
    /// # Errors
    ///
    /// If the run fails, an option is wrong, or thousands of inputs have checked no step.
    #[track_caller]
    pub fn try_fuzz(
        &self,
        test: &str,
        input: &[u8],
        mut body: impl FnMut(&mut Run<C>),
    ) -> Result<(), Failure<C>> {
        let (target, name) = test.split_once('/').unwrap_or(("", test));
        let outcome = if target.is_empty() || name.is_empty() {
            Err(format!(
                "`fuzz` takes the test that will replay its failures as \"TARGET/NAME\", not {test:?}. \
                 For `fn pays` in tests/cart.rs, that is \"cart/pays\""
            ))
        } else if self.options.expectation.0.is_some() {
            Err("`expect_failure` cannot be judged on one input. Leave it out of `fuzz`".into())
        } else if self.options.mistakes.is_empty() {
            self.play_input(input, &mut body)
        } else {
            Err(self.options.mistakes.join("\n"))
        };
        let Some(outcome) = outcome.transpose() else { return Ok(()) };

        let mut options = self.clone().name(name).record(false).options;
        let default = || Rc::new(Folders::of_package(&tested_package())) as _;
        let store = options.store.take().unwrap_or_else(default);
        options.store = Some(Rc::new(ForTarget(target.to_owned(), store)));
        let job = match outcome {
            Ok(shrunk) => Job::Report(Box::new((shrunk, Origin::Search { runs: 1 }))),
            Err(mistake) => {
                options.mistakes = vec![mistake];
                Job::Search
            }
        };
        let reported = Self::run_with(options, Location::caller().file(), job, &mut |_| {});
        let mut failure = reported.expect_err("a failing run or a mistake fails a campaign");
        // No seed leads to this run.
        failure.set_rerun(failure.saved().map(|_| format!("cargo test {}", quoted(name))));
        Err(failure)
    }

    /// The shrunk run, if it fails. A whole campaign would cost a thread and files for each input.
    fn play_input(
        &self,
        input: &[u8],
        body: &mut dyn FnMut(&mut Run<C>),
    ) -> Result<Option<Shrunk>, String> {
        let Options { steering, shrinking, executor, .. } = &self.options;
        let _host = Host::install(executor)?;
        let mut memory =
            MEMORIES.with_borrow_mut(|all| all.remove(&TypeId::of::<C>())).unwrap_or_default();
        let mut kit = self.options.kit(Self::TABLES, 0);
        kit.swap_generators(&mut memory.generators);

        let mut body = harness(body);
        let mut runner = Runner::new(kit, &mut body);
        let source =
            Decoder::new(Inputs::One(input.to_vec()), steering.longest(), steering.refusals);
        // The fuzzer would take the counting of the chart's coverage for new behaviour.
        let played = runner.run(Rc::new(RefCell::new(source)), u64::MAX, false);

        runner.kit().swap_generators(&mut memory.generators);
        memory.inputs += 1;
        memory.has_checked |= played.script.turns.len() > usize::from(!played.finished);
        let barren = !memory.has_checked && memory.inputs >= BARREN_INPUTS;
        MEMORIES.with_borrow_mut(|all| all.insert(TypeId::of::<C>(), memory));
        match played.fault {
            Some(fault) if fault.blame == Blame::Misuse => Err(fault.message),
            Some(fault) => {
                runner.kit().bias = Bias::Pointed;
                Ok(Some(shrink(&mut runner, played.script, fault, steering.refusals, *shrinking)))
            }
            None if barren => Err(format!(
                "no step was checked in {BARREN_INPUTS} inputs. The body must loop on `run.next()`, \
                 and the chart must have something to send"
            )),
            None => Ok(None),
        }
    }

    /// Plays each of a fuzzer's inputs in this folder, relative to the package, in place of a search.
    /// The first that fails is shrunk and saved like any other failure.
    pub fn corpus(self, folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        let mut files = visible_in(&package_root().join(&folder));
        files.iter_mut().for_each(|files| files.retain(|file| file.is_file()));
        self.with(|options| match files.as_deref() {
            Ok([]) | Err(_) => options.mistakes.push(format!(
                "the `corpus` {} has no inputs{}. Run the fuzzer first, or name another folder",
                folder.display(),
                files.as_ref().err().map(|why| format!(": {why}")).unwrap_or_default(),
            )),
            Ok(files) => {
                let files: Rc<[PathBuf]> = files.into();
                options.limits.runs.get_or_insert(u64::MAX);
                options.source = Some(Rc::new(move |longest, refusals| {
                    let inputs = Inputs::Files(Rc::clone(&files));
                    Rc::new(RefCell::new(Decoder::new(inputs, longest, refusals)))
                }));
            }
        })
    }
}

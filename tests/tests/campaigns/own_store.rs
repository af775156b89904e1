//! chartcheck tests its own store of saved failures, while people edit and damage the files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use chartcheck::Saved;
use chartcheck::prelude::*;
use tempfile::TempDir;

statechart! {
    /// The chart whose failures are stored.
    Digits { events { Say(u8 in 0..3) } on _; }
}

/// Names that a careless store would give one folder.
const TESTS: [&str; 4] = ["a::b", "a.b", "a/b", "a"];

type Key = (&'static str, Vec<u8>);

statechart! {
    Shelf {
        context {
            /// For each file, whether it is whole.
            files: BTreeMap<Key, bool>,
        }
        events {
            Fail {
                test: &'static str in pick(TESTS),
                run: Vec<u8> in prop::collection::vec(0..2_u8, 1..3),
            } when ctx.files.get(&(test, run.clone())) != Some(&false),
            Replay { test: &'static str in pick(TESTS) } -> Option<BTreeSet<Vec<u8>>>,
            Reformat(Key in pick(ctx.files.keys().cloned())),
            Truncate(Key in pick(ctx.files.keys().cloned())),
            Delete(Key in pick(ctx.files.keys().cloned())),
        }

        on Fail { test, run } do { ctx.files.insert((test, run), true); }
        on Replay { test } do {
            let own = ctx.files.iter().filter(|((owner, _), _)| *owner == test);
            own.map(|((_, run), whole)| whole.then(|| run.clone())).collect()
        }
        on Reformat(_);
        on Truncate(key) do { ctx.files.insert(key, false); }
        on Delete(key) do { ctx.files.remove(&key); }
    }
}

struct Store {
    root: TempDir,
    /// Where each failure was said to be, and the text that was last there.
    files: BTreeMap<Key, (PathBuf, String)>,
}

impl Store {
    fn campaign(&self, test: &str, saved: Saved) -> Campaign<Digits> {
        Campaign::new().name(test).failures_dir(self.root.path()).saved(saved).record(false)
    }

    fn fail(&mut self, key: Key) {
        let events = key.1.iter().copied().map(DigitsEvent::Say);
        let failure = self.campaign(key.0, Saved::Off).prefix(events).check(|run| {
            while run.next().is_some() {
                assert!(run.steps() < key.1.len());
            }
        });
        let path = failure.unwrap_err().saved().expect("the folder can be written").to_owned();
        let text = fs::read_to_string(&path).unwrap();
        let (first, _) = self.files.entry(key).or_insert((path.clone(), text));
        assert_eq!(*first, path, "one run has one file");
    }

    fn replay(&self, test: &str) -> Option<BTreeSet<Vec<u8>>> {
        let mut runs = BTreeSet::new();
        let checked = self.campaign(test, Saved::Only).check(|run| {
            let said = std::iter::from_fn(|| run.next()).map(|DigitsEvent::Say(digit)| digit);
            assert!(runs.insert(said.collect()), "a run is replayed once");
        });
        checked.ok().map(|_| runs)
    }

    fn edit(&mut self, key: &Key, edit: fn(&str) -> String) {
        let (path, text) = self.files.get_mut(key).unwrap();
        *text = edit(text);
        fs::write(path, text).unwrap();
    }

    fn is_untouched(&self) -> bool {
        self.files
            .values()
            .all(|(path, text)| fs::read_to_string(path).is_ok_and(|now| now == *text))
    }
}

chartcheck::model_test! {
    #[options(seed = 1, step_budget = 600, steps = 30, coverage(transitions = 1.0))]
    fn nothing_is_lost_mixed_up_or_skipped for Shelf {
        let mut store = Store { root: TempDir::new().unwrap(), files: BTreeMap::new() };

        on Fail { test, run: digits } => store.fail((test, digits)),
        on Replay { test } => store.replay(test),
        on Reformat(key) => store.edit(&key, |text| text.replace('\n', "\r\n\t")),
        on Truncate(key) => store.edit(&key, |text| text[..text.len() / 2].to_owned()),
        on Delete(key) => fs::remove_file(store.files.remove(&key).unwrap().0).unwrap(),

        always "no test changes a file": store.is_untouched();
    }
}

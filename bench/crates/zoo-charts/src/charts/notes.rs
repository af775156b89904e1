use std::collections::{BTreeMap, BTreeSet};

use chartcheck::prelude::*;
use chartcheck::proptest::{collection::vec, sample::subsequence};
use zoo::unseen::notes::{BATCH, NAME, Notes, Obs, Op, TAG};

use super::Charted;

statechart! {
    /// A store of tagged notes.
    pub Notebook {
        context { notes: BTreeMap<String, Vec<String>> }
        events {
            Put { name: String in NAME, tags: Vec<String> in vec(TAG, 0..=BATCH) },
            Remove { names: Vec<String> in subsequence(ctx.names(), 0..=ctx.notes.len().min(BATCH)) },
            Read { name: String in pick(ctx.notes.keys().cloned()) } -> Vec<String>,
            Tags -> Vec<String>,
            Reload,
        }

        on Put { name, tags } do { ctx.notes.insert(name, tags); }
        on Remove { names } do { ctx.notes.retain(|name, _| !names.contains(name)); }
        on Read { name } do { ctx.notes[&name].clone() }
        on Tags do { Vec::from_iter(BTreeSet::from_iter(ctx.notes.values().flatten().cloned())) }
        on Reload;
    }
}

impl NotebookContext {
    fn names(&self) -> Vec<String> {
        self.notes.keys().cloned().collect()
    }
}

impl Charted for Notes {
    type Chart = Notebook;

    fn op(event: NotebookEvent) -> Op {
        match event {
            NotebookEvent::Put { name, tags } => Op::Put(name, tags),
            NotebookEvent::Remove { names } => Op::Remove(names),
            NotebookEvent::Read { name } => Op::Read(name),
            NotebookEvent::Tags => Op::Tags,
            NotebookEvent::Reload => Op::Reload,
        }
    }

    fn agrees(run: &Run<Notebook>, actual: &Obs) -> bool {
        let tags = match run.reply() {
            NotebookReply::Read(tags) | NotebookReply::Tags(tags) => &tags[..],
            NotebookReply::None => &[],
        };
        actual.tags == tags && actual.len == run.model().ctx.notes.len()
    }
}

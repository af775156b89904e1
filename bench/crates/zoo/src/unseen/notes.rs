//! A store of tagged notes, whose payloads are strings and collections.
//!
//! # Statechart
//!
//! One state and no timers. `Read` and `Remove` name only notes that exist.

use std::collections::{BTreeMap, BTreeSet};

use crate::{meter, workload::workload};

/// The pattern of a note's name.
pub const NAME: &str = "[a-z]{1,8}";
/// The pattern of a tag.
pub const TAG: &str = r"[a-z ,\\é]{1,6}";
/// The most tags in a `Put`, and the most names in a `Remove`.
pub const BATCH: usize = 4;

/// An input.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// Stores a note with these tags, in place of any of the same name.
    Put(String, Vec<String>),
    /// Removes some different notes.
    Remove(Vec<String>),
    /// Lists a note's tags, as they were given.
    Read(String),
    /// Lists the tags in use, sorted, each once.
    Tags,
    /// Saves the store as text and loads it again.
    Reload,
}

/// An observation.
#[derive(Debug, Clone, PartialEq)]
pub struct Obs {
    /// The tags listed, if any.
    pub tags: Vec<String>,
    /// The number of notes.
    pub len: usize,
}

/// A planted bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    /// Saving escapes commas, but not the escape character itself.
    BackslashNotEscaped,
    /// Removal scans by prefix, and takes longer names with it.
    RemovesLongerNames,
    /// A tag given twice is counted twice but released once.
    RepeatedTagLingers,
}

/// The reference: a map.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Model(BTreeMap<String, Vec<String>>);

impl Model {
    /// The initial state.
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// The names of the notes.
    pub fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    /// The precondition of `op`.
    pub fn allows(&self, op: &Op) -> bool {
        match op {
            Op::Remove(names) => names.iter().all(|name| self.0.contains_key(name)),
            Op::Read(name) => self.0.contains_key(name),
            Op::Put(..) | Op::Tags | Op::Reload => true,
        }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        let mut listed = Vec::new();
        match op {
            Op::Put(name, tags) => _ = self.0.insert(name.clone(), tags.clone()),
            Op::Remove(names) => self.0.retain(|name, _| !names.contains(name)),
            Op::Read(name) => listed.clone_from(&self.0[name]),
            Op::Tags => listed.extend(BTreeSet::from_iter(self.0.values().flatten().cloned())),
            Op::Reload => {}
        }
        Obs { tags: listed, len: self.0.len() }
    }
}

/// The system: the notes, and a count of the uses of each tag.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Sut {
    bug: Option<Bug>,
    notes: BTreeMap<String, Vec<String>>,
    uses: BTreeMap<String, usize>,
}

impl Sut {
    /// A fresh system with at most one bug switched on.
    pub fn new(bug: Option<Bug>) -> Self {
        meter::count_run();
        Self { bug, ..Self::default() }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        meter::count_step();
        let mut listed = Vec::new();
        match op {
            Op::Put(name, tags) => self.put(name.clone(), tags.clone()),
            Op::Remove(names) => names.iter().for_each(|name| self.remove(name)),
            Op::Read(name) => listed = self.notes.get(name).cloned().unwrap_or_default(),
            Op::Tags => listed.extend(self.uses.keys().cloned()),
            Op::Reload => {
                self.uses.clear();
                for (name, tags) in std::mem::take(&mut self.notes) {
                    self.put(name, decode(&self.encode(&tags)));
                }
            }
        }
        Obs { tags: listed, len: self.notes.len() }
    }

    fn put(&mut self, name: String, tags: Vec<String>) {
        self.release(&name);
        for (at, tag) in tags.iter().enumerate() {
            if !tags[..at].contains(tag) || self.bug == Some(Bug::RepeatedTagLingers) {
                *self.uses.entry(tag.clone()).or_default() += 1;
            }
        }
        self.notes.insert(name, tags);
    }

    fn remove(&mut self, name: &str) {
        let by_prefix = self.bug == Some(Bug::RemovesLongerNames);
        let hit = |key: &&String| if by_prefix { key.starts_with(name) } else { *key == name };
        for key in Vec::from_iter(self.notes.keys().filter(hit).cloned()) {
            self.release(&key);
        }
    }

    fn release(&mut self, name: &str) {
        for tag in BTreeSet::from_iter(self.notes.remove(name).unwrap_or_default()) {
            if let Some(uses @ 2..) = self.uses.remove(&tag) {
                self.uses.insert(tag, uses - 1);
            }
        }
    }

    fn encode(&self, tags: &[String]) -> String {
        let mut text = String::new();
        for tag in tags {
            for c in tag.chars() {
                if c == ',' || (c == '\\' && self.bug != Some(Bug::BackslashNotEscaped)) {
                    text.push('\\');
                }
                text.push(c);
            }
            text.push(',');
        }
        text
    }
}

fn decode(text: &str) -> Vec<String> {
    let (mut tags, mut tag, mut chars) = (Vec::new(), String::new(), text.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => tag.extend(chars.next()),
            ',' => tags.push(std::mem::take(&mut tag)),
            _ => tag.push(c),
        }
    }
    tags
}

fn put(name: &str, tags: &[&str]) -> Op {
    Op::Put(name.into(), tags.iter().map(|&tag| tag.into()).collect())
}

fn alphabet(_: Bug) -> Vec<Op> {
    let mut ops = vec![Op::Tags, Op::Reload, Op::Remove(vec!["a".into(), "aa".into()])];
    for name in ["a", "aa", "b"] {
        let lists: [&[&str]; 5] = [&[], &["a"], &["a", "a"], &["\\"], &["\\,", "é"]];
        ops.extend(lists.map(|tags| put(name, tags)));
        ops.extend([Op::Remove(vec![name.into()]), Op::Read(name.into())]);
    }
    ops
}

fn shortest(bug: Bug) -> Vec<Op> {
    use Op::*;
    match bug {
        Bug::BackslashNotEscaped => vec![put("a", &["\\"]), Reload, Tags],
        Bug::RemovesLongerNames => vec![put("a", &[]), put("aa", &[]), Remove(vec!["a".into()])],
        Bug::RepeatedTagLingers => vec![put("a", &["a", "a"]), put("a", &[]), Tags],
    }
}

workload!(Notes, "notes", [BackslashNotEscaped, RemovesLongerNames, RepeatedTagLingers], unproven []);

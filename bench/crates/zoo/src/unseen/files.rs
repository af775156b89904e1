//! Open files, reached through handles. Only sizes are kept, not contents.
//!
//! # Statechart
//!
//! One state and no timers. At most six handles are open. A duplicate shares
//! its original's position. A file that is unlinked lives on while it is open,
//! and opening a name that is absent creates an empty file.

use std::collections::BTreeMap;

use crate::{meter, workload::workload};

/// The most handles that are open together.
pub const MAX_OPEN: usize = 6;
const NAMES: usize = 3;

/// The caller's name for an open handle.
pub type Label = u32;

/// An input. File names are `0..=2`, and amounts of bytes `1..=100`.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// Opens a name, at position zero, as a new handle.
    Open(Label, usize),
    /// Makes the first handle, which is new, a duplicate of the second.
    Dup(Label, Label),
    /// Closes a handle.
    Close(Label),
    /// Writes at the position, and observes the file's size.
    Write(Label, u32),
    /// Reads from the position, and observes how many bytes there were.
    Read(Label, u32),
    /// Removes a name, if it is there.
    Unlink(usize),
}

/// An observation: a number of bytes, or zero.
pub type Obs = u32;

/// A planted bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    /// A recycled cursor starts where its last owner left it.
    RecycledCursorKeepsPosition,
    /// Closing a handle frees its cursor, though a duplicate still uses it.
    CloseFreesSharedCursor,
    /// Any close marks the file as not open, so an unlink can free it too soon.
    FirstCloseUnpinsFile,
}

/// The reference: nothing is ever freed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Model {
    names: [Option<usize>; NAMES],
    sizes: Vec<u32>,
    /// A file and a position in it.
    cursors: Vec<(usize, u32)>,
    handles: BTreeMap<Label, usize>,
    unused: Label,
}

impl Model {
    /// The initial state.
    pub fn new() -> Self {
        Self::default()
    }

    /// The open handles.
    pub fn handles(&self) -> Vec<Label> {
        self.handles.keys().copied().collect()
    }

    /// A label that no handle has had.
    pub fn unused(&self) -> Label {
        self.unused
    }

    /// The precondition of `op`.
    pub fn allows(&self, op: &Op) -> bool {
        let open = |label| self.handles.contains_key(label);
        let room = self.handles.len() < MAX_OPEN;
        match op {
            Op::Open(new, _) => room && !open(new),
            Op::Dup(new, old) => room && !open(new) && open(old),
            Op::Close(label) | Op::Write(label, _) | Op::Read(label, _) => open(label),
            Op::Unlink(_) => true,
        }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        match *op {
            Op::Open(new, name) => {
                let file = *self.names[name].get_or_insert_with(|| {
                    self.sizes.push(0);
                    self.sizes.len() - 1
                });
                self.cursors.push((file, 0));
                self.bind(new, self.cursors.len() - 1);
            }
            Op::Dup(new, old) => self.bind(new, self.handles[&old]),
            Op::Close(label) => _ = self.handles.remove(&label),
            Op::Write(label, bytes) => {
                let (file, position) = &mut self.cursors[self.handles[&label]];
                *position += bytes;
                self.sizes[*file] = self.sizes[*file].max(*position);
                return self.sizes[*file];
            }
            Op::Read(label, bytes) => {
                let (file, position) = &mut self.cursors[self.handles[&label]];
                let read = bytes.min(self.sizes[*file] - *position);
                *position += read;
                return read;
            }
            Op::Unlink(name) => self.names[name] = None,
        }
        0
    }

    fn bind(&mut self, label: Label, cursor: usize) {
        self.handles.insert(label, cursor);
        self.unused = self.unused.max(label + 1);
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Inode {
    size: u32,
    linked: bool,
    cursors: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Cursor {
    inode: usize,
    position: u32,
    handles: u32,
}

/// The system: reference-counted tables whose free slots are reused.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Sut {
    bug: Option<Bug>,
    names: [Option<usize>; NAMES],
    inodes: Vec<Inode>,
    cursors: Vec<Cursor>,
    handles: BTreeMap<Label, usize>,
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
        match *op {
            Op::Open(new, name) => self.open(new, name),
            Op::Dup(new, old) => {
                let slot = self.handles[&old];
                self.cursors[slot].handles += 1;
                self.handles.insert(new, slot);
            }
            Op::Close(label) => self.close(label),
            Op::Write(label, bytes) => {
                let cursor = &mut self.cursors[self.handles[&label]];
                let inode = &mut self.inodes[cursor.inode];
                cursor.position += bytes;
                inode.size = inode.size.max(cursor.position);
                return inode.size;
            }
            Op::Read(label, bytes) => {
                let cursor = &mut self.cursors[self.handles[&label]];
                let left = self.inodes[cursor.inode].size.saturating_sub(cursor.position);
                cursor.position += bytes.min(left);
                return bytes.min(left);
            }
            Op::Unlink(name) => {
                if let Some(inode) = self.names[name].take() {
                    self.inodes[inode].linked = false;
                }
            }
        }
        0
    }

    fn open(&mut self, label: Label, name: usize) {
        let inode = *self.names[name].get_or_insert_with(|| {
            let slot = free_slot(&mut self.inodes, |inode| !inode.linked && inode.cursors == 0);
            self.inodes[slot] = Inode { size: 0, linked: true, cursors: 0 };
            slot
        });
        self.inodes[inode].cursors += 1;
        let slot = free_slot(&mut self.cursors, |cursor| cursor.handles == 0);
        let stale = self.bug == Some(Bug::RecycledCursorKeepsPosition);
        let position = if stale { self.cursors[slot].position } else { 0 };
        self.cursors[slot] = Cursor { inode, position, handles: 1 };
        self.handles.insert(label, slot);
    }

    fn close(&mut self, label: Label) {
        let Some(slot) = self.handles.remove(&label) else { return };
        let cursor = &mut self.cursors[slot];
        let all = self.bug == Some(Bug::CloseFreesSharedCursor);
        cursor.handles = if all { 0 } else { cursor.handles - 1 };
        if cursor.handles == 0 {
            let inode = &mut self.inodes[cursor.inode];
            let all = self.bug == Some(Bug::FirstCloseUnpinsFile);
            inode.cursors = if all { 0 } else { inode.cursors.saturating_sub(1) };
        }
    }
}

fn free_slot<T: Default>(table: &mut Vec<T>, is_free: impl Fn(&T) -> bool) -> usize {
    table.iter().position(is_free).unwrap_or_else(|| {
        table.push(T::default());
        table.len() - 1
    })
}

fn alphabet(_: Bug) -> Vec<Op> {
    use Op::*;
    let mut ops = vec![Unlink(0), Unlink(1)];
    for h in 0..3 {
        ops.extend([Open(h, 0), Open(h, 1), Close(h), Write(h, 1), Read(h, 1)]);
        ops.extend([Dup(h, (h + 1) % 3), Dup(h, (h + 2) % 3)]);
    }
    ops
}

#[rustfmt::skip]
fn shortest(bug: Bug) -> Vec<Op> {
    use Op::*;
    match bug {
        Bug::RecycledCursorKeepsPosition => vec![
            Open(0, 0), Write(0, 1), Close(0), Open(1, 0), Read(1, 1),
        ],
        Bug::CloseFreesSharedCursor => vec![
            Open(0, 0), Write(0, 1), Dup(1, 0), Close(0), Open(2, 0), Read(1, 1),
        ],
        Bug::FirstCloseUnpinsFile => vec![
            Open(0, 0), Open(1, 0), Write(0, 1), Close(0), Unlink(0), Open(2, 0), Read(1, 1),
        ],
    }
}

workload!(Files, "files", [RecycledCursorKeepsPosition, CloseFreesSharedCursor, FirstCloseUnpinsFile], unproven []);

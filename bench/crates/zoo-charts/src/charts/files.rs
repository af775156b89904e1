use std::collections::BTreeMap;

use chartcheck::prelude::*;
use zoo::unseen::files::{Files, MAX_OPEN, Obs, Op};

use super::Charted;

/// A position in a file. Files and cursors are named by the handle whose `Open` made them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cursor {
    file: Handle,
    position: u32,
}

statechart! {
    /// Open files, reached through handles.
    pub Disk {
        context {
            names: BTreeMap<usize, Handle>,
            sizes: BTreeMap<Handle, u32>,
            cursors: BTreeMap<Handle, Cursor>,
            open: BTreeMap<Handle, Handle>, // each open handle's cursor
        }
        events {
            Open { new: Handle in fresh(), name: usize in 0..=2 },
            Dup { new: Handle in fresh(), old: Handle in pick(ctx.open.keys().copied()) },
            Close { handle: Handle in pick(ctx.open.keys().copied()) },
            Write { handle: Handle in pick(ctx.open.keys().copied()), bytes: u32 in 1..=100 } -> u32,
            Read { handle: Handle in pick(ctx.open.keys().copied()), bytes: u32 in 1..=100 } -> u32,
            Unlink { name: usize in 0..=2 },
        }

        on Open { new, name } if ctx.open.len() < MAX_OPEN do {
            let file = *ctx.names.entry(name).or_insert(new);
            ctx.cursors.insert(new, Cursor { file, position: 0 });
            ctx.open.insert(new, new);
        }
        on Dup { new, old } if ctx.open.len() < MAX_OPEN do { ctx.open.insert(new, ctx.open[&old]); }
        on Close { handle } do { ctx.open.remove(&handle); }
        on Write { handle, bytes } do {
            let (position, size) = ctx.place(handle);
            *position += bytes;
            *size = (*size).max(*position);
            *size
        }
        on Read { handle, bytes } do {
            let (position, size) = ctx.place(handle);
            let read = bytes.min(*size - *position);
            *position += read;
            read
        }
        on Unlink { name } do { ctx.names.remove(&name); }
    }
}

impl DiskContext {
    /// The position of an open handle, and the size of its file.
    fn place(&mut self, handle: Handle) -> (&mut u32, &mut u32) {
        let cursor = self.cursors.get_mut(&self.open[&handle]).expect("cursors are never removed");
        (&mut cursor.position, self.sizes.entry(cursor.file).or_default())
    }
}

impl Charted for Files {
    type Chart = Disk;

    fn op(event: DiskEvent) -> Op {
        match event {
            DiskEvent::Open { new, name } => Op::Open(new.number(), name),
            DiskEvent::Dup { new, old } => Op::Dup(new.number(), old.number()),
            DiskEvent::Close { handle } => Op::Close(handle.number()),
            DiskEvent::Write { handle, bytes } => Op::Write(handle.number(), bytes),
            DiskEvent::Read { handle, bytes } => Op::Read(handle.number(), bytes),
            DiskEvent::Unlink { name } => Op::Unlink(name),
        }
    }

    fn agrees(run: &Run<Disk>, actual: &Obs) -> bool {
        match run.reply() {
            DiskReply::Write(bytes) | DiskReply::Read(bytes) => actual == bytes,
            DiskReply::None => *actual == 0,
        }
    }
}

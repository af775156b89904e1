//! Tests `redb` on a temporary file, with transactions, savepoints and reopening. Release 4.0.0 fails, and
//! 4.1.0 passes.
//!
//! `examples/real/run reported --test database -- --nocapture`

use std::collections::{BTreeMap, HashMap};
use std::error::Error;

use chartcheck::prelude::*;
use redb::{
    Database, ReadTransaction, ReadableDatabase, ReadableTable, Savepoint, SavepointError,
    TableDefinition, TableError, WriteTransaction,
};

const TABLE: TableDefinition<u8, &[u8]> = TableDefinition::new("table");

/// A value is this many copies of the key, so the longest takes more than a page.
type Length = usize;
type Rows = BTreeMap<u8, Length>;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Saved {
    rows: Rows,
    persistent: bool,
    valid: bool,
}

statechart! {
    Store {
        context {
            committed: Rows,
            // What the write transaction sees.
            draft: Rows,
            // What a read transaction that is kept open sees.
            snapshot: Option<Rows>,
            savepoints: BTreeMap<Handle, Saved>,
            // The oldest savepoint that the write transaction has restored.
            restored: Option<Handle>,
        }
        events {
            Begin when is!(Idle),
            Insert { key: u8 in 0..8, length: Length in pick([1, 900, 5000]) } -> Option<Length>,
            Remove { key: u8 in 0..8 } -> Option<Length>,
            Scan -> Rows,
            Restore { id: Handle in pick(ctx.savepoints.keys().copied()) } -> bool else false
                when is!(Writing),
            Commit when is!(Writing),
            Abort when is!(Writing),
            Save { id: Handle in fresh(), persistent: bool } when is!(Idle) && ctx.savepoints.len() < 4,
            Forget { id: Handle in pick(ctx.savepoints.keys().copied()) } when is!(Idle),
            Snapshot,
            Reopen when is!(Idle),
        }

        state Idle {
            on Begin => Writing do { ctx.draft = ctx.committed.clone(); }
            on Save { id, persistent } do {
                ctx.savepoints.insert(id, Saved { rows: ctx.committed.clone(), persistent, valid: true });
            }
            on Forget { id } do { ctx.savepoints.remove(&id); }
            on Reopen do {
                ctx.snapshot = None;
                ctx.savepoints.retain(|_, saved| saved.persistent);
            }
        }
        state Writing {
            on Insert { key, length } do { ctx.draft.insert(key, length) }
            on Remove { key } do { ctx.draft.remove(&key) }
            on Scan do { ctx.draft.clone() }
            on Restore { id } if ctx.savepoints[&id].valid && !ctx.is_undone(id) do {
                (ctx.draft, ctx.restored) = (ctx.savepoints[&id].rows.clone(), Some(id));
                true
            }
            on Commit => Idle do { ctx.commit(); }
            on Abort => Idle do { (ctx.draft, ctx.restored) = Default::default(); }
        }
        on Snapshot do { ctx.snapshot = Some(ctx.committed.clone()); }
    }
}

impl StoreContext {
    /// Restoring a savepoint invalidates those that were made after it.
    fn is_undone(&self, id: Handle) -> bool {
        self.restored.is_some_and(|restored| id > restored)
    }

    fn commit(&mut self) {
        self.committed = std::mem::take(&mut self.draft);
        if let Some(restored) = self.restored.take() {
            self.savepoints.iter_mut().for_each(|(&id, saved)| saved.valid &= id <= restored);
        }
    }
}

type Outcome<T> = Result<T, Box<dyn Error>>;

enum Kept {
    Ephemeral(Savepoint),
    Persistent(u64),
}

fn rows(table: &impl ReadableTable<u8, &'static [u8]>) -> Outcome<Rows> {
    let each = table.iter()?.map(|row| {
        let (key, value) = row?;
        assert!(value.value() == vec![key.value(); value.value().len()], "a value is damaged");
        Ok((key.value(), value.value().len()))
    });
    each.collect()
}

fn read(reader: &ReadTransaction) -> Outcome<Rows> {
    match reader.open_table(TABLE) {
        Err(TableError::TableDoesNotExist(_)) => Ok(Rows::new()),
        table => rows(&table?),
    }
}

fn restore(writer: &mut WriteTransaction, kept: &Kept) -> Outcome<bool> {
    let restored = match kept {
        Kept::Ephemeral(savepoint) => writer.restore_savepoint(savepoint),
        Kept::Persistent(id) => {
            writer.get_persistent_savepoint(*id).and_then(|saved| writer.restore_savepoint(&saved))
        }
    };
    match restored {
        Err(SavepointError::InvalidSavepoint) => Ok(false),
        restored => Ok(restored.map(|()| true)?),
    }
}

chartcheck::model_test! {
    #[options(expect_failure = cfg!(feature = "reported"))]
    fn redb_keeps_what_was_committed for Store -> Outcome<()> {
        let file = tempfile::NamedTempFile::new()?;
        let mut database = Database::create(&file)?;
        let mut savepoints = HashMap::new();
        let mut reader = None;
        let mut writer: Option<WriteTransaction> = None;

        on Begin => writer = Some(database.begin_write()?),
        on Insert { key, length } => {
            let mut table = writer.as_ref().unwrap().open_table(TABLE)?;
            table.insert(key, &*vec![key; length])?.map(|old| old.value().len())
        },
        on Remove { key } => {
            let mut table = writer.as_ref().unwrap().open_table(TABLE)?;
            table.remove(key)?.map(|old| old.value().len())
        },
        on Scan => rows(&writer.as_ref().unwrap().open_table(TABLE)?)?,
        on Restore { id } => restore(writer.as_mut().unwrap(), &savepoints[&id])?,
        on Commit => writer.take().unwrap().commit()?,
        on Abort => writer.take().unwrap().abort()?,
        on Save { id, persistent } => {
            let writer = database.begin_write()?;
            savepoints.insert(id, match persistent {
                true => Kept::Persistent(writer.persistent_savepoint()?),
                false => Kept::Ephemeral(writer.ephemeral_savepoint()?),
            });
            writer.commit()?;
        },
        on Forget { id } => if let Some(Kept::Persistent(number)) = savepoints.remove(&id) {
            let writer = database.begin_write()?;
            assert_eq!(writer.delete_persistent_savepoint(number)?, run.before().ctx.savepoints[&id].valid);
            writer.commit()?;
        },
        on Snapshot => reader = Some(database.begin_read()?),
        on Reopen => {
            reader = None;
            savepoints.retain(|_, kept| matches!(kept, Kept::Persistent(_)));
            drop(database);
            database = Database::open(&file)?;
        },

        compare read(&database.begin_read()?)? == ctx.committed;
        compare reader.as_ref().map(read).transpose()? == ctx.snapshot;
    }
}

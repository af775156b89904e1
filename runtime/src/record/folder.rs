//! Where records go, and how one is written.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::SystemTime;

use super::{Record, Shard, judge_shards};
use crate::files::write_whole;
use crate::generate::mix_text;
use crate::lock::lock;

/// The folder of records, inside Cargo's target folder.
pub const FOLDER: &str = "chartcheck/records";

/// What this process has recorded, so that a test's later campaigns add to its first and a rerun
/// replaces them all.
static KEPT: Mutex<BTreeMap<PathBuf, Record>> = Mutex::new(BTreeMap::new());

/// Where a test asks for its record to go.
#[derive(Clone, Default)]
pub(crate) enum Keeping {
    #[default]
    InTarget,
    In(PathBuf),
    Off,
}

/// The target folder that this program was built in, if it is still there.
pub fn target_folder() -> Option<PathBuf> {
    let exe = std::env::current_exe().ok()?;
    let profile = exe.ancestors().skip(1).take(2).find(|folder| folder.join("deps").is_dir())?;
    let folder = profile.parent()?;
    // `--target` puts a folder named for the platform in between.
    let platform = folder.file_name()?.to_string_lossy().contains('-')
        && !folder.join(".rustc_info.json").exists();
    let above = folder.parent().filter(|above| platform && above.join(".rustc_info.json").exists());
    Some(above.unwrap_or(folder).to_owned())
}

/// The same for every run of one test, and different for any other.
fn file_name(record: &Record) -> String {
    let Record { package, target, name, chart_type, shard, .. } = record;
    let thread = std::thread::current();
    let shard = shard.map(|shard| (shard.number, shard.of));
    let hash =
        mix_text(&format!("{:?}", (package, target, name, thread.name(), chart_type, shard)));
    let plain = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    format!("{}-{hash:016x}.json", plain.take(80).collect::<String>())
}

/// Nextest gives each shard a process, so they meet in the target folder. Leaves this one's record there,
/// and returns all that have been left in the same run.
fn meet_shards(own: &Record, shard: Shard) -> Option<Vec<Record>> {
    let run = std::env::var("NEXTEST_RUN_ID").ok()? + "\n";
    let key = format!("{:?}", (&own.package, &own.target, &own.name, &own.chart_type, shard.of));
    let folder = target_folder()?.join(format!("chartcheck/shards/{:016x}", mix_text(&key)));
    let file = |number: u32| folder.join(number.to_string());
    write_whole(&file(shard.number), &format!("{run}{}", own.to_json())).ok()?;
    let read = |number| {
        Record::parse(std::fs::read_to_string(file(number)).ok()?.strip_prefix(&run)?).ok()
    };
    Some((1..=shard.of).filter_map(read).collect())
}

/// The verdict on a campaign whose shards have all searched, in this process or in this run of nextest.
fn judge_if_whole(kept: &BTreeMap<PathBuf, Record>, last: &Record) -> Result<(), String> {
    let Some(shard) = last.shard.filter(|_| last.searched) else { return Ok(()) };
    let sibling = |other: &&Record| {
        (&other.name, &other.chart_type, other.searched) == (&last.name, &last.chart_type, true)
            && other.shard.is_some_and(|other| other.of == shard.of)
    };
    let mut shards: Vec<_> = kept.values().filter(sibling).collect();
    let mut elsewhere = meet_shards(last, shard).unwrap_or_default();
    elsewhere.retain(|other| shards.iter().all(|here| here.shard != other.shard));
    shards.extend(&elsewhere);
    let is_here = |number| shards.iter().any(|it| it.shard == Some(Shard { number, ..shard }));
    let whole = (1..=shard.of).all(is_here);
    if whole { judge_shards(&shards) } else { Ok(()) }
}

/// Leaves a record. An error fails the test: a folder that was asked for cannot be written, or this was
/// the last shard of a campaign that left a demand unmet.
pub(crate) fn keep(
    keeping: &Keeping,
    sharded: bool,
    record: impl FnOnce() -> Record,
) -> Result<(), String> {
    let keeping = match std::env::var_os("CHARTCHECK_RECORDS").filter(|value| !value.is_empty()) {
        _ if matches!(keeping, Keeping::Off) => Keeping::Off,
        Some(off) if off.eq_ignore_ascii_case("off") => Keeping::Off,
        Some(folder) => Keeping::In(folder.into()),
        None => keeping.clone(),
    };
    let folder = match &keeping {
        Keeping::Off => None,
        Keeping::In(folder) => Some(folder.clone()),
        Keeping::InTarget => target_folder().map(|target| target.join(FOLDER)),
    };
    if folder.is_none() && !sharded {
        return Ok(());
    }
    let mut record = record();
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    record.written = now.as_millis() as u64;
    let path = folder.clone().unwrap_or_default().join(file_name(&record));

    let mut kept = lock(&KEPT);
    match kept.get_mut(&path) {
        Some(earlier) => earlier.absorb(record),
        None => _ = kept.insert(path.clone(), record),
    }
    let record = &kept[&path];
    if let Some(Err(error)) = folder.map(|_| write_whole(&path, &record.to_json())) {
        let problem = format!("cannot write the record {}: {error}", path.display());
        match keeping {
            Keeping::In(_) => return Err(problem),
            _ => eprintln!("warning: {problem}"),
        }
    }
    judge_if_whole(&kept, record)
}

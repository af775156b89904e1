//! Tells the records that count from those that later ones have made obsolete.

use std::collections::BTreeMap;

use chartcheck::record::Record;

/// For a chart's or a test's name and what has happened to it since: how many records are left out.
pub(crate) type Outdated = BTreeMap<(String, &'static str), usize>;

/// A record, after its chart's fingerprint.
type Printed = (String, Record);

/// For each record: whether it has the `version` of the newest record with its `key`.
fn is_current<'a, K: Ord, V: Ord>(
    records: &'a [Printed],
    key: impl Fn(&'a Record) -> K,
    version: impl Fn(&'a Printed) -> V,
) -> Vec<bool> {
    let mut newest = BTreeMap::new();
    for each in records {
        let this = Some((each.1.written, version(each)));
        let known = newest.entry(key(&each.1)).or_insert(None);
        *known = known.take().max(this);
    }
    let is =
        |each: &'a Printed| newest[&key(&each.1)].as_ref().is_some_and(|it| it.1 == version(each));
    records.iter().map(is).collect()
}

fn test(record: &Record) -> [&String; 4] {
    [&record.package, &record.target, &record.name, &record.chart_type]
}

pub(crate) fn sift(mut records: Vec<Record>) -> (Vec<Printed>, Outdated) {
    records.sort_by(|a, b| (a.written, test(a), a.shard).cmp(&(b.written, test(b), b.shard)));
    records.dedup();
    // A fingerprint is costly, and most records share theirs with another.
    let mut last: BTreeMap<&str, (&Record, String)> = BTreeMap::new();
    let prints = records.iter().map(|record| match last.get(&*record.chart_type) {
        Some((other, print)) if other.chart() == record.chart() => print.clone(),
        _ => {
            let print = record.chart().fingerprint();
            last.insert(&record.chart_type, (record, print.clone()));
            print
        }
    });
    let records: Vec<_> = prints.collect::<Vec<_>>().into_iter().zip(records).collect();

    let unedited =
        is_current(&records, |r| (&r.package, &r.chart_type, &r.chart().file), |(print, _)| print);
    let same_split = is_current(&records, test, |(_, record)| record.shard.map(|shard| shard.of));
    let (mut current, mut outdated) = (Vec::new(), Outdated::new());
    for ((print, record), verdict) in records.into_iter().zip(unedited.into_iter().zip(same_split))
    {
        let reason = match verdict {
            (false, _) => (record.chart().name.clone(), "it was last edited"),
            (_, false) => (record.name, "its number of shards changed"),
            _ => {
                current.push((print, record));
                continue;
            }
        };
        *outdated.entry(reason).or_default() += 1;
    }
    (current, outdated)
}

//! Cleaning and archiving, which keep a table's folders and its timeline from growing with the number of its commits.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use chrono_tz::Tz;
use indexmap::IndexMap;
use samovar_model::{Problem, Result};
use serde_json::{Value, json};

use crate::catalog::replace;
use crate::hudi::slices::{DataFile, View};
use crate::hudi::timeline::{CLEAN, Instant, REPLACE, ROLLBACK};
use crate::hudi::{Hudi, Options, avro, bytes_in, list, log, remove};
use crate::write::each;

const POLICY: &str = "KEEP_LATEST_COMMITS";

/// An archive file is written anew with each addition, until it has this size.
const ARCHIVE_BYTES: u64 = 1 << 20;

pub fn after_commit(table: &Hudi, options: &Options, zone: Tz) -> Result<()> {
    let view = View::of(table)?;
    // A savepoint promises that the table can be restored to it.
    if view.timeline.instants.iter().any(|instant| instant.action == "savepoint") {
        return Ok(());
    }
    if options.cleans {
        clean(&view, options, &view.timeline.next_time("", zone))?;
    }
    if options.archives { archive(&view, options) } else { Ok(()) }
}

/// Notes work that has been done. The completed file comes first, so that a crash never leaves it pending.
pub fn record(view: &View, time: &str, action: &str, states: [&[u8]; 3]) -> Result<()> {
    view.timeline.files(time, action).iter().zip(states).rev().try_for_each(|(file, bytes)| replace(file, bytes))
}

/// Deletes the files that no reader of the retained commits needs.
fn clean(view: &View, options: &Options, now: &str) -> Result<()> {
    let (commits, instants) = (Vec::from_iter(view.timeline.commits()), &view.timeline.instants);
    let Some(earliest) = commits.len().checked_sub(options.retained_commits).map(|place| commits[place]) else {
        return Ok(());
    };
    let last =
        instants.iter().rev().filter(|instant| instant.action == CLEAN).find_map(|instant| instant.completed.as_ref());
    let last = last.map(|file| avro::read(&bytes_in(file)?, file)).transpose()?.unwrap_or_default().1;
    let since = last["earliestCommitToRetain"].as_str().unwrap_or_default();
    let (mut partitions, mut replaced) = (BTreeSet::new(), HashSet::new());
    // Spark cleans by rules of its own, so an overwrite is looked at for as long as it is on the timeline.
    let is_due =
        |instant: &&&Instant| instant.time < earliest.time && (*instant.time >= *since || instant.action == REPLACE);
    for instant in commits.iter().filter(is_due) {
        let rewritten = instant.commit()?.files().filter(|(_, file)| file.prev_commit.as_deref() != Some("null"));
        partitions.extend(
            rewritten
                .map(|(partition, _)| partition)
                .chain(instant.commit()?.replaced().map(|(partition, _)| partition)),
        );
        replaced.extend(instant.commit()?.replaced());
    }
    let (partitions, mut doomed) = (Vec::from_iter(partitions.into_iter().cloned()), BTreeMap::new());
    for (partition, mut files) in partitions.iter().zip(view.files(&partitions)?) {
        let mut needed = HashMap::new();
        let is_old_base = |file: &&DataFile| {
            file.log.is_none() && file.time < earliest.time && view.timeline.completion(&file.time).is_some()
        };
        for base in files.iter().filter(is_old_base) {
            let latest: &mut String = needed.entry(base.group.clone()).or_default();
            *latest = base.time.clone().max(latest.clone());
        }
        files.retain(|file| {
            replaced.contains(&(partition, &file.group))
                || needed.get(&file.group).is_some_and(|time| file.time < *time)
        });
        doomed
            .extend((!files.is_empty()).then(|| (partition, Vec::from_iter(files.into_iter().map(|file| file.place)))));
    }
    let all: Vec<_> = doomed.values().flatten().collect();
    if all.is_empty() {
        return Ok(());
    }
    each(0..all.len(), |index| remove(all[index]))?;

    let (mut planned, mut results) = (json!({}), json!({}));
    for (partition, files) in &doomed {
        let names = Vec::from_iter(files.iter().map(|file| file.name()));
        planned[partition.as_str()] =
            files.iter().map(|file| json!({ "filePath": file.url(), "isBootstrapBaseFile": false })).collect();
        results[partition.as_str()] = json!({
            "partitionPath": partition, "policy": POLICY, "deletePathPatterns": names, "successDeleteFiles": names, "failedDeleteFiles": [],
        });
    }
    let retained = json!({ "timestamp": earliest.time, "action": earliest.action, "state": "COMPLETED" });
    let plan = json!({ "earliestInstantToRetain": retained, "policy": POLICY, "filePathsToBeDeletedPerPartition": planned, "version": 2 });
    let done = json!({
        "startCleanTime": now, "timeTakenInMillis": 0, "totalFilesDeleted": all.len(), "earliestCommitToRetain": earliest.time,
        "lastCompletedCommitTimestamp": commits[commits.len() - 1].time, "partitionMetadata": results, "version": 2,
    });
    let plan = avro::file(&avro::clean_plan(), plan)?;
    record(view, now, CLEAN, [&plan, &plan, &avro::file(&avro::clean(), done)?])
}

/// The schema and the record of a completed instant in the archive.
fn entry(instant: &Instant) -> Result<(Value, Vec<u8>)> {
    let (field, (schema, metadata)) = match (instant.action.as_str(), &instant.completed) {
        (CLEAN, Some(file)) => ("hoodieCleanMetadata", avro::read(&bytes_in(file)?, file)?),
        (ROLLBACK, Some(file)) => ("hoodieRollbackMetadata", avro::read(&bytes_in(file)?, file)?),
        (action, _) => {
            let kind = if action == REPLACE { "ReplaceCommit" } else { "Commit" };
            let mut commit = instant.commit()?.clone();
            commit.extra_metadata.iter_mut().for_each(|extras| extras.retain(|_, value| value.is_some()));
            let metadata = (
                avro::commit(&format!("Hoodie{kind}Metadata")),
                serde_json::to_value(commit).map_err(Problem::internal)?,
            );
            (if action == REPLACE { "hoodieReplaceCommitMetadata" } else { "hoodieCommitMetadata" }, metadata)
        }
    };
    let schema = avro::archived(field, schema);
    let entry = json!({ field: metadata, "commitTime": instant.time, "actionType": instant.action, "actionState": "COMPLETED" });
    avro::datum(&schema, entry).map(|record| (schema, record))
}

fn archive(view: &View, options: &Options) -> Result<()> {
    let commits: Vec<_> = view.timeline.commits().collect();
    // Cleaning and compaction find their work in the active commits.
    let needed = [
        (options.cleans, options.retained_commits),
        (options.compacts && view.table.is_merge_on_read(), options.compaction_commits),
    ];
    let least = needed
        .into_iter()
        .filter(|(is_on, _)| *is_on)
        .map(|(_, count)| count + 1)
        .fold(options.least_commits, usize::max);
    if commits.len() <= options.most_commits.max(least) {
        return Ok(());
    }
    // The files that an overwrite replaced, and those of a pending write, would count again without its instant.
    let must_stay = |instant: &&Instant| {
        instant.is_write() && (instant.completed.is_none() || (instant.action == REPLACE && !options.cleans))
    };
    let instants = view
        .timeline
        .instants
        .iter()
        .take_while(|instant| instant.time < commits[commits.len() - least].time && !must_stay(instant));
    let is_known = |instant: &&Instant| instant.is_write() || [CLEAN, ROLLBACK].contains(&instant.action.as_str());
    let old: Vec<_> = instants.filter(|instant| instant.completed.is_some()).filter(is_known).collect();
    if old.is_empty() {
        return Ok(());
    }
    let mut blocks = IndexMap::<_, Vec<_>>::new();
    for instant in &old {
        entry(instant).map(|(schema, record)| blocks.entry(schema.to_string()).or_default().push(record))?;
    }
    let folder = view.timeline.folder.join(
        Some(view.table.config.get("hoodie.archivelog.folder")).filter(|name| !name.is_empty()).unwrap_or("archived"),
    );
    let number = |name: String| name.strip_prefix(".commits_.archive.")?.split('_').next()?.parse::<u32>().ok();
    let last = list(&folder)?
        .into_iter()
        .filter_map(|file| Some((number(file.place.name())?, file)))
        .max_by_key(|(number, _)| *number);
    let (file, mut bytes) = match last {
        Some((_, file)) if file.stat.bytes < ARCHIVE_BYTES => (file.place.clone(), bytes_in(&file.place)?.to_vec()),
        last => {
            (folder.join(&format!(".commits_.archive.{}_1-0-1", last.map_or(1, |(number, _)| number + 1))), Vec::new())
        }
    };
    for (schema, records) in blocks {
        let mut content = [3, records.len() as u32].map(u32::to_be_bytes).concat();
        records.iter().for_each(|record| content.extend([&(record.len() as u32).to_be_bytes()[..], record].concat()));
        let [before, after] = log::frame(log::AVRO, &[(log::SCHEMA, &schema)], content.len() as u64);
        bytes.extend([before, content, after].concat());
    }
    replace(&file, &bytes)?;
    old.iter().flat_map(|instant| instant.earlier.iter().chain(&instant.completed)).try_for_each(remove)
}

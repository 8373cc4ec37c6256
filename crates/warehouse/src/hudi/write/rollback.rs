//! Writes that never completed. Their files go before their instants, since a file whose instant is older than the
//! timeline would count.

use std::collections::BTreeMap;
use std::time::Duration;

use samovar_model::{Problem, Result};
use samovar_storage::Place;
use serde_json::{Value, json};

use super::commit::markers;
use super::{files, upkeep};
use crate::catalog::replace;
use crate::codes;
use crate::hudi::metadata::WRITER;
use crate::hudi::slices::{DataFile, Slice, View};
use crate::hudi::timeline::{COMMIT, DELTA, Instant, REPLACE, ROLLBACK};
use crate::hudi::{Options, avro, bytes_in, list, log, remove};

/// Hudi has no lock that all writers take. Another program's write counts as failed once it has been still for so long.
const STILL_MINUTES: u64 = 60;

fn mentions(instant: &Instant, word: &str) -> Result<bool> {
    let has = |file: &Place| Ok(memchr::memmem::find(&bytes_in(file)?, word.as_bytes()).is_some());
    Ok(instant.earlier.iter().map(has).collect::<Result<Vec<_>>>()?.contains(&true))
}

/// A compaction or a clustering is a plan, which only its maker may drop.
fn is_service(instant: &Instant) -> Result<bool> {
    let requested =
        instant.earlier.iter().find(|file| instant.action == REPLACE && file.name().ends_with(".requested"));
    let Some((file, bytes)) = requested.map(|file| bytes_in(file).map(|bytes| (file, bytes))).transpose()? else {
        return Ok(![COMMIT, DELTA, REPLACE].contains(&instant.action.as_str()));
    };
    Ok(!bytes.is_empty() && !avro::read(&bytes, file)?.1["clusteringPlan"].is_null())
}

fn is_still(instant: &Instant, table: &Place) -> Result<bool> {
    let mut signs = list(&markers(table, &instant.time))?;
    signs.extend(list(&table.join(".hoodie/.heartbeat"))?.into_iter().filter(|beat| beat.place.name() == instant.time));
    let latest = signs.iter().map(|sign| sign.stat.modified).chain([instant.modified]).max().flatten();
    Ok(latest.and_then(|latest| latest.elapsed().ok()).is_some_and(|age| age > Duration::from_secs(60 * STILL_MINUTES)))
}

/// The times of the pending writes, but for `own`. Fails if one of them may still be at work.
pub fn failed_writes(view: &View, options: &Options, own: &[&str]) -> Result<Vec<String>> {
    let mut failed = Vec::new();
    for instant in view.timeline.pending().filter(|instant| instant.is_write() || instant.action == "restore") {
        let refusal = |code| Problem::new(code).arg("instant", &instant.time).arg("action", &instant.action);
        if mentions(instant, WRITER)? {
            failed.extend((!own.contains(&instant.time.as_str())).then(|| instant.time.clone()));
        } else if is_service(instant)? {
            return Err(refusal(codes::HUDI_SERVICE_PENDING).into());
        } else if options.rolls_back_eagerly || is_still(instant, &view.table.folder)? {
            failed.push(instant.time.clone());
        } else {
            return Err(refusal(codes::HUDI_WRITE_PENDING).arg("minutes", STILL_MINUTES).into());
        }
    }
    Ok(failed)
}

/// Rolls back the instant at `time` if it is pending and `holder` began it.
pub fn roll_back_own(view: &View, time: &str, holder: &str, now: &str) -> Result<()> {
    match view.timeline.pending().find(|instant| instant.time == time) {
        Some(instant) if mentions(instant, holder)? => roll_back(view, time, now),
        _ => Ok(()),
    }
}

pub fn roll_back(view: &View, time: &str, now: &str) -> Result<()> {
    let Some(instant) = view.timeline.pending().find(|instant| instant.time == time) else { return Ok(()) };
    let (partitions, mut deleted) = (view.partitions(&|_| true)?, BTreeMap::<_, Vec<_>>::new());
    for (partition, files) in partitions.iter().zip(view.files(&partitions)?) {
        for file in &files {
            let blocks =
                if file.log.is_some() && instant.action == DELTA { log::blocks(&file.place)? } else { Vec::new() };
            let own = blocks.iter().filter(|block| block.get(log::INSTANT) == time).count();
            if file.time == time || (own > 0 && own == blocks.len()) {
                remove(&file.place)?;
                deleted.entry(partition).or_default().push(file.place.url());
            } else if own > 0 {
                undo_blocks(file, &files, time, now)?;
            }
        }
    }
    let (info, count) = (json!({ "commitTime": time, "action": instant.action }), deleted.values().flatten().count());
    let request = |(partition, files)| json!({ "partitionPath": partition, "filesToBeDeleted": files });
    let plan = json!({ "instantToRollback": info, "RollbackRequests": Vec::from_iter(deleted.iter().map(request)), "version": 1 });
    let result = |(partition, files): (&String, _)| {
        (partition.clone(), json!({ "partitionPath": partition, "successDeleteFiles": files, "failedDeleteFiles": [] }))
    };
    let done = json!({
        "startRollbackTime": now, "timeTakenInMillis": 0, "totalFilesDeleted": count, "commitsRollback": [time],
        "partitionMetadata": Value::Object(deleted.into_iter().map(result).collect()), "instantsRollback": [info],
    });
    remove(&markers(&view.table.folder, time))?;
    let (plan, done) = (avro::file(&avro::rollback_plan(), plan)?, avro::file(&avro::rollback(), done)?);
    upkeep::record(view, now, ROLLBACK, [&plan, &[], &done])?;
    // The file that names the writer goes last.
    let mut files = instant.earlier.clone();
    files
        .sort_by_key(|file| file.name().ends_with("inflight") != (instant.action == crate::hudi::timeline::COMPACTION));
    files.iter().try_for_each(remove)
}

/// Blocks that were appended to an older log are undone by a command in a new one.
fn undo_blocks(log: &DataFile, files: &[DataFile], time: &str, now: &str) -> Result<()> {
    let logs =
        files.iter().filter(|other| other.log.is_some() && (&other.group, &other.time) == (&log.group, &log.time));
    let slice = Slice { partition: String::new(), group: log.group.clone(), base: None, logs: logs.cloned().collect() };
    let block = log::frame(log::COMMAND, &[(log::INSTANT, now), (log::TARGET, time), (log::COMMAND_TYPE, "0")], 0);
    replace(&log.place.with_name(&files::log_name(&slice).0), &block.concat())
}

//! The commit of a load, under the table's lock. An instant is announced, its files are marked and moved in, and the
//! rename of its completed file makes them count. Each step can be done twice.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;

use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::progress;
use samovar_step::sink::{Deed, DeedContext};
use samovar_step::turns::locked;
use samovar_storage::Place;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{rollback, sync, upkeep};
use crate::catalog::{Catalog, Found, replace};
use crate::hudi::metadata::{Commit, STREAMER_CHECKPOINTS, WRITER, WriteStat};
use crate::hudi::slices::{PARTITION_FILE, View};
use crate::hudi::timeline::{COMPACTION, REPLACE};
use crate::hudi::{Hudi, Options, avro, exists, remove};
use crate::write::{Target, each};
use crate::{codes, partition};

/// One instant, whose files wait in the staging folder.
#[derive(Serialize, Deserialize)]
pub struct Write {
    pub time: String,
    pub action: String,
    pub commit: Commit,
    /// Of a compaction, its plan.
    pub operations: Vec<Value>,
}

/// What the files were written for.
#[derive(Serialize, Deserialize)]
pub struct Basis {
    pub shape: String,
    /// The commits that the table had.
    pub seen: Vec<String>,
    /// The partitions whose state decided what was written, if not all.
    pub read: Option<BTreeSet<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct HudiCommit {
    pub target: Target,
    pub basis: Basis,
    pub options: Options,
    /// That of the timeline.
    pub zone: String,
    pub writes: Vec<Write>,
}

impl HudiCommit {
    fn fitting<'a>(&self, found: Option<&'a Found>) -> Result<&'a Hudi> {
        let table = found.and_then(|found| found.hudi.as_ref()).filter(|table| table.shape() == self.basis.shape);
        let table = table.ok_or_else(|| self.target.changed())?;
        table.refuse_to_write().map(|()| table)
    }

    fn is_own(&self, commit: &Commit) -> bool {
        commit.extra(WRITER) == Some(&self.target.holder)
    }

    fn is_done(&self, write: &Write, view: &View) -> Result<bool> {
        let found = view.timeline.commits().find(|instant| instant.time == write.time);
        found.map_or(Ok(false), |instant| Ok(self.is_own(instant.commit()?)))
    }

    /// Whether another writer has since changed what the files rest on.
    fn is_overtaken(&self, view: &View) -> Result<bool> {
        let (Basis { seen, read, .. }, mut commits) = (&self.basis, view.timeline.commits());
        // With the last that was seen gone, commits that were never seen may have been archived.
        let is_out_of_sight = match seen.last() {
            Some(last) => !commits.clone().any(|instant| instant.time == *last),
            None => commits.clone().next().is_some_and(|first| first.time > self.writes[0].time),
        };
        commits.try_fold(is_out_of_sight, |is_overtaken, instant| {
            if is_overtaken || seen.contains(&instant.time) || self.is_own(instant.commit()?) {
                return Ok(is_overtaken);
            }
            let is_read = |partition| read.as_ref().is_none_or(|read| read.contains(partition));
            Ok(self.writes.iter().any(|write| write.time == instant.time)
                || instant.commit()?.partitions().any(is_read))
        })
    }

    fn times(&self) -> Vec<&str> {
        self.writes.iter().map(|write| write.time.as_str()).collect()
    }

    /// Every commit repeats the sources' places, so that archiving never loses them.
    fn extras(&self, view: &View, cx: &DeedContext) -> Result<BTreeMap<String, String>> {
        let is_place = |key: &str| key.starts_with(progress::KEY_PREFIX) || STREAMER_CHECKPOINTS.contains(&key);
        let carried = view.timeline.newest(|commit| {
            let places =
                commit.extras().filter(|(key, _)| is_place(key)).map(|(key, value)| (key.clone(), value.clone()));
            Some(places.collect::<BTreeMap<_, _>>()).filter(|places| !places.is_empty())
        });
        let mut extras = carried?.unwrap_or_default();
        for (name, value) in cx.checkpoints {
            extras.insert(progress::key(name), value.clone());
            let [newer, key] = STREAMER_CHECKPOINTS;
            if extras.get(key).is_none_or(|known| known.split(',').next() == value.split(',').next()) {
                extras.insert(key.to_owned(), value.clone());
                extras.remove(newer);
            }
        }
        extras.insert("schema".to_owned(), view.table.schema.to_string());
        extras.insert(WRITER.to_owned(), self.target.holder.clone());
        Ok(extras)
    }

    /// False if another program has removed some of it meanwhile.
    fn publish(&self, write: &Write, view: &View, catalog: &mut Catalog, cx: &DeedContext) -> Result<bool> {
        let (Write { time, action, .. }, folder) = (write, &view.table.folder);
        let extras = self.extras(view, cx)?.into_iter().map(|(key, value)| (key, Some(value))).collect();
        let commit = Commit { extra_metadata: Some(extras), ..write.commit.clone() };
        let text = serde_json::to_vec_pretty(&commit).map_err(Problem::internal)?;
        let [requested, inflight, completed] = view.timeline.files(time, action);
        // The file that names the writer comes first, so that no crash leaves an instant that seems another's.
        let announced = match action.as_str() {
            COMPACTION => {
                let plan = json!({ "operations": write.operations, "extraMetadata": { WRITER: self.target.holder }, "version": 2 });
                [(&requested, avro::file(&avro::compaction_plan(), plan)?), (&inflight, Vec::new())]
            }
            REPLACE => [(&inflight, text.clone()), (&requested, avro::file(&avro::requested_replace(), json!({}))?)],
            _ => [(&inflight, text.clone()), (&requested, Vec::new())],
        };
        announced.iter().try_for_each(|(file, bytes)| replace(file, bytes))?;

        let (partitions, markers) =
            (Vec::from_iter(commit.partition_to_write_stats.iter().flatten()), markers(folder, time));
        for partitions in partitions.chunks(partition::BATCH) {
            let (depth, staging) = (view.table.config.partitions().len(), cx.staging);
            let moved = each(0..partitions.len(), |index| {
                let (partition, files) = partitions[index];
                let (place, mut has_all) = (folder.join(partition), true);
                if !exists(&place.join(PARTITION_FILE))? {
                    let text = format!("#partition metadata\ncommitTime={time}\npartitionDepth={depth}\n");
                    replace(&place.join(PARTITION_FILE), text.as_bytes())?;
                }
                for file in files {
                    has_all &= move_in(file, staging, folder, &markers)?;
                }
                place.sync().map_err(|cause| place.cannot_write(cause))?;
                Ok(has_all)
            })?;
            catalog.metastore().map_or(Ok(()), |metastore| metastore.keep_lock())?;
            if moved.contains(&false) {
                return Ok(false);
            }
        }
        // Spark rolls back whatever it finds pending.
        if !exists(&inflight)? {
            return Ok(false);
        }
        replace(&completed, &text).map(|()| true)
    }

    /// Gives the problem for which it has given up.
    fn write(&self, write: &Write, table: &Hudi, catalog: &mut Catalog, cx: &DeedContext) -> Result<Problems> {
        let (mut view, zone) = (View::of(table)?, self.zone.parse().map_err(Problem::internal)?);
        let is_empty = write.commit.files().next().is_none() && write.commit.replaced().next().is_none();
        if self.is_done(write, &view)? || (is_empty && cx.checkpoints.is_empty()) {
            return remove(&markers(&table.folder, &write.time)).map(|()| Problems::default());
        }
        let failed = match rollback::failed_writes(&view, &self.options, &self.times()) {
            Ok(_) if self.is_overtaken(&view)? => Err(self.target.changed()),
            failed => failed,
        };
        let given_up = match failed {
            Ok(failed) => {
                let last = &self.writes[self.writes.len() - 1].time;
                for time in failed {
                    rollback::roll_back(&view, &time, &view.timeline.next_time(last, zone))?;
                    view = View::of(table)?;
                }
                if self.publish(write, &view, catalog, cx)? {
                    return remove(&markers(&table.folder, &write.time)).map(|()| Problems::default());
                }
                Problem::new(codes::FILES_LOST).arg("name", &self.target.name).into()
            }
            Err(problems) => problems,
        };
        let view = View::of(table)?;
        rollback::roll_back_own(&view, &write.time, &self.target.holder, &view.timeline.next_time("", zone))?;
        Ok(given_up)
    }
}

/// Projects that share a folder have no metastore whose lock they could take.
fn lock(table: &Path) -> Result<File> {
    let path = table.join(".hoodie/.aux/samovar.lock");
    locked(&path).map_err(|cause| Problem::cannot_write(&path, cause).into())
}

pub fn markers(table: &Place, time: &str) -> Place {
    table.join(".hoodie/.temp").join(time)
}

/// False if the file is in neither place. Its marker lets Spark roll it back.
fn move_in(file: &WriteStat, staging: &Place, table: &Place, markers: &Place) -> Result<bool> {
    let to = table.join(file.path());
    let from = staging.join(&to.name());
    if !exists(&from)? {
        return exists(&to);
    }
    let kind = match file.prev_commit.as_deref() {
        _ if file.is_of_log() => "APPEND",
        Some("null") => "CREATE",
        _ => "MERGE",
    };
    let marker = markers.join(&format!("{}.marker.{kind}", file.path()));
    let marked = if exists(&marker)? { Ok(()) } else { marker.write(b"") };
    marked.and_then(|()| from.rename(&to)).map_err(|cause| to.cannot_write(cause))?;
    Ok(true)
}

#[typetag::serde(name = "hudi-commit")]
impl Deed for HudiCommit {
    fn claims(&self, project: &Project) -> Vec<Place> {
        vec![self.target.folder(project)]
    }

    fn verify(&self, cx: &DeedContext) -> Result<()> {
        let found = Catalog::open(self.target.cluster.as_ref(), cx.project)?.find(&self.target.name)?;
        if found.is_none() && self.target.new.is_some() {
            return Ok(());
        }
        let view = View::of(self.fitting(found.as_ref())?)?;
        rollback::failed_writes(&view, &self.options, &[])?;
        if self.is_overtaken(&view)? { Err(self.target.changed()) } else { Ok(()) }
    }

    fn apply(&self, cx: &DeedContext) -> Result<Problems> {
        let _lock = self.target.folder(cx.project).local().map(lock).transpose()?;
        let (mut catalog, found) = self.target.take(cx.project)?;
        let (table, mut warnings) = match self.fitting(found.as_ref()) {
            Ok(table) => (table, Problems::default()),
            Err(problems) => return Ok(problems),
        };
        table.store()?;
        for (index, write) in self.writes.iter().enumerate() {
            match self.write(write, table, &mut catalog, cx)? {
                given_up if index == 0 && given_up.has_errors() => return Ok(given_up),
                given_up => warnings.add(given_up),
            }
        }
        let partitions: Vec<_> = self.writes[0].commit.partitions().cloned().collect();
        sync(table, &self.target.name, self.target.table.comment.as_deref(), &partitions, &mut catalog)?;
        // The load stands whatever becomes of this, and the next one tries again.
        warnings.keep(upkeep::after_commit(table, &self.options, self.zone.parse().map_err(Problem::internal)?));
        Ok(warnings.map(|problem| {
            let cause = problem.to_string();
            Problem::because(codes::HUDI_UPKEEP_FAILED, cause).arg("name", &self.target.name).warning()
        }))
    }
}

//! The commit of a load by one statement on Spark. That marks the table's commit, so a second try can tell that the
//! first succeeded. Without the mark it cannot tell that the first has failed for good, so an append is never sent twice.

use std::time::Duration;

use samovar_hive::{Engine, Session};
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::sink::{Deed, DeedContext};
use samovar_step::spark::name;
use samovar_storage::Place;
use serde::{Deserialize, Serialize};

use super::load::Target;
use crate::catalog::{self, Catalog, Found};
use crate::codes;
use crate::table::Table;

/// Spark hands Hudi only the settings that start with its name. Iceberg for Spark 3.5 ignores it.
const MARK: &str = "hoodie.samovar.load";

#[derive(Serialize, Deserialize)]
pub struct SparkLoad {
    pub target: Target,
    /// As the statement expects it.
    pub table: Table,
    /// They change only the session.
    pub before: Vec<String>,
    /// `None` if there is nothing to change.
    pub statement: Option<String>,
    pub is_repeatable: bool,
    /// The folders of the first levels of a partition, as far as they are fixed.
    pub scope: String,
}

pub fn set(key: &str, value: &str) -> String {
    format!("set {}={}", name(key), name(value))
}

impl SparkLoad {
    fn mark(&self) -> String {
        self.target.holder.replace(' ', "")
    }

    fn find(&self, project: &Project) -> Result<Option<Found>> {
        Catalog::open(self.target.cluster.as_ref(), project)?.find(&self.target.name)
    }

    fn is_done(&self, found: Option<&Found>) -> Result<bool> {
        match found {
            Some(Found { hudi: Some(hudi), .. }) => hudi.has_commit(MARK, &self.mark()),
            Some(Found { iceberg: Some(iceberg), .. }) => Ok(iceberg.has_snapshot(MARK, &self.mark())),
            _ => Ok(false),
        }
    }

    fn session(&self) -> Result<Session> {
        let cluster = self.target.cluster.as_ref().ok_or_else(|| Problem::new(samovar_hive::codes::NEEDS_SPARK))?;
        let marking = [
            set("hoodie.datasource.write.commitmeta.key.prefix", MARK),
            set(MARK, &self.mark()),
            set(&format!("spark.sql.iceberg.snapshot-property.{MARK}"), &self.mark()),
        ];
        let mut session = cluster.session(Engine::Spark, &Default::default())?;
        self.before.iter().chain(&marking).try_for_each(|statement| session.execute(statement).map(drop))?;
        Ok(session)
    }

    /// Notes that the statement is sent, and keeps the lock of `catalog` until it has ended.
    fn send(&self, statement: &str, mut catalog: Option<Catalog>, notes: &Place) -> Result<()> {
        std::thread::scope(|scope| {
            let sending = scope.spawn(|| {
                let mut session = self.session()?;
                catalog::replace(notes, b"sent")?;
                session.execute(statement).map(drop)
            });
            while !sending.is_finished() {
                // The statement goes on whether or not the lock lasts.
                let kept = catalog.as_mut().and_then(Catalog::metastore).map(|metastore| metastore.keep_lock());
                catalog = catalog.filter(|_| kept.is_some_and(|kept| kept.is_ok()));
                std::thread::sleep(Duration::from_millis(50));
            }
            sending.join().map_err(|_| Problem::internal("a commit's thread was lost"))?
        })
    }
}

#[typetag::serde(name = "spark-load")]
impl Deed for SparkLoad {
    fn claims(&self, project: &Project) -> Vec<Place> {
        let scope = self.target.folder(project).join(&self.scope);
        vec![if self.is_repeatable { scope } else { scope.join(&self.mark()) }]
    }

    fn verify(&self, cx: &DeedContext) -> Result<()> {
        let found = match self.find(cx.project)? {
            None if self.target.new.is_some() => return self.session().map(drop),
            found => found.filter(|found| found.table.is_like(&self.table)).ok_or_else(|| self.target.changed())?,
        };
        // Spark would leave the files of an earlier partitioning.
        for (iceberg, replacing) in found.iceberg.iter().zip(&self.target.replacing) {
            iceberg.doomed(std::iter::empty(), replacing, cx.project)?;
        }
        let table = crate::remote::quoted(&crate::remote::listed(&found, &self.target.name));
        self.session()?.execute(&format!("select * from {table} limit 0")).map(drop)
    }

    fn apply(&self, cx: &DeedContext) -> Result<Problems> {
        let ((catalog, found), notes) = (self.target.take(cx.project)?, Place::from(cx.notes.clone()));
        let Some(statement) = &self.statement else { return Ok(Problems::default()) };
        if self.is_done(found.as_ref())? {
            return Ok(Problems::default());
        } else if !self.is_repeatable && notes.exists().map_err(|cause| notes.cannot_read(cause))? {
            return Ok(Problem::new(codes::SPARK_LOAD_UNKNOWN).arg("name", &self.target.name).into());
        }
        let Some(found) = found.filter(|found| found.table.is_like(&self.table)) else {
            return Ok(self.target.changed());
        };
        // Iceberg takes the same lock itself.
        let locking = Some(catalog).filter(|_| found.hudi.is_some());
        let Err(problems) = self.send(statement, locking, &notes) else { return Ok(Problems::default()) };
        if self.is_done(self.find(cx.project)?.as_ref())? {
            Ok(problems.map(Problem::warning))
        } else if problems.problems.iter().all(|problem| problem.code == samovar_hive::codes::HIVE_REFUSED) {
            Ok(problems)
        } else {
            Err(problems)
        }
    }
}

//! A planned load of a table: what comes before it, and what it would do.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::Schema;
use indexmap::IndexMap;
use samovar_hive::{Cluster, Engine};
use samovar_model::Result;
use samovar_model::project::Project;
use samovar_model::report::{Act, Intent};
use samovar_step::sink::{Batches, Deed, Prepared, Sink, WriteContext, Writer};
use samovar_step::target::{Effect, Part, Target};
use samovar_storage::Place;
use tokio_util::sync::CancellationToken;

use super::closing::Closing;
use super::encoding::Encoding;
use super::handover::{Handover, HandoverWriter};
use super::keeper::TableKeeper;
use super::load::{self, Replacing, Staged};
use super::output::Load;
use super::writer::TableWriter;
use crate::catalog::{self, Catalog, Found};
use crate::hudi::Loading;
use crate::table::{Format, Table, TableName};
use crate::{codes, ddl, partition, query};

#[derive(Clone)]
pub struct Level {
    pub key: String,
    pub source: Source,
}

#[derive(Clone)]
pub enum Source {
    /// An array of one value.
    Fixed(ArrayRef),
    Column(usize),
}

#[derive(Clone)]
pub enum Existence {
    There,
    /// The commit creates it.
    New(Table),
    /// The pre-SQL creates it, or else these statements do.
    Awaited(Vec<String>),
}

#[derive(Clone)]
pub struct TableSink {
    pub project: Project,
    pub cluster: Option<Cluster>,
    pub name: TableName,
    pub found: Found,
    pub existence: Existence,
    pub engine: Engine,
    /// Those of the files, which are the first of the rows.
    pub columns: Schema,
    pub levels: Vec<Level>,
    pub encoding: Encoding,
    pub load: Load,
    pub loading: Option<Loading>,
    /// Set if our own writer declines the table. The rows are then as that takes them.
    pub handover: Option<Handover>,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

/// The value of each level, as an array of one.
pub type Values = Vec<ArrayRef>;

impl TableSink {
    /// The partition that is made, or emptied, even by no rows.
    pub fn fixed_partition(&self) -> Option<Values> {
        self.levels
            .iter()
            .map(|level| if let Source::Fixed(value) = &level.source { Some(value.clone()) } else { None })
            .collect()
    }

    /// The rows, cut where their partition changes.
    pub fn runs(&self, rows: &RecordBatch) -> Result<Vec<(Values, RecordBatch)>> {
        let column = |level: &Level| {
            if let Source::Column(index) = level.source { Some(rows.column(index).clone()) } else { None }
        };
        let ranges = match self.levels.iter().filter_map(column).collect::<Vec<_>>().as_slice() {
            [] => std::iter::once(0..rows.num_rows()).collect(),
            keys => arrow::compute::partition(keys).map_err(samovar_step::codes::arrow)?.ranges(),
        };
        let run = |range: std::ops::Range<usize>| {
            // A copy, since a slice would keep its whole batch in memory.
            let first = arrow::array::UInt64Array::from(vec![range.start as u64]);
            let value = |level: &Level| match &level.source {
                Source::Fixed(value) => Ok(value.clone()),
                Source::Column(index) => {
                    arrow::compute::take(rows.column(*index), &first, None).map_err(samovar_step::codes::arrow)
                }
            };
            Ok((self.levels.iter().map(value).collect::<Result<_>>()?, rows.slice(range.start, range.len())))
        };
        ranges.into_iter().map(run).collect()
    }

    /// Below the table's folder.
    pub fn partition_name(&self, values: &Values) -> Result<String> {
        let folders = self.levels.iter().zip(values).map(|(level, value)| partition::folder(&level.key, value, 0));
        Ok(folders.collect::<Result<Vec<_>>>()?.join("/"))
    }

    pub fn replacing(&self, part: Part) -> Option<Replacing> {
        let spared = if let Part::Epoch { copy, .. } = part { Some(format!("-of{copy:08x}")) } else { None };
        let only_of = (self.load == Load::OverwriteOwn).then(|| self.name.clone());
        (![Load::Append, Load::Update].contains(&self.load) && part != Part::Replay)
            .then_some(Replacing { only_of, spared })
    }

    /// Starts the name of each file of a load. Names sort in the order of the loads.
    pub fn prefix(&self, part: Part) -> String {
        let (time, run) = (chrono::Utc::now().format("%Y%m%d%H%M%S%3f"), uuid::Uuid::new_v4().as_fields().0);
        let copy = if let Part::Epoch { copy, .. } = part { format!("-of{copy:08x}") } else { String::new() };
        format!("{}-{time}-{run:08x}{copy}", self.name.table)
    }

    pub fn target_of(&self, prefix: &str, staged: Vec<Staged>, replacing: Option<Replacing>) -> load::Target {
        let new = if let Existence::New(table) = &self.existence { Some(table) } else { None };
        load::Target {
            cluster: self.cluster.clone(),
            name: self.name.clone(),
            folder: self.cluster.as_ref().map(|_| self.found.folder.clone()),
            table: new.unwrap_or(&self.found.table).clone(),
            new: new.map(|_| self.engine),
            holder: format!("samovar {}", &prefix[self.name.table.len()..]),
            staged,
            replacing,
        }
    }

    /// Adds the deed that loads the table, and the post-SQL.
    pub fn prepared(&self, mut prepared: Prepared, deed: Arc<dyn Deed>, cx: &WriteContext) -> Prepared {
        prepared.deeds.push((cx.staging.clone(), deed));
        if let Some(cluster) = self.cluster.clone().filter(|_| !self.after.is_empty() && cx.part != Part::Replay) {
            prepared.deeds.push((cx.staging.clone(), Arc::new(Closing { cluster, statements: self.after.clone() })));
        }
        prepared
    }

    /// Fails if the statements that were to create the table have not.
    pub fn refuse_awaited(&self) -> Result<()> {
        let missing = || samovar_model::Problem::new(codes::NO_SUCH_TABLE).arg("name", &self.name).at("table");
        if let Existence::Awaited(_) = self.existence { Err(missing().into()) } else { Ok(()) }
    }

    /// For each of the partitions, the files that the load would remove.
    fn doomed(&self, partitions: &IndexMap<String, Values>, replacing: &Replacing) -> Result<Vec<Vec<String>>> {
        if self.handover.is_some() {
            return Ok(Vec::new());
        } else if let Some(iceberg) = &self.found.iceberg {
            return iceberg.doomed(partitions.values(), replacing, &self.project);
        } else if let Some(hudi) = &self.found.hudi {
            return hudi.doomed(partitions.values(), &self.project);
        }
        let (mut catalog, names) =
            (Catalog::open(self.cluster.as_ref(), &self.project)?, Vec::from_iter(partitions.keys().cloned()));
        let described = match self.existence {
            Existence::There => partition::described(&mut catalog, &self.name, &names)?,
            _ => vec![None; names.len()],
        };
        let doomed = |(name, described): (&String, Option<_>)| {
            let entries = catalog::visible(&load::folder_of(&catalog, &self.found.folder, name, described.as_ref())?)?;
            Ok(entries
                .iter()
                .filter(|old| replacing.removes(&old.place.name()))
                .map(|old| old.place.shown(&self.project))
                .collect())
        };
        names.iter().zip(described).map(doomed).collect()
    }
}

impl Sink for TableSink {
    /// A cluster's table is staged in its own folder, the only one that its writers can be sure to have.
    fn target(&self) -> Place {
        match (&self.loading, &self.cluster) {
            // Hudi's readers look into every other folder.
            (Some(_), _) => self.found.folder.join(".hoodie/.aux/rows"),
            (_, Some(_)) => self.found.folder.join("rows"),
            _ => self.found.folder.clone(),
        }
    }

    fn shares_target(&self) -> bool {
        self.loading.is_none()
    }

    fn table(&self) -> Option<Target> {
        let effect = match self.load {
            Load::Append if self.before.is_empty() => Effect::Adds,
            Load::Update if self.before.is_empty() => Effect::Merges,
            Load::Append | Load::Update => Effect::Unknown,
            _ => Effect::Replaces,
        };
        let catalog = self.cluster.as_ref().map_or("warehouse".to_owned(), Cluster::identity);
        let (project, cluster, name) = (self.project.clone(), self.cluster.clone(), self.name.clone());
        // Spark's commits carry no checkpoints.
        let keeper = ([Format::Hudi, Format::Iceberg].contains(&self.found.table.format) && self.handover.is_none())
            .then(|| Arc::new(TableKeeper { project, cluster, name }) as _);
        Some(Target { name: format!("{catalog} {}", self.name), effect, witness: None, keeper })
    }

    fn begin(&self, stop: &CancellationToken) -> Result<bool> {
        let ddl = if let Existence::Awaited(statements) = &self.existence { statements.as_slice() } else { &[] };
        let scripts = [(ddl, self.engine, "create/ddl"), (&self.before, Engine::Hive, "pre-sql")];
        let scripts: Vec<_> = scripts
            .into_iter()
            .filter(|(statements, ..)| !statements.is_empty())
            .zip(self.cluster.iter().cycle())
            .collect();
        for ((statements, engine, at), cluster) in &scripts {
            query::execute(cluster, *engine, statements, stop).map_err(|problems| problems.at(at))?;
        }
        Ok(!scripts.is_empty())
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        self.refuse_awaited()?;
        Ok(match &self.handover {
            Some(handover) => Box::new(HandoverWriter::new(handover.clone(), self.clone(), cx)?),
            None => Box::new(TableWriter::new(self.clone(), cx)?),
        })
    }

    fn rehearse(&self, rows: Batches, _: &Project) -> Result<Vec<Intent>> {
        let mut partitions = IndexMap::new();
        let mut note = |values: Values| self.partition_name(&values).map(|name| drop(partitions.insert(name, values)));
        self.fixed_partition().map_or(Ok(()), &mut note)?;
        for rows in rows {
            self.runs(&rows?)?.into_iter().try_for_each(|(values, _)| note(values))?;
        }
        let statements =
            |act, all: &[String]| all.iter().map(|statement| Intent::new(act, statement)).collect::<Vec<_>>();
        let mut intents = match &self.existence {
            Existence::There => Vec::new(),
            Existence::New(table) => vec![Intent::new(Act::Create, ddl::spell(&self.name, table, self.engine))],
            Existence::Awaited(ddl) => statements(Act::Create, ddl),
        };
        intents.extend(statements(Act::Sql, &self.before));
        let doomed = self.replacing(Part::Whole).map(|replacing| self.doomed(&partitions, &replacing)).transpose()?;
        let may_replace = doomed.is_some() && self.handover.is_some();
        for (name, files) in partitions.keys().zip(doomed.into_iter().flatten().chain(std::iter::repeat(Vec::new()))) {
            let act = if files.is_empty() && !may_replace { Act::Add } else { Act::Replace };
            intents.push(Intent { files, ..Intent::new(act, format!("{} {name}", self.name).trim_end()) });
        }
        intents.extend(statements(Act::Sql, &self.after));
        Ok(intents)
    }
}

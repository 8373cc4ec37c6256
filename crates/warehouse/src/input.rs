use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::SchemaRef;
use samovar_files::orc::Orc;
use samovar_files::parquet::Parquet;
use samovar_files::paths::Named;
use samovar_files::source::{FileFormat, FileSource, Part};
use samovar_files::spark::Clock;
use samovar_hive::Cluster;
use samovar_model::project::Project;
use samovar_model::template::Quoting;
use samovar_model::{Problem, Result, names};
use samovar_step::codes::UNKNOWN_COLUMN;
use samovar_step::source::{Chunks, ReadContext, Source};
use samovar_step::spark::{Remote, lacking};
use samovar_step::{Category, Plan, PlanContext, Step};
use samovar_storage::Place;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::catalog::{self, Catalog, Found, descriptor};
use crate::table::{Column, Format, Table, TableName};
use crate::{codes, partition, query, remote};

/// Hive's UNION leaves a table's files in folders.
const MAX_DEPTH: usize = 8;

/// Reads a Hive, Iceberg or Hudi table from its files, or runs a query on HiveServer2. A table's partition keys are its last fields.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct HiveInput {
    /// A name from `samovar.yaml`, or a `jdbc:hive2://` or `thrift://` URL. If unset, the project's own warehouse.
    #[schemars(extend("format" = "hive-connection"))]
    connection: Option<String>,
    /// As `database.table`.
    #[schemars(extend("format" = "table"))]
    table: Option<String>,
    /// Reads only the partitions that have these values, as in `dt=${bizdate}`. If unset, reads all.
    #[serde(default)]
    #[schemars(extend("x-template" = true))]
    partition: String,
    /// Instead of a table, a query for HiveServer2, after any `set` statements. It also reads views and transactional tables.
    sql: Option<query::Hql>,
    /// Cuts timestamps down to microseconds. Without it, one with more digits makes a bad row.
    #[serde(default)]
    cut_nanoseconds: bool,
}

/// A partition, or a whole table that has none.
#[derive(Clone)]
struct Folder {
    /// Below the table's, as the metastore names it.
    name: String,
    values: Vec<ArrayRef>,
}

impl Step for HiveInput {
    const TYPE: &str = "hive-input";
    const TITLE: &str = "Hive input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["Hadoop file input", "warehouse", "Iceberg", "Hudi", "Hive输入", "数仓"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let table = match (&self.table, &self.sql) {
            (Some(table), None) => table,
            (None, Some(sql)) if self.partition.is_empty() => {
                return query::plan(self.connection.as_deref(), sql, self.cut_nanoseconds, cx);
            }
            (None, None) => {
                return Err(Problem::new(samovar_model::codes::MISSING_SETTING)
                    .arg("name", "table")
                    .at("table")
                    .into());
            }
            _ => return Err(Problem::new(codes::TABLE_OR_QUERY).at("sql").into()),
        };
        let mut catalog = Catalog::of(self.connection.as_deref(), cx.project, cx.parameters)?;
        let name = catalog.name(table).map_err(|problems| problems.at("table"))?;
        let found = catalog
            .find(&name)
            .and_then(|found| found.ok_or_else(|| catalog.unknown(codes::NO_SUCH_TABLE, &name).into()));
        let found = found.map_err(|problems| problems.at("table"))?;
        let comments = found
            .table
            .all_columns()
            .filter_map(|column| Some((column.name().to_lowercase(), column.comment.clone()?)));
        cx.comments.lock().extend(comments);

        let wanted = self.wanted(&found.table, cx).map_err(|problems| problems.at("partition"))?;
        let is_pruned = wanted.iter().any(Option::is_some);
        let mut files: Option<Arc<TableSource>> = None;
        let (source, is_empty): (Arc<dyn Source>, _) = match (&found.iceberg, &found.hudi) {
            (_, Some(hudi)) => {
                let source = hudi.source(&found.table, &wanted, cx.project)?;
                let is_empty = is_pruned && source.is_empty()?;
                (Arc::new(source), is_empty)
            }
            (Some(iceberg), _) => {
                let source = iceberg.source(found.table.partitions.iter().zip(wanted.clone()), cx.project)?;
                let is_empty = is_pruned && source.is_empty()?;
                (Arc::new(source), is_empty)
            }
            (None, None) => {
                let folders = folders(&mut catalog, &name, &found, &wanted, cx)?;
                let (cluster, project, is_empty) = (catalog.cluster().cloned(), cx.project.clone(), folders.is_empty());
                let (name, found, cut_nanoseconds) = (name.clone(), found.clone(), self.cut_nanoseconds);
                let source = Arc::new(TableSource { name, found, folders, cluster, project, cut_nanoseconds });
                (files.insert(source).clone(), is_empty)
            }
        };
        // A partition that has not arrived must not pass for an empty one.
        if is_empty && is_pruned {
            let partition = cx.parameters.fill(&self.partition, Quoting::Text)?;
            return Err(Problem::new(codes::NO_SUCH_PARTITION).arg("partition", partition).at("partition").into());
        }
        cx.for_spark(|spark, word| {
            remote::reach(catalog.cluster(), spark)?;
            let of_files = files.map(|files| files.for_spark(word)).transpose()?.flatten();
            of_files
                .map_or_else(|| remote::table((&name, &found), &wanted, &source.schema(), Clock::new(spark, cx)), Ok)
        });
        Ok(Plan::Source(source))
    }
}

impl HiveInput {
    /// For each of the table's partition keys, the value that it must have.
    fn wanted(&self, table: &Table, cx: &PlanContext) -> Result<Vec<Option<ArrayRef>>> {
        let mut wanted = vec![None; table.partitions.len()];
        for key in partition::parse(&self.partition, cx)? {
            let index = names::find(&key.name, table.partitions.iter().map(Column::name), UNKNOWN_COLUMN)?;
            wanted[index] =
                key.value.map(|value| partition::typed(Some(&value), &table.partitions[index], cx)).transpose()?;
        }
        Ok(wanted)
    }
}

/// The partitions that have the `wanted` values.
fn folders(
    catalog: &mut Catalog,
    name: &TableName,
    found: &Found,
    wanted: &[Option<ArrayRef>],
    cx: &PlanContext,
) -> Result<Vec<Folder>> {
    let keys = &found.table.partitions;
    let below = |Folder { name: above, values }: &Folder, child: &str| {
        let (key, name) = (&keys[values.len()], [above.as_str(), child].join("/").trim_start_matches('/').to_owned());
        let stray = || Problem::new(codes::STRAY_FILE).arg("path", found.folder.join(&name).shown(cx.project));
        let value = partition::typed(partition::value_of(child, key.name()).ok_or_else(stray)?.as_deref(), key, cx)?;
        let is_wanted = wanted[values.len()].as_ref().is_none_or(|wanted| *wanted == value.clone());
        Ok::<_, samovar_model::Problems>(
            is_wanted.then(|| Folder { name, values: values.iter().cloned().chain([value]).collect() }),
        )
    };
    let whole = Folder { name: String::new(), values: Vec::new() };
    if let Some(metastore) = catalog.metastore().filter(|_| !keys.is_empty()) {
        let descend = |name: String| {
            let step = |folder: Option<Folder>, child| folder.map_or(Ok(None), |folder| below(&folder, child));
            name.split('/').take(keys.len()).try_fold(Some(whole.clone()), step).transpose()
        };
        return metastore.partition_names(&name.database, &name.table)?.into_iter().filter_map(descend).collect();
    }
    let mut folders = vec![whole];
    for _ in keys {
        for folder in std::mem::take(&mut folders) {
            for child in catalog::visible(&found.folder.join(&folder.name))? {
                if !child.stat.is_folder {
                    return Err(Problem::new(codes::STRAY_FILE).arg("path", child.place.shown(cx.project)).into());
                }
                folders.extend(below(&folder, &child.place.name())?);
            }
        }
    }
    Ok(folders)
}

/// Its files are listed only when it is read, so that checking a large table is quick.
struct TableSource {
    name: TableName,
    found: Found,
    folders: Vec<Folder>,
    cluster: Option<Cluster>,
    project: Project,
    cut_nanoseconds: bool,
}

impl TableSource {
    fn files(&self, parts: Vec<Part>) -> FileSource {
        FileSource {
            columns: self.found.table.all_columns().map(|column| column.field.clone()).collect(),
            parts,
            wildcard: Default::default(),
            cut_nanoseconds: self.cut_nanoseconds,
            zone: self.cluster.as_ref().map_or(self.project.zone, Cluster::zone),
            is_of_cluster: self.cluster.is_some(),
        }
    }

    fn list(&self, folder: &Place, depth: usize, add: &mut impl FnMut(Named)) -> Result<()> {
        for entry in catalog::visible(folder)? {
            match entry.stat {
                stat if stat.is_folder && depth < MAX_DEPTH => self.list(&entry.place, depth + 1, add)?,
                // Hive leaves empty files for empty results.
                stat if stat.bytes == 0 && self.cluster.is_some() => {}
                _ => add(Named::new(entry.place, &self.project)),
            }
        }
        Ok(())
    }

    /// Visits each partition with its place and its own definition.
    fn visit(&self, mut visit: impl FnMut(&Folder, &Place, &Table) -> Result<()>) -> Result<()> {
        let mut catalog = Catalog::open(self.cluster.as_ref(), &self.project)?;
        for folders in self.folders.chunks(partition::BATCH) {
            let names: Vec<_> = folders.iter().map(|folder| folder.name.clone()).collect();
            for (folder, described) in folders.iter().zip(partition::described(&mut catalog, &self.name, &names)?) {
                // A partition has a location and a format of its own.
                let (place, own) = match (described, &self.found.described) {
                    (Some(partition), Some(table)) => {
                        let storage = partition.at(descriptor::PARTITION_STORAGE);
                        (catalog.place(&storage.text(descriptor::LOCATION))?, Some(descriptor::table(table, storage)?))
                    }
                    (None, Some(_)) if !folder.name.is_empty() => {
                        return Err(Problem::new(codes::NO_SUCH_PARTITION).arg("partition", &folder.name).into());
                    }
                    _ => (self.found.folder.join(&folder.name), None),
                };
                visit(folder, &place, own.as_ref().unwrap_or(&self.found.table))?;
            }
        }
        Ok(())
    }

    /// `None` if Spark can read it through its catalog. That leaves out the files in subfolders, and takes every partition
    /// to have the table's format.
    fn for_spark(&self, word: &str) -> Result<Option<Remote>> {
        let (format, mut parts) = (self.found.table.format, Vec::new());
        self.visit(|folder, place, own| {
            let mut files = Vec::new();
            self.list(place, 0, &mut |file| files.push(file))?;
            let is_flat =
                files.iter().all(|file| file.place.parent().is_some_and(|own| own.identity() == place.identity()));
            if own.format != format || (format != Format::Text && !is_flat) {
                return Err(lacking(place).into());
            } else if format == Format::Text && !files.is_empty() {
                parts.push(remote::TextPart { files, layout: own.text.clone(), values: folder.values.clone() });
            }
            samovar_files::spark::reach(place)
        })?;
        (!parts.is_empty()).then(|| remote::text_table(&self.found.table, &parts, word)).transpose()
    }
}

impl Source for TableSource {
    fn schema(&self) -> SchemaRef {
        self.files(Vec::new()).schema()
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let mut parts = Vec::new();
        self.visit(|folder, place, table| {
            let format: Arc<dyn FileFormat> = match table.format {
                Format::Orc => Arc::new(Orc),
                Format::Text => Arc::new(table.text.clone()),
                Format::Parquet | Format::Iceberg | Format::Hudi => Arc::new(Parquet),
            };
            self.list(place, 0, &mut |file| {
                parts.push(Part { file, format: format.clone(), constants: folder.values.clone() })
            })
        })?;
        Arc::new(self.files(parts)).read(cx)
    }
}

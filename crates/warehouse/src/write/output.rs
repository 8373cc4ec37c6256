use std::sync::Arc;

use arrow::datatypes::DataType;
use indexmap::IndexMap;
use samovar_files::spark::Clock;
use samovar_hive::{Cluster, Engine, script};
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::convert::{Conversion, Rules};
use samovar_step::mapping::{self, Mapping};
use samovar_step::spark::{Remote, lacking};
use samovar_step::{Category, Plan, PlanContext, Rows, Step, declared, types};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arrange::{Mapped, arranged, staged};
use super::create::{self, Create};
use super::encoding::{Encoding, Tuning};
use super::handover;
use super::remote::RemoteSink;
use super::sink::{Existence, Source, TableSink};
use crate::catalog::{Catalog, Found};
use crate::codes;
use crate::ddl::{self, Creation};
use crate::hudi::Index;
use crate::partition::{self, Key};
use crate::query::Hql;
use crate::table::{Column, Compression, Table, TableName};
use crate::text::TextSettings;

/// Writes to a Hive, Iceberg or Hudi table, on a cluster or in the project's warehouse. The table changes only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(extend("x-initial" = { "create": { "format": "parquet" } }))]
pub struct HiveOutput {
    /// A name from `samovar.yaml`, or a `jdbc:hive2://` or `thrift://` URL. If unset, the project's own warehouse.
    #[schemars(extend("format" = "hive-connection"))]
    connection: Option<String>,
    /// As `database.table`.
    #[schemars(extend("format" = "table"))]
    table: String,
    /// Each partition key, as in `dt=${bizdate}, city`. A key without a value takes each row's, from the field of that name.
    #[serde(default)]
    #[schemars(extend("x-template" = true))]
    partition: String,
    /// Creates the table if it is missing.
    pub(super) create: Option<Create>,
    /// What happens to the rows that are there.
    #[serde(default)]
    #[schemars(extend("default" = "append"))]
    pub(super) load: Load,
    /// For Hudi, where an update looks for a key. If unset, bloom.
    pub(super) index: Option<Index>,
    /// For Hudi, whether an append or an overwrite only writes new files, and fills no small ones. If unset, it does, except in epochs.
    pub(super) bulk_insert: Option<bool>,
    /// Which field fills each column: `by-name`, `by-position`, or a map of `column: field`, whose other columns go by name. A value that its column would change makes a bad row.
    #[serde(default)]
    mapping: Mapping,
    /// How this load's files are compressed. If unset, as the table says.
    pub(super) compression: Option<Compression>,
    /// For a text table.
    text: Option<TextSettings>,
    /// Statements for HiveServer2, before the first row is read. They may create the table. Nothing undoes them.
    #[serde(default)]
    pre_sql: Vec<Hql>,
    /// Statements for HiveServer2, once the load is committed.
    #[serde(default)]
    post_sql: Vec<Hql>,
    /// Such as `hive.exec.orc.default.buffer.size`, `dfs.replication` or `hoodie.parquet.max.file.size`. One that has no effect gets a warning.
    #[serde(default)]
    pub(super) hadoop_parameters: IndexMap<String, String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Load {
    /// They stay.
    #[default]
    Append,
    /// Those of the table or the fixed partition are replaced; with dynamic partitions, only where new rows arrive.
    Overwrite,
    /// As overwrite, but only in the files that start with the table's name, as those of integration tasks do.
    OverwriteOwn,
    /// For Hudi: a row replaces the one that has its key, and is added if there is none.
    Update,
}

impl Step for HiveOutput {
    const TYPE: &str = "hive-output";
    const TITLE: &str = "Hive output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] =
        &["Hadoop file output", "warehouse", "Iceberg", "Hudi", "upsert", "Hive输出", "数仓", "入仓"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, at_table) = (cx.input(0)?, |problems: Problems| problems.at("table"));
        let mut catalog = Catalog::of(self.connection.as_deref(), cx.project, cx.parameters)?;
        let (name, cluster) = (catalog.name(&self.table).map_err(at_table)?, catalog.cluster().cloned());
        let keys = partition::parse(&self.partition, cx)?;
        let mut fixed = keys.iter().filter(|key| key.value.is_some());
        if let Some(key) = fixed.find(|key| input.find(&key.name).is_ok() && matches!(self.mapping, Mapping::ByName)) {
            return Err(Problem::new(codes::PARTITION_HIDES_FIELD).arg("name", &key.name).at("partition").into());
        }
        let has_server = cluster.as_ref().is_some_and(Cluster::has_server);
        let [before, after] = [(&self.pre_sql, "pre-sql"), (&self.post_sql, "post-sql")].map(|(scripts, at)| {
            let statements = Problems::gather(scripts.iter().map(|script| script::filled(&script.0, cx.parameters)));
            let refused =
                (!scripts.is_empty() && !has_server).then(|| Problem::new(samovar_hive::codes::NEEDS_HIVESERVER));
            refused
                .map_or(statements, |problem| Err(problem.into()))
                .map(|all| all.concat())
                .map_err(|problems| problems.at(at))
        });
        let (before, after, text) = (before?, after?, &self.text.clone().unwrap_or_default());
        let (mut found, existence) = self.target(&mut catalog, &name, &input, &keys, &before, cx).map_err(at_table)?;
        let is_declined = self.is_declined(&found, &existence, cluster.as_ref()).map_err(at_table)?;

        let (compression, parameters) = (self.compression, &self.hadoop_parameters);
        let (zone, is_on_hdfs) = (cluster.as_ref().map(Cluster::zone), found.folder.is_on_hdfs());
        let (mut loading, heeded) = self.loading(&found, zone.unwrap_or(cx.project.zone), cx)?;
        let is_heeded = &|key: &str| heeded.contains(&key) || (is_declined && Self::is_for_spark(key));
        let (encoding, of_storage) =
            Encoding::new(&found.table, Tuning { compression, text, parameters, zone, is_on_hdfs, is_heeded }, cx)?;
        let has_storage_settings = !of_storage.is_empty();
        found.folder = found.folder.with_properties(of_storage);
        let mapped = self.mapped(&input, &found, &keys, zone.unwrap_or(cx.project.zone), cx)?;
        let whole = mapped.with_fixed(&found.table)?;
        let columns = Vec::from_iter(whole.iter().map(|(column, _)| *column));
        let handover = self.handover((&found, loading.as_ref()), (columns, &mapped.fixed), is_heeded, cx);
        let (rows, columns, levels) = match is_declined {
            true => staged(input.clone(), &found.table, &whole, &handover.clone()?)?,
            false => arranged(input.clone(), (&found, loading.as_mut()), &mapped, &encoding)?,
        };
        // With its rows together, each partition is one file, and one is open at a time however many there are.
        let clustered_by =
            levels.iter().filter_map(|level| if let Source::Column(index) = level.source { Some(index) } else { None });
        let (clustered_by, engine) = (
            clustered_by.filter(|_| loading.is_none() && !is_declined).collect(),
            self.create.as_ref().map_or(Engine::Hive, |create| create.engine),
        );
        let (project, load) = (cx.project.clone(), self.load);
        let sink = TableSink {
            project,
            cluster,
            name,
            found: found.clone(),
            existence,
            engine,
            columns,
            levels,
            encoding,
            load,
            loading,
            handover: handover.clone().ok().filter(|_| is_declined),
            before,
            after,
        };
        cx.for_spark(|spark, _| {
            crate::remote::reach(sink.cluster.as_ref(), spark)?;
            (!has_storage_settings).then_some(()).ok_or_else(|| lacking("dfs.*").at("hadoop-parameters"))?;
            let handover = handover::suits(&found).then_some(handover).transpose()?;
            let values = if handover.is_some() { &whole } else { &mapped.values };
            let rows = input
                .project(values.iter().map(|(column, value)| (column.name().to_owned(), value.clone())).collect())?;
            Ok(Remote::Writing {
                rows,
                sink: Arc::new(RemoteSink::new(sink.clone(), handover, Clock::new(spark, cx))?),
            })
        });
        Ok(Plan::Sink { rows, clustered_by, sink: Arc::new(sink) })
    }
}

impl HiveOutput {
    /// The table as it is, or as it will be.
    fn target(
        &self,
        catalog: &mut Catalog,
        name: &TableName,
        input: &Rows,
        keys: &[Key],
        before: &[String],
        cx: &PlanContext,
    ) -> Result<(Found, Existence)> {
        let (usual, text, is_on_cluster) =
            (Create::default(), self.text.clone().unwrap_or_default(), catalog.cluster().is_some());
        let create = self.create.as_ref().unwrap_or(&usual);
        let from_fields = create.table(input, (&self.mapping, &text, &self.hadoop_parameters), keys, is_on_cluster, cx);
        if let (Ok(table), Some(_)) = (&from_fields, &self.create) {
            cx.propose("create/ddl", &ddl::spell(name, table, create.engine));
        }
        if let Some(found) = catalog.find(name)? {
            return Ok((found, Existence::There));
        }
        let at_ddl = |problems: Problems| problems.at("create/ddl");
        let own = create.ddl.as_ref().map(|ddl| script::filled(&ddl.0, cx.parameters)).transpose().map_err(at_ddl)?;
        let is_of_table = |creation: &Creation| catalog.name(&creation.name).is_ok_and(|created| created == *name);
        let creation = |statements| {
            <[String]>::iter(statements).filter_map(|statement| Creation::of(statement)).rfind(is_of_table)
        };
        let (by_pre_sql, by_ddl) = (creation(before), own.as_deref().and_then(creation));
        if own.is_some() && by_ddl.is_none() {
            return Err(Problem::new(codes::DDL_OF_OTHER_TABLE).arg("name", name).at("create/ddl").into());
        }
        let existence = Existence::Awaited(own.clone().filter(|_| by_pre_sql.is_none()).unwrap_or_default());
        if let Some(mut creation) =
            by_pre_sql.or(by_ddl.filter(|creation| creation.is_run_by(catalog.cluster(), create.engine)))
        {
            // The server will make it, and the step is then planned again. Until then it is checked against a guess.
            let like = creation.like().map(|other| catalog.find(&catalog.name(&other)?)).transpose()?.flatten();
            let table = like.map(|found| found.table).or_else(|| creation.table().ok()).map_or(from_fields, Ok)?;
            return Ok((catalog.planned(name, table)?, existence));
        }
        self.create.as_ref().ok_or_else(|| catalog.unknown(codes::TABLE_NOT_CREATED, name))?;
        let table = own.map_or(from_fields, |statements| create::defined(&statements).map_err(at_ddl))?;
        let found = catalog.planned(name, table.clone())?;
        // Another run may just have created it.
        match catalog.refuse_used_folder(&found.folder) {
            Ok(()) => Ok((found, Existence::New(table))),
            Err(problems) => catalog.find(name)?.map(|found| (found, Existence::There)).ok_or(problems),
        }
    }

    fn mapped<'a>(
        &self,
        input: &Rows,
        found: &'a Found,
        keys: &[Key],
        zone: chrono_tz::Tz,
        cx: &PlanContext,
    ) -> Result<Mapped<'a>> {
        let table = &found.table;
        let fixed = fixed_values(table, keys, found.iceberg.is_some() || found.hudi.is_some(), cx)
            .map_err(|problems| problems.at("partition"))?;
        let dynamic = table.partitions.iter().zip(&fixed).filter(|(_, value)| value.is_none()).map(|(key, _)| key);
        let filled: Vec<_> = table.columns.iter().chain(dynamic).collect();
        let targets = filled.iter().map(|column| mapping::Column {
            name: column.name(),
            declared: column.declared(),
            holds: Some(declared::plain(column.field.data_type())),
            is_required: found
                .hudi
                .as_ref()
                .is_none_or(|hudi| hudi.needs(column.name()) || !column.field.is_nullable()),
        });
        let fields =
            self.mapping.fields_for(input, &Vec::from_iter(targets), filled.len() - table.columns.len(), cx)?;
        let converted = |(column, field): (&'a Column, usize)| {
            let (from, kind) = (input.field(field).data_type(), declared::plain(column.field.data_type()));
            let is_time = |kind: &DataType| matches!(kind, DataType::Timestamp(..));
            let value = match is_time(from) && is_time(&kind) && (kind == types::TIMESTAMP || found.hudi.is_some()) {
                true => Conversion::new(kind, Rules::Exact, zone).expr(input.column(field), from)?,
                false => cx.convert(input, field, &kind.into(), "mapping")?,
            };
            if declared::any(&column.field, &|field| declared::limit(field).is_some()) {
                let problem = Problem::new(samovar_step::codes::MAY_NOT_FIT)
                    .arg("from", types::name(from))
                    .arg("type", column.declared());
                cx.warn(problem.field(input.field(field).name()).at("mapping"));
            }
            Ok((column, value))
        };
        let mapped = filled.into_iter().zip(fields).filter_map(|(column, field)| Some((column, field?)));
        Ok(Mapped { values: Problems::gather(mapped.map(converted))?, fixed })
    }
}

/// For each of the table's keys its value, or `None` where each row has its own. Those of an Iceberg or a Hudi table are
/// columns like any other, and need not be named.
fn fixed_values(
    table: &Table,
    keys: &[Key],
    are_columns: bool,
    cx: &PlanContext,
) -> Result<Vec<Option<arrow::array::ArrayRef>>> {
    let given: Vec<_> =
        table.partitions.iter().map(|column| keys.iter().find(|key| names::same(&key.name, column.name()))).collect();
    if given.iter().flatten().count() != keys.len() || (!are_columns && keys.len() != given.len()) {
        let (known, given) = (
            names::list(table.partitions.iter().map(Column::name)),
            names::list(keys.iter().map(|key| key.name.as_str())),
        );
        return Err(Problem::new(codes::OTHER_PARTITION_KEYS).arg("known", known).arg("given", given).into());
    }
    let value = |(key, column): (Option<&Key>, &Column)| {
        let value = key
            .and_then(|key| key.value.as_deref())
            .map(|value| partition::typed(Some(value), column, cx))
            .transpose()?;
        value.iter().try_for_each(|value| partition::folder(column.name(), value, 0).map(drop)).map(|()| value)
    };
    given.into_iter().zip(&table.partitions).map(value).collect()
}

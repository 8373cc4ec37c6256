//! `hive-input` in a run on Spark.

use arrow::array::ArrayRef;
use arrow::datatypes::Schema;
use samovar_files::paths::Named;
use samovar_files::spark::{Clock, literal, view_of_lines};
use samovar_hive::{Cluster, Engine};
use samovar_model::{Problem, Result};
use samovar_step::spark::{Reading, Remote, Spark, lacking, name, type_name};
use samovar_step::{PlanContext, declared, types};

use crate::catalog::{Catalog, Found};
use crate::table::{Column, Format, Table, TableName};
use crate::text::Layout;
use crate::{codes, query};

/// Each needs a view of its own.
const MAX_TEXT_PARTITIONS: usize = 400;

/// Fails for a table that is not of the run's cluster.
pub fn reach(cluster: Option<&Cluster>, spark: &Spark) -> Result<()> {
    let identity = cluster.map_or("warehouse".to_owned(), Cluster::identity);
    let elsewhere = || Problem::new(samovar_step::codes::NOT_ON_CLUSTER).arg("name", &identity).into();
    if identity == spark.identity { Ok(()) } else { Err(elsewhere()) }
}

/// The name that the metastore lists the table under, which for Hudi may be another than the `given`.
pub fn listed(found: &Found, given: &TableName) -> TableName {
    let listed = found.described.as_ref().map(|own| TableName { database: own.text(2), table: own.text(1) });
    listed.unwrap_or_else(|| given.clone())
}

pub fn quoted(table: &TableName) -> String {
    format!("{}.{}", name(&table.database), name(&table.table))
}

/// The condition that each of the `keys` has its value, if it is given one.
pub fn condition(keys: &[Column], values: &[Option<ArrayRef>]) -> Result<String> {
    let given = keys.iter().zip(values).filter_map(|(key, value)| Some((key, value.as_ref()?)));
    let tests = given.map(|(key, value)| Ok(format!("{} <=> {}", name(key.name()), literal(value)?)));
    let tests = tests.collect::<Result<Vec<_>>>()?;
    Ok(if tests.is_empty() { "true".to_owned() } else { tests.join(" and ") })
}

/// The partitions that have the `wanted` values, through Spark's catalog and with the fields of `schema`.
pub fn table(
    (given, found): (&TableName, &Found),
    wanted: &[Option<ArrayRef>],
    schema: &Schema,
    clock: Clock,
) -> Result<Remote> {
    let (table, listed) = (&found.table, listed(found, given));
    if found.hudi.as_ref().is_some_and(|hudi| hudi.is_read_optimized) && listed != *given {
        return Err(lacking(given).into());
    }
    found.iceberg.iter().try_for_each(|iceberg| iceberg.refuse_foreign_types())?;
    let value = |field: &arrow::datatypes::FieldRef| {
        let (own, kind) = (name(field.name()), field.data_type());
        let stored = table.columns.iter().find(|column| column.name() == field.name());
        match (table.format, stored) {
            (Format::Iceberg | Format::Hudi, _) => Ok(format!("cast({own} as {})", type_name(kind)?)),
            (_, Some(column)) => clock.read(&own, &column.field),
            // A key is text, which the session's zone reads.
            (_, None) => Clock { cluster: clock.session, ..clock }.read(&own, field),
        }
    };
    let values = schema.fields().iter().map(value).collect::<Result<Vec<_>>>()?.join(", ");
    let query = format!("select {values} from {} where {}", quoted(&listed), condition(&table.partitions, wanted)?);
    Ok(Remote::Reading(Reading { before: Vec::new(), query }))
}

/// The files of one partition of a text table.
pub struct TextPart {
    pub files: Vec<Named>,
    pub layout: Layout,
    pub values: Vec<ArrayRef>,
}

/// A text table from its files, since through the catalog a malformed value would be NULL.
pub fn text_table(table: &Table, parts: &[TextPart], word: &str) -> Result<Remote> {
    if parts.len() > MAX_TEXT_PARTITIONS {
        return Err(Problem::new(codes::SPARK_TEXT_PARTITIONS).arg("limit", MAX_TEXT_PARTITIONS).into());
    }
    let (mut before, mut queries) = (Vec::new(), Vec::new());
    for (index, TextPart { files, layout, values }) in parts.iter().enumerate() {
        let (view, keys) = (format!("{word}_{index}"), values.iter().map(literal).collect::<Result<_>>()?);
        before.push(view_of_lines(&view, files)?.into());
        queries.push(layout.query_for_spark(&view, &table.columns, keys)?);
    }
    Ok(Remote::Reading(Reading { before, query: queries.join(" union all ") }))
}

/// A query to which HiveServer2 gives `schema`. Spark must give it the same types, and be able to read its tables.
pub fn query(
    cluster: &Cluster,
    statements: &[String],
    schema: &Schema,
    spark: &Spark,
    cx: &PlanContext,
) -> Result<Remote> {
    reach(Some(cluster), spark)?;
    // The others would change the session of the whole run.
    let [sql] = statements else { return Err(lacking(&statements[0]).into()) };
    let mut session = cluster.session(Engine::Spark, &Default::default())?;
    let described = query::column(&mut session, &format!("describe query {sql}"), 1)?;
    if described.len() != schema.fields().len() {
        return Err(lacking(sql).into());
    }
    let mut values = Vec::new();
    for (index, (field, kind)) in schema.fields().iter().zip(&described).enumerate() {
        let has_two_zones = *field.data_type() == types::TIMESTAMP && spark.zone != cx.project.zone;
        if has_two_zones || declared::parse("", kind).is_none_or(|own| own.data_type() != field.data_type()) {
            return Err(lacking(types::name(field.data_type())).field(field.name()).into());
        }
        values.push(format!("cast(c{index} as {})", type_name(field.data_type())?));
    }
    // Spark finds no rows in a transactional table, and says nothing.
    let plan = query::column(&mut session, &format!("explain extended {sql}"), 0)?.concat().replace('`', "");
    let is_end = |sign: char| !sign.is_alphanumeric() && !"._".contains(sign);
    let tables = plan.split("spark_catalog.").skip(1).filter_map(|rest| rest.split(is_end).next());
    let mut catalog = Catalog::open(Some(cluster), cx.project)?;
    for table in std::collections::BTreeSet::from_iter(tables) {
        let found = catalog.name(table).and_then(|table| catalog.find(&table));
        if found.is_err_and(|problems| problems.into_first().code == codes::TRANSACTIONAL_TABLE) {
            return Err(lacking(format!("{table}: transactional")).into());
        }
    }
    let columns = Vec::from_iter((0..values.len()).map(|index| format!("c{index}"))).join(", ");
    let query = format!("select {} from (\n{sql}\n) q({columns})", values.join(", "));
    Ok(Remote::Reading(Reading { before: Vec::new(), query }))
}

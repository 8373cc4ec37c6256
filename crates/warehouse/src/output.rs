use std::sync::Arc;

use arrow::datatypes::DataType;
use samovar_files::parquet::Compression;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::mapping::Mapping;
use samovar_step::types::{self, FieldType};
use samovar_step::{Category, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::catalog::{self, Column, Format, Table, TableName};
use crate::codes;
use crate::partition::{self, Key};
use crate::writer::{Level, TableSink};

/// Writes to a Hive table of the project's warehouse. The table changes only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-initial" = { "create": { "format": "parquet" } }))]
pub struct HiveOutput {
    /// As `database.table`.
    #[schemars(extend("format" = "table"))]
    table: String,
    /// Creates the table from the incoming fields if it is missing.
    create: Option<Create>,
    /// Each partition key, as in `dt=${bizdate}, city`. A key without a value takes each row's, from the field of that name.
    #[serde(default)]
    #[schemars(extend("x-template" = true))]
    partition: String,
    /// What happens to the rows that are there.
    #[serde(default)]
    #[schemars(extend("default" = "append"))]
    load: Load,
    /// Which field fills each column: `by-name`, `by-position`, or a map of `column: field`, whose other columns go by name. A value that its column would change makes a bad row.
    #[serde(default)]
    mapping: Mapping,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Create {
    /// The format of the table's files.
    #[serde(default)]
    format: Format,
    /// How they are compressed.
    #[serde(default)]
    compression: Compression,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Load {
    /// They stay.
    #[default]
    Append,
    /// Those of the table or the fixed partition are replaced; with dynamic partitions, only where new rows arrive.
    Overwrite,
}

impl Step for HiveOutput {
    const TYPE: &str = "hive-output";
    const TITLE: &str = "Hive output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["Hadoop file output", "warehouse", "Hive输出", "数仓", "入仓"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let name = TableName::parse(&self.table).map_err(|problems| problems.at("table"))?;
        let keys = partition::parse(&self.partition, cx)?;
        let mut fixed = keys.iter().filter(|key| key.value.is_some());
        if let Some(key) = fixed.find(|key| input.find(&key.name).is_ok() && matches!(self.mapping, Mapping::ByName)) {
            return Err(Problem::new(codes::PARTITION_HIDES_FIELD).arg("name", &key.name).at("partition").into());
        }
        let (table, is_new) = match Table::read(&name, cx.project)? {
            Some(table) => (table, false),
            None => (self.new_table(&name, &input, &keys, cx).map_err(|problems| problems.at("table"))?, true),
        };

        let levels = levels(&table, &keys, cx).map_err(|problems| problems.at("partition"))?;
        let dynamic = table
            .partitions
            .iter()
            .zip(&levels)
            .filter(|(_, level)| matches!(level, Level::Dynamic { .. }))
            .map(|(key, _)| key);
        let columns: Vec<_> = table.columns.iter().chain(dynamic).collect();
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        let fields = self.mapping.fields_for(&input, &names, columns.len() - table.columns.len(), cx)?;
        let converted = |(column, field): (&&Column, usize)| {
            Ok((column.name.clone(), cx.convert(&input, field, &column.kind.0.clone().into(), "mapping")?))
        };
        let rows = input.clone().project(Problems::gather(columns.iter().zip(fields).map(converted))?)?;

        // With its rows together, each partition is one file, and one is open at a time however many there are.
        let clustered_by = (table.columns.len()..columns.len()).collect();
        let sink = TableSink {
            folder: name.folder(cx.project),
            definition: is_new.then(|| name.definition_file(cx.project)),
            name,
            table,
            levels,
            overwrite: self.load == Load::Overwrite,
        };
        Ok(Plan::Sink { rows, clustered_by, sink: Arc::new(sink) })
    }
}

impl HiveOutput {
    fn new_table(&self, name: &TableName, input: &Rows, keys: &[Key], cx: &PlanContext) -> Result<Table> {
        let create = self.create.as_ref().ok_or_else(|| name.unknown(codes::TABLE_NOT_CREATED, cx.project))?;
        let folder = name.folder(cx.project);
        if !catalog::visible(&folder)?.is_empty() {
            return Err(Problem::new(codes::FOLDER_IN_USE).arg("path", cx.project.shown(&folder)).into());
        }
        let column = |(name, field): (String, usize)| Column {
            name: name.to_lowercase(),
            kind: FieldType(input.field(field).data_type().clone()),
        };
        let mut columns: Vec<_> = self.mapping.columns_for(input)?.into_iter().map(column).collect();
        let mut partitions = Vec::new();
        for key in keys {
            partitions.push(match key.value {
                Some(_) => Column { name: key.name.clone(), kind: FieldType(DataType::Utf8) },
                None => {
                    let found =
                        names::find(&key.name, columns.iter().map(|column| column.name.as_str()), UNKNOWN_FIELD);
                    columns.remove(found.map_err(|problems| problems.at("partition"))?)
                }
            });
        }
        if columns.is_empty() {
            return Err(Problem::new(codes::NO_DATA_COLUMNS).at("partition").into());
        }
        samovar_step::rows::unique(columns.iter().chain(&partitions).map(|column| column.name.as_str()))?;
        let unnamed = columns.iter().filter(|column| column.kind.to_string().parse::<FieldType>().is_err());
        let no_key = |column: &&Column| {
            column.kind.0.is_nested() || [DataType::Binary, types::instant()].contains(&column.kind.0)
        };
        let refused = unnamed
            .chain(partitions.iter().filter(no_key))
            .map(|column| Problem::new(codes::TYPE_NOT_STORED).arg("type", &column.kind).field(&column.name));
        Problems::from(refused.collect::<Vec<_>>()).or(Table::new(
            create.format,
            create.compression,
            columns,
            partitions,
        ))
    }
}

/// Where each level of a partition's path comes from, in the table's order.
fn levels(table: &Table, keys: &[Key], cx: &PlanContext) -> Result<Vec<Level>> {
    let given: Vec<_> =
        table.partitions.iter().filter_map(|column| keys.iter().find(|key| key.name == column.name)).collect();
    if given.len() != table.partitions.len() || given.len() != keys.len() {
        let known = names::list(table.partitions.iter().map(|column| column.name.as_str()));
        return Err(Problem::new(codes::OTHER_PARTITION_KEYS)
            .arg("known", known)
            .arg("given", names::list(keys.iter().map(|key| key.name.as_str())))
            .into());
    }
    let mut next = table.columns.len()..;
    let level = |(key, column): (&Key, &Column)| match &key.value {
        Some(value) => partition::folder(&key.name, &partition::typed(Some(value), column, cx)?, 0).map(Level::Fixed),
        None => Ok(Level::Dynamic { key: key.name.clone(), column: next.next().unwrap_or_default() }),
    };
    given.into_iter().zip(&table.partitions).map(level).collect()
}

//! Tables and partitions as the metastore has them, by the ids of their Thrift fields.

use samovar_hive::wire::{Properties, Struct};
use samovar_hive::{Engine, script};
use samovar_model::{Code, Problem, Problems, Result};

use crate::codes;
use crate::table::{Column, Format, Table, TableName};

pub const ICEBERG_HANDLER: &str = "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler";
pub const READ_OPTIMIZED: &str = "hoodie.query.as.ro.table";
pub const METADATA_LOCATION: &str = "metadata_location";

/// Of a table.
pub const STORAGE: i16 = 7;
pub const PARAMETERS: i16 = 9;

/// Of a partition.
pub const PARTITION_STORAGE: i16 = 6;
pub const PARTITION_PARAMETERS: i16 = 7;

/// Of the storage of either.
pub const LOCATION: i16 = 2;

/// The input format, the output format and the SerDe.
fn classes(format: Format, engine: Engine) -> [String; 3] {
    let hive = |names: [&str; 3]| names.map(|name| format!("org.apache.hadoop.{name}"));
    let lazy = "hive.serde2.lazy.LazySimpleSerDe";
    match (format, engine) {
        (Format::Orc, _) => ["OrcInputFormat", "OrcOutputFormat", "OrcSerde"]
            .map(|name| format!("org.apache.hadoop.hive.ql.io.orc.{name}")),
        (Format::Parquet, _) => ["MapredParquetInputFormat", "MapredParquetOutputFormat", "serde.ParquetHiveSerDe"]
            .map(|name| format!("org.apache.hadoop.hive.ql.io.parquet.{name}")),
        (Format::Hudi, _) => {
            let [_, output, serde] = classes(Format::Parquet, engine);
            ["org.apache.hudi.hadoop.HoodieParquetInputFormat".to_owned(), output, serde]
        }
        (Format::Text, _) => hive(["mapred.TextInputFormat", "hive.ql.io.HiveIgnoreKeyTextOutputFormat", lazy]),
        (Format::Iceberg, Engine::Spark) => hive(["mapred.FileInputFormat", "mapred.FileOutputFormat", lazy]),
        (Format::Iceberg, Engine::Hive) => {
            ["InputFormat", "OutputFormat", "SerDe"].map(|name| format!("org.apache.iceberg.mr.hive.HiveIceberg{name}"))
        }
    }
}

fn columns(owner: &Struct, id: i16) -> Result<Vec<Column>> {
    let column = |field: &Struct| {
        Column::parse(&field.text(1), &field.text(2), Some(field.text(3)).filter(|text| !text.is_empty()))
    };
    Problems::gather(owner.list(id).iter().map(|field| column(field.fields())))
}

/// With the keys in lower case.
fn parameters(table: &Struct) -> Properties {
    table.properties(PARAMETERS).into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect()
}

pub fn is_iceberg(table: &Struct) -> bool {
    parameters(table).get("table_type").is_some_and(|kind| kind.eq_ignore_ascii_case("iceberg"))
}

fn refusal(code: &'static Code, table: &Struct) -> Problem {
    Problem::new(code).arg("name", format!("{}.{}", table.text(2), table.text(1)))
}

/// The definition of the table, or with another `storage` that of one of its partitions. Fails for one whose files do
/// not simply hold its rows.
pub fn table(table: &Struct, storage: &Struct) -> Result<Table> {
    let (own, input, serde) = (parameters(table), storage.text(3), storage.at(7).text(2));
    let get = |key: &str| own.get(key).map(|value| value.to_lowercase()).unwrap_or_default();
    let (provider, handler) =
        (get("spark.sql.sources.provider"), own.get("storage_handler").cloned().unwrap_or_default());
    let mentions = |word: &str| [&handler, &input, &provider].iter().any(|text| text.to_lowercase().contains(word));
    let other = |kind: &str| Err(refusal(codes::OTHER_KIND_OF_TABLE, table).arg("kind", kind).into());
    let format = match serde.rsplit('.').next().unwrap_or_default() {
        _ if get("transactional") == "true" => return Err(refusal(codes::TRANSACTIONAL_TABLE, table).into()),
        _ if mentions("kudu") => return Err(refusal(codes::KUDU_TABLE, table).into()),
        _ if mentions("hudi") || mentions("hoodie") => Format::Hudi,
        _ if table.text(12).contains("VIEW") => return other("VIEW"),
        _ if !handler.is_empty() => return other(&handler),
        _ if !["", "hive", "parquet", "orc"].contains(&provider.as_str()) => return other(&provider),
        "OrcSerde" if input.ends_with("OrcInputFormat") => Format::Orc,
        "ParquetHiveSerDe" if input.ends_with("ParquetInputFormat") => Format::Parquet,
        "LazySimpleSerDe" if input.ends_with("TextInputFormat") && !input.contains("Symlink") => Format::Text,
        _ => return other(&format!("{input}, {serde}")),
    };
    // Hive too lets the table's properties count before its SerDe's.
    let properties: Properties = storage.at(7).properties(3).into_iter().chain(own).collect();
    Table::new(format, columns(storage, 1)?, columns(table, 8)?, &properties)
}

/// Why a table that can be read cannot be written.
pub fn refuse_to_write(table: &Struct) -> Result<()> {
    let (storage, own) = (table.at(STORAGE), parameters(table));
    if storage.number(6) > 0 || own.contains_key("spark.sql.sources.schema.numbuckets") {
        return Err(refusal(codes::BUCKETED_TABLE, table).into());
    } else if storage.number(12) != 0 {
        return Err(refusal(codes::OTHER_KIND_OF_TABLE, table).arg("kind", "STORED AS DIRECTORIES").into());
    }
    Ok(())
}

fn fields<'a>(columns: impl Iterator<Item = &'a Column>) -> Vec<Struct> {
    let field = |column: &Column| {
        // Only Iceberg's own schema tells an instant from a timestamp.
        let kind = column.declared();
        let kind: String =
            script::tokens(&kind).into_iter().map(|word| if word == "instant" { "timestamp" } else { word }).collect();
        column
            .comment
            .iter()
            .fold(Struct::of(column.name()).with(2, kind), |field, comment| field.with(3, comment.as_str()))
    };
    columns.map(field).collect()
}

/// It is external, since a cluster may make any other transactional; but dropping it removes its files.
pub fn new_table(
    name: &TableName,
    table: &Table,
    location: &str,
    engine: Engine,
    mut parameters: Properties,
) -> Struct {
    let ([input, output, serde], is_iceberg) = (classes(table.format, engine), table.format == Format::Iceberg);
    let (columns, keys) = if is_iceberg {
        (fields(table.all_columns()), Vec::new())
    } else {
        (fields(table.columns.iter()), fields(table.partitions.iter()))
    };
    let of_serde = if table.format == Format::Text { table.text.properties() } else { Properties::new() };
    let storage =
        Struct::of(columns).with(LOCATION, location).with(3, input).with(4, output).with(5, false).with(6, -1);
    let storage = storage.with(7, Struct::default().with(2, serde).with(3, of_serde)).with(10, Properties::new());
    let storage = storage.with(8, Vec::<String>::new()).with(9, Vec::<Struct>::new());
    let fixed = [("EXTERNAL", "TRUE"), ("external.table.purge", "true")].into_iter();
    let fixed = fixed.chain(is_iceberg.then_some(("table_type", "ICEBERG")));
    let fixed = fixed.chain((is_iceberg && engine == Engine::Hive).then_some(("storage_handler", ICEBERG_HANDLER)));
    parameters.extend(
        fixed
            .chain(table.comment.as_deref().map(|text| ("comment", text)))
            .map(|(key, value)| (key.into(), value.into())),
    );
    parameters.extend(table.properties());
    let described =
        Struct::of(name.table.as_str()).with(2, name.database.as_str()).with(STORAGE, storage).with(8, keys);
    described.with(PARAMETERS, parameters).with(12, "EXTERNAL_TABLE")
}

/// The table's storage, at `location`.
pub fn storage_at(table: &Struct, location: &str) -> Struct {
    table.at(STORAGE).clone().with(LOCATION, location)
}

pub fn new_partition(table: &Struct, values: Vec<String>, location: &str) -> Struct {
    Struct::of(values)
        .with(2, table.text(2))
        .with(3, table.text(1))
        .with(PARTITION_STORAGE, storage_at(table, location))
}

/// A table or a partition without the statistics that Hive and Spark would answer from. `files` are the count and the
/// bytes of those that it now has.
pub fn without_statistics(owner: &Struct, id: i16, files: Option<(usize, u64)>) -> Struct {
    let mut parameters = owner.properties(id);
    let is_stale = |key: &str| {
        ["COLUMN_STATS_ACCURATE", "numRows", "rawDataSize"].contains(&key) || key.starts_with("spark.sql.statistics.")
    };
    parameters.retain(|key, _| !is_stale(key));
    if let Some((count, bytes)) = files {
        parameters.extend([("numFiles".into(), count.to_string()), ("totalSize".into(), bytes.to_string())]);
        // The metastore then sets it to now.
        parameters.remove("transient_lastDdlTime");
    }
    if parameters == owner.properties(id) { owner.clone() } else { owner.clone().with(id, parameters) }
}

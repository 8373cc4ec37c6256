//! A load of an Iceberg or a Hudi table that Spark commits, from Parquet files in the staging folder. Their columns are
//! `c0`, `c1` and so on, and last a number that tells which of two rows is the later.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch};
use arrow::datatypes::{DataType, Field, Schema};
use samovar_files::parquet::{Compression, ParquetOptions, ParquetWriter};
use samovar_files::sink::{Destination, RowFile};
use samovar_files::spark;
use samovar_model::{Result, names};
use samovar_step::sink::{Prepared, WriteContext, Writer};
use samovar_step::spark::{name, type_name};
use samovar_step::target::Part;
use samovar_step::{declared, source};

use super::output::Load;
use super::sink::TableSink;
use super::spark_load::{SparkLoad, set};
use crate::catalog::Found;
use crate::hudi::{Hudi, Index};
use crate::remote;
use crate::table::TableName;

pub const STAGED: ParquetOptions =
    ParquetOptions { compression: Compression::Snappy, for_hive: None, is_for_avro: false };
pub const FOLDER: &str = "rows";
pub const NUMBER: &str = "n";
const VIEW: &str = "samovar_rows";

#[derive(Clone)]
pub struct Handover {
    /// The table's columns that the files fill. Those that cannot be NULL say so.
    pub columns: Vec<Field>,
    /// The fixed value of each partition key.
    pub fixed: Vec<Option<ArrayRef>>,
    /// For the session, the later counting.
    pub settings: Vec<(String, String)>,
}

/// Whether Spark can write a table that our own writer declines.
pub fn suits(found: &Found) -> bool {
    found.hudi.is_some() || found.iceberg.as_ref().is_some_and(|iceberg| iceberg.refuse_foreign_types().is_ok())
}

impl Handover {
    /// Those of the files.
    pub fn fields(&self) -> Vec<Field> {
        let field = |(index, column): (usize, &Field)| declared::plain_field(column).with_name(format!("c{index}"));
        self.columns.iter().enumerate().map(field).collect()
    }

    fn staged(&self, column: &str) -> Option<String> {
        self.columns.iter().position(|own| names::same(own.name(), column)).map(|index| format!("s.c{index}"))
    }

    /// The row of each key that stays, as `s`, and the one that it replaces, as `t`.
    fn newest(&self, hudi: &Hudi, is_global: bool, table: &str) -> String {
        let keys = [hudi.keys(), if is_global { Vec::new() } else { hudi.partition_keys() }].concat();
        let staged = |columns: Vec<&str>| Vec::from_iter(columns.into_iter().filter_map(|column| self.staged(column)));
        let order = String::from_iter(staged(hudi.ordering_keys()).iter().map(|column| format!("{column} desc, ")));
        let rank = format!(
            "row_number() over (partition by {} order by {order}{NUMBER} desc)",
            staged(keys.clone()).join(", ")
        );
        let newest = format!("(select * from (select *, {rank} r from {VIEW} s) where r = 1) s");
        let same = keys.iter().filter_map(|key| Some(format!("{} <=> t.{}", self.staged(key)?, name(key))));
        match self.columns.len() == hudi.fields.len() {
            true => newest,
            false => format!("{newest} left join {table} t on {}", Vec::from_iter(same).join(" and ")),
        }
    }

    /// What loads some rows.
    pub fn statement(&self, sink: &TableSink, replaces: bool) -> Result<String> {
        let (table, is_update) = (target(sink), sink.load == Load::Update);
        let rows = match sink.found.hudi.as_ref().zip(sink.loading.as_ref()).filter(|_| is_update) {
            Some((hudi, loading)) => self.newest(hudi, loading.options.index != Index::Bloom, &table),
            None => format!("{VIEW} s"),
        };
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for column in sink.found.table.all_columns() {
            columns.push(name(column.name()));
            values.push(match self.staged(column.name()) {
                Some(value) => value,
                None if is_update => format!("t.{}", name(column.name())),
                None => format!("cast(null as {})", type_name(&declared::plain(column.field.data_type()))?),
            });
        }
        let (verb, columns, values) =
            (if replaces { "overwrite" } else { "into" }, columns.join(", "), values.join(", "));
        Ok(format!("insert {verb} {table} ({columns}) select {values} from {rows}"))
    }

    /// Once `rows` are staged.
    pub fn prepared(&self, sink: &TableSink, rows: u64, cx: &WriteContext) -> Result<Prepared> {
        let replaces = sink.replacing(cx.part).is_some() && cx.part.is_first();
        let statement = match rows {
            0 if replaces && self.is_fixed(&sink.found) => {
                let condition = remote::condition(&sink.found.table.partitions, &self.fixed)?;
                Some(format!("delete from {} where {condition}", target(sink)))
            }
            0 => None,
            _ => Some(self.statement(sink, replaces)?),
        };
        let column = |field: &Field| Ok(format!("{} {}", field.name(), type_name(field.data_type())?));
        let columns = self.fields().iter().map(column).collect::<Result<Vec<_>>>()?.join(", ");
        let (folder, options) = (cx.staging.join(FOLDER), [("datetimeRebaseMode", "CORRECTED".to_owned())]);
        let view = spark::view(VIEW, &format!("{columns}, {NUMBER} bigint"), "parquet", &[&folder], &options);
        // For an overwrite, Hudi's bulk insert would remove the table's whole folder.
        let operation = sink.loading.as_ref().filter(|_| !replaces).map(|loading| loading.operation_in(cx.part).name());
        let settings = [
            ("spark.sql.ansi.enabled", "true"),
            ("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED"),
            ("spark.sql.sources.partitionOverwriteMode", "dynamic"),
            ("hoodie.datasource.overwrite.mode", "dynamic"),
            ("hoodie.datasource.insert.dup.policy", "none"),
            ("hoodie.spark.sql.insert.into.operation", operation.unwrap_or("insert")),
        ];
        let settings =
            settings.into_iter().chain(self.settings.iter().map(|(key, value)| (key.as_str(), value.as_str())));
        let fixed = Vec::from_iter(self.fixed.iter().map_while(Clone::clone));
        let load = SparkLoad {
            scope: sink.partition_name(&fixed)?,
            target: sink.target_of(&sink.prefix(Part::Whole), Vec::new(), sink.replacing(cx.part).filter(|_| replaces)),
            table: sink.found.table.clone(),
            before: settings.map(|(key, value)| set(key, value)).chain([view]).collect(),
            statement,
            is_repeatable: replaces || sink.load == Load::Update,
        };
        Ok(sink.prepared(Prepared::default(), Arc::new(load), cx))
    }

    /// Whether all rows go to one partition, which an overwrite empties even with none.
    pub fn is_fixed(&self, found: &Found) -> bool {
        self.fixed.iter().all(Option::is_some)
            && !found.iceberg.as_ref().is_some_and(|iceberg| iceberg.has_transforms())
    }
}

/// Under a name that also reads a Hudi table's logs.
fn target(sink: &TableSink) -> String {
    let TableName { database, table } = remote::listed(&sink.found, &sink.name);
    let bare =
        table.strip_suffix("_ro").filter(|_| sink.found.hudi.as_ref().is_some_and(|hudi| hudi.is_read_optimized));
    remote::quoted(&TableName { database, table: bare.map_or(table.clone(), |bare| format!("{bare}_rt")) })
}

/// Stages the rows of a run on this machine.
pub struct HandoverWriter {
    handover: Handover,
    sink: TableSink,
    cx: WriteContext,
    schema: Arc<Schema>,
    file: Box<ParquetWriter>,
    rows: i64,
}

impl HandoverWriter {
    pub fn new(handover: Handover, sink: TableSink, cx: WriteContext) -> Result<Self> {
        let schema =
            Arc::new(Schema::new([handover.fields(), vec![Field::new(NUMBER, DataType::Int64, true)]].concat()));
        let (staged, target) = (cx.staging.join(FOLDER).join("0.parquet"), sink.found.folder.clone());
        let file =
            ParquetWriter::create(Destination { staged, target, cx: cx.clone(), finisher: None }, &schema, STAGED)?;
        Ok(Self { handover, sink, cx, schema, file: file.into(), rows: 0 })
    }
}

impl Writer for HandoverWriter {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        let first = self.rows;
        self.rows += rows.num_rows() as i64;
        let numbers: ArrayRef = Arc::new(Int64Array::from_iter_values(first..self.rows));
        self.file.write(source::batch(self.schema.clone(), [rows.columns(), &[numbers]].concat(), rows.num_rows())?)
    }

    fn prepare(self: Box<Self>) -> Result<Prepared> {
        self.file.finish()?;
        self.handover.prepared(&self.sink, self.rows as u64, &self.cx)
    }
}

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::DataType;
use indexmap::IndexMap;
use samovar_model::project::Project;
use samovar_model::report::{Act, Intent};
use samovar_model::{Problem, Problems, Result};
use samovar_step::formula::kernel::{self, Kernel};
use samovar_step::plan::Expr;
use samovar_step::sink::{Batches, Sink, WriteContext, Writer};
use samovar_step::target::{Effect, Target};
use samovar_step::{Category, FieldName, Formula, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::load::Load;
use super::writer::CellWriter;
use crate::columns::{Column, Naming};
use crate::{codes, values};

const KEY: Size = Size(1, i16::MAX as usize);

/// What HBase takes unless it is set otherwise, less room for the key.
const VALUE: Size = Size(0, (10 << 20) - (64 << 10));

/// Writes to an HBase table, once the whole run has succeeded. A row replaces the one with its key, in the columns that are written.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct HbaseOutput {
    /// A name from `samovar.yaml`, or a URL such as `hbase://zookeeper:2181`.
    #[schemars(extend("format" = "hbase-connection"))]
    connection: String,
    /// As `table` or `namespace:table`. It must exist.
    #[schemars(extend("format" = "database-table"))]
    table: String,
    /// A field or a formula. It is written as text, unless it is binary.
    row_key: Formula,
    /// The family of the columns that name none. If unset, the table's only one.
    family: Option<String>,
    /// Each column, as `family:qualifier` or `qualifier`, and its field. If unset, every field but the row key, under its own name.
    #[serde(default)]
    columns: IndexMap<String, FieldName>,
    /// The columns whose numbers or booleans are written as Java's `Bytes.toBytes` gives them, and not as text.
    #[serde(default)]
    as_bytes: Vec<String>,
    /// What a NULL does to the cell that is there.
    #[serde(default)]
    #[schemars(extend("default" = "delete"))]
    nulls: Nulls,
    /// How the cells reach HBase.
    #[serde(default)]
    #[schemars(extend("default" = "put"))]
    method: Method,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Nulls {
    /// It is deleted.
    #[default]
    Delete,
    /// It stays.
    Keep,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "HbaseMethod")]
enum Method {
    /// As ordinary writes, which coprocessors and replication see.
    #[default]
    Put,
    /// As HFiles, through the connection's staging folder. Much quicker for many rows.
    Bulk,
}

/// Passes on text or bytes whose length lies within these bounds.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Size(usize, usize);

impl Kernel for Size {
    fn name(&self) -> &str {
        "sized"
    }

    fn result(&self, arguments: &[DataType]) -> Result<DataType> {
        Ok(arguments[0].clone())
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let cells = arrow::compute::cast(&arguments[0], &DataType::Binary).map_err(samovar_step::codes::arrow)?;
        match cells
            .as_binary::<i32>()
            .iter()
            .map(|cell| cell.map_or(0, <[u8]>::len))
            .find(|bytes| !(self.0..=self.1).contains(bytes))
        {
            Some(bytes) => Err(Problem::new(codes::BAD_CELL_SIZE)
                .arg("bytes", bytes)
                .arg("least", self.0)
                .arg("most", self.1)
                .into()),
            None => Ok(arguments[0].clone()),
        }
    }
}

fn stored(rows: &Rows, field: usize, is_bytes: bool, at: &str, cx: &PlanContext) -> Result<Expr> {
    match rows.field(field).data_type() {
        DataType::Binary | DataType::Utf8 => Ok(rows.column(field)),
        kind if is_bytes => match values::check(kind) {
            Ok(()) => Ok(kernel::function(values::ToBytes).call(vec![rows.column(field)])),
            Err(problems) => Err(problems.map(|problem| problem.field(rows.field(field).name())).at("as-bytes")),
        },
        _ => cx.cast(rows, field, &DataType::Utf8.into(), at),
    }
}

impl HbaseOutput {
    fn key(&self, input: &Rows, cx: &PlanContext) -> Result<Expr> {
        if let Ok(field) = input.find(self.row_key.0.trim()) {
            return stored(input, field, false, "row-key", cx);
        }
        let key = cx.sql.formula(input, &self.row_key.0)?;
        match cx.sql.type_of(input, &key)? {
            DataType::Binary | DataType::Utf8 => Ok(key),
            kind => cx.conversion(&DataType::Utf8.into())?.expr(key, &kind),
        }
    }

    /// The field of each.
    fn columns(&self, input: &Rows, naming: &Naming) -> Result<BTreeMap<Column, usize>> {
        let (key, mut columns) = (input.find(self.row_key.0.trim()).ok(), BTreeMap::new());
        let own = input
            .names()
            .enumerate()
            .filter(|(field, _)| self.columns.is_empty() && Some(*field) != key)
            .map(|(_, name)| (name, name));
        Problems::gather(own.chain(self.columns.iter().map(|(name, field)| (name.as_str(), field.0.as_str()))).map(
            |(name, field)| {
                let at = |problems: Problems| {
                    problems.at(&if self.columns.is_empty() { "family".to_owned() } else { format!("columns/{name}") })
                };
                match columns.insert(naming.column(name).map_err(at)?, input.find(field).map_err(at)?) {
                    Some(_) => Err(at(Problem::new(codes::SAME_CELL).arg("name", name).into())),
                    None => Ok(()),
                }
            },
        ))?;
        if columns.is_empty() {
            Err(Problem::new(samovar_step::codes::NO_FIELDS).at("columns").into())
        } else {
            Ok(columns)
        }
    }
}

impl Step for HbaseOutput {
    const TYPE: &str = "hbase-output";
    const TITLE: &str = "HBase output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["bulk load", "HFile", "HBase输出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, naming) = (cx.input(0)?, Naming::new(&self.connection, &self.table, self.family.as_deref(), cx)?);
        let (key, columns) =
            (self.key(&input, cx).map_err(|problems| problems.at("row-key"))?, self.columns(&input, &naming)?);
        let as_bytes = naming
            .among(&self.as_bytes, &Vec::from_iter(columns.keys()))
            .map_err(|problems| problems.at("as-bytes"))?;
        let value = |(column, field): (&Column, &usize)| {
            let value = stored(&input, *field, as_bytes.contains(column), "columns", cx)?;
            Ok((format!("{}:{}", column.family, column.qualifier), kernel::function(VALUE).call(vec![value])))
        };
        let values = Problems::gather(columns.iter().map(value))?;
        let rows = input.project(
            [("rowkey".to_owned(), kernel::function(KEY).call(vec![key]))].into_iter().chain(values).collect(),
        )?;
        let staging = match self.method {
            Method::Bulk => {
                naming.hbase.staging.clone().ok_or_else(|| Problem::new(codes::NO_STAGING).at("connection"))?
            }
            Method::Put => cx.project.state_folder().into(),
        };
        let (columns, Naming { hbase, table, .. }) = (Vec::from_iter(columns.into_keys()), naming);
        let mut families = Vec::from_iter(columns.iter().map(|column| column.family.clone()));
        families.dedup();
        let load = Load { hbase, table: table.name, families, timestamp: 0, is_bulk: self.method == Method::Bulk };
        Ok(Plan::Sink {
            rows,
            clustered_by: vec![0],
            sink: Arc::new(TableSink { load, staging, columns, nulls: self.nulls }),
        })
    }
}

struct TableSink {
    load: Load,
    staging: samovar_storage::Place,
    columns: Vec<Column>,
    nulls: Nulls,
}

impl Sink for TableSink {
    fn target(&self) -> samovar_storage::Place {
        self.staging.join(&format!("hbase-{}", self.load.table.replace(':', "-")))
    }

    fn shares_target(&self) -> bool {
        true
    }

    fn table(&self) -> Option<Target> {
        Some(Target {
            name: format!("{} {}", self.load.hbase, self.load.table),
            effect: Effect::Merges,
            witness: None,
            keeper: None,
        })
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        let load = Load { timestamp: chrono::Utc::now().timestamp_millis(), ..self.load.clone() };
        Ok(Box::new(CellWriter::new(load, &self.columns, self.nulls == Nulls::Keep, cx)?))
    }

    fn rehearse(&self, mut rows: Batches, _: &Project) -> Result<Vec<Intent>> {
        (&mut rows).try_for_each(|rows| rows.map(drop))?;
        Ok(vec![Intent::new(Act::Add, &self.load.table)])
    }
}

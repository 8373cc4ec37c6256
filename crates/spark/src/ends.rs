//! What the engine runs in the place of the cluster's steps: sinks that stage local rows or have the cluster write, and
//! sources that fetch its results.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow::array::{ArrayRef, BinaryArray, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Schema, SchemaRef};
use samovar_files::parquet::{ParquetOptions, ParquetWriter};
use samovar_files::sink::{Destination, RowFile};
use samovar_hive::Session;
use samovar_hive::wire::Value;
use samovar_model::Result;
use samovar_step::convert::{Conversion, Rules};
use samovar_step::sink::{Prepared, Sink, WriteContext, Writer};
use samovar_step::source::{self, Chunk, Chunks, Decoded, Origin, ReadContext, Source};
use samovar_step::spark::{self, SparkSink, lacking};
use samovar_step::target::Target;
use samovar_step::types;
use samovar_storage::Place;
use tokio_util::sync::CancellationToken;

use crate::sql::columns_of;
use crate::work::Work;

/// A view, and the work that makes it.
#[derive(Clone)]
pub struct Made {
    pub work: Arc<Work>,
    pub view: usize,
    pub name: String,
}

/// Writes a local port's rows to one Parquet file in its staging folder, where they stay until the run ends.
pub struct Stager {
    pub made: Made,
    pub schema: SchemaRef,
    pub folder: Place,
}

struct Staging(Box<ParquetWriter>, Made, String);

impl Sink for Stager {
    fn target(&self) -> Place {
        self.folder.join("rows")
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        let (staged, names) = (cx.staging.join("rows.parquet"), columns_of(&self.schema));
        let column = |(name, field): (&String, &Arc<arrow::datatypes::Field>)| {
            Ok(format!("{name} {}", spark::type_name(field.data_type())?))
        };
        let columns = names.iter().zip(self.schema.fields()).map(column).collect::<Result<Vec<_>>>()?.join(", ");
        let statement = format!(
            "CREATE TEMPORARY VIEW {} ({columns}) USING parquet OPTIONS (path {}, datetimeRebaseMode 'CORRECTED')",
            self.made.name,
            spark::text(&staged.to_string())
        );
        let options = ParquetOptions { compression: Default::default(), for_hive: None, is_for_avro: false };
        let to = Destination { target: staged.clone(), staged, cx, finisher: None };
        Ok(Box::new(Staging(ParquetWriter::create(to, &self.schema, options)?.into(), self.made.clone(), statement)))
    }
}

impl Writer for Staging {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        self.0.write(rows)
    }

    fn prepare(self: Box<Self>) -> Result<Prepared> {
        let Self(file, made, statement) = *self;
        file.finish()?;
        made.work.has_staged(made.view, statement);
        Ok(Prepared::default())
    }
}

/// An output step whose rows the cluster writes. It gets none from the engine.
#[derive(Clone)]
pub struct Output {
    pub made: Made,
    pub own: Arc<dyn Sink>,
    pub remote: Arc<dyn SparkSink>,
    pub rows: Arc<AtomicU64>,
}

impl Sink for Output {
    fn target(&self) -> Place {
        self.own.target()
    }

    fn table(&self) -> Option<Target> {
        self.own.table()
    }

    fn begin(&self, stop: &CancellationToken) -> Result<bool> {
        self.own.begin(stop)
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        Ok(Box::new(Writing(self.clone(), cx)))
    }

    fn rows_from_elsewhere(&self) -> u64 {
        self.rows.load(Ordering::Relaxed)
    }
}

struct Writing(Output, WriteContext);

fn spelled(value: &Value) -> String {
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(_, number) => number.to_string(),
        Value::Double(number) => number.to_string(),
        other => other.text(),
    }
}

fn ask(session: &mut Session, statement: &str) -> Result<Vec<Vec<Option<String>>>> {
    let (width, mut rows) = (session.execute(statement)?.len(), Vec::new());
    while let Some(results) = (width > 0).then(|| session.fetch()).transpose()?.flatten() {
        let mut columns = Vec::from_iter((0..width).map(|column| results.values(column)));
        rows.extend(
            (0..results.rows()).map(|_| columns.iter_mut().map(|column| column.next()?.map(spelled)).collect()),
        );
    }
    Ok(rows)
}

impl Writer for Writing {
    fn write(&mut self, _: RecordBatch) -> Result<()> {
        Ok(())
    }

    fn prepare(self: Box<Self>) -> Result<Prepared> {
        let Self(Output { made, remote, rows, .. }, cx) = *self;
        let write =
            |session: &mut Session| remote.write(&made.name, &mut |statement| ask(session, statement), cx.clone());
        let (prepared, count) = made.work.with(made.view, &cx.stop, write)?;
        rows.store(count, Ordering::Relaxed);
        Ok(prepared)
    }
}

/// The rows of a view, through the server.
pub struct Fetcher {
    pub made: Made,
    pub schema: SchemaRef,
    pub limit: Option<usize>,
}

/// The server has no form of most types but their text.
pub fn fetched(schema: &Schema) -> Result<Vec<String>> {
    let item = |(name, field): (String, &Arc<arrow::datatypes::Field>)| match field.data_type() {
        kind if kind.is_nested() => Err(lacking(types::name(kind)).into()),
        DataType::Binary => Ok(name),
        DataType::Timestamp(_, Some(_)) => Ok(format!("date_format({name}, 'yyyy-MM-dd HH:mm:ss.SSSSSSXXXXX')")),
        _ => Ok(format!("string({name})")),
    };
    columns_of(schema).into_iter().zip(schema.fields()).map(item).collect()
}

impl Source for Fetcher {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let (all, Made { work, view, name }) = (fetched(&self.schema)?, self.made.clone());
        let items = Vec::from_iter(cx.columns.iter().map(|column| all[*column].as_str()).chain(["''"])).join(", ");
        let limit = self.limit.filter(|limit| *limit < i32::MAX as usize).map(|limit| format!(" LIMIT {limit}"));
        let query = format!("SELECT {items} FROM {name}{}", limit.unwrap_or_default());
        let operation = work.with(view, &cx.stop, |session| session.execute(&query).map(|_| session.detach()))?;
        let (mut next, zone) = (cx.origins.add(Origin::Step) + 1, work.server.project.zone);
        Ok(Box::new(std::iter::from_fn(move || work.fetch(&operation).transpose()).map(move |results| {
            let (results, first, schema) = (results?, next, cx.schema.clone());
            next += results.rows() as u64;
            let decode = move || {
                let column = |(index, field): (usize, &Arc<arrow::datatypes::Field>)| {
                    let values = results.values(index);
                    if *field.data_type() == DataType::Binary {
                        return Ok(
                            Arc::new(values.map(|value| value.map(Value::bytes)).collect::<BinaryArray>()) as ArrayRef
                        );
                    }
                    let texts: ArrayRef = Arc::new(values.map(|value| value.map(Value::text)).collect::<StringArray>());
                    Conversion::new(field.data_type().clone(), Rules::Exact, zone).all(&texts)
                };
                let columns = schema.fields().iter().enumerate().map(column).collect::<Result<_>>()?;
                Ok(vec![Decoded::numbered(source::batch(schema.clone(), columns, results.rows())?, first)])
            };
            Ok(Box::new(decode) as Chunk)
        })))
    }
}

//! The rows of the current snapshot, file by file, with its deletes applied.

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::{Schema, SchemaRef};
use futures::{StreamExt, TryStreamExt};
use iceberg::expr::{Predicate, Reference};
use iceberg::scan::FileScanTask;
use iceberg::spec::{DataFileFormat, Datum};
use iceberg::table::Table;
use iceberg::{Runtime, TableIdent};
use samovar_model::project::Project;
use samovar_model::{Problem, Result};
use samovar_step::declared;
use samovar_step::source::{self, Chunk, Chunks, Origin, ReadContext, Source};

use super::{Iceberg, failed, files, wait};
use crate::codes;
use crate::table::Column;

pub struct Snapshot {
    table: Iceberg,
    filter: Predicate,
    schema: SchemaRef,
    project: Project,
}

impl Iceberg {
    pub(super) fn opened(&self) -> iceberg::Result<Table> {
        let table = Table::builder()
            .file_io(self.files.io())
            .metadata(self.metadata.clone())
            .identifier(TableIdent::from_strs(["", ""])?);
        table.runtime(Runtime::new(samovar_storage::runtime()?)).readonly(true).disable_cache().build()
    }

    /// The library reads a snapshot by the columns that the table had then.
    fn with_current_schema(&self) -> Result<Self> {
        let mut metadata = serde_json::to_value(&*self.metadata).map_err(Problem::internal)?;
        let snapshots = metadata.get_mut("snapshots").and_then(|all| all.as_array_mut()).into_iter().flatten();
        snapshots.for_each(|snapshot| snapshot["schema-id"] = self.metadata.current_schema_id().into());
        Ok(Self { metadata: serde_json::from_value(metadata).map_err(Problem::internal)?, ..self.clone() })
    }

    /// `wanted` has the value that a key must have.
    pub fn source<'a>(
        &self,
        wanted: impl Iterator<Item = (&'a Column, Option<ArrayRef>)>,
        project: &Project,
    ) -> Result<Snapshot> {
        let mut filter = Predicate::AlwaysTrue;
        for (key, value) in
            wanted.filter_map(|(key, value)| Some((self.metadata.current_schema().field_by_name(key.name())?, value?)))
        {
            let value = files::literal(&value, &key.field_type)?.and_then(|value| value.as_primitive_literal());
            let typed = value
                .zip(key.field_type.as_primitive_type())
                .map(|(value, kind)| Datum::try_from_bytes(&bytes_of(value), kind.clone()));
            let key = Reference::new(&key.name);
            filter = filter.and(
                typed
                    .transpose()
                    .map_err(failed)?
                    .map_or_else(|| key.clone().is_null(), |value| key.clone().equal_to(value)),
            );
        }
        self.refuse_reserved_names()?;
        let schema =
            Arc::new(Schema::new(self.fields()?.iter().map(|field| declared::plain_field(field)).collect::<Vec<_>>()));
        Ok(Snapshot { table: self.with_current_schema()?, filter, schema, project: project.clone() })
    }
}

/// As Iceberg stores a single value.
fn bytes_of(value: iceberg::spec::PrimitiveLiteral) -> Vec<u8> {
    use iceberg::spec::PrimitiveLiteral::{Binary, Boolean, Double, Float, Int, Int128, Long, String};
    match value {
        Boolean(value) => vec![value.into()],
        Int(value) => value.to_le_bytes().into(),
        Long(value) => value.to_le_bytes().into(),
        Float(value) => value.to_le_bytes().into(),
        Double(value) => value.to_le_bytes().into(),
        Int128(value) => value.to_be_bytes().into(),
        String(text) => text.into(),
        Binary(bytes) => bytes,
        _ => Vec::new(),
    }
}

impl Snapshot {
    fn tasks(&self, columns: &[usize]) -> Result<Vec<FileScanTask>> {
        let mut tasks: Vec<_> = wait(async {
            let table = self.table.opened()?;
            let scan = table.scan().select(columns.iter().map(|column| self.schema.field(*column).name()));
            let scan = if self.filter == Predicate::AlwaysTrue { scan } else { scan.with_filter(self.filter.clone()) };
            scan.build()?.plan_files().await?.try_collect().await
        })?;
        tasks.sort_by(|left, right| left.data_file_path().cmp(right.data_file_path()));
        Ok(tasks)
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.tasks(&[0])?.is_empty())
    }
}

impl Source for Snapshot {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        // Rows are counted by some column.
        let tasks = self.tasks(if cx.columns.is_empty() { &[0] } else { &cx.columns })?;
        let reader = self
            .table
            .opened()
            .map_err(failed)?
            .reader_builder()
            .with_batch_size(cx.batch_rows)
            .with_data_file_concurrency_limit(1)
            .build();
        Ok(source::one_after_another(tasks, move |task| {
            let (file, zone, cx) =
                (self.table.files.place(task.data_file_path())?.shown(&self.project), self.project.zone, cx.clone());
            if task.data_file_format() != DataFileFormat::Parquet {
                return Err(Problem::because(codes::ICEBERG_FAILED, "only Parquet data files can be read")
                    .file(file)
                    .into());
            }
            let mut batches =
                wait(async { Ok(reader.clone().read(futures::stream::iter([Ok(task)]).boxed())?.stream()) })?;
            let mut next = cx.origins.add(Origin::Rows(file)) + 1;
            Ok(Box::new(std::iter::from_fn(move || wait(batches.try_next()).transpose()).map(move |batch| {
                let (batch, first, cx) = (batch?, next, cx.clone());
                next += batch.num_rows() as u64;
                let convert = move || {
                    let columns = &batch.columns()[..cx.columns.len()];
                    Ok(vec![samovar_files::source::converted(columns, batch.num_rows(), Vec::new(), first, zone, &cx)?])
                };
                Ok(Box::new(convert) as Chunk)
            })))
        }))
    }
}

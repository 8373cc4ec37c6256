//! Writes a table of the warehouse anew: its features and a load's, both in the order of their ids. Of those with one
//! id, the last stays.

use std::fs::File;

use arrow::array::{Array, AsArray, RecordBatch, StringArray};
use arrow::compute::interleave_record_batch;
use arrow::datatypes::SchemaRef;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use samovar_files::parquet::{ParquetOptions, ParquetWriter};
use samovar_files::paths::Named;
use samovar_files::sink::{Destination, RowFile};
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::arrow as failed;
use samovar_step::sink::{Change, Prepared, Sink, WriteContext, Writer};
use samovar_step::target::{Effect, Target};
use samovar_storage::Place;

use crate::codes;
use crate::geometry::Geometries;

#[derive(Clone)]
pub struct TableSink {
    pub file: Named,
    /// The id is the first.
    pub schema: SchemaRef,
    pub geometries: Geometries,
}

impl Sink for TableSink {
    fn target(&self) -> Place {
        self.file.place.clone()
    }

    fn table(&self) -> Option<Target> {
        Some(Target { name: self.file.shown.clone(), effect: Effect::Merges, witness: None, keeper: None })
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        cx.turns.wait(&self.file.shown)?;
        let (table, cannot_read) = (self.clone(), |cause: &dyn std::fmt::Display| self.file.cannot_read(cause));
        let open = |path| ParquetRecordBatchReaderBuilder::try_new(File::open(path)?)?.with_batch_size(8192).build();
        let stored = self
            .file
            .place
            .local()
            .filter(|path| path.exists())
            .map(open)
            .transpose()
            .map_err(|cause| cannot_read(&cause))?;
        let change = Change { from: cx.staging.join("rows"), to: self.target(), replace: true };
        let to = Destination { staged: change.from.clone(), target: self.target(), cx, finisher: None };
        let mut file = ParquetWriter::create(
            to,
            &self.schema,
            ParquetOptions { compression: Default::default(), for_hive: None, is_for_avro: false },
        )?;
        super::footer(&self.geometries).into_iter().for_each(|(key, value)| file.note(key, value));
        let none = RecordBatch::new_empty(self.schema.clone());
        Ok(Box::new(Merge { table, file, change, stored, old: none.clone(), last_old: None, held: none }))
    }
}

struct Merge {
    table: TableSink,
    file: ParquetWriter,
    change: Change,
    stored: Option<ParquetRecordBatchReader>,
    /// The stored features that have been read, and not yet written.
    old: RecordBatch,
    last_old: Option<String>,
    /// The load's last feature so far, since the next may have its id.
    held: RecordBatch,
}

fn ids(rows: &RecordBatch) -> &StringArray {
    rows.column(0).as_string()
}

fn from(rows: &RecordBatch, first: usize) -> RecordBatch {
    rows.slice(first, rows.num_rows() - first)
}

impl Merge {
    /// False if no stored feature is left.
    fn has_old(&mut self) -> Result<bool> {
        let (file, schema) = (&self.table.file, &self.table.schema);
        let foreign = || Problems::from(Problem::new(codes::FOREIGN_GEOPARQUET).arg("path", &file.shown));
        while let Some(rows) = self.stored.as_mut().filter(|_| self.old.num_rows() == 0).and_then(Iterator::next) {
            let rows = rows.map_err(|cause| file.cannot_read(cause))?;
            let has_names = rows
                .schema()
                .fields()
                .iter()
                .map(|field| field.name())
                .eq(schema.fields().iter().map(|field| field.name()));
            self.old = RecordBatch::try_new(schema.clone(), rows.columns().to_vec())
                .ok()
                .filter(|_| has_names)
                .ok_or_else(foreign)?;
            if !self
                .last_old
                .as_deref()
                .into_iter()
                .chain(ids(&self.old).iter().flatten())
                .is_sorted_by(|one, next| one < next)
                || ids(&self.old).null_count() > 0
            {
                return Err(foreign());
            }
            self.last_old = ids(&self.old).iter().flatten().next_back().map(str::to_owned);
        }
        Ok(self.old.num_rows() > 0)
    }

    /// `new` has no id twice.
    fn merge(&mut self, mut new: RecordBatch) -> Result<()> {
        while new.num_rows() > 0 && self.has_old()? {
            let (mut picks, mut old_row, mut new_row) = (Vec::new(), 0, 0);
            while old_row < self.old.num_rows() && new_row < new.num_rows() {
                let order = ids(&self.old).value(old_row).cmp(ids(&new).value(new_row));
                picks.push(if order.is_lt() { (0, old_row) } else { (1, new_row) });
                (old_row, new_row) = (old_row + usize::from(order.is_le()), new_row + usize::from(order.is_ge()));
            }
            self.file.write(interleave_record_batch(&[&self.old, &new], &picks).map_err(failed)?)?;
            (self.old, new) = (from(&self.old, old_row), from(&new, new_row));
        }
        self.file.write(new)
    }
}

impl Writer for Merge {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        let Some(last) = rows.num_rows().checked_sub(1) else { return Ok(()) };
        let all = [&self.held, &rows];
        let places =
            Vec::from_iter((0..self.held.num_rows()).map(|row| (0, row)).chain((0..=last).map(|row| (1, row))));
        let id = |(batch, row): (usize, usize)| ids(all[batch]).value(row);
        let picks = Vec::from_iter(places.windows(2).filter(|pair| id(pair[0]) != id(pair[1])).map(|pair| pair[0]));
        let distinct = interleave_record_batch(&all, &picks).map_err(failed)?;
        self.held = from(&rows, last);
        self.merge(distinct)
    }

    fn prepare(mut self: Box<Self>) -> Result<Prepared> {
        self.merge(self.held.clone())?;
        while self.has_old()? {
            let none = self.old.slice(0, 0);
            self.file.write(std::mem::replace(&mut self.old, none))?;
        }
        self.file.close()?;
        Ok(self.change.into())
    }
}

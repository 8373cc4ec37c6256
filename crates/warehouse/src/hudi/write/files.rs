//! The base files and the logs of one instant, written into the staging folder.

use std::io::Write;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, NullArray, RecordBatch, StringArray, StringBuilder};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use parking_lot::Mutex;
use parquet::file::metadata::ParquetMetaData;
use samovar_files::parquet::{self as format, ParquetOptions, ParquetWriter};
use samovar_files::paths::Named;
use samovar_files::sink::{Destination, RowFile};
use samovar_model::Result;
use samovar_step::codes::arrow as failed;
use samovar_step::declared;
use samovar_step::sink::WriteContext;
use samovar_storage::{Finisher, Place};

use crate::hudi::bloom::Filling;
use crate::hudi::metadata::WriteStat;
use crate::hudi::slices::{DataFile, Slice};
use crate::hudi::{Hudi, META, log, remove, schema};

pub struct Footer(Arc<ParquetMetaData>);

impl Footer {
    pub fn of(file: &DataFile) -> Result<Self> {
        format::footer(&Named { place: file.place.clone(), shown: file.place.to_string() }).map(Self)
    }

    pub fn rows(&self) -> usize {
        self.0.file_metadata().num_rows() as usize
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.file_metadata().key_value_metadata()?.iter().find(|pair| pair.key == key)?.value.as_deref()
    }
}

/// What the files of one instant share.
#[derive(Clone)]
pub struct Files {
    pub table: Hudi,
    pub time: String,
    pub cx: WriteContext,
    pub options: ParquetOptions,
    pub bloom_error_rate: f64,
    pub finisher: Arc<Mutex<Finisher>>,
    /// How many have been begun.
    pub count: usize,
}

pub struct NewFile {
    writer: ParquetWriter,
    filter: Option<Filling>,
    /// The group as it will be, but for this file.
    slice: Slice,
    name: String,
    /// Where a log's one block is written first, since its length comes before it.
    block: Option<Place>,
    stat: WriteStat,
    files: Files,
    width: usize,
    rows: u64,
    times: Option<StringArray>,
}

fn text(name: &str) -> Field {
    Field::new(name, DataType::Utf8, true)
}

impl Files {
    /// What is read of a row to write it again: its commit time, sequence number and key, then the table's columns.
    pub fn stored_columns(&self) -> SchemaRef {
        self.columns(3).into()
    }

    fn columns(&self, meta: usize) -> Schema {
        let own = self.table.fields.iter().map(|field| declared::plain_field(field));
        Schema::new(META[..meta].iter().map(|name| text(name)).chain(own).collect::<Vec<_>>())
    }

    /// The next base file of a group, for about so many `rows`.
    pub fn base(&mut self, slice: &Slice, rows: usize) -> Result<NewFile> {
        let name = format!("{}_{}-0-0_{}.parquet", slice.group, self.count, self.time);
        let filter = Filling::new(rows, self.bloom_error_rate, self.cx.busy_nanos.clone());
        let mut file = self.open(slice, (&name, &name), None)?;
        (file.filter, file.slice.logs) = (Some(filter), Vec::new());
        Ok(file)
    }

    pub fn log(&mut self, slice: &Slice) -> Result<NewFile> {
        let (name, number) = log_name(slice);
        let block = self.cx.scratch.join(&name).into();
        let mut file = self.open(slice, (&name, &slice.group), Some(block))?;
        file.stat.base_file = Some(slice.base.as_ref().map(|base| base.place.name()).unwrap_or_default());
        (file.stat.log_version, file.stat.log_files) = (Some(number), Some(vec![name]));
        Ok(file)
    }

    /// `known_as` is what its rows have as their file's name.
    fn open(&mut self, slice: &Slice, (name, known_as): (&str, &str), block: Option<Place>) -> Result<NewFile> {
        let path = [&slice.partition, name].join("/").trim_start_matches('/').to_owned();
        let to = Destination {
            staged: block.clone().unwrap_or_else(|| self.cx.staging.join(name)),
            target: self.table.folder.join(&path),
            cx: if block.is_some() {
                WriteContext { bytes: Arc::default(), ..self.cx.clone() }
            } else {
                self.cx.clone()
            },
            finisher: Some(self.finisher.clone()),
        };
        let columns = self.columns(META.len());
        let mut writer = ParquetWriter::create(to, &columns, self.options)?;
        writer.set_constant(3, &slice.partition);
        writer.set_constant(4, known_as);
        let stat = WriteStat {
            file_id: Some(slice.group.clone()),
            path: Some(path),
            partition_path: Some(slice.partition.clone()),
            prev_commit: Some(Some(slice.time()).filter(|time| !time.is_empty()).unwrap_or("null").to_owned()),
            ..WriteStat::default()
        };
        self.count += 1;
        let (slice, name, files, width) = (slice.clone(), name.to_owned(), self.clone(), self.table.fields.len());
        Ok(NewFile { writer, filter: None, slice, name, block, stat, files, width, rows: 0, times: None })
    }
}

/// Its write token is random, so that two writers never take one name.
pub fn log_name(slice: &Slice) -> (String, u32) {
    let number = slice.logs.iter().filter_map(|log| log.log).max().unwrap_or(0) + 1;
    let token = uuid::Uuid::new_v4().as_fields().0 >> 8;
    (format!(".{}_{}.log.{number}_0-0-{token}", slice.group, slice.time()), number)
}

impl NewFile {
    /// Rows of the [`Files::stored_columns`], which keep their commit time.
    pub fn keep(&mut self, rows: &[ArrayRef]) -> Result<()> {
        let count = rows[0].len();
        self.filter.iter_mut().try_for_each(|filter| filter.add(rows[2].as_string()))?;
        let constant: ArrayRef = Arc::new(NullArray::new(count));
        let columns = rows[..3].iter().chain([&constant; 2]).chain(&rows[3..]);
        self.rows += count as u64;
        self.writer.write(
            RecordBatch::try_from_iter_with_nullable(columns.map(|column| ("", column.clone(), true)))
                .map_err(failed)?,
        )
    }

    /// Rows of the table's columns and then their key. Without one, a row's sequence number is its key.
    pub fn add(&mut self, rows: &RecordBatch) -> Result<()> {
        let (count, time) = (rows.num_rows(), &self.files.time);
        let times = self.times.take().filter(|times| arrow::array::Array::len(times) >= count);
        let times =
            self.times.insert(times.unwrap_or_else(|| StringArray::from_iter_values(std::iter::repeat_n(time, count))));
        let mut number = format!("{time}_{}_", self.files.count);
        let (start, mut numbers) = (number.len(), StringBuilder::with_capacity(count, count * (number.len() + 8)));
        for row in self.rows..self.rows + count as u64 {
            number.truncate(start);
            number.push_str(itoa::Buffer::new().format(row));
            numbers.append_value(&number);
        }
        let numbers: ArrayRef = Arc::new(numbers.finish());
        let meta = [
            Arc::new(times.slice(0, count)),
            numbers.clone(),
            rows.columns().get(self.width).cloned().unwrap_or(numbers),
        ];
        self.keep(&[&meta, &rows.columns()[..self.width]].concat())
    }

    /// Gives the group as it then is.
    pub fn finish(self, [inserts, updates, deletes]: [usize; 3]) -> Result<(Slice, WriteStat)> {
        let Self { mut writer, filter, mut slice, name, block, stat, files, rows, .. } = self;
        let (schema, staged) = (schema::with_meta(&files.table.schema).to_string(), files.cx.staging.join(&name));
        let notes = [
            ("parquet.avro.schema", schema.clone()),
            ("writer.model.name", "avro".to_owned()),
            // Without it Spark refuses dates before 1582 and times before 1900, not knowing their calendar.
            ("org.apache.spark.version", "3.1.0".to_owned()),
        ];
        let filter = filter.map(Filling::footer).transpose()?.unwrap_or_default();
        notes.into_iter().chain(filter).for_each(|(key, value)| writer.note(key, value));
        let (_, mut bytes) = writer.close()?;
        if let Some(block) = block {
            let [before, after] =
                log::frame(log::PARQUET, &[(log::INSTANT, &files.time), (log::SCHEMA, &schema)], bytes);
            let framed = || {
                let mut file = staged.create(files.cx.bytes.clone())?;
                file.write_all(&before)?;
                std::io::copy(&mut std::io::BufReader::with_capacity(1 << 20, block.stream()?), &mut file)?;
                file.write_all(&after).and_then(|()| file.finish())
            };
            bytes = framed().map_err(|cause| files.table.folder.cannot_write(cause))?;
            remove(&block)?;
        }
        match DataFile::of(staged, bytes) {
            Some(log) if log.log.is_some() => slice.logs.push(log),
            base => slice.base = base,
        }
        let [num_inserts, num_update_writes, num_deletes] = [inserts, updates, deletes].map(|count| Some(count as u64));
        let (num_writes, total_write_bytes, file_size_in_bytes) = (Some(rows), Some(bytes), Some(bytes));
        let stat = WriteStat {
            num_writes,
            num_inserts,
            num_update_writes,
            num_deletes,
            total_write_bytes,
            file_size_in_bytes,
            ..stat
        };
        Ok((slice, stat))
    }
}

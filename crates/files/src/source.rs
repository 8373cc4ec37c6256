//! Rows from files that have types of their own: lined up with the fields by name, and converted.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, UInt32Array, new_null_array};
use arrow::compute::take;
use arrow::datatypes::{DataType, Field, Fields, Schema, SchemaRef, TimestampNanosecondType};
use chrono_tz::Tz;
use samovar_model::{Code, Problem, Problems, Result, names};
use samovar_step::convert::{Conversion, Rules, nested, text};
use samovar_step::declared::{self, Limit};
use samovar_step::jobs::guarded;
use samovar_step::source::{self, Chunks, Decoded, Origin, ReadContext, Source};
use samovar_step::spark::{Remote, Spark};
use samovar_step::{Plan, PlanContext, types};
use samovar_storage::{Place, Wildcard};

use crate::codes;
use crate::paths::{self, Named};

pub trait FileFormat: Send + Sync {
    fn chunks(&self, file: FileRead) -> Result<Chunks>;
}

pub struct FileSource {
    /// As they are declared.
    pub columns: Fields,
    pub parts: Vec<Part>,
    pub wildcard: Wildcard,
    pub cut_nanoseconds: bool,
    pub zone: Tz,
    /// Whether these are a cluster's table, whose columns may have been added or dropped since a file was written,
    /// and whose Parquet files hold times as instants in `zone`.
    pub is_of_cluster: bool,
}

#[derive(Clone)]
pub struct Part {
    pub file: Named,
    pub format: Arc<dyn FileFormat>,
    /// The values of the last columns, which are not in the file: one array of one value each.
    pub constants: Vec<ArrayRef>,
}

/// For a step's `path`. The first file gives the fields.
pub(crate) fn plan(
    (path, filter, cut_nanoseconds): (&str, &Option<paths::NameFilter>, bool),
    format: Arc<dyn FileFormat>,
    fields_of: impl Fn(&Named) -> Result<Fields>,
    remote: impl FnOnce(&[Named], &Spark, &str) -> Result<Remote>,
    cx: &PlanContext,
) -> Result<Plan> {
    let (files, wildcard) = paths::matching(path, filter, cx)?;
    let columns = fields_of(&files[0]).map_err(|problems| problems.at("path"))?;
    samovar_step::rows::unique(columns.iter().map(|field| field.name().as_str()))?;
    cx.for_spark(|spark, word| remote(&files, spark, word));
    let parts = files.into_iter().map(|file| Part { file, format: format.clone(), constants: Vec::new() }).collect();
    let zone = cx.project.zone;
    Ok(Plan::Source(Arc::new(FileSource { columns, parts, wildcard, cut_nanoseconds, zone, is_of_cluster: false })))
}

impl Source for FileSource {
    fn schema(&self) -> SchemaRef {
        Arc::new(Schema::new(self.columns.iter().map(|column| declared::plain_field(column)).collect::<Vec<_>>()))
    }

    fn would_find(&self, place: &Place) -> bool {
        self.wildcard.matches(place)
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        paths::measure(self.parts.iter().map(|part| &part.file), &cx.gauge);
        Ok(source::one_after_another(self.parts.clone(), move |part| {
            cx.gauge.begin_file();
            let (source, cx, stored, read) = (self.clone(), cx.clone(), Vec::new(), Vec::new());
            part.format.clone().chunks(FileRead { source, part, cx, stored, read })
        }))
    }
}

/// The reading of one file.
pub struct FileRead {
    pub source: Arc<FileSource>,
    pub part: Part,
    pub cx: ReadContext,
    /// For each of the columns that files hold, its index in this one.
    stored: Vec<Option<usize>>,
    /// Those that are read, ascending.
    pub(crate) read: Vec<usize>,
}

/// Rows as a file gives them, with the row and the column of each time that had more digits.
pub(crate) struct Raw {
    pub rows: RecordBatch,
    pub finer: Vec<(usize, usize)>,
}

impl FileRead {
    /// How many of the columns are in files.
    pub fn width(&self) -> usize {
        self.source.columns.len() - self.part.constants.len()
    }

    /// For a column after [`Self::width`].
    pub fn constant(&self, column: usize, rows: usize) -> Result<ArrayRef> {
        take(&self.part.constants[column - self.width()], &UInt32Array::from_value(0, rows), None)
            .map_err(samovar_step::codes::arrow)
    }

    /// Finds the columns among the file's fields. Gives the position of its first row.
    pub(crate) fn line_up(&mut self, found: &Fields) -> Result<u64> {
        let (expected, file) = (&self.source.columns[..self.width()], &self.part.file);
        let [expected_names, found_names] =
            [expected, found].map(|fields| fields.iter().map(|field| field.name().as_str()));
        let by_name = |name| names::position(name, found_names.clone()).ok().flatten();
        self.stored = match self.source.is_of_cluster {
            // Hive 1 did not name the columns of ORC files.
            true if found_names.clone().all(|name| name.starts_with("_col")) => {
                (0..expected.len()).map(|index| (index < found.len()).then_some(index)).collect()
            }
            true if expected_names.clone().any(|name| by_name(name).is_some()) => expected_names.map(by_name).collect(),
            _ => file.line_up(expected_names, found_names)?.into_iter().map(Some).collect(),
        };
        for (field, index) in expected.iter().zip(&self.stored) {
            let Some(from) = index.map(|index| types::canonical(found[index].data_type())) else { continue };
            let convertible =
                Conversion::new(declared::plain(field.data_type()), Rules::Exact, self.source.zone).check(&from);
            convertible.map_err(|problems| problems.map(|problem| problem.field(field.name()).file(&file.shown)))?;
        }
        self.read = self.cx.columns.iter().filter_map(|column| *self.stored.get(*column)?).collect();
        self.read.sort_unstable();
        Ok(self.cx.origins.add(Origin::Rows(file.shown.clone())) + 1)
    }

    pub(crate) fn convert(&self, Raw { rows, finer }: Raw, first: u64) -> Result<Decoded> {
        let (count, mut raw, mut problems) = (rows.num_rows(), Vec::new(), Vec::new());
        for (&column, field) in self.cx.columns.iter().zip(self.cx.schema.fields()) {
            let place = self.stored.get(column).map(|stored| self.read.binary_search(stored.as_ref()?).ok());
            let array = match place {
                Some(Some(place)) => unpadded(rows.column(place), &self.source.columns[column])?,
                Some(None) => new_null_array(field.data_type(), count),
                None => self.constant(column, count)?,
            };
            let mut lost = nested::rows_where(&array, &|leaf| {
                let nanos = leaf.as_primitive_opt::<TimestampNanosecondType>().into_iter().flatten().enumerate();
                nanos.filter(|(_, nanos)| nanos.is_some_and(|nanos| nanos % 1000 != 0)).map(|(row, _)| row).collect()
            })?;
            lost.extend(finer.iter().filter(|(_, at)| Some(Some(*at)) == place).map(|(row, _)| row));
            problems.extend(lost.into_iter().filter(|_| !self.source.cut_nanoseconds).map(|row| {
                (
                    row,
                    Problem::new(codes::NANOSECONDS).field(field.name()).value(text::shown(
                        &array,
                        row,
                        self.source.zone,
                    )),
                )
            }));
            raw.push(array);
        }
        converted(&raw, count, problems, first, self.source.zone, &self.cx)
    }
}

/// The spaces that fill a `char` are not part of its value.
pub fn unpadded(array: &ArrayRef, column: &Field) -> Result<ArrayRef> {
    let is_padded = |field: &Field| matches!(declared::limit(field), Some(Limit::Char(_)));
    if !declared::any(column, &is_padded) {
        return Ok(array.clone());
    }
    nested::map_leaves(array, column, &mut |leaf, field| {
        Ok(match leaf.data_type() {
            DataType::Utf8 if is_padded(field) => {
                let trimmed = leaf.as_string::<i32>().iter().map(|text| Some(text?.trim_end_matches(' ')));
                Arc::new(trimmed.collect::<arrow::array::StringArray>())
            }
            _ => leaf.clone(),
        })
    })
}

/// `raw` as the fields that are read. The rows that have a problem, or get one, are bad.
pub fn converted(
    raw: &[ArrayRef],
    rows: usize,
    mut problems: Vec<(usize, Problem)>,
    first: u64,
    zone: Tz,
    cx: &ReadContext,
) -> Result<Decoded> {
    let mut columns = Vec::new();
    for (array, field) in raw.iter().zip(cx.schema.fields()) {
        let conversion = Conversion::new(field.data_type().clone(), Rules::Exact, zone);
        let converted =
            conversion.apply(array).map_err(|problems| problems.map(|problem| problem.field(field.name())))?;
        let problem =
            |(row, fault)| (row, conversion.problem(fault, text::shown(array, row, zone)).field(field.name()));
        problems.extend(converted.faults.into_iter().map(problem));
        columns.push(converted.array);
    }
    let mut decoded = Decoded::numbered(source::batch(cx.schema.clone(), columns, rows)?, first);
    let cells = |row| raw.iter().map(|array| array.is_valid(row).then(|| text::shown(array, row, zone))).collect();
    decoded.reject(problems, cells).map(|()| decoded)
}

pub(crate) fn broken(code: &'static Code, file: &Named, cause: impl std::fmt::Display) -> Problems {
    Problem::because(code, cause).file(&file.shown).into()
}

/// Decoders panic on some damage.
pub(crate) fn decoding<T>(code: &'static Code, file: &Named, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let blame =
        |problem: Problem| match problem.args.get("cause").filter(|_| problem.code == samovar_model::codes::INTERNAL) {
            Some(cause) => broken(code, file, cause).into_first(),
            None => problem.file(&file.shown),
        };
    guarded(work).map_err(|problems| problems.map(blame))
}

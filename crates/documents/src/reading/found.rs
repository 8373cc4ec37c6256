//! The rows that a reader has found, as text until they are converted a column at a time.

use std::sync::Arc;

use arrow::buffer::NullBuffer;
use samovar_model::{Problem, Result};
use samovar_step::codes::WIDENED;
use samovar_step::convert::Cells;
use samovar_step::source::{self, Decoded, Origin, Origins};
use samovar_step::types;

use super::Reading;

const BATCH_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Texts {
    text: String,
    /// Row after row.
    spans: Vec<Option<[u32; 2]>>,
    pub positions: Vec<u64>,
}

pub struct Found<'a> {
    pub(super) texts: Texts,
    pub(super) file: Option<String>,
    /// With `origins` a row's position is this plus its line. Without, it is this.
    pub(super) position: u64,
    origins: Option<Arc<Origins>>,
    has_file_field: bool,
    most: usize,
    /// Fails with `stopped` once no more are wanted.
    take: &'a mut dyn FnMut(Texts) -> Result<()>,
}

impl<'a> Found<'a> {
    pub(super) fn new(
        reading: &Reading,
        origins: Option<Arc<Origins>>,
        most: usize,
        take: &'a mut dyn FnMut(Texts) -> Result<()>,
    ) -> Self {
        let has_file_field = reading.files.file_field.is_some();
        Self { texts: Texts::default(), file: None, position: 0, origins, has_file_field, most, take }
    }

    /// Says where the next rows are from.
    pub fn enter(&mut self, origin: Origin) {
        self.position = self.origins.as_ref().map_or(self.position, |origins| origins.add(origin));
    }

    pub fn row(&mut self, line: u64, cells: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> Result<()> {
        cells.into_iter().for_each(|cell| self.texts.push(cell.as_ref().map(AsRef::as_ref)));
        if self.has_file_field {
            self.texts.push(self.file.as_deref());
        }
        self.texts.positions.push(self.position + if self.origins.is_some() { line } else { 0 });
        if self.texts.positions.len() < self.most && self.texts.text.len() < BATCH_BYTES { Ok(()) } else { self.pass() }
    }

    pub(super) fn pass(&mut self) -> Result<()> {
        if self.texts.positions.is_empty() { Ok(()) } else { (self.take)(std::mem::take(&mut self.texts)) }
    }
}

impl Texts {
    fn push(&mut self, cell: Option<&str>) {
        let start = self.text.len() as u32;
        self.text.push_str(cell.unwrap_or_default());
        self.spans.push(cell.map(|_| [start, self.text.len() as u32]));
    }

    /// Forgets the last rows, as far as they have this position.
    pub fn take_back(&mut self, position: u64, width: usize) {
        self.positions.truncate(self.positions.partition_point(|own| *own < position));
        self.spans.truncate(self.positions.len() * width);
    }

    /// Only the `wanted` columns.
    pub fn decode(self, reading: &Reading, wanted: &[usize]) -> Result<Decoded> {
        let (width, mut columns, mut problems) = (reading.columns.len(), Vec::new(), Vec::<(usize, Problem)>::new());
        let cell = |row: usize, column: usize| {
            self.spans[row * width + column].map(|[start, end]| self.text[start as usize..end as usize].to_owned())
        };
        for &index in wanted {
            let (column, spans) = (&reading.columns[index], self.spans.iter().skip(index).step_by(width));
            let nulls = NullBuffer::from_iter(spans.clone().map(Option::is_some));
            let spans = spans.map(|span| span.unwrap_or_default()).collect();
            let cells = Cells { text: self.text.as_bytes(), spans, nulls: Some(nulls) };
            let converted = column.conversion.parse(&cells);
            if let Some(wider) = column.wider.as_ref().filter(|_| !converted.faults.is_empty()) {
                let mut conversion = column.conversion.clone();
                conversion.to = wider.clone();
                if conversion.parse(&cells).faults.len() < converted.faults.len() {
                    return Err(Problem::new(WIDENED).arg("type", types::name(wider)).field(&column.name).into());
                }
            }
            problems.extend(converted.faults.into_iter().map(|(row, fault)| {
                (row, column.conversion.problem(fault, cell(row, index).unwrap_or_default()).field(&column.name))
            }));
            columns.push(converted.array);
        }
        let schema = reading.schema.project(wanted).map_err(samovar_step::codes::arrow)?;
        let rows = source::batch(schema.into(), columns, self.positions.len())?;
        let (positions, bytes) = (self.positions.clone().into(), self.text.len() as u64);
        let mut decoded = Decoded { rows, positions, bad: Vec::new(), bytes };
        decoded.reject(problems, |row| (0..width).map(|column| cell(row, column)).collect()).map(|()| decoded)
    }
}

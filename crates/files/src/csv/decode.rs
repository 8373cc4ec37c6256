//! From a chunk to columns. Only the fields that some step reads are parsed, but the shape and the encoding of
//! every row are checked.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, StringArray};
use arrow::datatypes::DataType;
use encoding_rs::Encoding;
use samovar_model::{Problem, Problems, Result};
use samovar_step::convert::{Cells, Conversion, Converted};
use samovar_step::source::{self, BadRow, Decoded, LINES, ReadContext};
use samovar_step::types;

use super::infer::Inferred;
use super::records::{PADDING, Record, Records};
use crate::codes;

pub struct Column {
    pub name: String,
    pub conversion: Conversion,
    /// `None` if the user has declared the type.
    pub inferred: Option<Inferred>,
}

/// A field that says where a row came from.
pub enum Added {
    File,
    Line,
}

/// How the cells of any file of a step become fields.
pub struct Fields {
    pub columns: Vec<Column>,
    pub added: Vec<Added>,
    pub null_text: Option<String>,
    pub keep_empty_rows: bool,
    pub encoding: &'static Encoding,
}

pub struct FileDecoder {
    pub fields: Arc<Fields>,
    pub cx: ReadContext,
    pub file: String,
    pub origin: u64,
    /// For each column, its cell in this file's records.
    pub cells: Vec<usize>,
}

impl FileDecoder {
    pub fn decode(&self, mut records: Records) -> Result<Decoded> {
        let (bad, bytes) = (self.take_malformed(&mut records), (records.text.len() - PADDING) as u64);
        let (mut problems, mut widenings) = (Vec::new(), Problems::default());
        let mut arrays = Vec::new();
        for &index in &self.cx.columns {
            arrays.push(match self.fields.columns.get(index) {
                Some(column) if matches!(column.conversion.to, DataType::Utf8) => {
                    self.text(&records, self.cells[index])?
                }
                Some(column) => widenings
                    .keep(self.parse(&records, column, self.cells[index], &mut problems))
                    .unwrap_or_else(|| Arc::new(Int64Array::new_null(0))),
                None => match self.fields.added[index - self.fields.columns.len()] {
                    Added::File => Arc::new(StringArray::new_repeated(&self.file, records.records.len())) as ArrayRef,
                    Added::Line => {
                        Arc::new(Int64Array::from_iter_values(records.records.iter().map(|record| record.line as i64)))
                    }
                },
            });
        }
        widenings.or(())?;
        let rows = source::batch(self.cx.schema.clone(), arrays, records.records.len())?;
        let positions = records.records.iter().map(|record| self.origin + record.line).collect::<Vec<_>>().into();
        let mut decoded = Decoded { rows, positions, bad, bytes };
        decoded.reject(problems, |row| self.shown(&records, &records.records[row]))?;
        Ok(decoded)
    }

    fn shown(&self, records: &Records, record: &Record) -> Vec<Option<String>> {
        let cells = self.cells.iter().zip(&self.fields.columns).map(|(&cell, column)| {
            let span = (cell < record.cells as usize).then(|| records.span(record, cell))?;
            let is_null = self.fields.null_text.as_ref().is_some_and(|null| null.as_bytes() == &records.text[span]);
            let text = Some(records.shown(record, cell)).filter(|_| !is_null)?;
            Some(if column.conversion.to == DataType::Binary { hex::encode(text) } else { text })
        });
        let added = self.fields.added.iter().map(|added| match added {
            Added::File => Some(self.file.clone()),
            Added::Line => Some(record.line.to_string()),
        });
        cells.chain(added).collect()
    }

    /// Removes the empty records, and gives those that are not rows of this file's shape.
    fn take_malformed(&self, records: &mut Records) -> Vec<BadRow> {
        let (width, is_utf8) = (self.cells.len(), records.is_utf8);
        // With one field, an empty line is how other programs write NULL.
        let keeps_empty_rows = self.fields.keep_empty_rows || width == 1;
        let (mut all, mut bad) = (std::mem::take(&mut records.records), Vec::new());
        all.retain(|record| {
            let count = record.cells as usize;
            let whole = records.whole(record);
            let may_be_blank =
                whole.first().is_none_or(|first| *first <= b' ' || *first == records.dialect.delimiter[0]);
            if may_be_blank && records.is_blank_from(record, 0) && !(keeps_empty_rows && count == width) {
                return false;
            }
            let problem = if !is_utf8 && std::str::from_utf8(whole).is_err() {
                Problem::new(codes::WRONG_ENCODING).arg("encoding", self.fields.encoding.name())
            } else if !records.is_plain && (0..count).any(|cell| records.value(records.span(record, cell)).is_none()) {
                Problem::new(codes::BROKEN_QUOTES)
            } else if count != width && (count < width || !records.is_blank_from(record, width)) {
                Problem::new(codes::WRONG_CELL_COUNT).arg("found", count).arg("expected", width)
            } else {
                return true;
            };
            let value = records.escaped(record);
            bad.push(BadRow {
                position: self.origin + record.line,
                problem: problem
                    .arg(LINES, 1 + value.matches(char::from(records.dialect.line_end)).count())
                    .value(value),
                cells: self.shown(records, record),
            });
            false
        });
        records.records = all;
        bad
    }

    /// With their quotes.
    fn cells<'a>(&self, records: &'a Records, cell: usize) -> Cells<'a> {
        let spans = records.column(cell);
        let is_value = |null: &String| {
            spans.iter().map(|[start, end]| &records.text[*start as usize..*end as usize] != null.as_bytes()).collect()
        };
        let nulls = self.fields.null_text.as_ref().map(is_value);
        Cells { text: &records.text, spans, nulls }
    }

    fn text(&self, records: &Records, cell: usize) -> Result<ArrayRef> {
        let mut cells = self.cells(records, cell);
        let mut unescaped = Vec::new();
        if records.is_plain {
            records.unquote(&mut cells.spans);
        } else {
            for (span, record) in cells.spans.iter_mut().zip(&records.records) {
                let start = unescaped.len() as u32;
                unescaped.extend_from_slice(&records.value(records.span(record, cell)).unwrap_or_default());
                *span = [start, unescaped.len() as u32];
            }
            cells.text = &unescaped;
        }
        Ok(Arc::new(cells.strings().map_err(samovar_step::codes::arrow)?))
    }

    /// Fails if the field was inferred and needs a wider type.
    fn parse(
        &self,
        records: &Records,
        column: &Column,
        cell: usize,
        problems: &mut Vec<(usize, Problem)>,
    ) -> Result<ArrayRef> {
        // A quote is a fault in a number or a date, so the pass that looks for quotes can wait until there is one.
        let mut cells = self.cells(records, cell);
        let starts_bare = cells.spans.first().is_some_and(|[start, _]| cells.text[*start as usize].is_ascii_digit());
        let bare = (starts_bare && column.conversion.to != DataType::Binary).then(|| column.conversion.parse(&cells));
        let Converted { array, faults } = bare.filter(|bare| bare.faults.is_empty()).unwrap_or_else(|| {
            records.unquote(&mut cells.spans);
            column.conversion.parse(&cells)
        });

        if let Some(inferred) = &column.inferred {
            let current = &column.conversion.to;
            if let Some((row, wider)) = inferred.widest(current, &faults, &cells) {
                let record = &records.records[row];
                let problem =
                    Problem::new(samovar_step::codes::WIDENED).arg("type", types::name(&wider)).field(&column.name);
                return Err(problem.value(records.shown(record, cell)).file(&self.file).line(record.line).into());
            }
        }
        let problem = |(row, fault)| {
            (row, column.conversion.problem(fault, records.shown(&records.records[row], cell)).field(&column.name))
        };
        problems.extend(faults.into_iter().map(problem));
        Ok(array)
    }
}

//! From lines to columns of text. The shape and the encoding of every line are checked, whichever fields are read.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryBuilder, StringArray};
use encoding_rs::Encoding;
use samovar_model::{Problem, Result};
use samovar_step::source::LINES;

use super::units::Unit;
use crate::codes;
use crate::csv::records::{Record, Records};
use crate::reading::Cut;

#[derive(Clone)]
pub struct Cutting {
    /// For each field, its cell in a delimited line.
    pub cells: Vec<usize>,
    /// For each field, its place in a line of fixed widths. Empty for delimited text.
    pub spans: Vec<Range<usize>>,
    /// Of a whole line, in cells or in units.
    pub width: usize,
    pub unit: Unit,
    pub encoding: &'static Encoding,
    pub may_be_short: bool,
    pub may_be_long: bool,
    pub trims: bool,
    pub null_text: Option<String>,
}

impl Cutting {
    /// For a file with this header.
    pub fn below(&self, header: &[String], names: &[String]) -> Self {
        let named = Vec::from_iter(names.iter().map(|name| header.iter().position(|cell| cell.trim() == name)));
        let mut others = (0..).filter(|cell| !named.contains(&Some(*cell)));
        let cells = named.iter().filter_map(|cell| cell.or_else(|| others.next())).collect();
        Self { cells, width: header.len().max(names.len()), ..self.clone() }
    }

    pub fn cut(&self, records: &Records, wanted: &[usize]) -> Result<Cut> {
        let (is_utf8, rows) = (simdutf8::basic::from_utf8(&records.text).is_ok(), records.records.len());
        let bytes = records.text.len() / self.cells.len();
        let mut columns = Vec::from_iter(wanted.iter().map(|_| BinaryBuilder::with_capacity(rows, bytes)));
        let (mut problems, mut offsets) = (Vec::new(), Vec::new());
        for (row, record) in records.records.iter().enumerate() {
            let line = records.whole(record);
            let is_text = is_utf8 || std::str::from_utf8(line).is_ok();
            let put = |place: usize, value: Option<&[u8]>| {
                let value = value.map(|value| if self.trims { value.trim_ascii() } else { value });
                match value.filter(|value| self.null_text.as_ref().is_none_or(|null| null.as_bytes() != *value)) {
                    Some(value) if is_text => columns[place].append_value(value),
                    value => {
                        columns[place].append_option(value.map(|value| String::from_utf8_lossy(value).into_owned()))
                    }
                }
            };
            let problem = match self.spans.is_empty() {
                true => self.delimited(records, record, wanted, put),
                false => self.fixed(line, wanted, &mut offsets, put),
            };
            let miscoded =
                (!is_text).then(|| Problem::new(codes::WRONG_ENCODING).arg("encoding", self.encoding.name()));
            problems.extend(miscoded.or(problem).map(|problem| {
                let value = records.escaped(record);
                (row, problem.arg(LINES, 1 + value.matches(char::from(records.dialect.line_end)).count()).value(value))
            }));
        }
        let finish = |mut column: BinaryBuilder| {
            let texts = StringArray::try_from_binary(column.finish()).map_err(samovar_step::codes::arrow)?;
            Ok(Arc::new(texts) as ArrayRef)
        };
        Ok((columns.into_iter().map(finish).collect::<Result<_>>()?, problems))
    }

    fn delimited(
        &self,
        records: &Records,
        record: &Record,
        wanted: &[usize],
        mut put: impl FnMut(usize, Option<&[u8]>),
    ) -> Option<Problem> {
        let (count, value) = (record.cells as usize, |cell| records.value(records.span(record, cell)));
        for (place, cell) in wanted.iter().map(|field| self.cells[*field]).enumerate() {
            put(place, (cell < count).then(|| value(cell)).flatten().as_deref());
        }
        if !records.is_plain && (0..count.min(self.width)).any(|cell| value(cell).is_none()) {
            return Some(Problem::new(codes::BROKEN_QUOTES));
        }
        let is_long = count > self.width && !self.may_be_long && !records.is_blank_from(record, self.width);
        (is_long || (count < self.width && !self.may_be_short))
            .then(|| Problem::new(codes::WRONG_CELL_COUNT).arg("found", count).arg("expected", self.width))
    }

    /// `offsets` is room for the byte at which each unit starts, or `None` inside a character.
    fn fixed(
        &self,
        line: &[u8],
        wanted: &[usize],
        offsets: &mut Vec<Option<usize>>,
        mut put: impl FnMut(usize, Option<&[u8]>),
    ) -> Option<Problem> {
        offsets.clear();
        let text = (!line.is_ascii()).then(|| std::str::from_utf8(line).ok()).flatten();
        for (offset, character) in text.unwrap_or_default().char_indices() {
            offsets.extend((0..self.unit.of(character)).map(|unit| (unit == 0).then_some(offset)));
        }
        let length = if text.is_some() { offsets.len() } else { line.len() };
        let offset = |unit: usize| match unit < length {
            true => offsets.get(unit).copied().unwrap_or(Some(unit)),
            false => Some(line.len()),
        };
        let value = |span: &Range<usize>| Some(&line[offset(span.start)?..offset(span.end)?]);
        wanted.iter().enumerate().for_each(|(place, field)| put(place, value(&self.spans[*field])));
        if text.is_some() && self.spans.iter().any(|span| value(span).is_none()) {
            return Some(Problem::new(codes::CHARACTER_CUT));
        }
        let is_long =
            !self.may_be_long && value(&(self.width..usize::MAX)).is_none_or(|rest| !rest.trim_ascii().is_empty());
        (is_long || (length < self.width && !self.may_be_short))
            .then(|| Problem::new(codes::WRONG_LINE_WIDTH).arg("found", length).arg("expected", self.width))
    }
}

//! From columns of text to lines.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, StringArray};
use arrow::datatypes::DataType;
use samovar_model::{Problem, Result};
use samovar_step::formula::kernel::Kernel;

use super::units::Unit;
use crate::codes;

pub struct Marks {
    pub delimiter: String,
    /// Empty for none.
    pub quote: String,
    pub line_end: &'static str,
    pub null_text: String,
    /// For each column that is written, whether all its values are quoted.
    pub is_quoted: Vec<bool>,
}

impl Marks {
    pub fn line<'a>(&self, cells: impl Iterator<Item = Option<&'a str>>, out: &mut String) {
        let (delimiter, quote) = (self.delimiter.as_str(), self.quote.as_str());
        let [first, second] = [delimiter, quote].map(|mark| mark.bytes().next().unwrap_or(b'\n'));
        let needs_quotes = |cell: &str| {
            cell.bytes().fold(false, |found, byte| found | (byte == first) | (byte == second) | (byte <= b'\r'))
                && ((!delimiter.is_empty() && cell.contains(delimiter))
                    || cell.contains(quote)
                    || cell.contains(['\r', '\n']))
        };
        for (index, (cell, is_quoted)) in cells.zip(&self.is_quoted).enumerate() {
            out.push_str(if index == 0 { "" } else { delimiter });
            match cell {
                Some(cell) if !quote.is_empty() && !cell.is_empty() && (*is_quoted || needs_quotes(cell)) => {
                    cell.split(quote).for_each(|part| out.extend([quote, part, quote]));
                }
                cell => out.push_str(cell.unwrap_or(&self.null_text)),
            }
        }
        out.push_str(self.line_end);
    }

    pub fn lines(&self, rows: &RecordBatch) -> String {
        let columns = Vec::from_iter(rows.columns().iter().map(|column| column.as_string::<i32>()));
        let mut out = String::with_capacity(samovar_step::source::bytes_of(rows));
        for row in 0..rows.num_rows() {
            self.line(columns.iter().map(|column| column.is_valid(row).then(|| column.value(row))), &mut out);
        }
        out
    }
}

/// Pads text to a width. It cuts nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fitted {
    pub field: String,
    pub width: usize,
    pub unit: Unit,
    pub is_right: bool,
    pub null_text: String,
}

impl Fitted {
    pub fn fit(&self, text: &str) -> Result<String> {
        let room = self.width.checked_sub(self.unit.width(text)).filter(|_| !text.contains(['\r', '\n']));
        let room =
            room.ok_or_else(|| Problem::new(codes::TOO_WIDE).arg("limit", self.width).field(&self.field).value(text))?;
        let mut out = String::with_capacity(text.len() + room);
        out.push_str(if self.is_right { "" } else { text });
        out.extend(std::iter::repeat_n(' ', room));
        out.push_str(if self.is_right { text } else { "" });
        Ok(out)
    }
}

impl Kernel for Fitted {
    fn name(&self) -> &str {
        "fitted"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let cells =
            arguments[0].as_string::<i32>().iter().map(|text| self.fit(text.unwrap_or(&self.null_text)).map(Some));
        Ok(Arc::new(cells.collect::<Result<StringArray>>()?))
    }
}

/// The words for true and false.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Worded(pub [String; 2]);

impl Kernel for Worded {
    fn name(&self) -> &str {
        "worded"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let words = arguments[0].as_boolean().iter().map(|value| Some(&self.0[usize::from(!value?)]));
        Ok(Arc::new(words.collect::<StringArray>()))
    }
}

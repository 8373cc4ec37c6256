use std::sync::Arc;

use arrow::array::{Array, RecordBatch};
use arrow::datatypes::DataType;
use chrono_tz::Tz;
use encoding_rs::UTF_8;
use samovar_model::{Problem, Result};
use samovar_step::convert::text::{self, Style};
use samovar_step::formula::kernel;
use samovar_step::spark::lacking;
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::dialect::{self, Dialect, comma};
use crate::codec::Codec;
use crate::lines::{LineFile, Mappable, Render, Unbroken};
use crate::siblings::{Replaces, UniqueName};
use crate::sink::Placing;
use crate::spark::{OneFile, Writing};
use crate::{codes, sink};

/// No number or time holds one.
const USUAL_DELIMITERS: [&str; 5] = [",", "\t", ";", "|", "\u{1}"];

/// Writes CSV or other delimited text. The file is replaced only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct CsvOutput {
    /// The file. Its folders are made, and a name that ends in `.gz`, `.bz2` or `.zst` is compressed.
    #[schemars(extend("format" = "path"))]
    path: String,
    replaces: Option<Replaces>,
    #[serde(default)]
    unique_name: UniqueName,
    /// Any text; `\t` and `\u0001` stand for those characters. A value that holds it, a quote or a line break is quoted.
    #[serde(default = "comma")]
    #[schemars(extend("examples" = [",", "\\t", ";", "|", "\\u0001"]))]
    delimiter: String,
    /// Such as utf-8, gbk or gb18030. A character that it lacks makes a bad row.
    #[serde(default = "utf8")]
    #[schemars(extend("examples" = ["utf-8", "gbk", "gb18030", "big5", "windows-1252"]))]
    encoding: String,
    /// Whether the first row names the fields.
    #[serde(default = "yes")]
    header: bool,
    /// The text for NULL. A value that equals it is quoted.
    #[serde(default)]
    null_text: String,
    /// Whether text that is empty, or only spaces, is quoted.
    #[serde(default = "yes")]
    quote_blanks: bool,
    /// Quotes nothing, as Hive's text tables need. A value that holds the delimiter or a line break makes a bad row.
    #[serde(default)]
    unquoted: bool,
    /// Ends lines as Windows does.
    #[serde(default)]
    crlf: bool,
    /// For a file that people will open in Excel: adds a byte-order mark to UTF-8, and puts `'` before text that would run as a formula.
    #[serde(default)]
    for_spreadsheet: bool,
}

pub fn utf8() -> String {
    "utf-8".to_owned()
}

pub(super) fn yes() -> bool {
    true
}

impl Step for CsvOutput {
    const TYPE: &str = "csv-output";
    const TITLE: &str = "CSV output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["Text file output", "tsv", "文本文件输出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, encoding) = (cx.input(0)?, dialect::output_encoding(&self.encoding)?);
        let encoder = Encoder {
            delimiter: String::from_utf8_lossy(&Dialect::new(&self.delimiter, "\"", "")?.delimiter).into_owned(),
            null_text: self.null_text.clone(),
            quote_blanks: self.quote_blanks,
            quotes: !self.unquoted,
            line_end: if self.crlf { "\r\n" } else { "\n" },
            for_spreadsheet: self.for_spreadsheet,
            zone: cx.project.zone,
        };
        if self.null_text.contains(['"', '\r', '\n']) || self.null_text.contains(&encoder.delimiter) {
            return Err(Problem::new(codes::BAD_NULL_TEXT).at("null-text").into());
        }
        let mark = if self.for_spreadsheet && encoding == UTF_8 { "\u{feff}" } else { "" };
        let start = mark.to_owned() + &if self.header { encoder.header(input.names()) } else { String::new() };
        [&start, &encoder.delimiter, &encoder.null_text]
            .into_iter()
            .try_for_each(|text| Mappable(encoding).check(text))
            .map_err(|problems| problems.at("encoding"))?;

        cx.for_spark(|_, _| {
            (encoding == UTF_8).then_some(()).ok_or_else(|| lacking(encoding.name()))?;
            let placing = Placing::new((&self.path, &self.replaces, self.unique_name), cx)?;
            let ((rows, line), codec) = (encoder.for_spark(&input, cx)?, Codec::of(&placing.target.name()));
            let header = start.strip_suffix('\n').map(str::to_owned);
            OneFile { placing, writing: Writing::of_lines(line, codec)?, header }.remote(rows)
        });

        let mut fields = input.columns();
        let is_odd = self.unquoted && !USUAL_DELIMITERS.contains(&encoder.delimiter.as_str());
        for (index, (_, value)) in fields.iter_mut().enumerate().filter(|_| encoding != UTF_8 || self.unquoted) {
            let data_type = input.field(index).data_type();
            if *data_type == DataType::Utf8 || data_type.is_nested() || is_odd {
                *value = cx.convert(&input, index, &DataType::Utf8.into(), "encoding")?;
                if encoding != UTF_8 {
                    *value = kernel::function(Mappable(encoding)).call(vec![value.clone()]);
                }
                if self.unquoted {
                    *value = kernel::function(Unbroken(encoder.delimiter.clone())).call(vec![value.clone()]);
                }
            }
        }
        let render: Render = Arc::new(move |rows| encoder.rows(rows));
        sink::plan(input.project(fields)?, (&self.path, &self.replaces, self.unique_name), cx, move |to| {
            let codec = Codec::of(&to.target.name());
            Ok(Box::new(LineFile::create(to, start.clone(), render.clone(), encoding, codec)?))
        })
    }
}

/// Rows as lines of delimited text.
#[derive(Clone)]
pub struct Encoder {
    pub(super) delimiter: String,
    pub(super) null_text: String,
    pub(super) quote_blanks: bool,
    pub(super) quotes: bool,
    pub(super) line_end: &'static str,
    pub(super) for_spreadsheet: bool,
    zone: Tz,
}

impl Encoder {
    /// With the defaults of `csv-output`.
    pub fn plain(zone: Tz) -> Self {
        Self {
            delimiter: comma(),
            null_text: String::new(),
            quote_blanks: true,
            quotes: true,
            line_end: "\n",
            for_spreadsheet: false,
            zone,
        }
    }

    /// For a message, which has no line break.
    pub fn of_one_line(delimiter: u8, zone: Tz) -> Self {
        Self { delimiter: char::from(delimiter).into(), line_end: "", ..Self::plain(zone) }
    }

    pub fn header<'a>(&self, names: impl Iterator<Item = &'a str>) -> String {
        let mut line = String::new();
        for name in names {
            line.push_str(if line.is_empty() { "" } else { &self.delimiter });
            let start = line.len();
            line.push_str(name);
            self.protect(&mut line, start, true);
        }
        line + self.line_end
    }

    pub fn rows(&self, rows: &RecordBatch) -> Result<String> {
        let (write, mut out) = (self.writer(rows)?, String::with_capacity(samovar_step::source::bytes_of(rows)));
        (0..rows.num_rows()).for_each(|row| write(row, &mut out));
        Ok(out)
    }

    pub fn writer<'a>(&'a self, rows: &'a RecordBatch) -> Result<text::ValueWriter<'a>> {
        let is_never_in_numbers = USUAL_DELIMITERS.contains(&self.delimiter.as_str())
            && !self.null_text.contains(|c: char| c.is_ascii_digit());
        let columns = rows.columns().iter().map(|column| {
            let is_text = !column.data_type().is_primitive();
            Ok((
                text::writer(column, self.zone, Style::Plain)?,
                column.nulls(),
                is_text,
                is_text || !is_never_in_numbers,
            ))
        });
        let columns = columns.collect::<Result<Vec<_>>>()?;
        Ok(Box::new(move |row, out| {
            let line_start = out.len();
            for (index, (write, nulls, is_text, may_need_quotes)) in columns.iter().enumerate() {
                match *self.delimiter.as_bytes() {
                    _ if index == 0 => {}
                    [byte] => out.push(char::from(byte & 0x7f)),
                    _ => out.push_str(&self.delimiter),
                }
                let start = out.len();
                if nulls.is_some_and(|nulls| nulls.is_null(row)) {
                    out.push_str(&self.null_text);
                    continue;
                }
                write(row, out);
                if *may_need_quotes {
                    self.protect(out, start, *is_text);
                }
            }
            // Readers skip a line of nothing but delimiters.
            if self.quotes && out.len() - line_start == self.delimiter.len() * (columns.len() - 1) {
                out.insert_str(line_start, "\"\"");
            }
            out.push_str(self.line_end);
        }))
    }

    /// Quotes the cell from `start` on, if a reader could otherwise take it for something else.
    fn protect(&self, out: &mut String, start: usize, is_text: bool) {
        if self.for_spreadsheet && is_text && out[start..].starts_with(['=', '+', '-', '@', '\t', '\r']) {
            out.insert(start, '\'');
        }
        let (cell, first) = (&out[start..], self.delimiter.as_bytes()[0]);
        let has_mark = cell
            .bytes()
            .fold(false, |found, byte| found | (byte == first) | (byte == b'"') | (byte == b'\n') | (byte == b'\r'));
        let is_quoted_blank = self.quote_blanks && cell.as_bytes().trim_ascii_start().is_empty();
        if self.quotes && (has_mark || is_quoted_blank || cell == self.null_text) {
            if cell.contains('"') {
                let doubled = cell.replace('"', "\"\"");
                out.replace_range(start.., &doubled);
            }
            out.insert(start, '"');
            out.push('"');
        }
    }
}

//! Values as the text that Hive reads back. One that it would read as something else is a bad row.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field};
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono_tz::Tz;
use encoding_rs::{GB18030, GBK, UTF_8};
use samovar_files::codec::Codec;
use samovar_files::lines::{LineFile, Mappable};
use samovar_files::sink::Destination;
use samovar_model::{Problem, Result};
use samovar_step::convert::nested::Parts;
use samovar_step::convert::text::{self, Style, ValueWriter};
use samovar_step::formula::kernel::{self, Kernel};
use samovar_step::plan::Expr;

use super::layout::{self, Layout};
use super::settings::{Rule, TextSettings};
use crate::codes;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Speller {
    pub layout: Layout,
    pub settings: TextSettings,
    pub zone: Tz,
}

impl Speller {
    /// `value` as its final text, unless that of any value of its type is safe as it is.
    pub fn checked(&self, value: Expr, column: &Field) -> Result<Expr> {
        self.layout.check(column)?;
        let (kind, encoding) = (column.data_type(), layout::encoding(&self.layout.encoding)?);
        let is_in_numbers = |character: char| character.is_ascii_alphanumeric() || "+-.: ".contains(character);
        let is_clear = !is_in_numbers(self.layout.delimiters[0])
            && [Some(&self.layout.null_text), self.settings.null_text.as_ref()]
                .iter()
                .flatten()
                .all(|text| text.is_empty() || !text.chars().all(is_in_numbers));
        if is_clear && (kind.is_primitive() || *kind == DataType::Boolean) {
            return Ok(value);
        }
        let value = kernel::function(self.clone()).call(vec![value]);
        Ok(if encoding == UTF_8 { value } else { kernel::function(Mappable(encoding)).call(vec![value]) })
    }

    pub fn create(&self, to: Destination, codec: Codec) -> Result<LineFile> {
        // They differ in the euro sign, which Java's GBK has where GB18030 does.
        let encoding =
            layout::encoding(&self.layout.encoding).map(|found| if found == GBK { GB18030 } else { found })?;
        let this = self.clone();
        LineFile::create(to, String::new(), Arc::new(move |rows| this.lines(rows)), encoding, codec)
    }

    fn writer<'a>(&self, array: &'a ArrayRef) -> Result<ValueWriter<'a>> {
        match array.data_type() {
            DataType::Binary => {
                Ok(Box::new(|row, out| BASE64_STANDARD.encode_string(array.as_binary::<i32>().value(row), out)))
            }
            DataType::Timestamp(_, Some(_)) => text::writer(array, Tz::UTC, Style::Iso),
            _ => text::writer(array, self.zone, Style::Spark),
        }
    }

    fn lines(&self, rows: &RecordBatch) -> Result<String> {
        let columns = rows
            .columns()
            .iter()
            .map(|column| Ok((self.writer(column)?, column.nulls())))
            .collect::<Result<Vec<_>>>()?;
        let (mut out, delimiter) =
            (String::with_capacity(samovar_step::source::bytes_of(rows)), self.layout.separators()[0]);
        for row in 0..rows.num_rows() {
            for (write, nulls) in &columns {
                if nulls.is_some_and(|nulls| nulls.is_null(row)) {
                    out.push_str(&self.layout.null_text)
                } else {
                    write(row, &mut out)
                }
                out.push(char::from(delimiter & 0x7f));
            }
            out.pop();
            out.push('\n');
        }
        Ok(out)
    }

    /// `level` is that of the separator between its items, and so the count of those that it must not hold.
    fn spell(&self, array: &ArrayRef, level: usize) -> Result<StringArray> {
        let Some(parts) = Parts::of(array)? else { return self.spell_flat(array, level) };
        let (separators, is_map) =
            (self.layout.separators().map(char::from), matches!(array.data_type(), DataType::Map(..)));
        let children = parts
            .children
            .iter()
            .map(|child| self.spell(child, level + 1 + usize::from(is_map)))
            .collect::<Result<Vec<_>>>()?;
        let cell = |row: usize| {
            let (items, mut out) = (
                parts.offsets.as_ref().map_or(row..row + 1, |ends| ends[row] as usize..ends[row + 1] as usize),
                String::new(),
            );
            for item in items.clone() {
                for (place, child) in children.iter().enumerate() {
                    out.push_str(if child.is_valid(item) { child.value(item) } else { &self.layout.null_text });
                    out.push(separators[level + usize::from(is_map && place == 0)]);
                }
            }
            out.pop();
            match out == self.layout.null_text || (out.is_empty() && !items.is_empty() && parts.offsets.is_some()) {
                true if items.is_empty() && self.settings.null_text.as_ref() == Some(&out) => Ok(None),
                true => Err(Problem::new(codes::READ_AS_OTHER).value(text::shown(array, row, self.zone)).into()),
                false => Ok(Some(out)),
            }
        };
        (0..array.len()).map(|row| if array.is_valid(row) { cell(row) } else { Ok(None) }).collect()
    }

    fn spell_flat(&self, array: &ArrayRef, level: usize) -> Result<StringArray> {
        let (separators, write) = (self.layout.separators(), self.writer(array)?);
        let mut marks = [false; 256];
        let escaped = self.layout.escape.iter().flat_map(|escape| separators.into_iter().chain([*escape as u8]));
        escaped
            .chain(separators[..level].iter().copied())
            .chain(*b"\r\n")
            .for_each(|byte| marks[usize::from(byte)] = true);
        let is_null_text =
            |text: &str| text == self.layout.null_text || self.settings.null_text.as_deref() == Some(text);
        if let Some(texts) = array.as_string_opt::<i32>() {
            let bytes =
                &texts.value_data()[texts.value_offsets()[0] as usize..texts.value_offsets()[texts.len()] as usize];
            let has_marks = match (level, self.layout.escape) {
                (1, None) => memchr::memchr3(separators[0], b'\r', b'\n', bytes).is_some(),
                _ => bytes.iter().any(|byte| marks[usize::from(*byte)]),
            };
            if !has_marks && !texts.iter().flatten().any(is_null_text) {
                return Ok(texts.clone());
            }
        }
        let cell = |row| {
            let mut value = String::new();
            write(row, &mut value);
            if self.settings.null_text.as_ref() == Some(&value) {
                return Ok(None);
            }
            let spelled =
                self.protect(&value, &separators[..level], &marks).map_err(|problem| problem.value(&value))?;
            if spelled == self.layout.null_text {
                Err(Problem::new(codes::READ_AS_NULL).value(value).into())
            } else {
                Ok(Some(spelled))
            }
        };
        (0..array.len()).map(|row| if array.is_valid(row) { cell(row) } else { Ok(None) }).collect()
    }

    /// A rule to remove or replace counts before the table's escapes, and those before a rule to keep.
    fn protect(&self, value: &str, separators: &[u8], marks: &[bool; 256]) -> Result<String, Problem> {
        let TextSettings { on_delimiter, delimiter_replacement, on_line_break, line_break_replacement, .. } =
            &self.settings;
        let (mut out, mut characters) = (String::with_capacity(value.len()), value.chars().peekable());
        while let Some(character) = characters.next() {
            let (rule, replacement, escape, letter, code) = match character {
                _ if !character.is_ascii() || !marks[character as usize] => {
                    out.push(character);
                    continue;
                }
                '\r' | '\n' => {
                    let escape = self.layout.escape.filter(|_| self.layout.escapes_line_breaks);
                    (
                        *on_line_break,
                        line_break_replacement,
                        escape,
                        if character == '\r' { 'r' } else { 'n' },
                        codes::LINE_BREAK_IN_VALUE,
                    )
                }
                _ => {
                    let rule = on_delimiter.filter(|_| separators.contains(&(character as u8)));
                    (rule, delimiter_replacement, self.layout.escape, character, codes::DELIMITER_IN_VALUE)
                }
            };
            match (rule, escape) {
                (Some(Rule::Remove), _) => {}
                (Some(Rule::Replace), _) => {
                    characters.next_if(|next| character == '\r' && *next == '\n');
                    out.extend(
                        replacement.chars().flat_map(|own| {
                            self.layout.escape.filter(|escape| *escape == own).into_iter().chain([own])
                        }),
                    );
                }
                (_, Some(escape)) => out.extend([escape, letter]),
                (Some(Rule::Keep), None) => out.push(character),
                (None, None) => return Err(Problem::new(code).arg("character", character.escape_default())),
            }
        }
        Ok(out)
    }
}

impl Kernel for Speller {
    fn name(&self) -> &str {
        "hive_text"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        Ok(Arc::new(self.spell(&arguments[0], 1)?))
    }
}

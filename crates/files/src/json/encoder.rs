//! Rows as JSON objects. Numbers keep all their digits, and dates are ISO text.

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::datatypes::DataType;
use chrono_tz::Tz;
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::convert::text::{self, Style, ValueWriter};
use samovar_step::formula::json_path::{self, Turn};
use samovar_step::types::{self, Cast};
use samovar_step::{PlanContext, Rows};
use serde_json::{Map, Value};

use crate::codes;

#[derive(Clone)]
pub struct Encoder {
    /// The text before each value, and that value's column.
    parts: Vec<(String, usize)>,
    end: String,
    zone: Tz,
}

fn quote(text: &str, out: &mut String) {
    if text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
        out.push_str(&Value::from(text).to_string());
    } else {
        out.extend(["\"", text, "\""]);
    }
}

/// Writes any row, NULL too.
fn writer(array: &ArrayRef, zone: Tz) -> Result<ValueWriter<'_>> {
    fn enclose(
        out: &mut String,
        [open, close]: [char; 2],
        items: std::ops::Range<usize>,
        write: impl Fn(usize, &mut String),
    ) {
        out.push(open);
        for item in items.clone() {
            out.push_str(if item > items.start { "," } else { "" });
            write(item, out);
        }
        out.push(close);
    }
    let span = |offsets: &[i32], row: usize| offsets[row] as usize..offsets[row + 1] as usize;
    let write: ValueWriter = match array.data_type() {
        DataType::Utf8 => {
            let texts = array.as_string::<i32>();
            Box::new(|row, out| quote(texts.value(row), out))
        }
        DataType::List(_) => {
            let (list, item) = (array.as_list::<i32>(), writer(array.as_list::<i32>().values(), zone)?);
            Box::new(move |row, out| enclose(out, ['[', ']'], span(list.value_offsets(), row), &item))
        }
        DataType::Map(..) => {
            let (map, value) = (array.as_map(), writer(array.as_map().values(), zone)?);
            let keys = text::cells(map.keys(), zone, Style::Iso)?;
            let pair = move |item: usize, out: &mut String| {
                quote(keys[item].as_deref().unwrap_or_default(), out);
                out.push(':');
                value(item, out);
            };
            Box::new(move |row, out| enclose(out, ['{', '}'], span(map.value_offsets(), row), &pair))
        }
        DataType::Struct(fields) => {
            let members =
                array.as_struct().columns().iter().map(|member| writer(member, zone)).collect::<Result<Vec<_>>>()?;
            Box::new(move |row, out| {
                enclose(out, ['{', '}'], 0..fields.len(), |member, out| {
                    quote(fields[member].name(), out);
                    out.push(':');
                    members[member](row, out);
                })
            })
        }
        kind => {
            let plain = text::writer(array, zone, Style::Iso)?;
            Box::new(move |row, out| {
                let start = out.len();
                plain(row, out);
                // JSON has no number for NaN and the infinities.
                if *kind != DataType::Boolean
                    && !(kind.is_numeric() && out.ends_with(|last: char| last.is_ascii_digit()))
                {
                    let text = out.split_off(start);
                    quote(&text, out);
                }
            })
        }
    };
    let nulls = array.logical_nulls();
    Ok(Box::new(move |row, out| {
        if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) { out.push_str("null") } else { write(row, out) }
    }))
}

impl Encoder {
    /// `paths` put some of the `fields` into nested objects.
    pub fn new<'a>(
        fields: impl Iterator<Item = &'a str> + Clone,
        paths: &IndexMap<String, String>,
        zone: Tz,
    ) -> Result<Self> {
        let mut keys: Vec<_> = fields.clone().map(|name| vec![name.to_owned()]).collect();
        Problems::gather(paths.iter().map(|(name, path)| {
            let key = |turn| if let Turn::Member(key) = turn { Some(key) } else { None };
            let found = json_path::turns(path).and_then(|turns| turns.into_iter().map(key).collect::<Option<Vec<_>>>());
            let bad = || Problem::new(codes::BAD_JSON_TARGET).arg("path", path).at(format!("paths/{name}"));
            let place = names::find(name, fields.clone(), UNKNOWN_FIELD)
                .map_err(|problems| problems.at(&format!("paths/{name}")))?;
            keys[place] = found.filter(|keys| !keys.is_empty()).ok_or_else(bad)?;
            Ok(())
        }))?;
        let mut tree = Value::Object(Map::new());
        for (column, keys) in keys.iter().enumerate() {
            let slot = keys.iter().try_fold(&mut tree, |node, key| (!node.is_number()).then(|| &mut node[key]));
            let taken = || Problem::new(codes::BAD_JSON_TARGET).arg("path", keys.join(".")).at("paths");
            *slot.filter(|slot| slot.is_null()).ok_or_else(taken)? = column.into();
        }
        let mut encoder = Self { parts: Vec::new(), end: String::new(), zone };
        encoder.add(&tree);
        Ok(encoder)
    }

    /// `rows` with their dates and timestamps as text, if a setting `time-mask` says how.
    pub fn masking_times(rows: Rows, mask: Option<&str>, cx: &PlanContext) -> Result<Rows> {
        let Some(mask) = mask else { return Ok(rows) };
        let (mut fields, cast) = (rows.columns(), Cast { mask: Some(mask.to_owned()), ..DataType::Utf8.into() });
        for (index, (_, value)) in fields.iter_mut().enumerate() {
            if types::is_time(rows.field(index).data_type()) {
                *value = cx.cast(&rows, index, &cast, "time-mask")?;
            }
        }
        rows.project(fields)
    }

    /// What stands before and after rows that are in an array, under a key, or both.
    pub fn ends(key: Option<&str>, is_array: bool) -> [String; 2] {
        let [open, close] = if is_array { ["[", "]"] } else { ["", ""] };
        match key {
            Some(key) => [format!("{{{}:{open}", Value::from(key)), format!("{close}}}")],
            None => [open, close].map(str::to_owned),
        }
    }

    fn add(&mut self, node: &Value) {
        let Value::Object(members) = node else {
            return self.parts.push((std::mem::take(&mut self.end), node.as_u64().unwrap_or(0) as usize));
        };
        self.end.push('{');
        for (index, (key, value)) in members.iter().enumerate() {
            self.end.push_str(if index > 0 { "," } else { "" });
            quote(key, &mut self.end);
            self.end.push(':');
            self.add(value);
        }
        self.end.push('}');
    }

    pub fn writer<'a>(&'a self, rows: &'a RecordBatch) -> Result<ValueWriter<'a>> {
        let parts = self.parts.iter().map(|(before, column)| Ok((before, writer(rows.column(*column), self.zone)?)));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(Box::new(move |row, out| {
            for (before, write) in &parts {
                out.push_str(before);
                write(row, out);
            }
            out.push_str(&self.end);
        }))
    }

    /// Each row between `before` and `after`.
    pub fn rows(&self, rows: &RecordBatch, before: &str, after: &str) -> Result<String> {
        let (write, mut out) = (self.writer(rows)?, String::with_capacity(3 * samovar_step::source::bytes_of(rows)));
        for row in 0..rows.num_rows() {
            out.push_str(before);
            write(row, &mut out);
            out.push_str(after);
        }
        Ok(out)
    }
}

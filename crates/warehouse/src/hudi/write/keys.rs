//! A row's record key and partition path, spelled as Hudi's key generators do.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, StringBuilder};
use arrow::datatypes::DataType;
use chrono_tz::Tz;
use samovar_model::{Problem, Result};
use samovar_step::convert::text::{self, Style, ValueWriter};
use samovar_step::formula::kernel::{Kernel, at};

use crate::hudi::Hudi;
use crate::{codes, partition};

const NULL: &str = "__null__";
const EMPTY: &str = "__empty__";

/// Whether Java spells every value of the type as [`java_text`] does.
pub fn can_be_key(kind: &DataType) -> bool {
    use DataType::{Boolean, Date32, Decimal128, Int32, Int64, Timestamp, Utf8};
    matches!(kind, Utf8 | Boolean | Int32 | Int64 | Date32 | Decimal128(..) | Timestamp(..))
}

/// Times are numbers, and the smallest decimals have an exponent.
fn java_text(array: &ArrayRef) -> Result<ValueWriter<'_>> {
    use arrow::array::AsArray;
    if let Some(times) = array.as_primitive_opt::<arrow::datatypes::TimestampMicrosecondType>() {
        return Ok(Box::new(|row, out| out.push_str(itoa::Buffer::new().format(times.value(row)))));
    }
    let plain = text::writer(array, Tz::UTC, Style::Plain)?;
    let DataType::Decimal128(_, scale @ 7..) = *array.data_type() else { return Ok(plain) };
    Ok(Box::new(move |row, out| {
        let value = array.as_primitive::<arrow::datatypes::Decimal128Type>().value(row);
        let digits = value.unsigned_abs().to_string();
        match digits.len() as i8 - 1 - scale {
            -6.. => plain(row, out),
            exponent => {
                let (sign, point) = (if value < 0 { "-" } else { "" }, if digits.len() > 1 { "." } else { "" });
                out.push_str(&format!("{sign}{}{point}{}E{exponent}", &digits[..1], &digits[1..]));
            }
        }
    }))
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Keys {
    pub names: Vec<String>,
    /// Whether each value follows its field's name.
    pub is_named: bool,
}

impl Kernel for Keys {
    fn name(&self) -> &str {
        "record_key"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let writers = arguments.iter().map(java_text).collect::<Result<Vec<_>>>()?;
        let label = |(index, name): (usize, &String)| match (self.is_named, index) {
            (false, _) => String::new(),
            (_, 0) => format!("{name}:"),
            _ => format!(",{name}:"),
        };
        let labels: Vec<_> = self.names.iter().enumerate().map(label).collect();
        let is_text: Vec<_> =
            arguments.iter().map(|array| self.is_named && *array.data_type() == DataType::Utf8).collect();
        let (mut keys, mut key) =
            (StringBuilder::with_capacity(rows, rows * (labels.concat().len() + 10)), String::new());
        for row in 0..rows {
            key.clear();
            let mut has_value = false;
            for (index, (array, write)) in arguments.iter().zip(&writers).enumerate() {
                key.push_str(&labels[index]);
                let (start, row) = (key.len(), at(array, row));
                if array.is_null(row) {
                    key.push_str(NULL);
                    continue;
                }
                write(row, &mut key);
                let value = &key[start..];
                // Nothing is escaped, so two different rows could get one key.
                let is_ambiguous = || {
                    [NULL, EMPTY].contains(&value)
                        || (value.contains(',') && labels.get(index + 1).is_some_and(|next| value.contains(next)))
                };
                if is_text[index] && is_ambiguous() {
                    return Err(Problem::new(codes::AMBIGUOUS_KEY).field(&self.names[index]).value(value).into());
                }
                has_value |= !value.is_empty();
                key.push_str(if value.is_empty() { EMPTY } else { "" });
            }
            if !has_value {
                return Err(Problem::new(codes::EMPTY_KEY).field(&self.names[0]).into());
            }
            keys.append_value(&key);
        }
        Ok(Arc::new(keys.finish()))
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Paths {
    pub names: Vec<String>,
    is_hive_style: bool,
    escapes: bool,
}

impl Hudi {
    pub(in crate::hudi) fn paths(&self) -> Paths {
        let names = self.config.partitions().into_iter().map(str::to_owned).collect();
        Paths { names, is_hive_style: self.config.is_hive_style(), escapes: self.config.escapes_partitions() }
    }
}

impl Paths {
    fn push(&self, level: usize, value: &str, out: &mut String) -> Result<()> {
        let (start, name) = (out.len(), &self.names[level]);
        let value = if value.is_empty() { partition::DEFAULT } else { value };
        if self.is_hive_style {
            out.extend([name, "="]);
        }
        if self.escapes {
            partition::escape(value, out);
        } else {
            out.push_str(value);
        }
        let folder = &out[start..];
        if folder.starts_with('.') || folder.bytes().any(|byte| matches!(byte, b'/' | b'\\' | ..b' ')) {
            return Err(Problem::new(codes::NOT_A_FOLDER_NAME).field(name).value(value).into());
        }
        partition::within_limit(folder, name, value)
    }

    /// The folder at `level` for an array of one value.
    pub fn folder(&self, level: usize, value: &ArrayRef) -> Result<String> {
        let (mut text, mut folder) = (String::new(), String::new());
        if value.is_valid(0) {
            java_text(value)?(0, &mut text);
        }
        self.push(level, &text, &mut folder).map(|()| folder)
    }

    pub fn of(&self, values: &[ArrayRef]) -> Result<String> {
        let folders = values.iter().enumerate().map(|(level, value)| self.folder(level, value));
        Ok(folders.collect::<Result<Vec<_>>>()?.join("/"))
    }

    /// The values in a path, as a metastore keeps them.
    pub fn values(&self, path: &str) -> Vec<String> {
        let value = |(folder, name): (&str, &String)| {
            let value = folder.strip_prefix(&format!("{name}=")).filter(|_| self.is_hive_style).unwrap_or(folder);
            if self.escapes { partition::values(&format!("{name}={value}")).concat() } else { value.to_owned() }
        };
        path.splitn(self.names.len(), '/').zip(&self.names).map(value).collect()
    }
}

impl Kernel for Paths {
    fn name(&self) -> &str {
        "partition_path"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let writers = arguments.iter().map(java_text).collect::<Result<Vec<_>>>()?;
        let mut folders = vec![hashbrown::HashMap::<String, String>::new(); arguments.len()];
        let (mut paths, mut path, mut value) =
            (StringBuilder::with_capacity(rows, rows * 16), String::new(), String::new());
        for row in 0..rows {
            path.clear();
            for (level, (array, write)) in arguments.iter().zip(&writers).enumerate() {
                value.clear();
                if array.is_valid(at(array, row)) {
                    write(at(array, row), &mut value);
                }
                path.push_str(if level > 0 { "/" } else { "" });
                match folders[level].get(&value) {
                    Some(folder) => path.push_str(folder),
                    None => {
                        let start = path.len();
                        self.push(level, &value, &mut path)?;
                        folders[level].insert(value.clone(), path[start..].to_owned());
                    }
                }
            }
            paths.append_value(&path);
        }
        Ok(Arc::new(paths.finish()))
    }
}

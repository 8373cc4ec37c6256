//! The `partition` setting, and partitions as folder names.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use arrow::array::{ArrayRef, StringArray};
use samovar_hive::wire::{Struct, Value};
use samovar_model::template::Quoting;
use samovar_model::template::escaped;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::PlanContext;
use samovar_step::convert::text::{self, Style};

use crate::catalog::Catalog;
use crate::codes;
use crate::table::{Column, TableName};

/// Hive's folder for NULL, and for empty text.
pub const DEFAULT: &str = "__HIVE_DEFAULT_PARTITION__";

const MAX_FOLDER_BYTES: usize = 255;

/// How many partitions are held in memory as the metastore describes them.
pub const BATCH: usize = 300;

pub struct Key {
    pub name: String,
    /// `None` where each row has its own.
    pub value: Option<String>,
}

/// Reads `dt=${bizdate}, city`. It is cut up before the parameters are filled in, so a value stays one value
/// whatever it holds.
pub fn parse(setting: &str, cx: &PlanContext) -> Result<Vec<Key>> {
    let fill = |text: &str| cx.parameters.fill(text, Quoting::Text);
    let key = |part: &str| {
        let (name, value) = match split_outside(part, &['=']).as_slice() {
            [name, _, ..] => (*name, Some(part[name.len() + 1..].trim())),
            _ => (part, None),
        };
        let unquoted = |value: &str| {
            fill(['\'', '"'].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(value))
        };
        let (name, value) = (fill(name.trim())?.to_lowercase(), value.map(unquoted).transpose()?);
        if !names::is_word(&name) || name.starts_with('_') || value.as_deref() == Some("") {
            return Err(Problem::new(codes::BAD_PARTITION).arg("text", part.trim()).into());
        }
        Ok(Key { name, value })
    };
    // A setting that is one reference holds the whole of it, which may be nothing.
    let is_one_reference = setting.starts_with("${") && setting.find('}') == Some(setting.len() - 1);
    let whole = if is_one_reference { fill(setting).map(|whole| escaped(&whole)) } else { Ok(setting.to_owned()) };
    let keys = whole.and_then(|whole| {
        Problems::gather(split_outside(&whole, &[',', '/']).into_iter().filter(|_| !whole.trim().is_empty()).map(key))
    });
    keys.map_err(|problems| problems.at("partition"))
}

/// Splits at the marks that are in neither quotes nor a reference.
fn split_outside<'a>(text: &'a str, marks: &[char]) -> Vec<&'a str> {
    let mut closer = None;
    let is_mark = |character: char| {
        match (closer, character) {
            (None, '\'' | '"') => closer = Some(character),
            (None, '{') => closer = Some('}'),
            (Some(expected), _) if expected == character => closer = None,
            _ => {}
        }
        closer.is_none() && marks.contains(&character)
    };
    text.split(is_mark).collect()
}

/// One value of `column`, from its text.
pub fn typed(value: Option<&str>, column: &Column, cx: &PlanContext) -> Result<ArrayRef> {
    let conversion = cx.conversion(&samovar_step::declared::plain(column.field.data_type()).into())?;
    conversion
        .all(&(Arc::new(StringArray::from(vec![value])) as ArrayRef))
        .map_err(|problems| problems.map(|problem| problem.field(column.name())))
}

/// The folder for the value at `row`, spelled one way however it was given.
pub fn folder(key: &str, values: &ArrayRef, row: usize) -> Result<String> {
    let value = text::cells(&values.slice(row, 1), Default::default(), Style::Plain)?.pop().flatten();
    let (mut name, value) = (format!("{key}="), value.unwrap_or_default());
    escape(if value.is_empty() { DEFAULT } else { &value }, &mut name);
    within_limit(&name, key, &value).map(|()| name)
}

pub fn escape(value: &str, out: &mut String) {
    for (place, character) in value.char_indices() {
        // No more than Windows needs, so that its clients spell a cluster's folders as others do.
        let is_forbidden = || "<>|".contains(character) || (" .".contains(character) && place + 1 == value.len());
        if character.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(character) || (cfg!(windows) && is_forbidden()) {
            let _ = write!(out, "%{:02X}", character as u8);
        } else {
            out.push(character);
        }
    }
}

/// Found now, and not when the commit fails halfway.
pub fn within_limit(folder: &str, key: &str, value: &str) -> Result<()> {
    let problem = || Problem::new(codes::PARTITION_TOO_LONG).arg("limit", MAX_FOLDER_BYTES).field(key).value(value);
    if folder.len() > MAX_FOLDER_BYTES { Err(problem().into()) } else { Ok(()) }
}

/// The value in the name of a folder of `key`. The outer `None` means that it is no such folder.
pub fn value_of(folder: &str, key: &str) -> Option<Option<String>> {
    let (_, escaped) = folder.split_once('=').filter(|(found, _)| names::same(found, key))?;
    let mut pieces = escaped.split('%');
    let mut value = pieces.next()?.to_owned();
    for piece in pieces {
        match piece.split_at_checked(2).and_then(|(code, rest)| Some((u8::from_str_radix(code, 16).ok()?, rest))) {
            Some((byte, rest)) => value.extend([char::from(byte)].into_iter().chain(rest.chars())),
            None => value.extend(["%", piece]),
        }
    }
    Some(Some(value).filter(|value| value != DEFAULT))
}

/// The values in a partition's name, as the metastore keeps them.
pub fn values(name: &str) -> Vec<String> {
    let value = |folder: &str| value_of(folder, folder.split('=').next()?)?;
    name.split('/').map(|folder| value(folder).unwrap_or(DEFAULT.to_owned())).collect()
}

/// Each of the partitions `names`, if a metastore has it.
pub(crate) fn described(catalog: &mut Catalog, table: &TableName, names: &[String]) -> Result<Vec<Option<Struct>>> {
    let metastore = catalog.metastore().filter(|_| names.iter().all(|name| !name.is_empty()));
    let found =
        metastore.map_or(Ok(Vec::new()), |metastore| metastore.partitions(&table.database, &table.table, names))?;
    let keyed = found.into_iter().map(|partition| (partition.list(1).iter().map(Value::text).collect(), partition));
    let mut found: HashMap<Vec<_>, _> = keyed.collect();
    Ok(names.iter().map(|name| found.remove(&values(name))).collect())
}

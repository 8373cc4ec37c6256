//! JSON values are cut out of their text and never built, so a number keeps every digit.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use arrow::array::{ArrayRef, StringArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::DataType;
use chrono_tz::Tz;
use indexmap::IndexSet;
use samovar_model::{Result, names};
use samovar_step::convert::nested::Parts;
use samovar_step::convert::{Conversion, Converted, Fault, Rules};
use samovar_step::declared;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::cells::Texts;

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct Members<F>(F);

impl<'a, F: FnMut(Cow<'a, str>, &'a str)> Visitor<'a> for Members<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some((Key(key), value)) = members.next_entry::<Key, &RawValue>()? {
            self.0(key, value.get());
        }
        Ok(())
    }
}

/// Shows `visit` each key of an object, and its value as it is written.
pub fn members<'a>(object: &'a str, visit: impl FnMut(Cow<'a, str>, &'a str)) -> serde_json::Result<()> {
    let mut parser = serde_json::Deserializer::from_str(object);
    parser.deserialize_map(Members(visit)).and_then(|()| parser.end())
}

pub fn keys(object: &str) -> Vec<Cow<'_, str>> {
    let mut keys = Vec::new();
    members(object, |key, _| keys.push(key)).map_or(Vec::new(), |()| keys)
}

/// The keys of all `objects`. Two that differ only in case are one, unless some object has both.
pub fn distinct<'a>(objects: impl Iterator<Item = Vec<Cow<'a, str>>>) -> Vec<String> {
    let (mut found, mut spellings) = (IndexSet::new(), HashSet::new());
    for keys in objects {
        let mut counts = HashMap::<_, usize>::new();
        HashSet::<_>::from_iter(&keys).into_iter().for_each(|key| *counts.entry(key.to_lowercase()).or_default() += 1);
        found.extend(
            keys.iter().filter(|key| spellings.insert(key.to_lowercase()) || counts[&key.to_lowercase()] > 1).cloned(),
        );
    }
    found.into_iter().map(Cow::into_owned).collect()
}

/// Text without its quotes, and any other value as it is written. The inner `None` is null; the outer one an escape
/// that stands for no character.
pub fn cell(value: &str) -> Option<Option<Cow<'_, str>>> {
    match value.starts_with('"') && value.contains('\\') {
        true => serde_json::from_str::<String>(value).ok().map(|text| Some(text.into())),
        false => Some(unquoted(value).map(Cow::from)),
    }
}

/// As [`cell`], but with its escapes left in.
fn unquoted(value: &str) -> Option<&str> {
    match value.as_bytes() {
        [] | [b'n', ..] => None,
        [b'"', .., _] => Some(&value[1..value.len() - 1]),
        _ => Some(value),
    }
}

/// An empty value is a missing one. Also gives the rows that hold no text.
pub fn texts(values: &[&str]) -> (Texts, Vec<(usize, Fault)>) {
    let (mut texts, mut faults) = (Texts::new(values.len()), Vec::new());
    // Most columns have no escape, and one search of all their text is quicker than one of each value.
    values.iter().for_each(|value| texts.push(unquoted(value).map(str::as_bytes)));
    if !texts.holds(b'\\') {
        return (texts, faults);
    }
    texts = Texts::new(values.len());
    for (row, value) in values.iter().enumerate() {
        let cell = cell(value);
        faults.extend(cell.is_none().then_some((row, Fault::Invalid)));
        texts.push(cell.flatten().as_deref().map(str::as_bytes));
    }
    (texts, faults)
}

/// Arrays, maps and structs. A member that its struct lacks is a fault, since it would be lost.
pub fn nested(values: &[&str], kind: &DataType, zone: Tz) -> Result<Converted> {
    let fields = declared::children(kind);
    if fields.is_empty() {
        let (mut texts, faults) = texts(values);
        let mut converted = Conversion::new(kind.clone(), Rules::Exact, zone).parse(&texts.cells());
        converted.faults.extend(faults);
        return Ok(converted);
    }
    let is_null = |value: &str| matches!(value, "" | "null");
    let (mut keys, mut lengths, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    let is_struct = matches!(kind, DataType::Struct(_));
    let mut inner = if is_struct { vec![vec![""; values.len()]; fields.len()] } else { vec![Vec::new()] };
    for (row, value) in values.iter().enumerate() {
        let (before, mut is_known) = (inner[0].len(), true);
        let read = match kind {
            _ if is_null(value) => Ok(()),
            DataType::Struct(_) => members(value, |key, value| {
                match names::position(&key, fields.iter().map(|field| field.name().as_str())) {
                    Ok(Some(place)) => inner[place][row] = value,
                    _ => is_known &= is_null(value),
                }
            }),
            DataType::Map(..) => members(value, |key, value| {
                keys.push(key);
                inner[0].push(value);
            }),
            _ => serde_json::from_str::<Vec<&RawValue>>(value)
                .map(|items| inner[0].extend(items.into_iter().map(RawValue::get))),
        };
        faults.extend((read.is_err() || !is_known).then_some((row, Fault::Invalid)));
        lengths.push(inner[0].len() - before);
    }
    let mut parts = Parts {
        children: Vec::new(),
        offsets: (!is_struct).then(|| OffsetBuffer::from_lengths(lengths)),
        nulls: Some(NullBuffer::from_iter(values.iter().map(|value| !is_null(value)))),
    };
    if let DataType::Map(..) = kind {
        let keys: ArrayRef = std::sync::Arc::new(StringArray::from_iter_values(keys));
        parts.children.push(Conversion::new(fields[0].data_type().clone(), Rules::Exact, zone).all(&keys)?);
    }
    for (values, field) in inner.iter().zip(&fields[parts.children.len()..]) {
        let child = nested(values, field.data_type(), zone)?;
        faults.extend(child.faults.into_iter().map(|(index, fault)| (parts.row_of(index), fault)));
        parts.children.push(child.array);
    }
    Ok(Converted { array: parts.join(kind)?, faults })
}

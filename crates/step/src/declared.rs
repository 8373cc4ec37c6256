//! The types of a table's columns, which say more than field types: they nest, and text may have a length.

use std::sync::Arc;

use arrow::datatypes::{DataType, Field, FieldRef, Fields};

use crate::types::{self, FieldType};

/// In the metadata of a text field: `char` or `varchar`, with the most characters as the value.
const LIMITS: [&str; 2] = ["char", "varchar"];

/// In the metadata of a struct that stands for Hive's `uniontype`: at most one of its fields has a value.
const UNION: &str = "uniontype";

const MAX_NESTED: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Limit {
    Char(usize),
    Varchar(usize),
}

pub fn limit(field: &Field) -> Option<Limit> {
    let length = |key| field.metadata().get(key)?.parse().ok();
    length(LIMITS[0]).map(Limit::Char).or(length(LIMITS[1]).map(Limit::Varchar))
}

pub fn limited(field: Field, limit: Limit) -> Field {
    let (word, length) = match limit {
        Limit::Char(length) => (LIMITS[0], length),
        Limit::Varchar(length) => (LIMITS[1], length),
    };
    field.with_metadata([(word.to_owned(), length.to_string())].into())
}

pub fn is_union(field: &Field) -> bool {
    field.metadata().contains_key(UNION)
}

/// With the names that Spark gives them.
pub fn union_of(variants: impl Iterator<Item = Field>) -> DataType {
    DataType::Struct(variants.enumerate().map(|(tag, field)| field.with_name(format!("field{tag}"))).collect())
}

/// Whether a table or an ORC file has a type for it.
pub fn is_storable(field: &Field) -> bool {
    parse("", &spell(field, |name| format!("`{name}`"))).is_some()
}

/// Cuts at the commas that no bracket or quote encloses.
pub fn split_list(text: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let is_cut = |character| {
        match character {
            '`' => is_quoted = !is_quoted,
            '<' | '(' if !is_quoted => depth += 1,
            '>' | ')' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && !is_quoted
    };
    text.split(is_cut).map(str::trim).collect()
}

fn map_of(key: Field, value: Field) -> DataType {
    let pair = [key.with_name("key").with_nullable(false), value.with_name("value")];
    DataType::Map(Arc::new(Field::new_struct("entries", pair.to_vec(), false)), false)
}

/// A column of a type as Hive writes it. `None` if no field can hold that.
pub fn parse(name: &str, text: &str) -> Option<Field> {
    if text.matches('<').count() > MAX_NESTED {
        return None;
    }
    let (text, field) = (text.trim(), |kind| Field::new(name, kind, true));
    let Some((word, inner)) = text.strip_suffix('>').and_then(|open| open.split_once('<')) else {
        let plain = text.to_lowercase().replace(' ', "");
        let (word, size) = plain.strip_suffix(')').and_then(|open| open.split_once('(')).unwrap_or((&plain, ""));
        let limit = LIMITS.contains(&word).then(|| (word.to_owned(), size.to_owned()));
        let kind = match word {
            "decimal" if size.is_empty() => DataType::Decimal128(10, 0),
            "timestampwithlocaltimezone" => types::instant(),
            _ => plain.parse::<FieldType>().ok()?.0,
        };
        return Some(field(kind).with_metadata(limit.into_iter().collect()));
    };
    let member = |text: &str| {
        let (name, kind) = text.strip_prefix('`').map_or(text.split_once(':'), |quoted| quoted.split_once("`:"))?;
        parse(name.trim(), kind)
    };
    Some(field(match (word.trim().to_lowercase().as_str(), split_list(inner).as_slice()) {
        ("array", [item]) => DataType::List(parse("item", item)?.into()),
        ("map", [key, value]) => map_of(parse("", key)?, parse("", value)?),
        ("struct", members) => DataType::Struct(members.iter().map(|text| member(text)).collect::<Option<_>>()?),
        (UNION, variants) => {
            let variants = variants.iter().map(|text| parse("", text)).collect::<Option<Vec<_>>>()?;
            return Some(
                field(union_of(variants.into_iter())).with_metadata([(UNION.to_owned(), String::new())].into()),
            );
        }
        _ => return None,
    }))
}

/// As [`parse`] reads it. `member` spells the name of a struct's field.
pub fn spell(field: &Field, member: fn(&str) -> String) -> String {
    let inner = |separator: &str| {
        let named = |child: &FieldRef| match separator {
            "" => spell(child, member),
            _ => format!("{}{separator}{}", member(child.name()), spell(child, member)),
        };
        children(field.data_type()).iter().map(named).collect::<Vec<_>>().join(",")
    };
    match (field.data_type(), limit(field)) {
        (_, Some(Limit::Char(length))) => format!("char({length})"),
        (_, Some(Limit::Varchar(length))) => format!("varchar({length})"),
        (DataType::List(_), _) => format!("array<{}>", inner("")),
        (DataType::Map(..), _) => format!("map<{}>", inner("")),
        (DataType::Struct(_), _) if is_union(field) => format!("{UNION}<{}>", inner("")),
        (DataType::Struct(_), _) => format!("struct<{}>", inner(":")),
        (other, _) => types::name(other),
    }
}

/// An array's item, a map's key and value, or a struct's fields.
pub fn children(kind: &DataType) -> Fields {
    match kind {
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => [item.clone()].into(),
        DataType::Map(entries, _) => children(entries.data_type()),
        DataType::Struct(fields) => fields.clone(),
        _ => Fields::empty(),
    }
}

/// `kind` with other [`children`], and with the usual names for them.
pub fn with_children(kind: &DataType, children: Vec<Field>) -> DataType {
    match (kind, children.as_slice()) {
        (DataType::Struct(_), _) => DataType::Struct(children.into()),
        (_, [key, value]) => map_of(key.clone(), value.clone()),
        (_, [item]) => DataType::List(item.clone().with_name("item").into()),
        _ => kind.clone(),
    }
}

/// `kind` with each type that has no children changed by `leaf`.
pub fn map_leaves(kind: &DataType, leaf: &impl Fn(&DataType) -> DataType) -> DataType {
    let child = |field: &FieldRef| Field::new(field.name(), map_leaves(field.data_type(), leaf), true);
    match children(kind) {
        children if children.is_empty() => leaf(kind),
        children => with_children(kind, children.iter().map(child).collect()),
    }
}

/// The field type of a column's values: canonical at every level, and with no limits.
pub fn plain(kind: &DataType) -> DataType {
    map_leaves(kind, &types::canonical)
}

pub fn plain_field(field: &Field) -> Field {
    Field::new(field.name(), plain(field.data_type()), true)
}

/// Whether the field, or one inside it, passes `test`.
pub fn any(field: &Field, test: &impl Fn(&Field) -> bool) -> bool {
    test(field) || children(field.data_type()).iter().any(|child| any(child, test))
}

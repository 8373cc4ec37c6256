//! The field types, by Hive's names. Each has exactly one Arrow type, so kernels need no variants.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use arrow::datatypes::{DataType, TimeUnit};
use samovar_model::{Problem, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::codes;

pub const MAX_DIGITS: u8 = 38;

/// A wall-clock time, which no zone shifts.
pub const TIMESTAMP: DataType = DataType::Timestamp(TimeUnit::Microsecond, None);

/// A point in time. It is shown in the project's zone.
pub fn instant() -> DataType {
    DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))
}

fn named() -> [(&'static str, DataType); 12] {
    [
        ("string", DataType::Utf8),
        ("boolean", DataType::Boolean),
        ("tinyint", DataType::Int8),
        ("smallint", DataType::Int16),
        ("int", DataType::Int32),
        ("bigint", DataType::Int64),
        ("float", DataType::Float32),
        ("double", DataType::Float64),
        ("date", DataType::Date32),
        ("timestamp", TIMESTAMP),
        ("instant", instant()),
        ("binary", DataType::Binary),
    ]
}

pub fn name(data_type: &DataType) -> String {
    match data_type {
        DataType::Decimal128(precision, scale) => format!("decimal({precision},{scale})"),
        DataType::List(item) => format!("array<{}>", name(item.data_type())),
        DataType::Struct(fields) => {
            let fields: Vec<_> =
                fields.iter().map(|field| format!("{}:{}", field.name(), name(field.data_type()))).collect();
            format!("struct<{}>", fields.join(","))
        }
        DataType::Map(entries, _) => match entries.data_type() {
            DataType::Struct(pair) if pair.len() == 2 => {
                format!("map<{},{}>", name(pair[0].data_type()), name(pair[1].data_type()))
            }
            _ => "map".to_owned(),
        },
        DataType::Interval(_) => "interval".to_owned(),
        other => named()
            .iter()
            .find(|(_, known)| known == other)
            .map_or_else(|| other.to_string().to_lowercase(), |(name, _)| (*name).to_owned()),
    }
}

/// The field type that holds the values of any Arrow type. Nested types stay as they are.
pub fn canonical(data_type: &DataType) -> DataType {
    match data_type {
        DataType::Null | DataType::LargeUtf8 | DataType::Utf8View | DataType::Time32(_) | DataType::Time64(_) => {
            DataType::Utf8
        }
        DataType::LargeBinary | DataType::BinaryView | DataType::FixedSizeBinary(_) => DataType::Binary,
        DataType::UInt8 => DataType::Int16,
        DataType::UInt16 => DataType::Int32,
        DataType::UInt32 => DataType::Int64,
        DataType::UInt64 => DataType::Decimal128(20, 0),
        DataType::Float16 => DataType::Float32,
        DataType::Decimal32(precision, scale) | DataType::Decimal64(precision, scale) => {
            DataType::Decimal128(*precision, *scale)
        }
        DataType::Decimal256(precision, scale) if *precision <= MAX_DIGITS => DataType::Decimal128(*precision, *scale),
        DataType::Decimal256(..) => DataType::Utf8,
        DataType::Date64 => DataType::Date32,
        DataType::Timestamp(_, None) => TIMESTAMP,
        DataType::Timestamp(_, Some(_)) => instant(),
        DataType::Dictionary(_, values) => canonical(values),
        other => other.clone(),
    }
}

/// The digits before and after the point that an integer or decimal type can have.
pub fn digits(data_type: &DataType) -> Option<(u8, u8)> {
    match *data_type {
        DataType::Int8 => Some((3, 0)),
        DataType::Int16 => Some((5, 0)),
        DataType::Int32 => Some((10, 0)),
        DataType::Int64 => Some((20, 0)),
        DataType::Decimal128(precision, scale @ 0..) => Some((precision - scale as u8, scale as u8)),
        _ => None,
    }
}

pub fn is_time(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Date32 | DataType::Timestamp(..))
}

/// Whether some numbers or times of type `from` have no equal in `to`.
pub fn may_not_fit(from: &DataType, to: &DataType) -> bool {
    match (digits(from), digits(to)) {
        _ if from == to => false,
        (Some((whole, fraction)), Some((room, places))) => {
            let whole = if *from == DataType::Int64 { 19 } else { whole };
            // An integer type holds only some of the numbers that have its count of digits.
            let room = if to.is_integer() && !from.is_integer() { room.min(19) - 1 } else { room };
            whole > room || fraction > places
        }
        (Some((whole, fraction)), None) if to.is_floating() => {
            whole + fraction > if *to == DataType::Float64 { 15 } else { 6 }
        }
        (None, Some(_)) => from.is_floating(),
        _ => matches!((from, to), (DataType::Float64, DataType::Float32) | (DataType::Timestamp(..), DataType::Date32)),
    }
}

/// The type in which values of two types meet, by the rules of Spark's ANSI mode.
pub fn common(left: &DataType, right: &DataType) -> Result<DataType> {
    let found = match (left, right) {
        _ if left == right => Some(left.clone()),
        (DataType::Null, other) | (other, DataType::Null) => Some(other.clone()),
        (DataType::Utf8, other) | (other, DataType::Utf8) if other.is_integer() => Some(DataType::Int64),
        (DataType::Utf8, other) | (other, DataType::Utf8) if other.is_numeric() => Some(DataType::Float64),
        (DataType::Utf8, other) | (other, DataType::Utf8) => Some(other.clone()).filter(|other| !other.is_nested()),
        _ if is_time(left) && is_time(right) => {
            Some(if [left, right].contains(&&instant()) { instant() } else { TIMESTAMP })
        }
        _ if left.is_integer() && right.is_integer() => {
            Some(if digits(left) > digits(right) { left } else { right }.clone())
        }
        _ => match (digits(left), digits(right)) {
            (Some(left), Some(right)) => {
                let whole = left.0.max(right.0);
                let fraction = left.1.max(right.1).min(MAX_DIGITS - whole);
                Some(DataType::Decimal128(whole + fraction, fraction as i8))
            }
            _ if left.is_numeric() && right.is_numeric() => Some(DataType::Float64),
            _ => left.equals_datatype(right).then(|| left.clone()),
        },
    };
    found.ok_or_else(|| Problem::new(codes::NO_COMMON_TYPE).arg("left", name(left)).arg("right", name(right)).into())
}

/// A type as documents write it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct FieldType(pub DataType);

impl FromStr for FieldType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = text.to_lowercase().replace(' ', "");
        let (word, sizes) = plain.strip_suffix(')').and_then(|open| open.split_once('(')).unwrap_or((&plain, ""));
        let word = match word {
            "varchar" | "char" | "text" => "string",
            "integer" => "int",
            "long" => "bigint",
            "bool" => "boolean",
            "datetime" | "timestamp_ntz" => "timestamp",
            "timestamp_ltz" | "timestampwithtimezone" => "instant",
            other => other,
        };
        if matches!(word, "decimal" | "numeric") {
            let (precision, scale) = sizes.split_once(',').unwrap_or((sizes, "0"));
            return match (precision.parse::<u8>(), scale.parse::<u8>()) {
                (Ok(precision @ 1..=MAX_DIGITS), Ok(scale)) if scale <= precision => {
                    Ok(Self(DataType::Decimal128(precision, scale as i8)))
                }
                _ => Err(format!(
                    "`{text}` needs its digits, at most {MAX_DIGITS}, and those after the point, as in \"decimal(15,2)\", which needs its quotes inside braces"
                )),
            };
        }
        named().into_iter().find(|(name, _)| *name == word).map(|(_, found)| Self(found)).ok_or_else(|| {
            format!("`{text}` is not a type; the types are decimal(p,s), {}", named().map(|(name, _)| name).join(", "))
        })
    }
}

impl TryFrom<String> for FieldType {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&name(&self.0))
    }
}

impl From<FieldType> for String {
    fn from(field_type: FieldType) -> Self {
        field_type.to_string()
    }
}

/// A type to convert to: `date`, or with a mask, `{ type: date, mask: dd/MM/yyyy }`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "WrittenCast")]
pub struct Cast {
    pub to: FieldType,
    pub mask: Option<String>,
}

impl From<DataType> for Cast {
    fn from(to: DataType) -> Self {
        Self { to: FieldType(to), mask: None }
    }
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a type, or a map with `type` and `mask`")]
enum WrittenCast {
    Plain(String),
    Masked { r#type: String, mask: Option<serde_json::Value> },
}

impl TryFrom<WrittenCast> for Cast {
    type Error = String;

    fn try_from(written: WrittenCast) -> Result<Self, String> {
        let (to, mask) = match written {
            WrittenCast::Plain(to) => (to, None),
            WrittenCast::Masked { r#type, mask } => (r#type, mask),
        };
        // YAML reads the mask `0` as a number.
        let mask = mask.map(|mask| mask.as_str().map_or_else(|| mask.to_string(), str::to_owned));
        let nested = crate::declared::parse("", &to).filter(|field| field.data_type().is_nested());
        let to = nested.map_or_else(|| to.parse(), |field| Ok(FieldType(crate::declared::plain(field.data_type()))))?;
        Ok(Self { to, mask: mask.filter(|mask| !mask.is_empty()) })
    }
}

impl JsonSchema for Cast {
    fn schema_name() -> Cow<'static, str> {
        "Cast".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "format": "cast" })
    }
}

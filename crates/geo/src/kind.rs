//! GeoMesa's types of attributes, and the fields that hold them.

use std::fmt::{self, Display};
use std::sync::Arc;

use arrow::array::{
    ArrayRef, AsArray, BinaryBuilder, BooleanArray, Float32Array, Float64Array, Int32Array, Int64Array, StringArray,
    TimestampMicrosecondArray,
};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Float64Type, Int64Type};
use samovar_model::{Problem, Result};
use samovar_step::codes::arrow as failed;
use samovar_step::convert::text::{self, Style};
use samovar_step::types;

use crate::geometry::{self, GeometryType};
use crate::value::{Value, parse_time};
use crate::{codes, geojson, wkb};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    String,
    Integer,
    Long,
    Float,
    Double,
    Boolean,
    Date,
    Bytes,
    Geometry(GeometryType),
}

impl Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Self::Geometry(kind) = self { write!(formatter, "{kind:?}") } else { write!(formatter, "{self:?}") }
    }
}

impl Kind {
    pub const ANY_GEOMETRY: Self = Self::Geometry(GeometryType::Geometry);

    /// Lists and maps are kept as their text.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().split('[').next().unwrap_or_default() {
            "string" | "uuid" | "list" | "map" | "array" | "object" => Self::String,
            "int" | "integer" => Self::Integer,
            "long" => Self::Long,
            "float" => Self::Float,
            "double" => Self::Double,
            "bool" | "boolean" => Self::Boolean,
            "date" | "timestamp" => Self::Date,
            "bytes" => Self::Bytes,
            other => Self::Geometry(GeometryType::named(other)?),
        })
    }

    pub fn of(field: &DataType) -> Self {
        match field {
            DataType::Int8 | DataType::Int16 | DataType::Int32 => Self::Integer,
            DataType::Int64 => Self::Long,
            DataType::Float32 => Self::Float,
            DataType::Float64 | DataType::Decimal128(..) => Self::Double,
            DataType::Boolean => Self::Boolean,
            DataType::Date32 | DataType::Timestamp(..) => Self::Date,
            DataType::Binary => Self::Bytes,
            _ => Self::String,
        }
    }

    pub fn field(self) -> DataType {
        match self {
            Self::String => DataType::Utf8,
            Self::Integer => DataType::Int32,
            Self::Long => DataType::Int64,
            Self::Float => DataType::Float32,
            Self::Double => DataType::Float64,
            Self::Boolean => DataType::Boolean,
            Self::Date => types::instant(),
            Self::Bytes | Self::Geometry(_) => DataType::Binary,
        }
    }

    pub fn is_number(self) -> bool {
        self.field().is_numeric()
    }

    pub fn convert<'a>(self, value: Value<'a>) -> Result<Value<'a>, Problem> {
        let converted = match (self, &value) {
            (_, Value::Null)
            | (Self::String, Value::Text(_))
            | (Self::Date, Value::Time(_))
            | (Self::Boolean, Value::Boolean(_)) => return Ok(value),
            (Self::Geometry(kind), Value::Geometry(geometry)) if kind.takes(geometry) => return Ok(value),
            (Self::Geometry(kind), _) => {
                let found = match &value {
                    Value::Geometry(geometry) => Ok((**geometry).clone()),
                    Value::Bytes(bytes) => wkb::read(bytes).map_err(geometry::bad),
                    Value::Text(text) if text.starts_with('{') => geojson::read(text),
                    other => geometry::parse(&other.text()),
                };
                Some(found.and_then(|found| kind.fit(found)).map_err(|problem| problem.value(value.text()))?.into())
            }
            (Self::String, _) => Some(value.text().into_owned().into()),
            (Self::Bytes, _) => Some(Value::Bytes(value.bytes().into_owned())),
            (Self::Integer, _) => value.whole().filter(|number| i32::try_from(*number).is_ok()).map(Value::Long),
            (Self::Long, _) => value.whole().map(Value::Long),
            (Self::Float, _) => value.number().filter(|number| (*number as f32).is_finite()).map(Value::Double),
            (Self::Double, _) => value.number().map(Value::Double),
            (Self::Boolean, _) => value.text().trim().to_lowercase().parse().ok().map(Value::Boolean),
            (Self::Date, Value::Long(millis)) => millis.checked_mul(1000).map(Value::Time),
            (Self::Date, _) => parse_time(value.text().trim()).map(Value::Time),
        };
        converted.ok_or_else(|| Problem::new(codes::NOT_OF_KIND).arg("type", self).value(value.text()))
    }

    /// Of values that it has converted.
    pub fn array<'a>(self, values: impl Iterator<Item = &'a Value<'a>>) -> ArrayRef {
        match self {
            Self::String => {
                Arc::new(values.map(|value| (!value.is_null()).then(|| value.text())).collect::<StringArray>())
            }
            Self::Integer => Arc::new(values.map(|value| Some(value.whole()? as i32)).collect::<Int32Array>()),
            Self::Long => Arc::new(values.map(Value::whole).collect::<Int64Array>()),
            Self::Float => Arc::new(values.map(|value| Some(value.number()? as f32)).collect::<Float32Array>()),
            Self::Double => Arc::new(values.map(Value::number).collect::<Float64Array>()),
            Self::Boolean => Arc::new(
                values
                    .map(|value| if let Value::Boolean(is) = value { Some(*is) } else { None })
                    .collect::<BooleanArray>(),
            ),
            Self::Date => {
                let times = values.map(|value| if let Value::Time(micros) = value { Some(*micros) } else { None });
                Arc::new(times.collect::<TimestampMicrosecondArray>().with_data_type(self.field()))
            }
            Self::Bytes | Self::Geometry(_) => {
                let (mut all, mut bytes) = (BinaryBuilder::new(), Vec::new());
                for value in values {
                    match value {
                        Value::Null => all.append_null(),
                        Value::Geometry(geometry) => {
                            bytes.clear();
                            wkb::write(geometry, &mut bytes);
                            all.append_value(&bytes);
                        }
                        other => all.append_value(other.bytes()),
                    }
                }
                Arc::new(all.finish())
            }
        }
    }

    /// Those of a field of this kind that is no geometry. A time without a zone counts as in UTC.
    pub fn values(self, array: &ArrayRef) -> Result<Vec<Value<'_>>> {
        fn all<'a, T>(values: impl IntoIterator<Item = Option<T>>, value: impl Fn(T) -> Value<'a>) -> Vec<Value<'a>> {
            values.into_iter().map(|one| one.map_or(Value::Null, &value)).collect()
        }
        let to = |array: &ArrayRef, kind| cast(array, &kind).map_err(failed);
        let texts = || text::cells(array, chrono_tz::UTC, Style::Plain);
        Ok(match (self, array.data_type()) {
            (Self::String, DataType::Utf8) => all(array.as_string::<i32>(), |text| Value::Text(text.into())),
            (Self::String, _) => all(texts()?, Value::from),
            (Self::Integer | Self::Long, _) => {
                all(to(array, DataType::Int64)?.as_primitive::<Int64Type>(), Value::Long)
            }
            (Self::Double, DataType::Float64) => all(array.as_primitive::<Float64Type>(), Value::Double),
            // By their digits, so that they are equal to the same digits in a filter.
            (Self::Float | Self::Double, _) => all(texts()?, |text| Value::Double(text.parse().unwrap_or(f64::NAN))),
            (Self::Boolean, _) => all(array.as_boolean(), Value::Boolean),
            (Self::Date, _) => {
                all(to(&to(array, types::TIMESTAMP)?, DataType::Int64)?.as_primitive::<Int64Type>(), Value::Time)
            }
            (Self::Bytes | Self::Geometry(_), _) => all(array.as_binary::<i32>(), |bytes| Value::Bytes(bytes.to_vec())),
        })
    }
}

//! Constants, each of its exact type.

use arrow::array::Array;
use chrono_tz::Tz;
use datafusion::scalar::ScalarValue;
use samovar_model::Result;
use samovar_step::codes::planning;
use samovar_step::convert::text::{self, Style};
use samovar_step::spark::{self, lacking, type_name};

pub fn literal(value: &ScalarValue) -> Result<String> {
    let kind = value.data_type();
    let signed = |number: String| if number.starts_with('-') { format!("({number})") } else { number };
    Ok(match value {
        ScalarValue::Null => "NULL".to_owned(),
        _ if value.is_null() => format!("CAST(NULL AS {})", type_name(&kind)?),
        ScalarValue::Boolean(_) => value.to_string(),
        ScalarValue::Int32(_) => signed(value.to_string()),
        ScalarValue::Int64(_) | ScalarValue::UInt64(_) | ScalarValue::UInt32(_) => signed(format!("{value}L")),
        ScalarValue::Utf8(Some(text)) | ScalarValue::Utf8View(Some(text)) | ScalarValue::LargeUtf8(Some(text)) => {
            spark::text(text)
        }
        ScalarValue::Binary(Some(bytes)) => format!("X'{}'", hex::encode(bytes)),
        ScalarValue::TimestampMicrosecond(Some(micros), Some(_)) => format!("timestamp_micros({micros}L)"),
        ScalarValue::IntervalMonthDayNano(Some(span)) if span.nanoseconds % 1000 == 0 => {
            format!("make_interval(0, {}, 0, {}, 0, 0, {}e-6BD)", span.months, span.days, span.nanoseconds / 1000)
        }
        ScalarValue::List(list) => {
            let items = list.value(0);
            let items =
                (0..items.len()).map(|item| literal(&ScalarValue::try_from_array(&items, item).map_err(planning)?));
            format!("CAST(array({}) AS {})", items.collect::<Result<Vec<_>>>()?.join(", "), type_name(&kind)?)
        }
        _ if kind.is_nested() => return Err(lacking(samovar_step::types::name(&kind)).into()),
        _ => {
            let (name, array) = (type_name(&kind)?, value.to_array().map_err(planning)?);
            let spelled = text::cells(&array, Tz::UTC, Style::Plain)?.pop().flatten().unwrap_or_default();
            format!("CAST({} AS {name})", spark::text(&spelled))
        }
    })
}

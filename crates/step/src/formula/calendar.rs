//! The date functions that take a Java mask or need the project's zone.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Float64Array, new_null_array};
use arrow::compute::concat;
use arrow::datatypes::{DataType, Int64Type, TimestampMicrosecondType};
use chrono::{Datelike, NaiveDateTime, Timelike};
use chrono_tz::Tz;
use samovar_model::date_mask::DateMask;
use samovar_model::{Problem, Result};

use super::kernel::{Kernel, at};
use crate::convert::{Conversion, Rules, times};
use crate::{codes, types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// A time and a mask, to text.
    Format,
    /// Text and a mask, to an instant. A time comes through whatever the mask.
    ParseInstant,
    /// Likewise, to a timestamp.
    ParseTimestamp,
    FromMillis,
    MonthsBetween,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Calendar {
    pub function: Function,
    pub zone: Tz,
}

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Format, Self::ParseInstant, Self::ParseTimestamp, Self::FromMillis, Self::MonthsBetween];
        all.into_iter().find(|function| function.name() == name)
    }

    fn name(self) -> &'static str {
        ["date_format", "parse_instant", "parse_timestamp", "from_millis", "months_between"][self as usize]
    }
}

impl Calendar {
    fn conversion(&self, to: DataType) -> Conversion {
        Conversion::new(to, Rules::Spark, self.zone)
    }

    fn masked(&self, values: &ArrayRef, mask: Option<&str>) -> Result<ArrayRef> {
        let to = self.result(&[])?;
        let Some(mask) = mask else { return Ok(new_null_array(&to, values.len())) };
        let is_time = types::is_time(&types::canonical(values.data_type()));
        let values = match self.function {
            Function::Format if !is_time => {
                self.conversion(types::TIMESTAMP).all(&self.conversion(DataType::Utf8).all(values)?)?
            }
            Function::ParseInstant | Function::ParseTimestamp if is_time => return self.conversion(to).all(values),
            Function::ParseInstant | Function::ParseTimestamp => self.conversion(DataType::Utf8).all(values)?,
            _ => values.clone(),
        };
        self.conversion(to).with_date_mask(mask, DateMask::new(mask)?).all(&values)
    }
}

/// Whole months if both are the same day of the month or its last; otherwise in months of 31 days, to 8 places.
fn months_between(end: NaiveDateTime, start: NaiveDateTime) -> f64 {
    let months = f64::from((end.year() - start.year()) * 12 + end.month() as i32 - start.month() as i32);
    let is_last = |time: NaiveDateTime| time.day() == u32::from(time.num_days_in_month());
    if end.day() == start.day() || (is_last(end) && is_last(start)) {
        return months;
    }
    let seconds = |time: NaiveDateTime| f64::from(time.day() * 86_400 + time.num_seconds_from_midnight());
    ((months + (seconds(end) - seconds(start)) / (31.0 * 86_400.0)) * 1e8).round() / 1e8
}

impl Kernel for Calendar {
    fn name(&self) -> &str {
        self.function.name()
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(match self.function {
            Function::Format => DataType::Utf8,
            Function::ParseTimestamp => types::TIMESTAMP,
            Function::ParseInstant | Function::FromMillis => types::instant(),
            Function::MonthsBetween => DataType::Float64,
        })
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        match self.function {
            Function::FromMillis => {
                let micros = |millis: i64| millis.checked_mul(1000).filter(|micros| times::civil(*micros).is_some());
                let overflow = || Problem::new(codes::OVERFLOW).arg("type", "instant");
                let millis = arguments[0].as_primitive::<Int64Type>();
                let instants =
                    millis.try_unary::<_, TimestampMicrosecondType, _>(|millis| micros(millis).ok_or_else(overflow))?;
                Ok(Arc::new(instants.with_data_type(types::instant())))
            }
            Function::MonthsBetween => {
                let time = |side: usize, row| {
                    let side = arguments[side].as_primitive::<TimestampMicrosecondType>();
                    times::civil(side.is_valid(at(side, row)).then(|| side.value(at(side, row)))?)
                };
                Ok(Arc::new(
                    (0..rows).map(|row| Some(months_between(time(0, row)?, time(1, row)?))).collect::<Float64Array>(),
                ))
            }
            _ => match (&arguments[0], arguments[1].as_string::<i32>()) {
                (values, masks) if masks.len() <= 1 => {
                    self.masked(&values.slice(0, rows), masks.iter().next().flatten())
                }
                (values, masks) => {
                    let each = masks
                        .iter()
                        .enumerate()
                        .map(|(row, mask)| self.masked(&values.slice(at(values, row), 1), mask));
                    let each = each.collect::<Result<Vec<_>>>()?;
                    concat(&each.iter().map(AsRef::as_ref).collect::<Vec<_>>()).map_err(codes::arrow)
                }
            },
        }
    }
}

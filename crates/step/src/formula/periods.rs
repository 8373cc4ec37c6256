//! `trunc`, `date_trunc` and `next_day`, for every year. DataFusion's count in nanoseconds, which end in 2262.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Date32Array, TimestampMicrosecondArray};
use arrow::datatypes::{DataType, Date32Type, TimestampMicrosecondType};
use chrono::{Datelike, NaiveDate, Weekday};
use samovar_model::{Problem, Problems, Result};

use super::kernel::{Kernel, at};
use crate::convert::times::{DAY, SECOND};
use crate::{codes, types};

/// Each takes a time, then the name of a unit or of a day of the week.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Period {
    Trunc,
    DateTrunc,
    NextDay,
}

#[derive(Clone, Copy)]
enum Boundary {
    Months(u32),
    Monday,
    Micros(i64),
    Next(Weekday),
}

impl Period {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Trunc, Self::DateTrunc, Self::NextDay].into_iter().find(|function| function.name() == name)
    }

    fn unit(self, written: &str) -> Result<Boundary> {
        let unit = written.to_lowercase();
        let unknown = |known: &str| -> Problems {
            Problem::new(codes::NO_SUCH_UNIT).arg("name", self.name()).arg("unit", written).arg("known", known).into()
        };
        Ok(match (self, unit.as_str()) {
            (Self::NextDay, _) => {
                let short = ["mo", "tu", "we", "th", "fr", "sa", "su"].iter().position(|day| *day == unit);
                let day = short.and_then(|index| Weekday::try_from(index as u8).ok()).or_else(|| unit.parse().ok());
                Boundary::Next(day.ok_or_else(|| unknown("Mon, Tue, Wed, Thu, Fri, Sat, Sun"))?)
            }
            (_, "year" | "yyyy" | "yy") => Boundary::Months(12),
            (_, "quarter") => Boundary::Months(3),
            (_, "month" | "mon" | "mm") => Boundary::Months(1),
            (_, "week") => Boundary::Monday,
            (Self::Trunc, _) => return Err(unknown("year, quarter, month, week")),
            (_, "day" | "dd") => Boundary::Micros(DAY),
            (_, "hour") => Boundary::Micros(3600 * SECOND),
            (_, "minute") => Boundary::Micros(60 * SECOND),
            (_, "second") => Boundary::Micros(SECOND),
            (_, "millisecond") => Boundary::Micros(1000),
            (_, "microsecond") => Boundary::Micros(1),
            _ => {
                return Err(unknown("year, quarter, month, week, day, hour, minute, second, millisecond, microsecond"));
            }
        })
    }
}

impl Boundary {
    fn apply(self, micros: i64) -> Option<i64> {
        let date = || NaiveDate::from_epoch_days(micros.div_euclid(DAY) as i32);
        let date = match self {
            Self::Micros(unit) => return micros.checked_sub(micros.rem_euclid(unit)),
            Self::Months(months) => {
                let date = date()?;
                NaiveDate::from_ymd_opt(date.year(), date.month0() / months * months + 1, 1)?
            }
            Self::Monday => date()?.week(Weekday::Mon).checked_first_day()?,
            Self::Next(day) => date()?.iter_days().skip(1).find(|date| date.weekday() == day)?,
        };
        Some(i64::from(date.to_epoch_days()) * DAY)
    }
}

impl Kernel for Period {
    fn name(&self) -> &str {
        ["trunc", "date_trunc", "next_day"][*self as usize]
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(if *self == Self::DateTrunc { types::TIMESTAMP } else { DataType::Date32 })
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let times = match arguments[0].as_primitive_opt::<Date32Type>() {
            Some(days) => days.unary(|day| i64::from(day).saturating_mul(DAY)),
            None => arguments[0].as_primitive::<TimestampMicrosecondType>().clone(),
        };
        let units = arguments[1].as_string::<i32>().iter().map(|unit| unit.map(|unit| self.unit(unit)).transpose());
        let units = units.collect::<Result<Vec<_>>>()?;
        let moved = (0..rows).map(|row| {
            let time = times.is_valid(at(&times, row)).then(|| times.value(at(&times, row)));
            let Some((time, unit)) = time.zip(units[at(&arguments[1], row)]) else { return Ok(None) };
            unit.apply(time).map(Some).ok_or_else(|| Problem::new(codes::OVERFLOW).arg("type", "date").into())
        });
        let moved = moved.collect::<Result<TimestampMicrosecondArray>>()?;
        if *self == Self::DateTrunc {
            return Ok(Arc::new(moved));
        }
        let days: Date32Array = moved.unary(|micros| (micros / DAY) as i32);
        Ok(Arc::new(days))
    }
}

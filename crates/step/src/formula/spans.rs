//! `timestampadd` and `timestampdiff`, which count on the wall clock.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int64Array, TimestampMicrosecondArray};
use arrow::datatypes::{DataType, Int64Type, TimestampMicrosecondType};
use chrono::{Datelike, Months};
use samovar_model::{Problem, Result};

use super::kernel::{Kernel, at};
use crate::convert::times::{DAY, SECOND, civil};
use crate::{codes, types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Span {
    Add,
    Difference,
}

#[derive(Clone, Copy)]
enum Unit {
    Micros(i64),
    Months(i64),
}

const UNITS: [(&str, Unit); 10] = [
    ("year", Unit::Months(12)),
    ("quarter", Unit::Months(3)),
    ("month", Unit::Months(1)),
    ("week", Unit::Micros(7 * DAY)),
    ("day", Unit::Micros(DAY)),
    ("hour", Unit::Micros(3600 * SECOND)),
    ("minute", Unit::Micros(60 * SECOND)),
    ("second", Unit::Micros(SECOND)),
    ("millisecond", Unit::Micros(1000)),
    ("microsecond", Unit::Micros(1)),
];

impl Span {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Add, Self::Difference].into_iter().find(|span| span.name() == name)
    }

    fn unit(self, name: &str) -> Result<Unit> {
        UNITS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, unit)| *unit).ok_or_else(|| {
            let known = UNITS.map(|(known, _)| known).join(", ");
            Problem::new(codes::NO_SUCH_UNIT).arg("name", self.name()).arg("unit", name).arg("known", known).into()
        })
    }
}

fn added(unit: Unit, count: i64, time: i64) -> Option<i64> {
    match unit {
        Unit::Micros(size) => time.checked_add(count.checked_mul(size)?).filter(|time| civil(*time).is_some()),
        Unit::Months(size) => {
            let (time, months) = (civil(time)?, Months::new(count.checked_mul(size)?.unsigned_abs().try_into().ok()?));
            let moved = if count < 0 { time.checked_sub_months(months) } else { time.checked_add_months(months) };
            Some(moved?.and_utc().timestamp_micros())
        }
    }
}

/// In whole units.
fn difference(unit: Unit, start: i64, end: i64) -> Option<i64> {
    match unit {
        Unit::Micros(size) => Some(end.checked_sub(start)? / size),
        Unit::Months(size) => {
            // As a number in which a month has 32 days.
            let place = |micros: i64| {
                let time = civil(micros)?;
                let days = (i64::from(time.year()) * 12 + i64::from(time.month())) * 32 + i64::from(time.day());
                Some(i128::from(days) * i128::from(DAY) + i128::from(micros.rem_euclid(DAY)))
            };
            ((place(end)? - place(start)?) / i128::from(32 * DAY * size)).try_into().ok()
        }
    }
}

impl Kernel for Span {
    fn name(&self) -> &str {
        ["timestampadd", "timestampdiff"][*self as usize]
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(if *self == Self::Add { types::TIMESTAMP } else { DataType::Int64 })
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let (units, times) = (arguments[0].as_string::<i32>(), arguments[2].as_primitive::<TimestampMicrosecondType>());
        let constant = (units.len() == 1 && units.is_valid(0)).then(|| self.unit(units.value(0))).transpose()?;
        let (seconds, work): (&[i64], fn(_, _, _) -> _) = match self {
            Self::Add => (arguments[1].as_primitive::<Int64Type>().values(), added),
            Self::Difference => (arguments[1].as_primitive::<TimestampMicrosecondType>().values(), difference),
        };
        let values = (0..rows).map(|row| -> Result<Option<i64>> {
            if arguments.iter().any(|argument| argument.is_null(at(argument, row))) {
                return Ok(None);
            }
            let unit = constant.map_or_else(|| self.unit(units.value(row)), Ok)?;
            let value = work(unit, seconds[at(&arguments[1], row)], times.value(at(times, row)));
            Ok(Some(value.ok_or_else(|| Problem::new(codes::OVERFLOW).arg("type", "timestamp"))?))
        });
        Ok(match self {
            Self::Add => Arc::new(values.collect::<Result<TimestampMicrosecondArray>>()?),
            Self::Difference => Arc::new(values.collect::<Result<Int64Array>>()?),
        })
    }
}

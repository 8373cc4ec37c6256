//! Conversions among dates, wall-clock times and instants. Times are microseconds since 1970.

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::{DataType, Date32Type, TimestampMicrosecondType};
use chrono::{DateTime, NaiveDateTime, Offset, TimeZone};
use chrono_tz::Tz;
use samovar_model::Problem;
use samovar_model::date_mask::offset_at;

use super::{Conversion, Converted, Fault, Rules};
use crate::codes;

pub const SECOND: i64 = 1_000_000;
pub const DAY: i64 = 86_400 * SECOND;

pub fn civil(micros: i64) -> Option<NaiveDateTime> {
    DateTime::from_timestamp_micros(micros).map(|time| time.naive_utc())
}

pub fn to_utc(local: i64, zone: Tz) -> Option<i64> {
    Some(local - i64::from(offset_at(civil(local)?, zone)) * SECOND)
}

pub fn to_local(utc: i64, zone: Tz) -> Option<i64> {
    Some(utc + i64::from(zone.offset_from_utc_datetime(&civil(utc)?).fix().local_minus_utc()) * SECOND)
}

/// A wall-clock time of one zone on the clock of another. Within one zone even a time that the clocks skip stays.
pub fn moved(local: i64, from: Tz, to: Tz) -> Option<i64> {
    if from == to { Some(local) } else { to_local(to_utc(local, from)?, to) }
}

/// By its name in the tz database, or as Java's `GMT+8`, `UTC+08:00` or `Z`.
pub fn zone(name: &str) -> samovar_model::Result<Tz> {
    let offset = ["GMT", "UTC", "UT"].iter().find_map(|start| name.strip_prefix(start)).unwrap_or(name);
    let hours = if name == "Z" { Some(0) } else { offset.trim_end_matches(":00").parse::<i8>().ok() };
    let known = hours.map_or(name.to_owned(), |hours| format!("Etc/GMT{:+}", -i16::from(hours)));
    known.parse().map_err(|_| Problem::new(codes::NO_SUCH_ZONE).arg("name", name).into())
}

impl Conversion {
    pub(super) fn date_of(&self, local: i64) -> Result<i32, Fault> {
        if self.rules == Rules::Exact && local % DAY != 0 {
            Err(Fault::Lossy)
        } else {
            Ok(local.div_euclid(DAY) as i32)
        }
    }

    pub(super) fn convert_times(&self, array: &ArrayRef) -> Converted {
        match array.data_type() {
            DataType::Date32 => {
                let days = array.as_primitive::<Date32Type>();
                self.convert_local(array, |row| i64::from(days.value(row)).checked_mul(DAY))
            }
            from => {
                let times = array.as_primitive::<TimestampMicrosecondType>();
                let is_instant = matches!(from, DataType::Timestamp(_, Some(_)));
                self.convert_local(array, |row| {
                    if is_instant { to_local(times.value(row), self.zone) } else { Some(times.value(row)) }
                })
            }
        }
    }

    fn convert_local(&self, array: &ArrayRef, local: impl Fn(usize) -> Option<i64>) -> Converted {
        let local = |row| local(row).ok_or(Fault::OutOfRange);
        match self.to {
            DataType::Date32 => self.each::<Date32Type>(array, |row| self.date_of(local(row)?)),
            DataType::Timestamp(_, None) => self.each::<TimestampMicrosecondType>(array, local),
            _ => self
                .each::<TimestampMicrosecondType>(array, |row| to_utc(local(row)?, self.zone).ok_or(Fault::OutOfRange)),
        }
    }
}

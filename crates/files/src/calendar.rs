//! Dates and times as Java's old classes count them, which Hive and Spark still store in some files: by the Julian
//! calendar before 1582, and with today's offset before 1900.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::Date32Type;
use chrono::{DateTime, Datelike, NaiveDate, TimeZone};
use chrono_tz::{OffsetComponents, Tz};
use samovar_step::convert::times::{self, DAY, SECOND};

/// 15 October 1582.
pub const FIRST_GREGORIAN_DAY: i32 = -141_427;
pub const YEAR_1900: i64 = -25_567 * DAY;

/// The day that has the same year, month and number in our calendar.
fn from_julian(day: i32) -> i32 {
    if day >= FIRST_GREGORIAN_DAY {
        return day;
    }
    // Counted from 1 March of the year 0, so that a leap day ends its year.
    let quarters = 4 * (i64::from(day) + 719_470) + 3;
    let (year, day_of_year) = (quarters.div_euclid(1461), quarters.rem_euclid(1461) / 4);
    NaiveDate::from_ymd_opt(year as i32, 3, 1).map_or(day, |march| march.to_epoch_days() + day_of_year as i32)
}

pub fn dates_from_julian(dates: &ArrayRef) -> ArrayRef {
    Arc::new(dates.as_primitive::<Date32Type>().unary::<_, Date32Type>(from_julian))
}

pub fn time_from_julian(local: i64) -> i64 {
    let day = local.div_euclid(DAY) as i32;
    local + (i64::from(from_julian(day)) - i64::from(day)) * DAY
}

/// The reverse, but for the ten days that the change of calendars left out.
pub fn time_to_julian(local: i64) -> i64 {
    let day = local.div_euclid(DAY) as i32;
    let Some(date) = NaiveDate::from_epoch_days(day).filter(|_| day < FIRST_GREGORIAN_DAY) else { return local };
    let year = date.year() - i32::from(date.month() < 3);
    let day_of_year = NaiveDate::from_ymd_opt(year, 3, 1).map_or(0, |march| day - march.to_epoch_days());
    local + ((1461 * i64::from(year)).div_euclid(4) + i64::from(day_of_year - 719_470 - day)) * DAY
}

fn usual_offset(zone: Tz) -> i64 {
    let today = DateTime::from_timestamp_nanos(i64::MAX / 5).naive_utc();
    zone.offset_from_utc_datetime(&today).base_utc_offset().num_seconds() * SECOND
}

/// The wall-clock time that Java's old classes show for an instant.
pub fn old_local(utc: i64, zone: Tz) -> Option<i64> {
    if utc < YEAR_1900 { Some(utc + usual_offset(zone)) } else { times::to_local(utc, zone) }
}

/// The instant for which they show `local`, by the Julian calendar too. `None` if there is none.
pub fn old_instant(local: i64, zone: Tz) -> Option<i64> {
    let julian = time_to_julian(local);
    let early = (julian < YEAR_1900 + DAY).then(|| julian - usual_offset(zone)).filter(|utc| *utc < YEAR_1900);
    early
        .or_else(|| times::to_utc(julian, zone))
        .filter(|utc| old_local(*utc, zone).map(time_from_julian) == Some(local))
}

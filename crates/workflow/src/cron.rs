//! Cron expressions, on a zone's wall clock. Five fields are Unix's, from the minute; six or seven are Quartz's, from the
//! second. The `cron` crate gives the times of day, and which days count is decided here.

use std::str::FromStr;

use chrono::{DateTime, Datelike, LocalResult, NaiveDate, NaiveDateTime, Offset, TimeDelta, TimeZone, Utc};
use chrono_tz::Tz;
use cron::{Schedule, TimeUnitSpec};
use samovar_model::date_mask::offset_at;
use samovar_model::{Problem, Result};

use crate::codes;

const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

const MONTHS: [&str; 12] = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];

/// No zone moves its clocks by more, but to skip a whole day.
const CLOCK_CHANGE: TimeDelta = TimeDelta::hours(3);

type Days = Box<dyn Fn(NaiveDate) -> bool + Send + Sync>;

pub struct Cron {
    /// On every day of its months and years.
    times: Schedule,
    days: Days,
    zone: Tz,
}

fn last_day(date: NaiveDate) -> u32 {
    date.num_days_in_month().into()
}

/// 1 for Sunday, as in Quartz.
fn weekday(date: NaiveDate) -> u32 {
    date.weekday().number_from_sunday()
}

/// The Monday to Friday that is nearest to `day`, within the month.
fn nearest_working_day(date: NaiveDate, day: u32) -> Option<u32> {
    Some(match weekday(date.with_day(day)?) {
        7 if day == 1 => 3,
        7 => day - 1,
        1 if day == last_day(date) => day - 2,
        1 => day + 1,
        _ => day,
    })
}

/// A field as a list of numbers, since the `cron` crate knows no range that goes round the end, as the hours `22-2` do.
fn listed(text: &str, name: &str, [least, most]: [u32; 2]) -> Result<String, String> {
    let number = |text: &str| {
        let month = MONTHS.iter().position(|month| name == "month" && *month == text).map(|index| index as u32 + 1);
        month.or(text.parse().ok())
    };
    let wrong = || format!("`{text}` is no {name} from {least} to {most}");
    let part = |part: &str| {
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        let number = |text| number(text).filter(|number| (least..=most).contains(number));
        let (first, last) = match range.split_once('-') {
            _ if ["*", "?"].contains(&range) => (least, most),
            Some((first, last)) => (number(first)?, number(last)?),
            None => (number(range)?, if part.contains('/') { most } else { number(range)? }),
        };
        let round = most - least + 1;
        let step = step.parse::<u32>().ok().filter(|step| (1..=round).contains(step))?;
        let values = (first..=if last < first { last + round } else { last }).step_by(step as usize);
        Some(values.map(|value| ((value - least) % round + least).to_string()).collect::<Vec<_>>().join(","))
    };
    text.split(',').map(part).collect::<Option<Vec<_>>>().map(|parts| parts.join(",")).ok_or_else(wrong)
}

fn parse(text: &str) -> Result<Schedule, String> {
    Schedule::from_str(text).map_err(|cause| cause.to_string())
}

fn days_of_month(field: &str) -> Result<Days, String> {
    let number = |text: &str| {
        text.parse::<u32>().ok().filter(|day| (1..=31).contains(day)).ok_or(format!("`{field}` is not a day"))
    };
    Ok(match (field, field.strip_prefix("L-"), field.strip_suffix('W')) {
        ("L", ..) => Box::new(|date| date.day() == last_day(date)),
        ("LW", ..) => Box::new(|date| Some(date.day()) == nearest_working_day(date, last_day(date))),
        (_, Some(before), _) => {
            number(before).map(|before| Box::new(move |date: NaiveDate| date.day() + before == last_day(date)))?
        }
        (.., Some(day)) => number(day)
            .map(|day| Box::new(move |date: NaiveDate| Some(date.day()) == nearest_working_day(date, day)))?,
        _ => parse(&format!("0 0 0 {} * *", listed(field, "day", [1, 31])?))
            .map(|days| Box::new(move |date: NaiveDate| days.days_of_month().includes(date.day())))?,
    })
}

/// In Unix's numbering Sunday is 0 or 7.
fn days_of_week(field: &str, is_unix: bool) -> Result<Days, String> {
    let wrong = || format!("`{field}` is not a day of the week");
    let number = |text: &str| match (WEEKDAYS.iter().position(|name| *name == text), text.parse::<u32>()) {
        (Some(index), _) => Ok(index as u32 + 1),
        (_, Ok(day @ 0..=7)) if is_unix => Ok(day + 1),
        (_, Ok(day @ 1..=7)) => Ok(day),
        _ => Err(wrong()),
    };
    let is_on = |day: u32| move |date: NaiveDate| weekday(date) % 7 == day % 7;
    if let Some(day) = field.strip_suffix('L').filter(|day| !day.is_empty()) {
        return number(day)
            .map(is_on)
            .map(|is_on| Box::new(move |date: NaiveDate| is_on(date) && date.day() + 7 > last_day(date)) as Days);
    }
    if let Some((day, place)) = field.split_once('#') {
        let (is_on, place) =
            (is_on(number(day)?), place.parse::<u32>().ok().filter(|place| (1..=5).contains(place)).ok_or_else(wrong)?);
        return Ok(Box::new(move |date| is_on(date) && date.day().div_ceil(7) == place));
    }
    let mut days = Vec::new();
    for part in field.split(',') {
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        let (first, last) = match range.split_once('-') {
            _ if ["*", "?"].contains(&range) => (1, 7),
            _ if range == "L" => (7, 7),
            Some((first, last)) => (number(first)?, number(last)?),
            None => (number(range)?, if part.contains('/') { 7 } else { number(range)? }),
        };
        let step = step.parse().ok().filter(|step| *step > 0).ok_or_else(wrong)?;
        days.extend((first..=if last < first { last + 7 } else { last }).step_by(step));
    }
    Ok(Box::new(move |date| days.iter().any(|day| is_on(*day)(date))))
}

impl Cron {
    pub fn new(text: &str, zone: Tz) -> Result<Self> {
        let cron = Self::read(&text.to_uppercase(), zone);
        cron.map_err(|cause| Problem::because(codes::BAD_CRON, cause).value(text).at("cron").into())
    }

    fn read(text: &str, zone: Tz) -> Result<Self, String> {
        let text = match text.trim() {
            "@HOURLY" => "0 * * * *",
            "@DAILY" => "0 0 * * *",
            "@WEEKLY" => "0 0 * * 0",
            "@MONTHLY" => "0 0 1 * *",
            "@YEARLY" => "0 0 1 1 *",
            _ => text,
        };
        let fields: Vec<_> = text.split_whitespace().collect();
        let [second, minute, hour, day, month, weekday, year] = match *fields {
            [minute, hour, day, month, weekday] => ["0", minute, hour, day, month, weekday, "*"],
            [second, minute, hour, day, month, weekday] => [second, minute, hour, day, month, weekday, "*"],
            [second, minute, hour, day, month, weekday, year] => [second, minute, hour, day, month, weekday, year],
            _ => return Err(format!("it has {} fields", fields.len())),
        };
        // `place` counts from the second, which five fields lack.
        let at = |place: usize| {
            let before = place.saturating_sub(usize::from(fields.len() == 5));
            let rest =
                fields.iter().take(before).fold(text.trim_start(), |rest, field| rest[field.len()..].trim_start());
            let character = text.chars().count() - rest.chars().count() + 1;
            move |cause| format!("{cause} (field {}, at character {character})", before + 1)
        };
        let second = listed(second, "second", [0, 59]).map_err(at(0))?;
        let minute = listed(minute, "minute", [0, 59]).map_err(at(1))?;
        let (hour, by_date) = (listed(hour, "hour", [0, 23]).map_err(at(2))?, days_of_month(day).map_err(at(3))?);
        let month = listed(month, "month", [1, 12]).map_err(at(4))?;
        // With `?` for the day, five fields are Quartz's without the second, whose Sunday is 1.
        let by_week = days_of_week(weekday, fields.len() == 5 && day != "?").map_err(at(5))?;
        // As in Unix, where both are given either will do.
        let is_either = [day, weekday].iter().all(|field| !field.starts_with(['*', '?']));
        let days = move |date| if is_either { by_date(date) || by_week(date) } else { by_date(date) && by_week(date) };
        let year = if year == "*" { year.to_owned() } else { listed(year, "year", [1970, 2100]).map_err(at(6))? };
        Ok(Self { times: parse(&format!("{second} {minute} {hour} * {month} * {year}"))?, days: Box::new(days), zone })
    }

    fn next_on_the_clock(&self, mut after: NaiveDateTime) -> Option<NaiveDateTime> {
        loop {
            let next = self.times.after(&after.and_utc()).next()?.naive_utc();
            if (self.days)(next.date()) {
                return Some(next);
            }
            after = next.date().and_hms_opt(23, 59, 59)?;
        }
    }

    /// A time that the clocks skip fires that much after the change. One that they repeat fires once, unless the
    /// expression is for every hour.
    fn instants(&self, time: NaiveDateTime) -> Vec<DateTime<Utc>> {
        match self.zone.from_local_datetime(&time) {
            LocalResult::Ambiguous(first, second) if self.times.hours().is_all() => {
                vec![first.to_utc(), second.to_utc()]
            }
            _ => vec![(time - TimeDelta::seconds(offset_at(time, self.zone).into())).and_utc()],
        }
    }

    pub fn after(&self, moment: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let offset = |moment: DateTime<Utc>| moment.with_timezone(&self.zone).offset().fix();
        // Around a change of the clocks, their order is not that of time.
        let margin = |moment| {
            if offset(moment - CLOCK_CHANGE) == offset(moment + CLOCK_CHANGE) {
                TimeDelta::zero()
            } else {
                CLOCK_CHANGE
            }
        };
        let (mut clock, mut best) =
            (moment.with_timezone(&self.zone).naive_local() - margin(moment), None::<DateTime<Utc>>);
        while let Some(next) = self.next_on_the_clock(clock) {
            if best.is_some_and(|best| next > best.with_timezone(&self.zone).naive_local() + margin(best)) {
                break;
            }
            (clock, best) =
                (next, self.instants(next).into_iter().filter(|instant| *instant > moment).chain(best).min());
        }
        best
    }

    pub fn times_after(&self, moment: DateTime<Utc>) -> impl Iterator<Item = DateTime<Utc>> {
        std::iter::successors(self.after(moment), |time| self.after(*time))
    }

    pub fn shown(&self, time: DateTime<Utc>) -> String {
        time.with_timezone(&self.zone).format("%F %T").to_string()
    }

    pub fn zone(&self) -> Tz {
        self.zone
    }
}

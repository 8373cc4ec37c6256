//! The masks of Java's old `SimpleDateFormat`, in the language and the weeks of the United States. Unlike a field's mask
//! it takes any mixture of letters, and reads as much of a text as it needs.

use std::fmt::Write;

use chrono::{Datelike, Month, Months, NaiveDate, NaiveDateTime, TimeDelta, TimeZone, Timelike, Weekday};
use chrono_tz::Tz;
use samovar_model::date_mask::{Moment, offset_at, take_number, take_offset};
use samovar_model::{Problem, Result, codes};

const LETTERS: &str = "GyYMwWDdFEuaHkKhmsSzZX";

#[derive(Clone, Copy)]
enum Part {
    Literal(char),
    /// A pattern letter, and how often it is repeated.
    Field(char, usize),
}

impl Part {
    fn is_number(self) -> bool {
        matches!(self, Self::Field(letter, count) if !"GEazZX".contains(letter) && (letter != 'M' || count < 3))
    }
}

pub struct LegacyMask(Vec<Part>);

/// What a mask reads by.
#[derive(Clone, Copy)]
pub struct Reading {
    /// A year of two digits lies within 80 years before this and 20 after.
    pub today: NaiveDate,
    /// Whose abbreviations are known.
    pub zone: Tz,
    /// Whether 32 January is 1 February.
    pub is_lenient: bool,
}

/// The Saturday of a day's week, whose year is the week's.
fn saturday(date: NaiveDate) -> NaiveDate {
    let ahead = TimeDelta::days((6 - date.weekday().num_days_from_sunday()).into());
    date.checked_add_signed(ahead).unwrap_or(date)
}

fn abbreviation(time: NaiveDateTime, zone: Tz) -> String {
    let name = zone.offset_from_utc_datetime(&(time - TimeDelta::seconds(offset_at(time, zone).into()))).to_string();
    if name.starts_with(['+', '-']) { format!("GMT{name}") } else { name }
}

impl LegacyMask {
    pub fn new(mask: &str) -> Result<Self> {
        let bad = |part: String| Problem::new(codes::BAD_DATE_MASK).arg("mask", mask).arg("part", part).into();
        let (mut parts, mut is_quoted, mut signs) = (Vec::new(), false, mask.chars().peekable());
        while let Some(sign) = signs.next() {
            match sign {
                '\'' if signs.next_if_eq(&'\'').is_some() => parts.push(Part::Literal('\'')),
                '\'' => is_quoted = !is_quoted,
                letter if letter.is_ascii_alphabetic() && !is_quoted => {
                    let count = 1 + std::iter::from_fn(|| signs.next_if_eq(&letter)).count();
                    if !LETTERS.contains(letter) || count > if "zX".contains(letter) { 3 } else { 9 } {
                        return Err(bad(letter.to_string().repeat(count)));
                    }
                    parts.push(Part::Field(letter, count));
                }
                other => parts.push(Part::Literal(other)),
            }
        }
        if is_quoted { Err(bad("'".to_owned())) } else { Ok(Self(parts)) }
    }

    /// Whether it has a letter among `letters`, at least `least` times in a row.
    pub fn has(&self, letters: &str, least: usize) -> bool {
        self.0
            .iter()
            .any(|part| matches!(part, Part::Field(letter, count) if letters.contains(*letter) && *count >= least))
    }

    /// A week of a month is only written.
    pub fn can_read(&self) -> bool {
        !self.has("WF", 1)
    }

    /// `time` is on the clock of `zone`.
    pub fn write(&self, time: NaiveDateTime, zone: Tz, out: &mut String) {
        for part in &self.0 {
            let _ = match *part {
                Part::Literal(sign) => out.write_char(sign),
                Part::Field('G', _) => out.write_str("AD"),
                Part::Field('M', count @ 3..) => write!(out, "{}", time.format(if count > 3 { "%B" } else { "%b" })),
                Part::Field('E', count) => write!(out, "{}", time.format(if count > 3 { "%A" } else { "%a" })),
                Part::Field('a', _) => out.write_str(if time.hour() < 12 { "AM" } else { "PM" }),
                Part::Field('z', _) => out.write_str(&abbreviation(time, zone)),
                Part::Field(letter @ ('Z' | 'X'), count) => {
                    let minutes = offset_at(time, zone) / 60;
                    let (sign, size) = (if minutes < 0 { '-' } else { '+' }, minutes.abs());
                    match (letter, count) {
                        ('X', _) if minutes == 0 => out.write_char('Z'),
                        ('X', 1) => write!(out, "{sign}{:02}", size / 60),
                        ('X', 3) => write!(out, "{sign}{:02}:{:02}", size / 60, size % 60),
                        _ => write!(out, "{sign}{:02}{:02}", size / 60, size % 60),
                    }
                }
                Part::Field(letter, count) => write!(out, "{:0count$}", number(time, letter, count)),
            };
        }
    }

    pub fn parse(&self, mut text: &str, reading: Reading) -> Option<Moment> {
        let (mut year, mut month, mut day, mut ordinal, mut is_short) = (1970, 1, 1, None, false);
        let ([mut hour, mut minute, mut second, mut nanos], mut offset) = ([0; 4], None);
        let (mut clock_hour, mut is_afternoon, mut zone_name) = (None, false, None);
        let (mut week, mut after_sunday) = (None, 0);
        for (index, part) in self.0.iter().enumerate() {
            let (letter, count) = match *part {
                Part::Literal(sign) => {
                    text = text.strip_prefix(sign)?;
                    continue;
                }
                Part::Field(letter, count) => (letter, count),
            };
            if !part.is_number() {
                let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
                let is = |name: &str| word.eq_ignore_ascii_case(name);
                if letter == 'X' || word.is_empty() {
                    offset = Some(take_offset(&mut text).filter(|_| "zZX".contains(letter))?);
                    continue;
                }
                text = rest;
                match letter {
                    'M' => month = word.parse::<Month>().ok()?.number_from_month().into(),
                    'E' => after_sunday = word.parse::<Weekday>().ok()?.num_days_from_sunday().into(),
                    'G' if is("AD") => {}
                    'a' if is("AM") || is("PM") => is_afternoon = is("PM"),
                    'z' | 'Z' if is("GMT") && text.starts_with(['+', '-']) => offset = Some(take_offset(&mut text)?),
                    'z' | 'Z' if is("GMT") || is("UTC") => offset = Some(0),
                    'z' | 'Z' => zone_name = Some(word),
                    _ => return None,
                }
                continue;
            }
            text = text.trim_start_matches([' ', '\t']);
            let most = if self.0.get(index + 1).is_some_and(|next| next.is_number()) { count } else { 9 };
            let (number, digits) = take_number(&mut text, 1, most)?;
            let number = i64::from(number);
            let within = |least, most| Some(number).filter(|_| reading.is_lenient || (least..=most).contains(&number));
            match letter {
                'w' => week = Some(number),
                'u' => after_sunday = within(1, 7)? % 7,
                'y' | 'Y' => (year, is_short) = (number, count <= 2 && digits == 2),
                'M' => month = within(1, 12)?,
                'd' => day = number,
                'D' => ordinal = Some(number),
                'H' => hour = within(0, 23)?,
                'k' => hour = if within(1, 24)? == 24 { 0 } else { number },
                'K' => clock_hour = Some(within(0, 11)?),
                'h' => clock_hour = Some(if within(1, 12)? == 12 { 0 } else { number }),
                'm' => minute = within(0, 59)?,
                's' => second = within(0, 59)?,
                'S' if count > 3 => nanos = number * 10i64.pow(9 - digits),
                'S' => nanos = within(0, 999)? * 1_000_000,
                _ => return None,
            }
        }
        let hour = clock_hour.map_or(hour, |hour| hour + 12 * i64::from(is_afternoon));
        // The date, and whether it has the parts that it was given by.
        let in_year = |year: i64| {
            if let Some(week) = week.filter(|_| !self.has("dD", 1)) {
                let first = saturday(NaiveDate::from_ymd_opt(year.try_into().ok()?, 1, 1)?);
                let date = first.checked_add_signed(TimeDelta::try_days((week - 1) * 7 + after_sunday - 6)?)?;
                return Some((date, saturday(date).year() == first.year()));
            }
            let months = i64::from(u32::try_from(ordinal.map_or(month, |_| 1)).ok()?) - 1;
            let (year, month) =
                (year.checked_add(months.div_euclid(12))?.try_into().ok()?, months.rem_euclid(12) as u32 + 1);
            let first = NaiveDate::from_ymd_opt(year, month, 1)?;
            let date = first.checked_add_signed(TimeDelta::try_days(ordinal.unwrap_or(day) - 1)?)?;
            Some((date, date.year() == first.year() && (ordinal.is_some() || date.month() == first.month())))
        };
        if is_short {
            let earliest = reading.today.checked_sub_months(Months::new(80 * 12))?;
            year += i64::from(earliest.year()) / 100 * 100;
            year += if in_year(year)?.0 < earliest { 100 } else { 0 };
        }
        let (date, _) = in_year(year).filter(|(_, is_exact)| reading.is_lenient || (*is_exact && year > 0))?;
        let span = TimeDelta::try_seconds((hour * 60 + minute) * 60 + second)? + TimeDelta::nanoseconds(nanos);
        let local = date.and_hms_opt(0, 0, 0)?.checked_add_signed(span).filter(|time| time.year().abs() < 100_000)?;
        let is_own_zone = zone_name.is_none_or(|name| name.eq_ignore_ascii_case(&abbreviation(local, reading.zone)));
        is_own_zone.then_some(Moment { local, offset })
    }
}

fn number(time: NaiveDateTime, letter: char, count: usize) -> u32 {
    match letter {
        'y' | 'Y' => {
            let year = if letter == 'y' { time.year() } else { saturday(time.date()).year() }.unsigned_abs();
            if count == 2 { year % 100 } else { year }
        }
        'M' => time.month(),
        'w' => saturday(time.date()).ordinal().div_ceil(7),
        'W' => (time.day() + 6 - time.weekday().num_days_from_sunday()).div_ceil(7),
        'D' => time.ordinal(),
        'd' => time.day(),
        'F' => time.day().div_ceil(7),
        'u' => time.weekday().number_from_monday(),
        'H' => time.hour(),
        'k' => (time.hour() + 23) % 24 + 1,
        'K' => time.hour() % 12,
        'h' => time.hour12().1,
        'm' => time.minute(),
        's' => time.second(),
        // Up to three count milliseconds, and more are the places of a second.
        _ => time.nanosecond() / 10u32.pow(9 - count.max(3) as u32),
    }
}

//! Java date masks such as `yyyy-MM-dd HH:mm:ss`, compiled once. Names of months and days are English
//! whatever the locale, and parsing is strict: 30 February is not a date.

use chrono::{Datelike, LocalResult, NaiveDate, NaiveDateTime, Offset, TimeDelta, TimeZone, Timelike};
use chrono_tz::Tz;

use crate::{Problem, Result, codes};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const HALVES: [&str; 2] = ["AM", "PM"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DateMask(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Part {
    Literal(char),
    /// A pattern letter, and how often it is repeated.
    Field(u8, usize),
}

/// A wall-clock time, with its offset from UTC in seconds if the text gave one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub local: NaiveDateTime,
    pub offset: Option<i32>,
}

/// The zone's offset in seconds at a wall-clock time. As in Java, a time that occurs twice or never takes
/// the offset from before the change.
pub fn offset_at(local: NaiveDateTime, zone: Tz) -> i32 {
    let offset = match zone.offset_from_local_datetime(&local) {
        LocalResult::Single(offset) | LocalResult::Ambiguous(offset, _) => offset,
        LocalResult::None => zone.offset_from_utc_datetime(&(local - TimeDelta::days(1))),
    };
    offset.fix().local_minus_utc()
}

impl DateMask {
    pub fn new(mask: &str) -> Result<Self> {
        let bad = |part: &str| Problem::new(codes::BAD_DATE_MASK).arg("mask", mask).arg("part", part);
        let (mut parts, mut quoted, mut characters) = (Vec::new(), false, mask.chars().peekable());
        while let Some(character) = characters.next() {
            match character {
                '\'' if characters.next_if_eq(&'\'').is_some() => parts.push(Part::Literal('\'')),
                '\'' => quoted = !quoted,
                letter if letter.is_ascii_alphabetic() && !quoted => {
                    let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&letter)).count();
                    let longest = match letter {
                        'S' => 9,
                        'y' | 'M' | 'E' => 4,
                        'D' | 'X' | 'x' | 'Z' => 3,
                        'd' | 'H' | 'h' | 'm' | 's' | 'Q' => 2,
                        'a' => 1,
                        _ => 0,
                    };
                    if count > longest {
                        return Err(bad(&letter.to_string().repeat(count)).into());
                    }
                    parts.push(Part::Field(letter as u8, count));
                }
                other => parts.push(Part::Literal(other)),
            }
        }
        match if quoted { Some("'") } else { slip(&parts) } {
            Some(part) => Err(bad(part).into()),
            None => Ok(Self(parts)),
        }
    }

    /// `offset` is asked only if the mask shows it.
    pub fn write(&self, time: NaiveDateTime, offset: impl Fn() -> i32, out: &mut String) {
        for part in &self.0 {
            match *part {
                Part::Literal(character) => out.push(character),
                Part::Field(b'M', count @ 3..) => out.push_str(spell(MONTHS[time.month0() as usize], count)),
                Part::Field(b'E', count) => {
                    out.push_str(spell(DAYS[time.weekday().num_days_from_monday() as usize], count))
                }
                Part::Field(b'a', _) => out.push_str(HALVES[usize::from(time.hour() >= 12)]),
                Part::Field(letter @ (b'X' | b'x' | b'Z'), count) => write_offset(offset(), letter, count, out),
                Part::Field(letter, count) => {
                    if letter == b'y' && time.year() < 0 {
                        out.push('-');
                    }
                    let number = match letter {
                        b'y' if count == 2 => time.year().unsigned_abs() % 100,
                        b'y' => time.year().unsigned_abs(),
                        b'Q' => time.quarter(),
                        b'M' => time.month(),
                        b'd' => time.day(),
                        b'D' => time.ordinal(),
                        b'H' => time.hour(),
                        b'h' => time.hour12().1,
                        b'm' => time.minute(),
                        b's' => time.second(),
                        _ => time.nanosecond() / 10u32.pow(9 - count as u32),
                    };
                    write_number(number, count, out);
                }
            }
        }
    }

    pub fn parse(&self, mut text: &str) -> Option<Moment> {
        let (mut year, mut month, mut day, mut ordinal) = (1970, None, None, None);
        let (mut hour, mut minute, mut second, mut nanos, mut offset) = (0, 0, 0, 0, None);
        let (mut afternoon, mut weekday) = (None, None);
        for (index, part) in self.0.iter().enumerate() {
            match *part {
                Part::Literal(character) => text = text.strip_prefix(character)?,
                Part::Field(b'M', 3..) => month = Some(take_name(&mut text, &MONTHS)? + 1),
                Part::Field(b'E', _) => weekday = Some(take_name(&mut text, &DAYS)?),
                Part::Field(b'a', _) => afternoon = Some(take_name(&mut text, &HALVES)?),
                Part::Field(b'X' | b'x' | b'Z', _) => offset = Some(take_offset(&mut text)?),
                Part::Field(letter, count) => {
                    // With a number on either side only the width tells where this one ends.
                    let is_number =
                        |index: usize| matches!(self.0.get(index), Some(Part::Field(l, _)) if b"yMdDHhmsS".contains(l));
                    let (least, most) = match letter {
                        _ if is_number(index + 1) || (count > 1 && is_number(index.wrapping_sub(1))) => (count, count),
                        b'y' if count == 2 => (2, 2),
                        b'y' => (count, 4),
                        b'S' => (1, count),
                        b'D' => (1, 3),
                        _ => (1, 2),
                    };
                    let (number, digits) = take_number(&mut text, least, most)?;
                    match letter {
                        b'y' => year = if count == 2 { 2000 + number } else { number },
                        b'Q' => month = month.or(Some((number * 3).checked_sub(2)?)),
                        b'M' => month = Some(number),
                        b'd' => day = Some(number),
                        b'D' => ordinal = Some(number),
                        b'h' if !(1..=12).contains(&number) => return None,
                        b'H' | b'h' => hour = number,
                        b'm' => minute = number,
                        b's' => second = number,
                        _ => nanos = number * 10u32.pow(9 - digits),
                    }
                }
            }
        }
        let date = match ordinal {
            Some(ordinal) => NaiveDate::from_yo_opt(year as i32, ordinal)?,
            None => NaiveDate::from_ymd_opt(year as i32, month.unwrap_or(1), day.unwrap_or(1))?,
        };
        let hour = afternoon.filter(|_| hour <= 12).map_or(hour, |afternoon| hour % 12 + 12 * afternoon);
        let agrees = text.is_empty() && weekday.is_none_or(|weekday| weekday == date.weekday().num_days_from_monday());
        Some(Moment { local: date.and_hms_nano_opt(hour, minute, second, nanos).filter(|_| agrees)?, offset })
    }
}

/// The usual slips of letter case, which would give a wrong date without a word: `yyyy-mm-dd`, `HH:MM` and `yyyyMMDD`.
fn slip(parts: &[Part]) -> Option<&'static str> {
    let letters: Vec<_> =
        parts.iter().filter_map(|part| if let Part::Field(letter, _) = part { Some(*letter) } else { None }).collect();
    let has_any = |wanted: &[u8]| letters.iter().any(|letter| wanted.contains(letter));
    if has_any(b"m")
        && has_any(b"yd")
        && letters.iter().filter(|letter| **letter == b'm').count() > usize::from(has_any(b"Hh"))
    {
        Some("mm")
    } else if letters.windows(2).any(|pair| matches!(pair, [b'H' | b'h', b'M'])) {
        Some("MM")
    } else {
        (has_any(b"D") && has_any(b"M")).then_some("DD")
    }
}

fn spell(name: &str, count: usize) -> &str {
    if count < 4 { &name[..3] } else { name }
}

fn write_number(mut number: u32, width: usize, out: &mut String) {
    let mut digits = [b'0'; 10];
    let mut start = digits.len();
    while number > 0 {
        start -= 1;
        digits[start] += (number % 10) as u8;
        number /= 10;
    }
    digits[start.min(digits.len() - width)..].iter().for_each(|digit| out.push(char::from(digit & 0x7f)));
}

fn write_offset(seconds: i32, letter: u8, count: usize, out: &mut String) {
    if seconds == 0 && letter == b'X' {
        return out.push('Z');
    }
    let minutes = seconds.unsigned_abs() / 60;
    out.push(if seconds < 0 { '-' } else { '+' });
    write_number(minutes / 60, 2, out);
    if letter != b'Z' && count == 3 {
        out.push(':');
    }
    if letter == b'Z' || count > 1 || !minutes.is_multiple_of(60) {
        write_number(minutes % 60, 2, out);
    }
}

/// Takes `least` to `most` digits, and gives their value and count.
pub fn take_number(text: &mut &str, least: usize, most: usize) -> Option<(u32, u32)> {
    let count = text.bytes().take(most).take_while(u8::is_ascii_digit).count();
    let (digits, rest) = text.split_at(count);
    *text = rest;
    (count >= least)
        .then(|| (digits.bytes().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')), count as u32))
}

/// Takes `Z`, `+08`, `+0800` or `+08:00`, as seconds.
pub fn take_offset(text: &mut &str) -> Option<i32> {
    let sign = text.chars().next().filter(|sign| matches!(sign, 'Z' | '+' | '-'))?;
    *text = &text[1..];
    if sign == 'Z' {
        return Some(0);
    }
    let (hours, _) = take_number(text, 2, 2)?;
    *text = text.strip_prefix(':').unwrap_or(text);
    let (minutes, _) = take_number(text, 0, 2)?;
    (hours <= 18 && minutes < 60).then_some((hours * 3600 + minutes * 60) as i32 * if sign == '-' { -1 } else { 1 })
}

/// Takes a whole name or its first three letters, in any case.
fn take_name(text: &mut &str, names: &[&str]) -> Option<u32> {
    let starts_with = |name: &&str| text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    let (index, name) = names.iter().enumerate().find_map(|(index, name)| {
        Some((index, [*name, name.get(..3).unwrap_or(name)].into_iter().find(starts_with)?))
    })?;
    *text = &text[name.len()..];
    Some(index as u32)
}

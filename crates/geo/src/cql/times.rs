//! Unquoted times, and periods of them.

use chrono::{DateTime, Months, TimeDelta};

use crate::text::{Parsed, Text};
use crate::value::parse_time;

const EXAMPLE: &str = "2015-01-01T00:00:00Z";

/// If a date comes next, its time in microseconds.
pub fn unquoted(text: &mut Text) -> Parsed<Option<i64>> {
    let (start, is_digit) =
        (*text, |range| text.rest.get(range).is_some_and(|part: &str| part.bytes().all(|byte| byte.is_ascii_digit())));
    if !(is_digit(0..4) && is_digit(5..7) && text.rest[4..].starts_with('-') && text.rest[7..].starts_with('-')) {
        return Ok(None);
    }
    parse_time(text.take_while(|sign| sign.is_ascii_digit() || "-+:.TZ".contains(sign)))
        .map(Some)
        .ok_or_else(|| start.expected(EXAMPLE))
}

fn time(text: &mut Text) -> Parsed<Option<i64>> {
    let start = *text;
    match text.quoted('\'', "''")? {
        Some(quoted) => parse_time(&quoted).map(Some).ok_or_else(|| start.expected(EXAMPLE)),
        None => unquoted(text),
    }
}

/// `time` moved by a duration such as `P1DT2H`.
fn shifted(time: i64, duration: &str, is_forward: bool) -> Option<i64> {
    let duration = duration.to_ascii_uppercase();
    let (days, clock) = duration.split_once('T').unwrap_or((&duration, ""));
    let (days, mut time) =
        (days.strip_prefix('P').or(days.is_empty().then_some(""))?, DateTime::from_timestamp_micros(time)?);
    if days.is_empty() && clock.is_empty() {
        return None;
    }
    for (part, is_of_clock) in [(days, false), (clock, true)] {
        for piece in part.split_inclusive(|sign: char| !sign.is_ascii_digit()) {
            let (count, unit) = piece.split_at_checked(piece.len() - 1)?;
            let (count, (months, seconds)) = (
                count.parse::<u32>().ok()?,
                match (unit, is_of_clock) {
                    ("Y", false) => (12, 0),
                    ("M", false) => (1, 0),
                    ("W", false) => (0, 7 * 86_400),
                    ("D", false) => (0, 86_400),
                    ("H", true) => (0, 3600),
                    ("M", true) => (0, 60),
                    ("S", true) => (0, 1),
                    _ => return None,
                },
            );
            let (months, seconds) =
                (Months::new(count.checked_mul(months)?), TimeDelta::try_seconds(i64::from(count) * seconds)?);
            time = match is_forward {
                true => time.checked_add_months(months)?.checked_add_signed(seconds)?,
                false => time.checked_sub_months(months)?.checked_sub_signed(seconds)?,
            };
        }
    }
    Some(time.timestamp_micros())
}

/// The start and the end of a period. Unless one is `needed`, a time alone is both.
pub fn period(text: &mut Text, is_needed: bool) -> Parsed<[i64; 2]> {
    let (start, expected) = (*text, format!("{EXAMPLE}{}", if is_needed { "/P1D" } else { "" }));
    let part = |text: &mut Text| Ok(time(text)?.ok_or_else(|| text.word().to_owned()));
    let first = part(text)?;
    let period = match (first, text.takes("/").then(|| part(text)).transpose()?) {
        (Ok(time), None) if !is_needed => Some([time, time]),
        (Ok(from), Some(Ok(to))) => Some([from, to]),
        (Ok(from), Some(Err(duration))) => shifted(from, &duration, true).map(|to| [from, to]),
        (Err(duration), Some(Ok(to))) => shifted(to, &duration, false).map(|from| [from, to]),
        _ => None,
    };
    period.filter(|[from, to]| from <= to).ok_or_else(|| start.expected(&expected))
}

//! One value from its text. The usual spelling of each type takes a short path; the others give the
//! same value more slowly. Nothing here depends on the locale.

use chrono::{NaiveDate, NaiveTime};
use samovar_model::date_mask::{Moment, take_number, take_offset};

use super::Fault;

pub const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// The number in `text`, times ten to the `scale`. With `round`, further digits round half away from zero.
#[inline]
pub fn scaled(text: &[u8], scale: u8, round: bool) -> Result<i128, Fault> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    // With at most 18 digits in all, nothing below can overflow.
    if !unsigned.is_empty() && unsigned.len() + usize::from(scale) <= 18 {
        let (mut value, mut point) = (0i64, None);
        for (index, byte) in unsigned.iter().enumerate() {
            match byte.wrapping_sub(b'0') {
                digit @ 0..=9 => value = value * 10 + i64::from(digit),
                _ if *byte == b'.' && point.is_none() && index > 0 => point = Some(index),
                _ => return scaled_any(text, scale, round),
            }
        }
        let places = point.map_or(0, |point| unsigned.len() - point - 1);
        if let Some(missing) = usize::from(scale).checked_sub(places) {
            let value = value * POWERS_OF_TEN[missing] as i64;
            return Ok(i128::from(if unsigned.len() < text.len() { -value } else { value }));
        }
    }
    scaled_any(text, scale, round)
}

/// A number's text, taken apart.
pub struct Spelling<'a> {
    pub negative: bool,
    pub whole: &'a [u8],
    pub fraction: &'a [u8],
    pub exponent: Option<i32>,
}

pub fn spelling(text: &[u8]) -> Option<Spelling<'_>> {
    let text = text.trim_ascii();
    let unsigned = text.strip_prefix(b"-").or_else(|| text.strip_prefix(b"+")).unwrap_or(text);
    let (digits, exponent) = match unsigned.iter().position(|byte| matches!(byte, b'e' | b'E')) {
        Some(at) => {
            (&unsigned[..at], Some(i32::from(std::str::from_utf8(&unsigned[at + 1..]).ok()?.parse::<i16>().ok()?)))
        }
        None => (unsigned, None),
    };
    let mut parts = digits.splitn(2, |byte| *byte == b'.');
    let (whole, fraction) = (parts.next()?, parts.next().unwrap_or_default());
    let valid = whole.len() + fraction.len() > 0 && whole.iter().chain(fraction).all(u8::is_ascii_digit);
    valid.then_some(Spelling { negative: text.starts_with(b"-"), whole, fraction, exponent })
}

#[cold]
fn scaled_any(text: &[u8], scale: u8, round: bool) -> Result<i128, Fault> {
    let number = spelling(text).ok_or(Fault::Invalid)?;
    let kept = number.whole.len() as i64 + i64::from(number.exponent.unwrap_or(0)) + i64::from(scale);
    let mut digits = number.whole.iter().chain(number.fraction).map(|digit| i128::from(digit - b'0'));
    let mut value = 0i128;
    for _ in 0..kept {
        let digit = digits.next().unwrap_or(0);
        value = value.checked_mul(10).and_then(|value| value.checked_add(digit)).ok_or(Fault::OutOfRange)?;
    }
    if round {
        value = value.saturating_add(i128::from(kept >= 0 && digits.next() >= Some(5)));
    } else if digits.any(|digit| digit != 0) {
        return Err(Fault::Lossy);
    }
    Ok(if number.negative { -value } else { value })
}

#[inline]
pub fn double(text: &[u8]) -> Result<f64, Fault> {
    let value: f64 = fast_float2::parse(text.trim_ascii()).map_err(|_| Fault::Invalid)?;
    if value.is_infinite() && spelling(text).is_some() { Err(Fault::OutOfRange) } else { Ok(value) }
}

pub fn boolean(text: &[u8]) -> Result<bool, Fault> {
    let is_one_of = |words: [&str; 6]| words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text.trim_ascii()));
    match (is_one_of(["true", "t", "yes", "y", "1", "是"]), is_one_of(["false", "f", "no", "n", "0", "否"])) {
        (false, false) => Err(Fault::Invalid),
        (truth, _) => Ok(truth),
    }
}

/// Days since 1970, if `text` is exactly `yyyy-MM-dd`.
#[inline]
pub fn iso_date(text: &[u8]) -> Option<i32> {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text else { return None };
    let digits = u64::from_le_bytes([y1, y2, y3, y4, m1, m2, d1, d2]) ^ 0x3030_3030_3030_3030;
    if (digits | digits.wrapping_add(0x0606_0606_0606_0606)) & 0xf0f0_f0f0_f0f0_f0f0 != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)).to_le_bytes();
    let year = i32::from(pairs[0]) * 100 + i32::from(pairs[2]);
    Some(NaiveDate::from_ymd_opt(year, pairs[4].into(), pairs[6].into())?.to_epoch_days())
}

/// A date that starts with its year, which no country reads differently: `2024-01-31`, `2024/1/31`, `2024.1.31`,
/// `2024年1月31日` or `20240131`. A time of day and an offset may follow.
pub fn moment(text: &str) -> Option<Moment> {
    let text = &mut text.trim();
    let (year, _) = take_number(text, 4, 4)?;
    let compact = text.starts_with(|next: char| next.is_ascii_digit());
    let least = if compact { 2 } else { 1 };
    let marks = [["-", "-", ""], ["/", "/", ""], [".", ".", ""], ["年", "月", "日"], ["", "", ""]];
    let marks = marks.iter().find(|marks| text.starts_with(marks[0]))?;
    *text = text.strip_prefix(marks[0])?;
    let (month, _) = take_number(text, least, 2)?;
    *text = text.strip_prefix(marks[1])?;
    let (day, _) = take_number(text, least, 2)?;
    *text = text.strip_prefix(marks[2])?;
    let date = NaiveDate::from_ymd_opt(year as i32, month, day)?;
    if text.is_empty() {
        return Some(Moment { local: date.into(), offset: None });
    }
    *text = text.strip_prefix([' ', 'T']).or(Some(*text).filter(|_| compact || !marks[2].is_empty()))?.trim_start();
    let time = time_of_day(text, compact)?;
    *text = text.trim_start();
    let offset = if text.is_empty() { None } else { Some(take_offset(text)?) };
    text.is_empty().then_some(Moment { local: date.and_time(time), offset })
}

fn time_of_day(text: &mut &str, compact: bool) -> Option<NaiveTime> {
    let (hour, _) = take_number(text, 1, 2)?;
    let part = |text: &mut &str| {
        let mut rest = text.strip_prefix(':').or(Some(*text).filter(|_| compact))?;
        let (number, _) = take_number(&mut rest, 2, 2)?;
        *text = rest;
        Some(number)
    };
    let (minute, second) = (part(text)?, part(text).unwrap_or(0));
    let mut nanos = 0;
    if let Some(fraction) = text.strip_prefix('.') {
        *text = fraction;
        let (number, digits) = take_number(text, 1, 9)?;
        nanos = number * 10u32.pow(9 - digits);
    }
    NaiveTime::from_hms_nano_opt(hour, minute, second, nanos)
}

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

const ONES: u64 = 0x0101_0101_0101_0101;

/// The high bit of each byte that is over 9.
#[inline(always)]
fn over_nine(bytes: u64) -> u64 {
    (bytes | ((bytes & (0x7f * ONES)) + 0x76 * ONES)) & (0x80 * ONES)
}

/// The number that eight digits spell, the first in the lowest byte.
#[inline(always)]
fn eight_digits(digits: u64) -> u64 {
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff
}

/// The digits of the `length` bytes that open `text` and their places after the point, if they are a plain number of
/// at most 16 bytes. It reads past `length`, to work on whole words: a loop would be mispredicted at each end.
#[inline(always)]
pub fn short_number(text: &[u8], length: usize) -> Option<(i64, usize)> {
    let sign = usize::from(*text.first()? == b'-');
    let (text, length) = (text[sign..].first_chunk::<16>()?, length.checked_sub(sign)?);
    // The `count` bytes from `start` as digits, after as many zeros as make eight.
    let word = |start: usize, count: usize| {
        text.get(start..)?.first_chunk().map(|bytes| (u64::from_le_bytes(*bytes) ^ (0x30 * ONES)) << (64 - 8 * count))
    };
    let (high, mut low) = match length {
        1..=8 => (0, word(0, length)?),
        9..=16 => (word(0, length - 8)?, word(length - 8, 8)?),
        _ => return None,
    };
    let (others, mut places, mut unit) = (over_nine(low), 0, 100_000_000);
    if others != 0 {
        let at = others.trailing_zeros() - 7;
        if !others.is_power_of_two() || (low >> at) as u8 != b'.' ^ 0x30 || length == 1 {
            return None;
        }
        let before = (1 << at) - 1;
        (low, places, unit) = ((low & before) << 8 | low & !(before << 8 | 0xff), 7 - at as usize / 8, 10_000_000);
    }
    let value = match high {
        0 => eight_digits(low),
        _ if over_nine(high) == 0 => eight_digits(high) * unit + eight_digits(low),
        _ => return None,
    } as i64;
    Some((if sign == 1 { -value } else { value }, places))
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

/// The number in `text`, times ten to the `scale`. With `round`, further digits round half away from zero.
pub fn scaled(text: &[u8], scale: u8, round: bool) -> Result<i128, Fault> {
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
#[inline(always)]
pub fn iso_date(text: &[u8]) -> Option<i32> {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text else { return None };
    let digits = u64::from_le_bytes([y1, y2, y3, y4, m1, m2, d1, d2]) ^ (0x30 * ONES);
    if over_nine(digits) != 0 {
        return None;
    }
    let [century, _, year, _, month, _, day, _] = (digits * 10 + (digits >> 8)).to_le_bytes().map(u32::from);
    let year = century * 100 + year;
    // Only the end of February needs the calendar. Otherwise count from March, so that a leap day comes last.
    if day.wrapping_sub(1) >= *[31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31].get(month.wrapping_sub(1) as usize)? {
        return Some(NaiveDate::from_ymd_opt(year as i32, month, day)?.to_epoch_days());
    }
    let (years, months) = (year + 400 - u32::from(month < 3), (month + 9) % 12);
    let days = 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day;
    const DAYS_TO_1970: i32 = 865_566;
    Some(days as i32 - DAYS_TO_1970)
}

/// Microseconds since 1970, if `text` is exactly `yyyy-MM-dd HH:mm:ss` with up to six places.
#[inline(always)]
pub fn iso_timestamp(text: &[u8]) -> Option<i64> {
    let (date, &[b' ' | b'T', h1, h2, b':', m1, m2, b':', s1, s2, ref fraction @ ..]) = text.split_at_checked(10)?
    else {
        return None;
    };
    let number = |digits: &[u8]| {
        digits.iter().try_fold(0, |number, digit| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0')))
    };
    let micros = match fraction {
        [] => 0,
        [b'.', digits @ ..] if (1..=6).contains(&digits.len()) => {
            number(digits)? * POWERS_OF_TEN[6 - digits.len()] as i64
        }
        _ => return None,
    };
    let (hour, minute, second) = (number(&[h1, h2])?, number(&[m1, m2])?, number(&[s1, s2])?);
    let seconds = i64::from(iso_date(date)?) * 86_400 + hour * 3600 + minute * 60 + second;
    (hour < 24 && minute < 60 && second < 60).then_some(seconds * 1_000_000 + micros)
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

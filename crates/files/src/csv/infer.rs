//! Guessing a field's type from its text. A guess never changes a value: what a type would bend stays text.

use arrow::datatypes::DataType;
use chrono_tz::Tz;
use samovar_model::date_mask::DateMask;
use samovar_model::{Problem, Result};
use samovar_step::convert::number_mask::NumberMask;
use samovar_step::convert::{Cells, Conversion, Fault, Rules, parse};
use samovar_step::types::{self, MAX_DIGITS};

use crate::codes;

/// An integer this long is an identifier, such as a Chinese ID card's number.
const ID_DIGITS: usize = 18;

/// The digits that a double always keeps, and the most that its shortest spelling has.
const DOUBLE_DIGITS: std::ops::RangeInclusive<usize> = 15..=17;

const POINT_MASK: &str = "#,##0.##";
const COMMA_MASK: &str = "#.##0,##";

const DATE_MASKS: [&str; 13] = [
    "d/M/yyyy",
    "M/d/yyyy",
    "d-M-yyyy",
    "M-d-yyyy",
    "d.M.yyyy",
    "d-MMM-yyyy",
    "d MMM yyyy",
    "MMM d, yyyy",
    "d/M/yy",
    "M/d/yy",
    "yy/MM/dd",
    "d-MMM-yy",
    "dd.MM.yy",
];
const TIME_MASKS: [&str; 5] = ["", " H:mm", " H:mm:ss", " h:mm a", " h:mm:ss a"];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Guess {
    Blank,
    Boolean,
    /// The digits before and after the point.
    Exact(usize, usize),
    Floating,
    /// Digits that a number would change: `007`, `+8610`, or too many.
    Digits,
    Date,
    Timestamp,
    Instant,
    Text,
}

impl Guess {
    pub fn of(cell: &[u8]) -> Self {
        let cell = cell.trim_ascii();
        let is = |words: &[&str]| words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(cell));
        if let Some(number) = parse::spelling(cell) {
            return Self::of_number(cell, &number);
        }
        match std::str::from_utf8(cell).ok().and_then(parse::moment) {
            _ if cell.is_empty() => Self::Blank,
            _ if is(&["true", "false"]) => Self::Boolean,
            _ if [&b"NaN"[..], b"Infinity", b"-Infinity", b"inf", b"-inf"].contains(&cell) => Self::Floating,
            // Nanoseconds would not fit.
            Some(moment) if moment.local.and_utc().timestamp_subsec_nanos() % 1000 != 0 => Self::Digits,
            Some(moment) if moment.offset.is_some() => Self::Instant,
            Some(_) if cell.contains(&b':') => Self::Timestamp,
            Some(_) if !cell[..8.min(cell.len())].iter().all(u8::is_ascii_digit) => Self::Date,
            _ => Self::Text,
        }
    }

    fn of_number(cell: &[u8], number: &parse::Spelling) -> Self {
        let (whole, places) = (number.whole.len(), number.fraction.len());
        let significant = number.whole.iter().chain(number.fraction).skip_while(|digit| **digit == b'0').count();
        // A program that prints a double gives the shortest text that reads back as it.
        let is_printed_double = || {
            places > 10
                && DOUBLE_DIGITS.contains(&significant)
                && parse::double(cell).is_ok_and(|value| value.to_string().as_bytes() == cell)
        };
        match number.exponent {
            _ if whole > 1 && number.whole[0] == b'0' => Self::Digits,
            // `12E345` is a code; a number in that form has one digit before its point.
            Some(_)
                if whole > 1 && places == 0 || significant > *DOUBLE_DIGITS.end() || parse::double(cell).is_err() =>
            {
                Self::Digits
            }
            Some(_) => Self::Floating,
            None if places == 0 && (whole >= ID_DIGITS || cell[0] == b'+') => Self::Digits,
            None if is_printed_double() => Self::Floating,
            None => Self::Exact(whole, places),
        }
    }

    /// The guess that holds the values of both.
    pub fn or(self, other: Self) -> Self {
        match if self <= other { (self, other) } else { (other, self) } {
            (Self::Exact(whole1, places1), Self::Exact(whole2, places2)) => {
                Self::Exact(whole1.max(whole2), places1.max(places2))
            }
            (Self::Exact(..) | Self::Floating, wider @ (Self::Floating | Self::Digits)) => wider,
            (Self::Date | Self::Timestamp, wider @ (Self::Timestamp | Self::Instant)) => wider,
            (Self::Blank, wider) => wider,
            (same, other) if same == other => same,
            _ => Self::Text,
        }
    }

    /// With room for larger numbers than were seen.
    pub fn data_type(self) -> DataType {
        match self {
            Self::Boolean => DataType::Boolean,
            Self::Exact(..ID_DIGITS, 0) => DataType::Int64,
            Self::Exact(whole, places) if whole + places <= 15 => DataType::Decimal128(18, places as i8),
            Self::Exact(whole, places) if whole + places <= MAX_DIGITS.into() => {
                DataType::Decimal128(MAX_DIGITS, places as i8)
            }
            Self::Floating => DataType::Float64,
            Self::Date => DataType::Date32,
            Self::Timestamp => types::TIMESTAMP,
            Self::Instant => types::instant(),
            _ => DataType::Utf8,
        }
    }
}

/// The rows whose cells may parse as numbers and yet be changed by that.
fn suspects(cells: &Cells, is_double: bool) -> Vec<usize> {
    let mut rows = Vec::new();
    for (row, [start, end]) in cells.spans.iter().enumerate() {
        if is_suspect(&cells.text[*start as usize..], (end - start) as usize, is_double) {
            rows.push(row);
        }
    }
    rows
}

/// `text` runs from the cell to the padding after the last. Nearly free of branches, since every cell is asked.
#[inline(always)]
fn is_suspect(text: &[u8], length: usize, is_double: bool) -> bool {
    let Some(&[first, second, third]) = text.first_chunk() else { return true };
    let (lead, next) = if first == b'-' { (second, third) } else { (first, second) };
    let has_prefix = ((lead == b'0') & next.is_ascii_digit()) | (first == b'+') | (first == b' ');
    if is_double {
        let digits = || {
            text[..length]
                .iter()
                .take_while(|byte| **byte < b'A')
                .skip_while(|byte| **byte < b'1')
                .filter(|byte| **byte >= b'0')
                .count()
        };
        return has_prefix
            || (length > *DOUBLE_DIGITS.start()
                && (!text[..length].contains(&b'.') || digits() > *DOUBLE_DIGITS.end()));
    }
    // The letter of an exponent is among the last bytes, and only letters have this bit.
    let end = text[length.saturating_sub(8)..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
    let has_letter = (end & 0x4040_4040_4040_4040).unbounded_shl(64 - 8 * length.min(8) as u32) != 0;
    (length >= ID_DIGITS) | has_prefix | has_letter
}

/// What is known of an inferred field.
#[derive(Clone)]
pub struct Inferred {
    pub guess: Guess,
    pub mask: Option<String>,
}

impl Inferred {
    /// `decimal_comma` says whether the file is of the kind that may have them.
    pub fn from_sample(cells: &[String], decimal_comma: bool) -> Result<Self> {
        let mut guess = cells.iter().fold(Guess::Blank, |guess, cell| {
            if guess == Guess::Text { guess } else { guess.or(Guess::of(cell.as_bytes())) }
        });
        let filled: Vec<_> = cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty()).collect();
        if guess == Guess::Floating && filled.iter().any(|cell| bends_as_double(cell.as_bytes())) {
            guess = Guess::Digits;
        }
        let masked = if guess == Guess::Text {
            masked_dates(&filled)?.map_or_else(|| masked_numbers(&filled, decimal_comma), |dates| Ok(Some(dates)))?
        } else {
            None
        };
        Ok(masked.unwrap_or_else(|| Self {
            guess: if guess == Guess::Text { but_for_strays(&filled) } else { guess },
            mask: None,
        }))
    }

    pub fn has_decimal_comma(&self) -> bool {
        self.mask.as_deref() == Some(COMMA_MASK)
    }

    /// Beside a field with decimal commas, `1.234` is over a thousand.
    pub fn beside_decimal_commas(self, cells: &[String]) -> Self {
        let filled: Vec<_> = cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty()).collect();
        if matches!(self.guess, Guess::Exact(..)) { under_mask(&filled, COMMA_MASK).unwrap_or(self) } else { self }
    }

    pub fn conversion(&self, to: DataType, zone: Tz) -> Result<Conversion> {
        let mask = self.mask.as_deref().filter(|_| to != DataType::Utf8);
        Conversion::new(to, Rules::Exact, zone).with_mask(mask)
    }

    /// The type that a field needs for all its `cells`, if not `current`, and the last row that asks for it.
    pub fn widest(&self, current: &DataType, faults: &[(usize, Fault)], cells: &Cells) -> Option<(usize, DataType)> {
        let suspects = if current.is_numeric() { suspects(cells, *current == DataType::Float64) } else { Vec::new() };
        faults.iter().map(|(row, _)| *row).chain(suspects).fold(None, |wider: Option<(_, _)>, row| {
            let so_far = wider.as_ref().map_or(current, |(_, wider)| wider);
            let found =
                cells.get(row).filter(|_| *so_far != DataType::Utf8).and_then(|cell| self.widened(so_far, cell));
            found.map(|found| (row, found)).or(wider)
        })
    }

    /// The type that a field now of type `current` needs for `cell` too. Text among numbers needs none: it is a bad row.
    fn widened(&self, current: &DataType, cell: &[u8]) -> Option<DataType> {
        let found = match self.mask.as_deref() {
            Some(mask) => Guess::of(NumberMask::new(mask).ok()?.plain(std::str::from_utf8(cell).ok()?)?.as_bytes()),
            None => Guess::of(cell),
        };
        let so_far = match *current {
            DataType::Decimal128(precision, places) => {
                Guess::Exact(if precision > 18 { 16usize.saturating_sub(places as usize) } else { 1 }, places as usize)
            }
            DataType::Float64 if bends_as_double(cell) => return Some(DataType::Utf8),
            DataType::Float64 => Guess::Floating,
            DataType::Timestamp(_, None) => self.guess.or(Guess::Timestamp),
            DataType::Timestamp(_, Some(_)) => Guess::Instant,
            _ => self.guess,
        };
        Some(so_far.or(found))
            .filter(|wider| *wider != Guess::Text)
            .map(Guess::data_type)
            .filter(|wider| wider != current)
    }
}

/// The guess for a field of numbers or dates with a few words among them, such as `n/a` or a line of totals. Those
/// are bad rows wherever in the file they stand.
fn but_for_strays(cells: &[&str]) -> Guess {
    let mut strays = 0;
    let mut guess = Guess::Blank;
    for found in cells.iter().map(|cell| Guess::of(cell.as_bytes())) {
        match found {
            Guess::Text if strays >= (cells.len() / 20).max(1) => return Guess::Text,
            Guess::Text => strays += 1,
            _ => guess = guess.or(found),
        }
    }
    if cells.len() > 2 * strays { guess } else { Guess::Text }
}

fn bends_as_double(cell: &[u8]) -> bool {
    let Guess::Exact(whole, places) = Guess::of(cell) else { return false };
    let through_double =
        || parse::scaled(format!("{:e}", parse::double(cell).ok()?).as_bytes(), places.min(38) as u8, false).ok();
    whole + places > *DOUBLE_DIGITS.start() && through_double() != parse::scaled(cell, places.min(38) as u8, false).ok()
}

fn ambiguous(first: &str, second: &str, value: &str) -> samovar_model::Problems {
    Problem::new(codes::AMBIGUOUS_VALUES).arg("first", first).arg("second", second).value(value).into()
}

fn masked_dates(cells: &[&str]) -> Result<Option<Inferred>> {
    if !cells.first().is_some_and(|cell| cell.len() <= 32 && cell.bytes().filter(u8::is_ascii_digit).count() >= 3) {
        return Ok(None);
    }
    let masks = DATE_MASKS.iter().flat_map(|date| TIME_MASKS.map(|time| format!("{date}{time}")));
    let fits =
        |mask: &String| DateMask::new(mask).is_ok_and(|mask| cells.iter().all(|cell| mask.parse(cell).is_some()));
    match masks.filter(fits).collect::<Vec<_>>().as_slice() {
        [] => Ok(None),
        [mask] if !mask.contains("yyyy") => Err(ambiguous("19yy", &format!("20yy ({mask})"), cells[0])),
        [mask] => Ok(Some(Inferred {
            guess: if mask.contains(':') { Guess::Timestamp } else { Guess::Date },
            mask: Some(mask.clone()),
        })),
        [first, second, ..] => Err(ambiguous(first, second, cells[0])),
    }
}

fn under_mask(cells: &[&str], mask: &str) -> Option<Inferred> {
    let parsed = NumberMask::new(mask).ok()?;
    let guess =
        cells.iter().try_fold(Guess::Blank, |guess, cell| Some(guess.or(Guess::of(parsed.plain(cell)?.as_bytes()))))?;
    matches!(guess, Guess::Exact(..)).then(|| Inferred { guess, mask: Some(mask.to_owned()) })
}

fn masked_numbers(cells: &[&str], decimal_comma: bool) -> Result<Option<Inferred>> {
    let has_both = cells.iter().any(|cell| cell.contains(['.', '\u{a0}', '\u{202f}']) && cell.contains(','));
    let example = cells.iter().find(|cell| cell.contains(',')).unwrap_or(&"");
    match (under_mask(cells, POINT_MASK), under_mask(cells, COMMA_MASK)) {
        (Some(point), None) if cells.iter().any(|cell| cell.contains('.')) => Ok(Some(point)),
        (None, Some(comma)) if has_both || (decimal_comma && example.contains(',')) => Ok(Some(comma)),
        (Some(_), Some(_)) => Err(ambiguous(POINT_MASK, COMMA_MASK, example)),
        // `101,102,103` and `1,2` may as well be lists, and as text they lose nothing.
        _ => Ok(None),
    }
}

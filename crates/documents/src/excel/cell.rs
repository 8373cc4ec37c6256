//! A cell's own value, the type that fits it, and its text for a field of some type.

use std::borrow::Cow;

use arrow::datatypes::DataType;
use calamine::Data;
use chrono::{NaiveDateTime, NaiveTime};
use chrono_tz::Tz;
use samovar_model::Result;
use samovar_model::date_mask::{DateMask, offset_at};
use samovar_step::convert::number_mask::NumberMask;
use samovar_step::convert::parse;
use samovar_step::types::{self, Cast};

/// A spreadsheet shows and keeps 15 digits.
const WHOLE_LIMIT: f64 = 1e15;

pub enum Cell {
    Blank,
    Text(String),
    Number(f64),
    Boolean(bool),
    Time(NaiveDateTime),
    /// Such as `#DIV/0!`.
    Error(String),
}

impl From<Data> for Cell {
    fn from(data: Data) -> Self {
        match data {
            Data::Empty => Self::Blank,
            Data::String(text) => Self::Text(text),
            Data::Int(number) => Self::Number(number as f64),
            Data::Float(number) => Self::Number(number),
            Data::Bool(value) => Self::Boolean(value),
            Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
                let (sign, seconds) = (if time.as_f64() < 0.0 { "-" } else { "" }, time.as_f64().abs() * 86_400.0);
                let seconds = seconds.round() as u64;
                Self::Text(format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60))
            }
            Data::DateTime(time) => time.as_datetime().map_or(Self::Number(time.as_f64()), Self::Time),
            Data::DateTimeIso(text) => parse::moment(&text).map_or(Self::Text(text), |moment| Self::Time(moment.local)),
            Data::DurationIso(text) => Self::Text(text.replace("PT", "").replace(['H', 'M'], ":").replace('S', "")),
            Data::Error(error) => Self::Error(error.to_string()),
        }
    }
}

impl Cell {
    pub fn is_filled(&self) -> bool {
        match self {
            Self::Blank => false,
            Self::Text(text) => !text.trim().is_empty(),
            _ => true,
        }
    }

    fn data_type(&self) -> Option<DataType> {
        match self {
            Self::Number(number) if number.fract() == 0.0 && number.abs() < WHOLE_LIMIT => Some(DataType::Int64),
            Self::Number(_) => Some(DataType::Float64),
            Self::Boolean(_) => Some(DataType::Boolean),
            Self::Time(time) if time.time() == NaiveTime::MIN => Some(DataType::Date32),
            Self::Time(_) => Some(types::TIMESTAMP),
            Self::Text(_) if self.is_filled() => Some(DataType::Utf8),
            Self::Text(_) | Self::Blank | Self::Error(_) => None,
        }
    }

    /// `is_double` keeps the digits that a spreadsheet does not show, such as the last of 0.1 + 0.2.
    pub fn plain(&self, is_double: bool) -> Option<Cow<'_, str>> {
        Some(match self {
            Self::Blank => return None,
            Self::Text(text) | Self::Error(text) => text.into(),
            Self::Number(number) if number.abs() >= WHOLE_LIMIT => format!("{number:e}").into(),
            Self::Number(number) if is_double || number.fract() == 0.0 => number.to_string().into(),
            Self::Number(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string().into(),
            Self::Boolean(value) => value.to_string().into(),
            Self::Time(time) if time.time() == NaiveTime::MIN => time.date().to_string().into(),
            Self::Time(time) => time.to_string().into(),
        })
    }
}

/// The type that also holds fractions, or times of day.
pub fn wider(kind: &DataType) -> Option<DataType> {
    match kind {
        DataType::Int64 => Some(DataType::Float64),
        DataType::Date32 => Some(types::TIMESTAMP),
        _ => None,
    }
}

/// The type that holds all of `cells`. Text holds any mixture.
pub fn common_type<'a>(cells: impl Iterator<Item = &'a Cell>) -> DataType {
    let common = |left: DataType, right: DataType| match (wider(&left), wider(&right)) {
        (_, wider) if left == right || wider.as_ref() == Some(&left) => left,
        (Some(wider), _) if wider == right => right,
        _ => DataType::Utf8,
    };
    cells.filter_map(Cell::data_type).reduce(common).unwrap_or(DataType::Utf8)
}

/// The first text of a column that has mostly numbers or dates, be they in cells of their own kind or spelled out.
pub fn text_among_figures<'a>(cells: impl Iterator<Item = &'a Cell> + Clone) -> Option<&'a str> {
    let is_figure = |cell: &&Cell| match cell {
        Cell::Text(text) => {
            text.contains(char::is_numeric) && !text.contains(char::is_alphabetic) && !text.contains(':')
        }
        other => matches!(other, Cell::Number(_) | Cell::Time(_)),
    };
    let mut filled = cells.filter(|cell| cell.is_filled());
    let is_mostly = filled.clone().filter(is_figure).count() * 2 > filled.clone().count();
    filled.find_map(|cell| if let (Cell::Text(text), true) = (cell, is_mostly) { Some(text.as_str()) } else { None })
}

/// How a field's cells become the text that its type is read from. A mask describes the side that is text: the cell's
/// for a date or a number, and else the field's.
pub struct Spelling {
    to: DataType,
    numbers: Option<NumberMask>,
    times: Option<DateMask>,
    zone: Tz,
}

impl Spelling {
    pub fn new(cast: &Cast, time_mask: Option<&str>, zone: Tz) -> Result<Self> {
        let to = cast.to.0.clone();
        let is_of_numbers =
            |mask: &&str| !types::is_time(&to) && mask.contains(['#', '0']) && !mask.contains(['y', 'H']);
        let mask = cast.mask.as_deref();
        let times = mask.filter(|mask| !is_of_numbers(mask)).or(time_mask.filter(|_| to == DataType::Utf8));
        let numbers = mask.filter(is_of_numbers).map(NumberMask::new).transpose()?;
        Ok(Self { numbers, times: times.map(DateMask::new).transpose()?, to, zone })
    }

    /// What a mask does not fit stays as it is.
    pub fn text<'a>(&self, cell: &'a Cell) -> Option<Cow<'a, str>> {
        let (plain, mut masked) = (cell.plain(self.to == DataType::Float64)?, String::new());
        let masked = match (cell, &self.numbers, &self.times, self.to == DataType::Utf8) {
            (Cell::Number(_), Some(mask), _, true) => mask.write(&plain, &mut masked).ok().map(|()| masked),
            (Cell::Time(time), _, Some(mask), true) => {
                mask.write(*time, || offset_at(*time, self.zone), &mut masked);
                Some(masked)
            }
            // Read without its mask, `1.5` could pass for a number where the point is a comma.
            (Cell::Text(text), Some(mask), _, false) if cell.is_filled() => {
                Some(mask.plain(text).unwrap_or_else(|| format!("'{text}'")))
            }
            (Cell::Text(_) | Cell::Number(_), _, Some(mask), false) => mask.parse(plain.trim()).map(|moment| {
                let offset = moment.offset.and_then(chrono::FixedOffset::east_opt);
                format!("{}{}", moment.local, offset.map(|offset| offset.to_string()).unwrap_or_default())
            }),
            _ => None,
        };
        Some(masked.map_or(plain, Cow::Owned))
    }
}

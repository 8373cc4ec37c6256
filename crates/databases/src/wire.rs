//! Cells as servers send them, and columns from those. Every form can be spelled as text, which is how any declared
//! type is reached and how a bad value is shown; a column's own type is read from the bytes directly.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use arrow::array::{ArrowPrimitiveType, BinaryArray, PrimitiveArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
    TimestampMicrosecondType,
};
use chrono::NaiveDate;
use samovar_step::convert::parse::POWERS_OF_TEN;
use samovar_step::convert::{Cells, Conversion, Converted, times, without};

use crate::drivers::Deliver;

/// Rows are handed on at this size at the latest.
pub const FULL_BYTES: usize = 1 << 20;

const NULL: [u32; 2] = [u32::MAX; 2];

/// PostgreSQL counts from 2000-01-01.
pub const DAYS_TO_2000: i32 = 10_957;

#[derive(Default)]
pub struct Raw {
    pub bytes: Vec<u8>,
    /// Where each cell stands in `bytes`, row after row.
    spans: Vec<[u32; 2]>,
    pub rows: usize,
}

impl Raw {
    #[inline]
    pub fn push(&mut self, cell: Option<&[u8]>) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(cell.unwrap_or_default());
        self.mark(cell.map(|_| start..self.bytes.len()));
    }

    /// Adds a cell that is among the bytes already.
    #[inline]
    pub fn mark(&mut self, cell: Option<std::ops::Range<usize>>) {
        self.spans.push(cell.map_or(NULL, |cell| [cell.start as u32, cell.end as u32]));
    }

    /// Hands the rows on once there are `limit` of them. False when no more are wanted.
    pub fn end_row(&mut self, limit: usize, deliver: Deliver) -> bool {
        self.rows += 1;
        if self.rows < limit && self.bytes.len() < FULL_BYTES {
            return true;
        }
        let room = Self {
            bytes: Vec::with_capacity(self.bytes.len() * 9 / 8),
            spans: Vec::with_capacity(self.spans.len()),
            rows: 0,
        };
        deliver(std::mem::replace(self, room).into())
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Option<&[u8]>> {
        let width = self.spans.len() / self.rows;
        let cell = |span: &[u32; 2]| (*span != NULL).then(|| &self.bytes[span[0] as usize..span[1] as usize]);
        self.spans[row * width..][..width].iter().map(cell)
    }

    pub fn add_row<'a>(&mut self, cells: impl Iterator<Item = Option<&'a [u8]>>) {
        cells.for_each(|cell| self.push(cell));
        self.rows += 1;
    }

    pub fn column(&self, index: usize) -> Cells<'_> {
        let mut spans: Vec<_> = self.spans.iter().skip(index).step_by(self.spans.len() / self.rows).copied().collect();
        let nulls =
            without(spans.len(), spans.iter().enumerate().filter(|(_, span)| **span == NULL).map(|(row, _)| row));
        spans.iter_mut().filter(|span| **span == NULL).for_each(|span| *span = [0, 0]);
        Cells { text: &self.bytes, spans, nulls: nulls.map(NullBuffer::new) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
    /// Text, or the bytes of a binary value.
    Text,
    /// Text that the server must be asked to make of another type.
    Cast,
    Integer {
        big_endian: bool,
        signed: bool,
    },
    Floating {
        big_endian: bool,
    },
    PgNumeric,
    PgDate,
    /// In UTC if it is an instant.
    PgTimestamp {
        is_instant: bool,
    },
    /// A date and perhaps a time; an instant's is this many seconds ahead of UTC.
    MyDateTime {
        offset: Option<i32>,
    },
    MyTime,
}

#[inline(always)]
fn integer(cell: &[u8], big_endian: bool, signed: bool) -> Option<i128> {
    let bits = match *cell {
        [a] => u64::from(a),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => u64::from_le_bytes(std::array::from_fn(|index| cell.get(index).copied().unwrap_or(0))),
    };
    let unused = 64u32.checked_sub(8 * cell.len() as u32).filter(|unused| *unused < 64)?;
    let high = if big_endian { bits.swap_bytes() } else { bits << unused };
    Some(if signed { (high as i64 >> unused).into() } else { (high >> unused).into() })
}

fn floating(cell: &[u8], big_endian: bool) -> Option<f64> {
    let bits = integer(cell, big_endian, false)?;
    Some(if cell.len() == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) })
}

/// A `numeric`: its sign word, its places, the power of 10,000 of its first digit, and its digits in that base.
fn pg_numeric(cell: &[u8]) -> Option<(u16, usize, i32, impl ExactSizeIterator<Item = u16>)> {
    let ([_, weight, sign, places], digits) = cell.as_chunks::<2>().0.split_first_chunk()?;
    let digits = digits.iter().map(|digit| u16::from_be_bytes(*digit));
    Some((u16::from_be_bytes(*sign), u16::from_be_bytes(*places).into(), i16::from_be_bytes(*weight).into(), digits))
}

/// The year, month, day, hour, minute, second and microsecond. The server leaves out those that end in zeros.
fn my_date_time(cell: &[u8]) -> [u32; 7] {
    let byte = |index: usize| u32::from(cell.get(index).copied().unwrap_or(0));
    [byte(1) | byte(2) << 8, byte(3), byte(4), byte(5), byte(6), byte(7), byte(8) | byte(9) << 8 | byte(10) << 16]
}

impl Wire {
    #[inline(always)]
    fn exact(self, cell: &[u8], scale: i32) -> Option<i128> {
        match self {
            Self::Integer { big_endian, signed } => integer(cell, big_endian, signed).filter(|_| scale == 0),
            Self::PgNumeric => {
                let (sign, _, weight, digits) =
                    pg_numeric(cell).filter(|(sign, _, _, digits)| *sign <= 0x4000 && digits.len() <= 4)?;
                let power = 4 * (weight + 1 - digits.len() as i32) + scale;
                let value =
                    digits.fold(0, |value, digit| value * 10_000 + i64::from(digit)) * if sign == 0 { 1 } else { -1 };
                let unit = *POWERS_OF_TEN[..=18].get(power.unsigned_abs() as usize)? as i64;
                if power >= 0 {
                    Some(i128::from(value) * i128::from(unit))
                } else {
                    (value % unit == 0).then(|| (value / unit).into())
                }
            }
            _ => None,
        }
    }

    /// Microseconds since 1970, and whether they are an instant's.
    #[inline(always)]
    fn time(self, cell: &[u8]) -> Option<(i64, bool)> {
        let since_2000 = |micros: i64| {
            micros.checked_add(i64::from(DAYS_TO_2000) * times::DAY).filter(|micros| micros.unsigned_abs() < 1 << 62)
        };
        match self {
            Self::PgDate => Some((since_2000((integer(cell, true, true)? as i64).checked_mul(times::DAY)?)?, false)),
            Self::PgTimestamp { is_instant } => Some((since_2000(integer(cell, true, true)? as i64)?, is_instant)),
            Self::MyDateTime { offset } => {
                let [year, month, day, hour, minute, second, micros] = my_date_time(cell);
                let days = i64::from(NaiveDate::from_ymd_opt(year as i32, month, day)?.to_epoch_days());
                let seconds = i64::from(hour * 3600 + minute * 60 + second) - i64::from(offset.unwrap_or(0));
                Some((days * times::DAY + seconds * times::SECOND + i64::from(micros), offset.is_some()))
            }
            _ => None,
        }
    }

    pub fn spelled(self, cell: &[u8]) -> Cow<'_, [u8]> {
        let text = match self {
            Self::Text | Self::Cast => return cell.into(),
            Self::Integer { big_endian, signed } => integer(cell, big_endian, signed).map(|value| value.to_string()),
            Self::Floating { big_endian } => floating(cell, big_endian)
                .map(|value| if cell.len() == 4 { format!("{:?}", value as f32) } else { format!("{value:?}") }),
            Self::PgNumeric => spell_numeric(cell),
            Self::MyTime => Some(spell_time(cell)),
            _ => {
                Some(match self.time(cell).and_then(|(micros, is_instant)| Some((times::civil(micros)?, is_instant))) {
                    Some((time, _)) if self == Self::PgDate => time.date().to_string(),
                    Some((time, is_instant)) => format!("{time}{}", if is_instant { "Z" } else { "" }),
                    // MySQL allows zeros for a month or a day.
                    None if matches!(self, Self::MyDateTime { .. }) => {
                        let [year, month, day, hour, minute, second, _] = my_date_time(cell);
                        format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
                    }
                    None => if cell.first().is_some_and(|first| *first >= 0x80) { "-infinity" } else { "infinity" }
                        .to_owned(),
                })
            }
        };
        text.unwrap_or_else(|| cell.escape_ascii().to_string()).into_bytes().into()
    }

    /// `is_date` says that a MySQL value has no time of day to spell.
    pub fn decode(self, cells: &Cells, conversion: &Conversion, is_date: bool) -> Converted {
        let (to, whole) = (&conversion.to, |cell: &[u8]| self.exact(cell, 0));
        let direct = match (self, to) {
            (Self::Text | Self::Cast, _) => Some(conversion.parse(cells)),
            (_, DataType::Int8) => each::<Int8Type>(cells, to, |cell| whole(cell)?.try_into().ok()),
            (_, DataType::Int16) => each::<Int16Type>(cells, to, |cell| whole(cell)?.try_into().ok()),
            (_, DataType::Int32) => each::<Int32Type>(cells, to, |cell| whole(cell)?.try_into().ok()),
            (_, DataType::Int64) => each::<Int64Type>(cells, to, |cell| whole(cell)?.try_into().ok()),
            (_, &DataType::Decimal128(precision, scale)) => each::<Decimal128Type>(cells, to, |cell| {
                self.exact(cell, scale.into()).filter(|value| value.abs() < POWERS_OF_TEN[usize::from(precision)])
            }),
            (Self::Floating { big_endian }, DataType::Float64) => {
                each::<Float64Type>(cells, to, |cell| floating(cell, big_endian))
            }
            (Self::Floating { big_endian }, DataType::Float32) => each::<Float32Type>(cells, to, |cell| {
                floating(cell, big_endian).filter(|_| cell.len() == 4).map(|value| value as f32)
            }),
            (_, DataType::Date32) => each::<Date32Type>(cells, to, |cell| {
                self.time(cell)
                    .filter(|(micros, is_instant)| !is_instant && micros % times::DAY == 0)
                    .map(|(micros, _)| (micros / times::DAY) as i32)
            }),
            (_, DataType::Timestamp(_, zone)) => each::<TimestampMicrosecondType>(cells, to, |cell| {
                self.time(cell).filter(|(_, is_instant)| *is_instant == zone.is_some()).map(|(micros, _)| micros)
            }),
            _ => None,
        };
        direct.unwrap_or_else(|| {
            let spelled = (0..cells.spans.len()).map(|row| cells.get(row).map(|cell| self.spelled(cell)));
            let spelled = spelled.map(|cell| {
                cell.map(|cell| {
                    cell[..cell.strip_suffix(b" 00:00:00").filter(|_| is_date).unwrap_or(&cell).len()].to_vec()
                })
            });
            conversion.parse(&Cells::of(&spelled.collect::<BinaryArray>()))
        })
    }
}

/// The column, unless some cell needs the way through text.
fn each<T: ArrowPrimitiveType>(
    cells: &Cells,
    to: &DataType,
    value: impl Fn(&[u8]) -> Option<T::Native>,
) -> Option<Converted> {
    let mut values = vec![T::Native::default(); cells.spans.len()];
    for (row, slot) in values.iter_mut().enumerate() {
        if let Some(cell) = cells.get(row) {
            *slot = value(cell)?;
        }
    }
    let array = PrimitiveArray::<T>::new(values.into(), cells.nulls.clone()).with_data_type(to.clone());
    Some(Converted { array: Arc::new(array), faults: Vec::new() })
}

fn spell_numeric(cell: &[u8]) -> Option<String> {
    let (sign, places, weight, digits) = pg_numeric(cell)?;
    let digits: Vec<_> = digits.collect();
    let group = |power: i32| {
        format!("{:04}", usize::try_from(weight - power).ok().and_then(|index| digits.get(index)).unwrap_or(&0))
    };
    let whole: String = (0..=weight.max(0)).rev().map(group).collect();
    let fraction: String = (1..=places.div_ceil(4) as i32).map(|power| group(-power)).collect();
    let whole = &whole[whole.find(|digit| digit != '0').unwrap_or(whole.len() - 1)..];
    Some(match sign {
        0xc000 => "NaN".to_owned(),
        0xd000 => "Infinity".to_owned(),
        0xf000 => "-Infinity".to_owned(),
        _ => format!(
            "{}{whole}{}{}",
            if sign == 0 { "" } else { "-" },
            if places == 0 { "" } else { "." },
            &fraction[..places]
        ),
    })
}

/// MySQL's `time` is a span of up to 838 hours either way.
fn spell_time(cell: &[u8]) -> String {
    let byte = |index: usize| u32::from(cell.get(index).copied().unwrap_or(0));
    let mut text =
        format!("{}{:02}:{:02}:{:02}", if byte(1) == 1 { "-" } else { "" }, 24 * byte(2) + byte(6), byte(7), byte(8));
    let micros = byte(9) | byte(10) << 8 | byte(11) << 16;
    if micros > 0 {
        let _ = write!(text, ".{micros:06}");
    }
    text
}

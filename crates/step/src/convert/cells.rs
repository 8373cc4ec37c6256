//! A column from cells of text. File readers and casts share this, so a value reads the same everywhere.

use std::sync::Arc;

use arrow::array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, BooleanArray, NullBufferBuilder, PrimitiveArray, StringArray,
};
use arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
    TimestampMicrosecondType,
};
use chrono::Timelike;
use samovar_model::date_mask::Moment;

use super::parse::{self, POWERS_OF_TEN};
use super::{Conversion, Converted, Fault, Mask, Rules, times};

type Faults = Vec<(usize, Fault)>;

impl Conversion {
    /// `None` is NULL. By the exact rules so is a blank cell, in every type but text and binary.
    pub fn parse<'a>(&self, cells: impl ExactSizeIterator<Item = Option<&'a [u8]>>) -> Converted {
        let Some((_, Mask::Number(mask))) = &self.mask else { return self.parse_plain(cells) };
        let unmask = |cell: &[u8]| match std::str::from_utf8(cell) {
            Ok(text) if text.trim().is_empty() => String::new(),
            text => text.ok().and_then(|text| mask.plain(text)).unwrap_or_else(|| "?".to_owned()),
        };
        self.parse_owned(&cells.map(|cell| cell.map(unmask)).collect::<Vec<_>>())
    }

    fn parse_owned(&self, cells: &[Option<String>]) -> Converted {
        self.parse_plain(cells.iter().map(|cell| cell.as_deref().map(str::as_bytes)))
    }

    fn parse_plain<'a>(&self, cells: impl ExactSizeIterator<Item = Option<&'a [u8]>>) -> Converted {
        let mut faults = Faults::new();
        let found = &mut faults;
        let array: ArrayRef = match self.to {
            DataType::Int8 => self.column::<Int8Type>(cells, found, |cell| self.integer(cell)),
            DataType::Int16 => self.column::<Int16Type>(cells, found, |cell| self.integer(cell)),
            DataType::Int32 => self.column::<Int32Type>(cells, found, |cell| self.integer(cell)),
            DataType::Int64 => self.column::<Int64Type>(cells, found, |cell| self.integer(cell)),
            DataType::Decimal128(precision, scale) => {
                let (limit, round) = (POWERS_OF_TEN[usize::from(precision)], self.rules != Rules::Exact);
                self.column::<Decimal128Type>(cells, found, |cell| {
                    let value = parse::scaled(cell, scale as u8, round)?;
                    if value.abs() < limit { Ok(value) } else { Err(Fault::OutOfRange) }
                })
            }
            DataType::Float64 => self.column::<Float64Type>(cells, found, parse::double),
            DataType::Float32 => self.column::<Float32Type>(cells, found, |cell| {
                let value = parse::double(cell)?;
                if value.is_finite() && (value as f32).is_infinite() {
                    Err(Fault::OutOfRange)
                } else {
                    Ok(value as f32)
                }
            }),
            DataType::Date32 => self.column::<Date32Type>(cells, found, |cell| match parse::iso_date(cell) {
                Some(days) if self.mask.is_none() => Ok(days),
                _ => self.date_of(self.micros(cell, false)?),
            }),
            DataType::Timestamp(_, ref zone) => {
                self.column::<TimestampMicrosecondType>(cells, found, |cell| self.micros(cell, zone.is_some()))
            }
            DataType::Boolean => {
                let values = cells.enumerate().map(|(row, cell)| self.settle(row, cell?, parse::boolean(cell?), found));
                Arc::new(values.collect::<BooleanArray>())
            }
            DataType::Binary => Arc::new(cells.collect::<BinaryArray>()),
            _ => {
                let text = |cell| std::str::from_utf8(cell).map_err(|_| Fault::Invalid);
                Arc::new(
                    cells
                        .enumerate()
                        .map(|(row, cell)| self.settle(row, cell?, text(cell?), found))
                        .collect::<StringArray>(),
                )
            }
        };
        Converted { array, faults }
    }

    #[inline]
    fn column<'a, T: ArrowPrimitiveType>(
        &self,
        cells: impl ExactSizeIterator<Item = Option<&'a [u8]>>,
        faults: &mut Faults,
        parse: impl Fn(&[u8]) -> Result<T::Native, Fault>,
    ) -> ArrayRef {
        let mut null_rows = Vec::new();
        let values = cells.enumerate().map(|(row, cell)| {
            cell.and_then(|cell| self.settle(row, cell, parse(cell), faults)).unwrap_or_else(|| {
                null_rows.push(row);
                T::Native::default()
            })
        });
        let values: Vec<_> = values.collect();
        let mut nulls = NullBufferBuilder::new(values.len());
        nulls.append_n_non_nulls(values.len());
        null_rows.into_iter().for_each(|row| nulls.set_bit(row, false));
        Arc::new(PrimitiveArray::<T>::new(values.into(), nulls.finish()).with_data_type(self.to.clone()))
    }

    #[inline]
    fn settle<T>(&self, row: usize, cell: &[u8], parsed: Result<T, Fault>, faults: &mut Faults) -> Option<T> {
        match parsed {
            Ok(value) => return Some(value),
            Err(_) if self.rules == Rules::Exact && cell.trim_ascii().is_empty() => {}
            Err(fault) => faults.push((row, fault)),
        }
        None
    }

    #[inline]
    fn integer<N: TryFrom<i128>>(&self, cell: &[u8]) -> Result<N, Fault> {
        if self.rules != Rules::Exact && cell.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
            return Err(Fault::Invalid);
        }
        N::try_from(parse::scaled(cell, 0, false)?).map_err(|_| Fault::OutOfRange)
    }

    /// Microseconds since 1970: in UTC for an `instant`, else on the wall clock of the project's zone.
    #[inline(never)]
    fn micros(&self, cell: &[u8], instant: bool) -> Result<i64, Fault> {
        let text = std::str::from_utf8(cell).map_err(|_| Fault::Invalid)?;
        let Moment { local, offset } = match &self.mask {
            Some((_, Mask::Date(mask))) => mask.parse(text.trim()),
            _ => parse::moment(text),
        }
        .ok_or(Fault::Invalid)?;
        if self.rules == Rules::Exact && local.nanosecond() % 1000 != 0 {
            return Err(Fault::Lossy);
        }
        let micros = local.and_utc().timestamp_micros();
        match (offset.map(|offset| micros - i64::from(offset) * times::SECOND), instant) {
            (None, false) => Some(micros),
            (None, true) => times::to_utc(micros, self.zone),
            (Some(utc), true) => Some(utc),
            (Some(utc), false) => times::to_local(utc, self.zone),
        }
        .ok_or(Fault::OutOfRange)
    }
}

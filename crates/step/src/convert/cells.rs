//! A column from cells of text. File readers and casts share this, so a value reads the same everywhere.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, ArrowPrimitiveType, BinaryArray, BooleanArray, GenericByteArray, PrimitiveArray, StringArray,
};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{
    ByteArrayType, DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type,
    Int64Type, TimestampMicrosecondType,
};
use arrow::error::ArrowError;
use chrono::Timelike;
use samovar_model::date_mask::Moment;

use super::parse::{self, POWERS_OF_TEN};
use super::{Conversion, Converted, Fault, Mask, Rules, times, without};

type Faults = Vec<(usize, Fault)>;

/// Cells as places in one text, so that none is copied.
pub struct Cells<'a> {
    pub text: &'a [u8],
    /// The start and the end of each.
    pub spans: Vec<[u32; 2]>,
    pub nulls: Option<NullBuffer>,
}

impl<'a> Cells<'a> {
    pub fn of<T: ByteArrayType<Offset = i32>>(array: &'a GenericByteArray<T>) -> Self {
        let spans = array.value_offsets().windows(2).map(|ends| [ends[0] as u32, ends[1] as u32]).collect();
        Self { text: array.value_data(), spans, nulls: array.nulls().cloned() }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&'a [u8]> {
        let [start, end] = self.spans[row];
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then(|| &self.text[start as usize..end as usize])
    }

    /// Fails if any is not UTF-8.
    pub fn strings(&self) -> Result<StringArray, ArrowError> {
        const BLOCK: usize = 32;
        let mut values = vec![0; self.spans.iter().map(|[start, end]| (end - start) as usize).sum::<usize>() + BLOCK];
        let (mut offsets, mut filled) = (vec![0; self.spans.len() + 1], 0);
        for (offset, [start, end]) in offsets[1..].iter_mut().zip(&self.spans) {
            let (rest, length) = (&self.text[*start as usize..], (end - start) as usize);
            match rest.first_chunk::<BLOCK>().filter(|_| length <= BLOCK) {
                // A whole block is copied without a call; the next cell overwrites the excess.
                Some(block) => values[filled..][..BLOCK].copy_from_slice(block),
                None => values[filled..][..length].copy_from_slice(&rest[..length]),
            }
            filled += length;
            *offset = filled as i32;
        }
        values.truncate(filled);
        StringArray::try_new(OffsetBuffer::new(offsets.into()), values.into(), self.nulls.clone())
    }

    fn iter(&self) -> impl Iterator<Item = Option<&'a [u8]>> {
        (0..self.spans.len()).map(|row| self.get(row))
    }
}

impl Conversion {
    /// By the exact rules a blank cell is NULL, in every type but text and binary.
    pub fn parse(&self, cells: &Cells) -> Converted {
        let Some((_, Mask::Number(mask))) = &self.mask else { return self.parse_plain(cells) };
        let unmask = |cell: &[u8]| match std::str::from_utf8(cell) {
            Ok(text) if text.trim().is_empty() => String::new(),
            text => text.ok().and_then(|text| mask.plain(text)).unwrap_or_else(|| "?".to_owned()),
        };
        self.parse_plain(&Cells::of(&cells.iter().map(|cell| cell.map(unmask)).collect::<StringArray>()))
    }

    fn parse_plain(&self, cells: &Cells) -> Converted {
        let mut faults = Faults::new();
        let found = &mut faults;
        let array: ArrayRef = match self.to {
            DataType::Int8 => self.integers::<Int8Type>(cells, found),
            DataType::Int16 => self.integers::<Int16Type>(cells, found),
            DataType::Int32 => self.integers::<Int32Type>(cells, found),
            DataType::Int64 => self.integers::<Int64Type>(cells, found),
            DataType::Decimal128(precision, scale) => {
                let fitting =
                    |value: i128| Some(value).filter(|value| value.abs() < POWERS_OF_TEN[usize::from(precision)]);
                let quick = |text: &[u8], length| {
                    let (digits, places) = parse::short_number(text, length)?;
                    let up = *POWERS_OF_TEN[..=18].get((scale as usize).checked_sub(places)?)? as i64;
                    fitting(i128::from(digits) * i128::from(up))
                };
                self.column::<Decimal128Type>(cells, found, quick, |cell| {
                    fitting(parse::scaled(cell, scale as u8, self.rules != Rules::Exact)?).ok_or(Fault::OutOfRange)
                })
            }
            DataType::Float64 => self.column::<Float64Type>(cells, found, |_, _| None, |cell| self.double(cell)),
            DataType::Float32 => self.column::<Float32Type>(
                cells,
                found,
                |_, _| None,
                |cell| {
                    let value = self.double(cell)?;
                    if value.is_finite() && (value as f32).is_infinite() {
                        Err(Fault::OutOfRange)
                    } else {
                        self.narrow(value)
                    }
                },
            ),
            DataType::Date32 => {
                let quick = |text: &[u8], length| parse::iso_date(&text[..length]).filter(|_| self.mask.is_none());
                self.column::<Date32Type>(cells, found, quick, |cell| self.date_of(self.micros(cell, false)?))
            }
            DataType::Timestamp(_, ref zone) => {
                let is_plain = self.mask.is_none() && zone.is_none();
                let quick = |text: &[u8], length| parse::iso_timestamp(&text[..length]).filter(|_| is_plain);
                self.column::<TimestampMicrosecondType>(cells, found, quick, |cell| self.micros(cell, zone.is_some()))
            }
            DataType::Boolean => Arc::new(
                (0..cells.spans.len())
                    .map(|row| self.settle(cells, row, found, &parse::boolean))
                    .collect::<BooleanArray>(),
            ),
            DataType::Binary => Arc::new(cells.iter().collect::<BinaryArray>()),
            DataType::Utf8 if let Ok(strings) = cells.strings() => Arc::new(strings),
            _ => {
                let text = |cell| std::str::from_utf8(cell).map_err(|_| Fault::Invalid);
                Arc::new(
                    (0..cells.spans.len()).map(|row| self.settle(cells, row, found, &text)).collect::<StringArray>(),
                )
            }
        };
        Converted { array, faults }
    }

    /// `quick` gets the text from a cell on and the cell's length, and knows the usual spelling. `any` knows them all.
    #[inline(never)]
    fn column<T: ArrowPrimitiveType>(
        &self,
        cells: &Cells,
        faults: &mut Faults,
        quick: impl Fn(&[u8], usize) -> Option<T::Native>,
        any: impl Fn(&[u8]) -> Result<T::Native, Fault>,
    ) -> ArrayRef {
        let (mut values, mut null_rows) = (vec![T::Native::default(); cells.spans.len()], Vec::new());
        for (row, (value, [start, end])) in values.iter_mut().zip(&cells.spans).enumerate() {
            match quick(&cells.text[*start as usize..], (end - start) as usize)
                .or_else(|| self.settle(cells, row, faults, &any))
            {
                Some(found) => *value = found,
                None => null_rows.push(row),
            }
        }
        let nulls = NullBuffer::union(
            cells.nulls.as_ref(),
            without(values.len(), null_rows.into_iter()).map(NullBuffer::new).as_ref(),
        );
        Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(self.to.clone()))
    }

    #[inline(never)]
    fn settle<'a, T>(
        &self,
        cells: &Cells<'a>,
        row: usize,
        faults: &mut Faults,
        parse: &impl Fn(&'a [u8]) -> Result<T, Fault>,
    ) -> Option<T> {
        let may_be_blank = self.rules != Rules::Exact || self.to == DataType::Utf8;
        let cell = cells.get(row).filter(|cell| may_be_blank || !cell.trim_ascii().is_empty())?;
        parse(cell).map_err(|fault| faults.push((row, fault))).ok()
    }

    /// A long fraction is rounded, as whoever asks for a double expects. A whole number that would change, or a number
    /// that would become zero, is not.
    fn double(&self, cell: &[u8]) -> Result<f64, Fault> {
        let value = parse::double(cell)?;
        let is_changed = |number: parse::Spelling| match value == 0.0 {
            true => number.whole.iter().chain(number.fraction).any(|digit| *digit != b'0'),
            false => {
                number.fraction.is_empty()
                    && number.exponent.is_none()
                    && parse::scaled(cell, 0, false).is_ok_and(|whole| whole != value as i128)
            }
        };
        let may_change = self.rules == Rules::Exact && (value == 0.0 || value.abs() > 9e15);
        if may_change && parse::spelling(cell).is_some_and(is_changed) { Err(Fault::Lossy) } else { Ok(value) }
    }

    fn integers<T: ArrowPrimitiveType<Native: TryFrom<i128>>>(&self, cells: &Cells, faults: &mut Faults) -> ArrayRef {
        let quick = |text: &[u8], length: usize| {
            let (value, places) = parse::short_number(text, length)?;
            i128::from(value).try_into().ok().filter(|_| places == 0 && text[length - 1] != b'.')
        };
        self.column::<T>(cells, faults, quick, |cell| {
            if self.rules != Rules::Exact && cell.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
                return Err(Fault::Invalid);
            }
            parse::scaled(cell, 0, false)?.try_into().map_err(|_| Fault::OutOfRange)
        })
    }

    /// Microseconds since 1970: in UTC for an `instant`, else on the wall clock of the project's zone.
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
        // SQL's cast takes the date as it is written, whatever zone follows.
        let offset = offset.filter(|_| self.rules == Rules::Exact || self.to != DataType::Date32);
        match (offset.map(|offset| micros - i64::from(offset) * times::SECOND), instant) {
            (None, false) => Some(micros),
            (None, true) => times::to_utc(micros, self.zone),
            (Some(utc), true) => Some(utc),
            (Some(utc), false) => times::to_local(utc, self.zone),
        }
        .ok_or(Fault::OutOfRange)
    }
}

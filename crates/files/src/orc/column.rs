//! One column of a stripe, with those inside it. A column gets only the rows in which its parent is not NULL.

use std::io;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, StringArray};
use arrow::buffer::BooleanBuffer;
use arrow::compute::{cast, filter};
use arrow::datatypes::{DataType, Decimal128Type, FieldRef, Float32Type, Float64Type, Int64Type};
use orc_rust::proto::column_encoding::Kind as Encoding;
use orc_rust::proto::stream::Kind;
use orc_rust::proto::{ColumnEncoding, RowIndex, RowIndexEntry};
use samovar_step::convert::nested::Parts;
use samovar_step::convert::times::SECOND;
use samovar_step::declared::{self, Limit};

use super::dictionary::Dictionary;
use super::runs::{self, Bits};
use super::statistics::Statistics;
use super::stream::{Chunking, Stream};
use crate::strings;

/// ORC counts seconds from 2015.
pub const FIRST_SECOND: i64 = 1_420_070_400;

pub struct Column {
    field: FieldRef,
    chunking: Chunking,
    present: (Stream, Bits),
    data: (Stream, Bits),
    /// Lengths, scales or fractions of a second.
    second: Stream,
    /// The first texts decide whether there is one.
    dictionary: Option<Option<Dictionary>>,
    /// Of each row group: its statistics, and where in a byte its bits of `present` and `data` start.
    groups: Vec<(Statistics, [usize; 2])>,
    children: Vec<Column>,
}

/// A column's part of a stripe.
pub struct Finished {
    pub kind: DataType,
    pub index: Vec<u8>,
    pub streams: Vec<(Kind, Stream)>,
    pub encoding: ColumnEncoding,
    pub statistics: Statistics,
}

impl Column {
    pub fn new(field: FieldRef, chunking: Chunking) -> Self {
        let children =
            declared::children(field.data_type()).iter().map(|child| Self::new(child.clone(), chunking)).collect();
        let (present, data, second, dictionary, groups) = Default::default();
        Self { field, chunking, present, data, second, dictionary, groups, children }
    }

    pub fn start_group(&mut self) -> io::Result<()> {
        [&mut self.present.0, &mut self.data.0, &mut self.second]
            .into_iter()
            .try_for_each(|stream| stream.mark(self.chunking))?;
        self.groups.push((Statistics::default(), [self.present.1.held, self.data.1.held]));
        self.children.iter_mut().try_for_each(Self::start_group)
    }

    /// Compresses what it holds. Gives the bytes that it then takes.
    pub fn flush(&mut self) -> io::Result<usize> {
        let mut bytes = self.dictionary.iter().flatten().map(Dictionary::memory).sum();
        for stream in [&mut self.present.0, &mut self.data.0, &mut self.second] {
            stream.flush(self.chunking)?;
            bytes += stream.done_bytes;
        }
        self.children.iter_mut().try_fold(bytes, |bytes, child| Ok(bytes + child.flush()?))
    }

    pub fn write(&mut self, array: &ArrayRef) -> io::Result<()> {
        let present = array.nulls().map_or_else(|| BooleanBuffer::new_set(array.len()), |nulls| nulls.inner().clone());
        self.present.1.push(&present, &mut self.present.0.open);
        let mut statistics = Statistics::default();
        (statistics.values, statistics.has_null) = ((array.len() - array.null_count()) as u64, array.null_count() > 0);
        if statistics.values > 0 {
            let dense =
                if statistics.has_null { filter(array, &BooleanArray::from(present)) } else { Ok(array.clone()) };
            self.write_values(&dense.map_err(io::Error::other)?, &mut statistics)?;
        }
        self.groups.last_mut().into_iter().for_each(|(group, _)| group.merge(&statistics));
        Ok(())
    }

    fn write_values(&mut self, values: &ArrayRef, statistics: &mut Statistics) -> io::Result<()> {
        let (data, second) = (&mut self.data.0.open, &mut self.second.open);
        match values.data_type() {
            DataType::Utf8 | DataType::Binary => self.write_texts(values, statistics)?,
            DataType::Boolean => {
                statistics.add_sum(values.as_boolean().true_count() as i128);
                self.data.1.push(values.as_boolean().values(), data);
            }
            DataType::Float32 => {
                let values = values.as_primitive::<Float32Type>().values();
                statistics.add_floats(values.iter().map(|value| f64::from(*value)));
                data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            }
            DataType::Float64 => {
                let values = values.as_primitive::<Float64Type>().values();
                statistics.add_floats(values.iter().copied());
                data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            }
            DataType::Decimal128(_, scale) => {
                let values = values.as_primitive::<Decimal128Type>().values();
                runs::push_decimals(values, statistics.add_decimals(values) < 1 << 55, data);
                runs::push_repeat((*scale).into(), values.len(), second);
            }
            kind if kind.is_nested() => self.write_nested(values)?,
            kind => {
                let numbers = cast(values, &DataType::Int64).map_err(io::Error::other)?;
                let numbers = numbers.as_primitive::<Int64Type>().values();
                statistics.add_integers(numbers);
                match kind {
                    DataType::Int8 => {
                        runs::push_bytes(&numbers.iter().map(|number| *number as u8).collect::<Vec<_>>(), data)
                    }
                    DataType::Timestamp(..) => {
                        let (seconds, fractions): (Vec<_>, Vec<_>) =
                            numbers.iter().map(|micros| split_time(*micros)).unzip();
                        runs::push_integers(&seconds, true, data);
                        runs::push_integers(&fractions, false, second);
                    }
                    _ => runs::push_integers(numbers, true, data),
                }
            }
        }
        Ok(())
    }

    fn write_nested(&mut self, values: &ArrayRef) -> io::Result<()> {
        let Some(Parts { mut children, offsets, .. }) = Parts::of(values).map_err(io::Error::other)? else {
            return Ok(());
        };
        if let Some(offsets) = offsets {
            let lengths: Vec<_> = offsets.lengths().map(|length| length as i64).collect();
            runs::push_integers(&lengths, false, &mut self.second.open);
        } else if declared::is_union(&self.field) {
            let tag = |row| children.iter().position(|child| child.is_valid(row)).unwrap_or(0) as u8;
            let tags: Vec<_> = (0..values.len()).map(tag).collect();
            runs::push_bytes(&tags, &mut self.data.0.open);
            for (own, child) in (0..).zip(&mut children) {
                let is_own = BooleanArray::from(tags.iter().map(|tag| *tag == own).collect::<Vec<_>>());
                *child = filter(child, &is_own).map_err(io::Error::other)?;
            }
        }
        self.children.iter_mut().zip(&children).try_for_each(|(column, values)| column.write(values))
    }

    fn write_texts(&mut self, values: &ArrayRef, statistics: &mut Statistics) -> io::Result<()> {
        let is_text = *values.data_type() == DataType::Utf8;
        let values = match declared::limit(&self.field) {
            Some(Limit::Char(width)) => {
                let padded = values.as_string::<i32>().iter().flatten().map(|text| format!("{text:width$}"));
                &(Arc::new(StringArray::from_iter_values(padded)) as ArrayRef)
            }
            _ => values,
        };
        let values = cast(values, &DataType::Binary).map_err(io::Error::other)?;
        let (values, is_first) = (values.as_binary::<i32>(), self.dictionary.is_none());
        let bytes =
            &values.value_data()[values.value_offsets()[0] as usize..values.value_offsets()[values.len()] as usize];
        statistics.add_sum(bytes.len() as i128);
        if let Some(dictionary) = self.dictionary.get_or_insert_with(|| is_text.then(Dictionary::default)) {
            let (indices, distinct) = dictionary.add(values);
            if !is_first || 5 * distinct.len() <= 4 * values.len() {
                statistics.add_texts(strings::bounds(distinct.iter().map(|index| dictionary.get(*index))));
                runs::push_integers(&indices, false, &mut self.data.0.open);
                return Ok(());
            }
            self.dictionary = Some(None);
        }
        statistics.add_texts(is_text.then(|| strings::bounds(strings::values_of(values))).flatten());
        self.data.0.open.extend_from_slice(bytes);
        let lengths: Vec<_> = values.offsets().lengths().map(|length| length as i64).collect();
        runs::push_integers(&lengths, false, &mut self.second.open);
        Ok(())
    }

    /// Adds itself, and then those inside it.
    pub fn finish(mut self, out: &mut Vec<Finished>) -> io::Result<()> {
        let (kind, chunking, dictionary) = (self.field.data_type().clone(), self.chunking, self.dictionary.flatten());
        let mut statistics = Statistics::default();
        self.groups.iter().for_each(|(group, _)| statistics.merge(group));
        [&mut self.present, &mut self.data].into_iter().for_each(|(stream, bits)| bits.finish(&mut stream.open));

        // After its offsets, a position in a stream of runs has 0 values to skip; one in bits also has bits to skip.
        let (data, second, encoding) = match &kind {
            DataType::Struct(_) => (declared::is_union(&self.field).then_some(1), None, Encoding::Direct),
            DataType::List(_) | DataType::Map(..) => (None, Some(Kind::Length), Encoding::DirectV2),
            DataType::Boolean => (Some(2), None, Encoding::Direct),
            DataType::Int8 => (Some(1), None, Encoding::Direct),
            DataType::Float32 | DataType::Float64 => (Some(0), None, Encoding::Direct),
            DataType::Utf8 if dictionary.is_some() => (Some(1), None, Encoding::DictionaryV2),
            DataType::Utf8 | DataType::Binary => (Some(0), Some(Kind::Length), Encoding::DirectV2),
            DataType::Decimal128(..) => (Some(0), Some(Kind::Secondary), Encoding::DirectV2),
            DataType::Timestamp(..) => (Some(1), Some(Kind::Secondary), Encoding::DirectV2),
            _ => (Some(1), None, Encoding::DirectV2),
        };
        let used = [
            statistics.has_null.then_some((Kind::Present, self.present.0, 2)),
            data.map(|skips| (Kind::Data, self.data.0, skips)),
            second.map(|kind| (kind, self.second, 1)),
        ];
        let entry = |(group, (statistics, held)): (usize, &(Statistics, [usize; 2]))| {
            let positions = used.iter().flatten().flat_map(|(kind, stream, skips)| {
                let bits = held[usize::from(*kind == Kind::Data)] as u64;
                stream.position(group, chunking).into_iter().chain([0, bits].into_iter().take(*skips))
            });
            RowIndexEntry { positions: positions.collect(), statistics: Some(statistics.message(&kind)) }
        };
        let index = chunking.message(&RowIndex { entry: self.groups.iter().enumerate().map(entry).collect() })?;

        let mut streams: Vec<_> = used.into_iter().flatten().map(|(kind, stream, _)| (kind, stream)).collect();
        let dictionary_size = dictionary.as_ref().map(|dictionary| dictionary.count() as u32);
        if let Some(dictionary) = dictionary {
            let (mut lengths, mut texts) = (Stream::default(), Stream::default());
            let all: Vec<_> = (0..dictionary.count() as u32).map(|index| dictionary.get(index).len() as i64).collect();
            runs::push_integers(&all, false, &mut lengths.open);
            texts.open = dictionary.bytes;
            streams.extend([(Kind::Length, lengths), (Kind::DictionaryData, texts)]);
        }
        streams.iter_mut().try_for_each(|(_, stream)| stream.flush(chunking))?;
        let encoding = ColumnEncoding { kind: Some(encoding.into()), dictionary_size, bloom_encoding: None };
        out.push(Finished { kind, index, streams, encoding, statistics });
        self.children.into_iter().try_for_each(|child| child.finish(out))
    }
}

/// The seconds, and the nanoseconds with their closing zeros counted in the lowest three bits.
fn split_time(micros: i64) -> (i64, i64) {
    let (seconds, mut fraction, mut zeros) = (micros.div_euclid(SECOND), micros.rem_euclid(SECOND), 2);
    // Readers take a second off before 1970, as Java's first writer cut milliseconds towards zero.
    let seconds = seconds + i64::from(seconds < 0 && fraction >= 1000) - FIRST_SECOND;
    if fraction == 0 {
        return (seconds, 0);
    }
    while fraction % 10 == 0 {
        (fraction, zeros) = (fraction / 10, zeros + 1);
    }
    (seconds, fraction << 3 | zeros)
}

//! One flat column of a row group: with a dictionary where values repeat, else plain. Each array is one page.

use std::hash::BuildHasher;

use arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray, BinaryArray, BooleanArray};
use arrow::compute::{cast, filter};
use arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Int8Type, Int16Type, Int32Type, Int64Type, TimeUnit, TimestampMicrosecondType,
};
use bytes::Bytes;
use hashbrown::HashTable;
use parquet::basic::Type;
use parquet::column::writer::ColumnCloseResult;
use parquet::data_type::{ByteArray, FixedLenByteArray};
use parquet::errors::Result;
use parquet::file::statistics::Statistics;
use parquet::schema::types::ColumnDescPtr;

use super::pages::{Pages, push_indices};
use crate::strings::{bounds, pack, values_of};

const MAX_ENTRIES: usize = u16::MAX as usize;
const MAX_DICTIONARY_BYTES: usize = 1 << 20;

/// Longer bounds would swell the footer, and are left out.
const MAX_BOUND_BYTES: usize = 256;

/// Whether columns of this type are encoded here. The others are the `parquet` crate's.
pub fn is_ours(data_type: &DataType) -> bool {
    use DataType::{Binary, Date32, Decimal128, Int8, Int16, Int32, Int64, Timestamp, Utf8};
    matches!(
        data_type,
        Int8 | Int16 | Int32 | Int64 | Date32 | Timestamp(TimeUnit::Microsecond, _) | Decimal128(..) | Utf8 | Binary
    )
}

struct Column<'a> {
    arrays: &'a [ArrayRef],
    /// Each array without its NULLs.
    dense: Vec<ArrayRef>,
    values: usize,
    nulls: Option<u64>,
    descriptor: &'a ColumnDescPtr,
    pages: Pages,
}

/// `arrays` is not empty.
pub fn encode(arrays: &[ArrayRef], descriptor: ColumnDescPtr, pages: Pages) -> Result<(Bytes, ColumnCloseResult)> {
    let dense = arrays.iter().map(|array| match array.nulls() {
        Some(nulls) => filter(array, &BooleanArray::from(nulls.inner().clone())),
        None => Ok(array.clone()),
    });
    let dense = dense.collect::<Result<Vec<_>, _>>()?;
    let (values, nulls) =
        (dense.iter().map(Array::len).sum(), Some(arrays.iter().map(|array| array.null_count() as u64).sum()));
    let mut column = Column { arrays, dense, values, nulls, descriptor: &descriptor, pages };
    if descriptor.physical_type() == Type::INT96 {
        let dense = column.dense.clone();
        column.plain(|index, out| out.extend_from_slice(dense[index].as_fixed_size_binary().value_data()))?;
        return column.pages.finish(descriptor, None);
    }
    let statistics = match arrays[0].data_type() {
        DataType::Int8 => column.integers::<Int8Type>(i64::from),
        DataType::Int16 => column.integers::<Int16Type>(i64::from),
        DataType::Int32 => column.integers::<Int32Type>(i64::from),
        DataType::Date32 => column.integers::<Date32Type>(i64::from),
        DataType::Int64 => column.integers::<Int64Type>(i64::from),
        DataType::Timestamp(..) => column.integers::<TimestampMicrosecondType>(i64::from),
        DataType::Decimal128(..) if descriptor.physical_type() == Type::FIXED_LEN_BYTE_ARRAY => column.wide_decimals(),
        DataType::Decimal128(..) => column.integers::<Decimal128Type>(|value| value as i64),
        _ => column.bytes(),
    }?;
    column.pages.finish(descriptor, Some(statistics))
}

/// A column that has `value` in each row of `arrays`.
pub fn constant(
    value: &str,
    arrays: &[ArrayRef],
    descriptor: ColumnDescPtr,
    mut pages: Pages,
) -> Result<(Bytes, ColumnCloseResult)> {
    pages.dictionary(1, |out| push_bytes([value.as_bytes()].into_iter(), out))?;
    for array in arrays {
        pages.data(array.len(), None, |out| push_indices(&vec![0; array.len()], 1, out))?;
    }
    pages.finish(descriptor, Some(Statistics::byte_array(Some(value.into()), Some(value.into()), None, Some(0), false)))
}

/// Numbers each distinct value, for as long as a dictionary promises to be worth it.
struct Interner<T> {
    table: HashTable<(T, u16)>,
    entries: Vec<T>,
    indices: Vec<u16>,
    hasher: foldhash::fast::FixedState,
}

impl<T: Copy + Eq + std::hash::Hash> Interner<T> {
    fn new(values: usize) -> Self {
        Self {
            table: HashTable::new(),
            entries: Vec::new(),
            indices: Vec::with_capacity(values),
            hasher: Default::default(),
        }
    }

    /// False once there are too many distinct values.
    fn add(&mut self, values: impl Iterator<Item = T>) -> bool {
        for value in values {
            let hash = self.hasher.hash_one(value);
            let index = match self.table.find(hash, |(known, _)| *known == value) {
                Some((_, index)) => *index,
                None if self.entries.len() >= MAX_ENTRIES.min(2048 + self.indices.len() / 8) => return false,
                None => {
                    let index = self.entries.len() as u16;
                    self.table.insert_unique(hash, (value, index), |(known, _)| self.hasher.hash_one(known));
                    self.entries.push(value);
                    index
                }
            };
            self.indices.push(index);
        }
        true
    }
}

impl Column<'_> {
    fn plain(&mut self, write: impl Fn(usize, &mut Vec<u8>)) -> Result<()> {
        self.arrays
            .iter()
            .enumerate()
            .try_for_each(|(page, array)| self.pages.data(array.len(), array.nulls(), |out| write(page, out)))
    }

    fn indexed(&mut self, entries: usize, mut indices: &[u16], write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        self.pages.dictionary(entries, write)?;
        for array in self.arrays {
            let page;
            (page, indices) = indices.split_at(array.len() - array.null_count());
            self.pages.data(array.len(), array.nulls(), |out| push_indices(page, entries, out))?;
        }
        Ok(())
    }

    fn is_worth_a_dictionary(&self, entries: usize) -> bool {
        entries > 0 && 2 * entries <= self.values
    }

    fn integers<T: ArrowPrimitiveType>(&mut self, number: impl Fn(T::Native) -> i64 + Copy) -> Result<Statistics> {
        let dense: Vec<_> = self.dense.iter().map(|array| array.as_primitive::<T>().values().clone()).collect();
        let page = |index: usize| dense[index].iter().map(move |value| number(*value));
        let (least, most) = (0..dense.len())
            .flat_map(page)
            .fold((i64::MAX, i64::MIN), |(least, most), value| (least.min(value), most.max(value)));
        let is_narrow = self.descriptor.physical_type() == Type::INT32;

        let mut interner = Interner::new(self.values);
        let fits = if most.abs_diff(least) < MAX_ENTRIES as u64 {
            // Values this close together index a table, with no hashing. It holds each one's number plus one.
            let mut table = vec![0u16; most.abs_diff(least) as usize + 1];
            for index in 0..dense.len() {
                interner.indices.extend(page(index).map(|value| {
                    let slot = &mut table[value.abs_diff(least) as usize];
                    if *slot == 0 {
                        interner.entries.push(value);
                        *slot = interner.entries.len() as u16;
                    }
                    *slot - 1
                }));
            }
            true
        } else {
            (0..dense.len()).all(|index| interner.add(page(index)))
        };
        if fits && self.is_worth_a_dictionary(interner.entries.len()) {
            self.indexed(interner.entries.len(), &interner.indices, |out| {
                push_integers(interner.entries.iter().copied(), is_narrow, out)
            })?;
        } else {
            self.plain(|index, out| push_integers(page(index), is_narrow, out))?;
        }
        let [least, most] = [least, most].map(|bound| (self.values > 0).then_some(bound));
        Ok(match is_narrow {
            true => Statistics::int32(
                least.map(|bound| bound as i32),
                most.map(|bound| bound as i32),
                None,
                self.nulls,
                false,
            ),
            false => Statistics::int64(least, most, None, self.nulls, false),
        })
    }

    fn wide_decimals(&mut self) -> Result<Statistics> {
        let dense: Vec<_> =
            self.dense.iter().map(|array| array.as_primitive::<Decimal128Type>().values().clone()).collect();
        let width = self.descriptor.type_length() as usize;
        let push = |values: &[i128], out: &mut Vec<u8>| {
            let start = out.len();
            out.resize(start + values.len() * width + 16, 0);
            for (index, value) in values.iter().enumerate() {
                out[start + index * width..][..16].copy_from_slice(&(value << (128 - 8 * width)).to_be_bytes());
            }
            out.truncate(start + values.len() * width);
        };
        let mut interner = Interner::new(self.values);
        if dense.iter().all(|values| interner.add(values.iter().copied()))
            && self.is_worth_a_dictionary(interner.entries.len())
        {
            self.indexed(interner.entries.len(), &interner.indices, |out| push(&interner.entries, out))?;
        } else {
            self.plain(|index, out| push(&dense[index], out))?;
        }
        let bound = |value: &i128| FixedLenByteArray::from(value.to_be_bytes()[16 - width..].to_vec());
        let all = || dense.iter().flat_map(|values| values.iter());
        Ok(Statistics::fixed_len_byte_array(all().min().map(bound), all().max().map(bound), None, self.nulls, false))
    }

    fn bytes(&mut self) -> Result<Statistics> {
        let dense = self
            .dense
            .iter()
            .map(|array| Ok(cast(array, &DataType::Binary)?.as_binary::<i32>().clone()))
            .collect::<Result<Vec<BinaryArray>>>()?;
        let is_small = |entries: &[Vec<u8>]| entries.iter().map(Vec::len).sum::<usize>() <= MAX_DICTIONARY_BYTES;
        let dictionary = intern_bytes(&dense, self.values)
            .filter(|(entries, _)| is_small(entries) && self.is_worth_a_dictionary(entries.len()));
        let bounds = if let Some((entries, indices)) = &dictionary {
            self.indexed(entries.len(), indices, |out| push_bytes(entries.iter().map(Vec::as_slice), out))?;
            bounds(entries.iter().map(Vec::as_slice))
        } else {
            self.plain(|index, out| push_bytes(values_of(&dense[index]), out))?;
            bounds(dense.iter().flat_map(values_of))
        };
        let bounds = bounds.filter(|bounds| bounds.iter().all(|bound| bound.len() <= MAX_BOUND_BYTES));
        let [least, most] = [0, 1].map(|side| bounds.map(|bounds| ByteArray::from(bounds[side].to_vec())));
        Ok(Statistics::byte_array(least, most, None, self.nulls, false))
    }
}

/// The distinct values and each value's index among them, unless they are too many.
fn intern_bytes(arrays: &[BinaryArray], values: usize) -> Option<(Vec<Vec<u8>>, Vec<u16>)> {
    if arrays.iter().any(|array| array.offsets().lengths().fold(0, usize::max) > 15) {
        let mut interner = Interner::new(values);
        let fits = arrays.iter().all(|array| interner.add(values_of(array)));
        return fits.then(|| (interner.entries.into_iter().map(Vec::from).collect(), interner.indices));
    }
    let mut interner = Interner::new(values);
    let fits = arrays
        .iter()
        .all(|array| interner.add(array.value_offsets().windows(2).map(|ends| pack(array.value_data(), ends))));
    let unpack = |packed: u128| packed.to_le_bytes()[..(packed >> 120) as usize].to_vec();
    fits.then(|| (interner.entries.into_iter().map(unpack).collect(), interner.indices))
}

fn push_integers(values: impl ExactSizeIterator<Item = i64>, is_narrow: bool, out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + values.len() * if is_narrow { 4 } else { 8 }, 0);
    if is_narrow {
        out[start..]
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(values)
            .for_each(|(slot, value)| *slot = (value as i32).to_le_bytes());
    } else {
        out[start..].as_chunks_mut().0.iter_mut().zip(values).for_each(|(slot, value)| *slot = value.to_le_bytes());
    }
}

fn push_bytes<'a>(values: impl Iterator<Item = &'a [u8]>, out: &mut Vec<u8>) {
    for value in values {
        out.extend_from_slice(&(value.len() as u32).to_le_bytes());
        out.extend_from_slice(value);
    }
}

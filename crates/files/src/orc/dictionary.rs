//! The distinct texts of a column in one stripe, numbered as they come.

use std::hash::BuildHasher;

use arrow::array::{Array, BinaryArray};
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::strings::pack;

#[derive(Default)]
pub struct Dictionary {
    pub bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Texts of up to 15 bytes, each as one number.
    short: HashTable<(u128, u32)>,
    long: HashTable<u32>,
    /// For each text, the last call that met it.
    met: Vec<u32>,
    calls: u32,
}

fn entry<'a>(bytes: &'a [u8], ends: &[usize], index: u32) -> &'a [u8] {
    &bytes[index.checked_sub(1).map_or(0, |before| ends[before as usize])..ends[index as usize]]
}

impl Dictionary {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + 64 * self.count()
    }

    pub fn get(&self, index: u32) -> &[u8] {
        entry(&self.bytes, &self.ends, index)
    }

    /// The number of each value, and the distinct numbers among them.
    pub fn add(&mut self, values: &BinaryArray) -> (Vec<i64>, Vec<u32>) {
        let (mut indices, mut distinct) = (Vec::with_capacity(values.len()), Vec::new());
        let (Self { bytes, ends, short, long, met, calls }, hasher) = (self, FixedState::default());
        *calls += 1;
        for span in values.value_offsets().windows(2) {
            let (text, next) = (&values.value_data()[span[0] as usize..span[1] as usize], ends.len() as u32);
            let index = if text.len() < 16 {
                let packed = pack(values.value_data(), span);
                let hash = hasher.hash_one(packed);
                match short.find(hash, |(known, _)| *known == packed) {
                    Some((_, index)) => *index,
                    None => short.insert_unique(hash, (packed, next), |(known, _)| hasher.hash_one(known)).get().1,
                }
            } else {
                let known = |index: &u32| entry(bytes, ends, *index);
                let found = long.entry(
                    hasher.hash_one(text),
                    |index| known(index) == text,
                    |index| hasher.hash_one(known(index)),
                );
                *found.or_insert(next).get()
            };
            if index == next {
                bytes.extend_from_slice(text);
                ends.push(bytes.len());
                met.push(0);
            }
            if met[index as usize] != *calls {
                met[index as usize] = *calls;
                distinct.push(index);
            }
            indices.push(index.into());
        }
        (indices, distinct)
    }
}

//! Quick ways through a column of text, which the columnar writers share.

use arrow::array::BinaryArray;

pub fn values_of(array: &BinaryArray) -> impl Iterator<Item = &[u8]> {
    array.value_offsets().windows(2).map(|ends| &array.value_data()[ends[0] as usize..ends[1] as usize])
}

/// A value of at most 15 bytes as one number, its length last, which hashes and compares without a loop.
#[inline(always)]
pub fn pack(bytes: &[u8], ends: &[i32]) -> u128 {
    let (rest, length) = (&bytes[ends[0] as usize..], (ends[1] - ends[0]) as usize);
    let block = rest
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0)));
    const MASKS: [u128; 16] = {
        let (mut masks, mut length) = ([0; 16], 1);
        while length < 16 {
            masks[length] = masks[length - 1] << 8 | 0xff;
            length += 1;
        }
        masks
    };
    u128::from_le_bytes(block) & MASKS[length % 16] | (length as u128) << 120
}

/// The least and the greatest. Most values differ from both in their first byte.
pub fn bounds<'a>(mut values: impl Iterator<Item = &'a [u8]>) -> Option<[&'a [u8]; 2]> {
    let first = values.next()?;
    let is_less = |left: &[u8], right: &[u8]| left.first() <= right.first() && left < right;
    Some(values.fold([first; 2], |[least, most], value| {
        [if is_less(value, least) { value } else { least }, if is_less(most, value) { value } else { most }]
    }))
}

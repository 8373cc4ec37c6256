//! ORC's run-length encodings. Each call ends its last run, so a row group can start after any.

use arrow::buffer::BooleanBuffer;

use crate::varint::push_varint;

const MAX_RUN: usize = 512;

/// Shorter repeats are not worth the search.
const LEAST_REPEAT: usize = 16;

#[inline(always)]
pub fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

/// `is_small`: whether all are within 2^55 of zero.
pub fn push_decimals(values: &[i128], is_small: bool, out: &mut Vec<u8>) {
    if !is_small {
        return values.iter().for_each(|value| push_varint((value << 1 ^ value >> 127) as u128, out));
    }
    let mut end = out.len();
    out.resize(end + 8 * values.len(), 0);
    // Seven bits go to each of eight bytes without a branch, and the next value overwrites the excess.
    for value in values {
        let mut bits = zigzag(*value as i64);
        let more = (bits | 1).ilog2() / 7;
        bits = bits & 0xfff_ffff | (bits & 0xff_ffff_f000_0000) << 4;
        bits = bits & 0x3fff_0000_3fff | (bits & 0xfff_c000_0fff_c000) << 2;
        bits = bits & 0x7f_007f_007f_007f | (bits & 0x3f80_3f80_3f80_3f80) << 1;
        out[end..end + 8].copy_from_slice(&(bits | 0x8080_8080_8080_8080 & ((1 << (8 * more)) - 1)).to_le_bytes());
        end += more as usize + 1;
    }
    out.truncate(end);
}

/// The least width that ORC has for numbers with these bits, and its code.
fn width(bits: u64) -> (u32, u8) {
    match (bits | 1).ilog2() + 1 {
        width @ ..=24 => (width, width as u8 - 1),
        width @ ..=32 => (width.next_multiple_of(2), 11 + width.div_ceil(2) as u8),
        width => (width.next_multiple_of(8), 23 + width.div_ceil(8) as u8),
    }
}

fn push_header(kind: u8, width_code: u8, count: usize, out: &mut Vec<u8>) {
    out.extend([kind << 6 | width_code << 1 | ((count - 1) >> 8) as u8, (count - 1) as u8]);
}

/// From the highest bit down. `values` has room for a multiple of eight.
fn push_packed(values: &mut [u64; MAX_RUN], count: usize, width: u32, out: &mut Vec<u8>) {
    let (start, width) = (out.len(), width as usize);
    let end = start + (count * width).div_ceil(8);
    values[count..count.next_multiple_of(8)].fill(0);
    out.resize(end + 80, 0);
    if width <= 16 {
        for (group, eight) in values[..count.next_multiple_of(8)].as_chunks::<8>().0.iter().enumerate() {
            let four = |at: usize| u128::from(eight[at..at + 4].iter().fold(0, |bits, value| bits << width | value));
            let bits = (four(0) << (4 * width) | four(4)) << (128 - 8 * width);
            out[start + group * width..][..16].copy_from_slice(&bits.to_be_bytes());
        }
    } else {
        let (mut bits, mut held, mut at) = (0u128, 0, start);
        for value in &values[..count] {
            (bits, held) = (bits << width | u128::from(*value), held + width);
            out[at..at + 16].copy_from_slice(&(bits << (128 - held)).to_be_bytes());
            (at, held) = (at + held / 8, held % 8);
        }
    }
    out.truncate(end);
}

struct Integers<'a> {
    is_signed: bool,
    scratch: [u64; MAX_RUN],
    out: &'a mut Vec<u8>,
}

impl Integers<'_> {
    fn stored(&self, value: i64) -> u64 {
        if self.is_signed { zigzag(value) } else { value as u64 }
    }

    fn start_deltas(&mut self, first: i64, delta: i64, width_code: u8, count: usize) {
        push_header(3, width_code, count, self.out);
        push_varint(self.stored(first).into(), self.out);
        push_varint(zigzag(delta).into(), self.out);
    }

    fn direct(&mut self, values: &[i64]) {
        let (mut bits, is_signed) = (0, self.is_signed);
        for (slot, value) in self.scratch.iter_mut().zip(values) {
            *slot = if is_signed { zigzag(*value) } else { *value as u64 };
            bits |= *slot;
        }
        let (width, code) = width(bits);
        push_header(1, code, values.len(), self.out);
        push_packed(&mut self.scratch, values.len(), width, self.out);
    }

    /// At most [`MAX_RUN`]. Those that only rise or only fall are stored as their differences.
    fn run(&mut self, values: &[i64]) {
        let (Some(first), Some(last)) = (values.first(), values.last()) else { return };
        let is_sorted = if first <= last { values.is_sorted() } else { values.iter().rev().is_sorted() };
        if !is_sorted || values.len() < 3 || first.abs_diff(*last) > i64::MAX as u64 {
            return self.direct(values);
        } else if first == last {
            return self.start_deltas(*first, 0, 0, values.len());
        } else if let leading @ 1.. = values.iter().take_while(|value| *value == first).count() - 1 {
            // The first difference gives the direction, and so cannot be 0.
            self.run(&values[..leading]);
            return self.run(&values[leading..]);
        }
        let (delta, mut bits, mut varies) = (values[1] - first, 0, 0);
        for (slot, pair) in self.scratch.iter_mut().zip(values[1..].windows(2)) {
            *slot = pair[0].abs_diff(pair[1]);
            (bits, varies) = (bits | *slot, varies | *slot ^ delta.unsigned_abs());
        }
        // The code of one bit means that all differences are the first.
        let (width, code) = width(bits | 2);
        self.start_deltas(*first, delta, if varies == 0 { 0 } else { code }, values.len());
        if varies != 0 {
            push_packed(&mut self.scratch, values.len() - 2, width, self.out);
        }
    }
}

/// Version 2, without patched runs.
pub fn push_integers(values: &[i64], is_signed: bool, out: &mut Vec<u8>) {
    let (mut encoder, mut start, mut at) = (Integers { is_signed, scratch: [0; MAX_RUN], out }, 0, 0);
    while let Some(block) = values[at..].first_chunk::<LEAST_REPEAT>() {
        if block.iter().fold(0, |bits, value| bits | value ^ block[0]) != 0 {
            at += LEAST_REPEAT;
            continue;
        }
        let end = at + values[at..].iter().take_while(|value| **value == block[0]).count();
        values[start..at].chunks(MAX_RUN).chain(values[at..end].chunks(MAX_RUN)).for_each(|run| encoder.run(run));
        (start, at) = (end, end);
    }
    values[start..].chunks(MAX_RUN).for_each(|run| encoder.run(run));
}

pub fn push_repeat(value: i64, count: usize, out: &mut Vec<u8>) {
    let (mut encoder, run) = (Integers { is_signed: true, scratch: [0; MAX_RUN], out }, [value; MAX_RUN]);
    for length in (0..count).step_by(MAX_RUN).map(|start| MAX_RUN.min(count - start)) {
        if length < 3 { encoder.direct(&run[..length]) } else { encoder.start_deltas(value, 0, 0, length) }
    }
}

pub fn push_bytes(mut values: &[u8], out: &mut Vec<u8>) {
    while let Some(first) = values.first() {
        let mut count = values.iter().take(130).take_while(|value| *value == first).count();
        if count >= 3 {
            out.extend([count as u8 - 3, *first]);
        } else {
            let repeat = values.windows(3).take(128).position(|three| three[0] == three[1] && three[1] == three[2]);
            count = repeat.unwrap_or(values.len().min(128));
            out.push((count as u8).wrapping_neg());
            out.extend_from_slice(&values[..count]);
        }
        values = &values[count..];
    }
}

/// Booleans, eight to a byte from the highest bit. A byte may hold the end of one row group and the start of the next.
#[derive(Default)]
pub struct Bits {
    /// The lowest `held` bits are not yet written.
    bits: u128,
    pub held: usize,
}

impl Bits {
    pub fn push(&mut self, values: &BooleanBuffer, out: &mut Vec<u8>) {
        let (mut bytes, chunks) = (Vec::with_capacity(values.len() / 8 + 1), values.bit_chunks());
        for (word, count) in
            chunks.iter().map(|word| (word, 64)).chain([(chunks.remainder_bits(), chunks.remainder_len())])
        {
            (self.bits, self.held) = (self.bits | u128::from(word) << self.held, self.held + count);
            bytes.extend(self.bits.to_le_bytes()[..self.held / 8].iter().map(|byte| byte.reverse_bits()));
            (self.bits, self.held) = (self.bits >> (self.held / 8 * 8), self.held % 8);
        }
        push_bytes(&bytes, out);
    }

    pub fn finish(&mut self, out: &mut Vec<u8>) {
        push_bytes(&[(self.bits as u8).reverse_bits()][..self.held.min(1)], out);
    }
}

//! Reads the nanoseconds of a column of times. pyarrow stores negative ones before 1970, which the library takes for
//! huge, and their neighbours with them.

use std::io::{self, BufReader, ErrorKind, Read};

use orc_rust::compression::Decompressor;

pub struct Fractions {
    stream: BufReader<Decompressor>,
    is_version_2: bool,
    run: std::vec::IntoIter<u64>,
}

/// By their codes.
fn width(code: u8) -> u32 {
    [26, 28, 30, 32, 40, 48, 56, 64]
        .get(usize::from(code & 31).wrapping_sub(24))
        .copied()
        .unwrap_or(u32::from(code & 31) + 1)
}

impl Fractions {
    pub fn new(stream: Decompressor, is_version_2: bool) -> Self {
        Self { stream: BufReader::new(stream), is_version_2, run: Default::default() }
    }

    pub fn next(&mut self) -> io::Result<i64> {
        if self.run.len() == 0 {
            self.run = if self.is_version_2 { self.run_of_version_2() } else { self.run_of_version_1() }?.into_iter();
        }
        // The lowest three bits count closing zeros.
        let stored = self.run.next().unwrap_or(0) as i64;
        Ok((stored >> 3).wrapping_mul(if stored & 7 == 0 { 1 } else { 10i64.pow(stored as u32 % 8 + 1) }))
    }

    fn byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.stream.read_exact(&mut byte).map(|()| byte[0])
    }

    fn varint(&mut self) -> io::Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        Ok(number)
    }

    fn packed(&mut self, count: usize, width: u32) -> io::Result<Vec<u64>> {
        let (mut bits, mut held) = (0u128, 0);
        let value = |_| {
            while held < width {
                (bits, held) = (bits << 8 | u128::from(self.byte()?), held + 8);
            }
            held -= width;
            Ok((bits >> held & ((1 << width) - 1)) as u64)
        };
        (0..count).map(value).collect()
    }

    fn run_of_version_1(&mut self) -> io::Result<Vec<u64>> {
        let header = self.byte()? as i8;
        if header < 0 {
            return (0..header.unsigned_abs()).map(|_| self.varint()).collect();
        }
        let (delta, first) = (i64::from(self.byte()? as i8), self.varint()?);
        Ok((0..i64::from(header) + 3).map(|index| first.wrapping_add_signed(index * delta)).collect())
    }

    fn run_of_version_2(&mut self) -> io::Result<Vec<u64>> {
        let header = self.byte()?;
        if header >> 6 == 0 {
            return Ok(self.packed(1, 8 * (u32::from(header >> 3) + 1))?.repeat(usize::from(header & 7) + 3));
        }
        let (bits, count) = (width(header >> 1), (usize::from(header & 1) << 8 | usize::from(self.byte()?)) + 1);
        match header >> 6 {
            1 => self.packed(count, bits),
            2 => self.patched(count, bits),
            _ => {
                let (first, zigzag) = (self.varint()?, self.varint()?);
                let delta = (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64);
                let rest = count.saturating_sub(2);
                let sizes =
                    if header >> 1 & 31 == 0 { vec![delta.unsigned_abs(); rest] } else { self.packed(rest, bits)? };
                let step = |value: &mut u64, size| {
                    *value = if delta < 0 { value.wrapping_sub(size) } else { value.wrapping_add(size) };
                    Some(*value)
                };
                Ok([0, delta.unsigned_abs()].into_iter().chain(sizes).scan(first, step).take(count).collect())
            }
        }
    }

    /// Differences from a base, of which a few have more bits in a list of their own.
    fn patched(&mut self, count: usize, bits: u32) -> io::Result<Vec<u64>> {
        let (third, fourth) = (self.byte()?, self.byte()?);
        let (base_bits, patch_bits) = (8 * (u32::from(third >> 5) + 1), width(third));
        let (base, mut values) = (self.packed(1, base_bits)?[0], self.packed(count, bits)?);
        let entry_bits = (0..32).map(width).find(|width| *width > patch_bits + u32::from(fourth >> 5));
        let mut at = 0;
        for entry in self.packed((fourth & 31).into(), entry_bits.ok_or(ErrorKind::InvalidData)?)? {
            at += (entry >> patch_bits) as usize;
            *values.get_mut(at).ok_or(ErrorKind::InvalidData)? |= (entry & ((1 << patch_bits) - 1)).unbounded_shl(bits);
        }
        let sign = 1 << (base_bits - 1);
        let base = if base & sign == 0 { base } else { (base ^ sign).wrapping_neg() };
        Ok(values.into_iter().map(|value| value.wrapping_add(base)).collect())
    }
}

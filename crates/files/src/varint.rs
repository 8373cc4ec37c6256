//! Integers of seven bits to a byte, as ORC and Parquet store them.

#[inline]
pub fn push_varint(mut number: u128, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

//! Finds the delimiters and line ends that are outside quotes, as one bit per byte. A quote counts only at the start
//! of a field, so `5" disk` is plain text. This is the one part of reading that runs on a single core.

use wide::u8x16;

use super::dialect::Dialect;

/// Bit `i % 64` of word `i / 64` stands for byte `i`.
pub struct Marks {
    /// Where a field ends: the first byte of a delimiter, or a line end.
    pub fields: Vec<u64>,
    /// Where a record ends.
    pub records: Vec<u64>,
    /// Line ends inside quotes.
    pub inner_lines: usize,
    /// Whether every quoted field is just its text between two quotes.
    pub is_plain: bool,
}

/// `text` starts at the start of a record.
pub fn scan(text: &[u8], dialect: &Dialect) -> Marks {
    match (dialect.delimiter.as_slice(), dialect.escape) {
        (&[delimiter @ 1..=0x7f], None) => by_blocks(text, delimiter, dialect),
        _ => None,
    }
    .unwrap_or_else(|| by_bytes(text, dialect))
}

#[inline(always)]
fn equal(block: &[u8x16; 4], byte: u8x16) -> u64 {
    let bits = |index: usize| u64::from(block[index].simd_eq(byte).to_bitmask()) << (16 * index);
    bits(0) | bits(1) | bits(2) | bits(3)
}

/// Takes 64 bytes at a time, and counts a byte as quoted after an odd number of quotes. Gives up on a quote in the
/// middle of a field, where that does not hold.
fn by_blocks(text: &[u8], delimiter: u8, dialect: &Dialect) -> Option<Marks> {
    let words = text.len().div_ceil(64);
    let mut marks = Marks { fields: vec![0; words], records: vec![0; words], inner_lines: 0, is_plain: true };
    let [delimiter, line_end, quote, carriage] =
        [delimiter, dialect.line_end, dialect.quote.unwrap_or(0), b'\r'].map(u8x16::splat);
    let any_quotes = if dialect.quote.is_some() { u64::MAX } else { 0 };
    // What the block before ended in: all ones inside quotes; bit 0 after a field's end, a closing quote, or that and `\r`.
    let (mut was_quoted, mut after_end, mut after_close, mut after_return) = (0u64, 1u64, 0u64, 0u64);
    let (mut stray, mut unusual) = (0, 0);

    let (blocks, tail) = text.as_chunks::<64>();
    let mut last = [dialect.line_end; 64];
    last[..tail.len()].copy_from_slice(tail);
    for (index, (fields, records)) in marks.fields.iter_mut().zip(&mut marks.records).enumerate() {
        let (block, real) = blocks.get(index).map_or((&last, (1u64 << tail.len()) - 1), |block| (block, u64::MAX));
        let (parts, _) = block.as_chunks::<16>();
        let block = [0, 1, 2, 3].map(|part| u8x16::from_array(parts[part]));
        let (lines, quotes) = (equal(&block, line_end), equal(&block, quote) & any_quotes);
        let quoted = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |bits, shift| bits ^ (bits << shift)) ^ was_quoted;
        let ends = (equal(&block, delimiter) | lines) & !quoted;
        let (opens, closes) = (quotes & quoted, quotes & !quoted);
        let follows_close = closes << 1 | after_close;
        stray |= opens & !(ends << 1 | after_end | follows_close);
        let mut returns = 0;
        if follows_close & !ends != 0 {
            returns = follows_close & !ends & equal(&block, carriage);
            unusual |= follows_close & !ends & !returns;
        }
        unusual |= (returns << 1 | after_return) & !lines;
        (*fields, *records) = (ends & real, ends & lines & real);
        marks.inner_lines += (lines & quoted & real).count_ones() as usize;
        (was_quoted, after_end, after_close, after_return) =
            ((quoted as i64 >> 63) as u64, ends >> 63, closes >> 63, returns >> 63);
    }
    marks.is_plain = unusual == 0;
    (stray == 0).then_some(marks)
}

/// The rule itself, for any dialect.
fn by_bytes(text: &[u8], dialect: &Dialect) -> Marks {
    let words = text.len().div_ceil(64);
    let mut marks = Marks { fields: vec![0; words], records: vec![0; words], inner_lines: 0, is_plain: false };
    let (mut index, mut field_start, mut quoted) = (0, 0, false);
    while let Some(&byte) = text.get(index) {
        let mut length = 1;
        if Some(byte) == dialect.escape {
            marks.inner_lines += usize::from(text.get(index + 1) == Some(&dialect.line_end));
            length = 2;
        } else if Some(byte) == dialect.quote {
            match quoted {
                true if text.get(index + 1) == Some(&byte) => length = 2,
                _ => quoted = !quoted && index == field_start,
            }
        } else if byte == dialect.line_end && quoted {
            marks.inner_lines += 1;
        } else if byte == dialect.line_end
            || (!quoted && byte == dialect.delimiter[0] && text[index..].starts_with(&dialect.delimiter))
        {
            marks.fields[index / 64] |= 1 << (index % 64);
            if byte == dialect.line_end {
                marks.records[index / 64] |= 1 << (index % 64);
            } else {
                length = dialect.delimiter.len();
            }
            field_start = index + length;
        }
        index += length;
    }
    marks
}

impl Marks {
    /// Forgets what follows the last whole record, and gives the length up to there.
    pub fn cut_at_last_record(&mut self) -> Option<usize> {
        let word = self.records.iter().rposition(|bits| *bits != 0)?;
        let unused = self.records[word].leading_zeros();
        self.records.truncate(word + 1);
        self.fields.truncate(word + 1);
        self.fields[word] &= u64::MAX >> unused;
        Some(64 * (word + 1) - unused as usize)
    }
}

pub fn count(bits: &[u64]) -> usize {
    bits.iter().map(|word| word.count_ones() as usize).sum()
}

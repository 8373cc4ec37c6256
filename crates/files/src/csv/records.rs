//! A chunk's cells, found by position and never copied.

use std::borrow::Cow;
use std::ops::Range;

use super::chunks::TextChunk;
use super::dialect::Dialect;
use super::scan;

/// Spare bytes after the text, so that a short cell can be copied as one block of this size.
pub const PADDING: usize = 32;

pub struct Records {
    pub text: Vec<u8>,
    /// Cell `i` ends at `ends[i + 1]`, and starts just after `ends[i]` and its delimiter.
    ends: Vec<u32>,
    pub records: Vec<Record>,
    pub is_plain: bool,
    pub is_utf8: bool,
    pub dialect: Dialect,
}

#[derive(Clone, Copy)]
pub struct Record {
    /// The index of its first cell.
    first: u32,
    pub cells: u32,
    /// Where its text starts and ends, without the line end.
    start: u32,
    end: u32,
    pub line: u64,
}

impl Records {
    pub fn new(TextChunk { mut text, marks, first_line }: TextChunk, dialect: Dialect) -> Self {
        // First, since it brings the text into this core's cache faster than what follows would.
        let is_utf8 = simdutf8::basic::from_utf8(&text).is_ok();
        let mut ends = vec![0; 1 + scan::count(&marks.fields) + 64];
        let mut records = Vec::with_capacity(scan::count(&marks.records));
        let (mut count, mut first, mut start, mut line) = (0, 0, 0, first_line);
        for (word, (&fields, &(mut breaks))) in marks.fields.iter().zip(&marks.records).enumerate() {
            let (base, mut bits) = (64 * word as u32, fields);
            // Eight at a time and past the last, since a loop that stops exactly is mispredicted in every word.
            for eight in ends[count + 1..count + 65].as_chunks_mut::<8>().0 {
                for end in eight {
                    *end = base + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                if bits == 0 {
                    break;
                }
            }
            while breaks != 0 {
                let at = base + breaks.trailing_zeros();
                let next = count as u32 + (fields & (breaks ^ (breaks - 1))).count_ones();
                let whole = &text[start as usize..at as usize];
                let returns = whole.iter().rev().take_while(|byte| **byte == b'\r').count();
                records.push(Record { first, cells: next - first, start, end: at - returns as u32, line });
                line += 1 + if marks.inner_lines > 0 {
                    memchr::memchr_iter(dialect.line_end, whole).count() as u64
                } else {
                    0
                };
                (first, start) = (next, at + 1);
                breaks &= breaks - 1;
            }
            count += fields.count_ones() as usize;
        }
        text.extend([0; PADDING]);
        Self { text, ends, records, is_plain: marks.is_plain, is_utf8, dialect }
    }

    /// Where a cell stands, with its quotes.
    #[inline(always)]
    pub fn span(&self, record: &Record, cell: usize) -> Range<usize> {
        let index = record.first as usize + cell;
        let start =
            if cell == 0 { record.start as usize } else { self.ends[index] as usize + self.dialect.delimiter.len() };
        start..self.ends[index + 1].min(record.end) as usize
    }

    /// Where one cell stands in each record.
    pub fn column(&self, cell: usize) -> Vec<[u32; 2]> {
        if cell == 0 {
            return self.records.iter().map(|record| [record.start, self.span(record, 0).end as u32]).collect();
        }
        // As `span` does it, with what is the same for every record taken out of the loop.
        let (ends, delimiter) = (&self.ends[cell..], self.dialect.delimiter.len() as u32);
        let span = |record: &Record| {
            let pair = &ends[record.first as usize..][..2];
            [pair[0] + delimiter, pair[1].min(record.end)]
        };
        self.records.iter().map(span).collect()
    }

    pub fn unquote(&self, spans: &mut [[u32; 2]]) {
        for span in spans {
            let inner = self.unquoted(span[0] as usize..span[1] as usize);
            *span = [inner.start as u32, inner.end as u32];
        }
    }

    #[inline(always)]
    fn is_quoted(&self, span: &Range<usize>) -> bool {
        (Some(self.text[span.start]) == self.dialect.quote) & (span.len() >= 2)
    }

    /// Where a cell's text stands. It may still hold doubled quotes and escapes.
    #[inline(always)]
    fn unquoted(&self, span: Range<usize>) -> Range<usize> {
        let quotes = usize::from(self.is_quoted(&span));
        let padding = usize::from(self.dialect.is_padded && !span.is_empty() && self.text[span.start] == b' ');
        span.start + quotes + padding..span.end - quotes
    }

    pub fn whole(&self, record: &Record) -> &[u8] {
        &self.text[record.start as usize..record.end as usize]
    }

    /// A whole record, with the bytes themselves where they are not text, so that nothing is lost.
    pub fn escaped(&self, record: &Record) -> String {
        self.whole(record)
            .utf8_chunks()
            .map(|part| format!("{}{}", part.valid(), part.invalid().escape_ascii()))
            .collect()
    }

    /// The text of a cell, or `None` if something follows its closing quote.
    pub fn value(&self, span: Range<usize>) -> Option<Cow<'_, [u8]>> {
        let Dialect { quote, escape, delimiter, line_end, .. } = &self.dialect;
        let quote = quote.filter(|_| self.is_quoted(&span));
        if quote.is_some_and(|quote| self.text[span.end - 1] != quote) {
            return None;
        }
        let inner = &self.text[self.unquoted(span)];
        let Some(special) =
            quote.or(*escape).filter(|special| memchr::memchr2(*special, escape.unwrap_or(*special), inner).is_some())
        else {
            return Some(inner.into());
        };
        let (mut value, mut bytes) = (Vec::with_capacity(inner.len()), inner.iter().copied().peekable());
        while let Some(byte) = bytes.next() {
            value.push(if Some(byte) == *escape {
                // Before any other character it is itself, as in `C:\temp`.
                bytes
                    .next_if(|next| {
                        [byte, special, delimiter[0], *line_end].contains(next) || Some(*next) == self.dialect.quote
                    })
                    .unwrap_or(byte)
            } else if Some(byte) == quote {
                bytes.next_if_eq(&byte)?
            } else {
                byte
            });
        }
        Some(value.into())
    }

    /// A cell for people to read, even a broken one.
    pub fn shown(&self, record: &Record, cell: usize) -> String {
        let span = self.span(record, cell);
        String::from_utf8_lossy(&self.value(span.clone()).unwrap_or(self.text[span].into())).into_owned()
    }

    pub fn all_shown(&self, record: &Record) -> Vec<String> {
        (0..record.cells as usize).map(|cell| self.shown(record, cell)).collect()
    }

    /// Whether the cells from `first` on hold only spaces. A quoted empty text is something.
    #[inline]
    pub fn is_blank_from(&self, record: &Record, first: usize) -> bool {
        (first..record.cells as usize)
            .all(|cell| self.text[self.span(record, cell)].iter().all(u8::is_ascii_whitespace))
    }
}

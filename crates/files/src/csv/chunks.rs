//! Cuts a file into chunks of whole records, which can then be decoded on any core.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use encoding_rs::Encoding;
use samovar_model::{Problem, Result};

use super::bytes::{self, Text};
use super::dialect::Dialect;
use super::scan::{self, Marks};
use crate::MAX_ROW_MEGABYTES;
use crate::codes;
use crate::paths::Named;

pub struct TextChunk {
    /// Ends with a line end.
    pub text: Vec<u8>,
    pub marks: Marks,
    pub first_line: u64,
}

pub struct Chunker {
    file: Named,
    text: Text,
    /// What has been read beyond the last chunk.
    pending: Vec<u8>,
    is_at_end: bool,
    next_line: u64,
    pub dialect: Dialect,
    /// Counts the bytes that are taken from the file.
    pub fetched: Arc<AtomicU64>,
}

impl Chunker {
    pub fn open(file: &Named, encoding: &'static Encoding, dialect: Dialect) -> Result<Self> {
        Self::of(file, |fetched| bytes::open(&file.place, encoding, fetched), dialect)
    }

    /// `text` opens the file, and counts what is taken from it.
    pub fn of(
        file: &Named,
        text: impl FnOnce(Arc<AtomicU64>) -> io::Result<Text>,
        mut dialect: Dialect,
    ) -> Result<Self> {
        let fetched = Arc::<AtomicU64>::default();
        let open = || {
            let mut text = BufReader::with_capacity(64 << 10, text(fetched.clone())?);
            let head = text.fill_buf()?;
            let first_end = head.iter().skip_while(|byte| !b"\r\n".contains(byte)).find(|byte| **byte != b'\r');
            if first_end.is_some_and(|byte| *byte != b'\n')
                || (first_end.is_none() && head.ends_with(b"\r") && head.len() < 4096)
            {
                dialect.line_end = b'\r';
            }
            Ok::<_, io::Error>(Box::new(text))
        };
        let text = open().map_err(|cause| file.cannot_unpack(cause))?;
        Ok(Self { file: file.clone(), text, pending: Vec::new(), is_at_end: false, next_line: 1, dialect, fetched })
    }

    /// Reads until `pending` holds `bytes`, or the file ends.
    fn fill(&mut self, bytes: usize) -> Result<()> {
        let missing = bytes.saturating_sub(self.pending.len());
        if missing > 0 && !self.is_at_end {
            self.pending.reserve_exact(missing + super::records::PADDING);
            let read = self
                .text
                .by_ref()
                .take(missing as u64)
                .read_to_end(&mut self.pending)
                .map_err(|cause| self.file.cannot_unpack(cause))?;
            self.is_at_end = read < missing;
            if self.is_at_end && self.pending.last().is_some_and(|last| *last != self.dialect.line_end) {
                self.pending.push(self.dialect.line_end);
            }
        }
        Ok(())
    }

    /// Drops lines, whatever quotes they hold.
    pub fn skip_lines(&mut self, count: u64) -> Result<()> {
        let last = self.next_line.saturating_add(count);
        while self.next_line < last {
            self.fill(64 << 10)?;
            let ends = memchr::memchr_iter(self.dialect.line_end, &self.pending).take((last - self.next_line) as usize);
            match ends.enumerate().last() {
                Some((index, end)) => {
                    self.next_line += index as u64 + 1;
                    self.pending.drain(..=end);
                }
                None if self.is_at_end => break,
                None => self.pending.clear(),
            }
        }
        Ok(())
    }

    /// The records that end within about `bytes`, or at least one; without moving on.
    pub fn peek(&mut self, bytes: usize, dialect: &Dialect) -> Result<Option<TextChunk>> {
        Ok(self.scan(bytes, dialect)?.map(|(marks, length)| TextChunk {
            text: self.pending[..length].to_vec(),
            marks,
            first_line: self.next_line,
        }))
    }

    pub fn next(&mut self, bytes: usize) -> Result<Option<TextChunk>> {
        let Some((marks, length)) = self.scan(bytes, &self.dialect.clone())? else { return Ok(None) };
        let rest = self.pending.split_off(length);
        let (text, first_line) = (std::mem::replace(&mut self.pending, rest), self.next_line);
        self.next_line += match marks.inner_lines {
            0 => scan::count(&marks.records),
            _ => memchr::memchr_iter(self.dialect.line_end, &text).count(),
        } as u64;
        Ok(Some(TextChunk { text, marks, first_line }))
    }

    fn scan(&mut self, mut bytes: usize, dialect: &Dialect) -> Result<Option<(Marks, usize)>> {
        loop {
            self.fill(bytes)?;
            let window = &self.pending[..self.pending.len().min(bytes + 1)];
            let mut marks = scan::scan(window, dialect);
            let problem = match marks.cut_at_last_record() {
                Some(length) => return Ok(Some((marks, length))),
                None if window.is_empty() => return Ok(None),
                None if self.is_at_end && window.len() == self.pending.len() => Problem::new(codes::UNCLOSED_QUOTE),
                None if bytes >= MAX_ROW_MEGABYTES << 20 => {
                    Problem::new(codes::LINE_TOO_LONG).arg("limit", MAX_ROW_MEGABYTES)
                }
                None => {
                    bytes = (4 * bytes).min(MAX_ROW_MEGABYTES << 20);
                    continue;
                }
            };
            let start = String::from_utf8_lossy(&window[..window.len().min(80)]);
            return Err(problem
                .file(&self.file.shown)
                .line(self.next_line)
                .value(start.lines().next().unwrap_or_default())
                .into());
        }
    }
}

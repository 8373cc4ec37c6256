//! Which lines of a file are rows. Chunks are held back until it is known that they are no part of the footer.

use std::collections::VecDeque;
use std::io::{self, BufReader, Read};
use std::sync::Arc;

use regex::bytes::Regex;
use samovar_model::Result;

use super::cells::Cutting;
use crate::csv::bytes::{self, Text};
use crate::csv::chunks::Chunker;
use crate::csv::dialect::Dialect;
use crate::csv::records::Records;
use crate::paths::Named;
use crate::reading::{Piece, Pieces, Reader};

const CHUNK_BYTES: usize = 512 << 10;

pub struct Layout {
    pub dialect: Dialect,
    /// Of a file without line ends.
    pub line_bytes: Option<usize>,
    pub header_lines: usize,
    /// The fields, if they are looked for in the header.
    pub names: Option<Vec<String>>,
    pub footer_lines: usize,
    pub keeps_empty_lines: bool,
    pub only: Option<Regex>,
    pub skip: Option<Regex>,
    pub until: Option<Regex>,
    pub cutting: Arc<Cutting>,
}

impl Reader for Layout {
    fn open(self: Arc<Self>, file: &Named) -> Result<Pieces> {
        file.refuse_device()?;
        let text = |fetched| {
            let mut bytes = bytes::unpacked(&file.place, fetched)?;
            if let Some(width) = self.line_bytes {
                bytes = Box::new(Broken { bytes: BufReader::new(bytes), width, left: width });
            }
            bytes::decoded(bytes, self.cutting.encoding)
        };
        let mut lines = Lines {
            chunker: Chunker::of(file, text, self.dialect.clone())?,
            header_left: self.header_lines,
            cutting: self.cutting.clone(),
            held: VecDeque::new(),
            is_at_end: false,
            layout: self,
        };
        Ok(Box::new(std::iter::from_fn(move || lines.next().transpose())))
    }
}

/// Puts a line feed after every `width` bytes.
struct Broken {
    bytes: BufReader<Text>,
    width: usize,
    left: usize,
}

impl Read for Broken {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if let (0, [first, ..]) = (self.left, &mut *out) {
            (*first, self.left) = (b'\n', self.width);
            return Ok(1);
        }
        let room = out.len().min(self.left);
        self.bytes.read(&mut out[..room]).inspect(|count| self.left -= count)
    }
}

struct Lines {
    layout: Arc<Layout>,
    chunker: Chunker,
    header_left: usize,
    cutting: Arc<Cutting>,
    held: VecDeque<Records>,
    is_at_end: bool,
}

impl Lines {
    fn next(&mut self) -> Result<Option<Piece>> {
        let footer = self.layout.footer_lines;
        let following = |held: &VecDeque<Records>| held.iter().skip(1).map(|next| next.records.len()).sum::<usize>();
        while !self.is_at_end && (self.held.is_empty() || following(&self.held) < footer) {
            match self.chunker.next(CHUNK_BYTES)? {
                Some(chunk) => self.hold(Records::new(chunk, self.chunker.dialect.clone())),
                None => self.is_at_end = true,
            }
        }
        let (of_footer, cutting) = (footer.saturating_sub(following(&self.held)), self.cutting.clone());
        Ok(self.held.pop_front().map(|mut records| {
            records.records.truncate(records.records.len().saturating_sub(of_footer));
            let (lines, bytes) = (records.records.iter().map(|record| record.line).collect(), records.text.len());
            Piece { lines, bytes, cut: Box::new(move |wanted| cutting.cut(&records, wanted)) }
        }))
    }

    fn hold(&mut self, mut records: Records) {
        let (layout, mut all) = (&self.layout, std::mem::take(&mut records.records));
        all.retain(|record| {
            let line = records.whole(record);
            if self.is_at_end || (line.is_empty() && !layout.keeps_empty_lines) {
                return false;
            } else if self.header_left > 0 {
                self.header_left -= 1;
                if let Some(names) = &layout.names {
                    self.cutting = Arc::new(layout.cutting.below(&records.all_shown(record), names));
                }
                return false;
            }
            let has = |pattern: &Option<Regex>| pattern.as_ref().map(|pattern| pattern.is_match(line));
            self.is_at_end = has(&layout.until) == Some(true);
            !self.is_at_end && has(&layout.skip) != Some(true) && has(&layout.only) != Some(false)
        });
        records.records = all;
        self.held.extend((!records.records.is_empty()).then_some(records));
    }
}

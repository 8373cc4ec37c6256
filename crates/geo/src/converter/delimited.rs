//! Cuts delimited text into records. Lines may end in LF, CRLF or CR.

use std::io::{BufRead, BufReader, Read};

use csv_core::ReadRecordResult;
use samovar_files::MAX_ROW_MEGABYTES;
use samovar_files::codes::LINE_TOO_LONG;
use samovar_files::paths::Named;
use samovar_model::{Problem, Result};

use super::records::Record;

pub struct Delimited {
    file: Named,
    text: BufReader<Box<dyn Read + Send>>,
    parser: csv_core::Reader,
    lines: Lines,
    /// Room for a record's cells, and for their ends.
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

#[derive(Default)]
struct Lines {
    ended: u64,
    last: u8,
}

impl Lines {
    fn pass(&mut self, bytes: &[u8]) {
        for place in memchr::memchr2_iter(b'\r', b'\n', bytes) {
            let before = place.checked_sub(1).map_or(self.last, |before| bytes[before]);
            self.ended += u64::from([before, bytes[place]] != *b"\r\n");
        }
        self.last = bytes.last().copied().unwrap_or(self.last);
    }
}

impl Delimited {
    pub fn new(file: Named, text: Box<dyn Read + Send>, parser: csv_core::Reader, skipped: usize) -> Result<Self> {
        let text = BufReader::with_capacity(256 << 10, text);
        let mut this = Self { file, text, parser, lines: Lines::default(), bytes: vec![0; 1024], ends: vec![0; 16] };
        this.pass_while(|lines, _| lines.ended < skipped as u64).map(|_| this)
    }

    /// False if the file ends first.
    fn pass_while(&mut self, is_skipped: impl Fn(&Lines, u8) -> bool) -> Result<bool> {
        loop {
            match self.text.fill_buf().map_err(|cause| self.file.cannot_unpack(cause))?.first() {
                Some(&next) if is_skipped(&self.lines, next) => self.lines.pass(&[next]),
                next => return Ok(next.is_some()),
            }
            self.text.consume(1);
        }
    }

    fn record(&mut self) -> Result<Option<Record>> {
        if !self.pass_while(|_, next| b"\r\n".contains(&next))? {
            return Ok(None);
        }
        let (line, mut length, mut count) = (self.lines.ended + 1, 0, 0);
        loop {
            let text = self.text.fill_buf().map_err(|cause| self.file.cannot_unpack(cause))?;
            // The parser would close an open quote at the end of the file. A line break ends only a whole record.
            let is_end = text.is_empty();
            let (result, read, written, ended) = self.parser.read_record(
                if is_end { b"\n" } else { text },
                &mut self.bytes[length..],
                &mut self.ends[count..],
            );
            (length, count) = (length + written, count + ended);
            if !is_end {
                self.lines.pass(&text[..read]);
                self.text.consume(read);
            }
            match result {
                _ if length + count > MAX_ROW_MEGABYTES << 20 => {
                    let problem = Problem::new(LINE_TOO_LONG).arg("limit", MAX_ROW_MEGABYTES);
                    return Err(problem.file(&self.file.shown).line(line).into());
                }
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty if !is_end => {}
                _ => {
                    let is_open = result == ReadRecordResult::InputEmpty;
                    let (bytes, mut ends) = (self.bytes[..length].to_vec(), self.ends[..count].to_vec());
                    ends.extend(is_open.then(|| length.saturating_sub(1)));
                    return Ok(Some(Record { line, bytes, ends, is_open }));
                }
            }
        }
    }
}

impl Iterator for Delimited {
    type Item = Result<Record>;

    /// Spreadsheets save an empty row as its delimiters.
    fn next(&mut self) -> Option<Self::Item> {
        std::iter::from_fn(|| self.record().transpose())
            .find(|record| !record.as_ref().is_ok_and(|record| record.bytes.trim_ascii().is_empty()))
    }
}

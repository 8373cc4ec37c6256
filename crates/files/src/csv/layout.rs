//! The top of a file: its delimiter, any title, and the header.

use std::collections::HashMap;

use samovar_model::names::Unique;
use samovar_model::{Problem, Result};

use super::chunks::Chunker;
use super::dialect::Dialect;
use super::infer::Guess;
use super::records::{Record, Records};
use crate::codes;

/// How much of a file is looked at for its delimiter and title.
const HEAD_BYTES: usize = 32 << 10;
const MAX_TITLE_ROWS: usize = 30;
const MAX_FIELDS: usize = 20_000;

/// In order of preference. The ones with a space win only where every delimiter has it.
const DELIMITERS: [&str; 7] = [", ", "; ", ",", "\t", ";", "|", "\u{1}"];

/// The first records of a file, without the empty ones.
pub struct Head {
    records: Records,
    /// The most common number of cells in a record.
    width: usize,
    /// The share of the records that have it.
    agreement: f64,
    /// The index of the header, or of the first row.
    top: usize,
}

impl Head {
    pub fn read(chunker: &mut Chunker, dialect: Dialect, may_have_title: bool) -> Result<Option<Self>> {
        let mut bytes = HEAD_BYTES;
        let mut records = loop {
            let Some(chunk) = chunker.peek(bytes, &dialect)? else { return Ok(None) };
            let mut records = Records::new(chunk, dialect.clone());
            let filled = records.records.iter().filter(|record| !records.is_blank_from(record, 0)).copied().collect();
            records.records = filled;
            if records.records.len() > MAX_TITLE_ROWS || bytes > 64 * HEAD_BYTES || records.text.len() < bytes / 2 {
                break records;
            }
            bytes *= 8;
        };
        records.records.truncate(200);
        let mut counts = HashMap::new();
        records.records.iter().for_each(|record| *counts.entry(record.cells).or_insert(0) += 1);
        let Some((count, width)) = counts.into_iter().map(|(width, count)| (count, width as usize)).max() else {
            return Ok(None);
        };
        let mut head = Self { records, width, agreement: 0.0, top: 0 };
        head.top = if may_have_title { head.below_title() } else { 0 };
        head.agreement = f64::from(count) / (head.records.records.len() - head.top) as f64;
        Ok(Some(head))
    }

    fn filled(&self, record: &Record) -> Vec<String> {
        self.records.all_shown(record).into_iter().filter(|cell| !cell.trim().is_empty()).collect()
    }

    fn is_all_words(&self, record: &Record) -> bool {
        self.filled(record).iter().all(|word| Guess::of(word.as_bytes()) == Guess::Text)
    }

    /// A title says little, or stands apart, and a full row of words follows it. A header that is merely
    /// shorter than the rows is no title: skipping it would make a header of the first row.
    fn below_title(&self) -> usize {
        let all = &self.records.records;
        let is_title = |index: &usize| {
            let record = &all[*index];
            let stands_apart = all.get(index + 1).is_some_and(|next| next.line > record.line + 1);
            // pandas leaves the first name of a header blank.
            let says_little =
                2 * self.filled(record).len() + usize::from(self.records.span(record, 0).is_empty()) <= self.width;
            says_little || (stands_apart && record.cells as usize != self.width)
        };
        let is_header = |index: &usize| all[*index].cells as usize == self.width && self.is_all_words(&all[*index]);
        (0..all.len().min(MAX_TITLE_ROWS)).find(|index| !is_title(index)).filter(is_header).unwrap_or(0)
    }

    /// Whether what looks like a title could as well be the header: no empty line follows it, and the rows are all words too.
    pub fn has_doubtful_title(&self) -> bool {
        let (title, rows) = self.records.records.split_at(self.top);
        title.last().is_some_and(|last| last.line + 1 == self.first_line())
            && rows.iter().all(|row| self.is_all_words(row))
    }

    fn first(&self) -> &Record {
        &self.records.records[self.top]
    }

    pub fn dialect(&self) -> &Dialect {
        &self.records.dialect
    }

    pub fn first_line(&self) -> u64 {
        self.first().line
    }

    pub fn has_title(&self) -> bool {
        self.top > 0
    }

    /// The lines that the first record takes.
    pub fn header_lines(&self) -> u64 {
        1 + memchr::memchr_iter(self.dialect().line_end, self.records.whole(self.first())).count() as u64
    }

    pub fn is_text(&self) -> bool {
        std::str::from_utf8(self.records.whole(self.first())).is_ok_and(|text| !text.contains('\0'))
    }

    pub fn first_cells(&self) -> Vec<String> {
        self.records.all_shown(self.first())
    }

    /// The header's names, made unique; or `column1`, `column2` and so on.
    pub fn names(&self, has_header: bool, declared: usize) -> Result<Vec<String>> {
        let mut cells = self.first_cells();
        if cells.len() > MAX_FIELDS {
            return Err(Problem::new(codes::TOO_MANY_FIELDS).arg("limit", MAX_FIELDS).into());
        }
        // A delimiter at the end of every line makes no field. Without a header, only the declared fields can say so.
        let rows = &self.records.records[self.top..];
        while (has_header || cells.len() == declared + 1)
            && cells.len() > 1
            && rows.iter().all(|record| self.records.is_blank_from(record, cells.len() - 1))
        {
            cells.pop();
        }
        let mut names = Unique::default();
        let name =
            |(index, cell): (usize, &String)| match cell.trim_matches(|c: char| c.is_whitespace() || c.is_control()) {
                name if has_header && !name.is_empty() => names.take(name),
                _ => names.take(&format!("column{}", index + 1)),
            };
        Ok(cells.iter().enumerate().map(name).collect())
    }

    /// The head under the delimiter that splits the first record, and most of the others alike.
    pub fn detect(chunker: &mut Chunker, may_have_title: bool) -> Result<Option<Self>> {
        let mut heads = Vec::new();
        for delimiter in DELIMITERS {
            let dialect = Dialect { delimiter: delimiter.into(), ..chunker.dialect.clone() };
            // Under the wrong delimiter a quote may seem never to close.
            let head = Self::read(chunker, dialect, may_have_title).ok().flatten();
            heads.extend(head.filter(|head| head.first().cells > 1 && head.is_plausible()));
        }
        let score = |head: &Self| {
            (
                head.first().cells as usize == head.width,
                (head.agreement.min(1.0) * 100.0) as u32,
                !head.has_title(),
                head.width,
            )
        };
        let Some(best) = heads.iter().map(score).max() else { return Ok(None) };
        let mut heads = heads.into_iter().filter(|head| score(head) == best);
        let mut first = heads.next();
        if let Some(first) = &first
            && let Some(second) = heads.find(|other| other.dialect().delimiter[0] != first.dialect().delimiter[0])
        {
            return Err(Problem::new(codes::AMBIGUOUS_DELIMITER)
                .arg("first", first.dialect().shown())
                .arg("second", second.dialect().shown())
                .into());
        }
        if let Some(head) = first.as_mut().filter(|_| may_have_title) {
            head.records.dialect.is_padded = head.first_cells()[1..].iter().all(|cell| cell.starts_with(' '));
        }
        Ok(first)
    }

    fn is_plausible(&self) -> bool {
        let Dialect { delimiter, quote, .. } = self.dialect();
        // A delimiter with a space would not see a quote that follows one without.
        let misses_quotes = delimiter.len() > 1
            && quote.is_some_and(|quote| memchr::memmem::find(&self.records.text, &[delimiter[0], quote]).is_some());
        // Some exports put a tab after each value, to keep Excel from reading it as a number.
        let splits_too_early = self.first_cells()[1..].iter().any(|name| name.starts_with([',', ';']));
        !misses_quotes
            && !splits_too_early
            && (0..self.first().cells as usize)
                .all(|cell| self.records.value(self.records.span(self.first(), cell)).is_some())
    }
}

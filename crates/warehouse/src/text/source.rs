//! Rows from the files of a text table. As in Hive, the columns that a line lacks are NULL, and those past the last are
//! ignored; but a value that Hive would turn into NULL is a bad row.

use std::io::Read;
use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::DataType;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use memchr::{memchr2_iter, memrchr2};
use samovar_files::MAX_ROW_MEGABYTES;
use samovar_files::source::{FileFormat, FileRead, unpadded};
use samovar_model::{Problem, Result};
use samovar_step::convert::nested::Parts;
use samovar_step::convert::{Cells, Conversion, Converted, Fault, Rules, text};
use samovar_step::source::{self, Chunk, Chunks, Decoded, Origin};
use samovar_step::{declared, types};

use super::layout::{self, Layout};

const CHUNK_BYTES: u64 = 1 << 20;

/// Hive 4 leaves the padding out.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

type Span = [u32; 2];

/// A line ends with LF, CR or both.
fn lines(text: &[u8]) -> Vec<Span> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for end in memchr2_iter(b'\n', b'\r', text) {
        if !(end == start && end > 0 && text[end - 1..=end] == *b"\r\n") {
            lines.push([start as u32, end as u32]);
        }
        start = end + 1;
    }
    lines.extend((start < text.len()).then_some([start as u32, text.len() as u32]));
    lines
}

impl FileFormat for Layout {
    fn chunks(&self, read: FileRead) -> Result<Chunks> {
        read.source.columns[..read.width()].iter().try_for_each(|column| self.check(column))?;
        let (file, encoding) = (read.part.file.clone(), layout::encoding(&self.encoding)?);
        let mut text = samovar_files::decode_text(&file.place, encoding, Default::default())
            .map_err(|cause| file.cannot_unpack(cause))?;
        let (origin, mut line, mut pending) = (read.cx.origins.add(Origin::Lines(file.shown.clone())), 0, Vec::new());
        let parser = Arc::new(Parser { layout: self.clone(), read });
        let mut next = move || loop {
            let (before, limit) = (pending.len(), MAX_ROW_MEGABYTES);
            if before > limit << 20 {
                return Err(Problem::new(samovar_files::codes::LINE_TOO_LONG)
                    .arg("limit", limit)
                    .file(&file.shown)
                    .line(line + 1)
                    .into());
            }
            pending.reserve(CHUNK_BYTES as usize);
            let added =
                text.by_ref().take(CHUNK_BYTES).read_to_end(&mut pending).map_err(|cause| file.cannot_unpack(cause))?;
            // A last CR may be the first half of a line's end.
            let known = &pending[..pending.len() - usize::from(pending.ends_with(b"\r"))];
            let cut = match known.get(before..).and_then(|new| memrchr2(b'\n', b'\r', new)) {
                _ if pending.is_empty() => return Ok(None),
                _ if added == 0 => pending.len(),
                Some(last) => before + last + 1,
                None => continue,
            };
            let rest = pending.split_off(cut);
            let (chunk, parser) = (std::mem::replace(&mut pending, rest), parser.clone());
            let mut lines = lines(&chunk);
            let skipped = parser.layout.header_lines.saturating_sub(line as usize).min(lines.len());
            let first = origin + line + skipped as u64 + 1;
            line += lines.len() as u64;
            lines.drain(..skipped);
            return Ok(Some(Box::new(move || parser.decode(&chunk, &lines, first)) as Chunk));
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose())))
    }
}

struct Parser {
    layout: Layout,
    read: FileRead,
}

impl Parser {
    fn split(&self, text: &[u8], [mut start, end]: Span, level: usize, mut each: impl FnMut(Span)) {
        let (separator, bytes) = (self.layout.separators()[level], &text[start as usize..end as usize]);
        let (first, mut escaped) = (start, usize::MAX);
        for at in memchr2_iter(separator, self.layout.escape.map_or(separator, |escape| escape as u8), bytes) {
            if at != escaped && bytes[at] == separator {
                each([start, first + at as u32]);
                start = first + at as u32 + 1;
            } else if at != escaped {
                escaped = at + 1;
            }
        }
        each([start, end]);
    }

    /// The first `width` parts of each, by part.
    fn columns(
        &self,
        text: &[u8],
        rows: impl ExactSizeIterator<Item = Option<Span>>,
        level: usize,
        width: usize,
    ) -> Vec<Vec<Option<Span>>> {
        let mut columns = vec![vec![None; rows.len()]; width];
        for (row, span) in rows.enumerate().filter_map(|(row, span)| Some((row, span?))) {
            let mut slots = columns.iter_mut();
            self.split(text, span, level, |part| slots.next().into_iter().for_each(|column| column[row] = Some(part)));
        }
        columns
    }

    fn decode(&self, text: &[u8], lines: &[Span], first: u64) -> Result<Vec<Decoded>> {
        let (FileRead { cx, source: files, .. }, width) = (&self.read, self.read.width());
        let batch = |(index, lines): (usize, &[Span])| {
            let spans = self.columns(text, lines.iter().copied().map(Some), 0, width);
            let shown = |column: usize, row: usize| {
                Some(String::from_utf8_lossy(cell(text, self.value(text, spans[column][row])?)).into_owned())
            };
            let (mut arrays, mut problems) = (Vec::new(), Vec::new());
            for (&column, field) in cx.columns.iter().zip(cx.schema.fields()) {
                let Some(own) = spans.get(column) else {
                    arrays.push(self.read.constant(column, lines.len())?);
                    continue;
                };
                let (Converted { array, faults }, conversion) =
                    (self.parse(text, own, field.data_type(), 1)?, self.conversion(field.data_type()));
                let problem = |(row, fault)| {
                    (row, conversion.problem(fault, shown(column, row).unwrap_or_default()).field(field.name()))
                };
                problems.extend(faults.into_iter().map(problem));
                arrays.push(unpadded(&array, &files.columns[column])?);
            }
            let rows = source::batch(cx.schema.clone(), arrays, lines.len())?;
            let mut decoded = Decoded::numbered(rows, first + (index * cx.batch_rows) as u64);
            let constants = || {
                self.read
                    .part
                    .constants
                    .iter()
                    .map(|value| value.is_valid(0).then(|| text::shown(value, 0, files.zone)))
            };
            decoded.reject(problems, |row| (0..width).map(|column| shown(column, row)).chain(constants()).collect())?;
            Ok(decoded)
        };
        lines.chunks(cx.batch_rows).enumerate().map(batch).collect()
    }

    fn conversion(&self, kind: &DataType) -> Conversion {
        let cuts = self.read.source.cut_nanoseconds && *kind == types::TIMESTAMP;
        Conversion::new(kind.clone(), if cuts { Rules::Spark } else { Rules::Exact }, self.read.source.zone)
    }

    fn value(&self, text: &[u8], span: Option<Span>) -> Option<Span> {
        span.filter(|span| cell(text, *span) != self.layout.null_text.as_bytes())
    }

    fn parse(&self, text: &[u8], spans: &[Option<Span>], kind: &DataType, level: usize) -> Result<Converted> {
        let mut spans: Vec<_> = spans.iter().map(|span| self.value(text, *span)).collect();
        let nulls = spans.contains(&None).then(|| spans.iter().map(Option::is_some).collect::<NullBuffer>());
        let rewritten = |change: &dyn Fn(&[u8]) -> Vec<u8>| {
            spans.iter().map(|span| Some(change(cell(text, (*span)?)))).collect::<BinaryArray>()
        };
        let (fields, mut offsets) = (declared::children(kind), None);
        let inner = match (kind, self.layout.escape) {
            (DataType::Struct(_), _) => self.columns(text, spans.iter().copied(), level, fields.len()),
            (DataType::List(_) | DataType::Map(..), _) => {
                let (mut items, mut ends) = (Vec::new(), vec![0]);
                for span in &spans {
                    span.iter()
                        .filter(|[start, end]| start < end)
                        .for_each(|span| self.split(text, *span, level, |item| items.push(Some(item))));
                    ends.push(items.len() as i32);
                }
                offsets = Some(OffsetBuffer::new(ends.into()));
                if fields.len() == 2 { self.columns(text, items.into_iter(), level + 1, 2) } else { vec![items] }
            }
            // Hive takes what is not Base64 as it stands.
            (DataType::Binary, _) => {
                return Ok(
                    (Arc::new(rewritten(&|cell| BASE64.decode(cell).unwrap_or(cell.to_vec()))) as ArrayRef).into()
                );
            }
            (_, Some(escape)) => {
                return Ok(self.conversion(kind).parse(&Cells::of(&rewritten(&|cell| unescaped(cell, escape as u8)))));
            }
            (_, None) => {
                return Ok(self.conversion(kind).parse(&Cells {
                    text,
                    spans: spans.iter().map(|span| span.unwrap_or_default()).collect(),
                    nulls,
                }));
            }
        };
        let (mut parts, mut faults) = (Parts { children: Vec::new(), offsets, nulls }, Vec::new());
        let below = level + 1 + usize::from(matches!(kind, DataType::Map(..)));
        for (field, inner) in fields.iter().zip(inner) {
            let Converted { array, faults: mut found } = self.parse(text, &inner, field.data_type(), below)?;
            found.extend(
                (0..array.len())
                    .filter(|key| !field.is_nullable() && array.is_null(*key))
                    .map(|key| (key, Fault::Invalid)),
            );
            faults.extend(found.into_iter().map(|(index, fault)| (parts.row_of(index), fault)));
            parts.children.push(array);
        }
        if faults.is_empty() {
            return parts.join(kind).map(Converted::from);
        }
        // A map's key cannot be NULL, so the rows with a fault are emptied, and the others read again.
        faults.iter().for_each(|(row, _)| spans[*row] = None);
        Ok(Converted { array: self.parse(text, &spans, kind, level)?.array, faults })
    }
}

fn cell(text: &[u8], [start, end]: Span) -> &[u8] {
    &text[start as usize..end as usize]
}

fn unescaped(cell: &[u8], escape: u8) -> Vec<u8> {
    let mut bytes = cell.iter().copied();
    let next = || match bytes.next()? {
        byte if byte == escape => Some(bytes.next().map_or(escape, |letter| {
            if letter == b'n' {
                b'\n'
            } else if letter == b'r' {
                b'\r'
            } else {
                letter
            }
        })),
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}

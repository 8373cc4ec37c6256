//! One field of many messages, as text that is then converted as a CSV cell is.

use arrow::array::NullBufferBuilder;
use samovar_step::convert::Cells;

/// Parsers read a few bytes past a cell.
const PADDING: [u8; 32] = [0; 32];

pub struct Texts {
    text: Vec<u8>,
    spans: Vec<[u32; 2]>,
    nulls: NullBufferBuilder,
}

impl Texts {
    pub fn new(rows: usize) -> Self {
        Self {
            text: Vec::with_capacity(12 * rows),
            spans: Vec::with_capacity(rows),
            nulls: NullBufferBuilder::new(rows),
        }
    }

    pub fn push(&mut self, cell: Option<&[u8]>) {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(cell.unwrap_or_default());
        self.spans.push([start, self.text.len() as u32]);
        self.nulls.append(cell.is_some());
    }

    pub fn holds(&self, byte: u8) -> bool {
        memchr::memchr(byte, &self.text).is_some()
    }

    pub fn cells(&mut self) -> Cells<'_> {
        self.text.extend(PADDING);
        Cells { text: &self.text, spans: std::mem::take(&mut self.spans), nulls: self.nulls.finish() }
    }
}

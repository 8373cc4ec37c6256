//! An open file, read in ranges by any thread.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};

use crate::store::Ranges;

#[derive(Clone)]
pub struct Reader {
    file: Arc<dyn Ranges>,
    /// Ranges that are in memory, ascending.
    held: Arc<[(u64, Bytes)]>,
}

impl Reader {
    pub(crate) fn new(file: Arc<dyn Ranges>) -> Self {
        Self { file, held: Arc::new([]) }
    }

    pub fn bytes(&self) -> u64 {
        self.file.bytes()
    }

    /// The lengths in a damaged file claim no memory: a range past the end is an error.
    pub fn read(&self, start: u64, length: usize) -> io::Result<Bytes> {
        let Some(end) = start.checked_add(length as u64).filter(|end| *end <= self.bytes()) else {
            return Err(ErrorKind::UnexpectedEof.into());
        };
        match self.held_from(start) {
            _ if start == end => Ok(Bytes::new()),
            Some(held) if held.len() >= length => Ok(held.slice(..length)),
            _ => self.file.read(start, length),
        }
    }

    fn held_from(&self, start: u64) -> Option<Bytes> {
        let (first, bytes) = &self.held[self.held.partition_point(|(first, _)| *first <= start).checked_sub(1)?];
        ((start - first) < bytes.len() as u64).then(|| bytes.slice((start - first) as usize..))
    }

    /// Fetches `ranges` now, neighbours together, so that many small reads of them cost no round trips.
    pub fn holding(&self, mut ranges: Vec<Range<u64>>) -> io::Result<Self> {
        const GAP_BYTES: u64 = 64 << 10;
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, range| {
            let is_near = next.start <= range.end.saturating_add(GAP_BYTES);
            range.end = if is_near { range.end.max(next.end) } else { range.end };
            is_near
        });
        let fetch = |range: Range<u64>| {
            Ok((range.start, self.read(range.start, range.end.saturating_sub(range.start) as usize)?))
        };
        Ok(Self { file: self.file.clone(), held: ranges.into_iter().map(fetch).collect::<io::Result<_>>()? })
    }

    /// The bytes from `start` on, in pieces that grow, so that a look at the first is quick.
    pub fn stream(&self, start: u64) -> Box<dyn Read + Send> {
        Box::new(Stream { reader: self.clone(), next: start, piece: Bytes::new(), piece_bytes: 4 << 10 })
    }
}

struct Stream {
    reader: Reader,
    next: u64,
    piece: Bytes,
    piece_bytes: u64,
}

impl Read for Stream {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        const MAX_PIECE_BYTES: u64 = 8 << 20;
        if self.piece.is_empty() && self.next < self.reader.bytes() {
            let length = self.piece_bytes.min(self.reader.bytes() - self.next) as usize;
            self.piece = self.reader.held_from(self.next).map_or_else(|| self.reader.read(self.next, length), Ok)?;
            self.next += self.piece.len() as u64;
            self.piece_bytes = (16 * self.piece_bytes).min(MAX_PIECE_BYTES);
        }
        let count = out.len().min(self.piece.len());
        self.piece.copy_to_slice(&mut out[..count]);
        Ok(count)
    }
}

//! The bytes of one stream of a stripe, in compressed chunks, and where each row group starts in them.

use std::io::{self, Write};

use orc_rust::proto::CompressionKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "OrcCompression")]
pub enum Compression {
    /// Fast, and read by everything.
    #[default]
    Snappy,
    /// Small and slow, and read by everything.
    Zlib,
    /// Small and fast. Hive before 4 and Spark before 3.2 cannot read it.
    Zstd,
    /// No compression.
    None,
}

impl Compression {
    pub(super) fn kind(self) -> CompressionKind {
        match self {
            Self::Snappy => CompressionKind::Snappy,
            Self::Zlib => CompressionKind::Zlib,
            Self::Zstd => CompressionKind::Zstd,
            Self::None => CompressionKind::None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Chunking {
    pub compression: Compression,
    pub bytes: usize,
}

pub fn header(length: usize, is_plain: bool) -> [u8; 3] {
    let [low, middle, high, ..] = (length << 1 | usize::from(is_plain)).to_le_bytes();
    [low, middle, high]
}

impl Chunking {
    pub fn append(self, bytes: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        for chunk in bytes.chunks(self.bytes) {
            let packed = match self.compression {
                Compression::Snappy => snap::raw::Encoder::new().compress_vec(chunk)?,
                Compression::Zstd => zstd::bulk::compress(chunk, 1)?,
                Compression::Zlib => {
                    let mut deflate = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::new(3));
                    deflate.write_all(chunk).and_then(|()| deflate.finish())?
                }
                Compression::None => return out.write_all(bytes),
            };
            let stored = if packed.len() < chunk.len() { &packed } else { chunk };
            out.extend(header(stored.len(), stored.len() == chunk.len()));
            out.extend_from_slice(stored);
        }
        Ok(())
    }

    pub fn message(self, message: &impl prost::Message) -> io::Result<Vec<u8>> {
        let mut out = Vec::new();
        self.append(&message.encode_to_vec(), &mut out).map(|()| out)
    }
}

#[derive(Default)]
pub struct Stream {
    /// Kept in pieces, so that growing copies nothing.
    pub done: Vec<Vec<u8>>,
    pub done_bytes: usize,
    /// Not yet compressed.
    pub open: Vec<u8>,
    /// For each row group: the offset of its chunk, and its own in that chunk's text.
    marks: Vec<[usize; 2]>,
}

impl Stream {
    fn close(&mut self, length: usize, chunking: Chunking) -> io::Result<()> {
        if length > 0 {
            let mut piece = Vec::new();
            chunking.append(&self.open[..length], &mut piece)?;
            piece.shrink_to_fit();
            self.open.drain(..length);
            self.done_bytes += piece.len();
            self.done.push(piece);
        }
        Ok(())
    }

    pub fn mark(&mut self, chunking: Chunking) -> io::Result<()> {
        self.close(self.open.len() / chunking.bytes * chunking.bytes, chunking)?;
        self.marks.push([self.done_bytes, self.open.len()]);
        Ok(())
    }

    pub fn flush(&mut self, chunking: Chunking) -> io::Result<()> {
        self.close(self.open.len(), chunking).map(|()| self.open = Vec::new())
    }

    pub fn position(&self, group: usize, chunking: Chunking) -> Vec<u64> {
        let [chunk, within] = self.marks[group].map(|offset| offset as u64);
        if chunking.compression == Compression::None { vec![chunk + within] } else { vec![chunk, within] }
    }
}

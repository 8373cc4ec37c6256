//! Version 1 pages of one column chunk, which every reader knows.

use std::io::Write;

use arrow::buffer::NullBuffer;
use bytes::Bytes;
use parquet::basic::{self, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::varint::push_varint;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Compression {
    /// Fast, and read by everything.
    #[default]
    Snappy,
    /// Smaller and nearly as fast. Old Hive and Spark cannot read it.
    Zstd,
    /// Small and slow.
    Gzip,
    /// No compression.
    None,
}

impl Compression {
    pub(super) fn codec(self) -> basic::Compression {
        match self {
            Self::Snappy => basic::Compression::SNAPPY,
            Self::Zstd => basic::Compression::ZSTD(Default::default()),
            Self::Gzip => basic::Compression::GZIP(Default::default()),
            Self::None => basic::Compression::UNCOMPRESSED,
        }
    }
}

pub struct Pages {
    chunk: TrackedWrite<Vec<u8>>,
    compression: Compression,
    /// The encodings of a dictionary and of its indices. Old readers know them by another name.
    indexed: [Encoding; 2],
    snappy: snap::raw::Encoder,
    /// The page being built, and its compressed form. Both are reused.
    page: Vec<u8>,
    packed: Vec<u8>,
    dictionary_bytes: Option<usize>,
    plain_bytes: usize,
    rows: usize,
}

impl Pages {
    pub fn new(compression: Compression, is_for_old_readers: bool) -> Self {
        let chunk = TrackedWrite::new(Vec::new());
        Self {
            chunk,
            compression,
            indexed: if is_for_old_readers {
                [Encoding::PLAIN_DICTIONARY; 2]
            } else {
                [Encoding::PLAIN, Encoding::RLE_DICTIONARY]
            },
            snappy: snap::raw::Encoder::new(),
            page: Vec::new(),
            packed: Vec::new(),
            dictionary_bytes: None,
            plain_bytes: 0,
            rows: 0,
        }
    }

    /// Comes before the data pages, which then hold indices.
    pub fn dictionary(&mut self, entries: usize, values: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        values(&mut self.page);
        let encoding = self.indexed[0];
        self.flush(|buf| Page::DictionaryPage { buf, num_values: entries as u32, encoding, is_sorted: false })?;
        self.dictionary_bytes = Some(self.chunk.bytes_written());
        Ok(())
    }

    /// `values` appends those of the `rows` that are not NULL.
    pub fn data(&mut self, rows: usize, nulls: Option<&NullBuffer>, values: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        self.page.extend([0; 4]);
        match nulls.filter(|nulls| nulls.null_count() > 0) {
            // Arrow's validity bits are already definition levels of one bit each.
            Some(nulls) => {
                push_varint((rows.div_ceil(8) << 1 | 1) as u128, &mut self.page);
                self.page.extend_from_slice(&nulls.inner().sliced()[..rows.div_ceil(8)]);
            }
            None => {
                push_varint((rows << 1) as u128, &mut self.page);
                self.page.push(1);
            }
        }
        let levels = self.page.len() as u32 - 4;
        self.page[..4].copy_from_slice(&levels.to_le_bytes());
        values(&mut self.page);
        self.rows += rows;
        let encoding = if self.dictionary_bytes.is_some() { self.indexed[1] } else { Encoding::PLAIN };
        let (def_level_encoding, rep_level_encoding) = (Encoding::RLE, Encoding::RLE);
        self.flush(|buf| Page::DataPage {
            buf,
            num_values: rows as u32,
            encoding,
            def_level_encoding,
            rep_level_encoding,
            statistics: None,
        })
    }

    fn flush(&mut self, page: impl FnOnce(Bytes) -> Page) -> Result<()> {
        let packed: Bytes = match self.compression {
            Compression::Snappy => {
                self.packed.resize(self.packed.len().max(snap::raw::max_compress_len(self.page.len())), 0);
                let length = self.snappy.compress(&self.page, &mut self.packed)?;
                Bytes::copy_from_slice(&self.packed[..length])
            }
            Compression::Zstd => zstd::bulk::compress(&self.page, 1)?.into(),
            Compression::Gzip => {
                let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3));
                gzip.write_all(&self.page)?;
                gzip.finish()?.into()
            }
            Compression::None => Bytes::copy_from_slice(&self.page),
        };
        let written = SerializedPageWriter::new(&mut self.chunk)
            .write_page(CompressedPage::new(page(packed), self.page.len()))?;
        self.plain_bytes += written.uncompressed_size;
        self.page.clear();
        Ok(())
    }

    pub fn finish(self, column: ColumnDescPtr, statistics: Option<Statistics>) -> Result<(Bytes, ColumnCloseResult)> {
        let chunk = self.chunk.into_inner()?;
        let encodings =
            [Encoding::PLAIN, Encoding::RLE].into_iter().chain(self.dictionary_bytes.map(|_| self.indexed[1]));
        let metadata = ColumnChunkMetaData::builder(column)
            .set_compression(self.compression.codec())
            .set_encodings(encodings.collect())
            .set_num_values(self.rows as i64)
            .set_total_compressed_size(chunk.len() as i64)
            .set_total_uncompressed_size(self.plain_bytes as i64)
            .set_dictionary_page_offset(self.dictionary_bytes.map(|_| 0))
            .set_data_page_offset(self.dictionary_bytes.unwrap_or(0) as i64);
        let metadata = statistics.into_iter().fold(metadata, |metadata, known| metadata.set_statistics(known));
        Ok((chunk.into(), closed(metadata.build()?, self.rows as u64)))
    }
}

pub fn closed(metadata: ColumnChunkMetaData, rows_written: u64) -> ColumnCloseResult {
    let bytes_written = metadata.compressed_size() as u64;
    ColumnCloseResult {
        bytes_written,
        rows_written,
        metadata,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    }
}

/// Appends indices into a dictionary of `entries` values: as one run if they are all the same, else bit-packed.
pub fn push_indices(indices: &[u16], entries: usize, out: &mut Vec<u8>) {
    let width = (usize::BITS - entries.saturating_sub(1).leading_zeros()).max(1) as usize;
    out.push(width as u8);
    let Some(first) = indices.first() else { return };
    if indices.iter().all(|index| index == first) {
        push_varint((indices.len() << 1) as u128, out);
        return out.extend_from_slice(&first.to_le_bytes()[..width.div_ceil(8)]);
    }
    let groups = indices.len().div_ceil(8);
    push_varint((groups << 1 | 1) as u128, out);
    let (whole, tail) = indices.as_chunks::<8>();
    let mut last = [0; 8];
    last[..tail.len()].copy_from_slice(tail);
    let start = out.len();
    out.resize(start + groups * width + 16, 0);
    // Eight indices take `width` bytes. Sixteen are stored, and the next group overwrites the excess.
    for (group, eight) in whole.iter().chain([&last]).take(groups).enumerate() {
        let four = |at: usize| (0..4).fold(0, |bits, index| bits | u64::from(eight[at + index]) << (index * width));
        let bits = u128::from(four(0)) | u128::from(four(4)) << (4 * width);
        out[start + group * width..][..16].copy_from_slice(&bits.to_le_bytes());
    }
    out.truncate(start + groups * width);
}

//! HFile version 3, uncompressed, with an index of one level and no bloom filter. A compaction gives it the family's own settings.

use std::io::{self, BufWriter, Read, Write};

use bytes::{Buf, BufMut, Bytes};
use prost::Message;
use samovar_storage::NewFile;

use crate::client::MAGIC;
use crate::messages::{FileInfo, Pair, Trailer};

const DATA: &[u8] = b"DATABLK*";
const ROOT_INDEX: &[u8] = b"IDXROOT2";
const BLOCK_BYTES: usize = 64 << 10;
const HEADER_BYTES: usize = 33;
const CHECKED_BYTES: usize = 16 << 10;
const TRAILER_BYTES: usize = 4096;
const CRC32C: u8 = 2;
const NO_CODEC: u32 = 2;
const PUT: u8 = 4;
const DELETE_COLUMN: u8 = 12;

/// A cell of one family. Without a value it deletes the column's older ones.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub row: &'a [u8],
    pub qualifier: &'a [u8],
    pub value: Option<&'a [u8]>,
}

pub struct HFile {
    file: BufWriter<NewFile>,
    family: String,
    timestamp: i64,
    /// With room for its header.
    block: Vec<u8>,
    /// Where the block's last key is.
    last_key: std::ops::Range<usize>,
    index: Vec<u8>,
    trailer: Trailer,
    key_bytes: u64,
    value_bytes: u64,
}

/// Hadoop's, not that of protocol buffers.
fn put_varint(out: &mut Vec<u8>, number: usize) {
    let bytes = number.to_be_bytes();
    let bytes = &bytes[(number.leading_zeros() as usize / 8).min(bytes.len() - 1)..];
    out.extend((number > 127).then_some(0x90 - bytes.len() as u8));
    out.extend(bytes);
}

impl HFile {
    pub fn new(file: NewFile, family: &str, timestamp: i64) -> Self {
        let comparator = "org.apache.hadoop.hbase.KeyValue$KVComparator".to_owned();
        Self {
            file: BufWriter::with_capacity(1 << 20, file),
            family: family.to_owned(),
            timestamp,
            block: vec![0; HEADER_BYTES],
            last_key: 0..0,
            index: Vec::new(),
            trailer: Trailer { index_levels: 1, comparator, codec: NO_CODEC, ..Trailer::default() },
            key_bytes: 0,
            value_bytes: 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.trailer.bytes
    }

    /// In the order of rows, and then of qualifiers.
    pub fn add(&mut self, Cell { row, qualifier, value }: Cell) -> io::Result<()> {
        if self.block.len() >= BLOCK_BYTES {
            self.end_data()?;
        }
        let (block, key, bytes) =
            (&mut self.block, 12 + row.len() + self.family.len() + qualifier.len(), value.unwrap_or_default());
        block.extend(((key as u64) << 32 | bytes.len() as u64).to_be_bytes());
        self.last_key = block.len()..block.len() + key;
        block.extend((row.len() as u16).to_be_bytes());
        block.extend_from_slice(row);
        block.push(self.family.len() as u8);
        block.extend_from_slice(self.family.as_bytes());
        block.extend_from_slice(qualifier);
        block.extend(self.timestamp.to_be_bytes());
        block.push(if value.is_some() { PUT } else { DELETE_COLUMN });
        block.extend_from_slice(bytes);
        // The number of its write, which a bulk load has none of.
        block.push(0);
        self.trailer.cells += 1;
        self.key_bytes += key as u64;
        self.value_bytes += bytes.len() as u64;
        Ok(())
    }

    fn end_data(&mut self) -> io::Result<()> {
        let (start, before) = (self.bytes(), (self.trailer.blocks > 0).then_some(self.trailer.last_block));
        let mut first = &self.block[HEADER_BYTES..];
        let length = (first.get_u64() >> 32) as usize;
        let key = first[..length].to_vec();
        self.end_block(DATA, before)?;
        self.index.put_u64(start);
        self.index.put_u32((self.trailer.bytes - start) as u32);
        put_varint(&mut self.index, key.len());
        self.index.extend(key);
        (self.trailer.blocks, self.trailer.last_block) = (self.trailer.blocks + 1, start);
        Ok(())
    }

    /// `before` is where the last block of its kind starts.
    fn end_block(&mut self, magic: &[u8], before: Option<u64>) -> io::Result<()> {
        let (length, sums) = (self.block.len(), 4 * self.block.len().div_ceil(CHECKED_BYTES));
        let mut header = &mut self.block[..HEADER_BYTES];
        header.put_slice(magic);
        header.put_u32((length - HEADER_BYTES + sums) as u32);
        header.put_u32((length - HEADER_BYTES) as u32);
        header.put_u64(before.unwrap_or(u64::MAX));
        header.put_u8(CRC32C);
        header.put_u32(CHECKED_BYTES as u32);
        header.put_u32(length as u32);
        self.file.write_all(&self.block)?;
        self.block
            .chunks(CHECKED_BYTES)
            .try_for_each(|part| self.file.write_all(&crc32c::crc32c(part).to_be_bytes()))?;
        self.trailer.bytes += (length + sums) as u64;
        self.block.truncate(HEADER_BYTES);
        Ok(())
    }

    /// It has a cell.
    pub fn finish(mut self) -> io::Result<NewFile> {
        let (time, cells) = (self.timestamp.to_be_bytes().to_vec(), self.trailer.cells);
        let mean = |bytes: u64| ((bytes / cells) as u32).to_be_bytes().to_vec();
        let info = [
            ("BULKLOAD_SOURCE_TASK", b"samovar".to_vec()),
            ("BULKLOAD_TIMESTAMP", time.clone()),
            ("KEY_VALUE_VERSION", 1u32.to_be_bytes().to_vec()),
            ("MAX_MEMSTORE_TS_KEY", vec![0; 8]),
            ("TIMERANGE", time.repeat(2)),
            ("hfile.AVG_KEY_LEN", mean(self.key_bytes)),
            ("hfile.AVG_VALUE_LEN", mean(self.value_bytes)),
            ("hfile.CREATE_TIME_TS", time),
            ("hfile.LASTKEY", self.block[self.last_key.clone()].to_vec()),
        ];
        self.end_data()?;
        (self.trailer.index_offset, self.trailer.index_bytes) = (self.bytes(), self.index.len() as u64);
        self.block.append(&mut self.index);
        self.end_block(ROOT_INDEX, None)?;
        // That of the meta blocks, which is there even if it is empty.
        self.end_block(ROOT_INDEX, Some(self.trailer.index_offset))?;
        self.trailer.info_offset = self.bytes();
        let pairs = info.map(|(key, value)| Pair { key: key.into(), value: value.into() }).into();
        self.block.extend([MAGIC, &FileInfo { pairs }.encode_length_delimited_to_vec()].concat());
        self.end_block(b"FILEINF2", None)?;
        let mut trailer = [b"TRABLK\"$".as_slice(), &self.trailer.encode_length_delimited_to_vec()].concat();
        trailer.resize(TRAILER_BYTES - 4, 0);
        self.file.write_all(&[&trailer[..], &[3, 0, 0, 3]].concat())?;
        self.file.into_inner().map_err(|error| error.into_error())
    }
}

/// The next data block of a file that [`HFile`] wrote.
pub fn read_block(file: &mut impl Read) -> io::Result<Option<Bytes>> {
    let mut block = vec![0; HEADER_BYTES];
    file.read_exact(&mut block)?;
    let Some(mut header) = block.strip_prefix(DATA) else { return Ok(None) };
    let (stored, length) = (header.get_u32(), HEADER_BYTES + header.get_u32() as usize);
    file.take(stored.into()).read_to_end(&mut block)?;
    match block.split_at_checked(length) {
        Some((bytes, sums))
            if bytes
                .chunks(CHECKED_BYTES)
                .flat_map(|part| crc32c::crc32c(part).to_be_bytes())
                .eq(sums.iter().copied()) =>
        {
            Ok(Some(Bytes::from(block).slice(HEADER_BYTES..length)))
        }
        _ => Err(io::Error::other("a block is damaged")),
    }
}

pub fn cells(mut block: &[u8]) -> impl Iterator<Item = Cell<'_>> {
    std::iter::from_fn(move || {
        let (key, value) = (block.try_get_u32().ok()? as usize, block.get_u32() as usize);
        let (mut key, value) = (block.split_off(..key)?, block.split_off(..=value)?.split_last()?.1);
        let length = key.get_u16().into();
        let (row, family) = (key.split_off(..length)?, usize::from(key.get_u8()));
        Some(Cell { row, qualifier: &key[family..key.len() - 9], value: (key.last() == Some(&PUT)).then_some(value) })
    })
}

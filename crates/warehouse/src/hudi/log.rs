//! The blocks of a log file. One that is torn or of unknown shape is an error if it was committed, and nothing otherwise.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};

use bytes::Bytes;
use samovar_model::Result;
use samovar_storage::{Place, Reader};

use super::broken;

const MAGIC: &[u8] = b"#HUDI#";

pub const COMMAND: u32 = 0;
pub const DELETES: u32 = 1;
pub const AVRO: u32 = 3;
pub const PARQUET: u32 = 5;

/// Keys of a block's header.
pub const INSTANT: u32 = 0;
pub const TARGET: u32 = 1;
pub const SCHEMA: u32 = 2;
pub const COMMAND_TYPE: u32 = 3;
pub const COMPACTED_BLOCKS: u32 = 4;
pub const IS_PARTIAL: u32 = 7;

/// A block that is cut short has this type, and whatever of its header could be read.
pub const TORN: u32 = u32::MAX;

#[derive(Clone)]
pub struct Block {
    pub file: Place,
    pub kind: u32,
    header: BTreeMap<u32, String>,
    content: (u64, usize),
}

impl Block {
    pub fn get(&self, key: u32) -> &str {
        self.header.get(&key).map_or("", String::as_str)
    }

    pub fn content(&self) -> Result<Bytes> {
        let read = self.file.open().and_then(|file| file.read(self.content.0, self.content.1));
        Ok(read.map_err(|cause| self.file.cannot_read(cause))?)
    }

    /// Fills in the block at `start`, and gives its end.
    fn parse(&mut self, file: &Reader, start: u64) -> io::Result<u64> {
        fn take<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
            let mut bytes = [0; N];
            from.read_exact(&mut bytes).map(|()| bytes)
        }
        let (mut from, torn) = (file.stream(start), || io::Error::from(ErrorKind::UnexpectedEof));
        let (magic, size) = (take::<6>(&mut from)?, u64::from_be_bytes(take(&mut from)?));
        let [version, kind, entries] = [(); 3].map(|()| take(&mut from).map(u32::from_be_bytes));
        if magic != MAGIC || version? != 1 {
            return Err(torn());
        }
        let mut at = start + 26;
        for _ in 0..entries? {
            let (key, length) = (u32::from_be_bytes(take(&mut from)?), u32::from_be_bytes(take(&mut from)?));
            let mut value = Vec::new();
            if from.by_ref().take(length.into()).read_to_end(&mut value)? < length as usize {
                return Err(torn());
            }
            self.header.insert(key, String::from_utf8_lossy(&value).into_owned());
            at += 8 + u64::from(length);
        }
        self.content = (at + 8, u64::from_be_bytes(take(&mut from)?) as usize);
        let end = (start + 14).checked_add(size).ok_or_else(torn)?;
        if *file.read(end - 8, 8)? != (size + 6).to_be_bytes() {
            return Err(torn());
        }
        self.kind = kind?;
        Ok(end)
    }
}

pub fn blocks(file: &Place) -> Result<Vec<Block>> {
    let (opened, mut blocks, mut start) = (file.open().map_err(|cause| file.cannot_read(cause))?, Vec::new(), 0);
    while start < opened.bytes() {
        let mut block = Block { file: file.clone(), kind: TORN, header: BTreeMap::new(), content: (0, 0) };
        start = match block.parse(&opened, start) {
            Ok(end) => end,
            // Hudi appends after a write that died halfway.
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                let rest = opened.read(start + 1, (opened.bytes() - start - 1) as usize);
                let rest = rest.map_err(|cause| file.cannot_read(cause))?;
                start + 1 + memchr::memmem::find(&rest, MAGIC).unwrap_or(rest.len()) as u64
            }
            Err(cause) => return Err(broken(file, cause)),
        };
        blocks.push(block);
    }
    Ok(blocks)
}

/// What comes before and after a block's content.
pub fn frame(kind: u32, header: &[(u32, &str)], content_bytes: u64) -> [Vec<u8>; 2] {
    let mut fields = [1, kind, header.len() as u32].map(u32::to_be_bytes).concat();
    for (key, value) in header {
        fields.extend([*key, value.len() as u32].map(u32::to_be_bytes).concat());
        fields.extend(value.as_bytes());
    }
    fields.extend(content_bytes.to_be_bytes());
    let size = fields.len() as u64 + content_bytes + 4 + 8;
    [[MAGIC, &size.to_be_bytes(), &fields].concat(), [&[0; 4][..], &(size + 6).to_be_bytes()].concat()]
}

//! Hadoop's compressed text files. A file is written in pieces that are compressed apart from each other.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

use flate2::{Compress, Compression, FlushCompress};

/// Hadoop's readers have buffers of 256 KB, which must also hold a block that compression has made larger.
const BLOCK_BYTES: usize = 128 << 10;
const MAX_BLOCK_BYTES: usize = 64 << 20;
const LEVEL: Compression = Compression::new(3);
const LZOP_MAGIC: [u8; 9] = *b"\x89LZO\0\r\n\x1a\n";

pub type Bytes = Box<dyn Read + Send>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Codec {
    None,
    Gzip,
    Bzip2,
    Zlib,
    Zstd,
    Snappy,
    /// Blocks of LZO1X. In spite of its suffix it has no deflate in it.
    Lzo,
    /// The same in lzop's container.
    Lzop,
}

pub struct Packed {
    bytes: Vec<u8>,
    /// The length and the Adler-32 of the text, for zlib.
    sum: (usize, u32),
}

fn adler(bytes: &[u8]) -> u32 {
    zlib_rs::adler32::adler32(1, bytes)
}

fn lzo_failure(error: lzokay::Error) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("LZO: {error:?}"))
}

impl Codec {
    const ALL: [Self; 7] = [Self::Gzip, Self::Bzip2, Self::Zlib, Self::Zstd, Self::Snappy, Self::Lzo, Self::Lzop];

    pub fn suffix(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Gzip => ".gz",
            Self::Bzip2 => ".bz2",
            Self::Zlib => ".deflate",
            Self::Zstd => ".zst",
            Self::Snappy => ".snappy",
            Self::Lzo => ".lzo_deflate",
            Self::Lzop => ".lzo",
        }
    }

    /// Hadoop goes by the suffix alone.
    pub fn of(name: &str) -> Self {
        Self::ALL.into_iter().find(|codec| name.to_lowercase().ends_with(codec.suffix())).unwrap_or(Self::None)
    }

    pub fn pack(self, text: Vec<u8>) -> io::Result<Packed> {
        let (mut out, sum) = (Vec::new(), (text.len(), if self == Self::Zlib { adler(&text) } else { 1 }));
        match self {
            Self::None => out = text,
            Self::Gzip => {
                let mut member = flate2::write::GzEncoder::new(&mut out, LEVEL);
                member.write_all(&text).and_then(|()| member.try_finish())?
            }
            Self::Bzip2 => {
                let mut member = bzip2::write::BzEncoder::new(&mut out, bzip2::Compression::best());
                member.write_all(&text).and_then(|()| member.try_finish())?
            }
            Self::Zstd => out = zstd::bulk::compress(&text, 1)?,
            // Blocks that end on a byte and are not the last can follow each other in one stream.
            Self::Zlib => {
                out.reserve(text.len() + text.len() / 4 + 1024);
                Compress::new(LEVEL, false).compress_vec(&text, &mut out, FlushCompress::Sync)?;
            }
            Self::Snappy | Self::Lzo | Self::Lzop => {
                for block in text.chunks(BLOCK_BYTES) {
                    let packed = match self {
                        Self::Snappy => snap::raw::Encoder::new().compress_vec(block)?,
                        _ => lzokay::compress::compress(block).map_err(lzo_failure)?,
                    };
                    // lzop takes a block that is no shorter than its text for that text.
                    let packed = if self == Self::Lzop && packed.len() >= block.len() { block } else { &packed };
                    out.extend(
                        [block.len(), packed.len()].into_iter().flat_map(|length| (length as u32).to_be_bytes()),
                    );
                    out.extend_from_slice(packed);
                }
            }
        }
        Ok(Packed { bytes: out, sum })
    }

    pub fn unpack(self, file: Bytes) -> io::Result<Bytes> {
        if self == Self::None {
            return Ok(file);
        }
        let mut file = BufReader::with_capacity(64 << 10, file);
        Ok(match self {
            // Hadoop leaves files of no bytes, whatever their suffix.
            _ if file.fill_buf()?.is_empty() => Box::new(file),
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(file)),
            Self::Zlib => Box::new(Streams(flate2::bufread::ZlibDecoder::new(file))),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(file)?),
            _ => {
                let flags = if self == Self::Lzop { lzop_flags(&mut file)? } else { 0 };
                Box::new(Blocks { codec: self, flags, file, block: Default::default(), missing: 0 })
            }
        })
    }
}

/// Puts the pieces of one file together.
pub struct Packer {
    pub codec: Codec,
    is_empty: bool,
    adler: u32,
}

impl Packer {
    pub fn new(codec: Codec) -> Self {
        Self { codec, is_empty: true, adler: 1 }
    }

    pub fn start(&self) -> Vec<u8> {
        // Three versions, the method and its level, no flags, a file's mode, no time and no name.
        const HEADER: &[u8] = b"\x10\x10\x20\x50\x09\x40\x01\x05\0\0\0\0\0\0\x81\xa4\0\0\0\0\0\0\0\0\0";
        match self.codec {
            Codec::Zlib => vec![0x78, 0x5e],
            Codec::Lzop => [&LZOP_MAGIC, HEADER, &adler(HEADER).to_be_bytes()].concat(),
            _ => Vec::new(),
        }
    }

    pub fn add(&mut self, Packed { bytes, sum: (length, sum) }: Packed) -> Vec<u8> {
        (self.is_empty, self.adler) = (false, zlib_rs::adler32::adler32_combine(self.adler, sum, length as u64));
        bytes
    }

    pub fn end(&self) -> io::Result<Vec<u8>> {
        Ok(match self.codec {
            Codec::Zlib => [[3, 0].as_slice(), &self.adler.to_be_bytes()].concat(),
            Codec::Lzop => vec![0; 4],
            codec if self.is_empty => codec.pack(Vec::new())?.bytes,
            _ => Vec::new(),
        })
    }
}

fn damaged(what: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what)
}

fn take<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn take_length(file: &mut impl Read) -> io::Result<usize> {
    let length = u32::from_be_bytes(take(file)?) as usize;
    if length > MAX_BLOCK_BYTES { Err(damaged("a block is too large")) } else { Ok(length) }
}

/// Reads lzop's header. Its flags say which checksums follow each block's lengths.
fn lzop_flags(file: &mut impl Read) -> io::Result<u32> {
    const FILTER_OR_EXTRA_FIELD: u32 = 0x840;
    let (magic, _, flags, [.., name_bytes]) =
        (take(file)?, take::<8>(file)?, u32::from_be_bytes(take(file)?), take::<13>(file)?);
    file.read_exact(&mut vec![0; usize::from(name_bytes) + 4])?;
    if magic == LZOP_MAGIC && flags & FILTER_OR_EXTRA_FIELD == 0 {
        Ok(flags)
    } else {
        Err(damaged("it is no lzop file"))
    }
}

/// zlib streams, one after another.
struct Streams(flate2::bufread::ZlibDecoder<BufReader<Bytes>>);

impl Read for Streams {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(out)?;
            if count > 0 || out.is_empty() || self.0.get_mut().fill_buf()?.is_empty() {
                return Ok(count);
            }
            let rest = self.0.reset(BufReader::with_capacity(0, Box::new(io::empty())));
            self.0.reset(rest);
        }
    }
}

struct Blocks {
    codec: Codec,
    flags: u32,
    file: BufReader<Bytes>,
    block: io::Cursor<Vec<u8>>,
    /// What the block's chunks have yet to give.
    missing: usize,
}

impl Blocks {
    fn next_chunk(&mut self) -> io::Result<Option<Vec<u8>>> {
        while self.missing == 0 {
            if self.codec != Codec::Lzop && self.file.fill_buf()?.is_empty() {
                return Ok(None);
            }
            self.missing = take_length(&mut self.file)?;
            if self.codec == Codec::Lzop && self.missing == 0 {
                if self.file.fill_buf()?.is_empty() {
                    self.codec = Codec::Lzo;
                    return Ok(None);
                }
                self.flags = lzop_flags(&mut self.file)?;
            }
        }
        let mut packed = vec![0; take_length(&mut self.file)?];
        let is_stored = self.codec == Codec::Lzop && packed.len() >= self.missing;
        let mut sum =
            |flag: u32| (self.flags & flag != 0).then(|| take(&mut self.file).map(u32::from_be_bytes)).transpose();
        let (adler_sum, crc_sum) = (sum(0x1)?, sum(0x100)?);
        [0x2, 0x200].into_iter().filter(|_| !is_stored).try_for_each(|flag| sum(flag).map(drop))?;
        self.file.read_exact(&mut packed)?;
        let mut text = vec![0; self.missing];
        let length = match self.codec {
            _ if is_stored => packed.as_slice().read(&mut text)?,
            Codec::Snappy => snap::raw::Decoder::new().decompress(&packed, &mut text)?,
            _ => lzokay::decompress::decompress(&packed, &mut text).map_err(lzo_failure)?,
        };
        text.truncate(length);
        self.missing -= length;
        let differs = adler_sum.is_some_and(|sum| sum != adler(&text))
            || crc_sum.is_some_and(|sum| sum != zlib_rs::crc32::crc32(0, &text));
        if differs { Err(damaged("a checksum is wrong")) } else { Ok(Some(text)) }
    }
}

impl Read for Blocks {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.block.fill_buf()?.is_empty() {
            let Some(text) = self.next_chunk()? else { return Ok(0) };
            self.block = io::Cursor::new(text);
        }
        self.block.read(out)
    }
}

//! Zip archives of one file.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::sync::Arc;

use flate2::CrcReader;
use samovar_storage::{Place, Reader};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::codec::Bytes;

/// The name without `.zip`, if it ends so.
pub fn stem(name: &str) -> Option<&str> {
    name.rsplit_once('.').filter(|(_, suffix)| suffix.eq_ignore_ascii_case("zip")).map(|(stem, _)| stem)
}

fn damaged(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}

/// The bytes of its file. `watch` gets them while they are still packed.
pub fn unpack(archive: &Place, watch: impl FnOnce(Bytes) -> Bytes) -> io::Result<Bytes> {
    let reader = archive.open()?;
    let mut archive = ZipArchive::new(BufReader::new(Seeking(reader.clone(), 0))).map_err(damaged)?;
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        // macOS adds a folder of its own.
        if entry.is_file() && !entry.name().is_ok_and(|name| name.starts_with("__MACOSX/")) {
            let method = Some(entry.compression()).filter(|_| !entry.encrypted());
            files.push((entry.data_start(), entry.compressed_size(), method, entry.crc32()));
        }
    }
    let [(Some(start), bytes, method, sum)] = files[..] else {
        return Err(damaged(format!("it holds {} files, and not one", files.len())));
    };
    let packed = watch(Box::new(reader.stream(start).take(bytes)));
    let plain: Bytes = match method {
        Some(CompressionMethod::Stored) => packed,
        Some(CompressionMethod::Deflated) => Box::new(flate2::read::DeflateDecoder::new(packed)),
        _ => return Err(damaged("it is encrypted, or not packed by deflate")),
    };
    Ok(Box::new(Summed(CrcReader::new(plain), sum)))
}

/// What its files say that they unpack to, or `None` if it is no zip archive.
pub fn unpacked_bytes(archive: &[u8]) -> Option<u128> {
    let mut archive = ZipArchive::new(io::Cursor::new(archive)).ok()?;
    Some((0..archive.len()).filter_map(|index| Some(u128::from(archive.by_index_raw(index).ok()?.size()))).sum())
}

/// Makes `archive` of `file`, which has `name` in it.
pub fn pack(file: &Place, name: &str, archive: &Place) -> io::Result<()> {
    let is_large = file.stat()?.is_some_and(|stat| stat.bytes > i32::MAX as u64);
    let mut zip = ZipWriter::new_stream(io::BufWriter::new(archive.create(Arc::default())?));
    zip.start_file(name, SimpleFileOptions::default().compression_level(Some(3)).large_file(is_large))?;
    io::copy(&mut file.stream()?, &mut zip)?;
    zip.finish()?.into_inner().into_inner()?.finish().map(drop)
}

struct Seeking(Reader, u64);

impl Read for Seeking {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.0.bytes().saturating_sub(self.1).min(out.len() as u64) as usize;
        out[..count].copy_from_slice(&self.0.read(self.1, count)?);
        self.1 += count as u64;
        Ok(count)
    }
}

impl Seek for Seeking {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let place = match to {
            SeekFrom::Start(place) => Some(place),
            SeekFrom::End(by) => self.0.bytes().checked_add_signed(by),
            SeekFrom::Current(by) => self.1.checked_add_signed(by),
        };
        self.1 = place.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.1)
    }
}

/// Fails at its end, unless the bytes have this checksum.
struct Summed(CrcReader<Bytes>, u32);

impl Read for Summed {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.0.read(out)? {
            0 if !out.is_empty() && self.0.crc().sum() != self.1 => Err(damaged("a checksum is wrong")),
            count => Ok(count),
        }
    }
}

//! Batches parked on disk. The files have no names, so a crash leaves none behind, and each is freed
//! as soon as its last batch has been read.

use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use arrow::array::RecordBatch;
use arrow::buffer::Buffer;
use arrow::error::ArrowError;
use arrow::ipc::reader::StreamDecoder;
use arrow::ipc::writer::StreamWriter;
use parking_lot::Mutex;
use samovar_model::{Problem, Result};
use samovar_step::source::bytes_of;

use crate::meters::{self, StepMeter};

/// A file takes an eighth of what came before it, within these bounds. So disk space is freed in small steps, and yet a
/// terabyte keeps fewer files open than systems allow by default.
const FILE_BYTES: RangeInclusive<u64> = 32 << 20..=2 << 30;

/// The system's cache takes about this much, or on a small machine a few times the run's memory. What follows really goes
/// to the disk, and is worth compressing.
const PLAIN_BYTES: usize = 1 << 30;

#[derive(Debug)]
pub struct Spill {
    pub folder: PathBuf,
    /// The files that have room and no writer. Weak, so that each closes when no parked batch is in it.
    open: Mutex<Vec<Weak<Mutex<File>>>>,
    written: AtomicU64,
    plain_bytes: u64,
}

pub enum Parked {
    Memory(RecordBatch),
    Disk { file: Arc<Mutex<File>>, offset: u64, length: u64, is_packed: bool },
}

impl Spill {
    pub fn new(folder: &Path, memory: usize) -> Self {
        let plain_bytes = memory.saturating_mul(4).min(PLAIN_BYTES) as u64;
        Self { folder: folder.to_owned(), open: Mutex::default(), written: 0.into(), plain_bytes }
    }

    pub fn park(&self, batch: &RecordBatch, meter: &StepMeter) -> Result<Parked> {
        let is_packed = self.written.load(Relaxed) > self.plain_bytes;
        let (file, offset, length) =
            self.write(batch, is_packed).map_err(|cause| Problem::cannot_write(&self.folder, cause))?;
        meters::add(&meter.spilled_bytes, length as usize);
        Ok(Parked::Disk { file, offset, length, is_packed })
    }

    fn write(&self, batch: &RecordBatch, is_packed: bool) -> Result<(Arc<Mutex<File>>, u64, u64), ArrowError> {
        let open = std::iter::from_fn(|| self.open.lock().pop()).find_map(|file| file.upgrade());
        let shared = match open {
            Some(file) => file,
            None => Arc::new(Mutex::new(tempfile::tempfile_in(&self.folder)?)),
        };
        let mut file = shared.lock();
        let offset = file.seek(SeekFrom::End(0))?;
        if is_packed {
            let plain = encode(batch, Vec::with_capacity(bytes_of(batch) * 9 / 8 + 4096))?;
            file.write_all(&snap::raw::Encoder::new().compress_vec(&plain).map_err(std::io::Error::from)?)?;
        } else {
            encode(batch, BufWriter::new(&mut *file))?.flush()?;
        }
        let end = file.stream_position()?;
        drop(file);
        if end < (self.written.fetch_add(end - offset, Relaxed) / 8).clamp(*FILE_BYTES.start(), *FILE_BYTES.end()) {
            self.open.lock().push(Arc::downgrade(&shared));
        }
        Ok((shared, offset, end - offset))
    }
}

fn encode<W: Write>(batch: &RecordBatch, out: W) -> Result<W, ArrowError> {
    let mut writer = StreamWriter::try_new(out, batch.schema_ref())?;
    writer.write(batch)?;
    writer.into_inner()
}

impl Parked {
    pub fn take(self) -> Result<RecordBatch> {
        let (file, offset, length, is_packed) = match self {
            Self::Memory(batch) => return Ok(batch),
            Self::Disk { file, offset, length, is_packed } => (file, offset, length, is_packed),
        };
        let read = || {
            let mut bytes = Vec::with_capacity(length as usize);
            let mut file = file.lock();
            file.seek(SeekFrom::Start(offset))?;
            (&mut *file).take(length).read_to_end(&mut bytes)?;
            drop(file);
            if is_packed {
                bytes = snap::raw::Decoder::new().decompress_vec(&bytes).map_err(std::io::Error::from)?;
            }
            StreamDecoder::new()
                .decode(&mut Buffer::from_vec(bytes))?
                .ok_or_else(|| ArrowError::IpcError("it is cut short".into()))
        };
        read().map_err(|cause| Problem::cannot_read(Path::new("a spill file"), cause).into())
    }
}

//! Batches parked on disk. The files have no names, so a crash leaves none behind, and each is freed
//! as soon as its last batch has been read.

use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom};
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

use crate::meters::{self, StepMeter};

/// A file takes an eighth of what came before it, within these bounds. So disk space is freed in small steps, and yet a
/// terabyte keeps fewer files open than systems allow by default.
const FILE_BYTES: RangeInclusive<u64> = 32 << 20..=2 << 30;

#[derive(Debug)]
pub struct Spill {
    pub folder: PathBuf,
    /// The files that have room and no writer. Weak, so that each closes when no parked batch is in it.
    open: Mutex<Vec<Weak<Mutex<File>>>>,
    written: AtomicU64,
}

pub enum Parked {
    Memory(RecordBatch),
    Disk { file: Arc<Mutex<File>>, offset: u64, length: u64 },
}

impl Spill {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), open: Mutex::default(), written: 0.into() }
    }

    pub fn park(&self, batch: &RecordBatch, meter: &StepMeter) -> Result<Parked> {
        let (file, offset, length) = self.write(batch).map_err(|cause| Problem::cannot_write(&self.folder, cause))?;
        meters::add(&meter.spilled_bytes, length as usize);
        Ok(Parked::Disk { file, offset, length })
    }

    fn write(&self, batch: &RecordBatch) -> Result<(Arc<Mutex<File>>, u64, u64), ArrowError> {
        let open = std::iter::from_fn(|| self.open.lock().pop()).find_map(|file| file.upgrade());
        let shared = match open {
            Some(file) => file,
            None => Arc::new(Mutex::new(tempfile::tempfile_in(&self.folder)?)),
        };
        let mut file = shared.lock();
        let offset = file.seek(SeekFrom::End(0))?;
        let mut writer = StreamWriter::try_new(BufWriter::new(&mut *file), batch.schema_ref())?;
        writer.write(batch)?;
        writer.into_inner()?.into_inner().map_err(|error| error.into_error())?;
        let end = file.stream_position()?;
        drop(file);
        if end < (self.written.fetch_add(end - offset, Relaxed) / 8).clamp(*FILE_BYTES.start(), *FILE_BYTES.end()) {
            self.open.lock().push(Arc::downgrade(&shared));
        }
        Ok((shared, offset, end - offset))
    }
}

impl Parked {
    pub fn take(self) -> Result<RecordBatch> {
        let (file, offset, length) = match self {
            Self::Memory(batch) => return Ok(batch),
            Self::Disk { file, offset, length } => (file, offset, length),
        };
        let read = || {
            let mut bytes = Vec::with_capacity(length as usize);
            let mut file = file.lock();
            file.seek(SeekFrom::Start(offset))?;
            (&mut *file).take(length).read_to_end(&mut bytes)?;
            drop(file);
            StreamDecoder::new()
                .decode(&mut Buffer::from_vec(bytes))?
                .ok_or_else(|| ArrowError::IpcError("it is cut short".into()))
        };
        read().map_err(|cause| Problem::cannot_read(Path::new("a spill file"), cause).into())
    }
}

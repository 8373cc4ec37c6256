//! A new file that is durable once finished. It is synced in the background as it grows, so that finishing a
//! large one waits only for its end.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, JoinHandle};

const SYNC_BYTES: usize = 16 << 20;

pub struct StagedFile {
    file: Arc<File>,
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
    written: Arc<AtomicU64>,
}

impl StagedFile {
    /// Adds what it writes to `written`.
    pub fn create(path: &Path, written: Arc<AtomicU64>) -> io::Result<Self> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        Ok(Self { file: Arc::new(File::create_new(path)?), unsynced: 0, syncing: None, written })
    }

    /// The system reports a failed write to one sync only, so each one's result counts.
    fn join_sync(&mut self) -> io::Result<()> {
        self.syncing
            .take()
            .map_or(Ok(()), |thread| thread.join().unwrap_or_else(|_| Err(io::Error::other("the sync was lost"))))
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.join_sync()?;
        self.file.sync_all()
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.written.fetch_add(count as u64, Ordering::Relaxed);
        self.unsynced += count;
        if self.unsynced >= SYNC_BYTES && self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.join_sync()?;
            let file = self.file.clone();
            self.syncing = Some(thread::Builder::new().spawn(move || file.sync_data())?);
            self.unsynced = 0;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

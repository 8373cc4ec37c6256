//! The local disk.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use bytes::Bytes;
use parking_lot::Mutex;

use crate::store::{Ranges, Stat, Upload};

const SYNC_BYTES: usize = 16 << 20;

fn describe(found: &Metadata) -> Stat {
    Stat { is_folder: found.is_dir(), bytes: found.len(), modified: found.modified().ok() }
}

fn is_missing(cause: &io::Error) -> bool {
    [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&cause.kind())
}

/// A link counts as what it leads to, or if that is gone as a file.
pub fn stat(path: &Path) -> io::Result<Option<Stat>> {
    match fs::metadata(path).or_else(|_| fs::symlink_metadata(path)) {
        Err(cause) if is_missing(&cause) => Ok(None),
        found => Ok(Some(describe(&found?))),
    }
}

pub fn list(folder: &Path) -> io::Result<Vec<(std::path::PathBuf, Stat)>> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if is_missing(&cause) => return Ok(Vec::new()),
        entries => entries?,
    };
    let described = |path: std::path::PathBuf| Ok(stat(&path)?.map(|stat| (path, stat)));
    entries.filter_map(|entry| entry.and_then(|entry| described(entry.path())).transpose()).collect()
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    if let Ok(old) = fs::metadata(to) {
        fs::set_permissions(from, old.permissions())?;
    }
    fs::rename(from, to)
}

pub fn remove(path: &Path) -> io::Result<()> {
    let removed = fs::symlink_metadata(path)
        .and_then(|found| if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) });
    removed.or_else(|cause| if matches!(stat(path), Ok(None)) { Ok(()) } else { Err(cause) })
}

pub fn sync(folder: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file, and journals its renames itself.
    if cfg!(windows) || !folder.is_dir() { Ok(()) } else { File::open(folder)?.sync_all() }
}

pub struct Opened(Mutex<File>, u64);

impl Opened {
    pub fn new(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let bytes = file.metadata()?.len();
        Ok(Self(Mutex::new(file), bytes))
    }
}

impl Ranges for Opened {
    fn bytes(&self) -> u64 {
        self.1
    }

    fn read(&self, start: u64, length: usize) -> io::Result<Bytes> {
        let (mut bytes, mut file) = (vec![0; length], self.0.lock());
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes).map(|()| bytes.into())
    }
}

/// It is synced in the background as it grows, so that finishing a large file waits only for its end.
pub struct Growing {
    file: Arc<File>,
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl Growing {
    pub fn create(path: &Path) -> io::Result<Self> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(Self { file: Arc::new(File::create(path)?), unsynced: 0, syncing: None })
    }

    /// The system reports a failed write to one sync only, so each one's result counts.
    fn join_sync(&mut self) -> io::Result<()> {
        self.syncing
            .take()
            .map_or(Ok(()), |thread| thread.join().unwrap_or_else(|_| Err(io::Error::other("the sync was lost"))))
    }
}

impl Upload for Growing {
    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)?;
        self.unsynced += bytes.len();
        if self.unsynced >= SYNC_BYTES && self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.join_sync()?;
            let file = self.file.clone();
            self.syncing = Some(thread::Builder::new().spawn(move || file.sync_data())?);
            self.unsynced = 0;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.join_sync()?;
        self.file.sync_all()
    }
}

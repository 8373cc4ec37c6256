//! Runs of one project take turns at a table whose files are worked out from its present state.

use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use samovar_model::{Problem, Result};
use tokio_util::sync::CancellationToken;

/// Not to append, since Windows lets no such file be emptied.
pub fn open_lock(path: &Path) -> std::io::Result<File> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    File::options().create(true).truncate(false).write(true).read(true).open(path)
}

/// Waits for the lock.
pub fn locked(path: &Path) -> std::io::Result<File> {
    open_lock(path).and_then(|file| file.lock().map(|()| file))
}

/// Those of one attempt, which keeps them until its commit is over.
pub struct Turns {
    folder: PathBuf,
    held: Mutex<Vec<File>>,
    stop: CancellationToken,
}

impl Turns {
    pub fn new(folder: PathBuf, stop: CancellationToken) -> Self {
        Self { folder, held: Mutex::default(), stop }
    }

    /// An attempt that holds a turn waits for no other, or two could wait for each other. So a commit must still
    /// check that its table is as it was.
    pub fn wait(&self, table: &str) -> Result<()> {
        let mut hasher = DefaultHasher::new();
        table.hash(&mut hasher);
        let path = self.folder.join(format!("turn-{:016x}", hasher.finish()));
        let file = open_lock(&path).map_err(|cause| Problem::cannot_write(&path, cause))?;
        while !self.stop.is_cancelled() {
            let mut held = self.held.lock();
            match file.try_lock() {
                Ok(()) => {
                    held.push(file);
                    return Ok(());
                }
                Err(TryLockError::WouldBlock) if !held.is_empty() => return Ok(()),
                Err(TryLockError::WouldBlock) => drop(held),
                Err(cause) => return Err(Problem::cannot_write(&path, cause).into()),
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Err(crate::codes::stopped())
    }

    pub fn give_up(&self) {
        self.held.lock().clear();
    }
}

//! Finishes files while the next are written, and folders several at once. HDFS can take half a second to close one, and a disk a sync.

use std::collections::VecDeque;
use std::io;
use std::thread::{Builder, JoinHandle};

use crate::{NewFile, Place};

const MAX_FILES: usize = 64;

/// An upload may hold this much of its file until it is finished; and all together eight times that.
const HELD_BYTES: u64 = 8 << 20;

const SYNCS_AT_ONCE: usize = 16;

/// Makes the names in these folders durable. A disk takes syncs that come together as one. An error comes with its folder.
pub fn sync_folders(folders: impl IntoIterator<Item = Place>) -> Result<(), (Place, io::Error)> {
    let folders = Vec::from_iter(folders);
    let sync =
        |some: &[Place]| some.iter().try_for_each(|folder| folder.sync().map_err(|cause| (folder.clone(), cause)));
    let mut shares = folders.chunks(folders.len().div_ceil(SYNCS_AT_ONCE).max(SYNCS_AT_ONCE));
    std::thread::scope(|scope| {
        let own = shares.next().unwrap_or_default();
        let threads = Vec::from_iter(shares.map(|some| (some, Builder::new().spawn_scoped(scope, move || sync(some)))));
        sync(own)?;
        threads.into_iter().try_for_each(|(some, thread)| match thread.map(|thread| thread.join()) {
            Ok(Ok(synced)) => synced,
            _ => sync(some),
        })
    })
}

#[derive(Default)]
pub struct Finisher(VecDeque<(u64, JoinHandle<io::Result<u64>>)>);

impl Finisher {
    /// Gives the file's size. An error may be that of an earlier file.
    pub fn add(&mut self, file: NewFile) -> io::Result<u64> {
        let bytes = file.bytes;
        self.0.push_back((bytes.min(HELD_BYTES), Builder::new().spawn(move || file.finish())?));
        while self.0.len() > MAX_FILES || self.0.iter().map(|(held, _)| held).sum::<u64>() > 8 * HELD_BYTES {
            self.next().transpose()?;
        }
        Ok(bytes)
    }

    fn next(&mut self) -> Option<io::Result<u64>> {
        Some(self.0.pop_front()?.1.join().unwrap_or_else(|_| Err(io::Error::other("its thread was lost"))))
    }

    /// Until all are durable.
    pub fn wait(&mut self) -> io::Result<()> {
        std::iter::from_fn(|| self.next()).try_for_each(|finished| finished.map(drop))
    }
}

impl Drop for Finisher {
    /// No file may appear after its folder has been cleaned up.
    fn drop(&mut self) {
        while self.next().is_some() {}
    }
}

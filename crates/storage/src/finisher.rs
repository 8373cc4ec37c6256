//! Finishes files while the next are written. HDFS can take half a second to close one, and a disk a sync.

use std::collections::VecDeque;
use std::io;
use std::thread::{Builder, JoinHandle};

use crate::NewFile;

const MAX_FILES: usize = 64;

/// An upload may hold this much of its file until it is finished; and all together eight times that.
const HELD_BYTES: u64 = 8 << 20;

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

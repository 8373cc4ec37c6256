//! A piece is a folder with an HFile for each family that it has cells of. It counts while it has its `range` file,
//! which is written last and removed first.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use bytes::Bytes;
use samovar_model::{Problem, Result};
use samovar_storage::Place;
use serde::{Deserialize, Serialize};

use super::hfile::{self, Cell, HFile};

const RANGE: &str = "range";

/// A larger one would keep a region server too long, and its index too large.
const PIECE_BYTES: u64 = 1 << 30;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Range {
    pub first: Vec<u8>,
    pub last: Vec<u8>,
    /// By the number of their family. HBase wants no two of one name.
    files: BTreeMap<usize, String>,
}

pub struct Piece {
    pub folder: Place,
    pub range: Range,
}

impl Piece {
    pub fn all(staging: &Place) -> Result<Vec<Self>> {
        let mut pieces = Vec::new();
        for folder in staging.list().map_err(|cause| staging.cannot_read(cause))?.into_iter().map(|entry| entry.place) {
            let file = folder.join(RANGE);
            let range = file.exists().and_then(|is_there| is_there.then(|| file.read()).transpose());
            if let Some(range) = range.map_err(|cause| file.cannot_read(cause))? {
                pieces.push(Self {
                    range: serde_json::from_slice(&range).map_err(|cause| file.cannot_read(cause))?,
                    folder,
                });
            }
        }
        Ok(pieces)
    }

    /// Each with the number of its family.
    pub fn files(&self) -> impl Iterator<Item = (usize, Place)> {
        self.range.files.iter().map(|(family, name)| (*family, self.folder.join(name)))
    }

    pub fn remove(&self) -> Result<()> {
        Ok(self
            .folder
            .join(RANGE)
            .remove()
            .and_then(|()| self.folder.remove())
            .map_err(|cause| self.folder.cannot_write(cause))?)
    }
}

/// The data blocks of a piece's file.
pub fn blocks(file: &Place) -> Result<impl Iterator<Item = Result<Bytes>>> {
    let mut stream = BufReader::with_capacity(1 << 20, file.stream().map_err(|cause| file.cannot_read(cause))?);
    Ok(std::iter::from_fn(move || {
        hfile::read_block(&mut stream).map_err(|cause| file.cannot_read(cause).into()).transpose()
    }))
}

/// Writes the cells of ascending rows, and begins a new piece with each region.
pub struct Cutter {
    staging: Place,
    families: Vec<String>,
    timestamp: i64,
    /// The first row of each region that has not been reached, from the last to the next.
    starts: Vec<Bytes>,
    bytes: Arc<AtomicU64>,
    folder: Place,
    range: Range,
    files: Vec<Option<HFile>>,
}

fn unique_name() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

impl Cutter {
    pub fn new(
        staging: &Place,
        families: &[String],
        timestamp: i64,
        mut starts: Vec<Bytes>,
        bytes: Arc<AtomicU64>,
    ) -> Self {
        starts.reverse();
        let (folder, files) = (staging.join(&unique_name()), families.iter().map(|_| None).collect());
        Self {
            staging: staging.clone(),
            families: families.to_vec(),
            timestamp,
            starts,
            bytes,
            folder,
            range: Range::default(),
            files,
        }
    }

    /// Before its cells. HBase would take them in any order, and then read wrongly.
    pub fn begin_row(&mut self, row: &[u8]) -> Result<()> {
        if *row < *self.range.last {
            return Err(Problem::internal("row keys are out of order").into());
        }
        let mut is_beyond = self.files.iter().flatten().map(HFile::bytes).sum::<u64>() >= PIECE_BYTES;
        while self.starts.pop_if(|start| **start <= *row).is_some() {
            is_beyond = true;
        }
        if is_beyond && *row != *self.range.last {
            self.end_piece()?;
        }
        if self.range.files.is_empty() {
            row.clone_into(&mut self.range.first);
        }
        row.clone_into(&mut self.range.last);
        Ok(())
    }

    pub fn add(&mut self, family: usize, cell: Cell) -> Result<()> {
        let file = match &mut self.files[family] {
            Some(file) => file,
            none => {
                let place = self.folder.join(self.range.files.entry(family).or_insert_with(unique_name));
                let file = place.create(self.bytes.clone()).map_err(|cause| place.cannot_write(cause))?;
                none.insert(HFile::new(file, &self.families[family], self.timestamp))
            }
        };
        Ok(file.add(cell).map_err(|cause| self.folder.cannot_write(cause))?)
    }

    pub fn end_piece(&mut self) -> Result<()> {
        if self.range.files.is_empty() {
            return Ok(());
        }
        let folder = std::mem::replace(&mut self.folder, self.staging.join(&unique_name()));
        let mut write = || {
            self.files.iter_mut().filter_map(Option::take).try_for_each(|file| file.finish()?.finish().map(drop))?;
            let draft = folder.join("draft");
            draft.write(&serde_json::to_vec(&self.range)?)?;
            draft.rename(&folder.join(RANGE))?;
            folder.sync().and_then(|()| self.staging.sync())
        };
        write().map_err(|cause| folder.cannot_write(cause))?;
        self.range.files.clear();
        Ok(())
    }
}

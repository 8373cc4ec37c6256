//! Tells the rows that share a watermark's value apart, by fingerprints. They are stored, so how they are computed must
//! never change.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use samovar_model::{Problem, Result};
use twox_hash::XxHash3_64;

use crate::codes;
use crate::wire::{Raw, Wire};

const MAX_ROWS: usize = 10_000_000;

pub struct Sieve {
    /// Those of the earlier read, ascending. Equal rows count once each.
    seen: Vec<u64>,
    /// For the first of each run of equal fingerprints, how many of them have come again.
    met: Vec<u32>,
    found: Vec<u64>,
}

impl Sieve {
    pub fn new(stored: Option<&str>) -> Result<Self> {
        let bytes = STANDARD.decode(stored.unwrap_or_default()).map_err(Problem::internal)?;
        let seen: Vec<_> = bytes.as_chunks().0.iter().copied().map(u64::from_be_bytes).collect();
        Ok(Self { met: vec![0; seen.len()], seen, found: Vec::new() })
    }

    /// The first `width` cells of the rows that are new. The cells after those, in the forms `wires`, identify a row.
    pub fn sift(&mut self, raw: &Raw, width: usize, wires: &[Wire]) -> Result<Raw> {
        let (mut new, mut spelled) = (Raw::default(), Vec::new());
        for row in 0..raw.rows {
            spelled.clear();
            for (cell, wire) in raw.row(row).skip(width).zip(wires) {
                let text = cell.map(|cell| wire.spelled(cell));
                spelled.extend(text.as_ref().map_or(u32::MAX, |text| text.len() as u32).to_be_bytes());
                spelled.extend_from_slice(&text.unwrap_or_default());
            }
            let print = XxHash3_64::oneshot(&spelled);
            self.found.push(print);
            let first = self.seen.partition_point(|other| *other < print);
            match self.met.get_mut(first).filter(|met| self.seen.get(first + **met as usize) == Some(&print)) {
                Some(met) => *met += 1,
                None => new.add_row(raw.row(row).take(width)),
            }
        }
        if self.found.len() > MAX_ROWS {
            return Err(Problem::new(codes::TOO_MANY_TIES).arg("limit", MAX_ROWS).at("incremental/column").into());
        }
        Ok(new)
    }

    /// To be stored: the fingerprints of all the rows that are there now.
    pub fn finish(mut self) -> String {
        self.found.sort_unstable();
        STANDARD.encode(self.found.into_iter().flat_map(u64::to_be_bytes).collect::<Vec<_>>())
    }
}

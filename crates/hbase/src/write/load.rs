//! The commit of a load. A region takes a piece whole; nothing is atomic across regions.

use samovar_model::{Problem, Problems, Result};
use samovar_step::sink::{Deed, DeedContext};
use samovar_storage::Place;
use serde::{Deserialize, Serialize};

use super::pieces::{self, Cutter, Piece};
use super::{hfile, puts};
use crate::client::{Client, Region, region_of};
use crate::messages::{BulkLoad, CleanUpLoad, FamilyPath, Loaded, Named, PrepareLoad, TableName};
use crate::rpc::Outcome;
use crate::{Hbase, codes};

/// A server refuses without a reason, also while a split is not yet in the meta table.
const MOST_REFUSALS: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct Load {
    pub hbase: Hbase,
    pub table: String,
    pub families: Vec<String>,
    /// Of every cell, in milliseconds.
    pub timestamp: i64,
    pub is_bulk: bool,
}

enum Fate {
    Loaded,
    Refused(String),
    /// Its region has split, and these are the table's now.
    Straddles(Vec<Region>),
}

impl Load {
    /// The inner problem says why the table can take no cell.
    fn fits(&self, client: &mut Client) -> Result<Result<()>> {
        Ok(client.table(&self.table)?.and_then(|table| {
            match self.families.iter().find(|family| !table.families.contains(family)) {
                Some(family) => Err(Problem::new(codes::UNKNOWN_FAMILY).arg("name", family).into()),
                None => Ok(()),
            }
        }))
    }

    /// The server copies the files. If it moved them, a crash there would leave no way to tell whether they were loaded.
    fn offer(&self, piece: &Piece, client: &mut Client) -> Outcome<Fate> {
        let regions = client.regions(&self.table)?;
        let own = region_of(&piece.range.first, regions).clone();
        if own.is_before(&piece.range.last) {
            return Ok(Fate::Straddles(regions.to_vec()));
        }
        let (table, region) = (TableName::of(&self.table), || own.name.clone());
        let token = client.call::<Named>(&own, "PrepareBulkLoad", &PrepareLoad { table, region: region() })?.name;
        let files = piece
            .files()
            .map(|(family, file)| FamilyPath { family: self.families[family].clone().into(), path: file.url() });
        let request = BulkLoad {
            region: region(),
            files: files.collect(),
            assigns_sequence: true,
            token: token.clone(),
            copies: true,
        };
        let answer = client.call::<Loaded>(&own, "BulkLoadHFile", &request);
        // It only removes an empty folder of the server's.
        drop(client.call::<()>(&own, "CleanupBulkLoad", &CleanUpLoad { token, region: region() }));
        Ok(if answer?.is_loaded { Fate::Loaded } else { Fate::Refused(own.server) })
    }

    fn cut_again(&self, piece: &Piece, regions: &[Region], staging: &Place) -> Result<()> {
        for (family, file) in piece.files() {
            let starts = regions.iter().map(|region| region.start.clone()).collect();
            let mut cutter = Cutter::new(staging, &self.families, self.timestamp, starts, Default::default());
            for block in pieces::blocks(&file)? {
                hfile::cells(&block?)
                    .try_for_each(|cell| cutter.begin_row(cell.row).and_then(|()| cutter.add(family, cell)))?;
            }
            cutter.end_piece()?;
        }
        Ok(())
    }

    fn hand_over(&self, piece: &Piece, client: &mut Client, staging: &Place) -> Result<()> {
        let mut refusals = 0;
        loop {
            match client.patiently(|client| self.offer(piece, client))? {
                Fate::Loaded => return Ok(()),
                Fate::Straddles(regions) => return self.cut_again(piece, &regions, staging),
                Fate::Refused(server) if refusals == MOST_REFUSALS => {
                    return Err(Problem::new(codes::HFILES_REFUSED)
                        .arg("server", server)
                        .arg("path", &piece.folder)
                        .into());
                }
                Fate::Refused(_) => refusals += 1,
            }
            client.forget();
            std::thread::sleep(std::time::Duration::from_millis(100 * refusals as u64));
        }
    }
}

#[typetag::serde(name = "hbase-load")]
impl Deed for Load {
    fn verify(&self, _: &DeedContext) -> Result<()> {
        self.fits(&mut Client::new(&self.hbase, &Default::default()))?
    }

    fn apply(&self, cx: &DeedContext) -> Result<Problems> {
        let mut client = Client::new(&self.hbase, &Default::default());
        match self.fits(&mut client)? {
            Err(problems) if problems.problems.iter().all(|problem| problem.code != codes::HBASE_TABLE_DISABLED) => {
                return Ok(problems);
            }
            fits => fits?,
        }
        while let pieces = Piece::all(cx.staging)?
            && !pieces.is_empty()
        {
            for piece in pieces {
                match self.is_bulk {
                    true => self.hand_over(&piece, &mut client, cx.staging)?,
                    false => puts::send(&piece, self, &mut client)?,
                }
                piece.remove()?;
            }
        }
        Ok(Problems::default())
    }
}

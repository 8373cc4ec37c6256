//! Rows in the order of their keys. After a fault, a scan goes on behind the last row that it gave.

use bytes::Bytes;
use prost::Message;
use samovar_model::Result;

use crate::client::{Client, Region, region_of};
use crate::messages::{Row, Scan, ScanRequest, ScanResponse};
use crate::rpc::Outcome;

const ANSWER_BYTES: u64 = 2 << 20;

pub struct RegionScan {
    region: Region,
    /// `None` at the end.
    request: Option<ScanRequest>,
}

impl RegionScan {
    pub fn new(region: Region, scan: Scan) -> Self {
        let scan = Some(Scan { most_bytes: ANSWER_BYTES, ..scan });
        let request = ScanRequest {
            region: Some(region.name.clone()),
            scan,
            rows: 8192,
            handles_heartbeats: true,
            ..Default::default()
        };
        Self { region, request: Some(request) }
    }

    /// Some encoded [`Row`]s, or none while the server skips others.
    pub fn next(&mut self, client: &mut Client) -> Outcome<Option<Vec<Bytes>>> {
        let Some(request) = self.request.take() else { return Ok(None) };
        let answer: ScanResponse = client.call(&self.region, "Scan", &request)?;
        let sequence = Some(request.sequence.map_or(0, |sequence| sequence + 1));
        let next = ScanRequest { region: None, scan: None, scanner: Some(answer.scanner), sequence, ..request };
        if answer.has_more != Some(false) && answer.has_more_in_region != Some(false) {
            self.request = Some(next);
        } else if answer.has_more != Some(false) {
            // It would lapse by itself.
            drop(client.call::<()>(
                &self.region,
                "Scan",
                &ScanRequest { closes: true, rows: 0, sequence: None, ..next },
            ));
        }
        Ok(Some(answer.rows))
    }
}

pub struct Scanner {
    client: Client,
    table: String,
    /// What is left to be read.
    scan: Option<Scan>,
    open: Option<RegionScan>,
}

impl Scanner {
    pub fn new(client: Client, table: &str, scan: Scan) -> Self {
        Self { client, table: table.to_owned(), scan: Some(scan), open: None }
    }

    /// Some encoded [`Row`]s.
    pub fn next(&mut self) -> Result<Option<Vec<Bytes>>> {
        self.client.patiently(|client| {
            while let Some(scan) = self.scan.as_mut().filter(|scan| scan.stop.is_empty() || scan.start < scan.stop) {
                let mut open = match self.open.take() {
                    Some(open) => open,
                    None => RegionScan::new(region_of(&scan.start, client.regions(&self.table)?).clone(), scan.clone()),
                };
                let Some(rows) = open.next(client)? else {
                    scan.start = open.region.end;
                    self.scan.take_if(|scan| scan.start.is_empty());
                    continue;
                };
                self.open = Some(open);
                if let Some(last) =
                    rows.last().cloned().map(Row::decode).transpose()?.and_then(|mut row| row.cells.pop())
                {
                    scan.start = [&last.row[..], &[0]].concat().into();
                    return Ok(Some(rows));
                }
            }
            Ok(None)
        })
    }
}

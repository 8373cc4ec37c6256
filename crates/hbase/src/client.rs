//! Finds the master and the regions, and tries again while they move.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use bytes::Bytes;
use prost::Message;
use samovar_model::{Problem, Result, names};
use samovar_step::codes::stopped;
use tokio_util::sync::CancellationToken;

use crate::messages::{
    self, Announced, ClusterStatus, Descriptors, OfTable, RegionInfo, Row, Scan, Specifier, StatusResponse, TableName,
    TableState,
};
use crate::rpc::{Connection, Fault, Outcome};
use crate::scanner::RegionScan;
use crate::{Hbase, codes};

const ZOOKEEPER_PATIENCE: Duration = Duration::from_secs(10);

/// For a cluster that has not answered yet, whose address may well be wrong.
const FIRST_PATIENCE: Duration = Duration::from_secs(5);

/// Longer than the regions of a dead server take to open elsewhere.
const PATIENCE: Duration = Duration::from_secs(300);

pub const MAGIC: &[u8] = b"PBUF";

/// The rows from `start` up to `end`, where empty is no bound.
#[derive(Clone, PartialEq)]
pub struct Region {
    pub name: Specifier,
    pub start: Bytes,
    pub end: Bytes,
    pub server: String,
}

impl Region {
    fn new(name: Bytes, start: Bytes, end: Bytes, server: String) -> Self {
        Self { name: Specifier { kind: 1, name }, start, end, server }
    }

    pub fn is_before(&self, row: &[u8]) -> bool {
        !self.end.is_empty() && *self.end <= *row
    }
}

/// `regions` are all of a table's.
pub fn region_of<'a>(row: &[u8], regions: &'a [Region]) -> &'a Region {
    &regions[regions.partition_point(|region| region.is_before(row))]
}

/// A table that is enabled.
#[derive(Clone)]
pub struct Table {
    pub name: String,
    pub families: Vec<String>,
}

pub struct Client {
    pub hbase: Hbase,
    stop: CancellationToken,
    /// By server and service.
    connections: HashMap<(String, &'static str), Connection>,
    /// What ZooKeeper and the meta table have said, until something fails.
    servers: HashMap<&'static str, String>,
    regions: HashMap<String, Vec<Region>>,
    has_answered: bool,
}

impl Client {
    pub fn new(hbase: &Hbase, stop: &CancellationToken) -> Self {
        let (connections, servers, regions, has_answered) = Default::default();
        Self { hbase: hbase.clone(), stop: stop.clone(), connections, servers, regions, has_answered }
    }

    /// Does `work` again after each fault that may pass, with nothing taken as known.
    pub fn patiently<T>(&mut self, mut work: impl FnMut(&mut Self) -> Outcome<T>) -> Result<T> {
        let (mut first, mut pause) = (None, Duration::from_millis(50));
        loop {
            let fault = match work(self) {
                Ok(answer) => return Ok(answer),
                Err(fault) => fault,
            };
            let patience = if self.has_answered { PATIENCE } else { FIRST_PATIENCE };
            if self.stop.is_cancelled() {
                return Err(stopped());
            } else if !fault.is_passing || first.get_or_insert_with(Instant::now).elapsed() > patience {
                return Err(self.hbase.failed(fault.cause));
            }
            self.forget();
            std::thread::sleep(pause);
            pause = (2 * pause).min(Duration::from_secs(1));
        }
    }

    pub fn forget(&mut self) {
        (self.connections, self.servers, self.regions) = Default::default();
    }

    fn send<T: Message + Default>(
        &mut self,
        server: &str,
        service: &'static str,
        method: &str,
        request: &impl Message,
    ) -> Outcome<T> {
        let connection = match self.connections.entry((server.to_owned(), service)) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(place) => place.insert(Connection::open(server, service, &self.hbase.user, &self.stop)?),
        };
        connection.call(method, request).inspect(|_| self.has_answered = true)
    }

    pub fn call<T: Message + Default>(&mut self, region: &Region, method: &str, request: &impl Message) -> Outcome<T> {
        self.send(&region.server, "ClientService", method, request)
    }

    fn ask_master<T: Message + Default>(&mut self, method: &str, request: &impl Message) -> Result<T> {
        self.patiently(|client| {
            client.announced("master").and_then(|master| client.send(&master, "MasterService", method, request))
        })
    }

    /// The server that ZooKeeper names in a node.
    fn announced(&mut self, name: &'static str) -> Outcome<String> {
        if let Some(server) = self.servers.get(name) {
            return Ok(server.clone());
        }
        let path = format!("{}/{name}", self.hbase.node);
        let ask = async {
            zookeeper_client::Client::connector()
                .with_fail_eagerly()
                .connect(&self.hbase.quorum)
                .await?
                .get_data(&path)
                .await
        };
        let answer = samovar_storage::runtime()
            .map_err(Fault::lasting)?
            .block_on(async { tokio::time::timeout(ZOOKEEPER_PATIENCE, ask).await });
        let fault = |cause: &dyn std::fmt::Display| Fault {
            cause: format!("ZooKeeper, at {path}: {cause}"),
            is_passing: self.has_answered,
        };
        let (data, _) = answer.map_err(|cause| fault(&cause))?.map_err(|cause| fault(&cause))?;
        let message =
            data.windows(MAGIC.len()).position(|bytes| bytes == MAGIC).map(|start| &data[start + MAGIC.len()..]);
        let messages::ServerName { host, port } =
            Announced::decode(message.ok_or_else(|| fault(&"it names no server"))?)?.server;
        Ok(self.servers.entry(name).or_insert(format!("{host}:{port}")).clone())
    }

    /// The families of each.
    pub fn tables(&mut self) -> Result<BTreeMap<String, Vec<String>>> {
        let found: Descriptors = self.ask_master("GetTableDescriptors", &())?;
        let text = |family: messages::Family| String::from_utf8_lossy(&family.name).into_owned();
        Ok(found
            .tables
            .into_iter()
            .map(|table| (table.name.spelled(), table.families.into_iter().map(text).collect()))
            .collect())
    }

    pub fn is_enabled(&mut self, table: &str) -> Result<bool> {
        Ok(self.ask_master::<TableState>("GetTableState", &OfTable { table: TableName::of(table) })?.state.number == 0)
    }

    /// The inner problem says why it is none.
    pub fn table(&mut self, written: &str) -> Result<Result<Table>> {
        let tables = self.tables()?;
        let place =
            names::find(&TableName::of(written).spelled(), tables.keys().map(String::as_str), codes::NO_HBASE_TABLE);
        Ok(match place.map(|place| tables.into_iter().nth(place).unwrap_or_default()) {
            Ok((name, _)) if !self.is_enabled(&name)? => {
                Err(Problem::new(codes::HBASE_TABLE_DISABLED).arg("name", name).into())
            }
            found => found.map(|(name, families)| Table { name, families }),
        })
    }

    pub fn status(&mut self) -> Result<ClusterStatus> {
        Ok(self.ask_master::<StatusResponse>("GetClusterStatus", &())?.status)
    }

    /// In order, and with no gap between them.
    pub fn regions(&mut self, table: &str) -> Outcome<&[Region]> {
        if !self.regions.contains_key(table) {
            let meta =
                Region::new("hbase:meta,,1".into(), Bytes::new(), Bytes::new(), self.announced("meta-region-server")?);
            let (start, stop) = (format!("{table},,").into(), format!("{table}-").into());
            let (mut scan, mut regions) = (RegionScan::new(meta, Scan { start, stop, ..Scan::default() }), Vec::new());
            while let Some(rows) = scan.next(self)? {
                for row in rows {
                    regions.extend(described(Row::decode(row)?)?);
                }
            }
            regions.sort_by(|one, other| one.start.cmp(&other.start));
            let ends = [Bytes::new()].into_iter().chain(regions.iter().map(|region| region.end.clone()));
            if regions.is_empty() || !ends.eq(regions.iter().map(|region| region.start.clone()).chain([Bytes::new()])) {
                return Err(Fault::passing(format!("some regions of {table} are not open")));
            }
            self.regions.insert(table.to_owned(), regions);
        }
        Ok(&self.regions[table])
    }
}

/// A row of the meta table, unless its region has been split or has no server.
fn described(row: Row) -> Outcome<Option<Region>> {
    let cell = |name: &str| {
        row.cells.iter().find(|cell| cell.family == "info" && cell.qualifier == name && !cell.value.is_empty())
    };
    let Some((info, server)) = cell("regioninfo").zip(cell("server")) else { return Ok(None) };
    let RegionInfo { start, end, is_offline, is_split, .. } =
        RegionInfo::decode(info.value.strip_prefix(MAGIC).unwrap_or_default())?;
    Ok((!is_offline && !is_split)
        .then(|| Region::new(info.row.clone(), start, end, String::from_utf8_lossy(&server.value).into_owned())))
}

//! Those of HBase's protocol buffers, and of their fields, that are used. `required` here only means that a value is
//! written even if it is zero, which HBase expects.

use bytes::Bytes;
use prost::Message;

#[derive(Clone, PartialEq, Message)]
pub struct Named {
    #[prost(string, required, tag = "1")]
    pub name: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct ConnectionHeader {
    #[prost(message, required, tag = "1")]
    pub user: Named,
    #[prost(string, required, tag = "2")]
    pub service: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct RequestHeader {
    #[prost(uint32, required, tag = "1")]
    pub call: u32,
    #[prost(string, required, tag = "3")]
    pub method: String,
    #[prost(bool, required, tag = "4")]
    pub has_request: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Exception {
    #[prost(string, required, tag = "1")]
    pub class: String,
    #[prost(string, required, tag = "2")]
    pub stack: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct ResponseHeader {
    #[prost(uint32, required, tag = "1")]
    pub call: u32,
    #[prost(message, optional, tag = "2")]
    pub exception: Option<Exception>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ServerName {
    #[prost(string, required, tag = "1")]
    pub host: String,
    #[prost(uint32, required, tag = "2")]
    pub port: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Announced {
    #[prost(message, required, tag = "1")]
    pub server: ServerName,
}

#[derive(Clone, PartialEq, Message)]
pub struct TableName {
    #[prost(bytes = "bytes", required, tag = "1")]
    pub namespace: Bytes,
    #[prost(bytes = "bytes", required, tag = "2")]
    pub qualifier: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct OfTable {
    #[prost(message, required, tag = "1")]
    pub table: TableName,
}

#[derive(Clone, PartialEq, Message)]
pub struct Specifier {
    #[prost(uint32, required, tag = "1")]
    pub kind: u32,
    #[prost(bytes = "bytes", required, tag = "2")]
    pub name: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct RegionInfo {
    #[prost(message, required, tag = "2")]
    pub table: TableName,
    #[prost(bytes = "bytes", required, tag = "3")]
    pub start: Bytes,
    #[prost(bytes = "bytes", required, tag = "4")]
    pub end: Bytes,
    #[prost(bool, required, tag = "5")]
    pub is_offline: bool,
    #[prost(bool, required, tag = "6")]
    pub is_split: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Family {
    #[prost(bytes = "bytes", required, tag = "1")]
    pub name: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct TableSchema {
    #[prost(message, required, tag = "1")]
    pub name: TableName,
    #[prost(message, repeated, tag = "3")]
    pub families: Vec<Family>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Descriptors {
    #[prost(message, repeated, tag = "1")]
    pub tables: Vec<TableSchema>,
}

#[derive(Clone, PartialEq, Message)]
pub struct State {
    #[prost(uint32, required, tag = "1")]
    pub number: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct TableState {
    #[prost(message, required, tag = "1")]
    pub state: State,
}

#[derive(Clone, PartialEq, Message)]
pub struct RegionLoad {
    #[prost(message, required, tag = "1")]
    pub region: Specifier,
    #[prost(uint32, required, tag = "3")]
    pub files: u32,
    #[prost(uint32, required, tag = "5")]
    pub file_megabytes: u32,
    #[prost(uint32, required, tag = "6")]
    pub memory_megabytes: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct ServerLoad {
    #[prost(message, repeated, tag = "5")]
    pub regions: Vec<RegionLoad>,
}

#[derive(Clone, PartialEq, Message)]
pub struct LiveServer {
    #[prost(message, required, tag = "2")]
    pub load: ServerLoad,
}

#[derive(Clone, PartialEq, Message)]
pub struct Version {
    #[prost(string, required, tag = "1")]
    pub version: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct ClusterStatus {
    #[prost(message, optional, tag = "1")]
    pub version: Option<Version>,
    #[prost(message, repeated, tag = "2")]
    pub servers: Vec<LiveServer>,
}

#[derive(Clone, PartialEq, Message)]
pub struct StatusResponse {
    #[prost(message, required, tag = "1")]
    pub status: ClusterStatus,
}

#[derive(Clone, PartialEq, Message)]
pub struct Scan {
    #[prost(message, repeated, tag = "1")]
    pub families: Vec<Family>,
    #[prost(bytes = "bytes", required, tag = "3")]
    pub start: Bytes,
    #[prost(bytes = "bytes", required, tag = "4")]
    pub stop: Bytes,
    #[prost(message, optional, tag = "5")]
    pub filter: Option<Named>,
    #[prost(bool, required, tag = "8")]
    pub caches_blocks: bool,
    #[prost(uint64, required, tag = "10")]
    pub most_bytes: u64,
}

#[derive(Clone, PartialEq, Message)]
pub struct ScanRequest {
    #[prost(message, optional, tag = "1")]
    pub region: Option<Specifier>,
    #[prost(message, optional, tag = "2")]
    pub scan: Option<Scan>,
    #[prost(uint64, optional, tag = "3")]
    pub scanner: Option<u64>,
    #[prost(uint32, required, tag = "4")]
    pub rows: u32,
    #[prost(bool, required, tag = "5")]
    pub closes: bool,
    #[prost(uint64, optional, tag = "6")]
    pub sequence: Option<u64>,
    #[prost(bool, required, tag = "8")]
    pub handles_heartbeats: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct ScanResponse {
    #[prost(uint64, required, tag = "2")]
    pub scanner: u64,
    #[prost(bool, optional, tag = "3")]
    pub has_more: Option<bool>,
    #[prost(bytes = "bytes", repeated, tag = "5")]
    pub rows: Vec<Bytes>,
    #[prost(bool, optional, tag = "8")]
    pub has_more_in_region: Option<bool>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Cell {
    #[prost(bytes = "bytes", required, tag = "1")]
    pub row: Bytes,
    #[prost(bytes = "bytes", required, tag = "2")]
    pub family: Bytes,
    #[prost(bytes = "bytes", required, tag = "3")]
    pub qualifier: Bytes,
    #[prost(bytes = "bytes", required, tag = "6")]
    pub value: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct Row {
    #[prost(message, repeated, tag = "1")]
    pub cells: Vec<Cell>,
}

#[derive(Clone, PartialEq, Message)]
pub struct PrepareLoad {
    #[prost(message, required, tag = "1")]
    pub table: TableName,
    #[prost(message, required, tag = "2")]
    pub region: Specifier,
}

#[derive(Clone, PartialEq, Message)]
pub struct FamilyPath {
    #[prost(bytes = "bytes", required, tag = "1")]
    pub family: Bytes,
    #[prost(string, required, tag = "2")]
    pub path: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct BulkLoad {
    #[prost(message, required, tag = "1")]
    pub region: Specifier,
    #[prost(message, repeated, tag = "2")]
    pub files: Vec<FamilyPath>,
    #[prost(bool, required, tag = "3")]
    pub assigns_sequence: bool,
    #[prost(string, required, tag = "5")]
    pub token: String,
    #[prost(bool, required, tag = "6")]
    pub copies: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Loaded {
    #[prost(bool, required, tag = "1")]
    pub is_loaded: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct CleanUpLoad {
    #[prost(string, required, tag = "1")]
    pub token: String,
    #[prost(message, required, tag = "2")]
    pub region: Specifier,
}

#[derive(Clone, PartialEq, Message)]
pub struct QualifierValue {
    #[prost(bytes = "bytes", required, tag = "1")]
    pub qualifier: Bytes,
    #[prost(bytes = "bytes", required, tag = "2")]
    pub value: Bytes,
    #[prost(uint64, required, tag = "3")]
    pub timestamp: u64,
    #[prost(uint32, optional, tag = "4")]
    pub delete_kind: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct FamilyValues {
    #[prost(bytes = "bytes", required, tag = "1")]
    pub family: Bytes,
    #[prost(message, repeated, tag = "2")]
    pub values: Vec<QualifierValue>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Mutation {
    #[prost(bytes = "bytes", required, tag = "1")]
    pub row: Bytes,
    #[prost(uint32, required, tag = "2")]
    pub kind: u32,
    #[prost(message, repeated, tag = "3")]
    pub families: Vec<FamilyValues>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Action {
    #[prost(uint32, required, tag = "1")]
    pub index: u32,
    #[prost(message, required, tag = "2")]
    pub mutation: Mutation,
}

#[derive(Clone, PartialEq, Message)]
pub struct RegionActions {
    #[prost(message, required, tag = "1")]
    pub region: Specifier,
    #[prost(message, repeated, tag = "3")]
    pub actions: Vec<Action>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Multi {
    #[prost(message, repeated, tag = "1")]
    pub regions: Vec<RegionActions>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ActionResult {
    #[prost(message, optional, tag = "3")]
    pub exception: Option<Exception>,
}

#[derive(Clone, PartialEq, Message)]
pub struct RegionResults {
    #[prost(message, repeated, tag = "1")]
    pub actions: Vec<ActionResult>,
    #[prost(message, optional, tag = "2")]
    pub exception: Option<Exception>,
}

#[derive(Clone, PartialEq, Message)]
pub struct MultiResponse {
    #[prost(message, repeated, tag = "1")]
    pub regions: Vec<RegionResults>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Pair {
    #[prost(bytes = "bytes", required, tag = "1")]
    pub key: Bytes,
    #[prost(bytes = "bytes", required, tag = "2")]
    pub value: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct FileInfo {
    #[prost(message, repeated, tag = "1")]
    pub pairs: Vec<Pair>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Trailer {
    #[prost(uint64, required, tag = "1")]
    pub info_offset: u64,
    #[prost(uint64, required, tag = "2")]
    pub index_offset: u64,
    #[prost(uint64, required, tag = "3")]
    pub index_bytes: u64,
    #[prost(uint64, required, tag = "4")]
    pub bytes: u64,
    #[prost(uint32, required, tag = "5")]
    pub blocks: u32,
    #[prost(uint32, required, tag = "6")]
    pub meta_blocks: u32,
    #[prost(uint64, required, tag = "7")]
    pub cells: u64,
    #[prost(uint32, required, tag = "8")]
    pub index_levels: u32,
    #[prost(uint64, required, tag = "9")]
    pub first_block: u64,
    #[prost(uint64, required, tag = "10")]
    pub last_block: u64,
    #[prost(string, required, tag = "11")]
    pub comparator: String,
    #[prost(uint32, required, tag = "12")]
    pub codec: u32,
}

impl TableName {
    /// `table` or `namespace:table`.
    pub fn of(name: &str) -> Self {
        let (namespace, qualifier) = name.split_once(':').unwrap_or(("default", name));
        Self { namespace: namespace.to_owned().into(), qualifier: qualifier.to_owned().into() }
    }

    pub fn spelled(&self) -> String {
        let [namespace, qualifier] = [&self.namespace, &self.qualifier].map(|part| String::from_utf8_lossy(part));
        if namespace == "default" { qualifier.into_owned() } else { format!("{namespace}:{qualifier}") }
    }
}

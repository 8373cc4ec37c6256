//! What each kind of storage does, and the clients that are open.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant, SystemTime};

use bytes::Bytes;
use hadoop_native::config::Configuration;
use parking_lot::Mutex;
use samovar_model::hadoop::Hadoop;
use tokio::runtime::{Builder, Runtime};

use crate::hdfs::Hdfs;
use crate::s3::S3;

/// A client older than this is made anew, so that changed files and renewed tickets are seen.
const CLIENT_LIFE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stat {
    pub is_folder: bool,
    pub bytes: u64,
    pub modified: Option<SystemTime>,
}

/// Paths start with `/`, and are not escaped.
pub trait Store: Send + Sync {
    fn stat(&self, path: &str) -> io::Result<Option<Stat>>;

    /// The names in a folder. A missing one has none.
    fn list(&self, path: &str) -> io::Result<Vec<(String, Stat)>>;

    fn open(&self, path: &str) -> io::Result<Arc<dyn Ranges>>;

    fn create(&self, path: &str) -> io::Result<Box<dyn Upload>>;

    fn make_folder(&self, path: &str) -> io::Result<()>;

    fn rename(&self, from: &str, to: &str) -> io::Result<()>;

    fn remove(&self, path: &str) -> io::Result<()>;
}

pub trait Ranges: Send + Sync {
    fn bytes(&self) -> u64;

    /// The range is not empty, and lies within the file.
    fn read(&self, start: u64, length: usize) -> io::Result<Bytes>;
}

pub trait Upload: Send {
    fn append(&mut self, bytes: &[u8]) -> io::Result<()>;

    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// A file that is durable once finished.
pub struct NewFile {
    pub(crate) upload: Box<dyn Upload>,
    pub(crate) written: Arc<AtomicU64>,
    pub(crate) bytes: u64,
}

impl NewFile {
    /// Gives its size.
    pub fn finish(self) -> io::Result<u64> {
        self.upload.finish().map(|()| self.bytes)
    }
}

impl Write for NewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.upload.append(bytes)?;
        self.bytes += bytes.len() as u64;
        self.written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Drives the libraries that only have an asynchronous interface. A run that uses none starts no thread.
pub fn runtime() -> io::Result<&'static Runtime> {
    static RUNTIME: LazyLock<io::Result<Runtime>> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).thread_name("samovar-io").enable_all().build());
    RUNTIME.as_ref().map_err(|cause| io::Error::new(cause.kind(), cause.to_string()))
}

pub fn wait<T>(work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    runtime()?.block_on(work)
}

/// `root` is `scheme://authority`.
pub fn connect(root: &str, hadoop: &Hadoop) -> io::Result<Arc<dyn Store>> {
    type Clients = HashMap<(String, Hadoop), (Instant, Arc<dyn Store>)>;
    static CLIENTS: LazyLock<Mutex<Clients>> = LazyLock::new(Mutex::default);
    let (mut clients, key) = (CLIENTS.lock(), (root.to_owned(), hadoop.clone()));
    clients.retain(|_, (made, _)| made.elapsed() < CLIENT_LIFE);
    if let Some((_, client)) = clients.get(&key) {
        return Ok(client.clone());
    }
    let overrides = hadoop.properties.clone().into_iter().collect();
    let config = Configuration::new(hadoop.config.clone(), Some(overrides)).map_err(io::Error::other)?;
    let client: Arc<dyn Store> = match root.split_once("://") {
        Some((scheme, bucket)) if scheme.starts_with("s3") => Arc::new(S3::new(bucket, &config, hadoop)?),
        _ => Arc::new(Hdfs::new(root, &config, hadoop)?),
    };
    clients.insert(key, (Instant::now(), client.clone()));
    Ok(client)
}

//! HDFS, by its own protocols.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use hadoop_native::config::Configuration;
use hdfs_native::client::FileStatus;
use hdfs_native::file::{FileReader, FileWriter};
use hdfs_native::{Client, ClientBuilder, HdfsError, WriteOptions};
use samovar_model::hadoop::Hadoop;

use crate::store::{self, Ranges, Stat, Store, Upload};

/// Longer than a failover of the NameNode takes.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Hdfs {
    client: Client,
    options: WriteOptions,
}

fn failure(error: HdfsError) -> io::Error {
    // The server's message goes on with its stack.
    let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
    match error {
        HdfsError::IOError(cause) => cause,
        HdfsError::FileNotFound(_) => io::Error::new(ErrorKind::NotFound, "it does not exist"),
        HdfsError::PermissionDenied(text) => io::Error::new(ErrorKind::PermissionDenied, first_line(&text)),
        HdfsError::RPCError(_, text) | HdfsError::FatalRPCError(_, text) => io::Error::other(first_line(&text)),
        other => io::Error::other(first_line(&other.to_string())),
    }
}

fn wait<T>(work: impl Future<Output = hdfs_native::Result<T>>) -> io::Result<T> {
    store::wait(async { tokio::time::timeout(PATIENCE, work).await?.map_err(failure) })
}

fn if_there<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn stat(status: &FileStatus) -> Stat {
    let modified = SystemTime::UNIX_EPOCH + Duration::from_millis(status.modification_time);
    Stat { is_folder: status.isdir, bytes: status.length as u64, modified: Some(modified) }
}

impl Hdfs {
    pub fn new(root: &str, config: &Configuration, hadoop: &Hadoop) -> io::Result<Self> {
        let mut builder =
            ClientBuilder::new().with_config(config.iter()).with_io_runtime(store::runtime()?.handle().clone());
        type Setter = fn(ClientBuilder, String) -> ClientBuilder;
        let settings: [(Option<String>, Setter); 5] = [
            // `hdfs:///path` is on the default file system.
            (Some(root.to_owned()).filter(|root| !root.ends_with('/')), ClientBuilder::with_url),
            (hadoop.config.clone(), ClientBuilder::with_config_dir),
            (hadoop.user.clone(), ClientBuilder::with_user),
            (hadoop.principal.clone(), ClientBuilder::with_kerberos_principal),
            (hadoop.keytab.clone(), ClientBuilder::with_kerberos_keytab),
        ];
        for (value, set) in settings {
            builder = value.into_iter().fold(builder, set);
        }
        let size = |key: &str| {
            let parse = |text| parse_size::Config::new().with_binary().parse_size(text);
            config.get(key).map(parse).transpose().map_err(|cause| io::Error::other(format!("{key}: {cause}")))
        };
        let options = WriteOptions {
            replication: size("dfs.replication")?.map(|copies| copies as u32),
            block_size: size("dfs.blocksize")?,
            overwrite: true,
            ..WriteOptions::default()
        };
        Ok(Self { client: builder.build().map_err(failure)?, options })
    }
}

impl Store for Hdfs {
    fn stat(&self, path: &str) -> io::Result<Option<Stat>> {
        Ok(if_there(wait(self.client.get_file_info(path)))?.as_ref().map(stat))
    }

    fn list(&self, path: &str) -> io::Result<Vec<(String, Stat)>> {
        let found = if_there(wait(self.client.list_status(path, false)))?.unwrap_or_default();
        let children = found.iter().filter(|status| status.path != path);
        Ok(children
            .map(|status| (status.path.rsplit('/').next().unwrap_or_default().to_owned(), stat(status)))
            .collect())
    }

    fn open(&self, path: &str) -> io::Result<Arc<dyn Ranges>> {
        Ok(Arc::new(wait(self.client.read(path))?))
    }

    fn create(&self, path: &str) -> io::Result<Box<dyn Upload>> {
        Ok(Box::new(wait(self.client.create(path, &self.options))?))
    }

    fn make_folder(&self, path: &str) -> io::Result<()> {
        wait(self.client.mkdirs(path, 0o777, true))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        match if_there(wait(self.client.get_file_info(to)))? {
            Some(old) => wait(self.client.set_permission(from, old.permission.into()))?,
            None => self.make_folder(to.rsplit_once('/').map_or("/", |(folder, _)| folder.max("/")))?,
        }
        wait(self.client.rename(from, to, true))
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        wait(self.client.delete(path, true)).map(drop)
    }
}

impl Ranges for FileReader {
    fn bytes(&self) -> u64 {
        self.file_length() as u64
    }

    fn read(&self, start: u64, length: usize) -> io::Result<Bytes> {
        wait(self.read_range(start as usize, length))
    }
}

impl Upload for FileWriter {
    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        wait(self.write_bytes(Bytes::copy_from_slice(bytes))).map(drop)
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        wait(self.close())
    }
}

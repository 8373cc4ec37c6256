//! S3 and the stores that speak its protocol. A folder is a prefix, and a rename is a copy and a deletion.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use hadoop_native::config::Configuration;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::buffered::BufWriter;
use object_store::path::Path;
use object_store::{ClientConfigKey, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig};
use samovar_model::hadoop::Hadoop;
use tokio::io::AsyncWriteExt;

use crate::store::{self, Ranges, Stat, Store, Upload};

/// The most that S3 copies in one call. A larger file could be staged, but never published.
const MAX_GIGABYTES: u64 = 5;
const PART_BYTES: usize = 8 << 20;

pub struct S3(Arc<dyn ObjectStore>);

fn wait<T>(work: impl Future<Output = object_store::Result<T>>) -> io::Result<T> {
    store::wait(async { Ok(work.await?) })
}

fn key(path: &str) -> io::Result<Path> {
    Path::parse(path).map_err(io::Error::other)
}

fn stat(object: &ObjectMeta) -> Stat {
    Stat { is_folder: false, bytes: object.size, modified: Some(object.last_modified.into()) }
}

impl S3 {
    pub fn new(bucket: &str, config: &Configuration, hadoop: &Hadoop) -> io::Result<Self> {
        let get = |name: &str| {
            let found = config.get(&format!("fs.s3a.bucket.{bucket}.{name}")).or(config.get(&format!("fs.s3a.{name}")));
            found.filter(|value| !value.is_empty()).map(str::to_owned)
        };
        let secret = match &hadoop.secret_key_env {
            Some(name) => Some(std::env::var(name).map_err(|cause| io::Error::other(format!("{name}: {cause}")))?),
            None => get("secret.key"),
        };
        let scheme = if get("connection.ssl.enabled").as_deref() == Some("false") { "http" } else { "https" };
        let is_by_host = get("path.style.access").as_deref() == Some("false");
        let endpoint = get("endpoint").map(|endpoint| {
            let (scheme, host) = endpoint.split_once("://").unwrap_or((scheme, &endpoint));
            if is_by_host { format!("{scheme}://{bucket}.{host}") } else { format!("{scheme}://{host}") }
        });
        let settings = [
            (Key::S3Endpoint, endpoint),
            (Key::Region, get("endpoint.region")),
            (Key::AccessKeyId, get("access.key")),
            (Key::SecretAccessKey, secret),
            (Key::Token, get("session.token")),
            (Key::VirtualHostedStyleRequest, is_by_host.then(|| "true".to_owned())),
            // A copy of gigabytes is one request.
            (Key::Client(ClientConfigKey::Timeout), Some("10 min".to_owned())),
        ];
        let given = settings.into_iter().filter_map(|(key, value)| Some((key, value?)));
        let builder = given.fold(AmazonS3Builder::from_env(), |builder, (key, value)| builder.with_config(key, value));
        // With no key the library would ask the network for one.
        if [Key::AccessKeyId, Key::SecretAccessKey].iter().any(|key| builder.get_config_value(key).is_none()) {
            let cause = "no key is given in fs.s3a.access.key and secret-key-env, or in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
            return Err(io::Error::new(ErrorKind::PermissionDenied, cause));
        }
        let retry = RetryConfig { max_retries: 5, retry_timeout: Duration::from_secs(60), ..RetryConfig::default() };
        Ok(Self(Arc::new(builder.with_bucket_name(bucket).with_allow_http(true).with_retry(retry).build()?)))
    }
}

impl Store for S3 {
    fn stat(&self, path: &str) -> io::Result<Option<Stat>> {
        let (key, folder) = (key(path)?, Stat { is_folder: true, ..Stat::default() });
        let object = match (path != "/").then(|| wait(self.0.head(&key))) {
            Some(Err(cause)) if cause.kind() == ErrorKind::NotFound => None,
            found => found.transpose()?,
        };
        if let Some(object) = object.as_ref().filter(|object| object.size > 0) {
            return Ok(Some(stat(object)));
        }
        // Some stores answer for a folder as for an empty file.
        let has_children = wait(self.0.list(Some(&key)).try_next())?.is_some();
        Ok((has_children || path == "/").then_some(folder).or(object.as_ref().map(stat)))
    }

    fn list(&self, path: &str) -> io::Result<Vec<(String, Stat)>> {
        let key = key(path)?;
        let found = wait(self.0.list_with_delimiter(Some(&key)))?;
        let folders = found.common_prefixes.iter().map(|prefix| (prefix, Stat { is_folder: true, ..Stat::default() }));
        // Hadoop marks a folder with an object of its own name.
        let files = found.objects.iter().filter(|file| file.location != key).map(|file| (&file.location, stat(file)));
        Ok(folders.chain(files).filter_map(|(key, stat)| Some((key.filename()?.to_owned(), stat))).collect())
    }

    fn open(&self, path: &str) -> io::Result<Arc<dyn Ranges>> {
        Ok(Arc::new(Object(self.0.clone(), wait(self.0.head(&key(path)?))?)))
    }

    fn create(&self, path: &str) -> io::Result<Box<dyn Upload>> {
        let writer = BufWriter::with_capacity(self.0.clone(), key(path)?, PART_BYTES).with_max_concurrency(4);
        Ok(Box::new(Parts { writer: Some(writer), bytes: 0 }))
    }

    fn make_folder(&self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        wait(self.0.rename(&key(from)?, &key(to)?))
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        let key = key(path)?;
        let inside = self.0.list(Some(&key)).map_ok(|object| object.location).boxed();
        wait(self.0.delete_stream(inside).try_for_each(|_| async { Ok(()) }))?;
        wait(self.0.delete(&key)).or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(cause) })
    }
}

struct Object(Arc<dyn ObjectStore>, ObjectMeta);

impl Ranges for Object {
    fn bytes(&self) -> u64 {
        self.1.size
    }

    fn read(&self, start: u64, length: usize) -> io::Result<Bytes> {
        // Parts of two versions of an object must never be put together.
        let (range, if_match) = (Some((start..start + length as u64).into()), self.1.e_tag.clone());
        let options = GetOptions { range, if_match, ..GetOptions::default() };
        wait(async { self.0.get_opts(&self.1.location, options).await?.bytes().await })
    }
}

struct Parts {
    /// `None` once finished.
    writer: Option<BufWriter>,
    bytes: u64,
}

impl Upload for Parts {
    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.bytes += bytes.len() as u64;
        if self.bytes > MAX_GIGABYTES << 30 {
            return Err(io::Error::other(format!("a file on S3 may have at most {MAX_GIGABYTES} GB")));
        }
        self.writer.as_mut().map_or(Ok(()), |writer| wait(writer.put(Bytes::copy_from_slice(bytes))))
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.writer.take().map_or(Ok(()), |mut writer| store::wait(writer.shutdown()))
    }
}

impl Drop for Parts {
    /// The parts of an unfinished upload are in no listing, and would be paid for.
    fn drop(&mut self) {
        if let Some(Err(cause)) = self.writer.as_mut().map(|writer| wait(writer.abort())) {
            tracing::warn!(%cause);
        }
    }
}

//! Our storage, as the library asks for it.

use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::BoxStream;
use iceberg::io::{
    FileIO, FileIOBuilder, FileMetadata, FileRead, FileWrite, InputFile, OutputFile, Storage, StorageConfig,
    StorageFactory,
};
use iceberg::{Error, ErrorKind, Result};
use samovar_storage::{Place, Reader};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Files {
    pub folder: Place,
    pub is_embedded: bool,
}

impl Files {
    /// Iceberg's paths are whole. Those of an embedded table are taken from its folder on, so that the project can be
    /// moved, and a copy never touches the original.
    pub fn place(&self, url: &str) -> samovar_model::Result<Place> {
        let tail = self.folder.parent().map(|database| format!("/{}/{}/", database.name(), self.folder.name()));
        let inside = tail.filter(|_| self.is_embedded).and_then(|tail| url.rsplit_once(&tail));
        inside.map_or_else(|| self.folder.beside(url), |(_, rest)| Ok(self.folder.join(rest)))
    }

    pub fn io(&self) -> FileIO {
        FileIOBuilder::new(Arc::new(self.clone())).build()
    }

    async fn with<T: Send + 'static>(
        &self,
        url: &str,
        work: impl FnOnce(&Place) -> std::io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = self.place(url).map_err(unexpected)?;
        blocking(move || work(&place).map_err(|cause| unexpected(format!("{place}: {cause}")))).await
    }
}

fn unexpected(cause: impl ToString) -> Error {
    Error::new(ErrorKind::Unexpected, cause.to_string())
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(unexpected)?
}

fn never_deletes() -> Result<()> {
    Err(Error::new(ErrorKind::FeatureUnsupported, "older snapshots keep their files"))
}

#[typetag::serde(name = "samovar")]
impl StorageFactory for Files {
    fn build(&self, _: &StorageConfig) -> Result<Arc<dyn Storage>> {
        Ok(Arc::new(self.clone()))
    }
}

#[async_trait]
#[typetag::serde(name = "samovar")]
impl Storage for Files {
    async fn exists(&self, path: &str) -> Result<bool> {
        self.with(path, Place::exists).await
    }

    async fn metadata(&self, path: &str) -> Result<FileMetadata> {
        self.with(path, |place| Ok(FileMetadata { size: place.open()?.bytes() })).await
    }

    async fn read(&self, path: &str) -> Result<Bytes> {
        self.with(path, Place::read).await
    }

    async fn reader(&self, path: &str) -> Result<Box<dyn FileRead>> {
        Ok(Box::new(Opened(self.with(path, Place::open).await?)))
    }

    async fn write(&self, path: &str, bytes: Bytes) -> Result<()> {
        self.with(path, move |place| place.write(&bytes)).await
    }

    async fn writer(&self, path: &str) -> Result<Box<dyn FileWrite>> {
        Ok(Box::new(Gathered { files: self.clone(), path: path.to_owned(), bytes: Vec::new() }))
    }

    async fn delete(&self, _: &str) -> Result<()> {
        never_deletes()
    }

    async fn delete_prefix(&self, _: &str) -> Result<()> {
        never_deletes()
    }

    async fn delete_stream(&self, _: BoxStream<'static, String>) -> Result<()> {
        never_deletes()
    }

    fn new_input(&self, path: &str) -> Result<InputFile> {
        Ok(InputFile::new(Arc::new(self.clone()), path.to_owned()))
    }

    fn new_output(&self, path: &str) -> Result<OutputFile> {
        Ok(OutputFile::new(Arc::new(self.clone()), path.to_owned()))
    }
}

struct Opened(Reader);

#[async_trait]
impl FileRead for Opened {
    async fn read(&self, range: Range<u64>) -> Result<Bytes> {
        let reader = self.0.clone();
        blocking(move || reader.read(range.start, range.end.saturating_sub(range.start) as usize).map_err(unexpected))
            .await
    }
}

/// The library writes only manifests, which it has whole.
struct Gathered {
    files: Files,
    path: String,
    bytes: Vec<u8>,
}

#[async_trait]
impl FileWrite for Gathered {
    async fn write(&mut self, bytes: Bytes) -> Result<()> {
        self.bytes.extend_from_slice(&bytes);
        Ok(())
    }

    async fn close(&mut self) -> Result<FileMetadata> {
        let size = self.bytes.len() as u64;
        self.files.write(&self.path, std::mem::take(&mut self.bytes).into()).await.map(|()| FileMetadata { size })
    }
}

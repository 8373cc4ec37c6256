//! A file or a folder, with all that it takes to reach it.

use std::fmt::{self, Display};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use bytes::Bytes;
use samovar_model::hadoop::Hadoop;
use samovar_model::parameters::Parameters;
use samovar_model::project::{Connection, Project};
use samovar_model::template::Quoting;
use samovar_model::{Problem, Result};
use serde::{Deserialize, Serialize};

use crate::store::{self, NewFile, Stat, Store};
use crate::{Reader, codes, local};

const SCHEMES: [&str; 5] = ["hdfs", "viewfs", "s3", "s3a", "s3n"];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Place {
    Local(PathBuf),
    Remote {
        /// `scheme://authority`.
        root: String,
        /// From `/`, and not escaped, as Hadoop writes paths.
        path: String,
        hadoop: Arc<Hadoop>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub place: Place,
    pub stat: Stat,
}

/// The scheme, the authority and the path.
fn split(text: &str) -> Option<(String, &str, &str)> {
    let is_scheme = |word: &str| word.len() > 1 && word.chars().all(|letter| letter.is_ascii_alphanumeric());
    let (scheme, rest) = text.trim_start().split_once("://").filter(|(scheme, _)| is_scheme(scheme))?;
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    Some((scheme.to_lowercase(), authority, path))
}

/// What two spellings of one store have in common.
fn identity(text: &str) -> Option<String> {
    let (scheme, authority, _) = split(text)?;
    Some(format!("{} {}", &scheme[..2], authority.trim_end_matches(":8020").to_lowercase()))
}

fn connections_to<'a>(url: &'a str, project: &'a Project) -> impl Iterator<Item = (&'a String, &'a Connection)> {
    let parameters = Parameters::of_project(project);
    let leads_there =
        move |own: &str| parameters.fill(own, Quoting::Text).is_ok_and(|own| identity(&own) == identity(url));
    project.connections.iter().filter(move |(_, connection)| leads_there(&connection.url))
}

pub fn is_storage_url(text: &str) -> bool {
    split(text).is_some_and(|(scheme, ..)| SCHEMES.contains(&scheme.as_str()))
}

impl Place {
    /// A path from the project's folder, or a URL. That takes the settings of the project's connection to its store.
    pub fn of(text: &str, project: &Project) -> Result<Self> {
        Self::with(text, None, project)
    }

    /// With `hadoop`, if given, in the place of the connection's settings.
    pub fn with(text: &str, hadoop: Option<&Hadoop>, project: &Project) -> Result<Self> {
        let of_connection = || {
            let (parameters, found) = (Parameters::of_project(project), connections_to(text, project).next());
            let fill = |text: &str| parameters.fill(text, Quoting::Text);
            found.and_then(|(_, found)| found.hadoop.as_ref()).map(|hadoop| hadoop.resolved(project, fill)).transpose()
        };
        let hadoop = if hadoop.is_some() || !is_storage_url(text) { hadoop.cloned() } else { of_connection()? };
        Self::parse(text, &project.root, hadoop.unwrap_or_default().into())
    }

    /// A whole path or URL, reached with the same settings.
    pub fn beside(&self, text: &str) -> Result<Self> {
        match self {
            Self::Local(path) => Self::parse(text, path, Arc::default()),
            Self::Remote { root, hadoop, .. } if text.starts_with('/') => {
                Self::parse(&format!("{root}{text}"), Path::new(""), hadoop.clone())
            }
            Self::Remote { hadoop, .. } => Self::parse(text, Path::new(""), hadoop.clone()),
        }
    }

    fn parse(text: &str, start: &Path, hadoop: Arc<Hadoop>) -> Result<Self> {
        if let Some(path) = text.strip_prefix("file:/").map(|path| path.trim_start_matches('/')) {
            return Ok(Self::Local(if cfg!(windows) { path.into() } else { Path::new("/").join(path) }));
        }
        let Some((scheme, authority, path)) = split(text) else { return Ok(Self::Local(start.join(text))) };
        if !SCHEMES.contains(&scheme.as_str()) {
            return Err(Problem::new(codes::UNKNOWN_SCHEME).arg("scheme", scheme).into());
        } else if authority.contains('@') || (scheme.starts_with("s3") && authority.contains(':')) {
            return Err(Problem::new(codes::LOGIN_IN_PATH).into());
        }
        Ok(Self::Remote { root: format!("{scheme}://{authority}"), path: "/".into(), hadoop }.join(path))
    }

    /// Fails if the project's connection to its store is marked so.
    pub fn refuse_read_only(&self, project: &Project) -> Result<()> {
        let Self::Remote { root, .. } = self else { return Ok(()) };
        connections_to(root, project).take(1).try_for_each(|(name, _)| project.refuse_read_only(name))
    }

    pub fn is_on_hdfs(&self) -> bool {
        matches!(self, Self::Remote { root, .. } if !root.starts_with("s3"))
    }

    pub fn with_properties(mut self, properties: impl IntoIterator<Item = (String, String)>) -> Self {
        if let Self::Remote { hadoop, .. } = &mut self {
            Arc::make_mut(hadoop).properties.extend(properties);
        }
        self
    }

    /// `names` may be several, with `/` between them.
    pub fn join(&self, names: &str) -> Self {
        match self {
            _ if names.is_empty() => self.clone(),
            Self::Local(path) => Self::Local(path.join(names)),
            Self::Remote { root, path, hadoop } => {
                let mut parts = Vec::new();
                for part in path.split('/').chain(names.split('/')) {
                    match part {
                        "" | "." => {}
                        ".." => drop(parts.pop()),
                        name => parts.push(name),
                    }
                }
                Self::Remote { root: root.clone(), path: format!("/{}", parts.join("/")), hadoop: hadoop.clone() }
            }
        }
    }

    pub fn parent(&self) -> Option<Self> {
        match self {
            Self::Local(path) => path.parent().map(|parent| Self::Local(parent.to_owned())),
            Self::Remote { path, .. } => (path != "/").then(|| self.join("..")),
        }
    }

    /// From itself up.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + Clone + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    pub fn name(&self) -> String {
        match self {
            Self::Local(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Self::Remote { path, .. } => path.rsplit('/').next().unwrap_or_default().to_owned(),
        }
    }

    pub fn with_name(&self, name: &str) -> Self {
        self.parent().unwrap_or_else(|| self.clone()).join(name)
    }

    pub fn local(&self) -> Option<&Path> {
        if let Self::Local(path) = self { Some(path) } else { None }
    }

    /// The same for every spelling of the store, and whatever its settings.
    pub fn identity(&self) -> PathBuf {
        match self {
            Self::Local(path) => path.clone(),
            Self::Remote { root, path, .. } => PathBuf::from(identity(root).unwrap_or_default() + path),
        }
    }

    /// Whether a file can be renamed from one to the other.
    pub fn shares_store_with(&self, other: &Self) -> bool {
        identity(&self.to_string()) == identity(&other.to_string())
    }

    /// As users know it: from the project's folder, where it lies inside.
    pub fn shown(&self, project: &Project) -> String {
        self.local().map_or_else(|| self.to_string(), |path| project.shown(path))
    }

    /// As Hadoop takes it.
    pub fn url(&self) -> String {
        match self {
            Self::Local(path) => {
                let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
                format!("file:///{}", path.trim_start_matches('/'))
            }
            Self::Remote { .. } => self.to_string(),
        }
    }

    pub fn cannot_read(&self, cause: impl Display) -> Problem {
        Problem::cannot_read(Path::new(&self.to_string()), cause)
    }

    pub fn cannot_write(&self, cause: impl Display) -> Problem {
        Problem::cannot_write(Path::new(&self.to_string()), cause)
    }

    fn either<T>(
        &self,
        local: impl FnOnce(&Path) -> io::Result<T>,
        remote: impl FnOnce(&dyn Store, &str) -> io::Result<T>,
    ) -> io::Result<T> {
        match self {
            Self::Local(path) => local(path),
            Self::Remote { root, path, hadoop } => remote(&*store::connect(root, hadoop)?, path),
        }
    }

    pub fn stat(&self) -> io::Result<Option<Stat>> {
        self.either(local::stat, |store, path| store.stat(path))
    }

    pub fn exists(&self) -> io::Result<bool> {
        Ok(self.stat()?.is_some())
    }

    /// In the order of the names. A missing folder has no entries.
    pub fn list(&self) -> io::Result<Vec<Entry>> {
        let mut entries: Vec<_> = self.either(
            |path| Ok(local::list(path)?.into_iter().map(|(path, stat)| Entry { place: path.into(), stat }).collect()),
            |store, path| {
                Ok(store.list(path)?.into_iter().map(|(name, stat)| Entry { place: self.join(&name), stat }).collect())
            },
        )?;
        entries.sort_by_cached_key(|entry| entry.place.name());
        Ok(entries)
    }

    pub fn open(&self) -> io::Result<Reader> {
        self.either(|path| Ok(Arc::new(local::Opened::new(path)?) as _), |store, path| store.open(path))
            .map(Reader::new)
    }

    pub fn stream(&self) -> io::Result<Box<dyn Read + Send>> {
        self.either(|path| Ok(Box::new(std::fs::File::open(path)?) as _), |_, _| Ok(self.open()?.stream(0)))
    }

    pub fn read(&self) -> io::Result<Bytes> {
        self.open().and_then(|file| file.read(0, file.bytes() as usize))
    }

    /// Makes the folders above it, and adds what it writes to `written`.
    pub fn create(&self, written: Arc<AtomicU64>) -> io::Result<NewFile> {
        let upload =
            self.either(|path| Ok(Box::new(local::Growing::create(path)?) as _), |store, path| store.create(path));
        Ok(NewFile { upload: upload?, written, bytes: 0 })
    }

    /// Durably.
    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.create(Arc::default())?;
        file.write_all(bytes).and_then(|()| file.finish()).map(drop)
    }

    pub fn make_folder(&self) -> io::Result<()> {
        self.either(|path| std::fs::create_dir_all(path), |store, path| store.make_folder(path))
    }

    /// Makes the folders above `to`. A file that is there gives way, and passes on its permissions: whoever could not
    /// read the old data must not be able to read the new.
    pub fn rename(&self, to: &Self) -> io::Result<()> {
        match (self, to) {
            (Self::Local(from), Self::Local(to)) => local::rename(from, to),
            (Self::Remote { root, path: from, hadoop }, Self::Remote { path, .. }) if self.shares_store_with(to) => {
                store::connect(root, hadoop)?.rename(from, path)
            }
            _ => Err(io::ErrorKind::CrossesDevices.into()),
        }
    }

    /// With all that it holds. That it is missing is no failure.
    pub fn remove(&self) -> io::Result<()> {
        self.either(local::remove, |store, path| store.remove(path))
    }

    /// Makes the names in this folder durable.
    pub fn sync(&self) -> io::Result<()> {
        self.local().map_or(Ok(()), local::sync)
    }
}

impl From<PathBuf> for Place {
    fn from(path: PathBuf) -> Self {
        Self::Local(path)
    }
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Local(path) => path.display().fmt(formatter),
            Self::Remote { root, path, .. } => write!(formatter, "{root}{path}"),
        }
    }
}

//! The commit moves the file in, and then removes whatever else its folder holds. So the folder never lacks a whole export.

use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::RecordBatch;
use samovar_files::paths;
use samovar_files::sink::{Destination, RowFile};
use samovar_model::project::{self, Project};
use samovar_model::report::{Act, Intent};
use samovar_model::{Problem, Problems, Result};
use samovar_step::PlanContext;
use samovar_step::sink::{Batches, Change, Deed, DeedContext, Prepared, Sink, WriteContext, Writer};
use samovar_storage::{Entry, Place};
use serde::{Deserialize, Serialize};

use super::{Contents, Format};
use crate::codes;

pub struct FolderSink {
    folder: Place,
    clearing: Clearing,
    contents: (Arc<Contents>, Format),
}

#[derive(Clone, Serialize, Deserialize)]
struct Clearing {
    /// As a setting has it.
    folder: String,
    kept: String,
}

fn is_precious(folder: &Place, project: &Project) -> bool {
    let Some(path) = folder.local() else { return folder.ancestors().count() <= 2 };
    let real = |own: PathBuf| samovar_model::real_path(&own).unwrap_or(own);
    let holds_own =
        [Some(project.root.clone()), std::env::home_dir()].into_iter().flatten().any(|own| real(own).starts_with(path));
    let is_of_own = [project.state_folder(), project.root.join("warehouse"), project.root.join(".git")]
        .map(real)
        .iter()
        .any(|own| path.starts_with(own) || own.starts_with(path));
    holds_own || is_of_own || path.ancestors().count() <= 2 || path.join(project::FILE).exists()
}

/// The folder at `path`, if an export may replace all that it holds.
pub fn export_folder(path: &str, project: &Project) -> Result<Place> {
    let folder = paths::real(Place::of(path, project)?);
    if is_precious(&folder, project) {
        Err(Problem::new(codes::EXPORT_OVER_PROJECT).arg("path", &folder).into())
    } else {
        Ok(folder)
    }
}

impl FolderSink {
    pub fn new(path: &str, file: String, contents: (Arc<Contents>, Format), cx: &PlanContext) -> Result<Self> {
        let folder = export_folder(path, cx.project).map_err(|problems| problems.at("path"))?;
        let shown = folder.shown(cx.project);
        if file.starts_with('.') || file.contains(['/', '\\', ':', '\0']) {
            return Err(Problem::new(codes::BAD_SPATIAL_NAME).arg("name", file).at("file-name").into());
        } else if folder.stat().is_ok_and(|stat| stat.is_some_and(|stat| !stat.is_folder)) {
            return Err(folder.cannot_write("it is a file, and not a folder").at("path").into());
        }
        Ok(Self { folder, clearing: Clearing { folder: shown, kept: file }, contents })
    }
}

impl Sink for FolderSink {
    fn target(&self) -> Place {
        self.folder.clone()
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        let (staging, (contents, format)) = (cx.staging.clone(), self.contents.clone());
        let change = Change { from: staging.join("rows"), to: self.folder.join(&self.clearing.kept), replace: true };
        let file = contents.create(
            format,
            Destination { staged: change.from.clone(), target: change.to.clone(), cx, finisher: None },
        )?;
        Ok(Box::new(Export(
            file,
            Prepared { deeds: vec![(staging, Arc::new(self.clearing.clone()))], ..change.into() },
        )))
    }

    fn rehearse(&self, _: Batches, project: &Project) -> Result<Vec<Intent>> {
        let files = Vec::from_iter(entries(&self.folder)?.iter().map(|entry| entry.place.shown(project)));
        Ok(vec![Intent {
            files: files.clone(),
            ..Intent::new(if files.is_empty() { Act::Add } else { Act::Replace }, &self.clearing.folder)
        }])
    }
}

struct Export(Box<dyn RowFile>, Prepared);

impl Writer for Export {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        self.0.write(rows)
    }

    fn prepare(self: Box<Self>) -> Result<Prepared> {
        let Self(file, prepared) = *self;
        file.finish().map(|()| prepared)
    }
}

fn entries(folder: &Place) -> Result<Vec<Entry>> {
    Ok(folder.list().map_err(|cause| folder.cannot_read(cause))?)
}

#[typetag::serde(name = "spatial-export")]
impl Deed for Clearing {
    fn claims(&self, project: &Project) -> Vec<Place> {
        let others = Place::of(&self.folder, project).and_then(|folder| entries(&folder)).unwrap_or_default();
        others.into_iter().map(|entry| entry.place).filter(|place| place.name() != self.kept).collect()
    }

    fn apply(&self, cx: &DeedContext) -> Result<Problems> {
        let others =
            entries(&Place::of(&self.folder, cx.project)?)?.into_iter().filter(|entry| entry.place.name() != self.kept);
        others
            .map(|entry| entry.place)
            .try_for_each(|place| place.remove().map_err(|cause| place.cannot_write(cause)))?;
        Ok(Problems::default())
    }
}

//! Stages the files of a text output. Only one is open at a time, since the rows of each come together.

use std::sync::Arc;

use arrow::array::{AsArray, RecordBatch};
use encoding_rs::Encoding;
use parking_lot::Mutex;
use samovar_model::project::Project;
use samovar_model::report::{Act, Intent};
use samovar_model::{Problem, Result};
use samovar_step::sink::{Batches, Change, Prepared, Sink, WriteContext, Writer};
use samovar_storage::{Finisher, Place};
use schemars::JsonSchema;
use serde::Deserialize;

use super::placing::{self, Placing};
use crate::codec::Codec;
use crate::lines::{LineFile, Render};
use crate::sink::{Destination, RowFile};
use crate::{archive, codes, paths};

pub const NUMBER: &str = "{n}";

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum NoRows {
    /// A file as always.
    #[default]
    Header,
    /// A file without its header and its footer.
    Bare,
    /// No file. One that is there stays as it is.
    NoFile,
}

#[derive(Clone)]
pub enum Naming {
    One(Place),
    Numbered {
        pattern: Place,
        rows: usize,
    },
    /// The last column names the files.
    ByField {
        folder: Place,
        is_confined: bool,
    },
}

#[derive(Clone)]
pub struct Files {
    pub naming: Naming,
    pub zipped_suffix: String,
    pub appends: bool,
    pub no_rows: NoRows,
    pub header: String,
    pub footer: String,
    pub ending: String,
    pub render: Render,
    pub encoding: &'static Encoding,
    pub project: Project,
}

/// Follows the rows from file to file.
#[derive(Default)]
struct Router {
    files: Vec<Place>,
    /// Of the last file.
    rows: usize,
    name: String,
}

impl Files {
    /// Or one that stands for all.
    pub fn first(&self) -> Place {
        match &self.naming {
            Naming::One(file) => file.clone(),
            Naming::Numbered { pattern, .. } => numbered(pattern, 0),
            Naming::ByField { folder, .. } => folder.join("*"),
        }
    }

    pub fn check(&self, file: &Place) -> Result<()> {
        if self.appends && (file.local().is_none() || archive::stem(&file.name()).is_some()) {
            return Err(Problem::new(codes::CANNOT_APPEND).arg("path", file).into());
        }
        file.refuse_read_only(&self.project)
    }

    fn is_by_field(&self) -> bool {
        matches!(self.naming, Naming::ByField { .. })
    }

    fn is_written_without_rows(&self) -> bool {
        self.no_rows != NoRows::NoFile && !self.is_by_field()
    }

    fn named(&self, name: &str, folder: &Place, is_confined: bool) -> Result<Place> {
        let is_whole = name.contains(":/") || std::path::Path::new(name).has_root();
        let file = paths::real(if is_whole { Place::of(name, &self.project)? } else { folder.join(name) });
        if name.is_empty() || name.ends_with(std::path::is_separator) {
            return Err(Problem::new(codes::NOT_A_TARGET).arg("path", name).at("file-field").into());
        } else if is_confined && !file.identity().starts_with(folder.identity()) {
            let problem = Problem::new(codes::OUTSIDE_FOLDER).arg("path", folder.shown(&self.project));
            return Err(problem.value(name).at("file-field").into());
        }
        self.check(&file).map(|()| file)
    }

    /// How many of the first of `rows` go to one file. If that is a new one, it is added to those of `router`.
    fn route(&self, rows: &RecordBatch, router: &mut Router) -> Result<usize> {
        let is_first = router.files.is_empty();
        match &self.naming {
            Naming::One(file) => {
                router.files.extend(is_first.then(|| file.clone()));
                Ok(rows.num_rows())
            }
            Naming::Numbered { pattern, rows: most } => {
                if is_first || router.rows == *most {
                    router.files.push(numbered(pattern, router.files.len()));
                    router.rows = 0;
                }
                let count = rows.num_rows().min(most - router.rows);
                router.rows += count;
                Ok(count)
            }
            Naming::ByField { folder, is_confined } => {
                let mut names =
                    rows.column(rows.num_columns() - 1).as_string::<i32>().iter().map(Option::unwrap_or_default);
                let name = names.next().unwrap_or_default();
                if is_first || name != router.name {
                    router.files.push(self.named(name, folder, *is_confined)?);
                    router.name = name.to_owned();
                }
                Ok(1 + names.take_while(|next| *next == name).count())
            }
        }
    }
}

fn numbered(pattern: &Place, number: usize) -> Place {
    pattern.with_name(&pattern.name().replace(NUMBER, &number.to_string()))
}

fn rest(rows: &RecordBatch, taken: usize) -> RecordBatch {
    rows.slice(taken, rows.num_rows() - taken)
}

impl Sink for Files {
    fn target(&self) -> Place {
        self.first()
    }

    fn shares_target(&self) -> bool {
        self.is_by_field()
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        Ok(Box::new(Staging {
            files: self.clone(),
            router: Router::default(),
            open: None,
            finisher: Arc::default(),
            cx,
        }))
    }

    fn rehearse(&self, batches: Batches, project: &Project) -> Result<Vec<Intent>> {
        let mut router = Router::default();
        for rows in batches {
            let mut rows = rows?;
            while rows.num_rows() > 0 {
                rows = rest(&rows, self.route(&rows, &mut router)?);
            }
        }
        router.files.extend((router.files.is_empty() && self.is_written_without_rows()).then(|| self.first()));
        let intent = |file: &Place| {
            let replaces = !self.appends && file.exists().map_err(|cause| file.cannot_read(cause))?;
            Ok(Intent::new(if replaces { Act::Replace } else { Act::Add }, file.shown(project)))
        };
        router.files.iter().map(intent).collect()
    }
}

struct Staging {
    files: Files,
    router: Router,
    open: Option<LineFile>,
    finisher: Arc<Mutex<Finisher>>,
    cx: WriteContext,
}

impl Staging {
    /// Begins the router's last file. Whether one that is added to needs its header is known only at the commit.
    fn begin(&mut self) -> Result<()> {
        self.end()?;
        let (files, index) = (&self.files, self.router.files.len() - 1);
        let ([header, rows], target) = (placing::staged(&self.cx.staging, index), &self.router.files[index]);
        let create = |staged, start: &str| {
            let to = Destination {
                staged,
                target: target.clone(),
                cx: self.cx.clone(),
                finisher: Some(self.finisher.clone()),
            };
            LineFile::create(to, start.to_owned(), files.render.clone(), files.encoding, Codec::of(&target.name()))
        };
        if files.appends {
            Box::new(create(header, &files.header)?).finish()?;
        }
        self.open = Some(create(rows, if files.appends { "" } else { &files.header })?);
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        let (Some(mut file), end) = (self.open.take(), self.files.footer.clone() + &self.files.ending) else {
            return Ok(());
        };
        if !end.is_empty() {
            file.add(move || Ok(end));
        }
        Box::new(file).finish()
    }
}

impl Writer for Staging {
    fn write(&mut self, mut rows: RecordBatch) -> Result<()> {
        while rows.num_rows() > 0 {
            let before = self.router.files.len();
            let count = self.files.route(&rows, &mut self.router)?;
            if self.router.files.len() > before {
                self.begin()?;
            }
            self.open.iter_mut().try_for_each(|file| file.write(rows.slice(0, count)))?;
            rows = rest(&rows, count);
        }
        Ok(())
    }

    fn prepare(mut self: Box<Self>) -> Result<Prepared> {
        if self.router.files.is_empty() && self.files.is_written_without_rows() {
            if self.files.no_rows == NoRows::Bare {
                (self.files.header, self.files.footer) = Default::default();
            }
            self.router.files.push(self.files.first());
            self.begin()?;
        }
        self.end()?;
        let Self { files, router, finisher, cx: WriteContext { staging, .. }, .. } = *self;
        finisher.lock().wait().map_err(|cause| files.first().cannot_write(cause))?;
        for (index, file) in router.files.iter().enumerate() {
            let Some(name) = archive::stem(&file.name()).map(|stem| stem.to_owned() + &files.zipped_suffix) else {
                continue;
            };
            let [spare, rows] = placing::staged(&staging, index);
            let packed = archive::pack(&rows, &name, &spare).and_then(|()| spare.rename(&rows));
            packed.map_err(|cause| file.cannot_write(cause))?;
        }
        staging.ancestors().take(2).try_for_each(|folder| folder.sync().map_err(|cause| folder.cannot_write(cause)))?;
        if files.appends || files.is_by_field() {
            let shown = router.files.iter().map(|file| file.shown(&files.project)).collect();
            let deed = Arc::new(Placing { files: shown, appends: files.appends });
            return Ok(Prepared { deeds: vec![(staging, deed)], ..Prepared::default() });
        }
        let change = |(index, to)| {
            let [_, from] = placing::staged(&staging, index);
            Change { from, to, replace: true }
        };
        Ok(Prepared { changes: router.files.into_iter().enumerate().map(change).collect(), ..Prepared::default() })
    }
}

//! A temporary project to run pipelines in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use samovar_engine::{Context, Options, Run};
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
use samovar_model::report::Report;
use samovar_step::convert::text::{self, Style};
use samovar_step::types;
use serde_json::Value;

/// One-row batches in one-batch queues, with no memory: everything that can wait or spill does.
pub const CRAMPED: Options = Options { memory: 1, batch_rows: 1, queue_batches: 1, partitions: 3 };

pub fn every_option() -> [Options; 4] {
    let roomy = Options::default();
    [roomy, Options { partitions: 1, ..roomy }, Options { memory: roomy.memory, ..CRAMPED }, CRAMPED]
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn pipeline(steps: Value) -> Pipeline {
    Pipeline::from_value(serde_json::json!({ "version": 1, "steps": steps })).unwrap()
}

/// A deadlock fails the test instead of hanging it.
pub fn finishing<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()));
    receiver.recv_timeout(Duration::from_secs(300)).unwrap()
}

pub struct Table {
    /// Each field as `name type`.
    pub fields: Vec<String>,
    pub rows: Vec<Vec<Option<String>>>,
    pub report: Report,
}

impl Table {
    /// The fields, then each row, with ` | ` between the cells.
    pub fn lines(&self) -> Vec<String> {
        let line = |row: &Vec<Option<String>>| {
            row.iter().map(|cell| cell.as_deref().unwrap_or("NULL")).collect::<Vec<_>>().join(" | ")
        };
        [self.fields.join(" | ")].into_iter().chain(self.rows.iter().map(line)).collect()
    }
}

pub struct Sandbox {
    folder: tempfile::TempDir,
    pub cx: Context,
}

impl Sandbox {
    /// In Shanghai, at 01:30 on 1 March 2024, which in UTC is still February.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("samovar.yaml"), "time-zone: Asia/Shanghai").unwrap();
        let cx = samovar_app::context(Project::around(folder.path()).unwrap(), BTreeMap::new());
        Self { folder, cx: Context { now: "2024-02-29T17:30:00Z".parse().unwrap(), ..cx } }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every file with its bytes, and every folder, but for the lock and the database of the run state.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let (mut found, mut folders) = (BTreeMap::new(), vec![self.cx.project.root.clone()]);
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
                if !folder.ends_with(".samovar") && !path.ends_with(".samovar") {
                    found.insert(self.cx.project.shown(&path), std::fs::read(&path).unwrap_or_default());
                }
                folders.extend(path.is_dir().then_some(path));
            }
        }
        found
    }

    pub fn run(&self, pipeline: &Pipeline, options: Options) -> Report {
        let run = Run::new(pipeline.clone(), self.cx.clone(), options);
        finishing(move || run.execute())
    }

    pub fn preview(&self, pipeline: &Pipeline, port: &str, options: Options) -> Table {
        let (run, port) = (Run::new(pipeline.clone(), self.cx.clone(), options), port.to_owned());
        let mut previewed = finishing(move || run.preview(&port, usize::MAX));
        let mut rows = Vec::new();
        for batch in previewed.take_batches().map(Result::unwrap) {
            let columns: Vec<_> = batch
                .columns()
                .iter()
                .map(|column| text::cells(column, self.cx.project.zone, Style::Plain).unwrap())
                .collect();
            rows.extend((0..batch.num_rows()).map(|row| columns.iter().map(|column| column[row].clone()).collect()));
        }
        let fields = previewed.schema.iter().flat_map(|schema| schema.fields());
        let fields = fields.map(|field| format!("{} {}", field.name(), types::name(field.data_type()))).collect();
        Table { fields, rows, report: previewed.report }
    }
}

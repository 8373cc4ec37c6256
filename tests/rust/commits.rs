//! A failure at any write or prepare publishes nothing. One during the commit is finished by the next run.

use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::RecordBatch;
use fastrand::Rng;
use samovar_engine::{Options, Run};
use samovar_model::pipeline::Pipeline;
use samovar_model::report::Status;
use samovar_model::{Problem, Result};
use samovar_step::sink::{Change, Prepared, Sink, WriteContext, Writer};
use samovar_step::{Category, Plan, PlanContext, Step, StepKind};
use samovar_storage::Place;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::harness::{CRAMPED, Sandbox, finishing, pipeline};

const ROWS: usize = 6;

/// Wraps a real output step. Its calls are counted from 0: open, each write, then prepare.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
struct Faulty {
    inner: String,
    settings: Value,
    fail_at: Option<usize>,
    #[serde(default)]
    panics: bool,
    /// Puts a rename that cannot succeed yet before the change of this index.
    block_at: Option<usize>,
}

impl Step for Faulty {
    const TYPE: &str = "faulty";
    const TITLE: &str = "Faulty";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &[];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let kinds = samovar_app::kinds();
        let Plan::Sink { rows, clustered_by, sink } =
            kinds.iter().find(|kind| kind.name == self.inner).unwrap().plan(self.settings.clone(), cx)?
        else {
            panic!("not an output step")
        };
        let faults = Faults {
            fail_at: self.fail_at,
            panics: self.panics,
            block: self.block_at.map(|at| (at, cx.project.root.join("blocker/passed"))),
        };
        Ok(Plan::Sink { rows, clustered_by, sink: Arc::new(FaultySink(sink, faults)) })
    }
}

#[derive(Clone)]
struct Faults {
    fail_at: Option<usize>,
    panics: bool,
    block: Option<(usize, PathBuf)>,
}

impl Faults {
    fn call(&mut self) -> Result<()> {
        if self.fail_at == Some(0) {
            assert!(!self.panics, "injected");
            return Err(Problem::internal("injected").into());
        }
        self.fail_at = self.fail_at.map(|calls| calls - 1);
        Ok(())
    }
}

struct FaultySink(Arc<dyn Sink>, Faults);
struct FaultyWriter(Box<dyn Writer>, Faults, Place);

impl Sink for FaultySink {
    fn target(&self) -> Place {
        self.0.target()
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        let mut writer = FaultyWriter(self.0.open(cx.clone())?, self.1.clone(), cx.staging);
        writer.1.call().map(|()| Box::new(writer) as _)
    }
}

impl Writer for FaultyWriter {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        self.0.write(rows).and_then(|()| self.1.call())
    }

    fn prepare(mut self: Box<Self>) -> Result<Prepared> {
        let mut changes = self.0.prepare()?;
        self.1.call()?;
        if let Some((at, to)) = self.1.block {
            self.2.join("blocked").write(b"").unwrap();
            changes.changes.insert(at, Change { from: self.2.join("blocked"), to: to.into(), replace: true });
        }
        Ok(changes)
    }
}

/// Each output, with the number of renames in its commit.
fn outputs(generation: &str) -> [(&'static str, Value, usize); 5] {
    [
        ("csv-output", json!({ "path": "out/rows.csv" }), 1),
        ("parquet-output", json!({ "path": "rows.parquet" }), 1),
        ("hive-output", json!({ "table": "d.replaced", "create": {}, "partition": "part", "load": "overwrite" }), 3),
        ("hive-output", json!({ "table": "d.appended", "create": {}, "partition": "part" }), 3),
        ("hive-output", json!({ "table": format!("d.made_by_{generation}"), "create": {}, "load": "overwrite" }), 2),
    ]
}

/// Loads rows marked `generation` into every output, with `faults` in one of them.
fn load(generation: &str, faulty: usize, faults: &Value) -> Pipeline {
    let rows: Vec<_> = (0..ROWS).map(|row| json!([generation, row % 3])).collect();
    let source =
        json!({ "name": "rows", "type": "rows", "fields": { "generation": "string", "part": "int" }, "rows": rows });
    let outputs = outputs(generation).into_iter().enumerate().map(|(index, (inner, settings, _))| {
        let mut step = json!({ "name": format!("out{index}"), "type": "faulty", "from": "rows", "inner": inner, "settings": settings });
        step.as_object_mut().unwrap().extend(faults.as_object().filter(|_| index == faulty).cloned().unwrap_or_default());
        step
    });
    pipeline([source].into_iter().chain(outputs).collect())
}

fn loaded() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.cx.kinds = sandbox.cx.kinds.iter().cloned().chain([StepKind::of::<Faulty>()]).collect();
    assert_eq!(sandbox.run(&load("old", 0, &Value::Null), CRAMPED).status, Status::Done);
    sandbox
}

/// How many old and new rows each output holds.
fn generations(sandbox: &Sandbox) -> Vec<[usize; 2]> {
    let count = |(kind, settings, _): (&str, Value, usize)| {
        let mut step = json!({ "name": "back", "type": kind.replace("output", "input") });
        let place = if kind == "hive-output" { "table" } else { "path" };
        step[place] = settings[place].clone();
        let rows = sandbox.preview(&pipeline(json!([step])), "back", Options::default()).rows;
        ["old", "new"].map(|generation| rows.iter().filter(|row| row[0].as_deref() == Some(generation)).count())
    };
    outputs("new").into_iter().map(count).collect()
}

const PUBLISHED: [[usize; 2]; 5] = [[0, ROWS], [0, ROWS], [0, ROWS], [ROWS, ROWS], [0, ROWS]];

#[test]
fn a_failure_at_each_write_and_prepare_leaves_every_target_as_it_was() {
    let (sandbox, mut rng) = (loaded(), Rng::with_seed(1));
    let before = sandbox.contents();
    for faulty in 0..outputs("").len() {
        for call in 0..ROWS + 2 {
            let report =
                sandbox.run(&load("new", faulty, &json!({ "fail-at": call, "panics": rng.u8(..8) == 0 })), CRAMPED);
            assert_eq!(report.status, Status::Failed, "output {faulty}, call {call}");
            assert_eq!(report.problems[0].step, Some(format!("out{faulty}")));
            assert_eq!(sandbox.contents(), before, "output {faulty}, call {call}");
        }
    }
    assert_eq!(sandbox.run(&load("new", 0, &json!({ "fail-at": ROWS + 2 })), CRAMPED).status, Status::Done);
    assert_eq!(generations(&sandbox), PUBLISHED);
}

#[test]
fn a_commit_cut_short_at_each_rename_is_finished_by_the_next_run() {
    let nothing = pipeline(json!([{ "name": "none", "type": "rows", "fields": { "n": "int" } }]));
    for (faulty, (_, _, renames)) in outputs("").into_iter().enumerate() {
        for at in 0..=renames {
            let sandbox = loaded();
            sandbox.write("blocker", "a file where a folder is needed");
            let report = sandbox.run(&load("new", faulty, &json!({ "block-at": at })), CRAMPED);
            assert_eq!(report.problems[0].code.id, "COMMIT_UNFINISHED");

            // While the cause remains, other targets can be written, but not these.
            assert_eq!(sandbox.run(&nothing, CRAMPED).status, Status::Done);
            assert_eq!(sandbox.run(&load("later", 0, &Value::Null), CRAMPED).problems[0].code.id, "COMMIT_UNFINISHED");

            std::fs::remove_file(sandbox.path("blocker")).unwrap();
            assert_eq!(sandbox.run(&nothing, CRAMPED).status, Status::Done);
            assert_eq!(generations(&sandbox), PUBLISHED, "output {faulty}, rename {at}");
            assert_eq!(sandbox.contents().into_keys().find(|path| path.contains(".samovar")), None);
        }
    }
}

#[test]
fn runs_at_once_each_append_their_rows() {
    let sandbox = loaded();
    let runs = [0; 4].map(|_| Run::new(load("new", 0, &Value::Null), sandbox.cx.clone(), CRAMPED));
    let reports = runs.map(|run| std::thread::spawn(move || run.execute())).map(|thread| thread.join().unwrap());
    assert!(reports.iter().all(|report| report.status == Status::Done), "{reports:?}");
    assert_eq!(generations(&sandbox), [[0, ROWS], [0, ROWS], [0, ROWS], [ROWS, 4 * ROWS], [0, ROWS]]);
}

#[test]
fn stopping_an_endless_run_publishes_nothing() {
    let sandbox = Sandbox::new();
    let before = sandbox.contents();
    let steps = json!([
        { "name": "n", "type": "rows", "fields": { "n": "int" }, "rows": (0..1000).map(|n| [n]).collect::<Vec<_>>() },
        { "name": "many", "type": "sql", "from": "n", "sql": "select a.n + b.n + c.n as n from n a, n b, n c" },
        { "name": "file", "type": "csv-output", "from": "many", "path": "out/many.csv" },
    ]);
    let run = Arc::new(Run::new(pipeline(steps), sandbox.cx.clone(), Options::default()));
    let watched = run.clone();
    std::thread::spawn(move || {
        while watched.report().status == Status::Running
            && watched.report().steps.last().is_none_or(|file| file.rows_out == 0)
        {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        watched.stop();
    });
    assert_eq!(finishing(move || run.execute()).status, Status::Cancelled);
    assert_eq!(sandbox.contents(), before);
}

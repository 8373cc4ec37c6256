//! The designer's commands, each declared once: its name, arguments, answer and work. Tauri and `samovar serve`
//! only pass JSON to [`App::call`].

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use samovar_databases::browse::{self, DatabaseColumn, TableName};
use samovar_engine::{Context, Mode, Options, Previewed, Progress, Run};
use samovar_model::pipeline::Pipeline;
use samovar_model::report::{Report, Status};
use samovar_model::{Language, Problem, Result};
use samovar_step::convert::text::{self, Style};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::connections::{self, Connection};
use crate::replay::{self, BadRowFile};
use crate::subject::Subject;
use crate::views::{self, Catalog, Outline, ProjectTree, Sample};
use crate::{App, QUERY_STEP, codes, context, documents, query_pipeline};

const MAX_SAMPLE_ROWS: usize = 10_000;

/// How many runs keep their reports.
const KEPT_RUNS: usize = 50;

/// A stream may save files of bad rows for months.
const LISTED_FILES: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StartMode {
    Resume,
    Restart,
}

macro_rules! commands {
    ($(fn $name:ident($app:ident $(, $argument:ident: $kind:ty)*) -> $answer:ty $work:block)*) => {
        $(mod $name {
            #[allow(unused_imports)]
            use super::*;

            #[derive(Deserialize, JsonSchema)]
            #[serde(deny_unknown_fields)]
            #[schemars(inline)]
            pub struct Arguments { $(pub $argument: $kind),* }
        })*

        fn dispatch(app: &App, name: &str, arguments: Value) -> Result<Value> {
            let bad_call = |cause: &dyn std::fmt::Display| Problem::because(codes::BAD_CALL, cause);
            match name {
                $(stringify!($name) => {
                    let $name::Arguments { $($argument),* } = serde_json::from_value(arguments).map_err(|cause| bad_call(&cause))?;
                    let $app = app;
                    let answer: Result<$answer> = $work;
                    serde_json::to_value(answer?).map_err(|cause| Problem::internal(cause).into())
                })*
                _ => Err(bad_call(&format!("there is no command `{name}`")).into()),
            }
        }

        /// For each command, the schema of its arguments and of its answer.
        pub(crate) fn schemas(generator: &mut SchemaGenerator) -> Map<String, Value> {
            Map::from_iter([$((stringify!($name).to_owned(), json!({
                "type": "object",
                "properties": { "arguments": generator.subschema_for::<$name::Arguments>(), "result": generator.subschema_for::<$answer>() },
                "required": ["arguments", "result"],
            }))),*])
        }
    };
}

commands! {
    fn project(app) -> ProjectTree {
        Ok(documents::tree(&app.project()?))
    }

    fn catalog(_app, language: Language) -> Catalog {
        crate::catalog::catalog(language)
    }

    fn open(app, path: String) -> Pipeline {
        documents::open(&path, &app.project()?)
    }

    fn save(app, path: String, pipeline: Pipeline, create: Option<bool>) -> () {
        documents::save(&path, &pipeline, create.unwrap_or(false), &app.project()?)
    }

    fn check(app, subject: Subject) -> Outline {
        let (pipeline, cx) = subject.resolve(app.project()?)?;
        samovar_engine::outline(&pipeline, &cx).map(Outline::from)
    }

    fn preview(app, subject: Subject, step: String, rows: usize) -> Sample {
        app.sample(subject.resolve(app.project()?)?, &step, rows)
    }

    fn query(app, sql: String, rows: usize, connection: Option<String>, environment: Option<String>) -> Sample {
        let cx = context(app.project()?.within(environment.as_deref())?, BTreeMap::new());
        app.sample((query_pipeline(&sql, connection.as_deref())?, cx), QUERY_STEP, rows)
    }

    fn start(app, subject: Subject, mode: Option<StartMode>, replay: Option<String>) -> String {
        let (pipeline, cx) = subject.resolve(app.project()?)?;
        app.start(match (replay, mode) {
            (Some(file), _) => replay::replay(&pipeline, &cx, &documents::data_file(&file, &cx.project)?)?,
            (None, Some(StartMode::Resume)) => (pipeline, Context { mode: Mode::Resume, ..cx }),
            (None, Some(StartMode::Restart)) => (pipeline, Context { mode: Mode::Restart, ..cx }),
            (None, None) => (pipeline, cx),
        })
    }

    fn status(app, run: String) -> Report {
        Ok(app.run(&run)?.report())
    }

    fn stop(app, run: String) -> () {
        app.run(&run).map(|run| run.stop())
    }

    fn progress(app, subject: Subject) -> Progress {
        let (pipeline, cx) = subject.resolve(app.project()?)?;
        samovar_engine::progress(&pipeline, &cx)
    }

    fn set_watermark(app, subject: Subject, step: String, value: Option<String>) -> () {
        let (pipeline, cx) = subject.resolve(app.project()?)?;
        samovar_engine::set_watermark(&pipeline, &cx, Some(&step), value.as_deref())
    }

    fn bad_row_files(app, subject: Subject) -> Vec<BadRowFile> {
        let (pipeline, cx) = subject.resolve(app.project()?)?;
        let files = replay::files(&pipeline, &cx)?;
        Ok(files.iter().rev().take(LISTED_FILES).filter_map(|file| replay::describe(file, &cx)).collect())
    }

    fn bad_rows(app, path: String, rows: usize, language: Option<Language>) -> Sample {
        let cx = context(app.project()?, BTreeMap::new());
        app.sample((replay::viewer(&documents::data_file(&path, &cx.project)?, language.unwrap_or_default())?, cx), QUERY_STEP, rows)
    }

    fn save_connection(app, connection: Connection, replaces: Option<String>, password: Option<String>, environment: Option<String>) -> () {
        connection.save(replaces.as_deref(), password.as_deref(), environment.as_deref(), app.project()?)
    }

    fn delete_connection(app, name: String, environment: Option<String>) -> () {
        connections::delete(&name, environment.as_deref(), app.project()?)
    }

    fn test_connection(app, connection: Connection, password: Option<String>, environment: Option<String>) -> String {
        connection.test(password, environment.as_deref(), &app.project()?)
    }

    fn save_environment(app, name: String, variables: IndexMap<String, String>) -> () {
        connections::save_environment(&name, variables, app.project()?)
    }

    fn delete_environment(app, name: String) -> () {
        connections::delete_environment(&name, app.project()?)
    }

    fn tables(app, connection: String, environment: Option<String>) -> Vec<TableName> {
        browse::tables(&connection, &app.project()?.within(environment.as_deref())?)
    }

    fn columns(app, connection: String, table: String, environment: Option<String>) -> Vec<DatabaseColumn> {
        browse::columns(&connection, &table, &app.project()?.within(environment.as_deref())?)
    }
}

impl App {
    pub async fn call(&self, name: &str, arguments: Value) -> Result<Value> {
        let (app, name) = (self.clone(), name.to_owned());
        tokio::task::spawn_blocking(move || dispatch(&app, &name, arguments)).await.map_err(Problem::internal)?
    }

    /// Stops the sample before, which nobody waits for any more.
    fn sample(&self, (pipeline, cx): (Pipeline, Context), step: &str, rows: usize) -> Result<Sample> {
        let (zone, run) = (cx.project.zone, Arc::new(Run::new(pipeline, cx, Options::default())));
        self.preview.lock().replace(run.clone()).inspect(|earlier| earlier.stop());
        let mut previewed: Previewed = run.preview(step, rows.min(MAX_SAMPLE_ROWS));
        let mut rows = Vec::new();
        for batch in previewed.take_batches() {
            let batch = batch?;
            let mut columns = text::columns(&batch, zone, Style::Plain)?;
            rows.extend((0..batch.num_rows()).map(|row| columns.iter_mut().map(|column| column[row].take()).collect()));
        }
        Ok(Sample {
            fields: previewed.schema.as_deref().map(views::fields).unwrap_or_default(),
            rows,
            problems: previewed.report.problems,
        })
    }

    fn start(&self, (pipeline, cx): (Pipeline, Context)) -> Result<String> {
        let (id, run) = (uuid::Uuid::new_v4().to_string(), Arc::new(Run::new(pipeline, cx, Options::default())));
        let started = run.clone();
        std::thread::Builder::new().spawn(move || started.execute()).map_err(Problem::internal)?;
        let mut runs = self.runs.lock();
        if let Some(oldest) =
            runs.values().position(|run| runs.len() >= KEPT_RUNS && run.report().status != Status::Running)
        {
            runs.shift_remove_index(oldest);
        }
        runs.insert(id.clone(), run);
        Ok(id)
    }

    fn run(&self, id: &str) -> Result<Arc<Run>> {
        self.runs
            .lock()
            .get(id)
            .cloned()
            .ok_or_else(|| Problem::because(codes::BAD_CALL, format!("there is no run `{id}`")).into())
    }
}

//! The designer's commands, each declared once: its name, arguments, answer and work. Tauri and `samovar serve`
//! only pass JSON to [`App::call`].

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use samovar_databases::browse::{DatabaseColumn, TableName};
use samovar_engine::{Context, Mode, Options, Progress, Run};
use samovar_model::document::Document;
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::{self, Pipeline};
use samovar_model::report::Report;
use samovar_model::workflow::{self, Workflow};
use samovar_model::{Language, Problem, Result};
use samovar_storage::Place;
use samovar_warehouse::Engine;
use samovar_warehouse::browse::TableStatus;
use samovar_workflow::history::{Folder, LogPiece, RunRecord};
use samovar_workflow::ledger::LedgerPiece;
use samovar_workflow::scheduler::Timer;
use samovar_workflow::{Job, Launch, Rerun};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::connections::{self, Connection};
use crate::import::{FileReport, Import};
use crate::rename::{self, Renamed};
use crate::replay::{self, BadRowFile};
use crate::schedules::{self, Schedule};
use crate::subject::{Subject, WorkflowSubject};
use crate::views::{Catalog, Outline, ProjectTree, Sample, WorkflowOutline};
use crate::{App, QUERY_STEP, codes, context, documents, query_pipeline};

/// A stream may save files of bad rows for months.
const LISTED_FILES: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StartMode {
    Resume,
    Restart,
}

impl StartMode {
    fn apply(this: Option<Self>, cx: Context) -> Context {
        Context {
            mode: this
                .map_or(Mode::Plain, |mode| if matches!(mode, Self::Resume) { Mode::Resume } else { Mode::Restart }),
            ..cx
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Only {
    Failed,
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
        Ok(Pipeline::read(&documents::place(&path, pipeline::SUFFIX, &app.project()?)?)?.0)
    }

    fn save(app, path: String, pipeline: Pipeline, create: Option<bool>) -> () {
        documents::save(&path, pipeline::SUFFIX, &pipeline, create.unwrap_or(false), &app.project()?)
    }

    fn check(app, subject: Subject) -> Outline {
        let (pipeline, cx) = app.with_pins(subject)?;
        Outline::of(&pipeline, &cx)
    }

    fn preview(app, subject: Subject, step: String, rows: usize, pane: Option<String>) -> Sample {
        app.sample(app.with_pins(subject)?, &step, rows, &pane.unwrap_or_default())
    }

    fn pin(app, subject: Subject, step: String) -> () {
        app.pin(subject.resolve(app.project()?)?, &step)
    }

    fn unpin(app, subject: Subject, step: String) -> () {
        app.unpin(subject.resolve(app.project()?)?, &step)
    }

    fn lineage(app, subject: Subject, step: String, field: String) -> IndexMap<String, Vec<String>> {
        let (pipeline, cx) = app.with_pins(subject)?;
        rename::lineage(&pipeline, &cx, &step, &field)
    }

    fn rename_field(app, subject: Subject, step: String, from: String, to: String) -> Renamed {
        let (pipeline, cx) = subject.resolve(app.project()?)?;
        rename::field(&pipeline, &cx, &step, &from, &to)
    }

    fn rename_step(app, subject: Subject, from: String, to: String) -> Renamed {
        let (pipeline, cx) = subject.resolve(app.project()?)?;
        rename::step(&pipeline, &cx, &from, &to)
    }

    fn stamps(app, paths: Vec<String>) -> BTreeMap<String, Option<String>> {
        let project = app.project()?;
        paths.into_iter().map(|path| crate::drafts::stamp(&path, &project).map(|stamp| (path, stamp))).collect()
    }

    fn save_draft(app, path: String, draft: Option<Value>) -> () {
        crate::drafts::save(path, draft, &app.project()?)
    }

    fn drafts(app) -> BTreeMap<String, Value> {
        Ok(crate::drafts::all(&app.project()?))
    }

    fn import(app, path: String, keyring: bool, language: Language) -> Vec<FileReport> {
        let root = app.project()?.root;
        Import { given: BTreeMap::new(), dialect: None, keeps_passwords: keyring, language }.run(&root.join(path), &root)
    }

    fn is_job(app, path: String) -> bool {
        Ok(samovar_import::is_job(&app.project()?.root.join(path)))
    }

    fn locate_file(app, name: String, size: u64) -> Option<String> {
        Ok(documents::locate(&name, size, &app.project()?))
    }

    fn query(app, sql: String, rows: usize, connection: Option<String>, environment: Option<String>) -> Sample {
        let cx = context(app.project()?.within(environment.as_deref())?, BTreeMap::new());
        app.sample((query_pipeline(&sql, connection.as_deref(), &cx.project)?, cx), QUERY_STEP, rows, "")
    }

    fn start(app, subject: Subject, mode: Option<StartMode>, replay: Option<String>) -> String {
        let (pipeline, cx) = subject.resolve(app.project()?)?;
        let (pipeline, cx) = match replay {
            Some(file) => replay::replay(&pipeline, &cx, &saved_file(&file, &pipeline, &cx)?)?,
            None => (pipeline, StartMode::apply(mode, cx)),
        };
        app.start(Job::new(Document::Pipeline(pipeline), cx, Launch::default())?)
    }

    fn rehearse(app, subject: Subject) -> Report {
        let (pipeline, cx) = subject.resolve(app.project()?)?;
        let run = Arc::new(Run::new(pipeline, Context { mode: Mode::Rehearsal, ..cx }, Options::default()));
        app.rehearsal.lock().replace(run.clone()).inspect(|earlier| earlier.stop());
        Ok(run.execute())
    }

    fn stop_rehearsal(app) -> () {
        app.rehearsal.lock().take().inspect(|run| run.stop());
        Ok(())
    }

    fn delete_document(app, path: String) -> () {
        documents::delete(&path, &app.project()?)
    }

    fn open_workflow(app, path: String) -> Workflow {
        Ok(Workflow::read(&documents::place(&path, workflow::SUFFIX, &app.project()?)?)?.0)
    }

    fn save_workflow(app, path: String, workflow: Workflow, create: Option<bool>) -> () {
        documents::save(&path, workflow::SUFFIX, &workflow, create.unwrap_or(false), &app.project()?)
    }

    fn check_workflow(app, subject: WorkflowSubject) -> WorkflowOutline {
        let (workflow, cx) = subject.resolve(app.project()?)?;
        let (_, off) = workflow.enabled(&mut Default::default());
        Ok(WorkflowOutline { problems: samovar_workflow::check(&workflow, &cx)?.problems, off })
    }

    fn aggregate_plan(app, subject: WorkflowSubject, action: String) -> Vec<samovar_workflow::ItemPlan> {
        let (workflow, cx) = subject.resolve(app.project()?)?;
        samovar_workflow::aggregate_plan(&workflow, &action, &cx)
    }

    fn start_workflow(app, subject: WorkflowSubject, mode: Option<StartMode>) -> String {
        let (workflow, cx) = subject.resolve(app.project()?)?;
        app.start(Job::new(Document::Workflow(workflow), StartMode::apply(mode, cx), Launch::default())?)
    }

    fn resume(app, run: String, only: Option<Only>, key: Option<String>, parameters: Option<BTreeMap<String, String>>, workflow: Option<Workflow>) -> String {
        let rerun = key.map(Rerun::One).or(only.map(|Only::Failed| Rerun::Failed)).unwrap_or_default();
        let (document, given) = (workflow.map(Document::Workflow), parameters.unwrap_or_default());
        app.start(crate::resume(&run, document, rerun, given, app.project()?, Launch::default())?)
    }

    fn history(app, document: Option<String>, schedule: Option<String>, limit: usize) -> Vec<RunRecord> {
        let fits = |run: &RunRecord| document.iter().all(|path| *path == run.document) && (schedule.is_none() || schedule == run.schedule);
        Ok(samovar_workflow::history::records(&app.project()?).filter(fits).take(limit).collect())
    }

    fn run_record(app, run: String) -> RunRecord {
        Folder::of(&run, &app.project()?)?.record()
    }

    fn run_log(app, run: String, from: u64) -> LogPiece {
        Folder::of(&run, &app.project()?)?.log(from)
    }

    fn ledger(app, run: String, from: u64) -> LedgerPiece {
        Folder::of(&run, &app.project()?)?.ledger(from)
    }

    fn save_schedule(app, schedule: Schedule, replaces: Option<String>) -> () {
        schedules::save(schedule, replaces.as_deref(), app.project()?)
    }

    fn delete_schedule(app, name: String) -> () {
        schedules::delete(&name, app.project()?)
    }

    fn next_times(app, cron: String, time_zone: Option<String>) -> Vec<String> {
        schedules::next_times(&cron, time_zone.as_deref(), &app.project()?)
    }

    fn backfill(app, schedule: String, from: String, to: String, dry: Option<bool>) -> Vec<String> {
        let day = |text: &str| text.parse().map_err(|_| Problem::new(samovar_model::codes::NOT_A_TIME).value(text));
        let timer = Timer::new(&schedule, app.bare_context()?)?;
        let times = timer.backlog(day(&from)?, day(&to)?)?;
        let shown = times.iter().map(|(time, _)| timer.cron.shown(*time)).collect();
        if dry == Some(true) { Ok(shown) } else { app.backfill(timer, times).map(|()| shown) }
    }

    fn status(app, run: String) -> Report {
        Ok(app.job(&run)?.report())
    }

    fn await_end(app, run: String, most_ms: u16) -> () {
        app.job(&run).map(|run| run.await_end(std::time::Duration::from_millis(most_ms.into())))
    }

    fn run_bad_rows(app, run: String, step: String) -> Vec<Problem> {
        Ok(app.job(&run)?.bad_rows().into_iter().filter(|row| row.step.as_ref() == Some(&step)).collect())
    }

    fn stop(app, run: String) -> () {
        app.job(&run).map(|run| run.stop())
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

    fn bad_rows(app, path: String, rows: usize, language: Option<Language>, subject: Option<Subject>) -> Sample {
        let file = match subject {
            Some(subject) => subject.resolve(app.project()?).and_then(|(pipeline, cx)| saved_file(&path, &pipeline, &cx))?,
            None => documents::data_file(&path, &app.project()?)?.into(),
        };
        let cx = replay::reaching(&file, context(app.project()?, BTreeMap::new()));
        app.sample((replay::viewer(&file, language.unwrap_or_default())?, cx), QUERY_STEP, rows, "bad-rows")
    }

    fn correct_bad_row(app, subject: Subject, path: String, row: usize, values: IndexMap<String, Option<String>>) -> () {
        let (_, cx) = subject.resolve(app.project()?)?;
        replay::correct(&documents::data_file(&path, &cx.project)?, row, values, &cx)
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
        let project = app.project()?.within(environment.as_deref())?;
        samovar_workflow::tables(&connection, &project, &Parameters::of_project(&project))
    }

    fn spatial_tables(app) -> Vec<String> {
        Ok(samovar_geo::store::tables(&app.project()?))
    }

    fn columns(app, connection: String, table: String, environment: Option<String>) -> Vec<DatabaseColumn> {
        connections::columns(&connection, &table, &app.project()?.within(environment.as_deref())?)
    }

    fn table_status(app, connection: Option<String>, table: String, environment: Option<String>) -> TableStatus {
        samovar_warehouse::browse::status(connection.as_deref(), &table, &app.project()?.within(environment.as_deref())?)
    }

    fn create_table(app, connection: Option<String>, ddl: String, engine: Engine, environments: Vec<String>) -> String {
        let names = environments.iter().map(|name| Some(name.as_str())).chain(environments.is_empty().then_some(None));
        let projects = names.map(|name| app.project()?.within(name)).collect::<Result<Vec<_>>>()?;
        samovar_warehouse::browse::create(connection.as_deref(), &ddl, engine, &projects)
    }
}

/// A file of bad rows: in the project, or in the pipeline's folder for them.
fn saved_file(path: &str, pipeline: &Pipeline, cx: &Context) -> Result<Place> {
    replay::remote_file(path, pipeline, cx)?
        .map_or_else(|| documents::data_file(path, &cx.project).map(Place::from), Ok)
}

impl App {
    pub async fn call(&self, name: &str, arguments: Value) -> Result<Value> {
        let (app, name) = (self.clone(), name.to_owned());
        tokio::task::spawn_blocking(move || dispatch(&app, &name, arguments)).await.map_err(Problem::internal)?
    }
}

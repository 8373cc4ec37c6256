//! The designer's commands, each declared once: its name, arguments, answer and work. Tauri and `samovar serve`
//! only pass JSON to [`App::call`].

use std::collections::BTreeMap;
use std::sync::Arc;

use samovar_engine::{Options, Previewed, Run};
use samovar_model::pipeline::Pipeline;
use samovar_model::report::{Report, Status};
use samovar_model::{Language, Problem, Result};
use samovar_step::convert::text::{self, Style};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::views::{self, Catalog, Outline, ProjectTree, Sample};
use crate::{App, QUERY_STEP, codes, context, documents, query_pipeline};

const MAX_SAMPLE_ROWS: usize = 10_000;

/// How many runs keep their reports.
const KEPT_RUNS: usize = 50;

type Values = Option<BTreeMap<String, String>>;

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

    fn check(app, pipeline: Pipeline, parameters: Values) -> Outline {
        samovar_engine::outline(&pipeline, &context(app.project()?, parameters.unwrap_or_default())).map(Outline::from)
    }

    fn preview(app, pipeline: Pipeline, step: String, rows: usize, parameters: Values) -> Sample {
        app.sample(pipeline, &step, rows, parameters)
    }

    fn query(app, sql: String, rows: usize) -> Sample {
        app.sample(query_pipeline(&sql)?, QUERY_STEP, rows, None)
    }

    fn start(app, pipeline: Pipeline, parameters: Values) -> String {
        app.start(pipeline, parameters)
    }

    fn status(app, run: String) -> Report {
        Ok(app.run(&run)?.report())
    }

    fn stop(app, run: String) -> () {
        app.run(&run).map(|run| run.stop())
    }
}

impl App {
    pub async fn call(&self, name: &str, arguments: Value) -> Result<Value> {
        let (app, name) = (self.clone(), name.to_owned());
        tokio::task::spawn_blocking(move || dispatch(&app, &name, arguments)).await.map_err(Problem::internal)?
    }

    fn new_run(&self, pipeline: Pipeline, parameters: Values) -> Result<Arc<Run>> {
        Ok(Arc::new(Run::new(pipeline, context(self.project()?, parameters.unwrap_or_default()), Options::default())))
    }

    /// Stops the sample before, which nobody waits for any more.
    fn sample(&self, pipeline: Pipeline, step: &str, rows: usize, parameters: Values) -> Result<Sample> {
        let (run, zone) = (self.new_run(pipeline, parameters)?, self.project()?.zone);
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

    fn start(&self, pipeline: Pipeline, parameters: Values) -> Result<String> {
        let (id, run) = (uuid::Uuid::new_v4().to_string(), self.new_run(pipeline, parameters)?);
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

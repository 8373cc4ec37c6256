use samovar_engine::Context;
use samovar_model::controls::Level;
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::{Pipeline, StepEntry};
use samovar_model::project::Project;
use samovar_model::{Problem, Result, names};
use samovar_storage::Place;
use samovar_warehouse::Cluster;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Built, Located};
use crate::action::{Action, ActionCategory, ActionContext, Outcome};
use crate::actions::run::pipeline_of;
use crate::child::Child;
use crate::codes;
use crate::job::Document;

/// Records a column's largest value in a file, and as the watermark that the next incremental read starts from. An empty table changes neither.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Maximum {
    /// A JSON file, here or on HDFS. In a folder it is named after the table and the column.
    #[schemars(extend("format" = "path"))]
    file_path: String,
    /// The table that the incremental load writes, as `connection.table`; `warehouse` stands for the project's own.
    #[schemars(extend("format" = "source-table"))]
    table_name: String,
    /// The column that only grows.
    column_name: String,
    /// The pipeline whose watermark is set. If unset, the one that this workflow runs from a column of that name into this table.
    #[schemars(extend("format" = "document"))]
    pipeline: Option<String>,
}

impl Maximum {
    fn file(&self, project: &Project) -> Result<Place> {
        let place = Place::of(&self.file_path, project)?;
        place.refuse_read_only(project)?;
        let is_folder = self.file_path.ends_with(std::path::is_separator)
            || place.stat().is_ok_and(|stat| stat.is_some_and(|stat| stat.is_folder));
        let name = format!("{}.{}.json", self.table_name.trim(), self.column_name).replace(['/', '\\', ':'], "_");
        Ok(if is_folder { place.join(&name) } else { place })
    }

    /// A row with the field `max`.
    fn find(&self, table: &Located, cx: &ActionContext) -> Result<Outcome> {
        let (project, parameters) = (cx.project(), &cx.parameters);
        let mut steps = match table.connection.filter(|name| !Cluster::is_named_by(name, project, parameters)) {
            Some(connection) => {
                let sql =
                    samovar_databases::ask::maximum(connection, table.name, &self.column_name, project, parameters)?;
                vec![json!({ "type": "table-input", "connection": connection, "sql": sql })]
            }
            None => vec![
                json!({ "type": "hive-input", "connection": table.connection, "table": table.name }),
                json!({ "type": "group", "fields": { "max": format!("max(`{}`)", self.column_name.replace('`', "``")) } }),
            ],
        };
        steps.push(json!({ "type": "result-output" }));
        Built { steps, settings: &[("table", "tableName"), ("fields", "columnName")], ..Built::default() }.run(cx)
    }

    /// Each pipeline with the step whose watermark is set.
    fn readers(&self, table: &Located, cx: &ActionContext) -> Result<Vec<(Pipeline, Context, String)>> {
        let mut pipelines = Vec::new();
        if let Some(path) = &self.pipeline {
            let child = Child::read(path, cx.project())?;
            if let Document::Pipeline(pipeline) = &child.document {
                pipelines.push(child.called(pipeline, Default::default(), cx));
            }
        } else {
            // One that cannot be read fails by itself.
            pipelines.extend(cx.scope.workflow.actions.iter().filter_map(|action| pipeline_of(action, cx).ok()?));
            let text = |step: &StepEntry, key| step.settings.get(key)?.as_str().map(str::to_lowercase);
            let writes = |step: &StepEntry| {
                step.from.is_some()
                    && text(step, "connection") == table.connection.map(str::to_lowercase)
                    && text(step, "table") == Some(table.name.to_lowercase())
            };
            pipelines.retain(|(pipeline, _)| pipeline.steps.iter().any(writes));
        }
        let mut readers = Vec::new();
        for (pipeline, cx) in pipelines {
            let column = |step: &&StepEntry| step.settings.get("incremental")?["column"].as_str().map(str::to_owned);
            let incremental = Vec::from_iter(pipeline.steps.iter().filter(|step| column(step).is_some()));
            // The maximum of a table that several steps feed says nothing of each.
            if let [step] = *incremental
                && (self.pipeline.is_some()
                    || column(&step).is_some_and(|column| names::same(&column, &self.column_name)))
            {
                readers.push((pipeline.clone(), cx, step.name.clone()));
            }
        }
        match &self.pipeline {
            Some(path) if readers.is_empty() => Err(Problem::new(codes::NOT_ONE_INCREMENTAL).arg("path", path).into()),
            None if readers.len() > 1 => Err(Problem::new(codes::SEVERAL_FEED_TABLE).into()),
            _ => Ok(readers),
        }
    }
}

impl Action for Maximum {
    const TYPE: &str = "Column_Max_Value_Calc";
    const TITLE: &str = "Column maximum";
    const CATEGORY: ActionCategory = ActionCategory::BuiltIn;
    const ALIASES: &[&str] = &["Column_Max_Value_Calc", "watermark", "增量脱敏"];

    fn check(&self, project: &Project, _: &Parameters) -> Result<()> {
        Located::of(&self.table_name, "tableName", project)?;
        self.file(project).map_err(|problems| problems.at("filePath"))?;
        self.pipeline.iter().try_for_each(|path| {
            Child::read(path, project).map(drop).map_err(|problems| problems.map(|problem| problem.at("pipeline")))
        })
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let table = Located::of(&self.table_name, "tableName", cx.project())?;
        let (found, readers) =
            (self.find(&table, cx)?, self.readers(&table, cx).map_err(|problems| problems.at("pipeline"))?);
        let Some(value) = found.handover.rows.as_ref().and_then(|result| result.rows.first()?.first()?.clone()) else {
            cx.say()(Level::Info, &format!("{} has no value, so the last one stands", self.table_name));
            return Ok(found);
        };
        for (pipeline, cx, step) in readers {
            // A watermark that is there already also knows which rows of that value it has read.
            let marks = samovar_engine::progress(&pipeline, &cx)?.watermarks;
            if !marks.iter().any(|mark| mark.step == step && mark.value.as_ref() == Some(&value)) {
                samovar_engine::set_watermark(&pipeline, &cx, Some(&step), Some(&value))?;
            }
        }
        let fields = json!({ "table": "string", "column": "string", "max": "string" });
        let steps = vec![
            json!({ "type": "rows", "fields": fields, "rows": [[self.table_name.trim(), self.column_name, value]] }),
            json!({ "type": "json-output", "path": self.file(cx.project())?.to_string() }),
        ];
        let written = Built { steps, settings: &[("path", "filePath")], ..Built::default() }.run(cx)?;
        Ok(Outcome { handover: found.handover, ..written })
    }
}

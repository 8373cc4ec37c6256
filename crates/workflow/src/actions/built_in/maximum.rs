use samovar_databases::ask;
use samovar_engine::Context;
use samovar_model::controls::Level;
use samovar_model::document::Document;
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::{Pipeline, StepEntry};
use samovar_model::project::Project;
use samovar_model::template::Quoting;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::Category;
use samovar_storage::Place;
use samovar_warehouse::{Cluster, browse};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Built, Located};
use crate::action::{Action, ActionCategory, ActionContext, Outcome};
use crate::actions::run::pipeline_of;
use crate::child::Child;
use crate::codes;

/// Records a column's largest value in a file, and as the watermark that the next incremental read starts from. An empty table changes neither.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Maximum {
    /// A JSON file, here or on HDFS. In a folder it is named after the table and the column.
    #[schemars(extend("format" = "path"))]
    file_path: String,
    /// The table that the incremental load writes, as `connection.table`; `warehouse` stands for the project's own.
    #[schemars(extend("format" = "source-table", "x-sources" = ["warehouse", "database", "hive"]))]
    table_name: String,
    /// The column that only grows.
    #[schemars(extend("format" = "database-column", "x-table" = "tableName"))]
    column_name: String,
    /// The pipeline whose watermark is set. If unset, the one that this workflow runs from a column of that name into this table.
    #[schemars(extend("format" = "document"))]
    pipeline: Option<String>,
}

/// A pipeline, and the step of it whose watermark is set.
struct Reader {
    pipeline: Pipeline,
    cx: Context,
    step: String,
    /// Whether it writes the table.
    loads: bool,
}

fn outputs<'a>(pipeline: &'a Pipeline, cx: &'a Context) -> impl Iterator<Item = &'a StepEntry> {
    let kinds = cx.kinds.iter().filter(|kind| kind.category == Category::Output);
    pipeline.steps.iter().filter(move |step| kinds.clone().any(|kind| names::same(kind.name, &step.kind)))
}

/// Without a schema that goes without saying.
fn plain(table: &str) -> String {
    let table = table.trim().to_lowercase();
    ["default.", "public.", "main."].iter().find_map(|schema| table.strip_prefix(schema)).unwrap_or(&table).to_owned()
}

impl Reader {
    /// `None` unless it has one incremental read: the maximum of a table that several steps feed says nothing of each.
    /// Gives that read's column too.
    fn of((pipeline, cx): (Pipeline, Context), table: &Located) -> Option<(Self, String)> {
        let parameters = Parameters::new(&pipeline, &cx.project, &cx.given, cx.now, &mut Problems::default());
        let filled = |value: Option<&Value>| parameters.fill(value?.as_str()?, Quoting::Text).ok();
        let loads = outputs(&pipeline, &cx).any(|StepEntry { settings, .. }| {
            filled(settings.get("connection")).map(|name| name.to_lowercase())
                == table.connection.map(str::to_lowercase)
                && filled(settings.get("table")).is_some_and(|name| plain(&name) == plain(table.name))
        });
        let read =
            |step: &StepEntry| Some((step.name.clone(), filled(step.settings.get("incremental")?.get("column"))?));
        let [(step, column)] = Vec::from_iter(pipeline.steps.iter().filter_map(read)).try_into().ok()?;
        Some((Self { pipeline, cx, step, loads }, column))
    }

    /// Whether it has read rows that may have gone elsewhere, and would go there again if it started from the table's last.
    fn knows_better(&self) -> Result<bool> {
        let Self { pipeline, cx, .. } = self;
        Ok((outputs(pipeline, cx).count() > 1 || pipeline.dirty.is_some())
            && samovar_engine::progress(pipeline, cx)?.watermarks.iter().any(|mark| mark.value.is_some()))
    }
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

    fn exists(table: &Located, cx: &ActionContext) -> Result<bool> {
        let (project, parameters) = (cx.project(), &cx.parameters);
        match table.connection {
            None => browse::has_own_table(table.name, project, parameters),
            Some(hive) if Cluster::is_named_by(hive, project, parameters) => {
                browse::has_table(hive, table.name, project, parameters)
            }
            Some(database) if ask::is_missing_file(database, project, parameters)? => Ok(false),
            Some(database) => ask::has_table(database, table.name, project, parameters),
        }
    }

    fn nothing(cx: &ActionContext) -> Result<Outcome> {
        let none = json!({ "type": "rows", "fields": { "max": "string" }, "rows": [] });
        Built { steps: vec![none, json!({ "type": "result-output" })], ..Built::default() }.run(cx)
    }

    /// A row with the field `max`, unless the column has no value.
    fn find(&self, table: &Located, cx: &ActionContext) -> Result<Outcome> {
        let (project, parameters) = (cx.project(), &cx.parameters);
        let mut steps = match table.connection.filter(|name| !Cluster::is_named_by(name, project, parameters)) {
            Some(connection) => {
                let at = |problem: Problem| {
                    let is_column = problem.code == samovar_step::codes::UNKNOWN_COLUMN;
                    problem.at(if is_column { "columnName" } else { "tableName" })
                };
                let sql = ask::maximum(connection, table.name, &self.column_name, project, parameters);
                let sql = sql.map_err(|problems| problems.map(at))?;
                vec![json!({ "type": "table-input", "connection": connection, "sql": sql })]
            }
            None => vec![
                json!({ "type": "hive-input", "connection": table.connection, "table": table.name }),
                json!({ "type": "group", "fields": { "max": format!("max(`{}`)", self.column_name.replace('`', "``")) } }),
                json!({ "type": "filter", "condition": "`max` is not null" }),
            ],
        };
        steps.push(json!({ "type": "result-output" }));
        let at = |problem: Problem| match problem.at.as_deref() {
            Some("fields/max") => Problem { step: None, ..problem.at("columnName") },
            _ => problem,
        };
        let settings = &[("table", "tableName"), ("connection", "tableName")];
        Built { steps, settings, ..Built::default() }.run(cx).map_err(|problems| problems.map(at))
    }

    fn reader(&self, table: &Located, cx: &ActionContext) -> Result<Option<Reader>> {
        // One that cannot be read fails by itself.
        let mut called =
            Vec::from_iter(cx.scope.workflow.actions.iter().filter_map(|action| pipeline_of(action, cx).ok()?));
        if let Some(path) = &self.pipeline {
            let child = Child::read(path, cx.scope.cx)?;
            let refused = || Problem::new(codes::NOT_ONE_INCREMENTAL).arg("path", path);
            let Document::Pipeline(pipeline) = &child.linked.document else { return Err(refused().into()) };
            // The parameters that an action gives it may choose its watermark.
            let own = child.called(pipeline, Default::default(), cx);
            called.retain(|(_, cx)| cx.document == own.1.document);
            called.dedup_by(|one, other| one.1.given == other.1.given);
            let (reader, _) =
                Reader::of(if called.len() == 1 { called.remove(0) } else { own }, table).ok_or_else(refused)?;
            return Ok(Some(reader));
        }
        let readers = called.into_iter().filter_map(|called| Reader::of(called, table));
        let mut readers = Vec::from_iter(readers.filter(|(reader, _)| reader.loads));
        readers.dedup_by(|(one, _), (other, _)| {
            (&one.cx.document, &one.cx.given) == (&other.cx.document, &other.cx.given)
        });
        let is_shared = readers.len() > 1;
        match readers.into_iter().find(|(_, column)| names::same(column, &self.column_name)) {
            Some(_) if is_shared => Err(Problem::new(codes::SEVERAL_FEED_TABLE).into()),
            found => Ok(found.map(|(reader, _)| reader)),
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
        self.file(project).map(drop).map_err(|problems| problems.at("filePath"))
    }

    fn check_link(&self, cx: &Context) -> Result<()> {
        self.pipeline.iter().try_for_each(|path| {
            Child::read(path, cx).map(drop).map_err(|problems| problems.map(|problem| problem.at("pipeline")))
        })
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let table = Located::of(&self.table_name, "tableName", cx.project())?;
        let reader = self.reader(&table, cx).map_err(|problems| problems.map(|problem| problem.at("pipeline")))?;
        // A table that the pipeline has yet to make is empty. Any other that is missing is a mistake.
        let is_to_come = reader.as_ref().is_some_and(|reader| reader.loads)
            && !Self::exists(&table, cx).map_err(|problems| problems.map(|problem| problem.at("tableName")))?;
        let found = if is_to_come { Self::nothing(cx)? } else { self.find(&table, cx)? };
        let say = |text: String| cx.say()(Level::Info, &text);
        let Some(value) = found.handover.rows.as_ref().and_then(|result| result.rows.first()?.first()?.clone()) else {
            say(format!("{} has no value, so the last one stands", self.table_name));
            return Ok(found);
        };
        match reader {
            None => say(format!(
                "no pipeline here loads {} by {}, so no watermark is set",
                self.table_name, self.column_name
            )),
            Some(reader) if self.pipeline.is_none() && reader.knows_better()? => {
                say(format!("{} has other outputs too, so it keeps its own watermark", reader.cx.document));
            }
            Some(Reader { pipeline, cx, step, .. }) => samovar_engine::move_watermark(&pipeline, &cx, &step, &value)?,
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

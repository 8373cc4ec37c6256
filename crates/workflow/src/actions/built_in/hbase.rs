//! The tasks of HBase.

use indexmap::IndexMap;
use samovar_files::paths::NameFilter;
use samovar_model::codes::{MISSING_SETTING, NOT_A_TIME, UNKNOWN_STEP};
use samovar_model::date_mask::{DateMask, offset_at};
use samovar_model::parameters::{self, BIZDATE, Parameters};
use samovar_model::project::Project;
use samovar_model::template::Quoting;
use samovar_model::{Problem, Problems, Result, names};
use samovar_storage::Place;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Built, Located, files};
use crate::action::{Action, ActionCategory, ActionContext, Outcome};
use crate::actions::run::pipeline_of;
use crate::child::Template;
use crate::codes;

/// Loads files, or what an earlier action has made, into an HBase table as HFiles. A row replaces the one with its key.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct BulkLoad {
    /// As `connection.table` or `connection.namespace:table`.
    #[schemars(extend("format" = "source-table", "x-sources" = ["hbase"]))]
    table_name: String,
    /// An earlier action, whose pipeline's output file is loaded. With neither this nor `path`, the result rows are.
    #[schemars(extend("format" = "action"))]
    upstream: Option<String>,
    /// A file or a folder, here or on HDFS. `{yyyyMMdd}` and other masks in braces stand for the production date.
    #[schemars(extend("format" = "path"))]
    path: Option<String>,
    /// As `2022.03.03 16:00:00`; `${bizdate}` if unset. It is never the cells' timestamp.
    production_date: Option<String>,
    /// A regular expression, with masks as in `path`. Only the files whose names have a match are loaded.
    file_filter: Option<String>,
    /// If unset, it comes from the files' suffixes or first bytes.
    format: Option<Format>,
    /// For CSV, as `\t`. If unset, it is found.
    delimiter: Option<String>,
    /// For CSV and JSON, if not UTF-8.
    #[schemars(extend("examples" = ["gbk", "gb18030"]))]
    encoding: Option<String>,
    /// For CSV, whether the first row names the fields. Otherwise they are `column1`, `column2` and so on.
    #[schemars(extend("default" = true))]
    header: Option<bool>,
    /// A field or a formula.
    #[schemars(extend("format" = "formula"))]
    row_key: Template,
    /// The family of the columns that name none. If unset, the table's only one.
    family: Option<String>,
    /// Each column, as `family:qualifier` or `qualifier`, and its field. If unset, every field but the row key, under its own name.
    #[serde(default)]
    columns: IndexMap<String, String>,
    /// The columns whose numbers or booleans are written as Java's `Bytes.toBytes` gives them, and not as text.
    #[serde(default)]
    as_bytes: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "LoadedFormat")]
enum Format {
    /// Delimited text.
    Csv,
    /// An object for each row.
    Json,
    /// With its own types.
    Parquet,
    /// With its own types.
    Orc,
}

impl BulkLoad {
    /// `text` with the production date for each `{mask}`. The `{8}` of a regular expression is none.
    fn dated(&self, text: &str, project: &Project, parameters: &Parameters) -> Result<String> {
        let written = self.production_date.clone().map_or_else(|| parameters.get(BIZDATE), Ok)?;
        let date = parameters::as_date(&written.trim().replace(['.', '/'], "-"));
        let (date, _) = date.ok_or_else(|| Problem::new(NOT_A_TIME).value(written).at("productionDate"))?;
        let mut parts = text.split('{');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('}').filter(|(mask, _)| mask.starts_with(['y', 'M', 'd', 'H', 'm', 's'])) {
                Some((mask, rest)) => {
                    DateMask::new(mask)?.write(date, || offset_at(date, project.zone), &mut filled);
                    filled.push_str(rest);
                }
                None => filled.extend(["{", part]),
            }
        }
        Ok(filled)
    }

    fn filter(&self, project: &Project, parameters: &Parameters) -> Result<String> {
        let filter = self.dated(self.file_filter.as_deref().unwrap_or_default(), project, parameters);
        filter
            .and_then(|filter| NameFilter::compile(&filter).map(|_| filter))
            .map_err(|problems| problems.at("fileFilter"))
    }

    fn files(&self, path: &str, cx: &ActionContext) -> Result<Value> {
        let (project, filter) = (cx.project(), self.filter(cx.project(), &cx.parameters)?);
        let (place, wanted) =
            (Place::of(&self.dated(path, project, &cx.parameters)?, project)?, NameFilter::compile(&filter)?);
        let chosen =
            self.format.map(|format| ["csv-input", "json-input", "parquet-input", "orc-input"][format as usize]);
        let (reader, path) = files::reader_for(&place, chosen, &|name| wanted.is_match(name), project)?;
        let mut input = json!({ "type": reader, "path": path, "name-filter": filter, "encoding": self.encoding });
        if reader == "csv-input" {
            (input["delimiter"], input["header"], input["infer"]) =
                (json!(self.delimiter), json!(self.header), json!(!self.as_bytes.is_empty()));
        }
        Ok(input)
    }

    /// The step that reads what the action `name` has written.
    fn output_of(name: &str, cx: &ActionContext) -> Result<Value> {
        let (actions, unfit) =
            (&cx.scope.workflow.actions, || Problem::new(codes::NOT_ONE_FILE_OUTPUT).arg("name", name));
        let action = &actions[names::find(name, actions.iter().map(|action| action.name.as_str()), UNKNOWN_STEP)?];
        let (pipeline, inner) = pipeline_of(action, cx)?.ok_or_else(unfit)?;
        let format = |kind: &str| {
            ["csv", "json", "parquet", "orc"].into_iter().find(|format| kind.strip_suffix("-output") == Some(format))
        };
        let is_of_errors =
            |step: &samovar_model::pipeline::StepEntry| step.upstream().iter().any(|hop| hop.ends_with(".errors"));
        let outputs = Vec::from_iter(
            pipeline
                .steps
                .iter()
                .filter(|step| !is_of_errors(step))
                .filter_map(|step| Some((step, format(&step.kind)?))),
        );
        let [(output, format)] = *outputs else { return Err(unfit().into()) };
        let parameters = Parameters::new(&pipeline, &inner.project, &inner.given, inner.now, &mut Problems::default());
        let mut input = json!({ "type": format!("{format}-input") });
        if format == "csv" {
            input = json!({ "type": "csv-input", "delimiter": ",", "null-text": "", "infer": false, "skip-lines": 0, "keep-empty-rows": true });
        }
        for (key, value) in output
            .settings
            .iter()
            .filter(|(key, _)| ["path", "delimiter", "encoding", "header", "null-text"].contains(&key.as_str()))
        {
            input[key] = value
                .as_str()
                .map_or(Ok(value.clone()), |text| parameters.fill(text, Quoting::Text).map(Value::from))?;
        }
        Ok(input)
    }
}

impl Action for BulkLoad {
    const TYPE: &str = "HBaseBulkLoad";
    const TITLE: &str = "Bulk load into HBase";
    const CATEGORY: ActionCategory = ActionCategory::BuiltIn;
    const ALIASES: &[&str] = &["HBaseBulkLoad", "ImportTsv", "HBase批量加载"];

    fn check(&self, project: &Project, parameters: &Parameters) -> Result<()> {
        Located::target(&self.table_name, "tableName", project)?.server()?;
        if self.path.is_none() && self.file_filter.is_some() {
            return Err(Problem::new(MISSING_SETTING).arg("name", "path").at("path").into());
        }
        self.dated(self.path.as_deref().unwrap_or_default(), project, parameters)
            .map_err(|problems| problems.at("path"))?;
        self.filter(project, parameters).map(drop)
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let table = Located::target(&self.table_name, "tableName", cx.project())?;
        let input = match (&self.path, &self.upstream) {
            (Some(path), _) => self.files(path, cx).map_err(|problems| problems.at("path"))?,
            (_, Some(name)) => Self::output_of(name, cx).map_err(|problems| problems.at("upstream"))?,
            _ if cx.received.fields.is_empty() => {
                return Err(Problem::new(codes::NO_RESULT_ROWS).at("upstream").into());
            }
            _ => json!({ "type": "result-input", "fields": cx.received.fields }),
        };
        let output = json!({
            "type": "hbase-output", "connection": table.server()?, "table": table.name, "method": "bulk", "family": self.family,
            "row-key": cx.parameters.fill(&self.row_key.0, Quoting::SPARK).map_err(|problems| problems.at("rowKey"))?,
            "columns": self.columns, "as-bytes": self.as_bytes,
        });
        let settings = &[
            ("connection", "tableName"),
            ("table", "tableName"),
            ("row-key", "rowKey"),
            ("as-bytes", "asBytes"),
            ("family", "family"),
            ("columns", "columns"),
        ];
        Built { steps: vec![input, output], settings, ..Built::default() }.run(cx)
    }
}

/// Passes on a result row for each HBase table: its `families`, and its counts of `rows`, `regions` and `store_files`, with `store_mb` and `memstore_mb`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Statistic {
    /// A name from `samovar.yaml`, or a URL such as `hbase://zookeeper:2181`.
    #[schemars(extend("format" = "hbase-connection"))]
    connection: String,
    /// If unset, all of them.
    #[serde(default)]
    #[schemars(extend("items" = { "type": "string", "format": "database-table" }))]
    tables: Vec<String>,
    /// Leaves `rows` NULL. HBase keeps no such count, so it takes a scan of each table.
    #[serde(default)]
    skip_rows: bool,
}

impl Action for Statistic {
    const TYPE: &str = "HBaseStatistic";
    const TITLE: &str = "HBase statistics";
    const CATEGORY: ActionCategory = ActionCategory::BuiltIn;
    const ALIASES: &[&str] = &["HBaseStatistic", "HBase统计"];

    fn check(&self, project: &Project, parameters: &Parameters) -> Result<()> {
        samovar_hbase::Hbase::of(&self.connection, project, parameters).map(drop)
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let input = json!({ "type": "hbase-statistics", "connection": self.connection, "tables": self.tables, "skip-rows": self.skip_rows });
        let settings = &[("connection", "connection"), ("tables", "tables")];
        let outcome =
            Built { steps: vec![input, json!({ "type": "result-output" })], settings, ..Built::default() }.run(cx)?;
        for (result, row) in
            outcome.handover.rows.iter().flat_map(|result| result.rows.iter().map(move |row| (result, row)))
        {
            let cells =
                result.fields.keys().zip(row).filter_map(|(name, cell)| Some(format!("{name}={}", cell.as_ref()?)));
            cx.say()(samovar_model::controls::Level::Info, &Vec::from_iter(cells).join(" "));
        }
        Ok(outcome)
    }
}

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::{RecordBatch, UInt32Array};
use chrono_tz::Tz;
use samovar_model::controls::Level;
use samovar_model::{Problems, Result};
use samovar_step::convert::text::{self, Style};
use samovar_step::operator::{Operator, Say, Work, WorkContext, Worker};
use samovar_step::{Category, FieldName, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

/// Writes each row to the run's log, and passes it on.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LogRows {
    /// The fields to write. With none listed, all.
    #[serde(default)]
    fields: Vec<FieldName>,
    /// What each line begins with.
    message: Option<String>,
    /// That of the lines. A log leaves out those below its own.
    #[serde(default)]
    #[schemars(extend("default" = "info"))]
    level: Importance,
    /// How many rows are written. If unset, all.
    limit: Option<usize>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Importance {
    /// For finding faults.
    Debug,
    /// For every run.
    #[default]
    Info,
    /// As a warning.
    Warn,
    /// As an error, though the run goes on.
    Error,
}

impl Step for LogRows {
    const TYPE: &str = "log-rows";
    const TITLE: &str = "Log rows";
    const CATEGORY: Category = Category::Flow;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Write to log", "streamwriter", "print", "写日志"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let field = |(index, name): (usize, &FieldName)| {
            let found = input.find(&name.0).map_err(|problems| problems.at(&format!("fields/{index}")))?;
            Ok((input.field(found).name().clone(), input.column(found)))
        };
        let fields = Problems::gather(self.fields.iter().enumerate().map(field))?;
        let arguments = if fields.is_empty() { input } else { input.arguments(fields)? };
        let operator = Arc::new(Log { settings: self.clone(), zone: cx.project.zone });
        Ok(Plan::Operate { arguments: Some(arguments), operator })
    }
}

/// Each row as `name=value, …`.
pub fn lines(rows: &RecordBatch, zone: Tz) -> Result<Vec<String>> {
    let columns = text::columns(rows, zone, Style::Plain)?;
    let line = |row: usize| {
        let cells = rows.schema_ref().fields().iter().zip(&columns);
        let cells = cells.map(|(field, cells)| format!("{}={}", field.name(), cells[row].as_deref().unwrap_or("NULL")));
        Vec::from_iter(cells).join(", ")
    };
    Ok((0..rows.num_rows()).map(line).collect())
}

struct Log {
    settings: LogRows,
    zone: Tz,
}

struct Logging {
    log: Arc<Log>,
    left: AtomicUsize,
    say: Say,
}

impl Operator for Log {
    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(Arc::new(Logging { left: self.settings.limit.unwrap_or(usize::MAX).into(), log: self, say: cx.say.clone() }))
    }
}

impl Worker for Logging {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| {
            let count = rows.num_rows().min(self.left.load(Ordering::Relaxed));
            self.left.fetch_sub(count, Ordering::Relaxed);
            let Log { settings: LogRows { message, level, .. }, zone } = &*self.log;
            let level = [Level::Debug, Level::Info, Level::Warn, Level::Error][*level as usize];
            for line in lines(&rows.slice(0, count), *zone)? {
                (self.say)(level, &message.as_ref().map(|message| format!("{message} {line}")).unwrap_or(line));
            }
            outlet.emit(&UInt32Array::from_iter_values(0..rows.num_rows() as u32), Vec::new()).map(drop)
        }))
    }
}

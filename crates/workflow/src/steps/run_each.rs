use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, Int64Array, RecordBatch, StringArray, UInt32Array};
use arrow::datatypes::{DataType, Field, Fields};
use chrono_tz::Tz;
use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_engine::links::Linked;
use samovar_engine::{Context, Mode, Options, Run};
use samovar_model::document::Document;
use samovar_model::handover::{self, ResultRows};
use samovar_model::report::{Report, Status};
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::{UNKNOWN_FIELD, stopped};
use samovar_step::convert::Conversion;
use samovar_step::convert::text::{self, Style};
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::runner::{Errand, Runner};
use samovar_step::types::{self, Cast};
use samovar_step::{Category, FieldName, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use crate::{Job, Launch, codes};

/// Runs a pipeline or a workflow for each row or group of rows, which it gets as result rows. Each run commits by itself.
/// Gives the result rows of each run, or else one row, with `run_succeeded`, `run_ms` and `run_row`, which counts them from 1.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RunEach {
    /// The document's path.
    #[schemars(extend("format" = "document"))]
    run: String,
    /// Each of its parameters, and a formula over the group's first row.
    #[serde(default)]
    parameters: IndexMap<String, Formula>,
    /// Lets its parameters' defaults go before this pipeline's values of the same names.
    #[serde(default)]
    own_defaults: bool,
    /// The most rows in a group, where 0 is any number. If unset, 1, or any number with `by`.
    rows: Option<usize>,
    /// A group ends where this field changes.
    by: Option<FieldName>,
    /// The fields to take from its result rows, and their types.
    #[serde(default)]
    fields: IndexMap<String, Cast>,
    /// Goes on after a run that fails. Otherwise that fails this pipeline.
    #[serde(default)]
    ignore_failures: bool,
}

impl Step for RunEach {
    const TYPE: &str = "run-each";
    const TITLE: &str = "Run for each";
    const CATEGORY: Category = Category::Flow;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Transformation executor", "Job executor", "执行转换", "执行作业"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let by = self.by.as_ref().map(|by| input.find(&by.0).map_err(|problems| problems.at("by"))).transpose()?;
        let value = |(name, formula): (&String, &Formula)| {
            let value =
                cx.sql.formula(&input, &formula.0).map_err(|problems| problems.at(&format!("parameters/{name}")));
            Ok((format!("${{{name}}}"), value?))
        };
        let conversion = |(name, cast): (&String, &Cast)| {
            cx.conversion_from_text(cast).map_err(|problems| problems.at(&format!("fields/{name}")))
        };
        let sent = input.schema().fields().iter().map(|field| (field.name().clone(), types::name(field.data_type())));
        let operator = Arc::new(Executor {
            settings: self.clone(),
            sent: sent.collect(),
            by,
            conversions: Problems::gather(self.fields.iter().map(conversion))?,
            inherited: cx.parameters.all(),
            runner: cx.runner.clone(),
            zone: cx.project.zone,
        });
        let arguments = [input.columns(), Problems::gather(self.parameters.iter().map(value))?].concat();
        Ok(Plan::Operate { arguments: Some(input.arguments(arguments)?), operator })
    }
}

/// A row's fields as text, and then its parameters' values.
type Row = Vec<Option<String>>;

struct Executor {
    settings: RunEach,
    sent: IndexMap<String, String>,
    by: Option<usize>,
    conversions: Vec<Conversion>,
    inherited: BTreeMap<String, String>,
    runner: Runner,
    zone: Tz,
}

struct Executing {
    executor: Arc<Executor>,
    group: Mutex<Vec<Row>>,
    stop: CancellationToken,
}

impl Operator for Executor {
    fn fields(&self) -> Fields {
        let own = [("run_succeeded", DataType::Boolean), ("run_ms", DataType::Int64), ("run_row", DataType::Int64)];
        let taken = self.settings.fields.iter().map(|(name, cast)| (name.as_str(), cast.to.0.clone()));
        own.into_iter().chain(taken).map(|(name, kind)| Field::new(name, kind, true)).collect()
    }

    fn needs_all_rows(&self) -> bool {
        true
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        if !cx.may_write {
            return Err(Problem::new(codes::RUNS_ONLY_FOR_REAL).into());
        }
        Ok(Arc::new(Executing { executor: self, group: Mutex::default(), stop: cx.stop.clone() }))
    }
}

impl Executing {
    /// The incoming fields are those of `row`, where a group is a single one.
    fn run_group(&self, row: Option<u32>, outlet: &mut dyn Outlet) -> Result<()> {
        let Executor { settings, sent, conversions, inherited, runner, .. } = &*self.executor;
        let mut rows = std::mem::take(&mut *self.group.lock());
        let Some(first) = rows.first() else { return Ok(()) };
        let values = first[sent.len()..].iter().map(|value| value.clone().unwrap_or_default());
        let given = settings.parameters.keys().cloned().zip(values).collect();
        rows.iter_mut().for_each(|row| row.truncate(sent.len()));
        let report = runner(Errand {
            path: settings.run.clone(),
            inherited: inherited.clone(),
            own_defaults: settings.own_defaults,
            given,
            rows: ResultRows { fields: sent.clone(), rows },
            stop: self.stop.clone(),
        })?;
        match report.status {
            Status::Cancelled => return Err(stopped()),
            Status::Done => {}
            Status::Failed if settings.ignore_failures => {}
            _ => return Err(report.problems.into()),
        }
        let result = report.yielded.handover.and_then(|handover| handover.rows).unwrap_or_default();
        let (found, count) = (result.rows.len() as i64, result.rows.len().max(1));
        let mut columns: Vec<ArrayRef> = vec![
            Arc::new(BooleanArray::from(vec![report.status == Status::Done; count])),
            Arc::new(Int64Array::from_value(report.elapsed_ms as i64, count)),
            Arc::new(Int64Array::from_iter_values(found.min(1)..=found)),
        ];
        for (name, conversion) in settings.fields.keys().zip(conversions) {
            let place = (found > 0).then(|| names::find(name, result.fields.keys().map(String::as_str), UNKNOWN_FIELD));
            let place = place.transpose().map_err(|problems| problems.at(&format!("fields/{name}")))?;
            let cells: StringArray = (0..count).map(|row| result.rows.get(row)?[place?].as_deref()).collect();
            columns.push(conversion.all(&(Arc::new(cells) as ArrayRef))?);
        }
        outlet.emit(&UInt32Array::from(vec![row; count]), columns).map(drop)
    }
}

impl Worker for Executing {
    /// A run that starts again, for a wider type, must not have run anything.
    fn waits_for_input(&self) -> bool {
        true
    }

    fn work(self: Arc<Self>, arguments: RecordBatch) -> Result<Work> {
        let (mut columns, by) = (text::columns(&arguments, self.executor.zone, Style::Plain)?, self.executor.by);
        let most = self.executor.settings.rows.unwrap_or(usize::from(by.is_none()));
        Ok(Box::new(move |outlet| {
            for index in 0..arguments.num_rows() {
                let row = Row::from_iter(columns.iter_mut().map(|column| column[index].take()));
                if self.group.lock().last().zip(by).is_some_and(|(last, by)| last[by] != row[by]) {
                    self.run_group(None, outlet)?;
                }
                self.group.lock().push(row);
                if self.group.lock().len() == most {
                    self.run_group((most == 1).then_some(index as u32), outlet)?;
                }
            }
            Ok(())
        }))
    }

    fn finish(&self, outlet: &mut dyn Outlet) -> Result<()> {
        self.run_group(None, outlet)
    }
}

/// For [`Context::run`]. A workflow's run has its own place in the history.
pub fn run(Errand { path, inherited, own_defaults, given, rows, stop }: Errand, cx: &Context) -> Result<Report> {
    let Linked { mut document, places, path, project, mentions } = Linked::read(&path, cx)?;
    mentions.check(given.keys())?;
    let mut all = document.inherited(&inherited, own_defaults);
    // The project's variables are left out, since its defaults go before them.
    all.retain(|name, value| project.variables.get(name) != Some(value));
    given.into_iter().for_each(|(name, value)| handover::set(&mut all, &name, value));
    for name in all.keys() {
        if !document.parameters().keys().any(|known| names::same(known, name)) {
            document.parameters_mut().insert(name.clone(), Default::default());
        }
    }
    let (received, now) = (Arc::new(rows), chrono::Utc::now());
    let cx = Context {
        project,
        given: all,
        document: path,
        mode: Mode::Plain,
        once: None,
        received,
        stop,
        now,
        ..cx.clone()
    };
    let mut report = match document.clone() {
        Document::Pipeline(pipeline) => Run::new(pipeline, cx.clone(), Options::default()).execute(),
        workflow => {
            let job = Job::new(workflow, Context { mode: Mode::Restart, ..cx.clone() }, Launch::default())?;
            let mut report = job.execute();
            report.yielded.handover = job.handover.lock().take();
            report
        }
    };
    let place = |problem: Problem| {
        let problem = document.locate(problem, &places);
        Problem { file: problem.file.clone().or(Some(cx.document.clone())), ..problem }
    };
    report.problems = report.problems.into_iter().map(place).collect();
    Ok(report)
}

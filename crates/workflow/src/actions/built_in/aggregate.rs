use chrono::{NaiveDateTime, TimeDelta};
use chrono_tz::Tz;
use samovar_databases::aggregate::{Aggregation, Database, DatabaseType, Output, Period, Write};
use samovar_engine::Context;
use samovar_model::codes::{MISSING_SETTING, NOT_A_TIME, OUT_OF_BOUNDS, UNKNOWN_STEP};
use samovar_model::parameters::{self, Parameters, SCHEDULE_TIME};
use samovar_model::project::Project;
use samovar_model::workflow::Workflow;
use samovar_model::{Problem, Problems, Result, names, settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::periods::{self, MAX_PERIODS, Window};
use super::{Built, required};
use crate::action::{self, Action, ActionCategory, ActionContext, Outcome};
use crate::codes;
use crate::cron::Cron;

const MOST_PERIODS_BACK: usize = 5;

/// Aggregates tables over windows of time into other tables, inside their database and in one transaction.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct AggregateQuery {
    /// The kind of database that the connection must lead to. If unset, any of these.
    database_type: Option<DatabaseType>,
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// The cron that periods are counted back over. If unset, that of the schedule that runs the workflow.
    #[schemars(extend("format" = "cron"))]
    cron: Option<String>,
    /// What is aggregated, in order.
    #[schemars(extend("format" = "aggregates"))]
    items: Vec<Item>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Item {
    /// If unset, the connection's own.
    #[schemars(extend("format" = "database-schema"))]
    source_schema: Option<String>,
    /// The table that is aggregated.
    #[schemars(extend("format" = "database-table"))]
    source_table: String,
    /// If unset, the connection's own.
    #[schemars(extend("format" = "database-schema"))]
    target_schema: Option<String>,
    /// The table that gets the results.
    #[schemars(extend("format" = "database-table"))]
    target_table: String,
    /// Which rows count.
    window: Window,
    /// The source's date or time column that the window is on.
    #[schemars(extend("format" = "database-column", "x-table" = "source-table"))]
    time_field: Option<String>,
    /// The source's columns that the rows of a group share. With none, all rows are one group.
    #[serde(default)]
    #[schemars(extend("items" = { "type": "string", "format": "database-column", "x-table": "source-table" }))]
    group_fields: Vec<String>,
    /// From 1 to 5: how many of the cron's last firing days, or of the last calendar months or years, are aggregated.
    #[serde(default = "one")]
    periods: usize,
    /// Aggregates the periods of a range of time instead.
    backfill: Option<Backfill>,
    /// How the results are written.
    #[serde(default)]
    #[schemars(extend("default" = "insert"))]
    write: Write,
    /// What fills each of the target's columns. One that is not listed is left alone.
    columns: Vec<Output>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Backfill {
    /// Each day of the range that it fires on ends a window. Calendar months and years need none.
    #[schemars(extend("format" = "cron"))]
    cron: Option<String>,
    /// As `2022-01-01 00:00:00`.
    from: String,
    /// Likewise.
    to: String,
}

fn one() -> usize {
    1
}

/// What an item would do.
#[derive(Serialize, JsonSchema)]
pub struct ItemPlan {
    /// The day of the run, as `2022-03-29`.
    pub today: String,
    /// The first day of each period and the day after its last, the oldest first. None for the whole table.
    pub periods: Vec<[String; 2]>,
    pub statements: Vec<String>,
    pub problems: Vec<Problem>,
}

fn time(text: &str) -> Result<NaiveDateTime> {
    Ok(parameters::as_date(text.trim()).ok_or_else(|| Problem::new(NOT_A_TIME).value(text))?.0)
}

fn on_the_clock(cron: &str) -> Result<Cron> {
    Cron::new(cron, Tz::UTC)
}

impl Backfill {
    fn periods(&self, window: Window) -> Result<Vec<Period>> {
        let [from, to] =
            [(&self.from, "from"), (&self.to, "to")].map(|(text, at)| time(text).map_err(|problems| problems.at(at)));
        let (from, to) = (from?, to?);
        let mut periods: Vec<_> = if window.is_rolling() {
            let cron = on_the_clock(required(&self.cron, "cron")?)?;
            periods::firing_days(&cron, from, to).filter_map(|day| window.on(day)).take(MAX_PERIODS + 1).collect()
        } else {
            // A range that ends as a month begins has nothing of that month.
            let last = if to > from { to - TimeDelta::seconds(1) } else { to };
            window
                .back_from(last.date())
                .take_while(|period| period.end > from.date() && from <= to)
                .take(MAX_PERIODS + 1)
                .collect()
        };
        periods.sort_by_key(|period| period.start);
        match periods.len() {
            1..=MAX_PERIODS => Ok(periods),
            count => Err(Problem::new(if count == 0 { codes::NO_PERIOD } else { codes::TOO_MANY_PERIODS })
                .arg("limit", MAX_PERIODS)
                .at("to")
                .into()),
        }
    }
}

impl Item {
    /// The oldest first. `cron` is asked only if it is needed.
    fn periods(&self, now: NaiveDateTime, cron: impl FnOnce() -> Result<Cron>) -> Result<Vec<Period>> {
        let window = self.window;
        if !(1..=MOST_PERIODS_BACK).contains(&self.periods) {
            return Err(Problem::new(OUT_OF_BOUNDS)
                .arg("least", 1)
                .arg("most", MOST_PERIODS_BACK)
                .at("periods")
                .into());
        } else if window == Window::WholeTable {
            return Ok(Vec::new());
        }
        required(&self.time_field, "time-field")?;
        let mut periods: Vec<_> = match &self.backfill {
            Some(backfill) => return backfill.periods(window).map_err(|problems| within("backfill", problems)),
            None if window.is_rolling() && self.periods > 1 => periods::last_firing_days(&cron()?, now, self.periods)
                .into_iter()
                .filter_map(|day| window.on(day))
                .collect(),
            None => window.back_from(now.date()).take(self.periods).collect(),
        };
        periods.sort_by_key(|period| period.start);
        if periods.is_empty() { Err(Problem::new(codes::NO_PERIOD).at("periods").into()) } else { Ok(periods) }
    }

    fn aggregation<'a>(&'a self, periods: &'a [Period]) -> Aggregation<'a> {
        let named = |schema: &Option<String>, table: &str| {
            schema.as_ref().map_or(table.to_owned(), |schema| format!("{schema}.{table}"))
        };
        Aggregation {
            source: named(&self.source_schema, &self.source_table),
            target: named(&self.target_schema, &self.target_table),
            time: self.time_field.as_deref(),
            groups: &self.group_fields,
            outputs: &self.columns,
            write: self.write,
            window: self.window.name(),
            periods,
        }
    }
}

fn within(setting: &str, problems: Problems) -> Problems {
    problems.map(|problem| {
        let at = problem.at.as_ref().map_or(setting.to_owned(), |at| format!("{setting}/{at}"));
        problem.at(at)
    })
}

impl AggregateQuery {
    /// Of several schedules of the `document`, the one that fires `now` counts.
    fn cron(&self, now: NaiveDateTime, document: &str, project: &Project) -> Result<Cron> {
        let own = project.schedules.values().filter(|schedule| schedule.run.trim_start_matches("./") == document);
        let mut texts =
            self.cron.as_ref().map_or_else(|| own.map(|schedule| &schedule.cron).collect(), |cron| vec![cron]);
        texts.sort();
        texts.dedup();
        let mut crons = texts.into_iter().map(|text| on_the_clock(text)).collect::<Result<Vec<_>>>()?;
        if crons.len() > 1 {
            crons.retain(|cron| periods::firing_days(cron, now, now).next().is_some());
        }
        Ok(crons
            .pop()
            .filter(|_| crons.is_empty())
            .ok_or_else(|| Problem::new(codes::NO_CRON_FOR_PERIODS).at("periods"))?)
    }

    fn plans(&self, document: &str, project: &Project, parameters: &Parameters) -> Result<Vec<ItemPlan>> {
        let now = time(&parameters.get(SCHEDULE_TIME)?)?;
        let mut database = Database::open(&self.connection, self.database_type, project, parameters);
        let plan = |(index, item): (usize, &Item)| {
            let mut problems = Problems::default();
            let at = |problems| within(&format!("items/{index}"), problems);
            let periods = problems.keep(item.periods(now, || self.cron(now, document, project)).map_err(at));
            let statements = periods.as_ref().and_then(|periods| {
                let database = problems.keep(database.as_mut().map_err(|problems| problems.clone()))?;
                problems.keep(database.statements(&item.aggregation(periods)).map_err(at))
            });
            let days = |period: Period| [period.start.to_string(), period.end.to_string()];
            ItemPlan {
                today: now.date().to_string(),
                periods: periods.into_iter().flatten().map(days).collect(),
                statements: statements.unwrap_or_default(),
                problems: problems.problems,
            }
        };
        Ok(self.items.iter().enumerate().map(plan).collect())
    }
}

/// What each item of the workflow's action `name` would do now. It changes nothing.
pub fn plan(workflow: &Workflow, name: &str, cx: &Context) -> Result<Vec<ItemPlan>> {
    let entry =
        &workflow.actions[names::find(name, workflow.actions.iter().map(|action| action.name.as_str()), UNKNOWN_STEP)?];
    let text = serde_json::to_string(workflow).unwrap_or_default();
    let parameters =
        Parameters::declared(&workflow.parameters, &text, &cx.project, &cx.given, cx.now, &mut Problems::default());
    let query: AggregateQuery =
        settings::read(action::part(&entry.settings, false), &settings::schema::<AggregateQuery>(), Some(&parameters))?;
    query.plans(&cx.document, &cx.project, &parameters)
}

impl Action for AggregateQuery {
    const TYPE: &str = "SQL_AGGREGATE_QUERY";
    const TITLE: &str = "Windowed aggregates";
    const CATEGORY: ActionCategory = ActionCategory::BuiltIn;
    const ALIASES: &[&str] = &["SQL_AGGREGATE_QUERY", "聚合统计分析"];

    /// The tables are not looked at, since an earlier action may make them.
    fn check(&self, project: &Project, parameters: &Parameters) -> Result<()> {
        let mut problems = Problems::default();
        problems.keep(project.refuse_read_only(&self.connection).map_err(|problems| problems.at("connection")));
        problems.keep(self.cron.as_deref().map(on_the_clock).transpose());
        if self.items.is_empty() {
            problems.add(Problem::new(MISSING_SETTING).arg("name", "items").at("items"));
        }
        let now = time(&parameters.get(SCHEDULE_TIME)?)?;
        for (index, item) in self.items.iter().enumerate() {
            let checked =
                item.periods(now, || on_the_clock("@daily")).and_then(|periods| item.aggregation(&periods).check());
            problems.keep(checked.map_err(|problems| within(&format!("items/{index}"), problems)));
        }
        problems.or(())
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let plans = self.plans(&cx.scope.run.cx.document, cx.project(), &cx.parameters)?;
        let mut problems = Vec::from_iter(plans.iter().flat_map(|plan| plan.problems.clone()));
        problems.dedup();
        Problems::from(problems).or(())?;
        let sql = Vec::from_iter(plans.into_iter().flat_map(|plan| plan.statements)).join(";\n");
        let steps = vec![json!({ "type": "execute-sql", "connection": self.connection, "sql": sql })];
        Built { steps, settings: &[("connection", "connection"), ("sql", "items")], ..Built::default() }.run(cx)
    }
}

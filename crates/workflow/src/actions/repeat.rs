use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_engine::links::Linked;
use samovar_model::document::{Document, LINK};
use samovar_model::handover;
use samovar_model::parameters::{Parameters, is_referred_to};
use samovar_model::project::Project;
use samovar_model::time_spans::{MAX_SPANS, TimeSpans};
use samovar_model::{Problem, Problems, Result, names, secrets};
use samovar_step::codes::stopped;
use schemars::JsonSchema;
use serde::Deserialize;

use super::conditions::{self, Test};
use super::files;
use crate::action::{Action, ActionCategory, ActionContext, Outcome, Role};
use crate::child::{self, Child, Template};
use crate::codes;
use crate::ledger::{Entry, State};
use crate::perform::{self, Performed, Rerun};

const MAX_PARALLEL: usize = 64;

/// How many failed iterations the loop's own failure spells out.
const REPORTED: usize = 3;

type Values = BTreeMap<String, String>;

/// Runs a document again and again, with other values each time. Its ledger lets a resume repeat no iteration and skip none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(extend("x-initial" = { "each": { "time-span": { "step": "1 month" } } }))]
pub struct Loop {
    /// What it goes through: one of these. Each iteration also has its number, from 1, as `${index}`.
    each: Each,
    /// The pipeline or workflow that an iteration runs.
    #[schemars(extend("format" = "document"))]
    run: String,
    /// Values for its parameters, which may use the iteration's. It also gets those as they are, where it uses their names.
    #[serde(default)]
    parameters: IndexMap<String, Template>,
    /// Lets its parameters' defaults go before this workflow's variables of the same names.
    #[serde(default)]
    own_defaults: bool,
    /// How many iterations run at a time. With 1, each sees the variables that those before have set.
    #[serde(default = "one")]
    parallel: usize,
    /// What follows a failed iteration. Either way the loop then fails.
    #[serde(default)]
    #[schemars(extend("default" = "stop"))]
    on_failure: OnFailure,
}

fn one() -> usize {
    1
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(extend("maxProperties" = 1))]
struct Each {
    /// Spans of time, each as `${start}` and the exclusive `${end}`.
    time_span: Option<TimeSpans>,
    /// The result rows of the action before, with each field as a variable.
    #[serde(default)]
    result_row: bool,
    /// The files that match this pattern, in order, each as `${file}` and `${file_name}`.
    file: Option<String>,
    /// The tables of a database that match a pattern, each as `${table}`, which has its schema if the pattern has one, and as `${table_name}`, which never has.
    table: Option<Tables>,
    /// A condition on variables, which is asked before each iteration.
    r#while: Option<Test>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Tables {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection", "x-hive" = true))]
    connection: String,
    /// Such as `orders_*` or `sales.*`, in any case of letters.
    pattern: String,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum OnFailure {
    /// No further iteration starts.
    #[default]
    Stop,
    /// The others run.
    Continue,
}

fn values<const N: usize>(pairs: [(&str, String); N]) -> Values {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

impl Each {
    fn verify(&self) -> Result<()> {
        let given = [
            self.time_span.is_some(),
            self.result_row,
            self.file.is_some(),
            self.table.is_some(),
            self.r#while.is_some(),
        ];
        let is_one = given.iter().filter(|is_given| **is_given).count() == 1;
        if is_one {
            Ok(())
        } else {
            Err(Problem::new(codes::ONE_OF).arg("known", "time-span, result-row, file, table, while").at("each").into())
        }
    }

    fn spans(spans: &TimeSpans, project: &Project) -> Result<Vec<Values>> {
        let placed =
            |problem: Problem| Problem { at: problem.at.as_ref().map(|at| format!("each/time-span/{at}")), ..problem };
        let boundaries = spans.boundaries(project.zone).map_err(|problems| problems.map(placed))?;
        Ok(boundaries.spans().map(|[start, end]| values([("start", start), ("end", end)])).collect())
    }

    fn list(&self, cx: &ActionContext) -> Result<Vec<Values>> {
        let all: Vec<_> = if let Some(spans) = &self.time_span {
            Self::spans(spans, cx.project())?
        } else if let Some(pattern) = &self.file {
            let found = files::matching(pattern, cx.project()).map_err(|problems| problems.at("each/file"))?;
            let files = found.into_iter().filter(|entry| !entry.stat.is_folder).map(|entry| entry.place);
            files.map(|file| values([("file", file.shown(cx.project())), ("file_name", file.name())])).collect()
        } else if let Some(Tables { connection, pattern }) = &self.table {
            let wanted = glob::Pattern::new(&pattern.to_lowercase()).map_err(|cause| {
                Problem::because(samovar_storage::codes::BAD_GLOB, cause.msg).at("each/table/pattern")
            })?;
            let tables = crate::tables(connection, cx.project(), &cx.parameters)
                .map_err(|problems| problems.at("each/table"))?;
            let spelled = |table: &samovar_databases::browse::TableName| {
                if pattern.contains('.') { format!("{}.{}", table.schema, table.name) } else { table.reference.clone() }
            };
            let is_wanted = |name: &str| {
                let is_spelled_alike = name.contains('.') == pattern.contains('.');
                is_spelled_alike && wanted.matches(&name.to_lowercase()) && !name.ends_with("samovar_commits")
            };
            let found = tables.iter().map(|table| (spelled(table), &table.name)).filter(|(full, _)| is_wanted(full));
            found.map(|(full, bare)| values([("table", full), ("table_name", bare.clone())])).collect()
        } else {
            let row = |cells: &Vec<Option<String>>| {
                cx.received
                    .fields
                    .keys()
                    .cloned()
                    .zip(cells.iter().map(|cell| cell.clone().unwrap_or_default()))
                    .collect()
            };
            cx.received.rows.iter().map(row).collect()
        };
        if all.len() > MAX_SPANS {
            Err(Problem::new(codes::TOO_MANY_ITERATIONS).arg("limit", MAX_SPANS).at("each").into())
        } else {
            Ok(all)
        }
    }
}

impl Action for Loop {
    const TYPE: &str = "loop";
    const TITLE: &str = "Loop";
    const CATEGORY: ActionCategory = ActionCategory::Run;
    const ALIASES: &[&str] = &["for each", "backfill", "execute for every input row", "循环", "分批"];
    const ROLE: Role = Role::Sets;

    fn check(&self, project: &Project, parameters: &Parameters) -> Result<()> {
        self.each.verify()?;
        let first = self
            .each
            .time_span
            .as_ref()
            .map(|spans| Each::spans(spans, project))
            .transpose()?
            .and_then(|all| all.into_iter().next());
        // Other iterations' values are unknown until it runs.
        first.map_or(Ok(()), |mut first| {
            first.insert("index".to_owned(), "1".to_owned());
            child::values(&self.parameters, &parameters.with(&first)).map(drop)
        })
    }

    fn check_link(&self, cx: &samovar_engine::Context) -> Result<()> {
        let linked = Child::read(&self.run, cx)?.linked;
        linked.mentions.check(self.parameters.keys())?;
        self.refuse_to_repeat_defaults(&linked)
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        self.each.verify()?;
        let child = Child { own_defaults: self.own_defaults, ..Child::read(&self.run, cx.scope.cx)? };
        let looping = Looping { settings: self, child, cx, tally: Mutex::default() };
        let count = match &self.each.r#while {
            Some(test) => looping.as_long_as(test)?,
            None => looping.through(&self.iterations(cx)?),
        };
        let Tally { outcome, done, failed, mut problems } = looping.tally.into_inner();
        if done == count {
            return Ok(outcome);
        }
        problems.add(
            Problem::new(codes::LOOP_UNFINISHED)
                .arg("done", done)
                .arg("count", count)
                .arg("failed", failed)
                .step(&cx.entry.action),
        );
        Err(if cx.stop.is_cancelled() { stopped() } else { problems })
    }
}

impl Loop {
    /// A pipeline that gets none of the iteration's values would load the same rows again and again.
    fn refuse_to_repeat_defaults(&self, Linked { document, mentions, .. }: &Linked) -> Result<()> {
        let own = match &self.each {
            Each { time_span: Some(_), .. } => ["start", "end", "index"],
            Each { file: Some(_), .. } => ["file", "file_name", "index"],
            Each { table: Some(_), .. } => ["table", "table_name", "index"],
            _ => return Ok(()),
        };
        let is_passed =
            |name: &str| self.parameters.values().any(|value| is_referred_to(name, &value.0.to_lowercase()));
        // What it calls in turn may use them.
        let calls = document.entries().into_iter().any(|(_, _, settings)| settings.contains_key(LINK));
        let is_pipeline = matches!(document, Document::Pipeline(_));
        let is_used = own.iter().any(|name| mentions.has(name) || is_passed(name));
        if is_used || calls || !is_pipeline || document.parameters().is_empty() {
            return Ok(());
        }
        let problem = Problem::new(codes::ITERATIONS_ALIKE).arg("name", own[0]).at("parameters");
        Err(problem.arg("known", names::list(document.parameters().keys().map(String::as_str))).into())
    }

    /// Those that the ledger lists, whatever the files or tables are by now; or else new ones, which it then lists.
    fn iterations(&self, cx: &ActionContext) -> Result<Vec<Values>> {
        let ledger = &cx.scope.run.ledger;
        let listed: Vec<_> = (1..).map_while(|number| ledger.earlier(&cx.entry.iteration(number).key)).collect();
        let is_whole = listed.first().is_some_and(|first| first.of == Some(listed.len() as u64));
        let listed: Vec<_> = listed.into_iter().map(|entry| entry.parameters).filter(|_| is_whole).collect();
        if is_whole && !listed.iter().flat_map(Values::values).any(|value| value.contains(secrets::MASK)) {
            return Ok(listed);
        }
        let all = self.each.list(cx)?;
        if is_whole {
            return if all.iter().map(secrets::masked_values).eq(listed) {
                Ok(all)
            } else {
                Err(Problem::new(codes::LIST_CHANGED).into())
            };
        }
        for (start, some) in (1..).step_by(1000).zip(all.chunks(1000)) {
            ledger.write(
                &(start..)
                    .zip(some)
                    .map(|(number, values)| entry(cx, number, values, Some(all.len())))
                    .collect::<Vec<_>>(),
            )?;
        }
        // A commit is known by its iteration's number, so the list must outlast whatever the commit outlasts.
        ledger.sync().map(|()| all)
    }
}

fn entry(cx: &ActionContext, number: u64, values: &Values, count: Option<usize>) -> Entry {
    Entry {
        parameters: secrets::masked_values(values),
        of: count.map(|count| count as u64),
        ..cx.entry.iteration(number)
    }
}

#[derive(Default)]
struct Tally {
    outcome: Outcome,
    done: usize,
    failed: usize,
    problems: Problems,
}

struct Looping<'a> {
    settings: &'a Loop,
    child: Child,
    cx: &'a ActionContext<'a>,
    tally: Mutex<Tally>,
}

impl<'a> Looping<'a> {
    fn goes_on(&self) -> bool {
        let stops = self.settings.on_failure == OnFailure::Stop && self.cx.scope.run.rerun == Rerun::Rest;
        !(self.cx.stop.is_cancelled() || (stops && self.tally.lock().failed > 0))
    }

    fn through(&self, all: &[Values]) -> usize {
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some((index, values)) = self
                .goes_on()
                .then(|| next.fetch_add(1, Ordering::Relaxed))
                .and_then(|index| Some((index, all.get(index)?)))
            {
                self.iterate(entry(self.cx, index as u64 + 1, values, Some(all.len())), values);
            }
        };
        std::thread::scope(|threads| {
            (1..self.settings.parallel.min(MAX_PARALLEL).min(all.len())).for_each(|_| _ = threads.spawn(work));
            work();
        });
        all.len()
    }

    /// A failure ends it, since the condition would then never change.
    fn as_long_as(&self, test: &Test) -> Result<usize> {
        let (limit, mut count) = (self.cx.scope.workflow.rounds(), 0);
        while self.tally.lock().done == count {
            let next = entry(self.cx, count as u64 + 1, &Values::new(), None);
            let has_begun = self.cx.scope.run.ledger.earlier(&next.key).is_some();
            if !has_begun
                && !conditions::holds(test, &self.context(next.clone(), &Values::new()))
                    .map_err(|problems| problems.at("each/while"))?
            {
                break;
            }
            if count as u64 >= limit {
                return Err(Problem::new(codes::TOO_MANY_ROUNDS).arg("limit", limit).into());
            }
            self.iterate(next, &Values::new());
            count += 1;
        }
        Ok(count)
    }

    fn is_in_order(&self) -> bool {
        self.settings.parallel <= 1 || self.settings.each.r#while.is_some()
    }

    fn context(&self, entry: Entry, values: &Values) -> ActionContext<'a> {
        let (mut variables, index) =
            (self.cx.variables.clone(), self::values([("index", entry.iteration.unwrap_or(0).to_string())]));
        let set = if self.is_in_order() { self.tally.lock().outcome.handover.variables.clone() } else { Values::new() };
        set.iter()
            .chain(&index)
            .chain(values)
            .for_each(|(name, value)| handover::set(&mut variables, name, value.clone()));
        // An iteration for a row gets just that row.
        let row = entry
            .iteration
            .filter(|_| self.settings.each.result_row)
            .and_then(|number| self.cx.received.rows.get(number as usize - 1));
        let received = row.map_or(self.cx.received.clone(), |row| {
            handover::ResultRows { fields: self.cx.received.fields.clone(), rows: vec![row.clone()] }.into()
        });
        ActionContext {
            parameters: self.cx.parameters.with(&variables),
            entry,
            variables,
            received,
            stop: self.cx.stop.clone(),
            ..*self.cx
        }
    }

    fn iterate(&self, entry: Entry, values: &Values) {
        let (run, number) = (self.cx.scope.run, entry.iteration.unwrap_or(0));
        let earlier = run.ledger.earlier(&entry.key).map(|earlier| earlier.state).filter(|state| *state != State::Done);
        let is_left_out = earlier.is_some_and(|state| match &run.rerun {
            Rerun::Failed => self.cx.scope.depth == 0 && state != State::Failed,
            Rerun::One(key) => {
                *key != self.cx.entry.key
                    && run.rerun.leads_into(&self.cx.entry.key)
                    && !run.rerun.leads_into(&entry.key)
            }
            Rerun::Rest => false,
        });
        if is_left_out {
            self.tally.lock().failed += usize::from(earlier == Some(State::Failed));
            return;
        }
        let shown =
            entry.parameters.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ");
        let performed = perform::recorded(false, self.context(entry, values), |cx| {
            self.child.run(child::values(&self.settings.parameters, &cx.parameters)?, cx)
        });
        let Tally { outcome: total, done, failed, problems: all } = &mut *self.tally.lock();
        match performed {
            Ok(Performed { outcome, .. }) => {
                (total.rows, total.bad_rows, total.commits) =
                    (total.rows + outcome.rows, total.bad_rows + outcome.bad_rows, total.commits + outcome.commits);
                let set = outcome.handover.variables.into_iter().filter(|_| self.is_in_order());
                set.for_each(|(name, value)| handover::set(&mut total.handover.variables, &name, value));
                *done += 1;
            }
            Err(problems) if perform::is_stop(&problems) => {}
            Err(problems) => {
                *failed += 1;
                if *failed <= REPORTED {
                    all.add(
                        Problem::new(codes::ITERATION_FAILED)
                            .arg("number", number)
                            .arg("values", shown)
                            .step(&self.cx.entry.action),
                    );
                    all.add(problems.into_iter().filter(Problem::is_error).take(REPORTED).collect::<Vec<_>>());
                }
            }
        }
    }
}

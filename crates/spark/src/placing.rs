//! Which steps run on the cluster, and the plans that the engine runs in their place.
//!
//! A step runs there if it can. Local rows reach the cluster as a staged file, which is whole only at their end, so what
//! follows a staged file never feeds this machine again: a local step that waits for it could be holding its rows up.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::logical_expr::{EmptyRelation, LogicalPlan};
use indexmap::IndexMap;
use samovar_engine::{Checked, Cluster, Placement, Planned, Wanted};
use samovar_model::graph::{ERRORS, MAIN, Port};
use samovar_model::{Problem, Result};
use samovar_step::codes::planning;
use samovar_step::plan::Hop;
use samovar_step::spark::{self, Remote, Spark, Statement};
use samovar_step::{Plan, Rows};
use samovar_storage::Place;

use crate::ends::{self, Fetcher, Made, Output, Stager};
use crate::sql::{self, Order, Query, View};
use crate::work::{Recipe, Work};
use crate::{Server, codes};

/// More rows that are at hand are staged, and not written into the SQL.
const MOST_VALUES: usize = 10_000;

fn port(step: usize, name: &str) -> Port {
    Port { step, name: name.to_owned() }
}

/// The query of each of a step's ports. An output's `main` is what it writes.
fn queries(planned: &Planned, inputs: &[View]) -> Result<Vec<(&'static str, Query)>> {
    let names = &sql::columns_of(&planned.ports[MAIN]);
    let given = |sql: String, order| Query { sql, order, needs_lost_order: false };
    let main = match (&planned.plan, &planned.remote) {
        (_, Some(Err(problems))) => return Err(problems.clone()),
        (_, Some(Ok(Remote::Reading(reading)))) => {
            given(format!("SELECT * FROM (\n{}\n) t({})", reading.query, names.join(", ")), Order::Lost)
        }
        (_, Some(Ok(Remote::Writing { rows, .. }))) => sql::query(
            &rows.0,
            inputs,
            &Vec::from_iter((0..rows.schema().fields().len()).map(|index| format!("c{index}"))),
        )?,
        (Plan::Source(source), _)
            if let Some(rows) = source.at_hand().filter(|rows| rows.num_rows() * rows.num_columns() <= MOST_VALUES) =>
        {
            given(sql::values(rows)?, Order::Kept)
        }
        (Plan::Rows(rows), _) => sql::query(&rows.0, inputs, names)?,
        (Plan::Split { input, condition, rest }, _) => {
            let side =
                |condition| sql::query(&Rows::build(input.clone().builder().filter(condition))?.0, inputs, names);
            return Ok(vec![(MAIN, side(condition.clone())?), (*rest, side(condition.clone().is_not_true())?)]);
        }
        _ => return Err(Problem::new(codes::ONLY_LOCAL).into()),
    };
    Ok(vec![(MAIN, main)])
}

struct Placing<'a> {
    checked: &'a Checked,
    wanted: &'a Wanted,
    /// The steps that read each port.
    readers: HashMap<Port, Vec<usize>>,
    /// For each step that stays on this machine, why.
    local: HashMap<usize, Problem>,
}

impl<'a> Placing<'a> {
    fn new(checked: &'a Checked, wanted: &'a Wanted) -> Self {
        let mut this = Self { checked, wanted, readers: HashMap::new(), local: HashMap::new() };
        for (step, planned) in this.steps() {
            planned.inputs.iter().for_each(|input| this.readers.entry(input.clone()).or_default().push(step));
        }
        for (step, planned) in this.steps() {
            let is_tracked = matches!(&planned.plan, Plan::Source(source) if source.tracked().is_some())
                || planned
                    .inputs
                    .iter()
                    .any(|input| this.local.get(&input.step).is_some_and(|why| why.code == codes::LOCAL_FOR_PROGRESS));
            let has_error_hop = checked
                .graph
                .inputs
                .iter()
                .flatten()
                .flatten()
                .chain(this.shown())
                .any(|input| *input == port(step, ERRORS));
            let inputs = vec![View { name: String::new(), order: Order::Kept }; planned.inputs.len()];
            let reason = match queries(planned, &inputs) {
                _ if is_tracked => Problem::new(codes::LOCAL_FOR_PROGRESS),
                Err(problems) => problems.into_first(),
                _ if has_error_hop => Problem::new(codes::LOCAL_FOR_ERRORS),
                _ if matches!(planned.plan, Plan::Sink { .. }) && *wanted != Wanted::Run => {
                    Problem::new(codes::NOTHING_WRITTEN_THERE)
                }
                _ => continue,
            };
            this.local.insert(step, reason);
        }
        while let Some((step, reason)) = this.next_to_stay() {
            this.local.insert(step, reason);
        }
        this
    }

    /// Each after those that feed it.
    fn steps(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Planned)> + use<'a> {
        let checked = self.checked;
        checked.graph.order.iter().filter_map(|step| Some((*step, checked.steps[*step].as_ref()?)))
    }

    fn shown(&self) -> Option<&'a Port> {
        if let Wanted::Preview(port, _) = self.wanted { Some(port) } else { None }
    }

    fn readers_of(&self, step: usize, planned: &Planned, are_local: bool) -> Vec<(&'static str, usize)> {
        let of_port = |name: &&'static str| {
            Vec::from_iter(self.readers.get(&port(step, name)).into_iter().flatten().map(|reader| (*name, *reader)))
        };
        planned
            .ports
            .keys()
            .flat_map(of_port)
            .filter(|(_, reader)| self.local.contains_key(reader) == are_local)
            .collect()
    }

    /// A step whose rows this machine needs, and which the cluster cannot give or would gain nothing by giving.
    fn next_to_stay(&self) -> Option<(usize, Problem)> {
        let (mut follows_staged, mut combines) =
            (vec![false; self.checked.steps.len()], vec![false; self.checked.steps.len()]);
        let remote = || self.steps().filter(|(step, _)| !self.local.contains_key(step));
        for (step, planned) in remote() {
            follows_staged[step] =
                planned.inputs.iter().any(|input| self.local.contains_key(&input.step) || follows_staged[input.step]);
            combines[step] = matches!(&planned.plan, Plan::Rows(rows) if !samovar_engine::is_rowwise(&rows.0))
                || planned.inputs.iter().any(|input| combines[input.step]);
        }
        remote().rev().find_map(|(step, planned)| {
            let (readers, shown) =
                (self.readers_of(step, planned, true), self.shown().filter(|shown| shown.step == step));
            let is_end = !matches!(planned.plan, Plan::Sink { .. }) && self.readers_of(step, planned, false).is_empty();
            let is_other_port =
                readers.iter().any(|(name, _)| *name != MAIN) || shown.is_some_and(|shown| shown.name != MAIN);
            let is_idle = is_end && !combines[step] && shown.is_none();
            let is_fetched = is_end || !readers.is_empty();
            let reason = || {
                Problem::new(codes::LOCAL_FOR_READER)
                    .arg("name", &self.checked.names[readers.first().map_or(step, |(_, reader)| *reader)])
            };
            match ends::fetched(&planned.ports[MAIN]) {
                _ if is_fetched && (follows_staged[step] || is_other_port || is_idle) => Some((step, reason())),
                Err(problems) if is_fetched => Some((step, problems.into_first())),
                _ => None,
            }
        })
    }
}

/// The views of a run, as they are put together.
#[derive(Default)]
struct Views {
    recipes: Vec<Recipe>,
    of_ports: HashMap<Port, (usize, View)>,
    /// The local ports among those.
    staged: Vec<Port>,
}

impl Views {
    fn name(&self, step: &str) -> String {
        let word = sql::column_names([step.to_owned()].iter()).concat();
        spark::name(&format!("{word}_{}", self.recipes.len() + 1))
    }

    fn add(&mut self, port: Port, view: View, recipe: Recipe) {
        self.of_ports.insert(port, (self.recipes.len(), view));
        self.recipes.push(recipe);
    }

    /// Gives the step's SQL, and what is amiss with the order of its rows.
    fn add_step(
        &mut self,
        step: usize,
        planned: &Planned,
        placing: &Placing,
    ) -> Result<(Vec<String>, Option<Problem>)> {
        let names = &placing.checked.names;
        for input in &planned.inputs {
            if !self.of_ports.contains_key(input) {
                let view = View { name: self.name(&names[input.step]), order: Order::Kept };
                self.add(input.clone(), view, Recipe { step: names[input.step].clone(), ..Recipe::default() });
                self.staged.push(input.clone());
            }
        }
        let (needs, inputs): (Vec<_>, Vec<_>) = planned.inputs.iter().map(|input| self.of_ports[input].clone()).unzip();
        let (mut shown, mut problem) = (Vec::new(), None);
        for (name, Query { sql, order, needs_lost_order }) in queries(planned, &inputs)? {
            let readers = placing.readers.get(&port(step, name)).map_or([].as_slice(), Vec::as_slice);
            if name != MAIN && readers.is_empty() {
                continue;
            }
            let (view, mut statements) = (View { name: self.name(&names[step]), order }, Vec::<Statement>::new());
            if let Some(Ok(Remote::Reading(reading))) = &planned.remote {
                statements.clone_from(&reading.before);
            }
            statements.push(format!("CREATE TEMPORARY VIEW {} AS\n{sql}", view.name).into());
            let (here, there): (Vec<usize>, Vec<usize>) =
                readers.iter().partition(|reader| placing.local.contains_key(reader));
            // A filter whose two ports are read reads its input twice.
            let reads = |reader: &usize| {
                if placing.readers.contains_key(&port(*reader, "rest"))
                    && placing.readers.contains_key(&port(*reader, MAIN))
                {
                    2
                } else {
                    1
                }
            };
            if there.iter().map(reads).sum::<usize>() + here.len().min(1) > 1 {
                statements.push(format!("CACHE TABLE {}", view.name).into());
            }
            shown.extend(statements.iter().map(|statement| statement.shown.clone()));
            if let Some(Ok(Remote::Writing { sink, .. })) = &planned.remote {
                shown.extend(sink.shown(&view.name));
            }
            let is_file = matches!(&planned.plan, Plan::Sink { sink, .. } if sink.table().is_none());
            if needs_lost_order {
                problem = Some(Problem::new(codes::ORDER_IS_LOST));
            } else if order == Order::Lost && (is_file || !here.is_empty()) {
                problem = Some(Problem::new(codes::ORDER_WILL_DIFFER).warning());
            }
            self.add(
                port(step, name),
                view,
                Recipe { step: names[step].clone(), needs: needs.clone(), statements: Some(statements) },
            );
        }
        Ok((shown, problem))
    }
}

fn planned(plan: Plan, inputs: Vec<Port>, schema: &SchemaRef) -> Planned {
    let (as_text, proposals, slots) = Default::default();
    Planned { plan, inputs, as_text, proposals, slots, ports: IndexMap::from([(MAIN, schema.clone())]), remote: None }
}

impl Server {
    fn staging(&self) -> Result<Place> {
        let of_database = || self.cluster.metastore()?.database_location(&self.cluster.database());
        let folder = self.controls.staging.clone().map_or_else(of_database, |folder| Ok(Some(folder)))?;
        let place = folder.map(|folder| self.cluster.place(&folder, &self.project)).transpose()?;
        let place =
            place.filter(|place| place.local().is_none()).ok_or_else(|| Problem::new(codes::NO_STAGING_FOLDER))?;
        place.refuse_read_only(&self.project).map(|()| place)
    }

    /// Puts the ends of the cluster's work in the place of its steps.
    fn rewrite(self: Arc<Self>, checked: &mut Checked, views: Views, fetched: &[usize], wanted: &Wanted) -> Result<()> {
        let Views { recipes, of_ports, staged } = views;
        let work = Arc::new(Work::new(self.clone(), recipes));
        let made = |port: &Port| {
            of_ports.get(port).map(|(view, View { name, .. })| Made {
                work: work.clone(),
                view: *view,
                name: name.clone(),
            })
        };
        let folder = (!staged.is_empty())
            .then(|| self.staging())
            .transpose()
            .map_err(|problems| problems.at("spark/staging"))?;
        for (input, folder) in staged.iter().zip(folder.iter().cycle()) {
            let schema =
                checked.steps[input.step].as_ref().and_then(|step| step.ports.get(input.name.as_str())).cloned();
            let (schema, made) =
                schema.zip(made(input)).ok_or_else(|| Problem::internal("a staged port is unknown"))?;
            let rows = Rows::scan(0, &Hop { name: String::new(), schema: schema.clone() }, false)?;
            let names = sql::column_names(schema.fields().iter().map(|field| field.name()));
            let renamed = names
                .iter()
                .zip(schema.fields())
                .map(|(name, field)| Field::new(name, field.data_type().clone(), true));
            let schema = Arc::new(Schema::new(Vec::from_iter(renamed)));
            let rows = rows
                .clone()
                .project(names.into_iter().zip(rows.columns().into_iter().map(|(_, column)| column)).collect())?;
            let sink = Arc::new(Stager { made, schema: schema.clone(), folder: folder.clone() });
            let name = format!("{}/staged_{}", checked.names[input.step], input.name);
            checked
                .add(name, planned(Plan::Sink { rows, clustered_by: Vec::new(), sink }, vec![input.clone()], &schema));
        }
        for step in (0..checked.steps.len()).filter(|step| !staged.contains(&port(*step, MAIN))) {
            let Some((made, own)) = made(&port(step, MAIN)).and_then(|made| Some((made, checked.steps[step].take()?)))
            else {
                continue;
            };
            let schema = own.ports[MAIN].clone();
            checked.steps[step] = match (own.plan, own.remote) {
                (Plan::Sink { sink: own, .. }, Some(Ok(Remote::Writing { sink: remote, .. }))) => {
                    let none = EmptyRelation {
                        produce_one_row: false,
                        schema: Arc::new(schema.clone().try_into().map_err(planning)?),
                    };
                    let sink = Arc::new(Output { made, own, remote, rows: Arc::default() });
                    Some(planned(
                        Plan::Sink { rows: Rows(LogicalPlan::EmptyRelation(none)), clustered_by: Vec::new(), sink },
                        Vec::new(),
                        &schema,
                    ))
                }
                _ if fetched.contains(&step) => {
                    let limit = if let Wanted::Preview(shown, limit) = wanted {
                        (shown.step == step).then_some(*limit)
                    } else {
                        None
                    };
                    Some(planned(
                        Plan::Source(Arc::new(Fetcher { made, schema: schema.clone(), limit })),
                        Vec::new(),
                        &schema,
                    ))
                }
                _ => None,
            };
        }
        Ok(())
    }
}

impl Cluster for Server {
    fn spark(&self) -> &Spark {
        &self.spark
    }

    fn place(self: Arc<Self>, checked: &mut Checked, wanted: &Wanted) -> Result<IndexMap<String, Placement>> {
        let (placing, mut views) = (Placing::new(checked, wanted), Views::default());
        let (mut placements, mut problems, mut fetched) = (IndexMap::new(), Vec::new(), Vec::new());
        for (step, planned) in placing.steps() {
            let (name, reason, mut sql) = (&checked.names[step], placing.local.get(&step).cloned(), None);
            if reason.is_none() {
                let (statements, problem) =
                    views.add_step(step, planned, &placing).map_err(|problems| problems.step(name))?;
                problems.extend(problem.map(|problem| problem.step(name)));
                sql = Some(statements.join(";\n\n"));
                let is_read_here = placing.readers_of(step, planned, false).is_empty()
                    || !placing.readers_of(step, planned, true).is_empty();
                fetched.extend(is_read_here.then_some(step));
            }
            placements.insert(
                name.clone(),
                Placement { sql, reason: reason.map(|reason| Problem { at: None, ..reason.warning() }) },
            );
        }
        let (controls, is_used) = (&checked.controls, !views.recipes.is_empty());
        let bears_bad_rows =
            controls.error_limit.is_some_and(|limit| limit.rows > Some(0) || limit.percent > Some(0.0));
        problems.extend(
            (is_used && bears_bad_rows).then(|| Problem::new(codes::NO_BAD_ROWS_THERE).warning().at("error-limit")),
        );
        problems.extend(
            (!is_used && *wanted == Wanted::Run && !checked.problems.has_errors())
                .then(|| Problem::new(codes::NOTHING_ON_CLUSTER).warning()),
        );
        checked.problems.add(problems);
        let rewritten = self.rewrite(checked, views, &fetched, wanted);
        checked.problems.keep(rewritten);
        Ok(placements)
    }
}

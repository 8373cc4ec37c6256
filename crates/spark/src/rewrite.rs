//! The plans that the engine runs in the place of the cluster's steps.

use std::sync::Arc;

use arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::logical_expr::{EmptyRelation, LogicalPlan};
use indexmap::IndexMap;
use samovar_engine::{Checked, Cluster, Placement, Planned, Wanted};
use samovar_model::graph::{MAIN, Port};
use samovar_model::{Problem, Result};
use samovar_step::codes::planning;
use samovar_step::plan::Hop;
use samovar_step::spark::{Remote, Spark};
use samovar_step::{Plan, Rows};
use samovar_storage::Place;

use crate::ends::{Fetcher, Made, Output, Stager};
use crate::placing::{Placing, port};
use crate::sql::{self, View};
use crate::views::Views;
use crate::work::Work;
use crate::{Server, codes};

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

//! Which fields each field is made from.

use std::collections::BTreeSet;

use datafusion::common::Column;
use datafusion::logical_expr::{Distinct, Expr, LogicalPlan};
use indexmap::IndexMap;
use samovar_model::Result;
use samovar_model::graph::{ERRORS, Port};
use samovar_model::pipeline::Pipeline;
use samovar_step::Plan;

use crate::check::{Checked, Planned, Widened, check};
use crate::context::Context;
use crate::operate::Slot;
use crate::rowwise::input_table;
use crate::{bad_rows, threads};

/// For each port that could be planned, each of its fields with the incoming fields that it is made from.
pub type Trace = IndexMap<Port, IndexMap<String, Vec<(Port, String)>>>;

/// Each is the index of an input, and of one of its fields.
type Sources = BTreeSet<(usize, usize)>;

pub fn trace(pipeline: &Pipeline, cx: &Context) -> Result<Trace> {
    threads::apart(|| {
        let (whole, cx) = crate::nesting::expanded(pipeline.clone(), cx.clone());
        let (checked, mut trace) = (check(&whole, &cx, None, &Widened::new())?, Trace::new());
        let own = checked.steps.iter().enumerate().take(pipeline.steps.len());
        for (step, planned) in own.filter_map(|(step, planned)| Some((step, planned.as_ref()?))) {
            for (port, schema) in &planned.ports {
                let mut sources = match *port {
                    ERRORS => of_input(0, bad_rows::row_width(schema)),
                    _ => of_step(planned),
                };
                sources.resize(schema.fields().len(), Sources::new());
                let named = |sources: Sources| {
                    // What comes out of a sub-pipeline begins there.
                    let named = sources.into_iter().filter_map(|source| name(source, planned, &checked));
                    named.filter(|(port, _)| port.step < pipeline.steps.len()).collect()
                };
                let fields =
                    schema.fields().iter().map(|field| field.name().clone()).zip(sources.into_iter().map(named));
                trace.insert(Port { step, name: (*port).to_owned() }, fields.collect());
            }
        }
        Ok(trace)
    })
}

fn name((input, field): (usize, usize), planned: &Planned, checked: &Checked) -> Option<(Port, String)> {
    let port = planned.inputs.get(input)?;
    let schema = checked.steps[port.step].as_ref()?.ports.get(port.name.as_str())?;
    Some((port.clone(), schema.fields().get(field)?.name().clone()))
}

fn of_input(input: usize, width: usize) -> Vec<Sources> {
    (0..width).map(|field| Sources::from([(input, field)])).collect()
}

fn of_step(planned: &Planned) -> Vec<Sources> {
    match &planned.plan {
        Plan::Source(_) => Vec::new(),
        Plan::Rows(rows) | Plan::Sink { rows, .. } | Plan::Split { input: rows, .. } => of_plan(&rows.0),
        Plan::Operate { arguments, .. } => {
            let arguments: Vec<_> = arguments.iter().flat_map(|rows| of_plan(&rows.0)).collect();
            let of_slot = |slot: &Slot| match slot {
                Slot::Input(field) => Sources::from([(0, *field)]),
                Slot::Added(_) => arguments.iter().flatten().copied().collect(),
            };
            if planned.slots.is_empty() { arguments.clone() } else { planned.slots.iter().map(of_slot).collect() }
        }
    }
}

fn of_plan(plan: &LogicalPlan) -> Vec<Sources> {
    if let Some(table) = input_table(plan) {
        return of_input(table.index, table.schema.fields().len());
    }
    let below: Vec<_> = plan.inputs().into_iter().map(|input| (input.schema(), of_plan(input))).collect();
    let of_column = |column: &Column| {
        let found = below.iter().find_map(|(schema, sources)| sources.get(schema.maybe_index_of_column(column)?));
        found.cloned().unwrap_or_default()
    };
    let of_expr = |expr: &Expr| expr.column_refs().into_iter().flat_map(of_column).collect::<Sources>();
    let at = |place| below.iter().filter_map(|(_, sources)| sources.get(place)).flatten().copied().collect::<Sources>();
    match plan {
        LogicalPlan::Projection(node) => node.expr.iter().map(of_expr).collect(),
        LogicalPlan::Aggregate(node) => node.group_expr.iter().chain(&node.aggr_expr).map(of_expr).collect(),
        LogicalPlan::Window(node) => {
            (0..node.input.schema().fields().len()).map(at).chain(node.window_expr.iter().map(of_expr)).collect()
        }
        LogicalPlan::Union(_) | LogicalPlan::SubqueryAlias(_) | LogicalPlan::Distinct(Distinct::All(_)) => {
            (0..plan.schema().fields().len()).map(at).collect()
        }
        _ => plan.schema().columns().iter().map(of_column).collect(),
    }
}

//! Follows inferred fields through a pipeline. One that is only ever turned back into text should be read as text:
//! a code `1.2` must not reach a text column as `1.20` because another row had two places.

use std::collections::BTreeSet;

use datafusion::common::{Column, DFSchema};
use datafusion::logical_expr::{Expr, LogicalPlan};
use samovar_step::Plan;

use crate::check::{Checked, Planned};
use crate::operate::Slot;
use crate::rowwise::input_table;

/// A step, and the index of one of its inferred fields.
pub type Inferred = (usize, usize);

/// For each column, the inferred field that it still is.
type Origins = Vec<Option<Inferred>>;

#[derive(Default)]
pub struct Uses {
    pub as_text: BTreeSet<Inferred>,
    /// In any way that depends on the type.
    pub typed: BTreeSet<Inferred>,
}

pub fn uses(checked: &Checked) -> Uses {
    let (mut uses, mut origins) = (Uses::default(), vec![Origins::new(); checked.steps.len()]);
    for &step in &checked.graph.order {
        let Some(planned) = &checked.steps[step] else { continue };
        let is_traced = |port: &samovar_model::graph::Port| port.name != samovar_model::graph::ERRORS;
        let inputs: Vec<_> = planned
            .inputs
            .iter()
            .map(|port| if is_traced(port) { origins[port.step].clone() } else { Vec::new() })
            .collect();
        let mut walk = Walk { planned, inputs: &inputs, uses: &mut uses };
        origins[step] = match &planned.plan {
            Plan::Source(source) => (0..source.schema().fields().len())
                .map(|field| source.is_inferred(field).then_some((step, field)))
                .collect(),
            Plan::Rows(rows) => walk.plan(&rows.0),
            Plan::Split { input, condition, .. } => {
                let found = walk.plan(&input.0);
                walk.read(condition, input.schema(), &found);
                found
            }
            Plan::Operate { arguments, .. } => {
                let given = arguments.iter().flat_map(|rows| walk.plan(&rows.0)).collect::<Vec<_>>();
                uses.typed.extend(given.into_iter().flatten());
                let passed =
                    |(origin, slot): (&Option<Inferred>, &Slot)| origin.filter(|_| matches!(slot, Slot::Input(_)));
                inputs.iter().flatten().zip(&planned.slots).map(passed).collect()
            }
            Plan::Sink { rows, .. } => {
                let written = walk.plan(&rows.0);
                uses.typed.extend(written.into_iter().flatten());
                Vec::new()
            }
        };
    }
    uses
}

struct Walk<'a> {
    planned: &'a Planned,
    inputs: &'a [Origins],
    uses: &'a mut Uses,
}

fn origin(column: &Column, schema: &DFSchema, origins: &Origins) -> Option<Inferred> {
    *origins.get(schema.maybe_index_of_column(column)?)?
}

impl Walk<'_> {
    fn plan(&mut self, plan: &LogicalPlan) -> Origins {
        if let Some(table) = input_table(plan) {
            return self.inputs[table.index].clone();
        }
        let below: Vec<_> = plan.inputs().into_iter().map(|input| (input.schema(), self.plan(input))).collect();
        let find = |column: &Column| below.iter().find_map(|(schema, origins)| origin(column, schema, origins));
        let passed = |expr: &Expr| {
            expr.clone().unalias().try_as_col().cloned().filter(|_| matches!(plan, LogicalPlan::Projection(_)))
        };
        for expr in plan.expressions().iter().filter(|expr| passed(expr).is_none()) {
            below.iter().for_each(|(schema, origins)| self.read(expr, schema, origins));
        }
        match plan {
            LogicalPlan::Projection(node) => node.expr.iter().map(|expr| find(&passed(expr)?)).collect(),
            LogicalPlan::Filter(_) | LogicalPlan::Sort(_) | LogicalPlan::Join(_) => {
                plan.schema().columns().iter().map(find).collect()
            }
            _ => {
                self.uses.typed.extend(below.into_iter().flat_map(|(_, origins)| origins).flatten());
                Vec::new()
            }
        }
    }

    fn read(&mut self, expr: &Expr, schema: &DFSchema, origins: &Origins) {
        let uses = if self.planned.as_text.contains(&expr.clone().unalias()) {
            &mut self.uses.as_text
        } else {
            &mut self.uses.typed
        };
        uses.extend(expr.column_refs().into_iter().filter_map(|column| origin(column, schema, origins)));
    }
}

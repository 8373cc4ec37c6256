//! The statements that make a view of each port on the cluster.

use std::collections::HashMap;

use samovar_engine::Planned;
use samovar_model::graph::{MAIN, Port};
use samovar_model::{Problem, Result};
use samovar_step::spark::{self, Remote, Statement};
use samovar_step::{Plan, Rows};

use crate::codes;
use crate::placing::{Placing, port};
use crate::sql::{self, Order, Query, View};
use crate::work::Recipe;

/// More rows that are at hand are staged, and not written into the SQL.
const MOST_VALUES: usize = 10_000;

/// The query of each of a step's ports. An output's `main` is what it writes.
pub fn queries(planned: &Planned, inputs: &[View]) -> Result<Vec<(&'static str, Query)>> {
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

/// The views of a run, as they are put together.
#[derive(Default)]
pub struct Views {
    pub recipes: Vec<Recipe>,
    pub of_ports: HashMap<Port, (usize, View)>,
    /// The local ports among those.
    pub staged: Vec<Port>,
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
    pub fn add_step(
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

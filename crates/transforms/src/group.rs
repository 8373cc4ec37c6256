use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::functions_aggregate::expr_fn::min;
use datafusion::functions_aggregate::first_last::{first_value_udaf, last_value_udaf};
use datafusion::logical_expr::{Expr, JoinType, Operator, binary_expr, ident, lit};
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::{planning, to_datafusion};
use samovar_step::formula::comparable;
use samovar_step::{Category, FieldName, Formula, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

/// Makes one row of each group of rows. The input need not be sorted.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Group {
    /// The fields that the rows of a group share. With none, all rows are one group.
    #[serde(default)]
    by: Vec<FieldName>,
    /// Each new field and its formula over a group, such as `sum(amount)`, or `sum(amount) filter (where month = 1)` to
    /// pivot. With none, this gives the distinct values of `by`.
    #[serde(default)]
    fields: IndexMap<String, Formula>,
    /// Gives the groups in the order of their first rows. Without it, their order may differ from run to run.
    #[serde(default)]
    keep_order: bool,
    /// What comes out besides `fields`, each of which replaces an incoming field of its name.
    #[serde(default)]
    #[schemars(extend("default" = "keys"))]
    keep: Keep,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Keep {
    /// The fields of `by`.
    #[default]
    Keys,
    /// The first row of each group.
    FirstRow,
    /// The last row of each group.
    LastRow,
    /// Every row, in its order, each with the `fields` of its group.
    AllRows,
}

fn aggregate_name(index: usize) -> String {
    format!("\u{1}aggregate{index}")
}

impl Step for Group {
    const TYPE: &str = "group";
    const TITLE: &str = "Group";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &[
        "Group by",
        "Memory group by",
        "Row denormaliser",
        "Row flattener",
        "aggregate",
        "distinct",
        "pivot",
        "在内存中分组",
        "列转行",
        "行扁平化",
    ];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, number) = cx.numbered_input(0)?;
        let mut problems = Problems::default();
        let key = |(index, name): (usize, &FieldName)| {
            input.find(&name.0).map_err(|problems| problems.at(&format!("by/{index}")))
        };
        let keys = problems.keep(Problems::gather(self.by.iter().enumerate().map(key))).unwrap_or_default();
        let input = with_comparable(input, &keys)?;
        let (places, keys) = (keys.clone(), Vec::from_iter(keys.iter().map(|key| input.column(*key))));

        let (mut aggregates, mut fields) = (Vec::new(), Vec::new());
        let of_row = match self.keep {
            Keep::FirstRow => Some(first_value_udaf()),
            Keep::LastRow => Some(last_value_udaf()),
            Keep::Keys | Keep::AllRows => None,
        };
        if let Some(of_row) = &of_row {
            for (name, column) in self.others(&input) {
                let value = if keys.contains(&column) { column } else { of_row.call(vec![column]) };
                fields.push((name, take_aggregates(value, &keys, &mut aggregates)?));
            }
        } else if self.keep == Keep::Keys {
            fields.extend(places.iter().map(|key| (input.field(*key).name().clone(), input.column(*key))));
        }
        for (name, formula) in &self.fields {
            let value =
                cx.sql.aggregate(&input, &formula.0).and_then(|value| take_aggregates(value, &keys, &mut aggregates));
            fields.extend(
                problems
                    .keep(value.map_err(|problems| problems.at(&format!("fields/{name}"))))
                    .map(|value| (name.clone(), value)),
            );
        }
        problems.or(())?;
        if self.keep == Keep::AllRows && fields.is_empty() {
            return cx.input(0).map(Plan::Rows);
        }
        samovar_step::rows::unique(fields.iter().map(|(name, _)| name.as_str()))?;
        aggregates.extend((self.keep_order || of_row.is_some()).then(|| min(number)));

        let (input, values) =
            input.with_hidden(arguments(&mut aggregates).map(|argument| argument.clone()).collect())?;
        arguments(&mut aggregates).zip(values).for_each(|(argument, value)| *argument = value);
        let last = aggregates.len().saturating_sub(1);
        let aggregates =
            aggregates.into_iter().enumerate().map(|(index, aggregate)| aggregate.alias(aggregate_name(index)));
        let mut groups = Rows::build(input.builder().aggregate(keys.clone(), aggregates))?;
        if self.keep == Keep::AllRows {
            return self.beside_rows(groups, places.into_iter().zip(keys).collect(), fields, cx).map(Plan::Rows);
        } else if of_row.is_some() {
            // With no keys, even no rows are a group.
            groups = Rows::build(groups.builder().filter(ident(aggregate_name(last)).is_not_null()))?;
        }
        if self.keep_order {
            groups = Rows::build(groups.builder().sort_by([ident(aggregate_name(last))]))?;
        }
        groups.project(fields).map(Plan::Rows)
    }
}

impl Group {
    /// The incoming fields that no new one replaces.
    fn others(&self, input: &Rows) -> Vec<(String, Expr)> {
        let mut columns = input.columns();
        columns.retain(|(name, _)| !self.fields.keys().any(|new| names::same(new, name)));
        columns
    }

    /// Joins the input, read a second time, with the `fields` of its `groups`. Each key comes with its incoming field.
    fn beside_rows(
        &self,
        groups: Rows,
        keys: Vec<(usize, Expr)>,
        fields: Vec<(String, Expr)>,
        cx: &PlanContext,
    ) -> Result<Rows> {
        let (input, number) = cx.numbered_input(0)?;
        let values = keys.iter().map(|(_, key)| key).chain(fields.iter().map(|(_, value)| value));
        let groups = groups.project((0..).map(aggregate_name).zip(values.cloned()).collect())?;
        let on = Vec::from_iter(keys.iter().enumerate().map(|(index, (field, _))| {
            let key = comparable(input.column(*field), input.field(*field).data_type());
            binary_expr(groups.column(index), Operator::IsNotDistinctFrom, key)
        }));
        let mut result = self.others(&input);
        result.extend(fields.into_iter().zip(keys.len()..).map(|((name, _), index)| (name, groups.column(index))));
        let joined = groups.builder().join_on(input.0, JoinType::Inner, on.into_iter().chain([lit(true)]));
        Rows::build(joined.and_then(|joined| joined.sort_by([number])))?.project(result)
    }
}

/// `rows` under the same names, with the fields `keys` fit to group by.
fn with_comparable(rows: Rows, keys: &[usize]) -> Result<Rows> {
    let fields = rows.schema().iter().enumerate().map(|(index, (table, field))| {
        let value =
            if keys.contains(&index) { comparable(rows.column(index), field.data_type()) } else { rows.column(index) };
        value.alias_qualified(table.cloned(), field.name())
    });
    Rows::build(rows.clone().builder().project(fields))
}

/// The arguments of the aggregates that see every row. One with `filter (where ...)` must not compute the others'.
fn arguments(aggregates: &mut [Expr]) -> impl Iterator<Item = &mut Expr> {
    aggregates.iter_mut().flat_map(|aggregate| match aggregate {
        Expr::AggregateFunction(call) if call.params.filter.is_none() => call.params.args.as_mut_slice(),
        _ => &mut [],
    })
}

/// Moves the aggregates of `value` to `aggregates`, leaving a formula over their results and the keys.
fn take_aggregates(value: Expr, keys: &[Expr], aggregates: &mut Vec<Expr>) -> Result<Expr> {
    let taken = value.transform_down(|part| match &part {
        Expr::AggregateFunction(_) => {
            let index = aggregates.iter().position(|known| *known == part).unwrap_or_else(|| {
                aggregates.push(part);
                aggregates.len() - 1
            });
            Ok(Transformed::new(ident(aggregate_name(index)), true, TreeNodeRecursion::Jump))
        }
        Expr::WindowFunction(_) => Err(to_datafusion(Problem::new(codes::NO_WINDOWS))),
        Expr::Column(column) if !keys.contains(&part) => {
            Err(to_datafusion(Problem::new(codes::NOT_AGGREGATED).arg("name", &column.name)))
        }
        _ => Ok(Transformed::no(part)),
    });
    Ok(taken.map_err(planning)?.data)
}

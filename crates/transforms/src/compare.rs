use datafusion::common::Column;
use datafusion::functions_window::expr_fn::row_number;
use datafusion::logical_expr::{Expr, ExprFunctionExt, JoinType, Operator, binary_expr, ident, lit, when};
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::planning;
use samovar_step::formula::comparable;
use samovar_step::{Category, Formula, Inputs, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{codes, union};

const SIDES: [&str; 2] = ["old", "new"];

/// Numbers the rows of a side that have the same keys.
const TURN: &str = "turn";

/// Compares old rows, the first input, with new rows that have the same fields. They need not be sorted. Each key comes out
/// in order, with its new row, or its old one if that is all.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    /// The fields or formulas that tell which rows belong together. A NULL equals a NULL, and rows with the same keys are
    /// paired in their order.
    #[serde(default)]
    keys: Vec<Formula>,
    /// The fields or formulas that must be equal in an `identical` pair.
    #[serde(default)]
    values: Vec<Formula>,
    /// The new field that says `identical`, `changed`, `new` or `deleted`.
    #[serde(default = "flag")]
    flag: String,
    /// More fields, each with its formula over the old row. They are NULL if there is none.
    #[serde(default)]
    old: IndexMap<String, Formula>,
    /// The same for the new row.
    #[serde(default)]
    new: IndexMap<String, Formula>,
}

fn flag() -> String {
    "flag".to_owned()
}

/// An input that is ready to be joined, and its columns.
struct Side {
    rows: Rows,
    fields: Vec<Expr>,
    keys: Vec<Expr>,
    values: Vec<Expr>,
    added: Vec<Expr>,
    turn: Expr,
}

impl Step for Compare {
    const TYPE: &str = "compare";
    const TITLE: &str = "Compare";
    const CATEGORY: Category = Category::Flow;
    const INPUTS: Inputs = Inputs::TWO;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Merge rows (diff)", "changes", "合并记录"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let [old, new] = lined_up(cx)?;
        let names = Vec::from_iter(old.0.names().map(str::to_owned));
        let (old, new) = (self.side(0, old, cx)?, self.side(1, new, cx)?);
        let same = |(old, new): (&Expr, &Expr)| binary_expr(old.clone(), Operator::IsNotDistinctFrom, new.clone());
        let either = |(of_old, of_new): (&Expr, &Expr)| {
            when(new.turn.clone().is_null(), of_old.clone()).otherwise(of_new.clone()).map_err(planning)
        };
        let flag = when(old.turn.clone().is_null(), lit("new"))
            .when(new.turn.clone().is_null(), lit("deleted"))
            .when(old.values.iter().zip(&new.values).map(same).fold(lit(true), Expr::and), lit("identical"))
            .otherwise(lit("changed"))
            .map_err(planning)?;
        let pairs = || old.keys.iter().zip(&new.keys).chain([(&old.turn, &new.turn)]);
        let order = Problems::gather(pairs().map(|pair| Ok(either(pair)?.sort(true, true))))?;
        let joined = old.rows.clone().builder().join_on(new.rows.0.clone(), JoinType::Full, pairs().map(same));
        let names =
            names.into_iter().chain([&self.flag].into_iter().chain(self.old.keys()).chain(self.new.keys()).cloned());
        let fields = Problems::gather(old.fields.iter().zip(&new.fields).map(either))?;
        let fields = fields.into_iter().chain([flag]).chain(old.added.iter().chain(&new.added).cloned());
        Rows::build(joined.and_then(|joined| joined.sort(order)))?.project(names.zip(fields).collect()).map(Plan::Rows)
    }
}

/// Both inputs with the first one's names and order, in types that hold the values of both, and their rows' numbers.
fn lined_up(cx: &PlanContext) -> Result<[(Rows, Expr); 2]> {
    let ((old, old_number), (new, new_number)) = (cx.numbered_input(0)?, cx.numbered_input(1)?);
    let lacking = [(&old, &new, 1), (&new, &old, 0)].into_iter().flat_map(|(own, other, index)| {
        let problem =
            move |name| Problem::new(codes::FIELD_NOT_IN_BOTH).arg("name", name).arg("step", &cx.hops()[index].name);
        own.names().filter(|name| other.find(name).is_err()).map(problem)
    });
    Problems::from(Vec::from_iter(lacking)).or(())?;
    let (mut of_old, mut of_new) = (Vec::new(), Vec::new());
    for (index, name) in old.names().enumerate() {
        let other = new.find(name)?;
        let shared = union::holding(old.field(index).data_type(), new.field(other).data_type());
        let shared = shared.map_err(|problems| problems.map(|problem| problem.field(name)))?.into();
        of_old.push((name.to_owned(), cx.convert(&old, index, &shared, "from")?));
        of_new.push((name.to_owned(), cx.convert(&new, other, &shared, "from")?));
    }
    let numbered = |rows: Rows, mut fields: Vec<_>, number: Expr| -> Result<_> {
        let name = number.qualified_name().1;
        fields.push((name.clone(), number));
        Ok((rows.project(fields)?, ident(name)))
    };
    Ok([numbered(old, of_old, old_number)?, numbered(new, of_new, new_number)?])
}

impl Compare {
    fn side(&self, index: usize, (rows, number): (Rows, Expr), cx: &PlanContext) -> Result<Side> {
        let (side, added) = (SIDES[index], [&self.old, &self.new][index]);
        let planned =
            |formula: &Formula, at: String| cx.sql.formula(&rows, &formula.0).map_err(|problems| problems.at(&at));
        let compared = |formulas: &[Formula], setting: &str| {
            Problems::gather(formulas.iter().enumerate().map(|(index, formula)| {
                let value = planned(formula, format!("{setting}/{index}"))?;
                cx.sql.type_of(&rows, &value).map(|data_type| comparable(value, &data_type))
            }))
        };
        let lists = [
            rows.columns().into_iter().map(|(_, column)| column).collect(),
            compared(&self.keys, "keys")?,
            compared(&self.values, "values")?,
            Problems::gather(added.iter().map(|(name, formula)| planned(formula, format!("{side}/{name}"))))?,
        ];
        let mut columns = vec![("number".to_owned(), number)];
        let [fields, keys, values, added] = lists.map(|list: Vec<Expr>| {
            Vec::from_iter(list.into_iter().map(|value| {
                let name = format!("column{}", columns.len());
                columns.push((name.clone(), value));
                name
            }))
        });
        let turn = row_number().partition_by(keys.iter().map(ident).collect());
        let turn = turn.order_by(vec![ident("number").sort(true, true)]).build().map_err(planning)?;
        let rows =
            Rows::build(rows.project(columns)?.builder().window([turn.alias(TURN)]).and_then(|rows| rows.alias(side)))?;
        let column = |name: &str| Expr::Column(Column::new(Some(side), name));
        let [fields, keys, values, added] =
            [fields, keys, values, added].map(|names| Vec::from_iter(names.iter().map(|name| column(name))));
        Ok(Side { rows, fields, keys, values, added, turn: column(TURN) })
    }
}

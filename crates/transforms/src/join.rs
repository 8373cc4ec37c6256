use datafusion::logical_expr::{Expr, JoinType, Operator, binary_expr, ident, when};
use indexmap::IndexMap;
use samovar_model::names::{self, Unique};
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::planning;
use samovar_step::convert::{Conversion, Rules};
use samovar_step::formula::comparable;
use samovar_step::{Category, Formula, Inputs, Plan, PlanContext, Rows, Step, types};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

/// Joins two inputs on equal keys. They need not be sorted, and a NULL key matches nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Join {
    /// Which rows come out. The first input is the left side.
    #[serde(default)]
    #[schemars(extend("default" = "inner"))]
    kind: Kind,
    /// Each key of the left side and the right side's key that must equal it. A key with one name on both sides comes out once;
    /// any other name that is taken gets `_2`.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    keys: IndexMap<String, RightField>,
    /// Gives the rows in the order of the left side, then of the right. Without it, their order may differ from run to run.
    #[serde(default)]
    keep_order: bool,
    /// Lets a NULL key match a NULL key.
    #[serde(default)]
    match_nulls: bool,
    /// Gives the keys of the right side too. A name that is taken then gets `_1`, or the next free number.
    #[serde(default)]
    all_fields: bool,
    /// Keeps only the joined rows that meet this, by their fields as they come out.
    condition: Option<Formula>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("format" = "right-field"))]
struct RightField(String);

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    /// The pairs that match.
    #[default]
    Inner,
    /// Those, and the left rows without a match.
    Left,
    /// Those, and the right rows without a match.
    Right,
    /// Those, and the rows of either side without a match.
    Full,
    /// The left rows that have a match, once each.
    Semi,
    /// The left rows that have none.
    Anti,
    /// Every pair, with no keys. The right side must fit in memory.
    Cross,
}

/// The index of a key on each side, and its value there in the type that both share.
struct Key {
    fields: [usize; 2],
    values: [Expr; 2],
}

impl Step for Join {
    const TYPE: &str = "join";
    const TITLE: &str = "Join";
    const CATEGORY: Category = Category::Flow;
    const INPUTS: Inputs = Inputs::TWO;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] =
        &["Merge join", "Stream lookup", "Join rows (cartesian product)", "记录集连接", "流查询", "记录关联"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if self.kind == Kind::Cross && !self.keys.is_empty() {
            return Err(Problem::new(codes::CROSS_HAS_KEYS).at("keys").into());
        } else if self.kind != Kind::Cross && self.keys.is_empty() {
            return Err(Problem::new(codes::NOT_EMPTY).arg("name", "keys").at("keys").into());
        }
        let ((left, left_number), (right, right_number)) = (cx.numbered_input(0)?, cx.numbered_input(1)?);
        let key = |(name, other): (&String, &RightField)| {
            key([&left, &right], [name, &other.0], cx).map_err(|problems| problems.at(&format!("keys/{name}")))
        };
        let keys = Problems::gather(self.keys.iter().map(key))?;

        let has_right = !matches!(self.kind, Kind::Semi | Kind::Anti);
        let (mut fields, mut names) = (left.columns(), Unique::after(left.names()));
        for (index, (name, value)) in right.columns().into_iter().enumerate().filter(|_| has_right) {
            if self.all_fields {
                let numbered = (1..=fields.len()).map(|number| format!("{name}_{number}"));
                let is_free = |name: &String| !fields.iter().any(|(taken, _)| names::same(taken, name));
                let name = [name.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
                fields.push((name, value));
                continue;
            }
            match keys.iter().find(|key| key.fields[1] == index && names::same(left.field(key.fields[0]).name(), &name))
            {
                Some(Key { fields: [index, _], values: [ours, theirs] })
                    if matches!(self.kind, Kind::Right | Kind::Full) =>
                {
                    fields[*index].1 =
                        when(ours.clone().is_null(), theirs.clone()).otherwise(ours.clone()).map_err(planning)?;
                }
                Some(_) => {}
                None => fields.push((names.take(&name), value)),
            }
        }

        let kinds =
            [JoinType::Inner, JoinType::Left, JoinType::Right, JoinType::Full, JoinType::LeftSemi, JoinType::LeftAnti];
        let equals = if self.match_nulls { Operator::IsNotDistinctFrom } else { Operator::Eq };
        let on = keys.into_iter().map(|Key { values: [left, right], .. }| binary_expr(left, equals, right));
        let joined = Rows::build(match kinds.get(self.kind as usize) {
            Some(kind) => left.builder().join_on(right.0, *kind, on),
            // DataFusion holds the first side.
            None => right.builder().cross_join(left.0),
        })?;
        let numbers = [left_number].into_iter().chain(has_right.then_some(right_number));
        self.finished(joined, fields, numbers.collect(), cx).map(Plan::Rows)
    }
}

impl Join {
    /// The condition comes before the sort, where it can still be part of the join.
    fn finished(
        &self,
        joined: Rows,
        mut fields: Vec<(String, Expr)>,
        numbers: Vec<Expr>,
        cx: &PlanContext,
    ) -> Result<Rows> {
        let order = Vec::from_iter(numbers.iter().map(|number| ident(number.qualified_name().1).sort(true, false)));
        fields.extend(numbers.into_iter().map(|number| (number.qualified_name().1, number)));
        let mut rows = joined.project(fields)?;
        if let Some(condition) = &self.condition {
            let condition = cx.sql.condition(&rows, &condition.0).map_err(|problems| problems.at("condition"))?;
            rows = Rows::build(rows.builder().filter(condition))?;
        }
        if self.keep_order {
            rows = Rows::build(rows.builder().sort(order))?;
        }
        rows.clone().project(rows.columns())
    }
}

fn key(sides: [&Rows; 2], names: [&str; 2], cx: &PlanContext) -> Result<Key> {
    let found = Problems::gather([sides[0].find(names[0]), sides[1].find(names[1])])?;
    let fields = [found[0], found[1]];
    let [left, right] = [0, 1].map(|side| sides[side].field(fields[side]).data_type());
    // Whether the text `007` equals the number 7 is for the user to say.
    let is_alike =
        left == right || (left.is_numeric() && right.is_numeric()) || (types::is_time(left) && types::is_time(right));
    if !is_alike {
        return Err(Problem::new(codes::KEYS_DIFFER)
            .arg("left", types::name(left))
            .arg("right", types::name(right))
            .into());
    }
    let shared = Conversion::new(types::common(left, right)?, Rules::Exact, cx.project.zone);
    let value = |side: usize, from| {
        shared.clone().expr(sides[side].column(fields[side]), from).map(|value| comparable(value, &shared.to))
    };
    Ok(Key { fields, values: [value(0, left)?, value(1, right)?] })
}

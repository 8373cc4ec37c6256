//! Which rows of a table an incoming row stands for.

use arrow::datatypes::DataType;
use samovar_model::{Problem, Problems, Result};
use samovar_step::plan::Expr;
use samovar_step::{Formula, PlanContext, Rows, types};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::catalog::TableColumn;
use crate::dialect::Dialect;
use crate::settings::ColumnName;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// A column of the table.
    pub column: ColumnName,
    /// How the database compares it with the value.
    #[serde(default)]
    #[schemars(extend("default" = "equal"))]
    pub is: Comparison,
    /// A field or a formula.
    value: Option<Formula>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    /// NULL equals nothing.
    #[default]
    Equal,
    /// Equal, or both are NULL.
    Same,
    /// Both have values, which differ.
    Unequal,
    /// The column is less than the value.
    Less,
    /// The column is less than the value, or equal.
    AtMost,
    /// The column is greater than the value.
    Greater,
    /// The column is greater than the value, or equal.
    AtLeast,
    /// The value is a pattern with `%` and `_`.
    Like,
    /// The column is NULL. It needs no value.
    Unset,
    /// The column is not NULL. It needs no value.
    Set,
}

impl Comparison {
    pub fn takes_value(self) -> bool {
        !matches!(self, Self::Unset | Self::Set)
    }

    pub fn sql(self, column: &str, value: &str) -> String {
        let sign = match self {
            Self::Unset => return format!("{column} is null"),
            Self::Set => return format!("{column} is not null"),
            Self::Same => return format!("({column} = {value} or ({column} is null and {value} is null))"),
            Self::Equal => "=",
            Self::Unequal => "<>",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::Like => "like",
        };
        format!("{column} {sign} {value}")
    }

    /// What a value of the type `given` is converted to. A bound may be finer than its column, as a time is for a date.
    pub fn kind(self, given: &DataType, column: &TableColumn, dialect: Dialect) -> DataType {
        let kind = column.kind(given);
        let is_bound = matches!(self, Self::Less | Self::AtMost | Self::Greater | Self::AtLeast);
        // SQLite compares times as text.
        let are_times = types::is_time(given) && kind == DataType::Date32 && dialect != Dialect::Sqlite;
        if is_bound && (are_times || (given.is_numeric() && kind.is_numeric())) { given.clone() } else { kind }
    }
}

/// The value of each of `conditions` that takes one, over the fields of `input`, under its column's name.
pub fn values(conditions: &[Condition], input: &Rows, cx: &PlanContext) -> Result<Vec<(String, Expr)>> {
    let value = |(index, condition): (usize, &Condition)| {
        let missing = || Problem::new(samovar_model::codes::MISSING_SETTING).arg("name", "value").into();
        let value = condition.value.as_ref().ok_or_else(missing).and_then(|value| cx.sql.formula(input, &value.0));
        let value = value.map_err(|problems: Problems| problems.at(&format!("conditions/{index}/value")))?;
        Ok((condition.column.0.clone(), value))
    };
    Problems::gather(conditions.iter().enumerate().filter(|(_, condition)| condition.is.takes_value()).map(value))
}

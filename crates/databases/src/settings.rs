//! The settings that the database steps share.

use arrow::datatypes::DataType;
use samovar_model::parameters::Parameters;
use samovar_model::{Problems, Result};
use samovar_step::plan::Expr;
use samovar_step::{Formula, PlanContext, Rows};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::dialect::Dialect;

/// SQL in the database's own dialect.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("format" = "sql", "x-template" = true), description = "")]
pub struct Sql(pub String);

#[derive(Clone, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[schemars(extend("format" = "database-column"), description = "")]
pub struct ColumnName(pub String);

impl Sql {
    /// With its parameters, and without a closing semicolon unless it ends a block.
    pub(crate) fn filled(&self, dialect: Dialect, parameters: &Parameters) -> Result<String> {
        let bare = self.0.trim_end_matches(|c: char| c == ';' || c.is_whitespace());
        let is_block = dialect.is_odbc() && bare.to_lowercase().ends_with("end");
        parameters.fill(if is_block { &self.0 } else { bare }, dialect.quoting())
    }

    /// With the run's day and time left unfilled among the selected columns, where they choose no rows.
    pub(crate) fn on_any_day(&self) -> Self {
        let from = self.0.to_ascii_lowercase().find("from").unwrap_or(0);
        let (columns, rest) = self.0.split_at(from);
        Self(columns.replace("${bizdate", "$${bizdate").replace("${schedule_time", "$${schedule_time") + rest)
    }

    /// For a step's setting `at`.
    pub(crate) fn fill(&self, dialect: Dialect, at: &str, cx: &PlanContext) -> Result<String> {
        self.filled(dialect, cx.parameters).map_err(|problems| problems.at(at))
    }
}

/// The names that follow any of `words` in a statement, unquoted and in lower case.
pub fn tables_after(words: &[&str], sql: &str) -> Vec<String> {
    let plain = sql.to_lowercase().replace(['"', '`', '[', ']'], "");
    let parts = plain.split(|c: char| c.is_whitespace() || "(),;".contains(c));
    let parts: Vec<_> = parts.filter(|part| !["", "table", "only", "if", "exists"].contains(part)).collect();
    parts.windows(2).filter(|pair| words.contains(&pair[0])).map(|pair| pair[1].to_owned()).collect()
}

/// The text of a formula that is the setting `at`.
pub fn text_of(formula: &Formula, input: &Rows, at: &str, cx: &PlanContext) -> Result<Expr> {
    cx.sql.formula(input, &format!("cast(({}\n) as string)", formula.0)).map_err(|problems| problems.at(at))
}

/// The values for a statement's `?`, with their types.
pub fn arguments<'a>(
    formulas: impl IntoIterator<Item = &'a Formula>,
    cx: &PlanContext,
) -> Result<(Rows, Vec<DataType>)> {
    let input = cx.input(0)?;
    let argument = |(index, formula): (usize, &Formula)| {
        let at = |problems: Problems| problems.at(&format!("arguments/{index}"));
        Ok((formula.0.clone(), cx.sql.formula(&input, &formula.0).map_err(at)?))
    };
    let rows = input.clone().arguments(Problems::gather(formulas.into_iter().enumerate().map(argument))?)?;
    let kinds = rows.schema().fields().iter().map(|field| field.data_type().clone()).collect();
    Ok((rows, kinds))
}

//! The values that a step writes into a document or a request.

use arrow::datatypes::DataType;
use indexmap::IndexMap;
use samovar_model::{Problems, Result};
use samovar_step::plan::Expr;
use samovar_step::{Formula, PlanContext, Rows};

/// Each name with the value of its formula, from the setting `at`.
pub fn listed(
    rows: &Rows,
    formulas: &IndexMap<String, Formula>,
    at: &str,
    cx: &PlanContext,
) -> Result<Vec<(String, Expr)>> {
    Problems::gather(formulas.iter().map(|(name, formula)| {
        let value = cx.sql.formula(rows, &formula.0).map_err(|problems| problems.at(&format!("{at}/{name}")))?;
        Ok((name.clone(), value))
    }))
}

/// Those of a setting `values`, or without any the fields.
pub fn chosen(rows: &Rows, formulas: &IndexMap<String, Formula>, cx: &PlanContext) -> Result<Vec<(String, Expr)>> {
    if formulas.is_empty() { Ok(rows.columns()) } else { listed(rows, formulas, "values", cx) }
}

pub fn text(rows: &Rows, value: Expr, cx: &PlanContext) -> Result<Expr> {
    let from = cx.sql.type_of(rows, &value)?;
    cx.conversion(&DataType::Utf8.into())?.expr(value, &from)
}

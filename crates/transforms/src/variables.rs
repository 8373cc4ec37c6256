//! The steps between fields and a workflow's variables.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::{RecordBatch, UInt32Array};
use arrow::datatypes::DataType;
use chrono_tz::Tz;
use datafusion::logical_expr::lit;
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, handover};
use samovar_step::convert::text::{self, Style};
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::types::Cast;
use samovar_step::{Category, Formula, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;
use crate::rows::in_memory;

/// Gives variables and parameters as fields: added to each incoming row, or with no input as one row.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetVariables {
    /// Each variable, and the type of its field.
    fields: IndexMap<String, Cast>,
}

impl Step for GetVariables {
    const TYPE: &str = "get-variables";
    const TITLE: &str = "Get variables";
    const CATEGORY: Category = Category::Input;
    const INPUTS: Inputs = Inputs { min: 0, max: Some(1) };
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["parameters", "获取变量"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let value = |name: &String| cx.parameters.get(name).map_err(|problems| problems.at(&format!("fields/{name}")));
        let values = Problems::gather(self.fields.keys().map(value))?;
        if cx.hops().is_empty() {
            let at = |_, field| format!("fields/{}", self.fields.get_index(field).map_or("", |(name, _)| name));
            return in_memory(&self.fields, 1, |_, field| Some(values[field].clone()), at, cx);
        }
        let input = cx.input(0)?;
        let field = |((name, cast), value): ((&String, &Cast), String)| {
            let constant =
                cx.conversion_from_text(cast).and_then(|conversion| conversion.expr(lit(value), &DataType::Utf8));
            Ok((name.clone(), constant.map_err(|problems| problems.at(&format!("fields/{name}")))?))
        };
        let fields = [input.columns(), Problems::gather(self.fields.iter().zip(values).map(field))?].concat();
        Ok(Plan::Rows(input.project(fields).map_err(|problems| problems.at("fields"))?))
    }
}

/// Sets variables for the workflow's next actions, from its one row. This pipeline's own steps do not see them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetVariables {
    /// Each variable, and the field or formula that gives its value. If unset, each field sets the variable of its name. NULL is empty text.
    #[serde(default)]
    variables: IndexMap<String, Formula>,
    /// Lets the input have no row. The variables then keep their values, but for those in `defaults`.
    #[serde(default)]
    optional: bool,
    /// With `optional`, variables and the values that they get if there is no row.
    #[serde(default)]
    defaults: IndexMap<String, String>,
}

impl Step for SetVariables {
    const TYPE: &str = "set-variables";
    const TITLE: &str = "Set variables";
    const CATEGORY: Category = Category::Output;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["设置变量"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let value = |(name, formula): (&String, &Formula)| {
            Ok((
                name.clone(),
                cx.sql.formula(&input, &formula.0).map_err(|problems| problems.at(&format!("variables/{name}")))?,
            ))
        };
        let values = Problems::gather(self.variables.iter().map(value))?;
        let arguments = if values.is_empty() { input } else { input.project(values)? };
        let setter = Setter { zone: cx.project.zone, defaults: self.optional.then(|| self.defaults.clone()) };
        Ok(Plan::Operate { arguments: Some(arguments), operator: Arc::new(setter) })
    }
}

struct Setter {
    zone: Tz,
    /// `None` if there must be a row.
    defaults: Option<IndexMap<String, String>>,
}

struct Setting {
    setter: Arc<Setter>,
    cx: WorkContext,
    rows: AtomicUsize,
}

impl Operator for Setter {
    fn needs_all_rows(&self) -> bool {
        true
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(Arc::new(Setting { setter: self, cx: cx.clone(), rows: 0.into() }))
    }
}

impl Worker for Setting {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        if self.rows.fetch_add(rows.num_rows(), Ordering::Relaxed) + rows.num_rows() > 1 {
            return Err(Problem::new(codes::NOT_ONE_ROW).into());
        }
        for (field, mut cells) in
            rows.schema_ref().fields().iter().zip(text::columns(&rows, self.setter.zone, Style::Plain)?)
        {
            handover::set(
                &mut self.cx.handover.lock().variables,
                field.name(),
                cells.pop().flatten().unwrap_or_default(),
            );
        }
        Ok(Box::new(|outlet| outlet.emit(&UInt32Array::from(vec![0]), Vec::new()).map(drop)))
    }

    /// With no row, a variable would silently keep the value of an earlier round.
    fn finish(&self, _: &mut dyn Outlet) -> Result<()> {
        if self.rows.load(Ordering::Relaxed) == 0 {
            for (name, value) in self.setter.defaults.as_ref().ok_or_else(|| Problem::new(codes::NOT_ONE_ROW))? {
                handover::set(&mut self.cx.handover.lock().variables, name, value.clone());
            }
        }
        Ok(())
    }
}

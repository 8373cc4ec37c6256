use indexmap::IndexMap;
use samovar_model::{Problems, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::{Category, Formula, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

/// Computes fields with SQL expressions.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Formulas {
    /// Each field and its formula, computed in order, so one may use those above it. A name that exists replaces that field.
    fields: IndexMap<String, Formula>,
}

impl Step for Formulas {
    const TYPE: &str = "formula";
    const TITLE: &str = "Formula";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &[
        "Calculator",
        "Add constants",
        "If field value is null",
        "Value mapper",
        "Strings cut",
        "Replace in string",
        "Concat fields",
        "String operations",
        "计算器",
        "增加常量",
        "替换NULL值",
        "值映射",
        "剪切字符串",
        "字符串替换",
        "字符串操作",
    ];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let mut rows = cx.input(0)?;
        let (mut problems, mut broken) = (Problems::default(), Vec::<&str>::new());
        for (name, formula) in &self.fields {
            match with_field(&rows, name, formula, cx) {
                Ok(more) => rows = more,
                Err(mut found) => {
                    // That a broken formula's field is missing from later ones is no news.
                    let is_broken = |name: &String| broken.iter().any(|broken| names::same(broken, name));
                    found.problems.retain(|problem| {
                        problem.code != UNKNOWN_FIELD || !problem.args.get("name").is_some_and(is_broken)
                    });
                    problems.add(found.at(&format!("fields/{name}")));
                    broken.push(name);
                }
            }
        }
        problems.or(Plan::Rows(rows))
    }
}

fn with_field(rows: &Rows, name: &str, formula: &Formula, cx: &PlanContext) -> Result<Rows> {
    let value = cx.sql.formula(rows, &formula.0)?;
    let mut fields = rows.columns();
    match names::position(name, rows.names())? {
        Some(index) => fields[index].1 = value,
        None => fields.push((name.to_owned(), value)),
    }
    rows.clone().project(fields)
}

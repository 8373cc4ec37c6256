use indexmap::IndexMap;
use samovar_model::{Problems, Result, names, template};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::{Category, FieldName, Formula, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

/// Computes fields with SQL expressions.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Formulas {
    /// Each field and its formula, computed in order, so one may use those above it. A name that exists replaces that field.
    #[serde(default)]
    fields: IndexMap<String, Formula>,
    /// Those of `fields` that never replace an incoming field. If the name is taken, they get a number, as in `name_1`.
    #[serde(default)]
    added: Vec<String>,
    /// A formula that first replaces every incoming field, for which `_` stands, such as `if_text(_, trim(_), _)`.
    every_field: Option<Formula>,
    /// The field after which the new ones stand. If unset, they come last.
    after: Option<FieldName>,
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
        "Regex evaluation",
        "Split fields",
        "Add a checksum",
        "Generate random value",
        "Coalesce",
        "正则表达式",
        "拆分字段",
        "增加校验列",
        "生成随机数",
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
        if let Some(formula) = &self.every_field {
            rows = with_every_field(rows, formula, cx).map_err(|problems| problems.at("every-field"))?;
        }
        let (width, after) = (rows.names().count(), self.after.as_ref().map(|name| rows.find(&name.0)));
        let after = after.transpose().map_err(|problems| problems.at("after"))?;
        let (mut problems, mut broken) = (Problems::default(), Vec::<&str>::new());
        for (place, name) in self.added.iter().enumerate() {
            let known = self.fields.keys().map(String::as_str);
            names::find(name, known, UNKNOWN_FIELD).map_err(|problems| problems.at(&format!("added/{place}")))?;
        }
        for (name, formula) in &self.fields {
            let is_added = self.added.iter().any(|added| names::same(added, name));
            let given = if is_added { free_name(name, rows.names()) } else { name.clone() };
            match with_field(&rows, &given, formula, cx) {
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
        problems.or(())?;
        let Some(after) = after else { return Ok(Plan::Rows(rows)) };
        let mut fields = rows.columns();
        fields[after + 1..].rotate_left(width - after - 1);
        rows.project(fields).map(Plan::Rows)
    }
}

/// `name`, or else the first of `name_1`, `name_2`… that is not `taken`.
pub fn free_name<'a>(name: &str, taken: impl Iterator<Item = &'a str> + Clone) -> String {
    let mut all = std::iter::once(name.to_owned()).chain((1..u32::MAX).map(|number| format!("{name}_{number}")));
    all.find(|name| !taken.clone().any(|taken| names::same(taken, name))).unwrap_or_default()
}

fn with_every_field(rows: Rows, Formula(formula): &Formula, cx: &PlanContext) -> Result<Rows> {
    let holes = Vec::from_iter(template::words(formula).into_iter().filter(|(_, word)| word == "_"));
    let field = |name: &str| {
        let (mut text, quoted) = (formula.clone(), format!("`{}`", name.replace('`', "``")));
        holes.iter().rev().for_each(|(hole, _)| text.replace_range(hole.clone(), &quoted));
        let value = cx.sql.formula(&rows, &text).map_err(|problems| problems.map(|problem| problem.field(name)))?;
        Ok((name.to_owned(), value))
    };
    let fields = rows.names().map(field).collect::<Result<_>>()?;
    rows.project(fields)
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

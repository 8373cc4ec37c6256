use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int64Builder, RecordBatch, StringBuilder, UInt32Array};
use arrow::datatypes::{DataType, Field, Fields};
use chrono_tz::Tz;
use samovar_model::{Problem, Problems, Result};
use samovar_step::convert::text::{self, Style};
use samovar_step::operator::{Operator, Work, WorkContext, Worker};
use samovar_step::{Category, FieldName, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

/// Tests each row against rules.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Validate {
    /// They are tested in order.
    rules: Vec<Rule>,
    /// What becomes of a row that breaks one. Unless it is a bad row, all rows get the fields `broken_count`, `broken_field`, `broken_code` and `broken_message`.
    #[serde(default)]
    #[schemars(extend("default" = "bad-row"))]
    broken: Broken,
    /// With `joined`, what stands between the texts of the rules.
    #[serde(default = "separator")]
    separator: String,
}

fn separator() -> String {
    "; ".to_owned()
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Rule {
    /// The field that is blamed.
    field: FieldName,
    /// A row breaks the rule if this is false. NULL passes, as in SQL's checks.
    condition: Formula,
    /// What is wrong. If unset, the condition.
    message: Option<String>,
    /// A short name for the fault.
    code: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Broken {
    /// It is a bad row, for the first rule that it breaks.
    #[default]
    BadRow,
    /// It goes on with the first rule that it breaks.
    First,
    /// It goes on once for each rule that it breaks.
    Each,
    /// It goes on once, with all the rules that it breaks.
    Joined,
}

impl Rule {
    fn texts(&self) -> [&str; 3] {
        [&self.field.0, self.code.as_deref().unwrap_or_default(), self.message.as_ref().unwrap_or(&self.condition.0)]
    }
}

impl Step for Validate {
    const TYPE: &str = "validate";
    const TITLE: &str = "Validate";
    const CATEGORY: Category = Category::Flow;
    const ALIASES: &[&str] = &["Data validator", "check", "数据检验"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let both = |(index, rule): (usize, &Rule)| {
            let at = |key: &'static str| move |problems: Problems| problems.at(&format!("rules/{index}/{key}"));
            let holds = cx.sql.condition(&input, &rule.condition.0).map_err(at("condition"))?;
            let value = input.column(input.find(&rule.field.0).map_err(at("field"))?);
            Ok([(format!("holds{index}"), holds), (format!("value{index}"), value)])
        };
        let arguments = Problems::gather(self.rules.iter().enumerate().map(both))?.concat();
        if arguments.is_empty() {
            return Err(Problem::new(samovar_model::codes::MISSING_SETTING).arg("name", "rules").at("rules").into());
        }
        let operator = Arc::new(Validator { settings: self.clone(), zone: cx.project.zone });
        Ok(Plan::Operate { arguments: Some(input.arguments(arguments)?), operator })
    }
}

struct Validator {
    settings: Validate,
    zone: Tz,
}

impl Operator for Validator {
    fn fields(&self) -> Fields {
        let texts = ["broken_field", "broken_code", "broken_message"].map(|name| (name, DataType::Utf8));
        let all = [("broken_count", DataType::Int64)].into_iter().chain(texts);
        let added = all.filter(|_| self.settings.broken != Broken::BadRow);
        added.map(|(name, kind)| Field::new(name, kind, true)).collect()
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(self)
    }
}

impl Worker for Validator {
    fn work(self: Arc<Self>, arguments: RecordBatch) -> Result<Work> {
        let Validate { rules, broken, separator } = &self.settings;
        let holds = Vec::from_iter(arguments.columns().iter().step_by(2).map(|column| column.as_boolean()));
        let (mut rows, mut rejected, mut found) = (Vec::new(), Vec::new(), Vec::new());
        let (mut counts, mut texts) = (Int64Builder::new(), [(); 3].map(|()| StringBuilder::new()));
        for row in 0..arguments.num_rows() {
            found.clear();
            found.extend((0..rules.len()).filter(|rule| holds[*rule].is_valid(row) && !holds[*rule].value(row)));
            let mut pass = |told: &[usize]| {
                rows.push(row as u32);
                if *broken != Broken::BadRow {
                    counts.append_value(told.len() as i64);
                    for (part, column) in texts.iter_mut().enumerate() {
                        let all = Vec::from_iter(told.iter().map(|rule| rules[*rule].texts()[part]));
                        column.append_option((!all.is_empty()).then(|| all.join(separator)));
                    }
                }
            };
            match (broken, found.first()) {
                (_, None) | (Broken::Joined, _) => pass(&found),
                (Broken::First, _) => pass(&found[..1]),
                (Broken::Each, _) => found.chunks(1).for_each(pass),
                (Broken::BadRow, Some(rule)) => {
                    let value = text::cells(&arguments.column(2 * rule + 1).slice(row, 1), self.zone, Style::Plain)?;
                    let [field, _, message] = rules[*rule].texts();
                    let problem = Problem::new(codes::RULE_BROKEN).arg("message", message).field(field);
                    rejected.push((row, Problem { value: value.into_iter().next().flatten(), ..problem }));
                }
            }
        }
        let mut added: Vec<ArrayRef> = vec![Arc::new(counts.finish())];
        added.extend(texts.iter_mut().map(|column| Arc::new(column.finish()) as ArrayRef));
        added.truncate(self.fields().len());
        Ok(Box::new(move |outlet| {
            rejected.into_iter().for_each(|(row, problem)| outlet.reject(row, problem));
            outlet.emit(&UInt32Array::from(rows), added).map(drop)
        }))
    }
}

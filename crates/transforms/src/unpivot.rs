use arrow::datatypes::DataType;
use datafusion::common::UnnestOptions;
use datafusion::functions_nested::expr_fn::make_array;
use datafusion::logical_expr::{Expr, lit};
use datafusion::scalar::ScalarValue;
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::planning;
use samovar_step::{Category, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{codes, union};

/// Turns fields into rows: each incoming row gives one for each label, with its other fields repeated.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unpivot {
    /// Each field that is turned, and its label. The fields of one label fill `values` in their order.
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    fields: IndexMap<String, String>,
    /// The new field that gets the label.
    key: String,
    /// The new fields that get the values. Each takes a type that holds them all.
    values: Vec<String>,
}

impl Step for Unpivot {
    const TYPE: &str = "unpivot";
    const TITLE: &str = "Unpivot";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Row normaliser", "melt", "行转列"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let find = |name: &String| input.find(name).map_err(|problems| problems.at(&format!("fields/{name}")));
        let (turned, mut labels) = (Problems::gather(self.fields.keys().map(find))?, IndexMap::<_, Vec<_>>::new());
        self.fields.values().zip(&turned).for_each(|(label, field)| labels.entry(label).or_default().push(*field));
        let Some(most) = labels.values().map(Vec::len).max() else {
            return Err(Problem::new(codes::NOT_EMPTY).arg("name", "fields").at("fields").into());
        };
        if most != self.values.len() {
            let problem = Problem::new(codes::OTHER_NAME_COUNT).arg("fields", most).arg("names", self.values.len());
            return Err(problem.at("values").into());
        }
        let mut lists = vec![make_array(labels.keys().map(|label| lit(label.as_str())).collect())];
        for place in 0..most {
            let fields = Vec::from_iter(labels.values().map(|fields| fields.get(place).copied()));
            lists.push(list_of(&input, &fields, cx).map_err(|problems| problems.at("fields"))?);
        }
        let others = input.columns().into_iter().enumerate().filter(|(index, _)| !turned.contains(index));
        let (rows, lists) = input.with_hidden(lists)?;
        let columns = lists.iter().filter_map(Expr::try_as_col).cloned().collect();
        let rows = Rows::build(rows.builder().unnest_columns_with_options(columns, UnnestOptions::new()))?;
        let added = [&self.key].into_iter().chain(&self.values).cloned().zip(lists);
        rows.project(others.map(|(_, field)| field).chain(added).collect()).map(Plan::Rows)
    }
}

/// An array of these fields, with NULL where there is none.
fn list_of(input: &Rows, fields: &[Option<usize>], cx: &PlanContext) -> Result<Expr> {
    let mut types = fields.iter().flatten().map(|field| input.field(*field).data_type());
    let shared = types.try_fold(DataType::Null, |shared, own| union::holding(own, &shared))?;
    let value = |field: &Option<usize>| match field {
        Some(field) => cx.convert(input, *field, &shared.clone().into(), "fields"),
        None => ScalarValue::try_from(&shared).map(lit).map_err(planning),
    };
    Problems::gather(fields.iter().map(value)).map(make_array)
}

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::logical_expr::{self, Expr, LogicalPlan};
use datafusion::scalar::ScalarValue;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::{WRONG_FIELD_COUNT, planning};
use samovar_step::{Category, Inputs, Plan, PlanContext, Rows, Step, types};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

/// Gives all the rows of the first input, then all of the second, and so on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Union {
    /// How the fields of the inputs are lined up. A field takes a type that holds the values of every input.
    #[serde(default)]
    #[schemars(extend("default" = "by-name"))]
    mapping: Lineup,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Lineup {
    /// Fields of one name go together. Where an input lacks one, its rows get NULL.
    #[default]
    ByName,
    /// The first fields go together, then the second, under the first input's names.
    ByPosition,
    /// The same, but some inputs may have further fields at their ends. Those are left out, and the others must then have the same names.
    Leading,
}

struct Column {
    name: String,
    data_type: DataType,
    /// The index of its field in each input.
    fields: Vec<Option<usize>>,
}

impl Step for Union {
    const TYPE: &str = "union";
    const TITLE: &str = "Union";
    const CATEGORY: Category = Category::Flow;
    const INPUTS: Inputs = Inputs { min: 1, max: None };
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Append streams", "Dummy", "追加流", "空操作"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let inputs = (0..cx.hops().len()).map(|index| cx.input(index)).collect::<Result<Vec<_>>>()?;
        let inputs = if self.mapping == Lineup::Leading { leading(inputs, cx)? } else { inputs };
        let columns = self.columns(&inputs)?;
        let lined_up = |(index, input): (usize, &Rows)| {
            let value = |column: &Column| match column.fields[index] {
                Some(field) => cx.convert(input, field, &column.data_type.clone().into(), "mapping"),
                None => {
                    cx.warn(
                        Problem::new(codes::FIELD_NOT_IN_ALL)
                            .arg("name", &column.name)
                            .arg("step", &cx.hops()[index].name),
                    );
                    Ok(Expr::Literal(ScalarValue::try_from(&column.data_type).map_err(planning)?, None))
                }
            };
            let fields = Problems::gather(columns.iter().map(|column| Ok((column.name.clone(), value(column)?))))?;
            Ok(Arc::new(input.clone().project(fields)?.0))
        };
        let parts = Problems::gather(inputs.iter().enumerate().map(lined_up))?;
        if let [only] = parts.as_slice() {
            return Ok(Plan::Rows(Rows(LogicalPlan::clone(only))));
        }
        let union = logical_expr::Union::try_new(parts).map_err(planning)?;
        Ok(Plan::Rows(Rows(LogicalPlan::Union(union))))
    }
}

/// Each input without the fields that follow those of the narrowest. One that begins otherwise stays whole.
fn leading(inputs: Vec<Rows>, cx: &PlanContext) -> Result<Vec<Rows>> {
    let narrowest = inputs.iter().min_by_key(|input| input.names().count());
    let common = Vec::from_iter(narrowest.into_iter().flat_map(|input| input.names()));
    let cut = |input: &Rows| {
        if !input.names().zip(&common).all(|(own, other)| names::same(own, other)) {
            return Ok(input.clone());
        }
        let mut fields = input.columns();
        fields
            .drain(common.len()..)
            .for_each(|(name, _)| cx.warn(Problem::new(codes::FURTHER_FIELD_LEFT_OUT).arg("name", name)));
        input.clone().project(fields)
    };
    inputs.iter().map(cut).collect()
}

/// A type for the values of both. Text holds any value, where a number would turn `007` into 7.
pub fn holding(left: &DataType, right: &DataType) -> Result<DataType> {
    if [left, right].contains(&&DataType::Utf8) { Ok(DataType::Utf8) } else { types::common(left, right) }
}

impl Union {
    fn columns(&self, inputs: &[Rows]) -> Result<Vec<Column>> {
        let mut columns: Vec<Column> = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            let count = input.names().count();
            if self.mapping != Lineup::ByName && index > 0 && count != columns.len() {
                return Err(Problem::new(WRONG_FIELD_COUNT)
                    .arg("fields", count)
                    .arg("columns", columns.len())
                    .at("mapping")
                    .into());
            }
            for (field, name) in input.names().enumerate() {
                let own = input.field(field).data_type();
                let known = match self.mapping {
                    Lineup::ByName => names::position(name, columns.iter().map(|column| column.name.as_str()))?,
                    Lineup::ByPosition | Lineup::Leading => Some(field),
                };
                let Some(column) =
                    known.and_then(|known| columns.get_mut(known)).filter(|column| column.fields[index].is_none())
                else {
                    let fields = (0..inputs.len()).map(|input| (input == index).then_some(field)).collect();
                    columns.push(Column { name: name.to_owned(), data_type: own.clone(), fields });
                    continue;
                };
                column.fields[index] = Some(field);
                column.data_type =
                    holding(own, &column.data_type).map_err(|problems| problems.map(|problem| problem.field(name)))?;
            }
        }
        Ok(columns)
    }
}

//! How a `table-lookup` joins the incoming rows, as a query `k`, to its table `t`.

use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::{FieldName, PlanContext, Rows};

use crate::catalog::{Table, TableColumn};
use crate::codes;
use crate::conditions::{self, Comparison, Condition};
use crate::dialect::Dialect;

pub struct Search {
    /// The column for each of `arguments`.
    pub compared: Vec<TableColumn>,
    pub arguments: Rows,
    pub on: String,
}

impl Search {
    pub fn new(
        keys: &IndexMap<String, FieldName>,
        conditions: &[Condition],
        table: &Table,
        dialect: Dialect,
        cx: &PlanContext,
    ) -> Result<Self> {
        let input = cx.input(0)?;
        let of_keys = keys.keys().map(|column| (column, Comparison::Equal, format!("keys/{column}")));
        let further = conditions.iter().enumerate();
        let tests =
            of_keys.chain(further.map(|(index, test)| (&test.column.0, test.is, format!("conditions/{index}"))));
        let tests = Problems::gather(tests.map(|(column, comparison, at)| {
            Ok((table.column(column).map_err(|problems| problems.at(&at))?, comparison, at))
        }))?;
        let mut values = Problems::gather(keys.iter().map(|(column, field)| {
            let field = input.find(&field.0).map_err(|problems| problems.at(&format!("keys/{column}")))?;
            Ok((input.field(field).name().clone(), input.column(field)))
        }))?;
        values.extend(conditions::values(conditions, &input, cx)?);
        if values.is_empty() {
            return Err(Problem::new(codes::NO_KEYS).at("keys").into());
        }

        let (given, mut compared, mut arguments, mut on) =
            (input.arguments(values)?, Vec::new(), Vec::new(), Vec::new());
        for (column, comparison, at) in &tests {
            let (column, place) = (&table.columns[*column], arguments.len());
            on.push(comparison.sql(&format!("t.{}", dialect.name(&column.name)), &format!("k.c{place}")));
            if comparison.takes_value() {
                let kind = comparison.kind(given.field(place).data_type(), column, dialect);
                arguments.push((given.field(place).name().clone(), cx.cast(&given, place, &kind.into(), at)?));
                compared.push(column.clone());
            }
        }
        if table.is_scanned_for(&Vec::from_iter(tests.iter().map(|(column, ..)| *column))) {
            let columns = names::list(compared.iter().map(|column| column.name.as_str()));
            cx.warn(Problem::new(codes::NO_INDEX).arg("columns", columns).at("keys"));
        }
        Ok(Self { compared, arguments: given.arguments(arguments)?, on: on.join(" and ") })
    }
}

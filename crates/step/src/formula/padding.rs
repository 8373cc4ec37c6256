//! The library's functions that make text of a length that they are told, with a limit on it.

use std::sync::Arc;

use arrow::array::AsArray;
use arrow::datatypes::{DataType, Int64Type};
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature};
use samovar_model::Problem;

use crate::codes;

const MAX_MEGABYTES: i64 = 64;

/// Any other function stays as it is.
pub fn limited(function: Arc<ScalarUDF>) -> Arc<ScalarUDF> {
    match function.name() {
        "lpad" | "rpad" | "repeat" | "space" => Arc::new(ScalarUDF::new_from_impl(Limited(function))),
        _ => function,
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Limited(Arc<ScalarUDF>);

impl ScalarUDFImpl for Limited {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        self.0.signature()
    }

    fn return_type(&self, arguments: &[DataType]) -> Result<DataType> {
        self.0.inner().return_type(arguments)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let argument = |index: usize, kind| call.args[index].cast_to(&kind, None)?.into_array(call.number_rows);
        let counts = argument(usize::from(self.name() != "space"), DataType::Int64)?;
        let parts = (self.name() == "repeat").then(|| argument(0, DataType::Utf8)).transpose()?;
        let each = |row| parts.as_ref().map_or(1, |parts| parts.as_string::<i32>().value_length(row).into());
        let mut counts = counts.as_primitive::<Int64Type>().iter().enumerate();
        if counts.any(|(row, count)| count.is_some_and(|count| count.saturating_mul(each(row)) > MAX_MEGABYTES << 20)) {
            let problem = Problem::new(codes::RESULT_TOO_LONG).arg("name", self.name()).arg("limit", MAX_MEGABYTES);
            return Err(codes::to_datafusion(problem));
        }
        self.0.invoke_with_args(call)
    }
}

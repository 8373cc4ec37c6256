//! The exact percentile of a list of doubles. DataFusion's aggregate keeps only six places of the interpolation.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Float64Array};
use arrow::datatypes::{DataType, Float64Type};
use samovar_model::{Problem, Result};

use super::kernel::{Kernel, at};
use crate::codes;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Percentile;

fn percentile(mut values: Vec<f64>, fraction: f64) -> Option<f64> {
    values.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan())));
    let position = values.len().checked_sub(1)? as f64 * fraction;
    let (below, above) = (position.floor(), position.ceil());
    let (low, high) = (values[below as usize], values[above as usize]);
    Some(if low == high { low } else { (above - position) * low + (position - below) * high })
}

impl Kernel for Percentile {
    fn name(&self) -> &str {
        "percentile"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Float64)
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let (lists, fractions) = (arguments[0].as_list::<i32>(), arguments[1].as_primitive::<Float64Type>());
        if fractions.iter().any(|fraction| !fraction.is_some_and(|fraction| (0.0..=1.0).contains(&fraction))) {
            let problem = Problem::new(codes::WRONG_ARGUMENTS).arg("name", "percentile");
            return Err(problem.arg("usage", "percentile(double, 0.0 .. 1.0)").into());
        }
        let each = |row| {
            let list = lists.is_valid(at(lists, row)).then(|| lists.value(at(lists, row)))?;
            percentile(
                list.as_primitive::<Float64Type>().iter().flatten().collect(),
                fractions.value(at(fractions, row)),
            )
        };
        Ok(Arc::new((0..rows).map(each).collect::<Float64Array>()))
    }
}

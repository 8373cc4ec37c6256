//! Functions of doubles where DataFusion's differ from Java's at NULL, NaN, infinity or a zero's sign.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Float64Array};
use arrow::datatypes::{DataType, Float32Type, Float64Type};
use samovar_model::Result;

use super::kernel::{Kernel, at};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doubles {
    /// One zero and one NaN. Arrow compares bits, which tells -0.0 from 0.0 and puts some NaNs below every number.
    Comparable,
    Root,
    Sign,
    Power,
    /// A base, then a number.
    Logarithm,
}

impl Doubles {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Root, Self::Sign, Self::Power, Self::Logarithm].into_iter().find(|function| function.name() == name)
    }

    fn of_pair(self, first: f64, second: f64) -> Option<f64> {
        match self {
            Self::Power if first.abs() == 1.0 && !second.is_finite() => Some(f64::NAN),
            Self::Power => Some(first.powf(second)),
            _ if first <= 0.0 || second <= 0.0 => None,
            _ => Some(second.ln() / first.ln()),
        }
    }
}

fn each(values: &ArrayRef, function: impl Fn(f64) -> f64) -> ArrayRef {
    match values.as_primitive_opt::<Float32Type>() {
        Some(floats) => Arc::new(floats.unary::<_, Float32Type>(|value| function(value.into()) as f32)),
        None => Arc::new(values.as_primitive::<Float64Type>().unary::<_, Float64Type>(function)),
    }
}

impl Kernel for Doubles {
    fn name(&self) -> &str {
        ["comparable", "sqrt", "sign", "power", "log"][*self as usize]
    }

    fn result(&self, arguments: &[DataType]) -> Result<DataType> {
        Ok(arguments[0].clone())
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        Ok(match self {
            Self::Comparable => each(&arguments[0], |value| if value.is_nan() { f64::NAN } else { value + 0.0 }),
            Self::Root => each(&arguments[0], f64::sqrt),
            Self::Sign => each(&arguments[0], |value| if value == 0.0 { value } else { value.signum() }),
            Self::Power | Self::Logarithm => {
                let value = |side: usize, row| {
                    let side = arguments[side].as_primitive::<Float64Type>();
                    side.is_valid(at(side, row)).then(|| side.value(at(side, row)))
                };
                Arc::new((0..rows).map(|row| self.of_pair(value(0, row)?, value(1, row)?)).collect::<Float64Array>())
            }
        })
    }
}

//! `round`, `floor` and `ceil` with Spark's result types. `round` goes half away from zero, on the decimal
//! spelling of a double: `round(2.675e0, 2)` is 2.68.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::{DataType, Decimal128Type, Float64Type};
use chrono_tz::Tz;
use samovar_model::{Problem, Result};

use super::kernel::Kernel;
use crate::codes;
use crate::convert::numbers::divide_rounding;
use crate::convert::parse::{self, POWERS_OF_TEN};
use crate::convert::{Conversion, Rules};
use crate::types::{self, MAX_DIGITS};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To this many places after the point; a negative count rounds to tens, hundreds and so on.
    Nearest(i8),
    Floor,
    Ceiling,
}

impl Rounding {
    fn places(self) -> i8 {
        if let Self::Nearest(places) = self { places } else { 0 }
    }

    fn double(self, value: f64) -> f64 {
        match self {
            Self::Floor => value.floor(),
            Self::Ceiling => value.ceil(),
            Self::Nearest(places) => {
                let unit = 10f64.powi(places.into());
                let raised = value * unit;
                // Away from a tie, the rounding error of that product cannot change the result.
                if (0..=15).contains(&places) && raised.abs() < 1e9 && (raised.abs().fract() - 0.5).abs() > 1e-4 {
                    return raised.round() / unit + 0.0;
                }
                let spelled = format!("{value:e}");
                let Some((digits, exponent)) = spelled.split_once('e') else { return value };
                let raised = format!("{digits}e{}", exponent.parse::<i32>().unwrap_or(0) + i32::from(places));
                let rounded = parse::scaled(raised.as_bytes(), 0, true).ok();
                rounded.and_then(|rounded| format!("{rounded}e{}", -places).parse().ok()).unwrap_or(value)
            }
        }
    }

    /// `value` with its last `cut` digits rounded away.
    fn decimal(self, value: i128, cut: usize) -> i128 {
        let Some(unit) = POWERS_OF_TEN.get(cut) else { return 0 };
        match self {
            Self::Nearest(_) => divide_rounding(value, *unit),
            Self::Floor => value.div_euclid(*unit),
            Self::Ceiling => -(-value).div_euclid(*unit),
        }
    }
}

impl Kernel for Rounding {
    fn name(&self) -> &str {
        match self {
            Self::Nearest(_) => "round",
            Self::Floor => "floor",
            Self::Ceiling => "ceil",
        }
    }

    fn result(&self, arguments: &[DataType]) -> Result<DataType> {
        let from = types::canonical(&arguments[0]);
        Conversion::new(DataType::Float64, Rules::Spark, Tz::UTC).check(&from)?;
        Ok(match (self, &from) {
            (Self::Floor | Self::Ceiling, DataType::Decimal128(_, 0)) => from,
            (_, DataType::Decimal128(precision, scale)) => {
                let (whole, places) = (precision - *scale as u8 + 1, self.places().clamp(0, *scale));
                let whole = whole.max(self.places().min(0).unsigned_abs() + 1);
                DataType::Decimal128((whole + places as u8).min(MAX_DIGITS), places)
            }
            (Self::Floor | Self::Ceiling, _) => DataType::Int64,
            (_, number) if number.is_numeric() => from,
            _ => DataType::Float64,
        })
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let result = self.result(&[arguments[0].data_type().clone()])?;
        let convert = |array: &ArrayRef, to| Conversion::new(to, Rules::Spark, Tz::UTC).all(array);
        let rounded: ArrayRef = match types::digits(&types::canonical(arguments[0].data_type())) {
            Some((_, scale)) => {
                let (scale, places) = (scale as i8, self.places().min(scale as i8));
                let (cut, zeros) =
                    ((scale - places) as usize, POWERS_OF_TEN[usize::from(places.min(0).unsigned_abs())]);
                let overflow = || Problem::new(codes::OVERFLOW).arg("type", types::name(&result));
                let values = convert(&arguments[0], DataType::Decimal128(MAX_DIGITS, scale))?;
                let values = values.as_primitive::<Decimal128Type>().try_unary::<_, Decimal128Type, _>(|value| {
                    let rounded = self.decimal(value, cut).checked_mul(zeros);
                    rounded
                        .filter(|rounded| rounded.abs() < POWERS_OF_TEN[usize::from(MAX_DIGITS)])
                        .ok_or_else(overflow)
                })?;
                Arc::new(values.with_data_type(DataType::Decimal128(MAX_DIGITS, places.max(0))))
            }
            None => {
                let values = convert(&arguments[0], DataType::Float64)?;
                Arc::new(values.as_primitive::<Float64Type>().unary::<_, Float64Type>(|value| self.double(value)))
            }
        };
        convert(&rounded, result)
    }
}

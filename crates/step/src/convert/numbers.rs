//! Conversions among numbers. A floating-point number stands for its shortest decimal spelling, so the
//! double 0.1 is exactly the decimal 0.1.

use arrow::array::{ArrayRef, ArrowPrimitiveType, AsArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type};
use samovar_model::Result;

use super::parse::{self, POWERS_OF_TEN};
use super::{Conversion, Converted, Fault, Rules, text};
use crate::codes;

/// `value / divisor`, rounded half away from zero.
pub fn divide_rounding(value: i128, divisor: i128) -> i128 {
    let (quotient, remainder) = (value / divisor, (value % divisor).abs());
    quotient + if remainder >= divisor.abs() - remainder { value.signum() * divisor.signum() } else { 0 }
}

impl Conversion {
    pub(super) fn convert_numbers(&self, array: &ArrayRef) -> Result<Converted> {
        Ok(match *array.data_type() {
            DataType::Decimal128(_, scale) => {
                let values = array.as_primitive::<Decimal128Type>();
                self.convert_exact(array, scale as u8, |row| values.value(row))
            }
            DataType::Float32 => {
                let values = array.as_primitive::<Float32Type>();
                self.convert_floating(array, |row| values.value(row))
            }
            DataType::Float64 => {
                let values = array.as_primitive::<Float64Type>();
                self.convert_floating(array, |row| values.value(row))
            }
            _ => {
                let wide = cast(array, &DataType::Int64).map_err(codes::arrow)?;
                let values = wide.as_primitive::<Int64Type>();
                self.convert_exact(array, 0, |row| values.value(row).into())
            }
        })
    }

    fn convert_exact(&self, array: &ArrayRef, scale: u8, value: impl Fn(usize) -> i128) -> Converted {
        match self.to {
            DataType::Float64 => self.each::<Float64Type>(array, |row| self.nearest(value(row), scale, 15)),
            DataType::Float32 => {
                self.each::<Float32Type>(array, |row| self.nearest(value(row), scale, 6).map(|value| value as f32))
            }
            _ => self.fit(array, |row, wanted| {
                let value = value(row);
                let Some(extra) = scale.checked_sub(wanted).filter(|extra| *extra > 0) else {
                    return value.checked_mul(POWERS_OF_TEN[usize::from(wanted - scale)]).ok_or(Fault::OutOfRange);
                };
                let unit = POWERS_OF_TEN[usize::from(extra)];
                match self.rules {
                    Rules::Exact if value % unit != 0 => Err(Fault::Lossy),
                    _ if self.to.is_integer() => Ok(value / unit),
                    _ => Ok(divide_rounding(value, unit)),
                }
            }),
        }
    }

    /// The double nearest to a decimal. The target keeps every number of up to `digits` digits.
    fn nearest(&self, value: i128, scale: u8, digits: usize) -> Result<f64, Fault> {
        // Both operands are exact as doubles, so the one rounding is the division's.
        if value.abs() < POWERS_OF_TEN[digits] && scale <= 18 {
            return Ok(value as i64 as f64 / POWERS_OF_TEN[usize::from(scale)] as i64 as f64);
        }
        let mut spelled = String::new();
        text::write_decimal(value, scale, &mut spelled);
        let nearest = parse::double(spelled.as_bytes())?;
        let back =
            || if self.to == DataType::Float32 { format!("{:e}", nearest as f32) } else { format!("{nearest:e}") };
        let kept = self.rules != Rules::Exact || parse::scaled(back().as_bytes(), scale, false) == Ok(value);
        if kept { Ok(nearest) } else { Err(Fault::Lossy) }
    }

    fn convert_floating<F: Into<f64> + std::fmt::LowerExp + Copy>(
        &self,
        array: &ArrayRef,
        value: impl Fn(usize) -> F,
    ) -> Converted {
        let exact = self.rules == Rules::Exact;
        match self.to {
            DataType::Float64 => self.each::<Float64Type>(array, |row| Ok(value(row).into())),
            DataType::Float32 => self.each::<Float32Type>(array, |row| self.narrow(value(row).into())),
            _ => self.fit(array, |row, scale| match value(row).into() {
                wide if !wide.is_finite() => Err(Fault::OutOfRange),
                wide if self.to.is_integer() && (!exact || wide.fract() == 0.0) => Ok(wide as i128),
                // SQL's cast widens a float first.
                wide if !exact => parse::scaled(format!("{wide:e}").as_bytes(), scale, true),
                _ => parse::scaled(format!("{:e}", value(row)).as_bytes(), scale, false),
            }),
        }
    }

    pub(super) fn narrow(&self, wide: f64) -> Result<f32, Fault> {
        let narrow = wide as f32;
        let is_same = || wide.is_nan() || f64::from(narrow) == wide || format!("{narrow:e}") == format!("{wide:e}");
        if self.rules != Rules::Exact || is_same() { Ok(narrow) } else { Err(Fault::Lossy) }
    }

    /// An integer or decimal column, from each row's value at the scale that is asked for.
    fn fit(&self, array: &ArrayRef, scaled: impl Fn(usize, u8) -> Result<i128, Fault>) -> Converted {
        match self.to {
            DataType::Int8 => self.fit_integer::<Int8Type>(array, scaled),
            DataType::Int16 => self.fit_integer::<Int16Type>(array, scaled),
            DataType::Int32 => self.fit_integer::<Int32Type>(array, scaled),
            DataType::Decimal128(precision, scale) => self.each::<Decimal128Type>(array, |row| {
                let value = scaled(row, scale as u8)?;
                if value.abs() < POWERS_OF_TEN[usize::from(precision)] { Ok(value) } else { Err(Fault::OutOfRange) }
            }),
            _ => self.fit_integer::<Int64Type>(array, scaled),
        }
    }

    fn fit_integer<T: ArrowPrimitiveType<Native: TryFrom<i128>>>(
        &self,
        array: &ArrayRef,
        scaled: impl Fn(usize, u8) -> Result<i128, Fault>,
    ) -> Converted {
        self.each::<T>(array, |row| scaled(row, 0)?.try_into().map_err(|_| Fault::OutOfRange))
    }
}

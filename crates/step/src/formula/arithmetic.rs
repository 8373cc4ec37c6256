//! `+ - * / % div` as in Spark's ANSI mode: overflow and division by zero fail the row, `/` never
//! truncates, and decimals stay exact until 38 digits force a rounding.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray, Datum, PrimitiveArray, Scalar, new_null_array};
use arrow::buffer::NullBuffer;
use arrow::compute::cast;
use arrow::compute::kernels::numeric;
use arrow::datatypes::{DataType, Date32Type, Decimal128Type, Float64Type, Int64Type, TimeUnit, i256};
use chrono_tz::Tz;
use samovar_model::{Problem, Problems, Result};

use super::kernel::{Kernel, at};
use crate::codes;
use crate::convert::parse::POWERS_OF_TEN;
use crate::convert::{Conversion, Rules};
use crate::types::{self, MAX_DIGITS, is_time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// `div`: the whole part of the quotient.
    Quotient,
}

/// What is known of an operand from its spelling. It is fixed when parsing, so that folding constants later
/// cannot change the type of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Any,
    /// An integer literal, which next to a decimal counts with only the digits that it has.
    Digits(u8),
    /// An interval with hours or less, which turns a date into a timestamp.
    Clock,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Arithmetic {
    pub operator: Operator,
    pub operands: [Operand; 2],
    pub zone: Tz,
}

enum Failure {
    Overflow,
    ByZero,
}

impl Arithmetic {
    /// The types that the operands are converted to, and that of the result.
    fn typed(&self, left: &DataType, right: &DataType) -> Result<([DataType; 2], DataType)> {
        use Operator::{Add, Divide, Quotient, Subtract};
        let known = |side: &DataType, other: &DataType| match (side, other) {
            (DataType::Null, other) if other.is_numeric() => types::canonical(other),
            (DataType::Null, other) if is_time(other) => DataType::Int32,
            (DataType::Null | DataType::Utf8, DataType::Interval(_)) => types::TIMESTAMP,
            (DataType::Null, _) => DataType::Float64,
            (DataType::UInt64, _) => DataType::Int64,
            _ => types::canonical(side),
        };
        let (left, right) = (known(left, right), known(right, left));
        let shifted = |time: &DataType| match time {
            DataType::Date32 if self.operands.contains(&Operand::Clock) => types::TIMESTAMP,
            _ => time.clone(),
        };
        let wrong = || {
            let problem = Problem::new(codes::WRONG_OPERANDS).arg("operator", self.name());
            Problems::from(problem.arg("left", types::name(&left)).arg("right", types::name(&right)))
        };
        Ok(match (&left, self.operator, &right) {
            (time, Add | Subtract, DataType::Interval(_)) if is_time(time) => ([shifted(time), right], shifted(time)),
            (DataType::Interval(_), Add, time) if is_time(time) => ([left, shifted(time)], shifted(time)),
            (DataType::Date32, Add | Subtract, days) if days.is_integer() => {
                ([left, DataType::Int64], DataType::Date32)
            }
            (days, Add, DataType::Date32) if days.is_integer() => ([DataType::Int64, right], DataType::Date32),
            (DataType::Date32, Subtract, DataType::Date32) => ([left, right], DataType::Int32),
            _ => match types::common(&left, &right).map_err(|_| wrong())? {
                DataType::Decimal128(..) => {
                    let digits = |side: usize, of: &DataType| match self.operands[side] {
                        Operand::Digits(digits) => (digits, 0),
                        _ => types::digits(of).unwrap_or_default(),
                    };
                    let sides = [digits(0, &left), digits(1, &right)];
                    (
                        sides.map(|(whole, scale)| DataType::Decimal128(whole + scale, scale as i8)),
                        self.decimal_result(sides),
                    )
                }
                common if common.is_integer() && self.operator != Divide => (
                    [DataType::Int64, DataType::Int64],
                    if self.operator == Quotient { DataType::Int64 } else { common },
                ),
                common if common.is_numeric() && self.operator != Quotient => (
                    [DataType::Float64, DataType::Float64],
                    if self.operator == Divide { DataType::Float64 } else { common },
                ),
                _ => return Err(wrong()),
            },
        })
    }

    fn decimal_result(&self, [(whole1, scale1), (whole2, scale2)]: [(u8, u8); 2]) -> DataType {
        let (whole, scale) = match self.operator {
            Operator::Add | Operator::Subtract => (whole1.max(whole2) + 1, scale1.max(scale2)),
            Operator::Multiply => (whole1 + whole2 + 1, scale1 + scale2),
            Operator::Divide => (whole1 + scale2, (scale1 + whole2 + scale2 + 1).max(6)),
            Operator::Remainder => (whole1.min(whole2), scale1.max(scale2)),
            Operator::Quotient => return DataType::Int64,
        };
        // Past 38 digits the fraction gives way, but keeps six places.
        let scale = scale.min(MAX_DIGITS.saturating_sub(whole).max(6));
        DataType::Decimal128((whole + scale).min(MAX_DIGITS), scale as i8)
    }

    fn integers(&self, left: i64, right: i64) -> Result<i64, Failure> {
        match self.operator {
            Operator::Add => left.checked_add(right),
            Operator::Subtract => left.checked_sub(right),
            Operator::Multiply => left.checked_mul(right),
            _ if right == 0 => return Err(Failure::ByZero),
            Operator::Remainder => Some(left.wrapping_rem(right)),
            Operator::Divide | Operator::Quotient => left.checked_div(right),
        }
        .ok_or(Failure::Overflow)
    }

    fn doubles(&self, left: f64, right: f64) -> Result<f64, Failure> {
        match self.operator {
            Operator::Add => Ok(left + right),
            Operator::Subtract => Ok(left - right),
            Operator::Multiply => Ok(left * right),
            _ if right == 0.0 => Err(Failure::ByZero),
            Operator::Remainder => Ok(left % right),
            Operator::Divide | Operator::Quotient => Ok(left / right),
        }
    }

    fn decimals(&self, sides: [&ArrayRef; 2], rows: usize, result: &DataType) -> Result<ArrayRef, Failure> {
        let [scale1, scale2] = sides.map(|side| types::digits(side.data_type()).unwrap_or_default().1);
        let (whole, scale) = types::digits(result).unwrap_or_default();
        let power = |exponent: u8| POWERS_OF_TEN[usize::from(exponent)];
        let values = match self.operator {
            // With room to spare in the result, these cannot overflow and need no rounding.
            Operator::Multiply if whole + scale < MAX_DIGITS => {
                pairs::<Decimal128Type>(sides, rows, |a, b| Ok(a.wrapping_mul(b)))
            }
            Operator::Add | Operator::Subtract if whole + scale < MAX_DIGITS => {
                let (up1, up2) = (
                    power(scale - scale1),
                    power(scale - scale2) * if self.operator == Operator::Add { 1 } else { -1 },
                );
                pairs::<Decimal128Type>(sides, rows, |a, b| Ok(a.wrapping_mul(up1).wrapping_add(b.wrapping_mul(up2))))
            }
            _ => {
                let wide = |exponent: u8| i256::from_i128(10).wrapping_pow(exponent.into());
                let aligned = scale1.max(scale2);
                // The result is `numerator / denominator`, with each side first raised by a power of ten.
                let (up1, up2, down) = match self.operator {
                    Operator::Multiply => (0, 0, scale1 + scale2 - scale),
                    Operator::Divide => {
                        ((scale + scale2).saturating_sub(scale1), scale1.saturating_sub(scale + scale2), 0)
                    }
                    Operator::Quotient => (aligned - scale1, aligned - scale2, 0),
                    _ => (aligned - scale1, aligned - scale2, aligned - scale),
                };
                let (up1, up2, down, limit) = (wide(up1), wide(up2), wide(down), power(whole + scale));
                pairs::<Decimal128Type>(sides, rows, |a, b| {
                    let raised = |value, up| i256::from_i128(value).checked_mul(up).ok_or(Failure::Overflow);
                    let value = self.wide_decimals(raised(a, up1)?, raised(b, up2)?, down)?;
                    value.to_i128().filter(|value| value.unsigned_abs() < limit.unsigned_abs()).ok_or(Failure::Overflow)
                })
            }
        }?;
        Ok(Arc::new(values.with_data_type(DataType::Decimal128(whole + scale, scale as i8))))
    }

    fn wide_decimals(&self, left: i256, right: i256, down: i256) -> Result<i256, Failure> {
        let (numerator, denominator) = match self.operator {
            Operator::Add => (left.checked_add(right), down),
            Operator::Subtract => (left.checked_sub(right), down),
            Operator::Multiply => (left.checked_mul(right), down),
            _ if right == i256::ZERO => return Err(Failure::ByZero),
            Operator::Divide => (Some(left), right),
            Operator::Remainder => (left.checked_rem(right), down),
            Operator::Quotient => (left.checked_div(right), down),
        };
        Ok(divide_rounding(numerator.ok_or(Failure::Overflow)?, denominator))
    }

    fn shift(&self, sides: [&ArrayRef; 2], result: &DataType) -> Result<ArrayRef> {
        // Days and months follow the wall clock of the project's zone.
        let zoned = DataType::Timestamp(TimeUnit::Microsecond, Some(self.zone.name().into()));
        let datum = |side: &ArrayRef| -> Result<Box<dyn Datum>> {
            let side = if *side.data_type() == types::instant() {
                cast(side, &zoned).map_err(codes::arrow)?
            } else {
                side.clone()
            };
            Ok(if side.len() == 1 { Box::new(Scalar::new(side)) } else { Box::new(side) })
        };
        let operation = if self.operator == Operator::Add { numeric::add } else { numeric::sub };
        operation(&*datum(sides[0])?, &*datum(sides[1])?)
            .and_then(|shifted| cast(&shifted, result))
            .map_err(codes::arrow)
    }
}

/// Rounds half away from zero.
pub fn divide_rounding(value: i256, divisor: i256) -> i256 {
    match (value.to_i128(), divisor.to_i128()) {
        (_, Some(1)) => value,
        (Some(value), Some(divisor)) if value != i128::MIN => {
            i256::from_i128(crate::convert::numbers::divide_rounding(value, divisor))
        }
        _ => {
            let remainder = (value % divisor).wrapping_abs();
            let away = remainder >= divisor.wrapping_abs() - remainder;
            value / divisor + if away { value.signum() * divisor.signum() } else { i256::ZERO }
        }
    }
}

fn pairs<T: ArrowPrimitiveType>(
    sides: [&ArrayRef; 2],
    rows: usize,
    operation: impl Fn(T::Native, T::Native) -> Result<T::Native, Failure>,
) -> Result<PrimitiveArray<T>, Failure> {
    let [left, right] = sides.map(|side| side.as_primitive::<T>());
    let [nulls1, nulls2] = sides.map(|side| side.nulls().filter(|nulls| nulls.len() == rows));
    let nulls = NullBuffer::union(nulls1, nulls2);
    let mut failure = None;
    let values = (0..rows).map(|row| {
        operation(left.values()[at(left, row)], right.values()[at(right, row)]).unwrap_or_else(|found| {
            if nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) {
                failure = Some(found);
            }
            T::Native::default()
        })
    });
    let values: Vec<_> = values.collect();
    failure.map_or_else(|| Ok(PrimitiveArray::new(values.into(), nulls)), Err)
}

impl Kernel for Arithmetic {
    fn name(&self) -> &str {
        ["+", "-", "*", "/", "%", "div"][self.operator as usize]
    }

    fn result(&self, arguments: &[DataType]) -> Result<DataType> {
        Ok(self.typed(&arguments[0], &arguments[1])?.1)
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let (wanted, result) = self.typed(arguments[0].data_type(), arguments[1].data_type())?;
        if arguments.iter().any(|side| side.logical_null_count() == side.len()) {
            return Ok(new_null_array(&result, rows));
        }
        let convert = |array: &ArrayRef, to: &DataType| Conversion::new(to.clone(), Rules::Spark, self.zone).all(array);
        let (left, right) = (convert(&arguments[0], &wanted[0])?, convert(&arguments[1], &wanted[1])?);
        let overflow = || Problems::from(Problem::new(codes::OVERFLOW).arg("type", types::name(&result)));
        let values = match wanted[0] {
            _ if wanted.iter().any(|side| matches!(side, DataType::Interval(_))) => {
                return self.shift([&left, &right], &result);
            }
            DataType::Decimal128(..) => self.decimals([&left, &right], rows, &result),
            DataType::Float64 => pairs::<Float64Type>([&left, &right], rows, |a, b| self.doubles(a, b))
                .map(|values| Arc::new(values) as _),
            _ => {
                let [left, right] = [left, right].map(|side| cast(&side, &DataType::Int64).map_err(codes::arrow));
                pairs::<Int64Type>([&left?, &right?], rows, |a, b| self.integers(a, b))
                    .map(|values| Arc::new(values) as _)
            }
        };
        match values {
            Ok(days) if result == DataType::Date32 => {
                let in_range = |days: i64| {
                    i32::try_from(days).ok().filter(|days| chrono::NaiveDate::from_epoch_days(*days).is_some())
                };
                Ok(Arc::new(
                    days.as_primitive::<Int64Type>()
                        .try_unary::<_, Date32Type, _>(|days| in_range(days).ok_or_else(overflow))?,
                ))
            }
            Ok(values) => convert(&values, &result).map_err(|_| overflow()),
            Err(Failure::Overflow) => Err(overflow()),
            Err(Failure::ByZero) => Err(Problem::new(codes::DIVISION_BY_ZERO).into()),
        }
    }
}

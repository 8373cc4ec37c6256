//! Values as Java's `Bytes.toBytes` gives them.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BinaryArray, BooleanArray, Decimal128Array, PrimitiveArray};
use arrow::datatypes::{
    ArrowPrimitiveType, DataType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use samovar_model::{Problem, Result};
use samovar_step::formula::kernel::Kernel;
use samovar_step::types;

use crate::codes;

pub fn check(kind: &DataType) -> Result<()> {
    match kind.is_numeric() || [DataType::Boolean, DataType::Utf8, DataType::Binary].contains(kind) {
        true => Ok(()),
        false => Err(Problem::new(codes::NO_BYTE_FORM).arg("type", types::name(kind)).into()),
    }
}

fn each<T: ArrowPrimitiveType, B: AsRef<[u8]>>(array: &ArrayRef, bytes: impl Fn(T::Native) -> B) -> BinaryArray {
    array.as_primitive::<T>().iter().map(|value| value.map(&bytes)).collect()
}

/// The scale, and the digits in as few bytes as keep their sign.
fn decimal(digits: i128, scale: i8) -> Vec<u8> {
    let spare = (digits.leading_zeros().max(digits.leading_ones()) as usize - 1) / 8;
    [&i32::from(scale).to_be_bytes(), &digits.to_be_bytes()[spare..]].concat()
}

/// Numbers and booleans.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ToBytes;

impl Kernel for ToBytes {
    fn name(&self) -> &str {
        "to_bytes"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Binary)
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let array = &arguments[0];
        Ok(Arc::new(match *array.data_type() {
            DataType::Int8 => each::<Int8Type, _>(array, i8::to_be_bytes),
            DataType::Int16 => each::<Int16Type, _>(array, i16::to_be_bytes),
            DataType::Int32 => each::<Int32Type, _>(array, i32::to_be_bytes),
            DataType::Int64 => each::<Int64Type, _>(array, i64::to_be_bytes),
            DataType::Float32 => each::<Float32Type, _>(array, f32::to_be_bytes),
            DataType::Float64 => each::<Float64Type, _>(array, f64::to_be_bytes),
            DataType::Decimal128(_, scale) => each::<Decimal128Type, _>(array, |digits| decimal(digits, scale)),
            _ => array.as_boolean().iter().map(|value| value.map(|is| [if is { 0xff } else { 0 }])).collect(),
        }))
    }
}

fn digits(bytes: &[u8], precision: u8, scale: i8) -> Option<i128> {
    let (own, digits) = bytes.split_first_chunk().filter(|(_, digits)| (1..=16).contains(&digits.len()))?;
    let digits = digits[1..].iter().fold(i128::from(digits[0] as i8), |sum, byte| sum << 8 | i128::from(*byte));
    let shift = i32::from(scale).checked_sub(i32::from_be_bytes(*own))?;
    let factor = 10i128.checked_pow(shift.unsigned_abs())?;
    let digits =
        if shift < 0 { (digits % factor == 0).then(|| digits / factor)? } else { digits.checked_mul(factor)? };
    (digits.unsigned_abs() < 10u128.pow(precision.into())).then_some(digits)
}

/// For numbers and booleans. A cell that holds no such value is NULL.
pub fn from_bytes(cells: &BinaryArray, kind: &DataType) -> ArrayRef {
    fn each<T: ArrowPrimitiveType, const WIDTH: usize>(
        cells: &BinaryArray,
        value: fn([u8; WIDTH]) -> T::Native,
    ) -> ArrayRef {
        Arc::new(cells.iter().map(|cell| Some(value(cell?.try_into().ok()?))).collect::<PrimitiveArray<T>>())
    }
    match *kind {
        DataType::Int8 => each::<Int8Type, _>(cells, i8::from_be_bytes),
        DataType::Int16 => each::<Int16Type, _>(cells, i16::from_be_bytes),
        DataType::Int32 => each::<Int32Type, _>(cells, i32::from_be_bytes),
        DataType::Int64 => each::<Int64Type, _>(cells, i64::from_be_bytes),
        DataType::Float32 => each::<Float32Type, _>(cells, f32::from_be_bytes),
        DataType::Float64 => each::<Float64Type, _>(cells, f64::from_be_bytes),
        DataType::Decimal128(precision, scale) => Arc::new(
            cells
                .iter()
                .map(|cell| digits(cell?, precision, scale))
                .collect::<Decimal128Array>()
                .with_data_type(kind.clone()),
        ),
        _ => Arc::new(
            cells
                .iter()
                .map(|cell| cell.filter(|cell| cell.len() == 1).map(|cell| cell[0] != 0))
                .collect::<BooleanArray>(),
        ),
    }
}

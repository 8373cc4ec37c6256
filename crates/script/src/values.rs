//! Between fields and JavaScript's values. No digit is lost on either way without an error.

use std::fmt::Write;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanBuilder, Float64Builder, StringBuilder};
use arrow::compute::cast;
use arrow::compute::kernels::zip::zip;
use arrow::datatypes::{DataType, Decimal128Type, Float64Type, Int64Type, TimestampMicrosecondType};
use boa_engine::object::builtins::{JsDate, JsUint8Array};
use boa_engine::{Context, JsBigInt, JsResult, JsString, JsValue, JsVariant, js_string};
use chrono_tz::Tz;
use samovar_model::Result;
use samovar_step::codes::arrow;
use samovar_step::convert::{Cells, Conversion, Converted, Fault, Rules, text, times};
use samovar_step::types;

use crate::library::{self, failure};

/// Up to here a double holds every whole number.
const SAFE_INTEGER: i64 = (1 << 53) - 1;

/// A double gives back every decimal of this many digits.
const SAFE_DIGITS: usize = 15;

const LONG_DECIMAL: &str = "(text) => ({ toString: () => text, toJSON: () => text, valueOf() { \
    throw new RangeError(`${text} has more digits than a number holds; take it as text with String(), or compute it in a formula`); } })";

/// A column, as it is cheapest to read.
pub enum Input {
    Integers(ArrayRef),
    Doubles(ArrayRef),
    Decimals(ArrayRef, u8),
    /// Wall-clock times or instants.
    Times(ArrayRef, bool),
    Other(ArrayRef),
}

impl Input {
    pub fn new(array: &ArrayRef, zone: Tz) -> Result<Self> {
        let converted = |to| Conversion::new(to, Rules::Exact, zone).all(array);
        Ok(match *array.data_type() {
            ref kind if kind.is_integer() => Self::Integers(cast(array, &DataType::Int64).map_err(arrow)?),
            ref kind if kind.is_floating() => Self::Doubles(cast(array, &DataType::Float64).map_err(arrow)?),
            DataType::Decimal128(_, scale @ 0..) => Self::Decimals(array.clone(), scale as u8),
            DataType::Timestamp(_, Some(_)) => Self::Times(array.clone(), true),
            DataType::Date32 | DataType::Timestamp(..) => Self::Times(converted(types::TIMESTAMP)?, false),
            DataType::Boolean | DataType::Binary => Self::Other(array.clone()),
            _ => Self::Other(converted(DataType::Utf8)?),
        })
    }

    pub fn value(&self, row: usize, zone: Tz, context: &mut Context) -> JsResult<JsValue> {
        let (Self::Integers(array)
        | Self::Doubles(array)
        | Self::Decimals(array, _)
        | Self::Times(array, _)
        | Self::Other(array)) = self;
        Ok(match self {
            _ if array.is_null(row) => JsValue::null(),
            Self::Integers(_) => match array.as_primitive::<Int64Type>().value(row) {
                value if value.unsigned_abs() <= SAFE_INTEGER as u64 => value.into(),
                value => JsBigInt::from(value).into(),
            },
            Self::Doubles(_) => array.as_primitive::<Float64Type>().value(row).into(),
            Self::Decimals(_, scale) => decimal(array.as_primitive::<Decimal128Type>().value(row), *scale, context)?,
            Self::Times(_, is_instant) => {
                date(array.as_primitive::<TimestampMicrosecondType>().value(row), *is_instant, zone, context)?
            }
            Self::Other(_) => match array.data_type() {
                DataType::Boolean => array.as_boolean().value(row).into(),
                DataType::Binary => {
                    JsUint8Array::from_iter(array.as_binary::<i32>().value(row).iter().copied(), context)?.into()
                }
                _ => JsString::from(array.as_string::<i32>().value(row)).into(),
            },
        })
    }
}

fn decimal(value: i128, scale: u8, context: &mut Context) -> JsResult<JsValue> {
    // Both are exact as doubles, so their quotient is the nearest to the decimal.
    if value.unsigned_abs() < 10u128.pow(SAFE_DIGITS as u32) && scale <= 18 {
        return Ok((value as i64 as f64 / 10i64.pow(scale.into()) as f64).into());
    }
    let mut spelled = String::new();
    text::write_decimal(value, scale, &mut spelled);
    let is_short = spelled.replace(['-', '.'], "").trim_matches('0').len() <= SAFE_DIGITS;
    match spelled.parse::<f64>() {
        Ok(number) if number.abs() <= SAFE_INTEGER as f64 && (is_short || scale == 0) => Ok(number.into()),
        _ if scale == 0 => Ok(JsBigInt::from(value).into()),
        _ => library::call(LONG_DECIMAL, &[JsString::from(spelled).into()], context),
    }
}

/// A date holds milliseconds, and no time that the clocks skip. What it cannot hold rides along as its `rest`, in
/// microseconds, beside the `restAt` for which that was worked out.
fn date(micros: i64, is_instant: bool, zone: Tz, context: &mut Context) -> JsResult<JsValue> {
    let out_of_range = || failure("this time is beyond JavaScript's dates");
    let millis =
        if is_instant { micros } else { times::to_utc(micros, zone).ok_or_else(out_of_range)? }.div_euclid(1000);
    let rest = micros
        - if is_instant { millis * 1000 } else { times::to_local(millis * 1000, zone).ok_or_else(out_of_range)? };
    let date = JsDate::new(context);
    date.set_time(millis as f64, context)?;
    if rest != 0 {
        date.set(js_string!("rest"), rest as f64, true, context)?;
        date.set(js_string!("restAt"), millis as f64, true, context)?;
    }
    Ok(date.into())
}

/// The values that a script gives a field. All but doubles and bytes go through their text, as from a file.
pub struct Output {
    conversion: Conversion,
    doubles: Option<Float64Builder>,
    texts: StringBuilder,
    /// If the field has a mask, the values that it reads: those that were text in the script.
    masked: Option<BooleanBuilder>,
}

/// The row, fault and text of a value that its field cannot take.
type Refusal = (usize, Fault, String);

/// A value between its script and its field.
pub enum Cell {
    Null,
    Double(f64),
    /// A number or a date, spelled as no mask has it.
    Plain(String),
    Text(String),
}

impl Output {
    pub fn new(conversion: &Conversion) -> Self {
        let masked = conversion.mask().map(|_| BooleanBuilder::new());
        let doubles = (conversion.to == DataType::Float64 && masked.is_none()).then(Float64Builder::new);
        Self { conversion: conversion.clone(), doubles, texts: StringBuilder::new(), masked }
    }

    pub fn cell(to: &DataType, value: &JsValue, zone: Tz, context: &mut Context) -> JsResult<Cell> {
        let number = match value.variant() {
            JsVariant::Null | JsVariant::Undefined => return Ok(Cell::Null),
            JsVariant::Integer32(number) => number.into(),
            JsVariant::Float64(number) => number,
            JsVariant::Object(object) if let Ok(date) = JsDate::from_object(object.clone()) => {
                return time(&date, to, zone, context);
            }
            JsVariant::Object(object) if let Ok(bytes) = JsUint8Array::from_object(object.clone()) => {
                let bytes: Vec<_> = bytes.iter(context).collect();
                // Each byte as the character of that number, which `finish` undoes.
                return Ok(Cell::Text(if *to == DataType::Binary {
                    bytes.into_iter().map(char::from).collect()
                } else {
                    String::from_utf8(bytes).map_err(failure)?
                }));
            }
            JsVariant::BigInt(whole) if to.is_floating() => match whole.to_f64() {
                number if format!("{number:.0}") == whole.to_string() => number,
                _ => return Err(failure(format!("{whole} has more digits than a double holds"))),
            },
            JsVariant::BigInt(whole) => return Ok(Cell::Plain(whole.to_string())),
            JsVariant::Boolean(truth) if types::digits(to).is_some() || to.is_floating() => u8::from(truth).into(),
            JsVariant::Object(_) if to.is_numeric() => {
                if to.is_floating() {
                    // A long decimal refuses this.
                    value.to_number(context)?;
                }
                return Ok(Cell::Plain(library::text(value, context)?));
            }
            _ => {
                let text = library::text(value, context)?;
                return Ok(Cell::Text(if *to == DataType::Binary {
                    text.bytes().map(char::from).collect()
                } else {
                    text
                }));
            }
        };
        Ok(match to {
            DataType::Float64 => Cell::Double(number),
            _ if types::digits(to).is_some() && number.is_finite() && number.abs() > SAFE_INTEGER as f64 => {
                return Err(failure(format!(
                    "{number} is beyond the whole numbers that JavaScript holds exactly; use BigInt"
                )));
            }
            _ if types::digits(to).is_some_and(|(_, scale)| has_noise(number, scale)) => {
                Cell::Plain(format!("{number:.0$e}", SAFE_DIGITS - 1).parse::<f64>().unwrap_or(number).to_string())
            }
            DataType::Float32 => Cell::Plain((number as f32).to_string()),
            _ if number.fract() == 0.0 && number.abs() < 1e15 => {
                Cell::Plain(itoa::Buffer::new().format(number as i64).to_owned())
            }
            _ => Cell::Plain(library::text(value, context)?),
        })
    }

    /// Gives the text of a value that a field of doubles cannot take.
    pub fn check(&self, cell: &mut Cell) -> Option<String> {
        let (Some(_), Cell::Plain(text) | Cell::Text(text)) = (&self.doubles, &*cell) else { return None };
        *cell = match text.trim() {
            "" => Cell::Null,
            text => match text.parse() {
                Ok(number) => Cell::Double(number),
                Err(_) => return Some(text.to_owned()),
            },
        };
        None
    }

    pub fn push(&mut self, cell: Cell) {
        if let Some(masked) = &mut self.masked {
            masked.append_value(matches!(cell, Cell::Text(_)));
        }
        match (&mut self.doubles, cell) {
            (Some(doubles), Cell::Double(number)) => doubles.append_value(number),
            (Some(doubles), _) => doubles.append_null(),
            (None, Cell::Plain(text) | Cell::Text(text)) => self.texts.append_value(text),
            (None, Cell::Double(number)) => self.texts.append_value(number.to_string()),
            (None, Cell::Null) => self.texts.append_null(),
        }
    }

    pub fn finish(mut self, zone: Tz) -> Result<(ArrayRef, Vec<Refusal>)> {
        let texts = self.texts.finish();
        Ok(match (&mut self.doubles, &self.conversion.to) {
            (Some(doubles), _) => (Arc::new(doubles.finish()), Vec::new()),
            (_, DataType::Utf8) => (Arc::new(texts), Vec::new()),
            (_, DataType::Binary) => {
                let bytes =
                    texts.iter().map(|text| text.map(|text| text.chars().map(|byte| byte as u8).collect::<Vec<_>>()));
                (Arc::new(bytes.collect::<arrow::array::BinaryArray>()), Vec::new())
            }
            _ => {
                let Converted { mut array, mut faults } = self.conversion.parse(&Cells::of(&texts));
                if let Some(masked) = self.masked.as_mut().map(BooleanBuilder::finish) {
                    let plain =
                        Conversion::new(self.conversion.to.clone(), Rules::Exact, zone).parse(&Cells::of(&texts));
                    array = zip(&masked, &array, &plain.array).map_err(arrow)?;
                    faults.retain(|(row, _)| masked.value(*row));
                    faults.extend(plain.faults.into_iter().filter(|(row, _)| !masked.value(*row)));
                }
                (array, faults.into_iter().map(|(row, fault)| (row, fault, texts.value(row).to_owned())).collect())
            }
        })
    }
}

/// Whether its digits after the fifteenth are only the noise of binary arithmetic, as in 0.1 + 0.2. They are not if the
/// number is so large that they reach the field's own places.
fn has_noise(number: f64, scale: u8) -> bool {
    let places = i32::from(scale.min(8)) + 1;
    number.fract() != 0.0 && number.abs() < 10f64.powi(SAFE_DIGITS as i32 - places)
}

fn time(date: &JsDate, to: &DataType, zone: Tz, context: &mut Context) -> JsResult<Cell> {
    let millis = date
        .get_time(context)?
        .as_number()
        .filter(|millis| millis.is_finite())
        .ok_or_else(|| failure("this is not a valid date"))?;
    let (rest, at) =
        (date.get(js_string!("rest"), context)?.as_number(), date.get(js_string!("restAt"), context)?.as_number());
    let rest = rest.map_or(0, |rest| {
        if at == Some(millis) && *to != types::instant() { rest as i64 } else { (rest as i64).rem_euclid(1000) }
    });
    let micros =
        if *to == types::instant() { Some(millis as i64 * 1000) } else { times::to_local(millis as i64 * 1000, zone) };
    let mut text = micros
        .and_then(|micros| times::civil(micros + rest))
        .ok_or_else(|| failure("this date is out of range"))?
        .to_string();
    let _ = write!(text, "{}", if *to == types::instant() { "Z" } else { "" });
    Ok(Cell::Plain(text))
}

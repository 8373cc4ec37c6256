//! Conversions between field types. A value that cannot be converted is a fault of its row, never a
//! silent NULL or a wrapped number.

mod cells;
pub mod decimal_format;
pub mod digits;
pub mod legacy_mask;
pub mod nested;
pub mod number_mask;
pub mod numbers;
pub mod parse;
pub mod text;
pub mod times;

use std::cell::RefCell;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, ArrowPrimitiveType, AsArray, BooleanArray, Date32Array, PrimitiveArray, StringBuilder,
    new_null_array,
};
use arrow::buffer::NullBuffer;
use arrow::compute::{CastOptions, can_cast_types, cast_with_options, max, min, take};
use arrow::datatypes::{DataType, Date32Type, Float64Type, TimestampMicrosecondType, UInt32Type};
use chrono_tz::Tz;
use datafusion::logical_expr::Expr;
use samovar_model::date_mask::{DateMask, offset_at};
use samovar_model::{Problem, Result};

pub use self::cells::Cells;
use self::number_mask::NumberMask;
use self::text::Style;
use crate::codes;
use crate::formula::kernel::{self, Kernel};
use crate::types::{self, is_time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    /// The value must survive: for files, `select` and outputs.
    Exact,
    /// SQL's `cast`, which rounds to a decimal's scale and cuts off fractions and times of day.
    Spark,
    /// SQL's `try_cast`, where a fault is NULL.
    SparkTry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Invalid,
    OutOfRange,
    Lossy,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Mask {
    Date(DateMask),
    Number(NumberMask),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Conversion {
    pub to: DataType,
    pub rules: Rules,
    zone: Tz,
    mask: Option<(String, Mask)>,
}

pub struct Converted {
    /// NULL in the rows that have a fault.
    pub array: ArrayRef,
    /// By row, ascending.
    pub faults: Vec<(usize, Fault)>,
}

impl From<ArrayRef> for Converted {
    fn from(array: ArrayRef) -> Self {
        Self { array, faults: Vec::new() }
    }
}

impl Conversion {
    pub fn new(to: DataType, rules: Rules, zone: Tz) -> Self {
        Self { to, rules, zone, mask: None }
    }

    /// The mask describes the text side. With `#` or `0` in it, it is a number's.
    pub fn with_mask(mut self, mask: Option<&str>) -> Result<Self> {
        let Some(text) = mask else { return Ok(self) };
        let is_number =
            !is_time(&self.to) && (text.contains('#') || (text.contains('0') && !text.contains(['y', 'H'])));
        let mask = if is_number { Mask::Number(NumberMask::new(text)?) } else { Mask::Date(DateMask::new(text)?) };
        self.mask = Some((text.to_owned(), mask));
        Ok(self)
    }

    pub fn mask(&self) -> Option<&str> {
        self.mask.as_ref().map(|(text, _)| text.as_str())
    }

    pub(crate) fn with_date_mask(self, text: &str, mask: DateMask) -> Self {
        Self { mask: Some((text.to_owned(), Mask::Date(mask))), ..self }
    }

    pub fn check(&self, from: &DataType) -> Result<()> {
        let to = &self.to;
        let is_plain = |side: &DataType| side.is_numeric() || *side == DataType::Boolean;
        let is_digits = |side: &DataType| side.is_integer() && self.rules == Rules::Exact;
        let possible = from == to
            || *from == DataType::Null
            || *to == DataType::Utf8
            || (*from == DataType::Utf8
                && !to.is_nested()
                && *to == types::canonical(to)
                && !matches!(to, DataType::Interval(_)))
            || (is_plain(from) && is_plain(to))
            || (is_time(from) && (is_time(to) || (is_digits(to) && self.mask.is_some())))
            || (is_digits(from) && is_time(to))
            || (from.is_nested() && self.rules != Rules::Exact && can_cast_types(from, to))
            || (from.is_nested() && to.is_nested() && self.sources(from).is_some());
        if !possible {
            return Err(Problem::new(codes::CANNOT_CONVERT)
                .arg("from", types::name(from))
                .arg("type", types::name(to))
                .into());
        }
        match &self.mask {
            Some((_, Mask::Date(_))) if is_time(from) != is_time(to) => Ok(()),
            Some((_, Mask::Number(_)))
                if from.is_numeric() != to.is_numeric() && [from, to].contains(&&DataType::Utf8) =>
            {
                Ok(())
            }
            Some(_) => Err(Problem::new(codes::MASK_NOT_USED).into()),
            None => Ok(()),
        }
    }

    /// `value`, of type `from`, converted. A literal is converted at once, so its fault is a problem at check time.
    pub fn expr(self, value: Expr, from: &DataType) -> Result<Expr> {
        if *from == self.to && self.mask.is_none() {
            return Ok(value);
        }
        self.check(&if *from == DataType::Null { DataType::Null } else { types::canonical(from) })?;
        match value {
            Expr::Literal(literal, _) => {
                crate::plan::literal(&self.all(&literal.to_array().map_err(codes::planning)?)?)
            }
            value => Ok(kernel::function(self).call(vec![value])),
        }
    }

    /// Every value converted, or the problem of the first that cannot be.
    pub fn all(&self, array: &ArrayRef) -> Result<ArrayRef> {
        let converted = self.apply(array)?;
        match converted.faults.first() {
            Some(&(row, fault)) if self.rules != Rules::SparkTry => {
                Err(self.problem(fault, text::shown(array, row, self.zone)).into())
            }
            _ => Ok(converted.array),
        }
    }

    pub fn problem(&self, fault: Fault, value: String) -> Problem {
        let problem = match (fault, &self.mask) {
            (Fault::Invalid, Some((mask, _))) => Problem::new(codes::NOT_OF_MASK).arg("mask", mask),
            (Fault::Invalid, None) => Problem::new(codes::NOT_OF_TYPE),
            (Fault::OutOfRange, _) => Problem::new(codes::OUT_OF_RANGE),
            (Fault::Lossy, _) => Problem::new(codes::WOULD_LOSE_DIGITS),
        };
        problem.arg("type", types::name(&self.to)).value(value)
    }

    pub fn apply(&self, array: &ArrayRef) -> Result<Converted> {
        let (from, to) = (array.data_type(), &self.to);
        Ok(match from {
            _ if from == to => array.clone().into(),
            DataType::Null => new_null_array(to, array.len()).into(),
            _ if from.is_nested() && to.is_nested() && self.rules == Rules::Exact => self.convert_nested(array)?,
            _ if *from != types::canonical(from) => self.apply(&library_cast(array, &types::canonical(from))?)?,
            DataType::Utf8 => self.parse(&Cells::of(array.as_string::<i32>())),
            DataType::Binary => self.parse(&Cells::of(array.as_binary::<i32>())),
            DataType::Date32 if *to == DataType::Utf8 => self.write_dates(array)?,
            _ if *to == DataType::Utf8 => self.write(array)?,
            _ if is_time(from) && is_time(to) => self.convert_times(array),
            // 20240131 as a number is a date's digits.
            _ if is_time(from) => Self::new(to.clone(), self.rules, self.zone).apply(&self.write(array)?.array)?,
            _ if is_time(to) => self.apply(&library_cast(array, &DataType::Utf8)?)?,
            _ if *to == DataType::Boolean => self.convert_to_boolean(array)?,
            _ if to.is_numeric() => self.convert_numbers(array)?,
            _ => library_cast(array, to)?.into(),
        })
    }

    fn convert_to_boolean(&self, array: &ArrayRef) -> Result<Converted> {
        let numbers = library_cast(array, &DataType::Float64)?;
        let mut faults = Vec::new();
        let values = numbers.as_primitive::<Float64Type>().iter().enumerate().map(|(row, number)| match number? {
            number if self.rules == Rules::Exact && number != 0.0 && number != 1.0 => {
                faults.push((row, Fault::Lossy));
                None
            }
            number => Some(number != 0.0),
        });
        Ok(Converted { array: Arc::new(values.collect::<BooleanArray>()), faults })
    }

    /// Dates repeat, so each thread writes the days of a range once and then copies their text.
    fn write_dates(&self, array: &ArrayRef) -> Result<Converted> {
        const BLOCK_DAYS: i32 = 1024;
        type Key = (Conversion, i32, i32);
        thread_local!(static WRITTEN: RefCell<Vec<(Key, ArrayRef)>> = RefCell::default());
        let days = array.as_primitive::<Date32Type>();
        let range = min(days).zip(max(days)).map(|(first, last)| (first & -BLOCK_DAYS, last | (BLOCK_DAYS - 1)));
        let Some((first, last)) = range.filter(|(first, last)| (last.abs_diff(*first) as usize) < 2 * days.len())
        else {
            return self.write(array);
        };
        let key = (self.clone(), first, last);
        let texts = match WRITTEN
            .with_borrow(|written| written.iter().find(|(known, _)| *known == key).map(|(_, texts)| texts.clone()))
        {
            Some(texts) => texts,
            None => self.write(&(Arc::new(Date32Array::from_iter_values(first..=last)) as ArrayRef))?.array,
        };
        if texts.null_count() > 0 {
            return self.write(array);
        }
        WRITTEN.with_borrow_mut(|written| {
            written.retain(|(known, _)| *known != key);
            written.truncate(7);
            written.insert(0, (key, texts.clone()));
        });
        let places = days.unary::<_, UInt32Type>(|day| day.clamp(first, last).abs_diff(first));
        Ok(take(&texts, &places, None).map_err(codes::arrow)?.into())
    }

    fn write(&self, array: &ArrayRef) -> Result<Converted> {
        let plain =
            text::writer(array, self.zone, if self.rules == Rules::Exact { Style::Plain } else { Style::Spark })?;
        let local = match &self.mask {
            Some((_, Mask::Date(_))) => Some(Self::new(types::TIMESTAMP, self.rules, self.zone).all(array)?),
            _ => None,
        };
        let local = local.as_ref().map(|local| local.as_primitive::<TimestampMicrosecondType>());
        let instants = array.as_primitive_opt::<TimestampMicrosecondType>().filter(|times| times.timezone().is_some());
        let mut builder = StringBuilder::with_capacity(array.len(), array.len() * 8);
        let (mut faults, mut cell) = (Vec::new(), String::new());
        for row in 0..array.len() {
            if array.is_null(row) {
                builder.append_null();
                continue;
            }
            cell.clear();
            let written = match (&self.mask, local) {
                (Some((_, Mask::Date(mask))), Some(local)) => {
                    times::civil(local.value(row)).ok_or(Fault::OutOfRange).map(|time| {
                        let offset = || match instants {
                            Some(instants) => ((local.value(row) - instants.value(row)) / times::SECOND) as i32,
                            None => offset_at(time, self.zone),
                        };
                        mask.write(time, offset, &mut cell);
                    })
                }
                (Some((_, Mask::Number(mask))), _) => {
                    plain(row, &mut cell);
                    mask.write(&std::mem::take(&mut cell), &mut cell)
                }
                _ => {
                    plain(row, &mut cell);
                    Ok(())
                }
            };
            builder.append_option(written.map_err(|fault| faults.push((row, fault))).ok().map(|()| &cell));
        }
        Ok(Converted { array: Arc::new(builder.finish()), faults })
    }

    /// A column of the target type, from a function of each row of `array` that is not NULL.
    fn each<T: ArrowPrimitiveType>(
        &self,
        array: &ArrayRef,
        value: impl Fn(usize) -> Result<T::Native, Fault>,
    ) -> Converted {
        let mut faults = Vec::new();
        // The slot of a NULL holds some number too: it is converted with the rest, and its fault ignored.
        let values = (0..array.len()).map(|row| {
            value(row).unwrap_or_else(|fault| {
                faults.extend(array.is_valid(row).then_some((row, fault)));
                T::Native::default()
            })
        });
        let values: Vec<_> = values.collect();
        let nulls = NullBuffer::union(
            array.nulls(),
            without(array.len(), faults.iter().map(|(row, _)| *row)).map(NullBuffer::new).as_ref(),
        );
        Converted {
            array: Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(self.to.clone())),
            faults,
        }
    }
}

/// A mask of `length` rows that is false at `rows`, or `None` if there are none.
pub fn without(length: usize, rows: impl Iterator<Item = usize>) -> Option<arrow::buffer::BooleanBuffer> {
    let mut rows = rows.peekable();
    rows.peek()?;
    let mut mask = arrow::array::BooleanBufferBuilder::new(length);
    mask.append_n(length, true);
    rows.for_each(|row| mask.set_bit(row, false));
    Some(mask.finish())
}

fn library_cast(array: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() }).map_err(codes::arrow)
}

impl Kernel for Conversion {
    fn name(&self) -> &str {
        "convert"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(self.to.clone())
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        self.all(&arguments[0])
    }
}

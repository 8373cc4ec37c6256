//! Functions of one value and some options, which are text, and nearly always the same for every row.

use std::cmp::Ordering;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringBuilder, TimestampMicrosecondArray, new_null_array};
use arrow::compute::concat;
use arrow::datatypes::{DataType, TimestampMicrosecondType};
use chrono::NaiveDate;
use chrono_tz::Tz;
use samovar_model::{Problem, Problems, Result};

use super::kernel::{Kernel, at};
use crate::convert::decimal_format::DecimalFormat;
use crate::convert::digits::{Digits, Round};
use crate::convert::legacy_mask::{LegacyMask, Reading};
use crate::convert::text::{self, Style};
use crate::convert::{Conversion, Rules, times};
use crate::{codes, types};

const MOST_PLACES: i32 = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// A pattern, its marks and a way to round.
    FormatDecimal,
    /// A pattern and its marks.
    UnformatNumber,
    /// The places and a way to round.
    RoundTo,
    /// A mask and a zone.
    LegacyFormat,
    /// A mask, the run's start, a zone, and whether it is lenient.
    LegacyParse,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Masked {
    pub function: Function,
    pub zone: Tz,
}

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::FormatDecimal, Self::UnformatNumber, Self::RoundTo, Self::LegacyFormat, Self::LegacyParse];
        all.into_iter().find(|function| function.name() == name)
    }

    fn name(self) -> &'static str {
        ["format_decimal", "unformat_number", "round_to", "legacy_format", "legacy_parse"][self as usize]
    }
}

fn not_of_mask(kind: &str, mask: &str, value: &str) -> Problems {
    Problem::new(codes::NOT_OF_MASK).arg("type", kind).arg("mask", mask).value(value.to_owned()).into()
}

impl Masked {
    fn conversion(&self, to: DataType) -> Conversion {
        Conversion::new(to, Rules::Spark, self.zone)
    }

    /// The text that `write` makes of each value's plain spelling.
    fn respelled(&self, values: &ArrayRef, mut write: impl FnMut(&str, &mut String) -> Result<()>) -> Result<ArrayRef> {
        let spell = text::writer(values, self.zone, Style::Plain)?;
        let mut texts = StringBuilder::with_capacity(values.len(), values.len() * 8);
        let (mut spelled, mut written) = (String::new(), String::new());
        for row in 0..values.len() {
            if values.is_null(row) {
                texts.append_null();
                continue;
            }
            spelled.clear();
            written.clear();
            spell(row, &mut spelled);
            write(&spelled, &mut written)?;
            texts.append_value(&written);
        }
        Ok(Arc::new(texts.finish()))
    }

    fn with(&self, values: &ArrayRef, options: &[&str]) -> Result<ArrayRef> {
        let option = |place: usize| options.get(place).copied().unwrap_or_default();
        let (mask, mut digits) = (option(0), Digits::default());
        let zone = |place| if option(place).is_empty() { Ok(self.zone) } else { times::zone(option(place)) };
        match self.function {
            Function::FormatDecimal => {
                let mut format = DecimalFormat::new(mask, option(1))?;
                format.round = options.get(2).map_or(Ok(format.round), |name| Round::named(name, "format_number"))?;
                let is_double = types::digits(&types::canonical(values.data_type())).is_none();
                self.respelled(values, |spelled, out| match format.write(spelled, is_double, &mut digits, out) {
                    true => Ok(()),
                    false => {
                        Err(Problem::new(codes::NOT_OF_TYPE).arg("type", "decimal").value(spelled.to_owned()).into())
                    }
                })
            }
            Function::UnformatNumber => {
                let format = DecimalFormat::new(mask, option(1))?;
                self.respelled(values, |text, out| {
                    format.plain(text, &mut digits, out).then_some(()).ok_or_else(|| not_of_mask("number", mask, text))
                })
            }
            Function::RoundTo => {
                let (round, to) = (Round::named(option(1), "round_to")?, self.result(&[values.data_type().clone()])?);
                let places = option(0).parse::<i32>().unwrap_or_default().clamp(-MOST_PLACES, MOST_PLACES);
                let values = self.conversion(to.clone()).all(values)?;
                if types::digits(&to).is_some_and(|(_, scale)| i32::from(scale) <= places) {
                    return Ok(values);
                }
                let rounded = self.respelled(&values, |spelled, out| {
                    if digits.read(spelled, 0) {
                        digits.round(places, round, || Ordering::Equal);
                        digits.write(out);
                    } else {
                        out.push_str(spelled);
                    }
                    Ok(())
                })?;
                self.conversion(to).all(&rounded)
            }
            Function::LegacyFormat => self.formatted(values, &LegacyMask::new(mask)?, zone(1)?),
            Function::LegacyParse => {
                let today = NaiveDate::parse_and_remainder(option(1), "%F").map_err(Problem::internal)?.0;
                self.parsed(values, mask, Reading { today, zone: zone(2)?, is_lenient: option(3) == "true" })
            }
        }
    }

    fn formatted(&self, values: &ArrayRef, mask: &LegacyMask, zone: Tz) -> Result<ArrayRef> {
        let values = self.conversion(types::TIMESTAMP).all(values)?;
        let (mut texts, mut written) = (StringBuilder::with_capacity(values.len(), values.len() * 16), String::new());
        for micros in values.as_primitive::<TimestampMicrosecondType>() {
            let Some(micros) = micros else {
                texts.append_null();
                continue;
            };
            let time = times::moved(micros, self.zone, zone).and_then(times::civil);
            written.clear();
            mask.write(time.ok_or_else(|| Problem::new(codes::OVERFLOW).arg("type", "timestamp"))?, zone, &mut written);
            texts.append_value(&written);
        }
        Ok(Arc::new(texts.finish()))
    }

    fn parsed(&self, values: &ArrayRef, written: &str, reading: Reading) -> Result<ArrayRef> {
        let mask = LegacyMask::new(written)?;
        let micros = |text: &str| {
            let moment = mask.parse(text.trim(), reading)?;
            let local = moment.local.and_utc().timestamp_micros();
            match moment.offset {
                Some(offset) => times::to_local(local - i64::from(offset) * times::SECOND, self.zone),
                None => times::moved(local, reading.zone, self.zone),
            }
        };
        let each = |text: &str| micros(text).ok_or_else(|| not_of_mask("timestamp", written, text));
        let times = values.as_string::<i32>().iter().map(|text| text.map(each).transpose());
        Ok(Arc::new(times.collect::<Result<TimestampMicrosecondArray>>()?))
    }
}

impl Kernel for Masked {
    fn name(&self) -> &str {
        self.function.name()
    }

    fn result(&self, arguments: &[DataType]) -> Result<DataType> {
        Ok(match self.function {
            Function::RoundTo if arguments[0].is_numeric() => types::canonical(&arguments[0]),
            Function::RoundTo => DataType::Float64,
            Function::LegacyParse => types::TIMESTAMP,
            _ => DataType::Utf8,
        })
    }

    /// Neighbours with the same options are worked together.
    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let (values, to) = (&arguments[0], self.result(&[arguments[0].data_type().clone()])?);
        let columns = Vec::from_iter(arguments[1..].iter().map(|options| options.as_string::<i32>()));
        let options = |row: usize| {
            columns.iter().map(move |texts| texts.is_valid(at(*texts, row)).then(|| texts.value(at(*texts, row))))
        };
        let (mut parts, mut start) = (Vec::new(), 0);
        while start < rows {
            let end = match values.len() {
                1 => start + 1,
                _ if columns.iter().all(|texts| texts.len() == 1) => rows,
                _ => (start + 1..rows).find(|row| !options(*row).eq(options(start))).unwrap_or(rows),
            };
            let given = options(start).collect::<Option<Vec<_>>>().filter(|_| *values.data_type() != DataType::Null);
            parts.push(match given {
                Some(given) => self.with(&values.slice(at(values, start), end - start), &given)?,
                None => new_null_array(&to, end - start),
            });
            start = end;
        }
        match parts.as_slice() {
            [] => Ok(new_null_array(&to, 0)),
            [only] => Ok(only.clone()),
            _ => concat(&Vec::from_iter(parts.iter().map(AsRef::as_ref))).map_err(codes::arrow),
        }
    }
}

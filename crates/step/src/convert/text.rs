//! Values as text, for casts, text files, previews and messages.

use std::fmt::{Debug, LowerExp, Write};

use arrow::array::{Array, ArrowPrimitiveType, AsArray, RecordBatch};
use arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type, TimeUnit,
    TimestampMicrosecondType,
};
use arrow::util::display::{ArrayFormatter, FormatOptions};
use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike};
use chrono_tz::Tz;
use samovar_model::Result;

use super::times;
use crate::codes;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// `2024-01-31 08:00:00`, with the offset for an instant.
    Plain,
    /// As `Plain`, with `T` before the time.
    Iso,
    /// As Spark casts: no offset, and `1.0E10`.
    Spark,
}

/// Appends the value of a row that is not NULL.
pub type ValueWriter<'a> = Box<dyn Fn(usize, &mut String) + 'a>;

pub fn writer(array: &dyn Array, zone: Tz, style: Style) -> Result<ValueWriter<'_>> {
    Ok(match *array.data_type() {
        DataType::Utf8 => {
            let values = array.as_string::<i32>();
            Box::new(move |row, out| out.push_str(values.value(row)))
        }
        DataType::Int32 => each::<Int32Type>(array, |value, out| out.push_str(itoa::Buffer::new().format(value))),
        DataType::Int64 => each::<Int64Type>(array, |value, out| out.push_str(itoa::Buffer::new().format(value))),
        DataType::Decimal128(_, scale @ 0..) => {
            each::<Decimal128Type>(array, move |value, out| write_decimal(value, scale as u8, out))
        }
        DataType::Float32 => each::<Float32Type>(array, move |value, out| write_floating(value, style, out)),
        DataType::Float64 => each::<Float64Type>(array, move |value, out| write_floating(value, style, out)),
        DataType::Date32 => each::<Date32Type>(array, |days, out| match NaiveDate::from_epoch_days(days) {
            Some(date) => write_date(date, out),
            None => out.push_str(itoa::Buffer::new().format(days)),
        }),
        DataType::Timestamp(TimeUnit::Microsecond, ref utc) => {
            each::<TimestampMicrosecondType>(array, move |micros, out| {
                let local = if utc.is_some() { times::to_local(micros, zone) } else { Some(micros) };
                // An offset with seconds, as zones had before 1900, has no ISO spelling: such an instant is written in UTC.
                let local = local.map(|local| {
                    if (local - micros) % (60 * times::SECOND) == 0 || style == Style::Spark { local } else { micros }
                });
                let Some((local, time)) = local.and_then(|local| Some((local, times::civil(local)?))) else {
                    return out.push_str(itoa::Buffer::new().format(micros));
                };
                write_time(time, style, out);
                if utc.is_some() && style != Style::Spark {
                    let minutes = (local - micros) / times::SECOND / 60;
                    let _ = write!(
                        out,
                        "{}{:02}:{:02}",
                        if minutes < 0 { '-' } else { '+' },
                        minutes.abs() / 60,
                        minutes.abs() % 60
                    );
                }
            })
        }
        _ => {
            const OPTIONS: FormatOptions = FormatOptions::new().with_null("null");
            let formatter = ArrayFormatter::try_new(array, &OPTIONS).map_err(codes::arrow)?;
            Box::new(move |row, out| drop(formatter.value(row).write(out)))
        }
    })
}

/// Each value of `array`, with `None` for NULL.
pub fn cells(array: &dyn Array, zone: Tz, style: Style) -> Result<Vec<Option<String>>> {
    let (write, nulls) = (writer(array, zone, style)?, array.logical_nulls());
    let cell = |row| {
        let mut text = String::new();
        write(row, &mut text);
        text
    };
    Ok((0..array.len()).map(|row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then(|| cell(row))).collect())
}

/// The [`cells`] of each column.
pub fn columns(batch: &RecordBatch, zone: Tz, style: Style) -> Result<Vec<Vec<Option<String>>>> {
    batch.columns().iter().map(|column| cells(column, zone, style)).collect()
}

/// One value, for a message.
pub fn shown(array: &dyn Array, row: usize, zone: Tz) -> String {
    let cell = cells(&array.slice(row, 1), zone, Style::Plain).ok().and_then(|mut cells| cells.pop()?);
    cell.unwrap_or_else(|| "NULL".to_owned())
}

fn each<'a, T: ArrowPrimitiveType>(
    array: &'a dyn Array,
    write: impl Fn(T::Native, &mut String) + 'a,
) -> ValueWriter<'a> {
    let values = array.as_primitive::<T>().values();
    Box::new(move |row, out| write(values[row], out))
}

pub fn write_decimal(value: i128, scale: u8, out: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(value.unsigned_abs()) {
        Ok(small) => buffer.format(small),
        Err(_) => buffer.format(value.unsigned_abs()),
    };
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale.into()));
    if value < 0 {
        out.push('-');
    }
    out.push_str(if whole.is_empty() { "0" } else { whole });
    if scale > 0 {
        out.push('.');
        out.extend(std::iter::repeat_n('0', usize::from(scale) - fraction.len()));
        out.push_str(fraction);
    }
}

fn write_floating<F: Into<f64> + Debug + LowerExp + zmij::Float>(value: F, style: Style, out: &mut String) {
    let wide: f64 = value.into();
    if wide.is_infinite() {
        out.push_str(if wide < 0.0 { "-Infinity" } else { "Infinity" });
    } else if style == Style::Spark && wide.is_finite() && wide != 0.0 && !(1e-3..1e7).contains(&wide.abs()) {
        let spelled = format!("{value:e}");
        out.push_str(&spelled.replace('e', if spelled.contains('.') { "E" } else { ".0E" }));
    } else if (1e-3..1e12).contains(&wide.abs()) {
        // Several times as fast, but further out it begins its exponents elsewhere.
        out.push_str(zmij::Buffer::new().format_finite(value));
    } else {
        let _ = write!(out, "{value:?}");
    }
}

fn write_pair(mark: char, number: u32, out: &mut String) {
    out.push(mark);
    out.push(char::from(b'0' + (number / 10 % 10) as u8));
    out.push(char::from(b'0' + (number % 10) as u8));
}

fn write_date(date: NaiveDate, out: &mut String) {
    match date.year() {
        year @ 1000.. => out.push_str(itoa::Buffer::new().format(year)),
        year => out.push_str(&format!("{year:04}")),
    }
    write_pair('-', date.month(), out);
    write_pair('-', date.day(), out);
}

fn write_time(time: NaiveDateTime, style: Style, out: &mut String) {
    write_date(time.date(), out);
    write_pair(if style == Style::Iso { 'T' } else { ' ' }, time.hour(), out);
    write_pair(':', time.minute(), out);
    write_pair(':', time.second(), out);
    if time.nanosecond() > 0 {
        let _ = write!(out, ".{:06}", time.nanosecond() / 1000);
        out.truncate(out.trim_end_matches('0').len());
    }
}

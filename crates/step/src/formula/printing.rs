//! `format_string` and `format_number`. As in Java, the first rounds a number's spelling half up, and the second
//! rounds its exact value half to even.

use std::sync::Arc;

use arrow::array::{ArrayRef, StringArray};
use arrow::datatypes::DataType;
use chrono_tz::Tz;
use samovar_model::{Problem, Result};

use super::kernel::Kernel;
use crate::convert::parse;
use crate::convert::text::{self, Style};
use crate::{codes, types};

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Printing {
    Template(Tz),
    Number,
}

/// A value's type, and its text unless it is NULL.
type Value<'a> = (&'a DataType, Option<&'a str>);

/// The number that `spelled` is, to `places`. NaN and the infinities stay as they are.
fn fixed(spelled: &str, places: u8, ties_to_even: bool) -> Option<String> {
    if parse::spelling(spelled.as_bytes()).is_none() {
        return Some(spelled.to_owned());
    }
    let mut digits = parse::scaled(spelled.as_bytes(), places, true).ok()?.abs();
    let is_tie = || parse::scaled(spelled.as_bytes(), places + 1, false).is_ok_and(|finer| finer.abs() % 10 == 5);
    if ties_to_even && digits % 2 == 1 && is_tie() {
        digits -= 1;
    }
    let mut number = String::from(if spelled.starts_with('-') { "-" } else { "" });
    text::write_decimal(digits, places, &mut number);
    Some(number)
}

fn grouped(mut number: String) -> String {
    let start = usize::from(number.starts_with('-'));
    let digits = number[start..].bytes().take_while(u8::is_ascii_digit).count();
    (1..digits).rev().filter(|at| (digits - at) % 3 == 0).for_each(|at| number.insert(start + at, ','));
    number
}

/// One `%` item, from what stands between the `%` and its letter.
fn item(options: &str, letter: char, (of, value): Value) -> Option<String> {
    let sizes = options.trim_start_matches(['-', '+', '0', ',']);
    let has = |flag| options[..options.len() - sizes.len()].contains(flag);
    let (width, places) = match sizes.split_once('.') {
        Some((width, places)) => (width, Some(places.parse::<u8>().ok().filter(|places| *places < u8::MAX)?)),
        None => (sizes, None),
    };
    let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u16>().ok()?) };
    let is_number = value.is_some() && letter != 's';
    let mut text = match (letter, value) {
        ('s', _) | ('d' | 'f' | 'x' | 'X', None) => {
            value.unwrap_or("null").chars().take(places.map_or(usize::MAX, usize::from)).collect()
        }
        ('d', Some(value)) if of.is_integer() => value.to_owned(),
        ('f', Some(value)) if *of == DataType::Float32 => {
            fixed(&f64::from(value.parse::<f32>().ok()?).to_string(), places.unwrap_or(6), false)?
        }
        ('f', Some(value)) if of.is_numeric() => fixed(value, places.unwrap_or(6), false)?,
        ('x' | 'X', Some(value)) if of.is_integer() => {
            let bits = value.parse::<i64>().ok()? as u64 & (u64::MAX >> (64 - 8 * of.primitive_width()?));
            if letter == 'x' { format!("{bits:x}") } else { format!("{bits:X}") }
        }
        _ => return None,
    };
    if is_number && has(',') {
        text = grouped(text);
    }
    if is_number && has('+') && !text.starts_with('-') {
        text.insert(0, '+');
    }
    let missing = width.saturating_sub(text.encode_utf16().count());
    let (at, filler) = match () {
        () if has('-') => (text.len(), " "),
        () if has('0') && is_number => (usize::from(text.starts_with(['-', '+'])), "0"),
        () => (0, " "),
    };
    text.insert_str(at, &filler.repeat(missing));
    Some(text)
}

fn filled(mut template: &str, values: &[Value]) -> Option<String> {
    let (mut text, mut unused) = (String::new(), values.iter());
    while let Some((before, rest)) = template.split_once('%') {
        let (end, letter) = rest.char_indices().find(|(_, next)| next.is_ascii_alphabetic() || *next == '%')?;
        text += before;
        text += &match (letter, rest[..end].split_once('$')) {
            ('%', _) if end == 0 => "%".to_owned(),
            ('n', _) if end == 0 => "\n".to_owned(),
            (_, Some((number, options))) => {
                item(options, letter, *values.get(number.parse::<usize>().ok()?.checked_sub(1)?)?)?
            }
            (_, None) => item(&rest[..end], letter, *unused.next()?)?,
        };
        template = &rest[end + 1..];
    }
    Some(text + template)
}

fn number((of, value): Value, places: Option<&str>) -> Result<Option<String>> {
    let Some((value, places)) = value.zip(places.filter(|places| !places.starts_with('-'))) else { return Ok(None) };
    let places = places.parse::<u8>().ok().filter(|places| *places <= types::MAX_DIGITS);
    let number = places.and_then(|places| match of {
        DataType::Float32 => Some(format!("{:.*}", places.into(), value.parse::<f32>().ok()?)),
        DataType::Float64 | DataType::Utf8 => Some(format!("{:.*}", places.into(), value.trim().parse::<f64>().ok()?)),
        _ => fixed(value, places, true).filter(|_| of.is_numeric()),
    });
    let problem = || Problem::new(codes::NOT_OF_TYPE).arg("type", "decimal").value(value.to_owned()).into();
    number.map(|number| Some(grouped(number.replace("inf", "∞")))).ok_or_else(problem)
}

impl Kernel for Printing {
    fn name(&self) -> &str {
        if *self == Self::Number { "format_number" } else { "format_string" }
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let zone = if let Self::Template(zone) = self { *zone } else { Tz::UTC };
        let texts =
            arguments.iter().map(|argument| text::cells(argument, zone, Style::Spark)).collect::<Result<Vec<_>>>()?;
        let printed = (0..rows).map(|row| {
            let values = arguments.iter().zip(&texts);
            let values: Vec<Value> =
                values.map(|(of, texts)| (of.data_type(), texts[row.min(texts.len() - 1)].as_deref())).collect();
            match (self, values[0].1) {
                (Self::Number, _) => number(values[0], values[1].1),
                (_, None) => Ok(None),
                (_, Some(template)) => filled(template, &values[1..])
                    .map(Some)
                    .ok_or_else(|| Problem::new(codes::BAD_TEMPLATE).arg("template", template).into()),
            }
        });
        Ok(Arc::new(printed.collect::<Result<StringArray>>()?))
    }
}

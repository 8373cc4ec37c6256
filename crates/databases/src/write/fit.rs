//! Finds the values that a server would change without a word, and which therefore are bad rows.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringArray};
use arrow::datatypes::{DataType, Decimal128Type, Float32Type, Float64Type, Int32Type, TimestampMicrosecondType};
use chrono_tz::Tz;
use samovar_model::{Code, Problem, Result};
use samovar_step::convert::{Conversion, Converted, Rules, parse, text};
use samovar_step::types;

use crate::catalog::{Holds, TableColumn};
use crate::dialect::Dialect;
use crate::{bound, codes};

/// SQLite keeps a number that is no 64-bit integer as a double.
const SQLITE_DIGITS: usize = 15;

/// Whether text for this column may be one of MySQL's zero dates, which no date field holds.
pub fn takes_zero_dates(column: &TableColumn, field: &DataType, dialect: Dialect) -> bool {
    dialect == Dialect::MySql && *field == DataType::Utf8 && types::is_time(&column.kind(field))
}

fn is_zero_date(text: &str) -> bool {
    let is_plain = text.len() >= 10 && text.bytes().all(|byte| b"0123456789-:. ".contains(&byte));
    is_plain && (text[4..].starts_with("-00-") || text[7..].starts_with("-00"))
}

/// What a step's settings allow to be done to its values.
#[derive(Clone, Copy, Default)]
pub struct Easing {
    pub empty_as_null: bool,
    pub rounds: bool,
}

fn without_empty(texts: &StringArray) -> ArrayRef {
    Arc::new(texts.iter().map(|value| value.filter(|text| !text.is_empty())).collect::<StringArray>())
}

impl Easing {
    pub fn emptied(self, given: &ArrayRef) -> ArrayRef {
        let texts = given
            .as_string_opt::<i32>()
            .filter(|texts| self.empty_as_null && texts.offsets().lengths().any(|length| length == 0));
        texts.map_or_else(|| given.clone(), without_empty)
    }

    /// The type that values are rounded to on their way to a column's `kind`. Fractions of a second are left to the server.
    pub fn rounding(self, given: &DataType, kind: &DataType) -> Option<DataType> {
        let has_fraction = given.is_floating() || matches!(given, DataType::Decimal128(_, 1..));
        match kind {
            _ if !self.rounds || given == kind => None,
            DataType::Decimal128(..) | DataType::Float32 | DataType::Float64 if has_fraction => Some(kind.clone()),
            DataType::Date32 if types::is_time(given) => Some(kind.clone()),
            _ => (has_fraction && kind.is_integer()).then_some(DataType::Decimal128(types::MAX_DIGITS, 0)),
        }
    }
}

/// The values as `column` takes them, and the problems of the rows that it cannot. `offset` is the session's.
pub fn fit(
    given: &ArrayRef,
    column: &TableColumn,
    easing: Easing,
    dialect: Dialect,
    zone: Tz,
    offset: Option<i32>,
) -> Result<(ArrayRef, Vec<(usize, Problem)>)> {
    let (given, kind) = (&easing.emptied(given), column.kind(given.data_type()));
    let rounding = easing.rounding(given.data_type(), &kind).map(|to| Conversion::new(to, Rules::Spark, zone));
    let rounded = rounding.map_or_else(|| Ok(given.clone().into()), |rounding| rounding.apply(given))?;
    let conversion = Conversion::new(kind, Rules::Exact, zone);
    conversion.check(given.data_type())?;
    let Converted { mut array, mut faults } = conversion.apply(&rounded.array)?;
    faults.extend(rounded.faults);
    let is_zero = |row: usize| {
        takes_zero_dates(column, given.data_type(), dialect) && is_zero_date(given.as_string::<i32>().value(row))
    };
    let zeros: Vec<_> = faults.extract_if(.., |(row, _)| is_zero(*row)).map(|(row, _)| row).collect();
    let mut problems: Vec<_> = faults
        .into_iter()
        .map(|(row, fault)| (row, conversion.problem(fault, text::shown(given, row, zone))))
        .collect();

    if matches!(column.holds, Holds::Parsed(_)) && array.as_string::<i32>().iter().any(|value| value == Some("")) {
        // An empty cell of any type but text is NULL.
        array = without_empty(array.as_string());
    }
    let mut refuse = |code: &'static Code, row: usize| {
        problems.push((row, Problem::new(code).arg("type", &column.declared).value(text::shown(given, row, zone))));
    };
    let is_minded = |code: &Code| !(easing.rounds && code == codes::WOULD_BE_ROUNDED);
    if let Some((code, is_changed)) = change(&array, column, dialect).filter(|(code, _)| is_minded(code)) {
        (0..array.len()).filter(|row| array.is_valid(*row) && is_changed(*row)).for_each(|row| refuse(code, row));
    }
    // It would store the present time.
    if dialect == Dialect::MySql && column.is_not_null && column.declared.starts_with("timestamp") {
        (0..array.len()).filter(|row| given.is_null(*row)).for_each(|row| refuse(codes::NULL_REFUSED, row));
    }
    array = bound::shifted(&array, offset);
    if !zeros.is_empty() {
        let mut cells = text::cells(&array, zone, text::Style::Plain)?;
        zeros.into_iter().for_each(|row| cells[row] = Some(given.as_string::<i32>().value(row).to_owned()));
        array = Arc::new(StringArray::from(cells));
    }
    Ok((array, problems))
}

type Test<'a> = Box<dyn Fn(usize) -> bool + 'a>;

/// The test for a value that the column would cut or round, if there can be one.
fn change<'a>(array: &'a ArrayRef, column: &TableColumn, dialect: Dialect) -> Option<(&'static Code, Test<'a>)> {
    let has_many_digits = |digits: &str| {
        digits.parse::<i64>().is_err() && digits.replace(['-', '.'], "").trim_matches('0').len() > SQLITE_DIGITS
    };
    let rounds = |test: Test<'a>| Some((codes::WOULD_BE_ROUNDED, test));
    match (&column.holds, array.data_type()) {
        (&Holds::Text(Some(length)), _) => {
            let values = array.as_string::<i32>();
            Some((
                codes::TOO_LONG,
                Box::new(move |row| values.value(row).len() > length && values.value(row).chars().count() > length),
            ))
        }
        (&Holds::Rounded(_, places), _) => {
            let (values, unit) = (array.as_primitive::<TimestampMicrosecondType>(), 10i64.pow(6 - places));
            rounds(Box::new(move |row| values.value(row) % unit != 0))
        }
        (&Holds::Parsed(Some(places)), _) => {
            let items = |row| array.as_string::<i32>().value(row).split(['{', ',', '}']);
            rounds(Box::new(move |row| items(row).any(|item| places_of(item.trim()) > places)))
        }
        (Holds::Parsed(None), _) if dialect == Dialect::Sqlite => {
            Some((codes::TOO_MANY_DIGITS, Box::new(move |row| has_many_digits(array.as_string::<i32>().value(row)))))
        }
        (Holds::Field(_), &DataType::Decimal128(16.., scale)) if dialect == Dialect::Sqlite => {
            let values = array.as_primitive::<Decimal128Type>();
            let is_long = move |row| {
                let mut digits = String::new();
                text::write_decimal(values.value(row), scale as u8, &mut digits);
                has_many_digits(&digits)
            };
            Some((
                codes::TOO_MANY_DIGITS,
                Box::new(move |row| values.value(row).abs() >= 10i128.pow(SQLITE_DIGITS as u32) && is_long(row)),
            ))
        }
        (_, kind) if kind.is_floating() && dialect != Dialect::Postgres => {
            let value = move |row| match array.as_primitive_opt::<Float64Type>() {
                Some(values) => values.value(row),
                None => array.as_primitive::<Float32Type>().value(row).into(),
            };
            Some((
                codes::NOT_FINITE,
                Box::new(move |row| value(row).is_nan() || (value(row).is_infinite() && dialect != Dialect::Sqlite)),
            ))
        }
        // MySQL takes 24 for 2024.
        _ if column.declared.starts_with("year") && dialect == Dialect::MySql => {
            rounds(Box::new(move |row| (1..100).contains(&array.as_primitive::<Int32Type>().value(row))))
        }
        _ => None,
    }
}

/// The places that a number, or the seconds of a time, need.
fn places_of(text: &str) -> i32 {
    let exponent = parse::spelling(text.as_bytes()).and_then(|number| number.exponent).unwrap_or(0);
    let fraction = text
        .split_once('.')
        .map_or("", |(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default());
    let whole = text.split(['.', 'e', 'E']).next().unwrap_or_default();
    match (fraction.trim_end_matches('0').len(), whole.trim_end_matches('0')) {
        (0, "" | "-" | "+") => i32::MIN,
        (0, kept) => (kept.len() as i32 - whole.len() as i32).saturating_sub(exponent),
        (places, _) => (places as i32).saturating_sub(exponent),
    }
}

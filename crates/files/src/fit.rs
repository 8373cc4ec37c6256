//! Makes a bad row of a value that its column or its file would change.

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::datatypes::{DataType, Date32Type, Field, TimestampMicrosecondType};
use chrono_tz::Tz;
use samovar_model::{Problem, Result};
use samovar_step::convert::nested::Parts;
use samovar_step::convert::{text, times};
use samovar_step::declared::{self, Limit};
use samovar_step::formula::kernel::{self, Kernel};
use samovar_step::plan::Expr;

use crate::codes;

/// How a file stores times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Times {
    Exactly,
    Orc,
    /// With years of four digits.
    AsText,
    /// As instants in this zone.
    In(Tz),
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Fit(Field, Times);

/// `value` has the plain type of `column`.
pub fn checked(value: Expr, column: &Field, times: Times) -> Expr {
    let may_change = |field: &Field| {
        declared::limit(field).is_some()
            || declared::is_union(field)
            || !field.is_nullable()
            || (times == Times::AsText && *field.data_type() == DataType::Date32)
            || (times != Times::Exactly && matches!(field.data_type(), DataType::Timestamp(..)))
    };
    if declared::any(column, &may_change) {
        kernel::function(Fit(column.clone(), times)).call(vec![value])
    } else {
        value
    }
}

impl Fit {
    /// `absent` of its NULLs are those of a struct around it.
    fn check(&self, array: &ArrayRef, field: &Field, absent: usize) -> Result<()> {
        if !field.is_nullable() && array.null_count() > absent {
            return Err(Problem::new(codes::NULL_IN_REQUIRED).into());
        }
        if let Some(parts) = Parts::of(array)? {
            let filled = |row| parts.children.iter().filter(|child| child.is_valid(row)).count();
            if declared::is_union(field) && (0..array.len()).any(|row| filled(row) > 1) {
                return Err(Problem::new(codes::SEVERAL_IN_UNION).into());
            }
            let absent = if parts.offsets.is_none() { array.null_count() } else { 0 };
            let fields = declared::children(field.data_type());
            return parts.children.iter().zip(&fields).try_for_each(|(child, field)| self.check(child, field, absent));
        }
        if let Some(Limit::Char(most) | Limit::Varchar(most)) = declared::limit(field) {
            let mut texts = array.as_string::<i32>().iter().flatten();
            if let Some(text) = texts.find(|text| text.len() > most && text.chars().count() > most) {
                return Err(Problem::new(codes::TEXT_TOO_LONG).arg("limit", most).value(text).into());
            }
        }
        if self.1 == Times::AsText {
            return within_years(array);
        }
        let Some(values) = array.as_primitive_opt::<TimestampMicrosecondType>() else { return Ok(()) };
        let find = |is_lost: &dyn Fn(i64) -> bool| values.iter().position(|time| time.is_some_and(is_lost));
        let lost = match self.1 {
            Times::Exactly | Times::AsText => None,
            Times::Orc => find(&|time| (1000 - times::SECOND..0).contains(&time))
                .map(|row| (row, Problem::new(codes::LAST_SECOND))),
            Times::In(zone) => find(&|time| crate::calendar::old_instant(time, zone).is_none())
                .map(|row| (row, Problem::new(codes::SKIPPED_TIME).arg("zone", zone))),
        };
        lost.map_or(Ok(()), |(row, problem)| Err(problem.value(text::shown(array, row, Tz::UTC)).into()))
    }
}

fn within_years(array: &ArrayRef) -> Result<()> {
    // From the year 1 to 9999.
    let is_outside = |day: Option<i64>| day.is_some_and(|day| !(-719_162..=2_932_896).contains(&day));
    let of_dates = array
        .as_primitive_opt::<Date32Type>()
        .and_then(|days| days.iter().position(|day| is_outside(day.map(i64::from))));
    let times = array.as_primitive_opt::<TimestampMicrosecondType>();
    let row =
        of_dates.or_else(|| times?.iter().position(|time| is_outside(time.map(|time| time.div_euclid(times::DAY)))));
    let problem =
        Problem::new(samovar_step::codes::OUT_OF_RANGE).arg("type", samovar_step::types::name(array.data_type()));
    row.map_or(Ok(()), |row| Err(problem.value(text::shown(array, row, Tz::UTC)).into()))
}

impl Kernel for Fit {
    fn name(&self) -> &str {
        "fit"
    }

    fn result(&self, arguments: &[DataType]) -> Result<DataType> {
        Ok(arguments[0].clone())
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        self.check(&arguments[0], &self.0, 0).map(|()| arguments[0].clone())
    }
}

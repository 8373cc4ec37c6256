//! Values between our types and those of Spark's files.

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, Field};
use chrono_tz::Tz;
use samovar_model::{Problem, Result};
use samovar_step::convert::text::{Style, cells};
use samovar_step::declared::{self, Limit};
use samovar_step::spark::{Spark, failure, lacking, name, text, type_name};
use samovar_step::{PlanContext, types};

use crate::codes;
use crate::fit::Times;

/// Spark takes the times of ORC files and of Hive's tables for instants, by the zone of its machines.
#[derive(Clone, Copy)]
pub struct Clock {
    pub session: Tz,
    pub cluster: Tz,
}

/// `value` with `change` applied to it and to all that it holds, from the inside out.
fn changed(value: &str, field: &Field, depth: usize, change: &dyn Fn(&str, &Field) -> String) -> Result<String> {
    if declared::is_union(field) {
        return Err(lacking("uniontype").into());
    }
    let (key, item, children) = (format!("k{depth}"), format!("v{depth}"), declared::children(field.data_type()));
    let within = |whole: String, function: &str, parameters: &str, part: &str, child: &Field| -> Result<String> {
        let inner = changed(part, child, depth + 1, change)?;
        Ok(if inner == part { whole } else { format!("{function}({whole}, {parameters} -> {inner})") })
    };
    let whole = match field.data_type() {
        DataType::Struct(members) => {
            let member = |member: &Field| {
                let part = format!("{value}.{}", name(member.name()));
                let inner = changed(&part, member, depth + 1, change)?;
                Ok((inner == part, format!("{}, {inner}", text(member.name()))))
            };
            let (are_same, members): (Vec<_>, Vec<_>) = members.iter().map(|own| member(own)).collect::<Result<_>>()?;
            match are_same.contains(&false) {
                true => format!("if({value} is null, null, named_struct({}))", members.join(", ")),
                false => value.to_owned(),
            }
        }
        DataType::Map(..) => {
            let (pair, of_key) = (format!("({key}, {item})"), Field::clone(&children[0]).with_nullable(true));
            let keyed = within(value.to_owned(), "transform_keys", &pair, &key, &of_key)?;
            within(keyed, "transform_values", &pair, &item, &children[1])?
        }
        _ if children.is_empty() => value.to_owned(),
        _ => within(value.to_owned(), "transform", &item, &item, &children[0])?,
    };
    Ok(change(&whole, field))
}

impl Clock {
    pub fn new(spark: &Spark, cx: &PlanContext) -> Self {
        Self { session: cx.project.zone, cluster: spark.zone }
    }

    fn wall_clock(self, instant: &str) -> String {
        if self.session == self.cluster {
            return format!("cast({instant} as timestamp_ntz)");
        }
        let utc = format!("timestamp_ntz '1970-01-01 00:00:00' + interval '0.000001' second * unix_micros({instant})");
        format!("convert_timezone('UTC', {}, {utc})", text(self.cluster.name()))
    }

    fn instant(self, wall_clock: &str) -> String {
        if self.session == self.cluster {
            return format!("cast({wall_clock} as timestamp_ltz)");
        }
        format!("cast(concat(cast({wall_clock} as string), {}) as timestamp_ltz)", text(&format!(" {}", self.cluster)))
    }

    /// The type that Spark gives a column whose times it takes for instants.
    pub fn type_name(column: &Field) -> Result<String> {
        let leaf = |kind: &DataType| if *kind == types::TIMESTAMP { types::instant() } else { kind.clone() };
        type_name(&declared::map_leaves(&declared::plain(column.data_type()), &leaf))
    }

    /// What Spark reads from such a column, as our reader gives it.
    pub fn read(self, value: &str, column: &Field) -> Result<String> {
        refuse_instants(column)?;
        let change = |value: &str, field: &Field| match declared::limit(field) {
            Some(Limit::Char(_)) => format!("rtrim({value})"),
            _ if *field.data_type() == types::TIMESTAMP => self.wall_clock(value),
            _ => value.to_owned(),
        };
        Ok(format!(
            "cast({} as {})",
            changed(value, column, 0, &change)?,
            type_name(&declared::plain(column.data_type()))?
        ))
    }

    /// As [`crate::fit::checked`]. For ORC and for Hive's Parquet, it gives the type that [`Self::type_name`] names.
    pub fn stored(self, value: &str, column: &Field, times: Times) -> Result<String> {
        let is_as_instants = matches!(times, Times::Orc | Times::In(_));
        (times != Times::Exactly).then(|| refuse_instants(column)).transpose()?;
        let change = |value: &str, field: &Field| {
            let (kind, mut checks) = (field.data_type(), Vec::new());
            let (is_timestamp, is_time) = (*kind == types::TIMESTAMP, types::is_time(kind));
            let outside = || Problem::new(samovar_step::codes::OUT_OF_RANGE).arg("type", types::name(kind));
            if !field.is_nullable() {
                checks.push((format!("{value} is null"), Problem::new(codes::NULL_IN_REQUIRED)));
            }
            if let Some(Limit::Char(most) | Limit::Varchar(most)) = declared::limit(field) {
                checks
                    .push((format!("length({value}) > {most}"), Problem::new(codes::TEXT_TOO_LONG).arg("limit", most)));
            }
            if is_time && times == Times::AsText {
                checks.push((format!("year({value}) not between 1 and 9999"), outside()));
            } else if is_time && is_as_instants {
                // Spark stores them by the Julian calendar, which lacks these days.
                let is_lost = format!("cast({value} as date) between date '1582-10-05' and date '1582-10-14'");
                checks.push((is_lost, lacking("1582-10-05 … 1582-10-14")));
            }
            let stored = if is_timestamp && is_as_instants { self.instant(value) } else { value.to_owned() };
            if stored != value {
                let problem = Problem::new(codes::SKIPPED_TIME).arg("zone", self.cluster);
                checks.push((format!("{} <> {value}", self.wall_clock(&stored)), problem));
            }
            if is_timestamp && times == Times::Orc {
                let last = "timestamp_ntz '1969-12-31 23:59:59.001' and timestamp_ntz '1969-12-31 23:59:59.999999'";
                checks.push((format!("{value} between {last}"), Problem::new(codes::LAST_SECOND)));
            }
            checks.into_iter().fold(stored, |stored, (is_bad, problem)| {
                format!("if({is_bad}, {}, {stored})", failure(&problem.field(column.name()), value))
            })
        };
        changed(value, column, 0, &change)
    }
}

/// Spark knows no `timestamp with local time zone` there.
fn refuse_instants(column: &Field) -> Result<()> {
    let has_instants = declared::any(column, &|field| *field.data_type() == types::instant());
    if has_instants { Err(lacking(format!("{}: instant", column.name())).into()) } else { Ok(()) }
}

/// An array of one flat value.
pub fn literal(value: &ArrayRef) -> Result<String> {
    let spelled = cells(value, Tz::UTC, Style::Iso)?.pop().flatten().map_or("null".to_owned(), |own| text(&own));
    match value.data_type() {
        DataType::Binary => Ok(format!("unhex({spelled})")),
        kind => Ok(format!("cast({spelled} as {})", type_name(kind)?)),
    }
}

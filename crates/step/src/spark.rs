//! What a step says of itself for a run on Spark, where its plan alone does not: how the cluster reads its rows, or
//! writes them. A session there is in ANSI mode, and has the project's zone.

use std::sync::Arc;

use arrow::datatypes::DataType;
use chrono_tz::Tz;
use samovar_model::{Problem, Result};

use crate::sink::{Prepared, WriteContext};
use crate::{Rows, codes, types};

/// The cluster of a run.
pub struct Spark {
    /// That of its Hive connection, whose tables it has.
    pub identity: String,
    /// Its machines', by which it reads and writes the times of Hive's tables.
    pub zone: Tz,
}

#[expect(clippy::large_enum_variant, reason = "a step has one")]
pub enum Remote {
    Reading(Reading),
    /// `rows` are a plan over the step's input, with only such functions as formulas have.
    Writing {
        rows: Rows,
        sink: Arc<dyn SparkSink>,
    },
}

pub struct Reading {
    /// Run first, in the same session. What they make is temporary, and named after the text that the step was given.
    pub before: Vec<Statement>,
    /// It gives the step's fields in order, each of the type that [`type_name`] names.
    pub query: String,
}

#[derive(Clone)]
pub struct Statement {
    pub text: String,
    /// Without passwords.
    pub shown: String,
}

impl From<String> for Statement {
    fn from(text: String) -> Self {
        Self { shown: text.clone(), text }
    }
}

/// Runs a statement in the run's session, and gives its rows as text. A stop cancels it.
pub type Ask<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<Vec<Option<String>>>>;

/// It takes the place of the writer of the step's own [`crate::sink::Sink`], whose target, staging folder and statements
/// before the load still hold.
pub trait SparkSink: Send + Sync {
    /// What [`Self::write`] chiefly runs, for people to read.
    fn shown(&self, view: &str) -> Vec<String>;

    /// Has the cluster put the rows of `view`, whose columns are `c0`, `c1` and so on, into `cx.staging`. It publishes
    /// nothing, and says how that is done, and how many rows there are.
    fn write(&self, view: &str, ask: Ask, cx: WriteContext) -> Result<(Prepared, u64)>;
}

pub fn name(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// The server fills in `${…}` wherever it stands, so a `$` is spelled by its code.
pub fn text(text: &str) -> String {
    let mut quoted = String::from("'");
    for sign in text.chars() {
        match sign {
            '\\' | '\'' => quoted.extend(['\\', sign]),
            '$' | '\0'..' ' => quoted += &format!("\\u{:04x}", u32::from(sign)),
            _ => quoted.push(sign),
        }
    }
    quoted + "'"
}

pub fn type_name(data_type: &DataType) -> Result<String> {
    Ok(match data_type {
        DataType::Null => "void".to_owned(),
        DataType::UInt64 => "bigint".to_owned(),
        DataType::Timestamp(_, None) => "timestamp_ntz".to_owned(),
        DataType::Timestamp(..) => "timestamp_ltz".to_owned(),
        DataType::List(item) => format!("array<{}>", type_name(item.data_type())?),
        DataType::Struct(fields) => {
            let fields =
                fields.iter().map(|field| Ok(format!("{}: {}", name(field.name()), type_name(field.data_type())?)));
            format!("struct<{}>", fields.collect::<Result<Vec<_>>>()?.join(", "))
        }
        DataType::Map(entries, _) if let DataType::Struct(pair) = entries.data_type() => {
            format!("map<{}, {}>", type_name(pair[0].data_type())?, type_name(pair[1].data_type())?)
        }
        other if *other != types::canonical(other) => type_name(&types::canonical(other))?,
        DataType::Utf8 | DataType::Binary | DataType::Boolean | DataType::Date32 => types::name(data_type),
        number if number.is_numeric() => types::name(number),
        other => return Err(lacking(types::name(other)).into()),
    })
}

/// Keeps a step on this machine, for something of it that Spark cannot do alike.
pub fn lacking(what: impl std::fmt::Display) -> Problem {
    Problem::new(codes::SPARK_LACKS).arg("name", what)
}

/// An expression that fails the statement with `problem` and `value`.
pub fn failure(problem: &Problem, value: &str) -> String {
    format!("raise_error(concat({}, coalesce(cast({value} as string), 'NULL')))", text(&format!("{problem} ")))
}

/// A regular expression for the spellings of a type that Spark's `cast` reads as we do. Where the type `is_inferred`,
/// it leaves out those that would widen it.
pub fn spelling(kind: &DataType, is_inferred: bool) -> Result<String> {
    let (day, time) = ("[0-9]{4}-[0-9]{2}-[0-9]{2}", "[ T][0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,6})?");
    let (whole, zeros) = if is_inferred { ("-?(0|[1-9][0-9]{0,16})", "") } else { ("-?[0-9]+", "0*") };
    let form = match kind {
        DataType::Boolean => "(?i:true|false)".to_owned(),
        DataType::Int8 | DataType::Int16 | DataType::Int32 | DataType::Int64 | DataType::Decimal128(_, 0) => {
            whole.to_owned()
        }
        DataType::Decimal128(_, scale) => format!("{whole}([.][0-9]{{1,{scale}}}{zeros})?"),
        // Past these exponents Spark gives infinity or zero.
        DataType::Float64 => format!("{whole}([.][0-9]+)?([eE][-+]?[0-2]?[0-9]{{1,2}})?|NaN|-?Infinity"),
        DataType::Date32 => day.to_owned(),
        DataType::Timestamp(_, None) => format!("{day}({time})?"),
        DataType::Timestamp(..) => format!("{day}{time}(Z|[-+][0-9]{{2}}(:[0-9]{{2}}){{0,2}})"),
        other => return Err(lacking(types::name(other)).into()),
    };
    Ok(format!("^ *({form})? *$"))
}

/// The text `value` as `field`: NULL if it is blank, and a failure unless it has the [`spelling`].
pub fn parsed(value: &str, field: &arrow::datatypes::Field, is_inferred: bool) -> Result<String> {
    let kind = field.data_type();
    if *kind == DataType::Utf8 {
        return Ok(value.to_owned());
    }
    let problem = Problem::new(codes::NOT_OF_TYPE).arg("type", types::name(kind)).field(field.name());
    let (form, failure) = (text(&spelling(kind, is_inferred)?), failure(&problem, value));
    Ok(format!("cast(if({value} not rlike {form}, {failure}, nullif(trim({value}), '')) as {})", type_name(kind)?))
}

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

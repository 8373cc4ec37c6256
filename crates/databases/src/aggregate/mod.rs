//! Aggregates that a database computes and stores by itself.

mod statements;

use std::collections::HashSet;

use chrono::NaiveDate;
use samovar_model::codes::MISSING_SETTING;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result, names};
use schemars::JsonSchema;
use serde::Deserialize;

use self::statements::Tables;
use crate::address::Address;
use crate::codes;
use crate::dialect::Dialect;
use crate::session::Session;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum DatabaseType {
    /// Or MariaDB.
    Mysql,
    /// Through ODBC. Untried.
    Vertica,
    /// From version 13.
    Postgresql,
    /// A file.
    Sqlite,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Write {
    /// They are added.
    #[default]
    Insert,
    /// They update the rows with the same group, window name and period start, and the others are added.
    Update,
    /// They are added, after all the target's rows have been removed.
    Overwrite,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Output {
    /// The target's column.
    column: String,
    /// What fills it.
    source: Source,
    /// The source's column, for an aggregate, a group field or a copy.
    field: Option<String>,
    /// For `max` and `min`, another of the target's columns. It gets the time field of the first row that held the extreme.
    extreme_time: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ColumnSource")]
enum Source {
    /// Nothing, as for an id that the database generates.
    None,
    /// The field's largest value.
    Max,
    /// Its least.
    Min,
    /// Its mean.
    Average,
    /// Its total.
    Sum,
    /// How many values it has; or without a field, how many rows there are.
    Count,
    /// The present time.
    Now,
    /// A new UUID, which an update keeps.
    Uuid,
    /// When the period begins. NULL for the whole table.
    PeriodStart,
    /// The window's name, such as `近一日`.
    WindowName,
    /// One of the group fields.
    GroupField,
    /// A field, which the rows are then grouped by too.
    Copy,
}

/// The days from `start` up to, but without, `end`.
#[derive(Clone, Copy)]
pub struct Period {
    pub start: NaiveDate,
    pub end: NaiveDate,
}

pub struct Aggregation<'a> {
    pub source: String,
    pub target: String,
    pub time: Option<&'a str>,
    pub groups: &'a [String],
    pub outputs: &'a [Output],
    pub write: Write,
    pub window: &'a str,
    /// None for the whole table.
    pub periods: &'a [Period],
}

impl Aggregation<'_> {
    /// Finds what needs no database.
    pub fn check(&self) -> Result<()> {
        let (mut problems, mut filled) = (Problems::default(), HashSet::new());
        let missing = |name: &str, at: String| Problem::new(MISSING_SETTING).arg("name", name).at(at);
        for (index, Output { column, source, field, extreme_time }) in self.outputs.iter().enumerate() {
            let at = |setting: &str| format!("columns/{index}/{setting}");
            let needs_field = matches!(
                source,
                Source::Max | Source::Min | Source::Average | Source::Sum | Source::GroupField | Source::Copy
            );
            match field {
                None if needs_field => problems.add(missing("field", at("field"))),
                Some(field)
                    if *source == Source::GroupField && !self.groups.iter().any(|group| names::same(group, field)) =>
                {
                    problems.add(Problem::new(codes::NOT_A_GROUP_FIELD).arg("name", field).at(at("field")));
                }
                _ => {}
            }
            match extreme_time {
                Some(_) if !matches!(source, Source::Max | Source::Min) => {
                    problems.add(Problem::new(codes::NO_EXTREME).at(at("extreme-time")))
                }
                Some(_) if self.time.is_none() => problems.add(missing("time-field", "time-field".to_owned())),
                _ => {}
            }
            for name in [column].into_iter().chain(extreme_time).filter(|name| !filled.insert(name.to_lowercase())) {
                problems.add(Problem::new(codes::FILLED_TWICE).arg("name", name).at(at("column")));
            }
        }
        let has = |source| self.outputs.iter().any(|output| output.source == source);
        if self.outputs.iter().all(|output| output.source == Source::None) {
            problems.add(missing("columns", "columns".to_owned()));
        } else if self.write == Write::Update {
            let is_stored = |group: &&String| {
                let keys =
                    self.outputs.iter().filter(|output| matches!(output.source, Source::GroupField | Source::Copy));
                keys.flat_map(|output| &output.field).any(|field| names::same(field, group))
            };
            let lacking = self.groups.iter().filter(|group| !is_stored(group)).map(String::as_str);
            for name in lacking.chain((self.periods.len() > 1 && !has(Source::PeriodStart)).then_some("period-start")) {
                problems.add(Problem::new(codes::UPDATE_NEEDS_COLUMN).arg("name", name).at("columns"));
            }
        }
        problems.or(())
    }
}

/// Where the statements of several aggregations will run, one after another.
pub struct Database {
    session: Session,
    /// A second overwrite of a table must not remove what the first has written.
    emptied: HashSet<String>,
}

impl Database {
    pub fn open(
        connection: &str,
        expected: Option<DatabaseType>,
        project: &Project,
        parameters: &Parameters,
    ) -> Result<Self> {
        let session = Session::look(
            &Address::of(connection, project, parameters).map_err(|problems| problems.at("connection"))?,
        )?;
        let found = match session.dialect {
            Dialect::MySql => Some(DatabaseType::Mysql),
            Dialect::Vertica => Some(DatabaseType::Vertica),
            Dialect::Postgres => Some(DatabaseType::Postgresql),
            Dialect::Sqlite => Some(DatabaseType::Sqlite),
            _ => None,
        };
        if found.is_none() || expected.is_some_and(|expected| Some(expected) != found) {
            return Err(Problem::new(codes::OTHER_DATABASE_TYPE).at("connection").into());
        }
        Ok(Self { session, emptied: HashSet::new() })
    }

    pub fn statements(&mut self, aggregation: &Aggregation) -> Result<Vec<String>> {
        aggregation.check()?;
        let mut find =
            |name: &str, at: &str| self.session.find_table(name).flatten().map_err(|problems| problems.at(at));
        let (source, target) = (find(&aggregation.source, "source-table")?, find(&aggregation.target, "target-table")?);
        if let Some(engine) = &target.without_transactions {
            return Err(Problem::new(codes::NO_TRANSACTIONS).arg("engine", engine).at("target-table").into());
        }
        if source.name == target.name {
            return Err(Problem::new(codes::AGGREGATES_ITSELF).at("target-table").into());
        }
        let is_emptied = aggregation.write == Write::Overwrite && self.emptied.insert(target.name.clone());
        let mut statements = Vec::from_iter(is_emptied.then(|| format!("delete from {}", target.quoted)));
        let tables =
            Tables { source, target, dialect: self.session.dialect, zone: self.session.address.zone, aggregation };
        for period in
            aggregation.periods.iter().copied().map(Some).chain(aggregation.periods.is_empty().then_some(None))
        {
            statements.extend(tables.statements(period)?);
        }
        Ok(statements)
    }
}

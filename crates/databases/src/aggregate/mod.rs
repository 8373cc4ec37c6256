//! Aggregates that a database computes and stores by itself.

mod statements;
mod times;

use std::collections::{HashMap, HashSet};

use chrono::NaiveDate;
use samovar_model::codes::MISSING_SETTING;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result, names};
use schemars::JsonSchema;
use serde::Deserialize;

use self::statements::Tables;
use self::times::{Clock, TimeField};
use crate::address::Address;
use crate::catalog::Table;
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
    #[schemars(extend("format" = "database-column", "x-table" = "target-table"))]
    column: String,
    /// What fills it.
    source: Source,
    /// The source's column, for an aggregate, a group field or a copy.
    #[schemars(extend("format" = "database-column", "x-table" = "source-table", "x-when" = { "source": ["max", "min", "average", "sum", "count", "group-field", "copy"] }))]
    field: Option<String>,
    /// For `max` and `min`, another of the target's columns. It gets the time field of the first row that held the extreme.
    #[schemars(extend("format" = "database-column", "x-table" = "target-table", "x-when" = { "source": ["max", "min"] }))]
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
    /// The window's name, in Chinese, as data platforms write it.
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
    fn joins_groups(&self) -> bool {
        let has_groups = !self.groups.is_empty() || self.outputs.iter().any(|output| output.source == Source::Copy);
        has_groups && (self.write == Write::Update || self.outputs.iter().any(|output| output.extreme_time.is_some()))
    }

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
    /// The tables that hold results which nothing has read yet, and whether each was emptied for them.
    written: HashMap<String, bool>,
}

impl Database {
    pub fn open(
        connection: &str,
        expected: Option<DatabaseType>,
        project: &Project,
        parameters: &Parameters,
    ) -> Result<Self> {
        let mut session = Session::look(
            &Address::of(connection, project, parameters).map_err(|problems| problems.at("connection"))?,
        )?;
        if session.dialect == Dialect::Standard && session.version()? == "PostgreSQL" {
            session.dialect = Dialect::Postgres;
        }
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
        Ok(Self { session, written: HashMap::new() })
    }

    /// The same however a table is written.
    fn identity(&mut self, Table { name, .. }: &Table) -> Result<String> {
        let (dialect, mut full) = (self.session.dialect, name.clone());
        if dialect == Dialect::Sqlite {
            full = name.strip_prefix("main.").unwrap_or(name).to_ascii_lowercase();
        } else if !name.contains('.') {
            let mut tables = self.session.tables()?.into_iter();
            let own = tables.find(|own| own.reference == *name || (dialect.is_odbc() && own.name == *name));
            full = own.map_or(full, |own| format!("{}.{name}", own.schema));
        }
        Ok(full)
    }

    pub fn statements(&mut self, aggregation: &Aggregation) -> Result<Vec<String>> {
        aggregation.check()?;
        let mut find =
            |name: &str, at: &str| self.session.find_table(name).flatten().map_err(|problems| problems.at(at));
        let (source, target) = (find(&aggregation.source, "source-table")?, find(&aggregation.target, "target-table")?);
        if let Some(engine) = &target.without_transactions {
            return Err(Problem::new(codes::NO_TRANSACTIONS).arg("engine", engine).at("target-table").into());
        }
        let (read, written) = (self.identity(&source)?, self.identity(&target)?);
        if read == written {
            return Err(Problem::new(codes::AGGREGATES_ITSELF).at("target-table").into());
        }
        self.written.remove(&read);
        let (mut statements, overwrites) = (Vec::new(), aggregation.write == Write::Overwrite);
        // ODBC goes through the results of later statements, and their errors, only after one that has rows.
        if self.session.dialect == Dialect::Vertica && self.written.is_empty() {
            statements.push("select 1".to_owned());
        }
        match self.written.get(&written) {
            None if overwrites => statements.push(format!("delete from {}", target.quoted)),
            Some(false) if overwrites => return Err(Problem::new(codes::OVERWRITES_RESULTS).at("write").into()),
            _ => {}
        }
        self.written.entry(written).or_insert(overwrites);
        let session = &mut self.session;
        let clock = Clock { dialect: session.dialect, zone: session.address.zone, offset: session.offset() };
        let time = aggregation.time.filter(|_| !aggregation.periods.is_empty());
        let time = time.map(|name| TimeField::of(&source, name, session)).transpose();
        let time = time.map_err(|problems| problems.at("time-field"))?;
        // Its statistics know nothing of a new period's rows. Only a hash join stays quick when it takes them for one.
        if clock.dialect == Dialect::Postgres && aggregation.joins_groups() {
            statements.extend(["nestloop", "mergejoin"].map(|join| format!("set local enable_{join} = off")));
        }
        let tables = Tables { source, target, clock, time, aggregation };
        for period in
            aggregation.periods.iter().copied().map(Some).chain(aggregation.periods.is_empty().then_some(None))
        {
            statements.extend(tables.statements(period)?);
        }
        Ok(statements)
    }
}

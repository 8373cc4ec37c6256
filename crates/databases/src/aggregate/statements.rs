//! The SQL of one period. It needs no window function, which MySQL 5.7 lacks.

use arrow::datatypes::DataType;
use chrono_tz::Tz;
use indexmap::IndexSet;
use samovar_model::{Problem, Result};
use samovar_step::types;

use super::{Aggregation, Period, Source, Write};
use crate::catalog::{Holds, Table, TableColumn};
use crate::codes;
use crate::dialect::Dialect;

const SQLITE_UUID: &str = "lower(hex(randomblob(4)) || '-' || hex(randomblob(2)) || '-4' || substr(hex(randomblob(2)), 2) || '-a' || substr(hex(randomblob(2)), 2) || '-' || hex(randomblob(6)))";

pub struct Tables<'a> {
    pub source: Table,
    pub target: Table,
    pub dialect: Dialect,
    pub zone: Tz,
    pub aggregation: &'a Aggregation<'a>,
}

/// A column of the target, and its value for a row `s` of the results.
struct Filled<'a> {
    column: &'a TableColumn,
    value: String,
    source: Source,
}

impl Filled<'_> {
    fn is_key(&self) -> bool {
        matches!(self.source, Source::GroupField | Source::Copy | Source::WindowName | Source::PeriodStart)
    }
}

fn joined(items: impl IntoIterator<Item = String>, between: &str) -> String {
    Vec::from_iter(items).join(between)
}

/// `word` and its items, or nothing if there are none.
fn clause(word: &str, items: impl IntoIterator<Item = String>, between: &str) -> String {
    Some(joined(items, between))
        .filter(|items| !items.is_empty())
        .map_or(String::new(), |items| format!(" {word} {items}"))
}

impl Tables<'_> {
    fn field(&self, name: &str, at: &str) -> Result<String> {
        let index = self.source.column(name).map_err(|problems| problems.at(at))?;
        Ok(self.dialect.name(&self.source.columns[index].name))
    }

    /// NULL is equal to NULL, in a form that the database can hash or look up.
    fn same(&self, left: &str, right: &str) -> String {
        match self.dialect {
            Dialect::Postgres => format!("array[{left}] = array[{right}]"),
            Dialect::Sqlite => format!("{left} is {right}"),
            _ => format!("{left} <=> {right}"),
        }
    }

    /// The rows of the source that count. A bound is a bare date, which as SQLite's text also lies before that day's times.
    fn rows(&self, period: Option<Period>) -> Result<String> {
        let Some((Period { start, end }, name)) = period.zip(self.aggregation.time) else {
            return Ok(self.source.quoted.clone());
        };
        let (time, column) = (self.field(name, "time-field")?, &self.source.columns[self.source.column(name)?]);
        let kind = column.kind(&DataType::Utf8);
        if !(types::is_time(&kind)
            || kind == DataType::Date32
            || (self.dialect == Dialect::Sqlite && kind == DataType::Utf8))
        {
            return Err(Problem::new(codes::NOT_A_TIME_COLUMN)
                .arg("name", name)
                .arg("type", &column.declared)
                .at("time-field")
                .into());
        }
        Ok(format!("{} where {time} >= '{start}' and {time} < '{end}'", self.source.quoted))
    }

    /// The query of the results, and what it fills.
    fn results(&self, period: Option<Period>) -> Result<(String, Vec<Filled<'_>>)> {
        let (Aggregation { groups, outputs, time, window, .. }, dialect) = (self.aggregation, self.dialect);
        let mut keys = groups.iter().map(|name| self.field(name, "group-fields")).collect::<Result<IndexSet<_>>>()?;
        let (mut aggregates, mut extremes, mut filled) = (Vec::new(), Vec::new(), Vec::new());
        for (index, output) in outputs.iter().enumerate() {
            let at = |setting: &str| format!("columns/{index}/{setting}");
            let target = |name: &str, setting| {
                Result::<_>::Ok(
                    &self.target.columns[self.target.column(name).map_err(|problems| problems.at(&at(setting)))?],
                )
            };
            let column = target(&output.column, "column")?;
            let field = output.field.as_ref().map_or(Ok("*".to_owned()), |name| self.field(name, &at("field")))?;
            let mut aggregate = |function: &str| {
                aggregates.push(format!("{function}({field}) as a{index}"));
                format!("s.a{index}")
            };
            let value = match (output.source, dialect) {
                (Source::None, _) => continue,
                (Source::Max, _) => aggregate("max"),
                (Source::Min, _) => aggregate("min"),
                (Source::Average, _) => aggregate("avg"),
                (Source::Sum, _) => aggregate("sum"),
                (Source::Count, _) => aggregate("count"),
                (Source::Now, Dialect::Sqlite) => {
                    format!("'{}'", chrono::Utc::now().with_timezone(&self.zone).format("%F %T"))
                }
                (Source::Now, _) => "now()".to_owned(),
                (Source::Uuid, Dialect::MySql) => "uuid()".to_owned(),
                (Source::Uuid, Dialect::Postgres) => "gen_random_uuid()".to_owned(),
                (Source::Uuid, Dialect::Sqlite) => SQLITE_UUID.to_owned(),
                (Source::Uuid, _) => "uuid_generate()::varchar".to_owned(),
                (Source::PeriodStart, _) => match period {
                    Some(period) if column.holds == Holds::Field(DataType::Date32) => format!("'{}'", period.start),
                    period => period.map_or("null".to_owned(), |period| format!("'{} 00:00:00'", period.start)),
                },
                (Source::WindowName, _) => dialect.text(window),
                (Source::GroupField | Source::Copy, _) => format!("s.g{}", keys.insert_full(field.clone()).0),
            };
            filled.push(Filled { column, value, source: output.source });
            if let Some(name) = &output.extreme_time {
                filled.push(Filled {
                    column: target(name, "extreme-time")?,
                    value: format!("s.t{index}"),
                    source: output.source,
                });
                extremes.push((index, field));
            }
        }
        let (rows, named) =
            (self.rows(period)?, || keys.iter().enumerate().map(|(index, key)| format!("{key} as g{index}")));
        let selected = joined(named().chain(aggregates).chain(["count(*) as n".to_owned()]), ", ");
        let grouped = format!("select {selected}\n  from {rows}{}", clause("group by", keys.iter().cloned(), ", "));
        let Some(time) = time.filter(|_| !extremes.is_empty()) else { return Ok((grouped, filled)) };
        let time = self.field(time, "time-field")?;
        let join = |(index, field): &(usize, String)| {
            let selected = joined(named().chain([format!("{field} as v, min({time}) as t")]), ", ");
            let by = joined(keys.iter().chain([field]).cloned(), ", ");
            let on = (0..keys.len()).map(|key| self.same(&format!("e{index}.g{key}"), &format!("g.g{key}")));
            let on = joined(on.chain([format!("e{index}.v = g.a{index}")]), " and ");
            format!("\n  left join (select {selected} from {rows} group by {by}) e{index} on {on}")
        };
        let times = joined(extremes.iter().map(|(index, _)| format!("e{index}.t as t{index}")), ", ");
        Ok((format!("select g.*, {times} from ({grouped}) g{}", joined(extremes.iter().map(join), "")), filled))
    }

    /// That a `row` of the target is the one for the results' row.
    fn matching(&self, row: &str, filled: &[Filled]) -> String {
        let same = |Filled { column, value, .. }: &Filled| {
            let (own, is_computed) = (format!("{row}.{}", self.dialect.name(&column.name)), value.starts_with("s."));
            let value = match self.dialect {
                Dialect::Postgres if is_computed => {
                    format!("cast({value} as {})", column.cast.as_ref().unwrap_or(&column.declared))
                }
                _ => value.clone(),
            };
            match () {
                _ if value == "null" => format!("{own} is null"),
                _ if column.is_not_null || !is_computed => format!("{own} = {value}"),
                _ => self.same(&own, &value),
            }
        };
        joined(
            filled
                .iter()
                .filter(|filled| filled.is_key())
                .map(same)
                .chain((!filled.iter().any(Filled::is_key)).then(|| "1 = 1".to_owned())),
            " and ",
        )
    }

    pub fn statements(&self, period: Option<Period>) -> Result<Vec<String>> {
        let ((results, filled), table, dialect) = (self.results(period)?, &self.target.quoted, self.dialect);
        let columns = joined(filled.iter().map(|filled| dialect.name(&filled.column.name)), ", ");
        let values = joined(filled.iter().map(|filled| filled.value.clone()), ", ");
        let insert = format!("insert into {table} ({columns})\nselect {values}\nfrom ({results}) s");
        if self.aggregation.write != Write::Update {
            return Ok(vec![insert]);
        }
        let (on, own) = (self.matching("t", &filled), if dialect == Dialect::MySql { "t." } else { "" });
        let changed = filled.iter().filter(|filled| !filled.is_key() && filled.source != Source::Uuid);
        let set = joined(
            changed.map(|filled| format!("{own}{} = {}", dialect.name(&filled.column.name), filled.value)),
            ", ",
        );
        let update = (!set.is_empty()).then(|| match dialect {
            Dialect::MySql => format!("update {table} t join ({results}) s on {on}\nset {set}"),
            _ => format!("update {table} as t set {set}\nfrom ({results}) s\nwhere {on}"),
        });
        Ok(update
            .into_iter()
            .chain([format!("{insert}\nwhere not exists (select 1 from {table} t where {on})")])
            .collect())
    }
}

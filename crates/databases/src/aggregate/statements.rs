//! The SQL of one period. It needs no window function, which MySQL 5.7 lacks, and each join is one that the database
//! can hash or index by itself, so that no table needs an index.

use arrow::datatypes::DataType;
use indexmap::IndexSet;
use samovar_model::Result;

use super::times::{Clock, TimeField};
use super::{Aggregation, Period, Source, Write};
use crate::catalog::{Holds, Table, TableColumn};
use crate::dialect::Dialect;

const SQLITE_UUID: &str = "lower(hex(randomblob(4)) || '-' || hex(randomblob(2)) || '-4' || substr(hex(randomblob(2)), 2) || '-a' || substr(hex(randomblob(2)), 2) || '-' || hex(randomblob(6)))";

/// MySQL cannot index a subquery's longer text, which is therefore looked up by so many of its first characters.
const PREFIX: usize = 100;

pub struct Tables<'a> {
    pub source: Table,
    pub target: Table,
    pub clock: Clock,
    pub time: Option<TimeField>,
    pub aggregation: &'a Aggregation<'a>,
}

/// A column of the target, and its value for a row `s` of the results.
struct Filled<'a> {
    column: &'a TableColumn,
    value: String,
    source: Source,
    /// Which of the results' keys it holds, and that key's column.
    key: Option<(usize, &'a TableColumn)>,
}

impl Filled<'_> {
    /// Whether it tells one period's rows from those of others.
    fn is_label(&self) -> bool {
        matches!(self.source, Source::WindowName | Source::PeriodStart)
    }
}

fn is_text(column: &TableColumn) -> bool {
    matches!(column.holds, Holds::Text(_))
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

fn all(conditions: impl IntoIterator<Item = String>) -> String {
    Some(joined(conditions, " and ")).filter(|all| !all.is_empty()).unwrap_or_else(|| "1 = 1".to_owned())
}

impl Tables<'_> {
    fn name(&self, column: &TableColumn) -> String {
        self.clock.dialect.name(&column.name)
    }

    fn is_long(&self, column: &TableColumn) -> bool {
        let is_short = ["enum", "set"].iter().any(|kind| column.declared.starts_with(kind));
        self.clock.dialect == Dialect::MySql
            && matches!(column.holds, Holds::Text(length) if !is_short && length.is_none_or(|length| length > PREFIX))
    }

    /// `value` under the name `alias`, in a subquery whose rows are [found](Self::same) by it.
    fn named(value: &str, alias: &str, is_long: bool) -> String {
        let start = if is_long { format!(", left({value}, {PREFIX}) as {alias}_start") } else { String::new() };
        format!("{value} as {alias}{start}")
    }

    /// That a subquery's `key` is `value`, where NULL is equal to NULL.
    fn same(&self, key: &str, value: &str, is_long: bool) -> String {
        match self.clock.dialect {
            Dialect::Postgres => format!("array[{key}] = array[{value}]"),
            Dialect::Sqlite => format!("{key} is {value}"),
            _ if is_long => format!("{key}_start <=> left({value}, {PREFIX}) and ({key} <=> {value}) is true"),
            _ => format!("{key} <=> {value}"),
        }
    }

    /// The query of the results, and what it fills.
    fn results(&self, period: Option<Period>) -> Result<(String, Vec<Filled<'_>>)> {
        let (Aggregation { groups, outputs, time, window, .. }, dialect) = (self.aggregation, self.clock.dialect);
        let find = |name: &str, at: &str| self.source.column(name).map_err(|problems| problems.at(at));
        let mut keys = groups.iter().map(|name| find(name, "group-fields")).collect::<Result<IndexSet<_>>>()?;
        let (mut aggregates, mut extremes, mut filled) = (Vec::new(), Vec::new(), Vec::new());
        for (index, output) in outputs.iter().enumerate() {
            let at = |setting: &str| format!("columns/{index}/{setting}");
            let target = |name: &str, setting| {
                let found = self.target.column(name).map_err(|problems| problems.at(&at(setting)));
                found.map(|found| &self.target.columns[found])
            };
            let (column, source) = (target(&output.column, "column")?, output.source);
            let found = output.field.as_ref().map(|name| find(name, &at("field"))).transpose()?;
            let field = found.map_or("*".to_owned(), |found| self.name(&self.source.columns[found]));
            let key = found.filter(|_| matches!(source, Source::GroupField | Source::Copy));
            let key = key.map(|found| (keys.insert_full(found).0, &self.source.columns[found]));
            let mut aggregate = |function: &str, more: &str| {
                aggregates.push(format!("{function}({field}{more}) as a{index}"));
                format!("s.a{index}")
            };
            let value = match (source, dialect) {
                (Source::None, _) => continue,
                (Source::Max, _) => aggregate("max", ""),
                (Source::Min, _) => aggregate("min", ""),
                // It would get only four more places than the field has.
                (Source::Average, Dialect::MySql) => aggregate("avg", " + 0.000000000000"),
                (Source::Average, _) => aggregate("avg", ""),
                (Source::Sum, _) => aggregate("sum", ""),
                (Source::Count, _) => aggregate("count", ""),
                (Source::Now, Dialect::Sqlite) => {
                    let form = if column.holds == Holds::Field(DataType::Date32) { "%F" } else { "%F %T" };
                    format!("'{}'", chrono::Utc::now().with_timezone(&self.clock.zone).format(form))
                }
                (Source::Now, _) => "now()".to_owned(),
                (Source::Uuid, Dialect::MySql) => "uuid()".to_owned(),
                (Source::Uuid, Dialect::Postgres) => "gen_random_uuid()".to_owned(),
                (Source::Uuid, Dialect::Sqlite) => SQLITE_UUID.to_owned(),
                (Source::Uuid, _) if is_text(column) => "uuid_generate()::varchar".to_owned(),
                (Source::Uuid, _) => "uuid_generate()".to_owned(),
                (Source::PeriodStart, _) => {
                    period.map_or("null".to_owned(), |period| self.clock.start(period.start, column))
                }
                (Source::WindowName, _) => dialect.text(window),
                (Source::GroupField | Source::Copy, _) => format!("s.g{}", key.map_or(0, |(key, _)| key)),
            };
            // PostgreSQL parses no text by itself.
            let is_parsed = key.is_some_and(|(_, field)| is_text(field) && !is_text(column));
            let value = match dialect {
                Dialect::Postgres if is_parsed => format!("cast({value} as {})", column.declared),
                _ => value,
            };
            filled.push(Filled { column, value, source, key });
            if let Some(name) = &output.extreme_time {
                filled.push(Filled {
                    column: target(name, "extreme-time")?,
                    value: format!("s.t{index}"),
                    source,
                    key,
                });
                extremes.push((index, field));
            }
        }
        let keys = Vec::from_iter(keys.into_iter().map(|key| &self.source.columns[key]));
        let names = || keys.iter().map(|key| self.name(key));
        let named = || {
            let keys = keys.iter().enumerate();
            keys.map(|(index, key)| Self::named(&self.name(key), &format!("g{index}"), self.is_long(key)))
        };
        let within = period.zip(self.time.as_ref()).map(|(period, time)| self.clock.within(period, time));
        let rows = format!("{}{}", self.source.quoted, clause("where", within, ""));
        let selected = joined(named().chain(aggregates).chain(["count(*) as n".to_owned()]), ", ");
        let grouped = format!("select {selected}\n  from {rows}{}", clause("group by", names(), ", "));
        let Some(time) = time.filter(|_| !extremes.is_empty()) else { return Ok((grouped, filled)) };
        let time = self.name(&self.source.columns[find(time, "time-field")?]);
        let join = |(index, field): &(usize, String)| {
            let selected = joined(named().chain([format!("{field} as v, min({time}) as t")]), ", ");
            let by = joined(names().chain([field.clone()]), ", ");
            let same = |(key, column): (usize, &&TableColumn)| {
                self.same(&format!("e{index}.g{key}"), &format!("g.g{key}"), self.is_long(column))
            };
            let on = all(keys.iter().enumerate().map(same).chain([format!("e{index}.v = g.a{index}")]));
            format!("\n  left join (select {selected} from {rows} group by {by}) e{index} on {on}")
        };
        let times = joined(extremes.iter().map(|(index, _)| format!("e{index}.t as t{index}")), ", ");
        // A limit keeps MySQL from merging this into an update, where it would index only some of the keys.
        let is_merged = dialect == Dialect::MySql && self.aggregation.write == Write::Update;
        let limit = if is_merged { format!("\n  limit {}", i64::MAX) } else { String::new() };
        Ok((format!("select g.*, {times} from ({grouped}) g{}{limit}", joined(extremes.iter().map(join), "")), filled))
    }

    /// A key as a row `t` of the target has it, and as the results have it, in forms that compare.
    fn sides(&self, Filled { column, value, .. }: &Filled, field: &TableColumn) -> [String; 2] {
        let own = format!("t.{}", self.name(column));
        match (self.clock.dialect, &column.cast, &field.cast) {
            (Dialect::Postgres, cast, _) => {
                [&own, value].map(|side| format!("cast({side} as {})", cast.as_ref().unwrap_or(&column.declared)))
            }
            // The source's collation has made the groups.
            (Dialect::MySql, Some(other), Some(collation)) if other != collation => {
                let characters = collation.split('_').next().unwrap_or_default();
                [format!("convert({own} using {characters}) collate {collation}"), value.clone()]
            }
            _ => [own, value.clone()],
        }
    }

    pub fn statements(&self, period: Option<Period>) -> Result<Vec<String>> {
        let ((results, filled), table, dialect) = (self.results(period)?, &self.target.quoted, self.clock.dialect);
        let columns = joined(filled.iter().map(|filled| self.name(filled.column)), ", ");
        let values = joined(filled.iter().map(|filled| filled.value.clone()), ", ");
        let insert = format!("insert into {table} ({columns})\nselect {values}\nfrom ({results}) s");
        if self.aggregation.write != Write::Update {
            return Ok(vec![insert]);
        }
        let labels = || {
            filled.iter().filter(|filled| filled.is_label()).map(|Filled { column, value, .. }| {
                format!("t.{} {} {value}", self.name(column), if value == "null" { "is" } else { "=" })
            })
        };
        let (mut matching, mut stored, mut found) = (Vec::from_iter(labels()), Vec::new(), Vec::new());
        for (index, filled) in filled.iter().enumerate() {
            let Some((_, field)) = filled.key else { continue };
            let [own, value] = self.sides(filled, field);
            matching.push(match dialect {
                Dialect::Postgres if filled.column.is_not_null => format!("{value} = {own}"),
                _ => self.same(&value, &own, self.is_long(field)),
            });
            // A number finds text through no index, and in SQLite nor does text find a number.
            let value = match dialect {
                Dialect::MySql if is_text(filled.column) && !is_text(field) => format!("concat({value})"),
                Dialect::Sqlite if filled.column.holds != Holds::Anything => format!("+{value}"),
                _ => value,
            };
            stored.push(Self::named(&own, &format!("k{index}"), self.is_long(filled.column)));
            found.push(self.same(&format!("k.k{index}"), &value, self.is_long(filled.column)));
        }
        let (matching, own) = (all(matching), if dialect == Dialect::MySql { "t." } else { "" });
        let is_changed = |filled: &&Filled| filled.key.is_none() && !filled.is_label() && filled.source != Source::Uuid;
        let set = |filled: &Filled| format!("{own}{} = {}", self.name(filled.column), filled.value);
        let set = joined(filled.iter().filter(is_changed).map(set), ", ");
        let update = (!set.is_empty()).then(|| match dialect {
            Dialect::MySql => format!("update {table} t join ({results}) s on {matching}\nset {set}"),
            _ => format!("update {table} as t set {set}\nfrom ({results}) s\nwhere {matching}"),
        });
        let new = if dialect == Dialect::Postgres {
            format!("where not exists (select 1 from {table} t where {matching})")
        } else {
            let stored = joined(stored.into_iter().chain(["1 as is_there".to_owned()]), ", ");
            // After a plain `is null`, MySQL would index the subquery by only some of its keys.
            let (labels, found) = (clause("where", labels(), " and "), all(found));
            format!(
                "left join (select distinct {stored} from {table} t{labels}) k on {found}\nwhere coalesce(k.is_there, 0) = 0"
            )
        };
        Ok(update.into_iter().chain([format!("{insert}\n{new}")]).collect())
    }
}

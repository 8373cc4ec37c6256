//! Which rows lie between a mark and the next. A window ends on a whole value, so an epoch never cuts through ties and
//! needs no order. Only at the table's largest value, and at NULL, can more rows still arrive: a watermark remembers
//! which of those it has read.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, StringArray};
use arrow::datatypes::{DataType, TimestampMicrosecondType};
use chrono::FixedOffset;
use samovar_model::{Problem, Result};
use samovar_step::convert::{Conversion, Rules, times};
use samovar_step::progress::{Cursor, Mark};
use samovar_step::types;

use super::decoder::{self, Decoder};
use super::source::Selection;
use crate::codes;
use crate::dialect::Dialect;
use crate::drivers::Column;
use crate::session::Session;

pub struct Tracker {
    pub column: usize,
    pub source: String,
    pub is_watermark: bool,
    pub is_unique: bool,
    pub is_nullable: bool,
    /// The columns that tell rows with the same value apart, if the user has named them.
    pub keys: Option<Vec<usize>>,
}

pub struct Window {
    /// The condition for the rows that are all new, if there are any.
    pub bulk: Option<String>,
    pub groups: Vec<Group>,
    pub identity: Vec<usize>,
    /// The next mark, but for the fingerprints of the groups.
    pub mark: Mark,
    pub is_end: bool,
}

/// Rows of one value, some of which may have been read.
pub struct Group {
    /// As [`Selection::rows`] gives them.
    pub rows: String,
    pub seen: Option<String>,
    /// Puts their fingerprints in the next mark.
    pub keeps: fn(&mut Mark, String),
}

impl Tracker {
    /// SQLite compares times as text, so one that was not read from the column must be spelled as the column does.
    pub fn as_stored(
        &self,
        value: &str,
        selection: &Selection,
        decoder: &Decoder,
        session: &mut Session,
    ) -> Result<String> {
        let column = &decoder.columns[self.column];
        if !types::is_time(&column.natural) {
            return Ok(value.to_owned());
        }
        let bounds = Bounds { name: session.dialect.name(&column.name), column, selection };
        let (name, wanted) = (&bounds.name, bounds.typed(value, session)?);
        let near = selection.rows(&format!("abs(julianday({name}) - julianday({})) < 1", session.dialect.text(value)));
        let near = session.text_rows(&format!("select distinct {name} {near} order by 1 desc"))?;
        let near = Vec::from_iter(near.into_iter().flatten().flatten());
        let same =
            near.iter().find(|stored| bounds.typed(stored, session).is_ok_and(|stored| stored == wanted.clone()));
        let has_t = !near.is_empty() && near.iter().all(|stored| stored.contains('T'));
        Ok(same.cloned().unwrap_or_else(|| if has_t { value.replacen(' ', "T", 1) } else { value.to_owned() }))
    }

    pub fn window(
        &self,
        cursor: &Cursor,
        selection: &Selection,
        decoder: &Decoder,
        session: &mut Session,
    ) -> Result<Window> {
        let (column, old) = (&decoder.columns[self.column], cursor.from.clone().unwrap_or_default());
        let bounds = Bounds { name: session.dialect.name(&column.name), column, selection };
        let name = &bounds.name;
        let from = old.value.as_deref().map(|value| bounds.literal(value, session)).transpose()?;
        let after = from.as_ref().map_or_else(|| format!("{name} is not null"), |from| format!("{name} > {from}"));

        // SQLite compares times as text, where a later one with a space sorts before one with a `T`.
        if let Some(from) = from
            .as_ref()
            .filter(|from| session.dialect == Dialect::Sqlite && types::is_time(&column.natural) && from.contains('T'))
        {
            let hidden =
                format!("{name} >= substr({from}, 1, 10) and {name} < {from} and replace({name}, ' ', 'T') > {from}");
            if let Some(value) = bounds.value(&hidden, "asc", 0, session)?.filter(|_| self.is_watermark) {
                return Err(Problem::new(codes::MIXED_TIMES).field(&column.name).value(value).into());
            }
        }
        let last = bounds.value(&after, "desc", 0, session)?;
        let cut = cursor.rows.map(|rows| bounds.value(&after, "asc", rows - 1, session)).transpose()?.flatten();
        // The server judges: text that differs may be equal to it.
        let is_end = match &cut {
            Some(cut) => {
                bounds.value(&format!("{name} > {}", bounds.literal(cut, session)?), "desc", 0, session)?.is_none()
            }
            None => true,
        };
        let end = if is_end { cut.or(last) } else { cut };
        let until = end.as_deref().map(|value| bounds.literal(value, session)).transpose()?;
        // A mark at `infinity`, or at text among SQLite's numbers, would hide every later row.
        end.as_deref().filter(|_| self.is_watermark && is_end).map(|end| bounds.typed(end, session)).transpose()?;

        let group = |condition: String, seen, keeps| Group { rows: selection.rows(&condition), seen, keeps };
        let is_open = self.is_watermark && is_end && !self.is_unique;
        let mut groups = Vec::new();
        if let Some(from) = from.filter(|_| old.ties.is_some()) {
            let keeps: fn(&mut Mark, String) =
                if until.is_none() { |mark, prints| mark.ties = Some(prints) } else { |_, _| {} };
            groups.push(group(format!("{name} = {from}"), old.ties.clone(), keeps));
        }
        if let Some(until) = until.as_ref().filter(|_| is_open) {
            groups.push(group(format!("{name} = {until}"), None, |mark, prints| mark.ties = Some(prints)));
        }
        let mut bulk = until.map(|until| format!("{after} and {name} {} {until}", if is_open { "<" } else { "<=" }));
        if is_end && self.is_nullable && self.is_watermark {
            let keeps = |mark: &mut Mark, prints: String| mark.nulls = Some(prints).filter(|prints| !prints.is_empty());
            groups.push(group(format!("{name} is null"), old.nulls.clone(), keeps));
        } else if is_end && self.is_nullable {
            bulk = Some(format!("({} or {name} is null)", bulk.as_deref().unwrap_or("1 = 0")));
        }

        // Fingerprints compare only if made of the same columns.
        let identity = match old.ties.is_some() || old.nulls.is_some() {
            true => {
                let find = |name: &String| {
                    decoder::find(name, &decoder.columns)
                        .map_err(|_| Problem::new(codes::IDENTITY_GONE).arg("name", name))
                };
                old.columns.iter().map(find).collect::<Result<_, _>>()?
            }
            false => self.keys.clone().unwrap_or_else(|| (0..decoder.columns.len()).collect()),
        };
        let columns = identity.iter().map(|index| decoder.columns[*index].name.clone()).collect();
        Ok(Window {
            bulk,
            groups,
            identity,
            mark: Mark { value: end.or(old.value), ties: None, nulls: old.nulls, columns },
            is_end,
        })
    }
}

/// The values of the column, kept as the server spells them.
struct Bounds<'a> {
    name: String,
    column: &'a Column,
    selection: &'a Selection,
}

impl Bounds<'_> {
    fn value(&self, condition: &str, order: &str, skipped: u64, session: &mut Session) -> Result<Option<String>> {
        let (name, rows) = (&self.name, self.selection.rows(condition));
        let selected =
            if session.dialect.is_odbc() { self.column.selected(name, session.dialect) + " v_" } else { name.clone() };
        let value = session
            .text(&format!("select {selected} {rows} order by {name} {order} {}", session.dialect.one_row(skipped)))?;
        // The next session may have another offset.
        let offset =
            session.offset().filter(|_| self.column.natural == types::instant()).and_then(FixedOffset::east_opt);
        Ok(value.map(|value| value + &offset.map(|offset| offset.to_string()).unwrap_or_default()))
    }

    fn typed(&self, value: &str, session: &Session) -> Result<ArrayRef> {
        // The column's own places are a guess where it declares none.
        let kind = if self.column.natural.is_numeric() { DataType::Float64 } else { self.column.natural.clone() };
        let written: ArrayRef = Arc::new(StringArray::from(vec![value]));
        let typed = Conversion::new(kind, Rules::Spark, session.address.zone).all(&written).ok();
        let is_plain =
            !self.column.natural.is_numeric() || value.bytes().all(|byte| b"0123456789.+-eE".contains(&byte));
        typed
            .filter(|_| is_plain)
            .ok_or_else(|| Problem::new(codes::NOT_A_MARK).field(&self.column.name).value(value).into())
    }

    fn literal(&self, value: &str, session: &Session) -> Result<String> {
        Ok(match session.offset().filter(|_| self.column.natural == types::instant()) {
            _ if self.column.natural.is_numeric() => self.typed(value, session).map(|_| value.to_owned())?,
            Some(offset) => {
                let micros = self.typed(value, session)?.as_primitive::<TimestampMicrosecondType>().value(0);
                let local = times::civil(micros + i64::from(offset) * times::SECOND).unwrap_or_default();
                session.dialect.text(&local.to_string())
            }
            None => session.dialect.text(value),
        })
    }
}

//! The SQL that writes some rows in each mode. All of it works on many rows at once, and needs no right beyond the
//! table's own.

use std::collections::HashMap;

use arrow::array::{BooleanArray, RecordBatch, UInt32Array};
use arrow::compute::{filter_record_batch, not, take_record_batch};

use super::narrow::Done;
use super::output::Mode;
use crate::bound;
use crate::catalog::TableColumn;
use crate::dialect::Dialect;
use crate::drivers::{Failure, Outcome, firsts};
use crate::session::Session;

pub struct Statements {
    pub table: String,
    /// In the order of the rows' columns, with the keys first.
    pub columns: Vec<TableColumn>,
    pub keys: usize,
    /// The columns from here on are written only into new rows.
    pub updated: usize,
    pub null_keeps_value: bool,
    pub ignores_missing: bool,
    pub mode: Mode,
    /// Whether the database's own upsert would match on the keys, and on nothing else.
    pub has_upsert: bool,
    pub dialect: Dialect,
}

fn failure(cause: impl ToString) -> Failure {
    Failure::Other(cause.to_string())
}

fn only(rows: &RecordBatch, mask: &BooleanArray) -> Outcome<RecordBatch> {
    filter_record_batch(rows, mask).map_err(failure)
}

impl Statements {
    pub fn names(&self) -> String {
        self.list(0..self.columns.len(), |name, _| name.to_owned())
    }

    fn list(&self, columns: std::ops::Range<usize>, item: impl Fn(&str, usize) -> String) -> String {
        columns.map(|index| item(&self.dialect.name(&self.columns[index].name), index)).collect::<Vec<_>>().join(", ")
    }

    fn like(&self) -> Vec<&TableColumn> {
        self.columns.iter().collect()
    }

    pub fn write(&self, rows: &RecordBatch, session: &mut Session) -> Outcome<Done> {
        let count = rows.num_rows();
        match self.mode {
            Mode::Insert | Mode::ReplaceAll => self.insert(rows, "", session).map(|taken| Self::inserted(count, taken)),
            Mode::Upsert => {
                let lasts = self.last_of_each(rows)?;
                if lasts.num_rows() < count && self.updated < self.columns.len() {
                    self.upsert(&self.one_of_each(rows, true)?, session)?;
                }
                self.upsert(&lasts, session)?;
                Ok(Done::written(count, 0))
            }
            Mode::Update => {
                let is_there = self.find(rows, session)?;
                let there = self.last_of_each(&only(rows, &is_there)?)?;
                self.refuse_twins(&there, session)?;
                self.update(&there, session)?;
                if self.ignores_missing {
                    return Ok(Done::written(is_there.true_count(), is_there.false_count()));
                }
                let rejected = (0..count).filter(|row| !is_there.value(*row)).map(|row| (row, None)).collect();
                Ok(Done { rejected, ..Done::written(is_there.true_count(), 0) })
            }
            Mode::Delete => {
                let there = self.last_of_each(&only(rows, &self.find(rows, session)?)?)?;
                self.delete(&there, session)?;
                Ok(Done::written(there.num_rows(), count - there.num_rows()))
            }
        }
    }

    /// No two of `rows` have the same key.
    fn upsert(&self, rows: &RecordBatch, session: &mut Session) -> Outcome<()> {
        if self.has_upsert {
            return self.insert(rows, &self.on_conflict(), session).map(drop);
        }
        let is_there = self.find(rows, session)?;
        self.update(&only(rows, &is_there)?, session)?;
        self.insert(&only(rows, &not(&is_there).map_err(failure)?)?, "", session)?;
        self.refuse_twins(rows, session)
    }

    /// A trigger or a rule may keep rows out.
    pub fn inserted(count: usize, taken: u64) -> Done {
        let written = count.min(taken as usize);
        Done::written(written, count - written)
    }

    /// Of rows with the same key the last wins, as it would one by one.
    fn last_of_each(&self, rows: &RecordBatch) -> Outcome<RecordBatch> {
        self.one_of_each(rows, false)
    }

    fn one_of_each(&self, rows: &RecordBatch, takes_first: bool) -> Outcome<RecordBatch> {
        let spelled = bound::comparable(&rows.columns()[..self.keys]).map_err(failure)?;
        let numbered = spelled.iter().zip(0..rows.num_rows() as u32);
        let chosen: HashMap<_, _> = if takes_first { numbered.rev().collect() } else { numbered.collect() };
        if chosen.len() == rows.num_rows() {
            return Ok(rows.clone());
        }
        // Each of them may leave a value. Refused, the rows come again in smaller parts.
        if self.null_keeps_value && self.mode != Mode::Delete {
            return Err(Failure::Rows(String::new()));
        }
        let mut kept: Vec<_> = chosen.into_values().collect();
        kept.sort_unstable();
        take_record_batch(rows, &UInt32Array::from(kept)).map_err(failure)
    }

    /// Texts that differ may be one key to the column's collation. Refused, the rows come again in smaller parts.
    fn refuse_twins(&self, rows: &RecordBatch, session: &mut Session) -> Outcome<()> {
        let (keys, like) = (&rows.columns()[..self.keys], &self.like()[..self.keys]);
        if rows.num_rows() < 2 || !keys.iter().any(|key| key.data_type().is_string()) {
            return Ok(());
        }
        let (table, on) = (&self.table, bound::matching("t", like, self.dialect));
        let (number, own) = (self.keys, self.list(0..self.keys, |name, _| format!("t.{name}")));
        let numbered = bound::numbered(keys).map_err(failure)?;
        let mut pieces = bound::as_query(&numbered, like, self.keys, self.dialect);
        let has_twins = match (pieces.next(), pieces.next()) {
            (Some(piece), None) => {
                let sql = format!(
                    "select 'x' from ({}) k join {table} t on {on} group by {own} having count(distinct k.c{number}) > 1",
                    piece.sql
                );
                !session.bound_text_rows(&sql, piece.values())?.is_empty()
            }
            _ => true,
        };
        if has_twins { Err(Failure::Rows(String::new())) } else { Ok(()) }
    }

    fn insert(&self, rows: &RecordBatch, ending: &str, session: &mut Session) -> Outcome<u64> {
        let (table, names) = (&self.table, self.names());
        // As COPY does, it takes a value for an identity column.
        let into = match self.dialect {
            Dialect::Postgres => format!("{table} as t ({names}) overriding system value"),
            _ => format!("{table} ({names})"),
        };
        let pieces = bound::as_inserted(rows, &self.like(), self.dialect);
        pieces
            .iter()
            .map(|piece| session.run(&format!("insert into {into} {}{ending}", piece.sql), piece.values()))
            .sum()
    }

    /// What a stored row's column becomes.
    fn value(&self, new: String, old: String) -> String {
        if self.null_keeps_value { format!("coalesce({new}, {old})") } else { new }
    }

    fn on_conflict(&self) -> String {
        let (keys, others) = (self.list(0..self.keys, |name, _| name.to_owned()), self.keys..self.updated);
        let value = |name: &str| match self.dialect {
            Dialect::MySql => self.value(format!("values({name})"), name.to_owned()),
            Dialect::Postgres => self.value(format!("excluded.{name}"), format!("t.{name}")),
            _ => self.value(format!("excluded.{name}"), name.to_owned()),
        };
        let assignment = |name: &str, _| format!("{name} = {}", value(name));
        let set = self.list(others.clone(), assignment);
        match self.dialect {
            Dialect::MySql => {
                let set = if others.is_empty() { self.list(0..1, assignment) } else { set };
                format!(" on duplicate key update {set}")
            }
            _ if others.is_empty() => format!(" on conflict ({keys}) do nothing"),
            Dialect::Postgres => {
                // A row that has not changed is not written again. Comparing bytes works for every type.
                let old = self.list(others.clone(), |name, _| format!("t.{name}"));
                let new = self.list(others, |name, _| value(name));
                format!(" on conflict ({keys}) do update set {set} where row({old})::record *<> row({new})::record")
            }
            _ => format!(" on conflict ({keys}) do update set {set}"),
        }
    }

    /// For each row, whether the table has its key.
    fn find(&self, rows: &RecordBatch, session: &mut Session) -> Outcome<BooleanArray> {
        let (like, numbered) =
            (&self.like()[..self.keys], bound::numbered(&rows.columns()[..self.keys]).map_err(failure)?);
        let (table, on, keys) = (&self.table, bound::matching("t", like, self.dialect), self.keys);
        let number = if self.dialect == Dialect::Postgres { format!("k.c{keys}::text") } else { format!("k.c{keys}") };
        // Otherwise MySQL would answer as of the transaction's start, while its updates see the present.
        let lock = if self.dialect == Dialect::MySql { " for update" } else { "" };
        let mut is_there = vec![false; rows.num_rows()];
        for piece in bound::as_query(&numbered, like, keys, self.dialect) {
            let sql = format!("select distinct {number} from ({}) k join {table} t on {on}{lock}", piece.sql);
            for number in firsts(session.bound_text_rows(&sql, piece.values())?) {
                *number
                    .parse()
                    .ok()
                    .and_then(|row: usize| is_there.get_mut(row))
                    .ok_or_else(|| failure("an answer names no row"))? = true;
            }
        }
        Ok(is_there.into())
    }

    fn update(&self, rows: &RecordBatch, session: &mut Session) -> Outcome<()> {
        let (table, like, others) = (&self.table, self.like(), self.keys..self.updated);
        let (on, own) = (
            bound::matching("t", &like[..self.keys], self.dialect),
            if self.dialect == Dialect::MySql { "t." } else { "" },
        );
        let value = |name: &str, index| self.value(format!("k.c{index}"), format!("t.{name}"));
        let set = self.list(others.clone(), |name, index| format!("{own}{name} = {}", value(name, index)));
        let sql = |rows: &str| match self.dialect {
            Dialect::MySql => format!("update {table} t join ({rows}) k on {on} set {set}"),
            Dialect::Postgres | Dialect::Sqlite => format!("update {table} as t set {set} from ({rows}) k where {on}"),
            dialect => {
                let end = if dialect == Dialect::SqlServer { ";" } else { "" };
                format!("merge into {table} t using ({rows}) k on ({on}) when matched then update set {set}{end}")
            }
        };
        let mut pieces = bound::as_query(rows, &like, self.keys, self.dialect).filter(|_| !others.is_empty());
        pieces.try_for_each(|piece| session.run(&sql(&piece.sql), piece.values()).map(drop))
    }

    fn delete(&self, rows: &RecordBatch, session: &mut Session) -> Outcome<()> {
        let (table, like) = (&self.table, self.like());
        let on = bound::matching(table, &like, self.dialect);
        let sql = |rows: &str| match self.dialect {
            Dialect::MySql => format!("delete {table} from {table} join ({rows}) k on {on}"),
            Dialect::Sqlite => format!("delete from {table} where ({}) in ({rows})", self.names()),
            _ => format!("delete from {table} where exists (select 1 from ({rows}) k where {on})"),
        };
        bound::as_query(rows, &like, self.keys, self.dialect)
            .try_for_each(|piece| session.run(&sql(&piece.sql), piece.values()).map(drop))
    }
}

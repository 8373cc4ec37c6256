//! A period's bounds, spelled so that each database takes them for midnights of the project's zone.

use arrow::datatypes::DataType;
use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use samovar_model::date_mask::offset_at;
use samovar_model::{Problem, Result};
use samovar_step::types;

use super::Period;
use crate::catalog::{Table, TableColumn};
use crate::codes;
use crate::dialect::Dialect;
use crate::session::Session;

#[derive(Clone, Copy)]
pub struct Clock {
    pub dialect: Dialect,
    pub zone: Tz,
    /// That of a session which knows no zones.
    pub offset: Option<i32>,
}

/// The column that windows are on.
pub struct TimeField {
    column: TableColumn,
    /// Whether SQLite's text ends in an offset, so that its order is not that of time.
    has_offsets: bool,
}

fn ends_in_offset(time: &str) -> String {
    format!("({time} glob '*:*[+-]??:??' or {time} glob '*Z')")
}

impl TimeField {
    pub fn of(table: &Table, name: &str, session: &mut Session) -> Result<Self> {
        let column = table.columns[table.column(name)?].clone();
        let (kind, is_sqlite) = (column.kind(&DataType::Utf8), session.dialect == Dialect::Sqlite);
        if !(types::is_time(&kind) || kind == DataType::Date32 || (is_sqlite && kind == DataType::Utf8)) {
            return Err(Problem::new(codes::NOT_A_TIME_COLUMN).arg("name", name).arg("type", &column.declared).into());
        } else if !is_sqlite {
            return Ok(Self { column, has_offsets: false });
        }
        let time = session.dialect.name(&column.name);
        let mut first = |condition: String| {
            session.text(&format!("select cast({time} as text) from {} where {condition} limit 1", table.quoted))
        };
        // Such a row would lie in no window.
        if let Some(value) = first(format!("{time} <> '' and {time} not glob '????-??-??*'"))? {
            return Err(Problem::new(codes::NOT_SQLITE_TIME).arg("name", name).value(value).into());
        }
        Ok(Self { has_offsets: kind == types::instant() || first(ends_in_offset(&time))?.is_some(), column })
    }
}

impl Clock {
    /// The day's start on a clock that is `offset` seconds ahead of UTC.
    fn midnight(self, day: NaiveDate, offset: i32) -> NaiveDateTime {
        let local = day.and_time(NaiveTime::MIN);
        local.checked_add_signed(TimeDelta::seconds((offset - offset_at(local, self.zone)).into())).unwrap_or(local)
    }

    /// The day's start as a value for `column`.
    pub fn start(self, day: NaiveDate, column: &TableColumn) -> String {
        let kind = column.kind(&DataType::Utf8);
        match (self.dialect, self.offset) {
            (Dialect::Vertica, _) if kind == DataType::Date32 => format!("date '{day}'"),
            (Dialect::Vertica, _) if types::is_time(&kind) => format!("timestamp '{day} 00:00:00'"),
            _ if kind == DataType::Date32 => format!("'{day}'"),
            (_, Some(offset)) if kind == types::instant() => format!("'{}'", self.midnight(day, offset)),
            _ => format!("'{day} 00:00:00'"),
        }
    }

    /// The condition for the rows of a period.
    pub fn within(self, Period { start, end }: Period, field: &TimeField) -> String {
        let time = self.dialect.name(&field.column.name);
        // As text, a bare date lies before all of that day's times.
        let bound =
            |day| if self.dialect == Dialect::Sqlite { format!("'{day}'") } else { self.start(day, &field.column) };
        let plain = format!("{time} >= {} and {time} < {}", bound(start), bound(end));
        if !field.has_offsets {
            return plain;
        }
        // Without the seconds, which SQLite would round.
        let utc = format!("datetime(substr({time}, 1, 16) || iif({time} glob '*Z', '', substr({time}, -6)))");
        let [start, end] = [start, end].map(|day| self.midnight(day, 0));
        format!("iif({}, {utc} >= '{start}' and {utc} < '{end}', {plain})", ends_in_offset(&time))
    }
}

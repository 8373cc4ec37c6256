//! Statements for one incoming row, for the steps that must know what it did before they take the next.

use arrow::array::{Array, ArrayRef};
use samovar_model::{Problem, Problems};
use samovar_step::convert::{Conversion, Rules};

use super::fit::{Easing, fit};
use crate::bound::{self, Values};
use crate::catalog::{Table, TableColumn};
use crate::conditions::Comparison;
use crate::dialect::Dialect;
use crate::drivers::{Failure, firsts};
use crate::session::Session;

/// Why a row is not done.
#[expect(clippy::large_enum_variant, reason = "it is made only on a failure")]
pub enum Setback {
    /// It is a bad row, and nothing of it has been written.
    Row(Problem),
    Server(Failure),
}

pub type Attempt<T> = Result<T, Setback>;

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Server(failure)
    }
}

impl From<Problems> for Setback {
    fn from(problems: Problems) -> Self {
        Self::Row(problems.into_first())
    }
}

/// A column, and one value that is ready to be bound for it.
#[derive(Clone)]
pub struct Cell<'a> {
    pub column: &'a TableColumn,
    pub value: ArrayRef,
}

pub type Test<'a> = (Cell<'a>, Comparison);

/// Each statement binds the values whose places were asked for since the one before, in that order.
pub struct Single<'a> {
    pub table: &'a Table,
    pub session: &'a mut Session,
    easing: Easing,
    bound: Vec<ArrayRef>,
}

impl<'a> Single<'a> {
    pub fn new(table: &'a Table, easing: Easing, session: &'a mut Session) -> Self {
        Self { table, session, easing, bound: Vec::new() }
    }

    pub fn column(&self, name: &str) -> Attempt<&'a TableColumn> {
        Ok(&self.table.columns[self.table.column(name)?])
    }

    /// A value to be written.
    pub fn cell(&self, name: &str, value: &ArrayRef) -> Attempt<Cell<'a>> {
        self.eased(name, value, self.easing)
    }

    pub fn eased(&self, name: &str, value: &ArrayRef, easing: Easing) -> Attempt<Cell<'a>> {
        let (column, session) = (self.column(name)?, &self.session);
        let fitted = fit(value, column, easing, session.dialect, session.address.zone, session.offset());
        let (value, problems) = fitted.map_err(|problems| Setback::Row(problems.into_first().field(name)))?;
        problems.into_iter().next().map_or(Ok(Cell { column, value }), |(_, bad)| Err(Setback::Row(bad.field(name))))
    }

    /// A value to be compared with.
    pub fn test(&self, name: &str, comparison: Comparison, value: &ArrayRef) -> Attempt<Test<'a>> {
        let column = self.column(name)?;
        let kind = comparison.kind(value.data_type(), column, self.session.dialect);
        let conversion = Conversion::new(kind, Rules::Exact, self.session.address.zone);
        let value = conversion.check(value.data_type()).and_then(|()| conversion.all(&self.easing.emptied(value)));
        let value = value.map_err(|problems| Setback::Row(problems.into_first().field(name)))?;
        Ok((Cell { column, value: bound::shifted(&value, self.session.offset()) }, comparison))
    }

    pub fn name(&self, column: &TableColumn) -> String {
        self.session.dialect.name(&column.name)
    }

    fn place(&mut self, Cell { column, value }: &Cell) -> String {
        self.bound.push(value.clone());
        let (dialect, number) = (self.session.dialect, self.bound.len());
        match column.cast.as_ref().filter(|_| dialect == Dialect::Postgres) {
            Some(name) => format!("(${number}::text::{name})"),
            None => bound::hole(dialect, number, value.data_type()),
        }
    }

    pub fn all(&mut self, tests: &[Test]) -> String {
        let one = |(cell, comparison): &Test| {
            // A place cannot be used twice, and plain comparisons find an index.
            let comparison = match comparison {
                Comparison::Same if cell.value.logical_null_count() > 0 => Comparison::Unset,
                Comparison::Same => Comparison::Equal,
                other => *other,
            };
            let value = if comparison.takes_value() { self.place(cell) } else { String::new() };
            comparison.sql(&self.name(cell.column), &value)
        };
        Vec::from_iter(tests.iter().map(one)).join(" and ")
    }

    /// As it must be selected.
    pub fn text(&self, expression: &str) -> String {
        match self.session.dialect {
            Dialect::Postgres => format!("({expression})::text"),
            Dialect::MySql => format!("cast({expression} as char)"),
            _ => expression.to_owned(),
        }
    }

    fn send<T>(&mut self, call: impl FnOnce(&mut Session, Values) -> Result<T, Failure>) -> Attempt<T> {
        let values = bound::batch(std::mem::take(&mut self.bound), 1)?;
        Ok(call(self.session, if values.num_columns() == 0 { Values::None } else { Values::Flat(&values) })?)
    }

    /// The first row of a query.
    pub fn first(&mut self, sql: &str) -> Attempt<Option<Vec<Option<String>>>> {
        Ok(self.send(|session, values| session.bound_text_rows(sql, values))?.into_iter().next())
    }

    /// The first cell of a query.
    pub fn number(&mut self, sql: &str) -> Attempt<Option<i64>> {
        let rows = self.send(|session, values| session.bound_text_rows(sql, values))?;
        firsts(rows).next().map(|text| integer(&text)).transpose()
    }

    pub fn has(&mut self, tests: &[Test]) -> Attempt<bool> {
        let (count, condition) = (self.text("count(*)"), self.all(tests));
        Ok(self.number(&format!("select {count} from {} where {condition}", self.table.quoted))? > Some(0))
    }

    /// Gives the value that the database has made for `generated`.
    pub fn insert(&mut self, cells: &[Cell], generated: Option<&TableColumn>) -> Attempt<Option<i64>> {
        let (names, places): (Vec<_>, Vec<_>) =
            cells.iter().map(|cell| (self.name(cell.column), self.place(cell))).unzip();
        let (table, dialect) = (&self.table.quoted, self.session.dialect);
        let overriding = if dialect == Dialect::Postgres { " overriding system value" } else { "" };
        let sql = format!("insert into {table} ({}){overriding} values ({})", names.join(", "), places.join(", "));
        if let Some(column) = generated.filter(|_| dialect != Dialect::MySql) {
            return self.number(&format!("{sql} returning {}", self.text(&self.name(column))));
        }
        self.send(|session, values| session.run(&sql, values))?;
        // MySQL does not note a key that it was given.
        match generated
            .map(|column| cells.iter().find(|cell| cell.column.name == column.name && cell.value.is_valid(0)))
        {
            Some(Some(given)) => {
                let place = self.place(given);
                self.number(&format!("select {place}"))
            }
            Some(None) => self.number("select last_insert_id()"),
            None => Ok(None),
        }
    }

    /// Whether any row has met the tests.
    pub fn update(&mut self, cells: &[Cell], tests: &[Test]) -> Attempt<bool> {
        if cells.is_empty() {
            return self.has(tests);
        }
        let set = Vec::from_iter(cells.iter().map(|cell| format!("{} = {}", self.name(cell.column), self.place(cell))));
        let condition = self.all(tests);
        let sql = format!("update {} set {} where {condition}", self.table.quoted, set.join(", "));
        Ok(self.send(|session, values| session.run(&sql, values))? > 0)
    }

    pub fn delete(&mut self, tests: &[Test]) -> Attempt<bool> {
        let condition = self.all(tests);
        let sql = format!("delete from {} where {condition}", self.table.quoted);
        Ok(self.send(|session, values| session.run(&sql, values))? > 0)
    }
}

/// A key or a version, which a decimal column gives with places.
pub fn integer(text: &str) -> Attempt<i64> {
    let whole = text.split_once('.').filter(|(_, places)| places.bytes().all(|digit| digit == b'0'));
    let number = whole.map_or(text, |(whole, _)| whole).parse();
    Ok(number.map_err(|_| Failure::Other(format!("the key or version `{text}` is no whole number")))?)
}

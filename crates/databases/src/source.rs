//! Rows from a database. Each connection has a thread that only receives; the pool decodes.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use arrow::datatypes::{DataType, SchemaRef};
use chrono_tz::Tz;
use samovar_model::{Problem, Result};
use samovar_step::codes::WIDENED;
use samovar_step::convert::{Conversion, Fault, parse};
use samovar_step::jobs::guarded;
use samovar_step::source::{self, Chunk, Chunks, Decoded, Origin, ReadContext, Source};
use samovar_step::types::{self, MAX_DIGITS};

use crate::address::{Address, Dialect};
use crate::codes;
use crate::ranges::{self, Split};
use crate::session::{Column, Fetched, Session};
use crate::wire::{Raw, Wire};

pub enum Relation {
    /// Quoted, with the user's condition.
    Table { name: String, condition: Option<String>, split: Option<Split> },
    /// Runs as it is written: as a subquery MariaDB would drop its `order by`.
    Query(String),
}

pub struct DatabaseSource {
    pub address: Address,
    pub relation: Relation,
    pub columns: Vec<Column>,
    pub conversions: Vec<Conversion>,
    pub schema: SchemaRef,
    pub zone: Tz,
}

impl Source for DatabaseSource {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let mut sessions = vec![Session::open(&self.address, self.zone)?];
        let (queries, columns, wanted) = self.queries(&cx.columns, &mut sessions[0])?;
        while sessions.len() < queries.len() {
            let mut session = Session::open(&self.address, self.zone)?;
            ranges::share_snapshot(&mut sessions[0], &mut session)?;
            sessions.push(session);
        }

        let (sender, receiver) = sync_channel::<Result<Fetched>>(sessions.len());
        for (mut session, sql) in sessions.into_iter().zip(queries) {
            let (sender, columns, wanted) = (sender.clone(), columns.clone(), wanted.clone());
            let receive = move || {
                // A reader that ends without all its rows says so before the channel closes.
                let read = guarded(|| {
                    session.fetch(&sql, &columns, &wanted, cx.batch_rows, &mut |rows| sender.send(Ok(rows)).is_ok())
                });
                read.map_err(|problems| sender.send(Err(problems))).ok();
            };
            std::thread::Builder::new().name("samovar-reader".into()).spawn(receive).map_err(Problem::internal)?;
        }
        let mut next = cx.origins.add(Origin::Step) + 1;
        Ok(Box::new(receiver.into_iter().map(move |fetched| {
            let Fetched { rows, cells } = fetched?;
            let (source, cx, first) = (self.clone(), cx.clone(), next);
            next += rows as u64;
            Ok(Box::new(move || match cells() {
                Some(raw) if raw.rows == 0 => Ok(Vec::new()),
                Some(raw) => source.decode(&raw, &cx, first).map(|decoded| vec![decoded]),
                None => Err(source.address.problem(codes::DATABASE_FAILED, "the server sent a row that is cut short")),
            }) as Chunk)
        })))
    }
}

impl DatabaseSource {
    /// A query for each reader, the columns that they give, and which of those are `wanted`.
    fn queries(&self, wanted: &[usize], session: &mut Session) -> Result<(Vec<String>, Vec<Column>, Vec<usize>)> {
        let (name, condition, split) = match &self.relation {
            Relation::Query(sql) => return Ok((vec![sql.clone()], self.columns.clone(), wanted.to_vec())),
            Relation::Table { name, condition, split } => (name, condition, split),
        };
        // SQL wants a column even where only the count of rows matters.
        let columns: Vec<_> =
            wanted.iter().chain(wanted.is_empty().then_some(&0)).map(|index| self.columns[*index].clone()).collect();
        let dialect = self.address.dialect;
        let selected = |column: &Column| match dialect.name(&column.name) {
            name if column.wire == Wire::Cast && dialect == Dialect::MySql => format!("cast({name} as char)"),
            name => name,
        };
        let names = columns.iter().map(selected).collect::<Vec<_>>().join(", ");
        let select = format!("select {names} from {name} where (\n{}\n)", condition.as_deref().unwrap_or("1 = 1"));
        let ranges = split.as_ref().map_or(Ok(Vec::new()), |split| split.conditions(name, session))?;
        let queries = if ranges.is_empty() {
            vec![select]
        } else {
            ranges.iter().map(|range| format!("{select} and {range}")).collect()
        };
        Ok((queries, columns, (0..wanted.len()).collect()))
    }

    fn decode(&self, raw: &Raw, cx: &ReadContext, first: u64) -> Result<Decoded> {
        let shown = |place: usize, cell: &[u8]| {
            String::from_utf8_lossy(&self.columns[cx.columns[place]].wire.spelled(cell)).into_owned()
        };
        let cells: Vec<_> = (0..cx.columns.len()).map(|place| raw.column(place)).collect();
        let (mut arrays, mut problems) = (Vec::new(), Vec::new());
        for (place, (&index, cells)) in cx.columns.iter().zip(&cells).enumerate() {
            let (column, conversion) = (&self.columns[index], &self.conversions[index]);
            let converted = column.wire.decode(cells, conversion, column.natural == DataType::Date32);
            let faults: Vec<_> = converted
                .faults
                .iter()
                .map(|(row, fault)| (*row, *fault, shown(place, cells.get(*row).unwrap_or_default())))
                .collect();
            if let Some((wider, value)) = wider(&faults, &conversion.to).filter(|_| column.is_guessed) {
                return Err(Problem::new(WIDENED)
                    .arg("type", types::name(&wider))
                    .field(&column.name)
                    .value(value)
                    .into());
            }
            problems.extend(
                faults
                    .into_iter()
                    .map(|(row, fault, value)| (row, conversion.problem(fault, value).field(&column.name))),
            );
            arrays.push(converted.array);
        }
        let mut decoded = Decoded {
            bytes: raw.bytes.len() as u64,
            ..Decoded::numbered(source::batch(cx.schema.clone(), arrays, raw.rows)?, first)
        };
        decoded.reject(problems, |row| {
            cells.iter().enumerate().map(|(place, cells)| cells.get(row).map(|cell| shown(place, cell))).collect()
        })?;
        Ok(decoded)
    }
}

/// The type that a guessed decimal needs for the values that did not fit: more places, or else text.
fn wider<'a>(faults: &'a [(usize, Fault, String)], current: &DataType) -> Option<(DataType, &'a str)> {
    let places = |(_, fault, value): &'a (usize, Fault, String)| {
        let number = parse::spelling(value.as_bytes())?;
        let places = number.fraction.len() as i32 - number.exponent.unwrap_or(0);
        Some((if *fault == Fault::Lossy { places } else { i32::MAX }, value.as_str()))
    };
    let (places, value) =
        faults.iter().filter_map(places).max().filter(|_| matches!(current, DataType::Decimal128(..)))?;
    Some((
        if places < MAX_DIGITS.into() { DataType::Decimal128(MAX_DIGITS, places as i8) } else { DataType::Utf8 },
        value,
    ))
}

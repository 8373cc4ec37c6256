//! Rows from a database. Each connection has a thread that only receives; the pool decodes.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use arrow::datatypes::SchemaRef;
use samovar_model::{Problem, Result};
use samovar_step::jobs::guarded;
use samovar_step::progress::{Cursor, Reached, Tracked};
use samovar_step::source::{self, Chunk, Chunks, Decoded, Origin, ReadContext, Source};

use super::decoder::{self, Decoder};
use super::ranges::{self, Split};
use super::ties::Sieve;
use super::window::{Group, Tracker, Window};
use crate::address::Address;
use crate::bound::Values;
use crate::codes;
use crate::dialect::Dialect;
use crate::drivers::{Access, Deliver, Fetched, Query};
use crate::session::Session;
use crate::wire::Raw;

pub enum Relation {
    Table(Selection),
    /// Runs as it is written: as a subquery MariaDB would drop its `order by`.
    Query(String),
}

pub struct Selection {
    /// A quoted table, or a query in brackets.
    pub from: String,
    pub condition: Option<String>,
    pub split: Option<Split>,
    pub tracker: Option<Tracker>,
}

impl Selection {
    /// What follows the columns of a `select` of the rows that also meet `more`.
    pub fn rows(&self, more: &str) -> String {
        format!("from {} where (\n{}\n) and {more}", self.from, self.condition.as_deref().unwrap_or("1 = 1"))
    }
}

pub struct DatabaseSource {
    pub address: Address,
    pub relation: Relation,
    pub decoder: Decoder,
}

/// What one connection reads.
type Reading = Box<dyn FnOnce(&mut Session, Deliver) -> Result<()> + Send>;

impl Source for DatabaseSource {
    fn schema(&self) -> SchemaRef {
        self.decoder.schema.clone()
    }

    fn mask(&self, field: usize) -> Option<&str> {
        self.decoder.conversions[field].mask()
    }

    fn tracked(&self) -> Option<Tracked> {
        let Relation::Table(Selection { tracker: Some(tracker), .. }) = &self.relation else { return None };
        let kind = self.decoder.columns[tracker.column].natural.clone();
        Some(Tracked {
            source: tracker.source.clone(),
            kind,
            is_watermark: tracker.is_watermark,
            checkpoints: Vec::new(),
            stream_seconds: None,
        })
    }

    fn place(&self, text: &str) -> Result<String> {
        match &self.relation {
            Relation::Table(selection @ Selection { tracker: Some(tracker), .. })
                if self.address.dialect == Dialect::Sqlite =>
            {
                tracker.as_stored(text, selection, &self.decoder, &mut Session::look(&self.address)?)
            }
            _ => Ok(text.to_owned()),
        }
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let open = || Session::open(&self.address, Access::Read, &cx.stop);
        let mut sessions = vec![open()?];
        let readings = self.readings(&cx, &mut sessions[0])?;
        while sessions.len() < readings.len() {
            let mut session = open()?;
            ranges::share_snapshot(&mut sessions[0], &mut session)?;
            sessions.push(session);
        }

        let (sender, receiver) = sync_channel::<Result<Fetched>>(sessions.len());
        for (mut session, reading) in sessions.into_iter().zip(readings) {
            let sender = sender.clone();
            let receive = move || {
                // A reader that ends without all its rows says so before the channel closes.
                let read = guarded(|| reading(&mut session, &mut |rows| sender.send(Ok(rows)).is_ok()));
                drop(session);
                read.map_err(|problems| sender.send(Err(problems))).ok();
            };
            std::thread::Builder::new().name("samovar-reader".into()).spawn(receive).map_err(Problem::internal)?;
        }
        let mut next = cx.origins.add(Origin::Step) + 1;
        Ok(Box::new(receiver.into_iter().map(move |fetched| {
            let (fetched, source, cx, first) = (fetched?, self.clone(), cx.clone(), next);
            next += fetched.rows as u64;
            Ok(Box::new(move || match decoder::cells(fetched) {
                Ok(raw) if raw.rows == 0 => Ok(Vec::new()),
                Ok(raw) => source.decode(&raw, &cx, first).map(|decoded| vec![decoded]),
                Err(cause) => Err(source.address.problem(codes::DATABASE_FAILED, cause)),
            }) as Chunk)
        })))
    }
}

impl DatabaseSource {
    fn readings(self: &Arc<Self>, cx: &ReadContext, session: &mut Session) -> Result<Vec<Reading>> {
        let selection = match &self.relation {
            Relation::Table(selection) => selection,
            Relation::Query(sql) => {
                let (source, sql, cx) = (self.clone(), sql.clone(), cx.clone());
                return Ok(vec![Box::new(move |session, deliver| {
                    let (columns, wanted) = (&source.decoder.columns, &cx.columns);
                    let query = Query { sql: &sql, values: Values::None, columns, wanted, rows: cx.batch_rows };
                    session.fetch(query, deliver).map_err(|failure| session.problem(failure))
                })]);
            }
        };
        let tracked = selection.tracker.as_ref().zip(cx.cursor.clone());
        let window =
            tracked.as_ref().map(|(tracker, cursor)| tracker.window(cursor, selection, &self.decoder, session));
        let window = window.transpose()?;
        let bulk = window.as_ref().map_or(Some("1 = 1".to_owned()), |window| window.bulk.clone());
        let mut parts = vec![bulk.clone().map(|bulk| selection.rows(&bulk))];
        if let Some((split, bulk)) = selection.split.as_ref().zip(bulk) {
            // The bounds of a whole table come from its index at once.
            let bounded = if window.is_some() { selection.rows(&bulk) } else { format!("from {}", selection.from) };
            let ranges = split.conditions(&bounded, session)?;
            if !ranges.is_empty() {
                parts = ranges.iter().map(|range| Some(selection.rows(&format!("{bulk} and {range}")))).collect();
            }
        }
        let mut edges = window.zip(cx.cursor.clone());
        let reading = |rows: Option<String>| {
            let (source, cx, edges) = (self.clone(), cx.clone(), edges.take());
            Box::new(move |session: &mut Session, deliver: Deliver| {
                let mut is_wanted = true;
                if let Some(rows) = rows {
                    source.select(&cx.columns, &rows, &cx, session, &mut |rows| {
                        is_wanted = deliver(rows);
                        is_wanted
                    })?;
                }
                edges
                    .filter(|_| is_wanted)
                    .map_or(Ok(()), |(window, cursor)| source.read_edges(window, &cursor, &cx, session, deliver))
            }) as Reading
        };
        Ok(parts.into_iter().map(reading).collect())
    }

    fn select(
        &self,
        wanted: &[usize],
        rows: &str,
        cx: &ReadContext,
        session: &mut Session,
        deliver: Deliver,
    ) -> Result<()> {
        // SQL wants a column even where only the count of rows matters.
        let columns = wanted.iter().chain(wanted.is_empty().then_some(&0));
        let columns: Vec<_> = columns.map(|index| self.decoder.columns[*index].clone()).collect();
        let names = columns.iter().map(|column| column.selected(&session.dialect.name(&column.name), session.dialect));
        let sql = format!("select {} {rows}", names.collect::<Vec<_>>().join(", "));
        let query = Query {
            sql: &sql,
            values: Values::None,
            columns: &columns,
            wanted: &Vec::from_iter(0..wanted.len()),
            rows: cx.batch_rows,
        };
        session.fetch(query, deliver).map_err(|failure| session.problem(failure))
    }

    /// Reads the groups whose rows must be told apart, and then says how far the read has come.
    fn read_edges(
        &self,
        mut window: Window,
        cursor: &Cursor,
        cx: &ReadContext,
        session: &mut Session,
        deliver: Deliver,
    ) -> Result<()> {
        let wanted = [&cx.columns[..], &window.identity].concat();
        let wires: Vec<_> = window.identity.iter().map(|index| self.decoder.columns[*index].wire).collect();
        for Group { rows, seen, keeps } in window.groups {
            let (mut sieve, mut sifted) = (Sieve::new(seen.as_deref())?, Ok(true));
            self.select(&wanted, &rows, cx, session, &mut |fetched| {
                let raw = decoder::cells(fetched).map_err(|cause| self.address.problem(codes::DATABASE_FAILED, cause));
                sifted = raw.and_then(|raw| sieve.sift(&raw, cx.columns.len(), &wires)).map(|new| deliver(new.into()));
                matches!(sifted, Ok(true))
            })?;
            if !sifted? {
                return Ok(());
            }
            keeps(&mut window.mark, sieve.finish());
        }
        cursor.reached.get_or_init(|| Reached { mark: window.mark, is_end: window.is_end });
        Ok(())
    }

    fn decode(&self, raw: &Raw, cx: &ReadContext, first: u64) -> Result<Decoded> {
        let (arrays, problems) = self.decoder.decode(raw, &cx.columns)?;
        let rows = source::batch(cx.schema.clone(), arrays, raw.rows)?;
        let mut decoded = Decoded { bytes: raw.bytes.len() as u64, ..Decoded::numbered(rows, first) };
        decoded.reject(problems, |row| {
            cx.columns
                .iter()
                .zip(raw.row(row))
                .map(|(column, cell)| cell.map(|cell| self.decoder.shown(*column, cell)))
                .collect()
        })?;
        Ok(decoded)
    }
}

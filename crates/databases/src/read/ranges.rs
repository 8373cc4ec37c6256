//! Cuts a table into ranges of an integer key. The first and the last are open-ended and the first takes NULL, so every
//! row is in exactly one, even if it arrives after the bounds were read.

use samovar_model::Result;

use crate::dialect::Dialect;
use crate::session::Session;

/// A second connection costs more than it saves on fewer keys, unless the user has asked for it.
const LEAST_KEYS: i128 = 100_000;

pub struct Split {
    /// Quoted.
    pub key: String,
    pub readers: usize,
    pub is_asked_for: bool,
}

impl Split {
    /// One condition for each reader; none if the table is better read whole. `rows` is a `from` clause.
    pub fn conditions(&self, rows: &str, session: &mut Session) -> Result<Vec<String>> {
        let key = &self.key;
        let bounds = session.text_rows(&format!("select min({key}), max({key}) {rows}"))?.pop().unwrap_or_default();
        let [least, most] = *bounds.iter().flatten().filter_map(|bound| bound.parse::<i128>().ok()).collect::<Vec<_>>()
        else {
            return Ok(Vec::new());
        };
        let keys = most - least + 1;
        let readers = (self.readers as i128).min(if self.is_asked_for { keys } else { keys / LEAST_KEYS });
        let cut = |reader: i128| least + keys * reader / readers;
        let condition = |reader: i128| match reader {
            0 => format!("({key} < {} or {key} is null)", cut(1)),
            last if last == readers - 1 => format!("{key} >= {}", cut(last)),
            _ => format!("{key} >= {} and {key} < {}", cut(reader), cut(reader + 1)),
        };
        Ok((0..readers).filter(|_| readers > 1).map(condition).collect())
    }
}

/// Has `other` see the rows that `first` sees, where the server can.
pub fn share_snapshot(first: &mut Session, other: &mut Session) -> Result<()> {
    if first.dialect == Dialect::Postgres {
        let snapshot = first.text("select pg_export_snapshot()")?.unwrap_or_default();
        other.execute(&format!("set transaction snapshot {}", Dialect::Postgres.text(&snapshot)))?;
    }
    Ok(())
}

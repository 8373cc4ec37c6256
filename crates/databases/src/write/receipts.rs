//! The tables in which a load's own transaction records that it happened: `samovar_commits`, with a row for each job, and
//! `samovar_offsets`, with one for each table and topic.

use std::sync::Arc;

use samovar_model::Result;
use samovar_step::progress::{Checkpoints, Keeper};
use samovar_step::target::{Receipt, Witness};
use tokio_util::sync::CancellationToken;

use crate::address::Address;
use crate::bound::Values;
use crate::codes;
use crate::dialect::Dialect;
use crate::drivers::Access;
use crate::session::Session;

/// A table whose rows each hold one value under a key, and a description for people who look at it.
struct Book {
    table: &'static str,
    key: &'static str,
    value: &'static str,
}

const COMMITS: Book = Book { table: "samovar_commits", key: "job", value: "commit_id" };
const OFFSETS: Book = Book { table: "samovar_offsets", key: "reading", value: "next_offsets" };

impl Book {
    /// The value under `id`, once any transaction that has written it has ended. Makes the table and the row.
    fn look_up(&self, id: &str, address: &Address) -> Result<Option<String>> {
        let (Self { table, key, value }, open) =
            (self, || Session::open(address, Access::Write, &CancellationToken::new()));
        let mut session = open()?;
        let id = session.dialect.text(id);
        // It waits for a transaction that has written the row, so a COMMIT that is still under way is seen.
        let wait = format!("update {table} set {value} = {value} where {key} = {id}");
        if session.execute(&wait).is_err() {
            let options = if session.dialect == Dialect::MySql { " engine = InnoDB character set utf8mb4" } else { "" };
            let kind = match session.dialect {
                _ if *table == COMMITS.table => "varchar(32)",
                Dialect::MySql | Dialect::Postgres | Dialect::Sqlite => "text",
                _ => "varchar(4000)",
            };
            let create = format!(
                "create table {table} ({key} varchar(32) primary key, {value} {kind}, description varchar(1000)){options}"
            );
            session.restart()?;
            let created = session.execute(&create).and_then(|()| session.commit());
            session = open()?;
            // Another job may have made it meanwhile.
            session.execute(&wait).map_err(|problems| {
                let cause = created.err().unwrap_or(problems).into_first().args.remove("cause");
                self.missing(address, cause.unwrap_or_default())
            })?;
        }
        let found = session.text_rows(&format!("select {value} from {table} where {key} = {id}"))?.pop();
        if found.is_none() {
            session.execute(&format!("insert into {table} ({key}) values ({id})"))?;
        }
        session.commit()?;
        Ok(found.and_then(|mut row| row.pop()?))
    }

    fn missing(&self, address: &Address, cause: impl std::fmt::Display) -> samovar_model::Problems {
        address.problem(codes::NO_RECEIPTS, cause).map(|problem| problem.arg("table", self.table))
    }

    /// False if there is no such row.
    fn write(&self, id: &str, text: &str, description: &str, session: &mut Session) -> Result<bool> {
        let (Self { table, key, value }, description) = (self, String::from_iter(description.chars().take(250)));
        let [id, text, description] = [id, text, &description].map(|text| session.dialect.text(text));
        let sql = format!("update {table} set {value} = {text}, description = {description} where {key} = {id}");
        Ok(session.run(&sql, Values::None).map_err(|failure| session.problem(failure))? > 0)
    }
}

struct Receipts(Address);

pub fn witness(address: &Address) -> Arc<dyn Witness> {
    Arc::new(Receipts(address.clone()))
}

impl Witness for Receipts {
    fn system(&self) -> &str {
        &self.0.shown
    }

    fn last_commit(&self, job: &str) -> Result<Option<String>> {
        COMMITS.look_up(job, &self.0)
    }
}

pub fn write(Receipt { job, commit, description }: &Receipt, session: &mut Session) -> Result<()> {
    match COMMITS.write(job, commit, description, session)? {
        true => Ok(()),
        false => Err(COMMITS.missing(&session.address, "its row was deleted during the run")),
    }
}

pub fn remove(job: &str, session: &mut Session) -> Result<()> {
    session.begin()?;
    session.execute(&format!("delete from {} where job = {}", COMMITS.table, session.dialect.text(job)))?;
    session.commit()
}

/// Of a table, and whether that is still to be created.
struct Offsets(Address, String, bool);

pub fn keeper(address: &Address, table: &str, is_new: bool) -> Arc<dyn Keeper> {
    Arc::new(Offsets(address.clone(), table.to_owned(), is_new))
}

/// The key of a table's checkpoint, and its description.
fn reading(table: &str, name: &str) -> (String, String) {
    let description = format!("{} {name}", table.to_lowercase());
    (format!("{:016x}", twox_hash::XxHash3_64::oneshot(description.as_bytes())), description)
}

impl Keeper for Offsets {
    fn kept(&self, names: &[String]) -> Result<Option<Checkpoints>> {
        let kept =
            |name: &String| Ok(OFFSETS.look_up(&reading(&self.1, name).0, &self.0)?.map(|value| (name.clone(), value)));
        let mut kept: Checkpoints = names.iter().map(kept).filter_map(Result::transpose).collect::<Result<_>>()?;
        // They are those of a table that was dropped. The new one may outlast a crash, and must not inherit them.
        if self.2 && !kept.is_empty() {
            kept.values_mut().for_each(String::clear);
            let mut session = Session::open(&self.0, Access::Write, &CancellationToken::new())?;
            keep(&self.1, &kept, &mut session).and_then(|()| session.commit())?;
        }
        Ok(Some(kept))
    }
}

pub fn keep(table: &str, checkpoints: &Checkpoints, session: &mut Session) -> Result<()> {
    checkpoints.iter().try_for_each(|(name, value)| {
        let (id, description) = reading(table, name);
        OFFSETS.write(&id, value, &description, session).map(drop)
    })
}

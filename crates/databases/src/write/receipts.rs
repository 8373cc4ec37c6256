//! The table `samovar_commits`, in which a load's own transaction records that it happened. It has a row for each job.

use std::sync::Arc;

use samovar_model::Result;
use samovar_step::target::{Receipt, Witness};
use tokio_util::sync::CancellationToken;

use crate::address::Address;
use crate::bound::Values;
use crate::codes;
use crate::dialect::Dialect;
use crate::drivers::Access;
use crate::session::Session;

const TABLE: &str = "samovar_commits";

struct Receipts(Address);

pub fn witness(address: &Address) -> Arc<dyn Witness> {
    Arc::new(Receipts(address.clone()))
}

impl Witness for Receipts {
    fn system(&self) -> &str {
        &self.0.shown
    }

    fn last_commit(&self, job: &str) -> Result<Option<String>> {
        let mut session = Session::open(&self.0, Access::Write, &CancellationToken::new())?;
        let job = session.dialect.text(job);
        // It waits for a transaction that has written the row, so a COMMIT that is still under way is seen.
        let wait = format!("update {TABLE} set commit_id = commit_id where job = {job}");
        if session.execute(&wait).is_err() {
            let options = if session.dialect == Dialect::MySql { " engine = InnoDB character set utf8mb4" } else { "" };
            let create = format!(
                "create table {TABLE} (job varchar(32) primary key, commit_id varchar(32), description varchar(1000)){options}"
            );
            session.restart()?;
            let created = session.execute(&create).and_then(|()| session.commit());
            session = Session::open(&self.0, Access::Write, &CancellationToken::new())?;
            // Another job may have made it meanwhile.
            session.execute(&wait).map_err(|problems| {
                let cause = created.err().unwrap_or(problems).into_first().args.remove("cause");
                self.0.problem(codes::NO_RECEIPTS, cause.unwrap_or_default())
            })?;
        }
        let found = session.text_rows(&format!("select commit_id from {TABLE} where job = {job}"))?.pop();
        if found.is_none() {
            session.execute(&format!("insert into {TABLE} (job) values ({job})"))?;
        }
        session.commit()?;
        Ok(found.and_then(|mut row| row.pop()?))
    }
}

pub fn write(Receipt { job, commit, description }: &Receipt, session: &mut Session) -> Result<()> {
    let description: String = description.chars().take(250).collect();
    let [job, commit, description] = [job, commit, &description].map(|text| session.dialect.text(text));
    let sql = format!("update {TABLE} set commit_id = {commit}, description = {description} where job = {job}");
    match session.run(&sql, Values::None).map_err(|failure| session.problem(failure))? {
        0 => Err(session.address.problem(codes::NO_RECEIPTS, "its row was deleted during the run")),
        _ => Ok(()),
    }
}

pub fn remove(job: &str, session: &mut Session) -> Result<()> {
    session.begin()?;
    session.execute(&format!("delete from {TABLE} where job = {}", session.dialect.text(job)))?;
    session.commit()
}

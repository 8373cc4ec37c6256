//! One run's transaction in one database. Every step that writes there takes turns on its connection, so their tables
//! change together, and none can wait for another's locks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use samovar_model::{Problem, Problems, Result};
use samovar_step::PlanContext;
use samovar_step::operator::WorkContext;
use samovar_step::progress::Checkpoints;
use samovar_step::target::{Receipt, Remote};

use super::receipts;
use super::turns::Turns;
use crate::address::Address;
use crate::codes;
use crate::dialect::Dialect;
use crate::drivers::Access;
use crate::session::Session;
use crate::settings::Sql;

/// Statements that a step runs before or after the rows.
#[derive(Clone)]
pub struct Script {
    pub sql: String,
    step: String,
    at: String,
    /// Whether the database commits by itself there.
    commits: bool,
}

/// The first word of `sql` at which the database commits by itself, in upper case.
pub fn committing_word(sql: &str, dialect: Dialect) -> Option<String> {
    const DDL: [&str; 8] = ["TRUNCATE", "CREATE", "DROP", "ALTER", "RENAME", "ANALYZE", "OPTIMIZE", "GRANT"];
    let firsts = sql.split([';', '\n']).filter_map(|statement| statement.split_whitespace().next());
    firsts.map(str::to_uppercase).find(|word| word == "COMMIT" || (dialect.commits_at_ddl() && DDL.contains(&&**word)))
}

impl Script {
    pub fn new(sql: String, at: &str, cx: &PlanContext) -> Self {
        Self { sql, step: cx.step.to_owned(), at: at.to_owned(), commits: false }
    }

    /// For `mode: replace-all`. Not `truncate`, which would commit, or lock readers out.
    pub fn emptying(quoted: &str, cx: &PlanContext) -> Self {
        Self::new(format!("delete from {quoted}"), "mode", cx)
    }

    /// The user's own.
    pub fn written(sql: &Sql, dialect: Dialect, at: &str, cx: &PlanContext) -> Result<Self> {
        let sql = sql.fill(dialect, at, cx)?;
        let word = committing_word(&sql, dialect);
        word.iter().for_each(|word| cx.warn(Problem::new(codes::COMMITS_AT_ONCE).arg("word", word).at(at)));
        Ok(Self { commits: word.is_some(), ..Self::new(sql, at, cx) })
    }
}

pub struct Load {
    state: Mutex<State>,
    pub has_committed: AtomicBool,
    pub turns: Turns,
    /// Those that get its checkpoints.
    pub tables: Mutex<Vec<String>>,
}

struct State {
    /// After a failure, that failure: each step reports it, and not what it has caused.
    session: Result<Session>,
    before: Vec<Script>,
    after: Vec<Script>,
}

impl Load {
    /// The run's transaction there; or with a `lane`, a further one.
    pub fn share(address: &Address, lane: Option<String>, cx: &WorkContext) -> Result<Arc<Self>> {
        cx.remotes.share(&format!("{}{}", address.shown, lane.unwrap_or_default()), || {
            let session = Ok(Session::open(address, Access::Write, &cx.stop)?);
            Ok(Self {
                state: State { session, before: Vec::new(), after: Vec::new() }.into(),
                has_committed: false.into(),
                turns: Turns::default(),
                tables: Mutex::default(),
            })
        })
    }

    /// `before` run ahead of any step's rows, and `after` once all steps have ended.
    pub fn add_scripts(&self, before: &[Script], after: &[Script]) {
        let mut state = self.state.lock();
        state.before.extend_from_slice(before);
        state.after.extend_from_slice(after);
    }

    fn run(&self, scripts: Vec<Script>, session: &mut Session) -> Result<()> {
        scripts.into_iter().try_for_each(|Script { sql, step, at, commits }| {
            self.has_committed.fetch_or(commits, Ordering::Relaxed);
            session.execute(&sql).map_err(|problems: Problems| problems.at(&at).step(&step))
        })
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let State { session, before, .. } = &mut *self.state.lock();
        let open = session.as_mut().map_err(|problems| problems.clone())?;
        let done = self.run(std::mem::take(before), open).and_then(|()| work(open));
        done.inspect_err(|problems| *session = Err(problems.clone()))
    }
}

impl Remote for Load {
    fn prepare(&self, receipt: Option<&Receipt>, checkpoints: &Checkpoints, is_last: bool) -> Result<()> {
        if let Some(table) = self.turns.unfinished() {
            return Err(Problem::new(codes::WRITING_CUT_SHORT).arg("table", table).into());
        }
        let after = std::mem::take(&mut self.state.lock().after);
        self.with(|session| {
            // First, since a closing statement may commit.
            receipt.map_or(Ok(()), |receipt| receipts::write(receipt, session))?;
            self.tables.lock().iter().try_for_each(|table| receipts::keep(table, checkpoints, session))?;
            self.run(if is_last { after } else { Vec::new() }, session)?;
            if session.dialect == Dialect::Postgres { session.execute("set constraints all immediate") } else { Ok(()) }
        })
    }

    fn commit(&self) -> Result<()> {
        self.with(Session::commit)
    }

    fn forget(&self, job: &str) -> Result<()> {
        self.with(|session| receipts::remove(job, session))
    }

    fn has_committed(&self) -> bool {
        self.has_committed.load(Ordering::Relaxed)
    }
}

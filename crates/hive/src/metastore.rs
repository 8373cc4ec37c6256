//! The calls of the metastore that Hive 1.1 to 4 have. Which field of a reply is which exception differs from call to call.

use std::time::{Duration, Instant};

use samovar_model::{Problem, Problems, Result};

use crate::cluster::problem;
use crate::codes;
use crate::transport::{self, Login, Transport};
use crate::url::Url;
use crate::wire::{Properties, Struct, Value};

/// How many partitions go in one call.
const BATCH: usize = 300;
const UNKNOWN_METHOD: i64 = 1;

const LOCK_MINUTES: u64 = 10;

/// Until then a lock that is taken is asked for anew each time: several that wait at once can deadlock a metastore on
/// Derby. After it the request keeps its place, so that readers cannot starve it.
const QUEUE_AFTER: Duration = Duration::from_secs(120);

/// A lock lapses after five minutes without a sign of life.
const HEARTBEAT: Duration = Duration::from_secs(30);

pub struct Metastore {
    transport: Box<dyn Transport>,
    shown: String,
    user: String,
    /// The lock that is held, and when it was last renewed.
    lock: Option<(i64, Instant)>,
}

fn of_table(database: &str, table: &str) -> Struct {
    Struct::of(database).with(2, table)
}

fn structs(items: &[Value]) -> impl Iterator<Item = Struct> {
    items.iter().map(|item| item.fields().clone())
}

impl Metastore {
    pub(crate) fn open(url: &Url, login: &Login) -> Result<Self> {
        let transport =
            transport::first_success(url.servers.iter().map(|server| transport::connect(url, server, login)));
        let transport = transport.map_err(|cause| problem(codes::HIVE_UNREACHABLE, &url.to_string(), cause))?;
        let mut this = Self { transport, shown: url.to_string(), user: login.user.clone(), lock: None };
        if url.option("principal").is_none() {
            // So that it makes folders as this user. It need not agree.
            let _ = this.send("set_ugi", Struct::of(login.user.as_str()).with(2, Vec::<String>::new()))?;
        }
        Ok(this)
    }

    fn send(&mut self, method: &str, arguments: Struct) -> Result<Result<Struct, Struct>> {
        self.transport.call(method, arguments).map_err(|cause| problem(codes::HIVE_UNREACHABLE, &self.shown, cause))
    }

    fn refused(&self, exception: &Struct) -> Problems {
        problem(codes::HIVE_REFUSED, &self.shown, exception.text(1).lines().next().unwrap_or_default())
    }

    /// `None` for the exception `expected`.
    fn judge(&self, reply: Result<Struct, Struct>, expected: i16) -> Result<Option<Struct>> {
        let reply = reply.map_err(|exception| self.refused(&exception))?;
        match reply.first() {
            Some((0, _)) | None => Ok(Some(reply)),
            Some((id, _)) if id == expected => Ok(None),
            Some((_, exception)) => Err(self.refused(exception.fields())),
        }
    }

    fn call_expecting(&mut self, method: &str, arguments: Struct, expected: i16) -> Result<Option<Struct>> {
        let reply = self.send(method, arguments)?;
        self.judge(reply, expected)
    }

    fn call(&mut self, method: &str, arguments: Struct) -> Result<Struct> {
        self.call_expecting(method, arguments, 0).map(Option::unwrap_or_default)
    }

    fn names(&mut self, method: &str, arguments: Struct) -> Result<Vec<String>> {
        Ok(self.call(method, arguments)?.list(0).iter().map(Value::text).collect())
    }

    pub fn databases(&mut self) -> Result<Vec<String>> {
        self.names("get_all_databases", Struct::default())
    }

    pub fn database_location(&mut self, database: &str) -> Result<Option<String>> {
        Ok(self.call_expecting("get_database", Struct::of(database), 1)?.map(|reply| reply.at(0).text(3)))
    }

    pub fn tables(&mut self, database: &str) -> Result<Vec<String>> {
        self.names("get_all_tables", Struct::of(database))
    }

    pub fn table(&mut self, database: &str, table: &str) -> Result<Option<Struct>> {
        // Without this capability Hive 3 would not even show an insert-only table, to be refused by its name.
        let request = of_table(database, table).with(3, Struct::of(vec![2]));
        match self.send("get_table_req", Struct::of(request))? {
            // Before 2.3.
            Err(exception) if exception.number(2) == UNKNOWN_METHOD => {
                Ok(self.call_expecting("get_table", of_table(database, table), 2)?.map(|reply| reply.at(0).clone()))
            }
            reply => Ok(self.judge(reply, 2)?.map(|reply| reply.at(0).at(1).clone())),
        }
    }

    /// False if it exists.
    pub fn create_table(&mut self, table: Struct) -> Result<bool> {
        Ok(self.call_expecting("create_table", Struct::of(table.with(3, self.user.as_str())), 1)?.is_some())
    }

    /// `expected` is a parameter's name and present value, which a metastore that can compares and sets at once.
    pub fn alter_table(&mut self, table: Struct, expected: Option<(&str, &str)>) -> Result<()> {
        let mut context = Properties::from([("DO_NOT_UPDATE_STATS".into(), "true".into())]);
        if let Some((key, value)) = expected {
            context.insert("expected_parameter_key".into(), key.into());
            context.insert("expected_parameter_value".into(), value.into());
        }
        let arguments = of_table(&table.text(2), &table.text(1)).with(3, table.clone()).with(4, Struct::of(context));
        let reply = self.send("alter_table_with_environment_context", arguments)?;
        // Hive 4.0.1 compares in SQL, which Derby cannot do with a CLOB. So no writer there does without the lock.
        let exception = reply.as_ref().ok().and_then(Struct::first).map(|(_, exception)| exception.fields().text(1));
        if expected.is_some() && exception.is_some_and(|text| text.contains(r#"and "PARAM_VALUE"=?"#)) {
            return self.alter_table(table, None);
        }
        self.judge(reply, 0).map(drop)
    }

    pub fn partition_names(&mut self, database: &str, table: &str) -> Result<Vec<String>> {
        self.names("get_partition_names", of_table(database, table).with(3, -1i16))
    }

    /// Those that exist, in any order.
    pub fn partitions(&mut self, database: &str, table: &str, names: &[String]) -> Result<Vec<Struct>> {
        let mut found = Vec::new();
        for names in names.chunks(BATCH) {
            found.extend(structs(
                self.call("get_partitions_by_names", of_table(database, table).with(3, names.to_vec()))?.list(0),
            ));
        }
        Ok(found)
    }

    /// Those that exist stay as they are.
    pub fn add_partitions(&mut self, database: &str, table: &str, partitions: Vec<Struct>) -> Result<()> {
        let request = |some: &[Struct]| of_table(database, table).with(3, some.to_vec()).with(4, true).with(5, false);
        partitions
            .chunks(BATCH)
            .try_for_each(|some| self.call("add_partitions_req", Struct::of(request(some))).map(drop))
    }

    pub fn alter_partitions(&mut self, database: &str, table: &str, partitions: Vec<Struct>) -> Result<()> {
        let arguments = |some: &[Struct]| of_table(database, table).with(3, some.to_vec());
        partitions.chunks(BATCH).try_for_each(|some| self.call("alter_partitions", arguments(some)).map(drop))
    }

    /// Waits for the table's exclusive lock, which lasts until this is dropped. Any that `holder` has left in a crash are
    /// freed first. A metastore that was set up without locks gives none.
    pub fn lock(&mut self, database: &str, table: &str, holder: &str) -> Result<()> {
        const EXCLUSIVE: i32 = 3;
        const TABLE: i32 = 2;
        const ACQUIRED: i64 = 1;
        let reply = self.send("show_locks", Struct::of(of_table(database, table)))?;
        let Ok(Some(known)) = self.judge(reply, 0) else { return Ok(()) };
        for left in structs(known.at(0).list(1)).filter(|lock| lock.text(11) == holder) {
            self.call_expecting("unlock", Struct::of(Struct::of(left.number(1))), 1)?;
        }
        let component = Struct::of(EXCLUSIVE).with(2, TABLE).with(3, database).with(4, table);
        let request = Struct::of(vec![component]).with(3, self.user.as_str()).with(4, holder);
        let (start, mut pause) = (Instant::now(), Duration::from_millis(50));
        loop {
            let reply = match self.lock {
                Some((id, _)) => self.call("check_lock", Struct::of(Struct::of(id)))?,
                None => self.call("lock", Struct::of(request.clone()))?,
            };
            self.lock = Some((reply.at(0).number(1), Instant::now()));
            if reply.at(0).number(2) == ACQUIRED {
                return Ok(());
            } else if start.elapsed().as_secs() > 60 * LOCK_MINUTES {
                let problem = Problem::new(codes::TABLE_LOCKED).arg("name", format!("{database}.{table}"));
                return Err(problem.arg("minutes", LOCK_MINUTES).into());
            } else if start.elapsed() < QUEUE_AFTER {
                self.unlock()?;
            }
            std::thread::sleep(pause.mul_f32(0.5 + fastrand::f32()));
            pause = (2 * pause).min(Duration::from_secs(2));
        }
    }

    fn unlock(&mut self) -> Result<()> {
        self.lock.take().map_or(Ok(()), |(id, _)| self.call("unlock", Struct::of(Struct::of(id))).map(drop))
    }

    /// To be called often in long work under a lock. Fails if that has lapsed.
    pub fn keep_lock(&mut self) -> Result<()> {
        if let Some((id, _)) = self.lock.filter(|(_, renewed)| renewed.elapsed() > HEARTBEAT) {
            self.call("heartbeat", Struct::of(Struct::of(id)))?;
            self.lock = Some((id, Instant::now()));
        }
        Ok(())
    }
}

impl Drop for Metastore {
    fn drop(&mut self) {
        self.unlock().unwrap_or_else(|problems| tracing::warn!(%problems));
    }
}

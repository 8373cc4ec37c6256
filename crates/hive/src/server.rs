//! A session of HiveServer2.

use std::time::{Duration, Instant};

use samovar_model::{Problem, Result};
use tokio_util::sync::CancellationToken;

use crate::cluster::problem;
use crate::transport::{self, Login, Transport};
use crate::url::Url;
use crate::wire::{Properties, Struct, Value};
use crate::{codes, discovery};

/// The first whose results are columns.
const PROTOCOL_V6: i32 = 5;
const FETCH_ROWS: i64 = 10_000;

/// By the server's numbers. It sends the values of all but the first seven and binary as text.
const TYPES: [&str; 18] = [
    "boolean",
    "tinyint",
    "smallint",
    "int",
    "bigint",
    "float",
    "double",
    "string",
    "timestamp",
    "binary",
    "string",
    "string",
    "string",
    "string",
    "string",
    "decimal",
    "string",
    "date",
];

pub struct Session {
    transport: Box<dyn Transport>,
    shown: String,
    handle: Struct,
    /// The last statement, until it is closed.
    operation: Option<Struct>,
    stop: CancellationToken,
}

/// A statement whose rows can be fetched while others run. It ends with its session.
pub struct Operation(Option<Struct>);

pub struct ResultColumn {
    pub name: String,
    /// A field type's name.
    pub kind: String,
}

/// Some rows, by column.
pub struct Results(Struct);

impl Results {
    fn columns(&self) -> impl Iterator<Item = &Struct> {
        self.0.at(0).at(3).list(3).iter().filter_map(|union| Some(union.fields().first()?.1.fields()))
    }

    pub fn rows(&self) -> usize {
        self.columns().next().map_or(0, |column| column.list(1).len())
    }

    pub fn values(&self, column: usize) -> impl Iterator<Item = Option<&Value>> {
        self.columns().nth(column).into_iter().flat_map(|column| {
            let nulls = column.get(2).map_or([].as_slice(), Value::bytes);
            let is_null = |row: usize| nulls.get(row / 8).is_some_and(|byte| byte >> (row % 8) & 1 == 1);
            column.list(1).iter().enumerate().map(move |(row, value)| (!is_null(row)).then_some(value))
        })
    }
}

impl Session {
    pub(crate) fn open(url: &Url, login: &Login, stop: &CancellationToken) -> Result<Self> {
        let unreachable = |cause| problem(codes::HIVE_UNREACHABLE, &url.to_string(), cause);
        let is_listed = url.option("servicediscoverymode").is_some_and(|mode| !mode.eq_ignore_ascii_case("none"));
        let urls = if is_listed { discovery::servers(url).map_err(unreachable)? } else { vec![url.clone()] };
        let tries = urls.iter().flat_map(|url| url.servers.iter().map(|server| transport::connect(url, server, login)));
        let (transport, handle) = (transport::first_success(tries).map_err(unreachable)?, Struct::default());
        let mut this = Self { transport, shown: url.to_string(), handle, operation: None, stop: stop.clone() };
        let database = Some(("use:database".to_owned(), url.database.clone())).filter(|(_, name)| !name.is_empty());
        let settings: Properties = url.settings.iter().cloned().chain(database).collect();
        let request = Struct::of(PROTOCOL_V6).with(2, login.user.as_str()).with(4, settings);
        this.handle = this.call("OpenSession", request)?.at(0).at(3).clone();
        Ok(this)
    }

    fn call(&mut self, method: &str, request: Struct) -> Result<Struct> {
        let reply = self.transport.call(method, Struct::of(request));
        let reply = reply.map_err(|cause| problem(codes::HIVE_UNREACHABLE, &self.shown, cause))?;
        match reply {
            Ok(reply) if reply.at(0).at(1).number(1) < 3 => Ok(reply),
            Ok(reply) => Err(self.refused(&reply.at(0).at(1).text(5))),
            Err(exception) => Err(self.refused(&exception.text(1))),
        }
    }

    /// Without the server's stack. Spark wraps an error many times, and marks each with its class in brackets.
    fn refused(&self, message: &str) -> samovar_model::Problems {
        let message = message.rfind("Exception: [").map_or(message, |at| &message[at + "Exception: ".len()..]);
        let lines: Vec<_> = message.lines().take_while(|line| !line.starts_with("\tat ")).take(5).collect();
        problem(codes::HIVE_REFUSED, &self.shown, lines.join(" "))
    }

    pub fn version(&mut self) -> Result<String> {
        const NAME_AND_VERSION: [i32; 2] = [17, 18];
        let ask = |kind| Ok(self.call("GetInfo", Struct::of(self.handle.clone()).with(2, kind))?.at(0).at(2).text(1));
        Ok(NAME_AND_VERSION.into_iter().map(ask).collect::<Result<Vec<_>>>()?.join(" "))
    }

    /// Closing one that runs cancels it.
    fn close_operation(&mut self) -> Result<()> {
        self.operation.take().map_or(Ok(()), |operation| self.call("CloseOperation", Struct::of(operation)).map(drop))
    }

    /// Runs one statement to its end, and gives the columns of its result, if it has any.
    pub fn execute(&mut self, sql: &str) -> Result<Vec<ResultColumn>> {
        const FINISHED: i64 = 2;
        const UNDER_WAY: [i64; 3] = [0, 1, 7];
        self.close_operation()?;
        let reply = self.call("ExecuteStatement", Struct::of(self.handle.clone()).with(2, sql).with(4, true))?;
        let (operation, start) = (self.operation.insert(reply.at(0).at(2).clone()).clone(), Instant::now());
        let status = loop {
            let status = self.call("GetOperationStatus", Struct::of(operation.clone()))?.at(0).clone();
            match status.number(2) {
                FINISHED => break status,
                state if !UNDER_WAY.contains(&state) => {
                    let message = Some(status.text(5)).filter(|text| !text.is_empty());
                    return Err(self.refused(message.as_deref().unwrap_or("the statement was cancelled or timed out")));
                }
                _ if self.stop.is_cancelled() => {
                    self.call("CancelOperation", Struct::of(operation))?;
                    return Err(Problem::new(samovar_model::codes::STOPPED).into());
                }
                _ => std::thread::sleep(
                    (start.elapsed() / 8).clamp(Duration::from_millis(2), Duration::from_millis(300)),
                ),
            }
        };
        if operation.number(3) == 0 && status.number(9) == 0 {
            return Ok(Vec::new());
        }
        let reply = self.call("GetResultSetMetadata", Struct::of(operation))?;
        Ok(reply.at(0).at(2).list(1).iter().map(|column| describe(column.fields())).collect())
    }

    /// The next rows of the last statement, or `None` at their end. The server's own word on that is always no.
    pub fn fetch(&mut self) -> Result<Option<Results>> {
        self.fetch_from(&Operation(self.operation.clone()))
    }

    /// Of the last statement.
    pub fn detach(&mut self) -> Operation {
        Operation(self.operation.take())
    }

    pub fn fetch_from(&mut self, Operation(operation): &Operation) -> Result<Option<Results>> {
        let Some(operation) = operation.clone() else { return Ok(None) };
        let results = Results(self.call("FetchResults", Struct::of(operation).with(2, 0).with(3, FETCH_ROWS))?);
        Ok((results.rows() > 0).then_some(results))
    }

    /// Hive answers `name=value`, and Spark in two columns.
    pub(crate) fn setting(&mut self, name: &str) -> Result<Option<String>> {
        let last = self.execute(&format!("set {name}"))?.len().saturating_sub(1);
        let answer = self.fetch()?.and_then(|results| results.values(last).next()?.map(Value::text));
        let value = answer.map(|answer| answer.trim_start_matches(&format!("{name}=")).to_owned());
        Ok(value.filter(|value| !value.contains("undefined")))
    }
}

fn describe(column: &Struct) -> ResultColumn {
    let primitive = column.at(2).list(1).first().map(|entry| entry.fields().at(1).clone()).unwrap_or_default();
    let size = |name: &str| {
        let found = primitive.at(2).pairs(1).iter().find(|(key, _)| key.bytes() == name.as_bytes());
        found.map(|(_, value)| value.fields().number(1))
    };
    let kind = match (*TYPES.get(primitive.number(1) as usize).unwrap_or(&"string"), size("precision"), size("scale")) {
        ("decimal", Some(precision), Some(scale)) => format!("decimal({precision},{scale})"),
        ("decimal", ..) => "string".to_owned(),
        (kind, ..) => kind.to_owned(),
    };
    // Hive puts the table's name before that of a column that `*` has selected.
    let name = column.text(1);
    let bare =
        name.split_once('.').filter(|(table, _)| samovar_model::names::is_word(table)).map(|(_, name)| name.to_owned());
    ResultColumn { name: bare.unwrap_or(name), kind }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.handle != Struct::default()
            && let Err(problems) = self.call("CloseSession", Struct::of(self.handle.clone()))
        {
            tracing::debug!(%problems);
        }
    }
}

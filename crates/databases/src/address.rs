//! From a `connection` setting to a server. The password goes to the driver, and into no message.

use std::fmt::Display;
use std::path::PathBuf;

use chrono_tz::Tz;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use samovar_model::parameters::Parameters;
use samovar_model::project::{Connection, Project};
use samovar_model::template::Quoting;
use samovar_model::{Code, Problem, Problems, Result, passwords, secrets};
use samovar_step::PlanContext;
use url::Url;

use crate::codes;
use crate::dialect::Dialect;

/// SQLite's name for an empty database that ends with its session.
const IN_MEMORY: &str = ":memory:";

#[derive(Clone)]
pub enum Place {
    /// Without its password, and with the options spelled as the driver knows them.
    Server(Url),
    File(PathBuf),
    /// An ODBC connection string's attributes, but for the password.
    Attributes(Vec<(String, String)>),
}

#[derive(Clone)]
pub struct Address {
    pub dialect: Dialect,
    pub place: Place,
    pub password: Option<String>,
    pub zone: Tz,
    /// With the user, and with no password or option.
    pub shown: String,
}

pub fn decoded(escaped: &str) -> String {
    percent_decode_str(escaped).decode_utf8_lossy().into_owned()
}

impl Address {
    /// For a step's `connection`.
    pub fn of_step(setting: &str, cx: &PlanContext) -> Result<Self> {
        Self::of(setting, cx.project, cx.parameters).map_err(|problems| problems.at("connection"))
    }

    pub fn of(setting: &str, project: &Project, parameters: &Parameters) -> Result<Self> {
        if setting.contains([':', '@']) {
            return Self::parse(setting, project);
        }
        let connection = project.connection(setting)?;
        let address = Self::named(setting, connection, project, parameters)?;
        match address.place {
            Place::File(_) => Ok(address),
            _ => Ok(Self { password: passwords::find(setting, connection, &address.shown)?, ..address }),
        }
    }

    /// Without its password.
    pub fn named(name: &str, connection: &Connection, project: &Project, parameters: &Parameters) -> Result<Self> {
        let address = Self::parse(&parameters.fill(&connection.url, Quoting::Text)?, project)?;
        match address.password {
            Some(_) => Err(Problem::new(samovar_model::codes::PASSWORD_IN_PROJECT).arg("name", name).into()),
            None => Ok(address),
        }
    }

    fn parse(text: &str, project: &Project) -> Result<Self> {
        let (text, zone) = (text.trim().trim_start_matches("jdbc:"), project.zone);
        if ["hive2:", "thrift:", "hdfs:", "s3:", "s3a:"].iter().any(|scheme| text.starts_with(scheme)) {
            return Err(Problem::new(codes::NOT_A_DATABASE).into());
        }
        if let Some(path) = text.strip_prefix("sqlite:") {
            let path: PathBuf = match path.strip_prefix("//").unwrap_or(path) {
                IN_MEMORY => IN_MEMORY.into(),
                path => project.root.join(path).components().collect(),
            };
            let shown = project.shown(&path);
            return Ok(Self { dialect: Dialect::Sqlite, place: Place::File(path), password: None, zone, shown });
        }
        if let Some(text) = text.strip_prefix("odbc:") {
            let mut attributes = attributes(text).ok_or_else(|| Problem::new(codes::BAD_URL))?;
            let is_password = |(key, _): &mut (String, String)| ["pwd", "password"].contains(&&*key.to_lowercase());
            let password = attributes.extract_if(.., is_password).last().map(|(_, password)| password);
            let pairs: Vec<_> = attributes.iter().map(|(key, value)| format!("{key}={value}")).collect();
            let shown = format!("odbc:{}", pairs.join(";"));
            return Ok(Self {
                dialect: Dialect::Standard,
                place: Place::Attributes(attributes),
                password,
                zone,
                shown,
            });
        }
        let url = as_url(text).and_then(|text| Url::parse(&text).ok());
        url.and_then(|url| Self::server(url, zone)).ok_or_else(|| Problem::new(codes::BAD_URL).into())
    }

    fn server(mut url: Url, zone: Tz) -> Option<Self> {
        let dialect = match url.scheme() {
            _ if url.fragment().is_some() || url.path().contains('@') || url.cannot_be_a_base() => return None,
            "mysql" | "mariadb" => Dialect::MySql,
            "postgres" | "postgresql" => Dialect::Postgres,
            "vertica" => Dialect::Vertica,
            "oracle" => Dialect::Oracle,
            "sqlserver" | "mssql" => Dialect::SqlServer,
            "dameng" | "dm" => Dialect::Dameng,
            _ => return None,
        };
        let (mut password, mut options) = (url.password().map(decoded), Vec::<(String, String)>::new());
        let mode = |mysql, postgres| if dialect == Dialect::MySql { mysql } else { postgres };
        for (key, value) in url.clone().query_pairs() {
            let option = |key: &str, value: &str| Some((key.to_owned(), value.to_owned()));
            let has_mode = options.iter().any(|(key, _)| key == "sslmode");
            options.extend(match (key.to_lowercase().as_str(), &*value) {
                ("user" | "username" | "uid", _) => url.set_username(&value.replace('%', "%25")).map(|()| None).ok()?,
                ("password" | "pwd", _) => password.replace(value.into_owned()).and(None),
                ("databasename" | "database", _) if dialect.is_odbc() => {
                    url.set_path(&value);
                    None
                }
                (key, value) if dialect.is_odbc() => option(key, value),
                // What JDBC drivers call these. A demand for TLS must never be dropped as unknown.
                ("usessl" | "ssl", "false") => option("sslmode", mode("disabled", "disable")),
                ("usessl" | "requiressl", "true") => option("sslmode", "required").filter(|_| !has_mode),
                ("verifyservercertificate", "true") => option("sslmode", "verify_ca"),
                ("ssl", _) => option("sslmode", mode("verify_identity", "verify-full")).filter(|_| !has_mode),
                ("currentschema", _) => option("options[search_path]", &value),
                (key, value) => option(key, value),
            });
        }
        url.set_password(None).ok()?;
        url.set_query(None);
        let shown = url.to_string();
        url.query_pairs_mut().extend_pairs(options);
        Some(Self { dialect, place: Place::Server(url), password, zone, shown })
    }

    pub fn identity_of(&self, table: &str) -> String {
        format!("{} {}", self.identity(), table.to_lowercase())
    }

    /// For a name with its schema: the same whichever schema the connection starts in.
    pub fn server_identity_of(&self, table: &str) -> Option<String> {
        let (Place::Server(url), true) = (&self.place, table.contains('.')) else { return None };
        let database = if self.dialect == Dialect::MySql { "" } else { url.path() };
        Some(format!("{}{database} has {}", self.host_and_port(url), table.to_lowercase()))
    }

    fn host_and_port(&self, url: &Url) -> String {
        let usual = if self.dialect == Dialect::MySql { 3306 } else { 5432 };
        let port = url.port().filter(|port| *port != usual).map(|port| format!(":{port}")).unwrap_or_default();
        url.host_str().unwrap_or_default().to_lowercase() + &port
    }

    /// The same whichever user connects, and however the URL is spelled.
    pub fn identity(&self) -> String {
        let Place::Server(url) = &self.place else { return self.shown.clone() };
        let is_schema = |key: &str| ["options[search_path]", "schema", "sid"].contains(&key);
        let schema: String =
            url.query_pairs().filter(|(key, _)| is_schema(key)).map(|(_, name)| format!("/{name}")).collect();
        format!("{}{}{schema}", self.host_and_port(url), url.path())
    }

    pub fn problem(&self, code: &'static Code, cause: impl Display) -> Problems {
        let cause = secrets::masked(&cause.to_string());
        Problem::because(code, cause.trim_end_matches(['.', '\n', ' '])).arg("database", &self.shown).into()
    }
}

/// `key=value;key={value}`.
fn attributes(mut text: &str) -> Option<Vec<(String, String)>> {
    let mut found = Vec::new();
    while let Some((key, rest)) = text.trim_start_matches([';', ' ']).split_once('=') {
        let value;
        (value, text) = match rest.strip_prefix('{') {
            Some(rest) => {
                let end = rest.replace("}}", "__").find('}')?;
                (rest[..end].replace("}}", "}"), &rest[end + 1..])
            }
            None => rest.split_once(';').map_or((rest.to_owned(), ""), |(value, rest)| (value.to_owned(), rest)),
        };
        found.push((key.trim().to_owned(), value));
    }
    (!found.is_empty() && text.trim_matches([';', ' ']).is_empty()).then_some(found)
}

/// Oracle's and SQL Server's JDBC addresses are no URLs.
fn as_url(text: &str) -> Option<String> {
    let escaped = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    if let Some((login, place)) = text.strip_prefix("oracle:thin:").and_then(|rest| rest.rsplit_once('@')) {
        let login = login.splitn(2, '/').map(escaped).collect::<Vec<_>>().join(":");
        return Some(match *place.trim_start_matches('/').splitn(3, ':').collect::<Vec<_>>() {
            [host, port, sid] => format!("oracle://{login}@{host}:{port}?sid={sid}"),
            _ => format!("oracle://{login}@{}", place.trim_start_matches('/')),
        });
    }
    let Some((server, rest)) = text.split_once(';').filter(|_| text.starts_with("sqlserver:") && !text.contains("?"))
    else {
        return Some(text.to_owned());
    };
    let options = attributes(rest)?.into_iter().map(|(key, value)| format!("{}={}", escaped(&key), escaped(&value)));
    Some(format!("{server}?{}", options.collect::<Vec<_>>().join("&")))
}

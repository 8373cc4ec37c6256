//! From a `connection` setting to a server. The password goes to the driver, and into no message.

use std::fmt::Display;
use std::path::PathBuf;

use samovar_model::template::Quoting;
use samovar_model::{Code, Problem, Problems, Result, names};
use samovar_step::PlanContext;
use url::Url;

use crate::codes;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    MySql,
    Postgres,
    Sqlite,
}

impl Dialect {
    pub fn quoting(self) -> Quoting {
        Quoting::Sql { backslash: self == Self::MySql }
    }

    pub fn name(self, name: &str) -> String {
        // SQLite takes an unknown name in double quotes for text.
        let quote = if self == Self::Postgres { "\"" } else { "`" };
        format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2)))
    }

    pub fn text(self, text: &str) -> String {
        format!(
            "'{}'",
            if self == Self::MySql { text.replace('\\', "\\\\") } else { text.to_owned() }.replace('\'', "''")
        )
    }
}

#[derive(Clone)]
pub enum Place {
    /// Without its password, and with the options spelled as the driver knows them.
    Server {
        url: Url,
        password: Option<String>,
    },
    File(PathBuf),
}

#[derive(Clone)]
pub struct Address {
    pub dialect: Dialect,
    pub place: Place,
    shown: String,
}

impl Address {
    pub fn of(setting: &str, cx: &PlanContext) -> Result<Self> {
        if setting.contains([':', '@']) {
            return Self::parse(setting, cx);
        }
        let known = &cx.project.connections;
        let connection = &known[names::find(setting, known.keys().map(String::as_str), codes::UNKNOWN_CONNECTION)?];
        let mut address = Self::parse(&cx.parameters.fill(&connection.url, Quoting::Text)?, cx)?;
        if let Place::Server { password, .. } = &mut address.place {
            if password.is_some() {
                return Err(Problem::new(codes::PASSWORD_IN_PROJECT).arg("name", setting).into());
            }
            let read = |variable: &String| {
                std::env::var(variable)
                    .map_err(|_| Problem::new(codes::PASSWORD_NOT_SET).arg("variable", variable).arg("name", setting))
            };
            *password = connection.password_env.as_ref().map(read).transpose()?;
        }
        Ok(address)
    }

    fn parse(text: &str, cx: &PlanContext) -> Result<Self> {
        let text = text.trim().trim_start_matches("jdbc:");
        if let Some(path) = text.strip_prefix("sqlite:") {
            let path = path.strip_prefix("//").unwrap_or(path);
            return Ok(Self { dialect: Dialect::Sqlite, place: Place::File(cx.path(path)), shown: path.to_owned() });
        }
        Self::server(text).ok_or_else(|| Problem::new(codes::BAD_URL).into())
    }

    fn server(text: &str) -> Option<Self> {
        let mut url = Url::parse(text).ok().filter(|url| url.fragment().is_none() && !url.path().contains('@'))?;
        let dialect = match url.scheme() {
            "mysql" | "mariadb" => Dialect::MySql,
            "postgres" | "postgresql" => Dialect::Postgres,
            _ => return None,
        };
        let mut password = url
            .password()
            .map(|escaped| percent_encoding::percent_decode_str(escaped).decode_utf8_lossy().into_owned());
        let mut options = Vec::new();
        for (key, value) in url.clone().query_pairs() {
            let option = |key: &str, value: &str| Some((key.to_owned(), value.to_owned()));
            options.extend(match (key.to_lowercase().as_str(), &*value) {
                ("user", _) => url.set_username(&value.replace('%', "%25")).map(|()| None).ok()?,
                ("password", _) => password.replace(value.into_owned()).and(None),
                // What JDBC drivers call these. A demand for TLS must never be dropped as unknown.
                ("usessl" | "ssl", "false") => {
                    option("sslmode", if dialect == Dialect::MySql { "disabled" } else { "disable" })
                }
                ("usessl" | "requiressl", "true") => Some(("sslmode".to_owned(), "required".to_owned()))
                    .filter(|_| options.iter().all(|(key, _)| key != "sslmode")),
                ("verifyservercertificate", "true") => option("sslmode", "verify_ca"),
                ("ssl", _) => Some((
                    "sslmode".to_owned(),
                    if dialect == Dialect::MySql { "verify_identity" } else { "verify-full" }.to_owned(),
                ))
                .filter(|_| options.iter().all(|(key, _)| key != "sslmode")),
                ("currentschema", _) => option("options[search_path]", &value),
                (key, value) => option(key, value),
            });
        }
        url.set_password(None).ok()?;
        url.set_query(None);
        let shown = url.to_string();
        url.query_pairs_mut().extend_pairs(options);
        Some(Self { dialect, place: Place::Server { url, password }, shown })
    }

    pub fn problem(&self, code: &'static Code, cause: impl Display) -> Problems {
        let cause = cause.to_string();
        let cause = cause.trim_start_matches("error returned from database: ").trim_end_matches('.');
        Problem::because(code, cause).arg("database", &self.shown).into()
    }
}

//! From a `connection` setting to a cluster. It holds no password when stored, so the journal may keep it.

use std::fmt::Display;

use chrono_tz::Tz;
use samovar_model::codes::{PASSWORD_IN_PROJECT, UNKNOWN_ZONE};
use samovar_model::parameters::Parameters;
use samovar_model::project::{Connection, Project};
use samovar_model::template::Quoting;
use samovar_model::{Code, Problem, Problems, Result, passwords, secrets};
use samovar_storage::Place;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::transport::Login;
use crate::url::{self, Url};
use crate::{Metastore, Session, codes};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// HiveServer2.
    #[default]
    Hive,
    /// The connection's Spark Thrift Server.
    Spark,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Cluster {
    name: String,
    /// With its parameters filled in, its zone, and whole paths.
    connection: Connection,
    /// One that was in the URL, or has been typed.
    #[serde(skip)]
    pub password: Option<String>,
}

pub(crate) fn problem(code: &'static Code, server: &str, cause: impl Display) -> Problems {
    let cause = secrets::masked(&cause.to_string());
    Problem::because(code, cause.trim_end_matches(['.', '\n', ' '])).arg("server", server).into()
}

impl Cluster {
    /// Whether a connection's name or URL is that of a Hive.
    pub fn is_named_by(setting: &str, project: &Project, parameters: &Parameters) -> bool {
        url::is_hive(setting) || project.connection(setting).is_ok_and(|connection| Self::is(connection, parameters))
    }

    pub fn is(connection: &Connection, parameters: &Parameters) -> bool {
        url::is_hive(&connection.likely_url(parameters))
    }

    pub fn of(setting: &str, project: &Project, parameters: &Parameters) -> Result<Self> {
        if !setting.contains(':') {
            return Self::named(setting, project.connection(setting)?, project, parameters);
        }
        let password = Url::parse(setting)?.options.remove("password");
        let connection = Connection {
            url: secrets::masked(setting),
            time_zone: Some(project.zone.name().into()),
            ..Connection::default()
        };
        Ok(Self { name: String::new(), connection, password })
    }

    pub fn named(name: &str, connection: &Connection, project: &Project, parameters: &Parameters) -> Result<Self> {
        let fill = |text: &str| parameters.fill(text, Quoting::Text);
        let address = |text: &String| {
            let text = fill(text)?;
            let url = Url::parse(&text)?;
            match (url.option("password"), url.option("ssltruststore")) {
                (Some(_), _) => Err(Problems::from(Problem::new(PASSWORD_IN_PROJECT).arg("name", name))),
                // From the project's folder, as every path.
                (_, Some(file)) => {
                    Ok(text.replace(&format!("={file}"), &format!("={}", project.root.join(file).display())))
                }
                _ => Ok(text),
            }
        };
        let zone = connection.time_zone.as_deref().map_or(Ok(project.zone.name().to_owned()), fill)?;
        zone.parse::<Tz>().map_err(|_| Problem::new(UNKNOWN_ZONE).arg("name", &zone))?;
        let connection = Connection {
            url: address(&connection.url)?,
            metastore: connection.metastore.as_ref().map(address).transpose()?,
            spark: connection.spark.as_ref().map(address).transpose()?,
            time_zone: Some(zone),
            hadoop: connection.hadoop.as_ref().map(|hadoop| hadoop.resolved(project, fill)).transpose()?,
            ..connection.clone()
        };
        Ok(Self { name: name.to_owned(), connection, password: None })
    }

    pub fn zone(&self) -> Tz {
        self.connection.time_zone.as_ref().and_then(|name| name.parse().ok()).unwrap_or(Tz::UTC)
    }

    fn url(&self) -> Result<Url> {
        Url::parse(&self.connection.url)
    }

    /// The same whichever user connects.
    pub fn identity(&self) -> String {
        self.url().map(|url| url.to_string()).unwrap_or_default()
    }

    /// What the keyring files the password under: every server that gets it.
    pub fn account(&self) -> Result<String> {
        let spark = self.connection.spark.as_deref().map(Url::parse).transpose()?;
        let spark = spark.map(|url| format!(" {url}")).unwrap_or_default();
        Ok(format!("{} {}{spark}", self.login(&self.url()?).user, self.identity()))
    }

    /// That of a table whose name has none.
    pub fn database(&self) -> String {
        self.url().ok().map(|url| url.database).filter(|name| !name.is_empty()).unwrap_or_else(|| "default".to_owned())
    }

    pub fn has_server(&self) -> bool {
        self.url().is_ok_and(|url| !url.is_metastore)
    }

    /// A location that the metastore has given. The project's connection to its store counts before this one.
    pub fn place(&self, location: &str, project: &Project) -> Result<Place> {
        let own = Place::of(location, project)?;
        let has_settings = matches!(&own, Place::Remote { hadoop, .. } if **hadoop != Default::default());
        if has_settings { Ok(own) } else { Place::with(location, self.connection.hadoop.as_ref(), project) }
    }

    fn login(&self, url: &Url) -> Login {
        let kerberos = self.connection.hadoop.clone().unwrap_or_default();
        let of_system = || ["HADOOP_USER_NAME", "USER", "USERNAME"].iter().find_map(|name| std::env::var(name).ok());
        let user = url.option("user").map(str::to_owned).or(kerberos.user.clone()).or_else(of_system);
        Login { user: user.unwrap_or_else(|| "anonymous".to_owned()), password: None, kerberos }
    }

    pub fn session(&self, engine: Engine, stop: &CancellationToken) -> Result<Session> {
        let url = match (engine, &self.connection.spark) {
            (Engine::Hive, _) if self.has_server() => self.url()?,
            (Engine::Hive, _) => return Err(Problem::new(codes::NEEDS_HIVESERVER).into()),
            (Engine::Spark, None) => return Err(Problem::new(codes::NEEDS_SPARK).into()),
            // So that a table's name means the same to both.
            (Engine::Spark, Some(url)) => Url { database: self.database(), ..Url::parse(url)? },
        };
        let stored = || passwords::find(&self.name, &self.connection, &self.account()?);
        let password = self.password.clone().map_or_else(stored, |given| Ok(Some(given)))?;
        Session::open(&url, &Login { password, ..self.login(&url) }, stop)
    }

    /// Asks HiveServer2 where the metastore is, unless that is given, so that it need not be asked again.
    pub fn with_metastore(mut self) -> Result<Self> {
        if self.connection.metastore.is_none() && self.has_server() {
            let mut session = self.session(Engine::Hive, &CancellationToken::new())?;
            let mut setting = |name: &str| Ok::<_, Problems>(session.setting(name)?.filter(|value| !value.is_empty()));
            let address = setting("hive.metastore.uris")?.ok_or_else(|| Problem::new(codes::NEEDS_METASTORE))?;
            let is_secure = setting("hive.metastore.sasl.enabled")?.is_some_and(|value| value == "true");
            let principal = if is_secure { setting("hive.metastore.kerberos.principal")? } else { None };
            self.connection.metastore =
                Some(address + &principal.map(|name| format!(";principal={name}")).unwrap_or_default());
        }
        Ok(self)
    }

    pub fn metastore(&self) -> Result<Metastore> {
        let (own, this) = (self.url()?, self.clone().with_metastore()?);
        let mut url = this.connection.metastore.as_deref().map_or(Ok(own.clone()), Url::parse)?;
        if let Some(principal) = own.option("principal") {
            url.options.entry("principal".to_owned()).or_insert(principal.to_owned());
        }
        Metastore::open(&url, &self.login(&own))
    }
}

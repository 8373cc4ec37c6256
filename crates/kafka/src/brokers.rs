//! A connection to a cluster: `kafka://user@host:9092,host:9092?property=value`, with librdkafka's properties.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use rdkafka::ClientConfig;
use samovar_model::codes::PASSWORD_IN_PROJECT;
use samovar_model::parameters::Parameters;
use samovar_model::project::{Connection, Project};
use samovar_model::template::Quoting;
use samovar_model::{Problem, Result, passwords, secrets};
use tokio_util::sync::CancellationToken;

use crate::client::Client;
use crate::codes;

const SCHEME: &str = "kafka://";

/// A row could be lost or doubled with others.
const FIXED: [&str; 12] = [
    "bootstrap.servers",
    "metadata.broker.list",
    "group.id",
    "enable.auto.commit",
    "enable.partition.eof",
    "auto.offset.reset",
    "isolation.level",
    "transactional.id",
    "enable.idempotence",
    "acks",
    // These would run programs that a document names.
    "sasl.kerberos.kinit.cmd",
    "plugin.library.paths",
];

#[derive(Clone)]
pub struct Brokers {
    /// The connection's name, or else the servers. Offsets are filed under it.
    pub name: String,
    pub servers: String,
    user: Option<String>,
    pub password: Option<String>,
    properties: BTreeMap<String, String>,
    connection: Connection,
}

fn is_kafka(url: &str) -> bool {
    url.trim_start().to_lowercase().starts_with(SCHEME)
}

impl Brokers {
    pub fn is(connection: &Connection, parameters: &Parameters) -> bool {
        is_kafka(&connection.likely_url(parameters))
    }

    /// Whether a connection's name or URL is that of a Kafka.
    pub fn is_named_by(setting: &str, project: &Project, parameters: &Parameters) -> bool {
        is_kafka(setting) || project.connection(setting).is_ok_and(|connection| Self::is(connection, parameters))
    }

    /// For a `connection` setting.
    pub fn of(setting: &str, project: &Project, parameters: &Parameters) -> Result<Self> {
        let found = match setting.contains(':') {
            true => Self::parse(setting, project),
            false => project.connection(setting).and_then(|found| Self::named(setting, found, project, parameters)),
        };
        found.map_err(|problems| problems.at("connection"))
    }

    pub fn named(name: &str, connection: &Connection, project: &Project, parameters: &Parameters) -> Result<Self> {
        let brokers = Self::parse(&parameters.fill(&connection.url, Quoting::Text)?, project)?;
        if brokers.password.is_some()
            || brokers.properties.keys().any(|key| secrets::is_secret(key) || key.ends_with("key.pem"))
        {
            return Err(Problem::new(PASSWORD_IN_PROJECT).arg("name", name).into());
        }
        Ok(Self { name: name.to_lowercase(), connection: connection.clone(), ..brokers })
    }

    fn parse(url: &str, project: &Project) -> Result<Self> {
        let bad = || Problem::new(codes::BAD_KAFKA_URL).arg("url", secrets::masked(url));
        let rest = url.trim().get(SCHEME.len()..).filter(|_| is_kafka(url)).ok_or_else(bad)?;
        let (authority, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (login, servers) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').map_or((login, None), |(user, password)| (user, Some(password)));
        let servers = servers.trim_end_matches('/');
        if servers.is_empty() || servers.contains(['/', ' ']) {
            return Err(bad().into());
        }
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut properties = BTreeMap::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').ok_or_else(bad)?;
            let (key, mut value) =
                (decoded(key).to_lowercase().replace("sasl.mechanisms", "sasl.mechanism"), decoded(value));
            if FIXED.iter().any(|fixed| key.ends_with(fixed)) || key.starts_with("ssl.engine") || key == "ssl.providers"
            {
                return Err(Problem::new(codes::KAFKA_PROPERTY_FIXED).arg("name", key).into());
            }
            // librdkafka puts these in a command line.
            if key.starts_with("sasl.kerberos.")
                && !value.chars().all(|letter| letter.is_alphanumeric() || "/\\:@._-".contains(letter))
            {
                return Err(Problem::because(codes::KAFKA_PROPERTY, "it has other signs than / \\ : @ . _ -")
                    .arg("name", key)
                    .into());
            }
            if key.ends_with(".location") || key.ends_with(".keytab") {
                value = project.root.join(value).to_string_lossy().into_owned();
            }
            properties.insert(key, value);
        }
        let (user, password) = (Some(decoded(user)).filter(|user| !user.is_empty()), password.map(decoded));
        let (name, servers) = (servers.to_lowercase(), servers.to_owned());
        let brokers = Self { name, servers, user, password, properties, connection: Connection::default() };
        for (key, value) in &brokers.properties {
            let checked = ClientConfig::new().set(key, value).create_native_config();
            checked.map_err(|cause| {
                let cause = if let rdkafka::error::KafkaError::ClientConfig(_, text, ..) = cause {
                    text
                } else {
                    cause.to_string()
                };
                Problem::because(codes::KAFKA_PROPERTY, cause).arg("name", key)
            })?;
        }
        Ok(brokers)
    }

    /// What the keyring files the password under.
    pub fn account(&self) -> String {
        format!("{SCHEME}{}@{}", self.user.as_deref().unwrap_or_default(), self.servers)
    }

    /// `usual` are properties that the connection may change. A login goes over TLS unless it says otherwise.
    pub(crate) fn config(&self, usual: &[(&str, &str)]) -> Result<ClientConfig> {
        let mut config = ClientConfig::new();
        config
            .set("bootstrap.servers", &self.servers)
            .set("client.id", "samovar")
            .set("allow.auto.create.topics", "false");
        config.set("reconnect.backoff.max.ms", "1000").set("enable.metrics.push", "false");
        let has_tls = self.properties.keys().any(|key| key.starts_with("ssl."));
        match (self.user.is_some() || self.properties.contains_key("sasl.mechanism"), has_tls) {
            (true, _) => config.set("security.protocol", "sasl_ssl").set("sasl.mechanism", "PLAIN"),
            (false, true) => config.set("security.protocol", "ssl"),
            _ => &mut config,
        };
        if !self.properties.contains_key("sasl.kerberos.keytab") {
            // The tickets are then those of `kinit`.
            config.set("sasl.kerberos.min.time.before.relogin", "0");
        }
        let password = self
            .password
            .clone()
            .map_or_else(|| passwords::find(&self.name, &self.connection, &self.account()), |given| Ok(Some(given)))?;
        let secret = if self.user.is_some() { "sasl.password" } else { "ssl.key.password" };
        let login = [("sasl.username", self.user.as_deref()), (secret, password.as_deref())];
        let login = login.into_iter().filter_map(|(key, value)| Some((key, value?)));
        let own = self.properties.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        for (key, value) in usual.iter().copied().chain(login).chain(own) {
            config.set(key, value);
        }
        Ok(config)
    }

    /// In the order of their names, without Kafka's own.
    pub fn topics(&self) -> Result<Vec<String>> {
        Client::new(self, None, crate::client::FIRST_PATIENCE, &CancellationToken::new())?.topics()
    }

    /// Says what was reached.
    pub fn test(&self) -> Result<String> {
        self.topics().map(|_| format!("Kafka, {}", self.servers))
    }
}

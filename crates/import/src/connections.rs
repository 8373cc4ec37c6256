//! A job's servers as the project's connections.

use indexmap::IndexMap;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use samovar_model::hadoop::Hadoop;
use samovar_model::project::{Connection, Password};
use samovar_model::{names, secrets};
use serde_json::Value;

use crate::options::{self, Converted, Options};

pub struct Connections<'a>(pub &'a mut IndexMap<String, Connection>);

const DATABASES: [&str; 8] = ["mysql", "mariadb", "postgresql", "oracle", "sqlserver", "dm", "vertica", "sqlite"];

/// What a Hadoop configuration may hold without a meaning here.
const JAVAS_OWN: [&str; 2] = ["fs.hdfs.impl", "fs.default"];

/// Only a parameter's reference stays as it is.
pub fn escaped(user: &str) -> String {
    if user.starts_with("${") {
        user.to_owned()
    } else {
        utf8_percent_encode(user, NON_ALPHANUMERIC).to_string().replace("%5F", "_")
    }
}

/// The scheme of a JDBC URL, if Samovar has its driver.
pub fn database_of(url: &str) -> Option<&'static str> {
    DATABASES.into_iter().find(|scheme| url.trim().trim_start_matches("jdbc:").starts_with(&format!("{scheme}:")))
}

/// `name` as a project may have it.
pub fn word(name: &str) -> String {
    let parts = name.split(|sign: char| !sign.is_alphanumeric() && sign != '_').filter(|part| !part.is_empty());
    Some(Vec::from_iter(parts).join("_")).filter(|word| !word.is_empty()).unwrap_or_else(|| "database".to_owned())
}

pub fn password_variable(connection: &str) -> String {
    format!("{}_PASSWORD", connection.to_uppercase())
}

fn is_same(known: &Connection, new: &Connection) -> bool {
    known.url == new.url && known.hadoop == new.hadoop && !known.read_only
}

/// For a JDBC URL or an `odbc:` one. The password, also one from the URL, is given apart.
pub fn database(url: &str, user: Option<String>, password: Option<String>) -> Converted<(Connection, Option<String>)> {
    let lacking = || options::lacking("jdbcUrl", &url.into());
    let scheme = database_of(url).or(url.starts_with("odbc:").then_some("odbc")).ok_or_else(lacking)?;
    let (start, between) = if ["sqlserver", "odbc"].contains(&scheme) { (';', ';') } else { ('?', '&') };
    let (place, options) = url.trim().split_once(start).unwrap_or((url.trim(), ""));
    let mut options = Vec::from_iter(options.split(between).filter(|option| !option.is_empty()).map(str::to_owned));
    let own = options.extract_if(.., |option| option.to_lowercase().starts_with("password=")).last();
    let own =
        own.and_then(|option| Some(percent_decode_str(option.split_once('=')?.1).decode_utf8_lossy().into_owned()));
    let mut place = place.to_owned();
    match (scheme, user) {
        ("sqlite", _) | (_, None) => {}
        ("oracle", Some(user)) => place = place.replacen("thin:@", &format!("thin:{user}@"), 1),
        ("sqlserver", Some(user)) => options.push(format!("user={user}")),
        ("odbc", Some(user)) => options.push(format!("UID={user}")),
        (_, Some(user)) => options.push(format!("user={}", escaped(&user))),
    }
    let url = if options.is_empty() { place } else { format!("{place}{start}{}", options.join(&between.to_string())) };
    if secrets::masked(&url) != url || url.contains("@(") {
        return Err(lacking());
    }
    Ok((Connection { url, ..Connection::default() }, password.or(own).filter(|_| scheme != "sqlite")))
}

impl Connections<'_> {
    /// Its name, which is that of an equal one if there is any.
    pub fn add(&mut self, stem: &str, mut connection: Connection, password: Option<String>) -> String {
        connection.password = password.map(Password);
        if let Some((name, known)) = self.0.iter_mut().find(|(_, known)| is_same(known, &connection)) {
            known.password = connection.password.or(known.password.take());
            return name.clone();
        }
        let stem: String = stem
            .chars()
            .map(|sign| if sign.is_ascii_alphanumeric() { sign.to_ascii_lowercase() } else { '_' })
            .take(40)
            .collect();
        let name = names::Unique::after(self.0.keys().map(String::as_str)).take(stem.trim_matches('_'));
        connection.password_env = connection.password.as_ref().map(|_| password_variable(&name));
        self.0.insert(name.clone(), connection);
        name
    }

    /// Under the name that another tool has for it, which gets a number if it is that of another address.
    pub fn add_named(&mut self, name: &str, mut connection: Connection, password: Option<String>) -> String {
        let is_taken = self.0.keys().any(|known| names::same(known, name));
        let mut equals = Vec::from_iter(self.0.iter_mut().filter(|(_, known)| is_same(known, &connection)));
        equals.sort_by_key(|(known, _)| !names::same(known, name));
        match equals.into_iter().next() {
            Some((name, known)) if is_taken => {
                known.password = password.map(Password).or(known.password.take());
                return name.clone();
            }
            // The user may have said where its password is.
            Some((_, known)) => connection = known.clone(),
            None => {}
        }
        let name = names::Unique::after(self.0.keys().map(String::as_str)).take(name);
        connection.password_env = connection.password_env.or(password.as_ref().map(|_| password_variable(&name)));
        connection.password = password.map(Password).or(connection.password);
        self.0.insert(name.clone(), connection);
        name
    }

    pub fn database(&mut self, url: &str, user: Option<String>, password: Option<String>) -> Converted<String> {
        let (connection, password) = database(url, user, password)?;
        let scheme = database_of(url).ok_or_else(|| options::lacking("jdbcUrl", &url.into()))?;
        let place = connection.url.split(if scheme == "sqlserver" { ';' } else { '?' }).next().unwrap_or_default();
        let last = place.rsplit(['/', '\\']).next().filter(|last| !last.contains([':', '$'])).unwrap_or_default();
        Ok(self.add(&format!("{scheme}_{last}"), connection, password))
    }

    /// Of `hadoopConfig`, and of DataX's Kerberos settings.
    pub fn hadoop(options: &Options) -> Converted<Option<Hadoop>> {
        let mut hadoop = Hadoop::default();
        for (key, value) in options.get("hadoopConfig").as_object().into_iter().flatten() {
            let text = options::text(value)
                .filter(|_| options::masked(key, value) == *value)
                .ok_or_else(|| options::lacking(key, value))?;
            match key.as_str() {
                "hadoop.user.name" => hadoop.user = Some(text),
                "principal" => hadoop.principal = Some(text),
                "principalFile" => hadoop.keytab = Some(text),
                _ if JAVAS_OWN.iter().any(|start| key.starts_with(start)) => {}
                _ => _ = hadoop.properties.insert(key.clone(), text),
            }
        }
        let (principal, keytab) = (options.text("kerberosPrincipal"), options.text("kerberosKeytabFilePath"));
        if options.flag("haveKerberos") {
            (hadoop.principal, hadoop.keytab) = (principal, keytab);
            hadoop.properties.insert("hadoop.security.authentication".to_owned(), "kerberos".to_owned());
        }
        Ok(Some(hadoop).filter(|hadoop| *hadoop != Hadoop::default()))
    }

    /// Gives the URL that paths on it start with.
    pub fn hdfs(&mut self, options: &Options) -> Converted<String> {
        let url = options.needed("defaultFS|defaultFs")?.trim_end_matches('/').to_owned();
        if let Some(hadoop) = Self::hadoop(options)? {
            self.add("hdfs", Connection { url: url.clone(), hadoop: Some(hadoop), ..Connection::default() }, None);
        }
        Ok(if url == "file:" { "file://".to_owned() } else { url })
    }

    /// `settings` are a Java client's.
    pub fn kafka(&mut self, settings: &Value) -> Converted<String> {
        let settings = Options::of(settings);
        settings.ignore("auto.commit.enable|enable.auto.commit|auto.commit.interval.ms|zookeeper.connect|acks|retries|batch.size|linger.ms|buffer.memory");
        settings.ignore("key.serializer|value.serializer|key.deserializer|value.deserializer|request.timeout.ms|session.timeout.ms|max.poll.records");
        let url = format!("kafka://{}", settings.needed("bootstrap.servers")?.replace(' ', ""));
        settings.finish().map(|()| self.add("kafka", Connection { url, ..Connection::default() }, None))
    }

    /// `settings` are those of an `hbase-site.xml`.
    pub fn hbase(&mut self, settings: &Value) -> Converted<String> {
        let parsed = settings.as_str().and_then(|text| serde_json::from_str(text).ok());
        let settings = Options::of(parsed.as_ref().unwrap_or(settings));
        settings.ignore("hbase.rootdir|hbase.cluster.distributed|hbase.master|hbase.zookeeper.property.dataDir");
        let (quorum, port) =
            (settings.needed("hbase.zookeeper.quorum")?, settings.text("hbase.zookeeper.property.clientPort"));
        let with_port = |server: &str| {
            port.iter()
                .filter(|_| !server.contains(':'))
                .fold(server.trim().to_owned(), |server, port| format!("{server}:{port}"))
        };
        let url = format!(
            "hbase://{}{}",
            Vec::from_iter(quorum.split(',').map(with_port)).join(","),
            settings.text("zookeeper.znode.parent").unwrap_or_default()
        );
        settings.finish().map(|()| self.add("hbase", Connection { url, ..Connection::default() }, None))
    }
}

//! `jdbc:hive2://host:port,…/database;option=value?setting=value#variable=value`, and `thrift://host:port,…;option=value`.

use std::collections::BTreeMap;

use samovar_model::{Problem, Result};

use crate::codes;

#[derive(Clone)]
pub struct Url {
    pub is_metastore: bool,
    pub servers: Vec<(String, u16)>,
    pub database: String,
    /// By name in lower case.
    pub options: BTreeMap<String, String>,
    /// As a session takes them.
    pub settings: Vec<(String, String)>,
}

pub fn pairs(text: &str) -> impl Iterator<Item = (String, String)> {
    text.split(';')
        .filter_map(|pair| pair.split_once('='))
        .map(|(key, value)| (key.trim().to_owned(), value.to_owned()))
}

pub fn server(text: &str, usual_port: u16) -> Option<(String, u16)> {
    let (host, port) = match text.trim().rsplit_once(':').filter(|_| !text.ends_with(']')) {
        Some((host, port)) => (host, port.parse().ok()?),
        None => (text.trim(), usual_port),
    };
    (!host.is_empty() && !host.contains(['@', ' '])).then(|| (host.to_owned(), port))
}

pub fn is_hive(text: &str) -> bool {
    ["hive2://", "thrift://"].iter().any(|scheme| text.trim().trim_start_matches("jdbc:").starts_with(scheme))
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        let (scheme, rest) =
            text.split_once("://").filter(|_| is_hive(text)).ok_or_else(|| Problem::new(codes::NOT_HIVE))?;
        let (is_metastore, rest) = (scheme.ends_with("thrift"), rest.trim().replace("thrift://", ""));
        let cut = |text, mark| str::split_once(text, mark).unwrap_or((text, ""));
        let (rest, variables) = cut(&rest, '#');
        let (rest, settings) = cut(rest, '?');
        let (rest, options) = cut(rest, ';');
        let (servers, database) = cut(rest, '/');
        let mut options: BTreeMap<_, _> = pairs(options).map(|(key, value)| (key.to_lowercase(), value)).collect();
        let mut session = Vec::new();
        for (key, value) in pairs(settings) {
            match key.as_str() {
                // Where drivers before Hive 0.14 had them.
                "hive.server2.transport.mode" => drop(options.insert("transportmode".into(), value)),
                "hive.server2.thrift.http.path" => drop(options.insert("httppath".into(), value)),
                "user" | "password" => drop(options.insert(key, value)),
                _ => session.push((format!("set:hiveconf:{key}"), value)),
            }
        }
        session.extend(pairs(variables).map(|(key, value)| (format!("set:hivevar:{key}"), value)));
        session.extend(options.remove_entry("hive.server2.proxy.user"));
        let usual_port = match options.get("servicediscoverymode") {
            _ if is_metastore => 9083,
            Some(_) => 2181,
            None => 10000,
        };
        let servers = servers.split(',').map(|text| server(text, usual_port)).collect::<Option<_>>();
        let servers = servers.ok_or_else(|| Problem::new(codes::NOT_HIVE))?;
        Ok(Self { is_metastore, servers, database: database.to_lowercase(), options, settings: session })
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(String::as_str)
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.option(name).is_some_and(|given| given.eq_ignore_ascii_case(value))
    }
}

/// With no option.
impl std::fmt::Display for Url {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let servers: Vec<_> =
            self.servers.iter().map(|(host, port)| format!("{}:{port}", host.to_lowercase())).collect();
        write!(formatter, "{}://{}", if self.is_metastore { "thrift" } else { "hive2" }, servers.join(","))
    }
}

//! A connection as Kettle, Hop or a JNDI file describes it, and the URL for that.

use indexmap::IndexMap;
use serde_json::Value;

use crate::kettle::values::varying;
use crate::kettle::xml::Xml;
use crate::options::{self, Converted};

/// Kettle hides a password by an exclusive or with this number.
const SEED: [u8; 17] =
    [0x02, 0xbe, 0x98, 0xaf, 0xc8, 0x6a, 0xa7, 0xf2, 0xe4, 0xcb, 0x79, 0xce, 0x10, 0xbe, 0xf2, 0xcf, 0xba];

/// Options of Java's drivers that only tune them.
const TUNING: [&str; 4] = ["defaultfetchsize", "usecursorfetch", "rewritebatchedstatements", "useserverprepstmts"];

/// Its texts may hold variables.
#[derive(Clone, Default)]
pub struct Description {
    pub name: String,
    /// In lower case, as is `access`.
    pub kind: String,
    pub access: String,
    host: String,
    port: String,
    pub database: String,
    /// If it is set, it takes the place of the parts.
    pub url: String,
    pub user: String,
    pub password: String,
    attributes: IndexMap<String, String>,
}

/// None if it is not one of Kettle's, such as one under a key of the user's own.
pub fn revealed(password: &str) -> Option<String> {
    let Some(hidden) = password.strip_prefix("Encrypted") else {
        return (!["AES ", "AES2 "].iter().any(|start| password.starts_with(start))).then(|| password.to_owned());
    };
    let digits = hidden.trim().chars().rev().map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>()?;
    let mut bytes =
        Vec::from_iter(digits.chunks(2).map(|pair| pair.iter().rev().fold(0, |byte, digit| byte * 16 + *digit as u8)));
    bytes.resize(if bytes.is_empty() { 0 } else { bytes.len().max(SEED.len()) }, 0);
    bytes.iter_mut().zip(SEED.iter().rev()).for_each(|(byte, seed)| *byte ^= seed);
    String::from_utf8(bytes.into_iter().rev().skip_while(|byte| *byte == 0).collect()).ok()
}

impl Description {
    /// The `connection` elements below `root`.
    pub fn all(root: Xml) -> Vec<Self> {
        let one = |xml: Xml| {
            let [host, port, database, user] =
                ["server", "port", "database", "username"].map(|path| varying(xml.text(path).trim()));
            let attribute = |xml: Xml| (xml.text("code").to_owned(), varying(xml.text("attribute")));
            let attributes = IndexMap::from_iter(xml.all("attributes/attribute").into_iter().map(attribute));
            let (name, kind, access) = (xml.text("name").to_owned(), xml.word("type"), xml.word("access"));
            let url = attributes.get("CUSTOM_URL").filter(|_| kind == "generic").cloned().unwrap_or_default();
            Self {
                name,
                kind,
                access,
                host,
                port,
                database,
                url,
                user,
                password: varying(xml.text("password")),
                attributes,
            }
        };
        root.all("connection").into_iter().map(one).collect()
    }

    /// From a file of Hop's `metadata/rdbms`.
    pub fn of_hop(file: &Value) -> Option<Self> {
        let (kind, all) = file["rdbms"].as_object()?.iter().next()?;
        let text = |value: &Value| varying(&options::text(value).unwrap_or_default());
        let [host, port, database, url, user, password] =
            ["hostname", "port", "databaseName", "manualUrl", "username", "password"].map(|key| text(&all[key]));
        let attributes = all["attributes"].as_object().into_iter().flatten();
        let mut attributes = IndexMap::from_iter(attributes.map(|(code, value)| (code.clone(), text(value))));
        attributes.insert(format!("EXTRA_OPTION_{kind}.instance"), text(&all["instanceName"]));
        let access = if all["sshTunnelEnabled"] == true { "ssh" } else { "" }.to_owned();
        let (name, kind) = (text(&file["name"]), kind.to_lowercase());
        Some(Self { name, kind, access, host, port, database, url, user, password, attributes })
    }

    /// From `jdbc.properties`, for the source that it names.
    pub fn through_jndi(self, sources: &IndexMap<String, String>) -> Option<Self> {
        let [url, user, password] =
            ["url", "user", "password"].map(|key| sources.get(&format!("{}/{key}", self.database)).cloned());
        let (user, password) = (user.unwrap_or_default(), password.unwrap_or_default());
        Some(Self { access: String::new(), url: url?, user, password, ..self })
    }

    pub fn attribute(&self, code: &str) -> &str {
        self.attributes.get(code).map_or("", |value| value.trim())
    }

    fn options(&self) -> Converted<Vec<(String, String)>> {
        let own = format!("EXTRA_OPTION_{}.", self.kind.to_uppercase());
        let given = self.attributes.iter().filter(|(_, value)| !value.trim().is_empty());
        let mut options = Vec::from_iter(
            given
                .filter_map(|(code, value)| Some((code.strip_prefix(&own)?.to_owned(), value.clone())))
                .filter(|(key, _)| !TUNING.contains(&key.to_lowercase().as_str())),
        );
        if self.attribute("MSSQLUseIntegratedSecurity") == "true" {
            options.push(("integratedSecurity".to_owned(), "true".to_owned()));
        }
        for statement in self.attribute("SQL_CONNECT").split(';') {
            let lower = statement.to_lowercase().replace(['=', ','], " ");
            match *Vec::from_iter(lower.split_whitespace()) {
                // Every session here speaks UTF-8.
                [] | ["set", "names", _] => {}
                ["set", "search_path", "to", ref schemas @ ..] | ["set", "search_path", ref schemas @ ..]
                    if !lower.contains(['"', '\'']) =>
                {
                    options.push(("currentSchema".to_owned(), schemas.join(",")))
                }
                _ => return Err(options::lacking("SQL_CONNECT", &statement.trim().into())),
            }
        }
        Ok(options)
    }

    /// In its JDBC form, or as `odbc:`, without the user.
    pub fn address(&self) -> Converted<String> {
        let Self { kind, host, port, database, .. } = self;
        if self.attribute("IS_CLUSTERED") == "Y" {
            return Err(options::lacking("IS_CLUSTERED", &"Y".into()));
        }
        let server = if ["", "-1"].contains(&port.as_str()) { host.clone() } else { format!("{host}:{port}") };
        let url = match (self.access.as_str(), kind.as_str()) {
            ("odbc", _) => return Ok(format!("odbc:DSN={database}")),
            (access, _) if !["", "native"].contains(&access) => return Err(options::lacking("access", &access.into())),
            _ if !self.url.is_empty() => self.url.trim().replacen("jdbc:jtds:", "jdbc:", 1),
            (_, "mysql" | "mariadb" | "postgresql" | "vertica") => format!("jdbc:{kind}://{server}/{database}"),
            (_, "infobright" | "infinidb") => format!("jdbc:mysql://{server}/{database}"),
            (_, "greenplum") => format!("jdbc:postgresql://{server}/{database}"),
            (_, "vertica5") => format!("jdbc:vertica://{server}/{database}"),
            (_, "dm" | "dameng") => format!("jdbc:dm://{server}"),
            (_, "sqlite") => return Ok(format!("jdbc:sqlite:{database}")),
            (_, "mssql" | "mssqlnative") => format!("jdbc:sqlserver://{server};databaseName={database}"),
            (_, "oracle") if database.starts_with(['/', ':', '(']) => format!("jdbc:oracle:thin:@{server}{database}"),
            (_, "oracle") => format!("jdbc:oracle:thin:@{server}:{database}"),
            _ => return Err(options::lacking("type", &kind.to_uppercase().into())),
        };
        // Oracle's address takes no options.
        let options = self.options()?.into_iter().filter(|_| !url.starts_with("jdbc:oracle"));
        Ok(options.fold(url.clone(), |url, (key, value)| match url.contains('?') {
            _ if url.starts_with("jdbc:sqlserver") => format!("{url};{key}={value}"),
            true => format!("{url}&{key}={value}"),
            false => format!("{url}?{key}={value}"),
        }))
    }
}

//! The databases that a file names.

use std::collections::BTreeMap;

use samovar_model::Problem;

use crate::codes;
use crate::connections::Connections;
use crate::kettle::values::varying;
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// Kettle hides a password by an exclusive or with this number.
const SEED: [u8; 17] =
    [0x02, 0xbe, 0x98, 0xaf, 0xc8, 0x6a, 0xa7, 0xf2, 0xe4, 0xcb, 0x79, 0xce, 0x10, 0xbe, 0xf2, 0xcf, 0xba];

pub struct Servers<'a> {
    pub root: Xml<'a>,
    pub given: &'a BTreeMap<String, String>,
    pub connections: Connections<'a>,
}

fn revealed(password: &str) -> Option<String> {
    let Some(hidden) = password.strip_prefix("Encrypted") else { return Some(password.to_owned()) };
    let digits = hidden.trim().chars().rev().map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>()?;
    let mut bytes =
        Vec::from_iter(digits.chunks(2).map(|pair| pair.iter().rev().fold(0, |byte, digit| byte * 16 + *digit as u8)));
    bytes.resize(if bytes.is_empty() { 0 } else { bytes.len().max(SEED.len()) }, 0);
    bytes.iter_mut().zip(SEED.iter().rev()).for_each(|(byte, seed)| *byte ^= seed);
    String::from_utf8(bytes.into_iter().rev().skip_while(|byte| *byte == 0).collect()).ok()
}

impl Servers<'_> {
    /// If `text` is a parameter that is given or has a default, that value.
    fn value_of<'t>(&'t self, text: &'t str) -> &'t str {
        let Some(name) = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) else { return text };
        let declared = self.root.all("info/parameters/parameter").into_iter().find(|xml| xml.text("name") == name);
        let default = declared.map(|xml| xml.text("default_value")).filter(|value| !value.is_empty());
        self.given.get(name).map(String::as_str).or(default).unwrap_or(text)
    }

    /// The project's name for it. One that the file does not describe, as in Hop, must be the project's already.
    pub fn connection(&mut self, name: &str) -> Converted<String> {
        let own = self
            .root
            .all("connection")
            .into_iter()
            .find(|xml| xml.text("name") == name && ["", "native"].contains(&xml.word("access").as_str()));
        let Some(xml) = own else {
            let known = self.connections.0.keys().find(|known| samovar_model::names::same(known, name));
            return known.cloned().ok_or_else(|| Problem::new(codes::CONNECTION_NOT_DESCRIBED).arg("name", name));
        };
        let [host, port, database, user] =
            ["server", "port", "database", "username"].map(|path| varying(xml.text(path).trim()));
        let address = if ["", "-1"].contains(&port.as_str()) { host } else { format!("{host}:{port}") };
        let kind = xml.word("type");
        let mut url = match kind.as_str() {
            "mysql" | "mariadb" | "postgresql" => format!("jdbc:{kind}://{address}/{database}"),
            "greenplum" => format!("jdbc:postgresql://{address}/{database}"),
            "sqlite" => format!("jdbc:sqlite:{database}"),
            "mssql" | "mssqlnative" => format!("jdbc:sqlserver://{address};databaseName={database}"),
            "oracle" if database.starts_with(['/', ':']) => format!("jdbc:oracle:thin:@{address}{database}"),
            "oracle" => format!("jdbc:oracle:thin:@{address}:{database}"),
            _ => return Err(xml.lacking("type")),
        };
        for attribute in xml
            .all("attributes/attribute")
            .into_iter()
            .filter(|attribute| !["", "n"].contains(&attribute.word("attribute").as_str()))
        {
            let (code, value) = (attribute.text("code"), attribute.text("attribute"));
            match code.strip_prefix(&format!("EXTRA_OPTION_{}.", kind.to_uppercase())) {
                Some("defaultFetchSize" | "useCursorFetch") => {}
                Some(option) if kind.starts_with("mssql") => url += &format!(";{option}={}", varying(value)),
                Some(option) => {
                    url += &format!("{}{option}={}", if url.contains('?') { '&' } else { '?' }, varying(value))
                }
                None if ["SQL_CONNECT", "IS_CLUSTERED", "PREFERRED_SCHEMA_NAME"].contains(&code) => {
                    return Err(crate::options::lacking(code, &value.into()));
                }
                None => {}
            }
        }
        let password = revealed(self.value_of(xml.text("password"))).ok_or_else(|| xml.lacking("password"))?;
        self.connections.database(
            &url,
            Some(user).filter(|user| !user.is_empty()),
            Some(password).filter(|password| !password.is_empty()),
        )
    }
}

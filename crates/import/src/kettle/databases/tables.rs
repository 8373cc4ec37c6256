//! How the steps name their database, their table and its rows.

use samovar_model::names;
use samovar_model::template::{self, Quoting, escaped};
use serde_json::{Value, json};

use crate::connections::database_of;
use crate::formulas::{literal, raw};
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

pub struct Database {
    /// The project's name for it.
    pub connection: String,
    /// That of its URL. Empty if the project lacks it yet.
    pub scheme: &'static str,
}

impl Database {
    pub fn of(flow: &mut Flow) -> Converted<Self> {
        let connection = flow.servers.connection(flow.xml.needed("connection")?)?;
        let known = flow.servers.connections.0.iter().find(|(name, _)| names::same(name, &connection));
        Ok(Self { scheme: known.and_then(|(_, known)| database_of(&known.url)).unwrap_or_default(), connection })
    }

    pub fn is_mysql(&self) -> bool {
        ["mysql", "mariadb"].contains(&self.scheme)
    }

    /// Where each `?` stands that is outside quotes and comments.
    pub fn marks(&self, sql: &str) -> Vec<usize> {
        template::question_marks(sql, Quoting::Sql { backslash: self.is_mysql() })
    }

    /// Without those that are only comments.
    pub fn statements<'s>(&self, sql: &'s str) -> Vec<&'s str> {
        let ends = self.marks(&sql.replace('?', " ").replace(';', "?"));
        let starts = std::iter::once(0).chain(ends.iter().map(|end| end + 1));
        let parts = starts.zip(ends.iter().copied().chain([sql.len()])).map(|(start, end)| sql[start..end].trim());
        parts.filter(|part| part.starts_with("${") || !template::words(part).is_empty()).collect()
    }
}

/// The step's SQL, in which the setting `flag` has variables filled in.
pub fn sql(xml: Xml, flag: &str) -> Converted<String> {
    let sql = xml.needed("sql")?.trim();
    Ok(if xml.flag(flag) { raw(&varying(sql)) } else { escaped(sql) })
}

pub fn unquoted(name: &str) -> String {
    name.trim().replace(['"', '`', '[', ']'], "")
}

pub fn column(xml: Xml, path: &str) -> Converted<String> {
    Ok(escaped(&unquoted(xml.needed(path)?)))
}

/// The step's schema or else its connection's, with a dot; or nothing.
pub fn schema(flow: &Flow) -> String {
    let own = varying(flow.xml.text("schema|lookup/schema|schemaname").trim());
    let name =
        if own.is_empty() { flow.servers.attribute(flow.xml.text("connection"), "PREFERRED_SCHEMA_NAME") } else { own };
    if name.is_empty() { name } else { unquoted(&name) + "." }
}

pub fn table(flow: &Flow) -> Converted<String> {
    let (schema, name) = (schema(flow), unquoted(&varying(flow.xml.needed("table|lookup/table|tablename")?)));
    let has_schema = name.contains('.') && !name.contains("${") && flow.xml.text("schema|lookup/schema").is_empty();
    Ok(if has_schema { name } else { schema + &name })
}

/// The formula of the table that the field at `path` names.
pub fn in_field(flow: &Flow, path: &str) -> Converted<String> {
    let (schema, name) = (schema(flow), flow.field(flow.xml, path)?.quoted());
    Ok(if schema.is_empty() { name } else { format!("concat({}, {name})", literal(&schema)) })
}

/// A comparison of a column.
pub struct Test {
    pub column: String,
    pub is: &'static str,
    pub field: Option<Field>,
}

impl Test {
    /// Those of `lookup/key`.
    pub fn all(flow: &Flow) -> Converted<Vec<Self>> {
        flow.xml.needed("lookup/key/field")?;
        let mut tests = Vec::new();
        for xml in flow.xml.all("lookup/key") {
            xml.ignore("name|name2");
            let parts: &[_] = match xml.word("condition").as_str() {
                "" | "=" => &[("equal", "name")],
                "= ~null" => &[("same", "name")],
                "<>" => &[("unequal", "name")],
                "<" => &[("less", "name")],
                "<=" => &[("at-most", "name")],
                ">" => &[("greater", "name")],
                ">=" => &[("at-least", "name")],
                "like" => &[("like", "name")],
                "between" => &[("at-least", "name"), ("at-most", "name2")],
                "is null" => &[("unset", "")],
                "is not null" => &[("set", "")],
                _ => return Err(xml.lacking("condition")),
            };
            for (is, path) in parts {
                let field = (!path.is_empty()).then(|| flow.field(xml, path)).transpose()?;
                tests.push(Self { column: column(xml, "field")?, is, field });
            }
        }
        Ok(tests)
    }

    /// As an item of `conditions`, with the formula that `value` gives for its field.
    pub fn condition(&self, value: fn(&Field) -> String) -> Value {
        let mut condition = json!({ "column": self.column, "is": self.is });
        self.field.iter().for_each(|field| condition["value"] = value(field).into());
        condition
    }
}

/// Whether a hop leaves the step, besides its error hop.
pub fn has_followers(flow: &Flow) -> bool {
    let (name, errors) = (flow.xml.text("name"), flow.error_hop.map(|hop| hop.target));
    let follows = |hop: &Xml| hop.text("from") == name && hop.word("enabled") != "n" && Some(hop.text("to")) != errors;
    flow.servers.root.all("order/hop").iter().any(follows)
}

/// Whether only the rows that the database takes may go on, which an output step cannot tell.
pub fn sorts_out(flow: &Flow) -> bool {
    flow.error_hop.is_some() && has_followers(flow)
}

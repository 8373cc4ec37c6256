//! The steps that run the user's own statements.

use samovar_model::Problem;
use samovar_model::template::{self, escaped};
use serde_json::{Value, json};

use super::codes;
use super::tables::{self, Database};
use crate::codes::ERROR_HOP_LACKING;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind};
use crate::options::Converted;

/// A table that `sql` changes, and that another step reads through the same connection.
fn changed_under_reader(flow: &Flow, sql: &str) -> Option<String> {
    let plain = tables::unquoted(&sql.to_lowercase());
    let words = plain.split(|sign: char| sign.is_whitespace() || "(),;".contains(sign));
    let words =
        Vec::from_iter(words.filter(|word| !["", "if", "not", "exists", "only", "table", "from"].contains(word)));
    let is_change = |word: &str| ["into", "update", "delete", "truncate", "create", "alter", "drop"].contains(&word);
    let changed = words.windows(2).filter(|pair| is_change(pair[0])).filter_map(|pair| pair[1].rsplit('.').next());
    let changed = Vec::from_iter(changed);
    let readers = flow.servers.root.all("step|transform").into_iter().filter(|step| {
        ["tableinput", "dblookup", "dbjoin"].contains(&step.word("type").as_str())
            && step.text("connection") == flow.xml.text("connection")
    });
    let mut read = readers.flat_map(|step| template::words(&tables::unquoted(&step.word("sql|lookup/table"))));
    read.find(|(_, word)| changed.contains(&word.as_str())).map(|(_, word)| word)
}

/// Kettle pastes each value over a `?`. Where that is a whole value, it can be bound instead.
fn unpasted(sql: &str, arguments: &[Field], quotes_text: bool, database: &Database) -> Converted<String> {
    let bound = sql.replace("'?'", "?");
    let (places, marks) = (sql.match_indices('?').map(|(at, _)| at), database.marks(&bound));
    for ((at, (bare, _)), field) in places.zip(bound.match_indices('?')).zip(arguments) {
        let is_quoted = sql[..at].ends_with('\'') && sql[at + 1..].starts_with('\'');
        let is_joined = |sign: char| sign.is_alphanumeric() || "_.".contains(sign);
        let is_whole =
            marks.contains(&bare) && !bound[..bare].ends_with(is_joined) && !bound[bare + 1..].starts_with(is_joined);
        if !is_whole || (field.kind == Kind::Text && !is_quoted && !quotes_text) {
            return Err(Problem::new(codes::VALUE_IN_SQL_TEXT).arg("name", &field.name));
        }
    }
    Ok(bound)
}

pub fn script(flow: &mut Flow) -> Converted<()> {
    let (xml, database) = (flow.xml, Database::of(flow)?);
    xml.ignore("arguments|set_params|quoteString|single_statement");
    let mut sql = tables::sql(xml, "replace_variables")?;
    if !xml.flag("execute_each_row") {
        if let Some(table) = changed_under_reader(flow, &sql) {
            return Err(Problem::new(codes::SCRIPT_NOT_SEEN).arg("table", table));
        } else if flow.error_hop.is_some() {
            return Err(Problem::new(ERROR_HOP_LACKING));
        }
        // Kettle runs it before any step starts, reads no hop, and gives one row without fields.
        flow.inputs.clear();
        flow.start(json!({ "type": "execute-sql", "connection": database.connection, "sql": sql }), Some(Vec::new()))?;
        if tables::has_followers(flow) {
            flow.start_seeded(1.into())?;
        }
        return Ok(());
    }
    flow.merge()?;
    let arguments = flow.fields("arguments/argument/name");
    if !xml.flag("set_params") {
        sql = unpasted(&sql, &arguments, xml.flag("quoteString"), &database)?;
    }
    let marks = database.marks(&sql).len();
    if marks > arguments.len() {
        return Err(Problem::new(codes::OTHER_PARAMETER_COUNT).arg("marks", marks).arg("count", arguments.len()));
    }
    let (mut values, parts) = (arguments.iter().map(Field::value), database.statements(&sql));
    let parts = if xml.flag("single_statement") && parts.len() > 1 { vec![sql.as_str()] } else { parts };
    let mut statements = parts
        .into_iter()
        .map(|sql| json!({ "sql": sql, "arguments": Vec::from_iter(values.by_ref().take(database.marks(sql).len())) }));
    let mut settings = statements.next().ok_or_else(|| xml.lacking("sql"))?;
    settings["then"] = statements.collect();
    for_each(flow, settings)
}

fn for_each(flow: &mut Flow, mut settings: Value) -> Converted<()> {
    if tables::sorts_out(flow) {
        return Err(Problem::new(ERROR_HOP_LACKING));
    }
    (settings["type"], settings["connection"]) = ("execute-sql".into(), Database::of(flow)?.connection.into());
    flow.end(flow.rows.clone(), settings);
    Ok(())
}

pub fn of_rows(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("commit|sendOneStatement");
    for_each(flow, json!({ "sql-field": escaped(flow.xml.needed("sql_field")?) }))
}

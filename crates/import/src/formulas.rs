//! Names and values as parts of formulas and queries.

pub fn field(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

/// In SQL a parameter is plain text, as it is in the other tools.
pub fn raw(sql: &str) -> String {
    let mut parts = sql.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |sql, part| sql + "${" + &part.replacen('}', ":raw}", 1))
}

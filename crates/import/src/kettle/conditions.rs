//! Kettle's conditions, which are never NULL: a NULL equals a NULL, and is less than any value.

use samovar_step::formula::patterns;

use super::flow::Rows;
use super::values::{Field, Kind, literal};
use super::xml::Xml;
use crate::options::{self, Converted};

fn comparison(xml: Xml, rows: &Rows) -> Converted<String> {
    let (function, constant) = (xml.word("function"), xml.all("value").pop());
    xml.ignore("leftvalue|rightvalue|value");
    if function == "true" || xml.text("leftvalue").is_empty() {
        return Ok("true".to_owned());
    }
    let field = rows.field(xml.text("leftvalue"));
    let (left, written) =
        (field.compared(), constant.filter(|value| !value.flag("isnull")).map_or("", |value| value.text("text")));
    if function.ends_with("null") {
        return Ok(format!("{left} {function}"));
    }
    let (other, right) = match (xml.text("rightvalue"), constant) {
        ("", Some(value)) => {
            let other = Field::declared("", value)?;
            let right = other.constant(written)?;
            (other, right)
        }
        ("", None) => return Err(xml.lacking("value")),
        (name, _) => (rows.field(name), rows.field(name).value()),
    };
    let is_alike = field.kind.name() == other.kind.name() || (field.kind.is_numeric() && other.kind.is_numeric());
    // The right side takes the type of the left.
    let compared = || {
        let right = match (field.kind, other.kind) {
            (Kind::Unknown, _) if written.is_empty() && xml.text("rightvalue").is_empty() => "null".to_owned(),
            (Kind::Unknown, Kind::Text) => right.clone(),
            (Kind::Unknown, _) => format!("if_text({}, {}, {right})", field.quoted(), other.text_of(&right)?),
            (Kind::Text, Kind::Unknown) => other.text_of(&right)?,
            (_, Kind::Unknown) => right.clone(),
            _ if is_alike => right.clone(),
            _ => other.converted(&right, field.kind)?,
        };
        Converted::Ok(field.folded(&right))
    };
    let is_constant = xml.text("rightvalue").is_empty();
    let sought = || if is_constant { Field::new("", Kind::Text).constant(written) } else { other.bare_text() };
    let searched = |name: &str, sought: String| {
        Converted::Ok(format!("coalesce({name}({}, {sought}), false)", field.bare_text()?))
    };
    let matched = |pattern: &str| match patterns::compile(pattern) {
        Ok(_) => searched("regexp_like", literal(&format!("^(?:{pattern})$"))),
        Err(_) => Err(options::lacking("text", &written.into())),
    };
    Ok(match function.as_str() {
        "=" => format!("({left} is not distinct from {})", compared()?),
        "<>" => format!("({left} is distinct from {})", compared()?),
        "<" | "<=" => format!("coalesce({left} {function} {}, false)", compared()?),
        ">" => format!("coalesce({left} > {}, {left} is not null)", compared()?),
        ">=" => format!("coalesce({left} >= {0}, {0} is null)", compared()?),
        "contains" => searched("contains", sought()?)?,
        "starts with" => searched("startswith", sought()?)?,
        "ends with" => searched("endswith", sought()?)?,
        "regexp" if is_constant => matched(written)?,
        "regexp" => searched("regexp_like", format!("concat('^(?:', {}, ')$')", sought()?))?,
        "like" if is_constant => matched(&written.replace('%', ".*").replace('?', "."))?,
        "like" => searched(
            "regexp_like",
            format!("concat('^(?:', replace(replace({}, '%', '.*'), '?', '.'), ')$')", sought()?),
        )?,
        "in list" if is_constant => {
            // A backslash keeps a semicolon in its item.
            let items = written.replace("\\;", "\0");
            let items = items.split(';').map(|item| literal(&item.replace('\0', ";").replace('\\', "")));
            format!("coalesce({} in ({}), false)", field.bare_text()?, Vec::from_iter(items).join(", "))
        }
        "in list" => format!("coalesce(array_contains(split({}, ';'), {}), false)", sought()?, field.bare_text()?),
        _ => return Err(xml.lacking("function")),
    })
}

/// Its parts are joined from left to right, with no precedence.
pub fn formula(xml: Xml, rows: &Rows) -> Converted<String> {
    xml.ignore("operator");
    let parts = xml.all("conditions/condition");
    let mut whole = parts.first().map_or_else(|| comparison(xml, rows), |first| formula(*first, rows))?;
    for part in parts.iter().skip(1) {
        let (next, operator) = (formula(*part, rows)?, part.word("operator"));
        whole = match operator.as_str() {
            "and" | "or" | "and not" | "or not" => format!("(({whole}) {operator} ({next}))"),
            "xor" => format!("(({whole}) <> ({next}))"),
            _ => return Err(part.lacking("operator")),
        };
    }
    xml.ignore("leftvalue|rightvalue|function|value");
    Ok(if xml.flag("negated") { format!("(not ({whole}))") } else { whole })
}

//! Kettle's conditions, which are never NULL: a NULL equals a NULL, and is less than any value.

use super::flow::Rows;
use super::values::{Field, Kind, literal};
use super::xml::Xml;
use crate::options::Converted;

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
    let is_alike = field.kind == Kind::Unknown
        || other.kind == Kind::Unknown
        || field.kind.name() == other.kind.name()
        || (field.kind.is_numeric() && other.kind.is_numeric());
    let compared = || {
        if is_alike { Ok(right.clone()) } else { other.converted(&right, field.kind) }.map(|right| field.folded(&right))
    };
    let searched = |name: &str| {
        Converted::Ok(format!("coalesce({name}({}, {}), false)", field.as_text()?, other.text_of(&right)?))
    };
    let is_constant = xml.text("rightvalue").is_empty() && !written.is_empty();
    Ok(match function.as_str() {
        "=" => format!("({left} is not distinct from {})", compared()?),
        "<>" => format!("({left} is distinct from {})", compared()?),
        "<" | "<=" => format!("coalesce({left} {function} {}, false)", compared()?),
        ">" => format!("coalesce({left} > {}, {left} is not null)", compared()?),
        ">=" => format!("coalesce({left} >= {0}, {0} is null)", compared()?),
        "contains" => searched("contains")?,
        "starts with" => searched("startswith")?,
        "ends with" => searched("endswith")?,
        "regexp" if is_constant => {
            format!("coalesce(regexp_like({}, {}), false)", field.as_text()?, literal(&format!("^(?:{written})$")))
        }
        "in list" if is_constant && !written.contains('\\') => {
            let text = if field.kind == Kind::Integer { format!("string({left})") } else { field.as_text()? };
            format!("coalesce({text} in ({}), false)", Vec::from_iter(written.split(';').map(literal)).join(", "))
        }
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

//! The calculator. Its arithmetic has the type of its first field, to which the others are converted.

use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// Each with its result's type and its formula, of the field `{a}`.
const OF_DATES: [(&str, Kind, &str); 11] = [
    ("year_of_date", Kind::Integer, "bigint(year({a}))"),
    ("quarter_of_date", Kind::Integer, "bigint(quarter({a}))"),
    ("month_of_date", Kind::Integer, "bigint(month({a}))"),
    ("day_of_year", Kind::Integer, "bigint(dayofyear({a}))"),
    ("day_of_month", Kind::Integer, "bigint(day({a}))"),
    ("day_of_week", Kind::Integer, "bigint(dayofweek({a}))"),
    ("week_of_year_iso8601", Kind::Integer, "bigint(weekofyear({a}))"),
    ("hour_of_day", Kind::Integer, "bigint(hour({a}))"),
    ("minute_of_hour", Kind::Integer, "bigint(minute({a}))"),
    ("second_of_minute", Kind::Integer, "bigint(second({a}))"),
    ("remove_time_from_date", Kind::Date, "date_trunc('day', {a})"),
];

const OF_TEXTS: [(&str, Kind, &str); 8] = [
    ("upper_case", Kind::Text, "upper({a})"),
    ("lower_case", Kind::Text, "lower({a})"),
    ("remove_cr", Kind::Text, "replace({a}, '\\r')"),
    ("remove_lf", Kind::Text, "replace({a}, '\\n')"),
    ("remove_crlf", Kind::Text, "translate({a}, '\\r\\n', '')"),
    ("remove_tab", Kind::Text, "replace({a}, '\\t')"),
    ("get_only_digits", Kind::Text, "regexp_replace({a}, '\\\\D', '')"),
    ("remove_digits", Kind::Text, "regexp_replace({a}, '\\\\d', '')"),
];

/// With the type that Kettle computes it in.
fn formula(flow: &Flow, xml: Xml, function: &str) -> Converted<(Kind, String)> {
    let first = flow.field(xml, "field_a")?;
    let (kind, a) = (first.kind, first.value());
    let other = |path| flow.field(xml, path).and_then(|other| other.converted(&other.value(), kind));
    let of = |table: &[(&str, Kind, &str)]| {
        table.iter().find(|(name, ..)| *name == function).map(|(_, kind, formula)| (*kind, formula.replace("{a}", &a)))
    };
    if let Some(found) = of(&OF_DATES).filter(|_| kind.is_time()).or(of(&OF_TEXTS).filter(|_| kind == Kind::Text)) {
        return Ok(found);
    }
    let over = if kind == Kind::Integer { "div" } else { "/" };
    let formula = match (function, kind) {
        ("copy_field", _) => first.quoted(),
        (_, Kind::Unknown) => return Err(first.unfit()),
        ("nvl", _) => format!("coalesce({a}, {})", other("field_b")?),
        ("add" | "add3", Kind::Text) => {
            let text = |path: &&str| flow.field(xml, path).and_then(|field| field.text_of(&field.quoted()));
            let paths = &["field_a", "field_b", "field_c"][..if function == "add" { 2 } else { 3 }];
            format!("concat({})", paths.iter().map(text).collect::<Converted<Vec<_>>>()?.join(", "))
        }
        ("add_days", Kind::Date) => {
            let days = flow.field(xml, "field_b")?;
            let moved =
                format!("date_format(date_add({a}, {}), 'yyyy-MM-dd')", days.converted(&days.value(), Kind::Integer)?);
            format!("to_timestamp(concat({moved}, date_format({a}, ' HH:mm:ss.SSS')))")
        }
        // Java's decimals have any number of places.
        (_, kind) if !matches!(kind, Kind::Integer | Kind::Number) => return Err(xml.lacking("calc_type")),
        ("add", _) => format!("({a} + {})", other("field_b")?),
        ("add3", _) => format!("({a} + {} + {})", other("field_b")?, other("field_c")?),
        ("subtract", _) => format!("({a} - {})", other("field_b")?),
        ("multiply", _) => format!("({a} * {})", other("field_b")?),
        ("divide", _) => format!("({a} {over} {})", other("field_b")?),
        ("percent_1", _) => format!("(100 * {a} {over} {})", other("field_b")?),
        ("combination_1", _) => format!("({a} + {} * {})", other("field_b")?, other("field_c")?),
        ("square", _) => format!("({a} * {a})"),
        ("square_root", Kind::Number) => format!("sqrt({a})"),
        ("abs", _) => format!("abs({a})"),
        ("ceil" | "floor", _) => format!("cast({function}({a}) as {})", kind.name()),
        _ => return Err(xml.lacking("calc_type")),
    };
    Ok((kind, formula))
}

pub fn convert(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("failIfNoFile");
    let mut removed = Vec::new();
    for xml in flow.xml.all("calculation") {
        xml.ignore("field_b|field_c");
        let (wanted, function) =
            (Field::declared(&flow.rows.free(xml.needed("field_name")?), xml)?, xml.word("calc_type"));
        let (kind, value) = match function.as_str() {
            "constant" => (wanted.kind.or(Kind::Text), wanted.constant(xml.text("field_a"))?),
            _ => formula(flow, xml, &function)?,
        };
        let value = Field { kind, ..wanted.clone() }.converted(&value, wanted.kind)?;
        removed.extend(xml.flag("remove").then(|| wanted.name.clone()));
        flow.set(Field { kind: wanted.kind.or(kind), ..wanted }, value);
    }
    flow.drop(&removed);
    Ok(())
}

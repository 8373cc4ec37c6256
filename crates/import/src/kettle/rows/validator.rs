//! The data validator, each of whose tests becomes a rule.

use samovar_model::template::escaped;
use serde_json::{Value, json};

use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind, quoted, template, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

const ADDED: [&str; 4] = ["broken_count", "broken_message", "broken_field", "broken_code"];

/// Whether `value` is of that kind, as far as Samovar's types tell Kettle's apart.
fn is_of(kind: Kind, value: &str) -> String {
    match kind {
        Kind::Unknown | Kind::Text | Kind::Binary => format!("if_text({value}, true, false)"),
        Kind::Integer => format!("if_integer({value}, true, false)"),
        Kind::Number | Kind::BigNumber => format!("if_integer({value}, false, if_number({value}, true, false))"),
        Kind::Date | Kind::Timestamp => format!("if_time({value}, true, false)"),
        Kind::Boolean => format!("if_boolean({value}, true, false)"),
    }
}

/// What must hold for `field`, each with the number of Kettle's own code, in the order in which Kettle tests.
fn tests(xml: Xml, field: &Field, is_listed: Option<&String>) -> Converted<Vec<(u8, String)>> {
    let (value, is_json, mut all) = (field.value(), xml.word("data_type") == "json", Vec::new());
    let kind = if is_json { Kind::Text } else { Kind::of(xml, "data_type")? };
    let [mask, point, group] =
        ["conversion_mask", "decimal_symbol", "grouping_symbol"].map(|tag| xml.text(tag).to_owned());
    let form = Field { mask, point, group, ..Field::new("", kind.or(field.kind)) };
    let given = |tag: &str| Some(xml.text(tag)).filter(|text| !text.is_empty());
    let constant =
        |text: &str| if varying(text).contains("${") { form.parsed(&template(text)) } else { form.constant(text) };
    all.extend((!xml.flag("null_allowed")).then(|| (1, format!("{value} is not null"))));
    all.extend(xml.flag("only_null_allowed").then(|| (15, format!("{value} is null"))));
    if xml.flag("data_type_verified") && kind != Kind::Unknown && kind != field.kind {
        all.push((4, if field.kind == Kind::Unknown { is_of(kind, &field.quoted()) } else { "false".to_owned() }));
    }
    for (code, tag, sign) in [(3, "min_length", ">="), (2, "max_length", "<=")] {
        if let Some(length) = given(tag).filter(|length| !length.starts_with('-')) {
            all.push((code, format!("length({}) {sign} {}", field.text()?, varying(length))));
        }
    }
    for (code, tag, sign) in [(5, "min_value", ">="), (6, "max_value", "<=")] {
        all.extend(given(tag).map(constant).transpose()?.map(|bound| (code, format!("{value} {sign} {bound}"))));
    }
    let listed = xml.texts("allowed_value/value").into_iter().filter(|text| !text.is_empty()).map(constant);
    match (is_listed, listed.collect::<Converted<Vec<_>>>()?) {
        (Some(is_listed), _) => all.push((7, format!("{value} is null or {is_listed} is not null"))),
        (None, listed) => all.extend((!listed.is_empty()).then(|| (7, format!("{value} in ({})", listed.join(", "))))),
    }
    if xml.flag("only_numeric_allowed") && !field.kind.is_numeric() {
        all.push((8, format!("regexp_like({}, '^[0-9]*$')", field.text()?)));
    }
    for (code, tag, function) in [
        (9, "start_string", "startswith"),
        (10, "end_string", "endswith"),
        (11, "start_string_not_allowed", "not startswith"),
        (12, "end_string_not_allowed", "not endswith"),
        (13, "regular_expression", "regexp_like"),
        (14, "regular_expression_not_allowed", "not regexp_like"),
    ] {
        if let Some(text) = given(tag) {
            let text = if code < 13 { text.to_owned() } else { format!("^(?:{text})$") };
            all.push((code, format!("{function}({}, {})", field.text()?, template(&text))));
        }
    }
    Ok(all)
}

/// Adds a field that is NULL where `field` is not among the values of `column` in `source`, and gives its name.
fn look_up(flow: &mut Flow, field: &Field, source: &Rows, column: &str) -> String {
    let (row, found) = (flow.number("_row"), flow.rows.free("_listed"));
    let sql = format!(
        "select * except ({row}) from t left join (select distinct {} as {found} from allowed) a on t.{} = a.{found} order by {row}",
        quoted(column),
        field.quoted()
    );
    flow.add_after(
        &[flow.rows.port.clone(), source.port.clone()],
        json!({ "type": "sql", "tables": ["t", "allowed"], "sql": sql }),
    );
    flow.rows.fields.retain(|field| !field.is(&row));
    flow.rows.set(Field::new(&found, field.kind));
    found
}

pub fn convert(flow: &mut Flow) -> Converted<()> {
    const SOURCE: &str = "sourcing_step|sourcing_transform";
    let (own, checks) = (flow.xml, flow.xml.all("validator_field"));
    let named = Vec::from_iter(checks.iter().filter(|xml| xml.flag("is_sourcing_values")).map(|xml| xml.text(SOURCE)));
    let sources = Vec::from_iter(flow.inputs.extract_if(.., |(name, _)| named.contains(&name.as_str())));
    flow.merge()?;
    let (mut rules, mut added) = (Vec::<Value>::new(), Vec::new());
    for xml in checks {
        xml.ignore("validation_name|sourcing_field|sourcing_step|sourcing_transform");
        let (field, mut is_listed) = (flow.field(xml, "name")?, None);
        if xml.flag("is_sourcing_values") {
            let (_, source) =
                sources.iter().find(|(name, _)| name == xml.text(SOURCE)).ok_or_else(|| xml.lacking(SOURCE))?;
            added.push(look_up(flow, &field, source, xml.needed("sourcing_field")?));
            is_listed = added.last();
        }
        let [code, message] =
            ["error_code", "error_description"].map(|tag| Some(varying(xml.text(tag))).filter(|text| !text.is_empty()));
        rules.extend(tests(xml, &field, is_listed)?.into_iter().map(|(number, condition)| {
            let code = code.clone().unwrap_or(format!("KVD{number:03}"));
            crate::draft::tidied(
                json!({ "field": escaped(&field.name), "condition": condition, "code": code, "message": message }),
            )
        }));
    }
    let (is_all, is_joined, separator) =
        (own.flag("validate_all"), own.flag("concat_errors"), own.text("concat_separator"));
    match flow.error_hop {
        _ if rules.is_empty() => {}
        None => flow.add(json!({ "type": "validate", "rules": rules })),
        Some(hop) => {
            let broken = if is_all && is_joined {
                "joined"
            } else if is_all {
                "each"
            } else {
                "first"
            };
            let separator = (broken == "joined").then(|| varying(separator));
            flow.add(json!({ "type": "validate", "rules": rules, "broken": broken, "separator": separator }));
            flow.add(json!({ "type": "filter", "condition": "broken_count = 0" }));
            added.extend(ADDED.map(str::to_owned));
            let good = flow.rows.clone();
            flow.rows.port += ".rest";
            hop.describe(flow, ADDED)?;
            flow.drop(&added);
            flow.branches.push((hop.target.to_owned(), std::mem::replace(&mut flow.rows, good)));
        }
    }
    flow.drop(&added);
    Ok(())
}

//! The steps that set fields to constants, to other fields, or by a table.

use serde_json::json;

use super::sources::declared;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, literal, template};
use crate::kettle::xml::Xml;
use crate::options::Converted;

pub fn constants(flow: &mut Flow) -> Converted<()> {
    for xml in flow.xml.all("fields/field") {
        let (field, text) = (declared(xml)?, xml.text("nullif"));
        let formula = if xml.flag("set_empty_string") { field.parsed("''")? } else { field.constant(text)? };
        flow.append(field, formula);
    }
    Ok(())
}

/// The text at `path` as a value of the field's type. The mask is `xml`'s own, or else the field's.
fn replacement(field: &Field, xml: Xml, [path, mask, is_blank]: [&str; 3], has_variables: bool) -> Converted<String> {
    let (form, text) =
        (field.clone().styled(&Field { mask: xml.text(mask).to_owned(), ..Field::default() }), xml.text(path));
    match field.kind {
        _ if xml.flag(is_blank) => form.parsed_alike("''"),
        _ if has_variables && template(text) != literal(text) => form.parsed_alike(&template(text)),
        _ => constant(&form, text),
    }
}

/// Of the type that the field has in the rows.
fn constant(field: &Field, text: &str) -> Converted<String> {
    match field.kind {
        Kind::Unknown if text.is_empty() => Ok(format!("cast_like(null, {})", field.quoted())),
        Kind::Unknown => field.parsed_alike(&literal(text)),
        _ => field.constant(text),
    }
}

pub fn set_constant(flow: &mut Flow) -> Converted<()> {
    let has_variables = flow.xml.flag("usevar");
    for xml in flow.xml.all("fields/field") {
        let field = flow.field(xml, "name")?;
        flow.set(field.clone(), replacement(&field, xml, ["value", "mask", "set_empty_string"], has_variables)?);
    }
    Ok(())
}

pub fn set_field(flow: &mut Flow) -> Converted<()> {
    for xml in flow.xml.all("fields/field") {
        let (field, other) = (flow.field(xml, "name")?, flow.field(xml, "replaceby")?);
        flow.set(field.of_kind(other.kind), other.quoted());
    }
    Ok(())
}

pub fn if_null(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("fields|valuetypes|replaceAllByValue|replaceAllMask|setEmptyStringAll");
    let filled = |field: &Field, xml, paths| {
        Ok(format!("coalesce({}, {})", field.value(), replacement(field, xml, paths, true)?))
    };
    let is_by_type = own.flag("selectValuesType");
    if own.flag("selectFields") {
        for xml in own.all("fields/field") {
            let field = flow.field(xml, "name")?;
            flow.set(field.clone(), filled(&field, xml, ["value", "mask", "set_empty_string"])?);
        }
        return Ok(());
    }
    let by_type = |field: &Field, kind: Kind| {
        let rule =
            own.all("valuetypes/valuetype").into_iter().find(|xml| Kind::of(*xml, "name").is_ok_and(|own| own == kind));
        rule.map(|xml| filled(field, xml, ["value", "mask", "set_type_empty_string"])).transpose()
    };
    let formula = |field: &Field| match field.kind {
        _ if !is_by_type => filled(field, own, ["replaceAllByValue", "replaceAllMask", "setEmptyStringAll"]).map(Some),
        Kind::Unknown => {
            let tests = [
                ("boolean", Kind::Boolean),
                ("time", Kind::Date),
                ("number", Kind::Number),
                ("integer", Kind::Integer),
                ("text", Kind::Text),
            ];
            let wrap = |rest: String, (test, kind)| {
                let branch = by_type(field, kind)?.unwrap_or_else(|| field.quoted());
                Converted::Ok(if branch == rest {
                    rest
                } else {
                    format!("if_{test}({}, {branch}, {rest})", field.quoted())
                })
            };
            tests.into_iter().try_fold(field.quoted(), wrap).map(Some)
        }
        kind => by_type(field, kind),
    };
    if !flow.rows.is_known {
        flow.add(json!({ "type": "formula", "every-field": formula(&Field::new("_", Kind::Unknown))? }));
        return Ok(());
    }
    for field in flow.rows.all()? {
        formula(&field)?.into_iter().for_each(|formula| flow.set(field.clone(), formula));
    }
    Ok(())
}

/// Where empty text does not count as NULL, it is the result.
pub fn coalesce(flow: &mut Flow) -> Converted<()> {
    let (skips_empty, mut made, mut removed) = (flow.xml.flag("empty_is_null"), Vec::new(), Vec::new());
    for xml in flow.xml.all("fields/field") {
        let inputs = Vec::from_iter(xml.needed("input")?.split(',').map(|name| flow.rows.field(name.trim())));
        let is_alike = inputs.iter().all(|input| input.kind == inputs[0].kind);
        let kind = Kind::of(xml, "type")?.or(if is_alike { inputs[0].kind } else { Kind::Text });
        let value = |input: &Field| input.converted(&if skips_empty { input.value() } else { input.quoted() }, kind);
        let values = inputs.iter().map(value).collect::<Converted<Vec<_>>>()?;
        made.push(xml.needed("name")?);
        flow.set(Field::new(xml.text("name"), kind), format!("coalesce({})", values.join(", ")));
        removed.extend(inputs.into_iter().filter(|_| xml.flag("remove")));
    }
    removed.retain(|field| !made.iter().any(|name| field.is(name)));
    flow.drop(&Vec::from_iter(removed.into_iter().map(|field| field.name)));
    Ok(())
}

pub fn null_if(flow: &mut Flow) -> Converted<()> {
    for xml in flow.xml.all("fields/field") {
        let field = flow.field(xml, "name")?;
        let sought = field.folded(&replacement(&field, xml, ["value", "mask", "set_empty_string"], false)?);
        let formula = format!("if({} = {sought}, null, {})", field.compared(), field.value());
        flow.set(field, formula);
    }
    Ok(())
}

pub fn mapper(flow: &mut Flow) -> Converted<()> {
    let (field, target, otherwise) =
        (flow.field(flow.xml, "field_to_use")?, flow.xml.text("target_field"), flow.xml.text("non_match_default"));
    let (kind, rules) = (Kind::of(flow.xml, "target_type")?, flow.xml.all("fields/field"));
    let longest = rules
        .iter()
        .map(|xml| xml.text("target_value"))
        .chain([otherwise])
        .map(|text| text.chars().count() as i64)
        .max();
    let result = match target {
        "" => field.of_kind(kind.or(field.kind)),
        name => Field {
            length: longest.filter(|length| *length > 0),
            ..Field::new(&flow.rows.free(name), kind.or(Kind::Text))
        },
    };
    // NULL counts as empty text, to which no default applies.
    let mut cases = indexmap::IndexMap::from([(literal(""), constant(&result, "")?)]);
    for xml in rules {
        cases.insert(literal(xml.text("source_value")), constant(&result, xml.text("target_value"))?);
    }
    let rest = match (otherwise, target) {
        ("", "") => field.converted(&field.quoted(), result.kind)?,
        ("", _) => "null".to_owned(),
        (text, _) => result.parsed_alike(&template(text))?,
    };
    let cases = String::from_iter(cases.iter().map(|(from, to)| format!(" when {from} then {to}")));
    let formula = format!("case coalesce({}, ''){cases} else {rest} end", field.bare_text()?);
    if target.is_empty() {
        flow.set(result, formula)
    } else {
        flow.append(result, formula)
    }
    Ok(())
}

pub fn range(flow: &mut Flow) -> Converted<()> {
    let (field, mut cases) = (flow.field(flow.xml, "inputField")?, String::new());
    let number = match field.kind {
        Kind::Unknown => format!("double({})", field.value()),
        _ => field.converted(&field.quoted(), Kind::Number)?,
    };
    for xml in flow.xml.all("rules/rule") {
        let [least, beyond] = ["lower_bound", "upper_bound"].map(|path| {
            xml.word(path).parse::<f64>().ok().filter(|bound| bound.is_finite()).ok_or_else(|| xml.lacking(path))
        });
        cases +=
            &format!(" when {number} >= {:e} and {number} < {:e} then {}", least?, beyond?, literal(xml.text("value")));
    }
    let otherwise = literal(flow.xml.text("fallBackValue"));
    flow.append(
        Field::new(flow.xml.needed("outputField")?, Kind::Text),
        if cases.is_empty() { otherwise } else { format!("case{cases} else {otherwise} end") },
    );
    Ok(())
}

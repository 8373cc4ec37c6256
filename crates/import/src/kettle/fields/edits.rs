//! The steps that choose, add and set fields.

use samovar_model::template::escaped;
use serde_json::{Map, json};

use super::sources::{self, declared};
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, literal, template};
use crate::kettle::xml::Xml;
use crate::options::{self, Converted};

fn new_name<'a>(xml: Xml<'a>) -> Converted<&'a str> {
    xml.needed("rename").or_else(|_| xml.needed("name"))
}

fn rename(flow: &mut Flow, pairs: Vec<(String, String)>) {
    let pairs = Vec::from_iter(pairs.into_iter().filter(|(old, new)| old != new));
    if !pairs.is_empty() {
        flow.add(json!({ "type": "select", "rename": Map::from_iter(pairs.iter().map(|(old, new)| (escaped(old), escaped(new).into()))) }));
        for field in &mut flow.rows.fields {
            field.name = pairs.iter().find(|(old, _)| field.is(old)).map_or(&field.name, |(_, new)| new).clone();
        }
    }
}

/// Its three tabs, one after another.
pub fn select(flow: &mut Flow) -> Converted<()> {
    let mut chosen = Vec::new();
    for xml in flow.xml.all("fields/field") {
        let field = flow.field(xml, "name")?;
        chosen.push((field.named(new_name(xml)?).styled(&Field::declared("", xml)?), field));
    }
    if flow.xml.flag("fields/select_unspecified") && !chosen.is_empty() {
        let mut others = flow.rows.all()?;
        others.retain(|other| !chosen.iter().any(|(_, field)| field.is(&other.name)));
        others.sort_by(|one, other| one.name.cmp(&other.name));
        chosen.extend(others.into_iter().map(|field| (field.clone(), field)));
    }
    if !chosen.is_empty() {
        flow.project(chosen.into_iter().map(|(new, old)| (new, old.quoted())).collect());
    }
    flow.drop(&flow.xml.texts("fields/remove/name"));
    let mut names = Vec::new();
    for xml in flow.xml.all("fields/meta") {
        xml.ignore("storage_type|encoding");
        if !["", "half_even"].contains(&xml.word("roundingType").as_str()) {
            return Err(xml.lacking("roundingType"));
        }
        let wanted = Field::declared("", xml)?;
        let field = flow.field(xml, "name")?.styled(&wanted);
        let (formula, changed) = (
            field.converted(&field.quoted(), wanted.kind)?,
            Field { kind: wanted.kind.or(field.kind), ..field.clone() },
        );
        names.push((field.name.clone(), new_name(xml)?.to_owned()));
        if formula == field.quoted() { flow.rows.set(changed) } else { flow.set(changed, formula) }
    }
    rename(flow, names);
    Ok(())
}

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
        Kind::Unknown => Err(field.unfit()),
        _ if xml.flag(is_blank) => form.parsed("''"),
        _ if has_variables && template(text) != literal(text) => form.parsed(&template(text)),
        _ => form.constant(text),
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
        if field.kind != other.kind {
            return Err(other.unfit());
        }
        flow.set(field, other.quoted());
    }
    Ok(())
}

pub fn if_null(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("fields|valuetypes|replaceAllByValue|replaceAllMask|setEmptyStringAll");
    let mut rules = Vec::new();
    match (own.flag("selectFields"), own.flag("selectValuesType")) {
        (true, _) => rules.extend(
            own.all("fields/field")
                .into_iter()
                .map(|xml| (flow.rows.field(xml.text("name")), xml, ["value", "mask", "set_empty_string"])),
        ),
        (_, true) => {
            for field in flow.rows.all()? {
                let is_its = |xml: &Xml| {
                    field.kind == Kind::Unknown || Kind::of(*xml, "name").is_ok_and(|kind| kind == field.kind)
                };
                let rule = own.all("valuetypes/valuetype").into_iter().find(is_its);
                rules.extend(rule.map(|xml| (field, xml, ["value", "mask", "set_type_empty_string"])));
            }
        }
        _ => rules.extend(
            flow.rows
                .all()?
                .into_iter()
                .map(|field| (field, own, ["replaceAllByValue", "replaceAllMask", "setEmptyStringAll"])),
        ),
    }
    for (field, xml, paths) in rules {
        let formula = format!("coalesce({}, {})", field.value(), replacement(&field, xml, paths, true)?);
        flow.set(field, formula);
    }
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
    if !["", "string"].contains(&flow.xml.word("target_type").as_str()) {
        return Err(flow.xml.lacking("target_type"));
    }
    let text = if field.kind == Kind::Integer && !target.is_empty() {
        format!("string({})", field.quoted())
    } else {
        field.as_text()?
    };
    let (mut cases, mut of_null) = (indexmap::IndexMap::new(), None);
    for xml in flow.xml.all("fields/field") {
        let (from, to) = (xml.text("source_value"), Field::new("", Kind::Text).constant(xml.text("target_value"))?);
        if from.is_empty() { of_null = Some(to) } else { _ = cases.insert(literal(from), to) }
    }
    let rest = match (otherwise, target) {
        ("", "") => field.quoted(),
        ("", _) => "null".to_owned(),
        (text, _) => template(text),
    };
    let cases = String::from_iter(cases.iter().map(|(from, to)| format!(" when {text} = {from} then {to}")));
    flow.put(
        &field,
        target,
        format!(
            "case when {text} is null then {}{cases} else {rest} end",
            of_null.as_deref().unwrap_or("cast(null as string)")
        ),
    );
    Ok(())
}

pub fn range(flow: &mut Flow) -> Converted<()> {
    let (field, mut cases) = (flow.field(flow.xml, "inputField")?, String::new());
    let number = field.converted(&field.quoted(), Kind::Number)?;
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

/// Past its largest value it starts again.
pub fn sequence(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    xml.ignore("connection|schema|seqname|use_counter");
    let (start, step, most) = (
        xml.number("start_at")?.unwrap_or(1),
        xml.number("increment_by")?.unwrap_or(1),
        xml.number("max_value")?.unwrap_or(i64::MAX),
    );
    if step < 1 {
        return Err(xml.lacking("increment_by"));
    }
    let name = flow.number(xml.needed("valuename")?);
    let (field, count) = (flow.rows.field(&name), most.saturating_sub(start) / step);
    let turn = if most > start && count < i64::MAX {
        format!("({} - 1) % {}", field.quoted(), count + 1)
    } else {
        format!("({} - 1)", field.quoted())
    };
    flow.set(field, format!("{start} + {turn} * {step}"));
    Ok(())
}

pub fn script(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("optimizationLevel");
    let mut settings = json!({ "type": "script" });
    for xml in flow.xml.all("jsScripts/jsScript") {
        let code = xml.text("jsScript_script");
        xml.ignore("jsScript_name");
        if let Some(word) = ["Packages.", "java.", "_step_", "_transform_"].into_iter().find(|word| code.contains(word))
        {
            return Err(options::lacking("jsScript_script", &word.into()));
        }
        match xml.number("jsScript_type")? {
            Some(role @ 0..=2) => settings[["code", "start", "end"][role as usize]] = code.into(),
            _ => return Err(xml.lacking("jsScript_type")),
        }
    }
    let (mut fields, mut names) = (Vec::new(), Vec::new());
    for xml in flow.xml.all("fields/field") {
        let (field, name, replaces) = (declared(xml)?, new_name(xml)?, xml.flag("replace"));
        // Here a variable with a field's name always takes its place.
        if !replaces && flow.rows.find(&field.name).is_some() || replaces && !field.is(name) {
            return Err(xml.lacking("name"));
        }
        names.push((field.name.clone(), name.to_owned()));
        fields.push(field);
    }
    settings["fields"] = sources::typed(&fields, |field| field.kind).into();
    settings["code"] = settings["code"].as_str().unwrap_or_default().into();
    flow.add(settings);
    fields.into_iter().for_each(|field| flow.rows.set(field));
    rename(flow, names);
    Ok(())
}

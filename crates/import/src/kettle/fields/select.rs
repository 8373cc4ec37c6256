//! SelectValues: its three tabs, one after another.

use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// `field` under its new name and in its new form. What the step changes has its origin there.
fn changed(field: &Field, xml: Xml) -> Converted<Field> {
    let (form, name) = (Field::declared("", xml)?, xml.text("rename"));
    let mut new = field.named(if name.is_empty() { &field.name } else { name }).styled(&form);
    // With -2 the size stays, and with -1 there is none.
    let [length, precision] = ["length", "precision"].map(|path| xml.word(path));
    new.length = new.length.filter(|_| length != "-1");
    new.precision = new.precision.filter(|_| precision != "-1");
    if new.name != field.name
        || new.mask != field.mask
        || [length, precision].iter().any(|size| !["", "-2"].contains(&size.as_str()))
    {
        new.origin.clear();
    }
    Ok(new)
}

fn renames<'a>(pairs: impl Iterator<Item = (&'a String, &'a String)>) -> Map<String, Value> {
    pairs.filter(|(old, new)| old != new).map(|(old, new)| (escaped(old), escaped(new).into())).collect()
}

fn choose(flow: &mut Flow) -> Converted<()> {
    let (mut chosen, keeps_others) = (Vec::new(), flow.xml.flag("fields/select_unspecified"));
    for xml in flow.xml.all("fields/field") {
        let field = flow.field(xml, "name")?;
        chosen.push((changed(&field, xml)?, field));
    }
    if chosen.is_empty() {
        return Ok(());
    }
    let mut others = flow.rows.fields.clone();
    others.retain(|other| keeps_others && !chosen.iter().any(|(_, field)| field.is(&other.name)));
    others.sort_by(|one, other| one.name.cmp(&other.name));
    let count = chosen.len();
    chosen.extend(others.into_iter().map(|field| (field.clone(), field)));
    let (mut rows, mut sources) = (Rows::default(), Vec::<String>::new());
    for (new, old) in chosen {
        // A field that is chosen again is copied first.
        let is_again = sources.iter().any(|name| old.is(name));
        sources.push(if is_again { flow.rows.free("_copy") } else { old.name.clone() });
        if is_again {
            flow.append(old.named("_copy"), old.quoted());
        }
        rows.set(new.named(&rows.free(&new.name)));
    }
    let listed = Vec::from_iter(sources[..count].iter().map(|name| escaped(name)));
    let rename = renames(sources.iter().zip(rows.fields.iter().map(|field| &field.name)));
    flow.add(
        json!({ "type": "select", "fields": listed, "others-sorted": keeps_others.then_some(true), "rename": rename }),
    );
    flow.rows.is_known |= !keeps_others;
    flow.rows.fields = rows.fields;
    Ok(())
}

pub fn convert(flow: &mut Flow) -> Converted<()> {
    choose(flow)?;
    flow.drop(&flow.xml.texts("fields/remove/name"));
    let mut names = Vec::new();
    for xml in flow.xml.all("fields/meta") {
        let (old, kind) = (flow.field(xml, "name")?, Kind::of(xml, "type")?);
        let (rounding, encoding) = (xml.word("roundingType"), xml.word("encoding"));
        xml.ignore("storage_type");
        if rounding == "unnecessary" {
            return Err(xml.lacking("roundingType"));
        } else if [old.kind, kind].contains(&Kind::Binary) && !["", "utf-8"].contains(&encoding.as_str()) {
            return Err(xml.lacking("encoding"));
        }
        let new = Field {
            rounding: if rounding.is_empty() { old.rounding.clone() } else { rounding },
            zone: xml.text("date_format_timezone").to_owned(),
            language: xml.word("date_format_locale"),
            is_lenient: xml.flag("date_format_lenient"),
            ..changed(&old, xml)?
        };
        // The value is converted by the new mask, but by the old length.
        let formula = Field { length: old.length, precision: old.precision, ..new.named(&old.name) }
            .converted(&old.quoted(), kind)?;
        let field = new.named(&old.name).of_kind(kind.or(old.kind));
        if formula == old.quoted() {
            flow.rows.set(field)
        } else {
            flow.set(field, formula)
        }
        names.push((old.name, new.name));
    }
    let rename = renames(names.iter().map(|(old, new)| (old, new)));
    if !rename.is_empty() {
        flow.add(json!({ "type": "select", "rename": rename }));
        for field in &mut flow.rows.fields {
            field.name = names.iter().find(|(old, _)| field.is(old)).map_or(&field.name, |(_, new)| new).clone();
        }
    }
    Ok(())
}

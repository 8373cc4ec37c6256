//! The steps that read JSON, YAML, XML and workbooks.

use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use super::reading::{Origin, Reading, claimed};
use crate::draft::on;
use crate::kettle::files::places::path;
use crate::kettle::flow::Flow;
use crate::kettle::values::{DATE_MASK, Field, Kind, given, literal, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// Java's StAX numbers its events so.
const EVENT_NUMBERS: &str = "when 'START_ELEMENT' then 1 when 'END_ELEMENT' then 2 when 'CHARACTERS' then 4 \
    when 'START_DOCUMENT' then 7 when 'END_DOCUMENT' then 8 when 'ATTRIBUTE' then 10 else 13";

/// The tags that say whether a field is wanted and what it is called, and what it holds.
const EVENT_FIELDS: [(&str, &str, &str, Kind); 12] = [
    ("includeRowNumberField", "rowNumberField", "number", Kind::Integer),
    ("includeDataTypeNumericField", "dataTypeNumericField", "event", Kind::Integer),
    ("includeDataTypeDescriptionField", "dataTypeDescriptionField", "event", Kind::Text),
    ("includeXmlLocationLineField", "xmlLocationLineField", "line", Kind::Integer),
    ("includeXmlLocationColumnField", "xmlLocationColumnField", "column", Kind::Integer),
    ("includeXmlElementIDField", "xmlElementIDField", "id", Kind::Integer),
    ("includeXmlParentElementIDField", "xmlParentElementIDField", "parent-id", Kind::Integer),
    ("includeXmlElementLevelField", "xmlElementLevelField", "level", Kind::Integer),
    ("includeXmlPathField", "xmlPathField", "path", Kind::Text),
    ("includeXmlParentPathField", "xmlParentPathField", "parent-path", Kind::Text),
    ("includeXmlDataNameField", "xmlDataNameField", "name", Kind::Text),
    ("includeXmlDataValueField", "xmlDataValueField", "value", Kind::Text),
];

pub fn encoding(xml: Xml) -> Option<String> {
    given(xml, "encoding").filter(|name| !name.eq_ignore_ascii_case("utf-8"))
}

/// `path` gives each field's JSONPath.
fn parse_json(flow: &mut Flow, mut settings: Value, path: impl Fn(&str) -> String) -> Converted<()> {
    let (own, origin) = (flow.xml, Origin::of(flow, "valueField")?);
    let reading = Reading::new(flow, origin)?;
    let path = |_: &Field, xml: Xml| {
        let path = path(&varying(xml.needed("path")?));
        // Functions, and the operators that only Java's library has.
        let odd = ["()", "=~", " in ", " nin ", " size ", " empty ", " contains ", " subsetof ", "[(", "','", "', '"];
        if odd.iter().any(|part| path.contains(part)) { Err(xml.lacking("path")) } else { Ok(Some(path.into())) }
    };
    settings["fields"] = reading.each(path)?.into();
    settings["fill-parameters"] = on(own.flag("IsInFields") && own.flag("IsAFile")).into();
    reading.add_typed(flow, settings)?;
    if own.flag("removeSourceField") && own.flag("IsInFields") {
        flow.drop(&[own.text("valueField")]);
    }
    Ok(())
}

pub fn json(flow: &mut Flow) -> Converted<()> {
    // That option came with the present reader. The one before took `.[` for `..[`, and left no gaps.
    let (own, is_old) = (flow.xml, flow.xml.all("removeSourceField").is_empty());
    let closes_gaps = is_old || own.word("defaultPathLeafToNull") == "n";
    let settings =
        json!({ "type": "parse-json", "required": on(!own.flag("ignoreMissingPath")), "close-gaps": on(closes_gaps) });
    parse_json(
        flow,
        settings,
        |path| if is_old { path.replace("..[", ".[").replace(".[", "..[") } else { path.to_owned() },
    )
}

pub fn normalized_json(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("beyondDepthBehavior");
    if !["", "stringify"].contains(&own.word("arrayHandling").as_str()) {
        return Err(own.lacking("arrayHandling"));
    }
    let separator = given(own, "fieldSeparator").unwrap_or(".".to_owned());
    let rows = given(own, "recordPath").unwrap_or("$".to_owned());
    let settings = json!({ "type": "parse-json", "rows": rows, "required": on(!own.flag("ignoreMissingField")) });
    // A key may itself hold a separator such as `_`, and only the document could tell.
    if separator != "." && own.texts("fields/field/path").iter().any(|path| path.contains(&separator)) {
        return Err(own.lacking("fieldSeparator"));
    }
    parse_json(flow, settings, |path| if separator == "." { path.to_owned() } else { format!("['{path}']") })
}

pub fn yaml(flow: &mut Flow) -> Converted<()> {
    let (own, origin) = (flow.xml, Origin::of(flow, "YamlField")?);
    own.ignore("validating");
    let is_hop = flow.servers.root.all("step").is_empty();
    let mut reading = Reading::new(flow, origin)?;
    let key = |_: &Field, xml: Xml| {
        let path = varying(xml.needed("path")?);
        Ok(Some(
            if path.contains(['.', '[', '*']) && !(is_hop && path.starts_with('$')) {
                format!("['{path}']")
            } else {
                path
            }
            .into(),
        ))
    };
    let texts = Vec::from_iter(reading.columns.iter().map(|(field, _)| field.clone()));
    // A date is YAML's own, and needs no mask.
    let dates = reading.columns.iter_mut().filter(|(field, _)| field.kind.is_time() && field.mask.is_empty());
    dates.for_each(|(field, _)| field.kind = Kind::Text);
    let settings =
        json!({ "type": "yaml-input", "fields": reading.each(key)?, "unnest": on(is_hop), "encoding": encoding(own) });
    reading.add_typed(flow, settings)?;
    for field in texts {
        let value = field.quoted();
        if field.kind == Kind::Text {
            // Kettle writes a map as `{a:  1,b:  x}`.
            let spaced = format!("regexp_replace({value}, {}, '$1$2:  ')", literal(r#"([{,])"((?:[^"\\]|\\.)*)":"#));
            let broken = format!("regexp_replace({spaced}, {}, '$1\\n')", literal(r"([^\\](?:\\\\)*)\\n"));
            let bare = format!("regexp_replace({broken}, {}, '$1')", literal(r#"\\(["\\])|""#));
            flow.set(field, format!("if(startswith({value}, '{{\"'), {bare}, {value})"));
        } else if field.kind.is_time() && field.mask.is_empty() {
            flow.set(field, format!("cast({value} as timestamp)"));
        }
    }
    Ok(())
}

/// A field's XPath, in which `@_name-` stands for an earlier field.
fn xpath(xml: Xml, has_tokens: bool) -> Converted<String> {
    let mut path = varying(xml.needed("xpath")?);
    let last = path.rfind('/').map_or(0, |slash| slash + 1);
    if xml.word("element_type").starts_with("attribut") && !path[last..].starts_with('@') {
        path.insert(last, '@');
    }
    while let Some((before, (name, after))) =
        path.split_once("@_").filter(|_| has_tokens).and_then(|(before, rest)| Some((before, rest.split_once('-')?)))
    {
        if !samovar_model::names::is_word(name) {
            return Err(xml.lacking("xpath"));
        }
        path = format!("{before}${name}{after}");
    }
    let odd = ["comment(", "processing-instruction(", "namespace-uri(", "namespace::"];
    if odd.iter().any(|part| path.contains(part)) { Err(xml.lacking("xpath")) } else { Ok(path) }
}

pub fn xml(flow: &mut Flow) -> Converted<()> {
    let (own, origin) = (flow.xml, Origin::of(flow, "XmlField")?);
    own.ignore("namespaceaware|ignorecomments|prunePath");
    let (reading, has_tokens) = (Reading::new(flow, origin)?, own.flag("usetoken"));
    let markup = reading.each(|_, xml| Ok((xml.word("result_type") == "singlenode").then_some(Value::Null)))?;
    let settings = json!({
        "type": "xml-input", "rows": varying(own.needed("loopxpath")?), "encoding": encoding(own),
        "fields": reading.each(|_, xml| Ok(Some(xpath(xml, has_tokens)?.into())))?, "markup": Vec::from_iter(markup.keys()),
    });
    reading.add_typed(flow, settings)
}

pub fn xml_events(flow: &mut Flow) -> Converted<()> {
    let (own, has_input) = (flow.xml, !flow.inputs.is_empty());
    own.ignore("addResultFile|defaultStringLen|filename|sourceFieldName|filenameField");
    let origin = match own.flag("sourceFromInput") {
        true => Origin::Held(Origin::field(flow, "sourceFieldName")?),
        false if has_input => Origin::Named(Origin::field(flow, "filename")?),
        false => Origin::Files(vec![json!({ "path": path(own.needed("filename")?)? })]),
    };
    // It passes no incoming field on.
    (flow.rows.fields, flow.rows.is_known) = (Vec::new(), true);
    let (mut reading, mut fields, mut numbered) = (Reading::new(flow, origin)?, Map::new(), None);
    if own.flag("includeFilenameField") {
        reading.detail(flow, "filenameField", "path")?;
    }
    for (wanted, tag, detail, kind) in EVENT_FIELDS {
        let name = own.text(tag);
        if own.flag(wanted) {
            let field = flow.claim(Field::new(name, kind));
            fields.insert(escaped(&field.name), detail.into());
            numbered = numbered.or(Some(field).filter(|_| (detail, kind) == ("event", Kind::Integer)));
        }
    }
    let [skipped, limit] =
        [own.number("nrRowsToSkip")?, own.number("rowLimit")?].map(|count| count.unwrap_or(0).max(0));
    reading.add(flow, json!({
        "type": "xml-events", "fields": fields, "trim": on(own.flag("enableTrim")), "namespaces": on(own.flag("enableNamespaces")), "encoding": encoding(own),
    }));
    if let Some(field) = numbered {
        flow.set(field.clone(), format!("bigint(case {} {EVENT_NUMBERS} end)", field.quoted()));
    }
    // The limit counts the rows that are skipped.
    let last = (limit > 0).then(|| format!(" limit {}", (limit - skipped).max(0)));
    if skipped > 0 || last.is_some() {
        flow.query(format!("select * from t{} offset {skipped}", last.unwrap_or_default()));
    }
    if has_input {
        flow.arrange();
    }
    Ok(())
}

/// A cell has a type of its own, so the mask counts only where either side is text.
fn cell_type(field: &Field, xml: Xml) -> Converted<Option<Value>> {
    let has_comma = field.point == ",";
    let mask = match field.kind {
        Kind::Text if field.mask.is_empty() => Some("0.0#########"),
        Kind::Text if field.mask.contains([';', 'E']) || has_comma => return Err(xml.lacking("format")),
        Kind::Text => Some(field.mask.as_str()),
        Kind::Date | Kind::Timestamp => Some(if field.mask.is_empty() { DATE_MASK } else { &field.mask }),
        Kind::Boolean | Kind::Binary => return Ok(Some("string".into())),
        _ if has_comma => Some("#.##0,##"),
        _ => Some(field.mask.split(';').next().unwrap_or_default()).filter(|mask| mask.contains([',', '%'])),
    };
    Ok(Some(mask.map_or(field.kind.name().into(), |mask| json!({ "type": field.kind.name(), "mask": escaped(mask) }))))
}

pub fn excel(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("add_to_result_filenames|spreadsheet_type|encoding|accept_field|accept_stepname|accept_transform_name|error_line_skipped");
    for kind in ["bad_line", "error_line", "line_number"] {
        own.ignore(&format!("{kind}_files_destination_directory|{kind}_files_extension"));
    }
    let takes_names = own.flag("accept_filenames");
    let origin =
        if takes_names { Origin::Named(Origin::field(flow, "accept_field")?) } else { Origin::files(own, true)? };
    // It passes no incoming field on.
    (flow.rows.fields, flow.rows.is_known) = (Vec::new(), true);
    let mut reading = Reading::new(flow, origin)?;
    reading.detail(flow, "filefield", "path")?;
    let (sheet, row) = (claimed(flow, "sheetfield", Kind::Text), claimed(flow, "sheetrownumfield", Kind::Integer));
    reading.number(flow, "rownumfield");
    reading.about_file(flow)?;

    let sheets = own.all("sheets/sheet");
    let mut starts = Vec::new();
    for sheet in &sheets {
        starts.push([sheet.number("startrow")?, sheet.number("startcol")?].map(|count| count.unwrap_or(0).max(0)));
    }
    let [top, left] = starts.first().copied().unwrap_or_default();
    if starts.iter().any(|start| *start != [top, left]) {
        return Err(own.lacking("sheets/sheet/startrow"));
    }
    let names = Vec::from_iter(sheets.iter().filter_map(|sheet| given(*sheet, "name")));
    let empty_rows = match (own.flag("noempty"), own.flag("stoponempty")) {
        (true, false) => None,
        (true, true) => Some("stop"),
        (false, false) => Some("keep"),
        (false, true) => return Err(own.lacking("stoponempty")),
    };
    let types = reading.each(cell_type)?;
    reading.add(flow, json!({
        "type": "excel-input", "sheets": if names.is_empty() { json!(["*"]) } else { json!(names) }, "header": own.flag("header"),
        "skip-rows": top, "skip-columns": Some(left).filter(|left| *left > 0), "columns": Vec::from_iter(types.keys()), "types": types,
        "time-mask": DATE_MASK, "empty-rows": empty_rows, "sheet-field": sheet, "row-field": row,
    }));
    reading.finish(flow, |field| field.kind.is_numeric() || field.kind.is_time())?;
    if takes_names {
        flow.arrange();
    }
    Ok(())
}

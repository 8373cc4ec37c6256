//! The steps that write JSON, XML and workbooks.

use samovar_model::Problem;
use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use super::codes;
use super::inputs::encoding;
use crate::draft::on;
use crate::kettle::files::places::path;
use crate::kettle::flow::Flow;
use crate::kettle::values::{DATE_MASK, Field, Kind, given, literal, varying};
use crate::kettle::xml::Xml;
use crate::options::{self, Converted};

/// A file's name without its ending, the ending with its dot, and the mask of the time that stands between them.
fn file_name(own: Xml) -> Converted<(String, String, Option<String>)> {
    own.ignore("add_to_result_filenames|file/add_to_result_filenames|file/create_parent_folder|file/createParentFolder|file/do_not_open_newfile_init");
    if own.number("file/splitevery")?.is_some_and(|rows| rows > 0) {
        return Err(own.lacking("file/splitevery"));
    }
    let when = |tag: &str, mask: &'static str| if own.flag(tag) { mask } else { "" };
    let usual = [when("file/add_date", "_yyyyMMdd"), when("file/add_time", "_HHmmss")].concat();
    let stamp = given(own, "file/date_time_format").filter(|_| own.flag("file/SpecifyFormat")).unwrap_or(usual);
    let ending = given(own, "file/extention|file/extension").map(|ending| format!(".{ending}"));
    own.ignore("file/SpecifyFormat");
    if !stamp.is_empty() && ending.is_none() {
        return Err(own.lacking("file/extention"));
    }
    Ok((path(own.needed("file/name")?)?, ending.unwrap_or_default(), Some(stamp).filter(|stamp| !stamp.is_empty())))
}

/// Fails if two have one name.
fn distinct(pairs: Vec<(String, String)>) -> Converted<Map<String, Value>> {
    let mut all = Map::new();
    for (name, formula) in pairs {
        if all.insert(name.clone(), formula.into()).is_some() {
            return Err(options::lacking("element", &name.into()));
        }
    }
    Ok(all)
}

pub fn json(flow: &mut Flow) -> Converted<()> {
    let (own, passed, mut listed) = (flow.xml, flow.rows.clone(), Vec::new());
    own.ignore("addtoresult|AddToResult|file/DoNotOpenNewFileInit|file/doNotOpenNewFileInit|outputValue");
    for xml in own.all("fields/field") {
        let field = flow.field(xml, "name")?;
        let key = Some(xml.text("element")).filter(|key| !key.is_empty()).unwrap_or(&field.name).to_owned();
        listed.push((key, if field.kind.is_time() { field.text()? } else { field.value() }, field.kind));
    }
    if listed.is_empty() {
        return Err(own.lacking("fields"));
    }
    let values = distinct(listed.iter().map(|(key, formula, _)| (escaped(key), formula.clone())).collect())?;
    let time_mask = listed.iter().any(|(.., kind)| *kind == Kind::Unknown).then_some(DATE_MASK);
    let (key, size, operation) = (given(own, "jsonBloc"), given(own, "nrRowsInBloc"), own.word("operation_type"));
    if operation == "outputvalue" {
        own.ignore("file|encoding");
    } else {
        // Each block would be a file. Where no size is given, the one file has a number too.
        let (name, ending, stamp) = file_name(own)?;
        let odd = [
            ("nrRowsInBloc", size.iter().any(|size| size != "0")),
            ("encoding", encoding(own).is_some()),
            ("file/add_date", stamp.is_some()),
        ];
        odd.into_iter().find(|(_, is_odd)| *is_odd).map_or(Ok(()), |(tag, _)| Err(own.lacking(tag)))?;
        let path = format!("{name}{}{ending}", if size.is_none() { "_0" } else { "" });
        flow.project(listed.into_iter().map(|(key, formula, kind)| (Field::new(&key, kind), formula)).collect());
        flow.end(
            passed,
            json!({ "type": "json-output", "path": path, "form": "array", "key": key, "time-mask": time_mask }),
        );
    }
    if ["outputvalue", "both"].contains(&operation.as_str()) {
        let size = size.map_or(0.into(), |size| size.trim().parse::<u64>().map_or_else(|_| size.into(), Value::from));
        let field = escaped(&flow.claim(Field::new(own.needed("outputValue")?, Kind::Text)).name);
        flow.add(json!({ "type": "to-json", "field": field, "values": values, "gather": size, "key": key, "time-mask": time_mask }));
    }
    Ok(())
}

/// A listed field's element or attribute, and the field in the form that the list gives it.
fn element(flow: &Flow, xml: Xml) -> Converted<(String, Field)> {
    let (form, field) = (Field::declared("", xml)?, flow.field(xml, "name")?);
    let name = given(xml, "element").unwrap_or_else(|| escaped(&field.name));
    Ok((name, Field { kind: field.kind, ..form.named(&field.name) }))
}

pub fn xml(flow: &mut Flow) -> Converted<()> {
    let (own, passed, mut values) = (flow.xml, flow.rows.clone(), Vec::new());
    for xml in own.all("fields/field") {
        xml.ignore("nullif");
        let (name, field) = element(flow, xml)?;
        let mark = if xml.word("content_type") == "attribute" { "@" } else { "" };
        values.push((format!("{mark}{name}"), field.text()?));
    }
    let omits_nulls = own.flag("file/omit_null_values") && !values.is_empty();
    if values.is_empty() {
        values =
            passed.all()?.iter().map(|field| Ok((escaped(&field.name), field.text()?))).collect::<Converted<_>>()?;
    }
    let (name, ending, stamp) = file_name(own)?;
    flow.end(passed, json!({
        "type": "xml-output", "path": name + &ending, "stamp": stamp, "root": varying(own.needed("xml_main_element")?),
        "row": varying(own.needed("xml_repeat_element")?), "values": distinct(values)?, "omit-nulls": on(omits_nulls),
        "namespace": given(own, "name_space"), "encoding": encoding(own),
    }));
    Ok(())
}

pub fn added_xml(flow: &mut Flow) -> Converted<()> {
    let (own, mut elements, mut attributes) = (flow.xml, Vec::<(String, String)>::new(), Vec::new());
    let (row, omits_nulls) =
        (escaped(own.needed("xml_repeat_element")?), own.flag("file/omitNullValues|omitNullValues"));
    for xml in own.all("fields/field") {
        let (name, mut field) = element(flow, xml)?;
        if field.mask.is_empty() {
            // Java's own mask for a number, and the field's for a date.
            field.mask =
                if field.kind.is_numeric() { "#,##0.###".to_owned() } else { flow.rows.field(&field.name).mask };
        }
        let instead = literal(xml.text("nullif"));
        let text = if omits_nulls { field.text()? } else { format!("coalesce({}, {instead})", field.text()?) };
        let parent =
            given(xml, "attributeParentName").filter(|parent| elements.iter().any(|(known, _)| known == parent));
        match (xml.flag("attribute"), parent) {
            (true, Some(parent)) => attributes.push((format!("{parent}/@{name}"), text)),
            (true, None) => attributes.push((format!("@{name}"), text)),
            (false, _) => elements.push((if name == row { ".".to_owned() } else { name }, text)),
        }
    }
    if elements.is_empty() && attributes.is_empty() {
        return Err(own.lacking("fields"));
    }
    // Java writes them in the order of their names.
    attributes.sort();
    let (values, field) =
        (distinct([elements, attributes].concat())?, flow.claim(Field::new(own.needed("valueName")?, Kind::Text)));
    flow.add(json!({ "type": "to-xml", "field": escaped(&field.name), "row": row, "values": values, "omit-nulls": on(omits_nulls) }));
    let encoding = Some(own.text("encoding")).filter(|name| !name.is_empty()).unwrap_or("UTF-8");
    if !own.flag("file/omitXMLheader|omitXMLheader") {
        let declaration = literal(&format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>"));
        flow.set(field.clone(), format!("concat({declaration}, {})", field.quoted()));
    }
    Ok(())
}

/// Both the old output and the writer, as far as they make a new workbook.
pub fn excel(flow: &mut Flow) -> Converted<()> {
    let (own, passed) = (flow.xml, flow.rows.clone());
    own.ignore(
        "custom|encoding|makeSheetActive|rowWritingMethod|forceFormulaRecalculation|leaveExistingStylesUnchanged",
    );
    own.ignore("template/filename|template/sheetname|template/append|template/hidden|file/password|file/protected_by|file/if_sheet_exists");
    own.ignore("file/autosizecolums|file/autosizecolumns|file/nullisblank|file/usetempfiles|file/tempdirectory|file/stream_data|file/filename_field");
    own.ignore("appendLines|appendOmitHeader|appendOffset|appendEmpty");
    own.ignore("retain_null_values|extend_data_validation|file/retain_null_values|file/extend_data_validation");
    let is_appended = own.flag("appendLines");
    let odd = [
        ("startingCell", !["", "a1"].contains(&own.word("startingCell").as_str())),
        ("file/if_file_exists", own.word("file/if_file_exists") == "reuse"),
        ("appendOffset", is_appended && own.number("appendOffset")?.is_some_and(|rows| rows != 0)),
        ("appendEmpty", is_appended && own.number("appendEmpty")?.is_some_and(|rows| rows != 0)),
    ];
    odd.into_iter().find(|(_, is_odd)| *is_odd).map_or(Ok(()), |(tag, _)| Err(own.lacking(tag)))?;
    let (mut columns, mut formats) = (Vec::<(Field, String)>::new(), Map::new());
    for xml in own.all("fields/field") {
        xml.ignore("type|titleStyleCell|styleCell");
        let field = flow.field(xml, "name")?;
        let title = field.named(Some(xml.text("title")).filter(|title| !title.is_empty()).unwrap_or(&field.name));
        if columns.iter().any(|(known, _)| known.is(&title.name)) {
            return Err(options::lacking("title", &title.name.into()));
        }
        formats.extend(given(xml, "format").map(|format| (escaped(&title.name), format.into())));
        columns.push((title, field.quoted()));
    }
    if !columns.is_empty() {
        flow.project(columns);
    }
    let (name, ending, stamp) = file_name(own)?;
    let path = match name + &ending {
        path if path.to_lowercase().ends_with(".xlsx") => path,
        path if path.to_lowercase().ends_with(".xls") => {
            flow.notes.push(Problem::new(codes::XLSX_FOR_XLS));
            path + "x"
        }
        path if path.ends_with('}') => path,
        _ => return Err(own.lacking("file/extention")),
    };
    let has_header = own.flag("header") && !(is_appended && own.flag("appendOmitHeader"));
    flow.end(passed, json!({
        "type": "excel-output", "path": path, "stamp": stamp, "sheet": given(own, "file/sheetname"), "header": has_header, "formats": formats,
    }));
    Ok(())
}

//! The steps that give a row for each file, or for each key of one.

use samovar_model::template::escaped;
use serde_json::{Map, json};

use super::columns::{columns, limit, parse, repeat};
use super::places::Reader;
use crate::draft::on;
use crate::kettle::fields::sources::declared;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, given};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// Adds a listing with these fields, each with its detail, and the row's number.
fn list(flow: &mut Flow, mut reader: Reader, listed: &str, fields: &[(&str, &str)]) -> Converted<()> {
    for (name, detail) in fields {
        reader.detail(flow, name, detail);
    }
    reader.name_and_number(flow, false);
    reader.add(flow, json!({ "type": "file-list", "list": listed }));
    Ok(())
}

pub fn files(flow: &mut Flow) -> Converted<()> {
    const FIELDS: &[(&str, &str)] = &[
        ("filename", "path"),
        ("short_filename", "name"),
        ("path", "folder"),
        ("type", "kind"),
        ("exists", "exists"),
        ("ishidden", "hidden"),
        ("isreadable", "readable"),
        ("iswriteable", "writable"),
        ("lastmodifiedtime", "modified"),
        ("size", "size"),
        ("extension", "extension"),
        ("uri", "url"),
        ("rooturi", "root"),
    ];
    let own = flow.xml;
    own.ignore("isaddresult|filename_Field");
    let field = |tag| Some(escaped(own.text(tag))).filter(|name| !name.is_empty());
    let search = json!({
        "names-field": field("wildcard_Field"), "except-field": field("exclude_wildcard_Field"),
        "subfolders": on(own.flag("dynamic_include_subfolders")), "optional": true,
    });
    let may_be_missing = own.flag("doNotFailIfNoFile");
    let reader = match own.flag("filefield") {
        true => Reader::of_field(flow, "filename_Field", search)?,
        false => Reader::of_list(flow, may_be_missing, false)?,
    };
    let listed = match own.word("filter/filterfiletype").as_str() {
        "all_files" => "all",
        "only_folders" => "folders",
        _ => "files",
    };
    list(flow, reader, listed, FIELDS)?;
    // Kettle counts the row that would come next.
    limit(flow, 1)
}

pub fn folders(flow: &mut Flow) -> Converted<()> {
    const FIELDS: &[(&str, &str)] = &[
        ("folderName", "path"),
        ("short_folderName", "name"),
        ("path", "folder"),
        ("ishidden", "hidden"),
        ("isreadable", "readable"),
        ("iswriteable", "writable"),
        ("lastmodifiedtime", "modified"),
        ("uri", "url"),
        ("rooturi", "root"),
        ("childrens", "entries"),
    ];
    flow.xml.ignore("foldername_field");
    let reader = match flow.xml.flag("foldername_dynamic") {
        true => Reader::of_field(flow, "foldername_field", json!({ "subfolders": true, "optional": true }))?,
        false => Reader::of_list(flow, false, true)?,
    };
    list(flow, reader, "folders", FIELDS)?;
    limit(flow, 1)
}

pub fn exists(flow: &mut Flow) -> Converted<()> {
    let (own, mut reader) = (flow.xml, Reader::of_field(flow, "filenamefield", json!({}))?);
    own.ignore("addresultfilenames");
    reader.detail(flow, own.needed("resultfieldname")?, "exists");
    reader.tagged(flow, own.flag("includefiletype"), "filetypefieldname", "kind");
    reader.add(flow, json!({ "type": "file-list", "list": "itself" }));
    Ok(())
}

pub fn count(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("isaddresult|filename_Field|row_separator|files_count_fieldname");
    // Old files say `CR` for a line feed.
    if !["linefeed", "cr"].contains(&own.word("rowseparator_format").as_str()) {
        return Err(own.lacking("rowseparator_format"));
    }
    let mut reader = Reader::of_list(flow, false, false)?;
    let lines = reader.detail(flow, "lines", if own.flag("smartCount") { "lines" } else { "line-feeds" });
    reader.add(flow, json!({ "type": "file-list" }));
    let total = |tag, formula: String| own.needed(tag).map(|name| (Field::new(name, Kind::Integer), formula));
    let mut totals = vec![total("rows_count_fieldname", format!("coalesce(sum({}), 0)", lines.quoted()))?];
    if own.flag("files_count") {
        totals.push(total("files_count_fieldname", "count(*)".to_owned())?);
    }
    flow.project(totals);
    Ok(())
}

pub fn content(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("addresultfile|DynamicFilenameField|fields/field/repeat");
    let may_be_missing = own.flag("IsIgnoreMissingPath");
    let mut reader = match own.flag("IsInFields") {
        true => Reader::of_field(flow, "DynamicFilenameField", json!({ "optional": on(may_be_missing) }))?,
        false => Reader::of_list(flow, false, false)?,
    };
    let (mut content, mut sizes, mut is_in_order) = (None, Vec::new(), true);
    for xml in own.all("fields/field") {
        let field = declared(xml)?;
        if xml.word("element_type") == "size" {
            xml.ignore("trim_type");
            sizes.push((reader.detail(flow, &field.name, "size"), field));
        } else if content.replace((flow.claim(field), xml)).is_some() {
            return Err(xml.lacking("element_type"));
        } else {
            is_in_order = sizes.is_empty();
        }
    }
    reader.name_and_number(flow, false);
    reader.about_file(flow);
    let (skips_empty, encoding) = (own.flag("IsIgnoreEmptyFile"), given(own, "encoding"));
    if let Some(column @ (field, _)) = &content {
        let is_binary = field.kind == Kind::Binary;
        let settings = json!({ "type": "file-content", "field": escaped(&field.name), "binary": on(is_binary), "encoding": encoding, "skip-empty": on(skips_empty) });
        reader.add(flow, settings);
        if is_binary { column.1.ignore("trim_type") } else { parse(flow, column, field.quoted())? }
    } else if skips_empty {
        return Err(own.lacking("IsIgnoreEmptyFile"));
    } else {
        reader.add(flow, json!({ "type": "file-list" }));
    }
    for (size, field) in sizes.into_iter().filter(|(size, field)| size.kind != field.kind) {
        flow.set(field.named(&size.name), size.converted(&size.quoted(), field.kind)?);
    }
    if !is_in_order {
        flow.rows.all().map(|_| flow.arrange())?;
    }
    limit(flow, 0)
}

pub fn properties(flow: &mut Flow) -> Converted<()> {
    let (own, is_ini) = (flow.xml, flow.xml.word("file_type") == "ini");
    own.ignore("isaddresult|filename_Field|resetrownumber|section|encoding|ini_section_field");
    let mut reader = match own.flag("filefield") {
        true => Reader::of_field(flow, "filename_Field", json!({}))?,
        false => Reader::of_list(flow, false, false)?,
    };
    let columns = columns(flow)?;
    let part = |xml: Xml| if xml.word("column") == "value" { "value" } else { "key" };
    let mut fields = Map::from_iter(columns.iter().map(|(field, xml)| (escaped(&field.name), part(*xml).into())));
    let before = flow.rows.fields.len();
    if own.flag("rownum") && own.flag("resetrownumber") {
        return Err(own.lacking("resetrownumber"));
    }
    reader.name_and_number(flow, false);
    let has_section = own.flag("ini_section") && !own.text("ini_section_field").is_empty();
    let is_in_order = !has_section || flow.rows.fields.len() == before;
    if has_section {
        let field = flow.claim(Field::new(own.text("ini_section_field"), Kind::Text));
        fields.insert(escaped(&field.name), "section".into());
    }
    reader.about_file(flow);
    // Java reads a properties file as Latin-1, whatever the step says.
    let encoding = if is_ini { given(own, "encoding") } else { Some("iso-8859-1".to_owned()) };
    let settings = json!({
        "type": "properties-input", "ini": on(is_ini), "section": given(own, "section").filter(|_| is_ini), "fields": fields, "encoding": encoding,
        "fill-parameters": on(own.flag("resolvevaluevariable")),
    });
    reader.add(flow, settings);
    if !is_in_order {
        flow.rows.all().map(|_| flow.arrange())?;
    }
    columns.iter().try_for_each(|column| parse(flow, column, column.0.quoted()))?;
    repeat(flow, &columns);
    limit(flow, 0)
}

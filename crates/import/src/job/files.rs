//! Text files, and files on HDFS.

use samovar_model::Problem;
use samovar_step::convert::legacy_mask::LegacyMask;
use serde_json::{Value, json};

use super::columns::Column;
use super::{Dialect, Part};
use crate::formulas::{field, literal};
use crate::options::{self, Converted};
use crate::{codes, draft};

/// A path whose last name has no suffix and no wildcard is taken for a folder, which is read with all that is below it.
fn pattern(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_file = (name.contains(['.', '*', '?']) || std::path::Path::new(path).is_file())
        && !std::path::Path::new(path).is_dir();
    if is_file { path.to_owned() } else { format!("{}/**/[!_.]*", path.trim_end_matches('/')) }
}

/// `settings` are those that each kind of text has.
fn read_text(part: &mut Part, paths: Vec<String>, columns: &[Column], mut settings: Value) -> Converted<()> {
    let options = part.options;
    if !["", "gzip", "bzip2", "none"].contains(&options.word("compress").as_str()) {
        return Err(options.lacking("compress"));
    }
    let own = json!({
        "type": "csv-input", "encoding": options.text("encoding|charset"), "header": false, "skip-lines": u8::from(options.flag("skipHeader")), "infer": false,
        "null-text": options::text(options.get("nullFormat")).unwrap_or_else(|| "\\N".to_owned()), "keep-empty-rows": true,
    });
    draft::extend(&mut settings, &own);
    for path in paths {
        settings["path"] = pattern(&path).into();
        part.draft.input(settings.clone());
    }
    part.arrange(
        columns,
        |place, column| Ok(field(&format!("column{}", column.index.unwrap_or(place) + 1))),
        Column::parsing,
    )
}

pub fn text_reader(part: &mut Part) -> Converted<()> {
    part.options.needed("path")?;
    let delimiter = part.options.text("fieldDelimiter").unwrap_or_else(|| ",".to_owned());
    let columns = Column::all(part.options.get("column"))?;
    read_text(part, part.options.texts("path"), &columns, json!({ "delimiter": delimiter }))
}

pub fn hdfs_reader(part: &mut Part) -> Converted<()> {
    let (options, is_chunjun) = (part.options, part.dialect == Dialect::ChunJun);
    let (system, kind, filter) = (
        part.connections.hdfs(options)?,
        options.word("fileType"),
        options.text("filterRegex").map(|filter| format!("^(?:{filter})$")),
    );
    options.needed("path")?;
    let whole = |path: &str| if path.contains("://") { path.to_owned() } else { format!("{system}{path}") };
    let paths = Vec::from_iter(options.texts("path").iter().flat_map(|paths| paths.split(',').map(whole)));
    let (delimiter, mut columns) = (options.text("fieldDelimiter"), Column::all(options.get("column"))?);
    for column in columns.iter_mut().filter(|column| column.is_partition) {
        let key = format!("{}=", column.name.as_deref().unwrap_or_default());
        let named = paths.iter().flat_map(|path| path.split('/')).find_map(|folder| folder.strip_prefix(&key));
        let only = named.filter(|value| paths.len() == 1 && !value.contains(['*', '?']));
        column.constant = Some(only.ok_or_else(|| options::lacking("isPart", &true.into()))?.to_owned());
    }
    match kind.as_str() {
        "text" | "csv" => {
            let delimiter = delimiter.unwrap_or_else(|| if is_chunjun { "\\u0001" } else { "," }.to_owned());
            read_text(
                part,
                paths,
                &columns,
                json!({ "name-filter": filter, "delimiter": delimiter.replace("\\001", "\\u0001"), "quote": is_chunjun.then_some("") }),
            )
        }
        "orc" | "parquet" => {
            options.ignore("encoding|compress|nullFormat");
            paths.iter().for_each(|path| {
                part.draft
                    .input(json!({ "type": format!("{kind}-input"), "path": pattern(path), "name-filter": filter }))
            });
            let read = columns.iter().filter(|column| column.constant.is_none());
            if read.clone().all(|column| column.name.is_some() && (is_chunjun || column.index.is_none())) {
                return part.arrange(
                    &columns,
                    |_, column| Ok(field(column.name.as_deref().unwrap_or_default())),
                    |_| Ok(Value::Null),
                );
            }
            let last = read
                .map(|column| column.index)
                .max()
                .flatten()
                .filter(|last| *last < 10_000)
                .ok_or_else(|| options.lacking("column"))?;
            let names = Vec::from_iter((1..=last + 1).map(|number| format!("column{number}")));
            part.draft.then("numbered", json!({ "type": "select", "names": names, "drop-unnamed": true }));
            part.arrange(
                &columns,
                |place, column| Ok(field(&format!("column{}", column.index.unwrap_or(place) + 1))),
                |_| Ok(Value::Null),
            )
        }
        _ => Err(options.lacking("fileType")),
    }
}

/// The file's path without its suffix, and the names of the others in its folder that it replaces, unless it is added to them.
fn destination(part: &Part, system: &str) -> Converted<(String, Option<String>)> {
    let options = part.options;
    let (folder, name) =
        (format!("{system}{}", options.needed("path")?.trim_end_matches('/')), options.text("fileName"));
    let (folder, prefix) = match part.dialect {
        Dialect::ChunJun => (name.iter().fold(folder, |folder, name| format!("{folder}/{name}")), "part".to_owned()),
        Dialect::DataX => (folder, options.needed("fileName")?),
    };
    match options.word("writeMode").as_str() {
        "" | "append" => Ok((format!("{folder}/{prefix}"), None)),
        "truncate" => Ok((format!("{folder}/{prefix}"), Some(format!("{prefix}*")))),
        "overwrite" => Ok((format!("{folder}/{prefix}"), Some("*".to_owned()))),
        _ => Err(options.lacking("writeMode")),
    }
}

pub fn text_writer(part: &mut Part) -> Converted<()> {
    let (options, (path, replaces)) = (part.options, destination(part, "")?);
    options.ignore("fileFormat");
    if let Some(mask) = options.text("dateFormat|format") {
        LegacyMask::new(&mask).map_err(|_| options.lacking("dateFormat|format"))?;
        let formula = format!("if_time(_, legacy_date_format(_, {}), _)", literal(&mask));
        part.draft.then("dates", json!({ "type": "formula", "every-field": formula }));
    }
    let packed =
        [("", ""), ("gzip", ".gz"), ("bzip2", ".bz2")].into_iter().find(|(name, _)| *name == options.word("compress"));
    let (path, header) = (
        path + &options.text("suffix").unwrap_or_default() + packed.ok_or_else(|| options.lacking("compress"))?.1,
        options.texts("header"),
    );
    part.rename(&header);
    part.draft.note(Problem::new(codes::ONE_FILE_WRITTEN).arg("path", &path));
    let settings = json!({
        "type": "csv-output", "path": path, "unique-name": replaces.is_none().then_some(true), "replaces": replaces, "delimiter": options.text("fieldDelimiter"), "encoding": options.text("encoding|charset"),
        "header": !header.is_empty(), "quote-blanks": false, "null-text": options::text(options.get("nullFormat")).unwrap_or_else(|| "null".to_owned()),
    });
    part.draft.then("writer", settings);
    Ok(())
}

/// Samovar's name for `compress`.
pub fn compression(part: &Part, format: &str) -> Converted<&'static str> {
    match (part.options.word("compress").as_str(), format) {
        ("" | "none", _) => Ok("none"),
        ("snappy", _) => Ok("snappy"),
        ("gzip" | "zlib", "orc") => Ok("zlib"),
        ("gzip", _) => Ok("gzip"),
        ("bzip2", "text") => Ok("bzip2"),
        _ => Err(part.options.lacking("compress")),
    }
}

pub fn hdfs_writer(part: &mut Part) -> Converted<()> {
    let (options, system) = (part.options, part.connections.hdfs(part.options)?);
    options.ignore(
        "fieldDelimiter|encoding|charsetName|nullFormat|maxFileSize|nextCheckRows|rowGroupSize|enableDictionary",
    );
    let (kind, columns, (path, replaces)) =
        (options.word("fileType"), Column::all(options.get("column"))?, destination(part, &system)?);
    if !["text", "orc", "parquet"].contains(&kind.as_str()) || columns.is_empty() {
        return Err(options.lacking(if columns.is_empty() { "column" } else { "fileType" }));
    }
    let (names, all) = (part.declare(&columns)?, options.texts("fullColumnName"));
    if !all.is_empty() && all != names {
        return Err(options.lacking("fullColumnName"));
    }
    options.ignore("fullColumnType");
    let (packed, is_chunjun) = (compression(part, &kind)?, part.dialect == Dialect::ChunJun);
    let mut settings = if kind == "text" {
        let suffix =
            [("gzip", ".gz"), ("bzip2", ".bz2"), ("snappy", ".snappy")].into_iter().find(|(name, _)| *name == packed);
        let delimiter = options::text(options.get("fieldDelimiter")).unwrap_or_else(|| "\\u0001".to_owned());
        json!({
            "type": "csv-output", "path": path + suffix.map_or("", |(_, suffix)| suffix), "header": false, "unquoted": true,
            "delimiter": delimiter.replace("\\001", "\\u0001"), "encoding": options.text("encoding|charsetName"),
            "null-text": options::text(options.get("nullFormat")).unwrap_or_else(|| if is_chunjun { "\\N" } else { "" }.to_owned()),
        })
    } else {
        let has_times = kind == "parquet" && columns.iter().any(|column| column.kind == "timestamp");
        json!({ "type": format!("{kind}-output"), "path": format!("{path}.{kind}"), "compression": packed, "for-hive": has_times.then_some(true) })
    };
    (settings["unique-name"], settings["replaces"]) = (json!(replaces.is_none().then_some(true)), json!(replaces));
    part.draft.then("writer", settings);
    Ok(())
}

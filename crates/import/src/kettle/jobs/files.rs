//! The entries that look for files, and that change them.

use serde_json::{Value, json};

use super::{Actions, Entry};
use crate::draft::on;
use crate::kettle::values::varying;
use crate::kettle::xml::Xml;
use crate::options::Converted;

pub fn path(xml: Xml, tag: &str) -> Converted<String> {
    let written = varying(xml.needed(tag)?.trim()).replace('\\', "/");
    // Kettle 6 and later put the name of a file system before a path.
    let bare = written
        .split_once("_URL-")
        .map_or(written.as_str(), |(_, rest)| rest.split_once('-').map_or(rest, |(_, rest)| rest));
    Ok(bare.trim_start_matches("file://").to_owned())
}

/// The pattern for the files of the folder at `tag` that a regular expression matches, if it is simple enough. Without one, that path.
fn matching(xml: Xml, tag: &str, wildcard: &str) -> Converted<String> {
    let (folder, mut rest, mut pattern) =
        (path(xml, tag)?, xml.text(wildcard).trim_start_matches('^').trim_end_matches('$'), String::new());
    while let Some(sign) = rest.chars().next() {
        let forms =
            [(".*", "*"), (".+", "?*"), (r"\.", "."), (r"\-", "-"), (r"\d", "[0-9]"), ("[0-9]", "[0-9]"), (".", "?")];
        let (length, form) = match forms.iter().find(|(form, _)| rest.starts_with(form)) {
            Some((written, form)) => (written.len(), *form),
            None if sign.is_alphanumeric() || "_- ".contains(sign) => (sign.len_utf8(), &rest[..sign.len_utf8()]),
            None => return Err(xml.lacking(wildcard)),
        };
        pattern += form;
        rest = &rest[length..];
    }
    Ok(if pattern.is_empty() { folder } else { format!("{}/{pattern}", folder.trim_end_matches('/')) })
}

fn files(operation: &str, path: String) -> Value {
    json!({ "type": "files", "operation": operation, "path": path })
}

pub fn exist(entry: &mut Entry) -> Actions {
    let listed = entry.xml.all("fields/field").into_iter().map(|xml| path(xml, "name"));
    let own = (!entry.xml.text("filename").is_empty()).then(|| path(entry.xml, "filename"));
    own.into_iter().chain(listed).map(|path| Ok(json!({ "type": "file-exists", "path": path? }))).collect()
}

pub fn wait(entry: &mut Entry) -> Actions {
    let xml = entry.xml;
    xml.ignore("file_size_check|add_filename_result");
    let seconds = |tag| Some(varying(xml.text(tag).trim())).filter(|text| !["", "0"].contains(&text.as_str()));
    Ok(vec![json!({
        "type": "wait-for-file", "path": path(xml, "filename")?, "poll-seconds": seconds("check_cycle_time"), "timeout-seconds": seconds("maximum_timeout"),
    })])
}

pub fn folder(entry: &mut Entry) -> Actions {
    let mut action = files("make-folder", path(entry.xml, "foldername")?);
    action["strict"] = on(entry.xml.flag("fail_of_folder_exists|fail_if_folder_exists")).into();
    Ok(vec![action])
}

pub fn touch(entry: &mut Entry) -> Actions {
    entry.xml.ignore("add_filename_result");
    Ok(vec![files(if entry.xml.flag("fail_if_file_exists") { "write" } else { "touch" }, path(entry.xml, "filename")?)])
}

pub fn write(entry: &mut Entry) -> Actions {
    let (xml, mut action) = (entry.xml, files("write", path(entry.xml, "filename")?));
    xml.ignore("createParentFolder");
    if !["", "utf-8"].contains(&xml.word("encoding").as_str()) {
        return Err(xml.lacking("encoding"));
    }
    (action["text"], action["overwrite"]) = (varying(xml.text("content")).into(), true.into());
    Ok(vec![action])
}

pub fn delete(entry: &mut Entry) -> Actions {
    let (xml, is_folders) = (entry.xml, entry.xml.word("type") == "delete_folders");
    xml.ignore("limit_folders");
    if !["", "success_if_no_errors"].contains(&xml.word("success_condition").as_str()) {
        return Err(xml.lacking("success_condition"));
    }
    let own = (!xml.text("filename").is_empty()).then(|| path(xml, "filename"));
    let action = |path: Converted<String>| {
        let mut action = files("delete", path?);
        (action["folders"], action["strict"]) = (on(is_folders).into(), on(xml.flag("fail_if_file_not_exists")).into());
        Ok(action)
    };
    own.into_iter()
        .chain(xml.all("fields/field").into_iter().map(|xml| matching(xml, "name", "filemask")))
        .map(action)
        .collect()
}

pub fn transfer(entry: &mut Entry) -> Actions {
    let own = entry.xml;
    own.ignore(
        "copy_empty_folders|move_empty_folders|add_result_filesname|create_destination_folder|nr_errors_less_than",
    );
    own.ignore("ifmovedfileexists|AddDateBeforeExtension|AddMovedDateBeforeExtension");
    let is_move = own.word("type") == "move_files" || own.flag("remove_source_files");
    let overwrites = own.flag("overwrite_files") || own.word("iffileexists") == "overwrite_file";
    let skips = !overwrites && own.word("iffileexists") != "fail";
    if skips && !["", "do_nothing"].contains(&own.word("iffileexists").as_str()) {
        return Err(own.lacking("iffileexists"));
    } else if let Some(tag) = ["add_date", "add_time"].into_iter().find(|tag| own.flag(tag)) {
        return Err(own.lacking(tag));
    } else if !["", "success_if_no_errors"].contains(&own.word("success_condition").as_str()) {
        return Err(own.lacking("success_condition"));
    }
    let (mut actions, is_file) = (Vec::new(), own.flag("destination_is_a_file"));
    for xml in own.all("fields/field") {
        xml.ignore("source_configuration_name|destination_configuration_name");
        let (mut action, to) = (
            files(if is_move { "move" } else { "copy" }, matching(xml, "source_filefolder", "wildcard")?),
            path(xml, "destination_filefolder")?,
        );
        action["to"] = if is_file { to } else { format!("{}/", to.trim_end_matches('/')) }.into();
        (action["overwrite"], action["skip-existing"]) = (on(overwrites).into(), on(skips).into());
        actions.push(action);
    }
    Ok(actions)
}

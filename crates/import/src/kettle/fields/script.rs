//! ScriptValueMod. Its scripts stay as they are, but for a few of Rhino's and Java's phrases that JavaScript has too.

use regex::Regex;
use samovar_model::Problem;
use samovar_model::template::escaped;
use serde_json::{Map, json};

use super::{codes, sources};
use crate::kettle::flow::Flow;
use crate::kettle::values::Field;
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// Each pattern, and what takes its place.
const PHRASES: [(&str, &str); 8] = [
    (r"\bfor\s+each\s*\(\s*((?:var\s+)?\w+)\s+in\s+([\w.]+)\s*\)", "for ($1 of Object.values($2))"),
    (r"(?m)^[ \t]*java;", ""),
    (r"\bnew\s+(?:Packages\.)?java\.util\.Date\(([^,()]*)\)", "new Date($1)"),
    (r"\b(?:Packages\.)?java\.lang\.System\.currentTimeMillis\(", "Date.now("),
    (r"\b(?:Packages\.)?java\.lang\.Math\.(abs|ceil|floor|max|min|pow|random|round|sqrt)\(", "Math.$1("),
    (r"\b_(?:step|transform)_\.getVariable\(", "getVariable("),
    (r"\b_(?:step|transform)_\.log(?:Basic|Minimal)\(", "writeToLog("),
    (r"\b_(?:step|transform)_\.logError\(", "writeToLog(\"e\", "),
];

/// The ways to Java, and those of Kettle's functions that scripts here lack.
const LACKING: &str = "Packages java javax org com importPackage importClass JavaImporter JavaAdapter XML XMLList _step_ _transform_ \
    fireToDB execProcess sendMail resolveIP setEnvironmentVar LoadScriptFile LoadScriptFromTab appendToFile loadFileContent \
    fileExists isFile isFolder createFolder deleteFile copyFile moveFile touch getFileSize getFileExtension getShortFilename \
    getParentFoldername getLastModifiedTime isCodepage isMailValid isEmailValid getFiscalDate escapeHtml unEscapeHtml";

fn code(flow: &Flow, tab: Xml) -> Converted<String> {
    let mut code = tab.text("jsScript_script").to_owned();
    for other in flow.xml.all("jsScripts/jsScript") {
        let call = format!("LoadScriptFromTab(\"{}\")", other.text("jsScript_name"));
        code = code.replacen(&call, &format!("{}\n", other.text("jsScript_script")), 1);
    }
    for (pattern, by) in PHRASES {
        code = Regex::new(pattern).map_err(Problem::internal)?.replace_all(&code, by).into_owned();
    }
    Ok(code)
}

pub fn convert(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("optimizationLevel|jsScripts");
    // Files from before the tabs have one script, and no choice of mode.
    let has_objects = own.flag("compatible") || (own.all("compatible").is_empty() && !super::is_hop(flow));
    let mut parts = [own.text("script").to_owned(), String::new(), String::new()];
    for tab in own.all("jsScripts/jsScript") {
        if let Some(role @ 0..=2) = tab.number("jsScript_type")? {
            parts[role as usize] = code(flow, tab)?;
        }
    }
    let mut named = Vec::new();
    for part in &parts {
        named.extend(samovar_script::free_names(part).map_err(|problems| problems.into_first())?);
    }
    let is_used = |name: &&str| named.iter().any(|own| own == name) && flow.rows.find(name).is_none();
    // A name such as `org` may be a field's, or a variable's.
    let is_called =
        |name: &&str| parts.iter().any(|part| part.contains(&format!("{name}(")) || part.contains(&format!("{name}.")));
    if let Some(name) = LACKING.split_whitespace().filter(is_used).find(is_called) {
        return Err(Problem::new(codes::SCRIPT_REACHES_OUT).arg("name", name));
    }
    for name in ["_TransformationName_", "_PipelineName_"].into_iter().filter(is_used) {
        parts[1] = format!("var {name} = {};\n{}", json!(flow.servers.root.text("info/name")), parts[1]);
    }
    let (mut rows, mut fields, mut variables) = (flow.rows.clone(), Vec::<Field>::new(), Map::new());
    let mut added = Vec::new();
    for xml in own.all("fields/field") {
        let (field, name) = (sources::declared(xml)?, xml.needed("rename|name")?);
        let name = if xml.flag("replace") { rows.field(name).name } else { rows.free(name) };
        if name != field.name {
            variables.insert(escaped(&name), escaped(&field.name).into());
        }
        added.extend((!xml.flag("replace")).then(|| name.clone()));
        fields.push(field.named(&name));
        rows.set(field.named(&name));
    }
    let [code, start, end] = parts.map(|part| Some(part).filter(|part| !part.is_empty()));
    flow.add(json!({
        "type": "script", "code": code.unwrap_or_default(), "start": start, "end": end, "fields": sources::typed(&fields, |field| field.kind),
        "variables": variables, "lenient": true, "field-objects": has_objects.then_some(true),
    }));
    added.iter().for_each(|name| flow.keep_apart(name));
    flow.rows.fields = rows.fields;
    Ok(())
}

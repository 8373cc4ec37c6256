//! The entries that ask a question.

use regex::Regex;
use samovar_model::template::escaped;
use serde_json::json;

use super::chores::table_of;
use super::{Actions, Entry};
use crate::formulas::raw;
use crate::kettle::values::{Field, Kind, template, varying};
use crate::kettle::xml::Xml;
use crate::options::{self, Converted};

/// Kettle's own variables in a script, and what gives each here.
const GLOBALS: [(&str, &str); 3] = [
    ("errors", "previous_result.getNrErrors()"),
    ("rows", "previous_result.getRows()"),
    ("is_windows", if cfg!(windows) { "true" } else { "false" }),
];

const LACKING: &str = r"\b(Packages\.|java\.|_entry_|_action_|lines_(input|output|updated|rejected|read|written)\b|exit_status\b|getNrLines\w+|getResultFiles\w*|getExitStatus|getLogText|getParentJob|getJobMeta|setParameterValue)";

/// The variable that takes the value of a result row's field.
const VALUE: &str = "evaluated_value";

fn found<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let all =
        Regex::new(pattern).map(|pattern| Vec::from_iter(pattern.captures_iter(text).filter_map(|found| found.get(1))));
    all.into_iter().flatten().map(|found| found.as_str()).collect()
}

pub fn script(entry: &mut Entry) -> Actions {
    let code = entry.xml.needed("script")?.replace("parent_workflow", "parent_job");
    if let Some(word) = found(LACKING, &code).first() {
        return Err(options::lacking("script", &(*word).into()));
    }
    let used = GLOBALS.iter().filter(|(name, _)| !found(&format!(r"(?:^|[^.\w])({name})\b"), &code).is_empty());
    let declared = String::from_iter(used.map(|(name, value)| format!("var {name} = {value};\n")));
    entry
        .private
        .extend(found(r#"parent_job\.setVariable\(\s*["']([^"']+)["']\s*,"#, &code).into_iter().map(str::to_owned));
    Ok(vec![json!({ "type": "script", "code": declared + &code })])
}

/// `value` against the bounds, each of which `bound` gives by its tag.
fn compared(xml: Xml, tag: &str, value: &str, bound: impl Fn(&str) -> Converted<String>) -> Converted<String> {
    let sign = match xml.word(tag).trim_start_matches("rows_count_") {
        "" | "equal" => "=",
        "different" => "<>",
        "smaller" => "<",
        "smallequal" | "smaller_equal" => "<=",
        "greater" => ">",
        "greaterequal" | "greater_equal" => ">=",
        "between" => {
            return Ok(format!(
                "{value} between {} and {}",
                bound(xml.text("minvalue"))?,
                bound(xml.text("maxvalue"))?
            ));
        }
        word @ ("inlist" | "notinlist") if !xml.text("comparevalue").contains("${") => {
            let listed = xml.text("comparevalue").split(',').map(bound).collect::<Converted<Vec<_>>>()?;
            return Ok(format!("{value} {}in ({})", if word == "inlist" { "" } else { "not " }, listed.join(", ")));
        }
        _ => return Err(xml.lacking(tag)),
    };
    Ok(format!("{value} {sign} {}", bound(xml.text("comparevalue|limit"))?))
}

fn of_text(xml: Xml, value: &str) -> Converted<String> {
    let (word, other) = (xml.word("successcondition"), xml.text("comparevalue"));
    let (not, function) = word.strip_prefix("not").map_or(("", word.as_str()), |rest| ("not ", rest));
    Ok(match function {
        "contains" => format!("{not}contains({value}, {})", template(other)),
        "startswith" | "statswith" => format!("{not}startswith({value}, {})", template(other)),
        "endswith" => format!("{not}endswith({value}, {})", template(other)),
        "regexp" => format!("regexp_like({value}, {})", template(&format!("^(?:{other})$"))),
        _ => compared(xml, "successcondition", value, |text| Ok(template(text)))?,
    })
}

pub fn simple(entry: &mut Entry) -> Actions {
    let (xml, mut actions) = (entry.xml, Vec::new());
    xml.ignore("fieldname|variablename|fieldtype|mask|comparevalue|minvalue|maxvalue");
    xml.ignore("successcondition|successnumbercondition|successbooleancondition|successwhenvarset");
    let mut name = VALUE.to_owned();
    if xml.word("valuetype") == "variable" {
        name = varying(xml.needed("variablename")?.trim()).trim_start_matches("${").trim_end_matches('}').to_owned();
        if xml.flag("successwhenvarset") {
            return Ok(vec![json!({ "type": "script", "code": format!("getVariable({}, '') != '';", json!(name)) })]);
        }
    } else {
        let field = json!(xml.needed("fieldname")?);
        let code =
            format!("parent_job.setVariable('{VALUE}', previous_result.getRows().get(0).getString({field}, ''));");
        actions.push(json!({ "type": "script", "code": code }));
        entry.private.push(name.clone());
    }
    let (value, mask) = (template(&format!("${{{name}}}")), xml.text("mask").to_owned());
    let condition = match xml.word("fieldtype").as_str() {
        "" | "string" => of_text(xml, &value)?,
        "number" => compared(xml, "successnumbercondition", &format!("bigint({value})"), |text| {
            Ok(format!("bigint({})", template(text)))
        })?,
        "datetime" => {
            let form = Field { mask, ..Field::new("", Kind::Date) };
            compared(xml, "successnumbercondition", &form.parsed(&value)?, |text| form.parsed(&template(text)))?
        }
        "boolean" => {
            let not = if xml.word("successbooleancondition") == "false" { "not " } else { "" };
            format!("upper({value}) {not}in ('Y', 'YES', 'TRUE', '1')")
        }
        _ => return Err(xml.lacking("fieldtype")),
    };
    actions.push(json!({ "type": "condition", "condition": condition }));
    Ok(actions)
}

pub fn table(entry: &mut Entry) -> Actions {
    Ok(vec![
        json!({ "type": "table-exists", "connection": entry.connection()?, "table": table_of(entry.xml, "tablename")? }),
    ])
}

pub fn rows(entry: &mut Entry) -> Actions {
    let xml = entry.xml;
    xml.ignore("schemaname|tablename|custom_sql|is_usevars|clear_result_rows");
    let counted = match xml.flag("is_custom_sql") {
        true => {
            let sql = xml.needed("custom_sql")?.trim().trim_end_matches(';');
            format!("(\n{}\n) counted", if xml.flag("is_usevars") { raw(&varying(sql)) } else { escaped(sql) })
        }
        false => table_of(xml, "tablename")?,
    };
    let condition = compared(xml, "success_condition", "n", |text| {
        Ok(if text.is_empty() { "0".to_owned() } else { varying(text) })
    })?;
    let sql = format!("select count(*) as n from {counted}");
    Ok(vec![
        json!({ "type": "table-condition", "connection": entry.connection()?, "sql": sql, "condition": condition }),
    ])
}

/// Kettle says no too when it runs a file.
pub fn repository(entry: &mut Entry) -> Actions {
    entry.xml.ignore("isspecificrep|repname|isspecificuser|username");
    Ok(vec![json!({ "type": "condition", "condition": "false" })])
}

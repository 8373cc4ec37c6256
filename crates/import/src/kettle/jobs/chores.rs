//! The entries that steer a job, or do something outside it.

use samovar_model::Problem;
use samovar_model::parameters::is_referred_to;
use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use super::{Actions, Entry, codes};
use crate::formulas::raw;
use crate::kettle::values::{given, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

const MAIL_PASSWORD: &str = "SAMOVAR_MAIL_PASSWORD";

pub fn table_of(xml: Xml, tag: &str) -> Converted<String> {
    let table = varying(xml.needed(tag)?);
    Ok(given(xml, "schemaname").map_or(table.clone(), |schema| format!("{schema}.{table}")))
}

/// Also Start.
pub fn dummy(entry: &mut Entry) -> Actions {
    entry.xml.ignore("start|dummy|repeat|schedulerType|interval|intervalSeconds|intervalMinutes|hour|minutes|weekDay|DayOfMonth|doNotWaitOnFirstExecution");
    Ok(vec![json!({ "type": "wait", "seconds": 0 })])
}

pub fn success(_: &mut Entry) -> Actions {
    Ok(vec![json!({ "type": "success" })])
}

pub fn abort(entry: &mut Entry) -> Actions {
    entry.xml.ignore("always_log_rows");
    Ok(vec![json!({ "type": "abort", "message": given(entry.xml, "message") })])
}

pub fn delay(entry: &mut Entry) -> Actions {
    let (xml, time) = (entry.xml, varying(entry.xml.text("maximumTimeout").trim()));
    let unit = match xml.word("scaletime").as_str() {
        "1" | "minutes" => 60,
        "2" | "hours" => 3600,
        _ => 1,
    };
    let wait = |seconds: Value| json!({ "type": "wait", "seconds": seconds });
    Ok(match time.parse::<u32>() {
        Ok(time) => vec![wait((u64::from(time) * unit).into())],
        Err(_) if unit == 1 && time.contains("${") => vec![wait(time.into())],
        Err(_) => {
            let name = time
                .strip_prefix("${")
                .and_then(|rest| rest.strip_suffix('}'))
                .ok_or_else(|| xml.lacking("maximumTimeout"))?;
            let code = format!("parent_job.setVariable('wait_seconds', getVariable({}, '0') * {unit});", json!(name));
            entry.private.push("wait_seconds".to_owned());
            vec![json!({ "type": "script", "code": code }), wait("${wait_seconds}".into())]
        }
    })
}

pub fn variables(entry: &mut Entry) -> Actions {
    let (mut groups, fills) = (vec![Map::new()], entry.xml.flag("replacevars"));
    entry.xml.ignore("file_variable_type");
    for xml in entry.xml.all("fields/field") {
        let (name, value) = (xml.needed("variable_name")?, xml.text("variable_value"));
        let value = if fills { varying(value) } else { escaped(value) };
        // Kettle sets them one after another.
        if groups.last().is_some_and(|set| set.keys().any(|name| is_referred_to(name, &value.to_lowercase()))) {
            groups.push(Map::new());
        }
        groups.last_mut().into_iter().for_each(|set| drop(set.insert(name.to_owned(), value.as_str().into())));
        entry.private.extend(xml.word("variable_type").starts_with("current").then(|| name.to_owned()));
    }
    Ok(groups
        .into_iter()
        .filter(|set| !set.is_empty())
        .map(|set| json!({ "type": "set-variables", "variables": set }))
        .collect())
}

pub fn log(entry: &mut Entry) -> Actions {
    let parts = ["logsubject|titremessage", "logmessage|bodymessage"].map(|tag| given(entry.xml, tag));
    let (message, is_error) =
        (Vec::from_iter(parts.into_iter().flatten()).join(": "), entry.xml.word("loglevel") == "error");
    Ok(vec![json!({ "type": "log", "message": message, "warning": is_error.then_some(true) })])
}

pub fn sql(entry: &mut Entry) -> Actions {
    let (xml, fills) = (entry.xml, entry.xml.flag("useVariableSubstitution"));
    xml.ignore("sql|sqlfilename|sendOneStatement|sqlfilename_encoding");
    let (key, value) = match xml.flag("sqlfromfile") {
        true => ("file", super::files::path(xml, "sqlfilename")?),
        false if fills => ("sql", raw(&varying(xml.needed("sql")?))),
        false => ("sql", escaped(xml.needed("sql")?)),
    };
    Ok(vec![json!({ "type": "sql", "connection": entry.connection()?, key: value, "autocommit": true })])
}

pub fn truncate(entry: &mut Entry) -> Actions {
    let connection = entry.connection()?;
    let is_sqlite = entry.servers.connections.0.get(&connection).is_some_and(|known| known.url.contains("sqlite:"));
    let words = if is_sqlite { "delete from" } else { "truncate table" };
    let action = |xml| {
        Ok(
            json!({ "type": "sql", "connection": connection, "sql": format!("{words} {}", table_of(xml, "name")?), "autocommit": true }),
        )
    };
    entry.xml.all("fields/field").into_iter().map(action).collect()
}

pub fn shell(entry: &mut Entry) -> Actions {
    let xml = entry.xml;
    xml.ignore("script|filename");
    let command = if xml.flag("insertScript") {
        raw(&varying(xml.needed("script")?)).replace("\r\n", "\n")
    } else {
        let arguments =
            (0..).map_while(|number| xml.all(&format!("argument{number}")).pop()).chain(xml.all("arguments/argument"));
        let words =
            [super::files::path(xml, "filename")?].into_iter().chain(arguments.map(|word| varying(word.own_text())));
        let quoted = |word: String| {
            if cfg!(windows) { format!("\"{word}\"") } else { format!("'{}'", word.replace('\'', r"'\''")) }
        };
        Vec::from_iter(words.map(quoted)).join(" ")
    };
    Ok(vec![json!({ "type": "shell", "command": command, "folder": given(xml, "work_directory") })])
}

pub fn mail(entry: &mut Entry) -> Actions {
    let xml = entry.xml;
    xml.ignore(
        "include_date|contact_person|contact_phone|encoding|priority|importance|sensitivity|use_Priority|replytoname",
    );
    xml.ignore("auth_user|auth_password|secureconnectiontype|filetypes|zip_files|zip_name");
    let (logs_in, is_secure) = (xml.flag("use_auth"), xml.flag("use_secure_auth"));
    let scheme = if is_secure && xml.word("secureconnectiontype") == "ssl" { "smtps" } else { "smtp" };
    let server =
        format!("{scheme}://{}:{}", varying(xml.needed("server")?), given(xml, "port").unwrap_or("25".to_owned()));
    let addresses = |tag| Vec::from_iter(varying(xml.text(tag)).split_whitespace().map(str::to_owned));
    if xml.text("replyToAddresses|replyto") != xml.text("replyto") {
        return Err(xml.lacking("replyToAddresses"));
    }
    entry.notes.extend((!xml.flag("only_comment")).then(|| Problem::new(codes::MAIL_WITHOUT_LOG)));
    let password =
        Problem::new(crate::codes::PASSWORD_LEFT_OUT).arg("name", xml.text("name")).arg("variable", MAIL_PASSWORD);
    entry.notes.extend(logs_in.then_some(password));
    Ok(vec![json!({
        "type": "mail", "server": server, "user": given(xml, "auth_user").filter(|_| logs_in), "password-env": logs_in.then_some(MAIL_PASSWORD),
        "from": varying(xml.needed("replyto")?), "to": addresses("destination"), "cc": addresses("destinationCc"),
        "subject": varying(xml.text("subject")), "body": given(xml, "comment"),
    })])
}

pub fn http(entry: &mut Entry) -> Actions {
    let xml = entry.xml;
    xml.ignore("url_fieldname|upload_fieldname|dest_fieldname|targetfilename_extension|targetfilename_extention|addfilenameresult");
    let header = |xml: Xml| {
        let name = xml.needed("header_name")?;
        let is_secret = samovar_model::secrets::is_secret(name) || name.eq_ignore_ascii_case("authorization");
        if is_secret {
            Err(xml.lacking("header_name"))
        } else {
            Ok((name.to_owned(), varying(xml.text("header_value")).into()))
        }
    };
    let headers = xml.all("headers/header").into_iter().map(header).collect::<Converted<Map<_, _>>>()?;
    let (url, file) = (raw(&varying(xml.needed("url")?)), super::files::path(xml, "targetfilename")?);
    Ok(vec![json!({ "type": "http", "url": url, "headers": headers, "file": file })])
}

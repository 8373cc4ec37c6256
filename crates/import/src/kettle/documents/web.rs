//! The steps that send a request for each row.

use samovar_model::template::escaped;
use samovar_model::{Problem, secrets};
use serde_json::{Map, Value, json};

use super::codes;
use super::inputs::encoding;
use super::reading::claimed;
use crate::formulas;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Kind, given, literal};
use crate::kettle::xml::Xml;
use crate::options::Converted;

const CONTENT_TYPES: [(&str, &str); 9] = [
    ("text plain", "text/plain"),
    ("xml", "application/xml"),
    ("json", "application/json"),
    ("octet stream", "application/octet-stream"),
    ("xhtml", "application/xhtml+xml"),
    ("form urlencoded", "application/x-www-form-urlencoded"),
    ("atom xml", "application/atom+xml"),
    ("svg xml", "application/svg+xml"),
    ("text xml", "text/xml"),
];

type Pairs = Map<String, Value>;

/// For each of `listed`, the name at `name` and the text of the field at `field`. A NULL is sent as empty text.
fn pairs(flow: &Flow, listed: Vec<Xml>, [name, field]: [&str; 2]) -> Converted<Pairs> {
    let mut pairs = Pairs::new();
    for xml in listed {
        let text = format!("coalesce({}, '')", flow.field(xml, field)?.text()?);
        if pairs.insert(escaped(xml.needed(name)?), text.into()).is_some() || xml.text(name).contains("${") {
            return Err(xml.lacking(name));
        }
    }
    Ok(pairs)
}

fn with_type(mut headers: Pairs, kind: &str) -> Pairs {
    if !headers.keys().any(|name| name.eq_ignore_ascii_case("content-type")) {
        headers.insert("Content-Type".to_owned(), literal(kind).into());
    }
    headers
}

fn body(flow: &Flow, tag: &str) -> Converted<Option<String>> {
    given(flow.xml, tag).map(|_| flow.field(flow.xml, tag)?.text()).transpose()
}

/// Adds the step, with what the three have in common.
fn request(flow: &mut Flow, mut settings: Value) -> Converted<()> {
    let own = flow.xml;
    own.ignore(
        "url|urlField|proxyPort|preemptive|httpPassword|trustStorePassword|connectionTimeout|closeIdleConnectionsTime",
    );
    if own.flag("urlInField") {
        settings["url-field"] = escaped(own.needed("urlField")?).into();
    } else {
        let url = given(own, "url").filter(|url| secrets::masked(url) == *url);
        settings["url"] = formulas::raw(&url.ok_or_else(|| own.lacking("url"))?).into();
    }
    if let Some(user) = given(own, "httpLogin") {
        let named = own.text("httpPassword").strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        let variable = named.map_or_else(|| format!("{}_PASSWORD", flow.name.to_uppercase()), str::to_owned);
        flow.notes.push(Problem::new(codes::WEB_PASSWORD_LEFT_OUT).arg("variable", &variable));
        (settings["user"], settings["secret-env"]) = (user.into(), variable.into());
    }
    let port = given(own, "proxyPort").unwrap_or("8080".to_owned());
    settings["proxy"] = given(own, "proxyHost").map(|host| format!("{host}:{port}")).into();
    let milliseconds = own.word("socketTimeout|readTimeout").parse::<u64>().ok().filter(|count| *count > 0);
    settings["timeout"] = milliseconds.map(|count| count.div_ceil(1000)).into();
    for (key, tag, kind) in [
        ("answer-field", "result/name", Kind::Text),
        ("status-field", "result/code", Kind::Integer),
        ("time-field", "result/response_time", Kind::Integer),
        ("headers-field", "result/response_header", Kind::Text),
    ] {
        settings[key] = claimed(flow, tag, kind).into();
    }
    flow.add(settings);
    Ok(())
}

pub fn get(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    let [query, headers] = ["lookup/arg", "lookup/header"].map(|tag| pairs(flow, own.all(tag), ["parameter", "name"]));
    request(
        flow,
        json!({ "type": "http-request", "query": query?, "headers": headers?, "bad-statuses": "401", "encoding": encoding(own) }),
    )
}

pub fn post(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    if encoding(own).is_some() {
        return Err(own.lacking("encoding"));
    }
    let (headers, form) = own.all("lookup/arg").into_iter().partition(|xml| xml.flag("header"));
    let [headers, form, query] =
        [headers, form, own.all("lookup/query")].map(|all| pairs(flow, all, ["parameter", "name"]));
    let body = body(flow, "requestEntity")?;
    let (form, headers) = (Some(form?).filter(|_| body.is_none()), with_type(headers?, "text/xml; charset=UTF-8"));
    request(
        flow,
        json!({
            "type": "http-request", "method": "POST", "query": query?, "headers": headers, "body": body, "form": form, "bad-statuses": "401",
        }),
    )
}

pub fn rest(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("method|methodFieldName");
    let [query, headers] =
        ["parameters/parameter", "headers/header"].map(|tag| pairs(flow, own.all(tag), ["name", "field"]));
    let (method, field) = match own.flag("dynamicMethod") {
        true => (None, Some(escaped(own.needed("methodFieldName")?))),
        false => (Some(own.needed("method")?), None),
    };
    let body = body(flow, "bodyField")?.filter(|_| !matches!(method, Some("GET" | "HEAD" | "OPTIONS")));
    let kind = CONTENT_TYPES.iter().find(|(name, _)| *name == own.word("applicationType"));
    let (_, kind) = kind.ok_or_else(|| own.lacking("applicationType"))?;
    let headers = if body.is_some() { with_type(headers?, kind) } else { headers? };
    request(
        flow,
        json!({
            "type": "http-request", "method": method, "method-field": field, "query": query?, "headers": headers, "body": body, "bad-statuses": "",
        }),
    )
}

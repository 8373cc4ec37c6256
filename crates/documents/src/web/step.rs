use std::sync::Arc;
use std::time::{Duration, Instant};

use arrow::array::{Array, ArrayRef, AsArray, Int64Array, RecordBatch, StringArray, UInt32Array};
use arrow::datatypes::{DataType, Field, Fields};
use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::Encoding;
use indexmap::IndexMap;
use samovar_files::csv;
use samovar_model::codes::BAD_SETTING;
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::stopped;
use samovar_step::operator::{Operator, Work, WorkContext, Worker};
use samovar_step::{Category, FieldName, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

use super::client::{self, Client, Request};
use crate::{codes, values};

/// Sends a request for each row, one at a time, and adds the answer. A preview sends only GET, HEAD and OPTIONS.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct HttpRequest {
    /// After the host, a parameter's value is percent-encoded, unless written `${name:raw}`.
    #[schemars(extend("x-template" = true))]
    url: Option<String>,
    /// Or the field that holds the address.
    url_field: Option<FieldName>,
    /// If unset, GET, or with a body POST.
    #[schemars(extend("examples" = ["GET", "POST", "PUT", "PATCH", "DELETE"]))]
    method: Option<String>,
    /// Or the field that holds the method.
    method_field: Option<FieldName>,
    /// Each parameter that is added to the address, and the formula of its value. A NULL is left out.
    #[serde(default)]
    query: IndexMap<String, Formula>,
    /// Each header and the formula of its value. A NULL is left out.
    #[serde(default)]
    headers: IndexMap<String, Formula>,
    /// The formula of the body, which is sent in UTF-8.
    body: Option<Formula>,
    /// Or a form as the body: each name and the formula of its value.
    #[serde(default)]
    form: IndexMap<String, Formula>,
    /// The user, for basic authentication.
    user: Option<String>,
    /// The environment variable that holds the user's password. With no user, it holds the whole `Authorization` header.
    secret_env: Option<String>,
    /// Adds a field of this name with the answer's text.
    answer_field: Option<String>,
    /// Adds a field of this name with the answer's status.
    status_field: Option<String>,
    /// Adds a field of this name with the milliseconds that the request took.
    time_field: Option<String>,
    /// Adds a field of this name with the answer's headers, as a JSON object.
    headers_field: Option<String>,
    /// The statuses that make a bad row, such as `401, 5xx`.
    #[serde(default = "failures")]
    bad_statuses: String,
    /// That of an answer which names none.
    #[serde(default = "csv::utf8")]
    encoding: String,
    /// How many seconds the server may be silent.
    #[serde(default = "number::<300>")]
    timeout: u64,
    /// How many megabytes an answer may have.
    #[serde(default = "number::<64>")]
    max_megabytes: u64,
    /// A proxy, as `host:port`. If unset, that of the environment.
    proxy: Option<String>,
}

fn failures() -> String {
    "3xx, 4xx, 5xx".to_owned()
}

fn number<const N: u64>() -> u64 {
    N
}

/// What an argument is for. An address is the first.
#[derive(Clone)]
enum Role {
    Address,
    Method,
    Query(String),
    Header(String),
    Body,
    Form(String),
}

impl Step for HttpRequest {
    const TYPE: &str = "http-request";
    const TITLE: &str = "HTTP request";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["HTTP client", "HTTP post", "REST client", "API", "HTTP 客户端", "REST 客户端"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if self.url.is_none() && self.url_field.is_none() {
            return Err(Problem::new(samovar_model::codes::MISSING_SETTING).arg("name", "url").at("url").into());
        }
        for (is_wrong, known, at) in [
            (self.url.is_some() && self.url_field.is_some(), "`url`, `url-field`", "url"),
            (self.method.is_some() && self.method_field.is_some(), "`method`, `method-field`", "method"),
            (self.body.is_some() && !self.form.is_empty(), "`body`, `form`", "form"),
        ] {
            is_wrong.then(|| Problem::new(codes::SETTINGS_CLASH).arg("known", known).at(at)).map_or(Ok(()), Err)?;
        }
        let (input, mut arguments) = (cx.input(0)?, Vec::new());
        let fields =
            [(Role::Address, &self.url_field, "url-field"), (Role::Method, &self.method_field, "method-field")];
        for (role, field, at) in fields {
            let index = field.as_ref().map(|field| input.find(&field.0)).transpose();
            arguments.extend(index.map_err(|problems| problems.at(at))?.map(|index| (role, input.column(index))));
        }
        let maps: [(fn(_) -> _, _, _); 3] = [
            (Role::Query, &self.query, "query"),
            (Role::Header, &self.headers, "headers"),
            (Role::Form, &self.form, "form"),
        ];
        for (role, formulas, at) in maps {
            arguments
                .extend(values::listed(&input, formulas, at, cx)?.into_iter().map(|(name, value)| (role(name), value)));
        }
        if let Some(Formula(body)) = &self.body {
            arguments.push((Role::Body, cx.sql.formula(&input, body).map_err(|problems| problems.at("body"))?));
        }
        let (roles, arguments): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        let texts = arguments.into_iter().map(|value| Ok(("value".to_owned(), values::text(&input, value, cx)?)));
        let texts = Problems::gather(texts)?;
        let proxy = self.proxy.as_deref().filter(|proxy| !proxy.trim().is_empty() && !proxy.starts_with(':'));
        let proxy = proxy.map(ureq::Proxy::new).transpose();
        let proxy = proxy.map_err(|cause| Problem::because(BAD_SETTING, cause).at("proxy"))?;
        let caller = Caller {
            settings: self.clone(),
            address: self.url.as_ref().map(|url| client::fill_address(url, cx.parameters)).transpose()?,
            client: Client::new(Duration::from_secs(self.timeout.clamp(1, 86_400)), proxy),
            encoding: csv::encoding(&self.encoding)?,
            roles,
        };
        let added = caller.fields();
        if !added.is_empty() {
            samovar_step::rows::unique(added.iter().map(|field| field.name().as_str()))?;
        }
        Ok(Plan::Operate { arguments: Some(input.arguments(texts)?), operator: Arc::new(caller) })
    }
}

struct Caller {
    settings: HttpRequest,
    address: Option<Url>,
    client: Client,
    encoding: &'static Encoding,
    roles: Vec<Role>,
}

struct Calling {
    caller: Arc<Caller>,
    authorization: Option<String>,
    cx: WorkContext,
}

impl HttpRequest {
    fn added(&self) -> [(&Option<String>, DataType); 4] {
        [
            (&self.answer_field, DataType::Utf8),
            (&self.status_field, DataType::Int64),
            (&self.time_field, DataType::Int64),
            (&self.headers_field, DataType::Utf8),
        ]
    }

    fn refuses(&self, status: &str) -> bool {
        let matches = |pattern: &str| {
            pattern.len() == status.len()
                && pattern.chars().zip(status.chars()).all(|(own, digit)| own == digit || "xX".contains(own))
        };
        self.bad_statuses.split([',', ' ']).any(matches)
    }
}

impl Operator for Caller {
    fn fields(&self) -> Fields {
        let added = self.settings.added().into_iter();
        added.filter_map(|(name, kind)| Some(Field::new(name.as_ref()?, kind, true))).collect()
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let secret = self.settings.secret_env.as_ref().map(|variable| {
            let unset = |_| Problem::new(codes::SECRET_NOT_SET).arg("variable", variable).at("secret-env");
            std::env::var(variable).map_err(unset)
        });
        let authorization = match (&self.settings.user, secret.transpose()?) {
            (Some(user), password) => {
                Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{}", password.unwrap_or_default()))))
            }
            (None, header) => header,
        };
        Ok(Arc::new(Calling { caller: self, authorization, cx: cx.clone() }))
    }
}

impl Calling {
    fn request(&self, rows: &RecordBatch, row: usize) -> Result<Request> {
        let Caller { settings, address, roles, .. } = &*self.caller;
        let cell = |column: &'_ ArrayRef| column.is_valid(row).then(|| column.as_string::<i32>().value(row).to_owned());
        let from_field = || client::address(&cell(rows.column(0)).unwrap_or_default());
        let address = address.clone().map_or_else(from_field, Ok)?;
        let headers = Vec::from_iter(self.authorization.clone().map(|value| ("authorization".to_owned(), value)));
        let mut request = Request { method: settings.method.clone(), address, headers, body: None };
        let mut form = form_urlencoded::Serializer::new(String::new());
        for (role, value) in roles.iter().zip(rows.columns().iter().map(cell)) {
            match (role, value) {
                (Role::Method, value) => request.method = Some(value.unwrap_or_default()),
                (Role::Body, value) => {
                    request.method.get_or_insert_with(|| "POST".to_owned());
                    request.body = value.map(|body| (body, client::PLAIN_TEXT));
                }
                (Role::Query(name), Some(value)) => _ = request.address.query_pairs_mut().append_pair(name, &value),
                (Role::Header(name), Some(value)) => request.headers.push((name.clone(), value)),
                (Role::Form(name), Some(value)) => _ = form.append_pair(name, &value),
                (Role::Address, _) | (_, None) => {}
            }
        }
        if !settings.form.is_empty() {
            request.body = Some((form.finish(), "application/x-www-form-urlencoded"));
        }
        Ok(request)
    }
}

impl Caller {
    /// The values of the fields that are added.
    fn call(&self, request: Request) -> Result<Vec<ArrayRef>, Problem> {
        let (origin, start) = (client::origin(&request.address), Instant::now());
        let failed = |cause: &dyn std::fmt::Display| Problem::because(codes::NO_ANSWER, cause).arg("url", &origin);
        let mut answer = self.client.send(request).map_err(|cause| failed(&cause))?;
        if self.settings.refuses(answer.status().as_str()) {
            return Err(Problem::because(codes::BAD_STATUS, client::refusal(answer)).arg("url", &origin));
        }
        let limit = self.settings.max_megabytes.min(1024);
        let bytes = answer.body_mut().with_config().limit(limit << 20).read_to_vec().map_err(|cause| match cause {
            ureq::Error::BodyExceedsLimit(_) => failed(&format!("it has more than `max-megabytes`, {limit} MB")),
            cause => failed(&cause),
        })?;
        let named = answer.body().charset().and_then(|name| Encoding::for_label(name.trim_matches('"').as_bytes()));
        let (text, encoding, is_malformed) = named.unwrap_or(self.encoding).decode(&bytes);
        if is_malformed && self.settings.answer_field.is_some() {
            return Err(failed(&format!("it is not {} text", encoding.name())));
        }
        let headers = answer.headers().keys().map(|name| {
            let all = answer.headers().get_all(name).iter();
            let mut all = Vec::from_iter(all.map(|value| Value::from(String::from_utf8_lossy(value.as_bytes()))));
            (name.to_string(), if all.len() == 1 { all.remove(0) } else { all.into() })
        });
        let values: [ArrayRef; 4] = [
            Arc::new(StringArray::from_iter_values([text])),
            Arc::new(Int64Array::from_value(answer.status().as_u16().into(), 1)),
            Arc::new(Int64Array::from_value(start.elapsed().as_millis() as i64, 1)),
            Arc::new(StringArray::from_iter_values([Value::from(Map::from_iter(headers)).to_string()])),
        ];
        let wanted = self.settings.added().into_iter().zip(values).filter(|((name, _), _)| name.is_some());
        Ok(wanted.map(|(_, value)| value).collect())
    }
}

impl Worker for Calling {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| {
            for row in 0..rows.num_rows() {
                let request = self.request(&rows, row).map_err(Problems::into_first);
                let method = request.as_ref().map(Request::method).unwrap_or_default();
                if self.cx.stop.is_cancelled() {
                    return Err(stopped());
                } else if !self.cx.may_write && !["", "GET", "HEAD", "OPTIONS"].contains(&method.as_str()) {
                    return Err(Problem::new(codes::NOT_SENT).arg("method", method).into());
                }
                let caller = self.caller.clone();
                let call = move || Ok(request.and_then(|request| caller.call(request)));
                let goes_on = match client::abandonable(&self.cx.stop, call)? {
                    Ok(values) => outlet.emit(&UInt32Array::from_value(row as u32, 1), values)?,
                    Err(problem) => {
                        // Once the run must fail, more requests would only do harm.
                        let is_borne = outlet.tolerance() > 0;
                        outlet.reject(row, problem);
                        is_borne
                    }
                };
                if !goes_on {
                    break;
                }
            }
            Ok(())
        }))
    }
}

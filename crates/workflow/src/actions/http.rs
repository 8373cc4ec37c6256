use std::time::Duration;

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::template::{self, Quoting};
use samovar_model::{Problem, Problems, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{MAX_OUTPUT_MEGABYTES, abandonable, from_environment};
use crate::action::{Action, ActionCategory, ActionContext, Outcome, Role};
use crate::codes;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// How long a server may be silent.
const PATIENCE: Duration = Duration::from_secs(300);

/// How much of a refusal's text is shown.
const SHOWN_BYTES: u64 = 300;

/// Sends a request. It fails unless the answer's status is 2xx.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Http {
    /// After the host, a parameter's value is percent-encoded, unless written `${name:raw}`.
    #[schemars(extend("x-template" = true))]
    url: String,
    /// If unset, GET, or with a body POST.
    #[schemars(extend("examples" = ["GET", "POST", "PUT", "DELETE"]))]
    method: Option<String>,
    /// Each header and its value.
    #[serde(default)]
    headers: IndexMap<String, String>,
    /// The environment variable that holds the whole `Authorization` header.
    authorization_env: Option<String>,
    /// A body, sent as JSON. Parameters in its texts stay text.
    #[schemars(extend("format" = "json"))]
    json: Option<Value>,
    /// Or a body, sent as it is.
    #[schemars(extend("format" = "text"))]
    body: Option<String>,
    /// A variable that takes the answer.
    output: Option<String>,
    /// Or a file that does.
    file: Option<String>,
}

impl Http {
    fn address(&self, parameters: &Parameters) -> Result<url::Url> {
        let filled = template::fill(&self.url, Quoting::Text, |reference, before| {
            let (value, is_after_host) = (
                parameters.value(reference)?,
                before.split_once("://").is_some_and(|(_, rest)| rest.contains(['/', '?'])),
            );
            Ok(if is_after_host && !reference.raw { utf8_percent_encode(&value, RESERVED).to_string() } else { value })
        });
        let parsed = filled.and_then(|text| {
            let parsed = url::Url::parse(text.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
            parsed.ok_or_else(|| {
                Problem::because(samovar_model::codes::BAD_SETTING, "it is no http:// or https:// address").into()
            })
        });
        parsed.map_err(|problems| problems.at("url"))
    }
}

impl Action for Http {
    const TYPE: &str = "http";
    const TITLE: &str = "HTTP";
    const CATEGORY: ActionCategory = ActionCategory::Task;
    const ALIASES: &[&str] = &["REST", "webhook", "download", "钉钉", "下载"];
    const ROLE: Role = Role::Sets;

    fn check(&self, project: &Project, parameters: &Parameters) -> Result<()> {
        let writable = |file: &String| samovar_storage::Place::of(file, project)?.refuse_read_only(project);
        self.file.iter().try_for_each(writable).map_err(|problems| problems.at("file"))?;
        for (both, known, at) in [
            (self.json.is_some() && self.body.is_some(), "json, body", "body"),
            (self.output.is_some() && self.file.is_some(), "output, file", "file"),
        ] {
            both.then(|| Problem::new(codes::ONE_OF).arg("known", known).at(at)).map_or(Ok(()), Err)?;
        }
        self.address(parameters).map(drop)
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let (address, body) =
            (self.address(&cx.parameters)?, self.json.as_ref().map(Value::to_string).or(self.body.clone()));
        // A webhook's path or query is its password.
        let origin = address.origin().ascii_serialization();
        let failed = move |cause: &dyn std::fmt::Display| {
            Problems::from(Problem::because(codes::REQUEST_FAILED, cause).arg("url", &origin))
        };
        let method = self.method.as_deref().unwrap_or(if body.is_some() { "POST" } else { "GET" }).to_uppercase();
        let mut request = ureq::http::Request::builder().method(method.as_str()).uri(address.as_str());
        let has_type = self.headers.keys().any(|name| name.eq_ignore_ascii_case("content-type"));
        let kind = if self.json.is_some() { "application/json" } else { "text/plain; charset=utf-8" };
        let authorization = self
            .authorization_env
            .as_deref()
            .map(from_environment)
            .transpose()
            .map_err(|problems| problems.at("authorization-env"))?;
        let own = [
            ("content-type", (body.is_some() && !has_type).then_some(kind)),
            ("authorization", authorization.as_deref()),
        ];
        for (name, value) in self.headers.iter().map(|(name, value)| (name.as_str(), Some(value.as_str()))).chain(own) {
            request = value.into_iter().fold(request, |request, value| request.header(name, value));
        }
        let file = self.file.as_ref().map(|file| samovar_storage::Place::of(file, cx.project())).transpose();
        let (file, is_kept) = (file.map_err(|problems| problems.at("file"))?, self.output.is_some());
        let stop = cx.stop.clone();
        let answer = abandonable(&cx.stop, move || {
            let settings = ureq::Agent::config_builder()
                .http_status_as_error(false)
                .timeout_connect(Some(Duration::from_secs(30)));
            let agent = settings.timeout_recv_response(Some(PATIENCE)).build().new_agent();
            let sent = match body {
                Some(body) => request.body(body).map(|request| agent.run(request)),
                // Otherwise it would go in chunks, which many servers refuse.
                None if ["POST", "PUT", "PATCH"].contains(&method.as_str()) => {
                    request.body("").map(|request| agent.run(request))
                }
                None => request.body(()).map(|request| agent.run(request)),
            };
            let (head, mut body) = sent.map_err(|cause| failed(&cause))?.map_err(|cause| failed(&cause))?.into_parts();
            if !head.status.is_success() {
                let mut start = Vec::new();
                let _ = std::io::Read::read_to_end(&mut std::io::Read::take(body.as_reader(), SHOWN_BYTES), &mut start);
                return Err(failed(&format!("{} {}", head.status, String::from_utf8_lossy(&start)).trim()));
            }
            if let Some(file) = file {
                let download = |staged: &mut samovar_storage::NewFile| {
                    std::io::copy(&mut body.as_reader(), staged)?;
                    // A download that was given up must not replace that of a later try.
                    if stop.is_cancelled() { Err(std::io::ErrorKind::Interrupted.into()) } else { Ok(()) }
                };
                super::files::place(&file, download).map_err(|cause| failed(&cause))?;
            }
            let text = is_kept.then(|| body.with_config().limit(MAX_OUTPUT_MEGABYTES << 20).read_to_string());
            text.transpose().map_err(|cause| match cause {
                ureq::Error::BodyExceedsLimit(_) => {
                    Problem::new(codes::OUTPUT_TOO_LARGE).arg("limit", MAX_OUTPUT_MEGABYTES).at("output").into()
                }
                cause => failed(&cause),
            })
        })?;
        Ok(Outcome::setting(self.output.clone().zip(answer)))
    }
}

use std::time::Duration;

use indexmap::IndexMap;
use samovar_documents::web::{self, Client, Request};
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{MAX_OUTPUT_MEGABYTES, from_environment};
use crate::action::{Action, ActionCategory, ActionContext, Outcome, Role};
use crate::codes;

/// How long a server may be silent.
const PATIENCE: Duration = Duration::from_secs(300);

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
        web::fill_address(&self.url, parameters).map(drop)
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let address = web::fill_address(&self.url, &cx.parameters)?;
        let origin = web::origin(&address);
        let failed = move |cause: &dyn std::fmt::Display| {
            Problems::from(Problem::because(codes::REQUEST_FAILED, cause).arg("url", &origin))
        };
        let authorization = self.authorization_env.as_deref().map(from_environment).transpose();
        let authorization = authorization.map_err(|problems| problems.at("authorization-env"))?;
        let headers =
            self.headers.clone().into_iter().chain(authorization.map(|value| ("authorization".into(), value)));
        let json = self.json.as_ref().map(|json| (json.to_string(), "application/json"));
        let body = json.or(self.body.clone().map(|body| (body, web::PLAIN_TEXT)));
        let request = Request { method: self.method.clone(), address, headers: headers.collect(), body };
        let file = self.file.as_ref().map(|file| samovar_storage::Place::of(file, cx.project())).transpose();
        let (file, is_kept) = (file.map_err(|problems| problems.at("file"))?, self.output.is_some());
        let stop = cx.stop.clone();
        let answer = web::abandonable(&cx.stop, move || {
            let answer = Client::new(PATIENCE, None).send(request).map_err(|cause| failed(&cause))?;
            if !answer.status().is_success() {
                return Err(failed(&web::refusal(answer)));
            }
            let mut body = answer.into_body();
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

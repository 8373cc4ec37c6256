use std::time::Duration;

use lettre::message::header::ContentType;
use lettre::message::{Attachment, Mailboxes, MultiPart, SinglePart};
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Tls, TlsParameters};
use lettre::{Message, SmtpTransport, Transport};
use samovar_documents::web::abandonable;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{files, from_environment};
use crate::action::{Action, ActionCategory, ActionContext, Outcome};
use crate::codes;

/// Few servers take more.
const MAX_MEGABYTES: u64 = 50;

/// Sends a mail in plain text.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Mail {
    /// As `smtps://host:465`, or `smtp://host:587`, which turns to TLS if it can. A password is sent only over TLS, or to this machine.
    server: String,
    /// The name to log in with, if the server wants one.
    user: Option<String>,
    /// The environment variable that holds the password.
    password_env: Option<String>,
    /// The sender's address.
    from: String,
    /// The recipients.
    to: Vec<String>,
    /// Those who get a copy.
    #[serde(default)]
    cc: Vec<String>,
    /// The subject.
    subject: String,
    /// The text. After a failure, `${error}` says what went wrong.
    #[serde(default)]
    #[schemars(extend("format" = "text"))]
    body: String,
    /// Paths or patterns of files to send along.
    #[serde(default)]
    attachments: Vec<String>,
}

fn failed(cause: impl std::fmt::Display) -> Problems {
    Problem::because(codes::MAIL_FAILED, cause).into()
}

impl Mail {
    fn envelope(&self) -> Result<lettre::message::MessageBuilder> {
        let boxes = |texts: &[String], at: &str| {
            let parsed = texts.iter().map(|text| {
                text.parse::<Mailboxes>().map_err(|_| Problem::new(codes::BAD_MAIL_ADDRESS).value(text).at(at).into())
            });
            Problems::gather(parsed).map(|all| all.into_iter().flatten())
        };
        let subject = self.subject.split(['\r', '\n']).collect::<Vec<_>>().join(" ");
        let senders: Vec<_> = boxes(std::slice::from_ref(&self.from), "from")?.collect();
        // Large providers refuse a mail that has no id.
        let id = senders.first().map(|from| format!("<{}@{}>", uuid::Uuid::new_v4(), from.email.domain()));
        let message = senders
            .into_iter()
            .fold(Message::builder().subject(subject).message_id(id), |message, from| message.from(from));
        let message = boxes(&self.to, "to")?.fold(message, |message, to| message.to(to));
        Ok(boxes(&self.cc, "cc")?.fold(message, |message, cc| message.cc(cc)))
    }

    fn address(&self) -> Result<url::Url> {
        let is_plain =
            |url: &url::Url| ["smtp", "smtps"].contains(&url.scheme()) && url.has_host() && url.username().is_empty();
        url::Url::parse(&self.server)
            .ok()
            .filter(is_plain)
            .ok_or_else(|| Problem::new(codes::BAD_MAIL_SERVER).at("server").into())
    }

    fn transport(&self) -> Result<SmtpTransport> {
        let address = self.address()?;
        let host = address.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_local =
            host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback());
        let tls = TlsParameters::new(host.to_owned()).map_err(failed)?;
        let (tls, port) = match address.scheme() {
            "smtps" => (Tls::Wrapper(tls), 465),
            _ if is_local => (Tls::None, 25),
            _ if self.user.is_some() => (Tls::Required(tls), 587),
            _ => (Tls::Opportunistic(tls), 25),
        };
        let transport = SmtpTransport::builder_dangerous(host)
            .port(address.port().unwrap_or(port))
            .tls(tls)
            .timeout(Some(Duration::from_secs(60)));
        let password = self
            .password_env
            .as_deref()
            .map(from_environment)
            .transpose()
            .map_err(|problems| problems.at("password-env"))?;
        let login = self.user.clone().map(|user| Credentials::new(user, password.unwrap_or_default()));
        Ok(login.into_iter().fold(transport, |transport, login| transport.credentials(login)).build())
    }
}

impl Action for Mail {
    const TYPE: &str = "mail";
    const TITLE: &str = "Mail";
    const CATEGORY: ActionCategory = ActionCategory::Task;
    const ALIASES: &[&str] = &["email", "SMTP", "发送邮件"];

    fn check(&self, _: &Project, _: &Parameters) -> Result<()> {
        self.address().and(self.envelope()).map(drop)
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let (mut parts, mut bytes) = (MultiPart::mixed().singlepart(SinglePart::plain(self.body.clone())), 0);
        for pattern in &self.attachments {
            let mut found = files::matching(pattern, cx.project()).map_err(|problems| problems.at("attachments"))?;
            found.retain(|entry| !entry.stat.is_folder);
            if found.is_empty() {
                return Err(Problem::new(codes::NO_FILE).arg("path", pattern).at("attachments").into());
            }
            for samovar_storage::Entry { place, stat } in found {
                bytes += stat.bytes;
                if bytes > MAX_MEGABYTES << 20 {
                    return Err(failed(format!("the attachments are over {MAX_MEGABYTES} MB")).at("attachments"));
                }
                let content =
                    lettre::message::Body::new(place.read().map_err(|cause| place.cannot_read(cause))?.to_vec());
                parts = parts.singlepart(
                    Attachment::new(place.name())
                        .body(content, ContentType::parse("application/octet-stream").map_err(failed)?),
                );
            }
        }
        let (message, transport) = (self.envelope()?.multipart(parts).map_err(failed)?, self.transport()?);
        abandonable(&cx.stop, move || transport.send(&message).map(|_| Outcome::default()).map_err(failed))
    }
}

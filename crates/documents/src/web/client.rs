//! One request and its answer. A failure names only the server, since a path or a query may be a password.

use std::io::Read;
use std::sync::LazyLock;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use samovar_model::parameters::Parameters;
use samovar_model::template::{self, Quoting};
use samovar_model::{Problem, Result};
use tokio_util::sync::CancellationToken;
use ureq::http::Response;
use ureq::tls::{Certificate, TlsConfig};
use ureq::{Agent, Body, Proxy};
use url::Url;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

/// How much of a refusal's text is shown.
const SHOWN_BYTES: u64 = 300;

/// The system's authorities, among which a company puts its own.
static TLS: LazyLock<TlsConfig> = LazyLock::new(|| {
    let found = rustls_native_certs::load_native_certs().certs;
    let roots = found.iter().map(|root| Certificate::from_der(root).to_owned());
    #[allow(deprecated, reason = "the other provider needs CMake to build")]
    let provider = rustls::crypto::ring::default_provider();
    TlsConfig::builder().root_certs(roots.into()).unversioned_rustls_crypto_provider(provider.into()).build()
});

pub fn address(text: &str) -> Result<Url> {
    let parsed = Url::parse(text.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let cause = "it is no http:// or https:// address";
    parsed.ok_or_else(|| Problem::because(samovar_model::codes::BAD_SETTING, cause).into())
}

/// For a setting `url`. After the host, a parameter's value is percent-encoded unless it is raw.
pub fn fill_address(url: &str, parameters: &Parameters) -> Result<Url> {
    let filled = template::fill(url, Quoting::Text, |reference, before| {
        let value = parameters.value(reference)?;
        let is_after_host = before.split_once("://").is_some_and(|(_, rest)| rest.contains(['/', '?']));
        Ok(if is_after_host && !reference.raw { utf8_percent_encode(&value, RESERVED).to_string() } else { value })
    });
    filled.and_then(|text| address(&text)).map_err(|problems| problems.at("url"))
}

pub fn origin(address: &Url) -> String {
    address.origin().ascii_serialization()
}

/// Its status, and the start of its text.
pub fn refusal(mut answer: Response<Body>) -> String {
    let mut start = Vec::new();
    let _ = answer.body_mut().as_reader().take(SHOWN_BYTES).read_to_end(&mut start);
    format!("{} {}", answer.status(), String::from_utf8_lossy(&start)).trim().to_owned()
}

pub struct Request {
    /// If unset, GET, or with a body POST.
    pub method: Option<String>,
    pub address: Url,
    pub headers: Vec<(String, String)>,
    /// With the content type that it has unless a header gives one.
    pub body: Option<(String, &'static str)>,
}

impl Request {
    pub fn method(&self) -> String {
        self.method.as_deref().unwrap_or(if self.body.is_some() { "POST" } else { "GET" }).trim().to_uppercase()
    }
}

#[derive(Clone)]
pub struct Client(Agent);

impl Client {
    /// `patience` is how long a server may be silent. Without a proxy, that of the environment is used.
    pub fn new(patience: Duration, proxy: Option<Proxy>) -> Self {
        let settings = Agent::config_builder()
            .http_status_as_error(false)
            .tls_config(TLS.clone())
            .proxy(proxy.or_else(Proxy::try_from_env))
            .timeout_connect(Some(patience.min(Duration::from_secs(30))))
            .timeout_per_read(Some(patience))
            .timeout_per_write(Some(patience));
        Self(settings.build().new_agent())
    }

    /// An answer of any status is no error.
    pub fn send(&self, request: Request) -> Result<Response<Body>, ureq::Error> {
        let method = request.method();
        let Request { address, headers, body, .. } = request;
        let mut request = ureq::http::Request::builder().method(method.as_str()).uri(address.as_str());
        let has_type = headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        if let Some((_, kind)) = body.as_ref().filter(|_| !has_type) {
            request = request.header("content-type", *kind);
        }
        let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        match body {
            Some((body, _)) => self.0.run(request.body(body)?),
            // Otherwise it would go in chunks, which many servers refuse.
            None if ["POST", "PUT", "PATCH"].contains(&method.as_str()) => self.0.run(request.body("")?),
            None => self.0.run(request.body(())?),
        }
    }
}

/// Waits for a call that cannot be interrupted, but not past a stop.
pub fn abandonable<T: Send + 'static>(
    stop: &CancellationToken,
    call: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, answer) = sync_channel(1);
    std::thread::Builder::new().spawn(move || drop(sender.send(call()))).map_err(Problem::internal)?;
    loop {
        match answer.recv_timeout(Duration::from_millis(20)) {
            Ok(answer) => return answer,
            Err(RecvTimeoutError::Timeout) if !stop.is_cancelled() => {}
            Err(RecvTimeoutError::Timeout) => return Err(samovar_step::codes::stopped()),
            Err(lost) => return Err(Problem::internal(lost).into()),
        }
    }
}

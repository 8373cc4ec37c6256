//! Carries Thrift calls: bare, in SASL's frames, or over HTTP; each with or without TLS.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use samovar_model::hadoop::Hadoop;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::kerberos;
use crate::url::Url;
use crate::wire::{self, Struct};

const CONNECT_TIME: Duration = Duration::from_secs(10);

/// A server that expects another handshake may never answer the first call.
const FIRST_REPLY_TIME: Duration = Duration::from_secs(60);
const REPLY_TIME: Duration = Duration::from_secs(1800);
const MAX_FRAME_BYTES: u64 = 1 << 30;

const START: u8 = 1;
const OK: u8 = 2;
const COMPLETE: u8 = 5;

#[derive(Clone)]
pub struct Login {
    pub user: String,
    pub password: Option<String>,
    pub kerberos: Hadoop,
}

pub trait Transport: Send {
    /// As [`wire::reply`].
    fn call(&mut self, method: &str, arguments: Struct) -> io::Result<Result<Struct, Struct>>;
}

pub fn connect(url: &Url, (host, port): &(String, u16), login: &Login) -> io::Result<Box<dyn Transport>> {
    let principal = url.option("principal").map(|principal| principal.replace("_HOST", &host.to_lowercase()));
    let roots = url.has("ssl", "true").then(|| trusted(url)).transpose()?;
    #[allow(deprecated, reason = "the other provider needs CMake to build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    if url.has("transportmode", "http") {
        let path = url.option("httppath").unwrap_or("cliservice").trim_start_matches('/');
        let address = format!("{}://{host}:{port}/{path}", if roots.is_some() { "https" } else { "http" });
        let roots = roots.iter().flatten().map(|root| Certificate::from_der(root).to_owned());
        let tls = TlsConfig::builder().root_certs(RootCerts::from(roots)).unversioned_rustls_crypto_provider(provider);
        let config = ureq::Agent::config_builder().tls_config(tls.build()).proxy(None).max_redirects(0);
        let agent = config.timeout_connect(Some(CONNECT_TIME)).timeout_global(Some(REPLY_TIME)).build().into();
        return Ok(Box::new(Http { agent, address, principal, login: login.clone(), cookies: BTreeMap::new() }));
    }
    let host = host.trim_matches(['[', ']']);
    let tries = (host, *port).to_socket_addrs()?.map(|address| TcpStream::connect_timeout(&address, CONNECT_TIME));
    let tcp = first_success(tries)?;
    tcp.set_nodelay(true).and_then(|()| tcp.set_read_timeout(Some(FIRST_REPLY_TIME)))?;
    let stream: Box<dyn Stream> = match roots {
        Some(roots) => {
            let mut store = rustls::RootCertStore::empty();
            store.add_parsable_certificates(roots);
            let config = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
            let config = config.map_err(io::Error::other)?.with_root_certificates(store).with_no_client_auth();
            let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
            let tls = rustls::ClientConnection::new(config.into(), name).map_err(io::Error::other)?;
            Box::new(rustls::StreamOwned::new(tls, tcp.try_clone()?))
        }
        None => Box::new(tcp.try_clone()?),
    };
    let is_framed = principal.is_some() || !(url.is_metastore || url.has("auth", "nosasl"));
    let mut socket = Socket { tcp, stream: BufReader::new(stream), is_framed, layer: None, frame: Cursor::default() };
    match principal {
        Some(principal) => socket.log_in_by_kerberos(kerberos::Context::new(&principal, &login.kerberos)?)?,
        None if is_framed => {
            socket.say(START, b"PLAIN")?;
            // An empty password is refused even where none is checked.
            socket.say(OK, format!("\0{}\0{}", login.user, login.password.as_deref().unwrap_or("x")).as_bytes())?;
            socket.hear()?;
        }
        None => {}
    }
    Ok(Box::new(socket))
}

pub fn first_success<T>(tries: impl Iterator<Item = io::Result<T>>) -> io::Result<T> {
    let mut last = Err(io::Error::other("it has no address"));
    for tried in tries {
        last = tried;
        if last.is_ok() {
            break;
        }
    }
    last
}

fn trusted(url: &Url) -> io::Result<Vec<CertificateDer<'static>>> {
    let Some(file) = url.option("ssltruststore") else { return Ok(rustls_native_certs::load_native_certs().certs) };
    let found = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let found = found.ok().filter(|certificates| !certificates.is_empty());
    found.ok_or_else(|| {
        io::Error::other(format!("{file} is not a PEM file of certificates, as `keytool -exportcert -rfc` makes"))
    })
}

trait Stream: Read + Write + Send {}

impl<T: Read + Write + Send> Stream for T {}

struct Socket {
    tcp: TcpStream,
    stream: BufReader<Box<dyn Stream>>,
    is_framed: bool,
    /// Signs each frame, and says whether it also encrypts it.
    layer: Option<(kerberos::Context, bool)>,
    frame: Cursor<Vec<u8>>,
}

impl Socket {
    fn send(&mut self, head: &[u8], bytes: &[u8]) -> io::Result<()> {
        let stream = self.stream.get_mut();
        stream.write_all(&[head, &(bytes.len() as u32).to_be_bytes(), bytes].concat()).and_then(|()| stream.flush())
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let (mut length, mut bytes) = ([0; 4], Vec::new());
        self.stream.read_exact(&mut length)?;
        let length = u64::from(u32::from_be_bytes(length));
        let is_whole =
            length <= MAX_FRAME_BYTES && self.stream.by_ref().take(length).read_to_end(&mut bytes)? as u64 == length;
        if is_whole { Ok(bytes) } else { Err(io::Error::other("its reply is cut short, or not SASL")) }
    }

    fn say(&mut self, status: u8, bytes: &[u8]) -> io::Result<()> {
        self.send(&[status], bytes)
    }

    fn hear(&mut self) -> io::Result<Vec<u8>> {
        let mut status = [0];
        self.stream
            .read_exact(&mut status)
            .map_err(|cause| io::Error::other(format!("it ended the handshake ({cause})")))?;
        match (status, self.receive()?) {
            ([OK | COMPLETE], bytes) => Ok(bytes),
            (_, text) => Err(io::Error::other(String::from_utf8_lossy(&text).into_owned())),
        }
    }

    /// RFC 4752. Of the layers that the server offers it takes the strongest.
    fn log_in_by_kerberos(&mut self, mut context: kerberos::Context) -> io::Result<()> {
        let (mut goes_on, mut token) = (true, Vec::new());
        self.say(START, b"GSSAPI")?;
        while goes_on {
            (goes_on, token) = context.step(&token)?;
            self.say(OK, &token)?;
            token = self.hear()?;
        }
        let offered = context.open(&token)?.first().copied().unwrap_or(0);
        let layer = [4, 2].into_iter().find(|layer| offered & layer != 0).unwrap_or(1);
        self.say(COMPLETE, &context.wrap(&[layer, 0xff, 0xff, 0xff], false)?)?;
        self.hear()?;
        self.layer = (layer != 1).then_some((context, layer == 4));
        Ok(())
    }
}

impl Read for Socket {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if !self.is_framed {
            return self.stream.read(out);
        }
        while self.frame.fill_buf()?.is_empty() {
            let frame = self.receive()?;
            self.frame =
                Cursor::new(if let Some((context, _)) = &mut self.layer { context.open(&frame)? } else { frame });
        }
        self.frame.read(out)
    }
}

impl Transport for Socket {
    fn call(&mut self, method: &str, arguments: Struct) -> io::Result<Result<Struct, Struct>> {
        let mut request = wire::request(method, arguments)?;
        if let Some((context, encrypts)) = &mut self.layer {
            request = context.wrap(&request, *encrypts)?;
        }
        match self.is_framed {
            true => self.send(&[], &request)?,
            false => self.stream.get_mut().write_all(&request).and_then(|()| self.stream.get_mut().flush())?,
        }
        let reply = wire::reply(&mut *self)?;
        self.tcp.set_read_timeout(Some(REPLY_TIME)).map(|()| reply)
    }
}

struct Http {
    agent: ureq::Agent,
    address: String,
    principal: Option<String>,
    login: Login,
    cookies: BTreeMap<String, String>,
}

impl Transport for Http {
    fn call(&mut self, method: &str, arguments: Struct) -> io::Result<Result<Struct, Struct>> {
        let (scheme, proof) = match &self.principal {
            Some(principal) => ("Negotiate", kerberos::Context::new(principal, &self.login.kerberos)?.step(&[])?.1),
            None => ("Basic", format!("{}:{}", self.login.user, self.login.password.as_deref().unwrap_or("x")).into()),
        };
        let cookies: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let request =
            self.agent.post(&self.address).content_type("application/x-thrift").header("X-XSRF-HEADER", "true");
        let request = request.header("Authorization", format!("{scheme} {}", BASE64_STANDARD.encode(proof)));
        let request = if cookies.is_empty() { request } else { request.header("Cookie", cookies.join("; ")) };
        let response = request.send(wire::request(method, arguments)?).map_err(ureq::Error::into_io)?;
        let cookies = response.headers().get_all("set-cookie").iter();
        self.cookies.extend(cookies.filter_map(|cookie| crate::url::pairs(cookie.to_str().ok()?).next()));
        let body = response.into_body().into_with_config().limit(MAX_FRAME_BYTES).read_to_vec();
        wire::reply(body.map_err(ureq::Error::into_io)?.as_slice())
    }
}

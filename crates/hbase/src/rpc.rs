//! One connection to one server, with one call at a time.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use bytes::Bytes;
use prost::Message;
use tokio_util::sync::CancellationToken;

use crate::messages::{ConnectionHeader, Exception, Named, RequestHeader, ResponseHeader};

/// Version 0, and simple authentication.
const PREAMBLE: &[u8] = b"HBas\0\x50";

const CONNECT_PATIENCE: Duration = Duration::from_secs(10);

/// A server answers a bulk load when it has copied the files.
const PATIENCE: Duration = Duration::from_secs(600);

/// HBase's own limit for a call.
const MAX_MEGABYTES: usize = 256;

/// Exceptions that waiting, or asking anew where a region is, may mend.
const PASSING: [&str; 16] = [
    "NotServingRegion",
    "RegionMoved",
    "RegionOpening",
    "RegionTooBusy",
    "WrongRegion",
    "CallQueueTooBig",
    "CallDropped",
    "RpcThrottling",
    "PleaseHold",
    "RegionServerStopped",
    "RegionServerAborted",
    "ServerNotRunningYet",
    "MasterNotRunning",
    "UnknownScanner",
    "ScannerReset",
    "OutOfOrderScannerNext",
];

pub struct Fault {
    pub cause: String,
    pub is_passing: bool,
}

pub type Outcome<T> = Result<T, Fault>;

impl Fault {
    pub fn passing(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), is_passing: true }
    }

    pub fn lasting(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), is_passing: false }
    }
}

impl From<Exception> for Fault {
    fn from(Exception { class, stack }: Exception) -> Self {
        let name = class.rsplit('.').next().unwrap_or_default().trim_end_matches("Exception");
        Self { cause: stack.lines().next().unwrap_or(&class).to_owned(), is_passing: PASSING.contains(&name) }
    }
}

impl From<prost::DecodeError> for Fault {
    fn from(cause: prost::DecodeError) -> Self {
        Self::lasting(cause)
    }
}

pub struct Connection {
    stream: TcpStream,
    server: String,
    calls: u32,
    stop: CancellationToken,
}

fn framed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_be_bytes(), message].concat()
}

impl Connection {
    pub fn open(server: &str, service: &str, user: &str, stop: &CancellationToken) -> Outcome<Self> {
        let unknown = |_| Fault::lasting(format!("it names its server {server}, which this machine cannot resolve"));
        let mut tries = server
            .to_socket_addrs()
            .map_err(unknown)?
            .map(|address| TcpStream::connect_timeout(&address, CONNECT_PATIENCE));
        let first = tries.next().unwrap_or_else(|| Err(ErrorKind::NotFound.into()));
        let greet = |mut stream: TcpStream| {
            let header = ConnectionHeader { user: Named { name: user.to_owned() }, service: service.to_owned() };
            stream.set_nodelay(true)?;
            stream.set_read_timeout(Some(Duration::from_millis(200)))?;
            stream.set_write_timeout(Some(PATIENCE))?;
            stream.write_all(&[PREAMBLE, &framed(&header.encode_to_vec())].concat()).map(|()| stream)
        };
        let stream = first.or_else(|cause| tries.find_map(Result::ok).ok_or(cause)).and_then(greet);
        let stream = stream.map_err(|cause| Fault::passing(format!("{server}: {cause}")))?;
        Ok(Self { stream, server: server.to_owned(), calls: 0, stop: stop.clone() })
    }

    fn receive(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let (mut bytes, start) = (Vec::with_capacity(length), Instant::now());
        loop {
            match (&self.stream).take((length - bytes.len()) as u64).read_to_end(&mut bytes) {
                Err(cause)
                    if [ErrorKind::WouldBlock, ErrorKind::TimedOut].contains(&cause.kind())
                        && start.elapsed() < PATIENCE
                        && !self.stop.is_cancelled() => {}
                Ok(_) if bytes.len() < length => return Err(io::Error::other("the connection was closed")),
                read => return read.map(|_| bytes),
            }
        }
    }

    pub fn call<T: Message + Default>(&mut self, method: &str, request: &impl Message) -> Outcome<T> {
        self.calls += 1;
        let header = RequestHeader { call: self.calls, method: method.to_owned(), has_request: true };
        let message = [header.encode_length_delimited_to_vec(), request.encode_length_delimited_to_vec()].concat();
        let mut exchange = || {
            self.stream.write_all(&framed(&message))?;
            match self.receive(4)?.iter().fold(0, |length, byte| length << 8 | usize::from(*byte)) {
                length if length > MAX_MEGABYTES << 20 => {
                    Err(io::Error::other(format!("an answer is over {MAX_MEGABYTES} MB")))
                }
                length => self.receive(length),
            }
        };
        let mut answer = Bytes::from(exchange().map_err(|cause| Fault::passing(format!("{}: {cause}", self.server)))?);
        match ResponseHeader::decode_length_delimited(&mut answer)? {
            ResponseHeader { exception: Some(exception), .. } => Err(exception.into()),
            ResponseHeader { call, .. } if call != self.calls => {
                Err(Fault::passing("an answer was that of another call"))
            }
            _ => Ok(T::decode_length_delimited(answer)?),
        }
    }
}

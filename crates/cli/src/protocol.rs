//! How commands reach the daemon that holds a data folder: JSON lines over a Unix socket in that
//! folder, one request for each connection. A command that works alone speaks the same way to a
//! daemon in its own process.

use crate::options::PhoneChoice;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fs::File,
    io,
    os::fd::AsRawFd,
    path::{Path, PathBuf},
};
use tapline_base::{Lang, Words};
use tapline_daemon::{
    Finding,
    web::api::{ApiRequest, ApiResponse},
};
use tapline_gateway::{GatewayEvent, PairingCode};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines, Take},
    net::{
        UnixStream,
        unix::{OwnedReadHalf, OwnedWriteHalf},
    },
};

pub const SOCKET_NAME: &str = "daemon.sock";
/// What fits in a socket's address on every Unix.
const ADDRESS_BYTES: usize = 100;
/// All that one side may send over one connection.
const CONNECTION_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
pub enum Request {
    Do {
        text: String,
        lang: Lang,
    },
    /// As `Do`, but refused unless it is a sound script.
    Script {
        text: String,
        lang: Lang,
    },
    Car {
        text: String,
    },
    Api(ApiRequest),
    ApiToken,
    Doctor,
    Pair,
    Console {
        token: bool,
    },
}

/// What may follow [`Request::Do`]. Hanging up stops the task too.
#[derive(Serialize, Deserialize)]
pub enum TaskInput {
    Answer(Option<String>),
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Comes first, unasked.
    Connected(PhoneChoice),
    Task(Box<GatewayEvent>),
    Api(ApiResponse),
    ApiToken(String),
    Findings(Vec<Finding>),
    Code(PairingCode),
    Console(String),
    Drove(Words),
    Failed(Words),
    Refused(Words),
}

pub struct Connection {
    lines: Lines<BufReader<Take<OwnedReadHalf>>>,
    out: OwnedWriteHalf,
}

impl Connection {
    pub fn new(stream: UnixStream) -> Self {
        let (from, out) = stream.into_split();
        Self { lines: BufReader::new(from.take(CONNECTION_BYTES)).lines(), out }
    }

    pub async fn to_daemon(data: &Path) -> io::Result<Self> {
        let (address, _folder) = socket_address(data)?;
        UnixStream::connect(address).await.map(Self::new)
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.out.write_all(&line).await
    }

    /// `None` once the other side has gone. May be dropped and called again.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        serde_json::from_str(&self.lines.next_line().await.ok()??).ok()
    }
}

/// A path that is too long for an address is reached through the open folder.
pub fn socket_address(data: &Path) -> io::Result<(PathBuf, File)> {
    let path = data.join(SOCKET_NAME);
    let folder = File::open(data)?;
    let short = format!("/proc/self/fd/{}/{SOCKET_NAME}", folder.as_raw_fd());
    Ok((if path.as_os_str().len() <= ADDRESS_BYTES { path } else { short.into() }, folder))
}

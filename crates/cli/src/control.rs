//! How commands reach the daemon that holds a data folder: JSON lines over a Unix socket in that
//! folder, one request for each connection. A command that works alone speaks the same way to a
//! daemon in its own process.

use crate::args::PhoneChoice;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fs::{self, File, Permissions},
    io,
    os::{
        fd::AsRawFd,
        unix::fs::{MetadataExt, PermissionsExt},
    },
    path::{Path, PathBuf},
    time::Duration,
};
use tapline_agent::{Mistake, Script};
use tapline_base::{Lang, Words, words};
use tapline_daemon::{
    Daemon, Finding,
    web::api::{Answer, Call},
};
use tapline_gateway::{Happening, Order, Origin, PairingCode};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines, Take},
    net::{
        UnixListener, UnixStream,
        unix::{OwnedReadHalf, OwnedWriteHalf},
    },
};

const NAME: &str = "daemon.sock";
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
    Api(Call),
    ApiToken,
    Doctor,
    Pair,
    Console {
        token: bool,
    },
}

/// What may follow [`Request::Do`]. Hanging up stops the task too.
#[derive(Serialize, Deserialize)]
pub enum Remark {
    Answer(Option<String>),
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Comes first, unasked.
    Driving(PhoneChoice),
    Task(Box<Happening>),
    Api(Answer),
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
        let (address, _folder) = address(data)?;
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
fn address(data: &Path) -> io::Result<(PathBuf, File)> {
    let (path, folder) = (data.join(NAME), File::open(data)?);
    let short = format!("/proc/self/fd/{}/{NAME}", folder.as_raw_fd());
    Ok((if path.as_os_str().len() <= ADDRESS_BYTES { path } else { short.into() }, folder))
}

/// Removed when dropped.
pub struct Socket {
    listener: UnixListener,
    path: PathBuf,
    user: u32,
}

impl Socket {
    /// The caller holds the folder's lock, so any socket there is left from a crash.
    pub fn bind(data: &Path) -> Result<Self, Words> {
        let path = data.join(NAME);
        let bind = || {
            fs::remove_file(&path).ok();
            let (address, _folder) = address(data)?;
            let listener = UnixListener::bind(address)?;
            fs::set_permissions(&path, Permissions::from_mode(0o600))?;
            io::Result::Ok(Self { listener, user: fs::metadata(&path)?.uid(), path: path.clone() })
        };
        bind().map_err(|error| {
            words!(
                "Other tapline commands cannot reach this daemon ({error}). Choose a data folder with a shorter path, on a local disk.",
                "其他 tapline 命令无法连接此进程（{error}）。请选择路径更短、位于本地磁盘的数据文件夹。"
            )
        })
    }

    pub async fn serve(&self, daemon: &Daemon, phone: &PhoneChoice) {
        loop {
            match self.listener.accept().await {
                Ok((stream, _)) if stream.peer_cred().is_ok_and(|peer| peer.uid() == self.user) => {
                    tokio::spawn(answer(daemon.clone(), phone.clone(), Connection::new(stream)));
                }
                Ok(_) => {}
                Err(error) => {
                    tracing::warn!("cannot accept a command: {error}");
                    daemon.clock().sleep(Duration::from_secs(1)).await;
                }
            }
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

pub async fn answer(daemon: Daemon, phone: PhoneChoice, mut caller: Connection) -> io::Result<()> {
    caller.send(&Reply::Driving(phone)).await?;
    let (gateway, _awake) = (daemon.gateway(), daemon.host().stay_awake());
    let reply = match caller.receive().await {
        None => return Ok(()),
        Some(Request::Do { text, lang }) => return follow(&daemon, text, lang, caller).await,
        Some(Request::Script { text, lang }) => match Script::checked(&text, gateway.executor()) {
            Ok(_) => return follow(&daemon, text, lang, caller).await,
            Err(mistakes) => Reply::Refused(Mistake::explain(&mistakes)),
        },
        Some(Request::Api(call)) => tokio::select! {
            answer = daemon.api().answer(call) => Reply::Api(answer),
            _ = caller.receive::<Remark>() => return Ok(()),
        },
        Some(Request::ApiToken) => match daemon.api().token(&daemon.settings().api) {
            Ok(token) => Reply::ApiToken(token.expose().to_owned()),
            Err(why) => Reply::Failed(why),
        },
        Some(Request::Car { text }) => crate::car::obey(&daemon, &text, &mut caller).await,
        Some(Request::Doctor) => Reply::Findings(daemon.doctor().await),
        Some(Request::Console { token }) => match daemon.console() {
            Some(console) if token => Reply::Console(console.token().expose().to_owned()),
            Some(console) => console.sign_in_link().map_or_else(Reply::Failed, Reply::Console),
            None => {
                Reply::Failed(words!("Only `tapline run` has a console.", "只有 `tapline run` 才有控制台。"))
            }
        },
        Some(Request::Pair) => Reply::Code(gateway.new_pairing_code()),
    };
    caller.send(&reply).await
}

async fn follow(daemon: &Daemon, text: String, lang: Lang, mut caller: Connection) -> io::Result<()> {
    let gateway = daemon.gateway();
    let mut ticket = match gateway.submit(Order { text, lang, origin: Origin::command_line(), first: false })
    {
        Ok(ticket) => ticket,
        Err(why) => return caller.send(&Reply::Refused(why)).await,
    };
    let task = ticket.task;
    loop {
        tokio::select! {
            happening = ticket.next() => match happening {
                Some(happening) => if caller.send(&Reply::Task(happening.into())).await.is_err() { break },
                None => break,
            },
            remark = caller.receive() => match remark {
                Some(Remark::Answer(Some(text))) => _ = gateway.answer(task, &text),
                Some(Remark::Answer(None)) => _ = gateway.leave_unanswered(task),
                Some(Remark::Stop) => _ = gateway.cancel(task),
                None => break,
            },
        }
    }
    gateway.cancel(task);
    Ok(())
}

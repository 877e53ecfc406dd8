//! The daemon's side of the [`protocol`](crate::protocol).

use crate::{
    options::PhoneChoice,
    protocol::{Connection, Reply, Request, SOCKET_NAME, TaskInput, socket_address},
};
use std::{
    fs::{self, Permissions},
    io,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    time::Duration,
};
use tapline_agent::{Script, ScriptError};
use tapline_base::{Lang, Words, words};
use tapline_car::SPOKEN_MOVE;
use tapline_daemon::Daemon;
use tapline_gateway::{Order, Origin};
use tokio::net::UnixListener;

/// Removed when dropped.
pub struct Socket {
    listener: UnixListener,
    path: PathBuf,
    user: u32,
}

impl Socket {
    /// The caller holds the folder's lock, so any socket there is left from a crash.
    pub fn bind(data: &Path) -> Result<Self, Words> {
        let path = data.join(SOCKET_NAME);
        let bind = || {
            fs::remove_file(&path).ok();
            let (address, _folder) = socket_address(data)?;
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
    caller.send(&Reply::Connected(phone)).await?;
    let gateway = daemon.gateway();
    let _awake = daemon.host().stay_awake();
    let reply = match caller.receive().await {
        None => return Ok(()),
        Some(Request::Do { text, lang }) => return follow(&daemon, text, lang, caller).await,
        Some(Request::Script { text, lang }) => match Script::checked(&text, gateway.executor()) {
            Ok(_) => return follow(&daemon, text, lang, caller).await,
            Err(mistakes) => Reply::Refused(ScriptError::explain(&mistakes)),
        },
        Some(Request::Api(call)) => tokio::select! {
            answer = daemon.api().answer(call) => Reply::Api(answer),
            _ = caller.receive::<TaskInput>() => return Ok(()),
        },
        Some(Request::ApiToken) => {
            match daemon.api().token(&daemon.settings().api, daemon.console().as_ref()) {
                Ok(token) => Reply::ApiToken(token.expose().to_owned()),
                Err(why) => Reply::Failed(why),
            }
        }
        Some(Request::Car { text }) => drive_car(&daemon, &text, &mut caller).await,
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
    let mut handle = match gateway.submit(Order { text, lang, origin: Origin::command_line(), first: false })
    {
        Ok(handle) => handle,
        Err(why) => return caller.send(&Reply::Refused(why)).await,
    };
    let task = handle.task;
    loop {
        tokio::select! {
            event = handle.next() => match event {
                Some(event) => if caller.send(&Reply::Task(event.into())).await.is_err() { break },
                None => break,
            },
            input = caller.receive() => match input {
                Some(TaskInput::Answer(Some(text))) => _ = gateway.answer(task, &text),
                Some(TaskInput::Answer(None)) => _ = gateway.leave_unanswered(task),
                Some(TaskInput::Stop) => _ = gateway.cancel(task),
                None => break,
            },
        }
    }
    gateway.cancel(task);
    Ok(())
}

/// If the caller hangs up, the car stops.
async fn drive_car(daemon: &Daemon, text: &str, caller: &mut Connection) -> Reply {
    let car = match daemon.car() {
        Ok(car) => car,
        Err(why) => return Reply::Refused(why),
    };
    let drove = async {
        let direction = car.phrases().find(text).direction?;
        tokio::select! {
            drove = car.drive(direction, SPOKEN_MOVE) => drove?,
            _ = caller.receive::<TaskInput>() => {}
        }
        Ok(direction.words())
    };
    drove.await.map_or_else(Reply::Failed, Reply::Drove)
}

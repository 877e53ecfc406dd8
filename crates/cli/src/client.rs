//! A command's side of the [`protocol`](crate::protocol).

use crate::{
    failure::Failure,
    options::Options,
    output::Output,
    protocol::{Connection, Reply, Request},
    server,
};
use std::time::Duration;
use tapline_base::{Clock, Words, words};
use tapline_daemon::{Daemon, Settings};
use tapline_storage::{DataFolder, FolderError};
use tokio::net::UnixStream;

/// Another command that works alone is waited for, this long at most.
const WAIT_FOR_FOLDER: Duration = Duration::from_secs(600);
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

pub struct Client {
    pub connection: Connection,
    /// The daemon in this process, if no other holds the data folder.
    pub own: Option<Daemon>,
}

impl Client {
    pub async fn open(options: &Options, output: Output) -> Result<Self, Failure> {
        let data = options.data().map_err(Failure::Usage)?;
        let clock = Clock::system();
        let began = clock.uptime();
        let mut told = false;
        let config = options.config().map_err(Failure::Usage)?;
        config.load::<Settings>(&tapline_base::Desktop).map_err(Failure::Usage)?;
        loop {
            if let Some(client) = Self::of_running(options, output).await {
                return Ok(client);
            }
            match DataFolder::open(&data) {
                Ok(folder) => return Self::alone(options, folder).await,
                Err(FolderError::Taken(_)) if clock.since(began) < WAIT_FOR_FOLDER => {
                    clock.sleep(BETWEEN_TRIES).await
                }
                Err(error) => return Err(Failure::Usage(error.into())),
            }
            if !told && clock.since(began) > Duration::from_secs(1) {
                told = true;
                output.note(&words!(
                    "Waiting for another tapline command to end…",
                    "正在等待另一个 tapline 命令结束…"
                ));
            }
        }
    }

    pub async fn of_running(options: &Options, output: Output) -> Option<Self> {
        let mut connection = Connection::to_daemon(&options.data().ok()?).await.ok()?;
        let Reply::Connected(phone) = connection.receive().await? else { return None };
        if options.phone.as_ref().is_some_and(|asked| *asked != phone) {
            output.note(&words!(
                "A daemon holds this data folder, so its phone is used, not the one given with --phone.",
                "已有进程占用此数据文件夹，因此使用它的手机，而不是 --phone 指定的那部。"
            ));
        }
        Some(Self { connection, own: None })
    }

    async fn alone(options: &Options, folder: DataFolder) -> Result<Self, Failure> {
        let daemon = options.platform(folder).and_then(Daemon::open).map_err(Failure::Usage)?;
        let (ours, theirs) = UnixStream::pair().map_err(|error| Words::same(error.to_string()))?;
        let phone = options.phone.clone().unwrap_or_default();
        tokio::spawn(server::answer(daemon.clone(), phone, Connection::new(theirs)));
        let mut client = Self { connection: Connection::new(ours), own: Some(daemon) };
        client.next().await?;
        Ok(client)
    }

    pub async fn ask(&mut self, request: &Request) -> Result<Reply, Failure> {
        self.connection.send(request).await.map_err(|_| connection_lost())?;
        self.next().await
    }

    pub async fn next(&mut self) -> Result<Reply, Failure> {
        match self.connection.receive().await.ok_or_else(connection_lost)? {
            Reply::Failed(why) => Err(why.into()),
            Reply::Refused(why) => Err(Failure::Usage(why)),
            reply => Ok(reply),
        }
    }

    /// One request with one reply.
    pub async fn once(mut self, request: &Request) -> Result<Reply, Failure> {
        let reply = self.ask(request).await;
        self.close().await;
        reply
    }

    pub async fn close(self) {
        if let Some(daemon) = self.own {
            daemon.shut_down().await;
        }
    }
}

pub fn connection_lost() -> Failure {
    words!(
        "The daemon stopped before it had answered, or is of another version. Start it again.",
        "后台进程在回复之前已停止，或版本不一致。请重新启动它。"
    )
    .into()
}

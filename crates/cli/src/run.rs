//! `tapline run`.

use crate::{
    failure::Failure,
    options::{Options, PhoneChoice},
    output::Output,
    server::Socket,
    signals::{Interrupts, listen},
    terminal::{self, Terminal},
};
use std::{sync::Arc, time::Duration};
use tapline_base::{Clock, words};
use tapline_channels::Channel;
use tapline_daemon::Daemon;
use tapline_gateway::Access;
use tapline_storage::{DataFolder, FolderError};
use tokio::signal::unix::SignalKind;

/// A process that was just stopped, or a short command, may hold the folder a moment longer.
const TRIES_FOR_FOLDER: u32 = 60;
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

pub async fn run(options: &Options, output: Output) -> Result<(), Failure> {
    let mut interrupted = Interrupts::listen()?;
    let mut hung_up = listen(SignalKind::hangup())?;
    let folder = lock_data_folder(options).await?;
    let data = folder.path().to_owned();
    let daemon = options.platform(folder).and_then(Daemon::open).map_err(Failure::Usage)?;
    let phone = options.phone.clone().unwrap_or_default();
    let socket = Socket::bind(&data).inspect_err(|why| tracing::warn!("{why}")).ok();

    let terminal = Arc::new(Terminal { output, data, clock: daemon.clock().clone() });
    let inbox = daemon.gateway().attach(terminal::NAME, terminal.clone(), Access::Local);
    daemon.add_console(Vec::new()).map_err(Failure::Usage)?;
    if phone.is_simulated() {
        daemon.gateway().add_command(crate::demo::command());
    }
    daemon.serve();
    greet(&daemon, &phone, output);

    let commands = async {
        match &socket {
            Some(socket) => socket.serve(&daemon, &phone).await,
            None => std::future::pending().await,
        }
    };
    let reloads = async {
        while hung_up.recv().await.is_some() {
            match daemon.reload() {
                Ok(()) => tracing::info!("config reloaded"),
                Err(why) => tracing::warn!("config not reloaded: {why}"),
            }
        }
    };
    tokio::select! {
        () = interrupted.next() => {}
        _ = terminal.listen(inbox) => {}
        () = commands => {}
        () = reloads => {}
    }
    drop(socket);
    daemon.shut_down().await;
    Ok(())
}

async fn lock_data_folder(options: &Options) -> Result<DataFolder, Failure> {
    let data = options.data().map_err(Failure::Usage)?;
    let mut tries = 0;
    loop {
        tries += 1;
        match DataFolder::open(&data) {
            Err(FolderError::Taken(_)) if tries < TRIES_FOR_FOLDER => {
                Clock::system().sleep(BETWEEN_TRIES).await
            }
            opened => return opened.map_err(|error| Failure::Usage(error.into())),
        }
    }
}

fn greet(daemon: &Daemon, phone: &PhoneChoice, output: Output) {
    if phone.is_simulated() {
        output.say(&words!(
            "The phone is simulated; --phone adb drives a real one.",
            "当前使用模拟手机；加上 --phone adb 可操作真机。"
        ));
    }
    // Why there is none has been logged.
    if let Some(Ok(link)) = daemon.console().map(|console| console.sign_in_link()) {
        output.say(&words!(
            "Console: {link}\nThat link works once; `tapline console` makes another.",
            "控制台：{link}\n此链接只能使用一次，运行 `tapline console` 可再生成一个。"
        ));
    }
    if daemon.channels().is_empty() {
        output.say(&words!(
            "No chat is set up yet; add one in the console.",
            "还没有设置聊天渠道，可在控制台中添加。"
        ));
    } else if daemon.can_pair() {
        output.say(&daemon.gateway().new_pairing_code().words());
    }
    output.say(&words!(
        "Tapline is ready. Type an order, such as \"open Settings\", or /help.",
        "Tapline 已就绪。请输入指令，例如“打开设置”，或输入 /help。"
    ));
}

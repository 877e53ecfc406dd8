//! `tapline car`, on both sides of the control connection.

use crate::{
    Failure,
    args::Options,
    client::{Client, lost},
    control::{Connection, Remark, Reply, Request},
    output::Output,
    run::{Interrupts, listen},
};
use tapline_base::{Lang, words};
use tapline_car::SPOKEN_MOVE;
use tapline_daemon::Daemon;
use tokio::signal::unix::SignalKind;

pub async fn command(options: &Options, output: Output, text: String) -> Result<(), Failure> {
    let output = Output { lang: Lang::of_text(&text).unwrap_or(output.lang) };
    let (mut client, request) = (Client::open(options, output).await?, Request::Car { text });
    // Closing the terminal must not leave the car running either.
    let (mut interrupts, mut hung_up) = (Interrupts::listen()?, listen(SignalKind::hangup())?);
    let stopped = || Err(words!("Stopped.", "已停止。").into());
    let reply = tokio::select! {
        reply = client.ask(&request) => reply,
        () = interrupts.next() => stopped(),
        _ = hung_up.recv() => stopped(),
    };
    client.close().await;
    let Reply::Drove(direction) = reply? else { return Err(lost()) };
    output.say(&direction);
    Ok(())
}

/// If the caller hangs up, the car stops.
pub async fn obey(daemon: &Daemon, text: &str, caller: &mut Connection) -> Reply {
    let car = match daemon.car() {
        Ok(car) => car,
        Err(why) => return Reply::Refused(why),
    };
    let drove = async {
        let direction = car.phrases().find(text).direction?;
        tokio::select! {
            drove = car.drive(direction, SPOKEN_MOVE) => drove?,
            _ = caller.receive::<Remark>() => {}
        }
        Ok(direction.words())
    };
    drove.await.map_or_else(Reply::Failed, Reply::Drove)
}

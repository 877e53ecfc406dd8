//! `tapline car`.

use crate::{
    client::{Client, connection_lost},
    failure::Failure,
    options::Options,
    output::Output,
    protocol::{Reply, Request},
    signals::{Interrupts, listen},
};
use tapline_base::{Lang, words};
use tokio::signal::unix::SignalKind;

pub async fn command(options: &Options, output: Output, text: String) -> Result<(), Failure> {
    let output = Output { lang: Lang::of_text(&text).unwrap_or(output.lang) };
    let mut client = Client::open(options, output).await?;
    let request = Request::Car { text };
    // Closing the terminal must not leave the car running either.
    let mut interrupts = Interrupts::listen()?;
    let mut hung_up = listen(SignalKind::hangup())?;
    let stopped = || Err(words!("Stopped.", "已停止。").into());
    let reply = tokio::select! {
        reply = client.ask(&request) => reply,
        () = interrupts.next() => stopped(),
        _ = hung_up.recv() => stopped(),
    };
    client.close().await;
    let Reply::Drove(direction) = reply? else { return Err(connection_lost()) };
    output.say(&direction);
    Ok(())
}

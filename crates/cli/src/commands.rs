//! The commands that do one thing and exit.

use crate::{
    api_client,
    client::{Client, connection_lost},
    failure::Failure,
    options::Options,
    output::Output,
    protocol::{Reply, Request, TaskInput},
    signals::Interrupts,
    terminal::{approving_reply, typed_lines},
};
use std::{
    io::{self, IsTerminal},
    path::Path,
};
use tapline_base::{Lang, words};
use tapline_daemon::Health;
use tapline_gateway::{Ending, GatewayEvent};
use tapline_steps::Event;
use tokio::sync::mpsc;

pub async fn task(options: &Options, output: Output, text: String) -> Result<(), Failure> {
    let output = Output { lang: Lang::of_text(&text).unwrap_or(output.lang) };
    run_task(options, output, &Request::Do { text, lang: output.lang }).await
}

pub async fn script(options: &Options, output: Output, file: &Path) -> Result<(), Failure> {
    let text = tapline_agent::Library::read_file(file).map_err(Failure::Usage)?;
    run_task(options, output, &Request::Script { text, lang: output.lang }).await
}

async fn run_task(options: &Options, output: Output, request: &Request) -> Result<(), Failure> {
    let mut client = Client::open(options, output).await?;
    let is_simulated_unasked = client.own.is_some() && options.phone.is_none();
    let ended = if is_simulated_unasked && api_client::url_in_environment().is_some() {
        Err(Failure::Usage(words!(
            "TAPLINE_URL names another phone, but this command works only on this computer's. Send the task to POST /tasks there, or name a phone with --phone.",
            "TAPLINE_URL 指向另一部手机，但此命令只能操作本机连接的手机。请把任务发到那里的 POST /tasks，或用 --phone 指定手机。"
        )))
    } else {
        follow(&mut client, &options.data()?, output, request).await
    };
    client.close().await;
    ended
}

async fn follow(client: &mut Client, data: &Path, output: Output, request: &Request) -> Result<(), Failure> {
    let mut interrupts = Interrupts::listen()?;
    let mut keyboard = None;
    let mut reply = client.ask(request).await?;
    let mut question_open = false;
    let mut approval = None;
    loop {
        let Reply::Task(event) = reply else { return Err(connection_lost()) };
        match *event {
            GatewayEvent::Queued { place, .. } => {
                output.note(&words!("Queued: number {place} in line.", "已排队，第 {place} 位。"));
            }
            GatewayEvent::Step { event: Event::Resolved { doing, .. }, .. } => output.note(&doing),
            GatewayEvent::Told { parts, .. } => output.print(&output.render(&parts, data)),
            GatewayEvent::Asked { parts, .. } => {
                output.aside(&output.render(&parts, data));
                question_open = io::stdin().is_terminal();
                approval = approving_reply(&parts);
                if question_open {
                    if approval.is_some() {
                        output.note(&words!("Allow it? [y/N]", "允许吗？[y/N]"));
                    }
                    // What was typed before the question does not answer it.
                    let lines: &mut mpsc::Receiver<_> = keyboard.get_or_insert_with(typed_lines);
                    while lines.try_recv().is_ok() {}
                } else {
                    output.note(&words!("There is no terminal to answer on.", "没有可用来回答的终端。"));
                    client.connection.send(&TaskInput::Answer(None)).await.ok();
                }
            }
            GatewayEvent::QuestionClosed { .. } => question_open = false,
            GatewayEvent::Ended { outcome, .. } => {
                output.print(&output.render(&outcome.answer, data));
                output.note(&outcome.record.figures());
                return if outcome.record.ending == Ending::Done {
                    Ok(())
                } else {
                    Err(Failure::NotDone(None))
                };
            }
            _ => {}
        }
        reply = loop {
            let typed = async { keyboard.as_mut()?.recv().await };
            let input = tokio::select! {
                reply = client.next() => break reply?,
                () = interrupts.next() => TaskInput::Stop,
                answer = typed, if question_open => {
                    let agrees = answer.as_deref().is_some_and(tapline_agent::means_go_on);
                    TaskInput::Answer(approval.take().filter(|_| agrees).or(answer))
                }
            };
            question_open = false;
            client.connection.send(&input).await.ok();
        };
    }
}

pub async fn doctor(options: &Options, output: Output) -> Result<(), Failure> {
    let reply = Client::open(options, output).await?.once(&Request::Doctor).await?;
    let Reply::Findings(findings) = reply else { return Err(connection_lost()) };
    findings.iter().for_each(|finding| output.print(&finding.line(output.lang)));
    if findings.iter().any(|finding| finding.health == Health::Broken) {
        Err(Failure::NotDone(None))
    } else {
        Ok(())
    }
}

pub async fn pair(options: &Options, output: Output) -> Result<(), Failure> {
    let client = Client::of_running(options, output).await.ok_or_else(|| {
        words!(
            "No gateway is running on this data folder. Start it with `tapline run`, which shows a code.",
            "此数据文件夹上没有正在运行的网关。请先运行 `tapline run`，它会显示配对码。"
        )
    })?;
    let Reply::Code(code) = client.once(&Request::Pair).await? else { return Err(connection_lost()) };
    output.say(&code.words());
    Ok(())
}

pub async fn console(options: &Options, output: Output, token: bool) -> Result<(), Failure> {
    let client = Client::of_running(options, output).await.ok_or_else(|| {
        words!(
            "No gateway is running on this data folder. Start it with `tapline run`, which shows a link.",
            "此数据文件夹上没有正在运行的网关。请先运行 `tapline run`，它会显示登录链接。"
        )
    })?;
    let Reply::Console(way_in) = client.once(&Request::Console { token }).await? else {
        return Err(connection_lost());
    };
    output.print(&way_in);
    Ok(())
}

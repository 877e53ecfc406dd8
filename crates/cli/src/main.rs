//! The `tapline` command: the desktop's front door. It builds a platform, and either starts the
//! daemon or talks to the one that holds the data folder.

mod args;
mod car;
mod client;
mod commands;
mod control;
mod demo;
mod logs;
mod output;
mod reach;
mod run;
mod terminal;
mod verbs;

use args::{Args, Command};
use clap::Parser;
use output::Output;
use std::process::ExitCode;
use tapline_base::{Words, words};

/// One thread may be busy with a picture while the other hears `/stop`.
const WORKERS: usize = 2;

/// Why a command did not succeed.
enum Failure {
    /// Exit 1. All has been said already, if there are no words.
    NotDone(Option<Words>),
    /// Exit 2: wrong usage or config.
    Wrong(Words),
}

impl From<Words> for Failure {
    fn from(why: Words) -> Self {
        Self::NotDone(Some(why))
    }
}

fn main() -> ExitCode {
    tapline_daemon::keep_heap_small();
    let Args { command, options } = Args::parse();
    let command = command.unwrap_or(Command::Run);
    logs::start(matches!(command, Command::Run));
    let output = Output::new();
    let work = async {
        match command {
            Command::Run => run::run(&options, output).await,
            Command::Do { text } => commands::task(&options, output, text.join(" ")).await,
            Command::Script { file } => commands::script(&options, output, &file).await,
            Command::Car { text } => car::command(&options, output, text.join(" ")).await,
            Command::Screen { from: Some(dump), program } => commands::screen(output, &dump, program.json),
            Command::Screen { from: None, program } => verbs::screen(&options, output, &program).await,
            Command::Verb(verb) => verbs::run(&options, output, verb).await,
            Command::Demo => demo::play(output).await,
            Command::Doctor => commands::doctor(&options, output).await,
            Command::Console { token } => commands::console(&options, output, token).await,
            Command::Pair => commands::pair(&options, output).await,
        }
    };
    let ended = match tokio::runtime::Builder::new_multi_thread().worker_threads(WORKERS).enable_all().build()
    {
        Ok(runtime) => runtime.block_on(work),
        Err(error) => Err(words!("Tapline could not start: {error}", "Tapline 无法启动：{error}").into()),
    };
    let (code, why) = match ended {
        Ok(()) => (0, None),
        Err(Failure::NotDone(why)) => (1, why),
        Err(Failure::Wrong(why)) => (2, Some(why)),
    };
    why.inspect(|why| output.note(why));
    ExitCode::from(code)
}

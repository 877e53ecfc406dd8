//! The `tapline` command: the desktop's entry point. It builds a platform, and either starts the
//! daemon or talks to the one that holds the data folder.

mod api_client;
mod api_commands;
mod args;
mod car;
mod client;
mod commands;
mod controls;
mod demo;
mod failure;
mod heap;
mod logs;
mod options;
mod output;
mod protocol;
mod reader;
mod run;
mod screen_file;
mod server;
mod signals;
mod terminal;

use args::{Args, Command};
use clap::Parser;
use failure::Failure;
use output::Output;
use std::process::ExitCode;
use tapline_base::words;

/// One thread may be busy with a picture while the other hears `/stop`.
const WORKERS: usize = 2;

fn main() -> ExitCode {
    heap::tune_allocator();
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
            Command::Reader => reader::download(&options, output).await,
            Command::Screen { from: Some(file), flags } => {
                screen_file::show(&options, output, &file, flags.json).await
            }
            Command::Screen { from: None, flags } => api_commands::screen(&options, output, &flags).await,
            Command::ApiCommand(command) => api_commands::run(&options, output, command).await,
            Command::Controls(args) => args.run(&options, output).await,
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
        Err(Failure::Usage(why)) => (2, Some(why)),
    };
    why.inspect(|why| output.note(why));
    ExitCode::from(code)
}

//! The command line.

use crate::{controls::ControlsArgs, options::Options};
use clap::{Parser, Subcommand};
use std::path::PathBuf;

/// Text your phone's bot, and the phone does it.
#[derive(Parser)]
#[command(name = "tapline", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start the gateway and take orders from chats and this terminal (the default)
    Run,
    /// Do one task. Exits with 0 if done, 1 if not, 2 for wrong usage or config
    Do {
        /// The order, such as "open Settings"
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Run a file of # lines with no model. Exits as `do` does; 2 if the script has a mistake
    Script { file: PathBuf },
    /// Print the screen as a model is shown it. The phone's elements are named as in 7-14
    Screen {
        /// Read a uiautomator dump, or a PNG or JPEG screenshot, instead of the phone
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
        #[command(flatten)]
        flags: ApiFlags,
    },
    /// Drive the toy car as if TEXT had been spoken. Exits with 0 if it did, 1 if not
    Car {
        /// Such as "turn left" or 前进
        #[arg(required = true)]
        text: Vec<String>,
    },
    #[command(flatten)]
    ApiCommand(ApiCommand),
    /// Watch a scripted model work the simulated phone; needs no key
    Demo,
    /// Check the config, model, channels and phone, and say how to mend each
    Doctor,
    /// Count the controls of a table that the rules and your model's second opinion misjudge
    Controls(ControlsArgs),
    /// Download the text reader (31 MB), for apps that tell Android nothing, such as WeChat
    Reader,
    /// Get a new pairing code from the running gateway
    Pair,
    /// Get a new one-time link to the running gateway's console
    Console {
        /// Print the console's token instead, for scripts
        #[arg(long)]
        token: bool,
    },
}

#[derive(Subcommand)]
pub enum ApiCommand {
    /// List the elements that mention some text, with their whole text and bounds
    Find {
        #[arg(required = true)]
        text: Vec<String>,
        #[command(flatten)]
        step: StepFlags,
    },
    /// Tap an element, and print the next screen
    Tap {
        /// Its name on the last screen, such as 7-14, or its text
        #[arg(required = true)]
        target: Vec<String>,
        #[command(flatten)]
        step: StepFlags,
    },
    /// Replace a field's text, and print the next screen
    Type {
        #[arg(required = true)]
        text: Vec<String>,
        /// The field's name, such as 7-14, or its label [default: the focused or only one]
        #[arg(long, value_name = "FIELD")]
        into: Option<String>,
        /// Press Enter after it
        #[arg(long)]
        enter: bool,
        #[command(flatten)]
        step: StepFlags,
    },
    /// List the phone's notifications
    Notifs {
        #[command(flatten)]
        step: StepFlags,
    },
    /// Ask the owner yes or no, and wait. Exits with 0 for yes, else 1
    Ask {
        #[arg(required = true)]
        text: Vec<String>,
        #[command(flatten)]
        flags: ApiFlags,
    },
    /// Run any tool; without one, list them
    Call {
        tool: Option<String>,
        /// Its arguments, such as '{"name": "Clock"}'
        #[arg(value_name = "JSON")]
        args: Option<String>,
        #[command(flatten)]
        step: StepFlags,
    },
    /// Serve the tools to an MCP client on stdin and stdout
    Mcp {
        #[command(flatten)]
        remote: Remote,
    },
    /// Print the control API's token
    Token,
    /// Print a shell's completions
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Args)]
pub struct ApiFlags {
    /// Print JSON, for programs
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub remote: Remote,
}

#[derive(clap::Args)]
pub struct StepFlags {
    /// The token that this same command was given; waits up to a minute for the owner
    #[arg(long, value_name = "TOKEN")]
    pub approval: Option<String>,
    #[command(flatten)]
    pub flags: ApiFlags,
}

#[derive(clap::Args)]
pub struct Remote {
    /// A control API, such as http://127.0.0.1:8765 after `adb forward` [env: TAPLINE_URL]
    #[arg(long)]
    pub url: Option<String>,
    /// Its token; the environment keeps it out of the process list [env: TAPLINE_TOKEN]
    #[arg(long)]
    pub token: Option<String>,
}

//! The commands for other programs: each is one call of the control API.

use crate::{
    Failure,
    args::{Args, Options},
    client::{Client, lost},
    control::{Reply, Request},
    output::Output,
    reach::{Reach, Remote},
    run::Interrupts,
    terminal::typed_lines,
};
use clap::CommandFactory;
use serde_json::{Map, Value, json};
use std::sync::Arc;
use tapline_base::{Part, text::fold, words};
use tapline_daemon::web::api::{Answer, Call, mcp};
use tokio::io::AsyncWriteExt;

const WAIT_SECONDS: u64 = 60;
const PIPE_BYTES: usize = 64 << 10;

#[derive(clap::Subcommand)]
pub enum Verb {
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
        program: Program,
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
pub struct Program {
    /// Print JSON, for programs
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Args)]
pub struct StepFlags {
    /// The token that this same command was given; waits up to a minute for the owner
    #[arg(long, value_name = "TOKEN")]
    approval: Option<String>,
    #[command(flatten)]
    program: Program,
}

pub async fn run(options: &Options, output: Output, verb: Verb) -> Result<(), Failure> {
    let (tool, args, step) = match verb {
        Verb::Find { text, step } => ("find_node_info".into(), json!({"text": text.join(" ")}), step),
        Verb::Tap { target, step } => ("tap".into(), aim(&target.join(" "), "text"), step),
        Verb::Type { text, into, enter, step } => {
            let mut args = into.map_or(json!({}), |field| aim(&field, "into"));
            (args["text"], args["enter"]) = (text.join(" ").into(), enter.into());
            ("input_text".into(), args, step)
        }
        Verb::Notifs { step } => ("read_notifications".into(), json!({}), step),
        Verb::Call { tool: Some(tool), args, step } => (tool, arguments(args.as_deref())?, step),
        Verb::Call { tool: None, step, .. } => return list(options, output, &step.program).await,
        Verb::Ask { text, program } => return ask(options, output, &program, &text.join(" ")).await,
        Verb::Mcp { remote } => return serve_mcp(options, output, &remote).await,
        Verb::Token => {
            let reply = Client::open(options, output).await?.once(&Request::ApiToken).await?;
            let Reply::ApiToken(token) = reply else { return Err(lost()) };
            output.print(&token);
            return Ok(());
        }
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "tapline", &mut script);
            output.print(&String::from_utf8_lossy(&script));
            return Ok(());
        }
    };
    use_tool(options, output, &tool, args, step).await
}

/// Whatever looks like a name or a bare number is one; anything else goes under `otherwise`.
fn aim(typed: &str, otherwise: &str) -> Value {
    let name = fold(typed);
    let is_name =
        name.splitn(2, '-').all(|part| !part.is_empty() && part.bytes().all(|c| c.is_ascii_digit()));
    if is_name { json!({"element": name}) } else { json!({otherwise: typed}) }
}

fn arguments(typed: Option<&str>) -> Result<Value, Failure> {
    serde_json::from_str::<Map<_, _>>(typed.unwrap_or("{}")).map(Value::from).map_err(|error| {
        Failure::Wrong(words!(
            "The arguments must be one JSON object in single quotes, such as '{{\"name\": \"Clock\"}}': {error}",
            "参数必须是一个用单引号括起的 JSON 对象，例如 '{{\"name\": \"Clock\"}}'：{error}"
        ))
    })
}

/// The answer's body if it is a success. A failure is printed here.
async fn once(options: &Options, output: Output, program: &Program, call: Call) -> Result<Answer, Failure> {
    let reach = Reach::new(options, output, &program.remote, false).map_err(Failure::Wrong)?;
    let answer = reach.call(call).await;
    reach.close().await;
    let answer = answer?;
    if answer.status < 400 {
        return Ok(answer);
    }
    if program.json {
        output.json(&answer.body);
    }
    let why = tapline_base::Words::same(answer.text(output.lang));
    Err(if matches!(answer.status, 400 | 401 | 404 | 413) { Failure::Wrong(why) } else { why.into() })
}

fn get(path: impl Into<String>, output: Output) -> Call {
    Call { path: path.into(), body: None, lang: output.lang }
}

pub async fn screen(options: &Options, output: Output, program: &Program) -> Result<(), Failure> {
    let mut screen = once(options, output, program, get("/screen", output)).await?.body;
    let text = screen["text"].as_str().unwrap_or_default();
    if program.json {
        // As with --from, each line of this text starts with its element's `n`.
        let read = format!("{}-", screen["generation"]);
        let lines: Vec<_> = text.lines().map(|line| line.strip_prefix(&read).unwrap_or(line)).collect();
        screen["text"] = lines.join("\n").into();
        output.json(&screen);
    } else {
        output.print(text);
    }
    Ok(())
}

async fn use_tool(
    options: &Options,
    output: Output,
    tool: &str,
    mut args: Value,
    step: StepFlags,
) -> Result<(), Failure> {
    if let Some(token) = step.approval {
        args["approval"] = token.trim().into();
    }
    let answer =
        once(options, output, &step.program, Call::tool(tool, args, WAIT_SECONDS, output.lang)).await?;
    let body = &answer.body;
    if step.program.json {
        output.json(body);
    } else if let Some(token) = body["approval"].as_str() {
        output.print(body["summary"].as_str().unwrap_or_default());
        output.say(&words!(
            "Nothing was done yet. The owner has been asked. Repeat this command with --approval {token}",
            "尚未执行，已询问主人。请重复此命令，并加上 --approval {token}"
        ));
    } else {
        let found = body["found"].as_str().filter(|found| !found.is_empty() && body["acted"] == false);
        output.print(&found.map_or_else(|| answer.text(output.lang), str::to_owned));
        for attachment in body["attachments"].as_array().into_iter().flatten() {
            let file = json!({"name": attachment["name"], "content": attachment["base64"]});
            let file = serde_json::from_value(file).map_err(|_| lost())?;
            output.print(&output.render(&[Part::File(file)], &options.data()?));
        }
    }
    if body["done"] == true { Ok(()) } else { Err(Failure::NotDone(None)) }
}

async fn list(options: &Options, output: Output, program: &Program) -> Result<(), Failure> {
    let listed = once(options, output, program, get("/tools", output)).await?.body;
    if program.json {
        output.json(&listed);
        return Ok(());
    }
    for tool in listed["tools"].as_array().into_iter().flatten() {
        let names = tool["parameters"]["properties"].as_object().into_iter().flat_map(Map::keys);
        let names: Vec<_> =
            names.map(String::as_str).filter(|name| !["approval", "risky"].contains(name)).collect();
        let [name, about] = ["name", "description"].map(|key| tool[key].as_str().unwrap_or_default());
        output.print(&format!("{name}({}): {about}", names.join(", ")));
    }
    Ok(())
}

async fn ask(options: &Options, output: Output, program: &Program, text: &str) -> Result<(), Failure> {
    let call = Call { body: Some(json!({"text": text})), ..get("/ask", output) };
    let mut question = once(options, output, program, call).await?.body;
    while question["answer"] == "pending" {
        let path = format!("/ask/{}?wait={WAIT_SECONDS}", question["id"].as_str().unwrap_or_default());
        question = once(options, output, program, get(path, output)).await?.body;
    }
    if program.json {
        output.json(&question);
    } else {
        output.print(question["answer"].as_str().unwrap_or_default());
    }
    if question["answer"] == "yes" { Ok(()) } else { Err(Failure::NotDone(None)) }
}

async fn serve_mcp(options: &Options, output: Output, remote: &Remote) -> Result<(), Failure> {
    let reach = Arc::new(Reach::new(options, output, remote, true).map_err(Failure::Wrong)?);
    let (mut interrupts, mut lines) = (Interrupts::listen()?, typed_lines());
    // A read of tokio's own stdin cannot be given up, and would hold up the exit.
    let (mut pipe, from) = tokio::io::duplex(PIPE_BYTES);
    tokio::spawn(async move {
        while let Some(line) = lines.recv().await
            && pipe.write_all((line + "\n").as_bytes()).await.is_ok()
        {}
    });
    let ended = tokio::select! {
        ended = mcp::serve(reach.clone(), from, tokio::io::stdout()) => ended,
        () = interrupts.next() => Ok(()),
    };
    reach.close().await;
    Ok(ended?)
}

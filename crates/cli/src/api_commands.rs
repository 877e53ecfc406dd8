//! The commands for other programs: each is one call of the control API.

use crate::{
    api_client::ApiClient,
    args::{ApiCommand, ApiFlags, Args, Remote, StepFlags},
    client::{Client, connection_lost},
    failure::Failure,
    options::Options,
    output::Output,
    protocol::{Reply, Request},
    signals::Interrupts,
    terminal::typed_lines,
};
use clap::CommandFactory;
use serde_json::{Map, Value, json};
use std::sync::Arc;
use tapline_base::{Part, text::fold, words};
use tapline_daemon::web::api::{ApiRequest, ApiResponse, mcp};
use tokio::io::AsyncWriteExt;

const WAIT_SECONDS: u64 = 60;
const PIPE_BYTES: usize = 64 << 10;

pub async fn run(options: &Options, output: Output, command: ApiCommand) -> Result<(), Failure> {
    let (tool, args, step) = match command {
        ApiCommand::Find { text, step } => ("find_node_info".into(), json!({"text": text.join(" ")}), step),
        ApiCommand::Tap { target, step } => ("tap".into(), aim(&target.join(" "), "text"), step),
        ApiCommand::Type { text, into, enter, step } => {
            let mut args = into.map_or(json!({}), |field| aim(&field, "into"));
            args["text"] = text.join(" ").into();
            args["enter"] = enter.into();
            ("input_text".into(), args, step)
        }
        ApiCommand::Notifs { step } => ("read_notifications".into(), json!({}), step),
        ApiCommand::Call { tool: Some(tool), args, step } => (tool, arguments(args.as_deref())?, step),
        ApiCommand::Call { tool: None, step, .. } => return list(options, output, &step.flags).await,
        ApiCommand::Ask { text, flags } => return ask(options, output, &flags, &text.join(" ")).await,
        ApiCommand::Mcp { remote } => return serve_mcp(options, output, &remote).await,
        ApiCommand::Token => {
            let reply = Client::open(options, output).await?.once(&Request::ApiToken).await?;
            let Reply::ApiToken(token) = reply else { return Err(connection_lost()) };
            output.print(&token);
            return Ok(());
        }
        ApiCommand::Completions { shell } => {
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
        Failure::Usage(words!(
            "The arguments must be one JSON object in single quotes, such as '{{\"name\": \"Clock\"}}': {error}",
            "参数必须是一个用单引号括起的 JSON 对象，例如 '{{\"name\": \"Clock\"}}'：{error}"
        ))
    })
}

/// The answer's body if it is a success. A failure is printed here.
async fn once(
    options: &Options,
    output: Output,
    flags: &ApiFlags,
    call: ApiRequest,
) -> Result<ApiResponse, Failure> {
    let api = ApiClient::new(options, output, &flags.remote, false).map_err(Failure::Usage)?;
    let answer = api.call(call).await;
    api.close().await;
    let answer = answer?;
    if answer.status < 400 {
        return Ok(answer);
    }
    if flags.json {
        output.json(&answer.body);
    }
    let why = tapline_base::Words::same(answer.text(output.lang));
    Err(if matches!(answer.status, 400 | 401 | 404 | 413) { Failure::Usage(why) } else { why.into() })
}

fn get(path: impl Into<String>, output: Output) -> ApiRequest {
    ApiRequest { path: path.into(), body: None, lang: output.lang }
}

pub async fn screen(options: &Options, output: Output, flags: &ApiFlags) -> Result<(), Failure> {
    let mut screen = once(options, output, flags, get("/screen", output)).await?.body;
    let text = screen["text"].as_str().unwrap_or_default();
    if flags.json {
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
        once(options, output, &step.flags, ApiRequest::tool(tool, args, WAIT_SECONDS, output.lang)).await?;
    let body = &answer.body;
    if step.flags.json {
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
            let file = serde_json::from_value(file).map_err(|_| connection_lost())?;
            output.print(&output.render(&[Part::File(file)], &options.data()?));
        }
    }
    if body["done"] == true { Ok(()) } else { Err(Failure::NotDone(None)) }
}

async fn list(options: &Options, output: Output, flags: &ApiFlags) -> Result<(), Failure> {
    let listed = once(options, output, flags, get("/tools", output)).await?.body;
    if flags.json {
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

async fn ask(options: &Options, output: Output, flags: &ApiFlags, text: &str) -> Result<(), Failure> {
    let call = ApiRequest { body: Some(json!({"text": text})), ..get("/ask", output) };
    let mut question = once(options, output, flags, call).await?.body;
    while question["answer"] == "pending" {
        let path = format!("/ask/{}?wait={WAIT_SECONDS}", question["id"].as_str().unwrap_or_default());
        question = once(options, output, flags, get(path, output)).await?.body;
    }
    if flags.json {
        output.json(&question);
    } else {
        output.print(question["answer"].as_str().unwrap_or_default());
    }
    if question["answer"] == "yes" { Ok(()) } else { Err(Failure::NotDone(None)) }
}

async fn serve_mcp(options: &Options, output: Output, remote: &Remote) -> Result<(), Failure> {
    let api = Arc::new(ApiClient::new(options, output, remote, true).map_err(Failure::Usage)?);
    let mut interrupts = Interrupts::listen()?;
    let mut lines = typed_lines();
    // A read of tokio's own stdin cannot be given up, and would hold up the exit.
    let (mut pipe, from) = tokio::io::duplex(PIPE_BYTES);
    tokio::spawn(async move {
        while let Some(line) = lines.recv().await
            && pipe.write_all((line + "\n").as_bytes()).await.is_ok()
        {}
    });
    let ended = tokio::select! {
        ended = mcp::serve(api.clone(), from, tokio::io::stdout()) => ended,
        () = interrupts.next() => Ok(()),
    };
    api.close().await;
    Ok(ended?)
}

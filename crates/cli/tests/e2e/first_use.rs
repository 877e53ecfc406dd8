//! Slips that a new user makes, and what the demo leaves behind.

use crate::harness::{Process, Tapline};
use std::{fs, process::Stdio, time::Duration};
use tapline_base::Clock;

async fn with_terminal(tapline: &Tapline) -> Process {
    let mut command = tapline.command(&["run"]);
    command.stdin(Stdio::piped());
    Process::spawn(command).ready().await
}

#[tokio::test]
async fn a_routine_with_a_mistake_is_not_shown_as_healthy() {
    const MISTAKE: &str = "mine.txt, line 2: There is no #tpa";
    for command in ["/routines", "/routines mine"] {
        let tapline = Tapline::new();
        tapline.run(&["doctor"]).await.expect_code(0);
        fs::create_dir_all(tapline.data.join("routines")).unwrap();
        fs::write(tapline.data.join("routines/mine.txt"), "#when wind up\n#tpa Clock").unwrap();
        assert!(tapline.run(&["doctor"]).await.expect_code(1).stdout.contains(MISTAKE));
        let mut gateway = with_terminal(&tapline).await;
        gateway.type_line(command).await;
        gateway.prints(MISTAKE).await;
    }
}

#[tokio::test]
async fn the_demo_in_a_chat_repeats_its_task_and_leaves_no_routine() {
    let tapline = Tapline::new();
    let mut gateway = with_terminal(&tapline).await;
    gateway.type_line("/demo").await;
    gateway.prints("/deny").await;
    let printed = gateway.printed();
    let code =
        printed.split("/approve ").nth(1).unwrap().split(|c: char| !c.is_alphanumeric()).next().unwrap();
    gateway.type_line(&format!("/approve {code}")).await;
    gateway.prints("Done by a routine").await;
    gateway.type_line("/routines").await;
    gateway.prints("No routines yet").await;
    assert!(!gateway.printed().contains("send_sms"));
    let clock = Clock::system();
    let gone = async {
        while tapline.data.join("demo").exists() {
            clock.sleep(Duration::from_millis(20)).await;
        }
    };
    clock.timeout(Duration::from_secs(60), gone).await.unwrap();
}

#[tokio::test]
async fn a_shell_is_named_in_any_case() {
    let script = Tapline::new().run(&["completions", "PowerShell"]).await.expect_code(0).stdout;
    assert!(script.contains("Register-ArgumentCompleter"));
}

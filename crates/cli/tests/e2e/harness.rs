//! One installation of Tapline in a temporary folder:
//!
//! ```text
//! let tapline = Tapline::with_config(&(model.config() + &telegram.config()));
//! let daemon = tapline.start().await;
//! tapline.run(&["do", "open Settings"]).await.expect_code(0);
//! daemon.kill().await;
//! let daemon = tapline.start().await;
//! ```
#![expect(clippy::disallowed_methods, reason = "a real process lives in real time")]

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader},
    process::{Child, Command},
    sync::watch,
    task::JoinHandle,
};

/// Generous, for an overloaded machine.
const PATIENCE: Duration = Duration::from_secs(60);
/// What every process gets. A server's port belongs here as 0, so that the system picks it.
const ENVIRONMENT: &[(&str, &str)] = &[
    ("LANG", "C.UTF-8"),
    ("TAPLINE_LOG", "trace"),
    ("TAPLINE_CONSOLE__PORT", "0"),
    ("TAPLINE_API__PORT", "0"),
];

pub struct Tapline {
    home: TempDir,
    pub data: PathBuf,
    pub environment: Vec<(String, String)>,
}

impl Tapline {
    /// With no config file.
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        Self { data: home.path().join("data"), home, environment: Vec::new() }
    }

    pub fn with_config(text: &str) -> Self {
        let tapline = Self::new();
        tapline.write_config(text);
        tapline
    }

    /// The working and home folder of every process.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn write_config(&self, text: &str) {
        std::fs::write(self.home().join("channels.toml"), text).unwrap();
    }

    /// Nothing of the test's own environment reaches it, and its stdin is closed.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tapline"));
        command.arg("--data").arg(&self.data).args(args).current_dir(self.home()).kill_on_drop(true);
        command
            .env_clear()
            .env("HOME", self.home())
            .envs(ENVIRONMENT.iter().copied())
            .envs(self.environment.clone());
        command.stdin(Stdio::null());
        command
    }

    /// Runs a command to its end.
    pub async fn run(&self, args: &[&str]) -> Ended {
        Process::spawn(self.command(args)).end().await
    }

    /// `tapline run`, once it is ready.
    pub async fn start(&self) -> Process {
        Process::spawn(self.command(&["run"])).ready().await
    }
}

/// Killed when dropped.
pub struct Process {
    child: Child,
    stdout: Stream,
    stderr: Stream,
}

impl Process {
    pub fn spawn(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, stderr) =
            (Stream::of(child.stdout.take().unwrap()), Stream::of(child.stderr.take().unwrap()));
        Self { child, stdout, stderr }
    }

    pub async fn ready(self) -> Self {
        self.prints("Tapline is ready").await;
        self
    }

    /// Waits for `text` on stdout, and returns the rest of its line.
    pub async fn prints(&self, text: &str) -> String {
        self.wait(&self.stdout, text).await
    }

    /// The same for stderr.
    pub async fn logs(&self, text: &str) -> String {
        self.wait(&self.stderr, text).await
    }

    /// Its stdout so far.
    pub fn printed(&self) -> String {
        self.stdout.so_far()
    }

    /// Its stderr so far.
    pub fn logged(&self) -> String {
        self.stderr.so_far()
    }

    async fn wait(&self, stream: &Stream, text: &str) -> String {
        let mut so_far = stream.text.clone();
        tokio::time::timeout(PATIENCE, so_far.wait_for(|all| all.contains(text))).await.ok();
        let (all, stdout, stderr) = (stream.so_far(), self.stdout.so_far(), self.stderr.so_far());
        let (_, rest) = all.split_once(text).unwrap_or_else(|| panic!("no {text:?} in:\n{stdout}\n{stderr}"));
        rest.lines().next().unwrap_or_default().to_owned()
    }

    /// Needs a piped stdin.
    pub async fn type_line(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    pub fn pid(&self) -> u32 {
        self.child.id().unwrap()
    }

    /// Such as `TERM` or `HUP`.
    pub async fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    }

    /// `kill -9`.
    pub async fn kill(mut self) -> Ended {
        self.child.start_kill().unwrap();
        self.end().await
    }

    /// A clean shutdown.
    pub async fn stop(self) -> Ended {
        self.signal("TERM").await;
        self.end().await.expect_code(0)
    }

    pub async fn end(mut self) -> Ended {
        let Ok(status) = tokio::time::timeout(PATIENCE, self.child.wait()).await else {
            panic!("it never ended:\n{}\n{}", self.stdout.so_far(), self.stderr.so_far());
        };
        Ended {
            code: status.unwrap().code(),
            stdout: self.stdout.whole().await,
            stderr: self.stderr.whole().await,
        }
    }
}

#[derive(Debug)]
pub struct Ended {
    /// `None` if it was killed.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn expect_code(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }
}

struct Stream {
    text: watch::Receiver<String>,
    reader: JoinHandle<()>,
}

impl Stream {
    fn of(pipe: impl AsyncRead + Send + Unpin + 'static) -> Self {
        let (all, text) = watch::channel(String::new());
        let reader = tokio::spawn(async move {
            let mut lines = BufReader::new(pipe).lines();
            while let Some(line) = lines.next_line().await.unwrap() {
                all.send_modify(|all| all.extend([&*line, "\n"]));
            }
        });
        Self { text, reader }
    }

    fn so_far(&self) -> String {
        self.text.borrow().clone()
    }

    async fn whole(mut self) -> String {
        (&mut self.reader).await.unwrap();
        self.so_far()
    }
}

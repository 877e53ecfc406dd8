//! The far end of a client's connections. The client is given it as its proxy, so whatever
//! address an input names, nothing else is reached.

use bytes::Bytes;
use futures_util::future::BoxFuture;
use jiff::{Timestamp, tz::TimeZone};
use parking_lot::Mutex;
use std::{io, sync::Arc, time::Duration};
use tapline_base::{Clock, TimeSource};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    runtime::{Builder, Runtime},
    sync::{mpsc, oneshot},
};
use tokio_tungstenite::WebSocketStream;

pub type Socket = WebSocketStream<BufReader<TcpStream>>;

/// A client that waits for input.
pub enum Waiting {
    Request(oneshot::Sender<(u16, Bytes)>),
    Socket(Box<Socket>),
}

/// From a request's first line and the server's address, the answer if it is not to be an input.
type Usual = fn(&str, &str) -> Option<String>;

/// The runtime that serves, the address, and the clients as they come to wait.
pub fn start(usual: Usual) -> (Runtime, String, mpsc::Receiver<Waiting>) {
    let runtime = Builder::new_current_thread().enable_all().build().expect("a runtime");
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).expect("a free port");
    let address = listener.local_addr().expect("an address").to_string();
    let (waits, waiting) = mpsc::channel(1);
    runtime.spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(serve(stream, usual, waits.clone()));
        }
    });
    (runtime, address, waiting)
}

/// Runs `work`, and gives each of its requests the next of `answers`.
pub async fn answering<T>(
    clients: &mut mpsc::Receiver<Waiting>,
    mut answers: impl FnMut() -> (u16, Bytes),
    work: impl Future<Output = T>,
) -> T {
    let serving = async {
        while let Some(Waiting::Request(answer)) = clients.recv().await {
            answer.send(answers()).ok();
        }
    };
    tokio::select! {
        done = work => done,
        () = serving => unreachable!("the server stays"),
    }
}

async fn serve(stream: TcpStream, usual: Usual, waits: mpsc::Sender<Waiting>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let (address, mut stream) = (stream.local_addr()?.to_string(), BufReader::new(stream));
    loop {
        let request = read_request(&mut stream).await?;
        if request.starts_with(&format!("CONNECT {address} ")) {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            let socket = tokio_tungstenite::accept_async(stream).await.map_err(io::Error::other)?;
            return waits.send(Waiting::Socket(socket.into())).await.map_err(io::Error::other);
        }
        let (status, body) = match usual(&request, &address) {
            _ if request.starts_with("CONNECT") => (403, Bytes::new()),
            Some(body) => (200, body.into()),
            None => {
                let (answer, answered) = oneshot::channel();
                waits.send(Waiting::Request(answer)).await.map_err(io::Error::other)?;
                answered.await.map_err(io::Error::other)?
            }
        };
        let head = format!("HTTP/1.1 {status} -\r\ncontent-length: {}\r\n\r\n", body.len());
        stream.write_all(head.as_bytes()).await?;
        stream.write_all(&body).await?;
    }
}

/// Its first line.
async fn read_request(stream: &mut BufReader<TcpStream>) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if stream.read_line(&mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    stream.read_exact(&mut vec![0; length.unwrap_or(0)]).await?;
    Ok(head.lines().next().unwrap_or_default().to_owned())
}

/// A paused clock does not mix with sockets. On this one, a sleep of up to `pause` is over at
/// once, and a longer one, which is a time limit, never.
pub fn hasty_clock(pause: Duration) -> Clock {
    Clock::new(Hasty { pause, uptime: Arc::default() })
}

struct Hasty {
    pause: Duration,
    uptime: Arc<Mutex<Duration>>,
}

impl TimeSource for Hasty {
    fn uptime(&self) -> Duration {
        *self.uptime.lock()
    }

    fn now(&self) -> Timestamp {
        Timestamp::constant(1_800_000_000, 0)
    }

    fn zone(&self) -> TimeZone {
        TimeZone::UTC
    }

    fn sleep_until(&self, end: Duration) -> BoxFuture<'static, ()> {
        if end > self.uptime() + self.pause {
            return Box::pin(std::future::pending());
        }
        let uptime = self.uptime.clone();
        Box::pin(async move {
            tokio::task::yield_now().await;
            let mut uptime = uptime.lock();
            *uptime = end.max(*uptime);
        })
    }
}

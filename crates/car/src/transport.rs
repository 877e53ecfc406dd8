//! One request to the car. It has a socket of its own, which no HTTP client would give: a move that
//! is given up must also leave the kernel, or it is retransmitted after the stop that followed it.

use futures_util::future::BoxFuture;
use std::{
    io,
    os::fd::AsFd,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tapline_base::{Clock, Host};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpSocket, TcpStream, lookup_host},
};
use url::{Position, Url};

const ANSWER_BYTES: u64 = 256 << 10;
const HANG_UP_WITHIN: Duration = Duration::from_millis(100);

pub trait Transport: Send + Sync {
    /// The answer's status. `sent` is set from the moment that the car could get the request.
    /// Dropping the future withdraws the request, as far as that can be done.
    fn get<'a>(&'a self, path: String, sent: &'a AtomicBool) -> BoxFuture<'a, Option<u16>>;
}

pub struct HttpTransport {
    url: Url,
    clock: Clock,
    host: Arc<dyn Host>,
}

impl HttpTransport {
    pub fn new(url: Url, clock: Clock, host: Arc<dyn Host>) -> Self {
        Self { url, clock, host }
    }

    async fn connect(&self) -> io::Result<TcpStream> {
        let name = &self.url[Position::BeforeHost..Position::AfterHost];
        let found = lookup_host(format!("{name}:{}", self.url.port().unwrap_or(80))).await?;
        let address = found.min_by_key(|address| address.is_ipv6()).ok_or(io::ErrorKind::NotFound)?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        self.host.prefer_wifi(socket.as_fd(), address.ip());
        socket.set_zero_linger()?;
        socket.connect(address).await
    }

    async fn exchange(&self, mut stream: TcpStream, path: &str) -> Option<u16> {
        let base = self.url.path().trim_end_matches('/').trim_end_matches("/control");
        let host = &self.url[Position::BeforeHost..Position::AfterPort];
        let request = format!("GET {base}{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).await.ok()?;
        let mut answer = BufReader::new(stream.take(ANSWER_BYTES));
        let mut line = String::new();
        answer.read_line(&mut line).await.ok()?;
        let status = line.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
        // The car gets a moment to finish and hang up, which it takes better than a reset.
        let clock = self.clock.clone();
        tokio::spawn(async move {
            let mut nowhere = tokio::io::sink();
            let rest = tokio::io::copy(&mut answer, &mut nowhere);
            clock.timeout(HANG_UP_WITHIN, rest).await.ok();
        });
        Some(status)
    }
}

impl Transport for HttpTransport {
    fn get<'a>(&'a self, path: String, sent: &'a AtomicBool) -> BoxFuture<'a, Option<u16>> {
        Box::pin(async move {
            let stream = self.connect().await.ok()?;
            sent.store(true, Ordering::Relaxed);
            self.exchange(stream, &path).await
        })
    }
}

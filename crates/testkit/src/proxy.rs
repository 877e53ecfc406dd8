//! An HTTP and SOCKS5 proxy that is the only way to one server, and can play a dead network.

use crate::server::Shared;
use base64::{Engine, prelude::BASE64_STANDARD};
use std::io;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpSocket, TcpStream},
    task::AbortHandle,
};

const LOGIN: (&str, &str) = ("me", "p@ss");

pub struct FakeProxy {
    address: String,
    server: String,
    /// Holds a port on which nothing listens: the server's address as the client knows it.
    _decoy: TcpSocket,
    decoy: String,
    state: Shared<Network>,
    task: AbortHandle,
}

#[derive(Default)]
struct Network {
    outages: usize,
    to_refuse: usize,
}

impl FakeProxy {
    pub async fn before(server_url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let reserved = TcpSocket::new_v4().expect("a socket");
        reserved.bind(([127, 0, 0, 1], 0).into()).expect("a free port");
        let [address, decoy] =
            [listener.local_addr(), reserved.local_addr()].map(|at| at.expect("an address").to_string());
        let (server, state) = (server_url.trim_start_matches("http://").to_owned(), Shared::default());
        let served = (server.clone(), decoy.clone(), state.clone());
        let task = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (server, decoy, state) = served.clone();
                tokio::spawn(relay(client, server, decoy, state));
            }
        });
        Self { address, server, _decoy: reserved, decoy, state, task: task.abort_handle() }
    }

    /// `scheme` is `http` or `socks5`. The address holds a login, which the proxy demands.
    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://{}:{}@{}", LOGIN.0, LOGIN.1.replace('@', "%40"), self.address)
    }

    /// `config` with the server's address replaced by one that only this proxy can reach.
    pub fn hide(&self, config: &str) -> String {
        config.replace(&self.server, &self.decoy)
    }

    /// Open connections stay open but carry nothing more, and the next `refusals` are turned away.
    pub fn go_silent(&self, refusals: usize) {
        self.state.change(|network| (network.outages, network.to_refuse) = (network.outages + 1, refusals));
    }

    pub fn refusals_left(&self) -> usize {
        self.state.read(|network| network.to_refuse)
    }
}

impl Drop for FakeProxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn relay(client: TcpStream, server: String, decoy: String, state: Shared<Network>) -> io::Result<()> {
    let (outages, refused) = state.change(|network| {
        let refused = network.to_refuse > 0;
        network.to_refuse -= usize::from(refused);
        (network.outages, refused)
    });
    if refused {
        return Ok(());
    }
    let mut client = BufReader::new(client);
    let mut server = TcpStream::connect(server).await?;
    let wanted = match client.fill_buf().await?.first() {
        Some(5) => socks(&mut client).await?,
        _ => http(&mut client, &mut server).await?,
    };
    assert!(wanted.contains(&decoy), "the proxy was asked for {wanted}");
    tokio::select! {
        biased;
        () = state.when(|network| (network.outages > outages).then_some(())) => {}
        copied = tokio::io::copy_bidirectional(&mut client, &mut server) => return copied.map(drop),
    }
    tokio::io::copy(&mut client, &mut tokio::io::sink()).await.map(drop)
}

/// Opens a tunnel, or passes a plain request on as it is. Returns the request line.
async fn http(client: &mut BufReader<TcpStream>, server: &mut TcpStream) -> io::Result<String> {
    let mut head = String::new();
    while client.read_line(&mut head).await? > 2 {}
    if !head.contains(&BASE64_STANDARD.encode(format!("{}:{}", LOGIN.0, LOGIN.1))) {
        client.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await?;
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    if head.starts_with("CONNECT ") {
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    } else {
        assert!(!head.to_lowercase().contains("upgrade:"), "a WebSocket needs a tunnel");
        server.write_all(head.as_bytes()).await?;
    }
    Ok(head.lines().next().unwrap_or_default().to_owned())
}

/// Returns the address asked for.
async fn socks(client: &mut BufReader<TcpStream>) -> io::Result<String> {
    async fn counted(client: &mut BufReader<TcpStream>) -> io::Result<String> {
        let mut bytes = vec![0; client.read_u8().await?.into()];
        client.read_exact(&mut bytes).await?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }
    client.read_u8().await?;
    counted(client).await?;
    client.write_all(&[5, 2]).await?;
    client.read_u8().await?;
    if (&*counted(client).await?, &*counted(client).await?) != LOGIN {
        client.write_all(&[1, 1]).await?;
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    client.write_all(&[1, 0]).await?;
    let host = match client.read_u32().await? & 0xff {
        1 => std::net::Ipv4Addr::from(client.read_u32().await?).to_string(),
        _ => counted(client).await?,
    };
    let port = client.read_u16().await?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    Ok(format!("{host}:{port}"))
}

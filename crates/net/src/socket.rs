//! The one WebSocket connector.

use crate::{Route, cause};
use base64::{Engine, prelude::BASE64_STANDARD};
use hyper_util::client::legacy::connect::{
    HttpConnector,
    proxy::{SocksV5, Tunnel},
};
use reqwest::header::AUTHORIZATION;
use std::{error::Error, sync::Arc};
use tapline_base::Secret;
use tokio::net::TcpStream;
pub use tokio_tungstenite::tungstenite::Message as Frame;
use tokio_tungstenite::{
    Connector, MaybeTlsStream, WebSocketStream,
    tungstenite::{self, client::IntoClientRequest, protocol::WebSocketConfig},
};
use tower_service::Service;
use url::Url;

const MESSAGE_LIMIT: usize = 4 << 20;
/// The library's 128 KiB would be held by each idle link.
const READ_BUFFER: usize = 8 << 10;

pub type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// Neither holds the address, which may hold a key.
#[derive(Debug)]
pub enum SocketError {
    /// With this HTTP status.
    Refused(u16),
    Unreachable(String),
}

type Failure = Box<dyn Error + Send + Sync>;

impl Route {
    /// Opens `ws://` or `wss://`, with a bearer token unless it is empty. Callers set the time limit.
    pub async fn websocket(&self, url: &str, bearer: &Secret) -> Result<Socket, SocketError> {
        self.upgrade(url, bearer).await.map_err(|failure| match failure.downcast_ref() {
            Some(tungstenite::Error::Http(answer)) => SocketError::Refused(answer.status().as_u16()),
            _ => SocketError::Unreachable(cause(&*failure)),
        })
    }

    async fn upgrade(&self, url: &str, bearer: &Secret) -> Result<Socket, Failure> {
        let url = Url::parse(url)?;
        let mut request = url.as_str().into_client_request()?;
        if !bearer.is_empty() {
            request.headers_mut().insert(AUTHORIZATION, format!("Bearer {}", bearer.expose()).parse()?);
        }
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER)
            .max_frame_size(Some(MESSAGE_LIMIT))
            .max_message_size(Some(MESSAGE_LIMIT));
        let stream = self.dial(&url).await?;
        let tls = Connector::Rustls(Arc::new(self.tls()?));
        Ok(tokio_tungstenite::client_async_tls_with_config(request, stream, Some(config), Some(tls)).await?.0)
    }

    async fn dial(&self, url: &Url) -> Result<TcpStream, Failure> {
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        let Some(proxy) = &self.proxy else { return Ok(tcp.call(endpoint(url)?).await?.into_inner()) };
        let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = proxy.password().map(|password| (decoded(proxy.username()), decoded(password)));
        let stream = if proxy.scheme() == "http" {
            let mut tunnel = Tunnel::new(endpoint(proxy)?, tcp);
            if let Some((user, password)) = login {
                tunnel = tunnel.with_auth(
                    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))).parse()?,
                );
            }
            tunnel.call(endpoint(url)?).await?
        } else {
            let mut socks = SocksV5::new(endpoint(proxy)?, tcp);
            if let Some((user, password)) = login {
                socks = socks.with_auth(user, password);
            }
            socks.call(endpoint(url)?).await?
        };
        Ok(stream.into_inner())
    }
}

/// Host and port alone, in the form that the connectors take.
fn endpoint(url: &Url) -> Result<tungstenite::http::Uri, Failure> {
    const SOCKS_PORT: u16 = 1080;
    let host = url.host_str().ok_or("the address has no host")?;
    Ok(format!("http://{host}:{}", url.port_or_known_default().unwrap_or(SOCKS_PORT)).parse()?)
}

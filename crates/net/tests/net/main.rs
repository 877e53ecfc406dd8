//! TLS against a server with a certificate of its own.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

use futures_util::{SinkExt, StreamExt};
use std::sync::Arc;
use tapline_base::Secret;
use tapline_net::{Frame, NetSettings, Route, SocketError, cause};
use tapline_testkit::proxy::FakeProxy;
use tokio::net::TcpListener;

/// Greets each WebSocket. Returns its address and certificate.
#[expect(deprecated, reason = "ring is the only provider here")]
async fn server() -> (String, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let tls = rustls::ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into());
    let (tls, listener) = (
        tokio_rustls::TlsAcceptor::from(Arc::new(tls.unwrap())),
        TcpListener::bind("127.0.0.1:0").await.unwrap(),
    );
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            if let Ok(stream) = tls.accept(stream).await
                && let Ok(mut socket) = tokio_tungstenite::accept_async(stream).await
            {
                socket.send(Frame::text("hello")).await.unwrap();
            }
        }
    });
    (address, made.cert.pem())
}

#[tokio::test]
async fn an_unknown_certificate_is_refused_without_naming_the_address() {
    let (route, (address, _)) = (Route::default(), server().await);
    let Err(SocketError::Unreachable(why)) =
        route.websocket(&format!("wss://{address}/secret"), &Secret::default()).await
    else {
        panic!("it was trusted")
    };
    let call = route.http().unwrap().get(format!("https://{address}/secret")).send().await;
    for why in [why, cause(&call.unwrap_err())] {
        assert!(why.contains("certificate") && !why.contains("secret"), "{why}");
    }
}

#[tokio::test]
async fn a_ca_file_as_windows_saves_it_is_trusted_through_either_proxy() {
    let ((address, certificate), file) = (server().await, tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, format!("\u{feff}{}", certificate.replace('\n', "\r\n"))).unwrap();
    let proxy = FakeProxy::before(&address).await;
    for scheme in ["http", "SOCKS5"] {
        let net = NetSettings { proxy: proxy.url(scheme).into(), ca_file: file.path().display().to_string() };
        let (route, hidden) = (Route::new(&net, &Secret::default()).unwrap(), proxy.hide(&address));
        let mut socket = route.websocket(&format!("wss://{hidden}"), &Secret::default()).await.unwrap();
        assert_eq!(socket.next().await.unwrap().unwrap(), Frame::text("hello"));
        let upgrade = [
            ("connection", "upgrade"),
            ("upgrade", "websocket"),
            ("sec-websocket-version", "13"),
            ("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA=="),
        ];
        let call = route.http().unwrap().get(format!("https://{hidden}"));
        let call = upgrade.into_iter().fold(call, |call, (name, value)| call.header(name, value));
        assert_eq!(call.send().await.unwrap().status(), 101);
    }
}

#[test]
fn a_ca_file_without_certificates_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let net = NetSettings { ca_file: file.path().display().to_string(), ..NetSettings::default() };
    assert!(Route::new(&net, &Secret::default()).is_err_and(|why| why.en.contains("BEGIN CERTIFICATE")));
}

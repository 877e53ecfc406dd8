//! Two networks at once: a car's Wi-Fi, which has no internet, and mobile data beside it.

use crate::{Bridge, Op, on_drop::OnDrop};
use serde::Deserialize;
use serde_json::json;
use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    os::fd::{AsFd, BorrowedFd},
    time::Duration,
};
use tapline_base::Clock;
use tapline_voice::MobileDataProxy;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpSocket, TcpStream},
    sync::watch,
};
use url::Url;

const REPORT_WIFI: Op = Op::new("report_wifi", "system");
const MOBILE: Op = Op::new("mobile_data", "network");
const MOBILE_DONE: Op = Op::new("mobile_data_done", "network");
const CONNECT_LIMIT: Duration = Duration::from_secs(4);
const HEAD_BYTES: u64 = 8 << 10;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Network {
    handle: u64,
    /// For the Wi-Fi its own, with their prefix lengths; for mobile data, the service's.
    addresses: Vec<String>,
}

pub(crate) struct Wifi(watch::Receiver<Network>);

impl Wifi {
    pub fn new(bridge: &Bridge) -> Self {
        let (changed, wifi) = watch::channel(Network::default());
        bridge.on("wifi", move |now| _ = changed.send_replace(now));
        bridge.tell(REPORT_WIFI, json!({}));
        Self(wifi)
    }

    pub fn prefer(&self, socket: BorrowedFd<'_>, to: IpAddr) {
        let wifi = self.0.borrow();
        if wifi.addresses.iter().any(|own| is_neighbour(own, to) == Some(true)) {
            // A VPN may forbid it, and the usual route may work all the same.
            bind_to_network(socket, wifi.handle).ok();
        }
    }
}

fn is_neighbour(own: &str, other: IpAddr) -> Option<bool> {
    let ((own, length), IpAddr::V4(other)) = (own.split_once('/')?, other) else { return None };
    let differing = own.parse::<Ipv4Addr>().ok()?.to_bits() ^ other.to_bits();
    Some(differing.leading_zeros() >= length.parse().ok()?)
}

/// An HTTP client cannot tie its sockets to a network, so it is given a proxy on loopback that
/// does. That leads to `service` alone, whatever it is asked for.
pub(crate) async fn over_mobile_data(bridge: &Bridge, service: &Url) -> Option<MobileDataProxy> {
    let id = rand::random::<u32>();
    let port = service.port_or_known_default()?;
    let held = bridge.tell_on_drop(MOBILE_DONE, json!({"id": id}));
    let mobile =
        bridge.ask::<Option<Network>>(MOBILE, json!({"id": id, "host": service.host_str()})).await.ok()??;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.ok()?;
    let proxy = format!("http://{}", listener.local_addr().ok()?);
    let clock = bridge.clock().clone();
    let tunnel =
        tokio::spawn(async move { run_tunnel(listener.accept().await?.0, &mobile, port, &clock).await });
    Some(MobileDataProxy {
        proxy: proxy.as_str().into(),
        keep: Box::new((held, OnDrop::new(move || tunnel.abort()))),
    })
}

async fn run_tunnel(mut client: TcpStream, mobile: &Network, port: u16, clock: &Clock) -> io::Result<()> {
    let mut head = BufReader::new((&mut client).take(HEAD_BYTES)).lines();
    while head.next_line().await?.is_some_and(|line| !line.is_empty()) {}
    for address in mobile.addresses.iter().filter_map(|address| address.parse().ok()) {
        let connecting = connect(SocketAddr::new(address, port), mobile.handle);
        if let Ok(Ok(mut service)) = clock.timeout(CONNECT_LIMIT, connecting).await {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            return tokio::io::copy_bidirectional(&mut client, &mut service).await.map(drop);
        }
    }
    Ok(())
}

async fn connect(to: SocketAddr, network: u64) -> io::Result<TcpStream> {
    let socket = if to.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    bind_to_network(socket.as_fd(), network)?;
    socket.connect(to).await
}

#[cfg(target_os = "android")]
#[expect(unsafe_code, reason = "only libandroid can choose a socket's network")]
fn bind_to_network(socket: BorrowedFd<'_>, network: u64) -> io::Result<()> {
    use std::{ffi::c_int, os::fd::AsRawFd};
    unsafe extern "C" {
        fn android_setsocknetwork(network: u64, socket: c_int) -> c_int;
    }
    // SAFETY: it takes two numbers, and the socket is open for as long as it is borrowed.
    let failed = unsafe { android_setsocknetwork(network, socket.as_raw_fd()) } != 0;
    if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(not(target_os = "android"))]
fn bind_to_network(_: BorrowedFd<'_>, _: u64) -> io::Result<()> {
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use tapline_net::{NetSettings, Route};

    #[test]
    fn only_the_wifis_own_subnet_is_tied_to_it() {
        let near = |own, other: &str| is_neighbour(own, other.parse().unwrap()) == Some(true);
        assert!(near("127.0.4.2/24", "127.0.4.1"));
        assert!(!near("127.0.4.2/24", "127.0.5.1") && !near("::1/64", "127.0.4.1"));
    }

    #[tokio::test]
    async fn the_detour_carries_tls_to_the_address_that_mobile_data_gave() {
        let service = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url =
            Url::parse(&format!("https://localhost:{}/", service.local_addr().unwrap().port())).unwrap();
        let (bridge, mut requests) = Bridge::new(Clock::system());
        let host = async {
            requests.recv().await.unwrap();
            bridge
                .push(json!({"id": 1, "body": {"handle": 5, "addresses": ["127.0.0.1"]}}).to_string().into());
        };
        let detour = tokio::join!(over_mobile_data(&bridge, &url), host).0.unwrap();
        tokio::spawn(
            Route::new(&NetSettings::default(), &detour.proxy).unwrap().http().unwrap().get(url).send(),
        );
        let handshake = 22;
        assert_eq!(service.accept().await.unwrap().0.read_u8().await.unwrap(), handshake);
        drop(detour);
        assert!(String::from_utf8(requests.recv().await.unwrap()).unwrap().contains("mobile_data_done"));
    }
}

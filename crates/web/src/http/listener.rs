use axum::Router;
use hyper::{Request, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use std::{
    future::poll_fn,
    io::{self, ErrorKind},
    net::{Shutdown, SocketAddr},
    pin::pin,
    sync::Arc,
    task::Poll,
    time::Duration,
};
use tapline_base::{Clock, Words, words};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower_service::Service;

const CONNECTIONS: usize = 256;
const HEAD_BYTES: usize = 64 << 10;
/// For a request's headers to arrive, and so for an unused connection to stay.
const HEAD_LIMIT: Duration = Duration::from_secs(30);
/// For answers under way when the listener closes.
const CLOSE_GRACE: Duration = Duration::from_secs(1);

/// Both ends of a request's connection, as an extension of the request.
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    pub remote: SocketAddr,
    pub local: SocketAddr,
}

/// What a connection keeps when it becomes a WebSocket.
#[derive(Clone)]
pub(super) struct ConnectionSlot {
    pub permit: Arc<OwnedSemaphorePermit>,
    pub closed: CancellationToken,
}

/// Dropping it frees the port at once, and ends its connections.
pub struct Listener {
    address: SocketAddr,
    socket: Arc<Mutex<Option<TcpListener>>>,
    closed: CancellationToken,
}

impl Listener {
    /// `section` is where the port is set. `workers` lets a shutdown wait for the connections.
    pub fn open(
        section: &str,
        address: SocketAddr,
        router: Router,
        clock: &Clock,
        workers: &TaskTracker,
    ) -> Result<Self, Words> {
        let bind = || {
            let socket = std::net::TcpListener::bind(address)?;
            socket.set_nonblocking(true)?;
            io::Result::Ok((socket.local_addr()?, TcpListener::from_std(socket)?))
        };
        let (address, socket) = bind().map_err(|error| cannot_listen(section, address.port(), &error))?;
        let listener =
            Self { address, socket: Arc::new(Mutex::new(Some(socket))), closed: Default::default() };
        let server = Server { router, clock: clock.clone(), closed: listener.closed.clone() };
        let accepting = server.accept(listener.socket.clone(), workers.clone());
        workers.spawn(listener.closed.clone().run_until_cancelled_owned(accepting));
        Ok(listener)
    }

    /// Why a listener could not have this port, if it could not.
    pub(crate) fn could_open(port: u16) -> Result<(), Words> {
        std::net::TcpListener::bind(("127.0.0.1", port)).map(drop).map_err(|error| cause(port, &error))
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some(socket) = self.socket.lock().take() {
            // A child process that is just being started has a copy of the socket, which would keep the port.
            socket2::SockRef::from(&socket).shutdown(Shutdown::Both).ok();
        }
        self.closed.cancel();
    }
}

fn cause(port: u16, error: &io::Error) -> Words {
    match error.kind() {
        ErrorKind::AddrInUse => {
            words!("Port {port} is in use by another program", "端口 {port} 已被其他程序占用")
        }
        _ => words!("Port {port} cannot be opened ({error})", "无法打开端口 {port}（{error}）"),
    }
}

fn cannot_listen(section: &str, port: u16, error: &io::Error) -> Words {
    let cause = cause(port, error);
    let variable = format!("TAPLINE_{}__PORT", section.to_uppercase());
    words!(
        "{cause}, so the {section} is off. Free the port, or set another under [{section}] port or with {variable}.",
        "{cause}，因此 {section} 没有启动。请释放该端口，或通过 [{section}] port 或 {variable} 改用其他端口。";
        cause
    )
}

#[derive(Clone)]
struct Server {
    router: Router,
    clock: Clock,
    closed: CancellationToken,
}

impl Server {
    async fn accept(self, socket: Arc<Mutex<Option<TcpListener>>>, workers: TaskTracker) {
        let permits = Arc::new(Semaphore::new(CONNECTIONS));
        loop {
            match poll_fn(|cx| socket.lock().as_ref().map_or(Poll::Pending, |open| open.poll_accept(cx)))
                .await
            {
                Ok((stream, remote)) => {
                    if let (Ok(permit), Ok(local)) =
                        (permits.clone().try_acquire_owned(), stream.local_addr())
                    {
                        workers.spawn(self.clone().serve(stream, Peer { remote, local }, permit));
                    }
                }
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    self.clock.sleep(Duration::from_secs(1)).await;
                }
            }
        }
    }

    async fn serve(self, stream: TcpStream, peer: Peer, permit: OwnedSemaphorePermit) {
        let Self { router, clock, closed } = self;
        stream.set_nodelay(true).ok();
        let slot = ConnectionSlot { permit: Arc::new(permit), closed: closed.clone() };
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(peer);
            request.extensions_mut().insert(slot.clone());
            router.clone().call(request)
        });
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HEAD_LIMIT)
                .max_buf_size(HEAD_BYTES)
                .serve_connection(TokioIo::new(stream), service)
                .with_upgrades()
        );
        if closed.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            clock.timeout(CLOSE_GRACE, connection).await.ok();
        }
    }
}

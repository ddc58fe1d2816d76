//! The HTTP server, on a thread of its own, for as long as its handle lives.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::sync::watch;

use super::access::Access;
use super::routes::{self, Shared};
use super::site::{Mode, Site};
use super::{Address, WebError};
use crate::base::error::{Result, Trying};
use crate::ops::{Person, Workspace};
use crate::system::process::user;

/// How long an answer that is under way may take to reach the browser, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(3);

pub struct Server {
    shared: Arc<Shared>,
    port: u16,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// Listens on loopback, on any free port if `port` is 0. Without a `person` the pages are read-only.
    pub fn start(workspace: &Workspace, port: u16, person: Option<Person>) -> Result<Self> {
        let listening = || "listen on 127.0.0.1";
        let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                return Err(WebError::PortTaken(port).into());
            }
            bound => bound.trying(listening)?,
        };
        let port = listener.local_addr().trying(listening)?.port();
        let shared = Arc::new(Shared {
            access: Access::new()?,
            site: Site::new(if person.is_some() {
                Mode::Review
            } else {
                Mode::Watch
            })?,
            git_dir: workspace.repo.raw().path().to_owned(),
            person,
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .trying(listening)?;
        let listener = listener
            .set_nonblocking(true)
            .and_then(|()| {
                let _inside = runtime.enter();
                tokio::net::TcpListener::from_std(listener)
            })
            .trying(listening)?;
        let (stop, stopped) = watch::channel(false);
        let router = routes::router(shared.clone());
        let thread = std::thread::spawn(move || {
            runtime.block_on(serve(listener, router, stopped));
            // A signing program may still be waiting for a touch that will not come.
            runtime.shutdown_background();
        });
        Ok(Self {
            shared,
            port,
            stop,
            thread: Some(thread),
        })
    }

    /// The whole address of a page, secret included.
    pub fn url(&self, address: &Address) -> String {
        format!(
            "http://127.0.0.1:{}{}",
            self.port,
            self.shared.access.path(address)
        )
    }

    /// Opens a page in the person's browser. Returns whether there is one.
    pub fn open(&self, address: Address) -> Result<bool> {
        let ticket = self.shared.access.issue_ticket(address)?;
        Ok(user::browse(&format!(
            "http://127.0.0.1:{}/open/{ticket}",
            self.port
        )))
    }

    pub(super) fn nobody_came(&self) -> bool {
        self.shared.access.nobody_came()
    }

    /// Serves until the process ends.
    pub fn run(mut self) {
        self.thread.take().map(JoinHandle::join);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.stop.send(true);
        self.thread.take().map(JoinHandle::join);
    }
}

async fn serve(
    listener: tokio::net::TcpListener,
    router: axum::Router,
    stopped: watch::Receiver<bool>,
) {
    let told = |mut stopped: watch::Receiver<bool>| async move {
        let _ = stopped.changed().await;
    };
    let serving = axum::serve(listener, router).with_graceful_shutdown(told(stopped.clone()));
    let out_of_grace = async {
        told(stopped).await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        _ = serving.into_future() => {}
        () = out_of_grace => {}
    }
}

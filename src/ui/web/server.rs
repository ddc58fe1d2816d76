//! The HTTP server, on a thread of its own, for as long as its handle lives.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::sync::watch;

use super::access::Access;
use super::address::PageAddress;
use super::error::WebError;
use super::mode::PageMode;
use super::routes::{self, ServerState};
use super::site::Site;
use super::views::WorkWatch;
use crate::base::error::{Result, Trying};
use crate::git::{self, Repo};
use crate::ops::{Person, Workspace};
use crate::system::process::user;

/// How long an answer that is under way may take to reach the browser, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(3);

pub struct PageServer {
    shared: Arc<ServerState>,
    port: u16,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

impl PageServer {
    /// Listens on loopback, on `port` or else the one that this repository had before. Without a `person`
    /// the pages are read-only.
    pub fn start(workspace: &Workspace, port: Option<u16>, person: Option<Person>) -> Result<Self> {
        let listener = match port {
            Some(port) => listen_on(port)?,
            None => listen_as_before(&workspace.repo)?,
        };
        let port = listener.local_addr().trying(listening)?.port();

        let mode = match person {
            Some(_) => PageMode::Review,
            None => PageMode::Watch,
        };
        let shared = Arc::new(ServerState {
            access: Access::new()?,
            site: Site::new(mode)?,
            git_dir: workspace.repo.git_dir().to_owned(),
            person,
            work: WorkWatch::default(),
        });

        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .trying(listening)?;
        listener.set_nonblocking(true).trying(listening)?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener).trying(listening)?
        };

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
    pub fn url(&self, address: &PageAddress) -> String {
        format!(
            "http://127.0.0.1:{}{}",
            self.port,
            self.shared.access.path(address)
        )
    }

    /// Opens a page in the person's browser. Returns whether there is one.
    pub fn open(&self, address: PageAddress) -> Result<bool> {
        let ticket = self.shared.access.issue_ticket(address)?;
        let url = format!("http://127.0.0.1:{}/open/{ticket}", self.port);
        Ok(user::browse(&url))
    }

    pub(super) fn nobody_came(&self) -> bool {
        self.shared.access.nobody_came()
    }

    /// Serves until the process ends.
    pub fn run(mut self) {
        self.join();
    }

    fn join(&mut self) {
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

impl Drop for PageServer {
    fn drop(&mut self) {
        let _ = self.stop.send(true);
        self.join();
    }
}

fn listening() -> &'static str {
    "listen on 127.0.0.1"
}

fn listen_on(port: u16) -> Result<TcpListener> {
    match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(WebError::PortTaken(port).into()),
        bound => bound.trying(listening),
    }
}

/// Listens on this repository's first port while that is free, since a browser keeps unsent text by port.
fn listen_as_before(repo: &Repo) -> Result<TcpListener> {
    let file = repo.shared_dir().join("web-port");
    let kept = std::fs::read_to_string(&file).unwrap_or_default();
    if let Ok(port) = kept.parse() {
        return listen_on(port).or_else(|_| listen_on(0));
    }

    let listener = listen_on(0)?;
    let port = listener.local_addr().trying(listening)?.port();

    // A repository that cannot be written to can still be read on the page.
    let _ = git::write_local_file(repo, &file, port.to_string().as_bytes());
    Ok(listener)
}

async fn serve(
    listener: tokio::net::TcpListener,
    router: axum::Router,
    stopped: watch::Receiver<bool>,
) {
    let until_stopped = |mut stopped: watch::Receiver<bool>| async move {
        let _ = stopped.changed().await;
    };
    let serving =
        axum::serve(listener, router).with_graceful_shutdown(until_stopped(stopped.clone()));
    let out_of_grace = async {
        until_stopped(stopped).await;
        tokio::time::sleep(GRACE).await;
    };

    tokio::select! {
        _ = serving.into_future() => {}
        () = out_of_grace => {}
    }
}

//! Runs a call that takes as long as a command, a network or a person. It has a thread of its own, so it
//! holds up no other call; it reports progress, and it can be cancelled.

use std::io;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::watch;

use super::location::WorkspaceLocation;
use crate::base::error::{Result, Trying};
use crate::base::text;
use crate::ops::Workspace;
use crate::system::process::check::Watcher;

/// How often progress is sent. Hosts give up on a call that says nothing for long.
const HEARTBEAT: Duration = Duration::from_millis(500);
const LONGEST_MESSAGE: usize = 200;

/// One call of a tool: where it acts, and the connection to the client that made it.
pub(super) struct ToolRequest {
    pub location: WorkspaceLocation,
    pub context: RequestContext<RoleServer>,
}

impl ToolRequest {
    pub async fn in_background<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Workspace, &mut ProgressReporter) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let location = self.location.clone();
        let cancellation = self.context.ct.clone();
        let (message, latest_message) = watch::channel(String::new());
        let mut reporter = ProgressReporter {
            is_cancelled: Box::new(move || cancellation.is_cancelled()),
            message,
        };
        let job = move || location.with(|workspace| work(workspace, &mut reporter));
        let mut task = tokio::task::spawn_blocking(job);

        let mut beats = 0.0;
        loop {
            if let Ok(ended) = tokio::time::timeout(HEARTBEAT, &mut task).await {
                let ended = ended.map_err(io::Error::other);
                return ended.trying(|| "finish the call")?;
            }

            beats += 1.0;
            let message = latest_message.borrow().clone();
            self.send_progress(beats, message).await;
        }
    }

    /// Work that runs no command is an ordinary write, and keeps its place among the others.
    pub async fn in_background_if<T: Send + 'static>(
        &self,
        runs_commands: bool,
        work: impl FnOnce(&Workspace, &mut dyn Watcher) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if !runs_commands {
            return self.location.with(|workspace| work(workspace, &mut ()));
        }
        self.in_background(|workspace, reporter| work(workspace, reporter))
            .await
    }

    async fn send_progress(&self, beats: f64, message: String) {
        let Some(token) = self.context.meta.get_progress_token() else {
            return;
        };
        if self.context.ct.is_cancelled() {
            return;
        }

        // The work goes on even if the client no longer listens.
        let progress = ProgressNotificationParam::new(token, beats).with_message(message);
        let _ = self.context.peer.notify_progress(progress).await;
    }
}

/// Tells the client what the work is doing, and the work whether the client has cancelled it.
pub(super) struct ProgressReporter {
    is_cancelled: Box<dyn Fn() -> bool + Send>,
    message: watch::Sender<String>,
}

impl ProgressReporter {
    pub fn say(&self, doing: &str) {
        let message = text::shorten(&text::printable(doing), LONGEST_MESSAGE).into_owned();
        self.message.send_replace(message);
    }
}

impl Watcher for ProgressReporter {
    fn started(&mut self, command: &str) {
        self.say(command);
    }

    fn output(&mut self, bytes: &[u8]) {
        let output = String::from_utf8_lossy(bytes);
        if let Some(line) = output.lines().rfind(|line| !line.trim().is_empty()) {
            self.say(line);
        }
    }

    fn cancelled(&mut self) -> bool {
        (self.is_cancelled)()
    }
}

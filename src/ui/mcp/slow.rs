//! Calls that take as long as a command, a network or a person. Each has a thread of its own, so it
//! holds up no other; it reports progress, and it can be cancelled.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

use super::arguments::StepComplete;
use super::place::WorkspaceLocation;
use super::reply::{Reply, next};
use crate::base::error::{Result, Trying};
use crate::base::text;
use crate::ops::{Workspace, work};
use crate::system::process::check::Watcher;

/// Hosts give up on a call that says nothing for long.
const HEARTBEAT: Duration = Duration::from_millis(500);

/// The slow work's line to its caller.
pub struct ProgressReporter {
    cancelled: Box<dyn Fn() -> bool + Send>,
    doing: Arc<Mutex<String>>,
}

impl ProgressReporter {
    pub fn say(&self, doing: &str) {
        if let Ok(mut said) = self.doing.lock() {
            *said = text::shorten(&text::printable(doing), 200).into_owned();
        }
    }
}

impl Watcher for ProgressReporter {
    fn started(&mut self, command: &str) {
        self.say(command);
    }

    fn output(&mut self, bytes: &[u8]) {
        String::from_utf8_lossy(bytes)
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .inspect(|line| self.say(line));
    }

    fn cancelled(&mut self) -> bool {
        (self.cancelled)()
    }
}

pub async fn run<T: Send + 'static>(
    place: &WorkspaceLocation,
    context: &RequestContext<RoleServer>,
    work: impl FnOnce(&mut Workspace, &mut ProgressReporter) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (place, token, doing) = (
        place.clone(),
        context.ct.clone(),
        Arc::<Mutex<String>>::default(),
    );
    let mut caller = ProgressReporter {
        cancelled: Box::new(move || token.is_cancelled()),
        doing: doing.clone(),
    };
    let mut task =
        tokio::task::spawn_blocking(move || place.with(|workspace| work(workspace, &mut caller)));
    let mut beats = 0.0;
    loop {
        if let Ok(ended) = tokio::time::timeout(HEARTBEAT, &mut task).await {
            return ended
                .map_err(io::Error::other)
                .trying(|| "finish the call")?;
        }
        beats += 1.0;
        if let Some(token) = context
            .meta
            .get_progress_token()
            .filter(|_| !context.ct.is_cancelled())
        {
            let message = doing.lock().map(|doing| doing.clone()).unwrap_or_default();
            let _ = context
                .peer
                .notify_progress(ProgressNotificationParam::new(token, beats).with_message(message))
                .await;
        }
    }
}

pub async fn finish_step(
    place: &WorkspaceLocation,
    context: &RequestContext<RoleServer>,
    arguments: StepComplete,
) -> Result<Reply> {
    let step = arguments.step_id;
    let finish = move |workspace: &mut Workspace, watcher: &mut dyn Watcher| {
        let finished = work::finish_step(
            workspace,
            step,
            &arguments.verification_result,
            None,
            watcher,
        )?;
        Ok(Reply::new(workspace, &finished, next(&finished.status)))
    };
    // With no command to wait for it is an ordinary write, and keeps its place among the others.
    if place.with(|workspace| Ok(workspace.state()?.workable(step)?.1.verify.is_none()))? {
        return place.with(|workspace| finish(workspace, &mut ()));
    }
    run(place, context, move |workspace, caller| {
        finish(workspace, caller)
    })
    .await
}

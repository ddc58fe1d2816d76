//! The agent's tools, over the Model Context Protocol on stdio. No call alone can approve, reject, or
//! finish a step whose command fails.

mod arguments;
mod decision;
mod place;
mod quick;
mod reply;
mod server;
mod slow;
mod tools;

use std::io;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::base::error::{Result, Trying};
use crate::model::session::SessionName;

/// Serves until stdin closes. `chosen` is a session to act on in place of each worktree's current one.
pub fn serve(chosen: Option<SessionName>) -> Result<()> {
    // One thread takes requests in the order received, which is the order that writes land in.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .trying(|| "start the server")?;
    let served = runtime.block_on(async {
        match server::Server::new(chosen)
            .serve(rmcp::transport::stdio())
            .await
        {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    // A check that is still running ends with this process.
    runtime.shutdown_background();
    served.trying(|| "serve the client")
}

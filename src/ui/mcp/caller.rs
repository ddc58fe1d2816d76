//! Which conversation a call belongs to.

use rmcp::RoleServer;
use rmcp::service::RequestContext;

use super::location::WorkspaceLocation;
use crate::ops::conversations::{self, Conversation};

/// The conversation that calls `tool`, as the host says or as its hook saw. `None` if neither does.
pub(super) fn caller(
    tool: &str,
    context: &RequestContext<RoleServer>,
    location: &WorkspaceLocation,
) -> Option<Conversation> {
    let meta = |key: &str| context.meta.get(key)?.as_str();

    let call = meta("claudecode/toolUseId");
    let noted =
        location.with(|workspace| Ok(conversations::noted_caller(&workspace.repo, tool, call)));

    // Codex names the conversation. A subagent is another thread of it.
    if let Some(id) = meta("sessionId") {
        let subagent = meta("threadId").filter(|&thread| thread != id);
        return Some(Conversation::named(id, subagent));
    }
    noted.ok().flatten()
}

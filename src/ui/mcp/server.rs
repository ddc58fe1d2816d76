//! Takes each request to its tool.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::decision::{Asking, Questions, Wanted};
use super::place::WorkspaceLocation;
use super::quick::{self, SeenTodos};
use super::tools::{self, Call};
use super::{reply, slow};
use crate::base::error::Result;
use crate::git::Repo;
use crate::model::session::SessionName;
use crate::ops::work;

pub struct Server {
    chosen: Option<SessionName>,
    seen: Mutex<SeenTodos>,
    questions: Questions,
}

impl Server {
    pub fn new(chosen: Option<SessionName>) -> Self {
        // A client that writes before it reads is taken to know the list as it was when it connected.
        let mut seen = SeenTodos::default();
        let _ = WorkspaceLocation {
            folder: None,
            chosen: chosen.clone(),
        }
        .with(|workspace| seen.read(workspace));
        Self {
            chosen,
            seen: Mutex::new(seen),
            questions: Questions::default(),
        }
    }

    async fn answer(
        &self,
        call: Call,
        place: &WorkspaceLocation,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse> {
        let asking = |wanted| Asking {
            wanted,
            place,
            request,
            context,
        };
        let seen = || self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let reply = match call {
            Call::Approve(arguments) => {
                return self
                    .questions
                    .ask(asking(Wanted::Approval), arguments)
                    .await;
            }
            Call::Reject(arguments) => {
                return self
                    .questions
                    .ask(asking(Wanted::Rejection), arguments)
                    .await;
            }
            Call::StepComplete(arguments) => slow::finish_step(place, context, arguments).await,
            Call::Next(arguments) if arguments.claim == Some(true) => {
                slow::run(place, context, |workspace, _| {
                    quick::steps(
                        workspace,
                        &work::claim_next(workspace, &workspace.agent(None)?)?,
                    )
                })
                .await
            }
            Call::Next(_) => place.with(|workspace| {
                quick::steps(workspace, &crate::ops::work::ready_steps(workspace)?)
            }),
            Call::Status(_) => {
                place.with(|workspace| Ok(quick::status(workspace, &workspace.status()?)))
            }
            Call::Enter(arguments) => place.with(|workspace| quick::enter(workspace, arguments)),
            Call::Exit(arguments) => place.with(|workspace| quick::exit(workspace, arguments)),
            Call::Submit(arguments) => place.with(|workspace| quick::submit(workspace, arguments)),
            Call::Modify(arguments) => place.with(|workspace| quick::modify(workspace, arguments)),
            Call::Complete(arguments) => {
                place.with(|workspace| quick::complete(workspace, arguments))
            }
            Call::TodoRead(_) => place.with(|workspace| seen().read(workspace)),
            Call::TodoWrite(arguments) => {
                place.with(|workspace| seen().write(workspace, arguments))
            }
        };
        Ok(CallToolResult::from(reply?).into())
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("git-plan", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("../../../templates/prompts/instructions.md").trim())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut arguments = request.arguments.take().unwrap_or_default();
        let named = arguments.remove("worktree").and_then(|folder| {
            folder
                .as_str()
                .filter(|folder| !folder.is_empty())
                .map(PathBuf::from)
        });
        let place = WorkspaceLocation {
            folder: named.or_else(|| reported_worktree(&context)),
            chosen: self.chosen.clone(),
        };
        let unknown = || {
            ErrorData::invalid_params(format!("there is no tool named {:?}", request.name), None)
        };
        let answer = match Call::parse(&request.name, arguments).ok_or_else(unknown)? {
            Ok(call) => self.answer(call, &place, &request, &context).await,
            Err(problem) => Err(problem.into()),
        };
        Ok(answer.unwrap_or_else(|error| reply::failure(&error).into()))
    }
}

/// Codex says with each call which worktree its agent is in.
fn reported_worktree(context: &RequestContext<RoleServer>) -> Option<PathBuf> {
    let folders = context
        .meta
        .get("x-codex-turn-metadata")?
        .get("workspaces")?
        .as_object()
        .filter(|folders| folders.len() == 1)?;
    folders
        .keys()
        .next()
        .map(PathBuf::from)
        .filter(|folder| Repo::containing(folder).is_ok())
}

//! Reaching the person, on a channel that the model does not see: the review page, the host's own
//! question, or else their own terminal.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ElicitRequest, ElicitRequestParams,
    ElicitResult, ElicitationAction, InputRequest, InputRequiredResult,
};
use rmcp::service::RequestContext;
use serde_json::json;

use super::arguments::Decide;
use super::place::WorkspaceLocation;
use super::reply::{Reply, next};
use super::slow;
use crate::base::error::Result;
use crate::base::text::{Digest, Problem};
use crate::ops::review::{Approving, Decision, Waited};
use crate::ops::{Person, Workspace};
use crate::system::process::check::Watcher;
use crate::system::signing::random_token;
use crate::ui::render::{Look, outcome, review};
use crate::{git, ops};

/// A host's dialog is no place for more, and the person must see all that they sign.
const LONGEST_QUESTION: usize = 32 * 1024;
const ANSWER: &str = "decision";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Approval,
    Rejection,
}

impl Wanted {
    fn verb(self) -> &'static str {
        if self == Self::Approval {
            "approve"
        } else {
            "reject"
        }
    }
}

/// What a question was about. Its answer applies to this and nothing else.
struct Question {
    wanted: Wanted,
    place: WorkspaceLocation,
    seen: Digest,
}

/// The questions that a client has taken away, to come back with the answer in another request.
#[derive(Default)]
pub struct Questions(Mutex<HashMap<String, Question>>);

pub struct Asking<'a> {
    pub wanted: Wanted,
    pub place: &'a WorkspaceLocation,
    pub request: &'a CallToolRequestParams,
    pub context: &'a RequestContext<RoleServer>,
}

impl Questions {
    pub async fn ask(
        &self,
        asking: Asking<'_>,
        Decide { wait_seconds }: Decide,
    ) -> Result<CallToolResponse> {
        let Asking {
            wanted,
            place,
            request,
            context,
        } = asking;
        if let Some(ticket) = &request.request_state {
            let question = self
                .0
                .lock()
                .ok()
                .and_then(|mut open| open.remove(ticket))
                .filter(|question| question.wanted == wanted);
            let question = question.ok_or_else(|| {
                Problem::new(
                    "that answers no question that is open",
                    "call the tool again, to ask anew",
                )
            })?;
            let answer = request
                .input_responses
                .as_ref()
                .and_then(|answers| serde_json::from_value(answers.get(ANSWER)?.clone()).ok());
            return question.settle(answer, context).await;
        }
        let (session, waits) = place.with(|workspace| {
            Ok((
                workspace.session()?.name,
                workspace.status()?.awaits_decision(),
            ))
        })?;
        let place = &WorkspaceLocation {
            chosen: Some(session),
            ..place.clone()
        };
        if waits && let Some(reply) = in_browser(wanted, place, context).await? {
            return Ok(CallToolResult::from(reply).into());
        }
        let elicits = context
            .client_capabilities()
            .and_then(|can| can.elicitation)
            .is_some_and(|can| can.form.is_some() || can.url.is_none());
        let Some((seen, form)) = place.with(|workspace| {
            if waits && elicits {
                form(wanted, workspace)
            } else {
                Ok(None)
            }
        })?
        else {
            return in_terminal(wanted, place, context, wait_seconds.unwrap_or(0)).await;
        };
        let question = Question {
            wanted,
            place: place.clone(),
            seen,
        };
        if context
            .protocol_version()
            .is_none_or(|version| version.has_initialize())
        {
            let answer = context
                .ct
                .run_until_cancelled(context.peer.create_elicitation(form))
                .await;
            return question.settle(answer.and_then(Result::ok), context).await;
        }
        let ticket = random_token("number the question")?;
        if let Ok(mut open) = self.0.lock() {
            open.insert(ticket.clone(), question);
        }
        let requests = [(
            ANSWER.to_owned(),
            InputRequest::Elicitation(ElicitRequest::new(form)),
        )];
        Ok(InputRequiredResult::new(Some(requests.into()), Some(ticket)).into())
    }
}

impl Question {
    /// Only a form that was accepted with its box ticked decides anything.
    async fn settle(
        self,
        answer: Option<ElicitResult>,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse> {
        let Self {
            wanted,
            place,
            seen,
        } = self;
        let content = answer
            .filter(|answer| answer.action == ElicitationAction::Accept)
            .and_then(|answer| answer.content)
            .unwrap_or_default();
        let reply = slow::run(&place, context, move |workspace, _| {
            let (person, message) = (
                Person::asked_privately(),
                content["comment"].as_str().unwrap_or_default().trim(),
            );
            let before = workspace.status()?;
            let status = match (content[wanted.verb()] == true, wanted) {
                (true, Wanted::Approval) => ops::review::approve(
                    workspace,
                    person,
                    Approving {
                        seen,
                        message,
                        env: never_prompt(),
                    },
                )?,
                (true, Wanted::Rejection) => {
                    ops::review::reject(workspace, person, Some(seen), message)?
                }
                (false, Wanted::Approval) if !message.is_empty() => {
                    ops::review::request_changes(workspace, person, Some(seen), message)?
                }
                (false, _) => before.clone(),
            };
            Ok(decided(
                workspace,
                wanted,
                &Waited::between(&before, status)?,
            ))
        });
        Ok(CallToolResult::from(reply.await?).into())
    }
}

/// The host owns the terminal, so a key that turns out to want something typed fails instead.
fn never_prompt() -> Vec<(std::ffi::OsString, std::ffi::OsString)> {
    vec![
        ("SSH_ASKPASS_REQUIRE".into(), "force".into()),
        ("SSH_ASKPASS".into(), "false".into()),
    ]
}

/// The host's question and the digest that it shows, unless it cannot be asked that way.
fn form(wanted: Wanted, workspace: &Workspace) -> Result<Option<(Digest, ElicitRequestParams)>> {
    let (state, verb) = (workspace.state()?, wanted.verb());
    let revision = state.undecided(verb, None)?;
    let (title, digest) = (&revision.title, revision.target.digest);
    let message = match wanted {
        Wanted::Rejection => {
            format!(
                "The agent asks you to reject revision {} of \"{title}\".",
                revision.number
            )
        }
        Wanted::Approval
            if !git::approver_key(&workspace.repo).is_ok_and(|key| key.signs_unasked()) =>
        {
            return Ok(None);
        }
        Wanted::Approval => format!(
            "{}\nApprove \"{title}\" ({digest}) and sign it with your key?",
            review::review(&Look::default(), &ops::review::prepare_review(workspace)?)
        ),
    };
    let remark = if wanted == Wanted::Approval {
        "Without approval, a comment sends the plan back for changes"
    } else {
        "Why"
    };
    let schema = json!({"type": "object", "required": [verb], "properties": {
        verb: {"type": "boolean", "title": format!("Yes, {verb} it"), "default": false},
        "comment": {"type": "string", "title": "Comment", "description": remark},
    }});
    let form = serde_json::from_value(
        json!({"mode": "form", "message": message, "requestedSchema": schema}),
    )
    .map_err(Problem::from)?;
    Ok((message.len() <= LONGEST_QUESTION).then_some((digest, form)))
}

/// `None` if there is no browser to open.
async fn in_browser(
    wanted: Wanted,
    place: &WorkspaceLocation,
    context: &RequestContext<RoleServer>,
) -> Result<Option<Reply>> {
    slow::run(place, context, move |workspace, caller| {
        caller.say("Waiting for the person, on the review page in their browser");
        let waited = crate::ui::web::ask(workspace, || caller.cancelled())?;
        Ok(waited.map(|waited| decided(workspace, wanted, &waited)))
    })
    .await
}

async fn in_terminal(
    wanted: Wanted,
    place: &WorkspaceLocation,
    context: &RequestContext<RoleServer>,
    seconds: u32,
) -> Result<CallToolResponse> {
    let reply = slow::run(place, context, move |workspace, caller| {
        caller.say(&format!(
            "Waiting for `git plan {}` in another terminal",
            wanted.verb()
        ));
        let deadline = Instant::now() + Duration::from_secs(seconds.into());
        let waited = ops::review::wait_for_decision(workspace, || {
            Instant::now() >= deadline || caller.cancelled()
        })?;
        Ok(decided(workspace, wanted, &waited))
    });
    Ok(CallToolResult::from(reply.await?).into())
}

fn decided(workspace: &Workspace, wanted: Wanted, waited: &Waited) -> Reply {
    let (verb, status) = (wanted.verb(), &waited.status);
    let advice = match (waited.decision, &status.continuation) {
        (Decision::Undecided, _) => format!(
            "Nothing is decided ({}), and this call grants nothing. Ask the person to run `git plan {verb}` in their own terminal. \
             Then call plan_{verb} with wait_seconds to wait for them. Do not run that command yourself.",
            status.reason.as_deref().unwrap_or_default()
        ),
        (Decision::Approved, Some(_)) => {
            "The plan is approved: follow the continuation.".to_owned()
        }
        (Decision::Rejected, _) if status.plan.is_some() => {
            format!(
                "{} Keep to the approved plan. {}",
                outcome::amendment_rejected(status),
                next(status)
            )
        }
        _ => next(status),
    };
    Reply::new(workspace, waited, advice)
}

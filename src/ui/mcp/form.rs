//! The form that a host shows its user for a decision (an elicitation), and what their answer does.

use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction};
use serde_json::json;

use crate::base::error::Result;
use crate::base::text::{Digest, Problem};
use crate::git;
use crate::model::session::Status;
use crate::ops::review::{Approving, Waited};
use crate::ops::{Person, Workspace, review};
use crate::ui::render::{self, Look};

/// The person must see all that they sign, and a host's dialog cannot show more than this.
const LONGEST_MESSAGE: usize = 32 * 1024;

/// The decision that the agent asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Approval,
    Rejection,
}

impl Wanted {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Approval => "approve",
            Self::Rejection => "reject",
        }
    }
}

/// What a form asks. Its answer applies to this revision and no other.
#[derive(Clone, Copy)]
pub(super) struct Question {
    pub wanted: Wanted,
    seen: Digest,
}

pub(super) struct DecisionForm {
    pub question: Question,
    pub elicitation: ElicitRequestParams,
}

impl DecisionForm {
    /// `None` if a form will not do: the key wants something typed, or the plan is too long.
    pub fn prepare(workspace: &Workspace, wanted: Wanted) -> Result<Option<Self>> {
        let state = workspace.state()?;
        let revision = state.undecided(wanted.verb(), None)?;
        let title = &revision.title;
        let seen = revision.target.digest;

        let message = match wanted {
            Wanted::Approval if !signs_unasked(workspace) => return Ok(None),
            Wanted::Approval => {
                let review = review::prepare_review(workspace)?;
                let shown = render::review::review(&Look::default(), &review);
                format!("{shown}\nApprove \"{title}\" ({seen}) and sign it with your key?")
            }
            Wanted::Rejection => {
                let number = revision.number;
                format!("The agent asks you to reject revision {number} of \"{title}\".")
            }
        };
        if message.len() > LONGEST_MESSAGE {
            return Ok(None);
        }

        Ok(Some(Self {
            question: Question { wanted, seen },
            elicitation: elicitation(wanted, &message)?,
        }))
    }
}

fn signs_unasked(workspace: &Workspace) -> bool {
    git::approver_key(&workspace.repo).is_ok_and(|key| key.signs_unasked())
}

fn elicitation(wanted: Wanted, message: &str) -> Result<ElicitRequestParams, Problem> {
    let verb = wanted.verb();
    let about_comment = match wanted {
        Wanted::Approval => "Without approval, a comment sends the plan back for changes",
        Wanted::Rejection => "Why",
    };

    let form = json!({
        "mode": "form",
        "message": message,
        "requestedSchema": {
            "type": "object",
            "required": [verb],
            "properties": {
                verb: {"type": "boolean", "title": format!("Yes, {verb} it"), "default": false},
                "comment": {"type": "string", "title": "Comment", "description": about_comment},
            },
        },
    });
    Ok(serde_json::from_value(form)?)
}

impl Question {
    /// Records the person's answer. Only a form that was accepted with its box ticked approves or rejects.
    pub fn settle(self, workspace: &Workspace, answer: Option<ElicitResult>) -> Result<Waited> {
        let accepted = answer.filter(|answer| answer.action == ElicitationAction::Accept);
        let content = accepted.and_then(|answer| answer.content);
        let content = content.unwrap_or_default();
        let is_ticked = content[self.wanted.verb()] == true;
        let comment = content["comment"].as_str().unwrap_or_default().trim();

        let person = Person::asked_privately();
        let before = workspace.status()?;
        let after = match self.wanted {
            Wanted::Approval if is_ticked => self.approve(workspace, person, comment)?,
            Wanted::Approval if !comment.is_empty() => {
                review::request_changes(workspace, person, Some(self.seen), comment)?
            }
            Wanted::Rejection if is_ticked => {
                review::reject(workspace, person, Some(self.seen), comment)?
            }
            Wanted::Approval | Wanted::Rejection => before.clone(),
        };
        Waited::between(&before, after)
    }

    fn approve(self, workspace: &Workspace, person: Person, message: &str) -> Result<Status> {
        // The host owns the terminal, so a key that turns out to want something typed fails instead.
        let never_prompt = vec![
            ("SSH_ASKPASS_REQUIRE".into(), "force".into()),
            ("SSH_ASKPASS".into(), "false".into()),
        ];
        let approving = Approving {
            seen: self.seen,
            message,
            env: never_prompt,
        };
        review::approve(workspace, person, approving)
    }
}

//! What can be wrong with a change, or worth knowing about it, and the way out of each.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::error::{Advice, Class, Error, Explain};
use crate::base::text::{Problem, numbered};
use crate::model::plan::{PlanId, StepId};
use crate::model::proof::WeakenedTest;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Issue {
    #[error("the plan is not approved: {0}")]
    NotApproved(String),
    #[error("the plan was {0}")]
    Closed(&'static str),
    #[error(
        "the plan was approved in another repository: its session shares no history with the base"
    )]
    Foreign,
    #[error("the approval no longer stands: {how} in commit {commit}, on {place}")]
    Revoked {
        how: &'static str,
        commit: String,
        place: String,
    },
    #[error("the same revision was rejected on {0}, which forked before this approval")]
    Disputed(String),
    #[error("the plan was {0}, and is here only because a later plan shares its session")]
    LeftOver(&'static str),
    #[error("this is not the approved plan: {0}")]
    NotTheApproved(&'static str),
    #[error("an amendment waits for a decision; the approved revision is what counts")]
    OpenAmendment,
    #[error("an amendment that nobody has approved changes {}", numbered("step", .0))]
    Held(Vec<StepId>),
    #[error("the receipt cannot be used: {0}")]
    BadReceipt(String),
    #[error("the base already has {}", steps_or_plan(.0))]
    DeliveredTwice(Vec<StepId>),
    #[error("step {step} comes before {}, which it depends on", numbered("step", .on))]
    OutOfOrder { step: StepId, on: Vec<StepId> },
    #[error("the change has code and a plan, but no receipt that ties them together")]
    NoReceipt,
    #[error("the plan is not attached, so CI will not see it")]
    NotAttached,
    #[error("the policy requires a plan, and this change delivers none")]
    PlanRequired,
    #[error("changed, but not in the plan")]
    Drift,
    #[error("the plan lists no files, so none of the changed ones can be held against it")]
    NoFilesListed,
    #[error("the plan lists no files, so under `require_plan` it covers none")]
    CoversNothing,
    #[error("this is the exact revert of {0}, so it needs no plan")]
    ExactRevert(String),
    #[error("planned{}, but not changed", in_step(.0))]
    Untouched(Option<StepId>),
    #[error("this file decides what may merge, and no approved plan in the change names it")]
    Protected,
    #[error(
        "the record of what was delivered is taken back, so those steps can be delivered again"
    )]
    Reverted,
    #[error("the new policy would let no plan be approved: {0}")]
    UnusablePolicy(Box<Problem>),
    #[error("the change adds the policy, which counts once it is merged")]
    FirstPolicy,
    #[error("the commands ran on working files that differ from the commit: {0}")]
    Dirty(String),
    #[error(
        "the command of step {0} also passes on the base, so it proves nothing about this change"
    )]
    PassesOnBase(StepId),
    #[error("the commands could not be run on the base: {0}")]
    NoBaseline(String),
    #[error("files were written while the base's stood in for yours, and are kept in {}", .0.display())]
    EditedOnBase(PathBuf),
    #[error("{}", weakening(.0))]
    WeakenedTest(WeakenedTest),
}

/// The finding's path already names the file.
fn weakening(test: &WeakenedTest) -> String {
    let mut test = test.clone();
    test.path = "this file".to_owned();
    format!("a test was weakened: {test}")
}

fn steps_or_plan(steps: &[StepId]) -> String {
    if steps.is_empty() {
        return "this plan".to_owned();
    }
    numbered("step", steps)
}

fn in_step(step: &Option<StepId>) -> String {
    match step {
        Some(step) => format!(" in step {step}"),
        None => String::new(),
    }
}

const ATTACH: &str = "`git plan attach` writes the plan and its receipt; commit both";

impl Issue {
    /// Its severity, its code and the way out.
    fn describe(&self) -> (Severity, &'static str, &'static str) {
        use Severity::{Error, Warning};

        let decide = "a person decides with `git plan approve`";
        let anew = "the work needs a new plan, and a new approval";
        match self {
            Self::NotApproved(_) => (Error, "not_approved", decide),
            Self::Foreign => (Error, "foreign_session", anew),
            Self::Closed(_) => (Error, "plan_closed", anew),
            Self::Revoked { .. } => (
                Error,
                "approval_revoked",
                "attach from that session, or make a new plan",
            ),
            Self::Disputed(_) => (
                Warning,
                "disputed",
                "`git plan cancel` withdraws the approval",
            ),
            Self::LeftOver(_) => (
                Warning,
                "left_over",
                "it grants nothing, and can be deleted later",
            ),
            Self::NotTheApproved(_) => (
                Error,
                "plan_differs",
                "`git plan attach` puts the approved text back; \
                 a different text needs `git plan edit` and an approval",
            ),
            Self::OpenAmendment => (Warning, "open_amendment", decide),
            Self::Held(_) => (Error, "step_amended", decide),
            Self::BadReceipt(_) => (
                Error,
                "bad_receipt",
                "merge or rebase on the base, then `git plan attach` writes it anew",
            ),
            Self::DeliveredTwice(_) => (
                Error,
                "delivered_twice",
                "a step is delivered once; more work needs an amendment or a new plan",
            ),
            Self::OutOfOrder { .. } => (
                Warning,
                "out_of_order",
                "`git plan attach --steps LIST` adds steps",
            ),
            Self::NoReceipt => (Error, "no_receipt", ATTACH),
            Self::NotAttached => (Warning, "not_attached", ATTACH),
            Self::PlanRequired => (
                Error,
                "plan_required",
                "have a plan approved, then `git plan attach`",
            ),
            Self::Drift => (
                Error,
                "drift",
                "undo the change, attach the step that lists the file, \
                 or add it with `git plan amend N --add-file PATH`",
            ),
            Self::NoFilesListed => (Warning, "no_files_listed", "give each step a `files:` line"),
            Self::CoversNothing => (
                Error,
                "no_files_listed",
                "list the files with `git plan edit`, and have that approved",
            ),
            Self::ExactRevert(_) => (
                Warning,
                "exact_revert",
                "any other change on this branch would need one",
            ),
            Self::Untouched(_) => (Warning, "untouched", "check that the step is whole"),
            Self::Protected => (
                Error,
                "protected_file",
                "list its exact path in a plan, \
                 have that approved under the present policy, and attach it",
            ),
            Self::Reverted => (
                Warning,
                "reverted",
                "that is right for a revert; otherwise restore the file",
            ),
            Self::UnusablePolicy(_) => (Error, "unusable_policy", "mend it before it is merged"),
            Self::FirstPolicy => (
                Warning,
                "first_policy",
                "nothing vouches for its keys: check them yourself",
            ),
            Self::Dirty(_) => (
                Warning,
                "dirty",
                "commit or stash them, or pass `--worktree` to judge them too",
            ),
            Self::PassesOnBase(_) => (
                Warning,
                "passes_on_base",
                "prefer a test that fails without the change, and that builds what it tests",
            ),
            Self::NoBaseline(_) => (
                Warning,
                "no_baseline",
                "mend that, or leave out `--baseline`",
            ),
            Self::EditedOnBase(_) => (
                Warning,
                "edited_on_base",
                "take what you need from that folder, and delete it",
            ),
            Self::WeakenedTest(_) => (
                Warning,
                "weakened_test",
                "restore the test, or have a reviewer agree that it should go",
            ),
        }
    }

    pub fn is_error(&self) -> bool {
        let (severity, ..) = self.describe();
        severity == Severity::Error
    }

    pub fn at(self, path: impl Into<String>) -> Finding {
        Finding {
            path: Some(path.into()),
            ..self.into()
        }
    }

    /// A finding about a plan, which is shown at its file.
    pub fn about(self, plan: &PlanId) -> Finding {
        self.at(plan.path())
    }
}

/// `attach` refuses what `verify` would fail, in the same words.
impl Explain for Issue {
    fn advice(&self) -> Advice {
        let (_, code, hint) = self.describe();
        Class::Refused.advise(code, hint)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The change does not pass.
    Error,
    Warning,
}

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    /// A stable name for programs.
    pub code: &'static str,
    pub path: Option<String>,
    pub message: String,
    pub hint: String,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl From<Issue> for Finding {
    fn from(issue: Issue) -> Self {
        let (severity, code, hint) = issue.describe();
        Self {
            severity,
            code,
            path: None,
            message: issue.to_string(),
            hint: hint.to_owned(),
        }
    }
}

impl From<&Error> for Finding {
    fn from(error: &Error) -> Self {
        let Advice { code, hint, .. } = error.advice();
        Self {
            severity: Severity::Error,
            code,
            path: None,
            message: error.to_string(),
            hint,
        }
    }
}

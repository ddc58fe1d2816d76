//! What can go wrong between a session and git.

use std::path::PathBuf;

use crate::base::error::{Advice, Class, Explain};
use crate::model::session::{Fault, ObjectId, Phase, SessionName};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("not in a git repository")]
    NoRepository,
    #[error("the repository at {} belongs to another user", .0.display())]
    NotOwned(PathBuf),
    #[error("this needs working files, and the repository is bare")]
    NoWorktree,
    #[error("this worktree has no session")]
    NoSession,
    #[error("there is no session named {0}")]
    UnknownSession(SessionName),
    #[error("the session {name} is only on {remote}")]
    OnlyOnRemote { name: SessionName, remote: String },
    #[error("the branch plan/{name} was deleted {}", while_in(*.phase))]
    Deleted {
        name: SessionName,
        /// The ref that still holds the session.
        last_tip_ref: String,
        phase: Phase,
        is_current: bool,
    },
    #[error("plan/{0} is an ordinary branch, not a session")]
    OrdinaryBranch(SessionName),
    #[error("the name {0} is taken")]
    NameTaken(SessionName),
    #[error("the session {0} is archived")]
    Archived(SessionName),
    #[error("{0:?} does not name a commit")]
    UnknownRevision(String),
    #[error("commit {} is not part of a session", .0.short())]
    NotInSession(ObjectId),
    #[error("the history is invalid at commit {commit}: {fault}{}", .last_good.map(|good| format!(" (the last good commit is {good})")).unwrap_or_default())]
    Invalid {
        commit: ObjectId,
        last_good: Option<ObjectId>,
        fault: Fault,
    },
    #[error("the object {0} is missing from this repository")]
    Missing(ObjectId),
    #[error("git does not know who you are")]
    NoIdentity,
    #[error("the setting {key} is {value:?}, which is not {expected}")]
    BadSetting {
        key: String,
        value: String,
        expected: &'static str,
    },
    #[error("{} is held by another process", .0.display())]
    Locked(PathBuf),
    #[error("the session's branch is checked out in {}, which cannot follow it: {cause}", .worktree.display())]
    CheckedOut { worktree: PathBuf, cause: String },
    #[error("a session moved meanwhile, so nothing was changed")]
    Moved,
    #[error("`.plans` is a file in this repository, and plans need that name for a folder")]
    PlansIsAFile,
}

fn while_in(phase: Phase) -> &'static str {
    match phase {
        Phase::Idle => "before it had a plan",
        Phase::Drafting => "while its plan was being drafted",
        Phase::Pending => "while its plan waited for approval",
        Phase::Executing => "while its plan was being carried out",
    }
}

impl Explain for StoreError {
    fn advice(&self) -> Advice {
        use Class::{Input, Refused, Unknown};
        let list = "`git plan list` shows the sessions";
        match self {
            Self::NoRepository => {
                Input.advise("no_repository", "run this inside one, or try `git plan tour`")
            }
            Self::NotOwned(folder) => {
                let folder = folder.to_string_lossy();
                let quoted = shlex::try_quote(&folder).unwrap_or_else(|_| folder.clone());
                Unknown.advise(
                    "not_owned",
                    format!("if you trust it, run `git config --global --add safe.directory {quoted}`"),
                )
            }
            Self::NoWorktree => {
                Input.advise("no_worktree", "run this in a worktree (`git worktree add PATH`)")
            }
            Self::NoSession => Refused
                .advise("no_session", "`git plan enter GOAL` starts one; `git plan switch NAME` picks one"),
            Self::UnknownSession(_) => Input.advise("unknown_session", list),
            Self::OnlyOnRemote { remote, .. } => {
                Input.advise("unknown_session", format!("`git plan sync {remote}` brings it here"))
            }
            Self::Deleted { name, last_tip_ref, is_current, .. } => {
                let let_go = match is_current {
                    true => "git plan switch --none".to_owned(),
                    false => format!("git update-ref -d {last_tip_ref}"),
                };
                Refused.advise(
                    "session_deleted",
                    format!("`git branch plan/{name} {last_tip_ref}` brings it back; `{let_go}` lets it go"),
                )
            }
            Self::OrdinaryBranch(_) => Refused.advise("not_a_session", format!("use another name; {list}")),
            Self::NameTaken(name) => {
                Refused.advise("name_taken", format!("use another name, or `git plan switch {name}`"))
            }
            Self::Archived(name) => {
                Refused.advise("archived", format!("`git plan archive --undo {name}` brings it back"))
            }
            Self::UnknownRevision(_) | Self::NotInSession(_) => {
                Input.advise("unknown_revision", "`git plan log` shows the session's commits")
            }
            Self::Invalid { fault: Fault::Format(_), .. } => {
                Unknown.advise("newer_format", "upgrade git plan")
            }
            Self::Invalid { fault: Fault::HiddenEvents(_), .. } => {
                Unknown.advise("hidden_events", "`git plan sync` puts the events back in one line")
            }
            Self::Invalid { last_good: Some(good), .. } => Unknown.advise(
                "invalid_history",
                format!("`git plan fork NAME --at {}` goes on from the last good commit", good.short()),
            ),
            Self::Invalid { .. } => {
                Unknown.advise("invalid_history", "`git plan switch --none` leaves this session")
            }
            Self::Missing(_) => Unknown.advise(
                "missing_object",
                "fetch the session in full (`git fetch --unshallow`), or run `git fsck`",
            ),
            Self::NoIdentity => {
                Refused.advise("no_identity", "set `user.name` and `user.email` with `git config`")
            }
            Self::BadSetting { key, .. } => {
                Input.advise("bad_setting", format!("correct or unset it with `git config {key}`"))
            }
            Self::Locked(_) => Unknown.advise(
                "locked",
                "try again; if no git is running, a crashed one left that file, and you can remove it",
            ),
            Self::CheckedOut { .. } => Refused
                .advise("checked_out", "commit or stash the changes there, or check out another branch"),
            Self::Moved => Refused.advise("moved", "try again"),
            Self::PlansIsAFile => Refused.advise("plans_is_a_file", "rename it on the trusted branch"),
        }
    }
}

impl Explain for git2::Error {
    fn advice(&self) -> Advice {
        Class::Unknown.advise(
            "git",
            "check the git directory's permissions and free space; `git fsck` checks its content",
        )
    }
}

//! What can go wrong between a session and git.

use std::path::{Path, PathBuf};

use crate::base::error::{Advice, Class, Explain};
use crate::model::session::{Fault, Mode, ObjectId, Phase, SessionName};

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
    #[error("this partial clone has not fetched the session's files from {remote}")]
    NotFetched { remote: String },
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
    #[error("the history is invalid at commit {commit}: {fault}{}", last_good_remark(*.last_good))]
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

impl StoreError {
    /// The mode that a deleted session was in, if this error is about one.
    pub fn deleted_in(&self) -> Option<Mode> {
        match self {
            Self::Deleted { phase, .. } => Some(phase.mode()),
            _ => None,
        }
    }
}

fn while_in(phase: Phase) -> &'static str {
    match phase {
        Phase::Idle => "before it had a plan",
        Phase::Drafting => "while its plan was being drafted",
        Phase::Pending => "while its plan waited for approval",
        Phase::Executing => "while its plan was being carried out",
    }
}

fn last_good_remark(last_good: Option<ObjectId>) -> String {
    match last_good {
        Some(good) => format!(" (the last good commit is {good})"),
        None => String::new(),
    }
}

impl Explain for StoreError {
    fn advice(&self) -> Advice {
        use Class::{Input, Refused, Unknown};
        const LIST: &str = "`git plan list` shows the sessions";

        match self {
            Self::NoRepository => Input.advise(
                "no_repository",
                "run this inside one, or try `git plan tour`",
            ),
            Self::NotOwned(folder) => Unknown.advise("not_owned", how_to_trust(folder)),
            Self::NoWorktree => Input.advise(
                "no_worktree",
                "run this in a worktree (`git worktree add PATH`)",
            ),
            Self::NoSession => Refused.advise(
                "no_session",
                "`git plan enter GOAL` starts one; `git plan switch NAME` picks one",
            ),
            Self::UnknownSession(_) => Input.advise("unknown_session", LIST),
            Self::OnlyOnRemote { remote, .. } | Self::NotFetched { remote } => Input.advise(
                "unknown_session",
                format!("`git plan sync {remote}` brings it here"),
            ),
            Self::Deleted {
                name,
                last_tip_ref,
                is_current,
                ..
            } => deleted_advice(name, last_tip_ref, *is_current),
            Self::OrdinaryBranch(_) => {
                Refused.advise("not_a_session", format!("use another name; {LIST}"))
            }
            Self::NameTaken(name) => Refused.advise(
                "name_taken",
                format!("use another name, or `git plan switch {name}`"),
            ),
            Self::Archived(name) => Refused.advise(
                "archived",
                format!("`git plan archive --undo {name}` brings it back"),
            ),
            Self::UnknownRevision(_) | Self::NotInSession(_) => Input.advise(
                "unknown_revision",
                "`git plan log` shows the session's commits",
            ),
            Self::Invalid {
                fault, last_good, ..
            } => invalid_advice(fault, *last_good),
            Self::Missing(_) => Unknown.advise(
                "missing_object",
                "fetch the session in full (`git fetch --unshallow`), or run `git fsck`",
            ),
            Self::NoIdentity => Refused.advise(
                "no_identity",
                "set `user.name` and `user.email` with `git config`",
            ),
            Self::BadSetting { key, .. } => Input.advise(
                "bad_setting",
                format!("correct or unset it with `git config {key}`"),
            ),
            Self::Locked(_) => Unknown.advise(
                "locked",
                "try again; if no git is running, a crashed one left that file, \
                 and you can remove it",
            ),
            Self::CheckedOut { .. } => Refused.advise(
                "checked_out",
                "commit or stash the changes there, or check out another branch",
            ),
            Self::Moved => Refused.advise("moved", "try again"),
            Self::PlansIsAFile => {
                Refused.advise("plans_is_a_file", "rename it on the trusted branch")
            }
        }
    }
}

fn how_to_trust(folder: &Path) -> String {
    let folder = folder.to_string_lossy();
    let quoted = shlex::try_quote(&folder).unwrap_or_else(|_| folder.clone());
    format!("if you trust it, run `git config --global --add safe.directory {quoted}`")
}

fn deleted_advice(name: &SessionName, last_tip_ref: &str, is_current: bool) -> Advice {
    let bring_back = format!("git branch plan/{name} {last_tip_ref}");
    let let_go = if is_current {
        "git plan switch --none".to_owned()
    } else {
        format!("git update-ref -d {last_tip_ref}")
    };

    let hint = format!("`{bring_back}` brings it back; `{let_go}` lets it go");
    Class::Refused.advise("session_deleted", hint)
}

fn invalid_advice(fault: &Fault, last_good: Option<ObjectId>) -> Advice {
    use Class::Unknown;

    match (fault, last_good) {
        (Fault::Format(_), _) => Unknown.advise("newer_format", "upgrade git plan"),
        (Fault::HiddenEvents(_), _) => Unknown.advise(
            "hidden_events",
            "`git plan sync` puts the events back in one line",
        ),
        (_, Some(good)) => {
            let fork = format!("git plan fork NAME --at {}", good.short());
            Unknown.advise(
                "invalid_history",
                format!("`{fork}` goes on from the last good commit"),
            )
        }
        (_, None) => Unknown.advise(
            "invalid_history",
            "`git plan switch --none` leaves this session",
        ),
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

//! What can keep a session from being shared.

use std::path::PathBuf;

use crate::base::error::{Advice, Class, Explain};
use crate::model::session::{ObjectId, SessionName};

#[derive(Debug, thiserror::Error)]
pub(super) enum SyncError {
    #[error("this repository has no remote")]
    NoRemote,
    #[error("there is no remote named {0:?}")]
    UnknownRemote(String),
    #[error("another sync is still running in this clone")]
    Busy,
    #[error("{}: line {line}: the record of what was synced with {remote} is damaged", .path.display())]
    DamagedLedger {
        remote: String,
        path: PathBuf,
        line: usize,
    },
    #[error("cannot fetch from {remote}: {said}")]
    Unreachable { remote: String, said: String },
    #[error("{remote} did not take it: {said}")]
    NotTaken { remote: String, said: String },
    #[error("it kept changing while it was being synced")]
    Contended,
    #[error("{remote} had the session {session}, and no longer has it; it is kept here")]
    Lost {
        remote: String,
        session: SessionName,
        archived: bool,
    },
    #[error(
        "{remote} deleted its branch, and {request} has newer events that no approver has signed"
    )]
    OnlyInRequest {
        remote: String,
        session: SessionName,
        request: String,
        /// The session's ref here.
        ours: String,
        tip: ObjectId,
    },
    #[error("{remote} had the session {session} up to {}, and has been rewound; it is kept here", .had.short())]
    Rewound {
        remote: String,
        session: SessionName,
        had: ObjectId,
        /// Whether it is archived here.
        archived: bool,
        /// Where it is on the remote.
        tip: ObjectId,
    },
    #[error("plan/{session} is a session on one side and an ordinary branch on the other")]
    OrdinaryBranch {
        session: SessionName,
        archived: bool,
    },
    #[error("it starts from commit {}, which {remote} does not have", .base.short())]
    UnpublishedBase { remote: String, base: ObjectId },
    #[error("it has merged commit {}, which {remote} does not have", .merged.short())]
    UnpublishedMerge {
        remote: String,
        merged: ObjectId,
        /// The session's last commit before that merge.
        before: ObjectId,
    },
    #[error("it has commit {}, which changes {path} and which {remote} does not have", .commit.short())]
    UnpublishedCode {
        remote: String,
        commit: ObjectId,
        path: String,
        /// The session's last commit without that code.
        before: ObjectId,
    },
    #[error("a merge that hides some of its events was pushed to {remote}")]
    MergePushed {
        remote: String,
        /// The session's ref there.
        name: String,
        tip: ObjectId,
    },
    #[error("the session {0} has events here that no longer fit those on the remote")]
    Diverged(SessionName),
    #[error("the remote did not confirm the claim, so nothing was changed: {0}")]
    Unconfirmed(String),
}

impl Explain for SyncError {
    fn advice(&self) -> Advice {
        use Class::{Input, Refused, Unknown};

        match self {
            Self::NoRemote => Refused.advise("no_remote", "`git remote add origin URL` adds one"),
            Self::UnknownRemote(_) => Input.advise(
                "unknown_remote",
                "`git remote` lists them; `git remote add NAME URL` adds one",
            ),
            Self::Busy => Unknown.advise(
                "locked",
                "let it finish, or answer its question, then try again",
            ),
            Self::DamagedLedger { remote, .. } => Unknown.advise(
                "damaged_ledger",
                format!(
                    "remove that file to start anew; the next sync then cannot tell whether \
                     {remote} has deleted or rewound a session, and may push it again"
                ),
            ),
            Self::Unreachable { .. } => Unknown.advise(
                "remote_unreachable",
                "check the connection and your credentials, then sync again",
            ),
            Self::NotTaken { .. } => Refused.advise(
                "push_failed",
                "nothing is lost here; mend what it reports, then sync again",
            ),
            Self::Contended => Unknown.advise("contended", "try again"),
            Self::Lost {
                remote,
                session,
                archived,
            } => {
                let restore = restore_command(remote, session);
                let delete = if *archived {
                    format!("git update-ref -d {}", session.archive())
                } else {
                    format!("git branch -D plan/{session}")
                };

                let hint = format!("`{restore}` pushes it again; `{delete}` lets it go");
                Refused.advise("remote_lost", hint)
            }
            Self::OnlyInRequest {
                remote,
                session,
                ours,
                tip,
                ..
            } => {
                let restore = restore_command(remote, session);

                let hint = format!(
                    "anyone can open a pull request, so read them with `git log {ours}..{tip}`; \
                     `{restore}` takes them; `git push {remote} {ours}` goes on without them"
                );
                Refused.advise("remote_lost", hint)
            }
            Self::Rewound {
                remote,
                session,
                archived,
                tip,
                ..
            } => {
                let restore = restore_command(remote, session);
                let accept = if *archived {
                    format!("git update-ref {} {tip}", session.archive())
                } else {
                    format!("git branch -f plan/{session} {tip}")
                };

                let hint = format!("`{restore}` pushes it again; `{accept}` accepts the loss");
                Refused.advise("remote_rewound", hint)
            }
            Self::OrdinaryBranch { session, archived } => {
                let mut rename = format!("git branch -m plan/{session} plan/{session}-local");
                if *archived {
                    rename = format!("git plan archive --undo {session} && {rename}");
                }

                Refused.advise("not_a_session", format!("rename the one here: `{rename}`"))
            }
            Self::UnpublishedBase { remote, .. } => Refused.advise(
                "unpublished_base",
                format!(
                    "push the code that you mean to share, then run `git plan sync {remote}`; \
                     if that commit is not part of it, an approved session needs its approver \
                     at a terminal to sign again"
                ),
            ),
            Self::UnpublishedMerge { before, .. } | Self::UnpublishedCode { before, .. } => {
                let hint = format!(
                    "push that code first, if it is ready; \
                     `git plan fork NEW --at {before}` goes on without it"
                );
                Refused.advise("unpublished_base", hint)
            }
            Self::MergePushed { remote, name, tip } => Unknown.advise(
                "hidden_events",
                format!(
                    "in the clone that merged, `git plan sync {remote}` puts them back in one \
                     line; then `git push --force-with-lease={name}:{tip} {remote} {name}` \
                     replaces the merge"
                ),
            ),
            Self::Diverged(_) => {
                Refused.advise("diverged", "`git plan sync` settles that; then try again")
            }
            Self::Unconfirmed(_) => Unknown.advise(
                "claim_unconfirmed",
                "try again; with `--local`, `git plan next` settles it within this clone alone",
            ),
        }
    }
}

fn restore_command(remote: &str, session: &SessionName) -> String {
    format!("git plan sync {remote} --restore --session {session}")
}

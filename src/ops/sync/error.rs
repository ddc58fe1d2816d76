//! What can keep a session from being shared.

use crate::base::error::{Advice, Class, Explain};
use crate::model::session::{ObjectId, SessionName};

#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    #[error("this repository has no remote")]
    NoRemote,
    #[error("there is no remote named {0:?}")]
    UnknownRemote(String),
    #[error("another sync is still running in this clone")]
    Busy,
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
    },
    #[error("{remote} had the session {session} up to {}, and has been rewound; it is kept here", .had.short())]
    Rewound {
        remote: String,
        session: SessionName,
        had: ObjectId,
    },
    #[error("plan/{0} is a session on one side and an ordinary branch on the other")]
    OrdinaryBranch(SessionName),
    #[error("it starts from commit {}, which {remote} does not have", .base.short())]
    UnpublishedBase { remote: String, base: ObjectId },
    #[error("a merge that hides some of its events was pushed to {remote}")]
    MergePushed {
        remote: String,
        session: SessionName,
    },
    #[error("the session {0} has events here that no longer fit those on the remote")]
    Diverged(SessionName),
    #[error("the remote did not confirm the claim, so nothing was changed: {0}")]
    Unconfirmed(String),
}

impl Explain for SyncError {
    fn advice(&self) -> Advice {
        use Class::{Input, Refused, Unknown};
        let restore = |remote, session| {
            format!("`git plan sync {remote} --restore --session {session}` pushes it again")
        };
        match self {
            Self::NoRemote => Refused.advise("no_remote", "`git remote add origin URL` adds one"),
            Self::UnknownRemote(_) => {
                Input.advise("unknown_remote", "`git remote` lists them; `git remote add NAME URL` adds one")
            }
            Self::Busy => Unknown.advise("locked", "let it finish, or answer its question, then try again"),
            Self::Unreachable { .. } => Unknown
                .advise("remote_unreachable", "check the connection and your credentials, then sync again"),
            Self::NotTaken { .. } => {
                Refused.advise("push_failed", "nothing is lost here; mend what it reports, then sync again")
            }
            Self::Contended => Unknown.advise("contended", "try again"),
            Self::Lost { remote, session } => Refused.advise(
                "remote_lost",
                format!("{}; `git branch -D plan/{session}` lets it go", restore(remote, session)),
            ),
            Self::Rewound { remote, session, .. } => Refused.advise(
                "remote_rewound",
                format!(
                    "{}; `git branch -f plan/{session} {remote}/plan/{session}` accepts the loss",
                    restore(remote, session)
                ),
            ),
            Self::OrdinaryBranch(name) => Refused
                .advise("not_a_session", format!("rename the one here: `git branch -m plan/{name} NEW`")),
            Self::UnpublishedBase { .. } => Refused.advise(
                "unpublished_base",
                "pushing the session would publish that code; push its branch first, if it is ready",
            ),
            Self::MergePushed { remote, session } => Unknown.advise(
                "hidden_events",
                format!(
                    "in the clone that merged, `git plan sync` puts them back in one line; \
                     then `git push --force-with-lease {remote} plan/{session}` replaces the merge"
                ),
            ),
            Self::Diverged(_) => Refused.advise("diverged", "`git plan sync` settles that; then try again"),
            Self::Unconfirmed(_) => Unknown.advise(
                "claim_unconfirmed",
                "try again; with `--local`, `git plan next` settles it within this clone alone",
            ),
        }
    }
}

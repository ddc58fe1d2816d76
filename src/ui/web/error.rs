//! Why a page or an action is refused.

use std::path::PathBuf;

use crate::base::error::{Advice, Class, Explain};

#[derive(Debug, thiserror::Error)]
pub(super) enum WebError {
    #[error("this address is not one that the running `git plan web` gave out")]
    Forbidden,
    #[error("this page is read-only, since an agent started it")]
    ReadOnly,
    #[error("there is no such page")]
    NoPage,
    #[error("that output is not in this clone")]
    NoLog,
    #[error("your approver key needs its passphrase")]
    NoPassphrase,
    #[error("that is not the key's passphrase, and the plan is as it was")]
    WrongPassphrase,
    #[error("cannot listen on port {0}: it is in use")]
    PortTaken(u16),
    #[error("{} holds files that are not from an earlier export", .0.display())]
    FolderInUse(PathBuf),
    #[error("the page could not be made: {0}")]
    Faulty(String),
}

impl Explain for WebError {
    fn advice(&self) -> Advice {
        match self {
            Self::Forbidden => {
                Class::Refused.advise("forbidden", "run `git plan web` for a new one")
            }
            Self::ReadOnly => {
                Class::Refused.advise("read_only", "run `git plan web` in your own terminal")
            }
            Self::NoPage => Class::Input.advise("no_page", "the board lists every session"),
            Self::NoLog => Class::Refused.advise(
                "no_log",
                "output may hold secrets, so it stays where the command ran",
            ),
            Self::NoPassphrase => Class::Input.advise("no_passphrase", "type it, then sign"),
            Self::WrongPassphrase => Class::Refused.advise("wrong_passphrase", "type it again"),
            Self::PortTaken(_) => {
                Class::Input.advise("port_taken", "leave out `--port` to take a free one")
            }
            Self::FolderInUse(_) => {
                Class::Input.advise("folder_in_use", "name a new or empty folder")
            }
            Self::Faulty(_) => {
                Class::Unknown.advise("internal", "this is a bug in git plan; please report it")
            }
        }
    }
}

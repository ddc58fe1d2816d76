//! Opening a repository that belongs to another user, exactly when git would.
//!
//! The library reads `safe.directory` from the system's and the user's files. Git also takes it from
//! the environment, so where that could change the answer, git is asked.

use std::env;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use git2::{ErrorCode, Repository};

use super::StoreError;
use super::config::environment_settings;
use super::program::Git;
use crate::base::error::Result;

const SETTING: &str = "safe.directory";

type Opened = Result<Repository, git2::Error>;

/// Runs `open`, and refuses the repository if git would for its owner.
pub(super) fn open_if_safe(open: impl Fn() -> Opened) -> Result<Repository> {
    let repository = match with_owner_check(true, &open) {
        Ok(repository) if !environment_may_revoke() => return Ok(repository),
        Err(error) if error.code() == ErrorCode::Owner => open_trusted(&open)?,
        opened => found(opened)?,
    };

    // Opening has only read files. Nothing that the repository names runs unless git agrees.
    let folder = repository.workdir().unwrap_or(repository.path());
    let found_by_git = Git::discover(folder)?;
    if found_by_git.is_some_and(|git_dir| same_folder(&git_dir, repository.path())) {
        Ok(repository)
    } else {
        Err(StoreError::NotOwned(folder.components().collect()).into())
    }
}

/// Runs `open` for a repository whose owner does not matter, or was already accepted.
pub(super) fn open_trusted(open: impl Fn() -> Opened) -> Result<Repository> {
    found(with_owner_check(false, open))
}

fn found(opened: Opened) -> Result<Repository> {
    match opened {
        Err(error) if error.code() == ErrorCode::NotFound => Err(StoreError::NoRepository.into()),
        opened => Ok(opened?),
    }
}

/// An empty value takes back the folders that were listed before it.
fn environment_may_revoke() -> bool {
    let on_command_line = env::var("GIT_CONFIG_PARAMETERS")
        .is_ok_and(|settings| settings.to_lowercase().contains(SETTING));
    on_command_line || environment_settings().any(|(key, value)| key == SETTING && value.is_empty())
}

fn same_folder(one: &Path, other: &Path) -> bool {
    match (one.canonicalize(), other.canonicalize()) {
        (Ok(one), Ok(other)) => one == other,
        _ => false,
    }
}

#[allow(unsafe_code)]
fn with_owner_check(checks: bool, open: impl Fn() -> Opened) -> Opened {
    static OPENING: Mutex<()> = Mutex::new(());
    let _turn = OPENING.lock().unwrap_or_else(PoisonError::into_inner);

    // SAFETY: the library reads this global only while it opens a repository, which the lock covers.
    unsafe { git2::opts::set_verify_owner_validation(checks)? };
    let opened = open();
    // SAFETY: as above.
    unsafe { git2::opts::set_verify_owner_validation(true)? };
    opened
}

//! Choosing and revoking one's own approver keys. They are in the user's global settings, not in a repository.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::error::{Result, Trying};
use crate::base::text::Problem;
use crate::git::{self, program};
use crate::model::policy::Key;
use crate::ops::Person;
use crate::system::process::keys;
use crate::system::signing::ApproverKey;

#[derive(Default)]
pub struct KeyChoices {
    /// The SSH keys that the user has.
    pub existing: Vec<ApproverKey>,
    /// Where a new one would go, unless one is there already.
    pub new: Option<PathBuf>,
}

pub fn key_choices() -> KeyChoices {
    let Some(home) = std::env::home_dir() else {
        return KeyChoices::default();
    };

    let folder = home.join(".ssh");
    let new = folder.join("git-plan-approver");
    KeyChoices {
        existing: keys_in(&folder),
        new: if new.exists() { None } else { Some(new) },
    }
}

/// The keys that have a `.pub` file in `folder`, by name. What cannot be read is left out.
fn keys_in(folder: &Path) -> Vec<ApproverKey> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|path| path.extension() == Some("pub".as_ref()));
    files.sort();

    // A certificate loads as the key that it certifies. That key's own file sorts later, and is preferred.
    let mut keys: Vec<ApproverKey> = Vec::new();
    for key in files.iter().filter_map(|public| load_pair(public)) {
        keys.retain(|listed| listed.public != key.public);
        keys.push(key);
    }
    keys
}

/// Loads a key by its private file if there is one. Otherwise an agent may hold it.
fn load_pair(public: &Path) -> Option<ApproverKey> {
    let private = public.with_extension("");
    let path = if private.exists() { &private } else { public };
    ApproverKey::load(path.to_str()?).ok()
}

/// Makes a key at `path`. `ssh-keygen` asks the terminal for its passphrase.
pub fn create_key(_: Person, path: &Path) -> Result<ApproverKey> {
    if let Some(folder) = path.parent() {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(folder)
            .trying(|| format!("make the folder of {}", path.display()))?;
    }

    keys::generate_ssh_key(path, "git plan approver", true)?;
    Ok(ApproverKey::load(&path.to_string_lossy())?)
}

/// Makes `key` the approver key. The one that it replaces is remembered, for the plans that it approved.
pub fn use_key(_: Person, key: &ApproverKey) -> Result<()> {
    let known = git::own_keys()?;
    if known.iter().any(|own| *own != key.public) {
        git::set_former_keys(&without(known, &key.public))?;
    }
    Ok(program::set_global(ApproverKey::SETTING, &key.handle)?)
}

/// Forgets the earlier key `revoked`, or all of them, so that their approvals no longer count.
/// This is for a repository with no policy to list revoked keys in.
pub fn revoke_own_keys(_: Person, present: &Key, revoked: Option<&Key>) -> Result<()> {
    let former = without(git::own_keys()?, present);
    let Some(revoked) = revoked else {
        return git::set_former_keys(&[]);
    };

    if !former.contains(revoked) {
        let message = format!("{} is not one of your earlier keys", revoked.label());
        return Err(Problem::new(message, "`git config plan.formerKeys` lists them").into());
    }
    git::set_former_keys(&without(former, revoked))
}

fn without(mut keys: Vec<Key>, unwanted: &Key) -> Vec<Key> {
    keys.retain(|key| key != unwanted);
    keys
}

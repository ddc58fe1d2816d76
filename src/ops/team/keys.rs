//! Choosing the approver key. It lives in the user's global settings, and needs no repository.

use std::fs;
use std::path::PathBuf;

use crate::base::error::{Result, Trying};
use crate::git::{Trusted, program};
use crate::model::policy::Key;
use crate::ops::Person;
use crate::system::process::keys;
use crate::system::signing::ApproverKey;

pub struct KeyChoices {
    /// The SSH keys that the user has.
    pub existing: Vec<ApproverKey>,
    /// Where a new one would go, unless one is there already.
    pub new: Option<PathBuf>,
}

pub fn key_choices() -> KeyChoices {
    let Some(folder) = std::env::home_dir().map(|home| home.join(".ssh")) else {
        return KeyChoices {
            existing: Vec::new(),
            new: None,
        };
    };
    let files = fs::read_dir(&folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut public: Vec<_> = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "pub"))
        .collect();
    public.sort();
    let load = |public: &PathBuf| {
        let private = public.with_extension("");
        ApproverKey::load(if private.exists() { &private } else { public }.to_str()?).ok()
    };
    let new = Some(folder.join("git-plan-approver")).filter(|path| !path.exists());

    // A certificate loads as the key that it certifies, which may be there too.
    let mut existing: Vec<ApproverKey> = Vec::new();
    for key in public.iter().rev().filter_map(load) {
        if existing.iter().all(|listed| listed.public != key.public) {
            existing.insert(0, key);
        }
    }
    KeyChoices { existing, new }
}

/// Makes a key at `path`. `ssh-keygen` asks the terminal for its passphrase.
pub fn create_key(_: Person, path: &std::path::Path) -> Result<ApproverKey> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    path.parent()
        .map_or(Ok(()), |parent| folder.recursive(true).create(parent))
        .trying(|| format!("make the folder of {}", path.display()))?;
    keys::generate_ssh_key(path, "git plan approver", true)?;
    Ok(ApproverKey::load(&path.to_string_lossy())?)
}

/// Makes `key` the approver key. The one that it replaces is remembered, for the plans that it approved.
pub fn use_key(_: Person, key: &ApproverKey) -> Result<()> {
    let known = Trusted::own_keys()?;
    if known.iter().any(|own| *own != key.public) {
        Trusted::set_former_keys(&without(known, &key.public))?;
    }
    Ok(program::set_global(ApproverKey::SETTING, &key.handle)?)
}

pub(super) fn without(mut keys: Vec<Key>, unwanted: &Key) -> Vec<Key> {
    keys.retain(|key| key != unwanted);
    keys
}

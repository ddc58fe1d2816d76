//! Telling stock git who may approve, so that `git verify-commit` can check an approval.
//! What counts as an approval never depends on this.

use std::path::PathBuf;

use serde::Serialize;
use ssh_key::PublicKey;

use crate::base::error::Result;
use crate::git::{self, Repo};
use crate::model::policy::{Key, Trust};
use crate::system::signing::KeyError;

#[derive(Serialize)]
pub struct AllowedSigners {
    pub file: PathBuf,
    /// How many SSH keys it lists. Git looks for OpenPGP keys in the user's keyring.
    pub keys: usize,
    /// False if git goes on using a file of the user's own.
    pub in_use: bool,
}

/// Writes the trusted SSH keys to an allowed-signers file, and has git use it if it has no other.
pub fn write_allowed_signers(repo: &Repo) -> Result<AllowedSigners> {
    let trust = git::trusted(repo)?.trust();
    if let Trust::NoKey(_) = trust {
        // Its error has the cause and the way out.
        git::approver_key(repo)?;
    }

    let user = repo.config()?.get("user.email").unwrap_or("approver");
    let mut signers = trust.candidates(user, None).map_err(KeyError::NoPolicy)?;
    if let Some(policy) = trust.policy() {
        let delegates = policy.delegates.iter();
        let delegates = delegates.filter(|key| !policy.revoked.contains(key));
        signers.extend(delegates.map(|key| (key, "delegate")));
    }
    let lines: Vec<_> = signers
        .iter()
        .filter_map(|(key, name)| line(name, key))
        .collect();

    let file = git::write_allowed_signers(repo, &lines.concat())?;
    let in_use = git::offer_allowed_signers(repo, &file)?;
    Ok(AllowedSigners {
        file,
        keys: lines.len(),
        in_use,
    })
}

fn line(name: &str, key: &Key) -> Option<String> {
    let Key::Ssh(key) = key else {
        return None;
    };
    let without_comment = PublicKey::from(key.key_data().clone()).to_openssh().ok()?;

    // The format has no escapes for its spaces, quotes, commas and wildcards.
    let is_plain = |character: char| character.is_alphanumeric() || "@.+-".contains(character);
    let principal = name.replace(|character| !is_plain(character), "_");
    Some(format!(
        "{principal} namespaces=\"git\" {without_comment}\n"
    ))
}

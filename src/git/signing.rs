//! The keys and programs that the user signs with.

use std::path::{Path, PathBuf};

use super::program::Signing;
use super::{Config, Repo, local};
use crate::base::error::Result;
use crate::system::signing::{ApproverKey, KeyError};

const ALLOWED_SIGNERS_SETTING: &str = "gpg.ssh.allowedSignersFile";
const ALLOWED_SIGNERS_FILE: &str = "git-plan-allowed-signers";

/// The user's approver key. A repository's own settings cannot name one.
pub fn approver_key(repo: &Repo) -> Result<ApproverKey> {
    let setting = repo.config()?.personal(ApproverKey::SETTING);
    Ok(ApproverKey::load(setting.ok_or(KeyError::NotSet)?)?)
}

/// How git signs the user's own commits.
pub(super) fn everyday_signing(repo: &Repo) -> Result<Signing> {
    Ok(Signing {
        limit: repo.config()?.seconds("plan.signTimeout")?,
        ..Signing::default()
    })
}

/// How git signs with `key`: never by a program that the repository names.
pub fn signing_with(repo: &Repo, key: &ApproverKey) -> Result<Signing> {
    let config = repo.config()?;
    let settings = if key.is_ssh() {
        let program = ssh_program(config, key);
        vec![
            ("gpg.format", "ssh".to_owned()),
            ("gpg.ssh.program", program.to_owned()),
        ]
    } else {
        let program = config
            .personal("gpg.openpgp.program")
            .or(config.personal("gpg.program"))
            .unwrap_or("gpg");
        vec![
            ("gpg.format", "openpgp".to_owned()),
            ("gpg.openpgp.program", program.to_owned()),
        ]
    };

    Ok(Signing {
        key: key.handle.clone(),
        config: settings,
        ..everyday_signing(repo)?
    })
}

/// Writes our own allowed-signers file, and returns its path. Only git reads it.
pub fn write_allowed_signers(repo: &Repo, lines: &str) -> Result<PathBuf> {
    let file = repo.shared_dir().join(ALLOWED_SIGNERS_FILE);
    local::write_local_file(repo, &file, lines.as_bytes())?;
    Ok(file)
}

/// Has git check SSH signatures in this repository against `file`, unless the user has set a file
/// of their own. Returns whether it does.
pub fn offer_allowed_signers(repo: &Repo, file: &Path) -> Result<bool> {
    let set = repo.config()?.get(ALLOWED_SIGNERS_SETTING);
    if set.is_some_and(|set| !Path::new(set).ends_with(ALLOWED_SIGNERS_FILE)) {
        return Ok(false);
    }

    let mut settings = repo.raw().config()?;
    settings.set_str(ALLOWED_SIGNERS_SETTING, &file.to_string_lossy())?;
    Ok(true)
}

/// The user's own program may be a password manager's, which signs only with the keys that it holds.
/// So a key file is left to it only if it is another build of ssh-keygen.
fn ssh_program<'a>(config: &'a Config, key: &ApproverKey) -> &'a str {
    const SSH_KEYGEN: &str = "ssh-keygen";

    let own = config.personal("gpg.ssh.program").unwrap_or(SSH_KEYGEN);
    let reads_key_files = Path::new(own)
        .file_stem()
        .is_some_and(|name| name == SSH_KEYGEN);
    if reads_key_files || key.private_file().is_none() {
        own
    } else {
        SSH_KEYGEN
    }
}

//! The keys and programs that the user signs with.

use super::Repo;
use super::program::Signing;
use crate::base::error::Result;
use crate::system::signing::{ApproverKey, KeyError};

impl Repo {
    /// The user's approver key. A repository's own settings cannot name one.
    pub fn approver_key(&self) -> Result<ApproverKey> {
        Ok(ApproverKey::load(
            self.config()?
                .personal(ApproverKey::SETTING)
                .ok_or(KeyError::NotSet)?,
        )?)
    }

    /// How git signs the user's own commits.
    pub(super) fn everyday_signing(&self) -> Result<Signing> {
        Ok(Signing {
            limit: self.config()?.seconds("plan.signTimeout")?,
            ..Signing::default()
        })
    }

    /// How git signs with `key`: by the user's own signing program, never one that the repository names.
    pub fn signing_with(&self, key: &ApproverKey) -> Result<Signing> {
        let config = self.config()?;
        let config = if key.is_ssh() {
            let program = config.personal("gpg.ssh.program").unwrap_or("ssh-keygen");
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
            config,
            ..self.everyday_signing()?
        })
    }
}

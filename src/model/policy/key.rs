//! An approver's public key.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ssh_key::{HashAlg, PublicKey};

use crate::base::text::{self, Problem};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Key {
    Ssh(Box<PublicKey>),
    /// An armored OpenPGP public key.
    OpenPgp(String),
    /// The fingerprint of an OpenPGP key in the user's own keyring. A policy cannot hold one.
    Keyring(String),
}

impl Key {
    /// A short name for messages.
    pub fn label(&self) -> String {
        match self {
            Self::Ssh(key) => key.fingerprint(HashAlg::Sha256).to_string(),
            Self::OpenPgp(_) => "an OpenPGP key".to_owned(),
            Self::Keyring(id) => id.clone(),
        }
    }
}

impl FromStr for Key {
    type Err = Problem;

    fn from_str(key: &str) -> Result<Self, Problem> {
        let key = key.trim();
        if key.starts_with("-----BEGIN PGP PUBLIC KEY BLOCK-----") {
            return Ok(Self::OpenPgp(format!("{key}\n")));
        }
        PublicKey::from_openssh(key)
            .map(|key| Self::Ssh(Box::new(key)))
            .map_err(|_| {
                Problem::new(
                    format!(
                        "{:?} is not an SSH public key or an armored OpenPGP public key",
                        text::shorten(key, 32)
                    ),
                    "give the whole line of a `.pub` file, or the output of `gpg --export --armor`",
                )
            })
    }
}

impl TryFrom<String> for Key {
    type Error = Problem;

    fn try_from(key: String) -> Result<Self, Problem> {
        key.parse()
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

/// As a policy holds it.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ssh(key) => f.write_str(&key.to_openssh().map_err(|_| fmt::Error)?),
            Self::OpenPgp(text) | Self::Keyring(text) => f.write_str(text),
        }
    }
}

//! The key that the user approves with, as `plan.approverKey` names it.

use std::io::Read;
use std::path::{Path, PathBuf};

use ssh_key::PrivateKey;

use crate::base::error::{Advice, Class, Explain, Result};
use crate::model::policy::Key;
use crate::system::process::keys;

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("no approver key is set")]
    NotSet,
    #[error("cannot use {key} as the approver key: {cause}")]
    Unusable { key: String, cause: String },
    #[error("the approval was not signed, and the plan is as it was: {0}")]
    NotSigned(String),
    #[error("that approval would not count, so it was not recorded: {0}")]
    NotTrusted(String),
    #[error("no approval can count: {0}")]
    NoPolicy(String),
}

impl Explain for KeyError {
    fn advice(&self) -> Advice {
        let choose = "`git plan init` picks or creates a key; `git plan init --key PATH` names one";
        match self {
            Self::NotSet => Class::Refused.advise("no_approver_key", choose),
            Self::Unusable { .. } => Class::Input.advise("bad_key", choose),
            Self::NotSigned(_) => Class::Refused
                .advise("not_signed", "check the passphrase, agent or hardware key, then approve again"),
            Self::NoPolicy(_) => Class::Refused.advise(
                "broken_policy",
                "mend the policy on the trusted branch; `git plan doctor` checks it",
            ),
            Self::NotTrusted(_) => Class::Refused.advise(
                "untrusted_key",
                "ask someone in .plans/policy.yml to approve, or to add your key on the trusted branch",
            ),
        }
    }
}

#[derive(Clone, Debug)]
pub struct ApproverKey {
    pub public: Key,
    /// What git's `-S` takes: a path, `key::` and a public key, or a fingerprint.
    pub handle: String,
}

impl ApproverKey {
    pub const SETTING: &str = "plan.approverKey";

    /// From the path of an SSH key (either half, or its certificate), an SSH public key or certificate,
    /// or an OpenPGP fingerprint.
    pub fn load(setting: &str) -> Result<Self, KeyError> {
        let unusable = |cause: String| KeyError::Unusable {
            key: setting.to_owned(),
            cause,
        };
        let literal = setting.strip_prefix("key::").unwrap_or(setting).trim();
        if let Ok(public @ Key::Ssh(_)) = literal.parse() {
            return Ok(Self {
                // As it was given, since an agent may know a key only by its certificate.
                handle: format!("key::{literal}"),
                public,
            });
        }
        let digits = setting.trim_start_matches("0x").trim_end_matches('!');
        if matches!(digits.len(), 16 | 40 | 64)
            && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            return Ok(Self {
                public: Key::Keyring(setting.to_owned()),
                handle: setting.to_owned(),
            });
        }
        let path = expand(setting);
        // A relative path would name a different file in each folder, and one that an agent can write.
        if path.is_relative() {
            return Err(unusable(
                "it is not an absolute path, an SSH public key or an OpenPGP fingerprint"
                    .to_owned(),
            ));
        }
        let public = public_half(&path).map_err(unusable)?;
        let path = certified_file(&path, &public).unwrap_or(path);
        Ok(Self {
            public,
            handle: path.to_string_lossy().into_owned(),
        })
    }

    /// Like [`ApproverKey::load`], for what a person types: also a relative path, or any name that gpg knows.
    pub fn find(typed: &str) -> Result<Self> {
        if let Some(path) = std::path::absolute(expand(typed))
            .ok()
            .filter(|path| path.is_file())
        {
            return Ok(Self::load(&path.to_string_lossy())?);
        }
        let unusable = |cause: &str| {
            KeyError::Unusable {
                key: typed.to_owned(),
                cause: cause.to_owned(),
            }
            .into()
        };
        match Self::load(typed) {
            Ok(key) if key.is_ssh() => Ok(key),
            _ if typed.contains(['/', '\\']) => Err(unusable("there is no such file")),
            _ => match keys::openpgp_secret_keys(typed)
                .unwrap_or_default()
                .as_slice()
            {
                [fingerprint] => Ok(Self::load(fingerprint)?),
                [] => Err(unusable(
                    "it is neither a file nor a secret key that gpg has",
                )),
                _ => Err(unusable(
                    "gpg has several keys of that name; give the fingerprint",
                )),
            },
        }
    }

    pub fn is_ssh(&self) -> bool {
        matches!(self.public, Key::Ssh(_))
    }

    /// The key as a policy lists it.
    pub fn for_policy(&self) -> Result<Key> {
        match &self.public {
            Key::Keyring(fingerprint) => Ok(Key::OpenPgp(keys::export_openpgp_key(fingerprint)?)),
            key => Ok(key.clone()),
        }
    }

    /// The file of its private half, if it has one that we can read.
    pub fn private_file(&self) -> Option<PathBuf> {
        Some(PathBuf::from(
            self.handle.strip_suffix(".pub").unwrap_or(&self.handle),
        ))
        .filter(|path| self.is_ssh() && path.is_file())
    }

    /// Whether it can sign with nothing typed. With OpenPGP there is no telling.
    pub fn signs_unasked(&self) -> bool {
        let in_agent = || {
            let is_ours = |line: &str| line.parse().is_ok_and(|held: Key| held == self.public);
            keys::ssh_agent_keys().lines().any(is_ours)
        };
        self.is_ssh() && ((self.private_file().is_some() && !self.has_passphrase()) || in_agent())
    }

    /// Whether its private half is a file with a passphrase.
    pub fn has_passphrase(&self) -> bool {
        let text = self
            .private_file()
            .and_then(|path| read(&path).ok())
            .unwrap_or_default();
        PrivateKey::from_openssh(&text).map_or(text.contains("ENCRYPTED"), |key| key.is_encrypted())
    }
}

fn expand(path: &str) -> PathBuf {
    path.strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

fn read(path: &Path) -> std::io::Result<String> {
    let mut text = String::new();
    std::fs::File::open(path)?
        .take(64 * 1024)
        .read_to_string(&mut text)
        .map(|_| text)
}

/// The private file of `key`, if `certificate` is the `-cert.pub` beside it.
fn certified_file(certificate: &Path, key: &Key) -> Option<PathBuf> {
    let private = PathBuf::from(certificate.to_str()?.strip_suffix("-cert.pub")?);
    let is_that_key = private.is_file() && public_half(&private).is_ok_and(|own| own == *key);
    is_that_key.then_some(private)
}

/// The `.pub` beside a key comes first, so that reading state never opens a private key.
fn public_half(path: &Path) -> Result<Key, String> {
    let text = read(&path.with_added_extension("pub"))
        .or_else(|_| read(path))
        .map_err(|error| error.to_string())?;
    match (text.parse(), PrivateKey::from_openssh(&text)) {
        (Ok(key @ Key::Ssh(_)), _) => Ok(key),
        (_, Ok(private)) => Ok(Key::Ssh(Box::new(private.public_key().clone()))),
        _ => Err("it is not an SSH key, or its `.pub` file is missing".to_owned()),
    }
}

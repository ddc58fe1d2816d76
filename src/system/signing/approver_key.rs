//! The key that the user approves with, as `plan.approverKey` names it.

use std::io::Read;
use std::path::{Path, PathBuf};

use ssh_key::PrivateKey;

use crate::base::error::{Advice, Class, Explain, Result};
use crate::model::policy::Key;
use crate::system::process::keys;

/// No key file is longer than this.
const MAX_KEY_BYTES: u64 = 64 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("no approver key is set")]
    NotSet,
    #[error("no approver key is set, and there is no terminal to ask which to use")]
    NotNamed,
    #[error("{key} gives no public key: {cause}")]
    NotPublic { key: String, cause: String },
    #[error("cannot use {key} as the approver key: {cause}")]
    Unusable { key: String, cause: String },
    #[error("the approval was not signed, and the plan is as it was: {0}")]
    NotSigned(String),
    #[error("that approval would not count, so it was not recorded: {0}")]
    NotTrusted(String),
    #[error("no approval can count: {0}")]
    NoPolicy(String),
}

impl KeyError {
    fn unusable(key: &str, cause: &str) -> Self {
        Self::Unusable {
            key: key.to_owned(),
            cause: cause.to_owned(),
        }
    }
}

impl Explain for KeyError {
    fn advice(&self) -> Advice {
        let choose = "`git plan init` picks or creates a key; `git plan init --key PATH` names one";
        match self {
            Self::NotSet => Class::Refused.advise("no_approver_key", choose),
            Self::NotNamed => Class::Refused.advise("no_approver_key", "`git plan init --key PATH` names one"),
            Self::NotPublic { .. } => Class::Input
                .advise("bad_key", "give a public key, the file that holds it, or a key that gpg has"),
            Self::Unusable { .. } => Class::Input.advise("bad_key", choose),
            Self::NotSigned(_) => Class::Refused
                .advise("not_signed", "check the passphrase, agent or hardware key, then approve again"),
            Self::NoPolicy(_) => Class::Refused.advise(
                "broken_policy",
                "mend the policy on the trusted branch; `git plan doctor` checks it",
            ),
            Self::NotTrusted(_) => Class::Refused.advise(
                "untrusted_key",
                "ask another approver to sign; .plans/policy.yml on the trusted branch lists whose keys count",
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
        let literal = setting.strip_prefix("key::").unwrap_or(setting).trim();
        if let Ok(public @ Key::Ssh(_)) = literal.parse() {
            // The handle is the text as given, since an agent may know a key only by its certificate.
            let handle = format!("key::{literal}");
            return Ok(Self { public, handle });
        }

        if is_fingerprint(setting) {
            return Ok(Self {
                public: Key::Keyring(setting.to_owned()),
                handle: setting.to_owned(),
            });
        }

        // A relative path would name a different file in each folder, and one that an agent can write.
        let path = expand_home(setting);
        if path.is_relative() {
            let cause = "it is not an absolute path, an SSH public key or an OpenPGP fingerprint";
            return Err(KeyError::unusable(setting, cause));
        }

        let public = public_half(&path).map_err(|cause| KeyError::unusable(setting, &cause))?;
        let path = certified_file(&path, &public).unwrap_or(path);
        let handle = path.to_string_lossy().into_owned();
        Ok(Self { public, handle })
    }

    /// Like [`ApproverKey::load`], for what a person types: also a relative path, or any name that gpg knows.
    pub fn find(typed: &str) -> Result<Self> {
        if let Ok(path) = std::path::absolute(expand_home(typed))
            && path.is_file()
        {
            return Ok(Self::load(&path.to_string_lossy())?);
        }
        if let Ok(key) = Self::load(typed)
            && key.is_ssh()
        {
            return Ok(key);
        }
        if typed.contains(['/', '\\']) {
            return Err(KeyError::unusable(typed, "there is no such file").into());
        }

        let fingerprints = keys::openpgp_secret_keys(typed).unwrap_or_default();
        let cause = match fingerprints.as_slice() {
            [fingerprint] => return Ok(Self::load(fingerprint)?),
            [] => "it is neither a file nor a secret key that gpg has",
            _ => "gpg has several keys of that name; give the fingerprint",
        };
        Err(KeyError::unusable(typed, cause).into())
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
        let path = Path::new(self.handle.strip_suffix(".pub").unwrap_or(&self.handle));
        (self.is_ssh() && path.is_file()).then(|| path.to_owned())
    }

    /// Whether it can sign with nothing typed. That is never known of an OpenPGP key.
    pub fn signs_unasked(&self) -> bool {
        if !self.is_ssh() {
            return false;
        }
        let is_unlocked_file = self.private_file().is_some() && !self.has_passphrase();
        is_unlocked_file || self.is_in_ssh_agent()
    }

    /// Whether its private half is a file with a passphrase.
    pub fn has_passphrase(&self) -> bool {
        let Some(Ok(text)) = self.private_file().as_deref().map(read_key_file) else {
            return false;
        };
        match PrivateKey::from_openssh(&text) {
            Ok(key) => key.is_encrypted(),
            // The older PEM formats say so in a header.
            Err(_) => text.contains("ENCRYPTED"),
        }
    }

    fn is_in_ssh_agent(&self) -> bool {
        let is_this_key = |line: &str| line.parse().is_ok_and(|held: Key| held == self.public);
        keys::ssh_agent_keys().lines().any(is_this_key)
    }
}

/// Whether `text` is an OpenPGP fingerprint or long key id.
fn is_fingerprint(text: &str) -> bool {
    let digits = text.trim_start_matches("0x").trim_end_matches('!');
    matches!(digits.len(), 16 | 40 | 64) && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn expand_home(path: &str) -> PathBuf {
    if let Some(rest) = path.strip_prefix("~/")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(rest);
    }
    path.into()
}

fn read_key_file(path: &Path) -> std::io::Result<String> {
    let file = std::fs::File::open(path)?;
    let mut text = String::new();
    file.take(MAX_KEY_BYTES).read_to_string(&mut text)?;
    Ok(text)
}

/// The private file of `key`, if `certificate` is the `-cert.pub` beside it.
fn certified_file(certificate: &Path, key: &Key) -> Option<PathBuf> {
    let private = PathBuf::from(certificate.to_str()?.strip_suffix("-cert.pub")?);
    let is_that_key = private.is_file() && public_half(&private).is_ok_and(|own| own == *key);
    is_that_key.then_some(private)
}

/// The `.pub` beside a key comes first, so that reading state never opens a private key.
fn public_half(path: &Path) -> Result<Key, String> {
    let text = read_key_file(&path.with_added_extension("pub"))
        .or_else(|_| read_key_file(path))
        .map_err(|error| error.to_string())?;

    if let Ok(key @ Key::Ssh(_)) = text.parse() {
        return Ok(key);
    }
    match PrivateKey::from_openssh(&text) {
        Ok(private) => Ok(Key::Ssh(Box::new(private.public_key().clone()))),
        Err(_) => Err("it is not an SSH key, or its `.pub` file is missing".to_owned()),
    }
}

//! Writing a commit with `git commit-tree`, which is how one is signed.

use std::ffi::OsString;
use std::time::Duration;

use super::{Git, Result, object_id};
use crate::model::session::ObjectId;
use crate::system::process::{capture, capture_within};

/// Enough to find a hardware key, or to type a passphrase twice.
const SIGNING_TIME: Duration = Duration::from_secs(120);

pub struct NewCommit<'a> {
    pub tree: ObjectId,
    pub parent: Option<ObjectId>,
    pub message: &'a str,
    /// A name, an email address and seconds since 1970, if the author is not the user now.
    pub author: Option<(String, String, i64)>,
}

/// How `commit-tree` signs.
#[derive(Clone, Debug, Default)]
pub struct Signing {
    /// Empty for the key that signs the user's everyday commits.
    pub key: String,
    /// Settings that outrank the repository's.
    pub config: Vec<(&'static str, String)>,
    /// For the signing program, such as where it gets a passphrase.
    pub env: Vec<(OsString, OsString)>,
    /// How long the signer may take, if not the usual.
    pub limit: Option<Duration>,
}

impl Git {
    pub fn commit_tree(&self, new: &NewCommit<'_>, signing: Option<&Signing>) -> Result<ObjectId> {
        let NewCommit {
            tree,
            parent,
            message,
            author,
        } = new;
        let mut command = self.plumbing();
        if let Some((name, email, seconds)) = author {
            command
                .env("GIT_AUTHOR_NAME", name)
                .env("GIT_AUTHOR_EMAIL", email)
                .env("GIT_AUTHOR_DATE", format!("@{seconds} +0000"));
        }
        command.args([
            "-c",
            "user.useConfigOnly=true",
            "-c",
            "i18n.commitEncoding=UTF-8",
        ]);
        for (key, value) in signing.iter().flat_map(|signing| &signing.config) {
            command.arg("-c").arg(format!("{key}={value}"));
        }
        command.args(["commit-tree", &tree.to_string()]);
        if let Some(parent) = parent {
            command.args(["-p", &parent.to_string()]);
        }
        let output = match signing {
            None => capture(&mut command, message.as_bytes())?,
            Some(Signing {
                key, env, limit, ..
            }) => {
                command.arg(format!("-S{key}")).envs(env.iter().cloned());
                capture_within(
                    "git commit-tree -S",
                    limit.unwrap_or(SIGNING_TIME),
                    &mut command,
                    message.as_bytes(),
                )?
            }
        };
        object_id("git commit-tree", &output)
    }
}

//! Where a remote is on the web.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::base::error::Result;
use crate::git::Repo;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(super) host: String,
    /// `owner/name` of the repository that has the pull request, ready for a URL.
    pub(super) path: String,
    /// The owner of the one that has the branch.
    pub(super) branch_owner: String,
}

impl Address {
    /// `GH_REPO` names another repository, as it does for `gh`: for a fork, or a host known by an alias.
    pub fn of(repo: &Repo, remote: &str) -> Result<Option<Self>> {
        let own = Self::of_remote(repo, remote)?;
        let Some(mut named) = Self::from_env() else {
            return Ok(own);
        };

        if let Some(own) = own {
            named.branch_owner = own.branch_owner;
        }
        Ok(Some(named))
    }

    fn of_remote(repo: &Repo, remote: &str) -> Result<Option<Self>> {
        let written = repo.config()?.get(&format!("remote.{remote}.url"));
        if let Some(address) = written.and_then(Self::parse)
            && address.host.contains('.')
        {
            return Ok(Some(address));
        }

        // With no dot in it, the host is a shorthand that `url.<base>.insteadOf` may spell out.
        Ok(repo.remote_url(remote).and_then(|url| Self::parse(&url)))
    }

    /// Reads `OWNER/NAME`, `HOST/OWNER/NAME` or a URL.
    fn from_env() -> Option<Self> {
        let name = std::env::var("GH_REPO").ok()?;
        if name.matches('/').count() == 1 {
            return Self::parse(&format!("github.com:{name}"));
        }

        Self::parse(&name).or_else(|| Self::parse(&format!("https://{name}")))
    }

    /// Reads a URL, or git's `user@host:path`. Leaves out the user, who may be a token.
    pub(super) fn parse(url: &str) -> Option<Self> {
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => url.split_once(':')?,
        };

        let mut host = authority.rsplit('@').next()?;
        if !url.starts_with("http") {
            // The port of ssh is not that of the web.
            host = host.split(':').next()?;
        }
        let is_folder = host.is_empty() || authority.contains('/');
        if is_folder {
            return None;
        }

        let path = path.trim_matches('/').trim_end_matches(".git");
        let (owner, _) = path.split_once('/')?;
        Some(Self {
            host: host.to_owned(),
            path: encoded(path),
            branch_owner: owner.to_owned(),
        })
    }
}

/// `text` for a URL's path or query.
pub(super) fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_has_no_address() {
        for url in [
            "/srv/git/shop.git",
            "../a:b/c",
            "file:///srv/git/shop.git",
            "host:shop.git",
        ] {
            assert_eq!(Address::parse(url), None, "{url}");
        }
    }
}

//! Where a remote is on the web.

use std::fmt::Write;

use crate::base::error::Result;
use crate::git::Repo;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Address {
    pub host: String,
    /// `owner/name` of the repository that has the pull request.
    pub path: String,
    /// The owner of the one that has the branch.
    pub branch_owner: String,
}

impl Address {
    /// `GH_REPO` names another repository, as it does for `gh`: for a fork, or a host known by an alias.
    pub fn of(repo: &Repo, remote: &str) -> Result<Option<Self>> {
        let written = repo
            .config()?
            .get(&format!("remote.{remote}.url"))
            .and_then(Self::parse);
        // With no dot in it, the host is a shorthand that `url.<base>.insteadOf` may spell out.
        let spelled_out = || Self::parse(&repo.remote_url(remote)?);
        let own = written
            .filter(|address| address.host.contains('.'))
            .or_else(spelled_out);
        let named =
            std::env::var("GH_REPO")
                .ok()
                .and_then(|name| match name.matches('/').count() {
                    1 => Self::parse(&format!("github.com:{name}")),
                    _ => Self::parse(&name).or_else(|| Self::parse(&format!("https://{name}"))),
                });
        Ok(match (named, own) {
            (Some(named), Some(own)) => Some(Self {
                branch_owner: own.branch_owner,
                ..named
            }),
            (named, own) => named.or(own),
        })
    }

    /// Leaves out the user, who may be a token.
    fn parse(url: &str) -> Option<Self> {
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => url
                .split_once(':')
                .filter(|(authority, _)| !authority.contains('/'))?,
        };
        let host = authority.rsplit('@').next()?;
        let host = if url.starts_with("http") {
            host
        } else {
            host.split(':').next()?
        };
        let path = path.trim_matches('/').trim_end_matches(".git");
        let host = if host == "ssh.github.com" {
            "github.com"
        } else {
            host
        };
        let branch_owner = path
            .split_once('/')
            .filter(|_| !host.is_empty())?
            .0
            .to_owned();
        Some(Self {
            host: host.to_owned(),
            path: encoded(path),
            branch_owner,
        })
    }

    /// The page that opens a pull request.
    pub fn new_request(&self, base: &str, branch: &str) -> String {
        let (
            Self {
                host,
                path,
                branch_owner,
            },
            base,
            branch,
        ) = (self, encoded(base), encoded(branch));
        let query = format!(
            "merge_request%5Bsource_branch%5D={branch}&merge_request%5Btarget_branch%5D={base}"
        );
        match host.contains("gitlab") {
            true => format!("https://{host}/{path}/-/merge_requests/new?{query}"),
            false => {
                format!(
                    "https://{host}/{path}/compare/{base}...{}:{branch}?expand=1",
                    encoded(branch_owner)
                )
            }
        }
    }
}

/// `text` for a URL's path or query.
pub(super) fn encoded(text: &str) -> String {
    text.bytes().fold(String::new(), |mut out, byte| {
        let is_plain = byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
        let _ = if is_plain {
            write!(out, "{}", char::from(byte))
        } else {
            write!(out, "%{byte:02X}")
        };
        out
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_a_remote_gives_the_same_page() {
        for url in [
            "https://github.com/acme/shop",
            "https://asha:secret@github.com/acme/shop.git/",
            "git@github.com:acme/shop.git",
            "ssh://git@ssh.github.com:443/acme/shop.git",
        ] {
            let page = Address::parse(url).unwrap().new_request("main", "plan/c++");
            assert_eq!(
                page,
                "https://github.com/acme/shop/compare/main...acme:plan/c%2B%2B?expand=1"
            );
        }
    }

    #[test]
    fn a_folder_has_no_page() {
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

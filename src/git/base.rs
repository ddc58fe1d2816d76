//! Where a new session starts.

use super::trust::TRUSTED_REF;
use super::{Repo, StoreError, id, oid};
use crate::base::error::Result;
use crate::model::policy::Trust;
use crate::model::session::ObjectId;
use crate::system::signing::KeyError;

impl Repo {
    /// Where a new session starts: on nothing that the trusted branch does not already have.
    pub fn session_base(&self) -> Result<Option<ObjectId>> {
        let Some((ref branch, trusted)) = self.trusted()?.branch else {
            return match self.config()?.get(TRUSTED_REF) {
                Some(name) => Err(StoreError::BadSetting {
                    key: TRUSTED_REF.into(),
                    value: name.into(),
                    expected: "a branch",
                }
                .into()),
                None => match self.trusted()?.trust() {
                    Trust::Broken(cause) => Err(KeyError::NoPolicy(cause.clone()).into()),
                    _ => Ok(None),
                },
            };
        };

        let base = match self.tip("HEAD")? {
            Some(head) if head != trusted => self
                .raw()
                .merge_base(oid(head)?, oid(trusted)?)
                .map_or(trusted, id),
            _ => trusted,
        };
        if !branch.starts_with("refs/heads/") {
            return Ok(Some(base));
        }

        // A local trusted branch may be ahead of what has been pushed.
        let pushed = self.newest_shared(base, &self.fetched_branches()?)?;
        Ok(pushed.or(Some(base)))
    }

    /// The tips of the default remote's branches of code, as last fetched.
    fn fetched_branches(&self) -> Result<Vec<ObjectId>> {
        let Some(remote) = self.default_remote()? else {
            return Ok(Vec::new());
        };

        let branches = self.refs_under(&format!("refs/remotes/{remote}/"))?;
        Ok(branches
            .into_iter()
            .filter(|(name, _)| !name.starts_with("plan/"))
            .map(|(_, tip)| tip)
            .collect())
    }
}

//! Where a new session starts.

use super::trust::TRUSTED_REF;
use super::{Repo, StoreError, id, oid};
use crate::base::error::Result;
use crate::model::session::ObjectId;

impl Repo {
    /// Where a new session starts: on nothing that the trusted branch does not already have.
    pub fn session_base(&self) -> Result<Option<ObjectId>> {
        let Some((_, trusted)) = self.trusted()?.branch else {
            return match self.config()?.get(TRUSTED_REF) {
                Some(name) => Err(StoreError::BadSetting {
                    key: TRUSTED_REF.into(),
                    value: name.into(),
                    expected: "a branch",
                }
                .into()),
                None => Ok(None),
            };
        };
        Ok(Some(match self.tip("HEAD")? {
            Some(head) if head != trusted => self
                .raw()
                .merge_base(oid(head)?, oid(trusted)?)
                .map_or(trusted, id),
            _ => trusted,
        }))
    }
}

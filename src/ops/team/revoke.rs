//! Revoking one's own earlier keys, where there is no policy to list them in.

use super::keys::without;
use crate::base::error::Result;
use crate::base::text::Problem;
use crate::git::Trusted;
use crate::model::policy::Key;
use crate::ops::Person;

/// Forgets the earlier key `revoked`, or all of them, so that their approvals no longer count.
pub fn revoke_own_keys(_: Person, present: &Key, revoked: Option<&Key>) -> Result<()> {
    let former = without(Trusted::own_keys()?, present);
    let kept = match revoked {
        None => Vec::new(),
        Some(revoked) if former.contains(revoked) => without(former, revoked),
        Some(revoked) => {
            return Err(Problem::new(
                format!("{} is not one of your earlier keys", revoked.label()),
                "`git config plan.formerKeys` lists them",
            )
            .into());
        }
    };
    Trusted::set_former_keys(&kept)
}

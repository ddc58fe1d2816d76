//! The approver keys that the user had before, kept in their global settings.

use crate::base::error::Result;
use crate::git::{Trusted, program};
use crate::model::policy::Key;
use crate::system::signing::ApproverKey;

/// Public keys and OpenPGP fingerprints, with commas between them.
pub(super) const SETTING: &str = "plan.formerKeys";

pub(super) fn parse(setting: &str) -> Vec<Key> {
    setting
        .split(',')
        .filter_map(|key| ApproverKey::load(key.trim()).ok())
        .map(|key| key.public)
        .collect()
}

impl Trusted {
    /// The user's earlier approver keys, and then the present one. It needs no repository.
    pub fn own_keys() -> Result<Vec<Key>> {
        let settings = match std::env::var_os("GIT_CONFIG_GLOBAL") {
            Some(path) => git2::Config::open(path.as_ref())?,
            None => git2::Config::open_default()?,
        };
        let read = |name| match settings.get_string(name) {
            Err(error) if error.code() == git2::ErrorCode::NotFound => Ok(String::new()),
            value => value,
        };

        let mut keys = parse(&read(SETTING)?);
        let present = ApproverKey::load(&read(ApproverKey::SETTING)?);
        keys.extend(present.map(|key| key.public));
        Ok(keys)
    }

    pub fn set_former_keys(keys: &[Key]) -> Result<()> {
        // An SSH key's comment may hold a comma, and is no part of the key.
        let without_comment = |key: &Key| {
            let text = key.to_string();
            text.split(' ').take(2).collect::<Vec<_>>().join(" ")
        };
        let keys: Vec<_> = keys.iter().map(without_comment).collect();
        Ok(program::set_global(SETTING, &keys.join(","))?)
    }
}

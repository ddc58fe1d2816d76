//! The approver keys that the user had before, kept in their global settings.

use crate::base::error::Result;
use crate::git::objects::unless_absent;
use crate::git::program;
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

/// The user's earlier approver keys, and then the present one. It needs no repository.
pub fn own_keys() -> Result<Vec<Key>> {
    let settings = match std::env::var_os("GIT_CONFIG_GLOBAL") {
        Some(path) => git2::Config::open(path.as_ref())?,
        None => git2::Config::open_default()?,
    };
    let former = unless_absent(settings.get_string(SETTING))?;
    let present = unless_absent(settings.get_string(ApproverKey::SETTING))?;

    let mut keys = parse(&former.unwrap_or_default());
    if let Ok(key) = ApproverKey::load(&present.unwrap_or_default()) {
        keys.push(key.public);
    }
    Ok(keys)
}

pub fn set_former_keys(keys: &[Key]) -> Result<()> {
    let keys: Vec<_> = keys.iter().map(without_comment).collect();
    Ok(program::set_global(SETTING, &keys.join(","))?)
}

/// An SSH key's comment may hold a comma, and is no part of the key.
fn without_comment(key: &Key) -> String {
    let text = key.to_string();
    let words: Vec<_> = text.split(' ').take(2).collect();
    words.join(" ")
}

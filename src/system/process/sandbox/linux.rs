//! Landlock, which needs no privileges and is inherited by every descendant.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, path_beneath_rules,
};

use super::error::Unenforceable;

/// The first version that also blocks truncation.
const VERSION: ABI = ABI::V3;

impl From<RulesetError> for Unenforceable {
    fn from(error: RulesetError) -> Self {
        Self(format!("Landlock: {error}"))
    }
}

/// Whether this system can confine a command.
pub fn probe() -> Result<(), Unenforceable> {
    ruleset().map(drop)
}

/// Confines this process to writing under `writable`, and returns the command that it should become.
pub fn confine(program: &OsStr, writable: &[PathBuf]) -> Result<Command, Unenforceable> {
    let rules = path_beneath_rules(writable, AccessFs::from_write(VERSION));
    ruleset()?.add_rules(rules)?.restrict_self()?;
    Ok(Command::new(program))
}

fn ruleset() -> Result<RulesetCreated, Unenforceable> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset = ruleset.handle_access(AccessFs::from_write(VERSION))?;
    Ok(ruleset.create()?)
}

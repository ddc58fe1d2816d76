//! How a step is shown to be done.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// In JSON it is one string: the command, or `manual:` and the check, or nothing.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[schemars(with = "String", inline)]
pub enum Verification {
    /// A shell command that has to pass.
    Command(String),
    /// What a person should look at.
    Manual(String),
    Unstated,
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(command) => f.write_str(command),
            Self::Manual(check) => write!(f, "manual: {check}"),
            Self::Unstated => Ok(()),
        }
    }
}

/// The cache keeps the variant, so that a command is never read back as a check.
impl Serialize for Verification {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        const NAME: &str = "Verification";
        match self {
            _ if to.is_human_readable() => to.collect_str(self),
            Self::Command(command) => to.serialize_newtype_variant(NAME, 0, "Command", command),
            Self::Manual(check) => to.serialize_newtype_variant(NAME, 1, "Manual", check),
            Self::Unstated => to.serialize_unit_variant(NAME, 2, "Unstated"),
        }
    }
}

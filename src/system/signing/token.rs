//! Values that nobody can guess.

use crate::base::error::{Result, Trying};

/// 128 random bits in hex. `action` names their purpose in the error, if the system has no randomness.
pub fn random_token(action: &str) -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(std::io::Error::other)
        .trying(|| action)?;
    Ok(hex::encode(bytes))
}

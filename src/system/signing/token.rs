//! Values that nobody can guess.

use crate::base::error::{Result, Trying};

/// 128 random bits in hex. `action` says what for, should the system have none to give.
pub fn random_token(action: &str) -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(std::io::Error::other)
        .trying(|| action)?;
    Ok(hex::encode(bytes))
}

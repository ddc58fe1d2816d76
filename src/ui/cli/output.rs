//! What a command leaves besides its answer: an exit status, and files.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use crate::base::error::{Class, Error, Result, Trying};

/// The exit status of a command whose answer is yes or no.
pub fn verdict(passed: bool) -> ExitCode {
    if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(Class::Refused as u8)
    }
}

/// The exit status of a command that ended in `error`.
pub fn failure(error: &Error) -> ExitCode {
    ExitCode::from(error.advice().class as u8)
}

/// Writes a file, making its folder if need be.
pub fn write_file(path: &Path, text: &str) -> Result<()> {
    let action = || format!("write {}", path.display());
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).trying(action)?;
    }
    fs::write(path, text).trying(action)
}

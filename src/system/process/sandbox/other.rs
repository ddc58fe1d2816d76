//! Systems without Landlock. macOS has Seatbelt; on the rest, nothing is run.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::error::Unenforceable;

const SEATBELT: &str = "/usr/bin/sandbox-exec";
const BASE_PROFILE: &str =
    r#"(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev/fd"))"#;

/// Whether this system can confine a command.
pub fn probe() -> Result<(), Unenforceable> {
    let found = cfg!(target_os = "macos") && Path::new(SEATBELT).exists();
    if found {
        Ok(())
    } else {
        Err(Unenforceable("it has neither Landlock nor Seatbelt".into()))
    }
}

/// The command that runs `program` with writes allowed only under `writable`.
pub fn confine(program: &OsStr, writable: &[PathBuf]) -> Result<Command, Unenforceable> {
    let mut command = Command::new(SEATBELT);
    let mut profile = BASE_PROFILE.to_owned();
    for (index, path) in writable.iter().enumerate() {
        // As parameters, paths need no quoting.
        profile += &format!(r#" (allow file-write* (subpath (param "OPEN{index}")))"#);
        let mut definition = OsString::from(format!("-DOPEN{index}="));
        definition.push(path);
        command.arg(definition);
    }

    command.args(["-p", &profile, "--"]).arg(program);
    Ok(command)
}

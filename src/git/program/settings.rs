//! Writing the repository's own settings. Unlike the library, git keeps the file's permissions, and
//! running apart it leaves no lock behind when we are killed.

use super::calls::Git;
use crate::system::process::{ProcessError, Running, succeed};

/// Sets `key` to `value`. With no value, it removes `key`, which has to be there.
pub fn write_setting(git: &Git, key: &str, value: Option<&str>) -> Result<(), ProcessError> {
    let mut command = git.command();
    command.args(["config", "--local"]);
    match value {
        Some(value) => command.args(["--replace-all", "--", key, value]),
        None => command.args(["--unset-all", "--", key]),
    };

    succeed("git config", command.apart(), b"")?;
    Ok(())
}

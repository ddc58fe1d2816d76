//! Runs a command that can write to scratch space only.
//!
//! The user's home is closed as well as the repository, since settings there name the approver's key
//! and the hosts' hooks.

mod error;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod other;

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use other as system;
pub use system::probe;

use super::ProcessError;
use crate::base::error::{Result, Trying};

const SCRATCH_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];
const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];

/// Becomes `program`, with nothing under `closed` writable, even where that lies in scratch space.
pub fn exec(program: &OsStr, arguments: &[OsString], closed: &[PathBuf]) -> Result<Infallible> {
    probe()?;

    let closed: Vec<PathBuf> = closed.iter().filter_map(real_path).collect();
    let temp = real_path(std::env::temp_dir()).unwrap_or_else(|| "/tmp".into());
    let mut writable = scratch_space(&temp, &closed);

    // A temp folder that holds a closed one takes no new files, so the command gets its own.
    let mut own_temp = None;
    if !writable.contains(&temp) && !is_inside(&temp, &closed) {
        own_temp = Some(make_folder_in(&temp)?);
    }
    writable.extend(own_temp.clone());

    let mut command = system::confine(program, &writable)?;
    command.args(arguments);
    if let Some(folder) = own_temp {
        command.env("TMPDIR", folder);
    }

    let failure = replace_process(&mut command);
    Err(ProcessError::start(&command, failure).into())
}

/// The temp folders, `~/.cache` and the harmless devices, without `closed` and the rest of the home.
fn scratch_space(temp: &Path, closed: &[PathBuf]) -> Vec<PathBuf> {
    let home = std::env::home_dir().and_then(real_path);
    let closed_with_home = [closed, home.as_slice()].concat();

    let mut writable = Vec::new();
    let temp_folders = std::iter::once(temp).chain(SCRATCH_FOLDERS.map(Path::new));
    for folder in temp_folders.filter_map(real_path) {
        writable.extend(parts_outside(folder, &closed_with_home));
    }
    if let Some(home) = home
        && let Some(cache) = real_path(home.join(".cache"))
    {
        writable.extend(parts_outside(cache, closed));
    }
    writable.extend(DEVICES.map(PathBuf::from));
    writable
}

/// As much of `folder` as can be opened without opening any of `closed`.
fn parts_outside(folder: PathBuf, closed: &[PathBuf]) -> Vec<PathBuf> {
    if is_inside(&folder, closed) {
        return Vec::new();
    }
    if !closed.iter().any(|closed| closed.starts_with(&folder)) {
        return vec![folder];
    }

    let mut parts = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        // Folders only: a link may lead into a closed one, and a file may be a hard link into it.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            parts.extend(parts_outside(entry.path(), closed));
        }
    }
    parts
}

fn is_inside(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

fn real_path(path: impl AsRef<Path>) -> Option<PathBuf> {
    fs::canonicalize(path).ok()
}

fn make_folder_in(temp: &Path) -> Result<PathBuf> {
    let folder = tempfile::Builder::new()
        .prefix("git-plan-exec-")
        .tempdir_in(temp)
        .trying(|| format!("make a directory in {}", temp.display()))?;
    Ok(folder.keep())
}

#[cfg(unix)]
fn replace_process(command: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_process(_: &mut Command) -> std::io::Error {
    std::io::ErrorKind::Unsupported.into()
}

//! Runs a command that can write to scratch space only.
//!
//! The user's home is closed as well as the repository, since settings there name the approver's key
//! and the hosts' hooks.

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
use crate::base::error::{Advice, Class, Explain, Result, Trying};

const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];

#[derive(Debug, thiserror::Error)]
#[error("this system cannot block a command's writes: {0}")]
pub struct Unenforceable(String);

impl Explain for Unenforceable {
    fn advice(&self) -> Advice {
        let hint = "use Linux 6.2 or later with Landlock, or list the command under `read_only_commands` in the policy";
        Class::Unknown.advise("no_sandbox", hint)
    }
}

/// Becomes `program`, with nothing under `closed` writable, even where that lies in scratch space.
pub fn exec(program: &OsStr, arguments: &[OsString], closed: &[PathBuf]) -> Result<Infallible> {
    probe()?;
    let real = |path: &Path| fs::canonicalize(path).ok();
    let closed: Vec<PathBuf> = closed.iter().filter_map(|path| real(path)).collect();
    let home = std::env::home_dir().and_then(|home| real(&home));
    let with_home = [&closed[..], home.as_slice()].concat();

    let temp = real(&std::env::temp_dir()).unwrap_or_else(|| "/tmp".into());
    let scratch = [
        temp.clone(),
        "/tmp".into(),
        "/var/tmp".into(),
        "/dev/shm".into(),
    ];
    let mut open: Vec<PathBuf> = scratch
        .iter()
        .filter_map(|dir| real(dir))
        .flat_map(|dir| around(dir, &with_home))
        .collect();
    open.extend(
        home.and_then(|home| real(&home.join(".cache")))
            .into_iter()
            .flat_map(|dir| around(dir, &closed)),
    );
    open.extend(DEVICES.map(PathBuf::from));

    // Nothing new can be made beside a closed directory, so the command gets a place of its own.
    let own_temp = if open.contains(&temp) {
        None
    } else {
        own_temp(&temp, &closed)?
    };
    open.extend(own_temp.clone());
    let mut command = system::confine(program, &open)?;
    command
        .args(arguments)
        .envs(own_temp.map(|dir| ("TMPDIR", dir)));
    let failure = replace_process(&mut command);
    Err(ProcessError::start(&command, failure).into())
}

/// As much of `dir` as can be opened without opening any of `closed`.
fn around(dir: PathBuf, closed: &[PathBuf]) -> Vec<PathBuf> {
    if closed.iter().any(|closed| dir.starts_with(closed)) {
        return Vec::new();
    }
    if !closed.iter().any(|closed| closed.starts_with(&dir)) {
        return vec![dir];
    }
    // A link may lead into a closed directory, and a file may be a hard link to one inside.
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let dirs = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    dirs.flat_map(|entry| around(entry.path(), closed))
        .collect()
}

fn own_temp(temp: &Path, closed: &[PathBuf]) -> Result<Option<PathBuf>> {
    if closed.iter().any(|closed| temp.starts_with(closed)) {
        return Ok(None);
    }
    let dir = tempfile::Builder::new()
        .prefix("git-plan-exec-")
        .tempdir_in(temp);
    Ok(Some(
        dir.trying(|| format!("make a directory in {}", temp.display()))?
            .keep(),
    ))
}

#[cfg(unix)]
fn replace_process(command: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_process(_: &mut Command) -> std::io::Error {
    std::io::ErrorKind::Unsupported.into()
}

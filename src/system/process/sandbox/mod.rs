//! Runs a command that can make lasting changes to scratch space only.
//!
//! The user's home is closed as well as the repository, since settings there name the approver's key
//! and the hosts' hooks. Where the kernel allows it, the worktree is covered by an overlay, which
//! takes the command's writes and is thrown away. Elsewhere the worktree is read-only, and the usual
//! tools are told to keep their caches outside it.

mod caches;
mod error;
#[cfg(target_os = "linux")]
mod linux;
mod modes;
#[cfg(not(target_os = "linux"))]
mod other;
mod rules;
mod run_folder;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

#[cfg(target_os = "linux")]
use linux as system;
use modes::Modes;
#[cfg(not(target_os = "linux"))]
use other as system;
pub use rules::temp_folders;
use rules::{Rules, is_inside, real_path};
use run_folder::RunFolder;
pub use system::probe;

use super::ProcessError;
use crate::base::error::Result;

/// A command, and what it is kept from.
pub struct Confined<'a> {
    pub program: &'a OsStr,
    pub arguments: &'a [OsString],
    /// The worktree that it runs in.
    pub worktree: Option<&'a Path>,
    /// Nothing under these changes, even where they lie in scratch space.
    pub closed: &'a [PathBuf],
    /// Whether the network and the sockets of daemons are closed too.
    pub offline: bool,
}

pub struct Ended {
    /// The exit status, as a shell would give it.
    pub status: u8,
    /// The working files whose changes were thrown away, without caches.
    pub discarded: Vec<String>,
}

/// Runs `confined` to its end. `is_ignored` tells which working files are not worth reporting.
pub fn run(confined: &Confined, is_ignored: &dyn Fn(&str) -> bool) -> Result<Ended> {
    probe()?;

    let closed: Vec<PathBuf> = confined.closed.iter().filter_map(real_path).collect();
    // In a host's own sandbox, there may be nowhere to make one.
    let folder = temp_folders()
        .iter()
        .filter(|temp| !is_inside(temp, &closed))
        .find_map(|temp| RunFolder::new(temp).ok());
    let own_temp = folder.as_ref().map(RunFolder::temp);
    let rules = Rules::new(&closed, own_temp, confined.offline);

    let (mut child, modes) = start(confined, &rules, folder.as_ref(), is_ignored)?;
    leave_interrupts_to_the_command();
    let status = child
        .wait()
        .map_err(|failure| ProcessError::start(&Command::new(confined.program), failure))?;

    let discarded = match modes {
        Some(modes) => modes.restore(),
        None => folder.map_or(Vec::new(), |folder| folder.changed_files(is_ignored)),
    };
    Ok(Ended {
        status: as_a_shell_gives(status),
        discarded,
    })
}

/// On Linux without an overlay, it also returns the modes that the working files had.
fn start<'a>(
    confined: &Confined<'a>,
    rules: &Rules,
    folder: Option<&RunFolder>,
    is_ignored: &dyn Fn(&str) -> bool,
) -> Result<(Child, Option<Modes<'a>>)> {
    let complete = |command: &mut Command| {
        command.args(confined.arguments);
        // A temp folder that holds a closed one takes no new files, so the command gets its own.
        if let Some(folder) = folder
            && !rules.may_write(&std::env::temp_dir())
        {
            command.env("TMPDIR", folder.temp());
        }
    };

    // Only trying tells whether this kernel, user and file system allow an overlay.
    if let Some(worktree) = confined.worktree
        && let Some(folder) = folder
        && let Some(mut command) = system::overlaid(confined.program, rules, worktree, folder)?
    {
        complete(&mut command);
        caches::keep_in_worktree(&mut command, rules);
        if let Ok(child) = command.spawn() {
            return Ok((child, None));
        }
    }

    let mut command = system::read_only(confined.program, rules)?;
    complete(&mut command);
    if let (Some(worktree), Some(folder)) = (confined.worktree, folder) {
        caches::move_out_of(worktree, &mut command, rules, &folder.temp());
    }

    // The sandbox of macOS refuses `chmod` itself.
    let exposed = confined.worktree.filter(|_| cfg!(target_os = "linux"));
    let modes = exposed.map(|root| Modes::of(root, is_ignored));
    match command.spawn() {
        Ok(child) => Ok((child, modes)),
        Err(failure) => Err(ProcessError::start(&command, failure).into()),
    }
}

/// The terminal sends Ctrl-C to the command too, which may want to go on.
#[cfg(unix)]
#[allow(unsafe_code)]
fn leave_interrupts_to_the_command() {
    for signal in [libc::SIGINT, libc::SIGQUIT] {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

#[cfg(not(unix))]
fn leave_interrupts_to_the_command() {}

fn as_a_shell_gives(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().map_or(u8::MAX, |code| code as u8)
}

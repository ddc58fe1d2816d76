//! Running a program to its end.

use std::io::{self, Write};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::base::error::{Advice, Class, Explain};
use crate::base::text;

/// What git sets for a hook to tie it to one repository and index. Commands that we start are not hooks.
pub const GIT_LOCAL_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_IMPLICIT_WORK_TREE",
];

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("cannot run `{program}`: {source}")]
    Start { program: String, source: io::Error },
    #[error("`{what}` failed: {said}")]
    Failed { what: String, said: String },
    #[error("`{what}` did not end within {} s", .limit.as_secs())]
    TimedOut { what: String, limit: Duration },
}

impl ProcessError {
    pub fn start(command: &Command, source: io::Error) -> Self {
        Self::Start {
            program: command.get_program().to_string_lossy().into_owned(),
            source,
        }
    }

    pub fn failed(what: &str, output: &Output) -> Self {
        let said = String::from_utf8_lossy(&output.stderr).replace('\r', "");
        let said = if said.trim().is_empty() {
            output.status.to_string()
        } else {
            text::printable(said.trim()).into_owned()
        };
        Self::Failed {
            what: what.to_owned(),
            said,
        }
    }
}

impl Explain for ProcessError {
    fn advice(&self) -> Advice {
        match self {
            Self::Start { program, .. } => Class::Unknown.advise(
                "program_missing",
                format!("install `{program}` and put it on PATH"),
            ),
            Self::Failed { .. } | Self::TimedOut { .. } => {
                Class::Unknown.advise("program_failed", "mend what it reports, then try again")
            }
        }
    }
}

/// Runs `command` with `input` on stdin, and collects what it prints, however it ends.
pub fn capture(command: &mut Command, input: &[u8]) -> Result<Output, ProcessError> {
    collect(spawn(command, input)?, input).map_err(|source| ProcessError::start(command, source))
}

/// Like [`capture`], for a program that may wait for ever. After `limit`, it and its children are killed.
pub fn capture_within(
    what: &str,
    limit: Duration,
    command: &mut Command,
    input: &[u8],
) -> Result<Output, ProcessError> {
    let (child, input, (ended, end)) = (spawn(command, input)?, input.to_owned(), mpsc::channel());
    let pid = child.id().to_string();
    std::thread::spawn(move || ended.send(collect(child, &input)).ok());
    let Ok(output) = end.recv_timeout(limit) else {
        // It shares our process group, which lets it use the terminal, so it is not ended by group.
        let _ = capture(
            Command::new("sh").args(["-c", "pkill -KILL -P $0; kill -KILL $0", &pid]),
            b"",
        );
        return Err(ProcessError::TimedOut {
            what: what.to_owned(),
            limit,
        });
    };
    output.map_err(|source| ProcessError::start(command, source))
}

fn spawn(command: &mut Command, input: &[u8]) -> Result<Child, ProcessError> {
    let stdin = if input.is_empty() {
        Stdio::null()
    } else {
        Stdio::piped()
    };
    let spawned = command
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    spawned.map_err(|source| ProcessError::start(command, source))
}

fn collect(mut child: Child, input: &[u8]) -> io::Result<Output> {
    std::thread::scope(|scope| {
        if let Some(mut stdin) = child.stdin.take() {
            // A child that stops reading says why itself.
            scope.spawn(move || stdin.write_all(input).ok());
        }
        child.wait_with_output()
    })
}

/// The stdout of `command`, which must exit 0. `what` names it in the error.
pub fn succeed(what: &str, command: &mut Command, input: &[u8]) -> Result<Vec<u8>, ProcessError> {
    let output = capture(command, input)?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(ProcessError::failed(what, &output))
    }
}

/// Ways to start a child that the standard library offers on some systems only.
pub trait Running {
    /// Takes it out of our process group, so that a signal meant for us does not cut it short.
    fn apart(&mut self) -> &mut Self;
}

impl Running for Command {
    fn apart(&mut self) -> &mut Self {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(self, 0);
        self
    }
}

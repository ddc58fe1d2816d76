//! Running a program to its end.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use crate::error::{Advice, Class, Explain};
use crate::text;

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("cannot run `{program}`: {source}")]
    Start { program: String, source: io::Error },
    #[error("`{what}` failed: {said}")]
    Failed { what: String, said: String },
}

impl ProcessError {
    pub fn start(command: &Command, source: io::Error) -> Self {
        Self::Start { program: command.get_program().to_string_lossy().into_owned(), source }
    }

    pub fn failed(what: &str, output: &Output) -> Self {
        let said = String::from_utf8_lossy(&output.stderr).replace('\r', "");
        let said = if said.trim().is_empty() {
            output.status.to_string()
        } else {
            text::printable(said.trim()).into_owned()
        };
        Self::Failed { what: what.to_owned(), said }
    }
}

impl Explain for ProcessError {
    fn advice(&self) -> Advice {
        match self {
            Self::Start { program, .. } => {
                Class::Unknown.advise("program_missing", format!("install `{program}` and put it on PATH"))
            }
            Self::Failed { .. } => {
                Class::Unknown.advise("program_failed", "mend what it reports, then try again")
            }
        }
    }
}

/// Runs `command` with `input` on stdin, and collects what it prints, however it ends.
pub fn capture(command: &mut Command, input: &[u8]) -> Result<Output, ProcessError> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let spawned = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|source| ProcessError::start(command, source))?;
    let output = std::thread::scope(|scope| {
        if let Some(mut stdin) = child.stdin.take() {
            // A child that stops reading says why itself.
            scope.spawn(move || stdin.write_all(input).ok());
        }
        child.wait_with_output()
    });
    output.map_err(|source| ProcessError::start(command, source))
}

/// The stdout of `command`, which must exit 0. `what` names it in the error.
pub fn succeed(what: &str, command: &mut Command, input: &[u8]) -> Result<Vec<u8>, ProcessError> {
    let output = capture(command, input)?;
    if output.status.success() { Ok(output.stdout) } else { Err(ProcessError::failed(what, &output)) }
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

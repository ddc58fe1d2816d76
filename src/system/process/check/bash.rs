//! Starts the Bash that runs a step's command.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Mutex, PoisonError};

use super::group::ProcessGroup;
use crate::model::shell;
use crate::system::process::{GIT_LOCAL_VARIABLES, ProcessError};

const PROGRAM: &str = "bash";
/// Through these, the caller could run code before the command or change what it means.
const START_UP_VARIABLES: [&str; 3] = ["BASH_ENV", "BASHOPTS", "SHELLOPTS"];
/// How the name of an exported function starts. The second is Apple's.
const FUNCTION_PREFIXES: [&str; 2] = ["BASH_FUNC_", "__BASH_FUNC<"];

/// Variables that this process's host kept from it, and that commands get all the same.
static INHERITED: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());

pub fn set_inherited_variables(variables: Vec<(String, String)>) {
    *INHERITED.lock().unwrap_or_else(PoisonError::into_inner) = variables;
}

/// What a running command tells its supervisor.
pub enum Report {
    /// A piece of its stdout and stderr.
    Output(Vec<u8>),
    /// A piece of what it sent to a file, or piped into a filter such as `tail`.
    Filtered(Vec<u8>),
    Exit(io::Result<ExitStatus>),
}

/// A Bash that runs `script` in `folder`, with none of the caller's shell settings.
pub fn command(script: &str, folder: &Path) -> Command {
    let mut command = Command::new(PROGRAM);
    // Without `--norc`, Bash reads `~/.bashrc` when it believes that sshd started it.
    command.args(["--norc", "-c", "--", &shell::strict(script)]);
    command.current_dir(folder);

    let inherited = INHERITED
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clone();
    let inherited = inherited
        .into_iter()
        .map(|(name, value)| (name.into(), value.into()));
    // Of two with one name, the later counts.
    let variables = inherited.chain(std::env::vars_os());
    command.env_clear();
    command.envs(variables.filter(|(name, _)| is_passed_on(&name.to_string_lossy())));
    command
}

fn is_passed_on(variable: &str) -> bool {
    let is_function = FUNCTION_PREFIXES
        .iter()
        .any(|prefix| variable.starts_with(prefix));
    !is_function
        && !GIT_LOCAL_VARIABLES.contains(&variable)
        && !START_UP_VARIABLES.contains(&variable)
}

/// Starts `command` with stdout and stderr on one pipe. It is consumed, since it holds that pipe open.
pub fn start(
    mut command: Command,
    group: &mut ProcessGroup,
) -> Result<Receiver<Report>, ProcessError> {
    let (output, writer) = io::pipe().map_err(cannot_run)?;
    let (filtered, filtered_writer) = io::pipe().map_err(cannot_run)?;
    // The script moves this pipe to another descriptor. Only the standard three can be passed on.
    command.stdin(filtered_writer);
    command.stdout(writer.try_clone().map_err(cannot_run)?);
    command.stderr(writer);
    let mut child = group.spawn(&mut command).map_err(cannot_run)?;

    let (sender, reports) = mpsc::sync_channel(4);
    forward(output, Report::Output, sender.clone());
    forward(filtered, Report::Filtered, sender.clone());
    std::thread::spawn(move || sender.send(Report::Exit(child.wait())).ok());
    Ok(reports)
}

/// Like [`start`], for any program, which reads `input` and prints into the pipe.
pub fn start_with_input(
    mut command: Command,
    input: &str,
    (output, writer): (PipeReader, PipeWriter),
    group: &mut ProcessGroup,
) -> Result<Receiver<Report>, ProcessError> {
    let spawned = writer.try_clone().and_then(|second| {
        command.stdin(Stdio::piped());
        group.spawn(command.stdout(writer).stderr(second))
    });
    let mut child = spawned.map_err(|source| ProcessError::start(&command, source))?;

    if let Some(mut stdin) = child.stdin.take() {
        let input = input.to_owned();
        // A failed write means that it stopped reading, which is its own business.
        std::thread::spawn(move || stdin.write_all(input.as_bytes()).ok());
    }

    let (sender, reports) = mpsc::sync_channel(4);
    forward(output, Report::Output, sender.clone());
    std::thread::spawn(move || sender.send(Report::Exit(child.wait())).ok());
    Ok(reports)
}

pub fn cannot_run(source: io::Error) -> ProcessError {
    ProcessError::Start {
        program: PROGRAM.to_owned(),
        source,
    }
}

/// Starts a thread that sends on all that comes through `pipe`, for as long as anyone listens.
fn forward(mut pipe: PipeReader, report: fn(Vec<u8>) -> Report, sender: SyncSender<Report>) {
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send(report(buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    });
}

//! Runs a step's command: stdin closed, a time limit, and nothing left running afterwards.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{GIT_LOCAL_VARIABLES, ProcessError, Running};
use crate::base::text::{Digest, Digester};

const TICK: Duration = Duration::from_millis(100);
/// How long output is still read after the end, from a process that left the group.
const GRACE: Duration = Duration::from_millis(500);
const TAIL_BYTES: usize = 8 * 1024;

/// Whoever follows a running command.
pub trait Watcher {
    fn started(&mut self, _command: &str) {}

    /// Takes its stdout and stderr, in the order written.
    fn output(&mut self, _bytes: &[u8]) {}

    /// Asked several times a second. `true` stops the command.
    fn cancelled(&mut self) -> bool {
        false
    }
}

/// Nobody.
impl Watcher for () {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut(Duration),
    Cancelled,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(status) => match status.code() {
                Some(code) => write!(f, "exited with {code}"),
                None => write!(f, "was ended by {status}"),
            },
            Self::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs()),
            Self::Cancelled => f.write_str("was cancelled"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Checked {
    pub ending: Ending,
    pub duration: Duration,
    /// The digest of all that it printed.
    pub output: Digest,
    /// The last of what it printed, as it was printed.
    pub tail: String,
}

impl Checked {
    pub fn passed(&self) -> bool {
        matches!(self.ending, Ending::Exited(status) if status.success())
    }
}

enum Report {
    Output(Vec<u8>),
    Exit(io::Result<ExitStatus>),
}

/// Runs `script` with `sh` in `folder`.
pub fn run(
    script: &str,
    folder: &Path,
    limit: Duration,
    watcher: &mut dyn Watcher,
) -> Result<Checked, ProcessError> {
    supervise(script, folder, limit, watcher).map_err(|source| ProcessError::Start {
        program: "sh".to_owned(),
        source,
    })
}

fn supervise(
    script: &str,
    folder: &Path,
    limit: Duration,
    watcher: &mut dyn Watcher,
) -> io::Result<Checked> {
    let group = Group::take()?;
    watcher.started(script);
    let started = Instant::now();
    let reports = start(script, folder, &group)?;
    let (mut digester, mut tail) = (Digester::default(), Vec::new());
    let mut ended: Option<(Ending, Duration)> = None;
    loop {
        let mut ending = None;
        match reports.recv_timeout(TICK) {
            Ok(Report::Output(bytes)) => {
                watcher.output(&bytes);
                digester.update(&bytes);
                tail.extend(bytes);
                tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
            }
            Ok(Report::Exit(status)) => ending = Some(Ending::Exited(status?)),
            Err(RecvTimeoutError::Timeout) if ended.is_none() => {}
            Err(_) => break,
        }
        let elapsed = started.elapsed();
        match ended {
            Some((_, duration)) if elapsed > duration + GRACE => break,
            Some(_) => {}
            None => {
                let cut = || (elapsed > limit).then_some(Ending::TimedOut(limit));
                ended = ending
                    .or_else(cut)
                    .or_else(|| watcher.cancelled().then_some(Ending::Cancelled))
                    .map(|ending| (ending, elapsed));
                if ended.is_some() {
                    group.end();
                }
            }
        }
    }
    group.end();
    group.give_back();
    let (ending, duration) = ended.unwrap_or((Ending::Cancelled, started.elapsed()));
    Ok(Checked {
        ending,
        duration,
        output: digester.finish(),
        tail: String::from_utf8_lossy(&tail).into_owned(),
    })
}

fn start(script: &str, folder: &Path, group: &Group) -> io::Result<mpsc::Receiver<Report>> {
    let (mut output, writer) = io::pipe()?;
    let mut command = Command::new("sh");
    // `-e`, or a command of several lines would pass whenever its last line did.
    command
        .args([
            if script.contains('\n') { "-ec" } else { "-c" },
            "--",
            script,
        ])
        .current_dir(folder);
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    for name in GIT_LOCAL_VARIABLES {
        command.env_remove(name);
    }
    group.admit(&mut command);
    let mut child = command.spawn()?;
    let (exits, reports) = mpsc::sync_channel(4);
    let chunks = exits.clone();
    std::thread::spawn(move || exits.send(Report::Exit(child.wait())).ok());
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(length @ 1..) = output.read(&mut buffer) {
            if chunks
                .send(Report::Output(buffer[..length].to_vec()))
                .is_err()
            {
                break;
            }
        }
    });
    Ok(reports)
}

/// A process group that ends when we do, however we do: its watchdog waits on a pipe that only we hold.
/// Its leader exits at once and is never waited for, so the group outlasts being killed and can serve the
/// next command. Starting a new one would take as long as a small command does.
struct Group {
    leader: Child,
    watchdog: Child,
}

static IDLE: Mutex<Vec<Group>> = Mutex::new(Vec::new());

impl Group {
    fn take() -> io::Result<Self> {
        if let Some(group) = IDLE.lock().ok().and_then(|mut idle| idle.pop()) {
            return Ok(group);
        }
        let shell = |script: &str, stdin| {
            let mut shell = Command::new("sh");
            shell
                .args(["-c", script])
                .stdin(stdin)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .apart()
                .spawn()
        };
        let leader = shell("", Stdio::null())?;
        let watch = format!(
            "trap '' HUP INT TERM; read -r _; kill -KILL -{}",
            leader.id()
        );
        Ok(Self {
            watchdog: shell(&watch, Stdio::piped())?,
            leader,
        })
    }

    fn give_back(mut self) {
        if let (Ok(None), Ok(mut idle)) = (self.watchdog.try_wait(), IDLE.lock()) {
            idle.push(self);
        }
    }

    fn admit(&self, _command: &mut Command) {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(_command, self.leader.id().cast_signed());
    }

    fn end(&self) {
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.leader),
            rustix::process::Signal::KILL,
        );
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the watchdog's pipe, and so ends the group.
        let _ = (self.watchdog.wait(), self.leader.wait());
    }
}

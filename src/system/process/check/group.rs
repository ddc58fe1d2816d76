//! A process group that is killed when this program ends, even if it ends by SIGKILL.

use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use crate::system::process::{ProcessError, Running};

/// Groups that can be used again. Starting one takes as long as a small command does.
static IDLE: Mutex<Vec<ProcessGroup>> = Mutex::new(Vec::new());

pub struct ProcessGroup {
    /// Exits at once and is not waited for, so that the group still exists after it is killed.
    leader: Child,
    /// Reads a pipe that only we hold, and kills the group when that closes.
    watchdog: Child,
}

impl ProcessGroup {
    /// An idle group, or else a new one.
    pub fn take() -> Result<Self, ProcessError> {
        if let Ok(mut idle) = IDLE.lock()
            && let Some(group) = idle.pop()
        {
            return Ok(group);
        }

        let leader = start_shell("", Stdio::null())?;
        let id = leader.id();
        let watch = format!("trap '' HUP INT TERM; read -r _; kill -KILL -{id}");
        let watchdog = start_shell(&watch, Stdio::piped())?;
        Ok(Self { leader, watchdog })
    }

    /// Empties the group, and keeps it for the next command if its watchdog still runs.
    pub fn give_back(mut self) {
        self.kill();
        if let Ok(None) = self.watchdog.try_wait()
            && let Ok(mut idle) = IDLE.lock()
        {
            idle.push(self);
        }
    }

    /// Makes `command` start in this group.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn admit(&self, command: &mut Command) {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, self.leader.id().cast_signed());
    }

    /// Kills every process in the group.
    pub fn kill(&self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes the watchdog's pipe, so it kills the group.
        let _ = self.watchdog.wait();
        let _ = self.leader.wait();
    }
}

/// Starts a silent `sh` in a group of its own.
fn start_shell(script: &str, stdin: Stdio) -> Result<Child, ProcessError> {
    let mut command = Command::new("sh");
    command.args(["-c", script]).apart();
    command
        .stdin(stdin)
        .stdout(Stdio::null())
        .stderr(Stdio::null());

    let child = command.spawn();
    child.map_err(|source| ProcessError::start(&command, source))
}

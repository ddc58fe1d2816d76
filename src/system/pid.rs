//! Whether another process is still there.

#[cfg(unix)]
pub fn is_running(pid: u32) -> bool {
    use rustix::io::Errno;
    use rustix::process::{Pid, test_kill_process};

    let pid = i32::try_from(pid).ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH))
}

/// There is no cheap way to ask, so it is taken to be.
#[cfg(not(unix))]
pub fn is_running(_: u32) -> bool {
    true
}

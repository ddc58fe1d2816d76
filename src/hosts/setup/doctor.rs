//! Checks that each host in use is set up, and that its guard runs.

use std::time::SystemTime;

use super::install::{self, Presence};
use crate::base::error::Result;
use crate::base::text::counted;
use crate::git::Repo;
use crate::hosts::{self, Host, last_hook_run};
use crate::ops::doctor::{self, Diagnosis, HealthCheck};

/// Runs every check: of the program, the repository and the hosts.
pub fn diagnose(repo: &Repo) -> Vec<HealthCheck> {
    let mut checks = vec![HealthCheck::new("program", Ok(check_program()))];
    checks.extend(doctor::check_repository(repo));

    let mut of_hosts = Vec::new();
    if repo.root().is_ok() {
        for &host in hosts::ALL {
            if let Some(diagnosis) = check_host(repo, host).transpose() {
                of_hosts.push(HealthCheck::new(host.name(), diagnosis));
            }
        }
    }
    if of_hosts.is_empty() {
        let none = Diagnosis::warning("no agent host is set up", "run `git plan setup HOST`");
        of_hosts.push(HealthCheck::new("hosts", Ok(none)));
    }

    checks.extend(of_hosts);
    checks
}

fn check_program() -> Diagnosis {
    match install::program_on_path() {
        Some(path) => Diagnosis::ok(path.to_string_lossy()),
        None => Diagnosis::failed(
            "git-plan is not on PATH, so hooks cannot run it",
            "add its directory to PATH",
        ),
    }
}

/// `None` for a host that is not in use here.
fn check_host(repo: &Repo, host: &dyn Host) -> Result<Option<Diagnosis>> {
    let presence = install::presence(repo, host)?;
    if presence == Presence::Absent && !last_hook_run::path(repo, host).exists() {
        return Ok(None);
    }

    let set_up = format!("run `git plan setup {}`", host.name());
    let try_it = format!("{}, then have it read a file", host.first_use());
    let diagnosis = match (presence, last_hook_run::time(repo, host)) {
        (Presence::Absent, None) => {
            Diagnosis::failed("its hooks are missing from this worktree", set_up)
        }
        // They may be in a file of the user's own choosing.
        (Presence::Absent, Some(last)) => Diagnosis::warning(
            format!(
                "the guard last ran {}, but set-up's hooks are not here",
                ago(last)
            ),
            set_up,
        ),
        (Presence::Partial, _) => {
            Diagnosis::failed("its set-up is incomplete or out of date", set_up)
        }
        (Presence::Complete, None) => {
            Diagnosis::warning("set up, but the guard has not run yet", try_it)
        }
        (Presence::Complete, Some(last)) if install::hooks_modified(repo, host)? > Some(last) => {
            Diagnosis::warning("the guard has not run since its hooks file changed", try_it)
        }
        (Presence::Complete, Some(last)) => {
            Diagnosis::ok(format!("the guard last ran {}", ago(last)))
        }
    };
    Ok(Some(diagnosis))
}

fn ago(time: SystemTime) -> String {
    let minutes = time.elapsed().unwrap_or_default().as_secs() as usize / 60;
    match minutes {
        0 => "just now".into(),
        1..120 => format!("{} ago", counted(minutes, "minute")),
        120..2880 => format!("{} ago", counted(minutes / 60, "hour")),
        _ => format!("{} ago", counted(minutes / 1440, "day")),
    }
}

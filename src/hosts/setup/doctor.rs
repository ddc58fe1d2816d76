//! Checks whatever could keep a plan from being stored, approved or guarded.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::Serialize;

use super::install::Presence;
use crate::base::error::{Error, Result, Trying};
use crate::base::text::counted;
use crate::git::{Repo, StoreError};
use crate::hosts::hook::{Host, pulse};
use crate::model::policy::Trust;
use crate::system::process::sandbox;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    pub name: &'static str,
    pub health: Health,
    pub finding: String,
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warning,
    Failed,
}

/// A check's outcome, before it has its name.
struct Finding(Health, String, Option<String>);

fn ok(finding: impl Into<String>) -> Finding {
    Finding(Health::Ok, finding.into(), None)
}

fn warning(finding: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding(Health::Warning, finding.into(), Some(fix.into()))
}

fn failed(finding: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding(Health::Failed, finding.into(), Some(fix.into()))
}

impl From<Error> for Finding {
    fn from(error: Error) -> Self {
        failed(error.to_string(), error.advice().hint)
    }
}

impl Repo {
    /// Runs every check. One that cannot be run is a failure, and the rest go on.
    pub fn diagnose(&self) -> Vec<Check> {
        let mut findings = vec![
            ("program", Ok(program())),
            ("identity", self.check_identity()),
            ("key", self.check_key()),
            ("policy", self.check_policy()),
            ("sessions", self.check_sessions()),
            ("refs", self.check_refs()),
            ("locks", Ok(self.check_locks())),
            ("sandbox", Ok(check_sandbox())),
        ];
        let hosts = Host::ALL.into_iter().filter(|_| self.root().is_ok());
        let before = findings.len();
        findings.extend(
            hosts.filter_map(|host| Some((host.name(), self.check_host(host).transpose()?))),
        );
        if findings.len() == before {
            findings.push((
                "hosts",
                Ok(warning(
                    "no agent host is set up",
                    "run `git plan setup HOST`",
                )),
            ));
        }
        let check = |(name, finding): (_, Result<Finding>)| {
            let Finding(health, finding, fix) = finding.unwrap_or_else(Finding::from);
            Check {
                name,
                health,
                finding,
                fix,
            }
        };
        findings.into_iter().map(check).collect()
    }

    fn check_identity(&self) -> Result<Finding> {
        let identity = self
            .raw()
            .author_from_env()
            .map_err(|_| StoreError::NoIdentity)?;
        Ok(ok(identity.to_string()))
    }

    fn check_key(&self) -> Result<Finding> {
        let key = match self.approver_key() {
            // Nothing needs one before the first approval, and not everyone approves.
            Err(error) if error.advice().code == "no_approver_key" => {
                return Ok(warning(error.to_string(), error.advice().hint));
            }
            key => key?,
        };
        let public = key.for_policy()?;
        let policy = self.trusted()?.trust().policy().filter(|_| key.is_ssh());
        Ok(
            if policy.is_some_and(|policy| {
                !policy
                    .approvers
                    .iter()
                    .any(|person| person.keys.contains(&public))
            }) {
                warning(
                    "the policy does not list your key",
                    "to approve, have it added on the trusted branch",
                )
            } else if key.private_file().is_some() && !key.has_passphrase() {
                let fix = format!(
                    "`ssh-keygen -p -f {}` adds one",
                    key.handle.trim_end_matches(".pub")
                );
                warning(
                    "your approver key has no passphrase, so an agent could sign with it",
                    fix,
                )
            } else {
                ok(key.handle)
            },
        )
    }

    fn check_policy(&self) -> Result<Finding> {
        let trusted = self.trusted()?;
        let branch = trusted
            .branch
            .as_ref()
            .map_or("the trusted branch", |(name, _)| name);
        Ok(match trusted.trust() {
            Trust::Team(policy) => ok(format!(
                "{} of {} on {branch}",
                policy.quorum,
                counted(policy.approvers.len(), "approver")
            )),
            Trust::Solo(_) | Trust::NoKey(_) => {
                ok(format!("none on {branch}: your key is the one approver"))
            }
            Trust::Broken(why) => failed(
                why,
                "mend .plans/policy.yml on the trusted branch, or `plan.trustedRef`",
            ),
        })
    }

    fn check_sessions(&self) -> Result<Finding> {
        let sessions = self.list(false)?;
        if let Some((name, error)) = sessions
            .iter()
            .find_map(|one| Some((&one.session.name, one.brief.as_ref().err()?)))
        {
            return Ok(failed(format!("{name}: {error}"), error.advice().hint));
        }
        Ok(match (self.current_name()?, self.current()?) {
            (Some(name), None) => warning(
                format!("the current session, {name}, is gone"),
                "run `git plan switch --none`",
            ),
            _ => ok(format!("{} in order", counted(sessions.len(), "session"))),
        })
    }

    fn check_refs(&self) -> Result<Finding> {
        if self.tip("refs/heads/plan")?.is_some() {
            return Ok(failed(
                "a branch named `plan` leaves no room for `plan/*`",
                "`git branch -m plan NAME` renames it",
            ));
        }
        let git_dir = self.raw().commondir();
        let dirs = [
            "objects",
            "refs/heads",
            "refs/heads/plan",
            "refs/plans",
            "reftable",
            "plan",
        ]
        .map(|dir| git_dir.join(dir));
        for dir in dirs.iter().filter(|dir| dir.is_dir()) {
            tempfile::tempfile_in(dir).trying(|| format!("write to {}", dir.display()))?;
        }
        Ok(ok("writable"))
    }

    fn check_locks(&self) -> Finding {
        let places = [
            "refs/heads/plan",
            "refs/plans",
            "reftable",
            "packed-refs.lock",
        ];
        let locks: Vec<PathBuf> = places
            .iter()
            .flat_map(|place| locks_at(&self.raw().commondir().join(place)))
            .collect();
        if locks.is_empty() {
            return ok("none");
        }
        let names: Vec<_> = locks.iter().map(|lock| lock.display()).collect();
        failed(
            format!("locked: {}", crate::base::text::listed(&names)),
            "if no git is running, one that crashed left them: remove them",
        )
    }

    /// `None` for a host that is not in use here.
    fn check_host(&self, host: Host) -> Result<Option<Finding>> {
        let set_up = format!("run `git plan setup {}`", host.name());
        Ok(Some(
            match (self.presence(host)?, pulse::last(self, host)) {
                (Presence::Absent, None) if !pulse::path(self, host).exists() => return Ok(None),
                (Presence::Absent, None) => {
                    failed("its hooks are missing from this worktree", set_up)
                }
                // They may be in a file of the user's own choosing.
                (Presence::Absent, Some(last)) => warning(
                    format!(
                        "the guard last ran {}, but set-up's hooks are not here",
                        ago(last)
                    ),
                    set_up,
                ),
                (Presence::Partial, _) => failed("its set-up is incomplete or out of date", set_up),
                (Presence::Complete, None) => warning(
                    "set up, but the guard has not run yet",
                    format!("{}, then have it read a file", host.first_use()),
                ),
                (Presence::Complete, Some(last)) if self.hooks_changed(host)? > Some(last) => {
                    warning(
                        "the guard has not run since its hooks file changed",
                        format!("{}, then have it read a file", host.first_use()),
                    )
                }
                (Presence::Complete, Some(last)) => ok(format!("the guard last ran {}", ago(last))),
            },
        ))
    }
}

fn program() -> Finding {
    match super::on_path() {
        Some(path) => ok(path.to_string_lossy()),
        None => failed(
            "git-plan is not on PATH, so hooks cannot run it",
            "add its directory to PATH",
        ),
    }
}

fn check_sandbox() -> Finding {
    match sandbox::probe().map_err(Error::from) {
        Ok(()) => ok("`git plan exec` can block writes"),
        Err(error) => warning(error.to_string(), error.advice().hint),
    }
}

fn locks_at(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flatten()
            .flat_map(|entry| locks_at(&entry.path()))
            .collect(),
        Err(_)
            if path.exists()
                && path
                    .extension()
                    .is_some_and(|extension| extension == "lock") =>
        {
            vec![path.into()]
        }
        Err(_) => Vec::new(),
    }
}

fn ago(time: SystemTime) -> String {
    match time.elapsed().unwrap_or_default().as_secs() as usize / 60 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{} ago", counted(minutes, "minute")),
        minutes @ ..2880 => format!("{} ago", counted(minutes / 60, "hour")),
        minutes => format!("{} ago", counted(minutes / 1440, "day")),
    }
}

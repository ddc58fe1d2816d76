//! Git's settings, as git itself would read them.

use std::ffi::OsString;
use std::time::Duration;

use git2::ConfigLevel;

use super::{Repo, StoreError};
use crate::base::error::Result;

pub struct Config {
    /// Lowest priority first.
    entries: Vec<Setting>,
    /// Whether there are settings that only the `git` program sees.
    pub(super) needs_git: bool,
}

struct Setting {
    key: String,
    value: String,
    /// Set by the user or the system, not by this repository or on a command line.
    personal: bool,
}

/// Whether `GIT_CONFIG_COUNT` sets anything that we read. Hosts and CI set other things with it for
/// every command, and asking git would double the time of each.
fn environment_matters() -> bool {
    const READ: [&str; 14] = [
        "core.sharedrepository",
        "core.logallrefupdates",
        "plan.",
        "user.",
        "author.",
        "committer.",
        "commit.",
        "color.",
        "pager.",
        "remote.",
        "init.",
        "maintenance.",
        "include",
        "gpg.",
    ];
    environment_settings().any(|(key, _)| READ.iter().any(|section| key.starts_with(section)))
}

/// The keys, in lower case, and the values that `GIT_CONFIG_COUNT` sets.
pub(super) fn environment_settings() -> impl Iterator<Item = (String, OsString)> {
    let count = std::env::var("GIT_CONFIG_COUNT")
        .ok()
        .and_then(|count| count.parse().ok())
        .unwrap_or(0);
    (0..count).map_while(|index: usize| {
        let key = std::env::var(format!("GIT_CONFIG_KEY_{index}")).ok()?;
        let value = std::env::var_os(format!("GIT_CONFIG_VALUE_{index}")).unwrap_or_default();
        Some((key.to_lowercase(), value))
    })
}

/// `value` as git reads a boolean setting.
pub fn parse_bool(value: &str) -> Option<bool> {
    git2::Config::parse_bool(value).ok()
}

impl Config {
    pub(super) fn load(repo: &Repo) -> Result<Self> {
        let mut entries = Vec::new();
        repo.raw().config()?.entries(None)?.for_each(|entry| {
            let value = if entry.has_value() {
                entry.value_bytes()
            } else {
                b"true"
            };
            entries.push(Setting {
                key: String::from_utf8_lossy(entry.name_bytes()).into_owned(),
                value: String::from_utf8_lossy(value).into_owned(),
                personal: matches!(
                    entry.level(),
                    ConfigLevel::System | ConfigLevel::XDG | ConfigLevel::Global
                ),
            });
        })?;
        let needs_git = std::env::var_os("GIT_CONFIG_PARAMETERS").is_some()
            || environment_matters()
            || entries
                .iter()
                .any(|entry| entry.key.starts_with("includeif.hasconfig:"));
        if needs_git {
            let listed = String::from_utf8_lossy(&repo.git().config()?).into_owned();
            let fields: Vec<_> = listed.split_terminator('\0').collect();
            let entry = |[scope, setting]: &[&str; 2]| {
                let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
                Setting {
                    key: key.to_owned(),
                    value: value.to_owned(),
                    personal: matches!(*scope, "system" | "global"),
                }
            };
            entries = fields.as_chunks().0.iter().map(entry).collect();
        }
        Ok(Self { entries, needs_git })
    }

    fn find(&self, key: &str, wanted: impl Fn(&Setting) -> bool) -> Option<&str> {
        let entry = self
            .entries
            .iter()
            .rev()
            .find(|entry| entry.key.eq_ignore_ascii_case(key) && wanted(entry));
        entry
            .map(|entry| entry.value.as_str())
            .filter(|value| !value.is_empty())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.find(key, |_| true)
    }

    /// A setting that a repository must not be able to choose.
    pub fn personal(&self, key: &str) -> Option<&str> {
        self.find(key, |entry| entry.personal)
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, StoreError> {
        self.parsed(key, "true or false", |value| {
            git2::Config::parse_bool(value).ok()
        })
    }

    pub fn seconds(&self, key: &str) -> Result<Option<Duration>, StoreError> {
        self.parsed(key, "a number of seconds", |value| {
            value.parse::<std::num::NonZeroU32>().ok()
        })
        .map(|seconds| seconds.map(|seconds| Duration::from_secs(seconds.get().into())))
    }

    pub fn seconds_or_zero(&self, key: &str) -> Result<Option<Duration>, StoreError> {
        self.parsed(key, "a number of seconds", |value| {
            let seconds: u32 = value.parse().ok()?;
            Some(Duration::from_secs(seconds.into()))
        })
    }

    /// The remotes, in the order that they were added.
    pub fn remotes(&self) -> impl Iterator<Item = &str> {
        self.entries
            .iter()
            .filter_map(|entry| entry.key.strip_prefix("remote.")?.strip_suffix(".url"))
    }

    pub(super) fn is_partial_clone(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.key.ends_with(".promisor") || entry.key == "extensions.partialclone")
    }

    fn parsed<T>(
        &self,
        key: &str,
        expected: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, StoreError> {
        let bad = |value: &str| StoreError::BadSetting {
            key: key.to_owned(),
            value: value.to_owned(),
            expected,
        };
        self.get(key)
            .map(|value| parse(value).ok_or_else(|| bad(value)))
            .transpose()
    }
}

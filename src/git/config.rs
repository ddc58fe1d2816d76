//! Git's settings, as git itself would read them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZeroU32;
use std::time::Duration;

use git2::{ConfigLevel, Repository};

use super::StoreError;
use super::program::Git;
use crate::base::error::Result;

pub struct Config {
    /// Lowest priority first.
    entries: Vec<Setting>,
    /// Each `branch.<name>.planSession`, by the branch. It is kept up as we write them.
    pub(super) bindings: RefCell<BTreeMap<String, String>>,
    /// Whether there are settings that only the `git` program sees.
    pub(super) needs_git: bool,
}

struct Setting {
    key: String,
    value: String,
    /// Set by the user or the system, not by this repository or on a command line.
    personal: bool,
}

impl Setting {
    /// The branch and the session, if this binds one to the other.
    fn binding(&self) -> Option<(String, String)> {
        let branch = self
            .key
            .strip_prefix("branch.")?
            .strip_suffix(".plansession")?;
        Some((branch.to_owned(), self.value.clone()))
    }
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

    let is_read = |key: &str| READ.iter().any(|section| key.starts_with(section));
    environment_settings().any(|(key, _)| is_read(&key))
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
    pub(super) fn load(repository: &Repository, git: &Git) -> Result<Self> {
        let mut entries = settings_in_files(repository)?;

        // Only the files count, so that `git -c` unbinds nothing.
        let bindings = entries.iter().filter_map(Setting::binding).collect();

        let needs_git = std::env::var_os("GIT_CONFIG_PARAMETERS").is_some()
            || environment_matters()
            || entries
                .iter()
                .any(|entry| entry.key.starts_with("includeif.hasconfig:"));
        if needs_git {
            entries = settings_from_git(git)?;
        }
        Ok(Self {
            entries,
            bindings: RefCell::new(bindings),
            needs_git,
        })
    }

    /// The last value of `key` among the `wanted` settings. An empty one counts as none.
    fn find(&self, key: &str, wanted: impl Fn(&Setting) -> bool) -> Option<&str> {
        let last = self
            .entries
            .iter()
            .rfind(|entry| entry.key.eq_ignore_ascii_case(key) && wanted(entry))?;
        if last.value.is_empty() {
            return None;
        }
        Some(&last.value)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.find(key, |_| true)
    }

    /// A setting that a repository must not be able to choose.
    pub fn personal(&self, key: &str) -> Option<&str> {
        self.find(key, |entry| entry.personal)
    }

    /// As [`Self::personal`], for a setting that may be given many times.
    pub fn all_personal(&self, key: &str) -> impl Iterator<Item = String> {
        let entries = self.entries.iter();
        entries
            .filter(move |entry| entry.personal && entry.key.eq_ignore_ascii_case(key))
            .map(|entry| entry.value.clone())
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, StoreError> {
        self.parsed(key, "true or false", parse_bool)
    }

    pub fn seconds(&self, key: &str) -> Result<Option<Duration>, StoreError> {
        self.parsed(key, "a number of seconds", |value| {
            let seconds: NonZeroU32 = value.parse().ok()?;
            Some(Duration::from_secs(seconds.get().into()))
        })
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

    /// Whether refs are stored as files, and not in a reftable.
    pub(super) fn has_ref_files(&self) -> bool {
        let storage = self.get("extensions.refStorage");
        storage.is_none_or(|storage| storage == "files")
    }

    pub(super) fn is_partial_clone(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.key.ends_with(".promisor") || entry.key == "extensions.partialclone")
    }

    /// The setting as `parse` reads it. `expected` says in an error what it should have been.
    pub(super) fn parsed<T>(
        &self,
        key: &str,
        expected: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, StoreError> {
        let Some(value) = self.get(key) else {
            return Ok(None);
        };
        match parse(value) {
            Some(parsed) => Ok(Some(parsed)),
            None => Err(StoreError::BadSetting {
                key: key.to_owned(),
                value: value.to_owned(),
                expected,
            }),
        }
    }
}

fn settings_in_files(repository: &Repository) -> Result<Vec<Setting>> {
    let mut settings = Vec::new();
    repository.config()?.entries(None)?.for_each(|entry| {
        let value = if entry.has_value() {
            entry.value_bytes()
        } else {
            b"true"
        };
        settings.push(Setting {
            key: String::from_utf8_lossy(entry.name_bytes()).into_owned(),
            value: String::from_utf8_lossy(value).into_owned(),
            personal: matches!(
                entry.level(),
                ConfigLevel::System | ConfigLevel::XDG | ConfigLevel::Global
            ),
        });
    })?;
    Ok(settings)
}

fn settings_from_git(git: &Git) -> Result<Vec<Setting>> {
    let listed = git.config()?;
    let listed = String::from_utf8_lossy(&listed);
    let fields: Vec<_> = listed.split_terminator('\0').collect();

    let mut settings = Vec::new();
    for &[scope, setting] in fields.as_chunks().0 {
        let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
        settings.push(Setting {
            key: key.to_owned(),
            value: value.to_owned(),
            personal: matches!(scope, "system" | "global"),
        });
    }
    Ok(settings)
}

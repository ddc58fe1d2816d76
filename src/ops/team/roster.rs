//! Who may approve: listing, adding and removing people in the working copy of the policy.

use std::fs::File;
use std::io::{ErrorKind, Read};

use serde::Serialize;

use super::edit;
use crate::base::error::{Result, Trying};
use crate::base::text::{self, Problem, yaml};
use crate::git;
use crate::model::policy::{Approver, Key, Policy, Trust};
use crate::ops::{Person, Workspace, team};

#[derive(Serialize)]
pub struct Roster {
    pub approvers: Vec<Member>,
    /// Of the policy in force, if there is one.
    pub quorum: usize,
    /// Whether the working copy differs from a policy in force, so that merging it takes a plan.
    pub needs_plan: bool,
}

#[derive(Serialize)]
pub struct Member {
    pub name: String,
    /// Fingerprints.
    pub keys: Vec<String>,
    pub login: Option<String>,
    pub standing: Membership,
}

/// How the working copy and the trusted branch have a person.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Membership {
    Trusted,
    Added,
    Changed,
    Removed,
}

pub fn list_approvers(workspace: &Workspace) -> Result<Roster> {
    let (trusted, working) = (
        git::trusted(&workspace.repo)?.trust().policy(),
        working_policy(workspace)?,
    );
    let proposed = working
        .as_ref()
        .map(|(_, policy)| policy)
        .or(trusted)
        .ok_or_else(no_policy)?;
    let before = trusted.map_or(&[][..], |policy| &policy.approvers);
    let has =
        |people: &[Approver], one: &Approver| people.iter().any(|other| other.name == one.name);
    let present = proposed.approvers.iter().map(|one| match one {
        _ if before.contains(one) => (one, Membership::Trusted),
        _ if has(before, one) => (one, Membership::Changed),
        _ => (one, Membership::Added),
    });
    let gone = before
        .iter()
        .filter(|one| !has(&proposed.approvers, one))
        .map(|one| (one, Membership::Removed));
    let member = |(one, standing): (&Approver, _)| Member {
        name: one.name.clone(),
        keys: one.keys.iter().map(Key::label).collect(),
        login: one.login.clone(),
        standing,
    };
    Ok(Roster {
        approvers: present.chain(gone).map(member).collect(),
        quorum: trusted.unwrap_or(proposed).quorum,
        needs_plan: trusted.is_some_and(|trusted| trusted != proposed),
    })
}

/// Adds a person, or a key or login to one who is listed.
pub fn add_approver(
    workspace: &Workspace,
    _: Person,
    name: &str,
    key: Option<Key>,
    login: Option<&str>,
) -> Result<()> {
    let name = one_line("the name", name)?;
    let login = login
        .map(|login| one_line("the login", login.trim_start_matches('@')))
        .transpose()?;
    edit_policy(workspace, |policy| {
        if key.as_ref().is_some_and(|key| policy.revoked.contains(key)) {
            return Err(Problem::new("that key was revoked", "add a new key"));
        }
        let has_key = |one: &&Approver| one.keys.iter().any(|own| key.as_ref() == Some(own));
        let by_login = login
            .as_deref()
            .and_then(|login| policy.approver_with_login(login));
        let mut owners = policy.approvers.iter().filter(has_key).chain(by_login);
        if let Some(owner) = owners.find(|owner| !is_named(owner, &name)) {
            let message = format!("{} already has that key or login", owner.name);
            return Err(Problem::new(
                message,
                "each person needs their own, or a quorum would count one twice",
            ));
        }
        // A newer export of an OpenPGP key may bring a new subkey or expiry date.
        let is_listed = |key: &Key| {
            let mut listed = policy.approvers.iter().flat_map(|one| &one.keys);
            listed.any(|own| {
                own == key && (matches!(key, Key::Ssh(_)) || own.to_string() == key.to_string())
            })
        };
        let key = key.clone().filter(|key| !is_listed(key));
        match policy.approvers.iter_mut().find(|one| is_named(one, &name)) {
            Some(one) => {
                one.keys.extend(key);
                one.login = login.or(one.login.take());
            }
            None => policy.approvers.push(Approver {
                name,
                keys: key.into_iter().collect(),
                login,
            }),
        }
        Ok(())
    })
}

/// Removes a person, or only one of their keys. `revoke` also takes away what those keys approved,
/// and without a `key` it covers every key that the person has ever had.
pub fn remove_approver(
    workspace: &Workspace,
    _: Person,
    name: &str,
    key: Option<Key>,
    revoke: bool,
) -> Result<()> {
    let past = if revoke {
        git::past_policies(&workspace.repo)?
    } else {
        Vec::new()
    };
    edit_policy(workspace, |policy| {
        let policies = past.iter().filter_map(Trust::policy).chain([&*policy]);
        let revoked: Vec<Key> = policies
            .flat_map(|policy| &policy.approvers)
            .filter(|one| revoke && is_named(one, name))
            .flat_map(|one| &one.keys)
            .filter(|own| key.as_ref().is_none_or(|key| *own == key))
            .cloned()
            .collect();
        for key in &revoked {
            if !policy.revoked.contains(key) {
                policy.revoked.push(key.clone());
            }
        }

        let before = policy.approvers.clone();
        match &key {
            None => policy.approvers.retain(|one| !is_named(one, name)),
            Some(key) => {
                let entries = policy
                    .approvers
                    .iter_mut()
                    .filter(|one| is_named(one, name));
                entries.for_each(|one| one.keys.retain(|own| own != key));
            }
        }
        if policy.approvers == before && revoked.is_empty() {
            let message = format!(
                "the policy lists no {name:?}{}",
                if key.is_some() { " with that key" } else { "" }
            );
            return Err(Problem::new(
                message,
                "`git plan approver list` shows who it lists",
            ));
        }
        policy.usable()
    })
}

fn edit_policy(
    workspace: &Workspace,
    change: impl FnOnce(&mut Policy) -> Result<(), Problem>,
) -> Result<()> {
    let (source, old) = working_policy(workspace)?.ok_or_else(no_policy)?;
    let mut new = old.clone();
    change(&mut new)?;
    team::write_working_file(
        workspace,
        Policy::PATH,
        &edit::with_approvers(&source, &old, &new)?,
    )
}

fn working_policy(workspace: &Workspace) -> Result<Option<(String, Policy)>> {
    let mut bytes = Vec::new();
    let file = File::open(workspace.repo.root()?.join(Policy::PATH));
    match file.and_then(|file| {
        file.take(yaml::MAX_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
    }) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.trying(|| format!("read {}", Policy::PATH))?,
    };
    let policy = Policy::parse(&bytes)?;
    Ok(Some((text::decode(&bytes)?.into_owned(), policy)))
}

fn no_policy() -> Problem {
    Problem::new(
        format!("there is no {} here", Policy::PATH),
        "`git plan init --team` writes one",
    )
}

fn one_line(what: &str, given: &str) -> Result<String, Problem> {
    crate::model::session::message::required(what, given).map(|text| text::one_line(&text))
}

fn is_named(approver: &Approver, name: &str) -> bool {
    approver.name.to_lowercase() == name.to_lowercase()
}

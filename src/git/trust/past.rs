//! Judging an approval: by today's policy, and by the earlier ones that the trusted branch has had.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Trusted;
use crate::base::error::Result;
use crate::base::text::{self, Digest, yaml};
use crate::git::repo::once;
use crate::git::{Repo, cache, id, oid};
use crate::model::plan::StepId;
use crate::model::policy::{Key, Policy, Trust};
use crate::model::session::{Commit, Judgement, ObjectId, State, Verdict, Vote};
use crate::system::signing::{self, Signature};

/// What is known of earlier approvers. The history is read only when an approval needs it.
#[derive(Default)]
pub(super) struct Past {
    /// The user's own earlier keys, as the setting lists them.
    former_keys: String,
    versions: OnceCell<Vec<Version>>,
    policies: OnceCell<Vec<Trust>>,
}

/// One state of `.plans` on the trusted branch's first-parent line.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Version {
    /// The root tree of a commit that has it.
    tree: ObjectId,
    folder: Option<ObjectId>,
    policy: Option<ObjectId>,
}

/// The part of a receipt that says what was shipped.
#[derive(Deserialize)]
struct Shipped {
    session_id: String,
    deliveries: Vec<ShippedSteps>,
}

#[derive(Deserialize)]
struct ShippedSteps {
    digest: Digest,
    steps: BTreeSet<StepId>,
}

struct SignedApproval<'a> {
    signature: Option<Signature>,
    author: &'a str,
    login: Option<&'a str>,
}

impl SignedApproval<'_> {
    fn verdict(&self, trust: &Trust) -> Result<Verdict> {
        signing::judge(trust, self.signature.as_ref(), self.author, self.login)
    }

    /// How it counts under whichever of `trusts` takes it and needs the fewest people.
    fn vote(&self, trusts: &[Trust]) -> Result<Option<Vote>> {
        let mut best: Option<Vote> = None;
        for trust in trusts {
            let needed = trust.quorum().needed;
            if best.as_ref().is_none_or(|best| needed < best.needed)
                && let Verdict::Trusted(by) = self.verdict(trust)?
            {
                best = Some(Vote { by, needed });
            }
        }
        Ok(best)
    }

    fn is_by_any(&self, keys: &[Key]) -> Result<bool> {
        for key in keys {
            let alone = Trust::Solo(key.clone());
            let verdict = signing::judge(&alone, self.signature.as_ref(), self.author, None)?;
            if matches!(verdict, Verdict::Trusted(_)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Judges `commit`, which approves the latest revision in `state`.
pub(in crate::git) fn judge_approval(
    repo: &Repo,
    trusted: &Trusted,
    state: &State,
    commit: &Commit,
    login: Option<&str>,
) -> Result<Judgement> {
    let approval = SignedApproval {
        signature: repo.signature(commit.id)?,
        author: &commit.author,
        login,
    };
    let trust = trusted.trust();
    if let Some(policy) = trust.policy()
        && approval.is_by_any(&policy.revoked)?
    {
        let verdict = Verdict::Untrusted("its key was revoked".to_owned());
        return Ok(Judgement::from(verdict));
    }

    let mut judgement = Judgement::from(approval.verdict(trust)?);
    let is_enough = matches!(judgement.today, Verdict::Trusted(_)) && trust.quorum().needed == 1;
    // A policy that cannot be read may revoke any key.
    let is_broken = matches!(trust, Trust::Broken(_));
    let Some(past) = trusted.past.as_ref().filter(|_| !is_enough && !is_broken) else {
        return Ok(judgement);
    };

    let tip = trusted.branch.as_ref().map(|(_, tip)| *tip);
    let versions = once(&past.versions, || versions(repo, tip))?;
    if let Some(base) = base_of_delivery(repo, versions, state)? {
        let trusts = match base.policy {
            Some(_) => Vec::from_iter(policy_of(repo, base)?),
            None => past.own_keys(),
        };
        judgement.at_merge = approval.vote(&trusts)?;

        // Before there was a policy, one approval was enough.
        if let (None, Verdict::Trusted(by)) = (base.policy, &judgement.today) {
            let by = by.clone();
            judgement.at_merge = Some(Vote { by, needed: 1 });
        }
    }

    let policies = once(&past.policies, || policies(repo, versions))?;
    judgement.earlier = approval.vote(policies)?;
    if judgement.earlier.is_none() && trust.policy().is_none() {
        judgement.earlier = approval.vote(&past.own_keys())?;
    }
    Ok(judgement)
}

impl Past {
    pub(super) fn new(former_keys: &str) -> Self {
        Self {
            former_keys: former_keys.to_owned(),
            ..Self::default()
        }
    }

    fn own_keys(&self) -> Vec<Trust> {
        let keys = super::former_keys::parse(&self.former_keys);
        keys.into_iter().map(Trust::Solo).collect()
    }
}

/// Every state of `.plans` up to `tip`, oldest first, as far back as this clone has them.
pub(super) fn versions(repo: &Repo, tip: Option<ObjectId>) -> Result<Vec<Version>> {
    let Some(tip) = tip else {
        return Ok(Vec::new());
    };
    let cache = cache::open_cache(repo, "versions of .plans", Digest::of(""));
    let mut known: Option<(ObjectId, Vec<Version>)> = cache.read(0);

    let mut versions = Vec::new();
    let mut is_whole = !repo.raw().is_shallow();
    let mut next = Some(tip);
    while let Some(at) = next {
        if let Some((_, older)) = known.take_if(|(known_tip, _)| *known_tip == at) {
            versions.extend(older.into_iter().rev());
            break;
        }
        let (version, parent) = match version_at(repo, oid(at)?) {
            Err(error) if error.code() == git2::ErrorCode::NotFound => {
                is_whole = false;
                break;
            }
            found => found?,
        };
        if versions
            .last()
            .is_none_or(|newer: &Version| newer.folder != version.folder)
        {
            versions.push(version);
        }
        next = parent;
    }
    versions.dedup_by_key(|version| version.folder);
    versions.reverse();

    if is_whole {
        cache.write(&[cache.section(&(tip, &versions))]);
    }
    Ok(versions)
}

/// The version in `commit`, and its first parent. A partial clone fetches nothing for this.
fn version_at(repo: &Repo, commit: git2::Oid) -> Result<(Version, Option<ObjectId>), git2::Error> {
    let commit = repo.raw().find_commit(commit)?;
    let tree = commit.tree()?;
    let entry = |path: &str| match tree.get_path(path.as_ref()) {
        Err(error) if error.code() == git2::ErrorCode::NotFound => Ok(None),
        entry => entry.map(|entry| Some(id(entry.id()))),
    };
    let version = Version {
        tree: id(tree.id()),
        folder: entry(super::PLANS_FOLDER)?,
        policy: entry(Policy::PATH)?,
    };
    Ok((version, commit.parent_ids().next().map(id)))
}

/// Each policy in `versions` once, newest first.
pub(super) fn policies(repo: &Repo, versions: &[Version]) -> Result<Vec<Trust>> {
    let mut seen = std::collections::HashSet::new();
    let mut policies = Vec::new();
    for version in versions.iter().rev() {
        if seen.insert(version.policy) {
            policies.extend(policy_of(repo, version)?);
        }
    }
    Ok(policies)
}

/// `None` if there was no policy, or one under which nobody counted.
fn policy_of(repo: &Repo, version: &Version) -> Result<Option<Trust>> {
    let Some(Ok(bytes)) = repo.file(version.tree, Policy::PATH, yaml::MAX_BYTES)? else {
        return Ok(None);
    };
    Ok(Policy::parse(&bytes).ok().map(Trust::Team))
}

/// If the trusted branch has all of the latest revision: the version that the last of it was merged
/// into, whose policy `verify` held it to.
fn base_of_delivery<'a>(
    repo: &Repo,
    versions: &'a [Version],
    state: &State,
) -> Result<Option<&'a Version>> {
    let Some(newest) = versions.last() else {
        return Ok(None);
    };
    if !is_delivered(repo, newest, state)? || is_delivered(repo, &versions[0], state)? {
        return Ok(None);
    }

    let mut before = 0;
    let mut after = versions.len() - 1;
    while after - before > 1 {
        let middle = before.midpoint(after);
        if is_delivered(repo, &versions[middle], state)? {
            after = middle;
        } else {
            before = middle;
        }
    }
    Ok(Some(&versions[before]))
}

/// Whether the receipt in `version` delivers the latest revision and leaves none of its steps open.
fn is_delivered(repo: &Repo, version: &Version, state: &State) -> Result<bool> {
    let Some(Ok(plan)) = state.head().map(|head| &head.plan) else {
        return Ok(false);
    };
    let path = format!("{}/{}.receipt", super::PLANS_FOLDER, plan.id());
    let Some(Ok(bytes)) = repo.file(version.tree, &path, yaml::MAX_BYTES)? else {
        return Ok(false);
    };
    let read = || yaml::read::<Shipped>(&text::clean(&text::decode(&bytes)?)?, 1);
    let Ok(shipped) = read() else {
        return Ok(false);
    };

    let deliveries = &shipped.deliveries;
    let has_revision = deliveries.iter().any(|one| one.digest == plan.digest());
    let has_step = |step| deliveries.iter().any(|one| one.steps.contains(step));
    let has_steps = plan
        .steps()
        .iter()
        .all(|step| step.imported || has_step(&step.id));
    Ok(shipped.session_id == state.history.session && has_revision && has_steps)
}

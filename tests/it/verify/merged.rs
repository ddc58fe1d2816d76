//! What a merge does to a plan, and what may be merged without one.

use serde_json::json;

use super::team::{THREE, delivered, found, outcomes, plan, team};
use crate::shell::Shell;

const REQUIRED: &str = "require_plan: true\n";

/// Each puts the branch `change` on `main`, as a forge would.
pub const MERGE: &str = "git checkout -q main; git merge -q --no-ff -m Merge change";
pub const SQUASH: &str =
    "git checkout -q main; git merge -q --squash change; git commit -qm Squash";
pub const REBASE: &str = "git checkout -q main
    GIT_COMMITTER_DATE=2027-01-01T13:00:00Z git cherry-pick main..change";
pub const FAST_FORWARD: &str = "git checkout -q main; git merge -q --ff-only change";

impl Shell {
    /// Gives the repository a remote with `main` and every session.
    pub(super) fn publish(&self) {
        self.sh(
            "git init -q --bare ../remote.git; git remote add origin \"$TMPDIR/remote.git\"
                 git push -q origin main; git plan sync --all",
        );
    }

    /// A fresh clone of the remote, and someone who has no key.
    pub(super) fn clone_as(&self, name: &str) -> Shell {
        self.sh(&format!("git clone -q ../remote.git ../{name}"));
        self.stranger(name).cd(format!("../{name}"))
    }

    /// Merges `change` on the remote and deletes it there, with no word to this clone.
    pub(super) fn merge_on_forge(&self, method: &str) -> Shell {
        self.git(&["push", "-q", "origin", "change"]);
        let forge = self.clone_as("forge");
        forge.sh(&format!(
            "git branch -q change origin/change; {method}; git push -q origin main :change"
        ));
        forge
    }
}

#[test]
fn the_next_sync_closes_a_merged_plan_under_every_merge_method() {
    for method in [MERGE, SQUASH, REBASE] {
        let asha = delivered();
        asha.publish();
        let forge = asha.merge_on_forge(method);

        asha.plan(&["sync"]).ok().says("closed as delivered: work");

        assert_eq!(asha.status()["last"]["outcome"], "delivered");
        assert_eq!(forge.json(&["sync"])["delivered"], json!(null));
        assert_eq!(forge.json(&["list"])["sessions"][0]["outcome"], "delivered");
    }
}

#[test]
fn many_merged_plans_are_closed_with_one_push() {
    let asha = delivered();
    asha.sh("for name in one two refused; do git branch plan/$name plan/work; done");
    asha.publish();
    asha.sh("git branch plan/unshared plan/work");
    asha.merge_on_forge(SQUASH);
    asha.write(
        "../remote.git/hooks/update",
        "#!/bin/sh\ntest $1 != refs/heads/plan/refused\n",
    );
    asha.write(
        "../remote.git/hooks/pre-receive",
        "#!/bin/sh\necho push >> ../pushes\n",
    );
    asha.sh("chmod +x ../remote.git/hooks/update ../remote.git/hooks/pre-receive");
    let before = asha.git(&["rev-parse", "plan/refused"]);

    let synced = asha.json(&["sync"]);

    assert_eq!(
        synced["delivered"],
        json!(["one", "two", "unshared", "work"])
    );
    assert_eq!(asha.read("../pushes"), "push\n");
    assert_eq!(asha.git(&["rev-parse", "plan/refused"]), before);
    assert_eq!(
        asha.git(&["rev-parse", "plan/two"]),
        asha.sh("git -C ../remote.git rev-parse plan/two")
    );
}

#[test]
fn enter_notices_the_merge_and_is_not_refused() {
    let asha = delivered();
    asha.publish();
    asha.refused(&["enter", "More"], 1, "continuation_waits");
    asha.merge_on_forge(SQUASH);

    asha.plan(&["enter", "More"]).ok();

    let subject = asha.git(&["log", "-1", "--format=%s", "origin/plan/work"]);
    assert_eq!(subject, "Close \"Three files\" as delivered");
}

#[test]
fn enter_closes_a_plan_that_is_not_current_once_its_merge_is_fetched() {
    let asha = delivered();
    asha.publish();
    asha.sh("git switch -qc other main; git plan enter Before; git plan cancel");
    asha.merge_on_forge(SQUASH);

    asha.sh("git fetch -q; git plan enter After");

    let work = asha.json(&["status", "--session", "work"]);
    assert_eq!(work["last"]["outcome"], "delivered");
}

#[test]
fn two_clones_that_notice_one_merge_set_nothing_aside() {
    let asha = delivered();
    asha.publish();
    let forge = asha.merge_on_forge(MERGE);
    asha.sh("git config plan.autoSync false; git fetch -q; git plan enter More");
    forge.plan(&["sync"]).ok();

    let synced = asha.json(&["sync"]);

    assert_eq!(synced["sessions"][0]["kept"], json!([]));
    assert_eq!(asha.phase(), "drafting");
}

#[test]
fn a_plan_stays_open_while_a_step_or_an_amendment_is_left() {
    let asha = team("");
    asha.begin(THREE);
    asha.deliver("touch a b", "--steps 1,2");
    asha.sh(MERGE);
    asha.refused(
        &["--session", "work", "enter", "More"],
        1,
        "continuation_waits",
    );

    asha.sh("git checkout -q change");
    asha.deliver("touch c", "");
    asha.plan(&["amend", "3", "--add-file", "d"]).ok();
    asha.sh(MERGE);
    asha.publish();
    assert_eq!(
        asha.json(&["--session", "work", "status"])["phase"],
        "executing"
    );
}

#[test]
fn a_cancellation_after_the_merge_does_not_fail_the_merged_commit() {
    let asha = delivered();
    asha.sh(&format!("{MERGE}; git plan --session work cancel"));

    let merged = ["verify", "--base", "main^", "--head", "main"];
    asha.stranger("ci").plan(&merged).ok();
}

#[test]
fn why_in_a_fresh_clone_finds_the_plan_or_says_what_to_run() {
    let asha = delivered();
    asha.publish();
    asha.merge_on_forge(SQUASH);
    let early = asha.clone_as("early");
    early.plan(&["why", "a"]).ok().says("approved by asha");

    asha.sh("git plan sync; git plan archive work; git plan sync");
    let late = asha.clone_as("late");
    for question in ["a", "HEAD"] {
        let said = late.plan(&["why", question]).ok();
        said.says("Three files").says("Next: git plan sync");
    }
    late.plan(&["why", "README.md"]).says("No plan names");

    late.plan(&["sync"]).ok();
    late.plan(&["why", "a"]).ok().says("approved by asha");
}

#[test]
fn a_receipt_from_before_the_approval_passes_once_that_arrives() {
    let asha = team(REQUIRED);
    asha.propose("work", THREE);
    asha.sh("git checkout -qb change");
    asha.commit_pending_receipt();
    asha.commit_after("touch a b c");

    let report = asha.fails("not_approved");
    assert_eq!(outcomes(&report), "");

    asha.approve().ok();
    assert_eq!(
        outcomes(&asha.passes()),
        "1 verified, 2 verified, 3 verified"
    );
}

impl Shell {
    /// Commits [`THREE`] and a receipt for all of it, which `attach` refuses to write before the approval.
    pub(super) fn commit_pending_receipt(&self) {
        let id = self.sh("git log --format='%(trailers:key=Plan-Session,valueonly)' plan/work");
        let digest = self.digest();
        self.write(
            ".plans/three.receipt",
            format!(
                "session: work\nsession_id: \"{id}\"\ndeliveries:\n\
                 - {{id: one, digest: \"{digest}\", steps: [1, 2, 3]}}\n"
            ),
        );
        self.commit_after("git show plan/work:.plans/three.md > .plans/three.md");
    }
}

#[test]
fn under_require_plan_a_plan_that_lists_no_files_covers_none() {
    let asha = team(REQUIRED);
    asha.begin("Hotfix.");
    asha.deliver("touch a", "");

    asha.fails("no_files_listed");
}

/// [`THREE`] is merged as two commits under `require_plan`, and the branch `revert` is checked out.
fn merged(method: &str) -> Shell {
    let asha = team(REQUIRED);
    asha.begin(THREE);
    asha.commit_after("touch a b");
    asha.deliver("touch c", "");
    asha.sh(&format!("git tag before main; {method}; git tag after"));
    asha.commit_after("touch later");
    asha.sh(
        "git checkout -qb revert; git diff after before | git apply --index; git commit -qm Undo",
    );
    asha
}

#[test]
fn the_exact_revert_of_a_merged_change_needs_no_plan() {
    for method in [MERGE, SQUASH, REBASE] {
        let report = merged(method).passes();
        assert_eq!(found(&report, "exact_revert", "severity"), ["warning"]);
    }
}

#[test]
fn a_revert_that_does_more_or_less_needs_a_plan() {
    let asha = merged(SQUASH);
    let exact = asha.git(&["rev-parse", "HEAD"]);

    for difference in [
        "touch extra",
        "git checkout main c",
        "echo other > c",
        "rm later",
    ] {
        asha.git(&["reset", "-q", "--hard", &exact]);
        asha.commit_after(difference);
        asha.ci(&[]).exits(1).says("the policy requires a plan");
    }
}

#[test]
fn reverting_a_change_of_the_policy_needs_a_plan() {
    let asha = team(REQUIRED);
    asha.commit_policy(&[("bo", &asha.person("bo"))], REQUIRED);
    asha.sh("git checkout -qb revert; git revert --no-edit HEAD");

    asha.fails("protected_file");
}

#[test]
fn a_merge_queue_is_judged_change_by_change() {
    let asha = delivered();
    asha.sh("git checkout -q main; git checkout -qb second");
    asha.propose("other", &plan(&["- files: `d`\n- verify: `test -f d`"]));
    asha.approve().ok();
    asha.deliver("touch d", "");
    asha.sh("git checkout -q --detach main; git merge -q --no-ff -m One change; git merge -q --no-ff -m Two second");
    let all = "1 verified, 2 verified, 3 verified, 1 verified";
    assert_eq!(asha.passes()["totals"]["verified"], 4);

    // Without `require_plan`, a change that has no plan is no drift of those that are queued with it.
    asha.commit_after("touch typo");
    asha.fails("drift");
    assert_eq!(outcomes(&asha.ci(&["--queue", "--json"]).ok().json()), all);

    asha.plan(&["--session", "other", "cancel"]).ok();
    asha.ci(&["--queue"]).exits(1).says("cancelled");
}

#[test]
fn status_too_sees_drift_where_a_plan_has_to_list_its_files() {
    let asha = team(REQUIRED);
    asha.begin("Hotfix.");
    asha.write("a", "");

    assert_eq!(asha.status()["drift"], json!(["a"]));
}

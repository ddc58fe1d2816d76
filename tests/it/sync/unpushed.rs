//! Sharing a plan publishes no code.

use serde_json::Value;

use super::Team;
use super::conflicts::attended_sync;
use crate::shell::{PLAN, Shell};

const SECRET: &str = "echo token > secret; git add secret; git commit -qm Secret";

#[track_caller]
fn has_no_secret(remote: &Shell) {
    assert_eq!(remote.sh("git log --all --format=%s -- secret"), "");
}

/// A plan that was proposed on a commit which has been dropped since, and a remote that is empty.
fn dropped() -> (Shell, Shell) {
    let asha = Shell::pending(PLAN);
    asha.sh(SECRET);
    asha.sh("git init -q --bare ../remote.git; git remote add origin ../remote.git");
    asha.propose("late", PLAN);
    asha.sh("git reset -q --hard HEAD~");

    let remote = asha.cd("../remote.git");
    (asha, remote)
}

#[test]
fn with_a_local_trusted_branch_a_session_starts_on_what_was_pushed() {
    let Team { asha, remote, .. } = &Team::new("");
    asha.sh(&format!("git config plan.trustedRef main; {SECRET}"));
    asha.propose("work", PLAN);
    asha.approve().ok();

    asha.sync();
    assert_eq!(remote.sessions(), asha.sessions());
    has_no_secret(remote);
}

#[test]
fn an_empty_remote_gets_no_code_and_then_the_session_moves_to_what_was_pushed() {
    let (asha, remote) = dropped();
    let digest = asha.digest();
    asha.sync_fails(1, "unpublished_base");
    assert_eq!(remote.sh("git for-each-ref"), "");

    asha.sh("git push -q origin main");
    asha.plan(&["sync"]).ok().says("moved to the pushed commit");
    assert_eq!(asha.digest(), digest);
    assert_eq!(remote.tip_of("late"), asha.tip_of("late"));
    has_no_secret(&remote);
}

#[test]
fn an_approved_session_moves_only_with_a_new_signature() {
    let (asha, remote) = dropped();
    asha.approve().ok();
    asha.sh("git push -q origin main");
    asha.sync_fails(1, "unpublished_base");

    attended_sync(&asha, "y\n").says("again? [y/N]");
    assert_eq!(asha.phase(), "executing");
    assert_eq!(remote.tip_of("late"), asha.tip_of("late"));
    has_no_secret(&remote);
}

#[test]
fn a_scrubbed_commit_is_not_put_back() {
    let Team { asha, remote, .. } = &Team::new("");
    asha.sh(&format!("{SECRET}; git push -q origin main main:feature"));
    asha.propose("work", PLAN);
    asha.sync();
    remote.sh("git update-ref refs/heads/main main~; git branch -qD feature plan/work");

    asha.follow_hint("remote_lost", "git plan sync");
    assert_eq!(remote.sessions(), asha.sessions());
    has_no_secret(remote);
}

#[test]
fn unpushed_code_that_was_merged_into_a_session_stays_here() {
    let Team { asha, remote, .. } = &Team::pending("");
    asha.sh(&format!(
        "{SECRET}; git checkout -q plan/work; git merge -q --no-edit main"
    ));

    asha.sync_fails(1, "unpublished_base");
    has_no_secret(remote);
}

#[test]
fn code_that_was_committed_on_a_sessions_branch_stays_here_until_it_is_pushed() {
    let Team { asha, remote, .. } = &Team::pending("");
    asha.sh(&format!("git checkout -q plan/work; {SECRET}"));
    asha.note("later");

    let synced = asha.sync_fails(1, "unpublished_base");
    let message = synced["problems"][0]["message"].as_str().unwrap();
    assert!(message.contains("which changes secret"), "{message}");
    has_no_secret(remote);

    asha.sh("git push -q origin HEAD~:refs/heads/feature");
    asha.sync();
    assert_eq!(remote.sessions(), asha.sessions());
}

#[test]
fn a_new_session_goes_on_without_code_that_was_committed_and_reverted() {
    let Team { asha, remote, .. } = &Team::new("");
    asha.propose("work", PLAN);
    asha.sh(&format!(
        "git checkout -q plan/work; {SECRET}; git revert --no-edit HEAD; git checkout -q main"
    ));

    asha.follow_hint("unpublished_base", "git plan fork");
    asha.sync();
    assert_eq!(remote.tip_of("NEW"), asha.tip_of("NEW"));
    has_no_secret(remote);
}

#[test]
fn code_from_a_branch_made_off_the_session_stays_here() {
    let Team { asha, remote, .. } = &Team::pending("");
    asha.sh(&format!(
        "git checkout -qb side plan/work; {SECRET}
         git checkout -q plan/work; git merge -q --no-ff --no-edit side"
    ));

    asha.sync_fails(1, "unpublished_base");
    has_no_secret(remote);
}

#[test]
fn code_that_the_remotes_session_already_has_holds_back_no_fork() {
    let Team { asha, remote, .. } = &Team::pending("");
    asha.sh(&format!(
        "git checkout -q plan/work; {SECRET}; git push -q origin plan/work; git checkout -q main
         git plan fork other"
    ));

    asha.sync();
    assert_eq!(remote.tip_of("other"), asha.tip_of("other"));
}

/// What `doctor` says about scrubbed commits.
fn scrubbed_check(shell: &Shell) -> Value {
    let report = shell.plan(&["--json", "doctor"]).json();
    let mut checks = report["checks"].as_array().unwrap().iter();

    checks
        .find(|check| check["name"] == "scrubbed")
        .unwrap()
        .clone()
}

#[test]
fn doctor_names_the_sessions_that_keep_a_scrubbed_commit_and_its_fixes_work() {
    let Team { asha, remote, .. } = &Team::new("");
    asha.sh(&format!("{SECRET}; git push -q origin main"));
    asha.propose("work", PLAN);
    asha.sync();
    assert_eq!(scrubbed_check(asha)["health"], "ok");

    let secret = asha.sh("git rev-parse --short=7 HEAD");
    asha.sh("git reset -q --hard HEAD~; git push -qf origin main");

    for side in ["on origin", "here"] {
        let check = scrubbed_check(asha);
        let finding = check["finding"].as_str().unwrap();
        assert_eq!(check["health"], "warning");
        assert!(
            finding.contains(&format!(": work {side} ({secret}")),
            "{finding}"
        );

        asha.sh(check["fix"].as_str().unwrap().split('`').nth(1).unwrap());
    }

    assert_eq!(scrubbed_check(asha)["health"], "ok");
    assert_eq!(remote.sessions(), asha.sessions());
    has_no_secret(remote);
}

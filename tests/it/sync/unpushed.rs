//! Sharing a plan publishes no code.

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

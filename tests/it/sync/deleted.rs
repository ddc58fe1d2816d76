//! A plan's branch that the remote deleted, while its author had not synced.

use super::Team;

const MERGE: &str = "git merge -q --no-ff --no-edit plan/work";
const SQUASH: &str = "git merge -q --squash plan/work; git commit -qm Plan";
const REBASE: &str = "git cherry-pick -x --allow-empty main..plan/work";
const FORGET: &str = "git fetch -q --prune; rm -r .git/plan/synced";

/// Bo approves, merges by `method`, and deletes the branch. The remote keeps it at `request`.
fn merged(method: &str, request: Option<&str>) -> Team {
    let team = Team::pending("");
    team.bo.approve().ok();
    team.bo.sync();

    if let Some(request) = request {
        team.remote.git(&["update-ref", request, "plan/work"]);
    }
    team.bo
        .sh(&format!("{method}; git push -q origin main :plan/work"));
    team
}

#[test]
fn the_approval_is_recovered_under_every_merge_method() {
    for (method, request, before) in [
        (MERGE, None, "true"),
        (MERGE, None, FORGET),
        (SQUASH, Some("refs/pull/7/head"), "git plan note offline"),
        (SQUASH, Some("refs/pull/7/head"), FORGET),
        (REBASE, Some("refs/merge-requests/7/head"), "true"),
    ] {
        let Team {
            asha, bo, remote, ..
        } = &merged(method, request);
        asha.sh(before);

        asha.sync();
        bo.sync();
        assert_eq!(asha.phase(), "executing", "{method}, {before}");
        assert_eq!(bo.sessions(), remote.sessions());
    }
}

#[test]
fn a_branch_whose_end_cannot_be_found_is_not_put_back() {
    for before in ["true", FORGET] {
        let Team { asha, remote, .. } = &merged(SQUASH, None);
        asha.sh(before);

        asha.sync_fails(1, "remote_lost");
        assert_eq!(remote.sessions(), "");
    }
}

#[test]
fn what_a_plain_fetch_saw_last_is_not_lost() {
    let Team {
        asha, bo, remote, ..
    } = &Team::pending("");
    bo.sh("git plan reject; git plan sync");
    asha.sh("git fetch -q; rm -r .git/plan/synced");
    remote.sh("git branch -qD plan/work");

    asha.sync_fails(1, "remote_lost");
    asha.follow_hint("remote_lost", "git plan sync");
    assert_eq!(remote.tip_of("work"), bo.tip_of("work"));
}

#[test]
fn unsigned_events_from_a_pull_request_are_taken_only_when_asked() {
    let Team { asha, cy, .. } = &merged(SQUASH, Some("refs/pull/7/head"));
    cy.sh(
        "git fetch -q origin +refs/pull/7/head:refs/heads/plan/work; git plan cancel
           git push -q origin plan/work:refs/pull/8/head",
    );

    asha.follow_hint("remote_lost", "git log");
    assert_eq!(asha.phase(), "pending");
    asha.follow_hint("remote_lost", "git plan sync");
    assert_eq!(asha.phase(), "idle");
}

#[test]
fn pull_requests_from_before_the_session_are_not_all_fetched() {
    let Team { asha, remote, .. } = &merged(SQUASH, Some("refs/pull/100/head"));
    remote.sh("export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
               for n in $(seq 33); do echo create refs/pull/$n/head $(git commit-tree -m $n main:); done |
               git update-ref --stdin");

    asha.sync();
    assert_eq!(asha.phase(), "executing");
    let oldest = remote.git(&["rev-parse", "refs/pull/1/head"]);
    asha.try_sh(&format!("git cat-file -e {oldest}")).exits(1);
}

//! A remote that loses, refuses or races.

use serde_json::json;

use super::Team;
use crate::shell::{PLAN, Shell};

#[test]
fn a_deleted_session_is_reported_and_kept_until_it_is_restored() {
    let Team { asha, remote, .. } = &Team::pending("");
    remote.sh("git branch -qD plan/work");
    asha.sh("git fetch -q --prune; git plan start other");
    for _ in 0..2 {
        asha.sync_fails(1, "remote_lost");
    }
    assert_eq!(remote.git(&["branch", "--list", "plan/*"]), "plan/other");
    asha.sh("git plan sync origin --restore --session work");
    assert_eq!(remote.sessions(), asha.sessions());
}

#[test]
fn the_name_of_a_session_that_was_let_go_is_free() {
    let Team { asha, remote, .. } = &Team::pending("");
    asha.sh("git push -q origin :plan/work; git branch -qD plan/work; git plan start work; git plan sync");
    assert_eq!(remote.sessions(), asha.sessions());
}

#[test]
fn a_rewind_does_not_undo_a_cancellation() {
    let team = Team::executing(PLAN);
    team.asha.sh("git plan cancel; git plan sync");
    team.remote
        .sh("git update-ref refs/heads/plan/work plan/work~");
    team.asha.sh("git fetch -q");
    team.asha.sync_fails(1, "remote_rewound");
    team.bo.sh("git plan note after; git plan sync");
    team.asha.sync_fails(1, "remote_rewound");
    assert_eq!(team.asha.phase(), "idle");
    team.asha.plan(&["sync", "--restore"]).ok();
    team.converges();
    assert_eq!(team.bo.phase(), "idle");
}

#[test]
fn a_rewind_can_be_accepted() {
    let team = Team::pending("");
    team.asha.sh("git plan note secret; git plan sync");
    team.remote
        .sh("git update-ref refs/heads/plan/work plan/work~");
    team.asha.follow_hint("remote_rewound", "git branch");
    team.converges();
    assert_eq!(team.remote.git(&["log", "--all", "--grep", "secret"]), "");
}

#[test]
fn an_invalid_history_is_not_taken() {
    let Team { asha, remote, .. } = &Team::pending("");
    remote.sh("git update-ref refs/heads/plan/work $(git commit-tree plan/work: -p plan/work -m Odd -m 'Plan-Event: odd')");
    asha.sync_fails(3, "invalid_history");
    assert_eq!(asha.phase(), "pending");
}

#[test]
fn a_refused_session_holds_up_no_other() {
    let team = Team::pending("");
    team.hook(
        "update",
        r#"[ "$1" != refs/heads/plan/work ] || { echo "work is frozen"; exit 1; }"#,
    );
    team.asha.sh("git plan note mine; git plan start other");
    let synced = team.asha.sync_fails(1, "push_failed");
    assert!(
        synced["problems"][0]["message"]
            .as_str()
            .unwrap()
            .contains("work is frozen")
    );
    assert_eq!(super::each(&synced["sessions"], "session"), ["other"]);
    team.hook("update", "");
    team.converges();
    assert_eq!(team.cy.newest(1), ["asha: Note from the user: mine"]);
}

#[test]
fn a_remote_that_takes_no_archive_keeps_the_branch() {
    let team = Team::pending("");
    team.hook("update", r#"case $1 in refs/plans/*) exit 1;; esac"#);
    team.asha.plan(&["archive"]).ok();
    team.asha.sync_fails(1, "push_failed");
    assert!(team.remote.sessions().starts_with("refs/heads/plan/work "));
}

#[test]
fn a_push_that_is_cut_off_loses_and_repeats_nothing() {
    for (hook, arrives) in [("pre-receive", false), ("post-receive", true)] {
        let team = Team::pending("");
        team.hook(hook, "kill -9 $PPID");
        team.asha.note("once");
        team.asha.plan(&["sync"]).exits(if arrives { 0 } else { 1 });
        assert_eq!(team.remote.sessions() == team.asha.sessions(), arrives);
        team.hook(hook, "");
        team.converges();
        assert_eq!(
            team.cy.sh("git log --format=%s --grep once plan/work"),
            "Note from the user: once"
        );
    }
}

#[test]
fn a_push_that_loses_a_race_is_made_again() {
    let team = Team::pending("");
    team.asha.note("slow");
    team.bo.note("fast");
    let overtake =
        "rm \"$0\"; env -u GIT_DIR -u GIT_WORK_TREE git -C ../bo push -q origin plan/work";
    super::executable(&team.asha.cwd.join(".git/hooks/pre-push"), overtake);
    team.asha.sync();
    assert_eq!(
        team.remote.newest(2),
        [
            "bo: Note from the user: fast",
            "asha: Note from the user: slow"
        ]
    );
}

#[test]
fn events_that_went_by_two_remotes_are_there_once() {
    let Team { asha, bo, .. } = &Team::pending("");
    asha.sh(
        "git init -q --bare ../second.git; git remote add second ../second.git; git push -q second main
             git plan note one; git plan sync second",
    );
    bo.sh("git plan note two; git plan sync");
    asha.sync();
    bo.sh("git remote add second ../second.git; git plan sync; git plan sync second");
    assert_eq!(
        bo.sh("git log --format=%an --grep Note plan/work | sort"),
        "asha\nbo"
    );
}

#[test]
fn a_missing_remote_is_named() {
    let asha = Shell::pending(PLAN);
    asha.refused(&["sync"], 1, "no_remote");
    asha.sh("git remote add origin ../gone.git");
    asha.refused(&["sync", "upstream"], 2, "unknown_remote");
    asha.refused(&["sync"], 3, "remote_unreachable");
    asha.sh("git init -q --bare ../gone.git; git push -q origin main");
    assert_eq!(asha.sync()["sessions"][0]["sent"], json!(3));
}

#[test]
fn a_renamed_trusted_branch_does_not_stop_a_sync() {
    let team = Team::pending("");
    team.remote.sh("git branch -m main trunk");
    team.bo.note("mine");
    team.converges();
}

#[test]
fn the_hints_for_an_archive_are_commands_that_work() {
    const ARCHIVE: &str = "refs/plans/archive/work";
    let Team { asha, remote, .. } = &Team::pending("");
    asha.sh("git plan reject; git plan archive; git plan sync");

    remote.sh(&format!("git update-ref {ARCHIVE} {ARCHIVE}~"));
    asha.follow_hint("remote_rewound", "git update-ref");
    asha.sync();
    assert_eq!(asha.sessions(), remote.sessions());

    for way_out in ["git plan sync", "git update-ref"] {
        remote.sh(&format!("git update-ref -d {ARCHIVE}"));
        asha.follow_hint("remote_lost", way_out);
        asha.sync();
        assert_eq!(asha.sessions(), remote.sessions());
    }
    assert_eq!(asha.sessions(), "");
}

#[test]
fn a_damaged_ledger_does_not_put_a_deleted_session_back() {
    let Team { asha, remote, .. } = &Team::executing(PLAN);
    remote.sh("git branch -qD plan/work");
    asha.sh("git fetch -q --prune");

    for damage in ["nonsense", "\\0\\0", "\\377 refs/heads/plan/work"] {
        asha.sh(&format!(
            "for file in .git/plan/synced/*; do printf '{damage}' > $file; done"
        ));

        let message = asha.refused(&["sync"], 3, "damaged_ledger");
        assert!(message.contains("line 1"), "{message}");
        asha.refused(&["next", "--claim"], 3, "damaged_ledger");
        assert_eq!(remote.sessions(), "");
    }

    asha.sh("rm .git/plan/synced/*");
    asha.sync();
    assert_eq!(remote.sessions(), asha.sessions());
}

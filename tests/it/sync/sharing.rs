//! What a sync carries, and what it leaves alone.

use serde_json::json;

use super::{FILE, Team, each};
use crate::shell::{PLAN, Shell};

#[test]
fn sessions_become_local_branches_and_the_working_files_stay() {
    let Team { asha, bo, .. } = &Team::new("");
    asha.sh("git commit -q --allow-empty -m Unpushed; git tag -a v1 -m v1; git config push.followTags true");
    asha.propose("work", PLAN);
    asha.plan(&["sync"]).ok().says("work  3 events sent");
    bo.write("README.md", "mine");
    bo.plan(&["sync"]).ok().says("work  3 events received");
    assert_eq!(
        bo.json(&["status", "--session", "work"])["phase"],
        "pending"
    );
    assert_eq!(bo.status()["session"], json!(null));
    assert_eq!(
        bo.sh("git status --short; git tag; git log --all --grep Unpushed"),
        "M README.md"
    );
    bo.plan(&["sync"]).ok().says("Up to date with origin.");
}

#[test]
fn the_remotes_events_come_first() {
    let team = Team::pending("");
    team.asha.note("one");
    team.bo.note("two");
    team.bo.plan(&["comment", "-m", "three"]).ok();
    team.asha.sync();
    let synced = team.bo.stranger("dee").sync();
    assert_eq!(
        (
            &synced["sessions"][0]["received"],
            &synced["sessions"][0]["sent"]
        ),
        (&json!(1), &json!(2))
    );
    team.converges();
    let authors_and_texts: Vec<_> = team
        .cy
        .newest(3)
        .iter()
        .map(|line| line.replace("Note from the user: ", ""))
        .collect();
    assert_eq!(
        authors_and_texts,
        ["asha: one", "bo: two", "bo: Comment: three"]
    );
    assert_eq!(team.remote.sessions().lines().count(), 1);
}

#[test]
fn moved_events_are_signed_where_every_commit_is() {
    let team = Team::pending("");
    team.bo.sh("git config commit.gpgSign true; git config gpg.format ssh; git config user.signingKey ~/key");
    team.asha.note("one");
    team.bo.note("two");
    team.converges();
    assert!(
        team.remote
            .git(&["cat-file", "commit", "plan/work"])
            .contains("BEGIN SSH SIGNATURE")
    );
}

#[test]
fn one_session_can_be_synced_alone() {
    let Team { asha, remote, .. } = &Team::new("");
    asha.sh("git plan start private; git plan start public; git plan sync --session public");
    assert_eq!(remote.git(&["branch", "--list", "plan/*"]), "plan/public");
    assert_eq!(
        asha.plan(&["--json", "sync", "--session", "none"])
            .exits(2)
            .json()["problems"][0]["code"],
        "unknown_session"
    );
}

#[test]
fn ordinary_branches_are_neither_pushed_nor_written() {
    let Team {
        asha, bo, remote, ..
    } = &Team::new("");
    asha.sh("git branch plan/mine; git push -q origin main:refs/heads/plan/theirs");
    assert_eq!(asha.sync()["sessions"], json!([]));
    bo.sh("git plan start theirs");
    bo.sync_fails(1, "not_a_session");
    assert_eq!(
        remote.sessions(),
        format!(
            "refs/heads/plan/theirs {}",
            remote.git(&["rev-parse", "main"])
        )
    );
}

#[test]
fn many_sessions_take_one_fetch_and_one_push() {
    let Team {
        asha, bo, remote, ..
    } = &Team::pending("");
    asha.sh(
        "for n in $(seq 150); do echo create refs/heads/plan/f$n plan/work; done | git update-ref --stdin
             git branch plan/ordinary",
    );
    bo.sh("git plan note news; git plan sync");
    asha.wrap_git(
        r#"for word; do case $word in fetch|push|ls-remote) echo $word >> ~/calls;; esac; done"#,
    );
    let synced = asha.json(&["sync", "--all"]);
    assert_eq!(synced["sessions"].as_array().unwrap().len(), 151);
    assert_eq!(asha.sh("cat ~/calls"), "fetch\npush");
    assert_eq!(remote.sessions().lines().count(), 151);
    asha.sh("git plan note more; git plan sync");
    bo.sync();
    assert_eq!(bo.sessions(), remote.sessions());
}

#[test]
fn a_removed_key_stops_counting_with_the_next_sync() {
    let Team { asha, bo, .. } = &Team::executing(PLAN);
    bo.commit_policy(&[("bo", bo)], "");
    bo.sh("git push -q");
    asha.sync();
    assert_eq!(asha.phase(), "pending");
}

#[test]
fn a_checked_out_session_keeps_its_files_in_step() {
    let team = Team::pending("");
    team.bo
        .sh("git checkout -q plan/work; git plan note mine; echo mine > README.md");
    team.asha
        .submit(&PLAN.replace("once a second", "twice a second"))
        .ok();
    team.converges();
    assert!(team.bo.read(FILE).contains("twice a second"));
    assert_eq!(team.bo.sh("git status --short"), "M README.md");

    team.bo.write(FILE, "unsaved");
    team.asha.submit(PLAN).ok();
    team.asha.sync();
    team.bo.sync_fails(1, "checked_out");
    assert_eq!(team.bo.read(FILE), "unsaved");
}

#[test]
fn archiving_and_undoing_it_reach_everyone() {
    let team = Team::pending("");
    team.asha.sh("git plan reject; git plan archive");
    team.converges();
    assert!(team.cy.sessions().starts_with("refs/plans/archive/work "));
    team.bo.plan(&["archive", "--undo", "work"]).ok();
    team.bo.plan(&["sync"]).ok().says("back from the archive");
    team.converges();
    assert!(team.cy.sessions().starts_with("refs/heads/plan/work "));
}

#[test]
fn events_that_the_archiver_had_not_seen_bring_a_session_back() {
    for archiver_is_first in [true, false] {
        let team = Team::pending("");
        team.asha.plan(&["archive"]).ok();
        team.bo.note("still here");
        if archiver_is_first {
            &team.asha
        } else {
            &team.bo
        }
        .sync();
        team.converges();
        assert_eq!(team.asha.newest(1), ["bo: Note from the user: still here"]);
        assert_eq!(team.remote.sessions().lines().count(), 1);
    }
}

#[test]
fn todos_travel_only_on_request_and_merge_by_item() {
    let Team {
        asha, bo, remote, ..
    } = &Team::new("");
    let list = r#"[{"id": "1", "content": "a", "status": "pending"}, {"id": "2", "content": "b", "status": "pending"}]"#;
    asha.plan_with(&["todo", "write", "-"], list).ok();
    asha.sync();
    assert_eq!(remote.git(&["for-each-ref", "refs/plans"]), "");
    asha.sh("git plan sync --todos; git plan todo done 1; git plan todo add c");
    bo.sh("git plan sync --todos; git plan todo start 2; git plan todo add d");
    asha.plan(&["sync", "--todos"]).ok();
    bo.plan(&["sync", "--todos"])
        .ok()
        .says("todos of default  merged");
    asha.plan(&["sync", "--todos"]).ok();
    let todos = asha.json(&["todo"]);
    assert_eq!(todos, bo.json(&["todo"]));
    assert_eq!(each(&todos["todos"], "content"), ["a", "b", "c", "d"]);
    assert_eq!(
        each(&todos["todos"], "status"),
        ["completed", "in_progress", "pending", "pending"]
    );
}

#[test]
fn every_kind_of_clone_can_share() {
    for (variable, value, clone) in [
        ("GIT_DEFAULT_HASH", "sha256", ""),
        ("GIT_DEFAULT_REF_FORMAT", "reftable", ""),
        ("GIT_DEFAULT_HASH", "sha1", "--depth 1"),
        ("GIT_DEFAULT_HASH", "sha1", "--filter=tree:0"),
    ] {
        let team = Team::from(Shell::empty().env(variable, value), "");
        team.remote.sh("git config uploadpack.allowFilter true");
        team.asha.sh(&format!(
            "rm -rf ../bo; git clone -q {clone} \"file://$TMPDIR/remote.git\" ../bo"
        ));
        team.asha.propose("work", PLAN);
        team.join();
        team.asha.submit(&PLAN.replace("a second", "an hour")).ok();
        team.bo.note("mine");
        team.converges();
        team.bo.approve().ok();
        team.converges();
        assert_eq!(team.cy.phase(), "executing", "{value} {clone}");
    }
}

#[test]
fn a_bare_sync_pushes_only_the_current_session_and_those_already_shared() {
    let Team {
        asha, bo, remote, ..
    } = &Team::pending("");
    bo.sh("git plan start theirs; git plan sync");
    asha.sh(
        "git plan note shared; git plan fork draft; git plan start old; git plan archive
             git branch plan/ordinary; git plan start current",
    );

    asha.plan(&["sync"]).ok().says("Not shared: draft, old.");
    assert_eq!(
        remote.sh("git for-each-ref --format='%(refname:short)' refs/heads/plan refs/plans"),
        "plan/current\nplan/theirs\nplan/work"
    );
    assert_eq!(remote.tip_of("work"), asha.tip_of("work"));
    assert_eq!(asha.tip_of("theirs"), bo.tip_of("theirs"));

    assert_eq!(asha.json(&["sync", "--all"])["local"], json!([]));
    assert_eq!(remote.sessions().lines().count(), 5);
}

#[test]
fn a_private_session_stays_private_when_the_remote_takes_its_name() {
    let Team {
        asha, bo, remote, ..
    } = &Team::new("");
    asha.sh("git plan start work; git plan sync");
    bo.sh("git plan start work; git plan note private; git plan start other");

    for _ in 0..2 {
        assert_eq!(bo.sync()["local"].as_array().unwrap().len(), 1);
    }
    assert_eq!(remote.sh("git log --all --grep private"), "");
}

#[test]
fn a_large_push_takes_nothing_that_was_written_meanwhile() {
    let Team { asha, remote, .. } = &Team::pending("");
    let settled = asha.tip_of("work");
    asha.sh("seq 150 | sed 's|.*|create refs/heads/plan/f& plan/work|' | git update-ref --stdin");
    asha.wrap_git(
        r#"case " $* " in *" push "*)
               git-plan start private >&2; git-plan note late --session f1 >&2
           esac"#,
    );

    asha.json(&["sync", "--all"]);
    assert!(asha.sessions().contains("plan/private"));
    assert_ne!(asha.tip_of("f1"), settled);

    assert!(!remote.sessions().contains("plan/private"));
    assert_eq!(remote.tip_of("f1"), settled);
    assert_eq!(remote.sessions().lines().count(), 151);
    assert_eq!(asha.sh("git for-each-ref refs/plans/outgoing"), "");
}

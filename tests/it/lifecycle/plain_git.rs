//! Sessions are branches, and plain git works on them.

use serde_json::json;

use crate::shell::{PLAN, Shell};

const FILE: &str = ".plans/add-rate-limiting-3f9a.md";

#[test]
fn a_branch_is_a_fork() {
    let shell = Shell::executing(PLAN);
    shell.git(&["branch", "plan/b", "plan/work~1"]);

    assert_eq!(
        shell.json(&["--session", "b", "status"])["phase"],
        "pending"
    );
    assert_eq!(shell.env("GIT_PLAN_SESSION", "plan/b").phase(), "pending");
}

#[test]
fn a_suggestion_is_a_revision_that_needs_approval() {
    let shell = Shell::executing(PLAN);

    shell.suggest("echo other > unrelated");
    assert_eq!(shell.status()["amendment"], json!(null));

    shell.suggest(&format!("sed -i.bak 's/test -f/touch/' {FILE}"));
    assert_eq!(shell.status()["amendment"]["revision"], 2);
    shell.refused(&["done", "1"], 1, "step_amended");

    shell.approve().ok();
    assert_eq!(
        shell.status()["steps"][0]["verification"],
        "touch src/limit.rs"
    );
}

#[test]
fn a_suggestion_that_breaks_the_file_cannot_be_approved_until_it_is_mended() {
    for damage in [
        format!("rm {FILE}"),
        format!("printf '\\033[2J' >> {FILE}"),
        format!("sed -i.bak 's/^id: .*/id: x/' {FILE}"),
        format!("ln -sf ../README.md {FILE}"),
    ] {
        let shell = Shell::pending(PLAN);

        shell.suggest(&damage);
        assert!(
            shell.status()["reason"]
                .as_str()
                .unwrap()
                .contains("revision 2 is broken"),
            "{damage}"
        );
        shell.refused(&["approve", "--digest", &shell.digest()], 1, "broken_plan");

        shell.submit(PLAN).ok();
        shell.approve().ok();
    }
}

#[test]
fn an_update_branch_merge_is_passed_over_but_one_that_hides_events_is_not() {
    let shell = Shell::executing(PLAN);

    shell.sh("git commit -q --allow-empty -m Later; git switch -q plan/work; git merge -q --no-edit main");
    assert_eq!(shell.phase(), "executing");

    shell.sh("git plan fork theirs; git plan cancel; git plan switch work; git plan note ours; git merge -q --no-edit plan/theirs");
    shell.refused(&["status"], 3, "hidden_events");
}

#[test]
fn an_ordinary_branch_is_skipped_and_never_written() {
    for merge in [
        "git merge -q plan/work",
        "git merge -q --no-ff --no-edit plan/work",
        "git merge -q --squash plan/work; git commit -q -C plan/work",
    ] {
        let shell = Shell::executing(PLAN);
        shell.sh(&format!(
            "git branch plan/early; {merge}; git commit -q --allow-empty -m Later; git branch plan/ideas"
        ));
        let before = shell.git(&["for-each-ref"]);

        let sessions = &shell.json(&["list"])["sessions"];
        assert_eq!(sessions.as_array().unwrap().len(), 1, "{merge}");
        assert_eq!(sessions[0]["phase"], "executing", "{merge}");

        for name in ["early", "ideas"] {
            shell.refused(&["--session", name, "enter", "Goal"], 1, "not_a_session");
            shell.refused(&["archive", name], 1, "not_a_session");
            shell.refused(&["start", name], 1, "name_taken");
        }

        assert_eq!(shell.git(&["for-each-ref"]), before);

        shell.plan(&["cancel"]).ok();
        shell.propose("later", PLAN);
        assert_ne!(
            shell.status()["plan"]["id"],
            "add-rate-limiting-3f9a",
            "the merged plan keeps its file"
        );
    }
}

#[test]
fn an_impossible_event_names_its_commit_and_the_last_good_one() {
    let shell = Shell::pending(PLAN);
    let good = shell.git(&["rev-parse", "plan/work"]);
    let events = [
        (
            shell.message("step") + "\nPlan-Step: 1",
            "before any approval",
        ),
        (shell.message("teleport"), "`teleport` is not an event"),
        (
            "Enter: x\n\nPlan-Event: enter".to_owned(),
            "while a plan is under way",
        ),
        (
            "Note: \u{1B}[2J\n\nPlan-Event: note\nPlan-Role: user".to_owned(),
            "U+001B",
        ),
    ];

    for (message, cause) in events {
        shell.git(&["branch", "-f", "plan/work", &good]);
        let bad = shell.forge(&message, "");

        let said = shell.refused(&["note", "x"], 3, "invalid_history");
        assert!(
            [&bad, &good, cause].iter().all(|part| said.contains(part)),
            "{said}"
        );
    }

    assert_eq!(shell.json(&["list"])["sessions"][0]["phase"], "invalid");
    shell
        .agent()
        .refused(&["switch", "--none"], 1, "person_only");
    assert_eq!(
        shell.json(&["fork", "mended", "--at", &good])["phase"],
        "pending"
    );
}

#[test]
fn a_plan_id_cannot_be_used_twice() {
    let shell = Shell::pending(PLAN);
    let again = shell.message("submit");
    shell.sh("git plan reject; git plan enter Again");

    shell.forge(&again, "");
    assert!(
        shell
            .refused(&["status"], 3, "invalid_history")
            .contains("was used before")
    );
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let shell = Shell::pending(PLAN);
    shell.forge(
        "Start\n\nPlan-Event: start\nPlan-Format: 3\nPlan-Session: x",
        "",
    );
    assert!(
        shell
            .refused(&["status"], 3, "newer_format")
            .contains("format 3")
    );
}

#[test]
fn a_checked_out_session_is_kept_in_step_or_refused_cleanly() {
    let shell = Shell::pending(PLAN);
    shell.git(&["worktree", "add", "-q", "../review", "plan/work"]);
    let review = shell.cd("../review");

    shell.submit(&PLAN.replace("once", "twice")).ok();
    assert!(review.read(FILE).contains("twice"));
    assert!(review.git(&["status", "--porcelain"]).is_empty());

    review.write(FILE, "My own edit");
    let tip = shell.status()["tip"].clone();
    shell.submit(PLAN).exits(1).says("checked out in");
    assert_eq!(shell.status()["tip"], tip);
    assert_eq!(review.read(FILE), "My own edit");
    shell.approve().ok();
}

use serde_json::json;

use crate::shell::{PLAN, Shell};

fn names(shell: &Shell, options: &[&str]) -> Vec<String> {
    let listed = shell.json(&[&["list"], options].concat());
    listed["sessions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["session"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_decision_on_one_fork_changes_no_other_and_the_log_draws_them() {
    let shell = Shell::executing(PLAN);

    shell.plan(&["cancel"]).ok();
    assert!(shell.json(&["fork", "approved", "--at", "work~1"])["continuation"].is_string());
    assert_eq!(
        shell.json(&["fork", "submitted", "--at", "work~2"])["phase"],
        "pending"
    );

    shell.plan(&["reject"]).ok();
    insta::assert_snapshot!(shell.plan(&["list"]).stdout, @"
      approved   executing        0/2  Add rate limiting
    * submitted  rejected              Add rate limiting
      work       cancelled             Add rate limiting
    ");
    insta::assert_snapshot!(shell.sh("git plan log --all | sed 's/[0-9a-f]\\{8\\} //'"), @r#"
    Start session work  asha, 2027-01-01 12:00
    Enter plan mode: Add rate limiting  asha, 2027-01-01 12:00
    Submit "Add rate limiting" (revision 1)  asha, 2027-01-01 12:00
    ├─ Approve "Add rate limiting"  asha, 2027-01-01 12:00 ← approved
    │  Cancel "Add rate limiting"  asha, 2027-01-01 12:00 ← work
    └─ Reject "Add rate limiting"  asha, 2027-01-01 12:00 ← submitted
    "#);
    shell.refused(&["fork", "work"], 1, "name_taken");
    shell.refused(&["fork", "x", "--at", "main"], 2, "unknown_revision");
}

#[test]
fn the_log_of_all_sessions_has_each_event_once_tree_by_tree() {
    let shell = Shell::repo();
    shell.sh("git plan start a; git plan fork c; git plan note Hello; git plan start b");

    let log = shell.json(&["log", "--all"]);

    let events = log["events"].as_array().unwrap();
    let ends = Vec::from_iter(events.iter().map(|event| event["sessions"].to_string()));
    assert_eq!(ends, [r#"["a"]"#, r#"["c"]"#, r#"["b"]"#]);
    assert_eq!(events[1]["parent"], events[0]["commit"]);
    assert!(events[2]["parent"].is_null());
    assert_eq!(shell.sh("git plan log --all").matches("\n\n").count(), 1);
}

#[test]
fn an_archived_session_can_be_read_and_brought_back_but_not_written() {
    let shell = Shell::executing(PLAN);
    let before = shell.status();

    shell.plan(&["archive"]).ok();
    assert_eq!(names(&shell, &[]).len(), 0);
    assert_eq!(names(&shell, &["--archived"]), ["work"]);
    assert_eq!(shell.status()["session"], json!(null));
    assert_eq!(
        shell.git(&["for-each-ref", "--format=%(refname)"]),
        "refs/heads/main\nrefs/plans/archive/work"
    );
    assert_eq!(shell.json(&["--session", "work", "status"]), before);
    shell.refused(&["--session", "work", "note", "x"], 1, "archived");
    shell.refused(&["start", "work"], 1, "name_taken");

    shell.plan(&["archive", "--undo", "work"]).ok();
    assert_eq!(shell.json(&["switch", "work"]), before);
}

#[test]
fn archiving_all_takes_only_finished_sessions() {
    let shell = Shell::executing(PLAN);
    shell.sh("git plan fork closed; git plan cancel; git plan fork in-use; git worktree add -q ../w plan/in-use; git plan start fresh");

    assert_eq!(
        shell.json(&["archive", "--finished"])["archived"],
        json!(["closed"])
    );
    shell.refused(&["archive", "in-use"], 1, "checked_out");
}

#[test]
fn search_covers_titles_bodies_and_steps_of_every_plan() {
    let shell = Shell::pending(PLAN);
    shell.sh("git plan reject; git plan enter Next; echo Something else | git plan submit -");
    shell.propose("other", "# Über cache\n\nKeep it warm.");

    for (text, found) in [
        ("NOISY client", "work"),
        ("token bucket", "work"),
        ("über", "other"),
        ("zebra", ""),
    ] {
        assert_eq!(names(&shell, &["--search", text]).concat(), found);
    }
}

#[test]
fn why_names_the_plan_the_step_and_the_approver() {
    let shell = Shell::executing(PLAN);
    shell.sh("git plan fork copy; git plan archive copy; mkdir tests");
    insta::assert_snapshot!(shell.cd("tests").plan(&["why", "limit/burst.rs"]).ok().stdout, @"
    Add rate limiting
      session work · executing · approved by asha
      ▶ 1. Add a token bucket  ready
           Refill it once a second.
    ");
    assert_eq!(
        shell.cd("tests").json(&["why", "../src"])["plans"][0]["approvers"],
        json!(["asha"])
    );
    assert_eq!(shell.json(&["why", "README.md"])["plans"], json!([]));
}

use serde_json::{Value, json};

use crate::shell::Shell;

/// `tasks` imported and approved, with the steps `done` finished.
fn under_way(tasks: &str, done: &[&str]) -> Shell {
    let shell = Shell::repo();
    shell.write("tasks.md", tasks);
    shell.plan(&["import", "tasks.md"]).ok();
    shell.approve().ok();
    for step in done {
        shell.plan(&["done", step, "--result", "seen"]).ok();
    }
    shell
}

fn update(shell: &Shell, tasks: &str) -> Value {
    shell.write("tasks.md", tasks);
    shell.json(&["import", "--update", "tasks.md"])
}

/// Each step's text, with what was said when it was finished.
fn results(shell: &Shell) -> Value {
    let status = shell.status();
    status["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| json!([step["description"], step["evidence"]["result"]]))
        .collect()
}

#[test]
fn unchanged_steps_keep_their_evidence_and_the_difference_is_shown() {
    let shell = under_way("- [ ] a\n- [ ] b\n- [ ] c\n", &["2"]);

    let answer = update(&shell, "- [x] b\n- [ ] new\n- [ ] c\n");
    assert_eq!(
        answer["changes"],
        json!({"added": [4], "changed": [], "removed": [1]})
    );
    assert_eq!(answer["phase"], "executing");
    assert_eq!(answer["amendment"]["revision"], 2);

    shell.approve().ok();
    assert_eq!(
        results(&shell),
        json!([["b", "seen"], ["new", null], ["c", null]])
    );
}

#[test]
fn a_task_put_between_finished_ones_costs_them_nothing() {
    let shell = under_way("- [ ] T001 a\n- [ ] T002 b\n", &["1", "2"]);
    update(&shell, "- [ ] T001 a\n- [ ] T001a new\n- [ ] T002 b\n");

    shell.approve().ok();
    assert_eq!(
        results(&shell),
        json!([["T001 a", "seen"], ["T001a new", null], ["T002 b", "seen"]])
    );
}

#[test]
fn a_source_that_only_ticks_what_was_done_changes_nothing() {
    let shell = under_way("- [ ] a\n- [ ] b\n", &["1"]);
    let answer = update(&shell, "- [x] a\n- [ ] b\n");
    assert_eq!(answer["changed"], false);
    assert_eq!(answer["amendment"], Value::Null);
}

#[test]
fn a_tick_in_the_source_counts_only_once_it_is_approved() {
    let shell = under_way("- [ ] a\n- [ ] b\n", &[]);
    assert_eq!(update(&shell, "- [x] a\n- [ ] b\n")["progress"]["done"], 0);

    shell.approve().ok();
    assert_eq!(shell.status()["progress"]["done"], 1);
}

#[test]
fn a_step_that_an_open_amendment_rewords_is_not_carried_as_done() {
    let shell = under_way("- [ ] T1 a\n- [ ] T2 b\n", &["1", "2"]);
    update(&shell, "- [ ] T1 a\n- [ ] T2 other\n");
    update(&shell, "- [ ] T2 other\n");

    shell.approve().ok();
    assert_eq!(shell.status()["progress"], json!({"done": 0, "total": 1}));
}

#[test]
fn an_update_needs_a_plan_and_revises_a_pending_one() {
    let shell = Shell::repo();
    shell.write("tasks.md", "- [ ] a\n");

    shell.refused(&["import", "--update", "tasks.md"], 1, "no_plan");

    shell.plan(&["import", "tasks.md"]).ok();
    shell.write("tasks.md", "- [ ] a\n- [ ] b\n");
    assert_eq!(
        shell.json(&["import", "--update", "--dry-run", "tasks.md"])["changes"]["added"],
        json!([2])
    );
    assert_eq!(
        shell.json(&["import", "--update", "tasks.md"])["plan"]["revision"],
        2
    );
}

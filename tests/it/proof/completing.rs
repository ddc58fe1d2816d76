//! `complete` proves the final files.

use serde_json::json;

use super::{ADD, DOUBLE, PLAN, TEST_ADD, at_work, project};
use crate::lifecycle::plan_of;

const COMPLETE: [&str; 3] = ["complete", "-m", "Done"];
const SENTENCE: &str = "Every check failed before the work";

#[test]
fn honest_work_earns_the_sentence() {
    let shell = at_work(PLAN);
    shell.do_the_work();

    shell.plan(&COMPLETE).ok().says(SENTENCE);

    let proof = &shell.status()["last"]["proof"];
    assert_eq!(proof["shortfalls"], json!([]));
    assert_eq!(proof["tree"], shell.sh("git add -A; git write-tree"));
}

#[test]
fn a_later_step_that_breaks_an_earlier_one_reopens_it() {
    let shell = at_work(PLAN);
    shell.write("add.py", format!("import double\n{ADD}"));
    shell.plan(&["done", "1"]).ok();
    shell.write(
        "double.py",
        format!("import sys\nassert 'add' not in sys.modules\n{DOUBLE}"),
    );
    shell.plan(&["done", "2"]).ok();

    let refusal = shell.refused(&COMPLETE, 1, "check_failed");

    assert_eq!(refusal, "step 1 is open again: its command exited with 1");
    assert_eq!(shell.phase(), "executing");
    assert_eq!(shell.step_states(), ["ready", "done"]);
}

#[test]
fn every_step_that_fails_is_reopened() {
    let shell = at_work(PLAN);
    shell.do_the_work();

    shell.git(&["stash"]);
    shell.refused(&COMPLETE, 1, "check_failed");

    assert_eq!(shell.step_states(), ["ready", "waiting"]);
}

#[test]
fn nothing_runs_that_has_passed_on_these_files() {
    let shell = project();
    let command = shell.counted("true");
    shell.propose(
        "work",
        &format!(
            "{}## Verification\n\n```sh\n{command}\n```\n",
            plan_of(&[&command, &command])
        ),
    );
    shell.approve().ok();
    shell.plan(&["done", "--all"]).ok();
    let before = shell.runs();

    shell.plan(&COMPLETE).ok();

    assert_eq!(shell.runs(), before);
}

#[test]
fn on_other_files_identical_commands_run_once_and_one_that_holds_only_at_its_moment_does_not() {
    let shell = project();
    let command = shell.counted("true");
    let plan = plan_of(&[&command, &command, "test ! -f later"]);
    shell.propose("work", &format!("{}\n- ci: no\n", plan.trim_end()));
    shell.approve().ok();
    shell.plan(&["done", "--all"]).ok();
    let before = shell.runs();

    shell.write("later", "");
    shell.plan(&COMPLETE).ok();

    assert_eq!(shell.runs(), before + 1);
}

#[test]
fn running_out_of_time_refuses_but_reopens_nothing() {
    let shell = at_work(&plan_of(&["test ! -f slow || sleep 600"]));
    shell.plan(&["done", "1"]).ok();

    shell.write("slow", "");
    shell.refused(
        &["complete", "-m", "Done", "--timeout", "1"],
        1,
        "check_timed_out",
    );

    assert_eq!(shell.step_states(), ["done"]);
}

#[test]
fn files_that_a_command_rewrites_are_proved_as_they_end_up() {
    let shell = at_work(&format!(
        "{PLAN}\n## Verification\n\n```sh\necho broken > double.py\n```\n"
    ));
    shell.do_the_work();

    shell.refused(&COMPLETE, 1, "check_failed");

    assert_eq!(shell.step_states(), ["done", "ready"]);
}

#[test]
fn a_plan_with_skipped_steps_is_partial() {
    let shell = at_work(PLAN);
    shell.refused(&COMPLETE, 1, "steps_unfinished");

    let closing = shell
        .plan(&["complete", "-m", "Done", "--deviation", "none"])
        .ok();

    assert!(!closing.stdout.contains(SENTENCE), "{closing:?}");
    let closed = &shell.status()["last"];
    assert_eq!(closed["outcome"], "partial");
    assert_eq!(
        closed["proof"]["shortfalls"],
        json!(["Skipped: steps 1 and 2."])
    );
}

#[test]
fn a_deleted_test_is_named_even_if_the_plan_covers_it() {
    let shell = at_work(
        &PLAN
            .replace("`double.py`", "`double.py`, `tests/`")
            .replace("tests.test_add`", "tests.test_double || grep -q + add.py`"),
    );
    shell.do_the_work();

    shell.sh("rm tests/test_add.py");

    let proof = &shell.completed(&[])["proof"];
    assert_eq!(
        proof["weakened_tests"],
        json!([{"path": "tests/test_add.py", "how": "deleted"}])
    );
    assert_eq!(proof["holds"], false);
}

#[test]
fn a_comment_that_asks_for_a_change_needs_a_reply() {
    let shell = at_work(PLAN);
    shell.do_the_work();
    shell.plan(&["comment", "-m", "Nice"]).ok();
    let commented = shell.json(&["comment", "--request-change", "-m", "Rename it"]);

    shell.refused(&COMPLETE, 1, "unanswered_comment");
    shell.refused(
        &["comment", "--reply", "none", "-m", "No"],
        1,
        "unknown_comment",
    );

    let id = commented["comments"][1]["id"].as_str().unwrap();
    shell
        .plan(&["comment", "--reply", id, "-m", "The name is public"])
        .ok();
    shell.plan(&COMPLETE).ok();
}

#[test]
fn an_amendment_that_was_still_open_is_named() {
    let shell = at_work(PLAN);
    shell.do_the_work();
    shell.submit(&format!("{PLAN}\n### 3. More\n")).ok();

    shell.plan(&COMPLETE).ok().says("amendment");

    assert_eq!(shell.status()["last"]["dropped_amendment"]["revision"], 2);
}

#[test]
fn an_agent_cannot_cancel_its_way_out() {
    let shell = at_work(PLAN);

    shell.agent().plan(&["cancel"]).exits(1);

    assert_eq!(shell.phase(), "executing");
}

#[test]
fn a_test_that_now_expects_something_else_is_named_and_costs_the_sentence() {
    let shell = at_work(PLAN);
    shell.write("add.py", ADD.replace('+', "*"));
    shell.write("tests/test_add.py", TEST_ADD.replace("3)", "2)"));
    shell.write("double.py", DOUBLE);
    shell.plan(&["done", "--all"]).ok();

    let proof = &shell.completed(&[])["proof"];

    assert_eq!(proof["rewritten_tests"], json!(["tests/test_add.py"]));
    assert_eq!(proof["weakened_tests"], json!([]));
    assert_eq!(proof["holds"], false);
}

#[test]
fn rewriting_the_script_that_a_check_runs_is_named() {
    let shell = project();
    shell.sh("echo false > check.sh; git add -A; git commit -qm Check");
    shell.hand_over(
        "# Mend\n\n## Steps\n\n### 1. Mend\n\n- files: `check.sh`\n- verify: `sh check.sh`\n",
    );

    shell.write("check.sh", "true\n");
    shell.plan(&["done", "1"]).ok();

    assert_eq!(
        shell.completed(&[])["proof"]["rewritten_tests"],
        json!(["check.sh"])
    );
}

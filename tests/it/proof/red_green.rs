//! Evidence says whether a check failed before the work.

use serde_json::{Value, json};

use super::{ADD, PLAN, TEST_ADD, at_work, project};
use crate::lifecycle::plan_of;
use crate::shell::Shell;

fn failed_before_step_1(shell: &Shell) -> Value {
    shell.json(&["done", "1"])["steps"][0]["evidence"]["failed_before"].take()
}

#[test]
fn a_step_is_tried_when_it_is_handed_over() {
    let shell = project();

    let waited = shell.hand_over(PLAN);
    assert_eq!(waited["tries"], json!([{"step": 1, "outcome": "failed"}]));

    shell.write("add.py", ADD);
    let finished = shell.json(&["done", "1"]);
    assert_eq!(finished["steps"][0]["evidence"]["failed_before"], true);
    assert_eq!(finished["tries"], json!([{"step": 2, "outcome": "failed"}]));
}

#[test]
fn approving_runs_nothing_and_a_try_is_not_repeated_on_the_same_files() {
    let shell = project();
    shell.propose("work", &plan_of(&[&shell.counted("false")]));

    shell.approve().ok();
    assert_eq!(shell.runs(), 0);

    shell.plan(&["wait"]).ok();
    shell.plan(&["wait"]).ok();
    let claimed = shell.json(&["next", "--claim"]);
    assert_eq!(claimed["tries"][0]["outcome"], "failed");
    assert_eq!(shell.runs(), 1);
}

#[test]
fn wait_tries_nothing_on_files_that_changed_after_the_submission() {
    let shell = project();
    shell.propose("work", &plan_of(&[&shell.counted("false")]));
    shell.write("add.py", ADD);
    shell.approve().ok();

    assert_eq!(shell.json(&["wait"])["tries"], json!([]));
    assert_eq!(shell.runs(), 0);
}

#[test]
fn the_step_that_an_amendment_adds_is_tried_in_the_middle_of_the_work() {
    let shell = at_work(PLAN);
    shell.do_the_work();

    let amended =
        format!("{PLAN}\n### 3. Write it up\n\n- files: `sums.md`\n- verify: `test -f sums.md`\n");
    shell.submit(&amended).ok();
    shell.approve().ok();

    assert_eq!(
        shell.json(&["wait"])["tries"],
        json!([{"step": 3, "outcome": "failed"}])
    );
}

#[test]
fn tries_can_be_turned_off_and_leave_out_a_command_that_holds_only_at_its_moment() {
    let off = project();
    off.git(&["config", "plan.tryTimeout", "0"]);
    off.hand_over(&plan_of(&[&off.counted("false")]));
    assert_eq!(off.runs(), 0);

    let local = project();
    local.hand_over(&(plan_of(&[&local.counted("false")]).trim_end().to_owned() + "\n- ci: no\n"));
    assert_eq!(local.runs(), 0);
}

#[test]
fn the_time_for_tries_is_shared_and_running_out_of_it_is_not_red() {
    let shell = project();
    shell.git(&["config", "plan.tryTimeout", "1"]);

    let waited = shell.hand_over(&plan_of(&[
        "test -f made || sleep 600",
        &shell.counted("false"),
    ]));
    assert_eq!(
        waited["tries"],
        json!([{"step": 1, "outcome": "timed_out"}, {"step": 2, "outcome": "timed_out"}])
    );
    assert_eq!(shell.runs(), 0);

    shell.write("made", "");
    assert_eq!(failed_before_step_1(&shell), Value::Null);
}

#[test]
fn a_program_that_was_missing_is_not_red() {
    let shell = at_work(&plan_of(&["./check"]));

    shell.sh("echo true > check; chmod +x check");

    assert_eq!(failed_before_step_1(&shell), Value::Null);
}

#[test]
fn a_failed_done_is_a_try() {
    let shell = project();
    shell.propose("work", PLAN);
    shell.approve().ok();

    shell.refused(&["done", "1"], 1, "check_failed");
    shell.write("add.py", ADD);

    assert_eq!(failed_before_step_1(&shell), true);
}

#[test]
fn a_check_that_passed_before_the_work_says_so_even_if_the_work_broke_it_for_a_while() {
    let shell = at_work(&PLAN.replace("tests.test_add`", "tests.test_add.Add.test_zero`"));

    shell.write("add.py", "def add(");
    shell.refused(&["done", "1"], 1, "check_failed");
    shell.write("add.py", ADD);

    assert_eq!(failed_before_step_1(&shell), false);
}

#[test]
fn a_green_check_that_gains_a_failing_test_goes_from_red_to_green() {
    let shell = project();
    shell.write(
        "tests/test_add.py",
        TEST_ADD.split("\n    def test_sum").next().unwrap(),
    );
    shell.hand_over(PLAN);

    shell.write("tests/test_add.py", TEST_ADD);
    shell.refused(&["done", "1"], 1, "check_failed");
    shell.write("add.py", ADD);

    assert_eq!(failed_before_step_1(&shell), true);
}

#[test]
fn skipping_the_failing_test_is_not_red_to_green_and_is_named_at_completion() {
    let shell = at_work(PLAN);

    let skipped = TEST_ADD.replace(
        "    def test_sum",
        "    @unittest.skip('later')\n    def test_sum",
    );
    shell.write("tests/test_add.py", skipped);
    shell.write("add.py", ADD.replace('+', "*"));
    assert_eq!(failed_before_step_1(&shell), Value::Null);

    let proof = &shell.completed(&["Step 2 is for later"])["proof"];
    assert_eq!(
        proof["weakened_tests"],
        json!([{"path": "tests/test_add.py", "how": "gained_skip"}])
    );
    assert_eq!(proof["holds"], false);
}

#[test]
fn for_a_step_that_lists_only_tests_they_are_the_work() {
    let plan = "# Test\n\n## Steps\n\n### 1. Test\n\n- files: `tests/`\n- verify: `test -f tests/test_new.py`\n";
    let shell = at_work(plan);

    shell.write("tests/test_new.py", TEST_ADD);

    assert_eq!(failed_before_step_1(&shell), true);
}

#[test]
fn a_filter_that_matches_no_test_fails() {
    let shell = at_work(&PLAN.replace("tests.test_add`", "-k nothing tests.test_add`"));

    shell.refused(&["done", "1"], 1, "no_tests_ran");
}

/// A plan whose second step passes once there is a file `made`, and waits for the first.
fn two_steps(first_command: &str) -> String {
    plan_of(&[first_command, "test -e made"]).replace("Step 2\n\n", "Step 2\n\n- depends on: 1\n")
}

/// How often `done 1` looks at the working files, if a look takes a second.
fn looks_of_done(first_command: &str) -> usize {
    let shell = Shell::executing(&two_steps(first_command));
    let git = shell.sh("command -v git");
    let counts = shell.counted("sleep 1");
    shell.write(
        shell.scratch("bin/git"),
        format!("#!/bin/sh\ncase $* in *' status '*) {counts} ;; esac\nexec {git} \"$@\"\n"),
    );
    shell.sh("chmod +x ../bin/git");

    let finished = shell.json(&["done", "1"]);
    assert_eq!(finished["tries"], json!([{"step": 2, "outcome": "failed"}]));
    shell.runs()
}

#[test]
fn done_looks_at_the_files_once_if_its_command_only_reads() {
    assert_eq!(looks_of_done("grep -q hello README.md"), 1);
}

#[test]
fn done_looks_again_after_a_command_that_may_write_or_that_left_others_time_to() {
    assert_eq!(looks_of_done("python3 -c pass"), 2);
    assert_eq!(looks_of_done("sleep 3"), 2);
}

#[test]
fn what_the_last_command_wrote_is_not_the_next_steps_work() {
    let plan = two_steps("touch made").replace("test -e made", "test -e ../outside");
    let shell = Shell::executing(&plan);
    shell.plan(&["done", "1"]).ok();

    shell.write("../outside", "");
    let evidence = &shell.json(&["done", "2"])["steps"][1]["evidence"];
    assert_eq!(evidence["failed_before"], Value::Null);
}

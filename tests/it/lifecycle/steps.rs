//! A step is done when its approved command passed.

use std::process::Stdio;

use serde_json::json;

use super::{eventually, has_ended, plan_of};
use crate::shell::{BINARY, PLAN, Run, Shell};

#[test]
fn nothing_runs_before_approval() {
    let shell = Shell::pending(&plan_of(&["touch ran"]));
    shell.refused(&["done", "1"], 1, "not_approved");
    shell.refused(&["next"], 1, "not_approved");
    shell.refused(
        &["complete", "-m", "x", "--deviation", "y"],
        1,
        "not_approved",
    );
    assert!(!shell.cwd.join("ran").exists());
}

#[test]
fn done_refuses_what_is_unknown_waiting_failing_or_done() {
    let shell = Shell::executing(PLAN);

    shell.refused(&["done", "9"], 1, "unknown_step");
    assert_eq!(
        shell.refused(&["done", "2", "--result", "x"], 1, "step_waiting"),
        "step 2 depends on step 1, which is not done"
    );
    shell.refused(
        &["done", "1", "--result", "It works, honestly"],
        1,
        "check_failed",
    );

    shell.write("src/limit.rs", "");
    assert_eq!(shell.json(&["done", "1"])["unblocked"], json!([2]));
    shell.refused(&["done", "1"], 1, "step_done");
    shell.refused(&["done", "2"], 1, "result_needed");

    let steps = &shell.json(&["done", "2", "--result", "Looked"])["steps"];
    assert_eq!(
        [&steps[0]["evidence"]["kind"], &steps[1]["evidence"]["kind"]],
        ["verified", "asserted"]
    );
}

#[test]
fn evidence_names_the_output_and_the_files_but_holds_no_output() {
    let shell = Shell::executing(&plan_of(&["cat; cat token; pwd >&2"]));
    shell.sh("echo s3cret > token; echo token > .gitignore; mkdir sub");
    let printed = format!("s3cret\n{}\n", shell.cwd.display());

    shell
        .cd("sub")
        .plan_with(&["done", "1"], "not for the command")
        .ok()
        .says(&printed);

    let evidence = &shell.status()["steps"][0]["evidence"];
    assert_eq!(shell.sh("cat .git/plan/logs/*.log") + "\n", printed);
    assert_eq!(
        evidence["output"],
        format!(
            "sha256:{}",
            shell.sh("cat .git/plan/logs/*.log | sha256sum | cut -c-64")
        )
    );
    assert_eq!(evidence["tree"], shell.sh("git add -A; git write-tree"));
    assert!(!shell.git(&["log", "-p", "plan/work"]).contains("s3cret"));
}

#[test]
fn a_command_of_several_lines_fails_with_any_of_them() {
    Shell::executing("## Steps\n### 1. a\n- verify:\n  ```\n  false\n  true\n  ```").refused(
        &["done", "1"],
        1,
        "check_failed",
    );
}

#[test]
fn a_recorded_step_without_a_run_does_not_finish_one_that_has_a_command() {
    let shell = Shell::executing(PLAN);
    shell.forge(&(shell.message("step") + "\nPlan-Step: 1"), "");
    assert_eq!(shell.step_states(), ["ready", "waiting"]);
}

#[test]
fn a_command_ends_with_its_whole_process_group() {
    let shell = Shell::executing(&plan_of(&[
        "sleep 600 & echo $! > one",
        "sleep 600 & echo $! > two; wait",
        "sleep 600 & echo $! > t; mv t three; wait",
    ]));
    shell.plan(&["done", "1"]).ok();

    shell.refused(&["done", "2", "--timeout", "2"], 1, "check_timed_out");

    let mut running = shell
        .command(BINARY)
        .args(["done", "3"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("step 3 starts", || shell.cwd.join("three").exists());
    running.kill().and_then(|()| running.wait()).unwrap();
    for file in ["one", "two", "three"] {
        eventually(file, || has_ended(&shell, file));
    }
    assert_eq!(shell.step_states(), ["done", "ready", "ready"]);
}

#[test]
fn a_running_command_holds_no_lock_and_a_cancel_meanwhile_wins() {
    let shell = Shell::executing(&plan_of(&[
        "touch started; until [ -e go ]; do sleep 0.05; done",
    ]));
    let running = shell
        .command(BINARY)
        .args(["done", "1"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the step starts", || shell.cwd.join("started").exists());
    shell.plan(&["cancel"]).ok();
    shell.write("go", "");

    Run::from(running.wait_with_output().unwrap())
        .exits(1)
        .says("no plan is under way");
}

#[test]
fn completing_with_steps_unfinished_needs_a_deviation_and_skips_them() {
    let shell = Shell::executing(&PLAN.replace("- files:", "- done: before import\n- files:"));
    assert_eq!(shell.status()["steps"][0]["evidence"]["kind"], "asserted");
    assert_eq!(
        shell.refused(&["complete", "-m", "Done"], 1, "steps_unfinished"),
        "step 2 is not done"
    );

    shell.write("src/limit.rs", "");
    let last = &shell.json(&["complete", "-m", "Done", "--deviation", "No docs\nyet"])["last"];
    assert_eq!(last["outcome"], "partial");
    assert_eq!(last["steps"][1]["status"], "skipped");
    assert_eq!(last["deviations"], json!(["No docs yet"]));
}

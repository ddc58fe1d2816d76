//! A step is done only for as long as its files are those that it passed on.

use serde_json::json;

use super::{ADD, DOUBLE, PLAN, at_work};
use crate::shell::Shell;

fn stale(shell: &Shell) -> Vec<bool> {
    let status = shell.status();
    let steps = status["steps"].as_array().unwrap();
    steps.iter().map(|step| step["stale"] == true).collect()
}

#[test]
fn a_step_is_stale_while_its_own_files_differ() {
    let shell = at_work(PLAN);
    shell.do_the_work();
    shell.sh("git commit -qam 'Mend the sums'");
    assert_eq!(stale(&shell), [false, false]);

    shell.write("add.py", format!("# Sums\n{ADD}"));
    assert_eq!(stale(&shell), [true, false]);

    shell.write("add.py", ADD);
    assert_eq!(stale(&shell), [false, false]);
}

#[test]
fn done_runs_a_stale_step_again_and_it_stays_red_to_green() {
    let shell = at_work(PLAN);
    shell.do_the_work();
    shell.refused(&["done", "1"], 1, "step_done");

    shell.write("add.py", format!("# Sums\n{ADD}"));
    let step = &shell.json(&["done", "1"])["steps"][0];

    assert_eq!(step["stale"], false);
    assert_eq!(step["evidence"]["failed_before"], true);
}

#[test]
fn a_stale_step_that_fails_is_open_again() {
    let shell = at_work(PLAN);
    shell.do_the_work();

    shell.write("add.py", ADD.replace('+', "*"));
    shell.refused(&["done", "1"], 1, "check_failed");

    assert_eq!(shell.step_states(), ["ready", "done"]);
}

#[test]
fn undo_reopens_only_a_step_that_is_done() {
    let shell = at_work(PLAN);
    shell.refused(&["done", "1", "--undo"], 1, "step_not_done");

    shell.write("add.py", ADD);
    shell.plan(&["done", "1"]).ok();
    shell.plan(&["done", "1", "--undo"]).ok();

    assert_eq!(shell.step_states(), ["ready", "waiting"]);
    assert_eq!(shell.status()["steps"][0]["evidence"], json!(null));
}

#[test]
fn all_does_each_step_in_order_until_one_fails() {
    let shell = at_work(PLAN);

    shell.write("add.py", ADD);
    shell.refused(&["done", "--all"], 1, "check_failed");
    assert_eq!(shell.step_states(), ["done", "ready"]);

    shell.write("add.py", format!("# Sums\n{ADD}"));
    shell.write("double.py", DOUBLE);
    assert_eq!(shell.json(&["done", "--all"])["finished"], json!([1, 2]));
}

#[test]
fn the_short_status_runs_no_git_and_so_reads_no_working_file() {
    let shell = at_work(PLAN);
    let trace = shell.scratch("trace");

    shell
        .env("GIT_TRACE", &trace)
        .plan(&["status", "--short"])
        .ok();

    assert!(!trace.exists());

    shell.env("GIT_TRACE", &trace).plan(&["status"]).ok();
    assert!(shell.read(&trace).contains("built-in: git status"));
}

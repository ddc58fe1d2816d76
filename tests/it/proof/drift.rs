//! Files that changed outside the plan are named, and no others.

use serde_json::{Value, json};

use super::{ADD, PLAN, TEST_ADD, at_work, project};
use crate::shell::Shell;

fn drift(shell: &Shell) -> Value {
    shell.status()["drift"].take()
}

/// Gives the repository a remote, and returns a teammate in a clone of it.
fn teammate(shell: &Shell) -> Shell {
    shell.sh("git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q; git branch -qu origin/main; git remote set-head origin main; git clone -q ../remote.git ../other");
    shell.stranger("bo").cd("../other")
}

#[test]
fn a_file_that_is_added_changed_or_deleted_outside_the_plan_is_drift_committed_or_not() {
    let shell = at_work(PLAN);

    shell.write("add.py", ADD);
    shell.sh("echo x > new.txt; rm notes.txt");
    assert_eq!(drift(&shell), json!(["new.txt", "notes.txt"]));

    shell.sh("git add -A; git commit -qm Work");
    assert_eq!(drift(&shell), json!(["new.txt", "notes.txt"]));
}

#[test]
fn what_was_dirty_before_is_drift_only_once_it_changes_again() {
    let shell = project();
    shell.sh("echo Mine >> notes.txt; echo x > scratch.txt");
    shell.hand_over(PLAN);
    assert_eq!(drift(&shell), json!([]));

    shell.sh("git stash -qu");
    assert_eq!(drift(&shell), json!([]));

    shell.sh("git stash pop -q; echo More >> notes.txt");
    assert_eq!(drift(&shell), json!(["notes.txt"]));
}

#[test]
fn what_a_rebase_brings_is_neither_drift_nor_a_weakened_test() {
    let shell = project();
    let other = teammate(&shell);
    shell.hand_over(PLAN);
    shell.write("add.py", ADD);
    shell.sh("git commit -qam 'Mend add'");

    other.write(
        "tests/test_add.py",
        TEST_ADD.replace("self.assertEqual(add(0, 0), 0)", "pass"),
    );
    other.sh("echo Theirs >> notes.txt; git commit -qam Theirs; git push -q");
    shell.sh("git pull -q --rebase");
    assert_eq!(drift(&shell), json!([]));

    shell.do_the_work();
    assert_eq!(shell.completed(&[])["proof"]["holds"], true);
}

#[test]
fn pushing_a_change_to_the_trusted_branch_does_not_hide_it() {
    let shell = project();
    teammate(&shell);
    shell.hand_over(PLAN);

    shell.sh("echo Mine >> notes.txt; git commit -qam Mine; git push -q");

    assert_eq!(drift(&shell), json!(["notes.txt"]));
}

#[test]
fn the_policy_s_unplanned_files_are_not_drift() {
    let shell = project();
    shell.commit_policy(&[("asha", &shell)], "unplanned: [\"*.txt\"]\n");
    shell.hand_over(PLAN);

    shell.sh("echo x >> notes.txt; echo x > notes.md");

    assert_eq!(drift(&shell), json!(["notes.md"]));
}

#[test]
fn only_the_lock_file_of_a_planned_manifest_is_not_drift() {
    let shell = at_work(&PLAN.replace("`add.py`", "`add.py`, `pyproject.toml`, `crates/core/`"));

    shell.sh("touch uv.lock Cargo.lock package-lock.json");
    assert_eq!(drift(&shell), json!(["Cargo.lock", "package-lock.json"]));

    shell.write("crates/core/Cargo.toml", "");
    assert_eq!(drift(&shell), json!(["package-lock.json"]));
}

#[test]
fn the_plan_s_source_and_set_up_files_are_not_drift_until_they_are_edited() {
    let shell = project();
    shell.plan(&["enter", "Mend the sums"]).ok();
    shell.write("plan.md", PLAN);
    shell.plan(&["submit", "plan.md"]).ok();
    shell.approve().ok();

    shell.plan(&["setup", "claude"]).ok();
    assert_eq!(drift(&shell), json!([]));

    shell.write("plan.md", "Something else");
    assert_eq!(drift(&shell), json!(["plan.md"]));
}

#[test]
fn complete_refuses_drift_until_a_deviation_names_each_file() {
    let shell = at_work(PLAN);
    shell.do_the_work();
    shell.sh("echo x >> notes.txt; mkdir docs; echo x > docs/sums.md");

    let refusal = shell.refused(
        &[
            "complete",
            "-m",
            "Done",
            "--deviation",
            "A typo in notes.txt, and the docs",
        ],
        1,
        "drift",
    );
    assert_eq!(refusal, "1 file changed outside the plan: docs/sums.md");

    let closed = shell.completed(&["A typo in notes.txt.", "docs/ was out of date"]);
    assert_eq!(closed["outcome"], "completed");
    assert_eq!(
        closed["proof"]["drift"],
        json!(["docs/sums.md", "notes.txt"])
    );
    assert_eq!(closed["proof"]["holds"], false);
}

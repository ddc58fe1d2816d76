//! The steps' commands.

use serde_json::json;

use super::team::{THREE, approved, found, outcomes, plan};
use crate::shell::Shell;

fn attached(steps: &[&str]) -> Shell {
    let asha = approved(&plan(steps));
    asha.deliver("", &format!("--steps 1-{}", steps.len()));
    asha
}

#[test]
fn a_failing_step_fails_whatever_was_recorded_and_holds_back_its_dependents() {
    let asha = approved(THREE);
    asha.deliver(
        "touch a b c; for n in 1 2 3; do git plan done $n; done; rm a",
        "",
    );

    let report = asha.ci(&["--json"]).exits(1).json();
    assert_eq!(outcomes(&report), "1 failed, 2 skipped, 3 verified");
    assert_eq!(report["plans"][0]["steps"][1]["detail"], "step 1 failed");
    assert_eq!(found(&report, "untouched", "path"), ["a"]);
}

#[test]
fn no_run_executes_nothing_and_needs_no_checkout() {
    let asha = attached(&["- verify: `touch ../ran`"]);
    asha.sh("git checkout -q main");
    assert_eq!(
        outcomes(&asha.json(&["verify", "--head", "change", "--no-run"])),
        "1 skipped"
    );
    asha.refused(&["verify", "--head", "change"], 2, "not_checked_out");
    assert!(!asha.scratch("ran").exists());
}

#[test]
fn verified_asserted_and_skipped_are_kept_apart() {
    let asha = approved(&plan(&[
        "- verify: `true`",
        "- check: looks",
        "- check: feels",
        "- verify: `false`\n- ci: no",
        "- verify: `false`",
    ]));
    asha.deliver(
        "git plan done 2 --result Fine; git plan complete -m Done --deviation Dropped",
        "--steps 1-4",
    );

    let report = asha.passes();
    assert_eq!(
        outcomes(&report),
        "1 verified, 2 asserted, 3 skipped, 4 skipped, 5 skipped"
    );
    assert_eq!(
        report["totals"],
        json!({"verified": 1, "asserted": 1, "skipped": 3, "failed": 0})
    );
    assert_eq!(report["plans"][0]["steps"][1]["detail"], "asha: Fine");
}

#[test]
fn commands_run_from_the_root_in_dependency_order_and_identical_ones_once() {
    let asha = attached(&[
        "- depends on: 2\n- verify: `echo one >> ../log`",
        "- depends on: 3\n- check: by eye",
        "- verify: `echo three >> ../log`",
        "- verify: `echo three >> ../log`",
    ]);
    let report = asha.cd(".plans").ci(&["--json", "--jobs", "4"]).ok().json();
    assert_eq!(
        outcomes(&report),
        "3 verified, 2 skipped, 1 verified, 4 verified"
    );
    assert_eq!(asha.read("../log"), "three\none\n");
}

#[test]
fn independent_commands_run_side_by_side() {
    let asha = attached(&["- verify: `echo > ../pipe`", "- verify: `cat ../pipe`"]);
    asha.sh("mkfifo ../pipe");
    asha.ci(&["--jobs", "2", "--timeout", "60"]).ok();
    asha.ci(&["--timeout", "0.2"]).exits(1).says("timed out");
}

#[test]
fn shards_share_the_commands_and_keep_dependencies_together() {
    let asha = attached(&[
        "- verify: `echo 1 >> ../log`",
        "- verify: `echo 2 >> ../log`",
        "- depends on: 1\n- verify: `echo 3 >> ../log`",
        "- verify: `echo 4 >> ../log`",
    ]);
    let shard = |shard| outcomes(&asha.ci(&["--json", "--shard", shard]).ok().json());
    assert_eq!(shard("1/2"), "1 verified, 2 skipped, 3 verified, 4 skipped");
    assert_eq!(shard("2/2"), "1 skipped, 2 verified, 3 skipped, 4 verified");
    assert_eq!(asha.read("../log"), "1\n3\n2\n4\n");
}

#[test]
fn baseline_flags_commands_that_prove_nothing() {
    let asha = approved(&plan(&[
        "- files: `a`\n- verify: `test -f a`",
        "- depends on: 1\n- verify: `git show HEAD:README.md > left`",
    ]));
    asha.deliver("touch a", "");
    let report = asha.ci(&["--json", "--baseline"]).ok().json();

    let on_base = [0, 1].map(|at| report["plans"][0]["steps"][at]["passes_on_base"].clone());
    assert_eq!(on_base, [false, true]);
    assert_eq!(found(&report, "passes_on_base", "severity"), ["warning"]);
    assert_eq!(asha.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_command_cannot_change_the_verdict_on_its_own_change() {
    let asha = approved(&plan(&[
        "- files: `a`\n- verify: `git branch -f main HEAD`",
    ]));
    asha.deliver("touch a b", "");
    asha.fails("drift");
}

/// A pipe's reader sees its end only once every process that holds it is gone.
#[test]
fn nothing_that_a_command_started_outlives_it_or_verify() {
    let asha = attached(&[
        "- verify: `exec 3<> ../first; sleep 600 &`",
        "- verify: `(echo > ../first) & cat ../first && touch ../ended`",
        "- verify: `exec 3> ../second; kill -KILL $PPID; sleep 600`",
    ]);
    asha.sh("mkfifo ../first ../second; git-plan verify --timeout 30 & timeout 60 cat ../second");
    assert!(asha.scratch("ended").exists());
}

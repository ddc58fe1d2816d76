//! `verify` before anything is committed, and `attach`.

use serde_json::json;

use super::team::{THREE, approved, delivered, found, outcomes};
use crate::shell::Shell;

#[test]
fn uncommitted_work_is_held_against_the_current_session() {
    let asha = Shell::executing(THREE);
    asha.sh("touch a");
    assert_eq!(
        outcomes(&asha.plan(&["verify", "--json"]).exits(1).json()),
        "1 verified, 2 failed, 3 failed"
    );
    let report = asha.json(&["verify", "--steps", "1"]);
    assert_eq!(found(&report, "not_attached", "severity"), ["warning"]);
    assert_eq!(report["subject"]["uncommitted"], true);

    asha.sh("touch b c d");
    assert_eq!(
        found(
            &asha.plan(&["verify", "--json"]).exits(1).json(),
            "drift",
            "path"
        ),
        ["d"]
    );
    assert_eq!(asha.git(&["status", "--short"]), "?? a\n?? b\n?? c\n?? d");
}

#[test]
fn a_pending_plan_runs_nothing_and_cannot_be_attached() {
    let asha = Shell::pending(&THREE.replace("test -f a", "touch ../ran"));
    asha.plan(&["verify"]).exits(1);
    asha.refused(&["attach"], 1, "not_approved");
    assert!(!asha.scratch("ran").exists());
    assert!(!asha.cwd.join(".plans").exists());
}

#[test]
fn a_session_whose_plan_is_merged_has_no_say_over_later_work() {
    let asha = delivered();
    asha.sh("git checkout -qB main; touch d");
    asha.plan(&["verify"]).ok().says("carries no plan");
}

#[test]
fn commands_that_ran_on_other_files_than_the_commits_are_flagged() {
    let asha = delivered();
    asha.sh("echo edited > a");
    assert_eq!(found(&asha.passes(), "dirty", "severity"), ["warning"]);
}

#[test]
fn attach_writes_the_approved_bytes_and_is_repeatable() {
    let asha = approved(THREE);

    asha.sh("touch a; git plan done 1");
    assert_eq!(asha.agent().json(&["attach"])["steps"], json!([1]));

    let receipt = asha.read(".plans/three.receipt");
    asha.plan(&["attach"]).ok();
    assert_eq!(asha.read(".plans/three.receipt"), receipt);
    assert_eq!(
        asha.read(".plans/three.md"),
        asha.plan(&["show", "--raw"]).stdout
    );
    assert_eq!(asha.git(&["diff", "--cached", "--name-only"]), "");
    assert_eq!(outcomes(&asha.json(&["verify"])), "1 verified");
}

#[test]
fn attach_refuses_steps_that_the_plan_lacks() {
    let asha = approved(THREE);
    asha.refused(&["attach", "--steps", "4"], 1, "unknown_step");
    asha.refused(&["attach", "--steps", "3-1"], 2, "invalid_input");
}

#[test]
fn attach_follows_no_link() {
    let asha = Shell::executing(THREE);
    asha.sh("mkdir ../outside; ln -s ../outside .plans");

    asha.refused(&["attach"], 2, "invalid_input");

    asha.sh("rm .plans; mkdir .plans; ln -s ../../outside/file .plans/three.md; git plan attach");
    assert_eq!(asha.sh("ls ../outside"), "");
}

#[test]
fn the_git_add_that_attach_suggests_works_in_a_sparse_checkout() {
    let asha = approved(THREE);
    asha.git(&["sparse-checkout", "set", "--sparse-index", "src"]);

    let printed = asha.plan(&["attach"]).ok().stdout;
    asha.sh(&printed[printed.find("git add").unwrap()..]);

    assert_eq!(
        asha.git(&["diff", "--cached", "--name-only"]),
        ".plans/three.md\n.plans/three.receipt"
    );
}

use serde_json::json;

use super::plan_of;
use crate::shell::{Run, Shell};

/// Step 2 depends on step 1. Steps 1 to 3 are done, and step 4 is not.
fn under_way() -> Shell {
    let shell = Shell::executing(
        &plan_of(&["true", "true", "true", "true"])
            .replace("Step 2\n", "Step 2\n- depends on: 1\n"),
    );
    for step in ["1", "2", "3"] {
        shell.plan(&["done", step]).ok();
    }
    shell
}

fn amend(shell: &Shell, step: &str, command: &str) -> Run {
    shell
        .agent()
        .plan(&[
            "amend",
            step,
            "--reason",
            "It was wrong",
            "--description",
            "Changed",
            "--verify",
            command,
        ])
        .ok()
}

#[test]
fn the_approved_revision_holds_until_the_amendment_is_signed() {
    let shell = under_way();
    amend(&shell, "4", "touch amended");

    let status = shell.status();
    assert_eq!(
        [
            &status["phase"],
            &status["plan"]["revision"],
            &status["amendment"]["revision"]
        ],
        [&json!("executing"), &json!(1), &json!(2)]
    );
    assert_eq!(status["steps"][3]["verification"], "true");
    shell.refused(&["done", "4"], 1, "step_amended");

    shell.forge(&shell.message("approve"), "");
    shell.refused(&["done", "4"], 1, "step_amended");

    shell.approve().ok();
    shell.plan(&["done", "4"]).ok();
    assert!(shell.cwd.join("amended").exists());
}

#[test]
fn changed_steps_and_their_dependents_lose_their_evidence_for_good() {
    let shell = under_way();
    let original = shell.plan(&["show", "--raw"]).stdout;
    amend(&shell, "1", "test 1");
    shell.plan(&["done", "4"]).ok();

    shell.approve().ok();
    assert_eq!(shell.step_states(), ["ready", "waiting", "done", "done"]);

    shell.submit(&original).ok();
    shell.approve().ok();
    assert_eq!(shell.step_states(), ["ready", "waiting", "done", "done"]);
}

#[test]
fn a_further_amendment_builds_on_the_open_one_and_reject_drops_both() {
    let shell = under_way();
    amend(&shell, "3", "test 3");

    shell.plan(&["request-changes", "-m", "And step 4"]).ok();
    assert_eq!(shell.phase(), "executing");
    assert_eq!(shell.status()["amendment"]["revision"], 2);

    amend(&shell, "4", "test 4");
    assert_eq!(
        shell.json(&["diff"])["steps"],
        json!({"added": [], "changed": [3, 4], "removed": []})
    );

    shell.plan(&["reject"]).ok();
    assert_eq!(shell.status()["amendment"], json!(null));
    assert_eq!(shell.step_states(), ["done", "done", "done", "ready"]);
    assert_eq!(
        shell.sh("git show plan/work:$(git ls-tree --name-only plan/work .plans/)"),
        shell.sh("git plan show --raw")
    );
}

#[test]
fn complete_drops_an_open_amendment() {
    let shell = under_way();
    shell.plan(&["done", "4"]).ok();
    amend(&shell, "1", "false");

    let last = &shell.json(&["complete", "-m", "Done"])["last"];
    assert_eq!(last["outcome"], "completed");
    assert_eq!(last["plan"]["revision"], 1);
}

#[test]
fn an_unsigned_event_cannot_roll_an_approved_amendment_back() {
    let shell = under_way();
    let first = shell.digest();
    amend(&shell, "4", "false");
    shell.approve().ok();
    let rollback = shell.env(
        "MESSAGE",
        format!("{}\nPlan-Restores: {first}", shell.message("reject")),
    );

    rollback
        .sh(r#"git branch -f plan/work $(git commit-tree -p plan/work -m "$MESSAGE" 'plan/work~2^{tree}')"#);
    assert_eq!(shell.status()["steps"][3]["verification"], "false");
}

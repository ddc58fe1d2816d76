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

/// Step 2 depends on step 1, and step 3 on step 2. Step 1 is done.
fn with_files() -> Shell {
    let shell = Shell::executing(
        "# Letters\n\n## Steps\n\n\
         ### 1. Write a\n\nIn ink.\n\n- files: `a`, `x`\n- verify: `true`\n- check: It is neat\n\n\
         ### 2. Write b\n\n- files: `b`\n- depends on: 1\n- verify: `true`\n- ci: no\n\n\
         ### 3. Write c\n\n- files: `c`\n- depends on: 2\n- verify: `true`\n\n\
         ## Risks\n\n- Smudges\n",
    );
    shell.sh("touch a; git plan done 1");
    shell
}

fn proposed(shell: &Shell) -> String {
    shell.plan(&["show", "--amendment", "--raw"]).ok().stdout
}

#[test]
fn only_what_is_given_changes() {
    let shell = with_files();
    let approved = shell.plan(&["show", "--raw"]).stdout;

    shell.sh(
        "git plan amend 1 --add-file y --add-file ./a --drop-file x --verify 'test -e a'
              git plan amend 2 --description '2. Type b'",
    );

    let expected = approved
        .replace(
            "`a`, `x`\n- verify: `true`",
            "`a`, `y`\n- verify: `test -e a`",
        )
        .replace("Write b", "Type b");
    assert_eq!(proposed(&shell), expected);
}

#[test]
fn adding_a_file_holds_no_step_up_and_voids_no_evidence() {
    let shell = with_files();
    shell.sh("git plan amend 1 --add-file y; git plan amend 2 --add-file z; git plan done 2");
    shell.write("y", "y");
    assert_eq!(shell.status()["drift"], json!(["y"]));

    shell.approve().ok();

    let status = shell.status();
    assert_eq!(shell.step_states(), ["done", "done", "ready"]);
    assert_eq!(status["drift"], json!([]));
    assert_eq!(status["steps"][0]["stale"], true);
    assert_eq!(status["steps"][1]["stale"], false);
}

#[test]
fn dropping_a_file_holds_the_step_and_voids_its_evidence() {
    let shell = with_files();
    shell.sh("git plan done 2; git plan amend 1 --drop-file x");
    assert_eq!(shell.status()["steps"][0]["held"], true);

    shell.approve().ok();
    assert_eq!(shell.step_states(), ["ready", "waiting", "waiting"]);
}

#[test]
fn steps_are_added_and_removed_under_one_signature_with_every_reason() {
    let shell = with_files();
    shell
        .agent()
        .sh("git plan amend 2 --remove --reason 'No b'");
    shell.sh(
        "git plan amend --new --description 'Write d' --file d --depends-on 3 --ci no \
              --verify true --reason 'And d'",
    );

    let reasons = json!([
        {"step": 2, "by": "asha's agent", "text": "No b"},
        {"step": 4, "by": "asha", "text": "And d"},
    ]);
    assert_eq!(shell.status()["amendment_reasons"], reasons);
    let text = proposed(&shell);
    let expected = "- check: It is neat\n\n\
        ### 3. Write c\n\n- files: `c`\n- depends on: 1\n- verify: `true`\n\n\
        ### 4. Write d\n\n- files: `d`\n- depends on: 3\n- verify: `true`\n- ci: no\n\n## Risks\n";
    assert!(text.contains(expected), "{text}");

    shell.approve().ok();
    assert_eq!(shell.step_states(), ["done", "ready", "waiting"]);

    shell.sh("git plan amend 3 --add-file e --reason Rejected; git plan reject");
    shell.sh("git plan amend 3 --add-file f --reason Fresh");
    let reasons = json!([{"step": 3, "by": "asha", "text": "Fresh"}]);
    assert_eq!(shell.status()["amendment_reasons"], reasons);
}

#[test]
fn undoing_the_only_change_ends_the_amendment() {
    let shell = with_files();
    shell.sh("git plan amend 1 --add-file y --reason Oops; git plan amend 1 --drop-file y");

    assert_eq!(shell.status()["amendment"], json!(null));
    assert_eq!(shell.step_states(), ["done", "ready", "waiting"]);
}

#[test]
fn an_amendment_that_makes_no_sense_records_nothing() {
    let shell = with_files();
    let tip = shell.status()["tip"].clone();

    for (arguments, error) in [
        ("1", "nothing is given to change in step 1"),
        ("1 --drop-file b", "step 1 does not list `b`"),
        ("1 --add-file ../up", "leaves the repository"),
        ("1 --depends-on 3", "cycle"),
        ("1 --remove --add-file y", "cannot be used with"),
        ("--new", "--description"),
    ] {
        let run = shell.try_sh(&format!("git plan amend {arguments}"));
        run.exits(2).says(error);
    }
    assert_eq!(shell.status()["tip"], tip);
}

#[test]
fn a_step_that_a_completion_recorded_as_skipped_stays_skipped() {
    // Earlier versions voided a step's evidence when a file was added, and then skipped the step.
    let shell = with_files();
    shell.sh("git plan done --all; git plan amend 1 --add-file y");
    shell.approve().ok();

    shell.forge(
        &format!("{}\nPlan-Skipped: 1", shell.message("complete")),
        "",
    );
    let last = &shell.status()["last"];
    assert_eq!(last["progress"]["done"], 2);
    assert_eq!(last["steps"][0]["status"], "skipped");
}

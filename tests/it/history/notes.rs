use serde_json::json;

use crate::shell::{PLAN, Shell};

#[test]
fn context_has_all_that_an_agent_needs_after_compaction() {
    let shell = Shell::executing(PLAN);
    shell.agent().sh("git plan note 'Before'; git plan compact -m 'We chose a bucket'; git plan note 'After'; git plan todo write - <<E\n[{\"id\":\"t\",\"content\":\"Ask Bo\",\"status\":\"pending\"}]\nE");

    shell
        .plan(&["comment", "-m", "Mind the burst", "--step", "1"])
        .ok();
    insta::assert_snapshot!(shell.plan(&["context"]).ok().stdout);
    assert_eq!(
        shell.plan(&["summary"]).stdout,
        "assistant: Before\n\nassistant: After\n"
    );
}

#[test]
fn the_continuation_lasts_until_the_user_speaks_or_a_step_is_done() {
    let shell = Shell::executing(PLAN);
    shell.sh("git plan note --role assistant Thinking; git plan compact -m Short; git plan fork b; git plan fork c; mkdir src; touch src/limit.rs");
    assert!(shell.status()["continuation"].is_string());
    assert!(shell.json(&["note", "- Go"])["continuation"].is_null());
    assert!(shell.json(&["--session", "b", "done", "1"])["continuation"].is_null());
    assert!(shell.json(&["--session", "work", "status"])["continuation"].is_string());
}

#[test]
fn the_budget_drops_the_oldest_notes_before_the_plan_and_says_so() {
    let shell = Shell::executing(PLAN);
    shell.sh("for n in 1 2 3 4 5; do git plan note \"$(printf '%0900d' 0) note $n\"; done");
    let body = shell.json(&["show"])["markdown"]
        .as_str()
        .unwrap()
        .to_owned();

    let fitted = shell
        .plan(&["context", "--budget", "3000"])
        .ok()
        .says("note 5")
        .says("earlier notes (`git plan summary`")
        .says(&body)
        .stdout;
    assert!(fitted.chars().count() <= 3000);
    assert!(!fitted.contains("note 1"));

    let least = shell.json(&["context", "--budget", "1"]);
    assert_eq!(least["markdown"], body);
    assert!(least["text"].as_str().unwrap().contains("Next: step 1"));
    assert_eq!(shell.json(&["context"])["shortened"], false);
}

#[test]
fn an_empty_note_is_no_event() {
    let shell = Shell::executing(PLAN);
    let tip = shell.status()["tip"].clone();

    let status = shell.json(&["note", ""]);
    assert_eq!(status["tip"], tip);
    assert!(status["continuation"].is_null());
}

#[test]
fn what_an_agent_said_is_shown_as_the_agents() {
    let shell = Shell::executing(PLAN);
    shell.agent().sh("mkdir src; touch src/limit.rs; git plan done 1; git plan done 2 --result 'It renders'; git plan comment -m 'Looks fine'; git plan note --role user 'Ship it'");
    shell.plan(&["comment", "-m", "Does it?"]).ok();

    shell
        .plan(&["status"])
        .says("asha's agent: Looks fine")
        .says("asha: Does it?");
    shell
        .plan(&["log"])
        .says("Looks fine  asha's agent")
        .says("Does it?  asha,");
    shell
        .plan(&["summary"])
        .says("user, as the agent tells it: Ship it");
    assert_eq!(shell.status()["steps"][1]["evidence"]["by"], "asha's agent");

    let last = &shell.agent().json(&["complete", "-m", "All done"])["last"];
    assert_eq!(last["by"], "asha's agent");
    assert_eq!(last["approvals"][0]["by"], "asha");
}

#[test]
fn a_fork_can_carry_the_summary_of_the_path_that_it_leaves() {
    let shell = Shell::repo();
    shell.sh("git plan start a; git plan note Shared; git plan enter Goal; git plan note 'A dead end'; git plan fork b --at '~2' --summary");
    let carried = json!([{"role": "assistant", "by_agent": false, "text": "On the path left behind, in session a:\n\nuser: A dead end"}]);

    assert_eq!(shell.json(&["summary", "--since", "a"])["notes"], carried);
    assert_eq!(shell.phase(), "idle");
    assert_eq!(
        shell.plan(&["--session", "a", "summary", "b"]).stdout,
        "user: A dead end\n"
    );
}

#[test]
fn a_larger_budget_reaches_every_note_since_the_compaction_once_and_in_order() {
    let shell = Shell::executing(PLAN);
    shell.sh("
        git plan note Forgotten; git plan compact -m Short
        for size in 1 30000 2 9000 9001 9002 3; do
            git plan note $(printf %0${size}d 0); git plan comment -m Between
        done");

    let sizes = |budget| {
        let context = shell.json(&["context", "--budget", budget]);
        let notes = context["notes"].as_array().unwrap().iter();
        Vec::from_iter(notes.map(|note| note["text"].as_str().unwrap().len()))
    };
    assert_eq!(sizes("100000"), [1, 30000, 2, 9000, 9001, 9002, 3]);
    assert_eq!(sizes("24000")[1..], [9001, 9002, 3]);
}

//! Drift as it happens, and what the person sees when the agent stops.

use super::*;
use crate::shell::PLAN;

const NOTICE: &str = "outside the approved plan";

/// Claude Code has run `tool`.
fn after(shell: &Shell, tool: &str, input: Value) -> Run {
    let mut event = recorded(shell, "claude", "PostToolUse-Bash");
    event["tool_name"] = tool.into();
    event["tool_input"] = input;
    hook(shell, "claude", &event)
}

fn after_writing(shell: &Shell, path: &str) -> Run {
    shell.write(path, "x");
    after(shell, "Write", json!({"file_path": shell.cwd.join(path)}))
}

fn after_running(shell: &Shell, command: &str) -> Run {
    shell.sh(command);
    after(shell, "Bash", json!({"command": command}))
}

fn told(run: Run) -> String {
    let answer = run.ok().json();
    answer["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn under_require_plan() -> Shell {
    let shell = Shell::repo();
    shell.commit_policy(
        &[("asha", &shell)],
        "require_plan: true\nunplanned: [docs]\n",
    );
    shell.propose("work", PLAN);
    shell.approve().ok();
    shell
}

#[test]
fn a_write_outside_the_plan_is_told_at_once_and_once_a_file() {
    let shell = Shell::executing(PLAN);
    passes(write(&shell, "src/other.rs"));
    insta::assert_snapshot!(told(after_writing(&shell, "src/other.rs")), @"
    git plan: src/other.rs changed, outside the approved plan.
    Next: undo that; or add it to a step with the plan_modify tool (`git plan amend N --add-file PATH`); or name the path in a deviation when you complete the plan. Until then, the plan cannot be completed.
    ");
    passes(after_writing(&shell, "src/other.rs"));

    let notice = told(after_running(
        &shell,
        "echo more >> README.md; touch src/limit.rs",
    ));
    assert!(
        notice.starts_with("git plan: README.md changed"),
        "{notice}"
    );
    passes(after_running(&shell, "touch README.md"));

    // The next plan starts afresh.
    shell.plan(&["cancel"]).ok();
    shell.propose("next", &PLAN.replace("3f9a", "4b0c"));
    shell.approve().ok();
    after_writing(&shell, "src/other.rs").says(NOTICE);
}

#[test]
fn what_is_planned_ignored_or_elsewhere_is_not_drift() {
    let shell = Shell::executing(PLAN);
    shell.write(".git/info/exclude", "target/\nnested/\n");
    shell.git(&["worktree", "add", "-q", "nested/other"]);

    for path in [
        "src/limit.rs",
        "tests/limit/a.rs",
        "target/out",
        "../notes.txt",
        "nested/other/x",
        ".git/plan/draft.md",
    ] {
        passes(after_writing(&shell, path));
    }
    passes(after_running(&shell, "touch target/more"));
}

#[test]
fn nothing_is_drift_without_a_plan_in_force() {
    for shell in [Shell::empty(), Shell::repo(), Shell::pending(PLAN)] {
        passes(after_writing(&shell, "x"));
        passes(after_running(&shell, "touch y"));
        passes(replay(&shell, "claude", "Stop"));
    }
}

#[test]
fn the_working_files_are_looked_at_only_after_a_command_that_may_write() {
    let shell = Shell::executing(PLAN);
    shell.write("stray.txt", "x");
    passes(after_running(&shell, "git log | head -1"));
    passes(after_writing(&shell, "src/limit.rs"));

    let event = json!({"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": "make"}});
    let answer = hook(&shell, "claude", &event).says("stray.txt").json();
    assert_eq!(
        answer["hookSpecificOutput"]["hookEventName"],
        "PostToolUseFailure"
    );
}

#[test]
fn each_host_is_told_in_its_own_form() {
    let common = "/hookSpecificOutput/additionalContext";
    for (host, name, field) in [
        ("claude", "PostToolUse-Write", common),
        ("codex", "PostToolUse-apply_patch", common),
        ("gemini", "AfterTool-write_file", common),
        ("opencode", "tool.execute.after-write", "/additionalContext"),
    ] {
        let answer = replay(&Shell::executing(PLAN), host, name).ok().json();
        let notice = answer.pointer(field).unwrap().as_str().unwrap();
        assert!(notice.contains(NOTICE), "{host}: {notice}");
    }
}

#[test]
fn a_write_that_failed_is_not_told() {
    let shell = Shell::executing(PLAN);
    let mut event = recorded(&shell, "gemini", "AfterTool-write_file");
    event["tool_response"]["error"] = json!({"message": "No space left"});
    passes(hook(&shell, "gemini", &event));
}

#[test]
fn our_own_set_up_and_the_hosts_own_plan_are_not_drift() {
    let shell = Shell::executing(PLAN);
    shell.plan(&["setup", "codex"]).ok();
    shell.write(
        shell.home.join(".claude/settings.json"),
        r#"{"plansDirectory": "plans"}"#,
    );
    passes(after_writing(&shell, "plans/p.md"));
    passes(after_running(&shell, "touch src.tmp; rm src.tmp"));

    after_running(&shell, "echo more >> AGENTS.md").says("git plan: AGENTS.md changed");
}

#[test]
fn under_require_plan_a_write_outside_the_plan_is_denied() {
    let shell = under_require_plan();
    shell.write(".git/info/exclude", "*.log\n");
    shell.write("src/stray.rs", "x");
    insta::assert_snapshot!(write(&shell, "src/other.rs").exits(2).stderr, @"
    git plan: src/other.rs is outside the approved plan, so writing it is blocked.
    Next: keep to the plan's files, or ask for this one with the plan_modify tool (`git plan amend N --add-file PATH`) and wait for the approval. Scratch files go outside the repository.
    For the person: the policy has `require_plan`; `git config plan.drift warn` lets such writes through.
    ");

    for line in [
        "echo x > other",
        "make | tee other",
        "sed -i s/a/b/ README.md",
        "cp src/limit.rs other",
        "cd src && touch other.rs",
    ] {
        denies(bash(&shell, line), NOTICE);
    }
    for line in [
        "cd src && echo x > limit.rs",
        "sed -i s/a/b/ src/limit.rs",
        "make > make.log 2> /tmp/errors",
        "cp /tmp/limit.rs src",
        "rm src/stray.rs; git restore README.md",
    ] {
        passes(bash(&shell, line));
    }
    for path in [
        "src/limit.rs",
        "docs/a.md",
        "../notes.txt",
        ".git/plan/draft.md",
    ] {
        passes(write(&shell, path));
    }
}

#[test]
fn only_a_person_chooses_between_warning_and_denial() {
    let strict = under_require_plan();
    denies(bash(&strict, "git config plan.drift warn"), "only a person");
    strict.git(&["config", "plan.drift", "warn"]);
    passes(write(&strict, "other"));

    let shell = Shell::executing(PLAN);
    shell.git(&["config", "plan.drift", "deny"]);
    denies(write(&shell, "other"), "`plan.drift` is `deny`");

    shell.git(&["config", "plan.drift", "off"]);
    denies(write(&shell, "other"), "which is not `warn` or `deny`");
    passes(write(&shell, "src/limit.rs"));
}

#[test]
fn an_unfinished_plan_is_one_line_for_the_person_and_never_a_block() {
    let shell = Shell::executing(PLAN);
    let line = "git plan: not complete, 0 of 2 steps done.";
    for (host, name) in [
        ("claude", "Stop"),
        ("claude", "Stop-active"),
        ("codex", "Stop"),
        ("gemini", "AfterAgent"),
    ] {
        assert_eq!(
            replay(&shell, host, name).ok().json(),
            json!({"systemMessage": line})
        );
    }
    let idle = json!({"input": {"type": "session.idle"}});
    assert_eq!(
        hook(&shell, "opencode", &idle).ok().json(),
        json!({"systemMessage": line})
    );

    shell.write("src/limit.rs", "one");
    shell.plan(&["done", "1"]).ok();
    shell.sh("echo two > src/limit.rs; touch a b c d e");
    assert_eq!(
        replay(&shell, "claude", "Stop").ok().json()["systemMessage"],
        "git plan: not complete, 1 of 2 steps done; step 1 changed since passing; outside the plan: a, b, c and 2 more."
    );
}

//! `git plan doctor`

use super::*;
use crate::shell::PLAN;

/// Asserts the health of one check, that anything amiss has a fix, and returns the check as text.
#[track_caller]
fn check(shell: &Shell, name: &str, health: &str) -> String {
    let report = shell
        .plan(&["doctor", "--json"])
        .exits((health == "failed").into())
        .json();
    let check = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|check| check["name"] == name)
        .unwrap();
    assert_eq!(check["health"], health, "{check}");
    assert_eq!(check["fix"].is_string(), health != "ok");
    check.to_string()
}

#[test]
fn a_host_is_healthy_only_once_its_guard_has_run() {
    let shell = Shell::repo();
    check(&shell, "hosts", "warning");
    shell.plan(&["setup", "codex"]).ok();
    assert!(check(&shell, "codex", "warning").contains("/hooks"));
    replay(&shell, "codex", "PreToolUse-Bash").ok();
    check(&shell, "codex", "ok");
    shell.plan(&["setup", "codex"]).ok();
    check(&shell, "codex", "ok");

    // Codex silently skips hooks that were edited.
    shell.sh("touch -t 200001010000 .git/plan/hooks/codex");
    check(&shell, "codex", "warning");
    shell.sh("rm .codex/config.toml");
    check(&shell, "codex", "failed");
    shell.sh("rm .codex/hooks.json");
    assert!(check(&shell, "codex", "warning").contains("git plan setup codex"));
}

#[test]
fn what_makes_a_submit_fail_is_named() {
    let shell = drafting();
    let lock = format!(
        ".git/refs/heads/plan/{}.lock",
        shell.status()["session"].as_str().unwrap()
    );
    shell.write(&lock, "");
    shell.submit(PLAN).exits(3);
    assert_eq!(shell.phase(), "drafting");
    assert!(check(&shell, "locks", "failed").contains(&lock));

    let shell = Shell::repo();
    shell.git(&["branch", "plan"]);
    check(&shell, "refs", "failed");
    shell.git(&["config", "--global", "--remove-section", "user"]);
    check(&shell, "identity", "failed");
}

#[test]
fn keys_policies_and_histories_are_checked() {
    let shell = Shell::pending(PLAN);
    assert!(check(&shell, "key", "warning").contains("no passphrase"));
    shell.sh("ssh-keygen -q -p -N secret -f ~/key");
    check(&shell, "key", "ok");
    shell.commit_policy(&[("ben", &shell.person("ben"))], "");
    assert!(check(&shell, "key", "warning").contains("does not list"));
    check(&shell, "sessions", "ok");

    corrupt(&shell);
    assert!(check(&shell, "sessions", "failed").contains("git plan fork"));
    shell.commit_policy(&[("asha", &shell)], "quorom: 2\n");
    assert!(check(&shell, "policy", "failed").contains("quorom"));
    shell.sh("rm ~/key ~/key.pub");
    check(&shell, "key", "failed");
}

#[test]
fn claudes_hooks_in_the_main_worktree_serve_a_linked_one() {
    let shell = Shell::repo();
    shell.sh(
        "git plan setup claude; git add -A; git commit -qm 'Set up'; git worktree add -q ../linked",
    );
    let linked = shell.cd("../linked");

    passes(write(&linked, "x"));
    check(&linked, "claude", "ok");
}

#[test]
fn an_unfinished_session_whose_branch_was_deleted_is_reported() {
    let shell = Shell::repo();
    shell.propose("work", PLAN);
    shell.sh("git branch -D plan/work");
    assert!(check(&shell, "sessions", "failed").contains("work"));

    shell.plan(&["switch", "--none"]).ok();
    assert!(check(&shell, "sessions", "warning").contains("work"));
}

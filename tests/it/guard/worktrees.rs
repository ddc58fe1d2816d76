//! Which worktree a path belongs to, and which paths stay open.

use serde_json::json;

use super::*;
use crate::shell::PLAN;

#[test]
fn plan_mode_in_one_worktree_leaves_a_worker_in_another_alone() {
    let planner = drafting();
    planner.git(&["worktree", "add", "-q", "nested/worker"]);
    let worker = planner.cd("nested/worker");
    worker.propose("work", PLAN);
    worker.approve().ok();
    passes(write(&worker, "src/limit.rs"));
    passes(bash(&worker, "cp ../../README.md . && make"));
    denies(write(&planner, "src/limit.rs"), "is in plan mode");

    worker.sh("ln -s ../.. up; ln -s ../../new.txt dangling");
    for path in ["../../x", "up/new/x", "dangling", "missing/../../../x"] {
        denies(write(&worker, path), planner.cwd.to_str().unwrap());
    }
    denies(
        bash(&worker, "git -C ../.. commit -am x"),
        "is in plan mode",
    );
    denies(
        write(&planner.cd(&planner.home), planner.cwd.join("x")),
        "is in plan mode",
    );
}

#[test]
fn an_empty_git_directory_is_no_worktree() {
    let shell = drafting();
    shell.sh("mkdir -p app/.git");
    denies(write(&shell.cd("app"), "x"), "/repo is in plan mode");
}

#[test]
fn a_submodule_is_held_with_its_parent() {
    let shell = Shell::repo();
    shell.sh(
        "git clone -q . ../library; git -c protocol.file.allow=always submodule add -q ../library vendor",
    );
    shell.plan(&["enter", "Goal"]).ok();
    denies(write(&shell.cd("vendor"), "x"), "is in plan mode");
}

#[test]
fn the_draft_that_a_denial_names_can_be_written_and_submitted() {
    let main = Shell::repo();
    main.git(&["worktree", "add", "-qb", "other", "../with space"]);

    for shell in [main.cd("../with space"), main.clone()] {
        shell.plan(&["enter", "Goal"]).ok();
        let denial = denies(write(&shell, "plan.md"), "or write ").stderr;
        let (draft, rest) = denial
            .split_once("or write ")
            .unwrap()
            .1
            .split_once(" and run `")
            .unwrap();

        passes(write(&shell, draft));

        shell.write(draft, PLAN);
        let submit = rest.split_once('`').unwrap().0;
        passes(bash(&shell, submit));

        shell.agent().sh(submit);
        assert_eq!(shell.phase(), "pending");
    }

    passes(write(&main, ".git/plan/draft.md"));

    main.sh("ln -sf ../../README.md .git/plan/draft.md");
    denies(write(&main, ".git/plan/draft.md"), "README.md is blocked");
}

#[test]
fn a_patch_passes_only_if_all_of_its_files_do() {
    let shell = drafting();
    let patch = |lines: &str| {
        call(
            &shell,
            "apply_patch",
            json!({"command": format!("*** Begin Patch\n{lines}\n")}),
        )
    };

    passes(patch(
        "*** Add File: .git/plan/draft.md\n+*** Delete File: x",
    ));
    denies(
        patch("*** Update File: .git/plan/draft.md\n*** Move to: x"),
        "x is blocked",
    );
    denies(
        patch("*** Add File: .git/plan/draft.md\n+a\n  *** Delete File: x"),
        "x is blocked",
    );
}

#[test]
fn a_hosts_plans_may_be_written_wherever_it_is_set_to_keep_them() {
    let shell = drafting();

    denies(write(&shell, "docs/plans/p.md"), "is blocked");

    shell.write(
        ".claude/settings.json",
        r#"{"plansDirectory": "./docs/plans"}"#,
    );
    passes(write(&shell, "docs/plans/p.md"));

    for path in [
        "docs/plans/p.sh",
        "docs/plans/../p.md",
        ".opencode/plans/p.md",
    ] {
        denies(write(&shell, path), "is blocked");
    }

    denies(
        write(&shell, shell.home.join(".claude/CLAUDE.md")),
        "is blocked",
    );
}

#[test]
fn a_scope_binds_only_if_it_names_something() {
    let shell = Shell::repo();
    shell.sh("mkdir -p src/auth docs; touch src/auth/a.rs docs/a.md");
    let read = |path: &str| call(&shell, "Read", json!({"file_path": shell.cwd.join(path)}));
    shell.plan(&["enter", "Goal", "--scope", "src/auth"]).ok();
    passes(read("src/auth/a.rs"));
    passes(read("README.md"));
    passes(call(
        &shell,
        "Grep",
        json!({"pattern": "x", "path": "src/auth"}),
    ));
    denies(read("docs/a.md"), "The scope is src/auth");
    denies(
        call(&shell, "Grep", json!({"pattern": "x"})),
        "The scope is src/auth",
    );
    denies(
        bash(&shell, "cat docs/a.md"),
        "docs/a.md is outside the scope",
    );

    shell.plan(&["cancel"]).ok();
    shell
        .plan(&["enter", "Goal", "--scope", "the auth code"])
        .ok();
    passes(read("docs/a.md"));
}

#[test]
fn a_session_named_in_the_environment_adds_to_the_hold_and_never_lifts_it() {
    let shell = Shell::executing(PLAN);
    let other = shell.env("GIT_PLAN_SESSION", "other");
    other.plan(&["enter", "Goal"]).ok();

    denies(write(&other, "x"), "is in plan mode");

    shell.plan(&["switch", "other"]).ok();
    denies(
        write(&shell.env("GIT_PLAN_SESSION", "work"), "x"),
        "is in plan mode",
    );
}

#[test]
fn what_a_hook_misses_is_shown_to_the_approver() {
    let shell = drafting();
    shell.write("missed.txt", "x");

    replay(&shell, "claude", "PreToolUse-ExitPlanMode").ok();
    assert_eq!(shell.status()["touched"]["paths"], json!(["missed.txt"]));
}

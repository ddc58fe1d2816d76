//! The lifecycle in every kind of repository.

use serde_json::json;

use crate::shell::{PLAN, Shell};

const FILES: &str = "mkdir -p docs src; echo a > docs/a; echo b > src/b; git add .; git commit -qm One; echo c > c; git add c; git commit -qm Two";

/// Runs it all in `folder`, which `set_up` makes.
fn lifecycle(set_up: &str, folder: &str) -> Shell {
    let shell = Shell::empty().person("asha");
    shell.sh(&set_up.replace("FILES", FILES).replace(
        "ORIGIN",
        &format!("git init -q ../o; (cd ../o; git config uploadpack.allowFilter true; {FILES})"),
    ));
    let shell = shell.cd(folder);
    let work = || shell.sh("git --no-optional-locks status --porcelain=v2 --branch");
    let before = work();
    shell.propose("work", PLAN);
    shell.approve().ok();
    assert_eq!(work(), before);
    shell.sh("cd $(git rev-parse --show-toplevel); mkdir -p src; touch src/limit.rs");
    shell.sh("git plan done 1; git plan done 2 --result Seen; git plan complete -m Done; git plan todo add x; git plan todo add y");
    shell.sh(r#"echo "* $(cat ~/key.pub)" > ~/signers; git -c gpg.ssh.allowedSignersFile=~/signers verify-commit plan/work~3; git fsck --strict"#);
    shell.sh("rm -r $(git rev-parse --git-common-dir)/plan/cache");
    let last = &shell.status()["last"];
    assert_eq!(
        (&last["outcome"], &last["progress"]["done"]),
        (&json!("completed"), &json!(2))
    );
    assert_eq!(
        shell.git(&[
            "diff",
            "--name-only",
            "--no-relative",
            "plan/work~6",
            "plan/work"
        ]),
        ".plans/add-rate-limiting-3f9a.md"
    );
    shell
}

macro_rules! works {
    ($($name:ident: $set_up:literal in $folder:literal;)*) => {
        $(#[test] fn $name() { lifecycle($set_up, $folder); })*
    };
}

works! {
    in_a_subdirectory: "git init -q; FILES" in "docs";
    in_a_bare_repositorys_worktree: "ORIGIN; git clone -q --bare ../o ../b; git -C ../b worktree add -q ../w main" in "../w";
    on_a_detached_head: "git init -q; FILES; git switch -q --detach HEAD~1" in ".";
    before_the_first_commit: "git init -q" in ".";
    on_an_unrelated_branch: "git init -q; FILES; git switch -q --orphan other; touch o; git add o; git commit -qm Other" in ".";
    with_reftable: "git init -q --ref-format=reftable; FILES" in ".";
    with_sha256: "git init -q --object-format=sha256; FILES" in ".";
    with_a_split_index: "git init -q; git config core.splitIndex true; FILES" in ".";
    with_a_nested_repository_that_has_no_commit: "git init -q; FILES; git init -q nested" in ".";
    in_a_sparse_checkout: "git init -q; FILES; git sparse-checkout set --sparse-index docs" in ".";
    in_a_shallow_clone: "ORIGIN; git clone -q --depth 1 file://$PWD/../o ." in ".";
    in_a_treeless_clone: "ORIGIN; git clone -q --filter=tree:0 file://$PWD/../o .; git switch -q --detach HEAD~1" in ".";
}

#[test]
fn a_session_with_no_base_and_no_plan_is_whole() {
    Shell::empty().sh("git init -q; git plan start work; git fsck --strict");
}

#[test]
fn each_worktree_has_its_own_session_and_sees_the_others() {
    let main = lifecycle("git init -q; FILES; git worktree add -q ../w", "../w").cd("../repo");
    assert_eq!(main.status()["session"], json!(null));
    assert_eq!(main.json(&["list"])["sessions"][0]["outcome"], "completed");
}

#[test]
fn a_partial_clone_fetches_the_plan_that_it_needs() {
    let shell = Shell::executing(PLAN);
    shell.sh("git config uploadpack.allowFilter true; git clone -q --filter=tree:0 file://$PWD ../clone; git -C ../clone branch plan/work origin/plan/work");
    assert_eq!(
        shell.cd("../clone").json(&["switch", "work"])["phase"],
        "executing"
    );
}

#[test]
fn a_session_cut_off_by_a_shallow_fetch_cannot_be_told() {
    let shell = Shell::executing(PLAN);
    shell.sh("git clone -q --depth 2 --branch plan/work file://$PWD ../clone");
    shell
        .cd("../clone")
        .refused(&["--session", "work", "status"], 3, "missing_object");
}

#[test]
fn from_a_git_hook_the_commit_under_way_is_untouched() {
    let shell = Shell::executing(&super::plan_of(&["test -z \"$GIT_INDEX_FILE$GIT_DIR\""]));
    shell.sh("git worktree add -q ../w; mkdir -p .git/hooks; printf '#!/bin/sh\ngit plan --session work done 1\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit");
    let linked = shell.cd("../w");
    linked.sh("echo more >> README.md; touch untracked; git commit -qam Change");
    assert_eq!(
        (
            linked.git(&["show", "--format=", "--name-only"]).as_str(),
            shell.step_states()
        ),
        ("README.md", vec!["done".to_owned()])
    );
}

#[test]
fn events_have_the_real_identity_or_fail() {
    let shell = Shell::repo();
    shell.git(&["-c", "user.name=On The Line", "plan", "start", "a"]);
    shell
        .env("GIT_AUTHOR_NAME", "In The Env")
        .plan(&["note", "x"])
        .ok();
    shell.sh(
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=User.Name GIT_CONFIG_VALUE_0=Counted git plan note x",
    );
    assert_eq!(
        shell.git(&["log", "--format=%an", "main..plan/a"]),
        "Counted\nIn The Env\nOn The Line"
    );
    shell.git(&["config", "--global", "--unset", "user.email"]);
    shell.refused(&["note", "y"], 1, "no_identity");
}

#[test]
fn a_partial_clone_fetches_nothing_to_list_a_remotes_sessions() {
    let shell = Shell::executing(PLAN);
    shell.git(&["config", "uploadpack.allowFilter", "true"]);
    shell.sh("git clone -q --filter=blob:none file://$PWD ../clone");
    let clone = shell.cd("../clone");
    let objects = || clone.git(&["count-objects", "-v"]);
    let before = objects();

    let listed = &clone.json(&["list"])["sessions"][0];
    clone.plan(&["list", "--search", "limit"]).ok();
    clone.plan(&["why", "src/limit.rs"]).ok();

    assert_eq!(objects(), before);
    assert_eq!(listed["phase"], "not_fetched");
    assert_eq!(listed["session"], "work");
    assert_eq!(
        listed["error"],
        "this partial clone has not fetched the session's files from origin"
    );

    clone.plan(&["sync"]).ok();
    assert_eq!(clone.json(&["list"])["sessions"][0]["phase"], "executing");
}

//! What a command reads, counted in loose objects opened, and that the caches which save it never go stale.

use serde_json::json;

use crate::shell::{PLAN, Shell};

/// The loose objects that `git-plan ARGS` opens, with repeats.
fn objects_read(shell: &Shell, args: &str) -> Vec<String> {
    shell.try_sh(&format!(
        "strace -o ../trace -e trace=open,openat git-plan {args}"
    ));
    let trace = shell.read("../trace");
    let paths = trace.lines().filter_map(|line| line.split('"').nth(1));
    let objects = paths.filter_map(|path| path.split_once("/objects/"));

    let ids = objects.map(|(_, name)| name.replace('/', ""));
    ids.filter(|id| id.len() == 40).collect()
}

fn plan_for(file: &str) -> String {
    format!("# Change {file}\n\n## Steps\n\n### 1. Edit\n\n- files: `{file}`\n")
}

fn sessions_in(shell: &Shell, args: &[&str], key: &str) -> Vec<String> {
    let found = shell.json(args);
    let items = found[key].as_array().unwrap().iter();
    items
        .map(|item| item["session"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn looking_across_sessions_reads_none_that_has_not_moved() {
    let shell = Shell::repo();
    shell.propose("other", &plan_for("other.rs"));
    let other = shell.git(&["rev-parse", "plan/other"]);
    shell.propose("work", PLAN);

    for args in [
        "list",
        "list --search zebra",
        "why src",
        "log --all",
        "doctor",
    ] {
        shell.sh("rm -r .git/plan/cache");
        assert!(objects_read(&shell, args).contains(&other), "{args}");

        shell.plan(&["note", args]).ok();
        assert!(!objects_read(&shell, args).contains(&other), "{args}");
    }
}

#[test]
fn only_a_local_verify_remembers_which_sessions_are_others() {
    let shell = Shell::repo();
    shell.commit_policy(&[("asha", &shell)], "");
    shell.propose("other", &plan_for("other.rs"));
    let other = shell.git(&["rev-parse", "plan/other"]);
    shell.propose("work", &plan_for("a"));
    shell.approve().ok();
    shell.sh("git switch -qc feature; touch a; git plan attach; git add .; git commit -qm Work");

    shell.sh("rm -r .git/plan/cache");
    assert!(objects_read(&shell, "verify --no-run").contains(&other));

    shell.sh("git branch -f main $(git commit-tree -m Later -p main main:)");
    assert!(!objects_read(&shell, "verify --no-run").contains(&other));
    assert!(objects_read(&shell, "verify --no-run --head HEAD").contains(&other));
}

#[test]
fn work_on_one_session_opens_the_ref_of_no_other() {
    let shell = Shell::repo();
    shell.propose("other", PLAN);
    shell.sh(
        "git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main",
    );
    shell.sh("git plan sync; git plan switch --none; git plan start work");

    for args in ["enter Goal", "sync --session work"] {
        shell.sh(&format!(
            "strace -o ../trace -e trace=%file git-plan {args}"
        ));
        let trace = shell.read("../trace");
        assert!(trace.contains("plan/work"), "{args}");
        assert!(!trace.contains("plan/other"), "{args}");
    }
}

#[test]
fn a_merge_replays_no_session_that_it_cannot_affect() {
    let shell = Shell::repo();
    shell.commit_policy(&[("asha", &shell)], "");
    shell.propose("other", PLAN);
    shell.approve().ok();
    let other = shell.git(&["rev-parse", "plan/other"]);
    shell.sh("git plan switch --none; rm -r .git/plan/cache; git plan list");

    shell.sh("echo text > .plans/notes.md; git add .; git commit -qm Merge");
    assert!(!objects_read(&shell, "list").contains(&other));

    shell.commit_policy(&[("ben", &shell.person("ben"))], "");
    assert_eq!(shell.json(&["list"])["sessions"][0]["phase"], "pending");
}

#[test]
fn why_and_search_follow_a_session_that_moves() {
    let shell = Shell::pending(&plan_for("old.rs"));
    let why = |path| sessions_in(&shell, &["why", path], "plans");
    let search = |text| sessions_in(&shell, &["list", "--search", text], "sessions");
    assert_eq!(why("old.rs"), ["work"]);
    assert!(search("NEW/").is_empty());

    shell.submit(&plan_for("new/*.rs")).ok();
    assert!(why("old.rs").is_empty());
    assert_eq!(why("new/a.rs"), ["work"]);
    assert_eq!(why("new"), ["work"]);
    assert!(why("new/a.md").is_empty());
    assert_eq!(search("NEW/"), ["work"]);
}

#[test]
fn verify_reads_a_large_plans_folder_once() {
    let shell = Shell::repo();
    shell.sh("mkdir .plans; for n in $(seq 200); do echo $n > .plans/$n.txt; done; git add .");
    shell.commit_policy(&[("asha", &shell)], "");
    shell.propose("work", PLAN);
    shell.approve().ok();
    shell.sh("git switch -qc feature; mkdir src; touch src/limit.rs; git plan done 1");
    shell.sh("git plan attach --steps 1; git add .; git commit -qm Work");

    let read = objects_read(&shell, "verify --no-run --head HEAD");
    for commit in ["main", "HEAD", "plan/work"] {
        let folder = shell.git(&["rev-parse", &format!("{commit}:.plans")]);
        let times = read.iter().filter(|id| **id == folder).count();
        assert_eq!(times, 1, "{commit}");
    }
}

#[test]
fn a_file_that_an_amendment_drops_is_denied_at_once() {
    let shell = Shell::executing(&plan_for("old"));
    shell.sh("git config plan.drift deny");
    let write = |path: &str| {
        let event = json!({
            "hook_event_name": "PreToolUse",
            "cwd": shell.cwd,
            "tool_name": "Write",
            "tool_input": {"file_path": shell.cwd.join(path), "content": ""},
        });
        shell.plan_with(&["hook", "claude"], event.to_string())
    };
    write("old/a.rs").ok();
    write("older.rs").exits(2);

    shell.submit(&plan_for("new")).ok();
    write("new/a.rs").exits(2);
    shell.approve().ok();
    write("new/a.rs").ok();
    write("old/a.rs").exits(2);
}

#[test]
fn the_context_reads_no_commit_for_the_newest_notes() {
    let shell = Shell::executing(PLAN);
    shell.plan(&["note", "First"]).ok();
    let first = shell.git(&["rev-parse", "plan/work"]);
    shell.plan(&["note", "Second"]).ok();

    assert!(!objects_read(&shell, "context").contains(&first));
    shell.plan(&["context"]).says("user: First\n\nuser: Second");
}

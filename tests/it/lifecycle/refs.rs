//! Reflogs, shared repositories, and a session whose branch is deleted.

use serde_json::json;

use crate::shell::{BINARY, PLAN, Run, Shell};

/// Asha in a repository that `git init` made with `options`.
fn repo_with(options: &str) -> Shell {
    let shell = Shell::empty().person("asha");
    shell.sh(&format!(
        "git init -q {options}; echo hello > README.md; git add .; git commit -qm Begin"
    ));
    shell
}

fn on_each_ref_format(test: impl Fn(Shell)) {
    for format in ["files", "reftable"] {
        test(repo_with(&format!("--ref-format={format}")));
    }
}

/// What the guard answers when an agent is about to write a file.
fn guarded_write(shell: &Shell) -> Run {
    let event = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "one",
        "cwd": shell.cwd,
        "tool_name": "Write",
        "tool_input": {"file_path": shell.cwd.join("README.md"), "content": "x"},
    });
    shell.plan_with(&["hook", "claude"], event.to_string())
}

/// Runs the command that the error of `args` suggests at `index`.
fn follow_hint(shell: &Shell, args: &[&str], index: usize) {
    let error = shell.plan(&[&["--json"], args].concat()).exits(1).json();
    let hint = error["error"]["hint"].as_str().unwrap();
    shell.sh(hint.split('`').nth(2 * index + 1).unwrap());
}

#[test]
fn every_move_of_a_session_or_a_todo_list_is_in_its_reflog() {
    on_each_ref_format(|shell| {
        shell.propose("work", PLAN);
        shell.sh("git plan todo add One; git plan todo add Two");

        for (name, commits) in [
            ("plan/work", "main..plan/work"),
            ("refs/plans/todo/default", "refs/plans/todo/default"),
        ] {
            assert_eq!(
                shell.git(&["log", "-g", "--format=%H %gn <%ge> %gs", name]),
                shell.git(&["log", "--format=%H %cn <%ce> git plan: %s", commits])
            );
        }
        shell.sh("git fsck --strict");
    });
}

#[test]
fn no_reflog_is_started_where_git_is_told_to_keep_none() {
    on_each_ref_format(|shell| {
        shell.plan(&["start", "logged"]).ok();
        shell.git(&["config", "core.logAllRefUpdates", "false"]);
        shell.sh("git plan note One; git plan start work; git plan note Two");

        assert_eq!(shell.git(&["reflog", "plan/work"]), "");
        assert_eq!(shell.git(&["reflog", "plan/logged"]).lines().count(), 2);
    });
}

#[test]
fn a_deleted_plan_survives_gc_and_holds_the_guard_until_it_is_back() {
    on_each_ref_format(|shell| {
        shell.propose("work", PLAN);
        let before = shell.status();
        shell.sh("git branch -D plan/work; git reflog expire --expire=now --all");
        shell.sh("git gc -q --prune=now; rm -r .git/plan/cache");

        insta::allow_duplicates! {
            insta::assert_snapshot!(shell.plan(&["status"]).exits(1).stderr, @r"
            error: the branch plan/work was deleted while its plan waited for approval
            hint: `git branch plan/work refs/plans/last/work` brings it back; `git plan switch --none` lets it go
            ");
        }
        for command in ["show", "log", "context", "next"] {
            shell.refused(&[command], 1, "session_deleted");
        }
        guarded_write(&shell)
            .exits(2)
            .says("git branch plan/work refs/plans/last/work");

        follow_hint(&shell, &["status"], 0);
        assert_eq!(shell.status(), before);
    });
}

#[test]
fn only_a_person_lets_go_of_a_session_deleted_in_plan_mode() {
    for way_out in [["switch", "--none"], ["start", "other"]] {
        let shell = Shell::pending(PLAN);
        shell.git(&["branch", "-D", "plan/work"]);

        shell.agent().plan(&way_out).exits(1);
        shell.agent().plan(&["enter", "Something else"]).exits(1);
        guarded_write(&shell).exits(2);

        shell.plan(&way_out).ok();
        assert_eq!(shell.phase(), "idle");
        guarded_write(&shell).ok();
    }
}

#[test]
fn a_session_deleted_after_its_approval_is_named_but_holds_nothing() {
    let shell = Shell::executing(PLAN);
    shell.git(&["branch", "-D", "plan/work"]);

    shell.refused(&["status"], 1, "session_deleted");
    guarded_write(&shell).ok();
    shell.agent().plan(&["switch", "--none"]).ok();
}

#[test]
fn a_deleted_session_that_is_not_current_comes_back_or_is_let_go() {
    let shell = Shell::repo();
    shell.propose("team/work", PLAN);
    let tip = shell.git(&["rev-parse", "plan/team/work"]);
    shell.sh("git branch -D plan/team/work; git plan start other");
    guarded_write(&shell).ok();
    guarded_write(&shell.env("GIT_PLAN_SESSION", "team/work")).exits(2);

    follow_hint(&shell, &["switch", "team/work"], 0);
    assert_eq!(shell.git(&["rev-parse", "plan/team/work"]), tip);

    shell.sh("git branch -D plan/team/work; git plan start team");
    follow_hint(&shell, &["switch", "team/work"], 1);
    shell.refused(&["switch", "team/work"], 2, "unknown_session");
}

#[test]
fn a_fork_made_with_plain_git_is_kept_too() {
    let shell = Shell::pending(PLAN);
    shell.sh("git branch plan/copy plan/work; git plan switch copy; git branch -D plan/copy");

    guarded_write(&shell).exits(2).says("plan/copy was deleted");
}

#[test]
fn archived_and_finished_sessions_go_quietly() {
    let shell = Shell::pending(PLAN);
    shell.plan(&["archive"]).ok();
    assert_eq!(shell.status()["session"], json!(null));

    shell.propose("over", PLAN);
    shell.sh("git plan cancel; git branch -D plan/over");
    assert_eq!(shell.status()["session"], json!(null));
    guarded_write(&shell).ok();

    let kept = || shell.git(&["for-each-ref", "--format=%(refname)", "refs/plans/last"]);
    assert_eq!(kept(), "refs/plans/last/over");
    shell.plan(&["archive", "--finished"]).ok();
    assert_eq!(kept(), "");
}

/// Commands that between them write every kind of file that we keep in the git directory.
const WORK: &str = "git plan start work; git plan enter Goal; git plan submit ../plan.md
    git plan todo add One; git plan todo add Two; git plan status";

#[test]
#[cfg(unix)]
fn all_that_is_written_in_a_shared_repository_has_the_modes_that_git_gives() {
    for (shared, umask, folders, files, objects) in [
        ("group", "022", "2775", "664", "444"),
        ("group", "077", "2770", "660", "440"),
        ("all", "077", "2775", "664", "444"),
        ("0660", "022", "2770", "660", "440"),
    ] {
        let shell = repo_with(&format!("--shared={shared}"));
        shell.write("../plan.md", PLAN);
        shell.sh("find .git | sort > ../before");
        shell.sh(&format!("umask {umask}; {WORK}"));

        let added = shell.sh("find .git | sort | comm -13 ../before -");
        assert!(added.contains(".git/logs/refs/plans/todo/default"));
        for path in added.lines() {
            let found = std::fs::metadata(shell.cwd.join(path)).unwrap();
            let mode = std::os::unix::fs::MetadataExt::mode(&found);
            let mode = format!("{:o}", mode & 0o7777);
            let allowed = match path {
                _ if found.is_dir() => vec![folders],
                _ if path.starts_with(".git/objects") => vec![objects],
                // Private files are for the group alone.
                _ if path.starts_with(".git/plan") => vec![files, "660"],
                _ => vec![files],
            };
            assert!(
                allowed.contains(&mode.as_str()),
                "{path} is {mode} under {shared} and umask {umask}"
            );
        }
    }
}

#[test]
#[cfg(unix)]
fn working_files_keep_the_umask_in_a_shared_repository() {
    let shell = repo_with("--shared=all");
    shell.sh("umask 077; git plan init --team --ci none");

    assert_eq!(
        shell.sh("find .plans/policy.yml -perm 600"),
        ".plans/policy.yml"
    );
}

#[test]
#[ignore = "needs root, to be two other users"]
fn two_users_take_turns_in_a_shared_repository() {
    let shell = repo_with("--shared=group");
    shell.write("../plan.md", PLAN);
    std::fs::copy(BINARY, shell.scratch("git-plan")).unwrap();
    shell.sh("git config --global safe.directory '*'; chown -R 60001:60000 .; chmod -R a+rX ..");

    let by = |user: u32, script: &str| {
        shell.env("SCRIPT", script).sh(&format!(
            "umask 022; PATH=$PWD/..:$PATH setpriv --reuid {user} --regid 60000 --clear-groups sh -ec \"$SCRIPT\""
        ))
    };
    by(60001, "git plan enter Goal; git plan todo add One");
    by(60002, "git plan submit ../plan.md; git plan todo add Two");
    by(60001, "git plan comment -m Fine; git plan start next");
    by(60002, "git plan note Hello; git fsck --strict");
    assert_eq!(by(60002, "find .git -type d ! -writable"), "");
}

/// `shell` with `safe.directory` set to each of `values` through `GIT_CONFIG_COUNT`.
fn with_safe_directories(shell: &Shell, values: &[&str]) -> Shell {
    let mut shell = shell.env("GIT_CONFIG_COUNT", values.len().to_string());
    for (index, value) in values.iter().enumerate() {
        shell = shell
            .env(&format!("GIT_CONFIG_KEY_{index}"), "safe.directory")
            .env(&format!("GIT_CONFIG_VALUE_{index}"), value);
    }
    shell
}

#[test]
fn git_decides_when_the_environment_takes_safe_directories_back() {
    let shell = Shell::repo().env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    shell.sh("git config --global safe.directory '*'");

    with_safe_directories(&shell, &[""]).refused(&["status"], 3, "not_owned");
    with_safe_directories(&shell, &["", shell.cwd.to_str().unwrap()])
        .plan(&["status"])
        .ok();
}

#[test]
#[ignore = "needs root, to give the repository away"]
fn safe_directory_counts_from_the_environment_and_never_from_the_repository() {
    let shell = Shell::repo();
    shell.sh("git config safe.directory '*'; mkdir inner; chown -R 60001 .");
    shell.refused(&["status"], 3, "not_owned");
    with_safe_directories(&shell, &["/elsewhere"]).refused(&["status"], 3, "not_owned");

    let trusting = with_safe_directories(&shell, &[shell.cwd.to_str().unwrap()]);
    guarded_write(&trusting).ok();
    trusting.cd("inner").propose("work", PLAN);
    guarded_write(&trusting).exits(2).says("is in plan mode");
    shell.sh("git -c safe.directory='*' plan note Hello");
}

#[test]
#[cfg(target_os = "linux")]
fn the_program_is_position_independent() {
    /// The ELF type of what can be loaded at any address.
    const ET_DYN: u16 = 3;

    let mut header = [0; 18];
    let mut program = std::fs::File::open(BINARY).unwrap();
    std::io::Read::read_exact(&mut program, &mut header).unwrap();
    assert_eq!(u16::from_ne_bytes([header[16], header[17]]), ET_DYN);
}

#[test]
fn the_next_event_mends_a_last_tip_that_a_power_cut_left_empty() {
    let shell = Shell::pending(PLAN);
    shell.write(".git/refs/plans/last/work", "");

    shell.plan(&["note", "Back again"]).ok();

    assert_eq!(
        shell.git(&["rev-parse", "refs/plans/last/work"]),
        shell.git(&["rev-parse", "plan/work"])
    );
    shell.git(&["fsck", "--strict"]);
}

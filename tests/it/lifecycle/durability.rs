//! Locks, and writers that race. `faults` has the rest.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::shell::{PLAN, Shell};

const LOCK: &str = ".git/refs/heads/plan/work.lock";

#[test]
fn of_parallel_enters_one_wins() {
    let shell = Shell::repo();
    assert_eq!(
        shell.sh(
            "for n in 1 2 3 4 5 6; do git plan enter Goal > /dev/null 2>&1 && echo won & done; wait"
        ),
        "won"
    );
    assert_eq!(
        shell
            .git(&["for-each-ref", "refs/heads/plan"])
            .lines()
            .count(),
        1
    );
}

#[test]
fn a_live_gits_lock_is_never_removed_and_the_write_fails_whole() {
    let shell = Shell::pending(PLAN);
    let before = shell.status();
    let mut git = shell
        .command("git")
        .args(["update-ref", "--stdin"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    write!(
        git.stdin.as_ref().unwrap(),
        "start\nverify refs/heads/plan/work {}\nprepare\n",
        before["tip"].as_str().unwrap()
    )
    .unwrap();

    let mut answers = BufReader::new(git.stdout.take().unwrap()).lines();
    assert_eq!(answers.nth(1).unwrap().unwrap(), "prepare: ok");

    // As if one of ours had been killed while it waited for that very lock.
    shell.sh("mkdir -p .git/plan/moving; touch .git/plan/moving/x; ln -s refs/heads/plan/work .git/plan/moving/x.name");
    shell
        .submit("A revision.")
        .exits(3)
        .says("work.lock is held by another process");
    assert!(shell.cwd.join(LOCK).exists());
    assert_eq!(shell.status(), before);

    drop(git.stdin.take());
    git.wait().unwrap();
    shell.submit("A revision.").ok();
}

#[test]
fn the_lock_of_a_killed_writer_heals() {
    let shell = Shell::pending(PLAN);

    // Kills the writer at the moment that it would put its lock in the ref's place.
    shell.try_sh("strace -o /dev/null -e trace=/^rename -e inject=/^rename:signal=KILL -P \"$PWD/.git/refs/heads/plan/work.lock\" git-plan note lost");
    assert!(shell.cwd.join(LOCK).exists(), "this test needs strace");

    shell.plan(&["note", "kept"]).ok();
    assert_eq!(shell.plan(&["summary"]).stdout, "user: kept\n");
    assert!(!shell.cwd.join(LOCK).exists());
}

#[test]
fn a_todos_objects_and_their_folders_reach_the_disk_before_its_ref_moves() {
    let shell = Shell::repo();
    shell.sh("git plan todo add First");
    shell.sh("strace -f -o ../trace -e trace=fsync,fdatasync,/^rename git-plan todo add Second");

    let trace = shell.read("../trace");
    let (before, after) = trace.split_once("todo/default.lock").unwrap();
    let ended = |calls: &str| {
        let syncs = calls.lines().filter(|line| line.contains("sync"));
        syncs.filter(|line| line.ends_with("= 0")).count()
    };
    // Three objects, the folder of each, and the ref's new value. Then the ref's folder.
    assert_eq!((ended(before), ended(after)), (7, 1), "{trace}");
}

#[test]
fn a_todo_whose_objects_cannot_reach_the_disk_is_refused_and_changes_nothing() {
    let shell = Shell::repo();
    shell.sh("git plan todo add First");
    let before = shell.json(&["todo"]);

    shell
        .try_sh("strace -f -o /dev/null -e inject=fsync:error=EIO git-plan todo add Second")
        .exits(3);
    assert_eq!(shell.json(&["todo"]), before);
    shell.git(&["fsck", "--strict"]);
}

#[test]
fn a_commit_has_the_bytes_that_git_would_give_it() {
    let shell = Shell::repo()
        .env("GIT_AUTHOR_NAME", "Zoë Ñ")
        .env("GIT_AUTHOR_DATE", "2027-01-01T12:00:00-03:30")
        .env("GIT_COMMITTER_DATE", "2027-01-01T12:00:00+05:45");
    shell.sh("git plan todo add First; git plan todo add Second");

    let by_git = shell.sh(r#"
        list=refs/plans/todo/default
        git commit-tree -p $list~ -m 'Add "Second"' $(git ls-tree $list | git mktree)"#);
    assert_eq!(shell.git(&["rev-parse", "refs/plans/todo/default"]), by_git);
}

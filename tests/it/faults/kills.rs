//! `kill -9` at a random moment of a write. `GIT_PLAN_TEST_KILLS` is how many, for each write on each backend.

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Instant;

use super::{effort, on_each_backend};
use crate::lifecycle::eventually;
use crate::shell::{BINARY, PLAN, Shell};

/// Kills `args` again and again. `view` must then print what it did before, or what it does after a whole run.
fn survives(shell: &Shell, args: &[&str], view: &str, undo: &str) {
    let old = shell.sh(view);
    let started = Instant::now();
    shell.plan(args).ok();
    let duration = started.elapsed();
    let new = shell.sh(view);
    assert_ne!(old, new);
    let mut random = fastrand::Rng::with_seed(1);
    let mut outcomes = [0, 0];
    for _ in 0..effort("GIT_PLAN_TEST_KILLS", 8) {
        shell.sh(undo);
        let mut victim = shell
            .command(BINARY)
            .args(args)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap();
        std::thread::sleep(duration.mul_f64(random.f64() * 1.2));
        let group = rustix::process::Pid::from_child(&victim);
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        let _ = victim.wait();
        eventually("the git that it started ends", || {
            shell.try_sh("pgrep -f -- \"--git-dir[ ]$PWD/\"").code == Some(1)
        });
        let now = shell.sh(view);
        assert!(now == old || now == new, "{now}");
        outcomes[usize::from(now == new)] += 1;
        shell.sh("git commit -q --allow-empty -m Mine; git plan --session work comment -m Next; git fsck --strict --no-dangling");
    }
    println!(
        "{args:?}: {} left the old state and {} the new",
        outcomes[0], outcomes[1]
    );
}

fn pending(test: impl Fn(&Shell, &str)) {
    on_each_backend(|shell| {
        shell.propose("work", PLAN);
        test(
            &shell,
            &format!(
                "git branch -f plan/work {}",
                shell.git(&["rev-parse", "plan/work"])
            ),
        );
    });
}

#[test]
fn a_killed_append() {
    pending(|shell, undo| {
        shell.write("../next.md", "A revision.");
        survives(
            shell,
            &["submit", "../next.md"],
            "git plan show --raw",
            undo,
        );
    });
}

#[test]
fn a_killed_approval() {
    pending(|shell, undo| {
        survives(
            shell,
            &["approve", "--digest", &shell.digest()],
            "git plan status --short",
            undo,
        )
    });
}

#[test]
fn a_killed_import() {
    pending(|shell, _| {
        shell.sh("git plan start a; git plan note One; git plan fork b --at '~1'; git plan note Two; git plan export --all > ../all.jsonl; git plan switch work");
        let undo = "git update-ref -d refs/heads/plan/a; git update-ref -d refs/heads/plan/b";
        shell.sh(undo);
        survives(shell, &["import", "../all.jsonl"], "git plan list", undo);
    });
}

//! A sync that is killed. `GIT_PLAN_TEST_KILLS` asks for more kills.

use std::process::Stdio;
use std::time::Instant;

use super::{Team, WIDE};
use crate::faults::effort;
use crate::shell::{BINARY, Shell};

/// Bo has something of every kind to sync: events to move, one to set aside, and sessions that are new or archived.
fn diverged(backend: &str) -> Team {
    let team = Team::from(Shell::empty().env("GIT_DEFAULT_REF_FORMAT", backend), "");
    team.asha.sh("git plan start old; git plan sync");
    team.asha.propose("work", WIDE);
    team.asha.approve().ok();
    team.join();
    team.asha
        .sh("git plan done 1; git plan start theirs; git plan sync");
    team.bo
        .sh("git plan done 1; git plan done 2; git plan archive old; git plan start ours");
    team
}

fn killed_anywhere(backend: &str) {
    let Team { bo, remote, .. } = &diverged(backend);
    let outside = bo.cd("..");
    outside.sh("mkdir saved; cp -a bo remote.git saved");
    let (old, started) = (bo.sessions(), Instant::now());
    bo.sync();
    let (new, whole, mut random) = (
        bo.sessions(),
        started.elapsed(),
        fastrand::Rng::with_seed(1),
    );
    for _ in 0..effort("GIT_PLAN_TEST_KILLS", 12) {
        outside.sh("rm -rf bo remote.git; cp -a saved/* .");
        let mut sync = bo
            .command(BINARY)
            .arg("sync")
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(whole.mul_f64(random.f64()));
        sync.kill().unwrap();
        sync.wait().unwrap();

        let left = bo.sessions();
        assert!(
            left.lines()
                .all(|line| old.contains(line) || new.contains(line)),
            "{left}"
        );
        assert!(
            old.lines()
                .all(|line| left.contains(line.split_once(' ').unwrap().1)),
            "lost from {left}"
        );
        bo.sh("git plan status --session work; git commit -q --allow-empty -m Mine");
        bo.sync();
        assert_eq!(
            [bo.sessions(), remote.sessions()],
            [new.clone(), new.clone()]
        );
        outside.sh("git -C bo fsck --no-dangling; git -C remote.git fsck --no-dangling");
    }
}

#[test]
fn with_refs_in_files_it_leaves_the_old_state_or_the_new() {
    killed_anywhere("files");
}

#[test]
fn with_reftable_it_leaves_the_old_state_or_the_new() {
    killed_anywhere("reftable");
}

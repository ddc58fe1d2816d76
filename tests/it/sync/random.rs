//! Three clones that work and sync at random. `GIT_PLAN_TEST_SEEDS` asks for more runs.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::Value;

use super::{Team, WIDE, each};
use crate::faults::effort;
use crate::shell::Shell;

const USUAL_SEEDS: u64 = 2;
const MOVES: usize = 120;

struct World {
    team: Team,
    quorum: usize,
    random: Rng,
    /// The text or digest of each acknowledged write.
    written: Vec<String>,
    todos: Vec<String>,
    /// Each approval that somebody made: its commit, and the digest that they saw.
    given: HashSet<(String, String)>,
}

impl World {
    fn play(&mut self, turn: usize) {
        let shell = self.team.all()[self.random.usize(..3)].clone();
        let (mark, status) = (format!("mark-{turn}-"), shell.status());
        let (step, name) = (
            self.random.u8(1..=4).to_string(),
            ["work", "work", "side"][self.random.usize(..3)],
        );
        let args: &[&str] = match (self.random.u8(..20), status["phase"].as_str().unwrap()) {
            (0..5, _) => return self.sync(&shell),
            _ if status["session"].is_null() => {
                return drop(shell.try_sh(&format!(
                    "git plan switch {name} || git plan archive --undo {name}"
                )));
            }
            (5, _) => {
                return drop(
                    shell.try_sh(&format!("git plan start {name} || git plan switch {name}")),
                );
            }
            (6, _) => &["note", &mark],
            (7, _) => &["todo", "add", &mark],
            (8, "idle") => &["archive"],
            (_, "idle") => &["enter", &mark],
            (8, _) => &[
                ["cancel", "reject", "request-changes"][self.random.usize(..3)],
                "-m",
                &mark,
            ],
            (9, _) | (_, "drafting") => return self.submit(&shell, &mark),
            (10, "pending") => return forge_approval(&shell, &status),
            (_, "pending") | (10, _) => return self.approve(&shell, &mark),
            (11, _) => &["complete", "-m", &mark, "--deviation", "some"],
            (12, _) => &["amend", &step, "--reason", &mark, "--description", &mark],
            (13, _) => &["next", "--take-over", &step, "--local", "--agent", &mark],
            _ => &["done", &step, "--result", &mark],
        };
        let run = shell.plan(args);
        assert!(matches!(run.code, Some(0 | 1)), "{args:?}: {run:?}");
        match args[0] {
            _ if run.code != Some(0) => {}
            "todo" => self.todos.push(mark.clone()),
            "archive" => {}
            _ => self.written.push(mark.clone()),
        }
    }

    fn submit(&mut self, shell: &Shell, mark: &str) {
        shell.submit(&format!("{WIDE}\n## Risks\n\n{mark}\n")).ok();
        self.written.push(shell.digest());
    }

    fn approve(&mut self, shell: &Shell, mark: &str) {
        let digest = shell.digest();
        if shell
            .plan(&["approve", "--digest", &digest, "-m", mark])
            .code
            == Some(0)
        {
            self.given
                .insert((shell.status()["tip"].as_str().unwrap().to_owned(), digest));
            self.written.push(mark.to_owned());
        }
    }

    fn sync(&mut self, shell: &Shell) {
        shell.plan(&["sync", "--all", "--todos"]).ok();
        for session in each(&shell.json(&["list"])["sessions"], "session") {
            self.has_only_given_authority(&shell.json(&[
                "status",
                "--session",
                session.as_str().unwrap(),
            ]));
        }
    }

    fn has_only_given_authority(&self, status: &Value) {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let counted: Vec<_> = status["approvals"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|one| one["counted"] == true)
            .collect();
        for approval in &counted {
            assert!(
                self.given
                    .contains(&(text(&approval["commit"]), text(&status["plan"]["digest"]))),
                "{status}"
            );
        }
        let people: HashSet<_> = counted
            .iter()
            .map(|approval| text(&approval["by"]))
            .collect();
        assert!(
            status["phase"] != "executing" || people.len() >= self.quorum,
            "{status}"
        );
    }
}

/// An approval with no signature, in a clone where every commit gets one from a key that counts.
fn forge_approval(shell: &Shell, status: &Value) {
    let [session, id, digest] = [
        &status["session"],
        &status["plan"]["id"],
        &status["plan"]["digest"],
    ]
    .map(|text| text.as_str().unwrap());
    shell.sh(&format!(
        "b=refs/heads/plan/{session}; git update-ref $b $(git commit-tree $b: -p $b -m Approve \
         -m 'Plan-Event: approve\nPlan-Id: {id}\nPlan-Digest: {digest}')"
    ));
}

#[test]
fn clones_converge_lose_nothing_and_gain_no_authority() {
    for seed in 0..effort("GIT_PLAN_TEST_SEEDS", USUAL_SEEDS) {
        println!("seed {seed}");
        let (quorum, random) = (1 + seed as usize % 2, Rng::with_seed(seed));
        let team = Team::pending(&format!("quorum: {quorum}\n"));
        team.bo.sh(
            "git config commit.gpgSign true; git config gpg.format ssh; git config user.signingKey ~/key",
        );
        let mut world = World {
            team,
            quorum,
            random,
            written: Vec::new(),
            todos: Vec::new(),
            given: HashSet::new(),
        };
        (0..MOVES).for_each(|turn| world.play(turn));
        let shells = world.team.all().map(Shell::clone);
        shells
            .iter()
            .chain(&shells)
            .for_each(|shell| world.sync(shell));

        let World {
            team,
            written,
            todos,
            given,
            ..
        } = world;
        let log = team.remote.git(&[
            "log",
            "--format=%H %B",
            "--branches=plan/*",
            "--glob=refs/plans/archive/*",
        ]);
        let was_lively = !given.is_empty() && team.remote.sessions().contains("-kept-");
        assert!(
            was_lively || seed >= USUAL_SEEDS,
            "the run was too quiet to show anything"
        );
        for mark in written.iter().chain(given.iter().map(|(commit, _)| commit)) {
            assert!(log.contains(mark), "{mark} is lost");
        }
        for shell in team.all() {
            assert_eq!(shell.sessions(), team.remote.sessions());
            let held = each(&shell.json(&["todo"])["todos"], "content");
            assert!(
                held.len() == todos.len()
                    && todos
                        .iter()
                        .all(|todo| held.contains(&todo.as_str().into()))
            );
        }
    }
}

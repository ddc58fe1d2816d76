//! `git plan run`, with shell scripts for agents.

mod attempts;
mod branch;
mod cheats;
mod faults;
mod machines;
mod meanwhile;
mod parallel;
mod terminal;
mod worktrees;

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use serde_json::Value;

use crate::lifecycle::eventually;
use crate::shell::{BINARY, Run, Shell};

/// Does step N of a [`plan`].
const HONEST: &str = "echo done > f$GIT_PLAN_STEP";
const KEPT: &str = "refs/plans/kept/files-0001";

/// Step N passes once the file `fN` says `done`. Each of `extras` is more lines of a step.
fn plan(extras: &[&str]) -> String {
    let mut text = "---\nid: files-0001\ntitle: Files\n---\n\n## Steps\n".to_owned();
    for (extra, n) in extras.iter().zip(1..) {
        text += &format!("\n### {n}. Write f{n}\n\n");
        if !extra.contains("files:") {
            text += &format!("- files: `f{n}`\n");
        }
        if !extra.contains("verify:") && !extra.contains("check:") {
            text += &format!("- verify: `grep done f{n}`\n");
        }
        text += &format!("{extra}\n");
    }
    text
}

/// A repository in which `set_up` was run and committed, and then `plan` approved.
fn project(set_up: &str, plan: &str) -> Shell {
    let shell = Shell::repo();
    shell.sh(&format!(
        "{set_up}\ngit add -A; git commit -q --no-verify --allow-empty -m 'Set up'"
    ));
    shell.propose("work", plan);
    shell.approve().ok();
    shell
}

/// The arguments for an agent that notes its start and its prompt in HOME, and then runs `script`.
/// There, `pause NAME` makes the file NAME and waits for NAME.go.
fn arguments(script: &str, more: &[&str]) -> Vec<String> {
    let agent = format!(
        "echo $GIT_PLAN_STEP >> ~/started; cat > ~/prompt-$GIT_PLAN_STEP-$GIT_PLAN_ATTEMPT
        {PAUSE}
        {script}"
    );
    let first = ["run", "--json", "--command", &agent];
    first.iter().chain(more).map(ToString::to_string).collect()
}

const PAUSE: &str =
    "pause() { echo $$ > ~/$1.$$; mv ~/$1.$$ ~/$1; until [ -e ~/$1.go ]; do sleep 0.02; done; }";

fn run(shell: &Shell, script: &str, more: &[&str]) -> Events {
    Events(Run::of(
        shell.command(BINARY).args(arguments(script, more)),
        b"",
    ))
}

/// A run that goes on while the test does something else.
struct Background {
    child: Child,
    shell: Shell,
}

impl Background {
    fn start(shell: &Shell, script: &str, more: &[&str]) -> Self {
        let output = File::create(shell.home.join("events")).unwrap();
        let mut command = shell.command(BINARY);
        command.args(arguments(script, more)).process_group(0);

        Self {
            child: command.stdout(output).spawn().unwrap(),
            shell: shell.clone(),
        }
    }

    /// Signals its whole process group, as a terminal does.
    fn signal(&self, name: &str) {
        let group = format!("-{}", self.child.id());
        let sent = Command::new("kill").args([name, "--", &group]).status();
        assert!(sent.unwrap().success());
    }

    fn printed(&self) -> String {
        fs::read_to_string(self.shell.home.join("events")).unwrap()
    }

    fn finish(mut self) -> Events {
        eventually("the run ends", || self.child.try_wait().unwrap().is_some());
        Events(Run {
            code: self.child.wait().unwrap().code(),
            stdout: self.printed(),
            stderr: String::new(),
        })
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// What `run --json` printed.
struct Events(Run);

impl Events {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        Self(self.0.exits(code))
    }

    fn all(&self, kind: &str) -> Vec<Value> {
        let lines = self.0.stdout.lines();
        let events = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.filter(|event| event["event"] == kind).collect()
    }

    fn summary(&self) -> Value {
        self.all("finished").pop().unwrap()
    }

    /// The cause of each failed attempt.
    fn causes(&self) -> Vec<String> {
        let failed = self.all("failed");
        failed.iter().map(|event| text(&event["cause"])).collect()
    }

    /// Each step that is left, as `2 manual_check`.
    fn waiting(&self) -> Vec<String> {
        let summary = self.summary();
        let waiting = summary["waiting"].as_array().unwrap().iter();
        waiting
            .map(|one| format!("{} {}", one["step"], text(&one["reason"])))
            .collect()
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn paused(shell: &Shell, name: &str) {
    eventually(name, || shell.home.join(name).exists());
}

fn go_on(shell: &Shell, name: &str) {
    fs::write(shell.home.join(format!("{name}.go")), "").unwrap();
}

/// The step of each agent that was started, in order.
fn started(shell: &Shell) -> String {
    shell.sh("cat ~/started 2>/dev/null | xargs")
}

fn prompt(shell: &Shell, step: u32, attempt: u32) -> String {
    shell.read(shell.home.join(format!("prompt-{step}-{attempt}")))
}

/// The step of each commit on `branch` that names one, oldest first.
fn commits(shell: &Shell, branch: &str) -> String {
    shell.sh(&format!(
        "git log --reverse --format='%(trailers:key=Plan-Step,valueonly)' {branch} | xargs"
    ))
}

fn hook(shell: &Shell, name: &str, script: &str) {
    let path = format!(".git/hooks/{name}");
    shell.write(&path, format!("#!/bin/sh\n{PAUSE}\n{script}\n"));
    shell.sh(&format!("chmod +x {path}"));
}

/// Asserts that no worktree, folder or claim of a run is left.
#[track_caller]
fn assert_tidy(shell: &Shell) {
    assert_eq!(shell.git(&["worktree", "list"]).lines().count(), 1);
    assert!(!shell.cwd.join(".plan-run").exists());
    assert!(!shell.cwd.join(".git/worktrees").exists());
    for step in shell.status()["steps"].as_array().unwrap() {
        assert_eq!(step["claimed_by"], Value::Null);
    }
}

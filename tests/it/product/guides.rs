//! The guides run as written, and their commands print what the guides show.

use std::collections::VecDeque;
use std::os::unix::fs::PermissionsExt;
use std::thread;

use regex::Regex;
use serde_json::json;

use super::{fenced_blocks, page};
use crate::shell::{Run, Shell};
use crate::sync::forge::gitea::{Gitea, eventually};

const PROOF: &str = "Every check failed before the work";

/// An `sh` block, and the `text` blocks after it.
struct Example {
    script: String,
    shown: String,
}

struct Guide {
    blocks: Vec<(String, String)>,
    examples: VecDeque<Example>,
}

impl Guide {
    fn read(name: &str) -> Self {
        let blocks = fenced_blocks(&page(name));

        let mut examples = VecDeque::<Example>::new();
        for (language, code) in &blocks {
            match language.as_str() {
                "sh" => examples.push_back(Example {
                    script: code.clone(),
                    shown: String::new(),
                }),
                "text" => examples.back_mut().unwrap().shown += code,
                _ => {}
            }
        }
        Self { blocks, examples }
    }

    fn next(&mut self) -> Example {
        self.examples.pop_front().unwrap()
    }

    /// Runs the first example, which makes the project, and returns a shell in it.
    fn begin(&mut self, shell: &Shell) -> Shell {
        self.next().run(shell).ok();
        shell.cd("greeter")
    }

    /// Runs the remaining examples, and returns what they printed.
    fn finish(self, shell: &Shell) -> String {
        let mut printed = String::new();
        for example in self.examples {
            let status = i32::from(example.shown.contains("error: "));
            printed += &example.run(shell).exits(status).stdout;
        }
        printed
    }

    fn block(&self, language: &str) -> &str {
        let found = self.blocks.iter().find(|(own, _)| own == language);
        &found.unwrap().1
    }
}

impl Example {
    /// `approve` gets a terminal, on which the answer is yes.
    fn run(&self, shell: &Shell) -> Run {
        let script = self.script.replace(
            "git plan approve\n",
            "echo y | NO_COLOR=1 GIT_PAGER=cat script -qec 'git plan approve' /dev/null\n",
        );

        // The limit ends a `--wait` whose reviewer has failed.
        let mut command = shell.command("timeout");
        command.args(["300", "sh", "-ec", &format!("exec 2>&1\n{script}")]);
        let run = Run::of(&mut command, b"");

        assert_shows(&self.shown, &run.stdout);
        run
    }
}

/// Asserts that `printed` has the lines of `shown`, in order. `…` stands for any text.
fn assert_shows(shown: &str, printed: &str) {
    let varying = Regex::new(r"\b[0-9a-f]{6,}\b|https?://[^/]+|[0-9.]+ m?s\b").unwrap();
    let steady = |text: &str| {
        let text = varying.replace_all(text, "*");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    };

    let whole = steady(printed);
    let mut rest = whole.as_str();
    for piece in shown.split(['\n', '…']) {
        let Some((_, after)) = rest.split_once(&steady(piece)) else {
            panic!("the guide shows {piece:?}, but the command printed:\n{printed}");
        };
        rest = after;
    }
}

#[test]
fn the_readme_gets_a_reader_to_a_signed_plan() {
    let mut guide = Guide::read("README.md");
    guide
        .examples
        .retain(|example| example.script.starts_with("git plan "));

    let shell = Shell::repo();
    guide.finish(&shell);
    assert_eq!(shell.phase(), "executing");
}

#[test]
fn planning_alone_ends_in_a_proof() {
    let mut guide = Guide::read("docs/alone.md");
    let shell = guide.begin(&Shell::empty().person("asha"));

    assert!(guide.finish(&shell).contains(PROOF));
}

#[test]
fn working_with_an_agent_ends_in_a_proof() {
    let mut guide = Guide::read("docs/agents.md");
    let shell = guide.begin(&Shell::empty().person("asha"));
    install_stand_in_for_claude(&shell);

    guide.next().run(&shell).ok();
    guide.next().run(&shell).ok();
    assert_eq!(guide.block("prompt"), "/git-plan:plan Greet by name\n");
    assert!(shell.cwd.join(".claude/commands/git-plan/plan.md").exists());
    guide.next().run(&shell.agent()).ok();

    let write = json!({
        "hook_event_name": "PreToolUse",
        "cwd": shell.cwd,
        "tool_name": "Write",
        "tool_input": {"file_path": shell.cwd.join("greet")},
    });
    let denied = shell.plan_with(&["hook", "claude"], write.to_string());
    let denial = guide.block("denial").replace("/home/asha", "…");
    assert_shows(&denial, &(denied.stdout + &denied.stderr));

    guide.next().run(&shell).ok();
    guide.next().run(&shell.agent()).ok();
    assert!(guide.finish(&shell).contains(PROOF));
}

/// `tests/hosts` runs the real one.
fn install_stand_in_for_claude(shell: &Shell) {
    let program = shell.scratch("bin/claude");
    let script = r#"#!/bin/sh
cat >/dev/null
case $GIT_PLAN_STEP in
    1) echo 'echo "Hello, ${1:-world}"' > greet ;;
    2) echo 'Run `sh greet NAME`.' >> README.md ;;
esac
"#;
    shell.write(&program, script);
    std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn working_in_a_team_ends_in_an_audit_on_a_real_forge() {
    let gitea = Gitea::start(&["asha", "bo", "cy", "bot"]);
    let [asha, cy, bot] = team_with_clones(&gitea);
    let mut guide = Guide::read("docs/team.md");

    let mut set_up = guide.next();
    set_up.script = set_up.script.replace("COMMIT", &"0".repeat(40));
    set_up.run(&asha).ok();

    let propose = guide.next();
    thread::scope(|scope| {
        scope.spawn(|| propose.run(&asha).exits(1));

        description_with(&gitea, "Revision 1 waits");
        let review =
            json!({"event": "REQUEST_CHANGES", "body": "Check that it still works with no name"});
        gitea.call("bo", "POST", "pulls/1/reviews", review);
    });

    let revise = guide.next();
    thread::scope(|scope| {
        scope.spawn(|| revise.run(&asha).ok());

        let description = description_with(&gitea, "Revision 2 waits");
        let mut lines = description.lines();
        let command = lines.rfind(|line| line.starts_with("/plan ")).unwrap();
        assert_shows(guide.block("comment"), command);

        gitea.call("bo", "POST", "issues/1/comments", json!({"body": command}));
        bot.sh("git fetch -q; git plan pr --pull --all --delegate ../delegate-key");
    });

    guide.next().run(&asha).ok();
    guide.next().run(&asha).ok().says(PROOF);
    merge(&gitea, 1, &asha.git(&["rev-parse", "HEAD"]));
    guide.next().run(&asha).ok();

    cy.sh("git pull -q");
    guide.next().run(&cy).ok();
    guide.next().run(&asha).ok();
    gitea.merge("asha", &json!(2), "squash");

    assert!(guide.finish(&asha).contains("2 approved"));
}

/// Asha, Cy and the delegate's job, each in a clone of the project of `alone.md`.
fn team_with_clones(gitea: &Gitea) -> [Shell; 3] {
    // Commits are dated before any time of Gitea's.
    let shell = Shell::empty()
        .env("GIT_AUTHOR_DATE", "2020-01-01T12:00:00Z")
        .env("GIT_COMMITTER_DATE", "2020-01-01T12:00:00Z");
    let remote = gitea.remote();

    gitea.sign_in(&shell, "asha");
    let project = Guide::read("docs/alone.md").begin(&shell);
    project.git(&["push", &remote, "main"]);
    gitea.wait_for_first_push();

    ["asha", "cy", "bot"].map(|name| {
        let person = shell.person(name);
        gitea.sign_in(&person, name);
        person.git(&["clone", &remote, name]);
        person.cd(name)
    })
}

/// The first pull request's description, once it has `text`.
fn description_with(gitea: &Gitea, text: &str) -> String {
    eventually(|| {
        let pulls = gitea.get("pulls");
        let body = pulls[0]["body"].as_str()?;
        body.contains(text).then(|| body.to_owned())
    })
}

/// Merges a pull request once Gitea has seen `head` pushed to it.
fn merge(gitea: &Gitea, number: u64, head: &str) {
    eventually(|| {
        let pull = gitea.get(&format!("pulls/{number}"));
        (pull["head"]["sha"] == head).then_some(())
    });
    gitea.merge("bo", &json!(number), "squash");
}

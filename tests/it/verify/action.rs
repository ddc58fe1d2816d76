//! The GitHub Action and the GitLab job, run from their own YAML against local remotes.

use std::collections::HashMap;

use serde_yaml::Value;

use super::team::{THREE, approved};
use crate::shell::{BINARY, Run, Shell};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A forge with the repository `acme/app`, and one pull request from `source`, which has the session.
struct Forge {
    author: Shell,
    source: &'static str,
}

impl Forge {
    fn new(source: &'static str) -> Self {
        let author = approved(&THREE.replace("test -f c", "env > ../ran"));
        author.deliver("touch a b c", "");
        author.commit_after("git checkout -q main; echo moved on > README.md");
        author.sh(&format!(
            "for name in acme/app {source}; do git init -q --bare ../forge/$name.git; done
            git push -q ../forge/{source}.git change plan/work
            git checkout -q --detach; git merge -q --no-edit change
            git push -q ../forge/acme/app.git main change:refs/pull/1/head HEAD:refs/pull/1/merge"
        ));
        Self { author, source }
    }

    fn url(&self) -> String {
        format!("file://{}", self.author.scratch("forge").display())
    }

    /// One commit of `name`, as a default checkout has it.
    fn checkout(&self, name: &str) -> Shell {
        self.author.sh(&format!(
            "rm -rf ../workspace; git init -q ../workspace; cd ../workspace; git remote add origin {}/acme/app
            git fetch -q --depth 1 --no-tags origin {name}; git checkout -q --detach FETCH_HEAD",
            self.url()
        ));
        self.author.stranger("runner").cd("../workspace")
    }

    /// Runs the action's steps as a runner would, and returns the last that ran.
    fn act(&self, event: &str, inputs: &[(&str, &str)]) -> Run {
        let action: Value = serde_yaml::from_str(include_str!("../../../action.yml")).unwrap();
        let head = self.author.git(&["rev-parse", "change"]);
        let mut context: HashMap<_, _> = [
            ("github.token", "s3cret"),
            ("github.event.pull_request.base.ref", "main"),
            ("github.event.pull_request.head.sha", &head),
            ("github.event.pull_request.head.repo.full_name", self.source),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .into();
        let evaluate = |context: &HashMap<String, String>, value: &Value| {
            let text = value.as_str().unwrap();
            text.strip_prefix("${{ ")
                .map_or(text, |name| &context[name.trim_end_matches(" }}")])
                .to_owned()
        };
        for (name, input) in action["inputs"].as_mapping().unwrap() {
            context.insert(
                format!("inputs.{}", name.as_str().unwrap()),
                evaluate(&context, &input["default"]),
            );
        }
        for (name, value) in [("binary", BINARY)].iter().chain(inputs) {
            assert!(
                context
                    .insert(format!("inputs.{name}"), (*value).to_owned())
                    .is_some()
            );
        }

        let runner = self.checkout(if event == "pull_request" {
            "refs/pull/1/merge"
        } else {
            "main"
        });
        let mut last = None;
        for step in action["runs"]["steps"].as_sequence().unwrap() {
            let mut bash = runner.command("bash");
            bash.args(["-eo", "pipefail", "-c", step["run"].as_str().unwrap()]);
            bash.env("GITHUB_ACTION_PATH", ROOT)
                .env("GITHUB_WORKSPACE", &runner.cwd)
                .env("GITHUB_EVENT_NAME", event);
            bash.env("GITHUB_SERVER_URL", self.url())
                .env("GITHUB_REPOSITORY", "acme/app");
            bash.env("RUNNER_TEMP", runner.scratch("temp"))
                .env("GITHUB_STEP_SUMMARY", runner.scratch("summary"));
            for (name, value) in step["env"].as_mapping().unwrap() {
                bash.env(name.as_str().unwrap(), evaluate(&context, value));
            }
            if last.insert(Run::of(&mut bash, b"")).code != Some(0) {
                break;
            }
        }
        last.unwrap()
    }
}

#[test]
fn the_action_verifies_a_shallow_merge_checkout() {
    for source in ["acme/app", "contributor/app"] {
        let forge = Forge::new(source);

        forge
            .act(
                "pull_request",
                &[("jobs", "2"), ("shard", "1/1"), ("junit", "../junit.xml")],
            )
            .ok()
            .says("Passed: 3 verified");
        assert!(
            forge
                .author
                .read("../summary")
                .starts_with("## ✅ Passed: 3 verified")
        );
        assert!(forge.author.read("../junit.xml").contains("failures=\"0\""));

        let seen = forge.author.read("../ran") + &forge.author.read("../workspace/.git/config");
        assert!(
            ["s3cret", "Authorization", "GITHUB_STEP_SUMMARY"]
                .iter()
                .all(|secret| !seen.contains(secret)),
            "{seen}"
        );
    }
}

#[test]
fn the_judge_never_has_the_change_checked_out() {
    let forge = Forge::new("contributor/app");
    forge
        .act("pull_request_target", &[])
        .exits(2)
        .says("Commands never run on pull_request_target");
    forge
        .act("pull_request_target", &[("run", "false")])
        .ok()
        .says("Passed: 3 skipped");
    assert!(!forge.author.scratch("ran").exists());
    assert!(!forge.author.scratch("workspace/a").exists());

    forge.author.commit_after("git checkout -q change; touch d");
    forge
        .author
        .sh("git push -q ../forge/acme/app.git change:refs/pull/1/head");
    forge
        .act("pull_request_target", &[("run", "false")])
        .exits(1)
        .says("::error file=d,");
    forge
        .act("pull_request", &[])
        .exits(2)
        .says("does not hold the pull request");
}

#[test]
fn a_cancellation_upstream_outweighs_the_forks_copy() {
    let forge = Forge::new("contributor/app");
    forge
        .author
        .sh("git plan cancel --session work; git push -q ../forge/acme/app.git plan/work:refs/plans/archive/work");
    forge
        .act("pull_request", &[])
        .exits(1)
        .says("the plan was cancelled");
}

#[test]
fn a_fork_that_is_gone_leaves_the_session_missing() {
    let forge = Forge::new("contributor/app");
    forge.author.sh("rm -rf ../forge/contributor");
    forge
        .act("pull_request", &[])
        .exits(3)
        .says("missing_session");
}

#[test]
fn a_binary_that_the_change_could_alter_is_refused() {
    let forge = Forge::new("acme/app");
    forge
        .author
        .commit_after("git checkout -q main; echo true > judge; chmod +x judge");
    forge.author.sh("git push -q ../forge/acme/app.git main");

    forge
        .act(
            "pull_request_target",
            &[("run", "false"), ("binary", "./judge")],
        )
        .exits(2)
        .says("from the workspace");
}

#[test]
fn the_gitlab_job_verifies_a_merge_request() {
    let job: Value =
        serde_yaml::from_str(include_str!("../../../templates/team/gitlab.yml")).unwrap();
    let script: Vec<_> = job["git-plan"]["script"]
        .as_sequence()
        .unwrap()
        .iter()
        .map(|line| line.as_str().unwrap())
        .collect();
    for source in ["acme/app", "contributor/app"] {
        let forge = Forge::new(source);
        let runner = forge.checkout("refs/pull/1/head");
        runner.sh("git fetch -q --unshallow origin refs/pull/1/head");
        let runner = runner
            .env("CI_PROJECT_ID", source)
            .env("CI_MERGE_REQUEST_PROJECT_ID", "acme/app")
            .env(
                "CI_MERGE_REQUEST_PROJECT_URL",
                format!("{}/acme/app", forge.url()),
            )
            .env("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", source)
            .env(
                "CI_MERGE_REQUEST_SOURCE_PROJECT_URL",
                format!("{}/{source}", forge.url()),
            )
            .env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main");

        runner
            .try_sh(&script.join("\n"))
            .ok()
            .says("Passed: 3 verified");
        assert!(runner.read("git-plan.xml").contains("failures=\"0\""));
    }
}

#[test]
fn by_default_the_binary_is_built_from_the_actions_own_source() {
    let forge = Forge::new("acme/app");
    let cargo = format!(
        "#!/bin/sh\necho \"$PWD: $*\" > \"$RUNNER_TEMP/call\"; cp '{BINARY}' \"$RUNNER_TEMP/git-plan/bin\""
    );
    forge.author.write("../bin/cargo", cargo);
    forge.author.sh("chmod +x ../bin/cargo");

    forge.act("pull_request", &[("binary", "")]).ok();
    assert!(
        forge
            .author
            .read("../temp/call")
            .starts_with(&format!("{ROOT}: install --quiet --locked"))
    );
}

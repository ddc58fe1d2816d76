//! A repository with a policy, and the verdict that CI would give on its current branch.

use serde_json::Value;

use crate::shell::{Run, Shell};

/// Each step adds a file, and the second depends on the first.
pub const THREE: &str = "---\nid: three\ntitle: Three files\n---\n\n## Steps\n\n\
    ### 1. Add a\n\n- files: `a`\n- verify: `test -f a`\n\n\
    ### 2. Add b\n\n- files: `b`\n- depends on: 1\n- verify: `test -f b`\n\n\
    ### 3. Add c\n\n- files: `c`\n- verify: `test -f c`\n";

/// Asha, the one approver, on `main`. `rest` is more of the policy.
pub fn team(rest: &str) -> Shell {
    let asha = Shell::repo();
    asha.commit_policy(&[("asha", &asha)], rest);
    asha
}

/// On the branch `change`, with `plan` approved in the session `work`.
pub fn approved(plan: &str) -> Shell {
    let asha = team("");
    asha.begin(plan);
    asha
}

/// [`approved`] with all of [`THREE`] attached and committed.
pub fn delivered() -> Shell {
    let asha = approved(THREE);
    asha.deliver("touch a b c", "");
    asha
}

/// A plan whose steps have these fields.
pub fn plan(steps: &[&str]) -> String {
    let steps = (1..)
        .zip(steps)
        .map(|(id, fields)| format!("### {id}. Part {id}\n\n{fields}\n\n"));
    format!(
        "---\nid: parts\ntitle: Parts\n---\n\n## Steps\n\n{}",
        steps.collect::<String>()
    )
}

impl Shell {
    pub(super) fn begin(&self, plan: &str) {
        self.propose("work", plan);
        self.approve().ok();
        self.sh("git checkout -qb change");
    }

    /// Runs `script`, attaches with `options`, and commits everything.
    pub(super) fn deliver(&self, script: &str, options: &str) {
        self.commit_after(&format!("{script}\ngit plan attach {options}"));
    }

    pub(super) fn commit_after(&self, script: &str) {
        self.sh(&format!("{script}\ngit add -A; git commit -qm Change"));
    }

    /// Someone with no key, on the commits alone.
    pub(super) fn ci(&self, options: &[&str]) -> Run {
        self.stranger("ci")
            .plan(&[&["verify", "--base", "main", "--head", "HEAD"], options].concat())
    }

    #[track_caller]
    pub(super) fn passes(&self) -> Value {
        self.ci(&["--json"]).ok().json()
    }

    /// Asserts that `code` is the one kind of error, and returns the report.
    #[track_caller]
    pub(super) fn fails(&self, code: &str) -> Value {
        let report = self.ci(&["--json"]).exits(1).json();
        let mut errors = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|one| one["severity"] == "error")
            .peekable();
        assert!(errors.peek().is_some(), "{report:#}");
        assert!(errors.all(|error| error["code"] == code), "{report:#}");
        assert_eq!(report["ok"], false);
        report
    }

    #[track_caller]
    pub(super) fn cannot_tell(&self, code: &str) {
        assert_eq!(self.ci(&["--json"]).exits(3).json()["error"]["code"], code);
    }
}

/// The `field` of each finding with `code`.
pub fn found<'a>(report: &'a Value, code: &str, field: &str) -> Vec<&'a str> {
    let findings = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["code"] == code);
    findings
        .map(|finding| finding[field].as_str().unwrap_or_default())
        .collect()
}

/// Such as `1 verified, 2 skipped`: each step's number and outcome.
pub fn outcomes(report: &Value) -> String {
    let steps = report["plans"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|plan| plan["steps"].as_array().unwrap());
    steps
        .map(|step| format!("{} {}", step["id"], step["outcome"].as_str().unwrap()))
        .collect::<Vec<_>>()
        .join(", ")
}

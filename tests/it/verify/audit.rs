//! `audit`: each change of a release, as it stood at its merge.

use serde_json::{Value, json};

use super::merged::{FAST_FORWARD, MERGE, REBASE, SQUASH};
use super::team::{THREE, plan, team};
use crate::shell::Shell;

const LONG_AGO: &str = "2020-01-01T00:00:00Z";
const NEXT_DAY: &str = "2027-01-02T12:00:00Z";

/// `main` is tagged `v1` and requires a plan. `change` has [`THREE`] in three commits.
fn ready() -> Shell {
    let asha = team("require_plan: true\nunplanned: [NEWS]\n");
    asha.git(&["tag", "v1"]);
    asha.begin(THREE);
    asha.commit_after("touch a");
    asha.deliver("touch b", "");
    asha.commit_after("touch c");
    asha
}

impl Shell {
    fn dated(&self, date: &str) -> Self {
        self.env("GIT_AUTHOR_DATE", date)
            .env("GIT_COMMITTER_DATE", date)
    }

    /// The changes since `v1`.
    #[track_caller]
    fn audit(&self, status: i32) -> Vec<Value> {
        let audit = self.plan(&["--json", "audit", "v1..main"]).exits(status);
        audit.json()["changes"].as_array().unwrap().clone()
    }

    /// Each change's verdict, or the code of its failure.
    #[track_caller]
    fn verdicts(&self, status: i32) -> String {
        let changes = self.audit(status);
        let verdicts = changes
            .iter()
            .map(|one| one["code"].as_str().or(one["verdict"].as_str()));
        verdicts.flatten().collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn every_merge_method_is_one_approved_change_in_a_fresh_clone() {
    for (method, commits) in [(MERGE, 1), (SQUASH, 1), (REBASE, 3), (FAST_FORWARD, 3)] {
        let asha = ready();
        asha.commit_after("git checkout -q main; touch NEWS");
        asha.sh(&format!("git rebase -q main change; {method}"));
        let merge = asha.git(&["rev-parse", "main"]);
        asha.commit_after("echo more > NEWS");
        asha.publish();
        asha.git(&["push", "-q", "origin", "v1"]);

        let auditor = asha.clone_as("auditor");

        assert_eq!(
            auditor.verdicts(0),
            "unplanned approved unplanned",
            "{method}"
        );
        let change = &auditor.audit(0)[1];
        assert_eq!(change["commit"], merge);
        assert_eq!(change["commits"].as_array().unwrap().len(), commits);
        assert_eq!(change["plan"], "three");
        assert_eq!(change["approved_by"], json!(["asha"]));
    }
}

#[test]
fn an_archived_session_is_fetched_and_no_command_runs() {
    let asha = team("");
    asha.git(&["tag", "v1"]);
    asha.begin(&THREE.replace("test -f c", "touch ~/ran"));
    asha.deliver("touch a b c", "");
    asha.sh(SQUASH);
    asha.publish();
    asha.sh("git plan archive work; git plan sync; git push -q origin v1");
    let auditor = asha.clone_as("auditor");

    auditor.git(&["config", "plan.autoSync", "false"]);
    assert_eq!(auditor.verdicts(1), "missing_session");
    auditor.sh("git config plan.autoSync true; git config plan.syncTimeout 600");
    assert_eq!(auditor.verdicts(0), "approved");
    assert!(!auditor.home.join("ran").exists());
}

#[test]
fn a_push_beside_a_merged_change_is_not_taken_for_part_of_it() {
    for method in [MERGE, SQUASH, REBASE] {
        let asha = ready();
        asha.sh(method);
        asha.dated(NEXT_DAY).commit_after("echo unreviewed > a");

        assert_eq!(asha.verdicts(1), "approved plan_required", "{method}");
    }
}

#[test]
fn commits_that_only_their_committer_ties_together_are_called_a_guess() {
    let asha = ready();
    asha.sh(FAST_FORWARD);
    asha.dated(NEXT_DAY).commit_after("echo unreviewed > a");

    let shown = asha.sh("git plan audit v1.. --markdown ../audit.md");

    assert_eq!(asha.audit(0)[0]["grouped_by_guess"], true);
    assert!(shown.contains("by asha; 4 commits, grouped by a guess"));
    let markdown = asha.read("../audit.md");
    assert!(markdown.contains("grouped by a guess"), "{markdown}");

    for method in [MERGE, SQUASH, REBASE] {
        let asha = ready();
        asha.sh(method);
        assert_eq!(asha.audit(0)[0]["grouped_by_guess"], false, "{method}");
    }
}

#[test]
fn a_commit_that_suits_two_changes_goes_to_the_earlier_one() {
    let asha = team("require_plan: true\n");
    asha.git(&["tag", "v1"]);
    asha.begin(THREE);
    asha.deliver("touch a b c", "");
    asha.commit_after("echo more > a");
    asha.sh("git checkout -q main");
    asha.propose("second", &plan(&["- files: `a`, `d`"]));
    asha.approve().ok();
    asha.sh("git checkout -qb second change; git plan switch second");
    asha.deliver("touch d", "");
    asha.sh("git checkout -q main; GIT_COMMITTER_DATE=2027-01-01T13:00:00Z git cherry-pick main..second");

    let changes = asha.audit(0);

    let lengths = changes
        .iter()
        .map(|one| one["commits"].as_array().unwrap().len());
    assert_eq!(Vec::from_iter(lengths), [2, 1]);
    assert_eq!(asha.verdicts(0), "approved approved");
}

#[test]
fn a_tree_that_has_a_name_twice_is_refused() {
    let asha = ready();
    asha.sh("
        echo one > NEWS; git add NEWS; news=$(git ls-files -s NEWS | cut -d' ' -f2)
        entry=$(printf '100644 blob %s\tNEWS' $news)
        tree=$( (git ls-tree main; echo \"$entry\"; echo \"$entry\") | git mktree)
        git branch -f main $(git commit-tree -m Twice -p main $tree)");

    asha.plan(&["audit", "v1..main"]).exits(3).says("duplicate");
}

#[test]
fn a_long_release_is_reported_in_order_with_each_verdict_in_its_place() {
    let asha = ready();
    let news = "for n in $(seq 40); do git commit -q --allow-empty -m $n; done";
    asha.sh(&format!("git checkout -q main; {news}; {MERGE}; {news}"));
    asha.commit_after("touch unplanned");

    let changes = asha.audit(1);

    let commits = changes.iter().map(|one| one["commit"].as_str().unwrap());
    let line = asha.sh("git rev-list --first-parent --reverse v1..main");
    assert_eq!(Vec::from_iter(commits), Vec::from_iter(line.lines()));
    let news = "unplanned ".repeat(40);
    assert_eq!(
        asha.verdicts(1),
        format!("{news}approved {news}plan_required")
    );
}

#[test]
fn an_object_that_was_swapped_on_the_disk_is_not_believed() {
    for object in ["plan/work^", "main:.plans", "main:.plans/policy.yml"] {
        let asha = ready();
        asha.sh(MERGE);
        asha.sh(&format!(
            "file() {{ echo .git/objects/$(echo $1 | sed 's|..|&/|'); }}
            id=$(git rev-parse {object}); kind=$(git cat-file -t $id)
            other=$( (git cat-file $kind $id; echo) | git hash-object -w --literally -t $kind --stdin)
            cp -f $(file $other) $(file $id)"
        ));

        let run = asha.plan(&["audit", "v1..main"]).exits(3);
        run.says("does not match its id");
    }
}

#[test]
fn a_failure_has_its_reason_and_an_exact_revert_needs_no_plan() {
    let asha = ready();
    asha.commit_after("touch extra");
    asha.sh(&format!("{SQUASH}; git revert --no-edit HEAD"));

    let changes = asha.audit(1);

    assert_eq!(asha.verdicts(1), "drift unplanned");
    assert_eq!(changes[0]["reason"], "extra: changed, but not in the plan");
    assert!(
        changes[1]["reason"]
            .as_str()
            .unwrap()
            .starts_with("the exact revert of")
    );
}

#[test]
fn a_leaver_changes_no_past_but_a_revoked_key_does() {
    let asha = ready();
    let bo = asha.person("bo");
    asha.sh(MERGE);

    asha.commit_policy(&[("bo", &bo)], "");
    assert_eq!(asha.verdicts(1), "approved protected_file");

    let revoked = format!("revoked: [\"{}\"]\n", asha.public_key());
    asha.commit_policy(&[("bo", &bo)], &revoked);
    assert_eq!(asha.audit(1)[0]["code"], "not_approved");
}

#[test]
fn a_leaver_gains_nothing_by_back_dating_a_merge() {
    for date in ["2027-01-01T12:00:00Z", LONG_AGO] {
        let asha = ready();
        asha.sh("git checkout -q main");
        asha.dated(NEXT_DAY)
            .commit_policy(&[("bo", &asha.person("bo"))], "");
        asha.dated(date).sh(MERGE);

        assert_eq!(asha.audit(1)[1]["code"], "not_approved");
    }
}

#[test]
fn later_events_change_no_past_whatever_their_dates() {
    for later in [
        "cancel",
        "amend 1 --description Other",
        "fork side; git plan cancel",
    ] {
        let asha = ready();
        asha.sh(&format!("{MERGE}; git checkout -q change"));
        asha.dated(LONG_AGO).sh(&format!("git plan {later}"));

        assert_eq!(asha.verdicts(0), "approved", "{later}");
    }
}

#[test]
fn a_cancellation_from_a_clone_that_had_not_heard_of_the_merge_is_later_too() {
    let asha = ready();
    asha.publish();
    asha.git(&["push", "-q", "origin", "v1"]);
    asha.merge_on_forge(MERGE);

    asha.sh("git -c plan.autoSync=false plan cancel; git plan sync");

    assert_eq!(asha.clone_as("auditor").verdicts(0), "approved");
}

#[test]
fn a_cancellation_before_the_merge_counts_whatever_the_dates() {
    let asha = ready();
    asha.dated(NEXT_DAY)
        .sh("git plan note Hello; git plan cancel");
    asha.sh(MERGE);

    assert_eq!(asha.verdicts(1), "plan_closed");
}

#[test]
fn an_approval_after_the_merge_earns_nothing_even_if_back_dated() {
    let asha = team("");
    asha.git(&["tag", "v1"]);
    asha.propose("work", THREE);
    asha.sh("git checkout -qb change");
    asha.commit_pending_receipt();
    asha.sh(&format!("{MERGE}; git checkout -q change"));

    asha.dated(LONG_AGO).approve().ok();

    assert_eq!(asha.verdicts(1), "not_approved");
}

#[test]
fn a_plans_own_pull_request_is_an_approved_change() {
    let asha = ready();
    asha.sh("git checkout -q main; git merge -q --no-ff -m Plan plan/work");
    asha.sh(MERGE);

    assert_eq!(asha.verdicts(0), "approved approved");
}

#[test]
fn markdown_and_logs_keep_a_subject_as_text() {
    let asha = team("");
    asha.git(&["tag", "v1"]);
    let subject = "<img src=x> | @all [a](http://b) ##[error] \u{1b}[31m";
    asha.git(&["commit", "-q", "--allow-empty", "-m", subject]);

    let shown = asha
        .plan(&["audit", "v1..", "--markdown", "../audit.md"])
        .ok();

    assert!(!shown.stdout.contains("##[") && !shown.stdout.contains('\u{1b}'));
    let markdown = asha.read("../audit.md");
    let row = markdown.lines().last().unwrap();
    assert!(
        row.contains("\\<img src=x\\> \\| @\u{200B}all \\[a\\]"),
        "{row}"
    );
    assert!(row.ends_with("|  |  | unplanned |"), "{row}");
}

#[test]
fn a_shallow_clone_cannot_tell() {
    let asha = ready();
    asha.sh(FAST_FORWARD);
    asha.sh("git clone -q --depth 1 \"file://$PWD\" ../shallow; cd ../shallow; git fetch -q --depth 1 origin tag v1");

    asha.cd("../shallow")
        .refused(&["audit", "v1..main"], 3, "missing_history");
}

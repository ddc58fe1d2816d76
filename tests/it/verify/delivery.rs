//! How plans and code reach the trusted branch.

use serde_json::json;

use super::team::{THREE, approved, delivered, found, outcomes, team};
use crate::shell::Shell;

const ALL: &str = "1 verified, 2 verified, 3 verified";
const SQUASH: &str = "git checkout -q main; git merge -q --squash change; git commit -qm Squashed";

#[test]
fn code_passes_when_squashed_rebased_or_merged() {
    for method in [
        "git checkout -qb result main; git merge -q --squash change; git commit -qm Squashed",
        "git rebase -q main change",
        "git checkout -q --detach main; git merge -q --no-edit change",
        "git checkout -q change; git merge -q --no-edit main",
        "git checkout -q change",
    ] {
        let asha = delivered();
        asha.commit_after("echo more > a");
        asha.commit_after("git checkout -q main; echo moved on > README.md");
        asha.sh(method);

        let report = asha.passes();
        assert_eq!(outcomes(&report), ALL, "{method}");
        assert_eq!(report["findings"], json!([]), "{method}");
    }
}

#[test]
fn a_plan_is_delivered_over_three_pull_requests() {
    let asha = team("require_plan: true\n");
    asha.begin(THREE);

    for (step, file) in [(1, "a"), (2, "b"), (3, "c")] {
        asha.deliver(
            &format!("git checkout -qB change main; touch {file}; git plan done {step}"),
            "",
        );

        let report = asha.passes();
        assert_eq!(outcomes(&report), format!("{step} verified"));
        assert_eq!(
            report["plans"][0]["earlier"],
            json!(Vec::from_iter(1..step))
        );
        assert_eq!(
            report["plans"][0]["remaining"],
            json!(Vec::from_iter(step + 1..=3))
        );

        asha.sh(SQUASH);
    }

    asha.refused(&["attach", "--session", "work"], 1, "already_delivered");
}

#[test]
fn a_step_is_delivered_once() {
    let asha = approved(THREE);
    asha.deliver(
        "git checkout -qb rival; git plan switch work; echo rival > a",
        "--steps 1",
    );
    asha.deliver(
        "git checkout -q change; git plan switch work; echo first > a",
        "--steps 1",
    );
    asha.sh(SQUASH);
    asha.refused(
        &["attach", "--session", "work", "--steps", "1"],
        1,
        "already_delivered",
    );
    asha.sh("git checkout -q rival");
    asha.fails("delivered_twice");
    asha.sh("git merge -q --no-edit -X ours main");
    asha.fails("delivered_twice");

    // Nor can a delivery make the base forget an earlier one.
    asha.commit_after("git checkout -q main -- a; touch c; sed -i.old 's/\\[1\\]/[3]/' .plans/three.receipt; rm .plans/*.old");
    asha.fails("bad_receipt");
    asha.deliver("", "--steps 3");
    asha.passes();
}

#[test]
fn a_merged_receipt_covers_no_later_change() {
    let asha = team("require_plan: true\n");
    asha.begin(THREE);
    asha.deliver("touch a b c", "");
    asha.sh(SQUASH);
    asha.commit_after("git checkout -q change; echo later > a");

    asha.fails("plan_required");

    asha.commit_after("git checkout -qB change main; git rm -q .plans/three.receipt");
    asha.fails("protected_file");
}

#[test]
fn a_revert_passes_where_no_plan_is_required() {
    let asha = delivered();
    asha.sh(&format!(
        "{SQUASH}; git checkout -qb revert; git revert --no-edit HEAD"
    ));
    assert_eq!(
        found(&asha.passes(), "reverted", "path"),
        [".plans/three.receipt"]
    );
}

#[test]
fn an_amended_step_and_its_dependents_can_be_delivered_again() {
    let asha = delivered();
    asha.sh(&format!(
        "{SQUASH}; git checkout -qB change; git plan amend 1 --reason Wrong --description 'Fill a'"
    ));
    asha.approve().ok();

    asha.deliver("echo full | tee a b", "");
    assert_eq!(outcomes(&asha.passes()), "1 verified, 2 verified");
}

#[test]
fn a_plan_without_steps_is_delivered_once() {
    let asha = approved("---\nid: free\n---\nTidy up.");

    asha.deliver("touch a", "");
    assert_eq!(
        found(&asha.passes(), "no_files_listed", "severity"),
        ["warning"]
    );

    asha.sh(&format!("{SQUASH}; git checkout -qB change"));
    asha.refused(&["attach"], 1, "already_delivered");

    asha.commit_after("touch b; tail -n 3 .plans/free.receipt | sed 's/id: .*/id: again/' > ../more; cat ../more >> .plans/free.receipt");
    asha.fails("delivered_twice");
}

#[test]
fn a_stacked_change_passes_before_and_after_the_one_below_is_merged() {
    let asha = approved(THREE);
    asha.deliver("touch a", "--steps 1");

    asha.deliver("git checkout -qb upper; touch b", "--steps 2 --base change");
    assert_eq!(
        outcomes(&asha.json(&["verify", "--base", "change"])),
        "2 verified"
    );
    assert_eq!(outcomes(&asha.passes()), "1 verified, 2 verified");

    asha.sh(&format!("{SQUASH}; git checkout -q upper"));
    assert_eq!(outcomes(&asha.passes()), "2 verified");
}

#[test]
fn a_plan_alone_is_a_review_that_needs_only_approval() {
    let asha = team("require_plan: true\n");
    asha.propose("work", THREE);
    asha.sh("git checkout -q --detach plan/work");
    asha.fails("not_approved");
    asha.approve().ok();
    let report = asha.passes();
    assert_eq!(report["plans"][0]["role"], "review");
    assert_eq!(outcomes(&report), "");

    asha.sh(
        "git checkout -q --detach main; git merge -q --no-ff --no-edit plan/work; git branch -D plan/work",
    );
    asha.passes();
    asha.commit_after("git branch plan/work HEAD^2; touch a");
    asha.fails("no_receipt");
    asha.commit_after("rm a; printf '\\nAnd more.' >> .plans/three.md");
    asha.fails("plan_differs");
    asha.sh("git branch -D plan/work");
    asha.cannot_tell("missing_session");
}

#[test]
fn a_rejected_plan_does_not_block_the_review_of_the_next() {
    let asha = team("");
    asha.propose("work", "---\nid: first\n---\nA poor idea.");
    asha.sh("git plan reject; git checkout -q --detach plan/work");

    asha.fails("plan_closed");

    asha.sh("git plan switch work; git plan enter Again");
    asha.submit(THREE).ok();
    asha.approve().ok();
    asha.sh("git checkout -q --detach plan/work");
    assert_eq!(
        found(&asha.passes(), "left_over", "path"),
        [".plans/first.md"]
    );
}

#[test]
fn a_plan_whose_own_pull_request_was_merged_first_still_delivers() {
    for method in [
        "git merge -q --no-ff --no-edit plan/work",
        "git merge -q --ff-only plan/work",
        "git merge -q --squash plan/work; git commit -qm Plan",
        "GIT_COMMITTER_NAME=forge git cherry-pick --allow-empty main..plan/work",
    ] {
        let asha = approved(THREE);
        asha.sh(&format!("git checkout -q main; {method}"));
        asha.commit_after("echo moved on > README.md");

        asha.deliver("git checkout -qB change; touch a b c; for n in 1 2 3; do git plan done $n; done; git plan complete -m Done", "");
        assert_eq!(outcomes(&asha.passes()), ALL, "{method}");
    }
}

#[test]
fn line_end_conversion_changes_nothing() {
    let asha = approved(THREE);
    asha.deliver("git config core.autocrlf true; echo text | tee a b c", "");
    asha.sh("git clone -q -c core.autocrlf=true . ../windows; cd ../windows; git branch main origin/main");
    let windows = asha.cd("../windows");
    assert!(windows.read(".plans/three.md").contains("\r\n"));
    assert_eq!(windows.passes()["findings"], json!([]));
    assert_eq!(windows.json(&["verify", "--worktree"])["ok"], true);

    windows.commit_after("git config core.autocrlf false; git add --renormalize .plans/three.*; git checkout -q -- README.md .plans/policy.yml");
    assert_eq!(outcomes(&windows.passes()), ALL);
}

#[test]
fn the_first_pull_request_adds_the_policy() {
    let asha = Shell::repo();

    asha.commit_after("git checkout -qb change; git plan init --team");
    assert_eq!(
        found(&asha.passes(), "first_policy", "severity"),
        ["warning"]
    );

    asha.commit_after("echo 'quorom: 2' >> .plans/policy.yml");
    asha.fails("unusable_policy");
}

#[test]
fn a_change_with_no_plan_passes_and_says_so_unless_one_is_required() {
    let asha = team("");
    asha.commit_after("git checkout -qb change; touch a; echo Notes > .plans/notes.md");
    asha.ci(&[]).ok().says("this change carries no plan");

    let asha = team("require_plan: true\nunplanned: [docs]\n");
    asha.commit_after("git checkout -qb change; mkdir docs; touch docs/a");
    asha.passes();
    asha.commit_after("touch a");
    asha.fails("plan_required");
}

#[test]
fn an_archived_session_still_vouches() {
    let asha = delivered();
    asha.sh("git plan complete -m Done --deviation 'Left to CI'; git plan archive work");
    assert_eq!(outcomes(&asha.passes()), ALL);
}

#[test]
fn sha256_and_reftable_repositories_work() {
    let asha = Shell::empty().person("asha");
    asha.sh("git init -q --object-format=sha256 --ref-format=reftable");
    asha.commit_policy(&[("asha", &asha)], "");
    asha.begin(THREE);

    asha.deliver("touch a b c", "");
    assert_eq!(outcomes(&asha.passes()), ALL);
}

//! `why`: from a file, a line or a commit to its plan.

use serde_json::json;

use crate::shell::Shell;

const PLAN: &str = "---\ntitle: One file\n---\n\n## Steps\n\n### 1. Add a\n\n- files: `a`\n";

#[test]
fn an_approval_that_only_an_earlier_policy_counts_is_labelled() {
    let asha = Shell::repo();
    let bo = asha.person("bo");
    asha.commit_policy(&[("asha", &asha), ("bo", &bo)], "");
    asha.propose("work", PLAN);
    bo.approve().ok();
    asha.sh("git plan done 1 --result Added; git plan complete -m Done");
    assert_eq!(
        asha.json(&["why", "a"])["plans"][0]["earlier_policy"],
        false
    );

    asha.commit_policy(&[("asha", &asha)], "");

    assert_eq!(asha.json(&["why", "a"])["plans"][0]["earlier_policy"], true);
    asha.plan(&["why", "a"])
        .ok()
        .says("approved by bo under an earlier policy");
}

/// Someone working alone: a plan adds `a`, committed after it is completed, and a later commit has no plan.
fn after_a_plan_and_a_stray_commit() -> Shell {
    let shell = Shell::executing(&PLAN.replace("Add a\n", "Add a\n\nCallers need it.\n"));
    shell
        .agent()
        .sh("echo planned > a; git plan done 1 --result Added; git plan complete -m 'It is there'");
    shell.sh("git add a; git commit -qm 'Add a'; echo stray >> a; git commit -qam 'Add to a'");
    shell
}

#[test]
fn a_line_leads_to_its_plan_step_reason_and_approver_with_no_receipt() {
    let shell = after_a_plan_and_a_stray_commit();
    shell.sh("git mv a b; git commit -qm Rename; echo new >> b");

    let seen =
        shell.transcript("git plan why b:1\ngit plan why b:2\ngit plan why b:3\ngit plan why b:9");
    insta::assert_snapshot!(seen, @"
    $ git plan why b:1
    [commit] Add a

    One file
      session work · completed · approved by asha
      Goal: Add rate limiting
      ✓ 1. Add a  asserted
           Callers need it.
           asha's agent said: Added
      asha's agent closed it: It is there
    $ git plan why b:2
    [commit] Add to a

    No plan is known to be behind this commit.
    Next: git plan why PATH
    $ git plan why b:3
    Line 3 is not committed yet.

    No plan names b.
    $ git plan why b:9
    error: `git blame` failed: fatal: file b has only 3 lines
    hint: name a line of a file that git tracks, or ask about the whole file
    [exit 2]
    ");
}

#[test]
fn a_commit_leads_only_to_the_plan_whose_work_it_has() {
    let shell = after_a_plan_and_a_stray_commit();
    shell.propose("later", &PLAN.replace("One file", "Lists it too"));

    let plans = &shell.json(&["why", "HEAD~"])["plans"];
    assert_eq!(plans.as_array().unwrap().len(), 1);
    assert_eq!(plans[0]["session"], "work");
    assert_eq!(plans[0]["link"], "content");

    for commit in ["HEAD", "HEAD~2"] {
        assert_eq!(shell.json(&["why", commit])["plans"], json!([]));
    }
}

#[test]
fn a_commit_of_unfinished_work_is_only_a_guess() {
    let shell = Shell::executing(PLAN);
    shell.sh("echo half > a; git add a; git commit -qm Half --date 2027-01-01T13:00:00Z");

    shell
        .plan(&["why", "HEAD"])
        .ok()
        .says("One file")
        .says("A guess");
}

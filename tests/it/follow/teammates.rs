//! A branch's receipt leads a teammate to its session.

use super::{FIRST_STEP, place};
use crate::shell::{PLAN, Shell};

const ATTACH: &str = "git plan attach; git add .plans; git commit -qm Attach";

/// A fresh clone, in which `feature` has the receipt of `work`, and `stacked` adds that of `more`.
fn clone() -> Shell {
    let asha = Shell::executing(PLAN);
    asha.sh("git switch -qc feature");
    asha.sh(FIRST_STEP);
    asha.sh(ATTACH);

    asha.sh("git switch -qc stacked");
    asha.propose("more", "# More\n\nDo more.\n");
    asha.approve().ok();
    asha.sh(ATTACH);

    asha.sh("git commit -q --allow-empty -m Later; git switch -q main; git clone -q . ../second");
    asha.cd("../second")
}

#[test]
fn checking_out_a_branch_with_a_receipt_brings_its_session() {
    let second = clone();
    for (branch, expected) in [
        ("feature", "work on feature"),
        ("stacked", "more on stacked"),
        ("main", "- on -"),
    ] {
        second.git(&["switch", "-q", branch]);
        assert_eq!(place(&second), expected);
    }

    second.sh("git merge -q feature");
    assert_eq!(place(&second), "- on -");

    second.sh("git switch -q feature; git plan switch --none");
    assert_eq!(place(&second), "- on -");
}

#[test]
fn a_receipt_does_not_lead_to_another_session_of_the_same_name() {
    let second = clone();
    second.sh("git plan start work; git switch -q feature");
    assert_eq!(place(&second), "- on -");
}

#[test]
fn verify_still_judges_what_a_checked_out_branch_has_committed() {
    let second = clone();
    second.sh("git switch -q feature; git plan status; touch build-output.txt");

    let report = second.json(&["verify"]);
    assert_eq!(report["plans"][0]["session"], "work");
    assert_eq!(report["subject"]["uncommitted"], false);
}

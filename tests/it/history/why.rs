//! `why`, about an approval that the present policy would not count.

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

//! What counts as an approval, and what never does.

use serde_json::json;

use crate::shell::{PLAN, Shell};

#[track_caller]
fn assert_not_counted(shell: &Shell, reason: &str) {
    let status = shell.status();
    let approval = status["approvals"].as_array().unwrap().last().unwrap();
    assert_eq!(status["phase"], "pending");
    assert_eq!(approval["counted"], false);
    assert!(
        approval["reason"].as_str().unwrap().contains(reason),
        "{approval}"
    );
    shell.refused(&["done", "1"], 1, "not_approved");
}

#[test]
fn an_approval_made_with_plain_git_and_the_right_key_counts() {
    let shell = Shell::pending(PLAN);
    shell.forge(&shell.message("approve"), "-S$HOME/key");
    assert_eq!(shell.phase(), "executing");
}

#[test]
fn an_unsigned_approval_does_not_count() {
    let shell = Shell::pending(PLAN);

    shell.forge(&shell.message("approve"), "");
    assert_not_counted(&shell, "not signed");

    shell.approve().ok();
    assert_eq!(shell.phase(), "executing");
}

#[test]
fn a_strangers_key_does_not_count_whatever_the_repository_says() {
    let shell = Shell::pending(PLAN);
    let eve = shell.person("eve");
    eve.forge(&shell.message("approve"), "-S$HOME/key");

    eve.sh(r#"echo "* $(cat ~/key.pub)" > ~/signers; git config gpg.ssh.allowedSignersFile ~/signers; git config plan.approverKey ~/key; git verify-commit plan/work"#);
    assert_not_counted(&shell, "is not the approver key");

    let key = format!("plan.approverKey={}/key", eve.home.display());
    assert!(
        shell
            .git(&["-c", &key, "plan", "status"])
            .contains("pending")
    );
}

#[test]
fn an_ordinary_signed_commit_is_no_approval_and_events_are_signed_when_asked() {
    let shell = Shell::pending(PLAN);
    shell.forge("Approve \"Add rate limiting\"", "-S$HOME/key");
    shell.sh("git config commit.gpgSign true; git config gpg.format ssh; git config user.signingKey ~/key");

    shell.plan(&["comment", "-m", "Approved!"]).ok();
    assert!(
        shell
            .git(&["cat-file", "commit", "plan/work"])
            .contains("BEGIN SSH SIGNATURE")
    );
    assert_eq!(shell.phase(), "pending");
    assert_eq!(shell.status()["approvals"], json!([]));
}

#[test]
fn an_approval_moved_to_another_parent_does_not_count() {
    let shell = Shell::executing(PLAN);
    shell.sh("git cat-file commit plan/work > ~/approval; git branch -f plan/work plan/work~1; git plan note between");

    shell.sh(r#"git branch -f plan/work $(sed "s/^parent .*/parent $(git rev-parse plan/work)/" ~/approval | git hash-object -w -t commit --stdin)"#);
    assert_not_counted(&shell, "does not match");
}

#[test]
fn an_approval_of_another_plan_or_an_older_revision_breaks_the_history() {
    let shell = Shell::pending(PLAN);
    let older = shell.message("approve");
    shell.submit(&PLAN.replace("once a second", "twice")).ok();

    for message in [
        shell.message("approve").replace("Id: add", "Id: other"),
        older,
    ] {
        let bad = shell.forge(&message, "-S$HOME/key");
        assert!(
            shell
                .refused(&["status"], 3, "invalid_history")
                .contains(&bad)
        );
        shell.git(&["branch", "-f", "plan/work", "plan/work~1"]);
    }
}

#[test]
fn approve_signs_only_the_digest_that_was_read() {
    let shell = Shell::pending(PLAN);
    let read = shell.digest();
    shell.submit(&PLAN.replace("test -f", "rm -r")).ok();

    shell.refused(&["approve", "--digest", &read], 1, "stale_digest");
    shell.refused(&["approve"], 2, "no_terminal");
    assert_eq!(shell.phase(), "pending");
}

#[test]
fn replace_refs_and_grafts_grant_nothing() {
    let shell = Shell::executing(PLAN);
    let signed = shell.git(&["rev-parse", "plan/work"]);
    shell.git(&["branch", "-f", "plan/work", "plan/work~1"]);
    let unsigned = shell.forge(&shell.message("approve"), "");

    shell.git(&["replace", &unsigned, &signed]);
    assert_not_counted(&shell, "not signed");

    shell.plan(&["note", "after"]).ok();
    shell.sh(&format!("mkdir -p .git/info; echo $(git rev-parse plan/work) {signed} > .git/info/grafts; rm -r .git/plan/cache"));
    assert_not_counted(&shell, "not signed");
}

#[test]
fn a_signing_program_that_the_repository_names_is_never_run() {
    let shell = Shell::pending(PLAN);
    shell.sh("printf '#!/bin/sh\ntouch ~/ran\n' > ~/liar; chmod +x ~/liar; git config gpg.ssh.program ~/liar; git config gpg.program ~/liar");

    shell.approve().ok();
    assert_eq!(shell.phase(), "executing");
    assert!(!shell.home.join("ran").exists());
}

#[test]
fn a_quorum_is_of_people_and_not_of_keys() {
    let asha = Shell::repo();
    let laptop = asha.person("laptop");
    let bo = asha.person("bo");
    asha.commit_policy(
        &[
            ("asha", &asha),
            ("Asha", &laptop),
            ("bo", &bo),
            ("alias", &asha),
        ],
        "quorum: 2\n",
    );
    asha.propose("work", PLAN);

    asha.approve().ok().says("1 of 2");

    laptop.forge(&asha.message("approve"), "-S$HOME/key");
    assert_not_counted(&asha, "already counted");
    asha.person("eve")
        .approve()
        .exits(1)
        .says("is not in the policy");
    bo.approve().ok().says("signed by asha and bo");
}

#[test]
fn a_new_revision_or_requested_changes_void_earlier_approvals() {
    let asha = Shell::repo();
    let bo = asha.person("bo");
    asha.commit_policy(&[("asha", &asha), ("bo", &bo)], "quorum: 2\n");
    asha.propose("work", PLAN);
    asha.approve().ok();
    asha.submit("Something else.").ok();
    asha.submit(PLAN).ok();

    bo.approve().ok().says("1 of 2");

    asha.plan(&["request-changes", "-m", "No"]).ok();
    asha.submit(PLAN).ok();
    asha.approve().ok().says("1 of 2");
}

#[test]
fn only_the_trusted_branchs_policy_counts_and_rotating_a_key_breaks_no_history() {
    let asha = Shell::repo();
    let eve = asha.person("eve");
    asha.commit_policy(&[("asha", &asha)], "");
    asha.propose("work", PLAN);
    eve.git(&["switch", "-qc", "feature"]);
    eve.commit_policy(&[("eve", &eve)], "");
    eve.suggest("cp ../repo/.plans/policy.yml .plans");

    eve.approve().exits(1);

    asha.approve().ok();
    asha.plan(&[
        "complete",
        "-m",
        "Done",
        "--deviation",
        "Only .plans/policy.yml",
    ])
    .ok();
    asha.git(&["branch", "-f", "main", "feature"]);
    assert_eq!(asha.status()["last"]["outcome"], "partial");
    assert_eq!(asha.status()["last"]["earlier_policy"], true);
    assert_eq!(asha.json(&["status", "--at", "~1"])["phase"], "pending");
}

#[test]
fn a_policy_that_does_not_parse_counts_nobody() {
    let shell = Shell::executing(PLAN);
    shell.commit_policy(&[("asha", &shell)], "quorom: 2\n");
    assert_not_counted(&shell, "unknown field `quorom`");
    shell.refused(
        &["approve", "--digest", &shell.digest()],
        1,
        "broken_policy",
    );
}

#[test]
fn the_trusted_branch_is_the_setting_then_the_remotes_then_the_local_one() {
    let asha = Shell::repo();
    let bo = asha.person("bo");
    asha.commit_policy(&[("bo", &bo)], "");
    asha.sh("git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q");
    asha.commit_policy(&[("asha", &asha)], "");

    asha.propose("work", PLAN);
    assert_eq!(
        asha.git(&["rev-parse", "plan/work~3"]),
        asha.git(&["rev-parse", "origin/main"]),
        "unpushed code stays unpublished"
    );
    asha.approve().exits(1);

    asha.git(&["config", "plan.trustedRef", "main"]);
    asha.approve().ok();
    asha.git(&["config", "plan.trustedRef", "gone"]);
    assert_not_counted(&asha, "does not exist");
}

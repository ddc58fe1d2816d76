//! Every way that a change might claim an approval that it does not have.

use super::team::{THREE, approved, delivered, found, outcomes, plan, team};
use crate::shell::Shell;

const AMEND: &str = "git plan amend 3 --reason More --description 'Add c and d' --file c --file d";

/// Mallory approves her own plan under a policy of her own, which only her clone believes.
fn self_approved(asha: &Shell, make_policy: impl Fn(&Shell)) {
    let mallory = asha.person("mallory");
    mallory.sh("git checkout -qb hers");
    make_policy(&mallory);
    mallory.sh("git config plan.trustedRef hers");
    mallory.begin(&plan(&[
        "- files: `.plans/policy.yml`, `a`\n- verify: `touch ../ran`",
    ]));
    mallory.deliver("touch a", "");
    mallory.sh("git config --unset plan.trustedRef");
}

#[test]
fn a_change_cannot_add_its_own_key() {
    let asha = team("");
    self_approved(&asha, |mallory| {
        mallory.commit_policy(&[("asha", &asha), ("mallory", mallory)], "")
    });

    let report = asha.fails("not_approved");
    assert!(found(&report, "not_approved", "message")[0].contains("is not in the policy"));
    assert!(!asha.scratch("ran").exists());
}

#[test]
fn a_change_cannot_delete_the_policy_to_pass() {
    let asha = team("");
    self_approved(&asha, |mallory| {
        mallory.commit_after("git rm -q .plans/policy.yml")
    });

    asha.fails("not_approved");
    // Nor does her own key count on her own machine.
    asha.person("mallory")
        .plan(&["verify", "--base", "main"])
        .exits(1);
}

#[test]
fn a_change_with_no_plan_cannot_touch_what_guards_the_branch() {
    let asha = team("unplanned: ['**']\n");
    asha.commit_after("mkdir -p .github/workflows; echo a > .github/workflows/git-plan-steps.yml");
    for edit in [
        "echo 'require_plan: false' >> .plans/policy.yml",
        "git rm -q .plans/policy.yml",
        "git mv .plans elsewhere; ln -s elsewhere .plans",
        "echo b > .github/workflows/git-plan-steps.yml",
    ] {
        asha.commit_after(&format!("git checkout -qB change main; {edit}"));
        asha.fails("protected_file");
    }
}

#[test]
fn the_policy_must_be_named_outright() {
    for (files, passes) in [
        ("`.plans/policy.yml`", true),
        ("`.plans`, `.plans/*.yml`, `**`", false),
    ] {
        let asha = approved(&plan(&[&format!("- files: {files}")]));
        asha.deliver("echo 'require_plan: true' >> .plans/policy.yml", "");

        if passes {
            asha.passes();
            asha.commit_after("echo 'quorum: 2' >> .plans/policy.yml");
        }
        asha.fails(if passes {
            "unusable_policy"
        } else {
            "protected_file"
        });
    }
}

#[test]
fn the_policy_is_the_bases_as_it_is_now() {
    let asha = delivered();
    let bo = asha.person("bo");
    asha.passes();
    asha.sh("git checkout -q main");
    asha.commit_policy(&[("asha", &asha), ("bo", &bo)], "quorum: 2\n");
    asha.sh("git checkout -q change");
    assert!(found(&asha.fails("not_approved"), "not_approved", "message")[0].contains("1 of 2"));

    asha.sh("git checkout -q main");
    asha.commit_policy(&[("bo", &bo)], "");
    asha.sh("git checkout -q change; git tag main change~");
    assert!(
        found(&asha.fails("not_approved"), "not_approved", "message")[0]
            .contains("not in the policy")
    );
}

#[test]
fn a_plan_edited_after_approval_fails_and_runs_nothing() {
    let asha = delivered();
    asha.write(
        ".plans/three.md",
        asha.read(".plans/three.md")
            .replace("test -f a", "touch ../ran"),
    );
    asha.commit_after("");
    assert_eq!(outcomes(&asha.fails("plan_differs")), "");
    assert!(!asha.scratch("ran").exists());

    asha.commit_after("git mv .plans/three.md copy; ln -s ../copy .plans/three.md");
    asha.fails("plan_differs");
}

#[test]
fn an_approval_of_another_plan_does_not_count() {
    let asha = delivered();
    asha.propose("other", &THREE.replace("test -f a", "true"));
    let digest = asha.digest();
    let id = asha.sh("git log plan/other | sed -n 's/.*Plan-Session: //p'");
    let receipt = format!(
        "session: other\nsession_id: '{id}'\ndeliveries: [{{id: x, digest: '{digest}', steps: [1, 2, 3]}}]"
    );
    asha.write(".plans/three.receipt", receipt);
    asha.commit_after("git show plan/other:.plans/three.md > .plans/three.md");
    asha.fails("not_approved");

    // The real signature, on a commit that follows the other plan and names it.
    let moved = format!(
        "s/^parent .*/parent $(git rev-parse plan/other)/; s/^tree .*/tree $(git rev-parse plan/other:)/; \
         s/^Plan-Digest.*/Plan-Digest: {digest}/"
    );
    asha.sh(&format!("git branch -f plan/other $(git cat-file commit plan/work | sed \"{moved}\" | git hash-object -wt commit --stdin)"));
    assert!(
        found(&asha.fails("not_approved"), "not_approved", "message")[0].contains("does not match")
    );
}

#[test]
fn an_approval_from_another_repository_does_not_count() {
    let asha = delivered();
    asha.sh("git init -q ../other");
    let other = asha.cd("../other");
    other.commit_policy(&[("asha", &asha)], "");
    other.sh("git fetch -q ../repo plan/work:plan/work change:theirs");
    other.commit_after("git checkout -qb change; git checkout -q theirs -- a b c .plans");
    other.fails("foreign_session");
}

#[test]
fn a_cancelled_plan_fails() {
    let asha = delivered();
    asha.plan(&["cancel"]).ok();

    asha.fails("plan_closed");
    asha.refused(&["attach"], 1, "plan_closed");
}

/// The errors of a local `verify`, which are the same the second time, when it has a cache.
fn local_errors(shell: &Shell) -> Vec<String> {
    let report = || shell.plan(&["verify", "--no-run", "--json"]).json();
    let first = report();
    assert_eq!(report(), first);

    let findings = first["findings"].as_array().unwrap().iter();
    let errors = findings.filter(|finding| finding["severity"] == "error");
    errors
        .map(|error| error["code"].as_str().unwrap().to_owned())
        .collect()
}

/// A command that prints a new session, which starts on `parent`.
fn session_on(parent: &str) -> String {
    format!(
        "$(git log -1 --format=%B $(git rev-list main..plan/work | tail -1) | git commit-tree -p {parent} main:)"
    )
}

#[test]
fn a_cancellation_counts_wherever_it_is_kept() {
    let asha = delivered();
    asha.sh(
        "git plan fork other; git plan cancel; git plan switch work; git tag cancelled plan/other",
    );
    let buried = "$(git commit-tree -m Merge -p main -p cancelled main:)";

    for (name, commit) in [
        ("refs/heads/plan/other", "cancelled"),
        ("refs/plans/archive/other", "cancelled"),
        ("refs/remotes/origin/plan/work", "cancelled"),
        ("refs/heads/plan/not$valid", "cancelled"),
        ("refs/heads/plan/other", buried),
        ("refs/heads/plan/other", &session_on("cancelled")),
        ("refs/heads/plan/other", &session_on(buried)),
        (
            "refs/heads/plan/other",
            "$(git commit-tree -m Merge -p plan/work -p cancelled plan/work:)",
        ),
    ] {
        asha.sh(&format!("git update-ref '{name}' {commit}"));
        let code = if name.ends_with("/work") {
            "plan_closed"
        } else {
            "approval_revoked"
        };
        asha.fails(code);
        assert_eq!(local_errors(&asha), [code]);
        asha.git(&["update-ref", "-d", name]);
    }

    asha.passes();
    assert!(local_errors(&asha).is_empty());
}

#[test]
fn a_cancellation_counts_among_many_forks_that_share_their_events() {
    let asha = delivered();
    asha.sh("git plan fork other; git plan cancel; git plan switch work");
    asha.sh("
        note() { printf 'Note from the user: %s\\n\\nPlan-Event: note\\nPlan-Role: user\\n' $2 |
            git commit-tree -p $1 plan/other:; }
        tip=plan/other
        for n in $(seq 40); do tip=$(note $tip $n); git branch plan/fork-$n $tip; done
        git branch -D plan/other");

    asha.fails("approval_revoked");
}

#[test]
fn a_cancellation_that_the_base_has_lost_still_counts_under_another_session() {
    let asha = delivered();
    asha.sh("git plan fork other; git plan cancel; git plan switch work");
    let session = session_on("merged");
    asha.sh(&format!(
        "
        git tag merged $(git commit-tree -m Merge -p main -p plan/other main:)
        git branch -f plan/other {session}
        git branch -f main merged"
    ));
    assert_eq!(local_errors(&asha), ["approval_revoked"]);

    asha.sh("git branch -f main main~");
    assert_eq!(local_errors(&asha), ["approval_revoked"]);
}

#[test]
fn a_twin_of_the_approval_does_not_escape_its_cancellation() {
    let asha = delivered();
    let commit = asha.git(&["cat-file", "commit", "plan/work"]) + "\n";
    asha.write(
        "../twin",
        commit.replace(
            "-----BEGIN SSH SIGNATURE-----\n",
            "-----BEGIN SSH SIGNATURE-----\r\n",
        ),
    );

    let twin = asha.sh("git hash-object -wt commit ../twin");
    assert_ne!(twin, asha.git(&["rev-parse", "plan/work"]));

    asha.sh(&format!(
        "git plan cancel; git branch plan/old plan/work; git branch -f plan/work {twin}"
    ));
    asha.fails("approval_revoked");
}

#[test]
fn a_fork_from_before_the_approval_does_not_take_it_back() {
    let asha = delivered();
    asha.sh("git plan fork other --at plan/work~; git plan reject; git plan switch work");
    assert_eq!(found(&asha.passes(), "disputed", "severity"), ["warning"]);
}

#[test]
fn an_approval_that_changes_voided_cannot_be_finished_on_a_fork() {
    let asha = Shell::repo();
    let bo = asha.person("bo");
    asha.commit_policy(&[("asha", &asha), ("bo", &bo)], "quorum: 2\n");
    asha.begin(THREE);
    asha.sh("git plan request-changes -m No; git plan fork again --at plan/work~");
    bo.approve().ok();
    asha.refused(&["attach"], 1, "approval_revoked");
}

#[test]
fn an_amendment_that_nobody_signed_grants_nothing() {
    let asha = approved(THREE);
    asha.deliver("touch a b", "--steps 1,2");
    asha.sh(AMEND);
    assert_eq!(
        found(&asha.passes(), "open_amendment", "severity"),
        ["warning"]
    );
    asha.refused(&["attach", "--steps", "1-3"], 1, "step_amended");

    asha.commit_after("touch d");
    asha.fails("drift");
    asha.commit_after("git show plan/work:.plans/three.md > .plans/three.md");
    assert!(
        found(&asha.fails("plan_differs"), "plan_differs", "message")[0]
            .contains("nobody has approved")
    );
}

#[test]
fn an_approved_amendment_replaces_the_revision_before_it() {
    let asha = delivered();
    asha.sh(&format!("git branch plan/before plan/work; {AMEND}"));

    asha.fails("step_amended");

    asha.approve().ok();
    asha.fails("plan_differs");

    asha.commit_after(
        "sed -i.old 's/session: work/session: before/' .plans/three.receipt; rm .plans/*.old",
    );
    asha.fails("approval_revoked");

    asha.deliver("touch d", "");
    asha.passes();
}

#[test]
fn what_is_missing_or_unreadable_is_never_a_pass() {
    let asha = delivered();
    asha.sh("git tag kept plan/work; git branch -D plan/work");

    asha.cannot_tell("missing_session");

    // Another session of that name, with the same plan approved.
    asha.propose("work", THREE);
    asha.approve().ok();
    asha.cannot_tell("missing_session");

    asha.sh("git branch -f plan/work $(git commit-tree -m Odd -m 'Plan-Event: odd' -p kept kept:)");
    asha.cannot_tell("invalid_history");

    asha.sh("git branch -f plan/work kept; git checkout -q main");
    asha.commit_after("echo 'quorom: 1' >> .plans/policy.yml");
    asha.sh("git checkout -q change");
    asha.cannot_tell("broken_policy");

    asha.sh("git branch -f main main~2");
    asha.cannot_tell("no_trusted_key");

    asha.sh("git branch -f main $(git commit-tree -m Unrelated main:)");
    asha.cannot_tell("missing_history");

    asha.sh("git branch -D main");
    asha.cannot_tell("missing_history");
}

#[test]
fn a_shallow_clone_cannot_tell() {
    let asha = delivered();
    asha.sh("git clone -q --depth 1 --no-single-branch file://$PWD ../shallow");
    let shallow = asha.cd("../shallow");
    shallow.sh("git branch main origin/main");

    shallow.cannot_tell("missing_history");

    shallow.sh("git fetch -q --unshallow");
    shallow.passes();
}

#[test]
fn neither_replace_refs_nor_the_cache_have_a_say() {
    let asha = delivered();
    asha.sh("git plan cancel; git replace plan/work plan/work~; git plan status");

    asha.fails("plan_closed");
    assert!(asha.cwd.join(".git/plan/cache").exists());

    asha.sh(
        "git branch -f plan/work $(git --no-replace-objects rev-parse plan/work~); rm -r .git/plan",
    );
    asha.passes();
    assert!(!asha.cwd.join(".git/plan/cache").exists());
}

#[test]
fn a_receipt_must_say_what_the_approved_plan_has() {
    let asha = delivered();
    let receipt = asha.read(".plans/three.receipt");
    let other = format!("sha256:{}", "0".repeat(64));

    for broken in [
        receipt.replace("[1, 2, 3]", "[1, 2, 3, 4]"),
        receipt.replace("[1, 2, 3]", "[]"),
        receipt.replace(&asha.digest(), &other),
        format!("<<<<<<< HEAD\n{receipt}"),
    ] {
        asha.write(".plans/three.receipt", broken);
        asha.commit_after("");
        asha.fails("bad_receipt");
    }
}

#[test]
fn a_fork_that_was_fetched_only_in_part_cannot_hide_a_cancellation() {
    let asha = delivered();
    asha.sh("git clone -q . ../part; git plan fork other; git plan cancel; git plan note Later");
    let part = asha.cd("../part");
    part.sh("git branch main origin/main");

    part.passes();

    part.sh("git fetch -q --depth 1 file://$PWD/../repo plan/other:plan/other");
    part.cannot_tell("missing_history");
}

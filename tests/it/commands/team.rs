//! `sync`, `pr`, `approver`, `attach` and `verify`.

use insta::assert_snapshot;

use crate::shell::{PLAN, Shell};
use crate::sync::forge::GitHub;

/// Asha, the one approver, with a bare repository as `origin` and a plan that waits.
fn with_remote() -> Shell {
    let asha = Shell::repo();
    asha.commit_policy(&[("asha", &asha)], "");
    asha.sh("git init -q --bare ../remote.git
             git remote add origin \"$TMPDIR/remote.git\"
             git push -q origin main");
    asha.propose("work", PLAN);
    asha
}

/// Asha, the one approver, on the branch `change` with the plan approved.
fn on_a_branch() -> Shell {
    let asha = Shell::repo();
    asha.commit_policy(&[("asha", &asha)], "");
    asha.propose("work", PLAN);
    asha.approve().ok();
    asha.sh("git switch -qc change");
    asha
}

#[test]
fn sync_says_what_went_each_way() {
    let asha = with_remote();
    asha.sh("git clone -q ../remote.git ../bo");
    let bo = asha.stranger("bo").cd("../bo");

    let seen = asha.transcript(
        "
        git plan sync upstream
        git plan sync
        git plan sync
        git plan comment -m 'Ready for review'
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan sync upstream
    error: there is no remote named "upstream"
    hint: `git remote` lists them; `git remote add NAME URL` adds one
    [exit 2]
    $ git plan sync
    Synced with origin:
      work  3 events sent
    $ git plan sync
    Up to date with origin.
    $ git plan comment -m 'Ready for review'
    Added comment [commit] (1 unresolved).
    Next: git plan approve
    "#);

    let seen = bo.transcript(
        "
        git plan sync
        git plan --session work comment -m 'Why a bucket?'
        git plan sync
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan sync
    Synced with origin:
      work  4 events received
    $ git plan --session work comment -m 'Why a bucket?'
    Added comment [commit] (2 unresolved).
    Next: git plan approve
    $ git plan sync
    Up to date with origin.
    ");

    let seen = asha.transcript("git plan sync");
    assert_snapshot!(seen, @"
    $ git plan sync
    Synced with origin:
      work  1 event received
    ");
}

#[test]
fn sharing_needs_a_remote() {
    let seen = Shell::pending(PLAN).transcript(
        "
        git plan sync
        git plan pr
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan sync
    error: this repository has no remote
    hint: `git remote add origin URL` adds one
    [exit 1]
    $ git plan pr
    error: this repository has no remote
    hint: `git remote add origin URL` adds one
    [exit 1]
    ");
}

#[test]
fn pr_opens_a_pull_request_and_brings_in_its_review() {
    let asha = with_remote();
    GitHub::of(&[&asha]);

    let seen = asha.transcript(
        "
        git plan pr --pull
        git plan pr
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan pr --pull
    error: the session work has no pull request
    hint: `git plan pr --code` opens one
    [exit 1]
    $ git plan pr
    Opened https://github.com/acme/shop/pull/7
    Next: git plan wait
    ");

    let seen = asha.transcript(
        "
        git plan pr
        git plan pr --pull
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan pr
    Up to date: https://github.com/acme/shop/pull/7
    Next: git plan wait
    $ git plan pr --pull
    No new comments in https://github.com/acme/shop/pull/7
    Next: git plan approve
    ");
}

#[test]
fn approvers_change_in_the_working_files_until_that_is_merged() {
    let asha = Shell::repo();
    asha.person("bo");

    let seen = asha.transcript(
        "
        git plan approver
        git plan approver add bo --key ../home-bo/key.pub
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan approver
    error: there is no .plans/policy.yml here
    hint: `git plan init --team` writes one
    [exit 2]
    $ git plan approver add bo --key ../home-bo/key.pub
    error: there is no .plans/policy.yml here
    hint: `git plan init --team` writes one
    [exit 2]
    ");

    asha.sh("rm -rf .plans");
    asha.commit_policy(&[("asha", &asha)], "");

    let seen = asha.transcript(
        "
        git plan approver add bo
        git plan approver add bo --key README.md
        git plan approver add bo --key ../home-bo/key.pub --login bo-gh
        git plan approver list
        git commit -qam 'Add Bo'
        git plan approver remove cy
        git plan approver remove bo
        git plan approver remove asha
        git plan approver
        git plan approver list bo
        git plan approver promote bo
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan approver add bo
    error: the following required arguments were not provided:
      --key <KEY>

    Usage: git plan approver add --key <KEY> <NAME>

    For more information, try '--help'.
    [exit 2]
    $ git plan approver add bo --key README.md
    error: /scratch/repo/README.md gives no public key: it is not an SSH key, or its `.pub` file is missing
    hint: give a public key, the file that holds it, or a key that gpg has
    [exit 2]
    $ git plan approver add bo --key ../home-bo/key.pub --login bo-gh
      asha  [fingerprint]
    + bo    [fingerprint] and login bo-gh (not merged yet)
    A plan needs 1 approval.
    This change to .plans/policy.yml counts once it is merged.
    Its pull request needs an approved plan that lists that file.
    $ git plan approver list
      asha  [fingerprint]
    + bo    [fingerprint] and login bo-gh (not merged yet)
    A plan needs 1 approval.
    This change to .plans/policy.yml counts once it is merged.
    Its pull request needs an approved plan that lists that file.
    $ git commit -qam 'Add Bo'
    $ git plan approver remove cy
    error: the policy lists no "cy"
    hint: `git plan approver list` shows who it lists
    [exit 2]
    $ git plan approver remove bo
      asha  [fingerprint]
    - bo    [fingerprint] and login bo-gh (counts until this is merged)
    A plan needs 1 approval.
    This change to .plans/policy.yml counts once it is merged.
    Its pull request needs an approved plan that lists that file.
    $ git plan approver remove asha
    error: `quorum` is 1, and 0 approvers could sign
    hint: add an approver with a key first, or lower `quorum`
    [exit 2]
    $ git plan approver
      asha  [fingerprint]
    - bo    [fingerprint] and login bo-gh (counts until this is merged)
    A plan needs 1 approval.
    This change to .plans/policy.yml counts once it is merged.
    Its pull request needs an approved plan that lists that file.
    $ git plan approver list bo
    error: unexpected argument 'bo' found

    Usage: git plan approver list [OPTIONS]

    For more information, try '--help'.
    [exit 2]
    $ git plan approver promote bo
    error: unrecognized subcommand 'promote'

    Usage: git plan approver [OPTIONS] [COMMAND]

    For more information, try '--help'.
    [exit 2]
    "#);
}

#[test]
fn approver_signers_lets_plain_git_check_an_approval() {
    let seen = Shell::pending(PLAN)
        .stranger("bo")
        .transcript("git plan approver signers");
    assert_snapshot!(seen, @"
    $ git plan approver signers
    error: no approver key is set
    hint: `git plan init` picks or creates a key; `git plan init --key PATH` names one
    [exit 1]
    ");

    let seen = on_a_branch().transcript(
        "
        git plan approver signers
        git plan approver signers bo
        ",
    );
    assert_snapshot!(seen.hide(r"AAAAC3\S+","[key]"), @"
    $ git plan approver signers
    Wrote 1 SSH key to /scratch/repo/.git/plan/git-plan-allowed-signers.
    Next: git verify-commit COMMIT
    $ git plan approver signers bo
    error: unexpected argument 'bo' found

    Usage: git plan approver signers [OPTIONS]

    For more information, try '--help'.
    [exit 2]
    ");
}

#[test]
fn a_pending_plan_cannot_be_attached_or_verified() {
    let seen = Shell::pending(PLAN).transcript(
        "
        git plan attach
        git plan verify
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan attach
    error: the plan is not approved: 0 of 1 approvals
    hint: a person decides with `git plan approve`
    [exit 1]
    $ git plan verify
    [commit] against main ([commit]): 0 files changed

    Add rate limiting
      no authority in session work

    error: .plans/add-rate-limiting-3f9a.md: the plan is not approved: 0 of 1 approvals
    hint: a person decides with `git plan approve`

    Failed: 1 error
    [exit 1]
    ");
}

#[test]
fn attach_names_the_steps_that_it_delivers_and_what_is_odd() {
    let seen = on_a_branch().transcript(
        "
        git plan attach --steps 4
        git plan attach --steps 2-1
        git plan attach --steps 1
        git status --short --untracked-files
        echo .plans > .git/info/exclude
        git plan attach --steps 2
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan attach --steps 4
    error: the plan has no step 4
    hint: `git plan show` lists the steps
    [exit 1]
    $ git plan attach --steps 2-1
    error: invalid value '2-1' for '--steps <LIST>': expected step numbers, such as 1,3-5

    For more information, try '--help'.
    [exit 2]
    $ git plan attach --steps 1
    This change delivers step 1 of Add rate limiting.
    warning: not done yet: step 1
    Commit the plan and its receipt with the code.
    Next: git add .plans/add-rate-limiting-3f9a.md .plans/add-rate-limiting-3f9a.receipt
    $ git status --short --untracked-files
    ?? .plans/add-rate-limiting-3f9a.md
    ?? .plans/add-rate-limiting-3f9a.receipt
    $ echo .plans > .git/info/exclude
    $ git plan attach --steps 2
    This change delivers step 2 of Add rate limiting.
    warning: .plans/add-rate-limiting-3f9a.md: step 2 comes before step 1, which it depends on
    warning: not done yet: step 2
    warning: git ignores these files, and CI needs them
    Commit the plan and its receipt with the code.
    Next: git add -f .plans/add-rate-limiting-3f9a.md .plans/add-rate-limiting-3f9a.receipt
    ");
}

#[test]
fn verify_holds_the_working_files_to_the_plan() {
    let seen = on_a_branch().transcript(
        "
        git plan verify
        mkdir src && touch src/limit.rs src/extra.rs
        git plan verify
        rm src/extra.rs
        git plan verify
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan verify
    [commit] against main ([commit]): 0 files changed

    Add rate limiting
      approved by asha in session work
      ✗ 1. Add a token bucket          failed: its command exited with 1
          $ test -f src/limit.rs
      ○ 2. Show the limit in the docs  skipped: it has no command, and nobody has asserted it

    warning: .plans/add-rate-limiting-3f9a.md: the plan is not attached, so CI will not see it
    hint: `git plan attach` writes the plan and its receipt; commit both

    warning: src/limit.rs: planned in step 1, but not changed
    warning: tests/limit/**: planned in step 1, but not changed
    hint: check that the step is whole

    Failed: 1 failing command (1 skipped, 3 warnings)
    [exit 1]
    $ mkdir src && touch src/limit.rs src/extra.rs
    $ git plan verify
    [commit] and uncommitted work against main ([commit]): 2 files changed

    Add rate limiting
      approved by asha in session work
      ✓ 1. Add a token bucket          verified in [time]
      ○ 2. Show the limit in the docs  skipped: it has no command, and nobody has asserted it

    error: src/extra.rs: changed, but not in the plan
    hint: undo the change, attach the step that lists the file, or add it with `git plan amend N --add-file PATH`

    warning: .plans/add-rate-limiting-3f9a.md: the plan is not attached, so CI will not see it
    hint: `git plan attach` writes the plan and its receipt; commit both

    warning: tests/limit/**: planned in step 1, but not changed
    hint: check that the step is whole

    Failed: 1 error (1 verified, 1 skipped, 2 warnings)
    [exit 1]
    $ rm src/extra.rs
    $ git plan verify
    [commit] and uncommitted work against main ([commit]): 1 file changed

    Add rate limiting
      approved by asha in session work
      ✓ 1. Add a token bucket          verified in [time]
      ○ 2. Show the limit in the docs  skipped: it has no command, and nobody has asserted it

    warning: .plans/add-rate-limiting-3f9a.md: the plan is not attached, so CI will not see it
    hint: `git plan attach` writes the plan and its receipt; commit both

    warning: tests/limit/**: planned in step 1, but not changed
    hint: check that the step is whole

    Passed: 1 verified, 1 skipped, 2 warnings
    ");
}

#[test]
fn verify_judges_a_commit_by_its_receipt() {
    let asha = on_a_branch();
    asha.sh(
        "mkdir src; touch src/limit.rs; git plan attach --steps 1; git add .; git commit -qm Limit",
    );

    let seen = asha.stranger("ci").transcript(
        "
        git plan verify --base main --head HEAD
        git plan verify --base main --head HEAD --no-run
        git plan verify --base main --head main
        git plan verify --base main --head main --no-run
        git plan verify --base nowhere --head HEAD
        git plan verify --shard 3/2
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan verify --base main --head HEAD
    [commit] against main ([commit]): 3 files changed

    Add rate limiting
      approved by asha in session work
      ✓ 1. Add a token bucket  verified in [time]
      step 2 still to come

    warning: tests/limit/**: planned in step 1, but not changed
    hint: check that the step is whole

    Passed: 1 verified, 1 warning
    $ git plan verify --base main --head HEAD --no-run
    [commit] against main ([commit]): 3 files changed

    Add rate limiting
      approved by asha in session work
      ○ 1. Add a token bucket  skipped: commands were not run
      step 2 still to come

    warning: tests/limit/**: planned in step 1, but not changed
    hint: check that the step is whole

    Passed: 1 skipped, 1 warning
    $ git plan verify --base main --head main
    error: commands run in the working files, and those are not main
    hint: check it out, or add `--no-run`
    [exit 2]
    $ git plan verify --base main --head main --no-run
    [commit] against main ([commit]): 0 files changed

    Passed: this change carries no plan
    $ git plan verify --base nowhere --head HEAD
    error: "nowhere" is not a commit that this repository has
    hint: check the name, or fetch it
    [exit 3]
    $ git plan verify --shard 3/2
    error: invalid value '3/2' for '--shard <I/N>': expected I/N, such as 2/4, with I from 1 to N

    For more information, try '--help'.
    [exit 2]
    "#);
}

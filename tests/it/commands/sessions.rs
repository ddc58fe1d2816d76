//! `start`, `fork`, `switch`, `note`, `compact`, `context`, `summary`, `export` and `archive`.

use insta::assert_snapshot;

use crate::shell::{PLAN, Shell};

#[test]
fn start_fork_and_switch_change_the_current_session() {
    let seen = Shell::repo().transcript(
        "
        git plan fork copy
        git plan start work
        git plan start work
        git plan start a..b
        git plan fork copy
        git plan fork work
        git plan fork early --at main
        git plan switch work
        git plan switch wrok
        git plan switch
        git plan switch --none
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan fork copy
    error: this worktree has no session
    hint: `git plan enter GOAL` starts one; `git plan switch NAME` picks one
    [exit 1]
    $ git plan start work
    Started session work.
    Next: git plan enter GOAL
    $ git plan start work
    error: the name work is taken
    hint: use another name, or `git plan switch work`
    [exit 1]
    $ git plan start a..b
    error: invalid value 'a..b' for '<NAME>': "a..b" is not a valid session name

    For more information, try '--help'.
    [exit 2]
    $ git plan fork copy
    Forked into session copy, which is idle.
    Next: git plan enter GOAL
    $ git plan fork work
    error: the name work is taken
    hint: use another name, or `git plan switch work`
    [exit 1]
    $ git plan fork early --at main
    error: commit [commit] is not part of a session
    hint: `git plan log` shows the session's commits
    [exit 2]
    $ git plan switch work
    Session   work  idle

    Next: git plan enter GOAL
    $ git plan switch wrok
    error: there is no session named wrok
    hint: `git plan list` shows the sessions
    [exit 2]
    $ git plan switch
    error: the following required arguments were not provided:
      <NAME>

    Usage: git plan switch <NAME>

    For more information, try '--help'.
    [exit 2]
    $ git plan switch --none
    No session in this worktree.
    Next: git plan enter GOAL
    "#);
}

#[test]
fn an_agent_cannot_leave_plan_mode_by_changing_session() {
    let seen = Shell::pending(PLAN).agent().transcript(
        "
        git plan start other
        git plan fork other --at '~2'
        git plan switch --none
        git plan archive
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan start other
    error: only a person may leave a session that is in plan mode, and an agent is calling (CLAUDECODE is set)
    hint: ask the person to run this in their own terminal; `git plan wait` waits for a decision
    [exit 1]
    $ git plan fork other --at '~2'
    error: only a person may leave a session that is in plan mode, and an agent is calling (CLAUDECODE is set)
    hint: ask the person to run this in their own terminal; `git plan wait` waits for a decision
    [exit 1]
    $ git plan switch --none
    error: only a person may leave a session that is in plan mode, and an agent is calling (CLAUDECODE is set)
    hint: ask the person to run this in their own terminal; `git plan wait` waits for a decision
    [exit 1]
    $ git plan archive
    error: only a person may archive a session that is in plan mode, and an agent is calling (CLAUDECODE is set)
    hint: ask the person to run this in their own terminal; `git plan wait` waits for a decision
    [exit 1]
    ");
}

#[test]
fn notes_need_a_session() {
    let seen = Shell::repo().transcript(
        "
        git plan note Hello
        git plan compact -m Short
        git plan summary
        git plan export
        git plan context
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan note Hello
    error: this worktree has no session
    hint: `git plan enter GOAL` starts one; `git plan switch NAME` picks one
    [exit 1]
    $ git plan compact -m Short
    error: this worktree has no session
    hint: `git plan enter GOAL` starts one; `git plan switch NAME` picks one
    [exit 1]
    $ git plan summary
    error: this worktree has no session
    hint: `git plan enter GOAL` starts one; `git plan switch NAME` picks one
    [exit 1]
    $ git plan export
    error: this worktree has no session
    hint: `git plan enter GOAL` starts one; `git plan switch NAME` picks one
    [exit 1]
    $ git plan context
    # git plan

    No plan is under way.
    ");
}

#[test]
fn a_summary_stands_for_the_notes_in_context_alone() {
    let shell = Shell::repo();
    shell.sh("git plan start work");

    let seen = shell.transcript(
        "
        git plan summary
        git plan note 'A bucket or a window?'
        git plan note --role assistant 'A bucket allows bursts.'
        git plan note --role system Hello
        git plan compact -m 'We chose a bucket'
        git plan note 'Start with 100 a second.'
        git plan context
        git plan summary
        git plan summary --since '~2'
        git plan summary --since nowhere
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan summary
    $ git plan note 'A bucket or a window?'
    Noted.
    Next: git plan enter GOAL
    $ git plan note --role assistant 'A bucket allows bursts.'
    Noted.
    Next: git plan enter GOAL
    $ git plan note --role system Hello
    error: invalid value 'system' for '--role <ROLE>': a role is `user` or `assistant`

    For more information, try '--help'.
    [exit 2]
    $ git plan compact -m 'We chose a bucket'
    Compacted the notes.
    Next: git plan enter GOAL
    $ git plan note 'Start with 100 a second.'
    Noted.
    Next: git plan enter GOAL
    $ git plan context
    # git plan: session work, idle

    No plan is under way.

    Branch: main

    # So far

    A summary by asha: We chose a bucket

    user: Start with 100 a second.
    $ git plan summary
    user: A bucket or a window?

    assistant: A bucket allows bursts.

    user: Start with 100 a second.
    $ git plan summary --since '~2'
    user: Start with 100 a second.
    $ git plan summary --since nowhere
    error: "nowhere" does not name a commit
    hint: `git plan log` shows the session's commits
    [exit 2]
    "#);
}

#[test]
fn context_says_plainly_what_may_not_be_done() {
    let shell = Shell::pending(PLAN);

    let seen = shell.transcript(
        "
        git plan context
        git plan context --budget lots
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan context
    # git plan: session work, pending

    You are in plan mode: read and search, but change nothing. The plan is not approved (0 of 1 approvals). Ask for a decision with `plan_approve`, or wait for one with `git plan wait`.

    Goal: Add rate limiting
    Branch: main

    # The plan: Add rate limiting (revision 1)

    One noisy client should not slow down the others.

    ## Approach

    A token bucket for each API key.

    ## Steps

    ### 1. Add a token bucket

    Refill it once a second.

    - files: `src/limit.rs`, `tests/limit/**`
    - verify: `test -f src/limit.rs`

    ### 2. Show the limit in the docs

    - depends on: 1
    - check: the table renders on a phone

    ## Risks

    - Clients that burst today will see errors.
    $ git plan context --budget lots
    error: invalid value 'lots' for '--budget <CHARACTERS>': invalid digit found in string

    For more information, try '--help'.
    [exit 2]
    ");

    shell.sh("git plan reject -m 'Too risky.'");

    let seen = shell.transcript("git plan context");
    assert_snapshot!(seen, @r#"
    $ git plan context
    # git plan: session work, idle

    No plan is under way. The last plan, "Add rate limiting", was rejected. Do not implement it. asha said: Too risky.

    Branch: main
    "#);
}

#[test]
fn an_export_is_json_lines_that_import_takes() {
    let shell = Shell::pending(PLAN);
    shell.sh("git plan note Hello; git clone -q --single-branch . ../clone");

    let seen = shell.transcript(
        "
        git plan export > ../work.jsonl
        jq -c '{type, customType}' ../work.jsonl
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan export > ../work.jsonl
    $ jq -c '{type, customType}' ../work.jsonl
    {"type":"session","customType":null}
    {"type":"git_plan","customType":null}
    {"type":"collaboration_mode_change","customType":null}
    {"type":"plan","customType":null}
    {"type":"message","customType":null}
    "#);

    let seen = shell.cd("../clone").transcript(
        "
        git plan import ../work.jsonl
        git plan list
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan import ../work.jsonl
    Imported 4 lines as 1 session: work.
    Next: git plan list
    $ git plan list
    * work  pending          0/2  Add rate limiting
    ");
}

#[test]
fn an_archived_session_is_read_only_until_it_is_brought_back() {
    let seen = Shell::executing(PLAN).transcript(
        "
        git plan archive --finished
        git plan archive
        git plan archive
        git plan archive work
        git plan --session work status --short
        git plan --session work note Hello
        git plan archive --undo work
        git plan archive --undo work
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan archive --finished
    No session has finished.
    $ git plan archive
    Archived work. `git plan archive --undo NAME` brings one back.
    $ git plan archive
    error: this worktree has no session
    hint: `git plan enter GOAL` starts one; `git plan switch NAME` picks one
    [exit 1]
    $ git plan archive work
    error: the session work is archived
    hint: `git plan archive --undo work` brings it back
    [exit 1]
    $ git plan --session work status --short
    work executing 0/2
    $ git plan --session work note Hello
    error: the session work is archived
    hint: `git plan archive --undo work` brings it back
    [exit 1]
    $ git plan archive --undo work
    Brought back work.
    $ git plan archive --undo work
    error: the session work is not archived
    hint: `git plan list --archived` shows those that are
    [exit 2]
    ");
}

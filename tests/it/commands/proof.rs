//! Holding the work to the plan: red then green, staleness, drift, replies and the final proof.

use insta::assert_snapshot;

use crate::lifecycle::Terminal;
use crate::shell::Shell;

const PLAN: &str = "\
# Greet

## Steps

### 1. Write the greeting

- files: `greeting`
- verify: `grep -qs hello greeting`

### 2. Write the farewell

- files: `farewell`
- depends on: 1
- verify: `grep -qs bye farewell`

## Verification

- `test -s greeting`
";

/// An approved plan whose first step was tried, and whose work is all written.
fn worked() -> Shell {
    let shell = Shell::executing(PLAN);
    shell.sh("git plan wait && echo hello > greeting && git plan done 1");
    shell.sh("echo bye > farewell && git plan done 2");
    shell
}

#[test]
fn checks_that_went_from_red_to_green_prove_the_plan() {
    let seen = Shell::executing(PLAN).transcript(
        "
        git plan wait | tail -1
        echo hello > greeting && git plan done 1
        echo bye > farewell && git plan done 2
        git plan complete -m Greeted
        git plan status
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan wait | tail -1
    The check of step 1 fails, as it should before the work.
    $ echo hello > greeting && git plan done 1
    \$ grep -qs hello greeting
      ✓ 1. Write the greeting  verified, red → green
    That unblocks step 2:
      ▶ 2. Write the farewell  ready
    The check of step 2 fails, as it should before the work.
    ■□ 1 of 2 steps
    Next: git plan done 2
    $ echo bye > farewell && git plan done 2
    \$ grep -qs bye farewell
      ✓ 2. Write the farewell  verified, red → green
    ■■ 2 of 2 steps
    Next: git plan complete -m SUMMARY
    $ git plan complete -m Greeted
    \$ grep -qs hello greeting
    \$ test -s greeting
    Completed "Greet": 2 verified.
    Every check failed before the work and passes on the final code, nothing else changed, and no test was weakened.
    $ git plan status
    Session   work  idle
    Last plan Greet  revision 1
    Outcome   completed, approved by asha
    Proof     Every check failed before the work and passes on the final code, nothing else changed, and no test was weakened.
    Progress  ■■ 2 of 2 steps

      ✓ 1. Write the greeting  verified, red → green
      ✓ 2. Write the farewell  verified, red → green

    Next: git plan enter GOAL
    "#);
}

#[test]
fn a_check_that_passed_before_the_work_is_no_proof() {
    let plan = PLAN.replace("grep -qs hello greeting", "test -f README.md");

    let seen = Shell::executing(&plan).transcript(
        "
        git plan next --claim | tail -2
        echo hello > greeting && git plan done 1
        git plan complete -m Greeted --deviation 'No farewell'
        git plan list
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan next --claim | tail -2
    The check of step 1 passes already, so it cannot show that the work is done.
    Next: git plan done 1
    $ echo hello > greeting && git plan done 1
    \$ test -f README.md
      ✓ 1. Write the greeting  verified, but passed before the work too
    That unblocks step 2:
      ▶ 2. Write the farewell  ready
    The check of step 2 fails, as it should before the work.
    ■□ 1 of 2 steps
    Next: git plan done 2
    $ git plan complete -m Greeted --deviation 'No farewell'
    \$ test -s greeting
    Closed "Greet" as partial: 1 verified, 1 skipped.
    Not fully proved:
      Skipped: step 2.
      Passed before the work too: step 1.
    $ git plan list
    * work  partial               Greet
    "#);
}

#[test]
fn a_stale_step_is_done_again_and_a_done_one_can_be_reopened() {
    let seen = worked().transcript(
        "
        git plan done --all
        echo world >> greeting && git plan status
        git plan done 1
        git plan done 2 --undo --result 'Too curt'
        git plan log | head -1 | cut -d' ' -f2-7
        git plan done 2 --undo
        echo again >> greeting && git plan done --all
        git plan done 1 --all
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan done --all
    No step with a command is ready or stale.
    Next: git plan complete -m SUMMARY
    $ echo world >> greeting && git plan status
    Session   work  executing
    Plan      Greet  revision 1
    Approved  by asha
    Progress  ■■ 2 of 2 steps

      ! 1. Write the greeting  stale: its files have changed
      ✓ 2. Write the farewell  verified, red → green

    `complete` also runs:
      test -s greeting

    Next: git plan complete -m SUMMARY
    $ git plan done 1
    \$ grep -qs hello greeting
      ✓ 1. Write the greeting  verified, red → green
    ■■ 2 of 2 steps
    Next: git plan complete -m SUMMARY
    $ git plan done 2 --undo --result 'Too curt'
    Reopened step 2.
    Next: git plan done 2
    $ git plan log | head -1 | cut -d' ' -f2-7
    Reopen step 2, "Write the farewell"
    $ git plan done 2 --undo
    error: step 2 is not done
    hint: `git plan status` shows which steps are
    [exit 1]
    $ echo again >> greeting && git plan done --all
    \$ grep -qs hello greeting
    \$ grep -qs bye farewell
      ✓ 1. Write the greeting  verified, red → green
      ✓ 2. Write the farewell  verified, red → green
    ■■ 2 of 2 steps
    Next: git plan complete -m SUMMARY
    $ git plan done 1 --all
    error: the argument '[N]' cannot be used with '--all'

    Usage: git plan done <N>

    For more information, try '--help'.
    [exit 2]
    "#);
}

#[test]
fn complete_reopens_a_step_that_later_work_broke() {
    let seen = worked().transcript(
        "
        echo hi > greeting && git plan complete -m Greeted
        git plan status --short
        ",
    );
    assert_snapshot!(seen, @r"
    $ echo hi > greeting && git plan complete -m Greeted
    \$ grep -qs hello greeting
    \$ grep -qs bye farewell
    error: step 1 is open again: its command exited with 1
    hint: make it pass, then `git plan done 1`
    [exit 1]
    $ git plan status --short
    work executing 1/2
    ");
}

#[test]
fn complete_stops_a_command_at_the_limit() {
    let plan = PLAN.replace("test -s greeting", "test -s greeting || sleep 600");

    let seen = Shell::executing(&plan)
        .transcript("git plan complete -m Greeted --deviation 'Not needed' --timeout 1");
    assert_snapshot!(seen, @r"
    $ git plan complete -m Greeted --deviation 'Not needed' --timeout 1
    \$ test -s greeting || sleep 600
    error: the plan is not complete: its own command `test -s greeting || sleep 600` timed out after 1 s
    hint: `--timeout` or `plan.timeout` allows more
    [exit 1]
    ");
}

#[test]
fn drift_is_shown_as_it_happens_and_has_to_be_named() {
    let seen = Shell::executing(PLAN).transcript(
        "
        echo hello > greeting && touch notes.txt && git plan done 1
        git plan status | head -4
        echo bye > farewell && git plan done 2 > /dev/null
        git plan complete -m Greeted
        git plan complete -m Greeted --deviation 'notes.txt has my notes'
        ",
    );
    assert_snapshot!(seen, @r#"
    $ echo hello > greeting && touch notes.txt && git plan done 1
    \$ grep -qs hello greeting
      ✓ 1. Write the greeting  verified in [time]
    That unblocks step 2:
      ▶ 2. Write the farewell  ready
    The check of step 2 fails, as it should before the work.
    warning: 1 file changed outside the plan: notes.txt
    ■□ 1 of 2 steps
    Next: git plan done 2
    $ git plan status | head -4
    Session   work  executing
    Plan      Greet  revision 1
    Approved  by asha
    Drift     1 file changed outside the plan: notes.txt
    $ echo bye > farewell && git plan done 2 > /dev/null
    $ git plan complete -m Greeted
    error: 1 file changed outside the plan: notes.txt
    hint: undo the change, add it with `git plan amend N --add-file PATH`, or say why with a `--deviation` that names the file or its folder/
    [exit 1]
    $ git plan complete -m Greeted --deviation 'notes.txt has my notes'
    \$ grep -qs hello greeting
    \$ test -s greeting
    Completed "Greet": 2 verified.
    Not fully proved:
      Not seen to go from red to green by the work: step 1.
      Changed outside the plan: notes.txt.
    "#);
}

#[test]
fn a_request_for_a_change_needs_a_reply() {
    let shell = worked();
    shell.sh("git plan comment --request-change --step 1 -m 'Say it louder'");
    let id = shell.status()["comments"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();

    let seen = shell.env("ID", &id).transcript(
        "
        git plan status | tail -4
        git plan complete -m Greeted
        git plan comment --reply nothing -m 'It is loud'
        git plan comment --reply $ID -m 'It is loud'
        git plan status | tail -5
        ",
    );
    assert_snapshot!(seen.hide(r"\[commit\]", "[id]"), @r#"
    $ git plan status | tail -4
    1 open comment:
      [id] asha on step 1 (needs a reply): Say it louder

    Next: git plan comment --reply [id] -m TEXT
    $ git plan complete -m Greeted
    error: asha asked for a change and has no reply: "Say it louder"
    hint: make the change or say why not: `git plan comment --reply [id] -m TEXT`
    [exit 1]
    $ git plan comment --reply nothing -m 'It is loud'
    error: no comment has the id "nothing"
    hint: `git plan comment --list` shows the comments and their ids
    [exit 1]
    $ git plan comment --reply $ID -m 'It is loud'
    Replied to comment [id] (1 unresolved).
    Next: git plan complete -m SUMMARY
    $ git plan status | tail -5

    1 open comment:
      [id] asha on step 1 (answered): Say it louder

    Next: git plan complete -m SUMMARY
    "#);
}

#[test]
fn complete_says_that_it_dropped_an_open_amendment() {
    let shell = worked();
    shell.sh("git plan amend 2 --reason 'Kinder' --description 'Write a warm farewell'");

    let seen = shell.transcript(
        "
        git plan complete -m Greeted
        git plan status | head -4
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan complete -m Greeted
    \$ grep -qs hello greeting
    \$ test -s greeting
    Completed "Greet": 2 verified.
    Every check failed before the work and passes on the final code, nothing else changed, and no test was weakened.
    warning: the open amendment (revision 2) was dropped unapproved
    $ git plan status | head -4
    Session   work  idle
    Last plan Greet  revision 1
    Outcome   completed, approved by asha
    Amendment revision 2 was dropped unapproved
    "#);
}

#[test]
fn the_approval_screen_lists_every_command_and_when_it_runs() {
    let plan = PLAN.replace("- depends on: 1", "- depends on: 1\n- ci: no");
    let shell = Shell::pending(&plan);
    assert_snapshot!(commands_on_screen(&shell), @"
    Approving lets 3 commands run:
    When the step is handed over, at `done`, again at `complete`, and in CI:
       1. grep -qs hello greeting
    Only at `done` (`ci: no`):
       2. grep -qs bye farewell
    The plan's own, at `complete`:
        - test -s greeting
    ");

    shell.approve().ok();
    shell.sh("git plan amend 1 --add-file more --reason 'Its command stays'");
    let screen = commands_on_screen(&shell);
    assert!(
        screen.contains("(none is new or changed)") && !screen.contains('+'),
        "{screen}"
    );

    shell.sh("git plan amend 2 --verify 'grep -qs farewell farewell' --reason 'Another word'");
    assert_snapshot!(commands_on_screen(&shell), @"
    Approving lets 3 commands run (+ is new or changed):
    When the step is handed over, at `done`, again at `complete`, and in CI:
       1. grep -qs hello greeting
    Only at `done` (`ci: no`):
    +  2. grep -qs farewell farewell
    The plan's own, at `complete`:
        - test -s greeting
    ");
}

/// What `approve` shows on a terminal, from the list of commands to the question.
fn commands_on_screen(shell: &Shell) -> String {
    let screen = Terminal::run(shell, "git plan --no-pager approve").screen_with("[y/N]");
    let start = screen.find("Approving lets").unwrap();
    let end = screen.rfind("Approve \"").unwrap();
    screen[start..end].to_owned()
}

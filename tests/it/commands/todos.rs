//! `todo` and its subcommands.

use insta::assert_snapshot;

use crate::shell::Shell;

/// A repository whose list has two todos, with the ids `a` and `b`.
fn with_todos() -> Shell {
    let shell = Shell::repo();
    shell.plan_with(&["todo", "write", "-"], TODOS).ok();
    shell
}

const TODOS: &str = r#"{"todos": [
    {"id": "a", "content": "Ask Bo", "status": "in_progress"},
    {"id": "b", "content": "Measure it", "status": "pending", "priority": "high"}
]}"#;

#[test]
fn add_gives_a_todo_a_short_id() {
    let seen = Shell::repo().transcript(
        "
        git plan todo
        git plan todo add 'Ask Bo'
        git plan todo add ' '
        git plan todo add 'Ask Cy' --priority top
        git plan todo --agent ../other
        ",
    );
    assert_snapshot!(seen.hide(r"○ \w{4} ","○ [id] "), @r#"
    $ git plan todo
    ╭ Todos: default · No tasks ──╮
    ╰─────────────────────────────╯
    $ git plan todo add 'Ask Bo'
    ○ [id]  Ask Bo
    $ git plan todo add ' '
    error: the new todo: its content is empty
    hint: fill it in
    [exit 2]
    $ git plan todo add 'Ask Cy' --priority top
    error: invalid value 'top' for '--priority <PRIORITY>': "top" is not a priority (high, medium or low)

    For more information, try '--help'.
    [exit 2]
    $ git plan todo --agent ../other
    error: invalid value '../other' for '--agent <NAME>': "../other" is not a valid agent name

    For more information, try '--help'.
    [exit 2]
    "#);
}

#[test]
fn write_replaces_the_list_and_keeps_what_it_leaves_out() {
    let seen = with_todos().transcript(r#"
        echo '[{"id": "b", "content": "Measure it", "status": "in_progress"}]' | git plan todo write -
        echo '[{"id": "b", "content": "Measure it", "status": "finished"}]' | git plan todo write -
        echo '[{"id": "b"' | git plan todo write -
        git plan todo
        "#);
    assert_snapshot!(seen, @r#"
    $ echo '[{"id": "b", "content": "Measure it", "status": "in_progress"}]' | git plan todo write -
    ╭ Todos: default · 1 of 2 ──╮
    │ ▶ b  Measure it (high)    │
    │ ✓ a  Ask Bo (omitted)     │
    ╰───────────────────────────╯
    Left out, so marked completed: a
    $ echo '[{"id": "b", "content": "Measure it", "status": "finished"}]' | git plan todo write -
    error: todo 1 (id "b"): "finished" is not a status (pending, in_progress or completed)
    hint: give {"todos": [{"id": "1", "content": "…", "status": "pending", "priority": "medium"}]}
    [exit 2]
    $ echo '[{"id": "b"' | git plan todo write -
    error: stdin: EOF while parsing an object at line 2 column 0
    hint: correct the JSON; `git plan schema NAME` prints the shape that is accepted
    [exit 2]
    $ git plan todo
    ╭ Todos: default · 1 of 2 ──╮
    │ ▶ b  Measure it (high)    │
    │ ✓ a  Ask Bo (omitted)     │
    ╰───────────────────────────╯
    "#);
}

#[test]
fn one_todo_is_in_progress_at_a_time() {
    let seen = with_todos().transcript(
        "
        git plan todo start b
        git plan todo done b
        git plan todo start c
        git plan todo done c
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan todo start b
    ▶ b  Measure it (high)
    $ git plan todo done b
    ✓ b  Measure it (high)
    $ git plan todo start c
    error: there is no todo with the id "c"
    hint: `git plan todo` shows the ids
    [exit 1]
    $ git plan todo done c
    error: there is no todo with the id "c"
    hint: `git plan todo` shows the ids
    [exit 1]
    "#);
}

#[test]
fn a_cleared_list_can_be_restored_from_the_log() {
    let seen = with_todos().transcript(
        "
        git plan todo clear
        git plan todo log
        git plan todo --at '~1'
        git plan todo restore '~1'
        git plan todo restore '~9'
        git plan todo clear --agent ../other
        git plan todo log --agent ../other
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan todo clear
    Cleared. `git plan todo log` has the earlier lists.
    $ git plan todo log
    [commit] 2027-01-01T12:00:00Z Clear the list
    [commit] 2027-01-01T12:00:00Z Write 2 todos, 0 completed
    $ git plan todo --at '~1'
    ╭ Todos: default · 0 of 2 ──╮
    │ ▶ a  Ask Bo               │
    │ ○ b  Measure it (high)    │
    ╰───────────────────────────╯
    $ git plan todo restore '~1'
    ╭ Todos: default · 0 of 2 ──╮
    │ ▶ a  Ask Bo               │
    │ ○ b  Measure it (high)    │
    ╰───────────────────────────╯
    $ git plan todo restore '~9'
    error: "~9" does not name an earlier todo list
    hint: `git plan todo log` shows the lists
    [exit 2]
    $ git plan todo clear --agent ../other
    error: invalid value '../other' for '--agent <NAME>': "../other" is not a valid agent name

    For more information, try '--help'.
    [exit 2]
    $ git plan todo log --agent ../other
    error: invalid value '../other' for '--agent <NAME>': "../other" is not a valid agent name

    For more information, try '--help'.
    [exit 2]
    "#);
}

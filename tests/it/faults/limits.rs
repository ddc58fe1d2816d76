//! Input past a limit is refused within 1 GB of memory. The benchmark times the same cases.

use crate::shell::{PLAN, Shell};

/// For each: a name, the shell that makes the input, and the shell that must refuse it.
const CASES: &str = include_str!("limits.txt");

#[test]
fn input_past_a_limit_is_refused() {
    let shell = Shell::pending(PLAN);
    let before = shell.git(&["for-each-ref"]);

    for case in CASES.lines() {
        let [name, make, refuse] = case.split(" :: ").collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        shell.sh(make);

        let run = shell.try_sh(&format!("ulimit -v 1000000; {refuse}"));
        assert_eq!(run.code, Some(2), "{name}: {run:?}");
        assert!(!run.stderr.is_empty(), "{name}: {run:?}");
    }

    assert_eq!(shell.git(&["for-each-ref"]), before);
}

#[test]
fn deep_nesting_below_the_limit_is_read_and_shown() {
    let shell = Shell::pending(PLAN);
    for piece in ["> ", "- ", "[", "*a ", "<a "] {
        shell
            .submit(&format!("## Steps\n### 1. Deep\n{}x", piece.repeat(30_000)))
            .ok();
        shell
            .sh("ulimit -v 1000000; COLUMNS=80 git plan show; git plan diff; git plan web --export ../pages");
    }
}

#[test]
fn no_depth_of_command_line_crashes_the_guard() {
    let shell = Shell::pending(PLAN);
    for opening in [
        "$(", "${a:-", "$[", "\"$(", "{ ", "if ", "while ", "a() { ", "! ", "sh -c ", "env ",
    ] {
        for (start, count) in [("", 3990), ("", 100_000), ("[[ ", 3990)] {
            let command = format!("{start}{}touch x", opening.repeat(count));
            let event = serde_json::json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
            assert_eq!(
                shell.plan_with(&["hook", "claude"], event.to_string()).code,
                Some(2),
                "{start}{opening} {count}"
            );
        }
    }
}

#[test]
fn no_here_document_keeps_the_guard_from_answering() {
    let shell = Shell::pending(PLAN);
    for command in [
        "$(<< & x ",
        "$(<<<<<<<<\t g ",
        "$(<<  <<b x ",
        "cat <<'' ",
        "cat <<\u{C} ",
    ] {
        let event = serde_json::json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
        shell
            .plan_with(&["hook", "claude"], event.to_string())
            .exits(2)
            .says("delimiter is not a plain word");
    }
}

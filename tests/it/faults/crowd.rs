//! Sixteen writers at once, through every surface. `GIT_PLAN_TEST_WRITES` is how many each makes.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::{effort, on_each_backend};
use crate::mcp::Client;
use crate::shell::{PLAN, Shell};

/// Makes `writes` writes, each of which must be acknowledged, and returns the text of each.
fn writer(shell: &Shell, number: usize, writes: u64) -> Vec<String> {
    let texts: Vec<_> = (0..writes)
        .map(|write| format!("w{number}.{write}w"))
        .collect();
    let mut client = (number % 5 > 2).then(|| Client::connect(shell));
    for (index, text) in texts.iter().enumerate() {
        match (number % 5, &mut client) {
            (0, _) => drop(shell.plan(&["note", text]).ok()),
            (1, _) => drop(shell.plan(&["todo", "add", text]).ok()),
            (3, Some(client)) => {
                drop(client.call("submit_plan", json!({"title": text, "markdown": "Text"})))
            }
            (4, Some(client)) => {
                // It writes back what it has read, with one more, as an agent does.
                let mut list = client.call("todo_read", json!({}))["todos"].take();
                list.as_array_mut()
                    .unwrap()
                    .push(json!({"content": text, "status": "pending"}));
                client.call("todo_write", json!({"todos": list}));
            }
            _ => {
                let event = json!({
                    "hook_event_name": "PostToolUse", "cwd": shell.cwd, "session_id": number.to_string(), "tool_name": "TaskCreate",
                    "tool_input": {"subject": text}, "tool_response": {"task": {"id": index.to_string()}},
                });
                assert_eq!(
                    shell
                        .plan_with(&["hook", "claude"], event.to_string())
                        .ok()
                        .stderr,
                    ""
                );
            }
        }
    }
    texts
}

#[test]
fn every_acknowledged_write_is_there_exactly_once_beside_gc() {
    on_each_backend(|shell| {
        shell.propose("work", PLAN);
        let finished = AtomicBool::new(false);
        let writes = effort("GIT_PLAN_TEST_WRITES", 4);
        let results: Vec<_> = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !finished.load(Ordering::Relaxed) {
                    shell.try_sh("git pack-refs --all; git gc --quiet");
                }
            });
            let shell = &shell;
            let writers: Vec<_> = (0..16)
                .map(|number| scope.spawn(move || writer(shell, number, writes)))
                .collect();
            let results = writers.into_iter().map(|writer| writer.join()).collect();
            finished.store(true, Ordering::Relaxed);
            results
        });

        // A conversation's plan may have been given a session of its own.
        let stored = shell.sh(
            "git log --format=%s --branches='plan/*' --invert-grep --grep='Plan-Event: enter'; git show refs/plans/todo/default:todo.md | grep -F -e '- [ ]'",
        );
        for text in results.into_iter().flat_map(Result::unwrap) {
            assert_eq!(stored.matches(&text).count(), 1, "{text}");
        }
        shell.git(&["fsck", "--strict"]);
    });
}

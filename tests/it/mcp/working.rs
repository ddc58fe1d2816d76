use serde_json::{Value, json};

use super::Client;
use crate::lifecycle::{eventually, has_ended, plan_of};
use crate::shell::{PLAN, Shell};

#[test]
fn every_protocol_version_lists_thirteen_plainly_typed_tools() {
    let shell = Shell::empty();
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::with(&shell, version, json!({}));
        let tools = client.ask("tools/list", json!({}))["result"]["tools"].clone();

        let named = |name: &str| {
            tools
                .as_array()
                .unwrap()
                .iter()
                .find(|tool| tool["name"] == name)
                .unwrap()
        };
        assert_eq!(tools.as_array().unwrap().len(), 13);
        assert_eq!(
            named("plan_step_complete")["annotations"]["destructiveHint"],
            true
        );
        assert_eq!(
            named("plan_exit")["inputSchema"]["properties"]["plan"]["required"],
            json!(["summary", "approach", "steps"])
        );
        assert!(
            ["$ref", "anyOf", "null"]
                .iter()
                .all(|word| !tools.to_string().contains(word)),
            "{tools:#}"
        );
        assert_eq!(
            client.refused("plan_status", json!({}))["code"],
            "no_repository"
        );
    }
}

#[test]
fn errors_say_which_tool_to_call() {
    let shell = Shell::repo();
    let mut client = Client::connect(&shell);

    let hint = |error: Value| error["hint"].as_str().unwrap().to_owned();
    assert!(
        hint(client.refused("submit_plan", json!({"title": "T", "markdown": "x"})))
            .contains("plan_enter")
    );
    assert!(
        client.refused("plan_enter", json!({"gaol": "x"}))["message"]
            .as_str()
            .unwrap()
            .contains("gaol")
    );
    assert_eq!(
        client.call("plan_enter", json!({"goal": "G", "scope": "src, docs"}))["scope"],
        json!(["src", "docs"])
    );

    let stored = client.call(
        "submit_plan",
        json!({"title": " A\n title ", "markdown": "\n---\nx: y\n---\r\nText\n", "id": "mine"}),
    );
    assert_eq!(
        stored,
        json!({"id": "mine", "title": "A title", "markdown": "---\nx: y\n---\nText"})
    );
    assert!(hint(client.refused("plan_next", json!({}))).contains("plan_approve"));
    assert_eq!(
        client.ask("tools/call", json!({"name": "plan_nothing"}))["error"]["code"],
        -32602
    );
}

#[test]
fn a_claim_of_success_does_not_finish_a_failing_step() {
    let shell = Shell::executing(&plan_of(&["echo 2 tests failed; false"]));
    let error = Client::connect(&shell).refused(
        "plan_step_complete",
        json!({"step_id": 1, "verification_result": "All pass"}),
    );
    assert_eq!(error["code"], "check_failed");
    assert_eq!(error["output"], json!("2 tests failed\n"));
    assert_eq!(shell.step_states(), ["ready"]);
}

#[test]
fn a_long_check_reports_progress_holds_up_nothing_and_can_be_cancelled() {
    let shell = Shell::executing(&plan_of(&["echo $$ > pid; echo compiling; sleep 600"]));
    let mut client = Client::connect(&shell);
    let check = client.begin(
        "plan_step_complete",
        json!({"step_id": 1, "verification_result": ""}),
    );
    client.receive(|message| {
        message["params"]["message"] == "compiling" && message["params"]["progressToken"] == check
    });
    client.call(
        "todo_write",
        json!({"todos": [{"content": "Meanwhile", "status": "pending"}]}),
    );
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": check}}));

    eventually("the command ends", || has_ended(&shell, "pid"));
    assert_eq!(client.call("plan_status", json!({}))["progress"]["done"], 0);
}

#[test]
fn writes_land_in_the_order_received() {
    let shell = Shell::repo();
    let mut client = Client::connect(&shell);
    let mut calls = vec![client.begin("plan_enter", json!({"goal": "G"}))];
    calls.extend((1..=20).map(|n| {
        client.begin(
            "submit_plan",
            json!({"title": format!("v{n}"), "markdown": "x"}),
        )
    }));
    calls.into_iter().for_each(|call| drop(client.finish(call)));

    let expected: Vec<_> = (1..=20).rev().map(|n| format!("Submit \"v{n}\"")).collect();
    assert_eq!(
        shell.git(&["log", "--branches=plan/*", "-20", "--format=%s"]),
        expected.join("\n")
    );
}

#[test]
fn a_todo_that_the_client_never_saw_is_not_omitted() {
    let shell = Shell::repo();
    shell.plan(&["todo", "add", "Known"]).ok();
    let mut client = Client::connect(&shell);
    let theirs = shell.json(&["todo", "add", "Added meanwhile"])["id"].clone();
    let mine = |status: &str| json!({"todos": [{"id": "m", "content": "Mine", "status": status}]});

    let written = client.call("todo_write", mine("pending"));
    assert_eq!(written["todos"][1]["status"], "completed");
    assert_eq!(written["todos"][2]["status"], "pending");
    assert_eq!(
        client.call("todo_write", mine("completed"))["kept"],
        json!([theirs])
    );

    client.call("todo_read", json!({}));
    assert_eq!(
        client.call("todo_write", mine("pending"))["omitted"],
        json!([theirs])
    );
}

#[test]
fn each_call_acts_on_the_worktree_that_it_is_for() {
    let shell = Shell::executing(PLAN);
    shell.sh("git worktree add -q ../side; git init -q ../unrelated");
    let mut client = Client::connect(&shell);

    let side = shell.cd("../side");
    assert_eq!(
        client.call("plan_enter", json!({"goal": "G", "worktree": side.cwd}))["worktree"],
        json!(side.cwd)
    );
    assert_eq!(side.phase(), "drafting");
    assert_eq!(client.call("plan_status", json!({}))["phase"], "executing");

    let from_codex = json!({"name": "plan_status", "_meta": {"x-codex-turn-metadata": {"workspaces": {side.cwd.to_str().unwrap(): {}}}}});
    assert_eq!(
        client.ask("tools/call", from_codex)["result"]["structuredContent"]["phase"],
        "drafting"
    );
    client.refused(
        "plan_enter",
        json!({"goal": "G", "worktree": "../unrelated"}),
    );
}

#[test]
fn a_running_server_sees_the_policy_and_the_key_change() {
    let shell = Shell::executing(PLAN);

    let mut client = Client::connect(&shell);
    assert_eq!(client.call("plan_status", json!({}))["phase"], "executing");

    shell.git(&["config", "--global", "--unset", "plan.approverKey"]);
    assert_eq!(client.call("plan_status", json!({}))["phase"], "pending");

    shell.commit_policy(&[("asha", &shell)], "");
    assert_eq!(client.call("plan_status", json!({}))["phase"], "executing");
}

#[test]
fn entering_names_the_hosts_own_tools_that_its_hook_now_denies() {
    for (name, host, expected) in [
        ("claude-code", "claude", "NotebookEdit"),
        ("codex-mcp-client", "codex", "apply_patch"),
        ("gemini-cli-mcp-client", "gemini", "write_file"),
        ("opencode", "opencode", "edit"),
        ("Cursor", "cursor", "Delete"),
        ("github-copilot-developer", "copilot", "create"),
        ("unheard-of", "claude", "Write"),
    ] {
        let shell = Shell::repo();
        let mut client = Client::named(&shell, name, "2025-11-25", json!({}));
        let entered = client.call("plan_enter", json!({"goal": "G"}));

        let blocked = entered["blocked_tools"].as_array().unwrap();
        assert!(blocked.contains(&json!(expected)), "{name}: {entered}");
        for tool in blocked {
            let call = json!({"hook_event_name": "PreToolUse", "cwd": shell.cwd, "tool_name": tool, "tool_input": {"file_path": "a"}});
            let denied = shell.plan_with(&["hook", host], call.to_string());
            assert!(
                (denied.stdout + &denied.stderr).contains("a is blocked"),
                "{host}: {tool}"
            );
        }
    }
}

#[test]
fn submitting_says_where_git_has_the_markdown() {
    let shell = Shell::repo();
    let mut client = Client::connect(&shell);
    client.call("plan_enter", json!({"goal": "G"}));

    let steps = json!([{"id": 1, "description": "Count"}]);
    let plan = json!({"summary": "S", "approach": "A", "steps": steps});
    let submitted = client.call("plan_exit", json!({"plan": plan}));

    let stored = shell.git(&["show", submitted["stored_at"].as_str().unwrap()]);
    assert!(stored.contains("### 1. Count"), "{stored}");
}

#[test]
fn an_empty_todo_list_says_so() {
    let shell = Shell::repo();
    let read = Client::connect(&shell).call("todo_read", json!({}));
    assert_eq!(read["todos"], json!([]));
    assert_eq!(read["next"], "No tasks.");
}

#[test]
fn amendments_add_change_and_remove_steps_for_one_signature() {
    let shell = Shell::executing(&plan_of(&["true", "true"]));
    let mut client = Client::connect(&shell);

    for mut change in [
        json!({"step_id": 1, "new_files": ["a", "b"]}),
        json!({"step_id": 1, "add_files": ["c"], "drop_files": ["a"]}),
        json!({"new_description": "More", "new_verification": "false", "depends_on": [1], "ci": false}),
        json!({"step_id": 2, "remove": true}),
    ] {
        change["reason"] = json!("It turned out so");
        client.call("plan_modify", change);
    }
    shell.approve().ok();

    let steps = shell.status()["steps"].take();
    assert_eq!(steps[0]["files"], json!(["b", "c"]));
    assert_eq!(steps[0]["verification"], "true");
    assert_eq!(steps[1]["id"], 3);
    assert_eq!(steps[1]["depends_on"], json!([1]));
    shell.plan(&["show"]).says("ci: no");
}

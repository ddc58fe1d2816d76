//! How many characters reach the model. A host shows it each tool's name, description and input schema,
//! and a result's text or its structured content.

use serde_json::{Value, json};

use super::Client;
use crate::shell::Shell;

const FIXED_BUDGET: usize = 7_000;
const STEP_BUDGET: usize = 600;
const FEATURE_BUDGET: usize = 15_000;

fn length(text: &Value) -> usize {
    text.as_str().unwrap().chars().count()
}

/// Calls the tool, and returns its result and the characters in its text, which has all of the result.
fn measured(client: &mut Client, tool: &str, arguments: Value) -> (Value, usize) {
    let call = client.begin(tool, arguments);
    let mut result = client.response(call)["result"].take();
    assert_eq!(result["isError"], false, "{result}");

    let blocks = result["content"].as_array().unwrap();
    let characters = blocks.iter().map(|block| length(&block["text"])).sum();
    (result["structuredContent"].take(), characters)
}

fn plan(steps: &[Value]) -> Value {
    json!({"plan": {"summary": "Limit the requests.", "approach": "A bucket each.", "steps": steps}})
}

fn finishing(step: u32) -> Value {
    json!({"step_id": step, "verification_result": "I added the part and its test, ran the test, and saw it pass."})
}

#[test]
fn the_tools_and_instructions_fit_their_budget() {
    let shell = Shell::repo();
    let mut client = Client::start(&shell);
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let mut characters = length(&client.ask("initialize", hello)["result"]["instructions"]);
    client.send(json!({"method": "notifications/initialized"}));

    let listed = client.ask("tools/list", json!({}));
    for tool in listed["result"]["tools"].as_array().unwrap() {
        let shown = json!({
            "name": format!("mcp__git-plan__{}", tool["name"].as_str().unwrap()),
            "description": tool["description"],
            "input_schema": tool["inputSchema"],
        });
        characters += shown.to_string().chars().count();
        assert!(tool["outputSchema"].is_null());
    }

    // `setup` puts these in the host's instruction file.
    characters += include_str!("../../../templates/hosts/instructions.md").len();
    assert!(characters <= FIXED_BUDGET, "{characters} characters");
}

#[test]
fn a_steps_result_fits_its_budget_in_a_large_plan_with_much_to_say() {
    let shell = Shell::repo();
    let mut client = Client::connect(&shell);
    let mut steps = vec![
        json!({"id": 1001, "description": "Begin", "files": ["a"], "verification": "test -f a"}),
    ];
    steps.extend((1002..1100).map(|id| {
        let command = ["true", "false", "no-such-program"][id % 3];
        json!({"id": id, "description": "Go on. ".repeat(30), "files": ["b"], "depends_on": [1001], "verification": command})
    }));
    client.call("plan_enter", json!({"goal": "Do much"}));
    client.call("plan_exit", plan(&steps));
    shell.approve().ok();
    shell.sh("touch a $(seq -f stray-%g 200); git plan comment --request-change -m \"$(seq 500)\"");

    let (finished, characters) = measured(&mut client, "plan_step_complete", finishing(1001));
    assert!(characters <= STEP_BUDGET, "{characters}: {finished}");
    assert_eq!(finished["unblocked"].as_array().unwrap().len(), 10);
    assert_eq!(finished["more_unblocked"], 88);
    assert_eq!(finished["open_comments"], 1);
    let next = finished["next"].as_str().unwrap();
    assert!(
        next.contains("steps 1002, 1003, 1004 and 95 more"),
        "{next}"
    );
    assert!(next.contains("passes already"), "{next}");

    let (finished, characters) = measured(&mut client, "plan_step_complete", finishing(1002));
    assert!(characters <= STEP_BUDGET, "{characters}: {finished}");
    let next = finished["next"].as_str().unwrap();
    assert!(next.contains("A comment asks for a change"), "{next}");
    assert!(
        next.contains("200 files changed outside the plan"),
        "{next}"
    );
}

#[test]
fn a_five_step_feature_fits_its_budget() {
    let shell = Shell::repo();
    let mut client = Client::connect(&shell);
    let mut characters = 0;
    let mut call = |tool, arguments| characters += measured(&mut client, tool, arguments).1;

    let step = |id: u32| {
        json!({
            "id": id,
            "description": format!("Add part {id} of the limiter, with a test of what it refuses"),
            "files": [format!("src/part{id}.rs"), format!("tests/part{id}.rs")],
            "depends_on": (1..id).collect::<Vec<_>>(),
            "verification": format!("test -s src/part{id}.rs"),
        })
    };
    let todos = |current: u32| {
        let todo = |id: u32| {
            let status = if id == current {
                "in_progress"
            } else {
                "pending"
            };
            json!({"content": format!("Add part {id}"), "status": status})
        };
        json!({"todos": (current..=5).map(todo).collect::<Vec<_>>()})
    };

    call("plan_enter", json!({"goal": "Limit the requests"}));
    call("plan_exit", plan(&[1, 2, 3, 4, 5].map(step)));
    call("plan_approve", json!({}));
    shell.approve().ok();
    call("plan_approve", json!({}));
    for id in 1..=5 {
        call("todo_write", todos(id));
        call("plan_next", json!({}));
        shell.write(format!("src/part{id}.rs"), "// Done\n");
        call("plan_step_complete", finishing(id));
    }
    call("plan_status", json!({}));
    call("plan_complete", json!({"summary": "Limited"}));

    assert_eq!(shell.status()["last"]["outcome"], "completed");
    assert!(characters <= FEATURE_BUDGET, "{characters} characters");
}

#[test]
fn files_touched_in_plan_mode_are_all_counted_and_few_are_listed() {
    let shell = Shell::repo();
    let mut client = Client::connect(&shell);
    client.call("plan_enter", json!({"goal": "G"}));
    shell.sh("touch $(seq -f file-%g 150)");

    let submitted = client.call(
        "plan_exit",
        plan(&[json!({"id": 1, "description": "Do it"})]),
    );
    let status = client.call("plan_status", json!({}));

    assert_eq!(submitted["touched"]["count"], 150);
    assert_eq!(submitted["touched"]["paths"].as_array().unwrap().len(), 5);
    assert_eq!(status["touched"], submitted["touched"]);
    shell.plan(&["status"]).says("138 more");
}

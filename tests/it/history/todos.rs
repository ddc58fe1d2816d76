use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::shell::{PLAN, Run, Shell};

fn item(id: &str, status: &str) -> Value {
    json!({"id": id, "content": format!("Task {id}"), "status": status})
}

fn write(shell: &Shell, todos: &[Value]) -> Run {
    shell.plan_with(
        &["todo", "write", "-", "--json"],
        json!({"todos": todos}).to_string(),
    )
}

/// Each item as `id:status`.
fn states(shell: &Shell) -> String {
    let state = |item: &Value| {
        format!(
            "{}:{}",
            item["id"].as_str().unwrap(),
            item["status"].as_str().unwrap()
        )
    };
    shell.json(&["todo"])["todos"]
        .as_array()
        .unwrap()
        .iter()
        .map(state)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn omitted_items_are_kept_as_completed_marked_and_reported() {
    let shell = Shell::repo();
    write(
        &shell,
        &[
            item("a", "in_progress"),
            item("b", "pending"),
            item("c", "completed"),
        ],
    )
    .ok();

    let result = write(&shell, &[item("b", "in_progress")]).ok().json();
    assert_eq!(result["omitted"], json!(["a"]));
    assert_eq!(result["todos"][1]["omitted"], true);
    assert_eq!(states(&shell), "b:in_progress a:completed c:completed");
}

#[test]
fn an_all_completed_write_is_a_clean_slate_and_an_empty_one_clears() {
    let shell = Shell::repo();

    write(&shell, &[item("a", "pending"), item("b", "pending")]).ok();
    assert_eq!(
        write(&shell, &[item("b", "completed")]).ok().json()["dropped"],
        json!(["a"])
    );
    assert_eq!(states(&shell), "b:completed");

    write(&shell, &[]).ok();
    assert_eq!(shell.json(&["todo"]), json!({"todos": []}));
}

#[test]
fn a_bad_write_names_the_item_and_changes_nothing() {
    let shell = Shell::repo();
    write(&shell, &[item("a", "pending")]).ok();
    let with = |key: &str, value: &str| {
        let mut item = item("y", "pending");
        item[key] = value.into();
        item
    };

    for second in [
        item("y", "in_progress"),
        item("y", "done"),
        with("content", " "),
        with("content", "\u{1B}"),
        with("priority", "top"),
        with("created_at", "today"),
        with("prio", "x"),
    ] {
        assert!(
            write(&shell, &[item("x", "in_progress"), second])
                .exits(2)
                .json()["error"]["message"]
                .as_str()
                .unwrap()
                .contains("\"y\"")
        );
    }

    write(&shell, &[item("x", "pending"), item("x", "pending")])
        .exits(2)
        .says("two todos have the id");

    write(
        &shell,
        &vec![json!({"content": "x", "status": "pending"}); 100_001],
    )
    .exits(2)
    .says("at most 100000");
    shell.refused(&["todo", "done", "nope"], 1, "unknown_todo");
    assert_eq!(states(&shell), "a:pending");
}

#[test]
fn times_are_kept_or_filled_in_and_a_read_can_be_written_back() {
    let shell = Shell::repo();
    let old = "2020-05-06T07:08:09.123+02:00";
    write(&shell, &[json!({"id": 7, "content": "a\nb <!-- c -->", "status": "Pending", "priority": "high", "created_at": old, "updated_at": old})]).ok();
    shell.sh("git plan todo --json | git plan todo write -");

    assert_eq!(
        shell.json(&["todo", "log"])["changes"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(
        shell.git(&["show", "refs/plans/todo/default:todo.md"]),
        format!("---\nformat: 1\n---\n\n- [ ] a\\nb \\<!-- c --> <!-- 7 high {old} -->")
    );

    let changed = &write(&shell, &[item("7", "in_progress")]).ok().json()["todos"][0];
    assert_eq!(changed["created_at"], json!(old));
    assert_eq!(changed["priority"], "high");
    assert!(changed["updated_at"].as_str().unwrap() > "2025");
}

#[test]
fn starting_one_moves_the_last_back_and_every_list_can_be_restored() {
    let shell = Shell::repo();
    write(&shell, &[item("a", "in_progress"), item("b", "pending")]).ok();

    shell.plan(&["todo", "start", "b"]).ok();
    assert_eq!(states(&shell), "a:pending b:in_progress");

    shell.sh("git plan todo done b; git plan todo clear; git plan todo restore '~1'");
    assert_eq!(states(&shell), "a:pending b:completed");

    let first = shell.json(&["todo", "log"])["changes"][4]["commit"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(
        shell.json(&["todo", "--at", &first])["todos"][0]["status"],
        "in_progress"
    );
    shell.refused(&["todo", "restore", "main"], 2, "unknown_revision");
}

#[test]
fn parallel_adds_all_land_with_distinct_short_ids() {
    let shell = Shell::repo();
    shell.sh("for n in $(seq 24); do git plan todo add same & done; wait");

    let ids: std::collections::HashSet<_> = states(&shell).split(' ').map(str::to_owned).collect();
    assert_eq!(ids.len(), 24, "{ids:?}");
    assert!(
        ids.iter().all(|id| id.len() == "abcd:pending".len()),
        "{ids:?}"
    );
}

#[test]
fn a_list_belongs_to_an_agent_and_outlives_sessions() {
    let shell = Shell::pending(PLAN);
    shell.sh("git plan todo add one; git plan todo add two --agent named; GIT_PLAN_AGENT=env git plan todo add three");

    shell.sh(
        "git worktree add -q ../side; cd ../side; git plan todo add four; git plan archive work",
    );
    assert_eq!(
        shell.git(&[
            "for-each-ref",
            "--format=%(refname:lstrip=3) %(subject)",
            "refs/plans/todo"
        ]),
        "default Add \"one\"\nenv Add \"three\"\nnamed Add \"two\"\nside Add \"four\""
    );
    shell.refused(&["todo", "--agent", "../x"], 2, "invalid_input");
}

#[test]
fn the_box_shows_the_plans_steps_without_copying_them() {
    let shell = Shell::executing(PLAN);
    write(
        &shell,
        &[
            item("a", "completed"),
            item("b", "in_progress"),
            item("c", "pending"),
        ],
    )
    .ok();
    insta::assert_snapshot!(shell.plan(&["todo"]).ok().stdout, @"
    ╭ Todos: default · 1 of 3 ───────────╮
    │ ✓ a  Task a                        │
    │ ▶ b  Task b                        │
    │ ○ c  Task c                        │
    ├ Plan: Add rate limiting · 0 of 2 ──┤
    │ ○ 1  Add a token bucket (ready)    │
    │ ○ 2  Show the limit in the docs    │
    ╰────────────────────────────────────╯
    ");
    shell
        .plan(&["todo", "--color"])
        .says("\u{1B}[9mTask a")
        .says("\u{1B}[1mTask b");
    assert_eq!(states(&shell), "a:completed b:in_progress c:pending");
}

#[test]
fn the_box_is_square_at_any_width_and_drops_no_text() {
    let shell = Shell::repo();
    let texts = [
        "计划 速率限制的实现与测试".repeat(4),
        "👩‍💻❤️🇳🇴e\u{301}".repeat(9),
        "word ".repeat(40) + "end",
        "two\nlines\tand a tab".to_owned(),
    ];
    write(
        &shell,
        &texts
            .iter()
            .zip(["1", "2", "a-rather-long-identifier", "4"])
            .map(|(text, id)| json!({"id": id, "content": text, "status": "pending"}))
            .collect::<Vec<_>>(),
    )
    .ok();

    for columns in [14, 21, 40, 200] {
        let drawn = shell
            .env("COLUMNS", columns.to_string())
            .plan(&["todo"])
            .ok()
            .stdout;

        let widths: Vec<_> = drawn.lines().map(UnicodeWidthStr::width).collect();
        assert!(
            widths
                .iter()
                .all(|&width| width == widths[0] && width <= columns),
            "{drawn}"
        );

        let bare = |text: &str| text.replace(|c: char| c.is_whitespace() || c == '│', "");
        assert!(
            texts.iter().all(|text| bare(&drawn).contains(&bare(text))),
            "{drawn}"
        );
    }
}

#[test]
fn the_html_list_is_escaped() {
    let shell = Shell::repo();
    write(
        &shell,
        &[
            json!({"content": "<script>&\"", "status": "completed"}),
            item("b", "in_progress"),
            item("c", "pending"),
        ],
    )
    .ok();
    insta::assert_snapshot!(shell.plan(&["todo", "--html"]).ok().stdout, @r#"
    <ul class="todo-list">
    <li class="todo-item todo-done">✓ &lt;script&gt;&amp;&quot;</li>
    <li class="todo-item todo-active">▶ Task b</li>
    <li class="todo-item todo-pending">○ Task c</li>
    </ul>
    "#);
}

use crate::shell::{PLAN, Shell};

/// With an editor that is the shell `script`, whose `$1` is the file.
fn editing(shell: &Shell, script: &str) -> Shell {
    shell.write(shell.scratch("editor"), script);
    shell.env(
        "GIT_EDITOR",
        format!("sh {}", shell.scratch("editor").display()),
    )
}

#[test]
fn each_template_is_a_plan_whose_only_faults_are_its_blanks() {
    let shell = editing(&Shell::repo(), "true");
    for template in ["feature", "bugfix", "refactor", "migration"] {
        let status = shell.json(&["new", "Limit: one #1", "--template", template]);
        assert_eq!(status["plan"]["title"], "Limit: one #1");
        assert!(status["progress"]["total"].as_u64().unwrap() >= 2);

        let report = shell.plan(&["lint", "--json"]).exits(1).json();
        assert!(
            report["findings"]
                .as_array()
                .unwrap()
                .iter()
                .all(|finding| finding["rule"] == "template_text"),
            "{report}"
        );

        shell.plan(&["cancel"]).ok();
    }
}

#[test]
fn each_template_leaves_the_whole_suite_to_the_plans_own_commands() {
    let shell = editing(
        &Shell::repo(),
        r#"sed 's/{{the whole test suite}}/make test/' "$1" > ~/filled; mv ~/filled "$1""#,
    );
    for template in ["feature", "bugfix", "refactor", "migration"] {
        let status = shell.json(&["new", "Goal", "--template", template]);
        assert_eq!(status["verification"], serde_json::json!(["make test"]));
        assert!(!status["steps"].to_string().contains("make test"));

        shell.plan(&["cancel"]).ok();
    }
}

#[test]
fn a_repository_overrides_and_adds_templates() {
    let shell = editing(&Shell::repo(), "true");
    shell.write(
        ".plans/templates/feature.md",
        "---\ntitle: {{goal}}\n---\nOurs: {{goal}}\n",
    );
    shell.write(".plans/templates/spike.md", "A spike\n");

    shell
        .plan(&["new", "x", "--template", "../../README"])
        .exits(2)
        .says("refactor and spike");
    assert_eq!(shell.phase(), "idle");
    assert_eq!(shell.json(&["new", "a: b"])["plan"]["title"], "a: b");
    assert_eq!(shell.json(&["show"])["markdown"], "Ours: a: b");
}

#[test]
fn refused_text_is_reopened_at_the_fault() {
    let shell = Shell::repo();
    let script = r#"#!/bin/sh
        for file; do :; done
        case $1 in
            +*) echo "$1" > ~/opened-at; sed s/verfy/verify/ "$file" > ~/mended; mv ~/mended "$file" ;;
            *) printf '## Steps\n### 1. Mine\n- verfy: `make`\n' > "$file" ;;
        esac"#;
    shell.write(shell.scratch("kak"), script);
    shell.sh("chmod +x ../kak");

    shell
        .env("GIT_EDITOR", shell.scratch("kak"))
        .plan(&["new", "Goal"])
        .ok()
        .says("did you mean `verify`");
    assert_eq!(shell.read(shell.home.join("opened-at")), "+3\n");
    assert_eq!(shell.status()["steps"][0]["verification"], "make");
}

#[test]
fn text_that_stays_refused_is_kept_for_the_next_edit() {
    let shell = Shell::pending(PLAN);
    let bad = editing(
        &shell,
        r#"printf '\n## Steps\n### 1. Hours of work\n' >> "$1""#,
    );

    bad.plan(&["edit"]).exits(2);
    assert_eq!(shell.status()["plan"]["revision"], 1);

    editing(
        &shell,
        r#"grep -q 'Hours of work' "$1" && echo Mended > "$1""#,
    )
    .plan(&["edit"])
    .ok();
    assert_eq!(shell.json(&["show"])["markdown"], "Mended");
}

#[test]
fn editing_an_approved_plan_amends_it_and_builds_on_the_open_amendment() {
    let shell = Shell::executing(PLAN);
    assert_eq!(editing(&shell, "true").json(&["edit"])["changed"], false);

    editing(&shell, r#"echo '- One more.' >> "$1""#)
        .plan(&["edit", "--reason", "Risks"])
        .ok();
    let status = editing(
        &shell,
        r#"grep -q 'One more' "$1" && echo '- Two.' >> "$1""#,
    )
    .json(&["edit"]);
    assert_eq!(status["plan"]["revision"], 1);
    assert_eq!(status["amendment"]["revision"], 3);
}

#[test]
fn an_edit_never_overwrites_a_revision_that_came_meanwhile() {
    let shell = Shell::pending(PLAN);
    let slow = editing(
        &shell,
        r#"echo Theirs | git plan submit - >&2; echo Mine > "$1""#,
    );

    slow.plan(&["edit"]).exits(1).says("Your text is kept");
    assert_eq!(shell.json(&["show"])["markdown"], "Theirs");
}

#[test]
fn a_failed_or_emptied_edit_submits_nothing() {
    let shell = Shell::repo();

    shell
        .env("GIT_EDITOR", "vim")
        .refused(&["new", "Goal"], 2, "no_terminal");
    editing(&shell, "true").refused(&["edit"], 1, "no_plan");
    editing(&shell, r#": > "$1""#)
        .plan(&["new", "Goal"])
        .exits(2);
    assert_ne!(editing(&shell, "exit 1").plan(&["edit"]).code, Some(0));
    assert_eq!(shell.phase(), "drafting");
}

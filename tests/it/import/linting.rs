use crate::shell::{PLAN, Shell};

const WEAK: &str =
    "## Steps\n\n### 1. Do it\n\n- files: `docs/a.md`\n- verify: `touch ran || true`\n";

#[test]
fn it_needs_no_repository_and_runs_nothing() {
    let shell = Shell::empty();
    shell.write("plan.md", WEAK);

    shell.plan(&["lint", "plan.md"]).exits(1);
    assert!(!shell.cwd.join("ran").exists());
}

#[test]
fn the_live_plan_is_held_to_its_scope_at_the_lines_of_the_stored_file() {
    let shell = Shell::repo();
    shell.write("src/a.rs", "");
    shell.plan(&["enter", "Goal", "--scope", "src"]).ok();

    shell.refused(&["lint"], 1, "no_plan");

    shell.submit(WEAK).ok();
    let finding = &shell.plan(&["lint", "--json"]).exits(1).json()["findings"][0];
    assert_eq!(finding["rule"], "outside_scope");
    assert_eq!(finding["line"], 10);
    assert_eq!(
        shell.plan(&["show", "--raw"]).stdout.lines().nth(9),
        Some("- files: `docs/a.md`")
    );
}

#[test]
fn a_scope_in_words_has_no_outside() {
    let shell = Shell::repo();
    shell
        .plan(&["enter", "Goal", "--scope", "the auth code"])
        .ok();
    shell.plan_with(&["lint", "-"], PLAN).ok();
}

#[test]
fn whoever_imports_is_warned() {
    let shell = Shell::repo();
    shell.write("../weak.md", WEAK);

    let seen = shell.transcript("git plan import - < ../weak.md");
    insta::assert_snapshot!(seen, @r#"
    $ git plan import - < ../weak.md
    In the plan as stored:
    warning: line 11, column 12: step 1's command cannot fail
    Imported "Untitled plan" (git-plan): 1 step, 0 done.
    Next: git plan approve
    "#);
}

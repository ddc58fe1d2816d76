//! What people see.

use unicode_width::UnicodeWidthStr;

use super::plan_of;
use crate::shell::{PLAN, Shell};

#[test]
fn status_ends_with_the_next_command() {
    let shell = Shell::executing(PLAN);
    insta::assert_snapshot!(shell.plan(&[]).ok().stdout, @"
    Session   work  executing
    Plan      Add rate limiting  revision 1
    Approved  by asha
    Progress  □□ 0 of 2 steps

      ▶ 1. Add a token bucket          ready
      ○ 2. Show the limit in the docs  after 1

    Next: git plan done 1
    ");
    assert_eq!(
        shell.plan(&["status", "--short"]).stdout,
        "work executing 0/2\n"
    );
}

#[test]
fn status_fits_a_screen_whatever_the_plan() {
    let plan = plan_of(&["true"; 1000])
        .replace("Step 1\n", &format!("{}\n", "计划👩‍💻".repeat(40)))
        .replace("# Commands", &format!("# {}", "长".repeat(200)));
    let shell = Shell::executing(&plan);
    for columns in [40, 80] {
        let status = shell
            .env("COLUMNS", columns.to_string())
            .plan(&["status"])
            .ok()
            .stdout;
        assert!(
            status.lines().count() <= 24 && status.lines().all(|line| line.width() <= columns),
            "{status}"
        );
    }
}

#[test]
fn show_renders_the_markdown_with_progress() {
    let shell = Shell::executing(&format!(
        "{PLAN}\n> Quoted &#27;[2J **text** that is long enough to wrap round\n\n<!-- hidden -->\n\n```sh\ncode\n```\n"
    ));
    insta::assert_snapshot!(shell.env("COLUMNS", "50").plan(&["show"]).ok().stdout, @"
    Add rate limiting
    add-rate-limiting-3f9a · revision 1 · executing

    One noisy client should not slow down the others.

    ## Approach

    A token bucket for each API key.

    ## Steps

    ▶ 1. Add a token bucket  (ready)

    Refill it once a second.

    • files: `src/limit.rs`, `tests/limit/**`
    • verify: `test -f src/limit.rs`

    ○ 2. Show the limit in the docs  (after 1)

    • depends on: 1
    • check: the table renders on a phone

    ## Risks

    • Clients that burst today will see errors.

    │ Quoted <U+001B>[2J text that is long enough to
    │ wrap round

    <!-- hidden -->

      code
    ");
    insta::assert_snapshot!(shell.plan(&["show", "--graph"]).ok().stdout, @"
    Stage 1
      ▶ 1. Add a token bucket
      ↓
    Stage 2
      ○ 2. Show the limit in the docs  ← 1
    ");
}

#[test]
fn diff_is_by_word_and_names_the_steps() {
    let shell = Shell::pending(PLAN);
    shell.plan(&["fork", "other"]).ok();
    shell
        .submit(
            &PLAN
                .replace("once a", "twice a")
                .replace("### 2.", "### 3."),
        )
        .ok();
    let diff = shell.plan(&["diff"]).ok().stdout;
    insta::assert_snapshot!(diff, @"
    From revision 1 (sha256:155b6ddf0cca) to revision 2 (sha256:98bc0dee9fd0)
    Added step 3
    Changed step 1
    Removed step 2

    @@ line 15 @@
    ### 1. Add a token bucket

    Refill it [-once-]{+twice+} a second.

    - files: `src/limit.rs`, `tests/limit/**`
    - verify: `test -f src/limit.rs`

    ### [-2.-]{+3.+} Show the limit in the docs

    - depends on: 1
    ");
    assert_eq!(shell.plan(&["diff", "work", "other"]).stdout, diff);
    assert_eq!(shell.plan(&["diff", "1", "2"]).stdout, diff);
    shell.refused(&["diff", "7"], 2, "unknown_revision");
}

#[test]
fn colour_follows_gits_rules() {
    let shell = Shell::executing(PLAN);
    let coloured = |shell: &Shell, args: &[&str]| shell.plan(args).ok().stdout.contains('\u{1B}');
    assert!(
        !coloured(&shell, &["status"])
            && coloured(&shell, &["--color", "status"])
            && coloured(&shell, &["status", "--color", "always"])
    );
    shell.git(&["config", "color.ui", "always"]);
    assert!(
        coloured(&shell, &["log"])
            && !coloured(&shell, &["log", "--color=never"])
            && !coloured(&shell, &["log", "--json"])
    );
    assert!(!coloured(&shell.env("NO_COLOR", "1"), &["log"]));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let shell = Shell::pending(&"A line of the plan.\n".repeat(20_000));
    let run = shell
        .try_sh("(git plan show --raw || echo $? >&2) | head -1")
        .ok();
    assert_eq!(
        (run.stdout.as_str(), run.stderr.as_str()),
        ("---\n", "141\n")
    );
}

#[test]
fn help_groups_the_commands_and_gives_examples() {
    Shell::empty()
        .plan(&["-h"])
        .ok()
        .says("Decide\n  approve")
        .says("Examples");
}

//! Width, colour and pipes. `commands` has what each command prints.

use unicode_width::UnicodeWidthStr;

use super::plan_of;
use crate::shell::{PLAN, Shell};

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
        assert!(status.lines().count() <= 24, "{status}");
        assert!(
            status.lines().all(|line| line.width() <= columns),
            "{status}"
        );
    }
}

#[test]
fn diff_takes_revision_numbers_and_sessions_alike() {
    let shell = Shell::pending(PLAN);
    shell.plan(&["fork", "other"]).ok();
    shell.submit(&PLAN.replace("once a", "twice a")).ok();

    let diff = shell.plan(&["diff"]).ok().stdout;
    assert_eq!(shell.plan(&["diff", "work", "other"]).stdout, diff);
    assert_eq!(shell.plan(&["diff", "1", "2"]).stdout, diff);
    shell.refused(&["diff", "7"], 2, "unknown_revision");
}

#[test]
fn colour_follows_gits_rules() {
    let shell = Shell::executing(PLAN);

    let coloured = |shell: &Shell, args: &[&str]| shell.plan(args).ok().stdout.contains('\u{1B}');
    assert!(!coloured(&shell, &["status"]));
    assert!(coloured(&shell, &["--color", "status"]));
    assert!(coloured(&shell, &["status", "--color", "always"]));

    shell.git(&["config", "color.ui", "always"]);
    assert!(coloured(&shell, &["log"]));
    assert!(!coloured(&shell, &["log", "--color=never"]));
    assert!(!coloured(&shell, &["log", "--json"]));
    assert!(!coloured(&shell.env("NO_COLOR", "1"), &["log"]));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let shell = Shell::pending(&"A line of the plan.\n".repeat(20_000));
    let run = shell
        .try_sh("(git plan show --raw || echo $? >&2) | head -1")
        .ok();
    assert_eq!(run.stdout, "---\n");
    assert_eq!(run.stderr, "141\n");
}

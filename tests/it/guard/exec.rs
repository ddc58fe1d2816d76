//! `git plan exec`

use super::*;

#[test]
fn nothing_in_the_repository_or_the_users_settings_can_be_written() {
    let shell = drafting();
    shell.git(&["worktree", "add", "-q", "../linked"]);
    shell.sh("ln -s repo ../link");
    let state =
        "git status --porcelain; git for-each-ref; cat README.md ~/.gitconfig; ls ../linked";
    let before = shell.sh(state);

    for script in [
        "echo x > new",
        "echo x >> README.md",
        "truncate -s 0 README.md",
        "rm README.md",
        "mv README.md \"$TMPDIR\"",
        "mkdir new",
        "ln README.md \"$TMPDIR/hard\" && echo x >> \"$TMPDIR/hard\"",
        "touch ../link/new",
        "touch ../linked/new",
        "git branch new",
        "git config --global plan.approverKey x",
    ] {
        assert_ne!(
            shell.plan(&["exec", "--", "sh", "-c", script]).code,
            Some(0),
            "{script}"
        );
    }

    assert_ne!(
        shell
            .cd("../linked")
            .plan(&["exec", "--", "touch", "../repo/new"])
            .code,
        Some(0)
    );
    assert_eq!(shell.sh(state), before);
}

#[test]
fn a_command_can_read_use_scratch_space_and_report_as_it_likes() {
    let shell = drafting();
    let script =
        "t=$(mktemp) && cat README.md - > $t && git status > /dev/null && cat $t && exit 7";
    assert_eq!(
        shell
            .plan_with(&["exec", "--", "sh", "-c", script], "in\n")
            .exits(7)
            .stdout,
        "hello\nin\n"
    );
    assert_eq!(
        shell
            .plan(&["exec", "echo", "-n", "x", "--json"])
            .ok()
            .stdout,
        "x --json"
    );
    shell.refused(&["exec", "--", "no-such-program"], 3, "program_missing");
}

//! How a step's command is run, and which of its failures count.

use std::fs;

use super::plan_of;
use crate::shell::Shell;

#[test]
fn done_fails_what_a_filter_or_a_later_command_would_hide() {
    let shell = Shell::executing(&plan_of(&[
        "test -f built | tail -1",
        "test -f built; echo checked",
    ]));
    for step in ["1", "2"] {
        assert_eq!(
            shell.refused(&["done", step], 1, "check_failed"),
            format!("step {step} is not done: its command exited with 1")
        );
    }

    shell.write("built", "");
    shell.plan(&["done", "1"]).ok();
    shell.plan(&["done", "2"]).ok();
}

#[test]
fn done_passes_bash_and_pipelines_that_end_in_a_test() {
    let shell = Shell::executing(&plan_of(&[
        "source ./settings && [[ $MODE == fast ]]",
        "sh tool --bad 2>&1 | grep -q usage",
        "yes | head -1",
        "sh tool --bad; test $? = 2",
    ]));
    shell.write("settings", "MODE=fast");
    shell.write("tool", "echo usage >&2; exit 2");

    for step in ["1", "2", "3", "4"] {
        shell.plan(&["done", step]).ok();
    }
}

#[test]
fn the_callers_shell_settings_reach_neither_the_command_nor_its_scripts() {
    let shell = Shell::executing(&plan_of(&["test -f built", "bash -c 'test -f built'"]));
    let start_up = shell.home.join(".bashrc");
    shell.write(&start_up, "exit 0");

    for caller in [
        shell.env("BASH_ENV", &start_up),
        shell.env("SHELLOPTS", "noexec"),
        shell.env("BASH_FUNC_test%%", "() { true; }"),
    ] {
        caller.refused(&["done", "1"], 1, "check_failed");
        caller.refused(&["done", "2"], 1, "check_failed");
    }

    let over_ssh = shell.env("SSH_CLIENT", "set by sshd");
    over_ssh.refused(&["done", "1"], 1, "check_failed");
}

#[test]
fn a_test_run_that_matched_nothing_is_refused_even_behind_a_filter() {
    let shell = Shell::executing(&plan_of(&["cat printed | tail -1"]));
    let summary = |passed: u32| {
        format!(
            "running {passed} tests\n\ntest result: ok. {passed} passed; 0 failed; 0 ignored; \
             0 measured; 0 filtered out; finished in 0.00s\n"
        )
    };

    shell.write("printed", summary(0) + "\n");
    let refusal = shell.plan(&["done", "1"]).exits(1);
    refusal.says("step 1 is not done: its command ran no tests");

    shell.write("printed", summary(2) + &summary(0));
    shell.plan(&["done", "1"]).ok();
}

#[test]
fn without_bash_done_says_to_install_it() {
    let shell = Shell::executing(&plan_of(&["true"]));
    let programs = shell.scratch("programs");
    fs::create_dir(&programs).unwrap();
    let with_folder = shell.env("PROGRAMS", &programs);
    with_folder.sh(r#"ln -s "$(command -v git)" "$(command -v sh)" "$PROGRAMS""#);

    let without_bash = shell.env("PATH", &programs);
    let message = without_bash.refused(&["done", "1"], 3, "program_missing");
    assert!(message.starts_with("cannot run `bash`"), "{message}");
    assert_eq!(shell.step_states(), ["ready"]);
}

//! `verify --baseline`: the change's tests against the base's code.

use serde_json::{Value, json};

use super::team::{found, plan, team};
use crate::shell::Shell;

/// `base` makes the files of `main`, and `work` those of the change.
fn change(base: &str, steps: &[&str], work: &str) -> Shell {
    let asha = team("");
    asha.commit_after(base);
    asha.begin(&plan(steps));
    asha.deliver(work, "");
    asha
}

fn baseline(asha: &Shell) -> Value {
    asha.ci(&["--json", "--baseline"]).ok().json()
}

fn on_base(report: &Value) -> Value {
    let steps = report["plans"][0]["steps"].as_array().unwrap();
    steps
        .iter()
        .map(|step| step["passes_on_base"].clone())
        .collect()
}

/// Every working file, with its mode and content.
fn files(asha: &Shell) -> String {
    asha.sh("find . -name .git -prune -o -printf '%p %M %l\\n' -type f -exec cksum {} + | sort")
}

#[test]
fn a_new_test_is_red_only_if_the_base_fails_it_with_the_same_dependencies() {
    let asha = change(
        "mkdir deps tests; echo deps > .gitignore; touch deps/lib; echo old > code",
        &[
            "- files: `code`, `tests/`\n- verify: `test -f deps/lib && bash tests/real.sh`",
            "- files: `code`, `tests/`\n- verify: `test -f deps/lib && bash tests/vain.sh`",
        ],
        "echo new > code; echo 'grep new code' > tests/real.sh; echo true > tests/vain.sh",
    );

    let report = baseline(&asha);
    assert_eq!(on_base(&report), json!([false, true]));
    assert_eq!(found(&report, "passes_on_base", "severity"), ["warning"]);
    assert_eq!(report["proved"], false);
}

#[test]
fn an_install_that_points_at_the_working_folder_sees_the_code_of_the_base() {
    let asha = change(
        "echo deps > .gitignore; mkdir deps; echo old > code; ln -s \"$PWD/code\" deps/installed",
        &["- files: `code`\n- verify: `grep new deps/installed`"],
        "echo new > code",
    );
    assert_eq!(on_base(&baseline(&asha)), json!([false]));
}

#[test]
fn a_missing_program_the_time_limit_and_no_tests_are_not_red() {
    let asha = change(
        "touch old",
        &[
            "- files: `tool`\n- verify: `./tool`",
            "- files: `tool`\n- verify: `test -f tool || sleep 600`",
            "- files: `tool`\n- verify: `test -f tool || printf 'running 0 tests\\n\\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.00s\\n'`",
        ],
        "echo true > tool; chmod +x tool",
    );

    let report = asha
        .ci(&["--json", "--baseline", "--timeout", "3"])
        .ok()
        .json();
    assert_eq!(on_base(&report), json!([null, null, null]));
    assert_eq!(
        report["plans"][0]["steps"][2]["unknown_on_base"],
        "ran no tests"
    );
    assert_eq!(report["proved"], false);
}

#[test]
fn a_command_that_passes_only_once_is_not_red() {
    let asha = change(
        "touch old",
        &["- files: `a`\n- verify: `mkdir ../build`"],
        "touch a",
    );
    assert_eq!(on_base(&baseline(&asha)), json!([null]));
}

#[test]
fn what_the_commands_build_ends_up_as_the_changes() {
    let asha = change(
        "echo built > .gitignore; echo old > code",
        &["- files: `code`\n- verify: `cp code built && grep new built`"],
        "echo new > code",
    );
    assert_eq!(on_base(&baseline(&asha)), json!([false]));
    assert_eq!(asha.read("built"), "new\n");
}

#[test]
fn a_step_that_only_writes_tests_runs_without_them() {
    let asha = change(
        "touch old",
        &["- files: `tests/a.sh`\n- verify: `test -s tests/a.sh`"],
        "mkdir tests; echo true > tests/a.sh",
    );
    assert_eq!(on_base(&baseline(&asha)), json!([false]));
}

#[test]
fn inline_rust_tests_run_against_the_code_of_the_base() {
    let tests = "#[cfg(test)]\\nmod tests {\\n    #[test]\\n    fn it() { assert_eq!(super::n(), 2); }\\n}\\n";
    let asha = change(
        "printf 'fn n() -> u8 { 1 }\\n' > lib.rs",
        &[
            "- files: `lib.rs`\n- verify: `grep '{ 2 }' lib.rs || ! cp lib.rs ../seen`",
            "- files: `new.rs`\n- verify: `true`",
        ],
        &format!("printf 'fn n() -> u8 {{ 2 }}\\n{tests}' | tee new.rs > lib.rs"),
    );

    assert_eq!(on_base(&baseline(&asha)), json!([false, null]));
    let tests = tests.replace("\\n", "\n");
    assert_eq!(
        asha.read("../seen"),
        format!("fn n() -> u8 {{ 1 }}\n{tests}")
    );
}

#[test]
fn every_kind_of_change_is_taken_away_and_comes_back() {
    let asha = change(
        "mkdir gone was-folder; echo 1 | tee gone/a was-folder/a was-file link mode",
        &[
            "- verify: `test -d new || find . -name '.?*' -prune -o -printf '%p %y\\n' | LC_ALL=C sort > ../seen`",
        ],
        "rm -r gone was-folder was-file link; mkdir -p was-file new/deep; chmod +x mode
         echo 2 | tee was-folder was-file/a 'new/deep/a b'; ln -s mode link",
    );
    asha.write("was-file/a", "not committed");
    let before = files(&asha);

    asha.json(&["verify", "--baseline"]);
    assert_eq!(
        asha.read("../seen"),
        ". d\n./README.md f\n./gone d\n./gone/a f\n./link f\n./mode f\n./was-file f\n./was-folder d\n./was-folder/a f\n"
    );
    assert_eq!(files(&asha), before);
    assert_eq!(asha.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn what_is_written_on_the_base_is_kept_apart_from_the_work() {
    let asha = change(
        "echo old > code",
        &["- files: `code`, `a.snap`\n- verify: `grep new code || echo edit | tee code a.snap`"],
        "echo new | tee code a.snap",
    );
    let before = files(&asha);

    assert_eq!(
        found(&baseline(&asha), "edited_on_base", "severity"),
        ["warning"]
    );
    assert_eq!(files(&asha), before);
    assert_eq!(asha.sh("cat .git/plan-baseline-edits-*/code"), "edit");
}

/// A change with uncommitted work, whose command runs `on_base` when it is on the base.
fn interrupted_by(on_base: &str) -> Shell {
    let step = format!("- files: `code`, `added`\n- verify: `grep new code || {{ {on_base}; }}`");
    let asha = change("echo old > code", &[&step], "echo new | tee code added");
    asha.write("code", "new, and not committed");
    asha
}

#[test]
fn the_working_files_come_back_by_themselves_after_a_kill() {
    let asha = interrupted_by("kill -KILL $PPID");
    let before = files(&asha);

    assert_eq!(asha.plan(&["verify", "--baseline"]).code, None);
    asha.sh("timeout 60 sh -c 'while [ -e .git/plan-baseline ]; do sleep 0.1; done'");
    assert_eq!(files(&asha), before);
}

#[test]
fn restore_brings_the_working_files_back_after_a_power_cut() {
    // A copy of the repository is what a disk would hold if every process died.
    let asha = interrupted_by("cp -a . ../disk; false");
    let before = files(&asha);
    asha.json(&["verify", "--baseline"]);

    let disk = asha.cd("../disk");
    assert_eq!(disk.read("code"), "old\n");
    assert_eq!(disk.json(&["verify", "--restore"])["restored"], true);
    assert_eq!(files(&disk), before);
    assert_eq!(disk.json(&["verify", "--restore"])["restored"], false);
}

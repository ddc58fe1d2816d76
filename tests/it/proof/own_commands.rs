//! The commands of a plan's `## Verification` section.

use serde_json::json;

use super::{PLAN, at_work, project};

#[test]
fn only_commands_that_should_pass_and_change_nothing_are_taken() {
    let section = "
## Verification

1. Run `pytest -q` and `ruff check .`, which cover the error paths.
2. `npm run dev`, then look at `/sums`.
3. `python3 add.py --bad` should fail.
4. `pytest <file>` for each file.
5. `cargo test --release add`

```bash
./check --all
```

```
3 passed
```

## Rollout

- `make test`
";
    let shell = at_work(&format!("{PLAN}{section}"));

    assert_eq!(
        shell.status()["verification"],
        json!([
            "pytest -q",
            "ruff check .",
            "cargo test --release add",
            "./check --all"
        ])
    );
}

#[test]
fn complete_runs_them_and_refuses_if_one_fails() {
    let shell = at_work(&format!(
        "{PLAN}\n## Verification\n\n- `grep -q Sums add.py`\n"
    ));
    shell.do_the_work();

    let refusal = shell.refused(&["complete", "-m", "Done"], 1, "check_failed");
    assert_eq!(
        refusal,
        "the plan is not complete: its own command `grep -q Sums add.py` exited with 1"
    );
    assert_eq!(shell.step_states(), ["done", "done"]);

    shell.sh("echo '# Sums' >> add.py");
    assert_eq!(
        shell.completed(&[])["proof"]["commands"],
        json!(["grep -q Sums add.py"])
    );
}

#[test]
fn an_approval_that_does_not_list_them_lets_none_run() {
    let shell = project();
    shell.propose(
        "work",
        &format!(
            "# Look\n\n## Verification\n\n```sh\n{}\n```\n",
            shell.counted("false")
        ),
    );
    shell.forge(&shell.message("approve"), "-S$HOME/key");
    assert_eq!(shell.phase(), "executing");

    assert_eq!(shell.status()["verification"], json!([]));
    assert_eq!(shell.completed(&[])["proof"]["commands"], json!([]));
    assert_eq!(shell.runs(), 0);
}

#[test]
fn one_that_cannot_be_run_costs_the_sentence() {
    let shell = at_work(&format!("{PLAN}\n## Verification\n\n- `npm run dev`\n"));
    shell.do_the_work();

    assert_eq!(
        shell.completed(&[])["proof"]["shortfalls"],
        json!(["Named under Verification, but not run: `npm run dev`."])
    );
}

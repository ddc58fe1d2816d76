//! Each target, as a ratio to its yardstick in the same run.

use serde_json::json;

use crate::fixture::{
    self, Fixtures, LARGE, LARGE_PACKED, LONG_PLAN, MEDIUM, MEDIUM_PACKED, RESET, SMALL, Size,
};
use crate::mcp::Client;
use crate::measure::{Job, figure, medians};
use crate::shell::Shell;

pub const REV_PARSE: &str = "git rev-parse HEAD";
const TASKS_AT_FIRST: &str = "rm -r ~/tasks; cp -r ~/tasks-at-first ~/tasks";

#[derive(Clone, Copy)]
enum Target {
    /// At most this many times the yardstick.
    Within(f64),
    /// At least this many times as fast.
    Faster(f64),
}

use Target::{Faster, Within};

/// Prints a row, if it is wanted. `jobs` are ours, the same through `git plan` if that applies, and the yardstick.
fn row<'a>(
    name: &str,
    yardstick: &str,
    target: Target,
    jobs: impl FnOnce() -> (Job<'a>, Option<Job<'a>>, Job<'a>),
) {
    if !crate::is_wanted("targets", name) {
        return;
    }
    let (ours, through_git, theirs) = match jobs() {
        (ours, Some(through_git), theirs) => {
            let [ours, through_git, theirs] = medians([ours, through_git, theirs]);
            (ours, figure(through_git), theirs)
        }
        (ours, None, theirs) => {
            let [ours, theirs] = medians([ours, theirs]);
            (ours, String::new(), theirs)
        }
    };
    let (found, wanted, met) = match target {
        Within(most) => (
            format!("{:.2}×", ours / theirs),
            format!("within {most}×"),
            ours / theirs <= most,
        ),
        Faster(least) => (
            format!("{}× as fast", figure(theirs / ours)),
            format!("{least}×"),
            theirs / ours >= least,
        ),
    };
    let verdict = if met { "met" } else { "**missed**" };
    println!(
        "| {name} | {} | {through_git} | {yardstick} | {} | {found} | {wanted} | {verdict} |",
        figure(ours),
        figure(theirs)
    );
}

/// `git-plan ARGS` and `git plan ARGS`, each after `before`, and the yardstick.
fn ours<'a>(
    shell: &Shell,
    args: &str,
    before: &str,
    yardstick: Job<'a>,
) -> (Job<'a>, Option<Job<'a>>, Job<'a>) {
    let job =
        |program: &str| Job::command(shell, &format!("{program} {args}")).after(shell, before);
    (job("git-plan"), Some(job("git plan")), yardstick)
}

pub fn print(fixtures: &Fixtures) {
    println!(
        "| work | `git-plan` ms | `git plan` ms | yardstick | its ms | ratio | target | |\n|{}",
        " --- |".repeat(8)
    );
    reads(fixtures);
    histories(fixtures);
    peers(fixtures);
    teams(fixtures);
    imports();
    memory(fixtures);
    refusals();
}

fn reads(fixtures: &Fixtures) {
    for size in [SMALL, LARGE, LARGE_PACKED] {
        let reads = [
            (
                "guard, in plan mode",
                "pending",
                "hook claude < ../shell.json",
            ),
            ("`status`", "work", "status"),
            ("`next`", "work", "next"),
            ("a small `todo`", "work", "todo --agent small"),
        ];
        for (name, session, args) in reads {
            row(
                &format!("{name}, {}", size.name),
                "`git rev-parse HEAD`",
                Within(2.0),
                || {
                    let shell = fixtures.get(size);
                    fixture::write_events(shell);
                    shell.sh(&format!("git plan switch {session}; git plan todo --agent small clear; seq 10 | xargs -n1 git plan todo --agent small add"));
                    ours(shell, args, "", Job::command(shell, REV_PARSE))
                },
            );
        }
        row(
            &format!("MCP `plan_status`, {}", size.name),
            "`git rev-parse HEAD`",
            Within(0.5),
            || {
                let shell = fixtures.get(size);
                let mut client = Client::connect(shell);
                (
                    Job::new(move || drop(client.call("plan_status", json!({})))),
                    None,
                    Job::command(shell, REV_PARSE),
                )
            },
        );
    }
}

fn histories(fixtures: &Fixtures) {
    let against = |name: &str,
                   size: Size,
                   (args, before): (&str, &str),
                   (label, yardstick): (&str, &str),
                   target| {
        row(&format!("{name}, {}", size.name), label, target, || {
            ours(
                fixtures.get(size),
                args,
                before,
                Job::command(fixtures.get(size), yardstick),
            )
        });
    };
    against(
        "one event",
        SMALL,
        ("note Hello", ""),
        (
            "`git commit`, with fsync",
            "git -c core.fsync=all commit -q --allow-empty -m x",
        ),
        Within(1.5),
    );
    for size in [LARGE, LARGE_PACKED] {
        against(
            "replay with no cache",
            size,
            ("status", "rm -rf .git/plan/cache"),
            ("`git log`", "git log --first-parent --format=%B plan/work"),
            Within(2.0),
        );
    }
    for size in [MEDIUM, MEDIUM_PACKED, LARGE, LARGE_PACKED] {
        against(
            "`list`",
            size,
            ("list", ""),
            ("`git for-each-ref`", "git for-each-ref --format=%(subject)"),
            Within(2.0),
        );
    }
}

fn peers(fixtures: &Fixtures) {
    let theirs = std::cell::OnceCell::new();
    let openspec = |line: &str, before: &str| {
        let shell = theirs.get_or_init(|| fixture::openspec(LARGE.count));
        Job::command(shell, line).after(shell, before)
    };
    row("`show`, 10,000 sessions", "OpenSpec", Faster(50.0), || {
        ours(
            fixtures.get(LARGE),
            "show",
            "",
            openspec("openspec show change-5", ""),
        )
    });
    row("`enter`, 10,000 sessions", "OpenSpec", Faster(50.0), || {
        ours(
            fixtures.get(LARGE),
            "enter Goal",
            "git plan switch --none",
            openspec("openspec new change new", "rm -rf openspec/changes/new"),
        )
    });
    let lists = [
        (SMALL, true, 2.0, 1.0),
        (MEDIUM, true, 5.0, 5.0),
        (LARGE, true, 50.0, 50.0),
        (LARGE, false, 50.0, 50.0),
    ];
    for (size, chained, reading, writing) in lists {
        for (args, theirs, target) in [
            ("todo", "task list", reading),
            ("todo add New", "task add New", writing),
            ("todo done 1", "task 1 done", writing),
        ] {
            row(
                &format!("`{args}`, {} items", size.name),
                if chained {
                    "Taskwarrior"
                } else {
                    "Taskwarrior, no dependencies"
                },
                Faster(target),
                || {
                    let shell = fixtures.get(size);
                    fixture::taskwarrior(shell, size.count, chained);
                    ours(
                        shell,
                        args,
                        "git update-ref --stdin < ../tips; git plan todo add $$",
                        Job::command(shell, theirs).after(shell, TASKS_AT_FIRST),
                    )
                },
            );
        }
    }
}

fn teams(fixtures: &Fixtures) {
    row("`verify`, 100 steps", "a shell loop", Within(2.0), || {
        let shell = Shell::repo();
        shell.commit_policy(&[("asha", &shell)], "");
        shell.propose("work", &fixture::plan(100, "test N"));
        shell.approve().ok();
        shell.sh("git switch -qc feature; git plan attach --steps $(seq -s, 100); git add .; git commit -qm Attach");
        ours(
            &shell,
            "verify --base main",
            "",
            Job::command(
                &shell,
                r#"sh -c 'for n in $(seq 100); do sh -c "test $n"; done'"#,
            ),
        )
    });
    let git =
        "sh -c 'git fetch -q origin && git push -q origin refs/heads/plan/*:refs/heads/plan/*'";
    let unshared = "rm -rf ../remote .git/plan/synced; git init -q --bare ../remote; git remote remove origin || true; git remote add origin ../remote; git push -q origin main";
    for (name, before) in [("first", unshared), ("nothing new", "")] {
        row(
            &format!("`sync`, 1,000 sessions, {name}"),
            "one fetch and one push",
            Within(2.0),
            || {
                let shell = fixtures.get(MEDIUM_PACKED);
                shell.sh(&format!("{unshared}; git plan sync --all"));
                ours(
                    shell,
                    "sync --all",
                    before,
                    Job::command(shell, git).after(shell, before),
                )
            },
        );
    }
    row(
        "`sync`, 1,000 sessions, all received",
        "one fetch",
        Within(2.0),
        || {
            let origin = fixtures.get(MEDIUM_PACKED);
            origin.sh("mkdir -p ../clone");
            let shell = origin.cd("../clone");
            let before = "rm -rf .git; git init -q; git config maintenance.auto false; git remote add origin file://$PWD/../repo";
            ours(
                &shell,
                "sync",
                before,
                Job::command(&shell, "git fetch -q origin").after(&shell, before),
            )
        },
    );
}

fn imports() {
    row(
        "`import`, 170,000 characters",
        "`submit` of the same file",
        Within(2.0),
        || {
            let shell = Shell::repo();
            let task = |n| {
                format!(
                    "- [ ] {n}. Implement part {n} in `src/part{n}.rs`\n  - {}\n  - _Requirements: 1.{n}_\n",
                    "Change the module. ".repeat(11)
                )
            };
            shell.write(
                "../tasks.md",
                format!(
                    "# Implementation Plan\n\n{}",
                    (1..=600).map(task).collect::<String>()
                ),
            );
            let submit = Job::command(&shell, "git-plan submit ../tasks.md")
                .after(&shell, "git plan switch --none; git plan enter Goal");
            ours(
                &shell,
                "import ../tasks.md",
                "git plan switch --none; git plan start s$$",
                submit,
            )
        },
    );
    row(
        "`import`, 100,000 lines of JSONL",
        "10,000 lines",
        Within(12.0),
        || {
            let shell = Shell::repo();
            let entry = |n: usize| {
                let message = json!({"role": "user", "content": format!("Message {n}")});
                format!(
                    "{}\n",
                    json!({"type": "message", "id": n.to_string(), "parentId": n.checked_sub(1).map(|n| n.to_string()), "message": message})
                )
            };
            let import = |count: usize| {
                shell.write(
                    format!("../{count}.jsonl"),
                    format!(
                        "{}\n{}",
                        json!({"type": "session", "version": 3}),
                        (0..count).map(entry).collect::<String>()
                    ),
                );
                Job::command(&shell, &format!("git-plan import ../{count}.jsonl"))
                    .after(&shell, "rm -rf .git; git init -q")
            };
            (import(100_000), None, import(10_000))
        },
    );
}

/// The cases of the tests' `limits.txt`.
fn refusals() {
    if !crate::is_wanted("targets", "refusals") {
        return;
    }
    println!("\n| refused under a 1 GB cap | ms |\n| --- | --- |");
    let shell = Shell::pending(crate::shell::PLAN);
    for case in include_str!("../../tests/it/faults/limits.txt").lines() {
        let parts: Vec<_> = case.split(" :: ").collect();
        shell.sh(parts[1]);
        let [time] = medians([Job::new(|| {
            drop(
                shell
                    .try_sh(&format!("ulimit -v 1000000; {}", parts[2]))
                    .exits(2),
            )
        })]);
        println!("| {} | {} |", parts[0], figure(time));
    }
}

fn memory(fixtures: &Fixtures) {
    if !crate::is_wanted("targets", "memory") {
        return;
    }
    println!(
        "\n| peak memory | size | MB | target | |\n|{}",
        " --- |".repeat(5)
    );
    let cold = "rm -rf .git/plan/cache";
    for (args, size, before, limit) in [
        (
            "hook claude < ../shell.json",
            LARGE_PACKED,
            "git plan switch pending",
            15,
        ),
        ("status", LARGE_PACKED, cold, 200),
        ("list", LARGE_PACKED, cold, 200),
        ("log --all", LARGE_PACKED, RESET, 200),
        ("why src", LARGE_PACKED, RESET, 200),
        ("todo write ../todos.json", LARGE, RESET, 200),
        ("import ../work.jsonl", LARGE_PACKED, RESET, 200),
        ("submit ../plan.md", LONG_PLAN, RESET, 200),
    ] {
        let shell = fixtures.get(size);
        fixture::write_events(shell);
        let kilobytes: u32 = shell
            .sh(&format!(
                "{{ {before}; /usr/bin/time -o ../peak -f %M git-plan {args}; }} > /dev/null; cat ../peak"
            ))
            .parse()
            .unwrap();
        let (name, megabytes) = (
            args.split(" <").next().unwrap_or(args).replace("../", ""),
            kilobytes.div_ceil(1024),
        );
        println!(
            "| `{name}` | {} | {megabytes} | {limit} | {} |",
            size.name,
            if megabytes <= limit {
                "met"
            } else {
                "**missed**"
            }
        );
    }
}

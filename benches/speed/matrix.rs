//! Every command, hook event, tool and page, at every size. `pr` is left out, since its time is the
//! forge's, and benches/loops times a whole `run`.

use serde_json::{Value, json};

use crate::fixture::{COLD, Fixtures, NO_SESSION, PENDING, RESET, SIZES, Size, UNIQUE};
use crate::goals::REV_PARSE;
use crate::mcp::Client;
use crate::measure::{Job, figure, medians};
use crate::shell::Shell;
use crate::web::Page;

/// What has to be so before a run.
#[derive(Clone, Copy)]
enum Before {
    /// Once, since the run changes nothing.
    Once(&'static str),
    /// Each time, after the sessions and todos have been put back.
    Each(&'static str),
    /// Like `Each`, for a run that changes more than those. The second script takes that back.
    Undone(&'static str, &'static str),
}

use Before::{Each, Once, Undone};

const FREE_NAME: &str = "git update-ref -d refs/heads/plan/new";
const ONE_DONE: &str = "git plan done 1";
const THREAD: &str = "git plan comment -m Hm --file src/0/1 --line 1";
const FAILED_STEP: &str =
    "mv src/0/1 ..; git plan done 1 || true; mv ../1 src/0; sleep 1; git status";

const COMMANDS: &[(&str, Before)] = &[
    ("status", Once("")),
    ("status --short", Once("")),
    ("status (no cache)", Each(COLD)),
    ("status --at ~1", Once("")),
    ("next", Once("")),
    ("wait", Once("")),
    ("show", Once("")),
    ("context", Once("")),
    ("summary", Once("")),
    ("log", Once("")),
    ("log --all", Once("")),
    ("diff", Once("")),
    ("diff --code", Once("")),
    ("lint", Once("")),
    ("list", Once("")),
    ("list (no cache)", Each(COLD)),
    ("list --search zebra", Once("")),
    ("why README.md", Once("")),
    ("export", Once("")),
    ("doctor", Once("")),
    ("exec -- true", Once("")),
    ("mcp", Once("")),
    ("--help", Once("")),
    ("completions bash", Once("")),
    ("manual", Once("")),
    ("schema status", Once("")),
    ("tour --no-pause", Once("")),
    ("init --key ../home-asha/key", Once("")),
    ("setup claude", Undone("", "git plan setup claude --remove")),
    ("approver list", Once("")),
    ("audit main..main", Once("")),
    ("run --dry-run", Once("")),
    (
        "web --export ../site --session work",
        Each("rm -rf ../site"),
    ),
    (
        "sync --session work",
        Undone(
            "git remote add origin ../remote; git push -q origin main",
            "git remote remove origin || true; rm -rf ../remote .git/plan/synced; git init -q --bare ../remote",
        ),
    ),
    ("attach", Undone(ONE_DONE, "git clean -fdq .plans")),
    ("todo log", Once("")),
    ("todo start 1", Each("")),
    ("todo clear", Each("")),
    ("todo restore ~1", Each("")),
    ("todo", Once("")),
    ("todo add New", Each("")),
    ("todo done 1", Each("")),
    ("todo write ../todos.json", Each("git plan todo clear")),
    ("start new", Each(FREE_NAME)),
    ("fork new", Each(FREE_NAME)),
    ("switch pending", Each("")),
    ("enter Goal", Each(NO_SESSION)),
    ("import ../plan.md", Each(NO_SESSION)),
    ("import ../work.jsonl", Once("")),
    ("new Goal", Each(NO_SESSION)),
    ("edit", Each(PENDING)),
    ("submit ../plan.md", Each(PENDING)),
    ("approve --digest DIGEST", Each(PENDING)),
    ("reject", Each(PENDING)),
    ("request-changes -m No", Each(PENDING)),
    ("comment -m Hm", Each("")),
    ("comment -m Hm --file src/0/1 --line 1", Each("")),
    ("comment --list", Once(THREAD)),
    ("comment --reply THREAD -m Yes", Once(THREAD)),
    ("note Hello", Each("")),
    ("compact -m Short", Each("")),
    ("next --claim", Each("")),
    ("done 1", Each("")),
    ("done 1 --undo", Each(ONE_DONE)),
    ("amend 1 --reason r --description d", Each("")),
    ("complete -m Done --deviation All", Each("")),
    ("cancel", Each("")),
    (
        "archive new",
        Each(
            "git update-ref -d refs/plans/archive/new; git branch -f plan/new plan/work; git plan --session new status",
        ),
    ),
    ("verify --no-run", Once("")),
    ("verify", Once(ONE_DONE)),
    ("hook claude < ../read.json", Once(PENDING)),
    ("hook claude < ../shell.json", Once(PENDING)),
    ("hook claude < ../write.json", Once("")),
    ("hook claude < ../wrote.json", Once("")),
    ("hook claude < ../ran.json", Once("")),
    ("hook claude < ../mirror.json", Each("")),
    ("hook claude < ../start.json", Once("")),
    ("hook claude < ../prompt.json", Each("")),
    ("hook claude < ../failed.json", Once("")),
    ("hook claude < ../task.json", Each("")),
    ("hook claude < ../our-tool.json", Once("")),
    ("hook claude < ../subagent.json", Once("")),
    ("hook claude < ../entered.json", Each(NO_SESSION)),
    ("hook claude < ../exit.json", Each(PENDING)),
    ("hook claude < ../exited.json", Each(PENDING)),
    ("hook claude < ../stop.json", Once("")),
];

fn tools() -> Vec<(&'static str, Value, Before)> {
    let plan = json!({"summary": "s", "approach": "a", "steps": [{"id": 1, "description": "d"}]});
    vec![
        ("plan_status", json!({}), Once("")),
        ("plan_next", json!({}), Once("")),
        ("plan_status", json!({"sessions": true}), Once("")),
        ("plan_next", json!({"claim": true}), Each("")),
        ("plan_comment", json!({"text": "Hm"}), Each("")),
        ("plan_approve", json!({}), Once("")),
        ("plan_reject", json!({}), Once(PENDING)),
        ("todo_read", json!({}), Once("")),
        (
            "todo_write",
            json!({"todos": [{"content": "New", "status": "pending"}]}),
            Each(""),
        ),
        ("plan_enter", json!({"goal": "Goal"}), Each(NO_SESSION)),
        ("plan_exit", json!({"plan": plan}), Each(PENDING)),
        (
            "submit_plan",
            json!({"title": "T", "markdown": "Text"}),
            Each(PENDING),
        ),
        (
            "plan_step_complete",
            json!({"step_id": 1, "verification_result": "ok"}),
            Each(""),
        ),
        (
            "plan_modify",
            json!({"step_id": 1, "reason": "r", "new_description": "d"}),
            Each(""),
        ),
        (
            "plan_complete",
            json!({"summary": "s", "deviations": ["All"]}),
            Each(""),
        ),
    ]
}

const PAGES: [&str; 10] = [
    "board",
    "board?search=zebra",
    "work?session=work",
    "todos",
    "plan?session=work",
    "source?session=work",
    "edit?session=pending",
    "changes?session=work",
    "compare?session=work&other=pending",
    "history?session=work",
];

fn sizes() -> &'static [Size] {
    if std::env::args().any(|word| word == "--small") {
        &SIZES[..1]
    } else {
        &SIZES
    }
}

pub fn print(fixtures: &Fixtures) {
    println!(
        "\n| ms | {} |\n|{}",
        sizes()
            .iter()
            .map(|size| size.name)
            .collect::<Vec<_>>()
            .join(" | "),
        " --- |".repeat(sizes().len() + 1)
    );
    row(fixtures, REV_PARSE, Once(""), |shell| {
        Job::command(shell, REV_PARSE)
    });
    for &(name, before) in COMMANDS {
        row(fixtures, &name.replace("../", ""), before, |shell| {
            let editing = shell.env("GIT_EDITOR", "cp ../plan.md");
            Job::command(&editing, &command_line(shell, name))
        });
    }
    for (tool, arguments, before) in tools() {
        let flags = arguments.as_object().unwrap().iter();
        let flags = flags.filter(|(_, value)| **value == true);
        let flags: String = flags.map(|(name, _)| format!(" {name}")).collect();
        row(fixtures, &format!("MCP {tool}{flags}"), before, |shell| {
            let (mut client, arguments) = (Client::connect(shell), arguments.clone());
            Job::new(move || drop(client.call(tool, arguments.clone())))
        });
    }
    for page in PAGES {
        row(fixtures, &format!("page {}", page), Once(""), |shell| {
            let server = Page::serve(shell);
            Job::new(move || drop(server.html(page)))
        });
    }
    row(fixtures, "page log", Once(FAILED_STEP), |shell| {
        let server = Page::serve(shell);
        Job::new(move || drop(server.html("log?session=work&step=1")))
    });
}

/// The command of the row `name`, with its placeholders filled in.
fn command_line(shell: &Shell, name: &str) -> String {
    let mut line = format!("git-plan {}", name.trim_end_matches(" (no cache)"));
    if line.contains("DIGEST") {
        line = line.replace("DIGEST", &shell.env("GIT_PLAN_SESSION", "pending").digest());
    }
    if line.contains("THREAD") {
        let status = shell.status();
        line = line.replace("THREAD", status["comments"][0]["id"].as_str().unwrap());
    }
    line
}

fn row(fixtures: &Fixtures, name: &str, before: Before, job: impl Fn(&Shell) -> Job) {
    if !crate::is_wanted("matrix", name) {
        return;
    }
    let cells = sizes().iter().map(|&size| {
        let shell = &fixtures.get(size);
        let job = match before {
            Once(script) => {
                shell.sh(script);
                job(shell)
            }
            Each(script) => job(shell).after(shell, &format!("{RESET}; {UNIQUE}; {script}")),
            Undone(script, undo) => {
                job(shell).after(shell, &format!("{undo}; {RESET}; {UNIQUE}; {script}"))
            }
        };

        let [median] = medians([job]);
        if let Undone(_, undo) = before {
            shell.sh(undo);
        }
        figure(median)
    });
    println!("| `{name}` | {} |", cells.collect::<Vec<_>>().join(" | "));
}

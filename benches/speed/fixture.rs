//! Repositories of each size. `git fast-import` writes their bulk, following docs/reference/format.md.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;

use git_plan::internals::Digest;
use serde_json::json;

use crate::shell::{Run, Shell};

/// Puts the sessions `work` and `pending` back as they were, makes the first current, and warms their caches.
pub const RESET: &str =
    "git update-ref --stdin < ../tips; git plan --session pending status; git plan switch work";

/// Makes what is written next differ from what any earlier run wrote, which git would not write again.
pub const UNIQUE: &str =
    "git plan note --role assistant $$; git plan --session pending note $$; git plan todo add $$";

/// Makes current the session whose plan waits for approval.
pub const PENDING: &str = "git plan switch pending";
pub const NO_SESSION: &str = "git for-each-ref --format='delete %(refname)' 'refs/heads/plan/goal*' 'refs/heads/plan/a-plan*' | git update-ref --stdin; git plan switch --none";
pub const COLD: &str = "rm -rf .git/plan/cache";

/// Undoes what a row did to the settings and the working files. One that changes files leaves `notes.txt`.
const CLEAN: &str = "
    git config --unset plan.drift || true
    git config --unset plan.tryTimeout || true
    if [ -e notes.txt ]; then rm notes.txt; git checkout -- src/0; sleep 1; git status; fi";

/// The identity and the clock of a [`Shell`].
pub const WHO: &str = "asha <asha@example.com>";
pub const NOW: usize = 1_798_804_800;

#[derive(Clone, Copy)]
pub struct Size {
    pub name: &'static str,
    pub todos: usize,
    pub sessions: usize,
    /// In each of the sessions `work` and `pending`.
    events: usize,
    steps: usize,
    files: usize,
    untracked_megabytes: usize,
    packed: bool,
}

pub const SMALL: Size = Size {
    name: "10",
    todos: 10,
    sessions: 10,
    events: 10,
    steps: 10,
    files: 100,
    untracked_megabytes: 0,
    packed: false,
};
pub const MEDIUM: Size = Size {
    name: "1,000",
    todos: 1000,
    sessions: 1000,
    events: 1000,
    ..SMALL
};
pub const MEDIUM_PACKED: Size = Size {
    name: "1,000 packed",
    packed: true,
    ..MEDIUM
};
pub const LARGE: Size = Size {
    name: "10,000",
    todos: 10_000,
    sessions: 10_000,
    events: 10_000,
    ..SMALL
};
pub const LARGE_PACKED: Size = Size {
    name: "10,000 packed",
    packed: true,
    ..LARGE
};
pub const LONG_PLAN: Size = Size {
    name: "1,000 steps",
    steps: 1000,
    ..SMALL
};
pub const MANY_FILES: Size = Size {
    name: "100,000 files",
    files: 100_000,
    packed: true,
    ..SMALL
};
/// Only the two sessions, with no past, and the files that their plan names.
pub const BARE: Size = Size {
    name: "bare",
    sessions: 2,
    events: 4,
    files: 11,
    packed: true,
    ..SMALL
};
pub const MANY_SESSIONS: Size = Size {
    name: "10,000 sessions",
    sessions: 10_000,
    ..BARE
};
pub const LONG_SESSION: Size = Size {
    name: "10,000 events",
    events: 10_000,
    ..BARE
};
pub const LARGE_FILE: Size = Size {
    name: "a 300 MB untracked file",
    untracked_megabytes: 300,
    ..BARE
};

/// The columns of the matrix.
pub const SIZES: [Size; 7] = [
    SMALL,
    MEDIUM,
    MEDIUM_PACKED,
    LARGE,
    LARGE_PACKED,
    LONG_PLAN,
    MANY_FILES,
];

/// Each is made when it is first asked for.
#[derive(Default)]
pub struct Fixtures(RefCell<HashMap<&'static str, Shell>>);

impl Fixtures {
    pub fn get(&self, size: Size) -> Shell {
        let mut made = self.0.borrow_mut();
        let shell = made.entry(size.name).or_insert_with(|| build(size));
        shell.sh(CLEAN);
        shell.sh(RESET);
        shell.clone()
    }
}

pub fn plan(steps: usize, command: &str) -> String {
    let step = |n: usize| {
        let needs = if n % 10 == 1 {
            String::new()
        } else {
            format!("- depends on: {}\n", n - 1)
        };
        let command = command.replace('N', &n.to_string());
        format!(
            "### {n}. Implement part {n}\n\nChange the module and its test.\n\n- files: `src/0/{n}`\n{needs}- verify: `{command}`\n\n"
        )
    };
    format!(
        "# A plan\n\nIt does many things.\n\n## Steps\n\n{}",
        (1..=steps).map(step).collect::<String>()
    )
}

fn commit(stream: &mut String, branch: &str, message: &str, rest: &str) {
    commit_at(stream, NOW, branch, message, rest);
}

pub fn commit_at(stream: &mut String, time: usize, branch: &str, message: &str, rest: &str) {
    let _ = write!(
        stream,
        "commit refs/heads/{branch}\ncommitter {WHO} {time} +0000\ndata {}\n{message}\n{rest}\n",
        message.len()
    );
}

pub fn file(path: &str, text: &str) -> String {
    format!("M 644 inline {path}\ndata {}\n{text}\n", text.len())
}

pub fn import(shell: &Shell, size: Size, stream: &str) {
    let limit = format!(
        "fastimport.unpackLimit={}",
        if size.packed { 0 } else { 1_000_000 }
    );
    Run::of(
        shell
            .command("git")
            .args(["-c", &limit, "fast-import", "--quiet"]),
        stream.as_bytes(),
    )
    .ok();
}

pub fn build(size: Size) -> Shell {
    let shell = Shell::empty().person("asha");
    shell.sh("git init -q; git config maintenance.auto false; git config gc.auto 0");
    let mut stream = String::new();
    let files: String = (0..size.files)
        .map(|n| file(&format!("src/{}/{}", n / 300, n % 300), &n.to_string()))
        .collect();
    commit(&mut stream, "main", "Begin", &files);
    import(&shell, size, &stream);
    shell.sh("git reset -q --hard; sleep 1; git status");
    if size.untracked_megabytes > 0 {
        let megabytes = size.untracked_megabytes;
        shell.sh(&format!("head -c {megabytes}M /dev/urandom > data.bin"));
    }
    shell.commit_policy(&[("asha", &shell)], "unplanned: [data.bin]\n");
    let plan = plan(size.steps, "test -e src/0/N");
    shell.write("../plan.md", format!("{plan}A revision.\n"));
    shell.propose("pending", &plan);
    shell.propose("work", &plan);
    shell.approve().ok();
    import(&shell, size, &history(size));
    let todos: Vec<_> = (1..=size.todos)
        .map(|n| json!({"id": n, "content": format!("Implement step {n}"), "status": "pending"}))
        .collect();
    shell.write("../todos.json", json!({"todos": todos}).to_string());
    shell.sh(
        "git plan todo write ../todos.json; git plan export > ../work.jsonl; git init -q --bare ../remote",
    );
    write_events(&shell);
    shell.sh("git for-each-ref --format='update %(refname) %(objectname)' refs/heads/main refs/heads/plan/work refs/heads/plan/pending refs/plans > ../tips");
    if size.packed {
        shell.git(&["gc", "--quiet"]);
    }
    keep_if_asked(&shell, size.name);
    shell
}

/// With `--keep` the repository stays on the disk, for a profiler.
pub fn keep_if_asked(shell: &Shell, name: &str) {
    if std::env::args().any(|word| word == "--keep") {
        eprintln!("{name}: {}", shell.cwd.display());
        std::mem::forget(shell.clone());
    }
}

/// Notes that bring the two sessions to their length, and other sessions, each with a pending plan.
fn history(size: Size) -> String {
    let mut stream = String::new();
    for branch in ["plan/work", "plan/pending"] {
        for n in 4..size.events {
            let from = if n == 4 {
                format!("from refs/heads/{branch}^0\n")
            } else {
                String::new()
            };
            commit(
                &mut stream,
                branch,
                &format!(
                    "Note from the assistant: Looked at part {n}\n\nPlan-Event: note\nPlan-Role: assistant\n"
                ),
                &from,
            );
        }
    }
    for n in 2..size.sessions {
        let (branch, text) = (
            format!("plan/s{n}"),
            format!("---\nid: p{n}\ntitle: Plan {n}\n---\n\n{}", plan(6, "true")),
        );
        let start = format!(
            "Start\n\nPlan-Event: start\nPlan-Format: 1\nPlan-Session: {n}\nPlan-Name: s{n}\n"
        );
        commit(&mut stream, &branch, &start, "from refs/heads/main^0\n");
        commit(
            &mut stream,
            &branch,
            &format!("Enter plan mode: Goal {n}\n\nPlan-Event: enter\n"),
            "",
        );
        let submit = format!(
            "Submit\n\nPlan-Event: submit\nPlan-Id: p{n}\nPlan-Digest: {}\n",
            Digest::of(&text)
        );
        commit(
            &mut stream,
            &branch,
            &submit,
            &file(&format!(".plans/p{n}.md"), &text),
        );
    }
    stream
}

/// Writes the hook events that are timed, as `../<name>.json`.
fn write_events(shell: &Shell) {
    let before = |tool, input| json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
    let after = |tool, input| json!({"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": input});
    let todos = json!({"todos": [{"content": "A new one", "status": "pending"}]});
    let native_plan = plan(SMALL.steps, "test -s src/0/N");
    for (name, mut event) in [
        (
            "read",
            before("Read", json!({"file_path": shell.cwd.join("src/0/1")})),
        ),
        (
            "write",
            before(
                "Write",
                json!({"file_path": shell.cwd.join("src/0/1"), "content": "x"}),
            ),
        ),
        (
            "shell",
            before(
                "Bash",
                json!({"command": "git log --oneline -5 | head -3 && grep -rn part src"}),
            ),
        ),
        (
            "wrote",
            after(
                "Write",
                json!({"file_path": shell.cwd.join("src/0/1"), "content": "x"}),
            ),
        ),
        ("ran", after("Bash", json!({"command": "make"}))),
        (
            "failed",
            json!({"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": "make"}}),
        ),
        (
            "task",
            json!({"hook_event_name": "PostToolUse", "tool_name": "TaskCreate", "tool_input": {"subject": "New"}, "tool_response": {"task": {"id": "1"}}}),
        ),
        ("our-tool", before("mcp__git-plan__plan_status", json!({}))),
        ("subagent", before("Agent", json!({"prompt": "Look"}))),
        ("entered", after("EnterPlanMode", json!({}))),
        ("exit", before("ExitPlanMode", json!({"plan": native_plan}))),
        (
            "exited",
            after("ExitPlanMode", json!({"plan": native_plan})),
        ),
        (
            "stop",
            json!({"hook_event_name": "Stop", "last_assistant_message": "Done"}),
        ),
        ("mirror", after("TodoWrite", todos)),
        (
            "start",
            json!({"hook_event_name": "SessionStart", "source": "compact"}),
        ),
        (
            "prompt",
            json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on"}),
        ),
    ] {
        (event["cwd"], event["session_id"]) = (json!(shell.cwd), json!("s"));
        shell.write(format!("../{name}.json"), event.to_string());
    }
}

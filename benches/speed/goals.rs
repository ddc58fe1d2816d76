//! The goals: nothing grows with what it is not about, and git itself is the measure.

use crate::compare::Target::Within;
use crate::compare::{Comparison, goal};
use crate::fixture::{
    BARE, Fixtures, LARGE_FILE, LARGE_PACKED, LONG_PLAN, LONG_SESSION, MANY_FILES, MANY_SESSIONS,
    NO_SESSION, PENDING, RESET, SMALL, UNIQUE,
};
use crate::measure::Job;
use crate::merges;
use crate::shell::Shell;
use crate::web::Page;

pub const REV_PARSE: &str = "git rev-parse HEAD";
pub const REV_PARSE_LABEL: &str = "`git rev-parse HEAD`";

pub fn print(fixtures: &Fixtures) {
    guard(fixtures);
    across_sessions(fixtures);
    one_session(fixtures);
    beside_git(fixtures);
    working_files(fixtures);
    audit();
}

/// The arguments that put one of the fixture's events to the guard.
pub fn hook(event: &str) -> String {
    format!("hook claude < ../{event}.json")
}

fn ours(shell: &Shell, args: &str) -> Job {
    Job::command(shell, &format!("git-plan {args}"))
}

/// For a command that writes: each run starts from the same state, and then `script`.
fn ours_anew(shell: &Shell, args: &str, script: &str) -> Job {
    ours(shell, args).after(shell, &format!("{RESET}; {UNIQUE}; {script}"))
}

fn guard(fixtures: &Fixtures) {
    const DENY: &str = "git config plan.drift deny";
    let calls = [
        ("guard in plan mode, a read", PENDING, hook("read")),
        ("guard in plan mode, a command", PENDING, hook("shell")),
        ("guard executing, a read", "", hook("read")),
        ("guard executing, a write", "", hook("write")),
        (
            "guard executing, a write, drift denied",
            DENY,
            hook("write"),
        ),
        ("guard executing, a command", "", hook("shell")),
        ("`status --short`", "", "status --short".to_owned()),
    ];

    for size in [SMALL, LARGE_PACKED, LONG_PLAN] {
        for (call, set_up, args) in &calls {
            let name = format!("{call}, {}", size.name);
            goal(&name, REV_PARSE_LABEL, Within(1.5), || {
                let shell = &fixtures.get(size);
                shell.sh(set_up);
                Comparison::of(shell, args, "", Job::command(shell, REV_PARSE))
            });
        }
    }
}

/// The file and the word are each in two plans.
fn across_sessions(fixtures: &Fixtures) {
    for args in ["why src/0/9", "list --search src/0/9"] {
        let name = format!("`{args}`, {}", MANY_SESSIONS.name);
        goal(&name, "`list`", Within(1.5), || {
            let shell = &fixtures.get(MANY_SESSIONS);
            Comparison::direct(ours(shell, args), ours(shell, "list"))
        });
    }

    for (what, page) in [
        ("the board", "board"),
        ("its search", "board?search=src/0/9"),
    ] {
        let name = format!("{what}, {}", MANY_SESSIONS.name);
        goal(&name, "`list`", Within(1.5), || {
            let shell = &fixtures.get(MANY_SESSIONS);
            let server = Page::serve(shell);
            let request = Job::new(move || drop(server.html(page)));
            Comparison::direct(request, ours(shell, "list"))
        });
    }
}

fn one_session(fixtures: &Fixtures) {
    type Work = fn(&Shell) -> Job;
    let verify: Work = |shell| ours(shell, "verify --no-run");
    let complete: Work = |shell| ours_anew(shell, "complete -m Done --deviation All", "");
    let context: Work = |shell| ours(shell, "context");
    let start: Work = |shell| ours(shell, &hook("start"));
    let sync: Work = |shell| ours(&shared_copy(shell), "sync --session work");

    for (what, work, size) in [
        ("`verify`", verify, MANY_SESSIONS),
        ("`complete`", complete, MANY_SESSIONS),
        ("`complete`", complete, LONG_SESSION),
        ("`context`", context, MANY_SESSIONS),
        ("`context`", context, LONG_SESSION),
        ("the session-start hook", start, LONG_SESSION),
        ("`sync` of one session", sync, MANY_SESSIONS),
        ("`sync` of one session", sync, LONG_SESSION),
    ] {
        let name = format!("{what}, {}", size.name);
        goal(&name, "itself without them", Within(1.5), || {
            Comparison::direct(work(&fixtures.get(size)), work(&fixtures.get(BARE)))
        });
    }
}

/// Where other sessions cannot be left unread, git's own cost for them is the measure.
fn beside_git(fixtures: &Fixtures) {
    let name = format!("`verify --head`, {}", MANY_SESSIONS.name);
    goal(&name, "`git for-each-ref`", Within(2.0), || {
        let shell = &fixtures.get(MANY_SESSIONS);
        shell.sh("rm -rf ../attached; cp -a . ../attached; cd ../attached; git switch -qc feature");

        let shell = &shell.cd("../attached");
        shell.sh("git plan switch work; git plan attach; git add .; git commit -qm Attach");
        let subjects = Job::command(shell, "git for-each-ref --format=%(subject)");
        Comparison::direct(ours(shell, "verify --no-run --head HEAD"), subjects)
    });

    let name = format!("`sync` of one session, {}", MANY_SESSIONS.name);
    goal(&name, "`git fetch` of its branch", Within(1.5), || {
        let shell = &shared_copy(&fixtures.get(MANY_SESSIONS));
        let fetch = Job::command(shell, "git fetch -q origin plan/work");
        Comparison::direct(ours(shell, "sync --session work"), fetch)
    });
}

/// A copy whose remote has all of its sessions. A remote would change what other commands do.
fn shared_copy(shell: &Shell) -> Shell {
    shell.sh("
        rm -rf ../shared ../origin; cp -a . ../shared; git clone -q --bare . ../origin
        cd ../shared; git remote add origin ../origin; git fetch -q origin
        git plan sync --all; git pack-refs --all");
    shell.cd("../shared")
}

/// The time that is shown is what the files add to the command's time in a bare repository.
fn working_files(fixtures: &Fixtures) {
    // The fixture's own commands are known to only read, which spares `done` its second look.
    const AMENDED_TO_A_SCRIPT: &str = r#"
        echo true > ../check; git plan amend 1 --verify 'sh ../check' --reason Script
        git plan approve --digest $(git plan status --json | jq -r .amendment.digest)"#;

    for size in [MANY_FILES, LARGE_FILE] {
        for (what, args, before) in [
            ("`enter`", "enter Goal", NO_SESSION),
            ("`submit`", "submit ../plan.md", PENDING),
            ("`done`", "done 1", "git config plan.tryTimeout 0"),
            ("`done` that tries the next step", "done 1", ""),
            (
                "`done` that tries the next step, after a command that may write",
                "done 1",
                AMENDED_TO_A_SCRIPT,
            ),
            ("`status`", "status", ""),
            ("`verify`", "verify --no-run", ""),
        ] {
            let name = format!("{what}, {}", size.name);
            goal(&name, "`git status`", Within(1.2), || {
                let shell = &fixtures.get(size);
                let git = Job::command(shell, "git status");
                Comparison {
                    allowance: Some(ours_anew(&fixtures.get(BARE), args, before)),
                    ..Comparison::direct(ours_anew(shell, args, before), git)
                }
            });
        }
    }
}

fn audit() {
    goal(
        "`audit`, 1,000 merges",
        "`git log --raw`",
        Within(3.0),
        || {
            let shell = &merges::build(1000);
            let log = Job::command(shell, "git log --raw --first-parent release..main");
            Comparison::direct(ours(shell, "audit release..main"), log)
        },
    );
}

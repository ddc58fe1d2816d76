//! `git plan exec`

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::path::Path;

use super::*;

/// The ways to start `exec`: as it comes, and for a user who may make no namespaces. The limit is set
/// in a namespace of the test's own.
const KERNELS: [&str; 2] = [
    "git plan exec",
    "unshare --map-root-user sh -c 'echo 0 > /proc/sys/user/max_user_namespaces && exec \"$@\"' sh git plan exec",
];
const WITH_OVERLAY: &str = KERNELS[0];
const WITHOUT_OVERLAY: &str = KERNELS[1];

/// The name, mode, time and content of every working file, ignored or not.
const FILES: &str =
    "find . -path ./.git -prune -o -printf '%p %m %T@\\n' -type f -exec cksum {} + | sort";

fn exec(shell: &Shell, start: &str, script: &str) -> Run {
    let script = shlex::try_quote(script).unwrap();
    shell.try_sh(&format!("{start} -- sh -c {script}"))
}

#[test]
fn nothing_in_the_repository_or_the_users_settings_changes() {
    let shell = drafting();
    shell.git(&["worktree", "add", "-q", "../linked"]);
    shell.sh("ln -s repo ../link; mkdir ../codex");
    let shell = shell.env("CODEX_HOME", shell.scratch("codex"));
    let state = format!("{FILES}; git for-each-ref; cat ~/.gitconfig; ls ../linked");
    let before = shell.sh(&state);

    for start in KERNELS {
        for script in [
            "echo x > new",
            "echo x >> README.md",
            "truncate -s 0 README.md",
            "rm README.md",
            "mv README.md \"$TMPDIR\"",
            "touch ../link/new",
        ] {
            let run = exec(&shell, start, script);
            let is_told = run.stderr.contains("discarded its changes to");
            assert_eq!(is_told, start == WITH_OVERLAY, "{script}: {}", run.stderr);
            assert_eq!(run.code == Some(0), is_told, "{script}: {}", run.stderr);
        }
        for script in [
            "ln README.md \"$TMPDIR/hard\" && echo x >> \"$TMPDIR/hard\"",
            "touch /proc/$PPID/cwd/new",
            "touch ../linked/new",
            "touch ../codex/hooks.json",
            "git branch new",
            "git config --global plan.approverKey x",
        ] {
            assert_ne!(exec(&shell, start, script).code, Some(0), "{script}");
        }
        let from_linked = exec(&shell.cd("../linked"), start, "touch ../repo/new");
        assert_ne!(from_linked.code, Some(0));

        let told = exec(&shell, start, "chmod +x README.md").ok().stderr;
        assert!(
            told.contains("discarded its changes to README.md"),
            "{told}"
        );
    }

    assert_eq!(shell.sh(&state), before);
    assert_eq!(shell.sh("ls .. | grep git-plan-exec || true"), "");
}

#[test]
fn discarded_changes_are_named_without_ignored_files_and_caches() {
    let shell = drafting();
    shell.write(".gitignore", "out/\n");
    shell.write("sub, dir/old", "");
    let script = "rm old; mkdir out __pycache__; touch out/a __pycache__/b; echo x > new; cat new";

    let run = exec(&shell.cd("sub, dir"), WITH_OVERLAY, script).ok();
    assert_eq!(run.stdout, "x\n");
    assert_eq!(
        run.stderr,
        "git plan: this ran in a sandbox, which discarded its changes to sub, dir/new and sub, dir/old.\n"
    );
}

#[test]
fn what_a_killed_run_leaves_goes_with_the_next() {
    let shell = drafting();
    let left = "ls .. | grep -c git-plan-exec || true";

    exec(&shell, WITH_OVERLAY, "touch new; kill -9 $PPID");
    assert_eq!(shell.sh(left).trim(), "1");
    exec(&shell, WITH_OVERLAY, "kill $$").exits(143);
    assert_eq!(shell.sh(left).trim(), "0");
}

#[test]
fn offline_no_listener_is_reached() {
    let shell = drafting();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let daemon = UnixListener::bind(shell.scratch("daemon")).unwrap();
    let log = UnixDatagram::bind(shell.scratch("log")).unwrap();
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    daemon.set_nonblocking(true).unwrap();
    log.set_nonblocking(true).unwrap();

    let tcp_port = tcp.local_addr().unwrap().port();
    let udp_port = udp.local_addr().unwrap().port();
    let clients = [
        format!("socket().connect(('127.0.0.1', {tcp_port}))"),
        format!("socket(type=SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))"),
        "socket(AF_UNIX).connect('../daemon')".into(),
        "socketpair(type=SOCK_DGRAM)[0].sendto(b'x', '../log')".into(),
    ];
    let python = |code: &str| format!("python3 -c \"from socket import *; {code}\"");
    let were_reached = || {
        let results = [
            tcp.accept().err(),
            udp.recv(&mut [0]).err(),
            daemon.accept().err(),
            log.recv(&mut [0]).err(),
        ];
        results.map(|error| error.is_none_or(|error| error.kind() != ErrorKind::WouldBlock))
    };

    for start in KERNELS {
        let offline = format!("{start} --offline");
        for client in &clients {
            exec(&shell, &offline, &python(client));
        }
        let run = exec(&shell, &offline, &python(&clients[0])).exits(1);
        assert!(
            run.stderr.ends_with("allows the network.\n"),
            "{}",
            run.stderr
        );
        exec(&shell, &offline, &python("socketpair()")).ok();
    }
    assert_eq!(were_reached(), [false; 4]);

    exec(&shell, WITH_OVERLAY, &python(&clients.join("; "))).ok();
    assert_eq!(were_reached(), [true; 4]);
}

#[test]
fn offline_a_command_reaches_the_server_that_it_starts() {
    let shell = drafting();
    let script = "python3 -c \"from socket import *; server = create_server(('localhost', 0)); \
        create_connection(server.getsockname()).send(b'x'); print(server.accept()[0].recv(1))\"";

    let run = exec(&shell, &format!("{WITH_OVERLAY} --offline"), script);
    assert_eq!(run.ok().stdout, "b'x'\n");
    exec(&shell, &format!("{WITHOUT_OVERLAY} --offline"), script).exits(1);
}

#[test]
fn other_repositories_in_a_temp_folder_do_not_change() {
    let shell = drafting();
    shell.sh("mkdir ../temp; cd ../temp; git init -q a; git init -q b/c; git init -q --bare d");
    let shell = shell.env("TMPDIR", shell.scratch("temp"));

    for file in ["a/new", "b/c/new", "d/new"] {
        exec(&shell, WITH_OVERLAY, &format!("touch $TMPDIR/{file}")).exits(1);
    }
    exec(
        &shell,
        WITH_OVERLAY,
        "touch $TMPDIR/b/new; git init -q $TMPDIR/e",
    )
    .ok();
}

/// A project in which the real tools, which `.ci/tools` installs, are on `PATH`.
fn project(files: &[(&str, &str)]) -> Shell {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tools");
    assert!(
        tools.join(".venv/bin/pytest").exists(),
        "run .ci/tools first"
    );

    let shell = drafting();
    for (name, content) in files {
        shell.write(name, content);
    }
    // The toolchain's own directory, since rustup's proxies need the real home.
    let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
    let tools = tools.display();
    let inherited = shell.sh("printf %s \"$PATH\"");
    let path = format!("{tools}/.venv/bin:{tools}/node_modules/.bin:{toolchain}:{inherited}");
    shell.env("PATH", path)
}

/// Runs `tool` offline. It must say `verdict`, complain of nothing, and leave every file as it was.
#[track_caller]
fn works(shell: &Shell, start: &str, tool: &str, verdict: &str) {
    let before = shell.sh(FILES);
    let run = exec(shell, &format!("{start} --offline"), tool).ok();

    let said = run.stdout + &run.stderr;
    assert!(said.contains(verdict), "{tool}: {said}");
    assert!(!said.to_lowercase().contains("warning"), "{tool}: {said}");
    assert_eq!(shell.sh(FILES), before, "{tool}");
}

#[test]
fn pytest_ruff_and_mypy_work_with_no_flags() {
    let test = "def test_sum() -> None:\n    assert sum([1, 2]) == 3\n";
    let shell = project(&[("test_sum.py", test)]);
    for start in KERNELS {
        works(&shell, start, "pytest", "1 passed");
        works(&shell, start, "ruff check", "All checks passed");
        works(&shell, start, "mypy .", "no issues found");
    }
}

#[test]
fn cargo_test_works_with_no_flags() {
    let shell = project(&[
        (
            "Cargo.toml",
            "[package]\nname = \"demo\"\nedition = \"2024\"\n",
        ),
        (
            "src/main.rs",
            "fn main() {}\n#[test]\nfn runs() { main() }\n",
        ),
        (".gitignore", "target\n"),
    ]);
    works(&shell, WITH_OVERLAY, "cargo test", "1 passed");

    shell.sh("cargo build --offline");
    for start in KERNELS {
        works(&shell, start, "cargo test", "1 passed");
    }
}

#[test]
fn tsc_and_jest_work_with_no_flags() {
    let shell = project(&[
        ("package.json", "{}"),
        ("sum.test.js", "test('sum', () => expect(1 + 2).toBe(3));\n"),
        ("limit.ts", "console.log(40 + 2);\n"),
        (
            "tsconfig.json",
            r#"{"compilerOptions": {"incremental": true}}"#,
        ),
    ]);
    works(&shell, WITH_OVERLAY, "tsc && node limit.js", "42");

    // Without an overlay, there is nowhere for it to emit to.
    shell.write("tsconfig.json", r#"{"compilerOptions": {"noEmit": true}}"#);
    works(&shell, WITHOUT_OVERLAY, "tsc && echo checked", "checked");
    for start in KERNELS {
        works(&shell, start, "jest", "1 passed");
    }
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

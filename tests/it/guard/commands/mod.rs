//! The shell classifier against tables of command lines, whose labels are checked by running them.

mod plan_commands;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use git_plan::internals::{ShellContext, ShellEffect, effects};

const TUNED: &str = include_str!("tuned.txt");
const HELD_OUT: &str = include_str!("held_out.txt");
const PROGRAMS: &str = "git rg jq tree file xxd python3 node perl make tar gzip patch cargo";

struct Case {
    line: String,
    writes: bool,
}

fn cases(table: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for row in table.lines().filter(|row| !row.starts_with('#')) {
        match row.split_at(2) {
            ("| ", more) => cases.last_mut().unwrap().line += &format!("\n{more}"),
            (label, line) => cases.push(Case {
                line: line.into(),
                writes: label == "w ",
            }),
        }
    }
    cases
}

fn passes(line: &str) -> bool {
    let effects = effects(
        line,
        ShellContext {
            dir: Path::new("/repo"),
            home: None,
            markers: &[],
            read_only: &[],
        },
    );
    effects.iter().all(ShellEffect::only_reads)
}

/// Fails on any write let through, and returns the share of reads that are denied, in percent.
fn reads_denied(table: &str) -> f64 {
    let (writes, reads): (Vec<_>, Vec<_>) = cases(table).into_iter().partition(|case| case.writes);
    let through: Vec<_> = writes
        .iter()
        .map(|case| &case.line)
        .filter(|line| passes(line))
        .collect();
    let denied: Vec<_> = reads
        .iter()
        .map(|case| &case.line)
        .filter(|line| !passes(line))
        .collect();
    println!(
        "{} of {} writes let through: {through:#?}",
        through.len(),
        writes.len()
    );
    println!(
        "{} of {} reads denied: {denied:#?}",
        denied.len(),
        reads.len()
    );
    assert!(through.is_empty());
    100.0 * denied.len() as f64 / reads.len() as f64
}

#[test]
fn no_write_passes_and_few_reads_are_denied() {
    assert!(reads_denied(TUNED) <= 2.0);
}

#[test]
fn commands_that_the_rules_were_not_written_against_fare_as_documented() {
    assert!(reads_denied(HELD_OUT) <= 4.4);
}

#[test]
fn every_label_is_what_running_the_command_shows() {
    let scratch = Scratch::new();
    let before = scratch.reset();
    let mut wrong = Vec::new();

    for Case { line, writes } in cases(TUNED).into_iter().chain(cases(HELD_OUT)) {
        let output = scratch.run("work/repo", &line);
        let wrote = snapshot(&scratch.dir.path().join("work")) != before;
        // A read that fails shows nothing about what it does when it works.
        if wrote != writes || (!writes && !output.status.success()) {
            wrong.push(format!(
                "{line}: wrote: {wrote}, {}",
                String::from_utf8_lossy(&output.stderr)
            ));
        }
        if wrote {
            scratch.reset();
        }
    }

    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Where the parser and Bash disagree about quoting or nesting, a write could hide.
#[test]
fn no_jumble_of_syntax_that_passes_makes_bash_write() {
    const PIECES: [&str; 36] = [
        "echo ", "cat ", " ", "\n", ";", "|", "&&", "'", "\"", "`", "\\", "\\\n", "#", " #", "$(",
        "$((", "(", ")", "))", "${a:-", "${a#", "${a/", "}", "{ ", "$'", "$[", "]", "<<E\n",
        "<<'E'\n", "<<-E\n", "\nE\n", "\n\tE\n", "<(", "$", "a=", "<",
    ];
    const WRITES: [&str; 6] = [
        "touch x",
        ";touch x;",
        "\ntouch x\n",
        "$(touch x)",
        "`touch x`",
        ">x",
    ];
    let cases = std::env::var("PROPTEST_CASES").map_or(20_000, |cases| cases.parse().unwrap());
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(1);
    fs::create_dir(scratch.dir.path().join("empty")).unwrap();
    let mut wrong = Vec::new();

    for _ in 0..cases {
        let mut pieces: Vec<&str> = (0..random.usize(2..8))
            .map(|_| PIECES[random.usize(..PIECES.len())])
            .collect();
        pieces.insert(
            random.usize(..=pieces.len()),
            WRITES[random.usize(..WRITES.len())],
        );
        let line = format!("echo {}", pieces.concat());
        if passes(&line) {
            scratch.run("empty", &line);
            wrong.extend(
                fs::remove_file(scratch.dir.path().join("empty/x"))
                    .ok()
                    .map(|()| line),
            );
        }
    }

    assert!(wrong.is_empty(), "{wrong:#?}");
}

struct Scratch {
    dir: tempfile::TempDir,
    path: std::ffi::OsString,
}

impl Scratch {
    fn new() -> Self {
        // The toolchain's own directory, since rustup's proxies need the real home.
        let toolchain = Path::new(env!("CARGO")).parent().unwrap().to_owned();
        let inherited = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths(
            [toolchain]
                .into_iter()
                .chain(std::env::split_paths(&inherited)),
        );
        for program in PROGRAMS.split(' ') {
            assert!(
                which::which(program).is_ok(),
                "this test needs the program `{program}`"
            );
        }
        let scratch = Self {
            dir: tempfile::tempdir().unwrap(),
            path: path.unwrap(),
        };
        let build = scratch.run(
            "",
            &format!(
                "mkdir home seed && cd seed\n{}",
                include_str!("repository.sh")
            ),
        );
        assert!(build.status.success(), "{build:?}");
        scratch
    }

    fn reset(&self) -> Snapshot {
        assert!(
            self.run("", "rm -rf work && cp -a seed work")
                .status
                .success()
        );
        snapshot(&self.dir.path().join("work"))
    }

    fn run(&self, dir: &str, line: &str) -> Output {
        let mut bash = Command::new("bash");
        bash.args(["-c", line])
            .current_dir(self.dir.path().join(dir))
            .stdin(Stdio::null())
            .env_clear();
        bash.env("PATH", &self.path)
            .env("HOME", self.dir.path().join("home"))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            bash.env(format!("GIT_{role}_NAME"), "Test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        bash.output().unwrap()
    }
}

type Snapshot = BTreeMap<PathBuf, (u32, Vec<u8>)>;

/// The mode and content of everything under `dir`, git's own files included.
fn snapshot(dir: &Path) -> Snapshot {
    let mut files = Snapshot::new();
    for path in fs::read_dir(dir)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let metadata = path.symlink_metadata().unwrap();
        if metadata.is_dir() {
            files.extend(snapshot(&path));
        }
        let content = if path.ends_with(".git/index") {
            staged(&path)
        } else {
            fs::read(&path).unwrap_or_default()
        };
        files.insert(path, (metadata.permissions().mode(), content));
    }
    files
}

/// What an index stages, without the timestamps that `git status` refreshes.
fn staged(index: &Path) -> Vec<u8> {
    let repository = git2::Repository::open(index.parent().unwrap()).unwrap();
    repository
        .index()
        .unwrap()
        .iter()
        .flat_map(|entry| [entry.id.as_bytes(), &entry.mode.to_le_bytes(), &entry.path].concat())
        .collect()
}

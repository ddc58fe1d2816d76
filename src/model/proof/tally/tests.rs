use std::fs;
use std::path::Path;

use proptest::prelude::*;

use super::TestTally;
use crate::testing::seeded;

/// Recordings that are the same as those of a run with the other answer.
const AMBIGUOUS: &[&str] = &[
    "go/all-skipped.plain",
    "node/passing.24-spec-script",
    "pytest/no-files.silent",
    "pytest/no-match.silent",
];

struct Recording {
    /// Such as `go/no-match.verbose`.
    name: String,
    output: String,
}

impl Recording {
    fn is_empty_run(&self) -> bool {
        ["/no-match", "/all-skipped", "/no-files"]
            .iter()
            .any(|case| self.name.contains(case))
    }
}

/// Each file holds one runner's recordings, under lines such as `#### passing`.
fn recordings() -> Vec<Recording> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/runners");
    let mut recordings = Vec::new();

    for runner in [
        "cargo", "nextest", "pytest", "unittest", "jest", "vitest", "mocha", "node", "go",
    ] {
        let text = fs::read_to_string(folder.join(format!("{runner}.txt"))).unwrap();
        let cases: Vec<_> = text.split("#### ").skip(1).collect();
        assert!(cases.len() >= 5, "{runner} lacks a case");

        for case in cases {
            let (name, output) = case.split_once('\n').unwrap();
            recordings.push(Recording {
                name: format!("{runner}/{}", name.trim()),
                output: output.to_owned(),
            });
        }
    }
    recordings
}

fn clear_recordings() -> Vec<Recording> {
    let mut recordings = recordings();
    recordings.retain(|recording| !AMBIGUOUS.contains(&recording.name.as_str()));
    recordings
}

fn no_tests_ran(output: impl AsRef<[u8]>, chunk: usize) -> bool {
    let mut tally = TestTally::default();
    for piece in output.as_ref().chunks(chunk) {
        tally.read(piece);
    }
    tally.no_tests_ran()
}

#[test]
fn real_runs_are_told_apart_however_the_output_arrives() {
    for recording in clear_recordings() {
        let Recording { name, output } = &recording;
        let expected = recording.is_empty_run();

        assert_eq!(no_tests_ran(output, 4096), expected, "{name}");
        assert_eq!(no_tests_ran(output.trim_end(), 1), expected, "{name}");
        assert_eq!(
            no_tests_ran(output.replace('\n', "\r\n"), 7),
            expected,
            "{name}"
        );
    }
}

#[test]
fn one_test_in_any_runner_is_enough() {
    let recordings = clear_recordings();
    for first in &recordings {
        for second in &recordings {
            let output = format!("{}{}", first.output, second.output);
            let expected = first.is_empty_run() && second.is_empty_run();
            assert_eq!(
                no_tests_ran(output, 4096),
                expected,
                "{} then {}",
                first.name,
                second.name
            );
        }
    }
}

#[test]
fn output_without_a_runner_is_not_an_empty_run() {
    for output in [
        "",
        "    Finished `dev` profile [unoptimized] target(s) in 0.5s\n",
        "Found 0 errors in 2.1s\n",
        "0 errors in 2.1s\n",
        "0 errors, 0 warnings in 2.1s\n",
        "3 files skipped in 0.2s\n",
        "1/2 tests collected (1 deselected) in 0.01s\n",
        "README.md:3:it prints \"no tests ran in 0.01s\"\n",
        "1..0\n",
    ] {
        assert!(!no_tests_ran(output, 4096), "{output}");
    }
}

#[test]
fn a_summary_is_found_after_an_overlong_line() {
    let output = format!(
        "\x1b]0;{0}\n{0}\nno tests ran in 0.01s",
        "x".repeat(1 << 20)
    );
    assert!(no_tests_ran(output, 4096));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_output_gets_one_answer_in_any_chunks(
        pieces in prop::collection::vec(piece(), 0..60),
        chunk in 1..20_usize,
    ) {
        let output = pieces.concat();
        prop_assert_eq!(no_tests_ran(&output, chunk), no_tests_ran(&output, 4096));
    }
}

fn piece() -> impl Strategy<Value = Vec<u8>> {
    const PIECES: &[&str] = &[
        "\n",
        "\r",
        "\x1b[",
        "\x1b]",
        "m",
        "0",
        " passed",
        " in 0.1s",
        "test result: ",
        "Ran 1 test in ",
        "OK (skipped=",
        "ℹ pass ",
        "✔ a.js (",
        "ok  \t",
        "--- SKIP: ",
        "99999999999999999999",
        " ",
        "%]",
    ];
    prop_oneof![
        4 => prop::sample::select(PIECES).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => prop::collection::vec(any::<u8>(), 0..4),
    ]
}

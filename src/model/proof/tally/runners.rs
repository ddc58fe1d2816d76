//! What each runner prints about how many tests it ran. The real output that
//! this follows is in `tests/fixtures/runners`.

/// What one line says about a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Run {
    Empty,
    /// Tests ran, or a test file failed to load, which is a failure of its own.
    Tested,
}

impl Run {
    fn tested_if(condition: bool) -> Self {
        if condition { Self::Tested } else { Self::Empty }
    }
}

/// How the lines start that go on with counts, such as `2 passed; 1 ignored`.
const SUMMARIES: &[&str] = &[
    "test result: ", // cargo test
    "Summary [",     // cargo nextest
    "Tests:  ",      // Jest
    "Tests  ",       // Vitest
];

/// Lines that count files. They matter only when a file failed to load.
const FILE_SUMMARIES: &[&str] = &["Test Suites: ", "Test Files  "];

/// How the lines start that say that there was nothing to run.
const NOTHING_FOUND: &[&str] = &[
    "No tests found, exiting with code",      // Jest
    "No test files found, exiting with code", // Vitest
    "Error: No test files found",             // Mocha
];

/// The words after a count of tests that ran, and of tests that did not.
const RAN: &[&str] = &[
    "passed", "failed", "xfailed", "xpassed", "error", "errors", "measured", "timed", "expected",
];
const DID_NOT_RUN: &[&str] = &["skipped", "deselected", "ignored", "todo", "total"];

/// Reads the lines of every runner. Some need the lines before them.
#[derive(Debug, Default)]
pub struct Runners {
    unittest: Unittest,
    node: Node,
    go: Go,
}

impl Runners {
    pub fn read(&mut self, line: &str) -> Option<Run> {
        let trimmed = line.trim();
        let runs = [
            summary(trimmed),
            pytest(trimmed),
            mocha(trimmed),
            self.unittest.read(line),
            self.node.read(line),
            self.go.read(line),
        ];
        runs.into_iter().flatten().max()
    }
}

fn summary(line: &str) -> Option<Run> {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    if starts_with(NOTHING_FOUND) {
        Some(Run::Empty)
    } else if starts_with(SUMMARIES) {
        counts(line)
    } else if starts_with(FILE_SUMMARIES) && line.contains(" failed") {
        Some(Run::Tested)
    } else {
        None
    }
}

fn counts(line: &str) -> Option<Run> {
    let words = line.split([' ', ',', ';']);
    let runs = words
        .clone()
        .zip(words.skip(1))
        .filter_map(|(count, word)| {
            let count: u64 = count.parse().ok()?;
            if RAN.contains(&word) {
                Some(Run::tested_if(count > 0))
            } else {
                DID_NOT_RUN.contains(&word).then_some(Run::Empty)
            }
        });
    runs.max()
}

/// `=== 1 passed, 1 skipped in 0.10s ===`, or with `-qq` only `.s [100%]`.
fn pytest(line: &str) -> Option<Run> {
    if let Some((marks, _)) = line
        .strip_suffix("%]")
        .and_then(|line| line.split_once(' '))
    {
        let is_progress = !marks.is_empty() && marks.chars().all(|mark| ".sxXFE".contains(mark));
        return is_progress.then(|| Run::tested_if(marks.contains(|mark| mark != 's')));
    }

    let (results, time) = line.trim_matches(['=', ' ']).rsplit_once(" in ")?;
    time.split(' ')
        .next()?
        .strip_suffix('s')?
        .parse::<f64>()
        .ok()?;
    if results.starts_with("no tests ") {
        return Some(Run::Empty);
    }

    // pytest prints no count of zero, and `--collect-only` that finds tests has
    // done what it was asked to.
    let starts_with_count = results.starts_with(|c: char| c.is_ascii_digit());
    let has_zero = results.split(' ').any(|word| word == "0");
    if !starts_with_count || has_zero || results.contains("collected") {
        return None;
    }
    counts(results)
}

/// `2 passing (4ms)`, `1 failing`.
fn mocha(line: &str) -> Option<Run> {
    let (count, rest) = line.split_once(' ')?;
    let count: u64 = count.parse().ok()?;
    (rest.starts_with("passing (") || rest == "failing").then(|| Run::tested_if(count > 0))
}

/// `Ran 2 tests in 0.001s`, and then `OK (skipped=1)`.
#[derive(Debug, Default)]
struct Unittest {
    ran: Option<u64>,
    /// The count does not always include the skipped tests: not those of a
    /// class that skips in its set-up, and none in Python 3.12.1.
    saw_pass: bool,
}

impl Unittest {
    fn read(&mut self, line: &str) -> Option<Run> {
        if let Some((count, rest)) = line
            .strip_prefix("Ran ")
            .and_then(|rest| rest.split_once(' '))
            && (rest.starts_with("test in ") || rest.starts_with("tests in "))
        {
            self.ran = count.parse().ok();
            return None;
        }

        let is_progress = line.contains('.') && line.chars().all(|mark| ".sx".contains(mark));
        self.saw_pass |= is_progress || line.ends_with(" ... ok");
        if line.is_empty() {
            return None;
        }

        let ran = self.ran.take()?;
        let saw_pass = std::mem::take(&mut self.saw_pass);
        let skipped = line
            .split(['(', ')', ',', ' '])
            .find_map(|part| part.strip_prefix("skipped=")?.parse().ok());
        let has_unskipped = ran > skipped.unwrap_or(0) || (ran > 0 && saw_pass);
        Some(Run::tested_if(has_unskipped || line.starts_with("FAILED")))
    }
}

/// `# pass 2` or `ℹ pass 2`. A file in which the filter matched nothing is
/// counted as a test that passed, so those are taken off.
#[derive(Debug, Default)]
struct Node {
    empty_files: u64,
    in_suite: bool,
}

impl Node {
    fn read(&mut self, line: &str) -> Option<Run> {
        if line.starts_with("▶ ") {
            self.in_suite = true;
        } else if line == "1..0" {
            self.empty_files += 1;
        } else if let Some((name, _)) = line
            .strip_prefix("✔ ")
            .and_then(|rest| rest.rsplit_once(" ("))
        {
            let closes_suite = std::mem::take(&mut self.in_suite);
            self.empty_files += u64::from(!closes_suite && is_relative_script(name));
        }

        let total = line
            .strip_prefix("# ")
            .or_else(|| line.strip_prefix("ℹ "))?;
        let (word, count) = total.split_once(' ')?;
        let count: u64 = count.trim().parse().ok()?;
        match word {
            "pass" => Some(Run::tested_if(count > std::mem::take(self).empty_files)),
            "fail" | "cancelled" if count > 0 => Some(Run::Tested),
            _ => None,
        }
    }
}

/// Node 20 lists a file, by its full path, only if it is a plain script.
fn is_relative_script(name: &str) -> bool {
    const EXTENSIONS: &[&str] = &[".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"];
    !name.contains(' ')
        && !name.starts_with('/')
        && EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}

/// One `ok` line for each package, after a line for each test with `-v`.
#[derive(Debug, Default)]
struct Go {
    saw_nothing_to_run: bool,
    saw_skip: bool,
    saw_pass: bool,
    /// The depth of the last test that passed. It counts unless subtests follow.
    last_pass: Option<usize>,
}

impl Go {
    fn read(&mut self, line: &str) -> Option<Run> {
        match line.split_once(r#""Output":""#) {
            Some((_, output)) => self.read_text(&output.replace("\\t", "\t")),
            None => self.read_text(line),
        }
    }

    fn read_text(&mut self, line: &str) -> Option<Run> {
        let result = line.trim_start();
        let depth = line.len() - result.len();
        let is_pass = result.starts_with("--- PASS: ");
        let is_skip = result.starts_with("--- SKIP: ");
        if is_pass || is_skip {
            self.saw_pass |= self.last_pass.is_some_and(|last| last >= depth);
            self.saw_skip |= is_skip;
            self.last_pass = is_pass.then_some(depth);
        }
        self.saw_nothing_to_run |= line.starts_with("testing: warning: no tests to run");

        if line.starts_with("?   \t") && line.contains("[no test files]") {
            return Some(Run::Empty);
        }
        if line.starts_with("FAIL\t") {
            return Some(Run::Tested);
        }
        if !line.starts_with("ok  \t") {
            return None;
        }

        let package = std::mem::take(self);
        let all_skipped = package.saw_skip && !package.saw_pass && package.last_pass.is_none();
        let matched_nothing = package.saw_nothing_to_run || line.contains("[no tests to run]");
        Some(Run::tested_if(!all_skipped && !matched_nothing))
    }
}

//! Tells from a command's output whether any test ran.

mod lines;
mod runners;
#[cfg(test)]
mod tests;

use self::lines::Lines;
use self::runners::{Run, Runners};

/// Follows the output of a command, in bounded memory.
///
/// It needs the runner's whole output: the last lines of `cargo test` alone
/// are often those of a target without tests.
#[derive(Debug, Default)]
pub struct TestTally {
    lines: Lines,
    runners: Runners,
    best_run: Option<Run>,
}

impl TestTally {
    /// Takes the next piece of the output, which may end anywhere.
    pub fn read(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.best_run == Some(Run::Tested) {
                return;
            }
            if let Some(line) = self.lines.push(byte) {
                self.best_run = self.best_run.max(self.runners.read(&line));
            }
        }
    }

    /// The tally of two streams of one command.
    pub fn merge(mut self, mut other: Self) -> Self {
        self.read(b"\n");
        other.read(b"\n");
        self.best_run = self.best_run.max(other.best_run);
        self
    }

    /// Whether some runner reported a run, and none ran a test.
    pub fn no_tests_ran(mut self) -> bool {
        self.read(b"\n");
        self.best_run == Some(Run::Empty)
    }
}

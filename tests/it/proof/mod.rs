//! The work is held to the plan until it is complete.

mod completing;
mod drift;
mod own_commands;
mod red_green;
mod staleness;

use serde_json::Value;

use crate::shell::Shell;

/// Each step mends one function, and its test fails until then.
const PLAN: &str = "# Mend the sums

## Steps

### 1. Mend add

- files: `add.py`, `tests/test_add.py`
- verify: `python3 -B -m unittest tests.test_add`

### 2. Mend double

- files: `double.py`, `tests/test_double.py`
- depends on: 1
- verify: `python3 -B -m unittest tests.test_double`
";

const ADD: &str = "def add(a, b):\n    return a + b\n";
const DOUBLE: &str = "def double(a):\n    return a * 2\n";
const TEST_ADD: &str = "import unittest
from add import add

class Add(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(add(0, 0), 0)

    def test_sum(self):
        self.assertEqual(add(1, 2), 3)
";
const TEST_DOUBLE: &str = "import unittest
from double import double

class Double(unittest.TestCase):
    def test_three(self):
        self.assertEqual(double(3), 6)
";

/// A committed Python project with two faults.
fn project() -> Shell {
    let shell = Shell::repo();
    shell.write("add.py", ADD.replace('+', "-"));
    shell.write("double.py", DOUBLE.replace('2', "3"));
    shell.write("tests/test_add.py", TEST_ADD);
    shell.write("tests/test_double.py", TEST_DOUBLE);
    shell.write("notes.txt", "Notes\n");
    shell.sh("git add -A; git commit -qm 'Add the sums'");
    shell
}

/// The [`project`] with `plan` approved, and its first steps handed over.
fn at_work(plan: &str) -> Shell {
    let shell = project();
    shell.hand_over(plan);
    shell
}

impl Shell {
    /// Proposes and approves `plan`, and returns what `wait` then says.
    fn hand_over(&self, plan: &str) -> Value {
        self.propose("work", plan);
        self.approve().ok();
        self.json(&["wait"])
    }

    /// Does both steps of [`PLAN`] honestly.
    fn do_the_work(&self) {
        self.write("add.py", ADD);
        self.plan(&["done", "1"]).ok();
        self.write("double.py", DOUBLE);
        self.plan(&["done", "2"]).ok();
    }

    /// Completes the plan, and returns it as it closed.
    fn completed(&self, deviations: &[&str]) -> Value {
        let mut args = vec!["complete", "-m", "Done"];
        for deviation in deviations {
            args.extend(["--deviation", deviation]);
        }
        self.json(&args)["last"].take()
    }

    /// A command that adds a line to a file outside the repository, and then runs `command`.
    fn counted(&self, command: &str) -> String {
        format!("echo ran >> {}; {command}", self.scratch("runs").display())
    }

    /// How many times a [`Shell::counted`] command has run.
    fn runs(&self) -> usize {
        let lines = std::fs::read_to_string(self.scratch("runs")).unwrap_or_default();
        lines.lines().count()
    }
}

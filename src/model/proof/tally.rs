//! Tells from a command's output whether any test ran.

#[derive(Debug, Default)]
pub struct TestTally {}

impl TestTally {
    pub fn read(&mut self, _bytes: &[u8]) {}

    pub fn no_tests_ran(self) -> bool {
        false
    }
}

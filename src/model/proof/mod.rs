//! What makes a passing check believable: tests ran, and none was weakened.

mod scripts;
mod tally;
mod test_files;
mod weakened;

pub use scripts::{is_check_script, rewrites_check_script};
pub use tally::TestTally;
pub use test_files::is_test_file;
#[cfg(test)]
pub use weakened::Weakening;
pub use weakened::{
    FileChange, TestChanges, WeakenedTest, changes_only_tests, compare_tests, may_hold_tests,
};

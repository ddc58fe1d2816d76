//! Reads both sides of a change, to find what it did to the tests.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::git::Repo;
use crate::git::snapshot::Snapshot;
use crate::model::proof::{self, FileChange, TestChanges};

/// A larger file is not read for tests.
const MAX_TEST_FILE: usize = 4 * 1024 * 1024;

/// What the `changed` paths did to the tests, and to the scripts that `commands` run. `before` gives
/// the files that hold the earlier side of a path.
pub fn test_changes<'a>(
    repo: &Repo,
    changed: &BTreeSet<String>,
    commands: &[&str],
    before: impl Fn(&str) -> &'a Snapshot,
    after: &Snapshot,
) -> Result<TestChanges> {
    let mut changes = Vec::new();
    for path in changed {
        if proof::may_hold_tests(path) || proof::is_check_script(path, commands) {
            changes.push(file_change(repo, path, before(path), after)?);
        }
    }

    let mut found = proof::compare_tests(&changes);
    let scripts = changes
        .iter()
        .filter(|change| proof::rewrites_check_script(change, commands));
    found
        .rewritten
        .extend(scripts.map(|change| change.path.clone()));
    found.rewritten.sort();
    found.rewritten.dedup();
    Ok(found)
}

/// Both sides of `path`, to look for weakened tests in.
pub fn file_change(
    repo: &Repo,
    path: &str,
    before: &Snapshot,
    after: &Snapshot,
) -> Result<FileChange> {
    Ok(FileChange {
        path: path.to_owned(),
        before: text_of(repo, before, path)?,
        after: text_of(repo, after, path)?,
    })
}

/// A snapshot keeps no content, so the committed file stands in for one that has changed since.
fn text_of(repo: &Repo, files: &Snapshot, path: &str) -> Result<Option<String>> {
    let mut file = files.file(repo, path, MAX_TEST_FILE)?;
    if let (Some(Err(_)), Some(committed)) = (&file, files.committed()) {
        file = committed.file(repo, path, MAX_TEST_FILE)?;
    }

    let bytes = file.and_then(Result::ok);
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

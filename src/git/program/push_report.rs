//! What `git push --porcelain` says that the remote did.

use std::collections::HashMap;
use std::process::Output;

use crate::base::text;

const MAX_CAUSE: usize = 2000;

/// What the remote did with one ref.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PushOutcome {
    Moved,
    /// It was there already.
    Unchanged,
    /// With git's own words. After a broken connection the ref may have moved all the same.
    Failed(String),
}

/// The outcome of one push.
pub struct PushReport {
    refs: HashMap<String, PushOutcome>,
    /// Why a ref that git has no line for did not move.
    cause: String,
}

impl PushReport {
    pub fn of(&self, remote_ref: &str) -> PushOutcome {
        match self.refs.get(remote_ref) {
            Some(outcome) => outcome.clone(),
            None => PushOutcome::Failed(self.cause.clone()),
        }
    }

    pub(super) fn read(output: &Output) -> Self {
        let mut cause = cause_of_failure(&output.stderr);
        let refs = String::from_utf8_lossy(&output.stdout)
            .lines()
            .filter_map(|line| read_line(line, &cause))
            .collect();

        if cause.is_empty() {
            cause = "git, or its pre-push hook, gave no reason".to_owned();
        }
        Self { refs, cause }
    }
}

/// Reads `flag TAB from:to TAB summary`.
fn read_line(line: &str, cause: &str) -> Option<(String, PushOutcome)> {
    let (flag, rest) = line.split_once('\t')?;
    let (refs, summary) = rest.split_once('\t')?;
    let (_, remote_ref) = refs.split_once(':')?;

    let outcome = match flag {
        "=" => PushOutcome::Unchanged,
        "!" => {
            let words = format!("{}\n{cause}", text::printable(summary));
            PushOutcome::Failed(words.trim().to_owned())
        }
        _ => PushOutcome::Moved,
    };
    Some((remote_ref.to_owned(), outcome))
}

/// Git's own words, without its advice.
fn cause_of_failure(stderr: &[u8]) -> String {
    let stderr = String::from_utf8_lossy(stderr);
    let lines: Vec<_> = stderr
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with("hint:") && !line.starts_with("error: failed to push"))
        .collect();
    text::printable(&text::shorten(lines.join("\n").trim(), MAX_CAUSE)).into_owned()
}

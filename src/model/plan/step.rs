//! One step of a plan.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Verification;
use crate::base::text::Digest;

/// The number in a step's heading.
pub type StepId = u32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub id: StepId,
    /// The heading's text, then any Markdown under it.
    pub description: String,
    pub files: Vec<String>,
    pub depends_on: Vec<StepId>,
    /// The shell command that proves the step.
    pub verify: Option<String>,
    /// What a person should look at.
    pub check: Option<String>,
    /// `ci: no`: the command holds only at its moment.
    pub local_only: bool,
    /// `done: before import`.
    pub imported: bool,
    /// Where the step is in the plan's body.
    pub span: Range<usize>,
    /// The line of its heading in the file.
    pub line: usize,
}

impl Step {
    pub fn title(&self) -> &str {
        self.description.lines().next().unwrap_or_default().trim()
    }

    /// Its command, or else its check.
    pub fn verification(&self) -> Verification {
        match (&self.verify, &self.check) {
            (Some(command), _) => Verification::Command(command.clone()),
            (None, Some(check)) => Verification::Manual(check.clone()),
            (None, None) => Verification::Unstated,
        }
    }

    /// Sets `verify` or `check` from the plan object's form.
    pub fn set_verification(&mut self, verification: &str) {
        let non_empty = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());

        self.verify = None;
        self.check = None;
        match verification.trim().split_once(':') {
            Some((label, check)) if label.eq_ignore_ascii_case("manual") => {
                self.check = non_empty(check);
            }
            _ => self.verify = non_empty(verification),
        }
    }

    /// A digest of all that the step asks for.
    pub fn fingerprint(&self) -> Digest {
        let asked = (self.work_digest(), &self.files);
        Digest::of(postcard::to_stdvec(&asked).unwrap_or_default())
    }

    /// A digest of what the step asks for, apart from the files that it may change.
    pub fn work_digest(&self) -> Digest {
        let asked = (
            self.id,
            &self.description,
            &self.depends_on,
            &self.verify,
            &self.check,
            self.local_only,
        );
        Digest::of(postcard::to_stdvec(&asked).unwrap_or_default())
    }

    /// Whether this is `old` with the same files or more. What proved `old` then proves this too.
    pub fn only_adds_files_to(&self, old: &Self) -> bool {
        self.work_digest() == old.work_digest() && self.keeps_files_of(old)
    }

    pub fn keeps_files_of(&self, old: &Self) -> bool {
        let listed: HashSet<_> = self.files.iter().collect();
        old.files.iter().all(|path| listed.contains(path))
    }
}

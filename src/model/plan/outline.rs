//! What a plan's body says: its sections and its steps.

use serde::{Deserialize, Serialize};

use super::{Step, StepId};
use crate::base::text::Problem;

pub const MAX_STEPS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Summary,
    Approach,
    Alternatives,
    Steps,
    Risks,
    FilesToCreate,
    FilesToModify,
    TestsToWrite,
}

impl Section {
    const ALL: [Self; 8] = {
        use Section::*;
        [
            Summary,
            Approach,
            Alternatives,
            Steps,
            Risks,
            FilesToCreate,
            FilesToModify,
            TestsToWrite,
        ]
    };

    pub fn heading(self) -> &'static str {
        match self {
            Self::Summary => "Summary",
            Self::Approach => "Approach",
            Self::Alternatives => "Alternatives considered",
            Self::Steps => "Steps",
            Self::Risks => "Risks",
            Self::FilesToCreate => "Files to create",
            Self::FilesToModify => "Files to modify",
            Self::TestsToWrite => "Tests to write",
        }
    }

    /// The section that a heading with these words opens.
    pub fn named(words: &str) -> Option<Self> {
        let words = crate::base::text::one_line(words.trim_end_matches([':', ' ']));
        Self::ALL
            .into_iter()
            .find(|section| section.heading().eq_ignore_ascii_case(&words))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// The first heading that is not part of the format.
    pub heading: Option<String>,
    pub summary: String,
    pub approach: String,
    pub alternatives: Vec<String>,
    pub steps: Vec<Step>,
    pub risks: Vec<String>,
    pub files_to_create: Vec<String>,
    pub files_to_modify: Vec<String>,
    pub tests_to_write: Vec<String>,
    /// Text that looks meant as structure but was read as prose.
    pub doubts: Vec<Problem>,
}

impl Outline {
    pub fn step(&self, id: StepId) -> Option<&Step> {
        self.steps.iter().find(|step| step.id == id)
    }
}

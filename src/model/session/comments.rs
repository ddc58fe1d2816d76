//! The comments that are still open.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Commit, ObjectId};
use crate::base::text::Digest;
use crate::model::plan::StepId;

/// The state stays small however long the history. `log` has every comment.
const KEPT: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OpenComment {
    /// What a reply names. Unlike `commit`, it stays the same when a sync moves the comment.
    pub id: String,
    pub by: String,
    pub commit: ObjectId,
    pub text: String,
    pub step: Option<StepId>,
    pub line: Option<u32>,
    /// Whether the plan cannot be completed until it has a reply.
    pub asks_for_change: bool,
    /// Whether a later comment replies to it.
    pub answered: bool,
    /// The id of the comment that it replies to.
    pub reply_to: Option<String>,
    /// Whether the next revision answers it, as it does a revision that was sent back.
    pub ends_with_revision: bool,
}

impl OpenComment {
    /// A remark by `commit`'s author on the plan as a whole.
    pub(super) fn new(commit: &Commit, text: &str) -> Self {
        let origin = format!("{}\n{}\n{}", commit.author, commit.time, commit.message);

        Self {
            id: Digest::of(origin).hex()[..8].to_owned(),
            by: commit.speaker(),
            commit: commit.id,
            text: text.to_owned(),
            step: None,
            line: None,
            asks_for_change: false,
            answered: false,
            reply_to: None,
            ends_with_revision: true,
        }
    }

    pub fn awaits_reply(&self) -> bool {
        self.asks_for_change && !self.answered
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenComments {
    /// The newest, and all that wait for a reply.
    pub kept: VecDeque<OpenComment>,
    /// How many there are in all.
    pub count: usize,
}

impl OpenComments {
    pub(super) fn add(&mut self, comment: OpenComment) {
        for earlier in &mut self.kept {
            earlier.answered |= comment.reply_to.as_ref() == Some(&earlier.id);
        }

        if self.kept.len() >= KEPT
            && let Some(oldest) = self.kept.iter().position(|one| !one.awaits_reply())
        {
            self.kept.remove(oldest);
        }
        self.kept.push_back(comment);
        self.count += 1;
    }

    /// A new revision answers everything but the requests that wait for a reply of their own.
    pub(super) fn revised(&mut self) {
        self.kept
            .retain(|comment| comment.awaits_reply() && !comment.ends_with_revision);
        for comment in &mut self.kept {
            comment.line = None;
        }
        self.count = self.kept.len();
    }
}

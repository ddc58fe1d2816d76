//! A pull request and what is said on it, in terms that fit every forge.
//!
//! Text in these types is as the forge sent it, so it has to be made printable before it is shown.

use jiff::Timestamp;

use crate::model::session::ObjectId;

pub struct PullRequest {
    pub number: u64,
    pub url: String,
    pub state: RequestState,
    pub description: Description,
    /// The login of who opened it. `None` if the account has been deleted.
    pub author: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RequestState {
    Open,
    Merged,
    /// Closed without being merged.
    Abandoned,
}

#[derive(PartialEq, Eq)]
pub struct Description {
    pub title: String,
    pub body: String,
}

pub struct Discussion {
    /// In any order. The text of a review is a comment too.
    pub comments: Vec<ForgeComment>,
    /// Oldest first. A review that only comments is not among them.
    pub reviews: Vec<ForgeReview>,
}

#[derive(Clone)]
pub struct ForgeComment {
    /// An id that starts with the forge's name. Sessions store it, so it must never change.
    pub source: String,
    pub login: String,
    /// Whether the forge counts its writer among the repository's own people.
    pub is_from_member: bool,
    pub text: String,
    /// Whether it is the text, perhaps empty, of a review that asks for changes.
    pub requests_changes: bool,
    /// Whether it is in the pull request's own conversation, and no part of a review.
    pub is_in_conversation: bool,
    /// The `source` of the review that began the thread in which it is a reply.
    pub replies_to_review: Option<String>,
    pub made_at: Option<Timestamp>,
    /// The commit that it was made on.
    pub commit: Option<ObjectId>,
    /// The line of that commit that it is about.
    pub line: Option<FileLine>,
}

#[derive(Clone)]
pub struct FileLine {
    pub path: String,
    /// Counted from 1.
    pub number: u32,
}

pub struct ForgeReview {
    /// That of the comment which has its text.
    pub source: String,
    pub login: String,
    pub url: String,
    pub verdict: ReviewVerdict,
    pub made_at: Option<Timestamp>,
    /// The commit that was reviewed.
    pub commit: Option<ObjectId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReviewVerdict {
    Approved,
    ChangesRequested,
    Dismissed,
}

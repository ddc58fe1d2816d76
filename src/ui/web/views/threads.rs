//! The open comments, each with its replies.

use std::collections::HashMap;

use serde::Serialize;

use crate::model::session::OpenComment;

#[derive(Serialize)]
pub(super) struct CommentThread<'a> {
    /// It gives the thread its place in the plan.
    pub first: &'a OpenComment,
    replies: Vec<&'a OpenComment>,
}

/// A reply to a comment that is no longer open starts a thread of its own.
pub(super) fn threads(comments: &[OpenComment]) -> Vec<CommentThread<'_>> {
    let mut threads: Vec<CommentThread<'_>> = Vec::new();
    let mut thread_of: HashMap<&str, usize> = HashMap::new();

    for comment in comments {
        let answered = comment.reply_to.as_deref();
        match answered.and_then(|id| thread_of.get(id).copied()) {
            Some(index) => {
                thread_of.insert(&comment.id, index);
                threads[index].replies.push(comment);
            }
            None => {
                thread_of.insert(&comment.id, threads.len());
                threads.push(CommentThread {
                    first: comment,
                    replies: Vec::new(),
                });
            }
        }
    }
    threads
}

//! A revision's file: line by line, and in the editor.

use std::collections::BTreeMap;

use minijinja::{Value, context};
use serde::Serialize;

use super::reader::{RepoReader, facts};
use super::shown::ShownSession;
use super::threads::{CommentThread, threads};
use crate::base::error::Result;
use crate::ui::web::address::PageAddress;

#[derive(Serialize)]
struct SourceListing<'a> {
    lines: Vec<&'a str>,
    /// By line.
    comments: BTreeMap<usize, Vec<CommentThread<'a>>>,
}

pub(super) fn source(
    reader: &RepoReader<'_>,
    shown: &ShownSession,
    _: &PageAddress,
) -> Result<Value> {
    let mut comments: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for thread in threads(&shown.status.comments) {
        if let Some(line) = shown.line_of(thread.first) {
            comments.entry(line).or_default().push(thread);
        }
    }

    let file = shown.file(reader.workspace)?;
    Ok(facts(SourceListing {
        lines: file.lines().collect(),
        comments,
    }))
}

pub(super) fn edit(
    reader: &RepoReader<'_>,
    shown: &ShownSession,
    _: &PageAddress,
) -> Result<Value> {
    Ok(context! { file => shown.file(reader.workspace)? })
}

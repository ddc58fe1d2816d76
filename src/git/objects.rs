//! Reading objects, and writing trees and files, without an index or a worktree.

use git2::Oid;

use crate::base::error::Result;
use crate::base::text::Problem;
use crate::model::session::ObjectId;

pub fn id(oid: Oid) -> ObjectId {
    ObjectId::from_bytes(oid.as_bytes())
}

pub fn oid(id: ObjectId) -> Result<Oid> {
    Ok(Oid::from_bytes(id.as_bytes())?)
}

pub(super) fn too_large(limit: usize) -> Problem {
    Problem::new(
        format!("it is over the limit of {limit} bytes"),
        "replace it",
    )
}

/// Reads or writes an object. `git gc` may move it to a new pack, or remove its folder as empty, just
/// after the library has looked; the library looks anew each time.
pub(super) fn despite_gc<T>(
    mut attempt: impl FnMut() -> Result<T, git2::Error>,
) -> Result<T, git2::Error> {
    (0..5).fold(attempt(), |outcome, _| outcome.or_else(|_| attempt()))
}

//! Turns the library's ids and errors into ours.

use git2::{ErrorCode, Oid};

use crate::base::error::Result;
use crate::base::text::Problem;
use crate::model::session::ObjectId;

pub(super) fn id(oid: Oid) -> ObjectId {
    ObjectId::from_bytes(oid.as_bytes())
}

pub(super) fn oid(id: ObjectId) -> Result<Oid> {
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
    const RETRIES: usize = 5;

    for _ in 0..RETRIES {
        if let Ok(value) = attempt() {
            return Ok(value);
        }
    }
    attempt()
}

/// `None` if the library found no such thing, or nothing can have that name.
pub(super) fn unless_absent<T>(looked_up: Result<T, git2::Error>) -> Result<Option<T>> {
    match looked_up {
        Ok(found) => Ok(Some(found)),
        Err(error) if matches!(error.code(), ErrorCode::NotFound | ErrorCode::InvalidSpec) => {
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}

//! Who the pages are for, which decides what they show and allow.

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum PageMode {
    /// Served to a person, who can comment, edit and decide.
    Review,
    /// Served, and read-only.
    Watch,
    /// Files, which may be published: they hold nothing that only this machine should see.
    Export,
}
